"""Bucket elimination (Dechter 1999), for covers that are shaped like a tree, such as those of road maps and intervals.

Two columns are neighbours if a row has both. Take a column, and for each way to choose among its neighbours (its
scope), note whether it is cheaper to take it or not. The rest of the cover meets its rows only through that scope, so
a table of those least weights can stand in for the column and its rows. The scope's columns become neighbours, and
the next column goes. A table has 2^scope entries, so the cost is known beforehand, and does not depend on the optimum.
"""

from dataclasses import dataclass
from heapq import heapify, heappop, heappush

import numpy as np
from numpy.typing import NDArray

from optteach.cover.problem import Cover, Integers
from optteach.cover.rows import NO_COVER, U
from optteach.cover.sparse import entries
from optteach.jit import kernel

MAX_SCOPE = 22
MAX_TABLES = 2**24
"""Entries in all tables: 150 MB, and some tenths of a second."""
MAX_ENTRIES = 100_000
"""A cover with more is not planned, since that is done in Python."""
PLAN_WORK = 1000
"""The work of planning, for each entry."""


@dataclass(frozen=True)
class Elimination:
    """An order in which to eliminate the columns."""

    cover: Cover
    rows: list[list[int]]
    scopes: dict[int, set[int]]
    """Each column in order, with its neighbours when it goes."""
    work: int

    @classmethod
    def plan(cls, cover: Cover) -> "Elimination | None":
        """Each time a column with the fewest neighbours goes. None if the tables would be too large."""
        sizes = np.bitwise_count(cover.rows).sum(axis=1)
        if sizes.max() > MAX_SCOPE + 1 or sizes.sum() > MAX_ENTRIES:
            return None
        starts, columns = (array.tolist() for array in entries(cover.rows))
        rows = [columns[starts[i] : starts[i + 1]] for i in range(len(sizes))]
        near: dict[int, set[int]] = {j: set() for j in columns}
        for row in rows:
            for j in row:
                near[j].update(row)
        queue, scopes, tables = [(len(own), j) for j, own in near.items()], {}, 0
        heapify(queue)
        while near:
            size, j = heappop(queue)
            if j in near and size == len(near[j]):
                scopes[j] = scope = near.pop(j) - {j}
                if len(scope) > MAX_SCOPE or (tables := tables + (1 << len(scope))) > MAX_TABLES:
                    return None
                for k in scope:
                    near[k] |= scope
                    near[k].remove(j)
                    heappush(queue, (len(near[k]), k))
        return cls(cover, rows, scopes, 6 * tables)

    def solve(self) -> list[int]:
        """A cheapest cover. A row or a table belongs to the bucket of its first column to go."""
        place = {j: k for k, j in enumerate(self.scopes)}
        buckets = [[k, *sorted(map(place.__getitem__, scope))] for k, scope in enumerate(self.scopes.values())]
        parts = [(sorted(map(place.__getitem__, row)), -1) for row in self.rows]
        starts = np.cumsum([0] + [1 << len(bucket) - 1 for bucket in buckets])
        parts += [(bucket[1:], start) for bucket, start in zip(buckets, starts.tolist(), strict=False) if bucket[1:]]
        # The tables of a bucket come before its rows, which then overwrite the sums.
        masks = [(own[0], -table, sum(1 << buckets[own[0]].index(k) for k in own)) for own, table in parts]
        weights, takes = self.cover.weight_array()[list(place)], np.empty(starts[-1], np.bool_)
        _eliminate(np.array(sorted(masks)), starts, weights, np.empty(2 * np.diff(starts).max(), np.int64), takes)
        taken = [0] * len(buckets)
        for k, *scope in reversed(buckets):
            taken[k] = int(takes[starts[k] + sum(taken[other] << i for i, other in enumerate(scope))])
        return [j for j, k in place.items() if taken[k]]


@kernel
def _eliminate(parts: Integers, starts: Integers, weights: Integers, sums: Integers, takes: NDArray[np.bool_]) -> None:
    """Fill `takes`: for each bucket and choice among its scope, whether its column is taken.

    Bit 0 of an index into `sums` is the bucket's column, and the others are its scope. Each of `parts` is a bucket,
    minus the start of a table (1 for a row), and the mask of its columns.
    """
    tables, part = np.empty(len(takes), np.int64), 0
    for k in range(len(weights)):
        size = 2 * (starts[k + 1] - starts[k])
        for choice in range(size):
            sums[choice] = weights[k] * (choice & 1)
        while part < len(parts) and parts[part, 0] == k:
            table, mask = -parts[part, 1], parts[part, 2]
            others, free, part = (size - 1) & ~mask, 0, part + 1
            while True:  # (subset - mask) & mask is the next larger subset of a mask, and 0 after the last
                if table < 0:
                    sums[U(free)] = NO_COVER
                else:
                    own, entry = 0, table
                    while True:
                        sums[U(free | own)] += tables[U(entry)]
                        own, entry = (own - mask) & mask, entry + 1
                        if not own:
                            break
                free = (free - others) & others
                if not free:
                    break
        for choice in range(size // 2):
            without, with_it = sums[U(2 * choice)], sums[U(2 * choice + 1)]
            tables[U(starts[k] + choice)], takes[U(starts[k] + choice)] = min(without, with_it), with_it < without
