"""Every binary class once, up to permuting the examples and flipping their labels, by orderly generation.

A row is a number whose bit `x` is the label of example `x`, and a class is an ascending list of rows. Of all the
relabellings of a class, the lexicographically least list is *canonical*. Dropping the last row of a canonical list
leaves a canonical one: a smaller image of the shorter list would stay smaller whatever row joined it. So each
canonical class is met exactly once by appending larger rows to canonical classes, and no class need be remembered.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.jit import inner, kernel, lowest_bit, popcount

Numbers: TypeAlias = NDArray[np.int64]
Classes: TypeAlias = NDArray[np.int64]
"""One class in each row of the array."""

MAX_HYPOTHESES = 62
"""Sets of rows are the bits of one word."""

WORK_PER_CALL = 20_000_000
"""In looks at a row: under a tenth of a second."""


class Walk(NamedTuple):
    """What is left to visit of the classes of one size that descend from some parents."""

    parents: NDArray[np.integer]
    path: tuple[int, ...] = ()
    """The rows reached below the first parent, which are its own and some more; none if it is not begun."""

    def take(self, most: int, size: int, examples: int, symmetric: bool = True) -> tuple[Classes, "Walk"]:
        """The next classes, and the rest of the walk. The work is bounded, so there may be no class before the end.

        If `symmetric` is false, every list counts as canonical.
        """
        if self.parents.shape[1] == size:
            return self.parents[:most].astype(np.int64), Walk(self.parents[most:])
        cursor = np.array([0, len(self.path), *self.path] + [0] * (size - len(self.path)), np.int64)
        batch, work = np.empty((most, size), np.int64), np.empty((size + 1, examples + 3), np.int64)
        filled = _walk(self.parents.astype(np.int64, order="C"), examples, symmetric, cursor, batch, work)
        done, length, *rows = cursor.tolist()
        return batch[:filled], Walk(self.parents[done:], tuple(rows[:length]))


def complements(classes: NDArray[np.integer], examples: int) -> NDArray[np.integer]:
    """For each class, the rows that it lacks. Two classes are alike exactly if their complements are."""
    absent = np.ones((len(classes), 2**examples), np.bool_)
    np.put_along_axis(absent, classes, False, axis=1)
    return np.broadcast_to(np.arange(2**examples, dtype=np.uint8), absent.shape)[absent].reshape(len(classes), -1)


@kernel
def _walk(parents: Classes, examples: int, symmetric: bool, cursor: Numbers, batch: Classes, work: Numbers) -> int:
    parent, length, rows = cursor[0], cursor[1], cursor[2:]
    inherited, size = parents.shape[1], batch.shape[1]
    filled = work[0, 0] = 0
    while parent < len(parents) and filled < len(batch) and work[0, 0] < WORK_PER_CALL:
        if length == 0:
            for i in range(inherited):
                rows[i] = parents[parent, i]
            rows[inherited] = rows[inherited - 1] if inherited else -1
            length = inherited + 1
        rows[length - 1] += 1
        work[0, 0] += examples
        if rows[length - 1] == 1 << examples:
            length -= 1
            if length == inherited:
                parent, length = parent + 1, 0
        elif symmetric and not _is_canonical(rows, length, examples, work):
            continue
        elif length < size:
            rows[length] = rows[length - 1]
            length += 1
        else:
            for i in range(size):
                batch[filled, i] = rows[i]
            filled += 1
    cursor[0], cursor[1] = parent, length
    return filled


@inner
def _is_canonical(rows: Numbers, size: int, examples: int, work: Numbers) -> bool:
    """Whether no relabelling gives a smaller list.

    An image is built row by row, for as long as it ties with `rows`. The row that becomes 0 fixes the flips. Each
    further row splits the *cells*, the groups of examples that the rows so far leave interchangeable, and is least
    with its ones at the low end of each cell. Level `t` of `work` holds the rows used, the tied rows yet to try as
    image `t`, the number of cells, and the cells, lowest first. Level 0 counts the work.
    """
    if rows[0]:
        return False
    for first in range(size - 1, -1, -1):
        origin = rows[first]
        work[1, 0], work[1, 2], work[1, 3] = 1 << first, 1, (1 << examples) - 1
        level, fresh = 1, True
        while 0 < level < size:
            used, cells = work[level, 0], work[level, 2]
            if fresh:
                work[0, 0] += size + cells
                # A row with more ones in the highest cell is larger, which rules out most rows at little cost.
                highest = work[level, cells + 2]
                most, tied, unused = popcount(rows[level] >> examples - popcount(highest)), 0, 0
                for i in range(size):
                    unused |= (popcount((rows[i] ^ origin) & highest) <= most) << i
                unused &= ~used
                while unused:
                    i = lowest_bit(unused)
                    unused &= unused - 1
                    row, image = rows[i] ^ origin, 0
                    for c in range(cells + 2, 2, -1):
                        image = image << popcount(work[level, c]) | (1 << popcount(row & work[level, c])) - 1
                    if image < rows[level]:
                        return False
                    tied |= (image == rows[level]) << i
                work[level, 1] = tied
            fresh = work[level, 1] != 0 and level + 1 < size
            if not fresh:
                level -= 1
                continue
            i = lowest_bit(work[level, 1])
            work[level, 1] ^= 1 << i
            row, split = rows[i] ^ origin, 0
            for c in range(3, cells + 3):
                for part in (work[level, c] & row, work[level, c] & ~row):
                    if part:
                        work[level + 1, 3 + split] = part
                        split += 1
            level += 1
            work[level, 0], work[level, 2] = used | 1 << i, split
    return True
