"""Rectangles on a grid.

An edge is a position in a `Rectangle`: 0 top, 1 left, 2 bottom, 3 right. `edge % 2` is the axis that it bounds: 0 for
rows, 1 for columns. An edge is *pinned* by a positive example on it and a negative one just beyond it.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

Cell: TypeAlias = tuple[int, int]

EDGES = range(4)
OUTWARD = (-1, -1, 1, 1)


class Rectangle(NamedTuple):
    """Inclusive, from 0."""

    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        return f"{self.top},{self.left}-{self.bottom},{self.right}"

    def apart(self, other: "Rectangle") -> bool:
        """Whether an empty row or column lies between the two."""
        gaps = (other.top - self.bottom, self.top - other.bottom, other.left - self.right, self.left - other.right)
        return max(gaps) > 1

    def edits(self, other: "Rectangle") -> int:
        """How many edges differ."""
        return sum(a != b for a, b in zip(self, other, strict=True))


def overlap(a: Rectangle, b: Rectangle) -> bool:
    """Whether two rectangles share a cell."""
    return a.top <= b.bottom and b.top <= a.bottom and a.left <= b.right and b.left <= a.right


def beyond(cell: Cell, edge: int) -> Cell:
    """The neighbour across this edge."""
    row, col = cell
    return (row, col + OUTWARD[edge]) if edge % 2 else (row + OUTWARD[edge], col)


def gaps(a: Rectangle, b: Rectangle) -> Iterator[tuple[int, Rectangle, Rectangle]]:
    """Each axis on which empty lines separate two rectangles, with the one before those lines and the one after."""
    for axis in (0, 1):
        for before, after in ((a, b), (b, a)):
            if after[axis] - before[axis + 2] > 1:
                yield axis, before, after
