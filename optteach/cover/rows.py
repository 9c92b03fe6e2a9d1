"""Compiled operations on rows of bits.

Rows lie end to end in flat arrays. `wide` is their number of words, or None for one word: numba compiles that case
on its own, without the loops over words. Indices are unsigned, which spares a test for negative ones.
"""

import numpy as np

from optteach.cover.problem import Integers, Words
from optteach.jit import inner, integer, lowest_bit, popcount

U = np.uint64
EMPTY, ONE, ALL, LOW_BYTES = U(0), U(1), U(2**64 - 1), U(0x0101010101010101)
NO_COVER = 2**62
"""A weight above that of any cover."""

FOUND, PAUSED, DONE = range(3)
"""Why a tree search returns."""
SLICE = 30_000_000
"""The work after which a kernel returns to Python, which watches the clock. A unit is roughly a nanosecond."""


def wide_for(words: int) -> int | None:
    """The argument `wide` for rows of this many words."""
    return None if words == 1 else words


@inner
def width_of(wide: int | None) -> int:
    return 1 if wide is None else wide


@inner
def bit(column: int) -> np.uint64:
    return ONE << U(column & 63)


@inner
def weigh(mask: Words, weights: Integers) -> int:
    total = 0
    for w in range(len(mask)):
        word = mask[w]
        while word:
            total += weights[U(64 * w + lowest_bit(word))]
            word &= word - ONE
    return total


@inner
def copy_missed(rows: Words, count: int, taken: Words, out: Words, wide: int | None) -> int:
    """Copy the rows that have no taken column, in order. `out` may be `rows`."""
    width, kept, first = width_of(wide), 0, taken[0]
    for i in range(count):
        hit = EMPTY
        for w in range(width):
            word = rows[U(i * width + w)]
            out[U(kept * width + w)] = word
            hit |= word & (taken[w] if w else first)
        kept += hit == EMPTY
    return kept


@inner
def size_of(rows: Words, i: int, allowed: Words, wide: int | None) -> int:
    width, size = width_of(wide), 0
    for w in range(width):
        size += popcount(rows[U(i * width + w)] & allowed[w])
    return size


@inner
def shortest_row(rows: Words, count: int, allowed: Words, wide: int | None) -> tuple[int, int]:
    """The fewest allowed columns in a row, and the first such row."""
    best = NO_COVER
    for i in range(count):
        best = min(best, size_of(rows, i, allowed, wide) << 32 | i)
    return best >> 32, best & 0xFFFFFFFF


@inner
def forced_columns(rows: Words, count: int, allowed: Words, out: Words, wide: int | None) -> None:
    """The columns that are the only ones left in some row. Every cover has them."""
    width = width_of(wide)
    for w in range(width):
        out[w] = EMPTY
    if wide is None:
        only, within = EMPTY, allowed[0]
        for i in range(count):
            word = rows[i] & within
            only |= EMPTY if word & (word - ONE) else word
        out[0] = only
    else:
        for i in range(count):
            if size_of(rows, i, allowed, wide) == 1:
                for w in range(width):
                    out[w] |= rows[U(i * width + w)] & allowed[w]


@inner
def count_gains(rows: Words, count: int, gains: Integers, wide: int | None) -> None:
    """Count each column's rows, eight columns to an addition: each byte of `lanes` is one counter."""
    width = width_of(wide)
    for j in range(64 * width):
        gains[j] = 0
    for start in range(0, count, 240):
        for w in range(width):
            for shift in range(8):
                lanes = EMPTY
                for i in range(min(240, count - start)):
                    lanes += rows[U((start + i) * width + w)] >> U(shift) & LOW_BYTES
                for lane in range(8):
                    gains[U(64 * w + 8 * lane + shift)] += integer(lanes >> U(8 * lane) & U(255))


@inner
def packing(
    rows: Words, count: int, allowed: Words, shortest: int, weights: Integers, used: Words, wide: int | None
) -> int:
    """Rows that share no column need a column each. Returns the weight of those; `used` gets the rows' columns."""
    width, total = width_of(wide), 0
    for w in range(width):
        used[w] = EMPTY
    for longest in (shortest, shortest + 1, NO_COVER):
        for i in range(count):
            if (size_of(rows, i, used, wide) == 0) & (size_of(rows, i, allowed, wide) <= longest):
                lightest = NO_COVER
                for w in range(width):
                    word = rows[U(i * width + w)] & allowed[w]
                    used[w] |= word
                    while word:
                        lightest = min(lightest, weights[U(64 * w + lowest_bit(word))])
                        word &= word - ONE
                total = min(total + lightest, NO_COVER - 1)
    return total


@inner
def best_column(mask: Words, allowed: Words, gains: Integers, weights: Integers) -> int:
    """The allowed column of a mask with the most rows for its weight."""
    best, best_gain, best_weight = 0, -1.0, 1.0
    for w in range(len(allowed)):
        word = mask[w] & allowed[w]
        while word:
            j = 64 * w + lowest_bit(word)
            word &= word - ONE
            gain, weight = float(gains[U(j)]), weights[U(j)] + 1e-9
            if gain * best_weight > best_gain * weight:
                best, best_gain, best_weight = j, gain, weight
    return best
