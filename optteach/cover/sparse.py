"""A cover as lists of entries, for the methods whose work should follow the set bits only."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.cover.problem import Cover, Integers, Words
from optteach.cover.reductions import transposed
from optteach.jit import kernel, lowest_bit

Indices = NDArray[np.uint32]


class Sparse(NamedTuple):
    """Row `i` has the columns `columns[row_start[i] : row_start[i + 1]]`, and likewise for a column's rows."""

    row_start: Indices
    columns: Indices
    column_start: Indices
    rows: Indices
    weights: Integers

    @classmethod
    def of(cls, cover: Cover) -> "Sparse":
        return cls(*entries(cover.rows), *entries(transposed(cover.rows, cover.column_count)), cover.weight_array())


def entries(lines: Words) -> tuple[Indices, Indices]:
    """Where each line starts in the list of all set bits, and that list."""
    start = np.zeros(len(lines) + 1, np.uint32)
    np.cumsum(np.bitwise_count(lines).sum(axis=1), out=start[1:])
    bits = np.empty(start[-1], np.uint32)
    _list_bits(lines, bits)
    return start, bits


@kernel
def _list_bits(lines: Words, out: Indices) -> None:
    count = 0
    for i in range(len(lines)):
        for w in range(lines.shape[1]):
            word = lines[i, w]
            while word:
                out[count] = 64 * w + lowest_bit(word)
                count += 1
                word &= word - np.uint64(1)
