"""A table packed for the kernels, which is shared by all its targets."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from optteach.cover.attempt import NO_RANKS, NO_WORDS, attempt
from optteach.cover.neighbours import build_index
from optteach.cover.problem import Bounds, Cover, Integers, Words
from optteach.cover.rows import NO_COVER, NONE, ONE, U, wide_for
from optteach.cover.solve import first_work, tighten
from optteach.jit import kernel
from optteach.model.bits import mask_of, members, pack, to_mask, to_words, word_count
from optteach.model.budget import Budget
from optteach.model.engines import check_engine
from optteach.model.hypotheses import UNKNOWN, HypothesisClass

INDEXED_FROM = 1000
"""With fewer rows, comparing a target with all of them is as quick as an index."""

_packed: "WeakKeyDictionary[HypothesisClass, Table]" = WeakKeyDictionary()


@dataclass(frozen=True)
class Taught:
    """For each of some targets, bounds on the weight of its best teaching set, and the best set found.

    `upper` is NO_COVER where no set is known, and so is `lower` where there is none.
    """

    bounds: Integers
    sets: Words

    @classmethod
    def nothing(cls, targets: int, words: int) -> "Taught":
        """What is known before any work."""
        bounds = np.zeros((targets, 2), np.int64)
        bounds[:, 1] = NO_COVER
        return cls(bounds, np.zeros((targets, words), np.uint64))

    @property
    def lower(self) -> Integers:
        return self.bounds[:, 0]

    @property
    def upper(self) -> Integers:
        return self.bounds[:, 1]

    def merge(self, places: Integers, other: "Taught") -> None:
        """Keep the better of both for the targets at these places."""
        self.lower[places] = np.maximum(self.lower[places], other.lower)
        better = other.upper <= self.upper[places]
        self.upper[places[better]], self.sets[places[better]] = other.upper[better], other.sets[better]


@kernel
def _planes(codes: NDArray[np.int32], size: int, words: int) -> Words:
    """Pack a table whose rows lie end to end."""
    examples, largest, depth = len(codes) // size, np.int32(1), 0
    for i in range(len(codes)):
        largest = max(largest, codes[U(i)])
    while largest >> depth:
        depth += 1
    planes = np.empty((depth, size * words), U)
    for i in range(size):
        for w in range(words):
            for p in range(depth):
                word = NONE
                for j in range(min(64, examples - 64 * w)):
                    word |= (U(codes[U(i * examples + 64 * w + j)]) >> U(p) & ONE) << U(j)
                planes[p, i * words + w] = word
    return planes


class Table:
    """Label codes as bit planes: plane `p` holds bit `p` of every code, so two rows differ where any plane does."""

    def __init__(self, codes: NDArray[np.int32], has_unknown: bool = False) -> None:
        self.size, self.examples = codes.shape
        self.words = word_count(self.examples)
        self.known = pack(codes != UNKNOWN).ravel() if has_unknown else NO_WORDS
        self.planes = _planes(codes.ravel(), self.size, self.words)
        self.index, self._positions = NO_WORDS, np.arange(self.size)[:, None]
        self._ones, self._wide = np.ones(self.examples, np.int64), wide_for(self.words)

    @classmethod
    def of(cls, hypotheses: HypothesisClass) -> "Table":
        """The packed table of a class, which is kept as long as the class is."""
        table = _packed.get(hypotheses)
        if table is None:
            table = _packed[hypotheses] = cls(hypotheses.codes, hypotheses.has_unknown)
        return table

    def indexed(self, codes: NDArray[np.int32]) -> "Table":
        """This table with an index of near rivals, which pays when many targets are solved."""
        if self.size < INDEXED_FROM:
            return self
        table = copy(self)
        table.index = build_index(codes, self.planes, self.known)
        return table

    def _rivals(self, target: int, ranks: Integers | None) -> NDArray[np.bool_]:
        """Which rows must be told from the target: all others, or those that rank no worse."""
        flags = np.ones(self.size, np.bool_) if ranks is None else ranks <= ranks[target]
        flags[target] = False
        return flags

    def _differences(self, target: int) -> Words:
        """For each row, the columns that tell it from the target."""
        planes = self.planes.reshape(-1, self.size, self.words)
        rows: Words = np.bitwise_or.reduce(planes ^ planes[:, target, None])
        if len(self.known):
            known = self.known.reshape(self.size, self.words)
            rows &= known & known[target]
        return rows

    def rival_rows(self, target: int, ranks: Integers | None) -> Words:
        """The rows of the target's cover problem."""
        return self._differences(target)[self._rivals(target, ranks)]

    def inseparable(self, target: int, ranks: Integers | None) -> list[int]:
        """The rivals that no example tells from the target."""
        same = ~self._differences(target).any(axis=1)
        return np.flatnonzero(same & self._rivals(target, ranks)).tolist()

    def teach(
        self,
        targets: Sequence[int] | Integers,
        budget: Budget,
        engine: str = "auto",
        ranks: Integers | None = None,
        at_most: int | None = None,
        enough: int = 0,
    ) -> Taught:
        """The smallest teaching sets of some targets.

        A caller that needs no set above `at_most` examples, or is content with `enough`, gets bounds that settle that.
        """
        check_engine(engine)
        at_most = self.examples if at_most is None else at_most
        taught = self.attempt(targets, budget, first_work(engine), ranks, at_most, enough)
        for i, (lower, upper) in enumerate(taught.bounds.tolist()):
            if upper > max(lower, enough) and lower <= at_most and not budget.stopped:
                lower, mask = self._finish(targets[i], ranks, lower, to_mask(taught.sets[i]), budget, engine)
                taught.bounds[i] = lower, mask.bit_count()
                taught.sets[i] = to_words(mask, self.words)
        return taught

    def teach_one(self, target: int, budget: Budget, engine: str, ranks: Integers | None) -> tuple[int, int] | None:
        """`teach` for one target, in half the time: a lower bound and the best set's mask, or None if there is none."""
        bounds, sets = np.empty((1, 2), np.int64), np.empty((1, self.words), np.uint64)
        order, targets, work = NO_RANKS if ranks is None else ranks, self._positions[target], first_work(engine)
        attempt(
            self.planes,
            self.known,
            self.index,
            order,
            targets,
            self._ones,
            True,
            0,
            NO_COVER,
            work,
            bounds,
            sets,
            self._wide,
        )
        lower, mask = bounds.item(0), to_mask(sets)
        if lower == NO_COVER:
            return None
        return (lower, mask) if lower == mask.bit_count() else self._finish(target, ranks, lower, mask, budget, engine)

    def _finish(
        self, target: int, ranks: Integers | None, lower: int, mask: int, budget: Budget, engine: str
    ) -> tuple[int, int]:
        bounds = Bounds(Cover(self.rival_rows(target, ranks), self.examples), members(mask), lower)
        tighten(bounds, budget, engine)
        return bounds.lower, mask_of(bounds.checked())

    def attempt(
        self,
        targets: Sequence[int] | Integers,
        budget: Budget,
        work: int,
        ranks: Integers | None = None,
        at_most: int = NO_COVER,
        enough: int = 0,
    ) -> Taught:
        """Like `teach`, but each target gets only some work, all in one kernel. The first is always tried."""
        targets = np.ascontiguousarray(targets, np.int64)
        ranks = NO_RANKS if ranks is None else np.ascontiguousarray(ranks, np.int64)
        taught, done = Taught.nothing(len(targets), self.words), 0
        while done < len(targets) and not (done and budget.stopped):
            question = targets[done:], self._ones, True, int(enough), int(at_most), work
            answer = taught.bounds[done:], taught.sets[done:]
            done += attempt(self.planes, self.known, self.index, ranks, *question, *answer, self._wide)
        return taught
