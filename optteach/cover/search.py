"""The engine `search`: exact tree searches, elimination and a local search, which take turns and share their bounds.

Turns are measured in work, never in time, so the same input gives the same cover on any machine load.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from optteach.cover import bitset, local, symmetry
from optteach.cover.elimination import PLAN_WORK, Elimination
from optteach.cover.first import Goal, bound_rows
from optteach.cover.problem import Bounds, Columns, Cover, positions
from optteach.cover.rows import DONE, FOUND, NO_COVER, SLICE
from optteach.cover.sparse import Sparse
from optteach.cover.trees import BitsetTree, LagrangeTree, OrbitTree, TreeSearch
from optteach.model.budget import Budget

MAX_WEIGHT = 2**34
"""The largest total weight. Times the number of entries, it must fit 62 bits."""
FIRST_TURN = 300_000


def first_bounds(cover: Cover, work: int, whole: Cover | None = None) -> Bounds | None:
    """Greedy bounds, improved by some search; None if a row is empty. Weights that are too large are left out of it.

    A part of a `whole` uses the kernel that was compiled for that, however narrow it is.
    """
    count, words = cover.rows.shape
    fits, best = cover.total <= MAX_WEIGHT, np.empty(words, np.uint64)
    weights, unit = (cover if fits else cover.rounded(MAX_WEIGHT)[0]).weight_array(), cover.weights is None
    wide = words if (whole or cover).rows.shape[1] > 1 else None
    lower, _, _ = bound_rows(cover.rows.ravel(), count, weights, unit, Goal(work), best, wide)
    return None if lower == NO_COVER else Bounds(cover, positions(best).tolist(), lower if fits else 0)


def _is_shallow(cover: Cover, size: int) -> bool:
    return size * cover.column_count.bit_length() <= bitset.SHALLOW


def _descend(tree: TreeSearch, bounds: Bounds, budget: Budget, work: int, ceiling: int = NO_COVER) -> int:
    """Give a tree a turn at finding lighter covers, up to a ceiling. Returns the work left."""
    while work > 0 and bounds.lower <= min(bounds.upper - 1, ceiling) and not budget.stopped:
        limit, share = min(bounds.upper - 1, ceiling), min(work, SLICE)
        status, left = tree.advance(limit, share)
        work -= share - left
        if status == FOUND:
            bounds.offer(tree.found())
        bounds.prove(limit + 1 if status == DONE else min(limit + 1, tree.floor))
    return work


class Search:
    """All methods on one cover. It can be resumed."""

    def __init__(self, bounds: Bounds) -> None:
        self._bounds, self._cover = bounds, bounds.cover
        self._turn, self._wander, self._spent = FIRST_TURN, FIRST_TURN, 0
        self._rung: tuple[int, BitsetTree] | None = None

    @property
    def shallow(self) -> bool:
        """Whether covers have so few columns that no bound pays for itself."""
        return _is_shallow(self._cover, len(self._bounds.columns))

    def run(self, budget: Budget, work: float = math.inf) -> None:
        """Tighten the bounds until they meet, or the budget or the work ends."""
        bounds = self._bounds
        while work > 0 and not bounds.closed and not budget.stopped:
            turn, before = self._turn, bounds.upper
            self._walk_on(budget, self._wander)
            work -= self._wander + turn
            self._turn = min(turn * 3 // 2, 4 * SLICE)
            self._wander = turn if bounds.upper < before else max(self._wander // 2, self._turn // 8)
            self._search(budget, turn, favoured=True)
            turns_are_long = turn > 4 * FIRST_TURN
            if turns_are_long:  # the other tree gets a small share, in case the choice is wrong
                self._search(budget, turn // 12, favoured=False)
            if turn >= SLICE and self._prefers_bitset():
                self._climb(budget, turn // 16)
            self._spent += 2 * turn
            if not bounds.closed and not budget.stopped:
                self._eliminate()

    def _eliminate(self) -> None:
        """Finish by elimination, once the other methods have had as much work as its plan, and then it, needs."""
        worth_planning = self._spent >= PLAN_WORK * len(self._sparse.columns)
        if worth_planning and self._elimination and self._spent >= self._elimination.work:
            self._bounds.offer(self._elimination.solve())
            self._bounds.prove(self._bounds.upper)

    def _prefers_bitset(self) -> bool:
        """Cheap nodes win if there are few columns, or not many and the Lagrangian bound is far off."""
        bounds, columns = self._bounds, self._cover.column_count
        weak = columns <= 160 and self._turn > FIRST_TURN * 10 and bounds.lower < 0.7 * bounds.upper
        return (self.shallow or columns <= 64 or weak) and BitsetTree.fits(self._cover, bounds.upper)

    def _search(self, budget: Budget, work: int, favoured: bool) -> None:
        """Give a turn to the tree that suits the cover, or to the other."""
        if self._bounds.closed or budget.stopped:
            return
        tree: TreeSearch
        if favoured and work >= SLICE and self._orbit_tree:
            tree = self._orbit_tree
        elif favoured != self._prefers_bitset():
            tree = self._lagrange_tree
        elif BitsetTree.fits(self._cover, self._bounds.upper):
            tree = self._bitset_tree
        else:
            return
        _descend(tree, self._bounds, budget, work)

    def _walk_on(self, budget: Budget, work: int) -> None:
        while work > 0 and not self._bounds.closed and not budget.stopped:
            share = min(work, SLICE)
            found, left = local.advance(self._sparse, self._walk, self._bounds.upper - 1, share)
            work -= share - left
            if found:
                self._bounds.offer(self._walk.chosen[: self._walk.status[local.CHOSEN]].tolist())

    def _climb(self, budget: Budget, work: int) -> None:
        """Refute one weight after another from below, so that a search that is stopped has a useful lower bound."""
        bounds = self._bounds
        while work > 0 and bounds.lower < bounds.upper - 1 and not budget.stopped:
            if self._rung is None or self._rung[0] < bounds.lower:
                ceiling = bounds.lower + (bounds.upper - bounds.lower) // 8
                self._rung = ceiling, BitsetTree(self._cover, ceiling)
            work = _descend(self._rung[1], bounds, budget, work, self._rung[0])

    @cached_property
    def _elimination(self) -> Elimination | None:
        return Elimination.plan(self._cover)

    @cached_property
    def _sparse(self) -> Sparse:
        return Sparse.of(self._cover)

    @cached_property
    def _bitset_tree(self) -> BitsetTree:
        return BitsetTree(self._cover, self._bounds.upper)

    @cached_property
    def _lagrange_tree(self) -> LagrangeTree:
        return LagrangeTree(self._sparse)

    @cached_property
    def _orbit_tree(self) -> OrbitTree | None:
        """None if the cover shows little symmetry."""
        cover = self._cover
        if len(cover.rows) * cover.column_count > symmetry.MAX_CELLS:
            return None
        if len(symmetry.Symmetries(symmetry.Case.of(cover)).orbit()) < 4:
            return None
        search = BitsetTree if self._prefers_bitset() else lambda case, _: LagrangeTree(Sparse.of(case))
        return OrbitTree(cover, search, mostly_taken=2 * len(self._bounds.columns) > cover.column_count)

    @cached_property
    def _walk(self) -> local.Walk:
        return local.new_walk(self._sparse)


def covers_within(cover: Cover, limit: Callable[[], int], size: int, budget: Budget) -> Iterator[Columns]:
    """Every irredundant cover that weighs at most `limit()`, once, and perhaps some redundant ones.

    The limit may fall meanwhile, and covers have about `size` columns. Raises `Stopped` if the budget ends first.
    """
    shallow = (_is_shallow(cover, size) or cover.column_count <= 64) and BitsetTree.fits(cover, limit())
    tree = BitsetTree(cover, limit(), listing=True) if shallow else LagrangeTree(Sparse.of(cover))
    while True:
        status, _ = tree.advance(limit(), SLICE)
        if status == DONE:
            return
        if status == FOUND:
            yield tuple(tree.found())
        budget.check()
