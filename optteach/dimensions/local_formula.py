"""Whether some sticky preference teaches every hypothesis in `rounds` rounds, as a formula.

A *sample* is a set of allowed examples with labels. The variables say that from `h` one hypothesis is ranked before
another, and that from a start the learner holds `g` after some order of a sample. It does so if it held `g` before
the last example, or held an `h` that this example rules out and whose order has `g` before all else that still fits.
A sticky learner stays at the target, so each target needs a sample of exactly `rounds` examples, or all that it has.
"""

from functools import cache
from itertools import combinations
from math import comb
from typing import TypeAlias

import numpy as np

from optteach.dimensions.sat import Formula
from optteach.dimensions.symmetry import Codes, Flags, Numbers
from optteach.model.budget import Budget

Sample: TypeAlias = tuple[tuple[int, int], ...]


class PreferenceFormula(Formula):
    """The formula for a table and its starts, which are rows."""

    def __init__(self, codes: Codes, usable: Flags, starts: Numbers, rounds: int, budget: Budget) -> None:
        super().__init__(budget)
        self._codes, self._true = codes, self.variable()
        self._orders: dict[int, Numbers] = {}
        self._holds, self._first = cache(self._new_holds), cache(self._new_first)
        self._fitting = cache(self._find_fitting)
        self.add([[self._true]])
        self.expect(2 * comb(len(codes) - 1, 3) * (len(codes) if rounds > 1 else len(starts)))
        for target, row in enumerate(codes.tolist()):
            own = [(x, row[x]) for x in np.flatnonzero(usable[target]).tolist()]
            self.expect(comb(len(own), min(rounds, len(own))))
            samples = list(combinations(own, min(rounds, len(own))))
            self.add([[self._holds(start, sample, target) for sample in samples] for start in starts.tolist()])

    def orders(self, values: Flags) -> Numbers:
        """For each row, all rows from the best to the worst, in a solution."""
        beaten = np.zeros((len(self._codes),) * 2, np.int64)
        for holder, before in self._orders.items():
            beaten[holder] = ((before != 0) & (values[abs(before)] == (before > 0))).sum(axis=0)
        np.fill_diagonal(beaten, -1)
        return np.argsort(beaten, axis=1, kind="stable")

    def _find_fitting(self, sample: Sample) -> frozenset[int]:
        examples, labels = [x for x, _ in sample], [label for _, label in sample]
        return frozenset(np.flatnonzero((self._codes[:, examples] == labels).all(axis=1)).tolist())

    def _new_holds(self, start: int, sample: Sample, held: int) -> int:
        fitting = self._fitting(sample)
        if start in fitting:
            return self._true if held == start else -self._true
        ways = []
        for last in range(len(sample)):
            earlier = sample[:last] + sample[last + 1 :]
            ways.append(self._holds(start, earlier, held))
            for holder in sorted(self._fitting(earlier) - fitting):
                if (was_there := self._holds(start, earlier, holder)) != -self._true:
                    ways.append(self.variable())
                    move = ways[-1]
                    self.add([[-move, was_there], [-move, self._first(holder, sample, held)]])
        holds = self.variable()
        self.add([[-holds, *ways]])
        return holds

    def _new_first(self, holder: int, sample: Sample, chosen: int) -> int:
        before, first = self._order(holder), self.variable()
        self.add([-first, literal] for literal in before[chosen, sorted(self._fitting(sample) - {chosen})].tolist())
        return first

    def _order(self, holder: int) -> Numbers:
        """`[a, b]` is the literal that from the holder, `a` is ranked before `b`. No three may form a cycle."""
        if holder not in self._orders:
            others = np.delete(np.arange(len(self._codes)), holder)
            self._orders[holder] = before = np.zeros((len(self._codes),) * 2, np.int64)
            a, b = others[np.array(np.triu_indices(len(others), 1))]
            before[a, b] = self.block(len(a))
            before[b, a] = -before[a, b]
            for c in others.tolist():
                cycles = np.stack([before[a, b], before[b, c], before[c, a]], axis=1)[b < c]
                self.add(cycles.tolist() + (-cycles).tolist())
        return self._orders[holder]
