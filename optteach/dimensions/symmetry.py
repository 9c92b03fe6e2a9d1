"""The symmetries of a class, found from its table.

A *symmetry* permutes the examples, and may rename the labels of each, so that every row becomes a row again. It maps
a teaching set of one row to a teaching set of another, a shattered set to a shattered set, and so on. To do that for
a question with more parts, it must also keep what is allowed, and the colours that the caller gives the rows: their
ranks under a preference, or whether they are starts.

The search is that of nauty (McKay 1981), on *literals*, which are examples with a label. Literals are coloured by
hashes of the rows that hold them, and ties are broken by marking one. Colours only guide the search: each symmetry is
then checked exactly. One that is missed costs time, and nothing else.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.jit import inner, kernel
from optteach.model.budget import Budget, Stopped

Numbers: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.int32]
Flags: TypeAlias = NDArray[np.bool_]

MAX_CELLS = 30_000_000
MAX_MARKS = 300
WORK = 1_000_000_000
"""In looks at a cell: a second or two."""
WORK_PER_PASS = 20_000
"""What a pass over the table costs besides its cells."""
FEWEST_PASSES = 30
"""With work for fewer, the search is not begun."""
PRIME = 2**31 - 1


class Symmetry(NamedTuple):
    """Where each row and each example goes."""

    rows: Numbers
    columns: Numbers

    def then(self, other: "Symmetry") -> "Symmetry":
        return Symmetry(other.rows[self.rows], other.columns[self.columns])


def symmetries(
    codes: Codes,
    budget: Budget,
    usable: Flags | None = None,
    row_colours: Numbers | None = None,
    fixed_columns: bool = False,
    work: int = WORK,
) -> list[Symmetry]:
    """Generators of the symmetries of a table; of only some of them, if the work or the budget ends first.

    `usable` says of each cell whether its example may be shown with its label. Unknown cells stay unknown.
    """
    found: list[Symmetry] = []
    work = min(work, WORK)
    if 0 < codes.size <= MAX_CELLS and work >= FEWEST_PASSES * (codes.size + WORK_PER_PASS) and not budget.stopped:
        with suppress(Stopped):
            _Finder(codes, usable, row_colours, fixed_columns, budget, work).search(found)
    return found


def leaders(permutations: Sequence[Numbers], size: int) -> Numbers:
    """For each point, the least one of its orbit."""
    least = np.arange(size)
    while permutations:
        before = least
        for permutation in permutations:
            least = np.minimum(least, least[permutation])
            least[permutation] = np.minimum(least[permutation], least)
        least = least[least]
        if np.array_equal(least, before):
            break
    return least


class Orbits:
    """The orbits of the rows. Only the first row of each, its *head*, need be solved."""

    def __init__(self, generators: Sequence[Symmetry], size: int) -> None:
        self.generators, self.head_of = generators, leaders([g.rows for g in generators], size)
        self.heads = np.flatnonzero(self.head_of == np.arange(size))

    def carry(self, sets: Flags) -> Flags:
        """Give every row an image of its head's set of examples."""
        known, fresh = self.head_of == np.arange(len(sets)), self.heads
        while len(fresh):
            sources, fresh = fresh, fresh[:0]
            for rows, columns in self.generators:
                new = sources[~known[rows[sources]]]
                sets[rows[new]] = sets[new][:, np.argsort(columns)]
                known[rows[new]] = True
                fresh = np.concatenate([fresh, rows[new]])
        return sets


def products(permutations: Sequence[Numbers], size: int, most: int) -> Numbers:
    """The group that some permutations generate, the identity first; only its first `most` members."""
    members = [np.arange(size)]
    seen = {members[0].tobytes()}
    for member in members:
        for permutation in permutations:
            image = permutation[member]
            if len(members) < most and image.tobytes() not in seen:
                seen.add(image.tobytes())
                members.append(image)
        if len(members) >= most:
            break
    return np.array(members)


class _Finder:
    def __init__(
        self,
        codes: Codes,
        usable: Flags | None,
        row_colours: Numbers | None,
        fixed_columns: bool,
        budget: Budget,
        work: int,
    ) -> None:
        self._budget, self._work = budget, work
        lowest = codes.min(axis=0)
        labels = codes.max(axis=0) - lowest + 1
        firsts = (np.cumsum(labels) - labels).astype(np.int32)
        self._literals: Codes = np.ascontiguousarray(codes + (firsts - lowest))
        self._column = np.repeat(np.arange(len(labels)), labels)
        self._row_colours = np.zeros(len(codes), np.int64) if row_colours is None else row_colours.astype(np.int64)
        self._kinds = 4 * self._column * fixed_columns
        self._kinds[firsts[lowest < 0]] += 1
        if usable is not None:
            self._kinds[self._literals[usable]] |= 2
        self._keys = np.random.default_rng(0).integers(2**62 // len(labels), size=len(self._column))
        self._marks: list[int] = []
        self._path: list[Numbers] = []
        """The colours after each of the marks, from none up. The last are all different."""
        self._by_key: Numbers | None = None

    def search(self, found: list[Symmetry]) -> None:
        """From the last mark back, find a symmetry for each other place that the mark could have had."""
        self._path.append(self._refined(self._kinds))
        while len(self._marks) < MAX_MARKS:
            colours, firsts, counts = np.unique(self._path[-1], return_index=True, return_counts=True)
            if len(colours) == len(self._kinds):
                break
            self._marks.append(int(firsts[counts.argmax()]))
            self._path.append(self._marked(self._path[-1], self._marks[-1]))
        moves: list[Numbers] = []
        orbit = np.arange(len(self._kinds))
        for level, mark in reversed(list(enumerate(self._marks))):
            colours, tried = self._path[level], [mark]
            for other in np.flatnonzero(colours == colours[mark]).tolist():
                if orbit[other] not in orbit[tried]:
                    tried.append(other)
                    if match := self._match(level + 1, self._marked(colours, other)):
                        moves.append(match[0])
                        found.append(match[1])
                        orbit = leaders(moves, len(orbit))

    def _match(self, level: int, colours: Numbers) -> tuple[Numbers, Symmetry] | None:
        """A symmetry that maps the path's colours at this level to these, with what it does to the literals."""
        order, image = np.argsort(self._path[level], kind="stable"), np.argsort(colours, kind="stable")
        if not np.array_equal(self._path[level][order], colours[image]):
            return None
        if level == len(self._marks):
            moves = np.empty_like(order)
            moves[order] = image
            symmetry = self._checked(moves)
            return None if symmetry is None else (moves, symmetry)
        for other in np.flatnonzero(colours == self._path[level][self._marks[level]]).tolist():
            if match := self._match(level + 1, self._marked(colours, other)):
                return match
        return None

    def _checked(self, moves: Numbers) -> Symmetry | None:
        """The symmetry that moves the literals so, if there is one. Hashes pair the rows, and all is then compared."""
        self._spend(4)
        literals = self._literals
        if self._by_key is None:
            self._by_key = np.argsort(self._keys[literals].sum(axis=1), kind="stable")
        rows = np.empty(len(literals), np.int64)
        rows[np.argsort(self._keys[moves][literals].sum(axis=1), kind="stable")] = self._by_key
        moved = moves.astype(np.int32)[literals]
        columns = self._column[moved[0]]
        keeps_table = np.array_equal(literals[rows].take(columns, axis=1), moved)
        keeps_kinds = np.array_equal(self._kinds[moves], self._kinds)
        keeps_colours = np.array_equal(self._row_colours[rows], self._row_colours)
        return Symmetry(rows, columns) if keeps_table and keeps_kinds and keeps_colours else None

    def _marked(self, colours: Numbers, literal: int) -> Numbers:
        marked = colours.copy()
        marked[literal] += 1
        return self._refined(marked)

    def _refined(self, colours: Numbers) -> Numbers:
        """Recolour until that tells no more literals apart."""
        before, count = 0, len(np.unique(colours))
        while before < count < len(colours):
            self._spend(1)
            colours = _recoloured(self._literals, self._column, self._row_colours, colours)
            before, count = count, len(np.unique(colours))
        return colours

    def _spend(self, passes: int) -> None:
        self._budget.check()
        self._work -= passes * (self._literals.size + WORK_PER_PASS)
        if self._work < 0:
            raise Stopped("enough work")


@inner
def _scrambled(number: int) -> int:
    number = (number % PRIME + 1) * 1_583_458_089 % PRIME
    number = (number ^ number >> 15) * 1_355_764_541 % PRIME
    return number ^ number >> 13


@kernel
def _recoloured(literals: Codes, column: Numbers, row_colours: Numbers, colours: Numbers) -> Numbers:
    """For each literal, a hash of its colour and of the colours in its example and in its rows."""
    own, sums = np.empty(len(colours), np.int64), np.zeros(len(colours), np.int64)
    of_column = np.zeros(literals.shape[1], np.int64)
    for literal in range(len(colours)):
        own[literal] = _scrambled(colours[literal])
        of_column[column[literal]] += own[literal]
    for i in range(len(literals)):
        total = row_colours[i]
        for j in range(literals.shape[1]):
            total += own[np.uint32(literals[i, j])]
        total = _scrambled(total)
        for j in range(literals.shape[1]):
            sums[np.uint32(literals[i, j])] += total
    for literal in range(len(colours)):
        sums[literal] = _scrambled(sums[literal] + own[literal] + _scrambled(of_column[column[literal]]))
    return sums
