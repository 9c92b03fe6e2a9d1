"""Make the certificate of some results, check it, and write it."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from optteach.certificates.branching import Cheaper
from optteach.certificates.statement import Statement, family_name
from optteach.checker.claims import FORMAT, GAMES, RECURSIVE, SETS, verify
from optteach.checker.reading import MAX_BYTES, Rejected, TooLarge
from optteach.formats.output import check_writable, whole_file
from optteach.model.budget import Budget, Stopped, TimeLimit, within
from optteach.model.errors import InputError
from optteach.model.instance import Instance
from optteach.model.learners import Global
from optteach.model.result import AdaptiveResult, Dimension, GameDimension, Gap, Result, SequenceResult, TeachingSet

CERTIFIABLE = tuple(about for about in (*SETS, *RECURSIVE, *GAMES) if about not in ("teaching-set", "expected"))
"""The measures for which the checker has rules."""

REFUTED = "the checker does not accept this result"

Claim = dict[str, Any]


def require_certifiable(measures: Iterable[str]) -> None:
    """Refuse the measures for which there are no certificates."""
    if refused := [measure for measure in measures if measure not in CERTIFIABLE]:
        raise InputError(f"there is no certificate for {', '.join(refused)}, only for {', '.join(CERTIFIABLE)}")


def certify(
    results: Result | Iterable[Result] | Mapping[Any, Result],
    path: str | os.PathLike[str] | None = None,
    *,
    time_limit: TimeLimit = None,
) -> dict[str, Any]:
    """The certificate of one result or several, which has passed `verify`. With a path it is also written there.

    Raises `Stopped`, and leaves the path as it was, if a result is only bounded or the proof is not finished in time.
    """
    given = (
        list(results.values() if isinstance(results, Mapping) else results)
        if isinstance(results, Iterable)
        else [results]
    )
    if not given or not all(isinstance(result, Result) for result in given):
        raise InputError("a certificate is made from the results of teaching_set, gap, dimension and the like")
    require_certifiable(result.measure for result in given if isinstance(result, Dimension))
    if path is not None:
        check_writable(path)

    def attempt(budget: Budget) -> dict[str, Any] | Stopped:
        try:
            certificate = _make(given, budget)
            if path is not None:
                _write(certificate, path)
            return certificate
        except (Stopped, TooLarge) as reason:
            return Stopped(f"no certificate was made: {reason}")

    made = within(time_limit, attempt)
    if isinstance(made, Stopped):
        raise made
    return made


def _make(results: list[Result], budget: Budget) -> dict[str, Any]:
    for result in results:
        if result.status == "bounded":
            raise Stopped(f"the optimum is not proved ({result.stopped})")
    groups: dict[tuple[Any, ...], tuple[Statement, list[Claim]]] = {}
    for result in results:
        instance = _problem_of(result)
        key: tuple[Any, ...] = id(instance.cls), id(instance.preference), instance.costs
        if key not in groups:
            groups[key] = Statement(instance), []
        if groups[key][0].is_code:
            _require_same_question(groups[key][0].instance, instance)
        try:
            groups[key][1].extend(_claims(result, groups[key][0], budget))
        except Cheaper as error:
            raise AssertionError(f"{REFUTED}: {error}") from error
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
    if isinstance(result, AdaptiveResult | SequenceResult | Gap | GameDimension):
        return instance
    if isinstance(result, Dimension):
        instance = instance.replace(cls=instance.cls.listed(), costs=None)
    return (
        instance
        if isinstance(instance.preference, Global) or family_name(instance)
        else instance.replace(preference=None)
    )


def _claims(result: Result, statement: Statement, budget: Budget) -> list[Claim]:
    from optteach.certificates.sets import SetProofs
    from optteach.dimensions.teaching import TeachingDimension
    from optteach.dimensions.witnesses import RecursiveDimension

    if isinstance(result, TeachingSet):
        return [SetProofs(statement, budget).teaching_set(result)]
    if isinstance(result, TeachingDimension):
        return [SetProofs(statement, budget).dimension(result)]
    if isinstance(result, RecursiveDimension):
        return [SetProofs(statement, budget).recursive(result)]
    from optteach.certificates.games import game_claims

    return game_claims(result, statement, budget)


def _checked(statement: Statement, claims: list[Claim], budget: Budget) -> dict[str, Any]:
    certificate = {"format": FORMAT, "instance": statement.data(claims), "claims": claims}
    try:
        verify(certificate, statement.instance, time_limit=budget)
    except TooLarge:
        raise
    except Rejected as error:
        raise AssertionError(f"{REFUTED}: {error}") from error
    return certificate


def _write(certificate: dict[str, Any], path: str | os.PathLike[str]) -> None:
    """One line for the problem and one for each claim, which begins with what it says."""
    instance, *claims = (
        json.dumps(part, separators=(",", ":")) for part in (certificate["instance"], *certificate["claims"])
    )
    text = f'{{"format":"{FORMAT}",\n"instance":{instance},\n"claims":[\n' + ",\n".join(claims) + "\n]}\n"
    if len(text) > MAX_BYTES:
        raise Stopped(f"the proof is larger than {MAX_BYTES:,} bytes")
    with whole_file(path) as draft:
        draft.write_text(text, "ascii")
