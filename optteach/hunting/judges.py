"""What decides whether a class is the one sought: a condition over measures, or a Python predicate.

A judge *sifts* a batch on any worker. The classes that it leaves in doubt are *settled* one by one, on the caller's
budget. A measure that ends as bounds settles nothing: it stops the hunt.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from optteach.dimensions.measures import MEASURES, dimension
from optteach.hunting import tiny
from optteach.hunting.census import Classes, Numbers
from optteach.hunting.condition import Condition, Values
from optteach.model.budget import Budget, Interrupted, Stopped
from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass
from optteach.model.result import Number

_KERNELS: Sequence[tuple[Any, dict[str, int]]] = [
    (getattr(tiny, kernel), {name: m.tiny[1] for name, m in MEASURES.items() if m.tiny and m.tiny[0] == kernel})
    for kernel in tiny.CHEAPEST_FIRST
]
"""Each kernel with the columns in which it writes its measures."""

_SLOW = (tiny.queries, tiny.games)

NAMES = (*(name for _, columns in _KERNELS for name in columns), "hypotheses", "examples")
"""What a condition may speak of. No relabelling changes any of them, for the classical and the Hamming learner."""

GLANCE, LONG_LOOK = 10_000, 10_000_000
"""The work that the kernel for `nctd` may put into a class of a batch, and into one that is left in doubt."""

Cases: TypeAlias = list[Values]
"""What the measures of a class may be. There is one case, unless a kernel could only bound a measure."""


def as_class(rows: Numbers, examples: int) -> HypothesisClass:
    """A list of rows as a table."""
    labels = rows[:, None] >> np.arange(examples) & 1
    return HypothesisClass(labels, [f"h{i}" for i in range(len(rows))], [f"x{j}" for j in range(examples)])


class Sifted(NamedTuple):
    """The position in a batch of the first class known to be sought, if any, and those in doubt before it."""

    first: int | None
    doubtful: list[int]


@dataclass(frozen=True)
class ConditionJudge:
    """Computes a measure only for the classes that the cheaper measures leave open."""

    condition: Condition
    examples: int
    learner: str

    @property
    def batch_size(self) -> int:
        """About a tenth of a second's work. Queries and games go through every set of examples."""
        if any(name in self.condition.names for kernel, names in _KERNELS if kernel in _SLOW for name in names):
            return max(1, 2**16 >> self.examples)
        return 2**19 // max(self.examples, 5) ** 2

    @property
    def ignores_examples(self) -> bool:
        """Whether a constant example more makes no difference."""
        return "examples" not in self.condition.names

    def sift(self, classes: Classes) -> Sifted:
        met, doubtful = [], []
        for cases, members in self._groups(classes, lazy=True):
            verdicts = set(map(self.condition.verdict, cases))
            if verdicts == {True}:
                met.append(int(members[0]))
            elif True in verdicts:
                doubtful += members.tolist()
        return Sifted(min(met, default=None), sorted(i for i in doubtful if not met or i < min(met)))

    def settle(self, rows: Numbers, budget: Budget) -> bool:
        budget.check()
        values = self.values(rows, budget)
        if not self.condition.names <= values.keys():
            raise Stopped(budget.stopped or "a measure ended as bounds")
        return bool(self.condition.verdict(values))

    def values(self, rows: Numbers, budget: Budget) -> dict[str, Number]:
        """The measures in the condition, but for any that ends as bounds."""
        ((cases, _),) = self._groups(rows[None], lazy=False)
        values: dict[str, Number] = {}
        for name in filter(self.condition.names.__contains__, NAMES):
            value: Number | None = cases[0][name]
            if value != cases[-1][name]:
                value = dimension(as_class(rows, self.examples), name, time_limit=budget).value
            if value is not None:
                values[name] = value
        return values

    def _groups(self, classes: Classes, lazy: bool) -> list[tuple[Cases, Numbers]]:
        """The batch, split into groups with equal measures, so that the condition is evaluated once for each."""
        sizes: Cases = [{"hypotheses": classes.shape[1], "examples": self.examples}]
        groups = [(sizes, np.arange(len(classes)))] if len(classes) else []
        patience = (GLANCE if lazy else LONG_LOOK) // classes.shape[1]
        settings: dict[Any, list[int]] = {tiny.games: [self.learner == "hamming"], tiny.no_clash: [patience]}
        for kernel, columns in _KERNELS:
            if wanted := {name: column for name, column in columns.items() if name in self.condition.names}:
                before, groups = groups, []
                for cases, members in before:
                    if lazy and None not in map(self.condition.verdict, cases):
                        groups.append((cases, members))
                        continue
                    out = np.zeros((len(members), 3), np.int64)
                    kernel(classes[members], self.examples, *settings.get(kernel, []), out)
                    for more, part in _split(out, wanted, classes.shape[1]):
                        groups.append(([{**old, **new} for old in cases for new in more], members[part]))
        return groups


def _split(out: Numbers, wanted: dict[str, int], hypotheses: int) -> Iterator[tuple[Cases, Numbers]]:
    """Each distinct answer of a kernel, with the positions that got it."""
    columns = {0, 1} if "nctd" in wanted else set(wanted.values())
    keys = sum(out[:, column] << 16 * column for column in columns)
    for key in np.unique(keys):
        part = np.flatnonzero(keys == key)
        row = out[part[0]].tolist()
        values = {name: row[column] for name, column in wanted.items()}
        if "td-mean" in values:
            values["td-mean"] = Fraction(values["td-mean"], hypotheses)
        yield [{"nctd": size} for size in range(row[0], row[1] + 1)] if "nctd" in values else [values], part


@dataclass(frozen=True)
class PredicateJudge:
    """Asks a Python function. It need not be safe in threads, so workers call it only if `on_workers`."""

    predicate: Callable[[HypothesisClass], bool]
    examples: int
    on_workers: bool
    ignores_examples = False

    @property
    def batch_size(self) -> int:
        return 32 if self.on_workers else 256

    def sift(self, classes: Classes) -> Sifted:
        if not self.on_workers:
            return Sifted(None, list(range(len(classes))))
        return Sifted(next((i for i, rows in enumerate(classes) if self._ask(rows)), None), [])

    def settle(self, rows: Numbers, budget: Budget) -> bool:
        verdict = self._ask(rows)
        budget.check()  # a solver in the predicate may have been cut short
        return verdict

    def values(self, rows: Numbers, budget: Budget) -> dict[str, Number]:
        return {}

    def _ask(self, rows: Numbers) -> bool:
        try:
            verdict = self.predicate(as_class(rows, self.examples))
        except Interrupted:
            raise Stopped("interrupted") from None
        if not isinstance(verdict, bool | np.bool_):
            raise InputError(f"the predicate must return True or False, not {verdict!r:.60}")
        return bool(verdict)
