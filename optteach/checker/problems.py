"""The checker's own statement of a class and its learner. Hypotheses and examples are known by their names."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from itertools import groupby
from operator import ne
from typing import Any

from optteach.checker.reading import members, need
from optteach.model.budget import Budget


class Problem(ABC):
    """What the rules know of a class and a learner. `shown` is a set of examples, labelled by the target."""

    order: dict[str, Any] | None = None  # a global preference
    costs: list[Fraction] | None = None
    listed, has_unknown = True, False

    def __init__(self, about: str, learner: str, examples: list[str], budget: Budget) -> None:
        self.about, self.learner, self.examples, self.budget = about, learner, examples, budget
        self.column = {x: j for j, x in enumerate(examples)}
        self.everything = (1 << len(examples)) - 1
        need(len(self.column) == len(examples), "two examples have one name")

    def mask(self, examples: Iterable[str]) -> int:
        return sum({1 << self.column[x] for x in examples})

    def likes(self, rival: str, target: str) -> bool:
        """Whether no global preference puts the target strictly first."""
        return self.order is None or self.order[rival] <= self.order[target]

    @abstractmethod
    def hypotheses(self) -> list[str]: ...

    @abstractmethod
    def errors(self, target: str, h: str) -> int:
        """The examples that tell two hypotheses apart. It rejects a name that is not in the class."""

    @abstractmethod
    def consistent(self, target: str, shown: int) -> Iterable[str]:
        """The version space: the hypotheses with no error among the examples shown."""

    @abstractmethod
    def favourites(self, target: str, h: str, shown: int) -> list[str]:
        """The learner's rule: from `h` it moves to any member of the version space with the lowest σ(·; h)."""


class Table(Problem):
    """A listed class. A null label is unknown, and tells nothing apart."""

    def __init__(self, instance: dict[str, Any], budget: Budget) -> None:
        self.rows: dict[str, list[Any]] = instance["hypotheses"]
        self.names, examples = list(self.rows), instance["examples"]
        about = f"the table of {len(self.names):,} hypotheses on {len(examples):,} examples"
        super().__init__(about, instance.get("preference", "classical"), examples, budget)
        need(len(set(map(tuple, self.rows.values()))) == len(self.names) > 0, "the rows must be distinct")
        self.having: list[dict[Any, int]] = [defaultdict(int) for _ in examples]  # for each label, its hypotheses
        for i, row in enumerate(self.rows.values()):
            budget.check()
            for having, label in zip(self.having, row, strict=True):
                having[label] |= 1 << i
        need(all(label == label for having in self.having for label in having), "a label is NaN")
        self.has_unknown = any(None in having for having in self.having)
        need(not self.has_unknown or instance.get("missing") == "unknown", 'null needs "missing": "unknown"')
        if self.learner not in ("classical", "hamming"):
            given = instance["preference"]
            self.learner = "local" if isinstance(given[0], list | None) else "global"
            for row in (row for row in given if row is not None) if self.learner == "local" else [given]:
                numbers = all(type(v) in (int, float, Decimal) and v == v for v in row)
                need(numbers and len(row) == len(self.names), "the preference needs a number for each hypothesis")
            self.preference = dict(zip(self.names, given, strict=True))
        self.order = self.preference if self.learner == "global" else None
        self.differ, self.sigma = lru_cache(1 << 18)(self._differ), lru_cache(1 << 10)(self._sigma)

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
        return sum(1 << j for j, (a, b) in pairs if a != b and a is not None and b is not None)

    def hypotheses(self) -> list[str]:
        return self.names

    def errors(self, target: str, h: str) -> int:
        return self.differ(target, h)

    def consistent(self, target: str, shown: int) -> Iterable[str]:
        alive, row = (1 << len(self.names)) - 1, self.rows[target]
        for j in members(shown):
            if row[j] is not None:
                alive &= self.having[j][row[j]] | self.having[j][None]
        return (self.names[i] for i in members(alive))

    def favourites(self, target: str, h: str, shown: int) -> list[str]:
        sigma = self.sigma(h)
        _, lowest = next(groupby((g for g in sigma if not self.differ(target, g) & shown), sigma.get))
        return list(lowest)


class Supplied(Problem):
    """A user's own class or learner, whose code is believed. A name counts once that code has produced it."""

    def __init__(self, instance: Any, stated: dict[str, Any], budget: Budget) -> None:
        need(instance, "its class or learner is Python code, so call optteach.verify(certificate, instance)")
        learner = "classical" if instance.preference.name == "classical" else "supplied"
        super().__init__("the instance that was passed (this relies on its code)", learner, stated["examples"], budget)
        need(self.examples == list(map(str, instance.cls.examples)), "the instance that was passed has other examples")
        self.cls, self.objects, self.listed = instance.cls, dict[str, Any](), hasattr(instance.cls, "version_space")
        self.game = cache(lambda target: instance.replace(target=self.objects[target]).game)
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

    def favourites(self, target: str, h: str, shown: int) -> list[str]:
        return self._meet(self.game(target).favourites(self.objects[h], shown))
