"""`2r-non-adaptive`: a sequence for 2-Rec that is planned from the start alone, and works however ties are broken.

| Start | Target | Sequence |
| --- | --- | --- |
| any | H² | The pins of both rectangles |
| H¹ | H¹ | The target's pins |
| H², with a rectangle clear of the target | H¹ | Every cell of that rectangle, then the target's pins |
| H², with both rectangles on the target | H¹ | Pins that line the two up, then a cell in each line between them |

Each function below gives the reason why its case works. Teaching stops at the target, so the start's errors come
first wherever that reason allows it.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from optteach.families.two_rec.geometry import EDGES, Cell, Rectangle, beyond, gaps, overlap
from optteach.families.two_rec.space import TwoRec, as_grid
from optteach.model.instance import Instance
from optteach.model.names import Name


def two_rec_sequence(instance: Instance, start: Name) -> list[Name]:
    """The examples for a 2-Rec learner that starts here. Their number is at most the start's area plus a few lines."""
    grid = as_grid(instance.cls)
    own, goals = grid.rectangles(start), grid.rectangles(instance.require_target())
    if len(own) == 1 or len(goals) == 2:
        plans = [_pins(grid, own, goals)]
    elif all(overlap(box, goals[0]) for box in own):
        plans = [_merge(grid, goals[0], *gap) for gap in gaps(*own)]
    else:
        plans = [_erase(grid, box, kept, goals[0]) for box, kept in (own, own[::-1]) if not overlap(box, goals[0])]
    return [grid.examples[row * grid.cols + col] for row, col in min(plans, key=len)]


def _pins(grid: TwoRec, own: Sequence[Rectangle], goals: Sequence[Rectangle]) -> list[Cell]:
    """Two opposite corners of each of the target's rectangles, and the cells beyond them.

    A corner with the two cells beyond it must be that corner of one of the learner's rectangles. So the pins of two
    rectangles leave no other hypothesis, and those of one leave no other in H¹, which the learner then never leaves.
    """
    if own == goals:
        return []

    def wrong(cell: Cell) -> bool:
        point = Rectangle(*cell, *cell)
        return any(overlap(point, box) for box in own) != any(overlap(point, goal) for goal in goals)

    cells: list[Cell] = []
    for goal in goals:
        corners = (goal.top, goal.left), (goal.bottom, goal.right)
        cells += [*corners, *(beyond(corners[edge // 2], edge) for edge in EDGES)]
    return sorted(_distinct(grid, cells), key=lambda cell: not wrong(cell))


def _erase(grid: TwoRec, box: Rectangle, kept: Rectangle, goal: Rectangle) -> list[Cell]:
    """Every cell of a rectangle that is clear of the target, then the pins for the one that is kept.

    The cheapest way to drop a cell is to move one edge inwards, or to delete the rectangle if that cell is all of it.
    So the rectangle stays within its first outline until it is deleted, and the other does not move meanwhile.
    """
    cells = product(range(box.top, box.bottom + 1), range(box.left, box.right + 1))
    return _distinct(grid, [*cells, *_pins(grid, (kept,), (goal,))])


def _merge(grid: TwoRec, goal: Rectangle, axis: int, before: Rectangle, after: Rectangle) -> list[Cell]:
    """Pin each wrong outer edge of two rectangles that both touch the target, then close the gap between them.

    Each example can be met by moving one edge, and in one way only. A positive one lies in line with its own rectangle
    and out of the other's reach. A negative one lies just beyond a positive one, which keeps the other three edges from
    cutting it off. The two then differ from the target only by the gap, which each further example narrows until the
    learner merges them.
    """
    across = 1 - axis

    def cell(along: int, side: int) -> Cell:
        return (side, along) if axis else (along, side)

    inside: list[Cell] = []
    outside: list[Cell] = []
    for other_axis, first, second in gaps(before, after):
        if other_axis == across:  # either could reach past the other, until one is drawn up to the other's line
            inside.append(cell(max(second[axis], goal[axis]), first[across + 2] + 1))
    for box, end, clip in ((before, axis, max), (after, axis + 2, min)):
        along = clip(box[end], goal[end])
        sides = [edge for edge in (across, across + 2) if box[edge] != goal[edge]]
        pinned = [(cell(along, goal[edge]), edge) for edge in sides]
        if box[end] != goal[end]:
            pinned.append((cell(goal[end], goal[sides[0] if sides else across]), end))
        for pin, edge in pinned:
            inside.append(pin)
            outside.append(beyond(pin, edge))
    between = [cell(along, goal[across]) for along in _middle_first(before[axis + 2] + 1, after[axis] - 1)]
    return _distinct(grid, [*inside, *outside, *between])


def _middle_first(low: int, high: int) -> Iterator[int]:
    """A range with its middle first, then the middles of its halves, and so on."""
    ranges = [(low, high)]
    for first, last in ranges:
        if first <= last:
            middle = (first + last) // 2
            yield middle
            ranges += [(first, middle - 1), (middle + 1, last)]


def _distinct(grid: TwoRec, cells: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in dict.fromkeys(cells) if grid.has(cell)]
