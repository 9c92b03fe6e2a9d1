"""What a teacher is.

| Teacher | What it may know |
| --- | --- |
| a function `(instance, current, shown) -> example` | the learner's hypothesis, and the examples shown, in order |
| `Memoryless(function)` | the learner's hypothesis, and the set of examples shown |
| `NonAdaptive(plan)` | the start, unless it is hidden |
| examples in a list, tuple or set | nothing |
| a `Policy`, or the result of a solver | what it was solved for |
| `Prepared(make)` | what the teacher that `make(instance)` returns may know |
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.policy import Policy
from optteach.model.result import AdaptiveResult, SequenceResult, TeachingSet

Choose: TypeAlias = Callable[[Instance, Any, tuple[Any, ...]], Any]


@dataclass(frozen=True)
class Memoryless:
    """An adaptive teacher that goes by the current hypothesis and the *set* shown. Usable as a decorator.

    Its `shown` holds each example once, in the class's order, so it cannot depend on more. It then has finitely many
    states: evaluation is faster, and can prove that it loops.

    Parameters
    ----------
    choose : callable
        `choose(instance, current, shown)` gives the next example, or None if there is none.

    Examples
    --------
    >>> import optteach as ot
    >>> from optteach.teachers import Memoryless
    >>> always_first = Memoryless(lambda instance, current, shown: 0)
    >>> result = ot.evaluate(always_first, ["00", "01", "10", "11"], 3, start=0)
    >>> result.status, result.proved
    ('loops', True)
    """

    choose: Choose

    def __call__(self, instance: Instance, current: Name, shown: Iterable[Name]) -> Any:
        return self.choose(instance, current, instance.examples_in(instance.mask(shown)))


@dataclass(frozen=True)
class NonAdaptive:
    """A teacher that plans its sequence with `plan(instance, start)`. Usable as a decorator.

    Parameters
    ----------
    plan : callable
        Gives a list of examples, or a generator, which is read only as far as it is needed. `start` is None if the
        instance hides it.

    Examples
    --------
    >>> import optteach as ot
    >>> corrections = ot.NonAdaptive(lambda instance, start: instance.errors(start))
    >>> ot.evaluate(corrections, ["00", "01", "10", "11"], 3, preference="hamming").worst
    2
    """

    plan: Callable[[Instance, Any], Iterable[Any]]

    def __call__(self, instance: Instance, start: Name | None) -> Iterable[Any]:
        return self.plan(instance, start)


@dataclass(frozen=True)
class Prepared:
    """A teacher that `make(instance)` builds once for each instance. Usable as a decorator.

    Parameters
    ----------
    make : callable
        Gives a teacher of any kind.

    Examples
    --------
    >>> import optteach as ot
    >>> from optteach.teachers import Prepared
    >>> everything = Prepared(lambda instance: instance.cls.examples)
    >>> ot.evaluate(everything, ["00", "01", "10", "11"], 3).worst
    2
    """

    make: Callable[[Instance], "Teacher"]

    def __call__(self, instance: Instance) -> "Teacher":
        return self.make(instance)


Solved: TypeAlias = AdaptiveResult | SequenceResult | TeachingSet
Teacher: TypeAlias = Choose | NonAdaptive | Prepared | Collection[Any] | Policy | Solved
