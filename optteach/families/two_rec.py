"""2-Rec: one rectangle on a grid (H¹), or two that an empty row or column separates (H²).

The class is never listed unless a caller asks. Its learner stays if it can; else from H² it deletes a one-cell
rectangle or merges two over a thin gap; else it moves the fewest edges; and only then changes its number of rectangles.
"""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from math import comb, isqrt
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.families.two_rec_sampling import draw_consistent
from optteach.model.bits import to_words, word_count
from optteach.model.errors import InputError
from optteach.model.game import Game, Learner, Ranks
from optteach.model.hypotheses import MAX_CELLS, HypothesisClass, HypothesisSpace
from optteach.model.instance import Instance
from optteach.model.names import Name

if TYPE_CHECKING:
    from optteach.families.two_rec_compiled import TwoRecMoves

MAX_GRID_CELLS = 4096

_RECTANGLE = re.compile(r"\s*(\d{1,9})\s*,\s*(\d{1,9})\s*-\s*(\d{1,9})\s*,\s*(\d{1,9})\s*")


class Rectangle(NamedTuple):
    """Inclusive, from 0."""

    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        return f"{self.top},{self.left}-{self.bottom},{self.right}"

    def apart(self, other: "Rectangle") -> bool:
        """Whether an empty row or column lies between the two."""
        gaps = (other.top - self.bottom, self.top - other.bottom, other.left - self.right, self.left - other.right)
        return max(gaps) > 1

    def edits(self, other: "Rectangle") -> int:
        """How many edges differ."""
        return sum(a != b for a, b in zip(self, other, strict=True))


class TwoRec(HypothesisSpace):
    """The class on a grid. Cell `r,c` is example number `r * cols + c`, and is labelled 1 inside a rectangle."""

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
        self._local = threading.local()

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
        cells = self.cells(target)
        inside, outside = (self._flags(shown & part).reshape(self.rows, -1) > 0 for part in (cells, ~cells))
        return self.name(draw_consistent(inside, outside, rng))

    def rivals(self, target: Name, shown: int) -> list[Name]:
        """Those that differ from the target in one cell or one line come first, as they say the most."""
        near: list[Name] = [h for h in self._neighbours(target) if not self.disagreement(h, target) & shown]
        if near:
            return near
        moves = self.moves(target)
        found = min(moves.attempt(moves.key(target), shown, 0, 1000), 1000)
        return list(map(moves.name, moves.keys[1:found].tolist()))

    def listed(self) -> HypothesisClass:
        return self._table

    def moves(self, target: Name) -> "TwoRecMoves":
        """This thread's compiled learner for a target."""
        from optteach.families.two_rec_compiled import TwoRecMoves

        if getattr(self._local, "target", None) != target:
            self._local.moves, self._local.target = TwoRecMoves(self, target), target
        return self._local.moves  # type: ignore[no-any-return]

    @cached_property
    def _table(self) -> HypothesisClass:
        if self.size * len(self.examples) > MAX_CELLS:
            raise InputError(
                f"this needs a list of the {self.size:,} hypotheses of {self.family}, which is past the limit of "
                f"{MAX_CELLS:,} cells; a question with one start and target needs none"
            )
        singles = sorted(map(self._rectangle, range(self._singles)))
        names = list(map(str, singles))
        cells = np.array([self.row(name) for name in names])
        pairs = [(i, j) for i, a in enumerate(singles) for j in range(i + 1, len(singles)) if a.apart(singles[j])]
        one, other = np.array(pairs, np.intp).reshape(-1, 2).T
        labels = np.concatenate([cells, cells[one] | cells[other]])
        return HypothesisClass(labels, names + [f"{names[i]}+{names[j]}" for i, j in pairs], self.examples)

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


class TwoRecLearner(Learner):
    """The poster's learner: `TwoRec.sigma`, without going through the class."""

    name = "two-rec"
    stable, reads_shown = True, False

    def favourites(self, game: Game, current: Name, shown: int) -> Sequence[Name]:
        if not game.errors(current) & shown:
            return (current,)
        moves = _grid(game.cls).moves(game.target)
        found = moves.ask(moves.key(current), shown, shown & -shown)
        return list(map(moves.name, moves.keys[:found].tolist()))

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        grid, names = _grid(cls), cls.listed().hypotheses
        return np.array([grid.sigma(names[current], candidate) for candidate in names])

    def compiled(self, game: Game) -> "TwoRecMoves":
        from optteach.families.two_rec_compiled import TwoRecMoves

        return TwoRecMoves(_grid(game.cls), game.target)


def _grid(cls: HypothesisSpace) -> TwoRec:
    if not isinstance(cls, TwoRec):
        raise InputError("the 2-Rec learner works on the two-rec family only")
    return cls


def two_rec(rows: int, cols: int | None = None) -> Instance:
    """The gap instance: the target is the cell 0,0, and the start adds a rectangle over all rows from column 2 on.

    A grid with fewer than three columns has no such start.
    """
    cls = TwoRec(rows, rows if cols is None else cols)
    target = Rectangle(0, 0, 0, 0)
    start = cls.name([target, (0, 2, cls.rows - 1, cls.cols - 1)]) if cls.cols > 2 else None
    name = f"two-rec:{rows}" if cls.rows == cls.cols else cls.family
    return Instance(cls, TwoRecLearner(), start, str(target), name=name)
