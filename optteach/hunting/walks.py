"""The hunt by census: every binary class on some examples, fewest hypotheses first, until one meets a condition.

The classes of one size are dealt into independent walks. A task takes one batch from a walk and sifts it, and the
rest of the walk goes to the back of the queue. Batches are cut by work, not by time, and are read in the order of the
queue, so the class found is the same on any executor, with or without a stop on the way.
"""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from pathlib import Path
from time import monotonic
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.dimensions.executors import LOST, awaited
from optteach.hunting.census import MAX_HYPOTHESES, Numbers, Walk, complements
from optteach.hunting.checkpoint import Position, load_position, save_position
from optteach.hunting.judges import ConditionJudge, PredicateJudge, Sifted, as_class
from optteach.hunting.result import Hunt, coverage
from optteach.model.budget import Budget, Stopped
from optteach.model.instance import Instance

log = logging.getLogger("optteach")

IN_FULL = 5
"""Up to this many examples, all classes fit in memory."""
MAX_WALKS = 256
ENOUGH_PARENTS = 4096
SAVE_SECONDS = 1.0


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


class CensusHunt:
    """One hunt under way."""

    def __init__(
        self, judge: ConditionJudge | PredicateJudge, learner: str, largest: int, symmetric: bool, conclusive: bool
    ) -> None:
        self._judge, self._learner = judge, learner
        self._largest = min(largest, MAX_HYPOTHESES)
        self._symmetric, self._conclusive = symmetric, conclusive
        self._at = Position()
        self._file: tuple[Path, dict[str, Any]] | None = None
        self._saved = monotonic()

    def resume(self, path: Path, question: dict[str, Any]) -> None:
        self._at, self._file = load_position(path, question), (path, question)
        self._save()  # a path that cannot be written is refused before the work
        if len(self._at.census) > 1:
            log.info("Resuming from %s: none with up to %d hypotheses.", path, len(self._at.census) - 1)

    def run(self, pool: Executor, budget: Budget, progress: Callable[[Hunt, float], None] | None) -> Hunt:
        examples, found, stopped = self._judge.examples, None, None
        try:
            while found is None and len(self._at.census) <= self._largest:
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
                batch = awaited(futures[0], budget)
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
            smallest=status == "found" and self._conclusive,
            covers=coverage(self._judge.examples, False, self._judge.ignores_examples),
            **more,
        )
