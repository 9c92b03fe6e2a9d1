"""How far the two 2-Rec teachers are from the best possible: exact worst cases on both sides."""

from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import NamedTuple

from optteach.families.two_rec import TwoRec, TwoRecLearner
from optteach.game.adaptive import adaptive_policy
from optteach.game.nonadaptive import nonadaptive_sequence
from optteach.model.budget import Budget, Stopped
from optteach.model.instance import Instance
from optteach.model.result import Result
from optteach.teachers.catalogue import teacher
from optteach.teachers.evaluation import evaluate

SOLVERS: Mapping[str, Callable[..., Result]] = {"2r-adaptive": adaptive_policy, "2r-non-adaptive": nonadaptive_sequence}
"""Each teacher is set against the best teacher who sees as much as it does."""


class Distance(NamedTuple):
    """A teacher on many starts and targets."""

    pairs: int
    ratios: list[float]
    """Its worst case over the optimal worst case, for each pair on which it always finishes."""


def pairs(n: int, sample: int | None = None, seed: int = 0) -> list[Instance]:
    """Starts in H² with targets in H¹ on an n × n grid: all of them, or a uniform sample."""
    grid, rng = TwoRec(n, n), Random(f"{seed}/{n}/pairs")
    family = Instance(grid, TwoRecLearner())
    if sample is not None:
        return [family.replace(start=grid.draw(rng, 2), target=grid.draw(rng, 1)) for _ in range(sample)]
    singles, doubles = ([h for h in grid.listed().hypotheses if len(grid.rectangles(h)) == k] for k in (1, 2))
    return [family.replace(start=start, target=target) for target in singles for start in doubles]


def distance(name: str, instances: Iterable[Instance], budget: Budget) -> Distance:
    """Evaluate a teacher exactly, and prove the optimum, on each instance. Raises `Stopped` if either is cut short."""
    count, ratios = 0, []
    for instance in instances:
        evaluation = evaluate(teacher(name, instance, Random(0)), instance, time_limit=budget)
        best = SOLVERS[name](instance, time_limit=budget)
        if best.value is None or evaluation.status == "stopped":
            raise Stopped(best.stopped or evaluation.reason)
        count += 1
        if evaluation.worst is not None:
            ratios.append(float(evaluation.worst / best.value))
    return Distance(count, ratios)
