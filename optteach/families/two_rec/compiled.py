"""The compiled 2-Rec learner for one target: its data, and names as keys."""

from functools import lru_cache

import numpy as np

from optteach.families.two_rec.moves import CELL_BITS, RECTANGLE_BITS, moves
from optteach.families.two_rec.space import TwoRec
from optteach.jit.masks import to_array, width
from optteach.jit.moves import Moves
from optteach.model.names import Name


class TwoRecMoves(Moves):
    def __init__(self, cls: TwoRec, target: Name) -> None:
        self.cls = cls
        rows, cols = cls.rows, cls.cols
        row_starts = sum(1 << r * cols for r in range(rows))
        table = [cls.cells(target)]
        table += [(1 << r * cols) - 1 for r in range(rows + 1)]
        table += [row_starts * ((1 << c) - 1) for c in range(cols + 1)]
        super().__init__(rows * cols, moves, np.array([rows, cols]), to_array(table, width(rows * cols)), 4096)

    def key(self, hypothesis: Name) -> int:
        key, cols = 0, self.cls.cols
        for top, left, bottom, right in reversed(self.cls.rectangles(hypothesis)):
            key = key << RECTANGLE_BITS | ((top * cols + left) << CELL_BITS | (bottom * cols + right)) + 1
        return key

    def name(self, key: int) -> Name:
        return _name(key, self.cls.cols)


@lru_cache(maxsize=1 << 20)
def _name(key: int, cols: int) -> str:
    if key >> RECTANGLE_BITS:
        return "+".join(_name(code, cols) for code in reversed(divmod(key, 1 << RECTANGLE_BITS)))
    corner, opposite = divmod(key - 1, 1 << CELL_BITS)
    return f"{corner // cols},{corner % cols}-{opposite // cols},{opposite % cols}"
