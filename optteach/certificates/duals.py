"""Exact duals of a cover's linear relaxation: solved in floating point, rounded down, and tested in integers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ortools.linear_solver import pywraplp  # type: ignore[import-untyped]

from optteach.model.bits import members

MAX_ENTRIES = 200_000
"""Only the first rows, which are the shortest, are in the program. Its dual is one for all the rows as well."""


class Relaxation:
    """One program for all cases, so that each solve starts from the last basis."""

    def __init__(self, rows: Sequence[int], weights: Sequence[int]) -> None:
        self.rows, self.weights, self.heaviest = rows, weights, max(weights)
        self.solver = solver = pywraplp.Solver.CreateSolver("GLOP")
        solver.SetSolverSpecificParametersAsString("use_preprocessing:false use_dual_simplex:true")
        solver.SetTimeLimit(800)  # so that a stop is obeyed
        self.chosen = [solver.NumVar(0, solver.infinity(), "") for _ in weights]
        for variable, weight in zip(self.chosen, weights, strict=True):
            solver.Objective().SetCoefficient(variable, weight / self.heaviest)
        self.constraints, entries = [], 0
        for row in rows:
            if (entries := entries + row.bit_count()) > MAX_ENTRIES:
                break
            self.constraints.append(solver.Constraint(1, solver.infinity()))
            for j in members(row):
                self.constraints[-1].SetCoefficient(self.chosen[j], 1)
        self.present = self.unhit = (1 << len(self.constraints)) - 1
        self.free = (1 << len(weights)) - 1

    def solve(self, unhit: int, free: int, need: int) -> tuple[list[Any] | None, int | None]:
        """A step that closes the case, or else the example that is best to split on, if there is one."""
        unhit &= self.present
        for i in members(unhit ^ self.unhit):
            self.constraints[i].SetLb(unhit >> i & 1)
        for j in members(free ^ self.free):
            self.chosen[j].SetUb(self.solver.infinity() if free >> j & 1 else 0)
        self.unhit, self.free = unhit, free
        if self.solver.Solve() != pywraplp.Solver.OPTIMAL:
            return None, None
        if self.solver.Objective().Value() > min(need - 1, self.heaviest << 64) / self.heaviest:
            duals = {i: self.constraints[i].dual_value() for i in members(unhit)}
            for scale in (12, 10**3, 10**6, 10**9):
                if step := self._rounded(duals, scale, need):
                    return step, None
        values = {j: self.chosen[j].solution_value() for j in members(free)}
        doubt = {j: x * (1 - x) * (self.weights[j] / self.heaviest) for j, x in values.items() if 1e-6 < x < 1 - 1e-6}
        return None, max(doubt, key=doubt.__getitem__, default=None)

    def _rounded(self, duals: dict[int, float], scale: int, need: int) -> list[Any] | None:
        """Rounding errors may overload an example. A larger scale shrinks every weight until none is."""
        rounded = {i: (round(y * 2**60) + 2**10) * self.heaviest * scale >> 60 for i, y in duals.items() if y > 0}
        total = sum(rounded.values())
        if total <= (need - 1) * scale:
            return None
        load: Counter[int] = Counter()
        for i, weight in rounded.items():
            load.update(dict.fromkeys(members(self.rows[i] & self.free), weight))
        scale = max([scale, *(-(-load[j] // self.weights[j]) for j in load)])
        if total <= (need - 1) * scale:
            return None
        return ["dual", scale, *([i, weight] for i, weight in rounded.items() if weight)]
