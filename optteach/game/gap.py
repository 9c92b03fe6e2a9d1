"""Adaptive beside non-adaptive, for one game or for the hardest of many."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from optteach.game.adaptive import unsolved_policy
from optteach.game.engines import uses_covers, watched
from optteach.game.nonadaptive import best_sequence, unsolved_sequence
from optteach.game.proposition import cover_policy, cover_sequence
from optteach.game.search import Search
from optteach.game.worst_case import worst_case_policy
from optteach.model.budget import Budget, Progress, Stopped, TimeLimit
from optteach.model.display import OnBounds
from optteach.model.instance import Allowed, Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult, GameDimension, Gap, Number, Result, SequenceResult
from optteach.sets.teaching import teaching_set

GRACE = 0.2
"""The seconds that a stopped call may take to turn its sequence into a policy."""


def gap(
    source: Any,
    target: Name | None = None,
    *,
    start: Start | None = None,
    preference: "Preference | None" = None,
    hide_start: bool | None = None,
    allowed: Allowed | None = None,
    accept: Start | None = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    progress: Progress | None = None,
    on_bounds: OnBounds | None = None,
) -> Gap:
    """Both optimal teachers, and what adaptivity saves.

    With a target, the value is the difference of the two worst cases, each taken over all the starts. With none, it is
    the widest difference for one target and one start; hidden starts count together.

    Parameters
    ----------
    source : table, class or Instance
    target, start, preference, hide_start, allowed, accept
        As for `Instance`. They replace the instance's own.
    engine : str
        That of the non-adaptive teacher.
    time_limit : seconds or Budget, optional
    progress : callable, optional
        With no target, called with `(done, total)` as targets are settled.
    on_bounds : callable, optional
        With a target, called with `(lower, upper)` whenever a bound on the gap moves.

    Returns
    -------
    Gap
        With the results `.adaptive` and `.non_adaptive`. It is infeasible if either of them is.

    Examples
    --------
    >>> import optteach as ot
    >>> result = ot.gap(ot.load("two-rec:4"))
    >>> result.adaptive.value, result.non_adaptive.value, result.value
    (4, 8, 4)
    """
    given = {"start": start, "preference": preference, "hide_start": hide_start, "allowed": allowed, "accept": accept}
    instance = as_instance(source, target=target, **given)
    by_covers = uses_covers(instance, engine, "non-adaptive")

    def solve(budget: Budget, on_bounds: OnBounds | None) -> Gap:
        if instance.target is None:
            widest = largest(instance, "gap", budget, engine, instance.cls.listed().hypotheses, progress)
            assert isinstance(widest, Gap)
            return widest
        return _gap(instance, budget, None if by_covers else Search(instance.game, budget), engine, on_bounds)

    def unsolved(reason: str) -> Gap:
        return _difference(unsolved_policy(instance, reason), unsolved_sequence(instance, reason))

    return watched("Gap", solve, unsolved, time_limit, on_bounds)


def _gap(
    instance: Instance, budget: Budget, search: Search | None, engine: str, on_bounds: OnBounds | None = None
) -> Gap:
    if search is None:
        sequence = cover_sequence(instance, budget, engine)
        both = _difference(cover_policy(sequence), sequence)
        return both if sequence.upper is None else replace(both, lower=0, upper=0)  # equal, whatever their cost
    # The adaptive teacher has half of the time, and then what the other leaves.
    search.budget = Budget(budget.remaining / 2, budget)
    policy = worst_case_policy(instance, search)
    search.budget = budget
    if policy.lower is None:  # a sequence is an adaptive teacher too
        start = None if instance.hide_start else policy.start
        return _difference(policy, replace(unsolved_sequence(instance, "infeasible"), lower=None, start=start))
    tell = on_bounds and (lambda lower, upper: on_bounds(*_bounds(policy, lower, upper)))
    sequence = best_sequence(instance, search, engine, on_bounds=tell)
    if policy.stopped:
        policy = _resumed(policy, sequence, search)
    if sequence.lower is not None and sequence.lower < (policy.lower or 0):
        sequence = replace(sequence, lower=policy.lower)
    return _difference(policy, sequence)


def _resumed(policy: AdaptiveResult, sequence: SequenceResult, search: Search) -> AdaptiveResult:
    """Go on with a stopped policy, from the sequence if that is a better teacher. With no time left, just follow it."""
    budget, upper = search.budget, policy.upper or math.inf
    hint = sequence if (sequence.upper or math.inf) < min(upper, search.examples) else policy.policy
    search.budget = Budget(GRACE) if budget.stopped else budget
    again = worst_case_policy(policy.instance, search, hint, slices=0 if budget.stopped else math.inf)
    search.budget = budget
    lower = None if again.lower is None else max(again.lower, policy.lower or 0)
    better = again if (again.upper or math.inf) <= upper else policy
    return replace(better, lower=lower, stopped=budget.stopped or again.stopped)


def _bounds(policy: AdaptiveResult, lower: Any, upper: Any) -> tuple[Any, Any]:
    """The bounds on the gap, from those on the sequence."""
    if policy.lower is None or lower is None:
        return None, None
    return 0 if policy.upper is None else max(0, lower - policy.upper), None if upper is None else upper - policy.lower


def _difference(policy: AdaptiveResult, sequence: SequenceResult) -> Gap:
    lower, upper = _bounds(policy, sequence.lower, sequence.upper)
    stopped = policy.stopped or sequence.stopped
    return Gap(
        lower=lower, upper=upper, stopped=stopped, instance=policy.instance, adaptive=policy, non_adaptive=sequence
    )


def most_rounds(instance: Instance) -> int | None:
    """A teaching set serves every learner, and needs neither an example twice nor two for one rival."""
    return min(len(instance.cls.examples), instance.cls.size - 1) if instance.allowed is None else None


def largest(
    instance: Instance,
    measure: str,
    budget: Budget,
    engine: str,
    targets: Sequence[Name],
    progress: Progress | None = None,
) -> Gap | GameDimension:
    """The largest "adaptive" cost, "non-adaptive" cost or "gap". Only games that beat the best so far are solved.

    One game that no teacher can finish makes the measure infeasible.
    """
    best: Gap | AdaptiveResult | SequenceResult | None = None
    stopped = None
    try:
        for done, target in enumerate(targets):
            if progress:
                progress(done, len(targets))
            game = instance.replace(target=target)
            search = None if uses_covers(game, "auto", "adaptive") else Search(game.game, budget)
            for starts in _start_groups(game, search, measure, engine, best):
                if best is None or _may_exceed(game, search, starts, measure, int(best.lower or 0), budget, engine):
                    one = game if instance.hide_start else game.replace(start=list(starts))
                    result = _solve(one, measure, budget, search, engine)
                    best = result if best is None or rank(result) > rank(best) else best
                    if result.stopped:
                        raise Stopped(result.stopped)
                    if result.lower is None:
                        break
            no_gap_anywhere = (
                measure == "gap" and instance.allowed is None and uses_covers(instance, "auto", "adaptive")
            )
            if best and (best.lower is None or no_gap_anywhere):
                break
        if progress:
            progress(len(targets), len(targets))
    except Stopped as reason:
        stopped = str(reason)
        if best is None:
            raise
    if best is None:  # every start is accepted
        best = _solve(instance.replace(target=targets[0]), measure, budget, None, engine)
    upper = most_rounds(instance) if stopped else best.upper
    if isinstance(best, Gap):
        return replace(best, upper=upper, stopped=stopped, instance=instance)
    return GameDimension(
        lower=best.lower, upper=upper, stopped=stopped, instance=instance, measure=measure, hardest=best
    )


def rank(result: Result) -> float | Number:
    """The lower bound, which is infinite for an infeasible game."""
    return math.inf if result.lower is None else result.lower


def _start_groups(
    game: Instance, search: Search | None, measure: str, engine: str, best: Result | None
) -> Iterator[Sequence[Name]]:
    """Each known start that may beat the best so far, or all hidden ones. Covers need just one start."""
    starts = [h for h in game.possible_starts if h not in game.game.accepted]
    if search and search.facts and best and not game.hide_start and engine != "cp-sat" and game.game.allowed:
        starts = search.facts.slower_starts(starts, int(best.lower or 0), relative=measure == "gap")
    if game.hide_start and starts:
        yield starts
    else:
        yield from ([h] for h in starts[: None if search else 1])


def _may_exceed(
    game: Instance, search: Search | None, starts: Sequence[Name], measure: str, best: int, budget: Budget, engine: str
) -> bool:
    budget.check()
    if search is None:
        upper = teaching_set(game, engine=engine, time_limit=budget).upper
        return upper is None or not game.game.allowed or (measure != "gap" and upper > best)
    if measure == "adaptive":
        return not all(search.can_win(h, 0, best) for h in starts)
    if engine == "cp-sat":
        return True
    # A short sequence rules the game out, often before the adaptive cost, which is at least `adaptive`, is known.
    for adaptive in range(1, search.examples + 1) if measure == "gap" else [0]:
        if (answer := search.non_adaptive(starts, 0, adaptive + best, slices=256)) and answer.wins:
            return False
        if adaptive and all(search.can_win(h, 0, adaptive) for h in starts):
            break
    return True


def _solve(
    game: Instance, measure: str, budget: Budget, search: Search | None, engine: str
) -> Gap | AdaptiveResult | SequenceResult:
    if measure == "gap":
        return _gap(game, budget, search, engine)
    if search is None:
        sequence = cover_sequence(game, budget, engine)
        return cover_policy(sequence) if measure == "adaptive" else sequence
    return worst_case_policy(game, search) if measure == "adaptive" else best_sequence(game, search, engine)
