"""The Lattice class and its learner."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from optteach.model.errors import InputError
from optteach.model.game import Ranks
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.learners import RankedLearner


class Lattice(HypothesisClass):
    """The class on a grid. Node `i,j` is hypothesis and example number `i * side + j`."""

    def __init__(self, side: int) -> None:
        if side < 4:
            raise InputError(f"lattice needs a size from 4 up, not {side}")
        nodes = [f"{i},{j}" for i in range(side) for j in range(side)]
        super().__init__(np.eye(side * side, dtype=np.uint8), nodes, nodes)
        self.side = side
        self._places = np.divmod(np.arange(self.size, dtype=np.int64), side)
        self.family = f"lattice:{side}"

    def distances(self, node: int) -> NDArray[np.int64]:
        """The L1 distance of every node from one."""
        i, j = self._places
        return abs(i - i[node]) + abs(j - j[node])  # type: ignore[no-any-return]

    def ranks(self, current: int) -> Ranks:
        """The learner's preference: the nearer node, and then the larger `i + j`, which is always below `2 * side`."""
        i, j = self._places
        ranks: Ranks = self.distances(current) * 2 * self.side + (2 * (self.side - 1) - i - j)
        return ranks

    def __reduce__(self) -> tuple[Any, ...]:
        return Lattice, (self.side,)


class LatticeLearner(RankedLearner):
    """Prefers the nearer node in L1 distance, and then the larger `i + j`."""

    name = "lattice"
    sticky = True

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        return as_lattice(cls).ranks(current)


def as_lattice(cls: HypothesisSpace) -> Lattice:
    """The class, if it is a lattice."""
    if not isinstance(cls, Lattice):
        raise InputError("the Lattice learner and its teachers work on the lattice family only")
    return cls
