"""The optimal adaptive teacher, who sees the learner's hypothesis before each round."""

from fractions import Fraction
from typing import Any, Literal

from optteach.game.engines import uses_covers, watched
from optteach.game.expected import ExpectedSearch
from optteach.game.kernels import LONGEST_RUN
from optteach.game.proposition import cover_policy, cover_sequence
from optteach.game.search import Search, check_examples
from optteach.game.worst_case import worst_case_policy
from optteach.model.budget import Budget, Stopped, TimeLimit
from optteach.model.display import OnBounds
from optteach.model.errors import unknown_name
from optteach.model.instance import Allowed, Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult
from optteach.model.teachers import Teacher

OBJECTIVES = ("worst", "expected")
STAND_IN_SLICES = 32


def adaptive_policy(
    source: Any,
    target: Name | None = None,
    *,
    start: Start | None = None,
    preference: "Preference | None" = None,
    objective: Literal["worst", "expected"] = "worst",
    allowed: Allowed | None = None,
    accept: Start | None = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    hint: Teacher | None = None,
    on_bounds: OnBounds | None = None,
) -> AdaptiveResult:
    """The policy with the fewest rounds.

    Parameters
    ----------
    source : table, class or Instance
    target, start, preference, allowed, accept
        As for `Instance`. They replace the instance's own.
    objective : "worst" or "expected"
        Whether an adversary breaks the learner's ties, or chance does.
    engine : str
        The cover engine for a classical or global learner. Other learners take "auto" or "search".
    time_limit : seconds or Budget, optional
    hint : teacher, optional
        Any teacher that `evaluate` takes. Its worst case is the first upper bound.
    on_bounds : callable, optional
        Called with `(lower, upper)` whenever one moves. `upper` is None until a teacher is known.

    Returns
    -------
    AdaptiveResult
        With several starts, or none, `.policy` is optimal from each, and the value is that of the worst `.start`.

    Examples
    --------
    >>> import optteach as ot
    >>> square = ["00", "01", "10", "11"]
    >>> ot.adaptive_policy(square, 3, start=0).value, ot.adaptive_policy(square, 3, start=0, objective="expected").value
    (2, Fraction(3, 2))
    """
    instance = as_instance(source, target=target, start=start, preference=preference, allowed=allowed, accept=accept)
    if objective not in OBJECTIVES:
        raise unknown_name("objective", objective, OBJECTIVES)
    uses_covers(instance, engine, "expected" if objective == "expected" else "adaptive")
    instance.require_target()

    def solve(budget: Budget, on_bounds: OnBounds | None) -> AdaptiveResult:
        if objective == "expected":
            return _expected(instance, budget, hint, on_bounds)
        return _worst(instance, budget, engine, hint, on_bounds)

    return watched(
        "Adaptive teacher", solve, lambda why: unsolved_policy(instance, why, objective), time_limit, on_bounds
    )


def unsolved_policy(
    instance: Instance, reason: str, objective: Literal["worst", "expected"] = "worst"
) -> AdaptiveResult:
    """The result of a call that was stopped while it listed the class."""
    start = instance.starts[0] if instance.starts else instance.target
    return AdaptiveResult(
        lower=0, upper=None, stopped=reason, instance=instance, objective=objective, start=start, policy=None
    )


def _worst(
    instance: Instance, budget: Budget, engine: str, hint: Teacher | None, on_bounds: OnBounds | None, **limit: float
) -> AdaptiveResult:
    if uses_covers(instance, engine, "adaptive"):
        return cover_policy(cover_sequence(instance, budget, engine))
    return worst_case_policy(instance, Search(instance.game, budget), hint, on_bounds, **limit)


def _expected(instance: Instance, budget: Budget, hint: Teacher | None, on_bounds: OnBounds | None) -> AdaptiveResult:
    """Until the search ends, a quickly found policy stands in. Its expected cost is at most its worst case."""
    check_examples(instance.game)
    starts, stand_in = instance.possible_starts, None
    lowers = {h: Fraction(h not in instance.game.accepted) for h in starts}

    def result(start: Name, **rest: Any) -> AdaptiveResult:
        return AdaptiveResult(instance=instance, objective="expected", start=start, **rest)

    try:
        search = ExpectedSearch(instance.game, starts, budget)
        while True:
            settled = search.settle(LONGEST_RUN)
            for h in starts:
                if (lower := search.lower(h)) is None:
                    return result(h, lower=None, upper=None, policy=None)
                lowers[h] = max(lowers[h], lower)
            if settled and (confirmed := search.confirm()):
                values = {h: confirmed.values[search.roots[h]] if h in search.roots else Fraction(0) for h in starts}
                worst = max(values, key=values.__getitem__)
                return result(worst, lower=values[worst], upper=values[worst], policy=search.policy(confirmed, starts))
            if stand_in is None and search.spent >= 4 * STAND_IN_SLICES:
                stand_in = _worst(instance, budget, "auto", hint, None, slices=STAND_IN_SLICES)
            if on_bounds:
                on_bounds(max(lowers.values()), stand_in and stand_in.upper)
    except Stopped as reason:
        stand_in = stand_in or _worst(instance, budget, "auto", hint, None, slices=STAND_IN_SLICES)
        worst = max(lowers, key=lowers.__getitem__)
        return result(worst, lower=lowers[worst], upper=stand_in.upper, stopped=str(reason), policy=stand_in.policy)
