"""The kernel that loops over targets. Real tables have small teaching sets, so the cost of each start decides."""

import numpy as np

from optteach.cover.bitset import MAX_STACK_WORDS, SHALLOW, advance, new_stack
from optteach.cover.neighbours import near_rivals
from optteach.cover.problem import Integers, Words
from optteach.cover.rows import (
    ALL,
    DONE,
    FOUND,
    NO_COVER,
    NONE,
    SLICE,
    U,
    best_column,
    bit,
    copy_missed,
    count_gains,
    forced_columns,
    packing,
    shortest_row,
    size_of,
    weigh,
    width_of,
)
from optteach.jit import ZERO, inner, kernel

NO_WORDS, NO_RANKS = np.empty(0, np.uint64), np.empty(0, np.int64)
SAMPLE = 240
"""The shortest rows, this many for each word of a row, are enough to guide the first bounds."""


@inner
def _differences(planes: Words, known: Words, ranks: Integers, target: int, out: Words, wide: int | None) -> int:
    """A row for each rival of the target, with the columns that tell it from the target. Returns how many."""
    width = width_of(wide)
    count = len(planes[0]) // width
    for w in range(width):
        for p in range(len(planes)):
            plane, own, earlier = planes[p], planes[p, target * width + w], ALL if p else NONE
            for i in range(count):
                out[U(i * width + w)] = out[U(i * width + w)] & earlier | plane[U(i * width + w)] ^ own
        if len(known):
            own = known[target * width + w]
            for i in range(count):
                out[U(i * width + w)] &= known[U(i * width + w)] & own
    if len(ranks) == 0:
        for w in range(width):
            out[target * width + w] = out[(count - 1) * width + w]
        return count - 1
    kept, rank = 0, ranks[target]
    for i in range(count):
        for w in range(width):
            out[U(kept * width + w)] = out[U(i * width + w)]
        kept += (ranks[i] <= rank) & (i != target)
    return kept


@inner
def _shortest_first(rows: Words, count: int, out: Words, starts: Integers, every: Words, wide: int | None) -> int:
    """Sort rows by size into `out`, without those that contain one of the shortest: hitting that one hits them."""
    width = width_of(wide)
    for size in range(64 * width + 2):
        starts[size] = 0
    for i in range(count):
        starts[U(size_of(rows, i, every, wide) + 1)] += 1
    for size in range(64 * width):
        starts[size + 1] += starts[size]
    for i in range(count):
        size = size_of(rows, i, every, wide)
        for w in range(width):
            out[U(starts[U(size)] * width + w)] = rows[U(i * width + w)]
        starts[U(size)] += 1
    for short in range(48):
        if short >= count or size_of(out, short, every, wide) > 4:
            break
        kept = short + 1
        for i in range(short + 1, count):
            lacks = NONE
            for w in range(width):
                word = out[U(i * width + w)]
                out[U(kept * width + w)] = word
                lacks |= out[U(short * width + w)] & ~word
            kept += lacks != NONE
        count = kept
    return count


@inner
def _greedy(
    rows: Words, count: int, weights: Integers, every: Words, gains: Integers, best: Words, wide: int | None
) -> int:
    """Add the best column of the first row that is not hit to `best`, until all are. Spoils `rows`.

    Returns the work.
    """
    width, work = width_of(wide), 0
    while count and work < 50_000_000:
        work += 2 * (count + 100) * width
        count_gains(rows, min(count, SAMPLE * width), gains, wide)
        column = best_column(rows, every, gains, weights)
        best[column >> 6] |= bit(column)
        count = copy_missed(rows, count, best, rows, wide)
    for i in range(count):  # a huge cover is finished with the last counts
        if size_of(rows, i, best, wide) == 0:
            column = best_column(rows[i * width :], every, gains, weights)
            best[column >> 6] |= bit(column)
    return work


@kernel
def attempt(
    planes: Words,
    known: Words,
    index: Words,
    ranks: Integers,
    targets: Integers,
    weights: Integers,
    unit: bool,
    enough: int,
    at_most: int,
    work: int,
    bounds: Integers,
    sets: Words,
    wide: int | None,
) -> int:
    """Solve targets of a packed table: forced columns, a greedy cover, then some search. Most covers end here.

    Each target gets up to `work`, and no more are begun once `SLICE` is used. Returns how many were tried, with their
    two `bounds` (NO_COVER if there is none) and best `sets`. The search stops at a cover that weighs at most `enough`,
    and looks for none above `at_most`. `known`, `index` and `ranks` are empty for a table that has none.
    """
    width, size, used, digits = width_of(wide), planes.shape[1], 0, 1
    while len(weights) >> digits:
        digits += 1
    masks, buffers, gains = np.empty((3, width), U), np.empty((3, size), U), np.empty(64 * width + 2, np.int64)
    every, forced, mask = masks[0], masks[1], masks[2]
    rows, rest, ordered = buffers[0], buffers[1], buffers[2]
    for w in range(width):
        every[w] = ALL
    for t in range(len(targets)):
        if used > SLICE:
            return t
        best, rivals = sets[t], -1
        if len(index):
            rivals = near_rivals(planes, known, index, ranks, targets[t], forced, rows, wide)
        if rivals < 0:
            rivals = _differences(planes, known, ranks, targets[t], rows, wide)
        used += 2000 + 3 * rivals * width
        forced_columns(rows, rivals, every, forced, wide)
        count = _shortest_first(rest, copy_missed(rows, rivals, forced, rest, wide), ordered, gains, every, wide)
        shortest = size_of(ordered, ZERO, every, wide) if count else 1
        if shortest == 0:
            bounds[t, 0] = bounds[t, 1] = NO_COVER
            continue
        base = weigh(forced, weights)
        lower = base + packing(ordered, min(count, SAMPLE * width), every, shortest, weights, mask, wide)
        for w in range(width):
            best[w] = forced[w]
        used += _greedy(rest, copy_missed(ordered, count, forced, rest, wide), weights, every, gains, best, wide)
        upper = weigh(best, weights)
        picks = size_of(best, ZERO, every, wide) - size_of(forced, ZERO, every, wide)
        levels = picks if unit else min(count, len(weights))
        left = work if picks * digits <= SHALLOW else work >> 8
        if upper > max(lower, enough) and lower <= at_most and levels * (count + 64) * width < MAX_STACK_WORDS:
            stack = new_stack(ordered, count, levels, wide)
            status, used = FOUND, used + left
            while status == FOUND and upper > max(lower, enough):
                limit = min(upper - 1, at_most)
                status, left = advance(stack, weights, unit, limit - base, bool(ZERO), left, wide)
                if status == DONE:
                    lower = limit + 1
                elif status == FOUND:
                    for w in range(width):
                        best[w] = stack.found[w] | forced[w]
                    upper = weigh(best, weights)
            used -= left
        if shortest_row(rows, rivals, best, wide)[0] == 0:
            raise AssertionError("a teaching set leaves a rival")
        bounds[t, 0], bounds[t, 1] = lower, upper
    return len(targets)
