"""How any kind of teacher is stepped through a lesson."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sized
from collections.abc import Set as AbstractSet
from itertools import islice
from typing import Any

from optteach.model.errors import InputError
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.policy import Policy
from optteach.model.result import AdaptiveResult, SequenceResult, TeachingSet
from optteach.model.teachers import Choose, Memoryless, NonAdaptive, Prepared, Solved, Teacher


class NotAllowed(InputError):
    """A teacher shows an example of the class that the instance does not allow."""


class Lesson:
    """A moment of teaching: what the learner holds, what it was shown, and what the teacher shows next.

    A lesson never changes, so it can be continued with each reply in turn. The teacher is asked once, on first need.
    """

    __slots__ = ("_example", "_onward", "current", "mask", "memory", "shown", "tutor")

    def __init__(self, tutor: "Tutor", current: Name, shown: tuple[Name, ...], mask: int, memory: Hashable) -> None:
        self.tutor, self.current, self.shown, self.mask = tutor, current, shown, mask
        self.memory = memory
        """What the teacher remembers. With `current` and `mask`, it decides all that the teacher will do."""
        self._example: tuple[Name | None] | None = None
        self._onward: tuple[tuple[Name, ...], int, Hashable] | None = None

    @property
    def done(self) -> bool:
        """Whether the learner holds an accepted hypothesis."""
        return self.current in self.tutor.accepted

    @property
    def example(self) -> Name | None:
        """The example to show now. None if the teacher has run out, or the lesson is done."""
        if self._example is None:
            self._example = (None if self.done else self.tutor.example(self),)
        return self._example[0]

    @property
    def onward(self) -> tuple[tuple[Name, ...], int, Hashable]:
        """`shown`, `mask` and `memory` once the example is shown. Refuses one that is unknown or not allowed."""
        if self._onward is None:
            if self.example is None:
                raise InputError("the teacher has no example left to show")
            cls = self.tutor.instance.cls
            column = cls.column(self.example)
            if not self.tutor.allowed >> column & 1:
                raise NotAllowed(f"the teacher shows {self.example!r:.80}, which is not an allowed example")
            memory = self.tutor.note_example(self.memory, column)
            self._onward = (*self.shown, cls.examples[column]), self.mask | 1 << column, memory
        return self._onward

    def after(self, hypothesis: Name) -> "Lesson":
        """The lesson once the example is shown and the learner has moved to this hypothesis, by its resolved name."""
        shown, mask, memory = self._onward or self.onward
        return Lesson(self.tutor, hypothesis, shown, mask, self.tutor.note_reply(memory, hypothesis))


class Tutor(ABC):
    """A teacher at work on one instance. Lessons that one tutor begins can be compared by their `memory`."""

    finite = True
    """Whether the teacher is known to have finitely many states."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.allowed = instance, instance.allowed_mask()
        self.accepted = frozenset((instance.require_target(), *instance.accept))

    def begin(self, start: Name) -> Lesson:
        """The lesson before the first example."""
        start = self.instance.cls.resolve(start)
        return Lesson(self, start, (), 0, None if start in self.accepted else self.note_start(start))

    @abstractmethod
    def example(self, lesson: Lesson) -> Name | None:
        """What the teacher shows."""

    def note_start(self, start: Name) -> Hashable:
        """The first memory."""
        return None

    def note_example(self, memory: Any, column: int) -> Hashable:
        """The memory once an example is shown."""
        return memory  # type: ignore[no-any-return]

    def note_reply(self, memory: Any, hypothesis: Name) -> Hashable:
        """The memory once the learner has replied."""
        return memory  # type: ignore[no-any-return]


class _MemorylessTutor(Tutor):
    def __init__(self, instance: Instance, choose: Choose) -> None:
        super().__init__(instance)
        self._choose = choose

    def example(self, lesson: Lesson) -> Any:
        return self._choose(self.instance, lesson.current, self.instance.examples_in(lesson.mask))


class _FunctionTutor(Tutor):
    """Its memory is a number for the sequence shown."""

    finite = False

    def __init__(self, instance: Instance, choose: Choose) -> None:
        super().__init__(instance)
        self._choose = choose
        self._histories: dict[tuple[int | None, int], int] = {}

    def example(self, lesson: Lesson) -> Any:
        return self._choose(self.instance, lesson.current, lesson.shown)

    def note_example(self, memory: int | None, column: int) -> int:
        return self._histories.setdefault((memory, column), len(self._histories))


class _PolicyTutor(Tutor):
    """Its memory is the node. A reply that the policy does not list leaves it with no example."""

    def __init__(self, instance: Instance, policy: Policy) -> None:
        super().__init__(instance)
        self._policy = policy

    def example(self, lesson: Lesson) -> Name | None:
        return self._policy.nodes[lesson.memory].show if isinstance(lesson.memory, int) else None

    def note_start(self, start: Name) -> int | None:
        return self._policy.starts.get(start)

    def note_reply(self, memory: int, hypothesis: Name) -> int | None:
        return self._policy.nodes[memory].next.get(hypothesis)


class _Script:
    """A planned sequence, read as far as it is needed."""

    def __init__(self, examples: Iterable[Name]) -> None:
        self._rest = iter(examples)
        self._read = list(self._rest) if isinstance(examples, Sized) else []

    def at(self, position: int) -> Name | None:
        if position >= len(self._read):
            self._read += islice(self._rest, position + 1 - len(self._read))
        return self._read[position] if position < len(self._read) else None


class _PlanTutor(Tutor):
    """Its memory is the script and the position in it."""

    def __init__(self, instance: Instance, plan: Callable[[Instance, Any], Iterable[Name]], told_start: bool) -> None:
        super().__init__(instance)
        self._plan, self._told_start = plan, told_start
        self._scripts: dict[Name | None, _Script] = {}
        self._distinct: dict[tuple[Name, ...], _Script] = {}

    def example(self, lesson: Lesson) -> Name | None:
        script, position = lesson.memory  # type: ignore[misc]
        return script.at(position)  # type: ignore[has-type,no-any-return]

    def note_start(self, start: Name) -> tuple[_Script, int]:
        told = start if self._told_start else None
        if told not in self._scripts:
            self._scripts[told] = self._script(in_order(self._plan(self.instance, told), self.instance))
        return self._scripts[told], 0

    def _script(self, examples: Iterable[Name]) -> _Script:
        """Starts with equal plans share a script, so that their lessons can merge."""
        script = _Script(examples)
        if not isinstance(examples, Sized):
            self.finite = False
            return script
        try:
            return self._distinct.setdefault(tuple(examples), script)
        except TypeError:  # no example is unhashable, which the lesson will say when it gets there
            return script

    def note_example(self, memory: tuple[_Script, int], column: int) -> tuple[_Script, int]:
        return memory[0], memory[1] + 1


def in_order(examples: Any, instance: Instance) -> Iterable[Name]:
    """What a plan returned, as a sequence. A set is shown in the class's order, so that it means one thing."""
    if isinstance(examples, TeachingSet | SequenceResult):
        examples = _witness(examples, examples.examples, ())
    if isinstance(examples, str | bytes | Mapping) or not isinstance(examples, Iterable):
        raise InputError(f"a plan is a list, set or generator of examples, not {examples!r:.80}")
    if isinstance(examples, AbstractSet):
        known = [example for example in instance.cls.examples if example in examples]
        return sorted(set(examples).difference(known), key=repr) + known
    return examples


def is_adaptive(teacher: Teacher) -> bool:
    """Whether a teacher, once prepared, sees the learner's replies."""
    return isinstance(teacher, Policy | AdaptiveResult) or (callable(teacher) and not isinstance(teacher, NonAdaptive))


def engage(teacher: Teacher, instance: Instance) -> Tutor:
    """Set any kind of teacher to work on an instance."""
    if isinstance(teacher, Prepared):
        return engage(teacher.make(instance), instance)
    if isinstance(teacher, AdaptiveResult):
        teacher = _witness(teacher, teacher.policy, Policy({}, ()))
    elif isinstance(teacher, SequenceResult) and teacher.start is not None and not instance.hide_start:
        sequences = teacher.sequences
        teacher = NonAdaptive(lambda _, start: sequences.get(start, ()))
    if isinstance(teacher, Policy):
        return _PolicyTutor(instance, teacher)
    if isinstance(teacher, NonAdaptive):
        return _PlanTutor(instance, teacher.plan, told_start=not instance.hide_start)
    if isinstance(teacher, Memoryless):
        return _MemorylessTutor(instance, teacher.choose)
    if callable(teacher):
        return _FunctionTutor(instance, teacher)
    if isinstance(teacher, TeachingSet | SequenceResult | Collection) and not isinstance(teacher, str | Mapping):
        return _PlanTutor(instance, lambda *_: in_order(teacher, instance), told_start=False)
    raise InputError(
        "a teacher is a function (instance, current, shown), a NonAdaptive, a list of examples, a policy or a "
        f"solver's result, not {teacher!r:.80}"
    )


def begin(teacher: Teacher, instance: Instance, start: Name) -> Lesson:
    """The lesson before the first example."""
    return engage(teacher, instance).begin(start)


def _witness(result: Solved, witness: Any, silent: Any) -> Any:
    """A result's teacher. Where none can win, the `silent` one stands for it, which runs out at once."""
    if witness is None and result.status != "infeasible":
        raise InputError("this result holds no teacher: its solver found none")
    return silent if witness is None else witness
