"""The checker's own statement of classes and learners. Hypotheses and examples are known by their names."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain, combinations, groupby, product
from typing import Any

from optteach.model.budget import Budget
from optteach.proof.reading import Rejected, TooLarge, fraction, members, need, union

MAX_CANDIDATES = 5_000_000
Box = tuple[int, ...]  # top, left, bottom, right


class Problem(ABC):
    """A class and its learner."""

    about: str
    learner = "classical"
    order: dict[str, Any] | None = None  # a global preference
    costs: list[Fraction] | None = None
    has_unknown = False
    listed = True

    def __init__(self, examples: list[str], budget: Budget) -> None:
        self.examples, self.budget = examples, budget
        self.column = {x: j for j, x in enumerate(examples)}
        need(len(self.column) == len(examples), "two examples have one name")
        self.everything = (1 << len(examples)) - 1

    def mask(self, examples: Iterable[str]) -> int:
        return sum({1 << self.column[x] for x in examples})

    def likes(self, rival: str, target: str) -> bool:
        """Whether no global preference puts the target strictly first."""
        return self.order is None or self.order[rival] <= self.order[target]

    def closure(self, target: str, shown: int) -> int:
        """`shown`, and in a listed class every example that leaves its version space as it is."""
        if not self.listed:
            return shown
        return self.everything & ~union(self.errors(target, h) for h in self.consistent(target, shown))

    @abstractmethod
    def hypotheses(self) -> list[str]: ...

    @abstractmethod
    def errors(self, target: str, h: str) -> int:
        """The examples that tell two hypotheses apart. It rejects a name that is not in the class."""

    @abstractmethod
    def consistent(self, target: str, shown: int) -> Iterable[str]:
        """The version space."""

    @abstractmethod
    def tiers(self, target: str, h: str, shown: int) -> Iterable[list[str]]:
        """The version space in groups of equal σ(·; h), lowest first."""

    def favourites(self, target: str, h: str, shown: int) -> list[str]:
        """The learner's rule: it moves to any member of the version space with the lowest σ."""
        self.budget.check()
        return next(tier for tier in self.tiers(target, h, shown) if tier)


class Table(Problem):
    """A listed class. A null label is unknown, and tells nothing apart."""

    def __init__(self, instance: dict[str, Any], budget: Budget) -> None:
        super().__init__(instance["examples"], budget)
        self.rows: dict[str, list[Any]] = instance["hypotheses"]
        self.names = list(self.rows)
        self.about = f"the table of {len(self.names):,} hypotheses on {len(self.examples):,} examples"
        need(len(set(map(tuple, self.rows.values()))) == len(self.names) > 0, "the rows must be distinct")
        self.having: list[dict[Any, int]] = [defaultdict(int) for _ in self.examples]
        for i, row in enumerate(self.rows.values()):
            budget.check()
            for having, label in zip(self.having, row, strict=True):
                need(label == label, "a label is not a number")
                having[label] |= 1 << i
        self.has_unknown = any(None in having for having in self.having)
        need(not self.has_unknown or instance.get("missing") == "unknown", 'null needs "missing": "unknown"')
        self.known_errors = lru_cache(1 << 18)(self._errors)
        self.sigma = self._learner(instance.get("preference"))
        self.ranking = cache(lambda h: self._ranking(self.sigma(h)))

    def _learner(self, preference: Any) -> Any:
        """A function from a hypothesis to its row of σ. A matrix may have null for a row that no proof needs."""
        if preference in (None, "classical"):
            return lambda h: [0] * len(self.names)
        if preference == "hamming":
            self.learner = "hamming"
            return lambda h: [self.errors(h, g).bit_count() for g in self.names]
        if any(row is None or isinstance(row, list) for row in preference):
            self.learner = "local"
            return dict(zip(self.names, preference, strict=True)).__getitem__
        self._ranking(preference)
        self.learner, self.order = "global", dict(zip(self.names, preference, strict=True))
        return lambda h: preference

    def _ranking(self, row: Any) -> list[list[int]]:
        need(row is not None, "a row of the preference that the proof needs is left out")
        need(len(row) == len(self.names), "the preference needs a value for each hypothesis")
        need(all(type(v) in (int, float, Decimal) and v == v for v in row), "the preference must hold numbers")
        return [list(tied) for _, tied in groupby(sorted(range(len(row)), key=row.__getitem__), row.__getitem__)]

    def _alive(self, target: str, shown: int) -> int:
        alive, row = (1 << len(self.names)) - 1, self.rows[target]
        for j in members(shown):
            if row[j] is not None:
                alive &= self.having[j][row[j]] | self.having[j].get(None, 0)
        return alive

    def hypotheses(self) -> list[str]:
        return self.names

    def errors(self, target: str, h: str) -> int:
        return self.known_errors(target, h)

    def _errors(self, target: str, h: str) -> int:
        pairs = enumerate(zip(self.rows[target], self.rows[h], strict=True))
        return sum(1 << j for j, (a, b) in pairs if a != b and a is not None and b is not None)

    def consistent(self, target: str, shown: int) -> Iterable[str]:
        return (self.names[i] for i in members(self._alive(target, shown)))

    def tiers(self, target: str, h: str, shown: int) -> Iterable[list[str]]:
        alive = self._alive(target, shown)
        return ([self.names[i] for i in tied if alive >> i & 1] for tied in self.ranking(h))


class TwoRec(Problem):
    """One rectangle on a grid, or two with an empty row or column between them. It is not listed."""

    listed = False

    def __init__(self, rows: int, cols: int, learner: str, budget: Budget) -> None:
        need(0 < rows * cols <= 4096 and learner in ("two-rec", "classical"), "no such grid or learner")
        super().__init__([f"{r},{c}" for r in range(rows) for c in range(cols)], budget)
        self.rows, self.cols, self.learner = rows, cols, learner
        self.about = f"two-rec:{rows}x{cols}"
        self.boxes, self.cells, self.edited = cache(self._boxes), cache(self._cells), cache(self._edited)
        self.tried = 0

    def _fits(self, box: Box) -> bool:
        top, left, bottom, right = box
        return 0 <= top <= bottom < self.rows and 0 <= left <= right < self.cols

    def _cells(self, *boxes: Box) -> int:
        return sum((2 << r) - (1 << l) << i * self.cols for t, l, b, r in boxes for i in range(t, b + 1))  # noqa: E741

    def _boxes(self, h: str) -> list[Box]:
        boxes = [tuple(map(int, re.split("[,-]", part))) for part in h.split("+")]
        sound = len(boxes) <= 2 and all(map(self._fits, boxes)) and (len(boxes) == 1 or _apart(*boxes))
        need(sound and h == _name(*boxes), f"{h[:80]!r} is not in the class")
        return boxes

    def _try(self, candidates: int) -> None:
        self.budget.check()
        self.tried += candidates
        need(
            self.tried <= MAX_CANDIDATES, f"one step has more than {MAX_CANDIDATES:,} hypotheses to consider", TooLarge
        )

    def _edited(self, box: Box, edits: int) -> list[tuple[Box, int]]:
        """The rectangles that differ from this one in exactly so many edges, with their cells."""
        found = []
        for moved in combinations(range(4), edits):
            sides = enumerate([self.rows, self.cols] * 2)
            places = [set(range(n)) - {box[e]} if e in moved else {box[e]} for e, n in sides]
            self._try(len(places[0]) * len(places[1]) * len(places[2]) * len(places[3]))
            found += [(other, self._cells(other)) for other in product(*places) if self._fits(other)]
        return found

    def _near(self, boxes: list[Box], edits: int, yes: int, no: int) -> Iterator[str]:
        """What these rectangles can become by so many edits, if it then holds every `yes` and no `no`."""
        if len(boxes) == 1:
            yield from (_name(a) for a, cells in self.edited(boxes[0], edits) if cells & (yes | no) == yes)
            return
        pivot = yes & -yes  # one of the two must hold this cell, so most pairs need no look
        for first in range(max(0, edits - 4), min(4, edits) + 1):
            ones = [one for one in self.edited(boxes[0], first) if not one[1] & no]
            others = [other for other in self.edited(boxes[1], edits - first) if not other[1] & no] if ones else []
            holding = [other for other in others if other[1] & pivot]
            pairs = [(a, cells, holding if pivot & ~cells else others) for a, cells in ones if others]
            self._try(sum(len(partners) for _, _, partners in pairs))
            for a, cells, partners in pairs:
                yield from (_name(a, b) for b, more in partners if not yes & ~(cells | more) and _apart(a, b))

    def _subclass(self, parts: int, yes: int, no: int) -> list[str]:
        steps = (self._near([(0, 0, 0, 0)] * parts, edits, yes, no) for edits in range(4 * parts + 1))
        return list(dict.fromkeys(chain.from_iterable(steps)))

    def _labels(self, target: str, shown: int) -> tuple[int, int]:
        self.tried, inside = 0, self.cells(*self.boxes(target))
        return shown & inside, shown & ~inside

    def hypotheses(self) -> list[str]:
        return list(self.consistent("0,0-0,0", 0))

    def errors(self, target: str, h: str) -> int:
        return self.cells(*self.boxes(target)) ^ self.cells(*self.boxes(h))

    def consistent(self, target: str, shown: int) -> list[str]:
        yes, no = self._labels(target, shown)
        return self._subclass(1, yes, no) + self._subclass(2, yes, no)

    def tiers(self, target: str, h: str, shown: int) -> Iterator[list[str]]:
        """Stay; a shortcut from two rectangles to one; the fewest edges moved; the other subclass.

        A pair is met once for each way of pairing it with the old one, so first under the cheaper way.
        """
        if self.learner == "classical":
            yield self.consistent(target, shown)
        if not self.errors(target, h) & shown:
            yield [h]
        boxes, (yes, no) = self.boxes(h), self._labels(target, shown)
        if len(boxes) == 2:
            yield [_name(box) for box in _shortcuts(*boxes) if self.cells(box) & (yes | no) == yes]
        for edits in range(1, 4 * len(boxes) + 1):
            yield list(dict.fromkeys(self._near(boxes, edits, yes, no)))
        yield self._subclass(3 - len(boxes), yes, no)


@lru_cache(1 << 18)
def _name(*boxes: Box) -> str:
    return "+".join(["{},{}-{},{}".format(*box) for box in sorted(boxes)])


def _apart(a: Box, b: Box) -> bool:
    return b[0] > a[2] + 1 or a[0] > b[2] + 1 or b[1] > a[3] + 1 or a[1] > b[3] + 1


def _shortcuts(a: Box, b: Box) -> Iterator[Box]:
    """Delete a one-cell rectangle, or merge two that span the same rows or columns over a gap of one."""
    yield from (kept for kept, deleted in ((a, b), (b, a)) if deleted[:2] == deleted[2:])
    same_rows, same_columns = (a[0], a[2]) == (b[0], b[2]), (a[1], a[3]) == (b[1], b[3])
    if (same_rows and b[1] == a[3] + 2) or (same_columns and b[0] == a[2] + 2):
        yield a[0], a[1], b[2], b[3]


class Threshold(Problem):
    """Hypothesis θ labels example x with 1 from x = θ up, and σ is the distance between two thresholds."""

    def __init__(self, n: int, learner: str, budget: Budget) -> None:
        need(n > 0 and learner == "threshold", "no such family or learner")
        super().__init__([str(x + 1) for x in range(n)], budget)
        self.about, self.learner = f"threshold:{n}", learner

    def hypotheses(self) -> list[str]:
        return self.examples

    def errors(self, target: str, h: str) -> int:
        return abs((1 << self.column[target]) - (1 << self.column[h]))

    def _interval(self, target: str, shown: int) -> tuple[int, int]:
        """The version space runs from above the last example labelled 0 up to the first labelled 1."""
        ones = (shown | 1 << len(self.examples) - 1) >> self.column[target] << self.column[target]
        return (shown & ~ones).bit_length() + 1, next(members(ones)) + 1

    def consistent(self, target: str, shown: int) -> list[str]:
        low, high = self._interval(target, shown)
        return self.examples[low - 1 : high]

    def tiers(self, target: str, h: str, shown: int) -> Iterable[list[str]]:
        low, high = self._interval(target, shown)
        return [[str(min(max(int(h), low), high))]]


class Supplied(Problem):
    """A user's own class or learner, whose code is believed. A name counts once that code has produced it."""

    def __init__(self, instance: Any, stated: dict[str, Any], budget: Budget) -> None:
        super().__init__([str(x) for x in instance.cls.examples], budget)
        need(stated["examples"] == self.examples, "the instance that was passed has other examples")
        self.about = "the instance that was passed (this relies on its code)"
        self.cls, self.objects = instance.cls, dict[str, Any]()
        self.learner = "classical" if instance.preference.name == "classical" else "supplied"
        self.game = cache(lambda target: instance.replace(target=self.objects[target]).game)
        self.listed = hasattr(self.cls, "version_space")
        self._meet(self.cls.hypotheses if self.listed else [instance.target, *instance.starts])
        for shown in stated["rivals_after"]:
            self._meet(self.cls.rivals(instance.target, self.mask(shown)))

    def _meet(self, found: Iterable[Any]) -> list[str]:
        named = [(str(h), h) for h in found if h is not None]
        need(all(self.objects.setdefault(name, h) == h for name, h in named), "two hypotheses print alike")
        return [name for name, _ in named]

    def hypotheses(self) -> list[str]:
        return self._meet(self.cls.listed().hypotheses)

    def errors(self, target: str, h: str) -> int:
        return int(self.game(target).errors(self.objects[h]))

    def consistent(self, target: str, shown: int) -> list[str]:
        """An unlisted class gives only some members, which is enough where all are rivals."""
        return self._meet((self.cls.version_space if self.listed else self.cls.rivals)(self.objects[target], shown))

    def tiers(self, target: str, h: str, shown: int) -> Iterable[list[str]]:
        return [self._meet(self.game(target).favourites(self.objects[h], shown))]


def read_problem(stated: dict[str, Any], supplied: Any, budget: Budget) -> Problem:
    problem: Problem
    if "rivals_after" in stated:
        need(supplied, "its class or learner is Python code, so call optteach.verify(certificate, instance)")
        problem = Supplied(supplied, stated, budget)
    elif "family" not in stated:
        problem = Table(stated, budget)
    elif grid := re.fullmatch("two-rec:([0-9]{1,4})(?:x([0-9]{1,4}))?", stated["family"]):
        problem = TwoRec(int(grid[1]), int(grid[2] or grid[1]), stated.get("preference", "classical"), budget)
    elif line := re.fullmatch("threshold:([0-9]{1,4})", stated["family"]):
        problem = Threshold(int(line[1]), stated["preference"], budget)
    else:
        raise Rejected("the checker has no statement of this family")
    if "costs" in stated:
        problem.costs = [fraction(cost) for _, cost in zip(problem.examples, stated["costs"], strict=True)]
    return problem
