"""Teachers against seeded learners that break ties uniformly, and may be noisy.

Learner number `i` has the same start, target and random stream under every teacher. It depends on the seed and on `i`
alone, so more learners or other teachers leave the earlier runs as they were.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from numbers import Integral, Real
from random import Random
from typing import Any, Literal, TypeAlias

from optteach.families.two_rec import TwoRec, TwoRecLearner, two_rec
from optteach.formats.csv_output import csv_text
from optteach.model.budget import Budget, Progress, Stopped, TimeLimit, within
from optteach.model.errors import InputError, unknown_name
from optteach.model.game import Game
from optteach.model.instance import Instance, Start, as_instance
from optteach.model.learners import Classical, Preference
from optteach.model.names import Name, tell_apart
from optteach.teachers import catalogue
from optteach.teachers.evaluation import Step
from optteach.teachers.protocol import Lesson, Teacher, Tutor, engage, on_budget
from optteach.teachers.rectangles import needs_two
from optteach.teachers.statistics import Summary, summarise

Outcome: TypeAlias = Literal["taught", "ran-out", "step-cap"]
Teachers: TypeAlias = "str | Teacher | Iterable[str | Teacher] | Mapping[str, str | Teacher]"

MAX_LEARNERS = 1_000_000


@dataclass(frozen=True)
class Run:
    """One learner under one teacher."""

    start: Name
    path: tuple[Step, ...]
    outcome: Outcome
    instance: Instance = field(repr=False, compare=False)
    """The problem with this run's target."""

    def to_dict(self) -> dict[str, Any]:
        """The run as JSON, without its path."""
        target = str(self.instance.target)
        return {"start": str(self.start), "target": target, "outcome": self.outcome, "steps": len(self.path)}


@dataclass(frozen=True)
class Trial:
    """Every learner under one teacher. A run that did not reach the target has no cost."""

    runs: tuple[Run, ...] = field(repr=False)

    @property
    def costs(self) -> list[int]:
        """How many examples each taught learner needed."""
        return [len(run.path) for run in self.runs if run.outcome == "taught"]

    @cached_property
    def summary(self) -> Summary:
        """The mean, its interval and the worst of `costs`."""
        return summarise(self.costs)

    @property
    def mean(self) -> float | None:
        """The mean of `costs`."""
        return self.summary.mean

    def count(self, outcome: Outcome) -> int:
        """How many runs ended in this way."""
        return sum(run.outcome == outcome for run in self.runs)

    def to_dict(self) -> dict[str, Any]:
        """The trial as the command's JSON."""
        return self.summary.to_dict() | {
            "costs": self.costs,
            "taught": self.count("taught"),
            "ran_out": self.count("ran-out"),
            "step_cap": self.count("step-cap"),
            "runs": [run.to_dict() for run in self.runs],
        }

    def __repr__(self) -> str:
        return f"<Trial: {self.summary} examples, {self.summary.count} of {len(self.runs)} learners taught>"


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """A trial for each teacher. If it was stopped, it holds the learners whom every teacher had met by then."""

    teachers: Mapping[str, Trial]
    learners: int
    seed: int
    noise: float
    max_steps: int
    stopped: str | None
    instance: Instance = field(repr=False, compare=False)
    """The problem as it was simulated: a start or target that it lacks was drawn for each learner."""

    def to_dict(self) -> dict[str, Any]:
        """The simulation as the command's JSON."""
        return {
            "class": self.instance.name,
            "learner": self.instance.preference.name,
            **{key: getattr(self, key) for key in ("learners", "seed", "noise", "max_steps")},
            **({"stopped": self.stopped} if self.stopped else {}),
            "teachers": {name: trial.to_dict() for name, trial in self.teachers.items()},
        }

    def rows(self) -> list[dict[str, Any]]:
        """A record for each run, as in the command's CSV."""
        return [
            {"class": self.instance.name, "teacher": name, "learner": i, **run.to_dict()}
            for name, trial in self.teachers.items()
            for i, run in enumerate(trial.runs)
        ]


def simulate(
    source: Any,
    teachers: "Teachers | None" = None,
    *,
    target: Name | None = None,
    start: Start | None = None,
    preference: "Preference | None" = None,
    hide_start: bool | None = None,
    learners: int = 50,
    seed: int = 0,
    noise: float = 0.0,
    max_steps: int | None = None,
    time_limit: TimeLimit = None,
    progress: Progress | None = None,
) -> Simulation:
    """Run teachers, given by name or on the protocol, against simulated learners.

    With probability `noise` a learner moves to any member of the version space. A run ends after `max_steps` examples:
    by default twice as many as the class has. A start or target that is not given is drawn for each learner; the gap
    instance that the two-rec family brings counts as not given.
    """
    instance = as_instance(undecided(source), target=target, start=start, preference=preference, hide_start=hide_start)
    if instance.costs is not None:
        raise InputError("a simulation counts examples and takes no costs")
    if isinstance(noise, bool) or not isinstance(noise, Real) or not 0 <= noise <= 1:
        raise InputError(f"the noise is {noise!r}, not a probability from 0 to 1")
    learners, seed = whole("the number of learners", learners, 1, MAX_LEARNERS), whole("the seed", seed)
    cap = 2 * len(instance.cls.examples) if max_steps is None else whole("the step cap", max_steps, 1)
    named = _named(catalogue.default_names(instance) if teachers is None else teachers)

    def body(budget: Budget) -> Simulation:
        school = _School(instance, named, seed, float(noise), cap, budget)
        cohort: list[dict[str, Run]] = []
        stopped = None
        try:
            with on_budget(budget):
                for number in range(learners):
                    cohort.append(school.meet(number))
                    if progress:
                        progress(number + 1, learners)
        except Stopped as reason:
            stopped = str(reason)
        return Simulation(
            teachers={name: Trial(tuple(runs[name] for runs in cohort)) for name in named},
            learners=len(cohort),
            seed=seed,
            noise=float(noise),
            max_steps=cap,
            stopped=stopped,
            instance=instance,
        )

    return within(time_limit, body)


def records(simulations: Iterable[Simulation]) -> str:
    """Every run as a line of spreadsheet-safe CSV."""
    columns = "class", "teacher", "learner", "start", "target", "outcome", "steps"
    return csv_text([columns, *([row[key] for key in columns] for one in simulations for row in one.rows())])


def teach(lesson: Lesson, rng: Random, budget: Budget, noise: float = 0.0, max_steps: int | None = None) -> Run:
    """Play a lesson to its end against one simulated learner."""
    instance, start = lesson.tutor.instance, lesson.current
    game, path = instance.game, list[Step]()
    while not lesson.done:
        budget.check()
        if lesson.example is None or len(path) == max_steps:
            return Run(start, tuple(path), "ran-out" if lesson.example is None else "step-cap", instance)
        shown, mask, _ = lesson.onward
        if _all_tie(game, lesson.current, mask) or (noise and rng.random() < noise):
            reply = instance.cls.sample(game.target, mask, rng)
        else:
            reply = rng.choice(game.favourites(lesson.current, mask))
        path.append(Step(shown[-1], reply))
        lesson = lesson.after(reply)
    return Run(start, tuple(path), "taught", instance)


def _all_tie(game: Game, current: Name, shown: int) -> bool:
    """Whether the favourites are the whole version space, which can be drawn from without listing its millions."""
    if isinstance(game.learner, TwoRecLearner) and isinstance(game.cls, TwoRec):
        return len(game.cls.rectangles(current)) == 1 and needs_two(game.cls, game.target, shown)
    return isinstance(game.learner, Classical)


def undecided(source: Any) -> Any:
    """The two-rec family without the gap instance that it brings."""
    if isinstance(source, Instance) and isinstance(source.cls, TwoRec):
        family = two_rec(source.cls.rows, source.cls.cols)
        if source.name in (family.name, family.cls.family) and (source.starts, source.target) == (
            family.starts,
            family.target,
        ):
            return source.replace(start=None, target=None)
    return source


def draw_pair(instance: Instance, rng: Random) -> tuple[Name, Name]:
    """A start and a target: the instance's own, or else uniform. On 2-Rec those are from H² and from H¹.

    A drawn start is never the target, and a drawn target never the only start, unless the class has nothing else.
    """
    cls = instance.cls

    def draw(parts: int, avoid: Iterable[Name]) -> Name:
        while True:
            if isinstance(cls, TwoRec):
                drawn: Name = cls.draw(rng, parts if max(cls.rows, cls.cols) > 2 else 1)
            else:
                drawn = rng.choice(cls.listed().hypotheses)
            if drawn not in avoid or cls.size == 1:
                return drawn

    target = instance.target
    if target is None:
        target = draw(1, instance.starts if len(instance.starts) == 1 else ())
    return rng.choice(instance.starts) if instance.starts else draw(2, (target,)), target


def stream(seed: int, learner: int, purpose: str) -> Random:
    """A generator of its own for each use, so that no draw shifts another."""
    return Random(f"{seed}/{learner}/{purpose}")


def whole(what: str, value: Any, low: int | None = None, high: int | None = None) -> int:
    """An argument that must be a whole number."""
    if isinstance(value, Integral) and (low is None or int(value) >= low) and (high is None or int(value) <= high):
        return int(value)
    span = "" if low is None else f" from {low} up" if high is None else f" from {low} to {high:,}"
    raise InputError(f"{what} is {value!r}, not a whole number{span}")


class _School:
    """Takes each learner to every teacher, and plans or solves once for a start and target that come again."""

    def __init__(
        self, instance: Instance, teachers: Mapping[str, Any], seed: int, noise: float, max_steps: int, budget: Budget
    ) -> None:
        self.instance, self.teachers, self.seed = instance, teachers, seed
        self.noise, self.max_steps, self.budget = noise, max_steps, budget
        self.problem = lru_cache(maxsize=256)(self._problem)
        self.tutor = lru_cache(maxsize=256)(self._tutor)

    def meet(self, number: int) -> dict[str, Run]:
        start, target = draw_pair(self.instance, stream(self.seed, number, "pair"))
        problem = self.problem(None if self.instance.hide_start else start, target)
        runs = {}
        for name, teacher in self.teachers.items():
            self.budget.check()
            if isinstance(teacher, str) and teacher in catalogue.SHUFFLED:
                order = catalogue.teacher(teacher, problem, stream(self.seed, number, teacher))
                tutor = engage(order, problem)
            else:
                tutor = self.tutor(name, problem)
            rng = stream(self.seed, number, "learner")
            runs[name] = teach(tutor.begin(start), rng, self.budget, self.noise, self.max_steps)
        return runs

    def _problem(self, start: Name | None, target: Name) -> Instance:
        return as_instance(self.instance, start=start, target=target)

    def _tutor(self, name: str, problem: Instance) -> Tutor:
        teacher = self.teachers[name]
        if isinstance(teacher, str):
            teacher = catalogue.teacher(teacher, problem, Random(self.seed))
        return engage(teacher, problem)


def _named(teachers: Any) -> dict[str, Any]:
    """Each teacher under a name of its own."""
    if not isinstance(teachers, Mapping):
        several = list(teachers) if isinstance(teachers, Iterable) and not isinstance(teachers, str) else [teachers]
        teachers = dict(zip(tell_apart(map(_name, several)), several, strict=True))
    if not teachers:
        raise InputError("the list of teachers is empty")
    for teacher in teachers.values():
        if isinstance(teacher, str) and teacher not in catalogue.NAMES:
            raise unknown_name("teacher", teacher, catalogue.NAMES)
    return {str(name): teacher for name, teacher in teachers.items()}


def _name(teacher: Any) -> str:
    if isinstance(teacher, str):
        return teacher
    function = next((getattr(teacher, part) for part in ("choose", "plan", "make") if hasattr(teacher, part)), teacher)
    return str(getattr(function, "__name__", type(teacher).__name__))
