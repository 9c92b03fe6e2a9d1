"""The reader's own instance: as the code that a certificate cannot hold, or as the problem that it must be about."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

from optteach.checker.problems import Listed, Problem
from optteach.checker.reading import Tick, need
from optteach.checker.statements import GAME_KINDS, Context
from optteach.model.budget import Budget
from optteach.model.names import tell_apart

ASSUMPTIONS = {
    "stable": "its learner is stable",
    "version-space": "its learner sees only the version space",
    "nothing": "the same history always gives the same favourites",
}


def assumption(learner: Any) -> str:
    """The most that a certificate may assume of a learner: what that declares."""
    return "stable" if learner.stable else "nothing" if learner.reads_shown else "version-space"


def spelt(names: Iterable[Any]) -> list[str]:
    """Names as a certificate writes them."""
    return list(map(str, tell_apart(map(str, names))))


class Supplied(Problem):
    """A user's own class or learner, whose code is believed. A name counts once that code has produced it."""

    def __init__(self, instance: Any, stated: dict[str, Any], version: int, tick: Tick) -> None:
        learner = instance.preference
        assumes = stated.get("assumes", "stable")  # version 1 took every learner to be stable
        declared = list(ASSUMPTIONS).index(assumption(learner)) <= list(ASSUMPTIONS).index(assumes)
        need(declared or version == 1, f"it assumes that {ASSUMPTIONS[assumes]}, which the learner does not declare")
        doubt = "" if declared else ", which the learner does not declare"
        about = f"the instance that was passed (this relies on its code), assuming that {ASSUMPTIONS[assumes]}{doubt}"
        classical = learner.is_global and learner.global_ranks is None
        super().__init__(about, "classical" if classical else "supplied", stated["examples"], tick)
        need(self.examples == spelt(instance.cls.examples), "the instance that was passed has other examples")
        self.stable, self.reads_shown = assumes == "stable", assumes == "nothing"
        self.cls, self.objects, self.listed = instance.cls, dict[str, Any](), hasattr(instance.cls, "codes")
        self.plain = not self.listed or (self.cls.is_plain and not self.cls.has_unknown)
        self.game = cache(lambda target: instance.replace(target=self.objects[target]).game)
        self._meet(self.cls.hypotheses if self.listed else [instance.target, *instance.starts, *instance.accept])
        self.accept = frozenset(stated.get("accept", ()))
        for shown in stated["rivals_after"]:
            self.consistent(str(instance.target), self.mask(shown))

    def _meet(self, found: Iterable[Any]) -> list[str]:
        named = [(str(h), h) for h in found if h is not None]
        need(all(self.objects.setdefault(name, h) == h for name, h in named), "two hypotheses print alike")
        return [name for name, _ in named]

    def hypotheses(self) -> list[str]:
        return self._meet(self.cls.listed().hypotheses)

    def errors(self, target: str, h: str) -> int:
        return int(self.cls.disagreement(self.objects[h], self.objects[target]))

    def labelled(self, target: str, label: int) -> int:
        return int(self.cls.labelled(self.objects[target], bool(label)))

    def consistent(self, target: str, shown: int) -> list[str]:
        """An unlisted class gives only some members. That is enough, unless all of those are accepted."""
        if not self.listed:
            some = self._meet(self.cls.rivals(self.objects[target], shown))
            if not some or not self.accept.issuperset(some):
                return some
        return self._meet(self.cls.listed().version_space(self.objects[target], shown))

    def favourites(self, target: str, h: str, shown: int) -> list[str]:
        return self._meet(self.game(target).favourites(self.objects[h], shown))


class Reader(Context):
    """The library's caller, who may have a time limit and an instance."""

    def __init__(self, instance: Any, budget: Budget) -> None:
        self.instance, self.budget = instance, budget
        self.same_class, self.same_learner, self.names = (
            cache(self._same_class),
            cache(self._same_learner),
            cache(self._names),
        )

    def tick(self) -> None:
        self.budget.check()

    def code(self, fields: dict[str, Any], version: int) -> Problem:
        return Supplied(self.instance, fields, version, self.tick) if self.instance else super().code(fields, version)

    def compare(self, problem: Problem, claim: Any) -> None:
        """A statement names its target, starts, allowed examples and accepted hypotheses; the rest must be equal."""
        if not (given := self.instance):
            return
        about, is_code = claim["about"], isinstance(problem, Supplied)
        need(is_code or self.same_class(problem), "it is about another class than the one given")
        if about in GAME_KINDS:
            need(is_code or self.same_learner(problem), "it is about another learner than the one given")
        elif about in ("teaching-set", "pbtd-given"):
            ranks = given.preference.global_ranks if given.preference.is_global else None
            same = _ranks(() if ranks is None else ranks.tolist()) == _ranks(self._in_order(problem.order or {}))
            need(same, "it is about another preference than the one given")
        if about in ("teaching-set", "panel"):
            units = [1] * len(problem.examples)
            need(list(given.costs or units) == (problem.costs or units), "it is about other costs than those given")
        limit = given.mask(given.allowed) if isinstance(given.allowed, tuple) else given.allowed
        need(limit == problem.limit or (limit is None and not is_code), "it allows other examples than those given")
        accept = set(map(str, given.given_accept))
        need(accept == problem.accept or not (accept or is_code), "it accepts other hypotheses than those given")

    def _same_class(self, problem: Problem) -> bool:
        cls = self.instance.cls
        if problem.examples != spelt(cls.examples):
            return False
        if not isinstance(problem, Listed):
            named = str(cls.family or self.instance.name).startswith(problem.about.split(":")[0] + ":")
            listed = [] if cls.family else cls.listed().hypotheses  # a name alone does not vouch for a table
            errors = (problem.errors(str(listed[0]), str(h)) == cls.disagreement(listed[0], h) for h in listed)
            return named and all(errors) and len(listed) in (0, len(problem.examples))
        if cls.size != len(problem.names) or set(names := self.names()) != problem.rows.keys():
            return False
        table = cls.listed()
        groups = None if table.groups is None else list(map(str, table.groups))
        if groups != ([problem.group[h] for h in names] if problem.grouped else None):
            return False
        for j, column in enumerate(zip(*map(problem.rows.__getitem__, names), strict=True)):
            self.tick()
            # Labels that JSON cannot hold are written as their codes, and positive and negative ones as 1 and 0.
            codes = table.codes[:, j].tolist()
            ways = [table.labels[:, j].tolist(), *([] if j in table.overlaps else [codes])]
            if isinstance(problem.limit, str):
                ways = [[frozenset({0, 1}) if sign < 0 else sign for sign in table.signs[:, j].tolist()]]
            if not any(all(map(_same_cell, column, way, codes)) for way in ways):
                return False
        return True

    def _same_learner(self, problem: Problem) -> bool:
        learner = self.instance.preference
        if not isinstance(problem, Listed) or problem.learner in ("classical", "hamming"):
            return bool(learner.built_in and learner.name == problem.learner)
        if not learner.ranked or (problem.order and not learner.is_global):
            return False
        table, rows = self.instance.cls.listed(), [list(problem.order.values())] if problem.order else []
        for i, row in enumerate(rows or self._in_order(problem.preference)):
            self.tick()
            stated = self._in_order(dict(zip(problem.names, row, strict=True))) if row else None
            if stated and _ranks(stated) != _ranks(learner.ranks(table, i).tolist()):
                return False
        return True

    def _names(self) -> list[str]:
        table = self.instance.cls.listed()
        spelling = dict(zip(table.names, spelt(table.names), strict=True))
        return [spelling[h] for h in table.hypotheses]

    def _in_order(self, values: dict[str, Any]) -> list[Any]:
        return [values[h] for h in self.names()] if values else []


def _same_cell(cell: Any, label: Any, code: int) -> bool:
    if cell is None or code < 0:
        return cell is None and code < 0
    if cell == label:
        return True
    states = {float(s) if isinstance(s, Decimal) else s for s in (cell if isinstance(cell, frozenset) else [cell])}
    return states == set(label.states if hasattr(label, "states") else [label])


def _ranks(values: Sequence[Any]) -> list[int]:
    """Only the order of a preference matters. One that ties everything is no preference."""
    place = {value: rank for rank, value in enumerate(sorted(set(values)))}
    return [place[value] for value in values] if len(place) > 1 else []
