"""Assertions that a teacher works, and that it costs little more than the proved optimum."""

import math
import sys
from collections.abc import Callable, Iterator
from collections.abc import Set as AbstractSet
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, Literal, TypeAlias, get_args

from optteach.model.budget import Budget, Stopped, TimeLimit, on_budget, within
from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.lessons import in_order, is_adaptive
from optteach.model.names import Name
from optteach.model.result import Number, TeachingSet
from optteach.model.rivals import rivals
from optteach.model.teachers import Prepared, Solved, Teacher
from optteach.teachers.evaluation import PATIENCE, Evaluation, evaluate
from optteach.testing.failures import Counterexample, Undecided, counterexample, listing, optimum_lines, path_lines

Kind: TypeAlias = Literal["set", "non-adaptive", "adaptive"]
Objective: TypeAlias = Literal["worst", "expected"]
Amount: TypeAlias = float | Fraction | Decimal


def assert_teaches(
    teacher: Teacher,
    source: Any,
    target: Name | None = None,
    *,
    start: Start | None = None,
    preference: "Preference | None" = None,
    time_limit: TimeLimit = None,
    patience: int = PATIENCE,
) -> None:
    """Assert that a teacher always brings the learner to the target, or that a `set` is a teaching set.

    With no target, every hypothesis is the target in turn. Raises `Counterexample`, or `Undecided` at the time limit.
    """
    __tracebackhide__ = True
    instance = as_instance(source, target=target, start=start, preference=preference)

    def check(budget: Budget) -> AssertionError | None:
        for case in _each_target(instance):
            outcome = _try_out(teacher, case, None, "worst", budget, patience)
            if isinstance(outcome, AssertionError):
                return outcome
        return None

    if failure := within(time_limit, check):
        raise failure


def assert_within(
    teacher: Teacher,
    source: Any,
    factor: Amount | Callable[[Instance], Amount] | None = None,
    *,
    bound: Callable[[Instance, Any], Amount] | None = None,
    against: Kind | None = None,
    objective: Objective = "worst",
    target: Name | None = None,
    start: Start | None = None,
    preference: "Preference | None" = None,
    time_limit: TimeLimit = None,
    patience: int = PATIENCE,
) -> None:
    """Assert that a teacher works, and costs at most `factor` times the optimum, or `bound(instance, optimum)`.

    `factor` is a number or a function of the instance. With neither, the teacher must be optimal. The optimum is that
    of the teacher's own kind unless `against` names another. With no target, every hypothesis is the target in turn.
    Inside a Hypothesis test, the search is steered towards the cases that come closest to the limit.

    Raises `Counterexample`, or `Undecided` if the optimum or the teacher's cost was not proved.
    """
    __tracebackhide__ = True
    if factor is not None and bound is not None:
        raise InputError("give a factor or a bound, not both")
    if against not in (None, *get_args(Kind)):
        raise unknown_name("kind of optimum", against, get_args(Kind))
    if objective not in get_args(Objective):
        raise unknown_name("objective", objective, get_args(Objective))
    instance = as_instance(source, target=target, start=start, preference=preference)

    def limit(case: Instance, optimum: Number) -> Fraction:
        if bound is not None:
            return _amount(bound(case, optimum), "the bound")
        return _amount(factor(case) if callable(factor) else 1 if factor is None else factor, "the factor") * optimum

    def check(budget: Budget) -> AssertionError | None:
        closest = 0.0
        for case in _each_target(instance):
            outcome = _try_out(teacher, case, against, objective, budget, patience)
            if isinstance(outcome, AssertionError):
                return outcome
            optimum = _solve(case, outcome.kind, objective, budget)
            if optimum.value is None:
                return Undecided(
                    f"The optimum was not proved ({optimum.stopped}): it is at least {optimum.lower}, and the "
                    f"teacher costs {outcome.cost}."
                )
            allowed = limit(case, optimum.value)
            if outcome.cost > allowed:
                return outcome.too_costly(optimum, allowed)
            closest = max(closest, float(outcome.cost / allowed) if allowed else 0.0)
        _steer(closest)
        return None

    if failure := within(time_limit, check):
        raise failure


@dataclass(frozen=True)
class _Trial:
    """A teacher that works, with its cost and the kind of optimum that it is held to."""

    instance: Instance
    kind: Kind
    objective: Objective
    cost: Number
    shown: Evaluation | tuple[Name, ...]

    def too_costly(self, optimum: Solved, allowed: Fraction) -> Counterexample:
        costs = "costs" if self.objective == "worst" else "costs on average"
        limit = allowed if allowed.denominator < 1000 else f"{float(allowed):.6g}"
        best = "teaching set" if self.kind == "set" else f"{self.kind} teacher"
        if isinstance(self.shown, Evaluation):
            details = list(path_lines(self.shown))
        else:
            details = [f"The teacher shows: {listing(self.shown)}"]
        return counterexample(
            f"The teacher {costs} {self.cost}, but the best {best} {costs} {optimum.value} (allowed: {limit}).",
            self.instance,
            [*details, "", *optimum_lines(optimum)],
            _options(self.kind, self.objective),
        )


def _each_target(instance: Instance) -> Iterator[Instance]:
    if instance.target is not None:
        return iter([instance])
    return (instance.replace(target=target) for target in instance.cls.listed().hypotheses)


def _try_out(
    teacher: Teacher, instance: Instance, kind: Kind | None, objective: Objective, budget: Budget, patience: int
) -> _Trial | AssertionError:
    """The teacher's cost, or the failure to raise. It is raised by the caller, to keep pytest's traceback short."""
    try:
        with on_budget(budget):
            while isinstance(teacher, Prepared):
                teacher = teacher.make(instance)
    except Stopped as stopped:
        return Undecided(f"The teacher's cost was not proved ({stopped}).")
    if kind is None and isinstance(teacher, AbstractSet | TeachingSet):
        kind = "set"
    kind = kind or ("adaptive" if is_adaptive(teacher) else "non-adaptive")
    if objective == "expected" and kind != "adaptive":
        raise InputError("the expected cost has an optimum for adaptive teachers only: pass against='adaptive'")
    if kind == "set":
        return _try_set(teacher, instance)
    evaluation = evaluate(teacher, instance, time_limit=budget, patience=patience)
    cost = evaluation.worst if objective == "worst" else evaluation.expected
    if cost is not None:
        return _Trial(instance, kind, objective, cost, evaluation)
    if evaluation.status == "stopped" or (objective == "expected" and not evaluation.proved):
        return Undecided(f"The teacher's cost was not proved ({evaluation.reason}).")
    headline = f"The target is not taught: {evaluation.reason}."
    return counterexample(headline, instance, path_lines(evaluation), _options(kind, objective))


def _try_set(teacher: Teacher, instance: Instance) -> _Trial | Counterexample:
    if is_adaptive(teacher) or callable(teacher):
        raise InputError("only a collection of examples is a teaching set; Prepared(make) builds one for each instance")
    examples = tuple(dict.fromkeys(in_order(teacher, instance)))
    details = [f"The teacher shows: {listing(examples)}"]
    try:
        columns = [instance.cls.column(example) for example in examples]
    except InputError as error:
        return counterexample(f"This is no teaching set: {error}.", instance, details, "")
    consistent = set(instance.version_space(examples))
    if left := [rival for rival in rivals(instance) if rival in consistent]:
        return counterexample(f"This is no teaching set: it does not rule out {listing(left)}.", instance, details, "")
    cost = len(columns) if instance.costs is None else sum(instance.costs[j] for j in columns)
    return _Trial(instance, "set", "worst", cost, examples)


def _solve(instance: Instance, kind: Kind, objective: Objective, budget: Budget) -> Solved:
    if kind == "set":
        from optteach.sets.teaching import teaching_set

        return teaching_set(instance, time_limit=budget)
    if kind == "adaptive":
        from optteach.game.adaptive import adaptive_policy

        return adaptive_policy(instance, objective=objective, time_limit=budget)
    from optteach.game.nonadaptive import nonadaptive_sequence

    return nonadaptive_sequence(instance, time_limit=budget)


def _options(kind: Kind, objective: Objective) -> str:
    """What makes `optteach teach` ask the same question."""
    return "" if kind == "set" else f"--teacher {kind}" + " --objective expected" * (objective == "expected")


def _amount(value: Any, place: str) -> Fraction:
    """A limit as it was meant: the float 4/3 is a little less than four thirds, and must allow 4 against 3."""
    if not isinstance(value, Real | Decimal) or not 0 <= float(value) < math.inf:
        raise InputError(f"{place} is {value!r}, not a finite number from 0 up")
    if isinstance(value, Rational | Decimal):
        return Fraction(str(value))
    return Fraction(float(value)).limit_denominator(10**6)


def _steer(score: float) -> None:
    """Tell a running Hypothesis test how close the case came. It takes one score a case, so the first one counts."""
    if "hypothesis" in sys.modules:
        import hypothesis
        from hypothesis.errors import InvalidArgument

        if hypothesis.currently_in_test_context():
            with suppress(InvalidArgument):
                hypothesis.target(score, label="cost / allowed cost")
