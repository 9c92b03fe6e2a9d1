"""The hunt: every binary class on some examples, fewest hypotheses first, until one meets a condition.

The classes of one size are dealt into independent walks. A task takes one batch from a walk and sifts it, and the
rest of the walk goes to the back of the queue. Batches are cut by work, not by time, and are read in the order of the
queue, so the class found is the same on any executor, with or without a stop on the way.
"""

import logging
import os
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future, wait
from contextlib import nullcontext
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from time import monotonic
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.dimensions.executors import LOST, open_executor
from optteach.formats.instance_json import to_dict
from optteach.hunting.census import MAX_HYPOTHESES, Numbers, Walk, complements
from optteach.hunting.checkpoint import Position, load_position, save_position
from optteach.hunting.condition import Condition
from optteach.hunting.judges import NAMES, ConditionJudge, PredicateJudge, Sifted, as_class
from optteach.model.budget import Budget, Stopped, TimeLimit, within
from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.learners import NAMED
from optteach.model.result import Number, exact

log = logging.getLogger("optteach")

MAX_EXAMPLES = 16
MAX_UNSYMMETRIC = 4
"""Up to this many examples, a predicate can be shown every labelling: 65,535 classes."""
IN_FULL = 5
"""Up to this many examples, all classes fit in memory."""
MAX_WALKS = 256
ENOUGH_PARENTS = 4096
SAVE_SECONDS = 1.0


@dataclass(frozen=True, kw_only=True)
class Hunt:
    """How a hunt ended, or how far it has come."""

    status: Literal["found", "none", "bounded"]
    instance: Instance | None = None
    """The class found, with the hunt's learner."""
    values: Mapping[str, Number] = field(default_factory=dict)
    """Its measures, as far as the condition names them."""
    examples: int
    none_up_to: int
    """It is proved that no class with at most this many hypotheses meets the condition."""
    examined: int
    """How many classes were ruled out. The empty class has no measures, and is not examined."""
    census: tuple[int, ...]
    """How many classes there are with 0, 1, 2, ... hypotheses, for each size that was finished."""
    stopped: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The result as the command's JSON."""
        return {
            "status": self.status,
            "instance": self.instance and to_dict(self.instance),
            "values": {name: exact(value) for name, value in self.values.items()},
            "examples": self.examples,
            "none_up_to": self.none_up_to,
            "examined": self.examined,
            "census": list(self.census),
            **({"stopped": self.stopped} if self.stopped else {}),
        }


def hunt(
    condition: str | Callable[[HypothesisClass], bool],
    examples: int,
    *,
    learner: str = "classical",
    max_hypotheses: int | None = None,
    symmetric: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    time_limit: TimeLimit = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[Hunt, float], None] | None = None,
) -> Hunt:
    """A smallest binary class on this many examples that meets a condition, or the proof that there is none.

    `condition` is text such as `"rtd > vcd"`, or a function of a class. A function may tell relabellings apart, so up
    to 4 examples it is shown them all. Beyond, it is shown one of each, and the hunt can find but not rule out.
    `symmetric=True` promises that permuting examples and flipping their labels never changes its answer.

    `checkpoint` is a file to resume from and to keep up to date. `progress` is told the result so far, and the share
    of the current size that is done.
    """
    examples = _whole(examples, "examples", MAX_EXAMPLES)
    largest = min(2**examples, MAX_HYPOTHESES)
    if max_hypotheses is not None:
        largest = min(largest, _whole(max_hypotheses, "hypotheses", 2**MAX_EXAMPLES))
    if not isinstance(learner, str):
        raise InputError("a hunt takes the learner 'classical' or 'hamming': no relabelling changes those")
    if learner not in NAMED:
        raise unknown_name("learner", learner, NAMED)
    if isinstance(condition, str):
        parsed = Condition(condition, NAMES)
        if "gap" in parsed.names and learner == "classical":
            log.info("A classical learner never has a gap; the Hamming learner may (--learner hamming).")
        search = _Search(ConditionJudge(parsed, examples, learner), learner, symmetric=True, conclusive=True)
        if checkpoint is not None:
            search.resume(Path(checkpoint), {"condition": parsed.text, "examples": examples, "learner": learner})
    elif not callable(condition):
        raise InputError(f"a condition is text or a function of a class, not {condition!r:.60}")
    elif checkpoint is not None:
        raise InputError("a checkpoint needs a condition as text: it could not tell that a function has changed")
    else:
        in_full = not symmetric and examples <= MAX_UNSYMMETRIC
        judge = PredicateJudge(condition, examples, on_workers=executor is not None)
        search = _Search(judge, learner, symmetric=not in_full, conclusive=symmetric or in_full)

    def solve(budget: Budget) -> Hunt:
        with nullcontext(executor) if executor else open_executor(workers) as pool:
            return search.run(largest, pool, budget, progress)

    return within(time_limit, solve)


def _whole(number: Any, kind: str, limit: int) -> int:
    if not isinstance(number, Integral) or not 1 <= int(number) <= limit:
        raise InputError(f"the number of {kind} in a hunt is {number!r}, not a whole number from 1 to {limit:,}")
    return int(number)


class _Batch(NamedTuple):
    """What a task sends back."""

    rest: Walk
    examined: int
    found: Numbers | None
    doubtful: Numbers
    kept: NDArray[np.integer]


def _examine(walk: Walk, size: int, judge: ConditionJudge | PredicateJudge, symmetric: bool, keep: bool) -> _Batch:
    """One task. It changes nothing, so a cluster may run it again when a worker is lost."""
    classes, rest = walk.take(judge.batch_size, size, judge.examples, symmetric)
    sifted: Sifted = judge.sift(classes)
    found = None if sifted.first is None else classes[sifted.first]
    kept = classes[: len(classes) * keep].astype(np.min_scalar_type(2**judge.examples - 1))
    return _Batch(rest, len(classes), found, classes[sifted.doubtful], kept)


class _Search:
    """One hunt under way."""

    def __init__(self, judge: ConditionJudge | PredicateJudge, learner: str, symmetric: bool, conclusive: bool) -> None:
        self._judge, self._learner = judge, learner
        self._symmetric, self._conclusive = symmetric, conclusive
        self._at = Position()
        self._file: tuple[Path, dict[str, Any]] | None = None
        self._saved = monotonic()

    def resume(self, path: Path, question: dict[str, Any]) -> None:
        self._at, self._file = load_position(path, question), (path, question)
        self._save()  # a path that cannot be written is refused before the work
        if len(self._at.census) > 1:
            log.info("Resuming from %s: none with up to %d hypotheses.", path, len(self._at.census) - 1)

    def run(self, largest: int, pool: Executor, budget: Budget, progress: Callable[[Hunt, float], None] | None) -> Hunt:
        examples, found, stopped = self._judge.examples, None, None
        try:
            while found is None and len(self._at.census) <= largest:
                found = self._next_size(pool, budget, progress)
        except Stopped as stop:
            stopped = str(stop)
        except LOST:
            stopped = "the workers were lost"
        self._save()
        if found is not None:
            instance = Instance(as_class(found, examples), self._learner)
            return self._result("found", instance=instance, values=self._judge.values(found, budget))
        if stopped or len(self._at.census) <= 2**examples:
            return self._result("bounded", stopped=stopped or "limit on hypotheses")
        if not self._conclusive:
            return self._result("bounded", stopped="the predicate saw one labelling of each class; see symmetric=True")
        return self._result("none")

    def _next_size(
        self, pool: Executor, budget: Budget, progress: Callable[[Hunt, float], None] | None
    ) -> Numbers | None:
        """The first class of the current size that is sought. If there is none, the position moves on a size."""
        at, size, examples = self._at, len(self._at.census), self._judge.examples
        added = size - at.parents.shape[1]
        # Beyond 5 examples each size dwarfs the last, so walking down from small parents again costs little.
        keep = added == 1 and (examples <= IN_FULL or len(at.parents) < ENOUGH_PARENTS)
        if not at.walks:
            count = min(MAX_WALKS, len(at.parents), 1 + (len(at.parents) << examples * max(added, 1) >> 15))
            at.walks.extend(Walk(at.parents[i::count]) for i in range(count))

        def submit(walk: Walk) -> Future[_Batch]:
            return pool.submit(_examine, walk, size, self._judge, self._symmetric, keep)

        futures: deque[Future[_Batch]] = deque()
        try:
            for walk in at.walks:
                budget.check()
                futures.append(submit(walk))
            while futures:
                if monotonic() - self._saved > SAVE_SECONDS:
                    self._save()
                if progress:
                    waiting = sum(len(walk.parents) for walk in at.walks)
                    progress(self._result("bounded", stopped="under way"), 1 - waiting / len(at.parents))
                batch = _awaited(futures[0], budget)
                found = next((rows for rows in batch.doubtful if self._judge.settle(rows, budget)), batch.found)
                if found is not None:
                    return found
                futures.popleft()
                at.walks.popleft()
                at.examined += batch.examined
                if keep:
                    at.kept.append(batch.kept)
                if len(batch.rest.parents):
                    at.walks.append(batch.rest)
                    futures.append(submit(batch.rest))
        finally:
            for future in futures:
                future.cancel()
        self._move_on(np.concatenate(at.kept) if keep else at.parents)
        return None

    def _move_on(self, parents: NDArray[np.integer]) -> None:
        """Large classes are slow to test for being canonical, so they come as the complements of the small ones."""
        at, size, examples = self._at, len(self._at.census), self._judge.examples
        if examples <= IN_FULL and 2 * size <= 2**examples:
            at.earlier.append(at.parents)
        if at.earlier and 2 * size >= 2**examples:
            parents = complements(at.earlier.pop(), examples)
        self._at = Position([*at.census, at.examined], parents, at.earlier)

    def _save(self) -> None:
        if self._file:
            save_position(*self._file, self._at)
        self._saved = monotonic()

    def _result(self, status: Literal["found", "none", "bounded"], **more: Any) -> Hunt:
        census = tuple(self._at.census)
        return Hunt(
            status=status,
            examples=self._judge.examples,
            none_up_to=len(census) - 1 if self._conclusive else 0,
            examined=sum(census[1:]) + self._at.examined,
            census=census,
            **more,
        )


def _awaited(future: Future[_Batch], budget: Budget) -> _Batch:
    """The task's result, unless the budget ends first."""
    while not future.done() and not budget.stopped:
        wait([future], timeout=0.05)
    budget.check()
    return future.result()
