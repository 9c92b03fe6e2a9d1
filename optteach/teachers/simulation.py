"""Teachers against seeded learners that break ties uniformly, and may be noisy.

Learner number `i` has the same start, target and random stream under every teacher. It depends on the seed and on `i`
alone, so more learners or other teachers leave the earlier runs as they were.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from numbers import Integral, Real
from random import Random
from typing import Any, Literal, TypeAlias

from optteach.families.catalogue import family_of
from optteach.formats.csv_output import csv_text
from optteach.model.budget import Budget, Progress, Stopped, TimeLimit, within
from optteach.model.display import Displayed
from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import Allowed, Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.lessons import Lesson, Tutor, engage
from optteach.model.names import Name, tell_apart
from optteach.model.result import texts
from optteach.model.teachers import Teacher
from optteach.teachers import catalogue
from optteach.teachers.evaluation import Step
from optteach.teachers.statistics import Summary, summarise

Outcome: TypeAlias = Literal["taught", "ran-out", "step-cap"]
Teachers: TypeAlias = "str | Teacher | Iterable[str | Teacher] | Mapping[str, str | Teacher]"

MAX_LEARNERS = 1_000_000
REDRAWS = 40
"""Draws for each hypothesis to avoid. Uniform ones then miss a free hypothesis with a chance below 10⁻¹⁷."""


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
class Simulation(Displayed):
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
            **rules_json(self.instance),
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
    allowed: Allowed | None = None,
    accept: Start | None = None,
    learners: int = 50,
    seed: int = 0,
    noise: float = 0.0,
    max_steps: int | None = None,
    time_limit: TimeLimit = None,
    progress: Progress | None = None,
) -> Simulation:
    """Run teachers against simulated learners that break ties uniformly.

    Parameters
    ----------
    source : table, class or Instance
    teachers : optional
        A name, a teacher that `evaluate` takes, a list of those, or a mapping from your own labels to them. The default
        is "random", "classical", and the family's own teachers or else the two greedy ones.
    target, start, preference, hide_start, allowed, accept : optional
        As for `Instance`, in place of the instance's own. A start or target that is not given is drawn for each
        learner. The gap instance that the two-rec family brings counts as not given.
    learners, seed : int
        Learner number `i` depends on the seed and on `i` alone.
    noise : float
        The chance, in each round, that the learner moves to any member of the version space.
    max_steps : int, optional
        A run ends after this many examples: by default twice as many as the class has.
    time_limit : float or Budget, optional
    progress : callable, optional
        Called with the learners done and their total.

    Returns
    -------
    Simulation
        `.teachers` maps each name to its `Trial`, which has `.runs`, `.costs` and `.mean`.

    Examples
    --------
    >>> import optteach as ot
    >>> ot.simulate(ot.load("lattice:5"), "lattice-non-adaptive").teachers["lattice-non-adaptive"].mean
    8.0
    """
    instance = as_instance(
        undecided(source),
        target=target,
        start=start,
        preference=preference,
        hide_start=hide_start,
        allowed=allowed,
        accept=accept,
    )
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


def rules_json(instance: Instance) -> dict[str, Any]:
    """The allowed examples and the accepted hypotheses, where the instance has any."""
    allowed = instance.allowed
    rules = {} if allowed is None else {"allowed": allowed if isinstance(allowed, str) else texts(allowed)}
    return rules | ({"accept": texts(instance.accept)} if instance.accept else {})


def records(simulations: Iterable[Simulation]) -> str:
    """Every run as a line of spreadsheet-safe CSV."""
    columns = "class", "teacher", "learner", "start", "target", "outcome", "steps"
    return csv_text([columns, *([row[key] for key in columns] for one in simulations for row in one.rows())])


def teach(lesson: Lesson, rng: Random, budget: Budget, noise: float = 0.0, max_steps: int | None = None) -> Run:
    """Play a lesson to its end against one simulated learner."""
    instance, start = lesson.tutor.instance, lesson.current
    family, game, path = family_of(instance.cls), instance.game, list[Step]()
    while not lesson.done:
        budget.check()
        if lesson.example is None or len(path) == max_steps:
            return Run(start, tuple(path), "ran-out" if lesson.example is None else "step-cap", instance)
        shown, mask, _ = lesson.onward
        reply = family.draw_reply(instance.cls, game, lesson.current, mask, rng, noise)
        path.append(Step(shown[-1], reply))
        lesson = lesson.after(reply)
    return Run(start, tuple(path), "taught", instance)


def undecided(source: Any) -> Any:
    """An instance without the start and target that are only its family's showpiece."""
    return family_of(source.cls).for_simulation(source) if isinstance(source, Instance) else source


def draw_pair(instance: Instance, rng: Random) -> tuple[Name, Name]:
    """A start and a target: the instance's own, or else as its family draws them.

    A drawn start is not accepted, and a drawn target is not the only start, unless the family draws nothing else.
    """
    cls, family = instance.cls, family_of(instance.cls)

    def draw(source: Callable[[Any, Random], Name], avoid: Collection[Name]) -> Name:
        for _ in range(REDRAWS * (len(avoid) + 1)):
            if (drawn := source(cls, rng)) not in avoid:
                break
        return drawn

    target = instance.target
    if target is None:
        target = draw(family.draw_target, instance.starts if len(instance.starts) == 1 else ())
    if instance.starts:
        return rng.choice(instance.starts), target
    return draw(family.draw_start, {target, *instance.accept}), target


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
