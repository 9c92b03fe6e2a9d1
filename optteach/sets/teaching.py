"""Teaching sets: the cheapest examples on which every rival differs from the target (Goldman and Kearns 1995).

Under a global preference the rivals are the hypotheses that the learner likes at least as much as the target (Gao et
al. 2016). Each route of `optteach.model.rivals` is a cover with a row for each rival, and the cheapest route wins.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from optteach.cover.problem import Columns, Cover, Solution, whole_weights
from optteach.cover.solve import first_work, solve
from optteach.model.bits import members, to_words
from optteach.model.budget import Budget, TimeLimit, why_open, within
from optteach.model.display import OnBounds, live_bounds
from optteach.model.engines import check_engine
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Allowed, Costs, Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.model.result import TeachingSet
from optteach.model.rivals import Route, global_ranks, routes
from optteach.sets.packed import PackedClass
from optteach.sets.unlisted import Rounds, rivals_left


def teaching_set(
    source: Any,
    target: Name | None = None,
    preference: "Preference | None" = None,
    costs: Costs | None = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    *,
    all: bool = False,
    allowed: Allowed | None = None,
    accept: Start | None = None,
    on_bounds: OnBounds | None = None,
) -> TeachingSet:
    """The smallest, or with costs the cheapest, set of examples after which every favourite is accepted.

    Parameters
    ----------
    source : table, class or Instance
    target, preference, costs, allowed, accept : optional
        As for `Instance`; they replace its own. Unless the preference is global, the set serves any consistent learner.
    engine : "auto", "search", "cp-sat" or "ilp"
    time_limit : float or Budget, optional
        In seconds. The result then has bounds, and the best set so far.
    all : bool
        Whether to list every optimal set.
    on_bounds : callable, optional
        Is called with `(lower, upper)` as they move. Without it, a notebook shows them.

    Returns
    -------
    TeachingSet
        With `examples`, and `sets` if all were asked for. If it is infeasible, `rivals` are in the way.

    Examples
    --------
    >>> import optteach as ot
    >>> ot.teaching_set(["000", "011", "110"], target=0).examples
    (1,)
    >>> ot.teaching_set(["000", "011", "110"], target=0, allowed=[0, 2], accept=2).examples
    (2,)
    """
    check_engine(engine)
    instance = as_instance(source, target=target, preference=preference, costs=costs, allowed=allowed, accept=accept)
    if time_limit is not None and not isinstance(time_limit, Budget):
        Budget(time_limit)  # refuses a bad one
    first = None if all or on_bounds else _first_set(instance, engine)
    if first and first[0] == first[1].bit_count():
        return TeachingSet(lower=first[0], upper=first[0], examples=instance.examples_in(first[1]), instance=instance)
    with live_bounds("Teaching set", on_bounds) as listener:

        def teach(budget: Budget) -> TeachingSet:
            if _is_listed(instance):
                return _teach_listed(instance, budget, engine, all, first, listener)
            return _teach_unlisted(instance, budget, engine, all)

        result = within(time_limit, teach, lambda reason: _unsolved(instance, reason, all))
        if listener and result.lower is not None:
            listener(result.lower, result.upper)
        return result


def is_teaching_set(
    source: Any,
    examples: Iterable[Name],
    target: Name | None = None,
    preference: "Preference | None" = None,
    *,
    allowed: Allowed | None = None,
    accept: Start | None = None,
) -> bool:
    """Whether these examples are allowed, and every favourite after them is accepted.

    Parameters
    ----------
    source : table, class or Instance
    examples : iterable of names
    target, preference, allowed, accept : optional
        As for `teaching_set`.

    Returns
    -------
    bool

    Examples
    --------
    >>> import optteach as ot
    >>> [ot.is_teaching_set(["000", "011", "110"], shown, target=0) for shown in ([0], [1])]
    [False, True]
    """
    instance = as_instance(source, target=target, preference=preference, allowed=allowed, accept=accept)
    target, shown = instance.require_target(), instance.mask(examples)
    if not _is_listed(instance):
        return not shown & ~instance.allowed_mask() and not rivals_left(instance, shown)
    left = _consistent(instance, shown)
    return any(not shown & ~route.usable and not (left & route.rivals).any() for route in routes(instance))


def route_cover(instance: Instance, route: Route) -> Cover:
    """The cover of one route. It has a column for each example, and those that are not usable are in no row."""
    cls = instance.cls.listed()
    packed, target = PackedClass.of(cls), cls.index(instance.require_target())
    ranks = None
    if np.count_nonzero(route.rivals) < cls.size - 1:
        ranks = (~route.rivals).astype(np.int64)  # so just the rivals rank with the target
        ranks[target] = 0
    usable = None if route.usable.bit_count() == packed.examples else route.usable
    return Cover(packed.cover_rows(target, ranks, usable), packed.examples, *whole_weights(instance.costs))


def rivals_in_the_way(instance: Instance) -> tuple[Name, ...]:
    """The target's rivals that no allowed example rules out."""
    own, hypotheses = next(routes(instance)), instance.cls.listed().hypotheses
    return tuple(hypotheses[i] for i in np.flatnonzero(own.rivals & _consistent(instance, own.usable)).tolist())


def _consistent(instance: Instance, shown: int) -> Any:
    """For each position in the listed class, whether it agrees with the target on these examples."""
    cls = instance.cls.listed()
    packed = PackedClass.of(cls)
    return ~(packed.differences(cls.index(instance.require_target())) & to_words(shown, packed.words)).any(axis=1)


def _is_listed(instance: Instance) -> bool:
    return isinstance(instance.cls, HypothesisClass) or global_ranks(instance) is not None


def _first_set(instance: Instance, engine: str) -> tuple[int, int] | None:
    """First bounds for the commonest question, whose one route `PackedClass` follows. Most such calls end with them."""
    cls = instance.cls
    if not isinstance(cls, HypothesisClass) or instance.costs or instance.accept or instance.allowed is not None:
        return None
    return PackedClass.of(cls).first_set(
        cls.index(instance.require_target()), global_ranks(instance), first_work(engine)
    )


def _teach_listed(
    instance: Instance,
    budget: Budget,
    engine: str,
    every: bool,
    first: tuple[int, int] | None,
    on_bounds: OnBounds | None,
) -> TeachingSet:
    own, *shielded = routes(instance)
    if shielded:
        solved = _solve_routes(instance, [own, *shielded], budget, engine, every)
    else:
        least, known = (first[0], members(first[1])) if first else (0, None)
        best = solve(route_cover(instance, own), budget, engine, lower=least, best=known, on_bounds=on_bounds)
        if best.lower is not None and not every:
            return _result(instance, best, None, None)
        solved = [] if best.lower is None else [(own, best)]
    if not solved:
        return _infeasible(instance, rivals_in_the_way(instance), every)
    best = min((solution for _, solution in solved), key=_promise)
    lower = min(solution.lower or 0 for _, solution in solved)
    if lower != best.upper:
        best = Solution(lower, best.upper, best.columns, why_open(budget))
    if not every or best.stopped:
        return _result(instance, best, [] if every else None, best.stopped)
    return _result(instance, best, *_optima(instance, [pair for pair in solved if pair[1].lower == lower], budget))


def _solve_routes(
    instance: Instance, ways: list[Route], budget: Budget, engine: str, ties: bool
) -> list[tuple[Route, Solution]]:
    """Bounds for each route that may teach. All get first bounds, and those that could win, or tie, are then solved."""
    solved: list[tuple[Route, Solution]] = []
    for route in ways:
        skipped = route is not ways[0] and budget.stopped
        solution = Solution(0, None, None) if skipped else solve(route_cover(instance, route), Budget(0), engine)
        if solution.lower is not None:
            solved.append((route, solution))
    solved.sort(key=lambda pair: _promise(pair[1]))
    least = np.inf
    for i, (route, first) in enumerate(solved):
        lower = first.lower or 0
        if lower != first.upper and (lower <= least if ties else lower < least) and not budget.stopped:
            solved[i] = route, solve(route_cover(instance, route), budget, engine, lower=lower)
        least = min(least, _promise(solved[i][1])[0])
    return solved


def _promise(solution: Solution) -> tuple[Any, int]:
    """Orders solutions by their best sets: the cheapest first, and of those the smallest."""
    return np.inf if solution.upper is None else solution.upper, len(solution.columns or ())


def _optima(
    instance: Instance, cheapest: list[tuple[Route, Solution]], budget: Budget
) -> tuple[Iterable[Columns], str | None]:
    from optteach.cover.listing import MAX_SETS, optimal_covers

    sets = {solution.columns or () for _, solution in cheapest if solution.lower == solution.upper}
    for route, solution in cheapest:
        if solution.columns is None or solution.lower != solution.upper:
            return sets, why_open(budget)
        if len(sets) > MAX_SETS:
            return sets, f"there are at least {len(sets):,} optimal sets"
        more, stopped = optimal_covers(route_cover(instance, route), solution.columns, budget, route.usable)
        sets.update(more)
        if stopped:
            return sets, stopped
    return sets, None


def _teach_unlisted(instance: Instance, budget: Budget, engine: str, every: bool) -> TeachingSet:
    if instance.allowed is not None and (left := rivals_left(instance, instance.allowed_mask())):
        return _infeasible(instance, tuple(left), every)
    rounds = Rounds(instance, budget)
    best = rounds.cheapest(engine)
    if every and best.lower == best.upper:
        return _result(instance, best, *rounds.optima(best.columns or ()))
    return _result(instance, best, [] if every else None, best.stopped)


def _unsolved(instance: Instance, reason: str, every: bool) -> TeachingSet:
    return _result(instance, Solution(0, None, None, reason), [] if every else None, reason)


def _infeasible(instance: Instance, rivals: tuple[Name, ...], every: bool) -> TeachingSet:
    sets = () if every else None
    return TeachingSet(lower=None, upper=None, examples=None, sets=sets, rivals=rivals, instance=instance)


def _result(instance: Instance, best: Solution, sets: Iterable[Columns] | None, cut_short: str | None) -> TeachingSet:
    def named(columns: Columns) -> tuple[Name, ...]:
        return tuple(map(instance.cls.examples.__getitem__, columns))

    return TeachingSet(
        lower=best.lower,
        upper=best.upper,
        stopped=best.stopped,
        examples=None if best.columns is None else named(best.columns),
        sets=None if sets is None else tuple(map(named, sorted(sets, key=lambda columns: (len(columns), columns)))),
        sets_stopped=None if sets is None else cut_short,
        instance=instance,
    )
