"""No-clash teachers by SAT: a variable for each hypothesis and example, and a clause for each pair of hypotheses.

The formula begins with the closest pairs, and gains those that clash. A *symmetric* teacher gives a hypothesis's image
the image of its set, under some group of symmetries. It needs one variable for each orbit, so it is found far sooner.
That there is none proves nothing.
"""

from collections.abc import Iterator, Sequence
from math import lcm

import numpy as np

from optteach.dimensions.sat import Formula, Solver
from optteach.dimensions.symmetry import Codes, Flags, Numbers, Symmetry, leaders
from optteach.model.budget import Budget

CLOSEST = 64
"""How many pairs each hypothesis brings into the formula at a time."""
GLANCE = 1000
"""The conflicts after which a group is made larger."""
MISSES = 6
"""After this many symmetries that do not suit a group, the search begins another."""


class ClashFormula:
    """Whether sets of at most `size` usable examples can keep all rows from clashing."""

    def __init__(self, codes: Codes, usable: Flags, size: int, budget: Budget, group: Sequence[Symmetry] = ()) -> None:
        self._codes, self.formula = codes, Formula(budget)
        self._heads = np.unique(leaders([g.rows for g in group], len(codes))).tolist()
        orbits = np.unique(_orbits_of_cells(group, *codes.shape)[usable], return_inverse=True)[1]
        self._shows = np.zeros(codes.shape, np.int64)
        """The variable of each cell; 0 if it is not usable."""
        self._shows[usable] = self.formula.block(orbits.max(initial=-1) + 1)[orbits]
        self.formula.expect(2 * len(self._heads) * codes.shape[1] * (size + 1))
        for head in self._heads:
            self.formula.at_most(self._shows[head, usable[head]].tolist(), size)
        self._solver, self._shown = Solver(self.formula), np.zeros(codes.shape, np.bool_)
        self._searching = False

    def whole(self) -> Formula:
        """The formula with every pair's clause."""
        self.formula.expect(len(self._codes) ** 2 // 2)
        for row in range(len(self._codes)):
            self._part(row, np.arange(row))
        return self.formula

    def solve(self, conflicts: float) -> Flags | bool | None:
        """A teacher; False if there is none; None if the conflicts run out first. The next call goes on from there."""
        end = self._solver.spent + conflicts
        while self._searching or self._part_clashes():
            self._searching = True
            if not (verdict := self._solver.solve(end - self._solver.spent)):
                return verdict
            self._shown, self._searching = self._solver.values()[self._shows], False
        return self._shown

    def _part_clashes(self) -> bool:
        """Add the clauses of each head's closest clashes, and say whether it had any."""
        before, symmetric = len(self.formula.clauses), len(self._heads) < len(self._codes)
        for head in self._heads:
            others = slice(None if symmetric else head)
            differs = self._codes[others] != self._codes[head]
            clashing = np.flatnonzero(~(differs & (self._shown[others] | self._shown[head])).any(axis=1))
            clashing = clashing[clashing != head]
            self._part(head, clashing[np.argsort(differs[clashing].sum(axis=1), kind="stable")[:CLOSEST]])
        return len(self.formula.clauses) > before

    def _part(self, row: int, others: Numbers) -> None:
        differs = self._codes[others] != self._codes[row]
        literals = np.hstack([self._shows[others] * differs, self._shows[row] * differs])
        self.formula.add(sorted(set(clause) - {0}) for clause in literals.tolist())


def symmetric_teachers(
    codes: Codes, usable: Flags, size: int, generators: Sequence[Symmetry], budget: Budget
) -> Iterator[Flags | None]:
    """For one group after another, its symmetric teacher or None.

    A group grows by a random symmetry for as long as the solver can neither find its teacher nor rule it out.
    """
    rng, walker = np.random.default_rng(0), generators[0]
    while True:
        group: list[Symmetry] = []
        misses = 0
        while misses + len(group) // 2 < MISSES:
            for i in rng.integers(len(generators), size=10 * len(generators) + rng.integers(2)):
                walker = walker.then(generators[i])
            larger = [*group, _random_power(walker, rng)]
            teacher = ClashFormula(codes, usable, size, budget, larger).solve(GLANCE)
            group, misses = (larger, misses) if teacher is None else (group, misses + 1)
            yield teacher if isinstance(teacher, np.ndarray) else None


def _random_power(symmetry: Symmetry, rng: np.random.Generator) -> Symmetry:
    order = lcm(*set(np.bincount(leaders([symmetry.rows], len(symmetry.rows))).tolist()) - {0})
    power = symmetry
    for _ in range(rng.choice([d for d in range(1, min(order, 100)) if order % d == 0] or [1]) - 1):
        power = power.then(symmetry)
    return power


def _orbits_of_cells(group: Sequence[Symmetry], count: int, width: int) -> Numbers:
    return leaders([(g.rows[:, None] * width + g.columns).ravel() for g in group], count * width).reshape(count, width)
