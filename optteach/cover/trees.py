"""The exact tree searches behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from optteach.cover import bitset, lagrange
from optteach.cover.problem import Cover, positions
from optteach.cover.rows import DONE, FOUND, NO_COVER, PAUSED, wide_for
from optteach.cover.sparse import Sparse
from optteach.cover.symmetry import Case, Symmetries
from optteach.model.bits import word_count

TRIAL = 5_000_000
"""The work that a case is searched for before it is split, which costs about as much."""


class TreeSearch(ABC):
    """A search that can be resumed, under a limit on the weight that may fall meanwhile."""

    @property
    def floor(self) -> int:
        """No cover that is within the limit and still to be met is lighter."""
        return 0

    @abstractmethod
    def advance(self, limit: int, work: int) -> tuple[int, int]:
        """Search on for a cover within the limit. Returns FOUND, PAUSED or DONE, and the work left."""

    @abstractmethod
    def found(self) -> list[int]:
        """The cover that was just found."""


class BitsetTree(TreeSearch):
    """The search of `bitset`."""

    def __init__(self, cover: Cover, limit: int, listing: bool = False) -> None:
        self._wide = wide_for(cover.rows.shape[1])
        self._weights, self._unit, self._listing = cover.weight_array(), cover.weights is None, listing
        rows = cover.rows[np.argsort(np.bitwise_count(cover.rows).sum(axis=1), kind="stable")]
        self._stack = bitset.new_stack(rows.ravel(), len(rows), _levels(cover, limit), self._wide)

    @staticmethod
    def fits(cover: Cover, limit: int) -> bool:
        """Whether the rows can be kept at every depth."""
        return _levels(cover, limit) * (len(cover.rows) + 64) * word_count(cover.column_count) < bitset.MAX_STACK_WORDS

    def advance(self, limit: int, work: int) -> tuple[int, int]:
        return bitset.advance(self._stack, self._weights, self._unit, limit, self._listing, work, self._wide)

    def found(self) -> list[int]:
        return positions(self._stack.found).tolist()  # type: ignore[no-any-return]


class LagrangeTree(TreeSearch):
    """The search of `lagrange`."""

    def __init__(self, cover: Sparse) -> None:
        self._cover = cover
        self._tree, self._node = lagrange.new_tree(cover)

    @property
    def floor(self) -> int:
        return int(self._tree.status[lagrange.FLOOR])

    def advance(self, limit: int, work: int) -> tuple[int, int]:
        return lagrange.advance(self._cover, self._tree, self._node, limit, work)

    def found(self) -> list[int]:
        return np.flatnonzero(self._tree.found).tolist()


class OrbitTree(TreeSearch):
    """Splits a cover into cases while it has symmetry, and searches each with another tree. It skips mirror images."""

    def __init__(self, cover: Cover, search: Callable[[Cover, int], TreeSearch], mostly_taken: bool) -> None:
        self._cover, self._search = cover, search
        self._take_first = not mostly_taken
        """Fixing a column to the rarer of its two states says the most."""
        self._open = [Case.of(cover)]
        self._case = self._open[0]
        self._tree: TreeSearch | None = None
        self._trial = 0

    def advance(self, limit: int, work: int) -> tuple[int, int]:
        while work > 0:
            if self._tree is None:
                if not self._open:
                    return DONE, work
                self._case, self._trial = self._open.pop(), TRIAL
                work -= 200_000 + 10 * self._case.flags.size
            left = limit - self._cover.weight(self._case.taken)
            if left < 0:
                self._tree = None
            elif not len(self._case.flags):
                return FOUND, work
            else:
                self._tree = self._tree or self._search(self._case.cover(), left)
                share = min(work, self._trial)
                status, unused = self._tree.advance(left, share)
                work, self._trial = work - share + unused, self._trial - share + unused
                if status == FOUND:
                    return FOUND, work
                if status == DONE:
                    self._tree = None
                elif self._trial <= 0:
                    work -= self._split()
        return PAUSED, work

    def _split(self) -> int:
        """Replace the case by two, or else let its search run to the end. Returns the work."""
        symmetries = Symmetries(self._case)
        orbit, self._trial = symmetries.orbit(), NO_COVER
        if len(orbit) > 1:
            cases = self._case.decided(orbit, not self._take_first), self._case.decided(orbit[:1], self._take_first)
            self._open.extend(filter(None, cases))
            self._tree = None
        return symmetries.work

    def found(self) -> list[int]:
        return [*self._case.taken, *self._case.columns[self._tree.found() if self._tree else []].tolist()]


def _levels(cover: Cover, limit: int) -> int:
    """The most columns that a search within the limit can choose, and one more."""
    lightest = min(cover.weights or (1,))
    return 1 + min(len(cover.rows), limit // lightest if lightest else cover.column_count, cover.column_count)
