"""Orbital branching (Ostrowski, Linderoth, Rossi and Smriglio 2011), for covers with much symmetry.

A symmetry permutes the columns and keeps the weights and the rows, so it maps each cover to one of the same weight.
Let symmetries map each column of an orbit to its first. Then some optimal cover has the first or none of the orbit,
and likewise some optimal cover lacks the first or has all of the orbit. Either pair of cases splits the problem.

Symmetries are guessed by colour refinement with hashes, and each is then checked exactly. One that is missed only
makes an orbit smaller.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from optteach.cover.problem import Columns, Cover, Integers, Words
from optteach.model.bits import pack

MAX_CELLS = 2_000_000
"""Larger covers are not searched for symmetry."""
MAX_WORK = 100_000_000
"""For one orbit."""


@dataclass(frozen=True)
class Case:
    """What is left of a cover once some columns are taken and others ruled out."""

    flags: NDArray[np.bool_]
    weights: Integers
    columns: Integers
    """The position of each column in the whole cover."""
    taken: Columns = ()

    @classmethod
    def of(cls, cover: Cover) -> "Case":
        flags = np.unpackbits(cover.rows.view(np.uint8), axis=1, count=cover.column_count, bitorder="little")
        used = np.flatnonzero(flags.any(axis=0))
        return cls(flags.view(np.bool_)[:, used], cover.weight_array()[used], used)

    def cover(self) -> Cover:
        weights = None if (self.weights == 1).all() else tuple(self.weights.tolist())
        return Cover(pack(self.flags), len(self.columns), weights)

    def decided(self, columns: list[int], take: bool) -> "Case | None":
        """The case with these columns taken or ruled out, and forced ones taken. None if it has no cover."""
        flags, taken = self.flags.copy(), np.zeros(len(self.columns), np.bool_)
        taken[columns] = take
        flags[:, columns] &= take
        sizes = flags.sum(axis=1)
        if not sizes.all():
            return None
        taken |= flags[sizes == 1].any(axis=0)
        flags = flags[~flags[:, taken].any(axis=1)]
        used = flags.any(axis=0)
        return Case(
            flags[:, used], self.weights[used], self.columns[used], (*self.taken, *self.columns[taken].tolist())
        )


def _mixed(values: Words) -> Words:
    values = (values ^ values >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return (values ^ values >> np.uint64(29)) * np.uint64(0xD6E8FEB86659FD93)


class Symmetries:
    """The search for one large orbit of a case that has no empty row or column. `work` counts its effort."""

    def __init__(self, case: Case) -> None:
        self._case, self.work = case, 10 * case.flags.size
        rows, self._columns = case.flags.nonzero()
        columns, self._rows = case.flags.T.nonzero()
        self._row_start = np.flatnonzero(np.diff(rows, prepend=-1))
        self._column_start = np.flatnonzero(np.diff(columns, prepend=-1))

    def orbit(self) -> list[int]:
        """Columns that symmetries map to the first of them. They are sought among the commonest colour."""
        colours = self._refined(_mixed(self._case.weights.astype(np.uint64)))
        values, counts = np.unique(colours, return_counts=True)
        first, *others = np.flatnonzero(colours == values[counts.argmax()]).tolist()
        orbit, symmetries, marked = {first}, [], self._marked(colours, first)
        for other in others:
            if other not in orbit and (found := self._match(marked, self._marked(colours, other))) is not None:
                symmetries.append(found)
                while new := {int(symmetry[j]) for symmetry in symmetries for j in orbit} - orbit:
                    orbit |= new
                    self.work += 200 * len(orbit) * len(symmetries)
            if self.work > MAX_WORK:
                break
        return sorted(orbit)

    def _refined(self, colours: Words) -> Words:
        """Colour each column by the colours in its rows, until that tells no more apart."""
        before, count = 0, len(set(colours.tolist()))
        while before < count and self.work <= MAX_WORK:
            of_rows = _mixed(np.add.reduceat(colours[self._columns], self._row_start))
            colours = _mixed(colours + np.add.reduceat(of_rows[self._rows], self._column_start))
            before, count = count, len(set(colours.tolist()))
            self.work += 30_000 + 10 * len(self._rows) + 100 * len(colours)
        return colours

    def _marked(self, colours: Words, column: int) -> Words:
        marked = colours.copy()
        marked[column] ^= np.uint64(1)
        return self._refined(_mixed(marked))

    def _match(self, left: Words, right: Words, depth: int = 0) -> Integers | None:
        """A symmetry that maps each column to the one with its colour in `right`. Ties are split by trial."""
        order, image = np.argsort(left, kind="stable"), np.argsort(right, kind="stable")
        if self.work > MAX_WORK or depth > 100 or not np.array_equal(left[order], right[image]):
            return None
        tied = np.flatnonzero(np.diff(left[order]) == 0)
        if not len(tied):
            permutation = np.empty_like(order)
            permutation[order] = image
            return permutation if self._is_symmetry(permutation) else None
        column = order[tied[0]]
        marked = self._marked(left, column)
        for other in np.flatnonzero(right == left[column]).tolist():
            if (found := self._match(marked, self._marked(right, other), depth + 1)) is not None:
                return found
        return None

    def _is_symmetry(self, permutation: Integers) -> bool:
        flags, weights = self._case.flags, self._case.weights
        self.work += 4 * flags.size + 500 * len(flags)
        rows, moved = (
            {row.tobytes() for row in np.packbits(cells, axis=1)} for cells in (flags, flags[:, permutation])
        )
        return rows == moved and np.array_equal(weights, weights[permutation])
