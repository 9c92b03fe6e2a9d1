"""Lattice: the hypotheses and the examples are the nodes of a square grid, and a hypothesis labels only itself 1.

Only negative examples are allowed, so each rules out one node. The learner moves to a nearest node that is left, and
among those to one with the largest sum of coordinates.
"""

from optteach.families.lattice.family import FAMILY, lattice
from optteach.families.lattice.space import Lattice, LatticeLearner

__all__ = ["FAMILY", "Lattice", "LatticeLearner", "lattice"]
