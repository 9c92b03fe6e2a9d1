"""The search for a class in one case, within one cube or below one size.

No formula of moderate size says that `nctd` is large, so
each core that the solver offers is given a teacher if it has one. That teacher is extended to as many rows as it will
take, and the next core must have a row outside those.
"""

from itertools import combinations
from math import comb, inf
from typing import NamedTuple

import numpy as np

from optteach.dimensions.clash_bounds import counting_bound
from optteach.dimensions.no_clash import find_teacher
from optteach.dimensions.sat import Formula, Solver
from optteach.hunting.cases import Case, Cube
from optteach.hunting.census import Numbers
from optteach.hunting.patterns import CaseFormula
from optteach.model.bits import mask_of
from optteach.model.budget import Budget

CONFLICTS = 100_000
"""What a cube gets before it is split."""
PARTS = 8
GLANCE = 200
CONFLICTS_PER_TEACHER = 20
WHOLE_CUBE = 10
"""Up to this many examples, a teacher of all rows at once is sought first."""
MAX_CHOICES = 200_000


class Scope(NamedTuple):
    """Which classes a hunt ranges over."""

    examples: int
    cyclic: bool
    max_hypotheses: int | None
    ordered: bool = True
    """Whether symmetries are broken."""


class Outcome(NamedTuple):
    """What became of a cube: a class, or else the parts that are still open and how many were ruled out."""

    found: Numbers | None
    parts: list[Cube]
    settled: int


def build(formula: Formula, scope: Scope, case: Case, exact: bool) -> CaseFormula:
    """Add a case to a formula."""
    part = CaseFormula(formula, case, scope.examples, scope.cyclic, exact, scope.ordered)
    if scope.max_hypotheses is not None:
        formula.add([[-part.sizes(scope.max_hypotheses + 1)[-1]]])
    return part


def conquer(scope: Scope, cube: Cube, budget: Budget) -> Outcome:
    """One task. It starts afresh, so its outcome does not depend on where it runs, or on what ran there before."""
    finder = Finder(scope, cube, budget)
    verdict = finder.search(CONFLICTS)
    if verdict is not None:
        return Outcome(finder.rows if verdict else None, [], int(not verdict))
    parts, settled = [cube.values], 0
    while parts and len(parts) < PARTS:
        values = parts.pop(0)
        for longer in ((*values, True), (*values, False)) if len(values) < len(finder.part.order) else [values]:
            if verdict := finder.search(GLANCE if longer != values else inf, finder.literals(longer)):
                return Outcome(finder.rows, [], settled)
            parts += [longer] * (verdict is None)
            settled += verdict is False
    return Outcome(None, [cube._replace(values=values) for values in parts], settled)


class Finder:
    """A solver for one cube. After a search that succeeds, `rows` has the class."""

    def __init__(self, scope: Scope, cube: Cube, budget: Budget) -> None:
        self._examples, self._case, self._budget = scope.examples, cube.case, budget
        self.part = build(Formula(budget), scope, cube.case, cube.exact)
        self.part.formula.add([literal] for literal in (self.part.wanted, *self.literals(cube.values)))
        self.solver, self.rows = Solver(self.part.formula), np.zeros(0, np.int64)
        self._teachers = 0

    def literals(self, values: tuple[bool, ...]) -> list[int]:
        return [variable if value else -variable for variable, value in zip(self.part.order, values, strict=False)]

    @property
    def spent(self) -> int:
        return self.solver.spent + CONFLICTS_PER_TEACHER * self._teachers

    def search(self, conflicts: float, assumptions: list[int] | None = None) -> bool | None:
        """Whether there is a class; None if the conflicts run out first."""
        end = self.spent + conflicts
        while verdict := self.solver.solve(end - self.spent, assumptions or ()):
            values = self.solver.values()
            taught = self._taught(np.flatnonzero(values[self.part.hard.rows])) if self._case.measure == "nctd" else None
            if taught is None:
                self.rows = np.flatnonzero(values[self.part.cls.rows])
                break
            self.part.formula.add([np.unique(np.delete(self.part.hard.rows, taught)).tolist()])
        return verdict

    def _taught(self, core: Numbers) -> Numbers | None:
        """The core and more rows, which have a teacher with fewer than `least` examples; None if the core has none."""
        self._teachers += 1
        size, everything = self._case.least - 1, np.arange(1 << self._examples)
        if self._teachers == 1 and self._examples <= WHOLE_CUBE and self._teacher(everything) is not None:
            return everything
        sets = self._teacher(core)
        if sets is None or len(everything) * comb(self._examples, size) > MAX_CHOICES:
            return None if sets is None else core
        choices = np.array([mask_of(chosen) for chosen in combinations(range(self._examples), size)])
        free, taught = np.ones((len(everything), len(choices)), np.bool_), core.tolist()
        for row, shown in zip(taught, sets.tolist(), strict=True):
            free &= (everything ^ row)[:, None] & (choices | shown) != 0
        while free.any():
            self._budget.check()
            options = free.sum(axis=1)
            row = int(np.where(options > 0, options, len(choices) + 1).argmin())
            after = [free & ((everything ^ row)[:, None] & (choices | shown) != 0) for shown in choices[free[row]]]
            free = max(after, key=np.count_nonzero)
            taught.append(row)
        return np.array(taught)

    def _teacher(self, rows: Numbers) -> Numbers | None:
        """For each row the mask of its set."""
        places, size = np.arange(self._examples), self._case.least - 1
        codes = (rows[:, None] >> places & 1).astype(np.int32)
        if counting_bound(codes, self._budget)[0] > size:
            return None
        teacher = find_teacher(codes, codes >= 0, size, self._budget)
        return teacher @ (1 << places) if isinstance(teacher, np.ndarray) else None
