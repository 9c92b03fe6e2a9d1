"""Branch and bound on bit sets, for covers with dense rows and few chosen columns.

A node holds the rows that are still to be hit. It takes the most useful column of its shortest row in a child, and
then goes on without that column, so no cover is met twice. Two cheap bounds prune (`_packing`, `_coverage`), and the
last three columns are found without nodes (`_last_three`). All arithmetic is in integers.

Rows lie end to end in flat arrays. `wide` is their number of words, or None for one word: numba compiles that case
on its own, without the loops over words. Work is counted in units of roughly a nanosecond.
"""

from typing import NamedTuple

import numpy as np

from optteach.cover.problem import Integers, Words
from optteach.jit import inner, kernel, lowest_bit, popcount

U = np.uint64
NONE, ONE, ALL, LOW_BYTES = U(0), U(1), U(2**64 - 1), U(0x0101010101010101)
FOUND, PAUSED, DONE = range(3)
NO_COVER = 2**62
"""A weight above that of any cover."""
MAX_STACK_WORDS = 2**27
SLICE = 30_000_000
"""The work after which a kernel returns to Python, which watches the clock."""
SHALLOW = 12
"""Up to this many columns in a cover, this search usually beats one with a strong bound."""

COUNT, SPENT, COUNTED = range(3)


class Stack(NamedTuple):
    """A search that can be resumed. The first five arrays have a row for each depth."""

    rows: Words
    allowed: Words
    chosen: Words
    gains: Integers
    """How many of the node's rows each column hits."""
    tally: Integers
    """The number of rows, the weight chosen, and the number of rows when `gains` was counted."""
    depth: Integers
    found: Words
    spare: Words
    ranking: Integers


def wide(words: int) -> int | None:
    """The argument `wide` for rows of this many words."""
    return None if words == 1 else words


@inner
def _width(wide: int | None) -> int:
    return 1 if wide is None else wide


@inner
def _bit(column: int) -> np.uint64:
    return ONE << U(column & 63)


@inner
def _weigh(mask: Words, weights: Integers) -> int:
    total = 0
    for w in range(len(mask)):
        word = mask[w]
        while word:
            total += weights[U(64 * w + lowest_bit(word))]
            word &= word - ONE
    return total


@inner
def _missed(rows: Words, count: int, taken: Words, out: Words, wide: int | None) -> int:
    """Copy the rows that have no taken column, in order. `out` may be `rows`."""
    width, kept, first = _width(wide), 0, taken[0]
    for i in range(count):
        hit = NONE
        for w in range(width):
            word = rows[U(i * width + w)]
            out[U(kept * width + w)] = word
            hit |= word & (taken[w] if w else first)
        kept += hit == NONE
    return kept


@inner
def _size(rows: Words, i: int, allowed: Words, wide: int | None) -> int:
    width, size = _width(wide), 0
    for w in range(width):
        size += popcount(rows[U(i * width + w)] & allowed[w])
    return size


@inner
def _shortest(rows: Words, count: int, allowed: Words, wide: int | None) -> tuple[int, int]:
    """The fewest allowed columns in a row, and the first such row."""
    best = NO_COVER
    for i in range(count):
        best = min(best, _size(rows, i, allowed, wide) << 32 | i)
    return best >> 32, best & 0xFFFFFFFF


@inner
def _forced(rows: Words, count: int, allowed: Words, out: Words, wide: int | None) -> None:
    """The columns that are the only ones left in some row. Every cover has them."""
    width = _width(wide)
    for w in range(width):
        out[w] = NONE
    if wide is None:
        only, within = NONE, allowed[0]
        for i in range(count):
            word = rows[i] & within
            only |= NONE if word & (word - ONE) else word
        out[0] = only
    else:
        for i in range(count):
            if _size(rows, i, allowed, wide) == 1:
                for w in range(width):
                    out[w] |= rows[U(i * width + w)] & allowed[w]


@inner
def _count_gains(rows: Words, count: int, gains: Integers, wide: int | None) -> None:
    """Count each column's rows, eight columns to an addition: each byte of `lanes` is one counter."""
    width = _width(wide)
    for j in range(64 * width):
        gains[j] = 0
    for start in range(0, count, 240):
        for w in range(width):
            for shift in range(8):
                lanes = NONE
                for i in range(min(240, count - start)):
                    lanes += rows[U((start + i) * width + w)] >> U(shift) & LOW_BYTES
                for lane in range(8):
                    gains[U(64 * w + 8 * lane + shift)] += np.int64(lanes >> U(8 * lane) & U(255))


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
        useful = NONE
        for j in range(64):
            useful |= U(gains[U(64 * w + j)] >= least) << U(j)
        allowed[w] &= useful
    return slack


@inner
def _packing(
    rows: Words, count: int, allowed: Words, shortest: int, weights: Integers, used: Words, wide: int | None
) -> int:
    """Rows that share no column need a column each. Returns the weight of those; `used` gets the rows' columns."""
    width, total = _width(wide), 0
    for w in range(width):
        used[w] = NONE
    for longest in (shortest, shortest + 1, NO_COVER):
        for i in range(count):
            if (_size(rows, i, used, wide) == 0) & (_size(rows, i, allowed, wide) <= longest):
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
def _affordable(allowed: Words, weights: Integers, left: int, exempt: Words) -> int:
    """Disallow the columns outside `exempt` that weigh more than `left`. Returns the least weight of the others."""
    lightest = NO_COVER
    for w in range(len(allowed)):
        word = allowed[w] & ~exempt[w]
        while word:
            j = 64 * w + lowest_bit(word)
            word &= word - ONE
            if weights[U(j)] > left:
                allowed[w] &= ~_bit(j)
            else:
                lightest = min(lightest, weights[U(j)])
    return lightest


@inner
def _best_column(mask: Words, allowed: Words, gains: Integers, weights: Integers) -> int:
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
def _last_three(
    rows: Words, count: int, allowed: Words, first: int, found: Words, spare: Words, wide: int | None
) -> tuple[bool, int]:
    """Add to `found` at most three columns that hit all rows, if there are such. Also returns the work done.

    One is in row `first`, the next in a row which that one misses, and the third in every row that both miss. The
    first 64 rows are transposed, so eight of those last rows are met without a branch; few pairs survive them.
    """
    width, sampled, work = _width(wide), min(count, 64), 300 * _width(wide)
    columns, sample = spare[: 64 * width], spare[64 * width : 129 * width]
    untried, open_ = spare[129 * width : 130 * width], spare[130 * width : 131 * width]
    for w in range(width):
        untried[w] = allowed[w]
        for i in range(65):
            sample[U(i * width + w)] = rows[U(i * width + w)] if i < sampled else ALL
        for i in range(64):
            columns[U(64 * w + i)] = sample[U(i * width + w)]
        _transpose(columns[64 * w :])
    for wa in range(width):
        firsts = rows[U(first * width + wa)] & allowed[wa]
        while firsts:
            a = 64 * wa + lowest_bit(firsts)
            firsts &= firsts - ONE
            after_a = rest = ~columns[U(a)]
            best = NO_COVER
            while rest:
                best = min(best, _size(sample, lowest_bit(rest), untried, wide) << 32 | lowest_bit(rest))
                rest &= rest - ONE
            second = best & 0xFFFFFFFF
            if not after_a:
                while second < count and rows[U(second * width + wa)] & _bit(a):
                    second += 1
                if second == count:
                    found[wa] |= _bit(a)
                    return True, work
            untried[wa] &= ~_bit(a)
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
                            hit = rows[U(i * width + wa)] & _bit(a) | rows[U(i * width + wb)] & _bit(b)
                            thirds &= ALL if hit else rows[U(i * width + w)]
                            i += 1
                            work += 1
                        if thirds:
                            found[wa] |= _bit(a)
                            found[wb] |= _bit(b)
                            found[w] |= _bit(lowest_bit(thirds))
                            return True, work
                    open_[wb] &= ~_bit(b)
    return False, work


@kernel
def new_stack(rows: Words, count: int, levels: int, wide: int | None) -> Stack:
    """A search at its root, with room to choose `levels` columns."""
    width = _width(wide)
    stack = Stack(
        np.empty((levels + 1, count * width), U),
        np.empty((levels + 1, width), U),
        np.empty((levels + 1, width), U),
        np.empty((levels + 1, 64 * width), np.int64),
        np.empty((levels + 1, 3), np.int64),
        np.empty(1, np.int64),
        np.empty(width, U),
        np.empty(131 * width, U),
        np.empty(64 * width, np.int64),
    )
    for w in range(width):
        stack.allowed[0, w] = stack.chosen[0, w] = NONE
        for i in range(count):
            stack.rows[0, U(i * width + w)] = rows[U(i * width + w)]
            stack.allowed[0, w] |= rows[U(i * width + w)]
    stack.tally[0, COUNT], stack.tally[0, SPENT], stack.tally[0, COUNTED], stack.depth[0] = count, 0, 0, 0
    return stack


@kernel
def advance(
    stack: Stack, weights: Integers, unit: bool, limit: int, listing: bool, work: int, wide: int | None
) -> tuple[int, int]:
    """Search on for a cover that weighs at most `limit`. Returns FOUND, PAUSED or DONE, and the work left.

    `limit` may fall between calls, and must fall below a found cover's weight unless `listing`. A listing meets every
    irredundant cover within the limit once. `unit` says that all weights are 1.
    """
    width, depth, mask = _width(wide), stack.depth[0], stack.spare[: _width(wide)]
    while depth >= 0 and work > 0:
        rows, allowed, chosen = stack.rows[depth], stack.allowed[depth], stack.chosen[depth]
        gains, tally = stack.gains[depth], stack.tally[depth]
        count, left = tally[COUNT], limit - tally[SPENT]
        work -= (50 + 2 * count) * width
        for w in range(width):
            stack.found[w], mask[w] = chosen[w], NONE
        if count == 0 and left >= 0:
            stack.depth[0] = depth - 1
            return FOUND, work
        picks = left
        if not unit and left >= 0:
            lightest = _affordable(allowed, weights, left, mask)
            picks = left // lightest if lightest else count
        picks = min(picks, count, 64 * width)
        shortest, first = _shortest(rows, count, allowed, wide)
        if picks <= 0 or shortest == 0:
            depth -= 1
            continue
        if shortest == 1:
            _forced(rows, count, allowed, mask, wide)
            for w in range(width):
                chosen[w] |= mask[w]
                allowed[w] &= ~mask[w]
            tally[COUNT] = _missed(rows, count, mask, rows, wide)
            tally[SPENT] += _weigh(mask, weights)
            continue
        finish = unit and left == 3 and not listing
        if not (finish and count > 64 * width):
            free = _size(allowed, np.int64(0), allowed, wide)
            if not unit or free >= left * shortest:
                needed = _packing(rows, count, allowed, shortest, weights, mask, wide)
                work -= 2 * count * width
                if needed > left:
                    depth -= 1
                    continue
                if not unit or needed == left:
                    _affordable(allowed, weights, left - needed, mask)
            if tally[COUNTED] != count:
                _count_gains(rows, count, gains, wide)
                tally[COUNTED] = count
                work -= (80 + count) * width
            slack = _coverage(gains, allowed, count, picks, stack.ranking)
            work -= free * (3 + picks // 8)
            if slack < 0:
                depth -= 1
                continue
            if _size(allowed, np.int64(0), allowed, wide) < free:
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
        column = _best_column(rows[first * width :], allowed, gains, weights)
        allowed[column >> 6] &= ~_bit(column)
        depth += 1
        for w in range(width):
            mask[w] = _bit(column) if w == column >> 6 else NONE
            stack.allowed[depth, w], stack.chosen[depth, w] = allowed[w], chosen[w] | mask[w]
        stack.tally[depth, COUNT] = _missed(rows, count, mask, stack.rows[depth], wide)
        stack.tally[depth, SPENT], stack.tally[depth, COUNTED] = tally[SPENT] + weights[column], 0
    stack.depth[0] = depth
    return (DONE if depth < 0 else PAUSED), work


@inner
def _shortest_first(rows: Words, count: int, out: Words, starts: Integers, every: Words, wide: int | None) -> int:
    """Sort rows by size into `out`, without those that contain one of the shortest: hitting that one hits them."""
    width = _width(wide)
    for size in range(64 * width + 2):
        starts[size] = 0
    for i in range(count):
        starts[U(_size(rows, i, every, wide) + 1)] += 1
    for size in range(64 * width):
        starts[size + 1] += starts[size]
    for i in range(count):
        size = _size(rows, i, every, wide)
        for w in range(width):
            out[U(starts[U(size)] * width + w)] = rows[U(i * width + w)]
        starts[U(size)] += 1
    for short in range(48):
        if short >= count or _size(out, short, every, wide) > 4:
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
    """Add the best column of the first row that is not hit to `best`, until all are. Spoils `rows`; returns the work."""
    width, work = _width(wide), 0
    while count and work < 50_000_000:
        work += 2 * (count + 100) * width
        _count_gains(rows, count, gains, wide)
        column = _best_column(rows, every, gains, weights)
        best[column >> 6] |= _bit(column)
        count = _missed(rows, count, best, rows, wide)
    for i in range(count):  # a huge cover is finished with the last counts
        if _size(rows, i, best, wide) == 0:
            column = _best_column(rows[i * width :], every, gains, weights)
            best[column >> 6] |= _bit(column)
    return work


@inner
def _differences(planes: Words, known: Words, ranks: Integers, target: int, out: Words, wide: int | None) -> int:
    """A row for each rival of the target, with the columns that tell it from the target. Returns how many."""
    width = _width(wide)
    count = planes.shape[1] // width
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


@kernel
def attempt(
    planes: Words,
    known: Words,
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
    and looks for none above `at_most`. An empty `known` or `ranks` stands for all cells, or all rivals.
    """
    width, size, used = _width(wide), planes.shape[1], 0
    masks, buffers, gains = np.empty((3, width), U), np.empty((3, size), U), np.empty(64 * width + 2, np.int64)
    every, forced, mask = masks[0], masks[1], masks[2]
    rows, rest, ordered = buffers[0], buffers[1], buffers[2]
    for w in range(width):
        every[w] = ALL
    for t in range(len(targets)):
        if used > SLICE:
            return t
        used += 200 + 3 * size
        best, rivals = sets[t], _differences(planes, known, ranks, targets[t], rows, wide)
        _forced(rows, rivals, every, forced, wide)
        count = _shortest_first(rest, _missed(rows, rivals, forced, rest, wide), ordered, gains, every, wide)
        shortest = _size(ordered, np.int64(0), every, wide) if count else 1
        if shortest == 0:
            bounds[t, 0] = bounds[t, 1] = NO_COVER
            continue
        base = _weigh(forced, weights)
        lower = base + _packing(ordered, count, every, shortest, weights, mask, wide)
        for w in range(width):
            best[w] = forced[w]
        used += _greedy(rest, _missed(ordered, count, forced, rest, wide), weights, every, gains, best, wide)
        upper = _weigh(best, weights)
        levels = upper - base if unit else min(count, len(weights))
        left = work if unit and levels <= SHALLOW else work >> 5
        if upper > max(lower, enough) and lower <= at_most and levels * (count + 64) * width < MAX_STACK_WORDS:
            stack = new_stack(ordered, count, levels, wide)
            status, used = FOUND, used + left
            while status == FOUND and upper > max(lower, enough):
                limit = min(upper - 1, at_most)
                status, left = advance(stack, weights, unit, limit - base, np.bool_(False), left, wide)
                if status == DONE:
                    lower = limit + 1
                elif status == FOUND:
                    for w in range(width):
                        best[w] = stack.found[w] | forced[w]
                    upper = _weigh(best, weights)
            used -= left
        if _shortest(rows, rivals, best, wide)[0] == 0:
            raise AssertionError("a teaching set leaves a rival")
        bounds[t, 0], bounds[t, 1] = lower, upper
    return len(targets)
