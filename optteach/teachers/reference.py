"""Teachers to compare a heuristic with. They work on any listed class; ties go to the class's first example."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from optteach.families.two_rec import TwoRec, TwoRecLearner
from optteach.model.budget import Budget, Stopped
from optteach.model.errors import InputError
from optteach.model.game import Ranks
from optteach.model.instance import Instance
from optteach.model.learners import RankedLearner
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult, Result, SequenceResult
from optteach.sets.greedy import greedy_order
from optteach.sets.greedy import rivals as rivals
from optteach.teachers.protocol import Memoryless, Prepared, Teacher, running_budget

R = TypeVar("R", bound=Result)


@Prepared
def greedy_set(instance: Instance) -> frozenset[Name]:
    """The examples of greedy set cover, as a teaching set."""
    return frozenset(greedy_order(instance))


@Prepared
def greedy_cover(instance: Instance) -> list[Name]:
    """Greedy set cover as a sequence. A learner moves only when shown something, so it is never empty."""
    return greedy_order(instance) or list(instance.cls.examples[:1])


@Memoryless
def greedy(instance: Instance, current: Name, shown: tuple[Name, ...]) -> Name:
    """The myopic adaptive teacher.

    It shows the example that minimises, over the learner's worst reply, the number of consistent hypotheses that the
    learner then likes at least as well as the target; a reply that is the target counts 0. It shows an example that
    rules out nothing only if that ends the lesson for certain, so it always finishes.
    """
    cls, game, budget = instance.cls.listed(), instance.game, running_budget()
    alive = game.consistent(instance.mask(shown))
    survives = cls.codes[alive] == cls.codes[cls.index(game.target)]
    target = int(survives.all(axis=1).argmax())
    ranks = _ranks(instance, cls.index(current), alive, budget)[:, None]
    replies = survives & (ranks == np.where(survives, ranks, ranks.max()).min(axis=0))
    replies[target] = False
    if instance.preference.is_global:
        scores = (survives & (ranks <= ranks[target])).sum(axis=0) * replies.any(axis=0)
    else:
        scores = np.zeros(len(cls.examples), np.int64)
        for i in np.flatnonzero(replies.any(axis=1)).tolist():
            onward = _ranks(instance, int(alive[i]), alive, budget)
            scores = np.maximum(scores, survives[onward <= onward[target]].sum(axis=0) * replies[i])
    scores[survives.all(axis=0) & (scores > 0)] = cls.size + 1
    return cls.examples[int(scores.argmin())]


def _ranks(instance: Instance, current: int, candidates: NDArray[np.intp], budget: Budget) -> Ranks:
    """How the learner orders some hypotheses. All are given by their positions in the listed class."""
    space, cls, learner = instance.cls, instance.cls.listed(), instance.preference
    if isinstance(learner, RankedLearner):
        budget.check()
        return learner.ranks(cls, current)[candidates]
    if isinstance(space, TwoRec) and isinstance(learner, TwoRecLearner):
        ranks = []
        for i in candidates.tolist():
            budget.check()
            ranks.append(space.sigma(cls.hypotheses[current], cls.hypotheses[i]))
        return np.array(ranks)
    raise InputError("the greedy teacher needs the learner's whole order: give the preference as a function or matrix")


@Prepared
def optimal_adaptive(instance: Instance) -> AdaptiveResult:
    """The adaptive teacher with the lowest worst-case cost."""
    from optteach.game.adaptive import adaptive_policy

    return proved(adaptive_policy(instance, time_limit=running_budget()))


@Prepared
def optimal_non_adaptive(instance: Instance) -> SequenceResult:
    """The shortest sequence that always works."""
    from optteach.game.nonadaptive import nonadaptive_sequence

    return proved(nonadaptive_sequence(instance, time_limit=running_budget()))


def proved(result: R) -> R:
    """A result that may be called optimal. Raises `Stopped` for one that has only bounds."""
    if result.stopped:
        raise Stopped(result.stopped)
    return result


REFERENCE: Mapping[str, Teacher] = {
    "greedy-cover": greedy_cover,
    "greedy": greedy,
    "optimal-adaptive": optimal_adaptive,
    "optimal-non-adaptive": optimal_non_adaptive,
}
