"""The checker's own statement of the families that a certificate may give by name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, combinations, groupby, product
from math import prod

from optteach.checker.problems import Problem
from optteach.checker.reading import Tick, TooLarge, members, need

MAX_CANDIDATES = 5_000_000
Box = tuple[int, ...]  # top, left, bottom, right


class Threshold(Problem):
    """Hypothesis θ labels example x with 1 from x = θ up, and σ is the distance between two thresholds."""

    def __init__(self, n: int, learner: str, tick: Tick) -> None:
        need(learner == "threshold", "the family has no such learner")
        super().__init__(f"threshold:{n}", learner, [str(x + 1) for x in range(n)], tick)

    def hypotheses(self) -> list[str]:
        return self.examples

    def errors(self, target: str, h: str) -> int:
        return abs((1 << self.column[target]) - (1 << self.column[h]))

    def labelled(self, target: str, label: int) -> int:
        zeros = (1 << self.column[target]) - 1
        return self.everything & ~zeros if label else zeros

    def consistent(self, target: str, shown: int) -> list[str]:
        """From above the last example that is labelled 0, up to the first that is labelled 1."""
        zeros = shown % (1 << self.column[target])
        return self.examples[zeros.bit_length() : next(members(shown - zeros), len(self.examples)) + 1]

    def favourites(self, target: str, h: str, shown: int) -> list[str]:
        alive = self.consistent(target, shown)
        return [str(min(max(int(h), int(alive[0])), int(alive[-1])))]


class Lattice(Problem):
    """The nodes of a grid, each of which labels only itself 1. σ is the L1 distance, and then the larger i + j."""

    def __init__(self, side: int, learner: str, tick: Tick) -> None:
        need(learner == "lattice", "the family has no such learner")
        need(side <= 64, "the grid has more than 4,096 nodes", TooLarge)
        self.place = {f"{i},{j}": (i, j) for i in range(side) for j in range(side)}
        super().__init__(f"lattice:{side}", learner, list(self.place), tick)
        self.tiers = lru_cache(256)(self._tiers)

    def hypotheses(self) -> list[str]:
        return self.examples

    def errors(self, target: str, h: str) -> int:
        return 1 << self.column[target] ^ 1 << self.column[h]

    def labelled(self, target: str, label: int) -> int:
        own = 1 << self.column[target]
        return own if label else self.everything & ~own

    def consistent(self, target: str, shown: int) -> list[str]:
        return [h for h in self.examples if not self.errors(target, h) & shown]

    def favourites(self, target: str, h: str, shown: int) -> list[str]:
        return next(
            found for tier in self.tiers(h) if (found := [g for g in tier if not self.errors(target, g) & shown])
        )

    def _tiers(self, h: str) -> list[list[str]]:
        """The nodes with equal σ(·; h), lowest first."""
        a, b = self.place[h]
        sigma = {g: (abs(i - a) + abs(j - b), -(i + j)) for g, (i, j) in self.place.items()}
        return [list(tier) for _, tier in groupby(sorted(sigma, key=sigma.__getitem__), sigma.get)]


class TwoRec(Problem):
    """One rectangle on a grid, or two with an empty row or column between them."""

    listed = False

    def __init__(self, rows: int, cols: int, learner: str, tick: Tick) -> None:
        need(learner in ("two-rec", "classical"), "the family has no such learner")
        need(rows * cols <= 4096, "the grid has more than 4,096 cells", TooLarge)
        cells = [f"{r},{c}" for r in range(rows) for c in range(cols)]
        super().__init__(f"two-rec:{rows}x{cols}", learner, cells, tick)
        self.rows, self.cols, self.tried = rows, cols, 0
        self.boxes, self.cells, self.margin = cache(self._boxes), cache(self._cells), cache(self._margin)
        self.edited = lru_cache(1 << 12)(self._edited)
        self.free, self.nearest = lru_cache(16)(self._free), lru_cache(256)(self._nearest)

    def hypotheses(self) -> list[str]:
        need(len(self.examples) <= 81, "the class is too large to list", TooLarge)
        return list(self.consistent("0,0-0,0", 0))

    def errors(self, target: str, h: str) -> int:
        return self.cells(*self.boxes(target)) ^ self.cells(*self.boxes(h))

    def labelled(self, target: str, label: int) -> int:
        inside = self.cells(*self.boxes(target))
        return inside if label else self.everything & ~inside

    def consistent(self, target: str, shown: int) -> Iterator[str]:
        yes, no = self._labels(target, shown)
        return chain(self._subclass(1, yes, no), self._subclass(2, yes, no))

    def favourites(self, target: str, h: str, shown: int) -> list[str]:
        """Stay; else a shortcut from two rectangles to one; else move the fewest edges; else the other subclass."""
        if self.learner == "classical":
            return list(self.consistent(target, shown))
        if not self.errors(target, h) & shown:
            return [h]
        boxes, (yes, no) = self.boxes(h), self._labels(target, shown)
        for tier in self.nearest(h):
            if found := [g for g, cells in tier.items() if cells & shown == yes]:
                return found
        for edits in range(2, 4 * len(boxes) + 1):  # a pair is met in both pairings, so first in the cheaper one
            if found := list(self._near(boxes, edits, yes, no)):
                return found
        return list(self._subclass(3 - len(boxes), yes, no))

    def _nearest(self, h: str) -> list[dict[str, int]]:
        """The shortcuts, and the hypotheses one edit away, with their cells. They answer most questions about `h`."""
        return [{_name(a): self.cells(a) for a in _shortcuts(*self.boxes(h))}, self._near(self.boxes(h), 1, 0, 0)]

    def _subclass(self, parts: int, yes: int, no: int) -> Iterator[str]:
        """Each member is at just one distance from the corner cell, taken once for each rectangle."""
        for edits in range(4 * parts + 1):
            yield from self._near([(0, 0, 0, 0)] * parts, edits, yes, no)

    def _near(self, boxes: list[Box], edits: int, yes: int, no: int) -> dict[str, int]:
        """What these rectangles can become by so many edits, if it then holds every `yes` and no `no`."""
        if len(boxes) == 1:
            return {_name(a): cells for a, cells in self.free(boxes[0], edits, yes, no).get(yes, ())}
        found: dict[str, int] = {}
        for first in range(max(0, edits - 4), min(4, edits) + 1):
            for held, ones in self.free(boxes[0], first, yes, no).items():
                if others := self.free(boxes[1], edits - first, yes, no).get(yes & ~held):
                    self._try(len(ones) * len(others))
                    for a, cells in ones:
                        margin = self.margin(a)
                        found |= {_name(a, b): cells | more for b, more in others if not more & margin}
        return found

    def _free(self, box: Box, edits: int, yes: int, no: int) -> dict[int, list[tuple[Box, int]]]:
        """The edited rectangles that hold no `no`, by the cells of `yes` that they hold."""
        groups = defaultdict(list)
        for other, cells in self.edited(box, edits):
            if not cells & no:
                groups[cells & yes].append((other, cells))
        return groups

    def _edited(self, box: Box, edits: int) -> list[tuple[Box, int]]:
        """The rectangles that differ from this one in exactly so many edges, with their cells."""
        found, sides = [], list(enumerate([self.rows, self.cols] * 2))
        for moved in combinations(range(4), edits):
            places = [set(range(n)) - {box[e]} if e in moved else {box[e]} for e, n in sides]
            self._try(prod(map(len, places)))
            found += [(other, self.cells(other)) for other in product(*places) if self._fits(other)]
        return found

    def _labels(self, target: str, shown: int) -> tuple[int, int]:
        """The cells shown inside and outside the target. Each question begins here, with a new count."""
        self.tried, inside = 0, self.cells(*self.boxes(target))
        return shown & inside, shown & ~inside

    def _try(self, candidates: int) -> None:
        self.tick()
        self.tried += candidates
        need(self.tried <= MAX_CANDIDATES, "one step has too many hypotheses to consider", TooLarge)

    def _boxes(self, h: str) -> list[Box]:
        boxes = [tuple(map(int, re.split("[,-]", part))) for part in h.split("+")]
        sound = len(boxes) <= 2 and all(map(self._fits, boxes)) and not self.margin(boxes[0]) & self.cells(*boxes[1:])
        need(sound and h == _name(*boxes), f"{h[:80]!r} is not in the class")
        return boxes

    def _fits(self, box: Box) -> bool:
        top, left, bottom, right = box
        return 0 <= top <= bottom < self.rows and 0 <= left <= right < self.cols

    def _margin(self, box: Box) -> int:
        """A rectangle with the cells around it, which a second rectangle must avoid."""
        bottom, right = min(box[2] + 1, self.rows - 1), min(box[3] + 1, self.cols - 1)
        return self.cells((max(box[0] - 1, 0), max(box[1] - 1, 0), bottom, right))

    def _cells(self, *boxes: Box) -> int:
        return sum((2 << box[3]) - (1 << box[1]) << r * self.cols for box in boxes for r in range(box[0], box[2] + 1))


@lru_cache(1 << 18)
def _name(*boxes: Box) -> str:
    return "+".join(["{},{}-{},{}".format(*box) for box in sorted(boxes)])


def _shortcuts(a: Box, b: Box | None = None) -> Iterator[Box]:
    """Of two rectangles, delete one that is a cell, or merge them if they span the same lines over a gap of one."""
    if b:
        yield from (kept for kept, deleted in ((a, b), (b, a)) if deleted[:2] == deleted[2:])
        if (a[0::2] == b[0::2] and b[1] == a[3] + 2) or (a[1::2] == b[1::2] and b[0] == a[2] + 2):
            yield a[0], a[1], b[2], b[3]
