"""Adaptive beside non-adaptive, for one game or for the hardest of many."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from optteach.game.engines import uses_covers
from optteach.game.nonadaptive import best_sequence
from optteach.game.proposition import cover_policy, cover_sequence
from optteach.game.search import Search
from optteach.game.worst_case import worst_case_policy
from optteach.model.budget import Budget, Progress, Stopped, TimeLimit, within
from optteach.model.instance import Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult, GameDimension, Gap, SequenceResult
from optteach.sets.teaching import teaching_set


def gap(
    source: Any,
    target: Name | None = None,
    *,
    start: Start | None = None,
    preference: "Preference | None" = None,
    hide_start: bool | None = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    progress: Progress | None = None,
) -> Gap:
    """Both optimal teachers and the difference of their worst cases; with no target, for the pair where it is widest.

    `engine` is that of the non-adaptive teacher.
    """
    instance = as_instance(source, target=target, start=start, preference=preference, hide_start=hide_start)
    by_covers = uses_covers(instance, engine, "non-adaptive")

    def solve(budget: Budget) -> Gap:
        if instance.target is None:
            widest = largest(instance, "gap", budget, engine, instance.cls.listed().hypotheses, progress)
            assert isinstance(widest, Gap)
            return widest
        return _gap(instance, budget, None if by_covers else Search(instance.game, budget), engine)

    return within(time_limit, solve)


def _gap(instance: Instance, budget: Budget, search: Search | None, engine: str) -> Gap:
    if search is None:
        sequence = cover_sequence(instance, budget, engine)
        return Gap(lower=0, upper=0, instance=instance, adaptive=cover_policy(sequence), non_adaptive=sequence)
    # The adaptive teacher has half of the time, and then what the other leaves.
    search.budget = Budget(budget.remaining / 2, budget)
    policy = worst_case_policy(instance, search)
    search.budget = budget
    sequence = best_sequence(instance, search, engine)
    if policy.stopped and not budget.stopped:
        again = worst_case_policy(instance, search)
        policy = again if again.upper is not None and again.upper <= (policy.upper or again.upper) else policy
    assert policy.lower is not None and sequence.lower is not None and sequence.upper is not None
    if sequence.lower < policy.lower:  # a sequence is an adaptive teacher too
        sequence = replace(sequence, lower=policy.lower)
    return Gap(
        lower=0 if policy.upper is None else max(0, (sequence.lower or 0) - policy.upper),
        upper=(sequence.upper or 0) - policy.lower,
        stopped=policy.stopped or sequence.stopped,
        instance=instance,
        adaptive=policy,
        non_adaptive=sequence,
    )


def most_rounds(instance: Instance) -> int:
    """A teaching set serves every learner, and needs neither an example twice nor two for one rival."""
    return min(len(instance.cls.examples), instance.cls.size - 1)


def largest(
    instance: Instance,
    measure: str,
    budget: Budget,
    engine: str,
    targets: Sequence[Name],
    progress: Progress | None = None,
) -> Gap | GameDimension:
    """The largest "adaptive" cost, "non-adaptive" cost or "gap". Only games that beat the best so far are solved."""
    best: Gap | AdaptiveResult | SequenceResult | None = None
    stopped = None
    try:
        for game, search, starts in _games(instance, targets, budget, progress):
            if best is None or _may_exceed(game, search, starts, measure, int(best.lower or 0), budget, engine):
                result = _solve(
                    game if instance.hide_start else game.replace(start=list(starts)), measure, budget, search, engine
                )
                best = result if best is None or (result.lower or 0) > (best.lower or 0) else best
                if result.stopped:
                    raise Stopped(result.stopped)
            if search is None and measure == "gap":  # there is none anywhere
                break
    except Stopped as reason:
        stopped = str(reason)
    assert best is not None
    upper = most_rounds(instance) if stopped else best.upper
    if isinstance(best, Gap):
        return replace(best, upper=upper, stopped=stopped, instance=instance)
    return GameDimension(
        lower=best.lower, upper=upper, stopped=stopped, instance=instance, measure=measure, hardest=best
    )


def _games(
    instance: Instance, targets: Sequence[Name], budget: Budget, progress: Progress | None
) -> Iterator[tuple[Instance, Search | None, Sequence[Name]]]:
    """Each target with each known start, or with all hidden ones. A state-independent learner needs just one start."""
    starts = instance.possible_starts
    for done, target in enumerate(targets):
        if progress:
            progress(done, len(targets))
        others = [h for h in starts if h != target]
        if not others and instance.cls.size > 1:
            continue
        game = instance.replace(target=target)
        search = None if instance.preference.is_global else Search(game.game, budget)
        if instance.hide_start or not others:
            yield game, search, others or [target]
        else:
            yield from ((game, search, [h]) for h in others[: None if search else 1])
    if progress:
        progress(len(targets), len(targets))


def _may_exceed(
    game: Instance, search: Search | None, starts: Sequence[Name], measure: str, best: int, budget: Budget, engine: str
) -> bool:
    budget.check()
    if search is None:
        upper = teaching_set(game, engine=engine, time_limit=budget).upper
        return upper is None or upper > best
    if measure == "adaptive":
        return not all(search.can_win(h, 0, best) for h in starts)
    if engine == "cp-sat":
        return True
    # A short sequence rules the game out, often before the adaptive cost, which is at least `adaptive`, is known.
    adaptive = int(measure == "gap")
    while not ((answer := search.non_adaptive(starts, 0, adaptive + best, slices=8)) and answer.wins):
        if measure != "gap" or all(search.can_win(h, 0, adaptive) for h in starts):
            return True
        adaptive += 1
    return False


def _solve(
    game: Instance, measure: str, budget: Budget, search: Search | None, engine: str
) -> Gap | AdaptiveResult | SequenceResult:
    if measure == "gap":
        return _gap(game, budget, search, engine)
    if search is None:
        sequence = cover_sequence(game, budget, engine)
        return cover_policy(sequence) if measure == "adaptive" else sequence
    return worst_case_policy(game, search) if measure == "adaptive" else best_sequence(game, search, engine)
