"""Reductions, which keep the least weight and at least one optimal cover.

- A column of weight 0 is taken: it can only help.
- The only column of a row is taken: every cover has it.
- A row that contains another is dropped: what hits the other hits it. Of equal rows the first stays.
- A column is dropped if another that weighs no more hits all its rows: swapping them spoils no cover. Of equal columns
  the first stays.
- Parts that share no column are solved apart: their weights add up.

Each rule can enable the others, so they repeat until none applies or `MAX_WORK` is used.
"""

from dataclasses import dataclass

import numpy as np

from optteach.cover.problem import Columns, Cover, Integers, Words, positions
from optteach.cover.rows import EMPTY, ONE, U, bit
from optteach.jit import inner, kernel, lowest_bit, popcount
from optteach.model.bits import pack, word_count

MAX_WORK = 200_000_000
"""Operations on words. Comparing all rows is quadratic, and must not delay a stop."""


@dataclass(frozen=True)
class Part:
    """An independent cover, and for each of its columns the position in the whole."""

    cover: Cover
    columns: list[int]


def reduce(cover: Cover) -> tuple[Columns, list[Part]]:
    """The columns to take, and the parts that are left of a feasible cover, smallest first."""
    weights = cover.each_weight()
    rank = {weight: i for i, weight in enumerate(sorted({0, *weights}))}  # the weights themselves may not fit a word
    ranks = np.array([rank[weight] for weight in weights], np.int64)
    rows, columns = cover.rows, transposed(cover.rows, cover.column_count)
    live_rows, live_columns = pack(np.ones(len(rows), np.bool_)), pack(np.ones(cover.column_count, np.bool_))
    taken, scratch = pack(ranks == 0), np.empty(max(len(live_rows), len(live_columns)), U)
    _apply_rules(rows, columns, ranks, live_rows, live_columns, taken, scratch)
    order, ends = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    count = _group_rows(rows, columns, live_rows, live_columns.copy(), order, ends)
    parts, renumbered = [], np.empty(cover.column_count, np.int64)
    for group in sorted(np.split(order, ends[:count])[:count], key=len):
        own_rows = rows[np.sort(group)] & live_columns
        own = positions(np.bitwise_or.reduce(own_rows))
        renumbered[own] = np.arange(len(own))
        narrow = np.zeros((len(group), word_count(len(own))), U)
        _renumber(own_rows, renumbered, narrow)
        own_weights = cover.weights and tuple(weights[j] for j in own.tolist())
        parts.append(Part(Cover(narrow, len(own), own_weights), own.tolist()))
    return tuple(positions(taken).tolist()), parts


def transposed(rows: Words, columns: int) -> Words:
    """The bit matrix with a row for each column."""
    out = np.zeros((columns, word_count(len(rows))), U)
    _transpose(rows, out)
    return out


@kernel
def _transpose(rows: Words, out: Words) -> None:
    for i in range(len(rows)):
        for w in range(rows.shape[1]):
            word = rows[i, w]
            while word:
                out[64 * w + lowest_bit(word), i >> 6] |= bit(i)
                word &= word - ONE


@kernel
def _renumber(rows: Words, renumbered: Integers, out: Words) -> None:
    for i in range(len(rows)):
        for w in range(rows.shape[1]):
            word = rows[i, w]
            while word:
                j = renumbered[64 * w + lowest_bit(word)]
                out[i, j >> 6] |= bit(j)
                word &= word - ONE


@inner
def _supersets(i: int, lines: Words, live: Words, crossing: Words, live_crossing: Words, out: Words) -> int:
    """The other live lines (rows, or columns) that have all live members of line `i`. Returns the work."""
    work = len(live) + len(live_crossing)
    for v in range(len(live)):
        out[v] = live[v]
    out[i >> 6] &= ~bit(i)
    for w in range(len(live_crossing)):
        word = lines[i, w] & live_crossing[w]
        while word:
            member, left = crossing[64 * w + lowest_bit(word)], EMPTY
            word &= word - ONE
            work += len(live) + 4
            for v in range(len(live)):
                out[v] &= member[v]
                left |= out[v]
            if not left:
                return work
    return work


@kernel
def _apply_rules(
    rows: Words, columns: Words, ranks: Integers, live_rows: Words, live_columns: Words, taken: Words, others: Words
) -> None:
    work, changed = 0, True
    while changed and work < MAX_WORK:
        changed = False
        for j in range(len(columns)):
            if taken[j >> 6] & live_columns[j >> 6] & bit(j):
                live_columns[j >> 6] &= ~bit(j)
                for v in range(len(live_rows)):
                    live_rows[v] &= ~columns[j, v]
        for i in range(len(rows)):
            if live_rows[i >> 6] & bit(i):
                size = last = 0
                for w in range(len(live_columns)):
                    word = rows[i, w] & live_columns[w]
                    size += popcount(word)
                    last = 64 * w + lowest_bit(word) if word else last
                work += len(live_columns)
                if size == 1:
                    taken[last >> 6] |= bit(last)
                    live_columns[last >> 6] &= ~bit(last)
                    for v in range(len(live_rows)):
                        live_rows[v] &= ~columns[last, v]
                    changed = True
                elif work < MAX_WORK:
                    work += _supersets(i, rows, live_rows, columns, live_columns, others)
                    for v in range(len(live_rows)):
                        live_rows[v] &= ~others[v]
        for j in range(len(columns) - 1, -1, -1):
            if live_columns[j >> 6] & bit(j) and work < MAX_WORK:
                work += _supersets(j, columns, live_columns, rows, live_rows, others)
                for w in range(len(live_columns)):
                    word = others[w]
                    while word and live_columns[j >> 6] & bit(j):
                        if ranks[64 * w + lowest_bit(word)] <= ranks[j]:
                            live_columns[j >> 6] &= ~bit(j)
                            changed = True
                        word &= word - ONE
                        work += 1


@kernel
def _group_rows(rows: Words, columns: Words, unseen: Words, unused: Words, order: Integers, ends: Integers) -> int:
    """List the `unseen` rows part by part, breadth first. Returns the number of parts, whose `ends` are filled in."""
    parts = head = tail = 0
    for seed in range(len(rows)):
        if unseen[seed >> 6] & bit(seed):
            unseen[seed >> 6] &= ~bit(seed)
            order[tail] = seed
            tail += 1
            while head < tail:
                for w in range(len(unused)):
                    word = rows[order[head], w] & unused[w]
                    unused[w] &= ~word
                    while word:
                        for v in range(len(unseen)):
                            reached = columns[64 * w + lowest_bit(word), v] & unseen[v]
                            unseen[v] &= ~reached
                            while reached:
                                order[tail] = 64 * v + lowest_bit(reached)
                                tail += 1
                                reached &= reached - ONE
                        word &= word - ONE
                head += 1
            ends[parts] = tail
            parts += 1
    return parts
