"""A teacher's exact cost on one game, beside the proved optimum."""

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Literal, TypeAlias, get_args

from optteach.model.budget import Budget, Stopped
from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import Instance
from optteach.model.lessons import in_order, is_adaptive
from optteach.model.names import Name
from optteach.model.result import Number, TeachingSet
from optteach.model.rivals import rivals
from optteach.model.teachers import Prepared, Solved, Teacher
from optteach.teachers.evaluation import Evaluation, evaluate
from optteach.testing.failures import Counterexample, counterexample, listing, optimum_lines, path_lines

Kind: TypeAlias = Literal["set", "non-adaptive", "adaptive"]
Objective: TypeAlias = Literal["worst", "expected"]


def each_target(instance: Instance) -> Iterator[Instance]:
    """The instance, or, if it has no target, one for each hypothesis."""
    if instance.target is not None:
        return iter([instance])
    return (instance.replace(target=target) for target in instance.cls.listed().hypotheses)


@dataclass(frozen=True)
class Question:
    """A teacher, and the optimum that it is held to: that of its own kind, unless `against` names another."""

    teacher: Teacher
    against: Kind | None
    objective: Objective
    patience: int

    def __post_init__(self) -> None:
        if self.against not in (None, *get_args(Kind)):
            raise unknown_name("kind of optimum", self.against, get_args(Kind))
        if self.objective not in get_args(Objective):
            raise unknown_name("objective", self.objective, get_args(Objective))

    def compare(self, instance: Instance, budget: Budget) -> "Comparison":
        """Try the teacher. Raises `Stopped` unless its cost, or its fault, is established."""
        teacher = self.teacher
        while isinstance(teacher, Prepared):
            teacher = teacher.make(instance)
        is_set = isinstance(teacher, AbstractSet | TeachingSet)
        kind: Kind = self.against or ("set" if is_set else "adaptive" if is_adaptive(teacher) else "non-adaptive")
        if self.objective == "expected" and kind != "adaptive":
            raise InputError("the expected cost has an optimum for adaptive teachers only: pass against='adaptive'")
        if kind == "set":
            return _try_set(teacher, instance, budget)
        played = evaluate(teacher, instance, time_limit=budget, patience=self.patience)
        cost = played.worst if self.objective == "worst" else played.expected
        if cost is None and (played.status == "stopped" or (self.objective == "expected" and not played.proved)):
            raise Stopped(played.reason)
        fault = None if cost is not None else f"The target is not taught: {played.reason}."
        return Comparison(instance, kind, self.objective, cost, fault, played, budget)


class Unproved(Stopped):
    """The optimum is known only within bounds."""

    def __init__(self, result: Solved) -> None:
        super().__init__(result.stopped)
        self.result = result


@dataclass(frozen=True)
class Comparison:
    """A teacher's cost, or else its fault. The optimum is solved on first need, and raises `Unproved` if that stops."""

    instance: Instance
    kind: Kind
    objective: Objective
    cost: Number | None
    fault: str | None
    shown: Evaluation | Sequence[Name]
    budget: Budget

    @cached_property
    def best(self) -> Solved:
        """The best teacher of the kind, or the proof that there is none."""
        from optteach.game.adaptive import adaptive_policy
        from optteach.game.nonadaptive import nonadaptive_sequence
        from optteach.sets.teaching import teaching_set

        result: Solved
        if self.kind == "set":
            result = teaching_set(self.instance, time_limit=self.budget)
        elif self.kind == "adaptive":
            result = adaptive_policy(self.instance, objective=self.objective, time_limit=self.budget)
        else:
            result = nonadaptive_sequence(self.instance, time_limit=self.budget)
        if result.stopped:
            raise Unproved(result)
        return result

    @property
    def can_be_won(self) -> bool:
        """Whether some teacher of the kind succeeds. With every example allowed, showing them all wins any game."""
        return (self.kind != "set" and self.instance.allowed is None) or self.best.status != "infeasible"

    @property
    def optimum(self) -> Number:
        """Its cost, in a game that can be won."""
        assert self.best.value is not None
        return self.best.value

    @property
    def ratio(self) -> Fraction | float:
        """The cost over the optimum."""
        if self.cost == self.optimum:
            return Fraction(1)
        return inf if self.cost is None or not self.optimum else Fraction(self.cost, self.optimum)

    @property
    def peer(self) -> str:
        """What the teacher is held to, in words."""
        return "teaching set" if self.kind == "set" else f"{self.kind} teacher"

    def counterexample(self, remark: str = "") -> Counterexample:
        """The game with what the teacher does, and how to do better if it works at all."""
        shown = self.shown
        details = list(path_lines(shown)) if isinstance(shown, Evaluation) else [f"The teacher shows: {listing(shown)}"]
        if self.fault:
            headline = self.fault + remark
        else:
            costs = "costs" if self.objective == "worst" else "costs on average"
            joint = "and" if self.cost == self.optimum else "but"
            headline = f"The teacher {costs} {self.cost}, {joint} the best {self.peer} {costs} {self.optimum}{remark}."
            details += ["", *optimum_lines(self.best)]
        options = f"--teacher {self.kind}" + " --objective expected" * (self.objective == "expected")
        return counterexample(headline, self.instance, details, "" if self.kind == "set" else options)


def _try_set(teacher: Teacher, instance: Instance, budget: Budget) -> Comparison:
    if is_adaptive(teacher) or callable(teacher):
        raise InputError("only a collection of examples is a teaching set; Prepared(make) builds one for each instance")
    examples = tuple(dict.fromkeys(in_order(teacher, instance)))
    if reason := _why_no_set(instance, examples):
        return Comparison(instance, "set", "worst", None, f"This is no teaching set: {reason}.", examples, budget)
    costs = instance.costs
    cost = len(examples) if costs is None else sum(costs[instance.cls.column(example)] for example in examples)
    return Comparison(instance, "set", "worst", cost, None, examples, budget)


def _why_no_set(instance: Instance, examples: Sequence[Name]) -> str | None:
    from optteach.sets.teaching import is_teaching_set

    try:
        shown = instance.mask(examples)
    except InputError as error:
        return str(error)
    if forbidden := instance.examples_in(shown & ~instance.allowed_mask()):
        return f"it may not hold {listing(forbidden)}"
    if is_teaching_set(instance, examples):
        return None
    consistent = set(instance.version_space(examples))
    return f"it does not rule out {listing([rival for rival in rivals(instance) if rival in consistent])}"
