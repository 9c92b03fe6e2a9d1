"""Branch and bound on bit sets, for covers with dense rows and few chosen columns.

A node holds the rows that are still to be hit. It takes the most useful column of its shortest row in a child, and
then goes on without that column, so no cover is met twice. Two cheap bounds prune (`packing`, `_coverage`), and the
last three columns are found without nodes (`_last_three`). All bounds are in integers.
"""

from typing import NamedTuple

import numpy as np

from optteach.cover.problem import Integers, Words
from optteach.cover.rows import (
    ALL,
    DONE,
    EMPTY,
    FOUND,
    NO_COVER,
    ONE,
    PAUSED,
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
from optteach.jit import ZERO, inner, kernel, lowest_bit, popcount

MAX_STACK_WORDS = 2**27
SHALLOW = 80
"""While a cover's size times the bits of a column's number is at most this, trying covers beats a strong bound."""

COUNT, SPENT, COUNTED, FIRST = range(4)


class Stack(NamedTuple):
    """A search that can be resumed. The first five arrays have a row for each depth."""

    rows: Words
    allowed: Words
    chosen: Words
    gains: Integers
    """How many of the node's rows each column hits."""
    tally: Integers
    """The number of rows, the weight chosen, the number of rows when `gains` was counted, and the shortest row.

    That is -1 if unknown. A row that loses the column just tried stays the shortest, since no other loses more.
    """
    depth: Integers
    found: Words
    spare: Words
    ranking: Integers


@inner
def _coverage(gains: Integers, allowed: Words, count: int, picks: int, top: Integers) -> int:
    """By how many rows the `picks` best columns exceed `count`, if none overlapped. Below 0 there is no cover.

    A column that falls short of the last of those by more than this slack is in no cover, and is disallowed.
    """
    for i in range(picks):
        top[i] = 0
    for w in range(len(allowed)):
        word = allowed[w]
        while word:
            gain = gains[U(64 * w + lowest_bit(word))]
            word &= word - ONE
            if gain > top[U(picks - 1)]:
                for i in range(picks):
                    top[i], gain = max(top[i], gain), min(top[i], gain)
    slack = -count
    for i in range(picks):
        slack += top[i]
    least = max(1, top[U(picks - 1)] - slack)
    for w in range(len(allowed)):
        useful = EMPTY
        for j in range(64):
            useful |= U(gains[U(64 * w + j)] >= least) << U(j)
        allowed[w] &= useful
    return slack


@inner
def _affordable(allowed: Words, weights: Integers, left: int, exempt: Words) -> int:
    """Disallow the columns outside `exempt` that weigh more than `left`. Returns the least weight of the others."""
    lightest = NO_COVER
    for w in range(len(allowed)):
        word = allowed[w] & ~exempt[w]
        while word:
            j = 64 * w + lowest_bit(word)
            word &= word - ONE
            if weights[U(j)] > left:
                allowed[w] &= ~bit(j)
            else:
                lightest = min(lightest, weights[U(j)])
    return lightest


@inner
def _transpose(block: Words) -> None:
    """Transpose 64 × 64 bits in place, by swapping ever smaller squares."""
    half, low = 32, U(0xFFFFFFFF)
    for _ in range(6):
        for pair in range(32):
            i = (pair & -half) * 2 + (pair & (half - 1))
            swap = (block[U(i)] >> U(half) ^ block[U(i + half)]) & low
            block[U(i)] ^= swap << U(half)
            block[U(i + half)] ^= swap
        half >>= 1
        low ^= low << U(half)


@inner
def _tally(counters: Words, digits: int, which: np.uint64, down: np.uint64) -> None:
    """Add 1 to some of 64 counters, or subtract it if `down` is all ones. Word `d` holds bit `d` of each counter."""
    for d in range(digits):
        carry = which & (counters[U(d)] ^ down)
        counters[U(d)] ^= which
        which = carry


@inner
def _last_three(
    rows: Words, count: int, allowed: Words, first: int, found: Words, spare: Words, wide: int | None
) -> tuple[bool, int]:
    """Add to `found` at most three columns that hit all rows, if there are such. Also returns the work done.

    One is in row `first`, the next in a row which that one misses, and the third in every row that both miss. The
    first 64 rows are transposed, so eight of those last rows are met without a branch; few pairs survive them.
    `sizes` counts the untried columns of those 64 rows, to pick a short second row; any row would be correct.
    """
    width, sampled, work = width_of(wide), min(count, 64), 300 * width_of(wide)
    columns, sample = spare[: 64 * width], spare[64 * width : 129 * width]
    untried, open_ = spare[129 * width : 130 * width], spare[130 * width : 131 * width]
    for w in range(width):
        untried[w] = allowed[w]
        for i in range(65):
            sample[U(i * width + w)] = rows[U(i * width + w)] if i < sampled else ALL
        for i in range(64):
            columns[U(64 * w + i)] = sample[U(i * width + w)]
        _transpose(columns[64 * w :])
    digits = 7
    while 64 * width >> digits:
        digits += 1
    sizes = spare[131 * width :]
    for d in range(digits):
        sizes[d] = EMPTY
    for w in range(width):
        word = allowed[w]
        while word:
            _tally(sizes, digits, columns[U(64 * w + lowest_bit(word))], EMPTY)
            word &= word - ONE
    for wa in range(width):
        firsts = rows[U(first * width + wa)] & allowed[wa]
        while firsts:
            a = 64 * wa + lowest_bit(firsts)
            firsts &= firsts - ONE
            after_a = short = ~columns[U(a)]
            for d in range(digits):
                shorter = short & ~sizes[U(digits - 1 - d)]
                short = shorter if shorter else short
            _tally(sizes, digits, columns[U(a)], ALL)
            second = lowest_bit(short)
            if not after_a:
                second = sampled
                while second < count and rows[U(second * width + wa)] & bit(a):
                    second += 1
                if second == count:
                    found[wa] |= bit(a)
                    return True, work
            untried[wa] &= ~bit(a)
            for w in range(width):
                open_[w] = untried[w]
            for wb in range(width):
                seconds = rows[U(second * width + wb)] & untried[wb]
                work += (30 + 6 * popcount(seconds)) * width
                while seconds:
                    b = 64 * wb + lowest_bit(seconds)
                    seconds &= seconds - ONE
                    for w in range(width):
                        # `b` is still open, and survives just if the pair misses no row.
                        thirds, rest = open_[w], after_a & ~columns[U(b)]
                        for _ in range(8):
                            thirds &= sample[U(lowest_bit(rest) * width + w)]
                            rest &= rest - ONE
                        i = min(lowest_bit(rest), sampled)
                        while thirds and i < count:
                            hit = rows[U(i * width + wa)] & bit(a) | rows[U(i * width + wb)] & bit(b)
                            thirds &= ALL if hit else rows[U(i * width + w)]
                            i += 1
                            work += 1
                        if thirds:
                            found[wa] |= bit(a)
                            found[wb] |= bit(b)
                            found[w] |= bit(lowest_bit(thirds))
                            return True, work
                    open_[wb] &= ~bit(b)
    return False, work


@kernel
def new_stack(rows: Words, count: int, levels: int, wide: int | None) -> Stack:
    """A search at its root, with room to choose `levels` columns."""
    width = width_of(wide)
    stack = Stack(
        np.empty((levels + 1, count * width), U),
        np.empty((levels + 1, width), U),
        np.empty((levels + 1, width), U),
        np.empty((levels + 1, 64 * width), np.int64),
        np.empty((levels + 1, 4), np.int64),
        np.empty(1, np.int64),
        np.empty(width, U),
        np.empty(131 * width + 64, U),
        np.empty(64 * width, np.int64),
    )
    for w in range(width):
        stack.allowed[0, w] = stack.chosen[0, w] = EMPTY
        for i in range(count):
            stack.rows[0, U(i * width + w)] = rows[U(i * width + w)]
            stack.allowed[0, w] |= rows[U(i * width + w)]
    stack.tally[0, COUNT], stack.tally[0, SPENT], stack.tally[0, COUNTED], stack.depth[0] = count, 0, 0, 0
    stack.tally[0, FIRST] = -1
    return stack


@kernel
def advance(
    stack: Stack, weights: Integers, unit: bool, limit: int, listing: bool, work: int, wide: int | None
) -> tuple[int, int]:
    """Search on for a cover that weighs at most `limit`. Returns FOUND, PAUSED or DONE, and the work left.

    `limit` may fall between calls, and must fall below a found cover's weight unless `listing`. A listing meets every
    irredundant cover within the limit once. `unit` says that all weights are 1.
    """
    width, depth, mask = width_of(wide), stack.depth[0], stack.spare[: width_of(wide)]
    while depth >= 0 and work > 0:
        rows, allowed, chosen = stack.rows[depth], stack.allowed[depth], stack.chosen[depth]
        gains, tally = stack.gains[depth], stack.tally[depth]
        count, left = tally[COUNT], limit - tally[SPENT]
        work -= (50 + 2 * count) * width
        for w in range(width):
            stack.found[w], mask[w] = chosen[w], EMPTY
        if count == 0 and left >= 0:
            stack.depth[0] = depth - 1
            return FOUND, work
        picks = left
        if not unit and left >= 0:
            lightest = _affordable(allowed, weights, left, mask)
            picks = left // lightest if lightest else count
        picks = min(picks, count, 64 * width)
        first, tally[FIRST] = tally[FIRST], -1
        if first >= 0:
            shortest = size_of(rows, first, allowed, wide)
        else:
            shortest, first = shortest_row(rows, count, allowed, wide)
        if picks <= 0 or shortest == 0:
            depth -= 1
            continue
        if shortest == 1:
            forced_columns(rows, count, allowed, mask, wide)
            for w in range(width):
                chosen[w] |= mask[w]
                allowed[w] &= ~mask[w]
            tally[COUNT] = copy_missed(rows, count, mask, rows, wide)
            tally[SPENT] += weigh(mask, weights)
            continue
        finish = unit and left == 3 and not listing
        if not (finish and count > 64 * width):
            free = size_of(allowed, ZERO, allowed, wide)
            # The packing is worth its time only on short rows. They come first, and any subset gives a true bound.
            if not unit or free >= left * (shortest + max(0, shortest - 3)):
                packed = min(count, 4 * picks * picks)
                needed = packing(rows, packed, allowed, shortest, weights, mask, wide)
                work -= 2 * packed * width
                if needed > left:
                    depth -= 1
                    continue
                if not unit or needed == left:
                    _affordable(allowed, weights, left - needed, mask)
            if tally[COUNTED] != count:
                count_gains(rows, count, gains, wide)
                tally[COUNTED] = count
                work -= (80 + count) * width
            slack = _coverage(gains, allowed, count, picks, stack.ranking)
            work -= free * (3 + picks // 8)
            if slack < 0:
                depth -= 1
                continue
            if size_of(allowed, ZERO, allowed, wide) < free:
                continue
            finish = finish and 4 * slack > count
        if finish:
            done, used = _last_three(rows, count, allowed, first, stack.found, stack.spare, wide)
            work -= used
            if done:
                stack.depth[0] = depth
                return FOUND, work
            depth -= 1
            continue
        column = best_column(rows[first * width :], allowed, gains, weights)
        allowed[column >> 6] &= ~bit(column)
        tally[FIRST], stack.tally[depth + 1, FIRST] = first, -1
        depth += 1
        for w in range(width):
            mask[w] = bit(column) if w == column >> 6 else EMPTY
            stack.allowed[depth, w], stack.chosen[depth, w] = allowed[w], chosen[w] | mask[w]
        stack.tally[depth, COUNT] = copy_missed(rows, count, mask, stack.rows[depth], wide)
        stack.tally[depth, SPENT], stack.tally[depth, COUNTED] = tally[SPENT] + weights[column], 0
    stack.depth[0] = depth
    return (DONE if depth < 0 else PAUSED), work
