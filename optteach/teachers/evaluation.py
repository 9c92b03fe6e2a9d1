"""The exact worst and expected cost of a deterministic teacher, by playing it against every reply of the learner.

Lessons merge when the rest of them must be the same: the teacher remembers the same, the same examples have been
shown, and the learner has the same replies. That asks nothing of the learner, stable or not.

The result is a graph of rounds. The worst cost is its longest path, and the expected cost that of the Markov chain in
which replies are equally likely.

A cycle in that graph proves that the learner can avoid the target for ever. A plain function sees the whole history,
so its graph has no cycle and may have no end, and no finite test can show that it will not change its mind. Once it
has come back `patience` times to the same hypothesis and version space, it is said to loop, with `proved` false.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf, lcm
from typing import Any, Literal, NamedTuple, TypeAlias

from optteach.model.budget import Budget, Stopped, TimeLimit, within
from optteach.model.display import Displayed
from optteach.model.errors import InputError
from optteach.model.instance import Allowed, Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.lessons import Lesson, NotAllowed, Tutor, engage
from optteach.model.names import Name
from optteach.model.result import Result, exact
from optteach.model.teachers import Teacher

Verdict: TypeAlias = Literal["teaches", "loops", "runs-out", "unknown-example", "not-allowed", "stopped"]

PATIENCE = 100
MAX_MOVES = 2_000_000
CHAIN_SECONDS = 20
"""With no time limit, how long the equations for the expected cost of a teacher that loops may take."""

_CYCLE = "the learner can go round a cycle for ever"


class Step(NamedTuple):
    """One round: the example shown, and the hypothesis that the learner moved to."""

    example: Name
    hypothesis: Name


@dataclass(frozen=True, kw_only=True)
class Evaluation(Displayed):
    """What a teacher costs. With several starts, each cost is that of the start which is worst for it."""

    status: Verdict
    worst: int | None = None
    """The most rounds that the learner can take. None unless the status is "teaches"."""
    expected: Fraction | None = None
    """The mean under uniform tie-breaking. None if infinite or unknown. A teacher that loops may have a finite one."""
    start: Name
    path: tuple[Step, ...]
    """The learner's worst path from `start`: the longest, or the one that leads to the fault."""
    reason: str | None = None
    """What went wrong."""
    proved: bool = True
    """Whether a cost of None is known to be infinite. If not, the worst cost is still more than `len(path)`."""
    instance: Instance = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The evaluation as JSON."""
        return {
            "status": self.status,
            "proved": self.proved,
            "worst": self.worst,
            "expected": exact(self.expected),
            "start": str(self.start),
            "path": [{"show": str(example), "next": str(hypothesis)} for example, hypothesis in self.path],
            **({"reason": self.reason} if self.reason else {}),
        }


def evaluate(
    teacher: Teacher,
    source: Any = None,
    target: Name | None = None,
    *,
    start: Start | None = None,
    preference: "Preference | None" = None,
    hide_start: bool | None = None,
    allowed: Allowed | None = None,
    accept: Start | None = None,
    time_limit: TimeLimit = None,
    patience: int = PATIENCE,
    max_moves: int = MAX_MOVES,
) -> Evaluation:
    """The exact cost of a deterministic teacher, or how it fails.

    Parameters
    ----------
    teacher
        A function `(instance, current, shown)`, a `NonAdaptive`, a list of examples, a policy or a solver's result. An
        error that it raises is passed on, with a note of where it happened.
    source : table, class or Instance, optional
        A solver's result brings its own.
    target, start, preference, hide_start, allowed, accept : optional
        As for `Instance`, in place of the instance's own.
    time_limit : float or Budget, optional
        It is checked between calls of the teacher.
    patience : int
        A teacher that sees the whole history is presumed to loop, once the learner has come back this often to one
        hypothesis with no new example shown.
    max_moves : int
        The most replies of the learner to try.

    Returns
    -------
    Evaluation
        Its `.status` is "teaches", "loops", "runs-out", "unknown-example", "not-allowed" or "stopped". It has the
        `.worst` and `.expected` cost, and the learner's worst `.path`.

    Examples
    --------
    >>> import optteach as ot
    >>> result = ot.evaluate([0, 1], ["00", "01", "10", "11"], 3, start=0)
    >>> result.status, result.worst, result.expected
    ('teaches', 2, Fraction(3, 2))
    """
    if source is None:
        if not isinstance(teacher, Result):
            raise InputError("this needs the class or instance on which to evaluate the teacher")
        source = teacher.instance
    for name, limit in (("patience", patience), ("max_moves", max_moves)):
        if not isinstance(limit, int) or limit < 1:
            raise InputError(f"{name} is {limit!r}, not a whole number from 1 up")
    instance = as_instance(
        source, target=target, start=start, preference=preference, hide_start=hide_start, allowed=allowed, accept=accept
    )
    if instance.costs is not None:
        raise InputError("a teaching game counts rounds and takes no costs: use instance.replace(costs=None)")

    def play(budget: Budget) -> Evaluation:
        try:
            return _Explorer(engage(teacher, instance), budget, patience, max_moves).evaluation()
        except _Ended as ended:
            return ended.evaluation
        except Stopped as stopped:  # by the teacher, while it was thinking
            first = instance.starts[0] if instance.starts else instance.require_target()
            return Evaluation(
                status="stopped", start=first, path=(), reason=str(stopped), proved=False, instance=instance
            )

    return within(time_limit, play)


class _Ended(Exception):
    """Unwinds the search once nothing further could change the answer."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation


class _Round:
    """An example has been shown and the learner is about to reply. `worst` is 0 until every reply is settled."""

    __slots__ = ("denominator", "numerator", "replies", "successors", "worst")

    def __init__(self, replies: Sequence[Name]) -> None:
        self.replies = replies
        self.successors: list[_Round | None] = []
        self.worst, self.numerator, self.denominator = 0, 0, 1

    def settle(self) -> None:
        """Take the costs from the successors'. Integers that are not reduced are several times faster than Fraction."""
        later = [successor for successor in self.successors if successor]
        common = lcm(*{successor.denominator for successor in later})
        self.worst = 1 + max((successor.worst for successor in later), default=0)
        self.denominator = common * len(self.replies)
        self.numerator = self.denominator + sum(s.numerator * (common // s.denominator) for s in later)


class _Explorer:
    """Builds the graph of rounds, depth first."""

    def __init__(self, tutor: Tutor, budget: Budget, patience: int, max_moves: int) -> None:
        self.tutor, self.budget, self.patience, self.moves_left = tutor, budget, patience, max_moves
        self.instance, self.game = tutor.instance, tutor.instance.game
        self.local = not self.instance.preference.is_global
        self.replies: dict[tuple[Name, int], tuple[Name, ...]] = {}
        self.distinct_replies: dict[tuple[Name, ...], tuple[Name, ...]] = {}
        self.round_after: dict[Hashable, _Round] = {}
        self.rounds: dict[Hashable, _Round] = {}
        self.stack: list[tuple[Lesson, _Round]] = []
        self.visits: Counter[tuple[Name, int]] = Counter()
        self.cycle: tuple[Name, tuple[Step, ...]] | None = None

    def evaluation(self) -> Evaluation:
        firsts = {}
        for start in self.instance.possible_starts:
            if start not in self.game.accepted:
                firsts[start] = self._explore(self.tutor.begin(start))
        if not firsts:
            return self._verdict("teaches", self.instance.possible_starts[0], (), worst=0, expected=Fraction(0))
        if self.cycle:
            try:
                mean = self._expected(list(firsts.values()))
            except Stopped as stopped:
                return self._unsolved_cycle(self.cycle, str(stopped))
            return self._verdict("loops", *self.cycle, expected=mean, reason=_CYCLE)
        start = max(firsts, key=lambda h: firsts[h].worst)
        expected = max(Fraction(first.numerator, first.denominator) for first in set(firsts.values()))
        path = self._longest_path(start, firsts[start])
        return self._verdict("teaches", start, path, worst=len(path), expected=expected)

    def _explore(self, lesson: Lesson) -> _Round:
        first, stack, accepted = self._enter(lesson), self.stack, self.game.accepted
        while stack:
            lesson, this = stack[-1]
            tried = len(this.successors)
            if tried == len(this.replies):
                this.settle()
                stack.pop()
                if not self.tutor.finite:
                    self.visits[lesson.current, lesson.mask] -= 1
            elif this.replies[tried] in accepted:
                this.successors.append(None)
            else:
                this.successors.append(self._enter(lesson.after(this.replies[tried])))
        return first

    def _enter(self, lesson: Lesson) -> _Round:
        """The round that a lesson leads to. A new one goes on the stack."""
        self.moves_left -= 1
        state = lesson.memory, lesson.current, lesson.mask
        this = self.round_after.get(state)
        if self.moves_left < 0:
            raise self._end("stopped", lesson, "the learner has more replies than max_moves", proved=False)
        if (this is None or not self.moves_left % 1024) and (reason := self.budget.stopped):
            raise self._end("stopped", lesson, reason, proved=False)
        if this is None:
            key, replies = self._ask(lesson)
            this = self.rounds.get(key)
            if this is None:
                this = self.round_after[state] = self.rounds[key] = _Round(replies)
                if not self.tutor.finite:
                    self._be_patient(lesson)
                self.stack.append((lesson, this))
                return this
            self.round_after[state] = this
        if not this.worst and not self.cycle:
            self.cycle = self._lasso(lesson, this)
        return this

    def _ask(self, lesson: Lesson) -> tuple[Hashable, tuple[Name, ...]]:
        """Ask the teacher, then the learner. Lessons with the same key have the same future."""
        try:
            example = lesson.example
        except Exception as error:
            error.add_note(f"The learner held {lesson.current!r} and had been shown {lesson.shown!r}.")
            raise
        if example is None:
            raise self._end("runs-out", lesson, "the teacher runs out of examples")
        try:
            _, mask, memory = lesson.onward
        except NotAllowed as refusal:
            raise self._end("not-allowed", lesson, str(refusal)) from None
        except InputError:
            reason = f"the teacher shows {example!r:.80}, which is not an example of the class"
            raise self._end("unknown-example", lesson, reason) from None
        question = lesson.current if self.local else None, mask
        replies = self.replies.get(question)
        if replies is None:
            replies = tuple(self.game.favourites(lesson.current, mask))
            replies = self.replies[question] = self.distinct_replies.setdefault(replies, replies)
        return (memory, mask, id(replies)), replies

    def _be_patient(self, lesson: Lesson) -> None:
        place = lesson.current, lesson.mask
        self.visits[place] += 1
        if self.visits[place] > self.patience:
            reason = (
                f"the teacher seems to loop: the learner came back to {lesson.current!r} {self.patience} times "
                "with no new example shown"
            )
            raise self._end("loops", lesson, reason, proved=False)

    def _way_to(self, lesson: Lesson) -> tuple[Name, tuple[Step, ...]]:
        start, *held = [earlier.current for earlier, _ in self.stack] + [lesson.current]
        return start, tuple(map(Step, lesson.shown, held))

    def _lasso(self, lesson: Lesson, this: _Round) -> tuple[Name, tuple[Step, ...]]:
        """The way into a cycle and round it. If lessons merged to close it, one more lap shows a true return."""
        start, path = self._way_to(lesson)
        entry = [on_stack for _, on_stack in self.stack].index(this)
        earlier = self.stack[entry][0]
        if (earlier.memory, earlier.current, earlier.mask) != (lesson.memory, lesson.current, lesson.mask):
            for _, reply in path[entry:]:
                lesson = lesson.after(reply)
                path += (Step(lesson.shown[-1], reply),)
        return start, path

    def _end(self, status: Verdict, lesson: Lesson, reason: str, proved: bool = True) -> _Ended:
        if status == "stopped" and self.cycle:
            return _Ended(self._unsolved_cycle(self.cycle, reason))
        return _Ended(self._verdict(status, *self._way_to(lesson), reason=reason, proved=proved))

    def _unsolved_cycle(self, cycle: tuple[Name, tuple[Step, ...]], why: str) -> Evaluation:
        return self._verdict("loops", *cycle, reason=f"{_CYCLE}; the expected cost is not known ({why})", proved=False)

    def _verdict(self, status: Verdict, start: Name, path: tuple[Step, ...], **rest: Any) -> Evaluation:
        return Evaluation(status=status, start=start, path=path, instance=self.instance, **rest)

    def _longest_path(self, start: Name, first: _Round) -> tuple[Step, ...]:
        """Replay the worst case. Asking the teacher again also catches most that are random or keep a state."""
        lesson, path = self.tutor.begin(start), []
        this: _Round | None = first
        while this:
            try:
                same = self.rounds.get(self._ask(lesson)[0]) is this
            except _Ended:
                same = False
            if not same:
                raise InputError(
                    f"the teacher is not deterministic: it gave two answers when the learner held {lesson.current!r} "
                    f"and had been shown {lesson.shown!r}; use simulate for a random teacher"
                )
            depths = [successor.worst if successor else 0 for successor in this.successors]
            deepest = depths.index(max(depths))
            lesson, this = lesson.after(this.replies[deepest]), this.successors[deepest]
            path.append(Step(lesson.shown[-1], lesson.current))
        return tuple(path)

    def _expected(self, firsts: Sequence[_Round]) -> Fraction | None:
        from optteach.game.markov import expected_steps

        budget = Budget(CHAIN_SECONDS, self.budget) if self.budget.remaining == inf else self.budget
        steps = expected_steps({this: this.successors for this in self.rounds.values()}, budget)
        costs = [cost for first in firsts if (cost := steps[first]) is not None]
        return max(costs) if len(costs) == len(firsts) else None
