"""Assertions that a teacher works, and that it costs little more than the proved optimum."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, TypeAlias

from optteach.model.budget import Budget, Stopped, TimeLimit, within
from optteach.model.errors import InputError
from optteach.model.instance import Allowed, Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.model.result import Number
from optteach.model.teachers import Teacher
from optteach.teachers.evaluation import PATIENCE
from optteach.testing.comparison import Comparison, Kind, Objective, Question, Unproved, each_target
from optteach.testing.failures import Undecided

Amount: TypeAlias = float | Fraction | Decimal


def assert_teaches(
    teacher: Teacher,
    source: Any,
    target: Name | None = None,
    *,
    start: Start | None = None,
    preference: "Preference | None" = None,
    allowed: Allowed | None = None,
    accept: Start | None = None,
    skip_infeasible: bool = False,
    time_limit: TimeLimit = None,
    patience: int = PATIENCE,
) -> None:
    """Assert that a teacher always brings the learner to an accepted hypothesis, or that a `set` is a teaching set.

    Parameters
    ----------
    teacher
        What `evaluate` takes, or a `set` of examples.
    source : table, class or Instance
    target, start, preference, allowed, accept : optional
        As for `Instance`, in place of the instance's own. With no target, every hypothesis is the target in turn.
    skip_infeasible : bool
        Whether to pass over a game that no teacher of this kind can win. By default the assertion fails there.
    time_limit, patience
        As for `evaluate`.

    Raises
    ------
    Counterexample
        If the claim is false. It prints the game, and holds it as `.instance`.
    Undecided
        If the time limit ends first.

    Examples
    --------
    >>> from optteach.testing import assert_teaches
    >>> assert_teaches([0, 1], ["00", "01", "10", "11"])
    """
    __tracebackhide__ = True
    instance = as_instance(source, target=target, start=start, preference=preference, allowed=allowed, accept=accept)
    question = Question(teacher, None, "worst", patience)
    if failure := within(time_limit, lambda budget: _first_failure(question, instance, None, skip_infeasible, budget)):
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
    allowed: Allowed | None = None,
    accept: Start | None = None,
    skip_infeasible: bool = False,
    time_limit: TimeLimit = None,
    patience: int = PATIENCE,
) -> None:
    """Assert that a teacher works, and costs at most `factor` times the optimum, or `bound(instance, optimum)`.

    Inside a Hypothesis test, the search is steered towards the cases that come closest to the limit.

    Parameters
    ----------
    teacher, source, target, start, preference, allowed, accept, skip_infeasible, time_limit, patience
        As for `assert_teaches`.
    factor : number or callable, optional
        A function gets the instance. With no factor and no bound, the teacher must be optimal. A float is read as the
        nearest fraction with a denominator up to a million, so `4 / 3` allows 4 against 3.
    bound : callable, optional
        In place of a factor: `bound(instance, optimum)` is the highest cost that passes.
    against : "set", "non-adaptive" or "adaptive", optional
        The optimum to compare with, if not that of the teacher's own kind.
    objective : "worst" or "expected"
        The expected cost is held to the adaptive optimum.

    Raises
    ------
    Counterexample
        If the claim is false.
    Undecided
        If the optimum or the teacher's cost was not proved.

    Examples
    --------
    >>> from optteach.testing import assert_within
    >>> assert_within([0, 0, 1], ["00", "01", "10", "11"], 1.5, target=3)
    """
    __tracebackhide__ = True
    if factor is not None and bound is not None:
        raise InputError("give a factor or a bound, not both")
    instance = as_instance(source, target=target, start=start, preference=preference, allowed=allowed, accept=accept)
    question = Question(teacher, against, objective, patience)

    def limit(case: Instance, optimum: Number) -> Fraction:
        if bound is not None:
            return _amount(bound(case, optimum), "the bound")
        return _amount(factor(case) if callable(factor) else 1 if factor is None else factor, "the factor") * optimum

    if failure := within(time_limit, lambda budget: _first_failure(question, instance, limit, skip_infeasible, budget)):
        raise failure


def _first_failure(
    question: Question,
    instance: Instance,
    limit: Callable[[Instance, Number], Fraction] | None,
    skip_infeasible: bool,
    budget: Budget,
) -> AssertionError | None:
    """The failure is raised by the caller, to keep pytest's traceback short."""
    closest = 0.0
    try:
        for case in each_target(instance):
            found = question.compare(case, budget)
            if found.cost is None:
                if failure := _fault(found, skip_infeasible):
                    return failure
            elif limit and found.can_be_won:  # an adaptive teacher may win where it is held to a sequence that cannot
                most = limit(case, found.optimum)
                if found.cost > most:
                    return found.counterexample(
                        f" (allowed: {most if most.denominator < 1000 else f'{float(most):.6g}'})"
                    )
                closest = max(closest, float(found.cost / most) if most else 0.0)
    except Unproved as unproved:
        cost = "fails" if found.cost is None else f"costs {found.cost}"
        return Undecided(
            f"The optimum was not proved ({unproved}): it is at least {unproved.result.lower}, and the teacher {cost}."
        )
    except Stopped as reason:
        return Undecided(f"The teacher's cost was not proved ({reason}).")
    if limit:
        _steer(closest)
    return None


def _fault(found: Comparison, skip_infeasible: bool) -> AssertionError | None:
    if skip_infeasible:
        return found.counterexample() if found.can_be_won else None
    with suppress(Stopped):  # the claim is false either way, so the hint is worth a moment at most
        if found.instance.allowed is not None and not replace(found, budget=Budget(1, found.budget)).can_be_won:
            return found.counterexample(f" No {found.peer} succeeds here; skip_infeasible=True passes over such games.")
    return found.counterexample()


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
