"""The VC dimension: the most examples on which a binary class has every labelling.

For each size in turn, a depth-first search chooses examples in a fixed order. Those chosen cut the rows into cells,
one for each labelling. If `r` more are to come after an example, each half into which it cuts each cell needs `2^r`
rows, one for each labelling of those. An example that fails this test cannot stand anywhere in the set, since the
order of a set is free, so it is dropped from the whole branch. Equal and opposite columns count once: no set with
both is shattered, and either can replace the other.

A search that takes long also uses the class's symmetries. If a set is shattered, so is the one among its images that
comes first in the order of the search, and each beginning of that one comes first among its own images. So a branch
is left as soon as some symmetry maps the examples chosen to an earlier set.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from optteach.dimensions.allowed import listed_columns
from optteach.dimensions.symmetry import Flags, Numbers, products, symmetries
from optteach.dimensions.witnesses import VCDimension, counted_class
from optteach.jit import inner, kernel, lowest_bit, popcount
from optteach.model.bits import pack
from optteach.model.budget import Budget, Stopped
from optteach.model.errors import InputError
from optteach.model.instance import Instance

WORK_PER_CALL = 5_000_000
PLAIN_CALLS = 4
"""After this many calls for one size, looking for symmetries is worth its time."""
MAX_IMAGES = 4_000_000
_FOUND, _NONE, _PAUSED = range(3)


def vc_dimension(instance: Instance, time_limit: Budget) -> VCDimension:
    """The measure `vcd`, with a largest shattered set."""
    cls = counted_class(instance, "vcd")
    listed = listed_columns(instance)
    for j in np.flatnonzero((cls.codes.max(axis=0) > 1) & listed):
        raise InputError(f"vcd needs a binary class, and example {cls.examples[j]!r} has more than two labels")
    flags = (cls.codes != cls.codes[0]) & listed
    columns = _useful_columns(flags)
    flags = flags.take(columns, axis=1)
    rows, images = pack(flags).view(np.int64), cache(partial(_images, flags, time_limit))
    best: list[int] = []
    upper, stopped = min(len(columns), cls.size.bit_length() - 1), None
    try:
        while len(best) < upper:
            found = _shattered(rows, len(columns), len(best) + 1, images, time_limit)
            best, upper = (found, upper) if found else (best, len(best))
    except Stopped as stop:
        stopped = str(stop)
    shattered = tuple(cls.examples[j] for j in sorted(columns[i] for i in best))
    return VCDimension(
        measure="vcd", lower=len(best), upper=upper, stopped=stopped, instance=instance, shattered=shattered
    )


def _useful_columns(flags: Flags) -> list[int]:
    """One of each column that is not constant, the most even first. The first row is all false."""
    ones = flags.sum(axis=0)
    packed = np.ascontiguousarray(np.packbits(flags, axis=0).T)
    first: dict[bytes, int] = {}
    for j in np.argsort(abs(2 * ones - len(flags)), kind="stable").tolist():
        if ones[j]:
            first.setdefault(packed[j].tobytes(), j)
    return list(first.values())


def _images(flags: Flags, budget: Budget) -> Numbers:
    """Where some symmetries send each column: so many that trying all costs about as much as a step of the search."""
    moves = [g.columns for g in symmetries(flags.astype(np.int32), budget)]
    return products(moves, flags.shape[1], min(len(flags) // 4 + 1000, MAX_IMAGES // flags.shape[1]))[1:]


def _shattered(
    rows: Numbers, columns: int, size: int, images: Callable[[], Numbers], budget: Budget
) -> list[int] | None:
    """A shattered set of this size, if there is one."""
    order, cuts = np.arange(len(rows)), np.zeros(2**size + 1, np.int64)
    cuts[-1] = len(rows)
    candidates = np.zeros((size, rows.shape[1]), np.int64)
    candidates[0] = pack(np.ones(columns, np.bool_)).view(np.int64)
    chosen, counters = np.zeros(size, np.int64), np.zeros((size, 2), np.int64)
    level, calls = -1, 0
    while True:
        budget.check()
        known = images() if calls >= PLAIN_CALLS else np.empty((0, columns), np.int64)
        outcome, level = _search(rows, order, cuts, candidates, chosen, counters, known, level, WORK_PER_CALL)
        calls += 1
        if outcome != _PAUSED:
            return chosen.tolist() if outcome == _FOUND else None


@kernel
def _search(
    rows: Numbers,
    order: Numbers,
    cuts: Numbers,
    candidates: Numbers,
    chosen: Numbers,
    counters: Numbers,
    images: Numbers,
    level: int,
    work: int,
) -> tuple[int, int]:
    """Go on for some work from a level, or begin if that is -1.

    With `level` examples chosen, cell `i` is the slice of `order` between cuts `i * step` and `(i + 1) * step`, where
    `step` is `2^(size - level)`. Deeper levels only shuffle rows within a cell, so one `order` serves them all.
    """
    size, words = candidates.shape
    fresh = level < 0
    level = max(level, 0)
    while fresh or work > 0:
        if fresh:
            _drop_uneven(rows, order, cuts, candidates[level], size - level, counters)
        left, x = 0, 0
        for w in range(words - 1, -1, -1):
            if candidates[level, w]:
                left, x = left + popcount(candidates[level, w]), 64 * w + lowest_bit(candidates[level, w])
        fresh = left >= size - level
        if not fresh:
            if level == 0:
                return _NONE, level
            level -= 1
            continue
        chosen[level] = x
        if level + 1 == size:
            return _FOUND, level
        candidates[level, x >> 6] ^= 1 << (x & 63)
        work -= len(images)
        if _has_earlier_image(chosen, level + 1, images):
            fresh = False
            continue
        _cut(rows, order, cuts, 1 << size - level, x)
        level += 1
        for w in range(words):
            candidates[level, w] = candidates[level - 1, w]
        work -= len(order) * words
    return _PAUSED, level


@inner
def _has_earlier_image(chosen: Numbers, count: int, images: Numbers) -> bool:
    """Whether an image of the first `count` chosen, which ascend, is less than they are as an ascending list."""
    for image in images:
        last = -1
        for place in range(count):
            least = len(image)
            for i in range(count):
                least = min(least, image[chosen[i]] if image[chosen[i]] > last else least)
            if least < chosen[place]:
                return True
            if least > chosen[place]:
                break
            last = least
    return False


@inner
def _cut(rows: Numbers, order: Numbers, cuts: Numbers, step: int, x: int) -> None:
    """Cut each cell in two by an example."""
    for cell in range(0, len(cuts) - 1, step):
        middle = cuts[cell]
        for i in range(cuts[cell], cuts[cell + step]):
            row = order[i]
            order[i], order[middle] = order[middle], row
            middle += rows[row, x >> 6] >> (x & 63) & 1
        cuts[cell + step // 2] = middle


@inner
def _drop_uneven(
    rows: Numbers, order: Numbers, cuts: Numbers, candidates: Numbers, needed: int, counters: Numbers
) -> None:
    """Keep the examples that have `2^(needed - 1)` ones, and as many zeros, in every cell.

    Each word counts for 64 examples at once, in binary counters that overflow at that number.
    """
    step = 1 << needed
    for w in range(len(candidates)):
        kept, cell = candidates[w], 0
        while kept and cell < len(cuts) - 1:
            for digit in range(needed - 1):
                counters[digit, 0] = counters[digit, 1] = 0
            enough_ones = enough_zeros = 0
            for i in range(cuts[cell], cuts[cell + step]):
                one, zero = rows[order[i], w], ~rows[order[i], w]
                for digit in range(needed - 1):
                    one, counters[digit, 1] = one & counters[digit, 1], one ^ counters[digit, 1]
                    zero, counters[digit, 0] = zero & counters[digit, 0], zero ^ counters[digit, 0]
                enough_ones, enough_zeros = enough_ones | one, enough_zeros | zero
                if kept & enough_ones & enough_zeros == kept:
                    break
            kept &= enough_ones & enough_zeros
            cell += step
        candidates[w] = kept
