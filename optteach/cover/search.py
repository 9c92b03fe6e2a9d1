"""The engine `search`: two exact tree searches and a local search, which take turns and share their bounds.

Turns are measured in work, never in time, so the same input gives the same cover on any machine load.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from optteach.cover import bitset, lagrange, local
from optteach.cover.bitset import DONE, FOUND, SHALLOW, SLICE
from optteach.cover.problem import Bounds, Columns, Cover, positions
from optteach.cover.sparse import Sparse
from optteach.model.budget import Budget

MAX_WEIGHT = 2**34
"""The largest total weight. Times the number of entries, it must fit 62 bits."""

NO_WORDS, NO_RANKS = np.empty(0, np.uint64), np.empty(0, np.int64)


def first_bounds(cover: Cover, work: int) -> Bounds:
    """Greedy bounds on a feasible cover, improved by some search. Weights that are too large are left out of it."""
    count, words = cover.rows.shape
    fits = cover.total <= MAX_WEIGHT
    table = np.zeros((1, (count + 1) * words), np.uint64)  # a cover is a table whose target is all zeros
    table[0, : count * words] = cover.rows.ravel()
    bounds, sets = np.empty((1, 2), np.int64), np.empty((1, words), np.uint64)
    weights, unit = (cover if fits else cover.rounded(MAX_WEIGHT)[0]).weight_array(), cover.weights is None
    target, wide = np.array([count], np.int64), bitset.wide(words)
    bitset.attempt(table, NO_WORDS, NO_RANKS, target, weights, unit, 0, MAX_WEIGHT, work, bounds, sets, wide)
    return Bounds(cover, positions(sets[0]).tolist(), int(bounds[0, 0]) if fits else 0)


class BitsetTree:
    """The search of `bitset`."""

    floor = 0

    def __init__(self, cover: Cover, limit: int, listing: bool = False) -> None:
        self._wide = bitset.wide(cover.rows.shape[1])
        self._weights, self._unit, self._listing = cover.weight_array(), cover.weights is None, listing
        rows = cover.rows[np.argsort(np.bitwise_count(cover.rows).sum(axis=1), kind="stable")]
        self._stack = bitset.new_stack(rows.ravel(), len(rows), _levels(cover, limit), self._wide)

    @staticmethod
    def fits(cover: Cover, limit: int) -> bool:
        """Whether the rows can be kept at every depth."""
        return _levels(cover, limit) * (len(cover.rows) + 64) * cover.rows.shape[1] < bitset.MAX_STACK_WORDS

    def advance(self, limit: int, work: int) -> tuple[int, int]:
        return bitset.advance(self._stack, self._weights, self._unit, limit, self._listing, work, self._wide)

    def found(self) -> list[int]:
        return positions(self._stack.found).tolist()  # type: ignore[no-any-return]


class LagrangeTree:
    """The search of `lagrange`."""

    def __init__(self, cover: Sparse) -> None:
        self._cover = cover
        self._tree, self._node = lagrange.new_tree(cover)

    @property
    def floor(self) -> int:
        """No cover that is within the limit and still to be met is lighter."""
        return int(self._tree.status[lagrange.FLOOR])

    def advance(self, limit: int, work: int) -> tuple[int, int]:
        return lagrange.advance(self._cover, self._tree, self._node, limit, work)

    def found(self) -> list[int]:
        return np.flatnonzero(self._tree.found).tolist()  # type: ignore[no-any-return]


def _levels(cover: Cover, limit: int) -> int:
    """The most columns that a search within the limit can choose, and one more."""
    lightest = min(cover.weights or (1,))
    return 1 + min(len(cover.rows), limit // lightest if lightest else cover.examples, cover.examples)


def _descend(
    tree: BitsetTree | LagrangeTree, bounds: Bounds, budget: Budget, work: int, ceiling: float = math.inf
) -> bool:
    """Give a tree a turn at finding lighter covers, up to a ceiling. Returns whether it has met them all."""
    while work > 0 and not bounds.closed and not budget.stopped:
        limit, share = int(min(bounds.upper - 1, ceiling)), min(work, SLICE)
        status, left = tree.advance(limit, share)
        work -= share - left
        if status == FOUND:
            bounds.offer(tree.found())
        bounds.prove(limit + 1 if status == DONE else min(limit + 1, tree.floor))
        if status == DONE:
            return True
    return bounds.closed


class Search:
    """The three methods on one cover. It can be resumed."""

    def __init__(self, bounds: Bounds) -> None:
        self.bounds, self.cover = bounds, bounds.cover
        self.turn = 300_000

    @cached_property
    def sparse(self) -> Sparse:
        return Sparse.of(self.cover)

    @cached_property
    def bitset_tree(self) -> BitsetTree:
        return BitsetTree(self.cover, self.bounds.upper)

    @cached_property
    def lagrange_tree(self) -> LagrangeTree:
        return LagrangeTree(self.sparse)

    @cached_property
    def walk(self) -> local.Walk:
        return local.new_walk(self.sparse)

    def wander(self, budget: Budget, work: int) -> None:
        """Give the local search a turn."""
        while work > 0 and not self.bounds.closed and not budget.stopped:
            share = min(work, SLICE)
            found, left = local.advance(self.sparse, self.walk, self.bounds.upper - 1, share)
            work -= share - left
            if found:
                self.bounds.offer(self.walk.chosen[: self.walk.status[local.CHOSEN]].tolist())

    def run(self, budget: Budget, work: float = math.inf) -> None:
        bounds = self.bounds
        while work > 0 and not bounds.closed and not budget.stopped:
            self.wander(budget, self.turn)
            _descend(self.lagrange_tree, bounds, budget, self.turn)
            if not bounds.closed and BitsetTree.fits(self.cover, bounds.upper):
                _descend(self.bitset_tree, bounds, budget, self.turn)
            work -= 3 * self.turn
            self.turn = min(2 * self.turn, SLICE)


def improve(bounds: Bounds, budget: Budget, work: float = math.inf) -> None:
    """Tighten the bounds until they meet, or the budget or the work ends."""
    Search(bounds).run(budget, work)


def covers_within(cover: Cover, limit: Callable[[], int], size: int, budget: Budget) -> Iterator[Columns]:
    """Every irredundant cover that weighs at most `limit()`, once, and perhaps some redundant ones.

    The limit may fall meanwhile, and covers have about `size` columns. Raises `Stopped` if the budget ends first.
    """
    shallow = size <= SHALLOW and BitsetTree.fits(cover, limit())
    tree = BitsetTree(cover, limit(), listing=True) if shallow else LagrangeTree(Sparse.of(cover))
    while True:
        status, _ = tree.advance(limit(), SLICE)
        if status == DONE:
            return
        if status == FOUND:
            yield tuple(tree.found())
        budget.check()
