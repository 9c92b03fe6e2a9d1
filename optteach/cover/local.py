"""Local search for light covers, by row weighting (after Gao, Yao, Weise and Li 2015). It proves nothing.

It keeps a set that is lighter than the best cover, and so misses some rows. Each step adds the best column of a missed
row, drops the columns that are worth least until the set is light enough again, and raises the penalty of every row
that is still missed, which drives the search out of local optima. Its random numbers have a fixed seed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.cover.problem import Integers
from optteach.cover.rows import U
from optteach.cover.sparse import Sparse
from optteach.jit import ZERO, inner, integer, kernel

CHOSEN, MISSED, WEIGHT, STEP, RANDOM = range(5)


class Walk(NamedTuple):
    """A local search that can be resumed."""

    status: Integers
    chosen: Integers
    missed: Integers
    place: Integers
    """Where each missed row stands in `missed`."""
    hits: Integers
    hitters: Integers
    """The exclusive or of each row's chosen columns, which names the column if there is one."""
    penalty: Integers
    worth: Integers
    """The penalties of the rows that would change between hit and missed with this column."""
    moved: Integers
    """The step at which each column was last added or dropped."""
    rates: NDArray[np.float64]


def new_walk(cover: Sparse) -> Walk:
    """A walk from the empty set."""
    m, n = len(cover.row_start) - 1, len(cover.weights)
    return Walk(
        status=np.array([0, m, 0, 10, 1], np.int64),
        chosen=np.empty(n, np.int64),
        missed=np.arange(m),
        place=np.arange(m),
        hits=np.zeros(m, np.int64),
        hitters=np.zeros(m, np.int64),
        penalty=np.ones(m, np.int64),
        worth=np.diff(cover.column_start).astype(np.int64),
        moved=np.zeros(n, np.int64),
        rates=1 / (cover.weights + 1e-9),
    )


@inner
def _move(cover: Sparse, walk: Walk, column: int, sign: int) -> int:
    """Add a column (`sign` 1) or drop it (-1). Returns the work."""
    worth, status, own, work = walk.worth, walk.status, walk.worth[column], 20
    for e in range(cover.column_start[column], cover.column_start[column + 1]):
        i = cover.rows[U(e)]
        others = walk.hits[i] - (sign < 0)
        other = walk.hitters[i] ^ (column if sign < 0 else 0)
        walk.hits[i] += sign
        walk.hitters[i] ^= column
        change = sign * walk.penalty[i]
        work += 6
        if others == 1:
            worth[U(other)] -= change
        elif others == 0:
            work += 10 + integer(cover.row_start[i + 1]) - integer(cover.row_start[i])
            for f in range(cover.row_start[i], cover.row_start[i + 1]):
                worth[cover.columns[U(f)]] -= change
            status[MISSED] -= sign
            if sign > 0:
                last = walk.missed[status[MISSED]]
                walk.missed[walk.place[i]], walk.place[last] = last, walk.place[i]
            else:
                walk.missed[status[MISSED] - 1], walk.place[i] = i, status[MISSED] - 1
    worth[column], walk.moved[column] = own, status[STEP]
    status[WEIGHT] += sign * cover.weights[column]
    return work


@kernel
def advance(cover: Sparse, walk: Walk, limit: int, work: int) -> tuple[bool, int]:
    """Walk on. Returns whether the chosen columns are now a cover that weighs at most `limit`, and the work left."""
    status, chosen, worth, moved = walk.status, walk.chosen, walk.worth, walk.moved
    while work > 0:
        while status[WEIGHT] > limit:
            place, least, oldest = 0, np.inf, 0
            for k in range(status[CHOSEN]):
                j = U(chosen[k])
                loss = worth[j] * walk.rates[j]
                if loss <= least and (loss < least or moved[j] < oldest) and moved[j] < status[STEP]:
                    place, least, oldest = k, loss, moved[j]
            work -= 2 * status[CHOSEN] + _move(cover, walk, chosen[place], integer(-1))
            status[CHOSEN] -= 1
            chosen[place] = chosen[status[CHOSEN]]
        if status[MISSED] == 0:
            return True, work
        status[STEP] += 1
        status[RANDOM] = status[RANDOM] * 48271 % 2147483647
        for k in range(status[MISSED]):
            i = walk.missed[k]
            walk.penalty[i] += 1
            work -= 10 + integer(cover.row_start[i + 1]) - integer(cover.row_start[i])
            for e in range(cover.row_start[i], cover.row_start[i + 1]):
                worth[cover.columns[U(e)]] += 1
        i = walk.missed[status[RANDOM] % status[MISSED]]
        column, most = ZERO, -1.0
        for e in range(cover.row_start[i], cover.row_start[i + 1]):
            k = integer(cover.columns[U(e)])
            rested = moved[k] < status[STEP] - 1 - status[RANDOM] % 3
            gain = worth[k] * walk.rates[k] if rested else 0.0
            if gain > most or (gain == most and moved[k] < moved[column]):
                column, most = k, gain
        work -= 50 + _move(cover, walk, column, integer(1))
        chosen[status[CHOSEN]] = column
        status[CHOSEN] += 1
    return False, work
