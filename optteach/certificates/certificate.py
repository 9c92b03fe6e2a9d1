"""Make the certificate of some results, check it, and write it."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from optteach.certificates.branching import Cheaper, LongProof
from optteach.certificates.statement import Bound, Data, Statement, family_name
from optteach.checker.claims import verify
from optteach.checker.reading import MAX_BYTES, Rejected, TooLarge
from optteach.checker.statements import FORMATS
from optteach.formats.output import check_writable, whole_file
from optteach.model.budget import Budget, Stopped, TimeLimit, within
from optteach.model.errors import InputError
from optteach.model.instance import Instance
from optteach.model.result import AdaptiveResult, Dimension, GameDimension, Gap, Result, SequenceResult, TeachingSet

FORMAT = FORMATS[-1]
REFUTED = "the checker does not accept this result"
GAMES = AdaptiveResult, SequenceResult, Gap, GameDimension


def certify(
    results: Result | Iterable[Result] | Mapping[Any, Result],
    path: str | os.PathLike[str] | None = None,
    *,
    bound: Bound = None,
    time_limit: TimeLimit = None,
) -> dict[str, Any]:
    """Prove one result or several, in a form that `verify` checks without any solver.

    Parameters
    ----------
    results : Result, or a collection of them
        From `teaching_set`, `adaptive_policy`, `nonadaptive_sequence`, `gap`, `dimension` or `panel`.
    path : path, optional
        Where to write the certificate.
    bound : "upper" or "lower", optional
        Prove that bound alone. The result then need not be optimal.
    time_limit : float or Budget, optional

    Returns
    -------
    dict
        The certificate as JSON data, which has passed `verify`.

    Raises
    ------
    Stopped
        If a result is only bounded, or the proof is too large or not finished in time. The path stays as it was. A
        lower bound that is too large is written beside it as a CNF, if it has one, for an outside solver.

    Examples
    --------
    >>> import optteach as ot
    >>> claim = ot.certify(ot.dimension(ot.load("warmuth"), "td"), bound="upper")["claims"][0]
    >>> claim["about"], claim["bound"], claim["value"]
    ('td', 'upper', 3)
    """
    given = (
        list(results.values() if isinstance(results, Mapping) else results)
        if isinstance(results, Iterable)
        else [results]
    )
    if not given or not all(isinstance(result, Result) for result in given):
        raise InputError("a certificate is made from the results of teaching_set, gap, dimension and the like")
    if bound not in (None, "upper", "lower"):
        raise InputError(f"the bound is 'upper' or 'lower', not {bound!r}")
    if path is not None:
        check_writable(path)

    def attempt(budget: Budget) -> Data | Stopped:
        try:
            certificate = _make(given, bound, path, budget)
            if path is not None:
                _write(certificate, path)
            return certificate
        except (Stopped, TooLarge) as reason:
            return Stopped(f"no certificate was made: {reason}")

    made = within(time_limit, attempt)
    if isinstance(made, Stopped):
        raise made
    return made


def _make(results: list[Result], bound: Bound, path: str | os.PathLike[str] | None, budget: Budget) -> Data:
    for result in () if bound else results:
        for each in [result, result.adaptive, result.non_adaptive] if isinstance(result, Gap) else [result]:
            if each.status == "bounded":
                raise Stopped(f"the optimum is not proved ({each.stopped}); one bound alone can be (--bound, bound=)")
    groups: dict[tuple[Any, ...], tuple[Statement, list[Data]]] = {}
    for result in results:
        instance = _problem_of(result)
        key = id(instance.cls), id(instance.preference), instance.costs, instance.allowed, instance.given_accept
        if key not in groups:
            groups[key] = Statement(instance, bound), []
        statement, claims = groups[key]
        if statement.is_code:
            _require_same_question(statement.instance, instance)
        try:
            claims += _claims(result, statement, budget)
        except Cheaper as error:
            raise AssertionError(f"{REFUTED}: {error}") from error
        except (TooLarge, LongProof) as error:
            from optteach.certificates.outside import too_large

            raise too_large(result, error, path, budget) from None
    parts = [_checked(statement, claims, budget) for statement, claims in groups.values()]
    for part in parts[1:]:
        parts[0]["claims"] += [{"instance": part["instance"]} | claim for claim in part["claims"]]
    if len(parts) > 1 and any("rivals_after" in part["instance"] for part in parts):
        raise InputError("a class or learner that is code needs a certificate of its own")
    return parts[0]


def _require_same_question(instance: Instance, other: Instance) -> None:
    """The checker meets a user's hypotheses from the target and the starts of the one instance that it is passed."""
    if (instance.target, instance.starts) != (other.target, other.starts):
        raise InputError("a class or learner that is code needs a certificate for each target and start")


def _problem_of(result: Result) -> Instance:
    """The result's instance, without what plays no part in it."""
    instance = result.instance
    if isinstance(result, GAMES):
        return instance
    if isinstance(result, Dimension):
        instance = instance.replace(cls=instance.cls.listed(), costs=None)
    elif isinstance(result, TeachingSet) and family_name(instance):
        return instance
    return instance if instance.preference.is_global else instance.replace(preference=None)


def _claims(result: Result, statement: Statement, budget: Budget) -> list[Data]:
    """Each maker is imported only when it is needed, as it brings its solvers along."""
    if isinstance(result, GAMES):
        from optteach.certificates.games import game_claims

        return game_claims(result, statement, budget)
    from optteach.certificates.sets import SetProofs

    if isinstance(result, TeachingSet):
        return [SetProofs(statement, budget).teaching_set(result)]
    if not isinstance(result, Dimension):
        from optteach.panels.result import Panel

        if not isinstance(result, Panel):
            raise InputError(f"there is no certificate for a {type(result).__name__}")
        return [SetProofs(statement, budget).panel(result)]
    from optteach.certificates.measures import measure_claim
    from optteach.dimensions.teaching import TeachingDimension
    from optteach.dimensions.witnesses import RecursiveDimension

    if isinstance(result, TeachingDimension):
        return [SetProofs(statement, budget).dimension(result)]
    if isinstance(result, RecursiveDimension):
        return [SetProofs(statement, budget).recursive(result)]
    return [measure_claim(result, statement, budget)]


def _checked(statement: Statement, claims: list[Data], budget: Budget) -> Data:
    certificate = {"format": FORMAT, "instance": statement.data(claims), "claims": claims}
    try:
        verify(certificate, statement.instance if statement.is_code else None, time_limit=budget)
    except TooLarge as error:
        raise Stopped(f"the proof is too large for the checker: {error}") from None
    except Rejected as error:
        raise AssertionError(f"{REFUTED}: {error}") from error
    return certificate


def _write(certificate: Data, path: str | os.PathLike[str]) -> None:
    """One line for the problem and one for each claim, which begins with what it says."""
    instance, *claims = (
        json.dumps(part, separators=(",", ":")) for part in (certificate["instance"], *certificate["claims"])
    )
    text = f'{{"format":"{FORMAT}",\n"instance":{instance},\n"claims":[\n' + ",\n".join(claims) + "\n]}\n"
    if len(text) > MAX_BYTES:
        raise Stopped(f"the proof is larger than {MAX_BYTES:,} bytes")
    with whole_file(path) as draft:
        draft.write_text(text, "ascii")
