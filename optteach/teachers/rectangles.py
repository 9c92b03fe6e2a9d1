"""The geometry that the two 2-Rec teachers and the simulation share.

An edge is a position in a `Rectangle`: 0 top, 1 left, 2 bottom, 3 right. `edge % 2` is the axis that it bounds: 0 for
rows, 1 for columns. An edge is *pinned* by a positive example on it and a negative one just beyond it.
"""

from collections.abc import Iterator
from typing import TypeAlias

from optteach.families.two_rec import Rectangle, TwoRec
from optteach.model.bits import members
from optteach.model.errors import InputError
from optteach.model.instance import Instance
from optteach.model.names import Name

Cell: TypeAlias = tuple[int, int]

EDGES = range(4)
OUTWARD = (-1, -1, 1, 1)


def grid_of(instance: Instance, teacher: str) -> TwoRec:
    """The instance's class, if it is a 2-Rec grid."""
    if not isinstance(instance.cls, TwoRec):
        raise InputError(f"the teacher {teacher} works on the two-rec family only")
    return instance.cls


def overlap(a: Rectangle, b: Rectangle) -> bool:
    """Whether two rectangles share a cell."""
    return a.top <= b.bottom and b.top <= a.bottom and a.left <= b.right and b.left <= a.right


def needs_two(grid: TwoRec, target: Name, shown: int) -> bool:
    """Whether no single rectangle is consistent: the positive examples' bounding box holds a negative one."""
    inside = grid.cells(target)
    if len(grid.rectangles(target)) == 1 or not shown & inside:
        return False
    rows, cols = zip(*(divmod(cell, grid.cols) for cell in members(shown & inside)), strict=True)
    return bool(grid.cells(str(Rectangle(min(rows), min(cols), max(rows), max(cols)))) & shown & ~inside)


def on_grid(grid: TwoRec, cell: Cell) -> bool:
    """Whether there is such a cell."""
    return 0 <= cell[0] < grid.rows and 0 <= cell[1] < grid.cols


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
