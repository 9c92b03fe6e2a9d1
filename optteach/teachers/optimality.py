"""How far the two 2-Rec teachers are from the best possible: exact worst cases on both sides."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from random import Random
from statistics import fmean

from optteach.families.two_rec import TwoRec, two_rec
from optteach.game.adaptive import adaptive_policy
from optteach.game.nonadaptive import nonadaptive_sequence
from optteach.model.budget import Budget
from optteach.model.instance import Instance
from optteach.model.result import Result
from optteach.teachers.catalogue import teacher
from optteach.teachers.evaluation import evaluate

SOLVERS: Mapping[str, Callable[..., Result]] = {"2r-adaptive": adaptive_policy, "2r-non-adaptive": nonadaptive_sequence}
"""Each teacher is set against the best teacher who sees as much as it does."""


@dataclass(frozen=True)
class Comparison:
    """A teacher on one start and target."""

    worst: int | None
    """Its exact worst case; None if the learner can escape it."""
    best: Result

    @property
    def ratio(self) -> float | None:
        """The worst case over the optimum. If that is only bounded, over its lower bound, which can only overstate."""
        return None if self.worst is None or not self.best.lower else float(self.worst / self.best.lower)


@dataclass(frozen=True)
class Distance:
    """A teacher on many starts and targets."""

    comparisons: list[Comparison]

    @property
    def ratios(self) -> list[float]:
        """One for each pair on which the teacher always finishes."""
        return [ratio for comparison in self.comparisons if (ratio := comparison.ratio) is not None]

    @property
    def mean(self) -> float | None:
        """The mean of `ratios`."""
        return fmean(self.ratios) if self.ratios else None

    @property
    def unproved(self) -> int:
        """On how many pairs the optimum is only bounded."""
        return sum(comparison.best.status != "optimal" for comparison in self.comparisons)


def pairs(n: int, sample: int | None = None, seed: int = 0) -> list[Instance]:
    """Starts in H² with targets in H¹ on an n × n grid: all of them, or a uniform sample."""
    family, rng = two_rec(n), Random(f"{seed}/{n}/pairs")
    grid = family.cls
    assert isinstance(grid, TwoRec)
    if sample is not None:
        return [family.replace(start=grid.draw(rng, 2), target=grid.draw(rng, 1)) for _ in range(sample)]
    singles, doubles = ([h for h in grid.listed().hypotheses if len(grid.rectangles(h)) == k] for k in (1, 2))
    return [family.replace(start=start, target=target) for target in singles for start in doubles]


def distance(name: str, instances: Iterable[Instance], budget: Budget, seconds_each: float | None = None) -> Distance:
    """Evaluate a teacher exactly, and solve for the optimum, on each instance. Raises `Stopped` with the budget."""
    comparisons = []
    for instance in instances:
        worst = evaluate(teacher(name, instance, Random(0)), instance, time_limit=budget).worst
        comparisons.append(Comparison(worst, SOLVERS[name](instance, time_limit=Budget(seconds_each, budget))))
        budget.check()
    return Distance(comparisons)
