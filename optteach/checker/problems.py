"""The checker's own statement of a class and its learner. Hypotheses and examples are known by their names."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from itertools import groupby
from operator import ne
from typing import Any

from optteach.checker.reading import Tick, members, need, union

Order = dict[str, Any] | None
"""A global preference, if there is one."""


class Problem(ABC):
    """What the rules know of a class and a learner. `shown` is a set of examples, labelled by the target."""

    order: Order = None
    costs: list[Fraction] | None = None
    limit: str | int | None = None  # the allowed examples: "positive", "negative", a mask, or all
    accept: frozenset[str] = frozenset()
    listed, stable, reads_shown = True, True, False
    plain = True  # no groups, and one known label in each cell

    def __init__(self, about: str, learner: str, examples: list[str], tick: Tick) -> None:
        self.about, self.learner, self.examples, self.tick = about, learner, examples, tick
        self.column = {x: j for j, x in enumerate(examples)}
        self.everything = (1 << len(examples)) - 1
        need(len(self.column) == len(examples), "two examples have one name")

    @property
    def is_global(self) -> bool:
        return self.learner in ("classical", "global")

    def mask(self, examples: Iterable[str]) -> int:
        return union(1 << self.column[x] for x in examples)

    def allowed(self, target: str) -> int:
        """The examples that the teacher may show."""
        if isinstance(self.limit, str):
            return self.labelled(target, ("negative", "positive").index(self.limit))
        return self.everything if self.limit is None else self.limit

    def accepted(self, target: str) -> frozenset[str]:
        """The hypotheses at which teaching ends."""
        return self.accept | {target}

    @abstractmethod
    def hypotheses(self) -> list[str]: ...

    @abstractmethod
    def errors(self, target: str, h: str) -> int:
        """The examples that tell two hypotheses apart. It rejects a name that is not in the class."""

    @abstractmethod
    def labelled(self, target: str, label: int) -> int:
        """The examples to which the target gives the label 1, or 0."""

    @abstractmethod
    def consistent(self, target: str, shown: int) -> Iterable[str]:
        """The version space: the hypotheses with no error among the examples shown."""

    @abstractmethod
    def favourites(self, target: str, h: str, shown: int) -> list[str]:
        """The learner's rule: from `h` it moves to any member of the version space with the lowest σ(·; h)."""


class Listed(Problem):
    """A table. Two cells separate their rows if they share no state: a list holds several, and null holds all."""

    def __init__(self, instance: dict[str, Any], tick: Tick) -> None:
        self.rows = {h: _cells(row, tick) for h, row in instance["hypotheses"].items()}
        self.names, examples, given = list(self.rows), instance["examples"], instance.get("preference", "classical")
        self.everyone = (1 << len(self.names)) - 1
        self.group = dict(zip(self.names, instance.get("groups", self.names), strict=True))
        about = f"the table of {len(self.names):,} hypotheses on {len(examples):,} examples"
        kind = given if isinstance(given, str) else "local" if isinstance(given[0], list | None) else "global"
        super().__init__(about, kind, examples, tick)

        self.grouped = "groups" in instance
        distinct = {(row, self.grouped and self.group[h]) for h, row in self.rows.items()}
        need(len(distinct) == len(self.names) > 0, "the rows must be distinct")
        need(all(len(row) == len(examples) for row in self.rows.values()), "a row needs a label for each example")
        kinds = {kind for row in self.rows.values() for kind in set(map(type, row))}
        need(type(None) not in kinds or instance.get("missing") == "unknown", 'null needs "missing": "unknown"')
        self.plain = not self.grouped and not kinds & {type(None), frozenset}
        self.groups: dict[str, list[int]] = defaultdict(list)
        for i, group in enumerate(self.group.values()):
            self.groups[group].append(i)

        if isinstance(given, str):
            need(given in ("classical", "hamming"), "a table has no such learner")
        else:
            for row in (row for row in given if row is not None) if kind == "local" else [given]:
                numbers = isinstance(row, list) and not {list, type(None)} & set(map(type, row))
                need(numbers and len(row) == len(self.names), "the preference needs a number for each hypothesis")
            self.preference = dict(zip(self.names, given, strict=True))
            self.order = self.preference if kind == "global" else None
        # A mask of rows is as long as the table, so only so many are kept, however many labels there are.
        self.alike, self.mates = lru_cache(1 << 11)(self._alike), lru_cache(1 << 6)(self._mates)
        self.differ, self.sigma = lru_cache(1 << 18)(self._differ), lru_cache(1 << 10)(self._sigma)
        self.holders, self.members = cache(self._holders), cache(self._members)

    def hypotheses(self) -> list[str]:
        return self.names

    def accepted(self, target: str) -> frozenset[str]:
        return self.accept | self.members(self.group[target]) if self.accept else self.members(self.group[target])

    def errors(self, target: str, h: str) -> int:
        return self.differ(target, h)

    def labelled(self, target: str, label: int) -> int:
        need(all(self.holders(j).keys() <= {0, 1, None} for j in range(len(self.examples))), "a label is not 0 or 1")
        return sum(1 << j for j, cell in enumerate(self.rows[target]) if cell == label)

    def consistent(self, target: str, shown: int) -> Iterable[str]:
        alive = self.everyone
        for j in members(shown):
            alive &= self.alike(j, self.rows[target][j])
        return (self.names[i] for i in members(alive))

    def favourites(self, target: str, h: str, shown: int) -> list[str]:
        sigma = self.sigma(h)
        _, lowest = next(groupby((g for g in sigma if not self.differ(target, g) & shown), sigma.get))
        return list(lowest)

    def parts(self, j: int) -> list[int]:
        """The rows that have each label of an example."""
        return [self.alike(j, label) for label in self.holders(j)]

    def _sigma(self, h: str) -> dict[str, Any]:
        """σ(g; h) for every g, lowest first."""
        if self.learner == "classical":
            return dict.fromkeys(self.names, 0)
        if self.learner == "hamming":
            values = [sum(map(ne, self.rows[h], row)) for row in self.rows.values()]
        else:
            values = self.preference[h] if self.learner == "local" else list(self.preference.values())
        need(values, f"the preference from {h!r} is needed, and left out")
        return {g: value for value, g in sorted(zip(values, self.names, strict=True))}

    def _differ(self, target: str, h: str) -> int:
        pairs = enumerate(zip(self.rows[target], self.rows[h], strict=True))
        return sum(1 << j for j, (a, b) in pairs if a != b and (self.plain or _separate(a, b)))

    def _holders(self, j: int) -> dict[Any, list[int]]:
        """The rows that hold each state of an example. Those whose cell is unknown are under None."""
        self.tick()
        holders = defaultdict(list)
        for i, row in enumerate(self.rows.values()):
            for state in _states(row[j]):
                holders[state].append(i)
        return dict(holders)

    def _alike(self, j: int, cell: Any) -> int:
        """The rows that an example does not separate from this cell."""
        if cell is None:
            return self.everyone
        return union(_mask(self.holders(j).get(state, [])) for state in (*_states(cell), None))

    def _mates(self, group: str) -> int:
        return _mask(self.groups[group])

    def _members(self, group: str) -> frozenset[str]:
        return frozenset(self.names[i] for i in self.groups[group])


def _cells(row: list[Any], tick: Tick) -> tuple[Any, ...]:
    tick()
    if list not in set(map(type, row)):
        return tuple(row)
    need([] not in row, "a cell has no state")
    return tuple(frozenset(cell) if isinstance(cell, list) else cell for cell in row)


def _states(cell: Any) -> frozenset[Any]:
    return cell if isinstance(cell, frozenset) else frozenset([cell])


def _separate(a: Any, b: Any) -> bool:
    return a is not None and b is not None and _states(a).isdisjoint(_states(b))


def _mask(rising: list[int]) -> int:
    """Positions as a mask, in linear time."""
    bits = bytearray(rising[-1] // 8 + 1 if rising else 0)
    for i in rising:
        bits[i // 8] |= 1 << i % 8
    return int.from_bytes(bits, "little")
