"""Passive learning: uniformly random examples, with repeats, until only accepted hypotheses are left."""

from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from optteach.model.budget import Budget, TimeLimit, within
from optteach.model.instance import Instance, as_instance
from optteach.model.names import Name
from optteach.teachers.simulation import MAX_LEARNERS, draw_pair, stream, undecided, whole
from optteach.teachers.statistics import Summary, summarise


@dataclass(frozen=True, kw_only=True)
class Passive:
    """How many examples each passive learner drew."""

    costs: tuple[int, ...] = field(repr=False)
    stopped: str | None
    instance: Instance = field(repr=False, compare=False)

    @cached_property
    def summary(self) -> Summary:
        """The mean, its interval and the worst of `costs`."""
        return summarise(self.costs)

    def to_dict(self) -> dict[str, Any]:
        """The runs as the command's JSON."""
        return (
            self.summary.to_dict() | {"costs": list(self.costs)} | ({"stopped": self.stopped} if self.stopped else {})
        )


def passive_learning(
    source: Any, target: Name | None = None, *, learners: int = 50, seed: int = 0, time_limit: TimeLimit = None
) -> Passive:
    """Simulate passive learners on a listed class. They have the targets that `simulate` draws for the same seed.

    Nobody chooses their examples, so those are drawn from all, allowed to a teacher or not. Every run therefore ends.
    """
    instance = as_instance(undecided(source), target=target)
    learners, seed = whole("the number of learners", learners, 1, MAX_LEARNERS), whole("the seed", seed)
    instance.cls.listed().require_known("passive learning")

    def body(budget: Budget) -> Passive:
        costs: list[int] = []
        while len(costs) < learners and not budget.stopped:
            _, goal = draw_pair(instance, stream(seed, len(costs), "pair"))
            costs.append(_draws(instance, goal, stream(seed, len(costs), "passive")))
        return Passive(costs=tuple(costs), stopped=budget.stopped if len(costs) < learners else None, instance=instance)

    return within(time_limit, body)


def _draws(instance: Instance, target: Name, rng: Random) -> int:
    cls = instance.cls.listed()
    codes, draws = cls.codes, 0
    alive = np.delete(np.arange(cls.size), [cls.index(h) for h in (target, *instance.accept)])
    own = codes[cls.index(target)]
    while len(alive):
        column = rng.randrange(len(cls.examples))
        alive, draws = alive[codes[alive, column] == own[column]], draws + 1
    return draws
