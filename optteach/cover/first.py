"""First bounds: forced columns, a greedy cover, then some search. Most covers end here, within one kernel."""

from typing import NamedTuple

import numpy as np

from optteach.cover.bitset import MAX_STACK_WORDS, SHALLOW, advance, new_stack
from optteach.cover.problem import Integers, Words
from optteach.cover.rows import (
    ALL,
    DONE,
    EMPTY,
    FOUND,
    NO_COVER,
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

SAMPLE = 240
"""The shortest rows, this many for each word of a row, are enough to guide the first bounds."""


class Goal(NamedTuple):
    """When a search may end."""

    work: int
    enough: int = 0
    """A cover that weighs no more need not be improved."""
    at_most: int = NO_COVER
    """A cover that weighs more is of no use."""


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
            lacks = EMPTY
            for w in range(width):
                word = out[U(i * width + w)]
                out[U(kept * width + w)] = word
                lacks |= out[U(short * width + w)] & ~word
            kept += lacks != EMPTY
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
def bound_rows(
    rows: Words, count: int, weights: Integers, unit: bool, goal: Goal, best: Words, wide: int | None
) -> tuple[int, int, int]:
    """Two bounds on the cover of the first `count` rows, NO_COVER if there is none, and the work done.

    `best` gets the best cover found, checked against every row. `unit` says that all weights are 1.
    """
    width, digits = width_of(wide), 1
    while len(weights) >> digits:
        digits += 1
    size = count * width
    scratch, gains = np.empty(2 * size + 3 * width, U), np.empty(64 * width + 2, np.int64)
    every, forced, mask = scratch[:width], scratch[width : 2 * width], scratch[2 * width : 3 * width]
    rest, ordered = scratch[3 * width : 3 * width + size], scratch[3 * width + size :]
    for w in range(width):
        every[w] = ALL
    used = 2000 + 3 * size
    forced_columns(rows, count, every, forced, wide)
    kept = _shortest_first(rest, copy_missed(rows, count, forced, rest, wide), ordered, gains, every, wide)
    shortest = size_of(ordered, ZERO, every, wide) if kept else 1
    if shortest == 0:
        return NO_COVER, NO_COVER, used
    base = weigh(forced, weights)
    lower = base + packing(ordered, min(kept, SAMPLE * width), every, shortest, weights, mask, wide)
    for w in range(width):
        best[w] = forced[w]
    used += _greedy(rest, copy_missed(ordered, kept, forced, rest, wide), weights, every, gains, best, wide)
    upper = weigh(best, weights)
    picks = size_of(best, ZERO, every, wide) - size_of(forced, ZERO, every, wide)
    levels = picks if unit else min(kept, len(weights))
    left = goal.work if picks * digits <= SHALLOW else goal.work >> 8
    undecided = upper > max(lower, goal.enough) and lower <= goal.at_most
    if undecided and levels * (kept + 64) * width < MAX_STACK_WORDS:
        stack = new_stack(ordered, kept, levels, wide)
        status, used = FOUND, used + left
        while status == FOUND and upper > max(lower, goal.enough):
            limit = min(upper - 1, goal.at_most)
            status, left = advance(stack, weights, unit, limit - base, bool(ZERO), left, wide)
            if status == DONE:
                lower = limit + 1
            elif status == FOUND:
                for w in range(width):
                    best[w] = stack.found[w] | forced[w]
                upper = weigh(best, weights)
        used -= left
    if shortest_row(rows, count, best, wide)[0] == 0:
        raise AssertionError("a cover misses a row")
    return lower, upper, used
