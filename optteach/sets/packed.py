"""A class packed for the kernels, which is shared by all its targets."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from optteach.cover.first import Goal, bound_rows
from optteach.cover.problem import Bounds, Cover, Integers, Words
from optteach.cover.rows import NO_COVER, SLICE, U, wide_for, width_of
from optteach.cover.solve import first_work, tighten
from optteach.jit import ZERO, integer, kernel
from optteach.model.bits import mask_of, members, pack, to_mask, to_words, word_count
from optteach.model.budget import Budget
from optteach.model.engines import check_engine
from optteach.model.hypotheses import UNKNOWN, HypothesisClass
from optteach.sets.neighbours import build_index, near_rivals
from optteach.sets.planes import Planes, all_rivals, code_planes

INDEXED_FROM = 1000
"""With fewer rows, comparing a target with all of them is as quick as an index."""

NO_WORDS, NO_RANKS, NO_GROUPS = np.empty(0, np.uint64), np.empty(0, np.int64), np.empty(0, np.int32)

_packed: "WeakKeyDictionary[HypothesisClass, PackedClass]" = WeakKeyDictionary()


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


class Batch(NamedTuple):
    """Some targets, each with the examples that can be shown, and room for what `Taught` holds."""

    targets: Integers
    visible: Words
    bounds: Integers
    sets: Words


@kernel
def _rival_rows(table: Planes, target: int, visible: Words, out: Words, wide: int | None) -> int:
    return all_rivals(table, target, visible, out, wide)


@kernel
def _bound_target(
    table: Planes, target: int, visible: Words, weights: Integers, work: int, best: Words, wide: int | None
) -> int:
    rows = np.empty(table.codes.shape[1], U)
    count = all_rivals(table, target, visible[target], rows, wide)
    return bound_rows(rows, count, weights, not ZERO, Goal(work, ZERO, integer(NO_COVER)), best, wide)[0]


@kernel
def _bound_targets(table: Planes, batch: Batch, weights: Integers, goal: Goal, wide: int | None) -> int:
    """First bounds for one target after another, until `SLICE` is used. Returns how many were tried.

    Real tables have small teaching sets, so the cost of each start decides.
    """
    rows, forced = np.empty(table.codes.shape[1], U), np.empty(width_of(wide), U)
    targets, visible, bounds, sets = batch
    unit, used = not ZERO, 0
    for t in range(len(targets)):
        if used > SLICE:
            return t
        count = -1
        if len(table.tree):
            count, work = near_rivals(table, targets[t], visible[t], forced, rows, wide)
            used += work
        if count < 0:
            count = all_rivals(table, targets[t], visible[t], rows, wide)
            used += table.codes.size
        bounds[t, 0], bounds[t, 1], work = bound_rows(rows, count, weights, unit, goal, sets[t], wide)
        used += work
    return len(targets)


class PackedClass:
    """Teaching sets for many targets of one class, counted in examples.

    A target is told from the rows of the other groups; given `ranks`, only from those that rank no worse. That is its
    own route in `optteach.model.rivals`, and the only one unless a row of its group ranks better.
    """

    def __init__(self, cls: HypothesisClass) -> None:
        self.size, self.examples = cls.codes.shape
        self.words = word_count(self.examples)
        every = to_words((1 << self.examples) - 1, self.words)[None]
        known = pack(cls.codes != UNKNOWN) if cls.has_unknown else None
        groups = NO_GROUPS if cls.groups is None else np.array(cls.group_codes, np.int32)
        self._planes = Planes(
            code_planes(cls.codes), NO_WORDS if known is None else known.ravel(), NO_WORDS, NO_RANKS, groups
        )
        self._visible = every.repeat(self.size, axis=0) if known is None else known
        """For each target, the examples that can be shown."""
        self._overlapping = copy(cls) if cls.overlaps else None  # the class itself would keep its own entry alive
        self._weights, self._wide = np.ones(self.examples, np.int64), wide_for(self.words)

    @classmethod
    def of(cls, hypotheses: HypothesisClass) -> "PackedClass":
        """The packed form of a class, which is kept as long as the class is."""
        packed = _packed.get(hypotheses)
        if packed is None:
            packed = _packed[hypotheses] = cls(hypotheses)
        return packed

    def indexed(self, codes: NDArray[np.int32]) -> "PackedClass":
        """A copy with an index of near rivals, which pays when many targets are solved."""
        if self.size < INDEXED_FROM or self._overlapping is not None:
            return self
        other = copy(self)
        other._planes = self._planes._replace(tree=build_index(codes, self._planes.codes, self._planes.known))
        return other

    def allowing(self, allowed: NDArray[np.bool_]) -> "PackedClass":
        """A copy in which only some examples may be shown: a row of flags for all targets, or one for each."""
        other = copy(self)
        other._visible = self._visible & pack(allowed)
        return other

    def differences(self, target: int) -> Words:
        """For every row in the class's order, the examples that can be shown and that tell it from the target."""
        table = self._planes_for(target, None)
        planes = table.codes.reshape(-1, self.size, self.words)
        rows: Words = np.bitwise_or.reduce(planes ^ planes[:, target, None]) & self._visible[target]
        return rows & table.known.reshape(rows.shape) if len(table.known) else rows

    def cover_rows(self, target: int, ranks: Integers | None, usable: int | None = None) -> Words:
        """The rows of the target's cover, in no set order. They hold only examples in the mask `usable`."""
        visible = self._visible[target] if usable is None else self._visible[target] & to_words(usable, self.words)
        rows = np.empty((self.size, self.words), U)
        return rows[: _rival_rows(self._planes_for(target, ranks), target, visible, rows.ravel(), self._wide)]

    def first_set(self, target: int, ranks: Integers | None, work: int) -> tuple[int, int] | None:
        """`glance` at one target, with less ado: a lower bound and the best set's mask, or None if there is no set."""
        best, table = np.empty(self.words, U), self._planes_for(target, ranks)
        lower = _bound_target(table, target, self._visible, self._weights, work, best, self._wide)
        return None if lower == NO_COVER else (lower, to_mask(best))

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
        taught = self.glance(targets, budget, first_work(engine), ranks, at_most, enough)
        for i, (lower, upper) in enumerate(taught.bounds.tolist()):
            if upper > max(lower, enough) and lower <= at_most and not budget.stopped:
                cover = Cover(self.cover_rows(int(targets[i]), ranks), self.examples)
                bounds = Bounds(cover, members(to_mask(taught.sets[i])), lower)
                tighten(bounds, budget, engine)
                best = bounds.checked()
                taught.bounds[i], taught.sets[i] = (bounds.lower, len(best)), to_words(mask_of(best), self.words)
        return taught

    def glance(
        self,
        targets: Sequence[int] | Integers,
        budget: Budget,
        work: int,
        ranks: Integers | None = None,
        at_most: int = NO_COVER,
        enough: int = 0,
    ) -> Taught:
        """Like `teach`, but each target gets only some work, many in one kernel. The first is always tried."""
        targets, goal = np.ascontiguousarray(targets, np.int64), Goal(int(work), int(enough), int(at_most))
        taught, visible, done = Taught.nothing(len(targets), self.words), self._visible[targets], 0
        while done < len(targets) and not (done and budget.stopped):
            part = slice(done, None if self._overlapping is None else done + 1)
            batch = Batch(targets[part], visible[part], taught.bounds[part], taught.sets[part])
            done += _bound_targets(self._planes_for(targets[done], ranks), batch, self._weights, goal, self._wide)
        return taught

    def _planes_for(self, target: int, ranks: Integers | None) -> Planes:
        """Where cells hold several states, codes do not tell what differs, so each target has a plane of its own."""
        table = self._planes if ranks is None else self._planes._replace(ranks=np.require(ranks, np.int64, ["C", "W"]))
        if self._overlapping is None:
            return table
        return table._replace(codes=pack(self._overlapping.separates(slice(None), target)).reshape(1, -1))
