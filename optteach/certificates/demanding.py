"""The proof for a cover whose rows demand several examples: branch and bound on the linear relaxation.

Every case is closed by the checker's rule `demand`, with duals that are rounded and tested in integers.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from statistics import fmean
from typing import Any

from ortools.linear_solver import pywraplp  # type: ignore[import-untyped]

from optteach.certificates.branching import MAX_STEPS, Cheaper, Step
from optteach.model.bits import members
from optteach.model.budget import Budget, Stopped

SCALES = (60, 10**4, 10**8)
TRIED = 3
"""How many examples are tried out before a split."""


class Demanding:
    """Row `i` needs `demands[i]` of its examples. Weights are whole."""

    def __init__(self, rows: Sequence[int], demands: Sequence[int], weights: Sequence[int], budget: Budget) -> None:
        self.budget = budget
        self.rows, self.demands, self.weights, self.heaviest = rows, demands, weights, max(weights) or 1
        self.solver = solver = pywraplp.Solver.CreateSolver("GLOP")
        solver.SetSolverSpecificParametersAsString("use_preprocessing:false use_dual_simplex:true")
        solver.SetTimeLimit(800)  # so that a stop is obeyed
        self.chosen: dict[int, Any] = {
            j: solver.NumVar(0, 1, "") for j in sorted({j for r in rows for j in members(r)})
        }
        for j, variable in self.chosen.items():
            solver.Objective().SetCoefficient(variable, weights[j] / self.heaviest)
        self.constraints = [solver.Constraint(demand, solver.infinity()) for demand in demands]
        for row, constraint in zip(rows, self.constraints, strict=True):
            budget.check()
            for j in members(row):
                constraint.SetCoefficient(self.chosen[j], 1)
        self.taken = self.barred = 0
        self.rises: dict[tuple[int, bool], list[float]] = defaultdict(list)
        """How much the relaxation has risen, for each unit, on taking or barring an example."""

    def steps(self, bound: int) -> list[Step]:
        """The proof, in the checker's order. Examples and rows are positions."""
        steps: list[Step] = []
        cases = [(0, 0)]
        while cases:
            self.budget.check()
            if len(steps) > MAX_STEPS:
                raise Stopped(f"the proof has more than {MAX_STEPS:,} steps")
            taken, barred = cases.pop()
            steps.append(step := self._step(taken, barred, bound))
            if step[0] == "split":
                cases += [(taken, barred | 1 << step[1]), (taken | 1 << step[1], barred)]
        return steps

    def _step(self, taken: int, barred: int, bound: int) -> Step:
        need = bound - sum(self.weights[j] for j in members(taken))
        if need <= 0:
            return ["demand", 1]
        for i, (row, demand) in enumerate(zip(self.rows, self.demands, strict=True)):
            if (row & ~barred).bit_count() < demand:  # the case is empty, so a large weight proves any bound
                return ["demand", 1, [i, need + sum(self.weights)]]
        value = self._relaxed(taken, barred)
        undecided = [j for j in self.chosen if not (taken | barred) >> j & 1]
        if not undecided:
            raise Cheaper(taken)
        if value is None:
            return ["split", undecided[0]]
        shares = {j: self.chosen[j].solution_value() for j in undecided}
        if value > (bound - 1) / self.heaviest:
            duals = [constraint.dual_value() for constraint in self.constraints]
            for scale in SCALES:
                if step := self._rounded(duals, scale, taken, barred, need):
                    return step
        fractional = {j: share for j, share in shares.items() if 1e-6 < share < 1 - 1e-6}
        return [
            "split",
            self._best_split(fractional, value, taken, barred) if fractional else max(shares, key=shares.__getitem__),
        ]

    def _relaxed(self, taken: int, barred: int) -> float | None:
        for j in members(taken ^ self.taken | barred ^ self.barred):
            self.chosen[j].SetBounds(taken >> j & 1, 1 - (barred >> j & 1))
        self.taken, self.barred = taken, barred
        return self.solver.Objective().Value() if self.solver.Solve() == pywraplp.Solver.OPTIMAL else None

    def _best_split(self, shares: dict[int, float], value: float, taken: int, barred: int) -> int:
        """Where the relaxation rises most on both sides, among the examples that promise most or were never tried."""

        def promise(j: int) -> float:
            up, down = self.rises[j, True], self.rises[j, False]
            return (fmean(up) * (1 - shares[j]) + 1e-3) * (fmean(down) * shares[j] + 1e-3) if up else math.inf

        likely = sorted(shares, key=promise, reverse=True)[:TRIED]
        scores = {}
        for j in likely:
            self.budget.check()
            sides = self._relaxed(taken | 1 << j, barred), self._relaxed(taken, barred | 1 << j)
            up, down = (1.0 if side is None else max(0.0, side - value) for side in sides)
            self.rises[j, True].append(up / (1 - shares[j]))
            self.rises[j, False].append(down / shares[j])
            scores[j] = (up + 1e-3) * (down + 1e-3)
        return max(scores, key=scores.__getitem__)

    def _rounded(self, duals: list[float], scale: int, taken: int, barred: int, need: int) -> Step | None:
        scaled = (round(Fraction(dual) * self.heaviest * scale) if dual > 0 else 0 for dual in duals)
        whole = {i: weight for i, weight in enumerate(scaled) if weight}
        load: Counter[int] = Counter()
        for i, weight in whole.items():
            load.update(dict.fromkeys(members(self.rows[i] & ~(taken | barred)), weight))
        total = sum(weight * (self.demands[i] - (self.rows[i] & taken).bit_count()) for i, weight in whole.items())
        total -= sum(max(0, load[j] - self.weights[j] * scale) for j in load)
        return ["demand", scale, *map(list, whole.items())] if total > (need - 1) * scale else None
