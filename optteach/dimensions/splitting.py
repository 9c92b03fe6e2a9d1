"""Teaching sets for all rows at once, from one tree of questions. They are the bounds of a measure that is stopped.

The examples are asked in turn, and each splits the groups of rows that are still together. The examples that split a
row's groups tell it from every other row. For a plan, the largest part of each split is taught last, and can do
without that example. The group of any other row is at least halved, so no set of a plan has more than `log2(rows)`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.dimensions.symmetry import Codes, Flags, Numbers

WORK = 4_000_000
"""In looks at a row: a quarter of a second. Rows that are together after that get all the remaining examples."""
WORK_PER_EXAMPLE = 1000
MAX_CELLS = 20_000_000
SAMPLE = 500


class Splits(NamedTuple):
    """Flags for each row and example."""

    asked: Flags
    """The example splits the row's group."""
    lesser: Flags
    """It does, and the row is not in the largest part."""
    alone: Flags
    """For each row, whether the splits were seen to part it from all others."""
    turns: Numbers
    """The examples in the order of their turns."""

    def plan(self, sets: Flags) -> NDArray[np.intp]:
        """An order in which each row's set tells it from all later rows, if all parts but one of each split have it.

        Two rows have the same flags up to the split that parts them, and one that has the flag there comes first.
        """
        keys = np.ascontiguousarray(~np.packbits(sets.take(self.turns, axis=1), axis=1))
        return np.argsort(keys.view(f"V{keys.shape[1]}").ravel(), kind="stable") if keys.size else np.arange(len(sets))


def split(codes: Codes, columns: Numbers) -> Splits:
    """Split the rows by these columns, which have no unknown cell. Those that part the most pairs come first."""
    if codes.size > MAX_CELLS:
        every = np.tile(np.isin(np.arange(codes.shape[1]), columns), (len(codes), 1))
        return Splits(every, every, np.zeros(len(codes), np.bool_), columns)
    sample = codes[np.random.default_rng(0).integers(len(codes), size=SAMPLE)][:, columns]
    turns = columns[np.argsort((sample[1:] == sample[:-1]).sum(axis=0), kind="stable")]
    asked, lesser = np.zeros(codes.shape, np.bool_), np.zeros(codes.shape, np.bool_)
    rows, groups, work = np.arange(len(codes)), np.zeros(len(codes), np.int64), WORK
    for turn, x in enumerate(turns.tolist()):
        if not len(rows) or work < 0:
            remaining = np.isin(np.arange(codes.shape[1]), turns[turn:])
            asked[rows] |= remaining
            lesser[rows] |= remaining
            break
        work -= len(rows) + WORK_PER_EXAMPLE
        keys, part, sizes = np.unique(groups << 32 | codes[rows, x], return_inverse=True, return_counts=True)
        group, untied_size = keys >> 32, sizes * len(keys) + np.arange(len(keys))
        largest = np.zeros(group[-1] + 1, np.int64)
        np.maximum.at(largest, group, untied_size)
        asked[rows, x] = (np.bincount(group)[group] > 1)[part]
        lesser[rows, x] = (untied_size < largest[group])[part]
        together = sizes[part] > 1
        rows, groups = rows[together], part[together]
    alone = np.ones(len(codes), np.bool_)
    alone[rows] = False
    return Splits(asked, lesser, alone, turns)
