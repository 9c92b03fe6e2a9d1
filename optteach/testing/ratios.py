"""The search for a teacher's largest ratio to the optimum."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields
from fractions import Fraction
from itertools import islice
from math import exp, inf
from random import Random
from typing import Any

from optteach.model.budget import Budget, Stopped, TimeLimit, within
from optteach.model.display import Displayed
from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import Instance, as_instance
from optteach.model.result import Number
from optteach.model.teachers import Teacher
from optteach.teachers.evaluation import PATIENCE
from optteach.teachers.simulation import whole
from optteach.testing.climbing import edited, first_sketch, simpler
from optteach.testing.comparison import Comparison, Kind, Objective, Question, each_target
from optteach.testing.sketches import Limits, Sketch

CLIMB = 250
"""A climb starts afresh after this many games without a gain."""
TEMPERATURE = 0.04


@dataclass(frozen=True, kw_only=True)
class WorstRatio(Displayed):
    """The largest ratio that was found, which bounds the teacher's true worst from below. Print it for the game."""

    ratio: Fraction | float
    """Exact. It is `math.inf` if the teacher fails where another succeeds."""
    cost: Number | None
    """The teacher's cost on `instance`; None if it fails."""
    optimum: Number
    instance: Instance = field(repr=False)
    """The smallest game that was found to have this ratio."""
    tried: int
    """How many games were compared."""
    stopped: str | None
    report: str = field(repr=False)

    def __str__(self) -> str:
        early = f", stopped early ({self.stopped})" if self.stopped else ""
        return f"The largest ratio found in {self.tried:,} games is {self.ratio}{early}.\n{self.report}"


def worst_ratio(
    teacher: Teacher,
    games: Any = None,
    *,
    against: Kind | None = None,
    objective: Objective = "worst",
    tries: int = 3000,
    seed: int = 0,
    time_limit: TimeLimit = None,
    patience: int = PATIENCE,
    **limits: Any,
) -> WorstRatio:
    """Search games for a teacher's largest ratio of its cost to the optimum, and the smallest game that shows it.

    Both costs are exact for every game. A game that no teacher of the kind can win is passed over.

    Parameters
    ----------
    teacher
        What `assert_within` takes.
    games : iterable of instances, or a Hypothesis strategy, optional
        Your own games; one without a target is tried with each. By default the search makes games itself, and edits
        them towards higher ratios, which tends to find more than drawing does.
    against, objective, patience
        As for `assert_within`.
    tries : int
        How many games to search. Making the worst one smaller comes on top.
    seed : int
        The same seed gives the same result.
    time_limit : float or Budget, optional
        The result is then the worst so far.
    **limits
        The arguments of the strategy `games`, such as `learner` and `max_examples`, for the default search.

    Returns
    -------
    WorstRatio
        `.ratio`, `.cost`, `.optimum` and `.instance`. No search proves that the ratio cannot be larger.

    Raises
    ------
    Stopped
        If the time limit ends before any game is compared.

    Examples
    --------
    >>> from optteach.teachers import greedy_set
    >>> from optteach.testing import worst_ratio
    >>> found = worst_ratio(greedy_set, learner="classical", max_hypotheses=5, max_examples=3)
    >>> found.ratio, found.instance.cls.size
    (Fraction(3, 2), 5)
    """
    question = Question(teacher, against, objective, patience)
    tries, seed = whole("tries", tries, 1), whole("the seed", seed)
    known = [part.name for part in fields(Limits)]
    for name in limits:
        if name not in known:
            raise unknown_name("argument of worst_ratio", name, known)
        if games is not None:
            raise InputError(f"{name} limits the games that the search makes, so it does not go with games of your own")

    def search(budget: Budget) -> WorstRatio:
        record, stopped = _Record(question, budget), None
        try:
            if games is None:
                _climb(record, Limits(**limits), tries, Random(seed))
            elif hasattr(games, "flatmap"):
                _draw(record, games, tries, seed)
            else:
                for game in islice(games if isinstance(games, Iterable) else [games], tries):
                    record.ratio(game)
        except Stopped as reason:
            if record.worst is None:
                raise
            stopped = str(reason)
        if (worst := record.worst) is None:
            raise InputError(f"none of the {record.tried:,} games can be won, so there is no ratio")
        return WorstRatio(
            ratio=worst.ratio,
            cost=worst.cost,
            optimum=worst.optimum,
            instance=worst.instance,
            tried=record.tried,
            stopped=stopped,
            report=str(worst.counterexample()),
        )

    return within(time_limit, search)


class _Record:
    """Compares games, and keeps the worst; of equal ones, the smallest, and of those the latest."""

    def __init__(self, question: Question, budget: Budget) -> None:
        self.question, self.budget, self.tried = question, budget, 0
        self.worst: Comparison | None = None

    def compare(self, game: Instance) -> Comparison | None:
        """None if the game cannot be won."""
        self.budget.check()
        found = self.question.compare(game, self.budget)
        self.tried += 1
        if not found.can_be_won:
            return None
        if self.worst is None or _badness(found) >= _badness(self.worst):
            self.worst = found
        return found

    def ratio(self, game: Any) -> Fraction | float:
        """The largest over the targets; 0 if none can be taught."""
        return max(found.ratio if (found := self.compare(case)) else 0 for case in each_target(as_instance(game)))


def _badness(found: Comparison) -> tuple[Fraction | float, int, int]:
    cls = found.instance.cls
    return found.ratio, -cls.size - len(cls.examples), -cls.size


def _climb(record: _Record, limits: Limits, tries: int, rng: Random) -> None:
    """Anneal towards a high ratio. Then wander among the games no larger that keep it, and simplify the last."""
    best: Sketch | None = None

    def height(sketch: Sketch) -> float:
        nonlocal best
        found = record.compare(sketch.instance(limits))
        if found is None:
            return 0
        best = sketch if found is record.worst else best
        return float(found.ratio) + 0.1 * float(found.cost or 0)  # most games have ratio 1, and long ones offer more

    stale, here, level, peak = CLIMB, None, 0.0, 0.0
    for _ in range(tries):
        if here is None or stale >= CLIMB:
            here = best if best and rng.random() < 0.3 else first_sketch(limits, rng)
            stale, level = 0, (peak := height(here))
        else:
            other = edited(here, limits, rng)
            if (new := height(other)) >= level or rng.random() < exp((new - level) / TEMPERATURE):
                here, level = other, new
            stale, peak = 0 if level > peak else stale + 1, max(peak, level)
        if level == inf:
            break
    if best is None:
        return
    for _ in range(tries // 3):
        if sum((other := edited(best, limits, rng)).rows.shape) <= sum(best.rows.shape):
            height(other)
    before = None
    while before is not best:
        before = best
        for other in simpler(best, limits):
            height(other)
            if best is not before:
                break


class _Escape(BaseException):
    """Carries an error out of Hypothesis, which would take it for a failure to shrink."""


def _draw(record: _Record, strategy: Any, tries: int, seed: int) -> None:
    """Let Hypothesis search, and then meet the worst game again under the same seed, as a failure that it shrinks."""
    import hypothesis as hy

    def run(goal: Fraction | float | None) -> None:
        @hy.seed(seed)
        @hy.settings(
            max_examples=tries,
            database=None,
            deadline=None,
            phases=(hy.Phase.generate, hy.Phase.target, hy.Phase.shrink),
            suppress_health_check=list(hy.HealthCheck),
        )
        @hy.given(strategy)
        def stays_below(game: Any) -> None:
            try:
                ratio = record.ratio(game)
            except Exception as error:
                raise _Escape(error) from None
            hy.target(min(float(ratio), 1e9))
            if goal is not None and ratio >= goal:
                raise AssertionError

        with suppress(AssertionError):
            stays_below()

    try:
        run(None)
        if record.worst:
            run(record.worst.ratio)
    except _Escape as escape:
        raise escape.args[0] from None
