"""Finding the pairs of rows that a panel separates too seldom, without building all pairs.

Two rows that are separated fewer than K times agree on one of any K disjoint parts of the panel. So the rows are
sorted by each part in turn, into blocks that need no comparing with each other. Only an example that is known for every
row can serve for that. Within a block the rows of a group stand together, so each row is compared with one range of
later rows, from the next group on, and with 64 of them at a time.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.cover.problem import Columns, Integers, Words, positions
from optteach.cover.rows import ALL, EMPTY, ONE
from optteach.jit import kernel, lowest_bit
from optteach.model.bits import mask_of, pack, to_words, word_count
from optteach.model.budget import paced
from optteach.model.hypotheses import HypothesisClass
from optteach.model.labels import UNKNOWN, Either

BATCH_WORDS = 500_000
"""The size of the separating sets that are built at once."""
WORK_PER_CALL = 20_000_000
MOST_COUNTED = 100_000


class Batch(NamedTuple):
    """Pairs of rows, with the examples that separate each."""

    pairs: Integers
    separators: Words


class Pairs:
    """The pairs of a class's rows whose `groups` differ. Only the `allowed` examples separate them."""

    def __init__(self, cls: HypothesisClass, groups: NDArray[np.int32], times: int, allowed: int) -> None:
        self._cls, self._groups, self.times = cls, groups, times
        self._allowed = to_words(allowed, word_count(len(cls.examples)))
        self.allowed: Columns = tuple(positions(self._allowed).tolist())
        self._codes = cls.codes.copy() if cls.overlaps else cls.codes
        for j, overlaps in cls.overlaps.items():  # to the scan such a cell is unknown, so that it misses no pair
            several = [code for code, label in enumerate(overlaps.labels) if isinstance(label, Either)]
            self._codes[np.isin(cls.codes[:, j], several), j] = UNKNOWN
        self._everywhere_known = self._codes.min(axis=0) != UNKNOWN

    @cached_property
    def _packed(self) -> tuple[Words, Words]:
        return _planes(self._codes)

    def separators(self, pairs: Integers) -> Words:
        """For each pair, the examples that separate it."""
        (first, second), (planes, known) = pairs.T, self._packed
        rows: Words = np.bitwise_or.reduce(planes.take(first, 1) ^ planes.take(second, 1))
        if not self._everywhere_known.all():
            rows &= known.take(first, 0) & known.take(second, 0)
        for j, overlaps in self._cls.overlaps.items():
            codes = self._cls.codes[:, j]
            rows[:, j >> 6] |= overlaps.disjoint[codes[first], codes[second]].astype(np.uint64) << np.uint64(j & 63)
        return rows & self._allowed

    def suspects(self, panel: Sequence[int], for_each_row: int) -> Iterator[Batch]:
        """Every pair that the panel separates fewer than `times` times, and perhaps others. A batch may be empty.

        At most `for_each_row` later partners of each row are given, so pass the number of rows to get them all.
        """
        known = [j for j in panel if self._everywhere_known[j]]
        parts = [known[k :: self.times] for k in range(self.times)] if len(known) >= self.times else [[]]
        masks = [to_words(mask_of(part), len(self._allowed)) for part in parts]
        for k, part in enumerate(paced(parts)):
            for pairs in self._within_blocks(part, sorted(set(panel) - set(part)), for_each_row):
                separators = self.separators(pairs)
                for earlier in masks[:k]:  # a pair that agrees on that part has been given
                    new = (separators & earlier).any(axis=1)
                    pairs, separators = pairs[new], separators[new]
                yield Batch(pairs, separators)

    def around_the_centre(self) -> Batch:
        """The pairs of the row with the most labels that its columns usually have. In a sparse table they are close."""
        planes, _ = self._packed
        step = max(1, len(self._codes) // 100)
        usual = pack(np.unpackbits(planes[:, ::step].view(np.uint8), axis=2, bitorder="little").mean(axis=1) > 0.5)
        distances = np.bitwise_count(np.bitwise_or.reduce(planes ^ usual[:, None])).sum(axis=1)
        centre = distances.argmin()
        others = np.flatnonzero(self._groups != self._groups[centre])
        others = others[np.argsort(distances[others], kind="stable")[: BATCH_WORDS // len(self._allowed) // 4]]
        pairs = np.column_stack([np.full(len(others), centre), others])
        return Batch(pairs, self.separators(pairs))

    def counting_bound(self) -> int:
        """How many examples are needed at least: their labels must combine in a way for each of some separable rows.

        These are rows with one known label on each allowed example, no two of one group and no two alike.
        """
        codes = self._codes[np.unique(self._groups, return_index=True)[1][:MOST_COUNTED]][:, self.allowed]
        codes = codes[(codes != UNKNOWN).all(axis=1)]
        rows, ways, needed = len({row.tobytes() for row in codes}), 1, 0
        for labels in sorted((codes.max(axis=0, initial=0) + 1).tolist(), reverse=True):
            if ways < rows:
                ways, needed = ways * labels, needed + 1
        return needed

    def _within_blocks(self, splitting: list[int], compared: list[int], for_each_row: int) -> Iterator[Integers]:
        blocks = _ranks(self._codes[:, splitting])
        order = np.lexsort((_ranks(self._codes[:, compared[:16]]), self._groups, blocks))
        blocks = blocks[order]
        runs = blocks * len(order) + self._groups[order]
        begins, ends = np.searchsorted(runs, runs, "right"), np.searchsorted(blocks, blocks, "right")
        planes, known = _planes(self._codes[:, compared][order].T)
        place, seldom = np.array([0, begins[0], 0]), np.empty(self.times, np.uint64)
        found = np.empty((min(BATCH_WORDS // len(self._allowed), len(order) * for_each_row) + 65, 2), np.int64)
        for _ in paced(count()):
            yield order[found[: _scan(planes, known, begins, ends, for_each_row, place, seldom, found)]]
            if place[0] == len(order):
                return


def _planes(codes: NDArray[np.int32]) -> tuple[Words, Words]:
    """Each bit of the codes, and whether they are known, packed along the last axis."""
    depth = max(1, int(codes.max(initial=0)).bit_length())
    narrow: NDArray[Any] = np.ascontiguousarray(codes, np.int8 if depth < 8 else np.int32)
    return np.array([pack(narrow & 1 << bit != 0) for bit in paced(range(depth))]), pack(narrow != UNKNOWN)


def _ranks(codes: NDArray[np.int32]) -> Integers:
    """Numbers below 2^31 that are equal exactly for equal rows."""
    ranks, bound = np.zeros(len(codes), np.int64), 1
    for column, labels in zip(paced(codes.T), (codes.max(axis=0) + 2).tolist(), strict=True):
        ranks, bound = ranks * labels + (column + 1), bound * labels
        if bound >= 2**31:
            ranks, bound = np.unique(ranks, return_inverse=True)[1], len(codes)
    return ranks


@kernel
def _scan(
    planes: Words,
    known: Words,
    begins: Integers,
    ends: Integers,
    for_each_row: int,
    place: Integers,
    seldom: Words,
    found: Integers,
) -> int:
    """Compare rows with their ranges until `found` is full or the work is done. Returns how many pairs it found.

    `place` holds the row, its next partner and how many it has had. `seldom[k]` marks the partners among 64 that the
    examples so far separate from the row at most `k` times.
    """
    row, partner, partners = place[0], place[1], place[2]
    filled, work, last = 0, 0, len(seldom) - 1
    while row < len(begins) and filled + 64 <= len(found) and work < WORK_PER_CALL:
        if partner >= ends[row] or partners >= for_each_row:
            row, partners = row + 1, 0
            partner = begins[min(row, len(begins) - 1)]
            continue
        w, own_word, own_bit = partner >> 6, row >> 6, np.uint64(row & 63)
        in_range = (ALL << np.uint64(partner & 63)) & (ALL >> np.uint64(max(0, 64 * w + 64 - ends[row])))
        for k in range(len(seldom)):
            seldom[k] = in_range
        for j in range(len(known)):
            work += len(planes) + len(seldom)
            if known[j, own_word] >> own_bit & ONE:
                differs = EMPTY
                for p in range(len(planes)):
                    differs |= planes[p, j, w] ^ (ALL if planes[p, j, own_word] >> own_bit & ONE else EMPTY)
                agrees = ~(differs & known[j, w])
                for k in range(last, 0, -1):
                    seldom[k] = seldom[k] & agrees | seldom[k - 1]
                seldom[0] &= agrees
                if not seldom[last]:
                    break
        left = seldom[last]
        while left and partners < for_each_row:
            found[filled, 0], found[filled, 1] = row, 64 * w + lowest_bit(left)
            filled, partners, left = filled + 1, partners + 1, left & (left - ONE)
        partner, work = 64 * w + 64, work + 4
    place[0], place[1], place[2] = row, partner, partners
    return filled
