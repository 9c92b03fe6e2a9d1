"""2-Rec: one rectangle on a grid (H¹), or two that an empty row or column separates (H²).

The class is never listed unless a caller asks. Its learner stays if it can; else from H² it deletes a one-cell
rectangle or merges two over a thin gap; else it moves the fewest edges; and only then changes its number of rectangles.
"""

from optteach.families.two_rec.family import FAMILY, two_rec
from optteach.families.two_rec.geometry import Rectangle
from optteach.families.two_rec.learner import TwoRecLearner
from optteach.families.two_rec.space import TwoRec

__all__ = ["FAMILY", "Rectangle", "TwoRec", "TwoRecLearner", "two_rec"]
