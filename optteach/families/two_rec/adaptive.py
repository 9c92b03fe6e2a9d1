"""`2r-adaptive`: the adaptive teacher for 2-Rec, for any start and target.

It has three tools. It *pins* an edge of the target with an example just inside and one just outside. It *halves* an
unwanted rectangle until one cell is left, which the learner deletes. And it halves the gap between two parts of the
target until the learner merges them. `Estimate` counts what those tools would cost from a hypothesis. A short minimax
search over that count picks the tool, and finds the examples that do two jobs at once. The search is limited by steps
and not by the clock, so the teacher is the same on every machine.

Every example contradicts the hypothesis that it answers, so it is new. A learner that keeps to consistent hypotheses
is therefore taught within as many rounds as there are cells, whatever it prefers.
"""

from functools import lru_cache
from statistics import fmean
from threading import Lock

from optteach.families.two_rec.estimate import Estimate
from optteach.families.two_rec.geometry import EDGES, OUTWARD, gaps
from optteach.families.two_rec.learner import TwoRecLearner
from optteach.families.two_rec.space import TwoRec, as_grid
from optteach.model.bits import members
from optteach.model.budget import running_budget
from optteach.model.game import Game
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.teachers import Memoryless, Prepared

DEEPEN_BELOW = 150
"""The search looks one round further as long as it has weighed fewer replies than this."""
MAX_WEIGHED = 800
"""Past this many, it tries no further first example."""
FEW_ERRORS = 16
"""A hypothesis with no more errors than this has them all tried."""
MAX_REPLIES = 32
"""Of more replies to one example than this, an even sample is weighed."""
MAX_LISTED = 1024


@Prepared
def two_rec_adaptive(instance: Instance) -> Memoryless:
    """Sees each hypothesis, and needs a number of examples that grows like the logarithm of the grid's side."""
    planner = _Planner(as_grid(instance.cls), instance.require_target())
    return Memoryless(lambda _, current, shown: planner.example(current, instance.mask(shown)))


class _Planner:
    """It plans for the 2-Rec learner, whichever learner the instance has."""

    def __init__(self, grid: TwoRec, target: Name) -> None:
        self.grid, self.target, self.estimate = grid, target, Estimate(grid, target)
        self.moves = TwoRecLearner().compiled(Game(grid, TwoRecLearner(), target))
        self.key_cells = lru_cache(maxsize=1 << 16)(self._key_cells)
        self.weighed, self.lock = 0, Lock()

    def example(self, current: Name, shown: int) -> Name:
        """The example with the lowest worst case, and among those the lowest estimate on average."""
        with self.lock:
            self.weighed = 0
            return self.grid.examples[self._best_column(current, shown)]

    def _best_column(self, current: Name, shown: int) -> int:
        replies = {column: self._replies(current, shown | 1 << column) for column in self.key_cells(current)}
        estimates = {column: [self._rounds(h, shown | 1 << column, 0) for h in replies[column]] for column in replies}
        columns = sorted(replies, key=lambda column: fmean(estimates[column]))
        best = min(columns, key=lambda column: max(estimates[column]))
        value, depth = max(estimates[best]), 0
        while depth < value and self.weighed < DEEPEN_BELOW and len(columns) > 1:
            depth, value, leader = depth + 1, len(self.grid.examples) + 1, best
            for column in dict.fromkeys([leader, *columns]):
                # A tie goes to the lower average, so an example that stands before the best need only equal it.
                high = value + (columns.index(column) < columns.index(best))
                if (worst := self._worst(replies[column], shown | 1 << column, depth, 0, high)) < high:
                    best, value = column, worst
                if self.weighed > MAX_WEIGHED:
                    break
        return best

    def _rounds(self, current: Name, shown: int, depth: int, low: int = 0, high: int = 0) -> int:
        """The rounds left, looking `depth` ahead. As in alpha-beta, only a value between the limits is exact."""
        self.weighed += 1
        if current == self.target:
            return 0
        if not depth:
            return max(1, self.estimate.rounds_left(current, shown))
        for column in self.key_cells(current):
            if high <= max(low, 1):
                break
            after = shown | 1 << column
            high = min(high, 1 + self._worst(self._replies(current, after), after, depth - 1, low - 1, high - 1))
        return high

    def _worst(self, replies: list[Name], shown: int, depth: int, low: int, high: int) -> int:
        for reply in replies:
            low = max(low, self._rounds(reply, shown, depth, low, high))
            if low >= high:
                break
        return low

    def _replies(self, current: Name, shown: int) -> list[Name]:
        """The learner's favourites. A change of subclass can have millions, so they are never all listed."""
        running_budget().check()
        moves = self.moves
        found = min(moves.attempt(moves.key(current), shown, shown & -shown, MAX_LISTED), MAX_LISTED)
        self.weighed += found // 8  # finding them is work too
        return list(map(moves.name, moves.keys[: found : -(-found // MAX_REPLIES)].tolist()))

    def _key_cells(self, current: Name) -> list[int]:
        """Of many errors, those where two key lines cross: on and beyond the target's edges, and through the middles.

        There always is one. With as many rectangles as the target or fewer, a wrong hypothesis errs on a pin. With
        more, it errs in the middle of a rectangle that is clear of the target, or else in the middle of the gap.
        """
        grid, own = self.grid, self.grid.rectangles(current)
        errors = grid.disagreement(current, self.target)
        if errors.bit_count() <= FEW_ERRORS:
            return list(members(errors))
        lines: tuple[set[int], set[int]] = set(), set()
        for edge in EDGES:
            axis = edge % 2
            lines[axis].update(
                goal[edge] + step for goal in grid.rectangles(self.target) for step in (0, OUTWARD[edge])
            )
            lines[axis].update((box[axis] + box[axis + 2]) // 2 for box in own)
        for axis, before, after in gaps(own[0], own[-1]):
            lines[axis].add((before[axis + 2] + after[axis]) // 2)
        in_row = sum(1 << col for col in lines[1] if 0 <= col < grid.cols)
        crossings = sum(in_row << row * grid.cols for row in lines[0] if 0 <= row < grid.rows)
        return list(members(crossings & errors))
