"""Teachers to compare a heuristic with. They work on any listed class; ties go to the class's first example."""

from collections.abc import Mapping
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from optteach.model.bits import members
from optteach.model.budget import Stopped, paced
from optteach.model.budget import running_budget as running_budget
from optteach.model.game import Learner, Ranks
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult, Result, SequenceResult
from optteach.model.rivals import rivals as rivals
from optteach.model.teachers import Memoryless as Memoryless
from optteach.model.teachers import NonAdaptive as NonAdaptive
from optteach.model.teachers import Prepared as Prepared
from optteach.model.teachers import Teacher
from optteach.sets.greedy import greedy_order

R = TypeVar("R", bound=Result)
Flags: TypeAlias = NDArray[np.bool_]


@Prepared
def greedy_set(instance: Instance) -> frozenset[Name]:
    """The examples of greedy set cover, as a teaching set."""
    return frozenset(greedy_order(instance))


@Prepared
def greedy_cover(instance: Instance) -> list[Name]:
    """Greedy set cover as a sequence. A learner moves only when shown something, so it is not empty."""
    return greedy_order(instance, lasting=True) or list(instance.examples_in(instance.allowed_mask())[:1])


@Memoryless
def greedy(instance: Instance, current: Name, shown: tuple[Name, ...]) -> Name | None:
    """The myopic adaptive teacher.

    It shows the allowed example that minimises, over the learner's worst reply, the number of rivals that are left. A
    rival is not accepted, and the learner then likes it at least as well as the target; if it gives no order, that is
    taken of all. An accepted reply is better than any other. An example that rules out nothing is shown only if it ends
    the lesson for certain or no other is allowed, so with every example allowed the teacher always finishes.
    """
    cls, game, mask = instance.cls.listed(), instance.game, instance.mask(shown)
    columns, alive = list(members(game.allowed)), game.consistent(mask)
    if not columns:
        return None
    survives = (cls.codes[alive] == cls.codes[cls.index(game.target)])[:, columns]
    unaccepted = ~np.isin(alive, [cls.index(h) for h in game.accepted])
    if _gives_order(game.learner):
        scores = _ranked_scores(instance, cls.index(current), alive, survives, unaccepted)
    else:
        goes_on = [not game.accepted.issuperset(game.favourites(current, mask | 1 << x)) for x in paced(columns)]
        scores = (1 + survives[unaccepted].sum(axis=0)) * np.array(goes_on)
    idle = survives.all(axis=0) & (scores > 0)
    repeats = np.array([mask >> x & 1 for x in columns], np.bool_)  # a learner that reads `shown` may heed a new one
    return cls.examples[columns[int(np.lexsort((scores, idle & repeats, idle))[0])]]


def _gives_order(learner: Learner) -> bool:
    """Some built-in learners have `ranks` and are not `ranked`, so that no solver lists their class."""
    return learner.ranked or (learner.built_in and type(learner).ranks is not Learner.ranks)


def _ranked_scores(
    instance: Instance, current: int, alive: NDArray[np.intp], survives: Flags, unaccepted: Flags
) -> Ranks:
    """For each example, 0 if every reply is accepted, and else one more than the rivals of the worst reply."""
    cls, learner, budget = instance.cls, instance.preference, running_budget()
    target = int(alive.searchsorted(cls.listed().index(instance.game.target)))

    def scores(ranks: Ranks) -> Ranks:
        return 1 + survives[unaccepted & (ranks <= ranks[target])].sum(axis=0)  # type: ignore[no-any-return]

    ranks = learner.ranks(cls, current)[alive]
    best = np.where(survives, ranks[:, None], ranks.max()).min(axis=0)
    replies = survives & (ranks[:, None] == best) & unaccepted[:, None]
    if learner.is_global:
        return scores(ranks) * replies.any(axis=0)  # type: ignore[no-any-return]
    worst = np.zeros(survives.shape[1], np.int64)
    for i in np.flatnonzero(replies.any(axis=1)).tolist():
        budget.check()
        worst = np.maximum(worst, scores(learner.ranks(cls, int(alive[i]))[alive]) * replies[i])
    return worst


@Prepared
def optimal_adaptive(instance: Instance) -> AdaptiveResult:
    """The adaptive teacher with the lowest worst-case cost."""
    from optteach.game.adaptive import adaptive_policy

    return proved(adaptive_policy(instance, time_limit=running_budget()))


@Prepared
def optimal_expected(instance: Instance) -> AdaptiveResult:
    """The adaptive teacher with the lowest expected cost."""
    from optteach.game.adaptive import adaptive_policy

    return proved(adaptive_policy(instance, objective="expected", time_limit=running_budget()))


@Prepared
def optimal_non_adaptive(instance: Instance) -> SequenceResult:
    """The shortest sequence that always works."""
    from optteach.game.nonadaptive import nonadaptive_sequence

    return proved(nonadaptive_sequence(instance, time_limit=running_budget()))


def proved(result: R) -> R:
    """A result that is optimal or infeasible. Raises `Stopped` for one that has only bounds."""
    if result.stopped:
        raise Stopped(result.stopped)
    return result


REFERENCE: Mapping[str, Teacher] = {
    "greedy-cover": greedy_cover,
    "greedy": greedy,
    "optimal-adaptive": optimal_adaptive,
    "optimal-non-adaptive": optimal_non_adaptive,
    "optimal-expected": optimal_expected,
}
