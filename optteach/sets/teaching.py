"""Teaching sets: the cheapest examples on which every rival differs from the target (Goldman and Kearns 1995).

Under a global preference the rivals are the hypotheses that the learner likes at least as much as the target (Gao et
al. 2016). For any other learner they are all other hypotheses. Either way this is a cover with a row for each rival.

    >>> teaching_set([[0, 0, 0], [0, 1, 1], [1, 1, 0]], target=0).examples
    (1,)
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from optteach.cover.problem import Columns, Cover, Integers, Solution, Words, plain, whole_weights
from optteach.cover.solve import solve
from optteach.cover.watch import why_open
from optteach.model.bits import mask_of, word_count
from optteach.model.budget import Budget, TimeLimit, within
from optteach.model.engines import check_engine
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.instance import Costs, Instance, as_instance
from optteach.model.learners import Global, Preference
from optteach.model.names import Name
from optteach.model.result import TeachingSet
from optteach.sets.table import Table


def teaching_set(
    source: Any,
    target: Name | None = None,
    preference: "Preference | None" = None,
    costs: Costs | None = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    *,
    all: bool = False,
) -> TeachingSet:
    """The smallest, or with costs the cheapest, teaching set of a target. `all` lists every optimal set in `.sets`."""
    check_engine(engine)
    instance = as_instance(source, target=target, preference=preference, costs=costs)
    teach = _teach_listed if _is_listed(instance) else _teach_unlisted
    return within(time_limit, lambda budget: teach(instance, budget, engine, all))


def is_teaching_set(
    source: Any, examples: Iterable[Name], target: Name | None = None, preference: "Preference | None" = None
) -> bool:
    """Whether these examples tell the target from each of its rivals."""
    instance = as_instance(source, target=target, preference=preference)
    target, shown = instance.require_target(), instance.mask(examples)
    if not _is_listed(instance):
        return not list(instance.cls.rivals(target, shown))
    cls, ranks = instance.cls.listed(), ranks_of(instance)
    left = [cls.index(h) for h in cls.version_space(target, shown) if h != target]
    return not left or (ranks is not None and bool(ranks[left].min() > ranks[cls.index(target)]))


def teaching_cover(instance: Instance) -> Cover:
    """The cover problem of an instance's target, with a row for each rival in the class's order."""
    cls = instance.cls.listed()
    rows = Table.of(cls).rival_rows(cls.index(instance.require_target()), ranks_of(instance))
    return Cover(rows, len(cls.examples), *whole_weights(instance.costs))


def ranks_of(instance: Instance) -> Integers | None:
    """The order of the hypotheses under a global preference, if there is one."""
    return instance.preference.order if isinstance(instance.preference, Global) else None


def _is_listed(instance: Instance) -> bool:
    return isinstance(instance.cls, HypothesisClass) or isinstance(instance.preference, Global)


def _teach_listed(instance: Instance, budget: Budget, engine: str, every: bool) -> TeachingSet:
    cls, ranks = instance.cls.listed(), ranks_of(instance)
    table, target = Table.of(cls), cls.index(instance.require_target())
    if instance.costs or every:
        cover = teaching_cover(instance)
        solution = solve(cover, budget, engine)
        if solution.columns is not None:
            return _result(instance, solution, *_optima(cover, solution, budget) if every else ())
    elif taught := table.teach_one(target, budget, engine, ranks):
        lower, examples = taught[0], instance.examples_in(taught[1])
        stopped = None if lower == len(examples) else why_open(budget)
        return TeachingSet(lower=lower, upper=len(examples), stopped=stopped, examples=examples, instance=instance)
    rivals = tuple(cls.hypotheses[i] for i in table.inseparable(target, ranks))
    sets = () if every else None
    return TeachingSet(lower=None, upper=None, examples=None, sets=sets, rivals=rivals, instance=instance)


def _teach_unlisted(instance: Instance, budget: Budget, engine: str, every: bool) -> TeachingSet:
    """Cover the rivals met so far, and ask the class for some that this leaves, until there are none.

    Fewer rivals need no more examples, so each round's optimum is a lower bound, and the last one is reached.
    """
    cls, target = instance.cls, instance.require_target()
    examples = len(cls.examples)
    cover = Cover(np.empty((0, word_count(examples)), np.uint64), examples, *whole_weights(instance.costs))
    solution = solve(cover, budget, engine)
    while True:
        lower, best = solution.lower, solution.columns
        assert lower is not None and best is not None, "distinct hypotheses have distinct rows"
        rows = _rival_rows(cls, target, best)
        if not len(rows):
            break
        if budget.stopped:
            best = tuple(range(examples))
            solution = Solution(lower, plain(cover.total * cover.unit), best, budget.stopped)
            break
        cover = replace(cover, rows=np.concatenate([cover.rows, rows]))
        solution = solve(cover, budget, engine, lower=lower)
    while every:
        sets, stopped = _optima(cover, solution, budget)
        taught, missing = [best] if sets else [], []
        for columns in sets:
            if columns != best and not budget.stopped:
                rows = _rival_rows(cls, target, columns)
                if len(rows):
                    missing.append(rows)
                else:
                    taught.append(columns)
                if stopped and len(missing) >= 100:
                    break
        if budget.stopped or not (stopped and missing):
            return _result(instance, solution, sorted(taught, key=lambda c: (len(c), c)), budget.stopped or stopped)
        cover = replace(cover, rows=np.concatenate([cover.rows, *missing]))
    return _result(instance, solution)


def _rival_rows(cls: HypothesisSpace, target: Name, columns: Columns) -> Words:
    """The rows of some rivals that these examples leave."""
    masks = [cls.disagreement(rival, target) for rival in cls.rivals(target, mask_of(columns))]
    return Cover.from_masks(masks, len(cls.examples)).rows


def _optima(cover: Cover, solution: Solution, budget: Budget) -> tuple[list[Columns], str | None]:
    from optteach.cover.listing import optimal_covers

    if solution.columns is None or solution.lower != solution.upper:
        return [], solution.stopped
    return optimal_covers(cover, solution.columns, budget)


def _result(
    instance: Instance, solution: Solution, sets: list[Columns] | None = None, sets_stopped: str | None = None
) -> TeachingSet:
    name = instance.cls.examples.__getitem__
    return TeachingSet(
        lower=solution.lower,
        upper=solution.upper,
        stopped=solution.stopped,
        examples=tuple(map(name, solution.columns or ())),
        sets=None if sets is None else tuple(tuple(map(name, columns)) for columns in sets),
        sets_stopped=sets_stopped,
        instance=instance,
    )
