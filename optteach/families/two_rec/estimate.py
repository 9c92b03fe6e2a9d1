"""How many more examples a 2-Rec learner needs: the count that guides `2r-adaptive`. It is no bound either way.

| The learner holds | Plan | Examples |
| --- | --- | --- |
| as many rectangles as the target | Pin each wrong edge | Two for each, less those that are shown or shared |
| two, one of them clear of a single target | Halve it, pin the other | `⌊log₂ a⌋ + ⌊log₂ b⌋ + 1` for `a × b` |
| two, both on a single target | Pin their outer edges, then halve the gap | `⌊log₂ g⌋ + 1` for `g` lines |
| one, where the target has two | Pin every edge | As above |
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from optteach.families.two_rec.geometry import EDGES, OUTWARD, Rectangle, gaps, overlap
from optteach.families.two_rec.space import TwoRec
from optteach.model.names import Name


class _Pins(NamedTuple):
    """The lines of cells, as masks, that each need an example before one rectangle is in place."""

    on_rows: set[int]
    on_columns: set[int]
    beyond: set[int]

    def missing(self, shown: int) -> int:
        """A corner lies on a row and on a column, so the two kinds share their examples."""
        rows = columns = beyond = 0
        for line in self.on_rows:
            rows += not line & shown
        for line in self.on_columns:
            columns += not line & shown
        for line in self.beyond:
            beyond += not line & shown
        return max(rows, columns) + beyond


class Estimate:
    """The count for one target."""

    def __init__(self, grid: TwoRec, target: Name) -> None:
        self._grid, self._goals = grid, grid.rectangles(target)
        self._plans = lru_cache(maxsize=1 << 16)(lambda hypothesis: list(self._make_plans(hypothesis)))
        self._line = lru_cache(maxsize=1 << 12)(self._make_line)

    def rounds_left(self, hypothesis: Name, shown: int) -> int:
        """The cost of the cheapest plan."""
        return min([halving + sum([p.missing(shown) for p in pins]) for halving, pins in self._plans(hypothesis)])

    def _make_plans(self, hypothesis: Name) -> Iterator[tuple[int, list[_Pins]]]:
        own, goals = self._grid.rectangles(hypothesis), self._goals
        if len(own) == len(goals):
            for order in {own, own[::-1]}:
                yield 0, list(map(self._pins, order, goals))
        elif len(own) == 1:
            yield 0, [self._pins(None, goal) for goal in goals]
        elif all(overlap(box, goals[0]) for box in own):
            for axis, before, after in gaps(*own):
                first, second = list(goals[0]), list(goals[0])
                first[axis + 2], second[axis] = before[axis + 2], after[axis]
                halving = (after[axis] - before[axis + 2] - 1).bit_length()
                yield halving, [self._pins(before, Rectangle(*first)), self._pins(after, Rectangle(*second))]
        else:
            for box, kept in (own, own[::-1]):
                if not overlap(box, goals[0]):
                    halving = (box.bottom - box.top + 1).bit_length() + (box.right - box.left + 1).bit_length() - 1
                    yield halving, [self._pins(kept, goals[0])]

    def _pins(self, box: Rectangle | None, goal: Rectangle) -> _Pins:
        pins = _Pins(set(), set(), set())
        for edge in EDGES:
            if box is None or box[edge] != goal[edge]:
                pins[edge % 2].add(self._line(goal, edge % 2, goal[edge]))
                if line := self._line(goal, edge % 2, goal[edge] + OUTWARD[edge]):
                    pins.beyond.add(line)
        return pins

    def _make_line(self, goal: Rectangle, axis: int, at: int) -> int:
        """The part of a row or column that a rectangle spans; none off the grid, whose border pins for free."""
        if not 0 <= at < (self._grid.rows, self._grid.cols)[axis]:
            return 0
        return self._grid.cells(str(goal._replace(left=at, right=at) if axis else goal._replace(top=at, bottom=at)))
