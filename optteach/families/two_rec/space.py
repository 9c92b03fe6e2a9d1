"""The 2-Rec class, which is listed only if a caller asks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from math import comb, isqrt
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optteach.families.two_rec.counting import VersionSpace
from optteach.families.two_rec.geometry import Cell, Rectangle, gaps
from optteach.model.bits import members, to_words, word_count
from optteach.model.budget import paced, running_budget
from optteach.model.errors import InputError
from optteach.model.hypotheses import MAX_CELLS, HypothesisClass, HypothesisSpace
from optteach.model.names import Name

MAX_GRID_CELLS = 4096
DRAWN_RIVALS = 200
QUICKLY_LISTED = 100_000
"""The table of a larger class is not begun once the budget has ended, as its first steps cannot be cut short."""

_RECTANGLE = re.compile(r"\s*(\d{1,9})\s*,\s*(\d{1,9})\s*-\s*(\d{1,9})\s*,\s*(\d{1,9})\s*")


class TwoRec(HypothesisSpace):
    """The class on a grid. Cell `r,c` is example number `r * cols + c`, and is labelled 1 inside a rectangle."""

    binary = True

    def __init__(self, rows: int, cols: int) -> None:
        if min(rows, cols) < 1 or rows * cols > MAX_GRID_CELLS:
            raise InputError(f"a 2-Rec grid has 1 to {MAX_GRID_CELLS:,} cells, not {rows} x {cols}")
        self.rows, self.cols = rows, cols
        self.family = f"two-rec:{rows}x{cols}"
        self.examples = tuple(f"{r},{c}" for r in range(rows) for c in range(cols))
        # Pairs apart by rows, plus pairs apart by columns, less those apart by both.
        spans, pairs = [comb(n + 1, 2) for n in (rows, cols)], [comb(n + 1, 4) for n in (rows, cols)]
        self._singles = spans[0] * spans[1]
        self.size = self._singles + pairs[0] * spans[1] ** 2 + pairs[1] * spans[0] ** 2 - 2 * pairs[0] * pairs[1]
        self.rectangles = lru_cache(maxsize=1 << 18)(self._parse)
        """The rectangles of a hypothesis, in order."""

    def name(self, rectangles: Iterable[Sequence[int]]) -> str:
        """The name of the hypothesis with these rectangles. Refuses what is none, with the reason."""
        return "+".join(map(str, self._checked([Rectangle(*edges) for edges in rectangles])))

    def resolve(self, hypothesis: Name) -> str:
        return self.name(self.rectangles(hypothesis))

    def cells(self, hypothesis: Name) -> int:
        """The mask of the cells inside."""
        return sum(map(self._cells, self.rectangles(hypothesis)))

    def row(self, hypothesis: Name) -> NDArray[Any]:
        return self._flags(self.cells(hypothesis))

    def disagreement(self, hypothesis: Name, other: Name) -> int:
        return self.cells(hypothesis) ^ self.cells(other)

    def sigma(self, current: Name, candidate: Name) -> int:
        """The learner's preference: 0 to stay, 1 for a shortcut, 1 plus the edges moved, 10 for the other subclass."""
        old, new = self.rectangles(current), self.rectangles(candidate)
        if len(old) == len(new):
            moved = min(sum(map(Rectangle.edits, old, paired)) for paired in (new, new[::-1]))
            return moved + 1 if moved else 0
        return 1 if len(old) == 2 and new[0] in _shortcuts(*old) else 10

    def sigma_row(self, current: Name) -> NDArray[np.int64]:
        """`sigma` for every candidate of the listed class."""
        old, (table, edges) = self.rectangles(current), self._listing
        alike = slice(self._singles) if len(old) == 1 else slice(self._singles, None)
        new = edges[alike, : len(old)]
        moved = np.minimum(*((paired != np.array(old)).sum(axis=(1, 2)) for paired in (new, new[:, ::-1])))
        row = np.full(self.size, 10, np.int64)
        row[alike] = moved + (moved > 0)
        if len(old) == 2:
            row[[table.index(str(box)) for box in _shortcuts(*old)]] = 1
        return row

    def draw(self, rng: Random, parts: int | None = None) -> str:
        """A uniformly drawn hypothesis of one rectangle, of two, or (None) of the whole class."""
        if parts is None:
            parts = 1 if rng.randrange(self.size) < self._singles else 2
        if parts == 2 and self.size == self._singles:
            raise InputError(f"two rectangles do not fit on a {self.rows} x {self.cols} grid")
        while True:
            drawn = [self._rectangle(rng.randrange(self._singles)) for _ in range(parts)]
            if parts == 1 or drawn[0].apart(drawn[1]):
                return self.name(drawn)

    def sample(self, target: Name, shown: int, rng: Random) -> Name:
        return self.name(self._version_space(target, shown).draw(rng))

    def rivals(self, target: Name, shown: int) -> list[Name]:
        """Those that differ from the target in one cell or one line come first, as they say the most."""
        found: list[Name] = [h for h in paced(self._neighbours(target)) if not self.disagreement(h, target) & shown]
        if found:
            return found
        space, own, rng = self._version_space(target, shown), self.rectangles(target), Random(0)
        times_counted = max(1, len(list(gaps(own[0], own[-1]))))
        while not found and space.count > times_counted:
            drawn = (self.name(space.draw(rng)) for _ in paced(range(min(DRAWN_RIVALS, 3 * space.count))))
            found = [h for h in dict.fromkeys(drawn) if h != self.resolve(target)]
        return found

    def needs_two(self, target: Name, shown: int) -> bool:
        """Whether no single rectangle is consistent: the positive examples' bounding box holds a negative one."""
        inside = self.cells(target)
        if len(self.rectangles(target)) == 1 or not shown & inside:
            return False
        rows, cols = zip(*(divmod(cell, self.cols) for cell in members(shown & inside)), strict=True)
        return bool(self._cells(Rectangle(min(rows), min(cols), max(rows), max(cols))) & shown & ~inside)

    def has(self, cell: Cell) -> bool:
        """Whether there is such a cell."""
        return 0 <= cell[0] < self.rows and 0 <= cell[1] < self.cols

    def listed(self) -> HypothesisClass:
        return self._listing[0]

    def _version_space(self, target: Name, shown: int) -> VersionSpace:
        cells = self.cells(target)
        return VersionSpace(*(self._flags(shown & part).reshape(self.rows, -1) > 0 for part in (cells, ~cells)))

    @cached_property
    def _listing(self) -> tuple[HypothesisClass, NDArray[np.int16]]:
        """The table, and the two rectangles of each hypothesis. A single one stands twice."""
        if self.size * len(self.examples) > MAX_CELLS:
            raise InputError(
                f"this needs a list of the {self.size:,} hypotheses of {self.family}, which is past the limit of "
                f"{MAX_CELLS:,} cells; a question with one start and target needs none"
            )
        singles = sorted(map(self._rectangle, range(self._singles)))
        names = list(map(str, singles))
        cells, edges = np.array([self.row(name) for name in paced(names)]), np.array(singles, np.int16)
        blocks, pairs = [cells], [np.stack([edges, edges], axis=1)]
        for i in paced(range(len(singles))):
            # As `Rectangle.apart`, for all later rectangles at once.
            spaces = np.maximum(edges[i:, :2] - edges[i, 2:], edges[i, :2] - edges[i:, 2:])
            partners = i + np.flatnonzero(spaces.max(axis=1) > 1)
            names += [f"{names[i]}+{names[j]}" for j in partners.tolist()]
            blocks.append(cells[i] | cells[partners])
            pairs.append(np.stack(np.broadcast_arrays(edges[i], edges[partners]), axis=1))
        if self.size > QUICKLY_LISTED:
            running_budget().check()
        return HypothesisClass(np.concatenate(blocks), names, self.examples), np.concatenate(pairs)

    def _parse(self, hypothesis: Name) -> tuple[Rectangle, ...]:
        parts = [_RECTANGLE.fullmatch(part) for part in str(hypothesis).split("+")]
        if not all(parts):
            raise InputError(
                f"{hypothesis!r} is no 2-Rec hypothesis; write top,left-bottom,right, as in 0,0-0,0+0,2-3,3"
            )
        return self._checked([Rectangle(*map(int, part.groups())) for part in parts if part])

    def _checked(self, rectangles: list[Rectangle]) -> tuple[Rectangle, ...]:
        if len(rectangles) not in (1, 2):
            raise InputError(f"a 2-Rec hypothesis has one rectangle or two, not {len(rectangles)}")
        for box in rectangles:
            if not (0 <= box.top <= box.bottom < self.rows and 0 <= box.left <= box.right < self.cols):
                raise InputError(f"{box} is no rectangle on a {self.rows} x {self.cols} grid, whose cells count from 0")
        if len(rectangles) == 2 and not rectangles[0].apart(rectangles[1]):
            raise InputError(f"{rectangles[0]} and {rectangles[1]} need an empty row or column between them")
        return tuple(sorted(rectangles))

    def _flags(self, mask: int) -> NDArray[np.uint8]:
        words = to_words(mask, word_count(len(self.examples)))
        return np.unpackbits(words.view(np.uint8), count=len(self.examples), bitorder="little")

    def _cells(self, box: Rectangle) -> int:
        row_starts = ((1 << (box.bottom + 1) * self.cols) - (1 << box.top * self.cols)) // ((1 << self.cols) - 1)
        return row_starts * ((2 << box.right) - (1 << box.left))

    def _rectangle(self, number: int) -> Rectangle:
        """The rectangles, numbered from 0."""
        (top, bottom), (left, right) = map(_span, divmod(number, comb(self.cols + 1, 2)))
        return Rectangle(top, left, bottom, right)

    def _neighbours(self, hypothesis: Name) -> Iterator[str]:
        """The hypotheses with one edge moved by one, one more cell, or one line taken out."""
        own = self.rectangles(hypothesis)
        changed: list[list[Sequence[int]]] = [
            [[*box[:edge], box[edge] + step, *box[edge + 1 :]], *own[:i], *own[i + 1 :]]
            for i, box in enumerate(own)
            for edge in range(4)
            for step in (-1, 1)
        ]
        if len(own) == 1:
            box = own[0]
            changed += [[box, (r, c, r, c)] for r in range(self.rows) for c in range(self.cols)]
            changed += [[box._replace(bottom=r - 1), box._replace(top=r + 1)] for r in range(box.top + 1, box.bottom)]
            changed += [[box._replace(right=c - 1), box._replace(left=c + 1)] for c in range(box.left + 1, box.right)]
        for rectangles in changed:
            try:
                yield self.name(rectangles)
            except InputError:
                continue

    def __reduce__(self) -> tuple[Any, ...]:
        return TwoRec, (self.rows, self.cols)

    def __repr__(self) -> str:
        return f"TwoRec({self.rows}, {self.cols})"


def _span(number: int) -> tuple[int, int]:
    """The intervals (0, 0), (0, 1), (1, 1), (0, 2), ..., numbered from 0."""
    last = (isqrt(8 * number + 1) - 1) // 2
    return number - last * (last + 1) // 2, last


def _shortcuts(a: Rectangle, b: Rectangle) -> Iterator[Rectangle]:
    for kept, deleted in ((a, b), (b, a)):
        if deleted[:2] == deleted[2:]:
            yield kept
    if (a[0::2] == b[0::2] and b.left == a.right + 2) or (a[1::2] == b[1::2] and b.top == a.bottom + 2):
        yield Rectangle(a.top, a.left, b.bottom, b.right)


def as_grid(cls: HypothesisSpace) -> TwoRec:
    """The class, if it is a 2-Rec grid."""
    if not isinstance(cls, TwoRec):
        raise InputError("the 2-Rec learner and its teachers work on the two-rec family only")
    return cls
