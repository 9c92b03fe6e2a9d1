"""A table as kernels read it, and the rows that tell its hypotheses from a target."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.cover.problem import Integers, Words
from optteach.cover.rows import ALL, EMPTY, U, width_of
from optteach.jit import inner
from optteach.model.bits import word_count


class Planes(NamedTuple):
    """Rows lie end to end. All but `codes` are empty for a table that has no such thing."""

    codes: Words
    """Plane `p` holds bit `p` of every label's code, so two rows differ where any plane does."""
    known: Words
    tree: Words
    """The index of `neighbours`."""
    ranks: Integers
    groups: NDArray[np.int32]


def code_planes(codes: NDArray[np.int32]) -> Words:
    """The planes of a table. An unknown cell has any code."""
    size, examples = codes.shape
    padded = np.zeros((size, 64 * word_count(examples)), np.bool_)  # numpy packs one long row quicker than many short
    planes = np.empty((int(codes.max(initial=1)).bit_length(), padded.size // 64), np.uint64)
    for p, plane in enumerate(planes):
        padded[:, :examples] = codes & 1 << p if len(planes) > 1 else codes
        plane[:] = np.packbits(padded, bitorder="little").view(np.uint64)
    return planes


@inner
def is_compared(table: Planes, row: int, target: int) -> bool:
    """Whether a row must be told from the target: it is of another group, and ranks no worse."""
    apart = table.groups[row] != table.groups[target] if len(table.groups) else row != target
    return apart and (len(table.ranks) == 0 or table.ranks[row] <= table.ranks[target])


@inner
def all_rivals(table: Planes, target: int, visible: Words, out: Words, wide: int | None) -> int:
    """For each row that is compared with the target, the `visible` columns that tell them apart. Returns how many."""
    width, planes, known = width_of(wide), table.codes, table.known
    count = len(planes[0]) // width
    for w in range(width):
        within = visible[w]
        for p in range(len(planes)):
            plane, own, earlier = planes[p], planes[p, target * width + w], ALL if p else EMPTY
            for i in range(count):
                out[U(i * width + w)] = out[U(i * width + w)] & earlier | (plane[U(i * width + w)] ^ own) & within
        for i in range(count if len(known) else 0):
            out[U(i * width + w)] &= known[U(i * width + w)]
    if len(table.ranks) == 0 and len(table.groups) == 0:
        for w in range(width):
            out[target * width + w] = out[(count - 1) * width + w]
        return count - 1
    kept = 0
    for i in range(count):
        for w in range(width):
            out[U(kept * width + w)] = out[U(i * width + w)]
        kept += is_compared(table, i, target)
    return kept
