"""`2r-adaptive`: the adaptive teacher for 2-Rec, for any start and target.

It has three tools. It *pins* an edge of the target with an example just inside and one just outside. It *halves* an
unwanted rectangle until one cell is left, which the learner deletes. And it halves the gap between two parts of the
target until the learner merges them. `rounds_left` counts what those tools would cost from a hypothesis, and a small
minimax search over that count picks the tool and finds the examples that do two jobs at once.

Every example contradicts the hypothesis that it answers, so it is new. A learner that keeps to consistent hypotheses
is therefore taught within as many rounds as there are cells, whatever it prefers.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import inf

from optteach.families.two_rec import Rectangle, TwoRec, TwoRecLearner
from optteach.model.bits import members
from optteach.model.game import Game
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.teachers.protocol import Memoryless, Prepared
from optteach.teachers.rectangles import EDGES, OUTWARD, gaps, grid_of, overlap

DEPTH = 1


@Prepared
def two_rec_adaptive(instance: Instance) -> Memoryless:
    """Sees each hypothesis, and needs a number of examples that grows like the logarithm of the grid's side."""
    planner = _Planner(grid_of(instance, "2r-adaptive"), instance.require_target())
    return Memoryless(lambda _, current, shown: planner.example(current, instance.mask(shown)))


class _Planner:
    def __init__(self, grid: TwoRec, target: Name) -> None:
        self.grid, self.target, self.goals = grid, target, grid.rectangles(target)
        self.game = Game(grid, TwoRecLearner(), target)
        self.key_cells = lru_cache(maxsize=1 << 16)(self._key_cells)
        self.needs = lru_cache(maxsize=1 << 16)(self._needs)

    def example(self, current: Name, shown: int) -> Name | None:
        def score(column: int) -> tuple[float, float]:
            after = shown | 1 << column
            costs = [self.search(reply, after, DEPTH - 1) for reply in self.game.favourites(current, after)]
            return max(costs), sum(costs) / len(costs)

        return self.grid.examples[min(self.key_cells(current), key=score)]

    def search(self, current: Name, shown: int, depth: int) -> float:
        if current == self.target:
            return 0
        if not depth:
            return self.rounds_left(current, shown)
        best = inf
        for column in self.key_cells(current):
            after, worst = shown | 1 << column, 0.0
            for reply in self.game.favourites(current, after):
                worst = max(worst, self.search(reply, after, depth - 1))
                if worst >= best:
                    break
            best = min(best, worst)
        return best + 1

    def _key_cells(self, current: Name) -> Sequence[int]:
        own = self.grid.rectangles(current)
        lines: tuple[set[int], set[int]] = set(), set()
        for edge in EDGES:
            axis = edge % 2
            lines[axis].update(goal[edge] + step for goal in self.goals for step in (0, OUTWARD[edge]))
            lines[axis].update((box[axis] + box[axis + 2]) // 2 for box in own)
        if len(own) == 2:
            for axis, before, after in gaps(*own):
                lines[axis].add((before[axis + 2] + after[axis]) // 2)
        rows, cols = self.grid.rows, self.grid.cols
        line = sum(1 << col for col in lines[1] if 0 <= col < cols)
        crossings = sum(line << row * cols for row in lines[0] if 0 <= row < rows)
        return list(members(crossings & self.game.errors(current)))

    def rounds_left(self, current: Name, shown: int) -> float:
        return min(base + sum(self.pin_cost(pins, shown) for pins in parts) for base, parts in self.needs(current))

    def pin_cost(self, pins, shown):  # type: ignore
        inside, outside = pins
        return max(sum(not line & shown for line in lines) for lines in inside) + sum(
            not line & shown for line in outside
        )

    def _needs(self, current: Name):  # type: ignore
        own, goals = self.grid.rectangles(current), self.goals
        if len(own) == len(goals):
            return [(0, [self.pins(box, goal, EDGES) for box, goal in zip(order, goals)]) for order in (own, own[::-1])]
        if len(own) == 1:
            return [(0, [self.pins(None, goal, EDGES) for goal in goals])]
        goal = goals[0]
        plans = [
            ((b.bottom - b.top + 1).bit_length() + (b.right - b.left + 1).bit_length() - 1, [self.pins(a, goal, EDGES)])
            for a, b in (own, own[::-1])
            if not overlap(b, goal)
        ]
        if not plans:
            for axis, before, after in gaps(*own):
                first, second = list(goal), list(goal)
                first[axis + 2], second[axis] = before[axis + 2], after[axis]
                parts = [self.pins(before, Rectangle(*first), EDGES), self.pins(after, Rectangle(*second), EDGES)]
                plans.append(((after[axis] - before[axis + 2] - 1).bit_length(), parts))
        return plans

    def pins(self, box, goal, edges):  # type: ignore
        inside, outside = (set(), set()), []
        for edge in edges:
            if box is None or box[edge] != goal[edge]:
                inside[edge % 2].add(self.line(goal, edge, 0))
                if line := self.line(goal, edge, OUTWARD[edge]):
                    outside.append(line)
        return inside, outside

    def line(self, goal, edge, step):  # type: ignore
        axis, at = edge % 2, goal[edge] + step
        if not 0 <= at < (self.grid.rows, self.grid.cols)[axis]:
            return 0
        box = list(goal)
        box[axis] = box[axis + 2] = at
        return self.grid.cells(str(Rectangle(*box)))
