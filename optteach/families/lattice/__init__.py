"""Lattice: the hypotheses and the examples are the nodes of a square grid, and a hypothesis labels only itself 1.

Only negative examples are allowed, so each rules out one node. The learner moves to a nearest node that is left, and
among those to one with the largest sum of coordinates.
"""

from typing import Any

import numpy as np

from optteach.model.errors import InputError
from optteach.model.game import Ranks
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.instance import Instance
from optteach.model.learners import RankedLearner


class Lattice(HypothesisClass):
    """The class on a grid. Node `i,j` is hypothesis and example number `i * side + j`."""

    def __init__(self, side: int) -> None:
        if side < 4:
            raise InputError(f"lattice needs a size from 4 up, not {side}")
        nodes = [f"{i},{j}" for i in range(side) for j in range(side)]
        super().__init__(np.eye(side * side, dtype=np.uint8), nodes, nodes)
        self.side = side
        self.family = f"lattice:{side}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Lattice, (self.side,)


class LatticeLearner(RankedLearner):
    """Prefers the nearer node in L1 distance, and then the larger `i + j`."""

    name = "lattice"

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        if not isinstance(cls, Lattice):
            raise InputError("the Lattice learner works on the lattice family only")
        i, j = np.divmod(np.arange(cls.size, dtype=np.int64), cls.side)
        distance, largest_sum = abs(i - i[current]) + abs(j - j[current]), 2 * (cls.side - 1)
        ranks: Ranks = distance * (largest_sum + 1) + largest_sum - (i + j)
        return ranks


def lattice(side: int) -> Instance:
    """The instance that leads from `1,1` to the node that lies as near to the opposite corner."""
    cls = Lattice(side)
    return Instance(cls, LatticeLearner(), "1,1", f"{side - 2},{side - 2}", name=cls.family, allowed="negative")
