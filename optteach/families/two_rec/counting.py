"""A 2-Rec version space that is counted and drawn from, and never listed.

An empty row between two rectangles splits the positive examples: the upper rectangle must hold all those down to its
bottom row, and the lower one the rest. So the pairs with a given bottom and top number a product of two counts. An
empty column is the same on the transposed grid. A pair that has both is counted twice, and is kept half of the time.
"""

from random import Random
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Box: TypeAlias = tuple[int, int, int, int]
Cells: TypeAlias = NDArray[np.bool_]


class VersionSpace:
    """The hypotheses that hold every cell of `inside` and none of `outside`."""

    def __init__(self, inside: Cells, outside: Cells) -> None:
        self._splits = _Split(inside, outside), _Split(inside.T, outside.T)
        upper = self._splits[0].upper
        self._singles = upper.counts * (upper.held == upper.held[-1])
        self._kinds = np.array([self._splits[0].total, self._splits[1].total, self._singles.sum()])
        self.count = int(self._kinds.sum())
        """How many there are, with each pair that is apart both ways counted twice."""

    def draw(self, rng: Random) -> list[Box]:
        """The rectangles of a uniformly drawn member. There must be one."""
        while True:
            kind = _pick(self._kinds, rng)
            if kind == 2:
                return [self._splits[0].upper.draw(_pick(self._singles, rng), rng)]
            a, b = self._splits[kind].draw(rng)
            if max(a[1] - b[3], b[1] - a[3]) <= 1 or rng.getrandbits(1):
                return [(left, top, right, bottom) for top, left, bottom, right in (a, b)] if kind else [a, b]


class _Upper:
    """For each bottom row, the rectangles that hold every positive example down to that row, and no negative one."""

    def __init__(self, inside: Cells, outside: Cells) -> None:
        rows, cols = inside.shape
        row, col = np.arange(rows, dtype=np.int16), np.arange(cols, dtype=np.int16)
        self.held = inside.sum(axis=1).cumsum()
        """The positive examples down to each row."""
        so_far = np.logical_or.accumulate(inside)
        first, last = np.where(so_far, col, cols).min(axis=1), np.where(so_far, col, 0).max(axis=1)
        highest = np.minimum(row, np.count_nonzero(self.held == 0))
        above = np.maximum.accumulate(np.where(outside, row[:, None], -1))
        # Indexed by bottom, top and right: the nearest column to the left that has a negative example in those rows.
        self.wall = np.maximum.accumulate(np.where(above[:, None] >= row[:, None], col, -1), axis=2)
        self.lefts = np.maximum(np.minimum(col, first[:, None])[:, None] - self.wall, 0)
        self.lefts *= (row <= highest[:, None])[:, :, None] & (col >= last[:, None])[:, None]
        self.counts = self.lefts.sum(axis=(1, 2), dtype=np.int64)

    def draw(self, bottom: int, rng: Random) -> Box:
        top, right = divmod(_pick(self.lefts[bottom], rng), self.lefts.shape[2])
        left = int(self.wall[bottom, top, right]) + 1 + rng.randrange(self.lefts[bottom, top, right])
        return top, left, bottom, right


class _Split:
    """The consistent pairs with an empty row between them."""

    def __init__(self, inside: Cells, outside: Cells) -> None:
        self.upper, self.lower = _Upper(inside, outside), _Upper(inside[::-1], outside[::-1])
        row = np.arange(len(inside))
        # Indexed by each rectangle's inner row, counted from its own side of the grid.
        fit = (row[:, None] + row < len(row) - 2) & (self.upper.held[:, None] + self.lower.held == inside.sum())
        self.running = (np.outer(self.upper.counts, self.lower.counts) * fit).cumsum()
        self.total, self.rows = self.running[-1], len(row)

    def draw(self, rng: Random) -> tuple[Box, Box]:
        last = self.rows - 1
        down, up = divmod(int(self.running.searchsorted(rng.randrange(self.total), side="right")), self.rows)
        top, left, bottom, right = self.lower.draw(up, rng)
        return self.upper.draw(down, rng), (last - bottom, left, last - top, right)


def _pick(weights: NDArray[np.integer], rng: Random) -> int:
    """A flat position, with a chance in proportion to its weight."""
    totals = weights.cumsum(dtype=np.int64)
    return int(totals.searchsorted(rng.randrange(totals[-1]), side="right"))
