"""Formulas in conjunctive normal form, and CaDiCaL to decide them."""

import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from optteach.formats.output import whole_file
from optteach.model.budget import Budget, Stopped

MAX_CLAUSES = 3_000_000
SLICE = 2000
"""How many conflicts lie between two looks at the clock, in a small formula."""
SMALL = 200_000


class TooLarge(Stopped):
    """A formula is past `MAX_CLAUSES`."""

    def __init__(self, reason: str = "size limit") -> None:
        super().__init__(reason)


class Formula:
    """Clauses over the variables from 1 up. Building one raises `Stopped` if the budget ends, or if it is too large."""

    def __init__(self, budget: Budget) -> None:
        self.clauses: list[list[int]] = []
        self.variables, self.budget = 0, budget

    def variable(self) -> int:
        self.variables += 1
        return self.variables

    def block(self, count: int) -> NDArray[np.int64]:
        """Several new variables."""
        self.variables += count
        return np.arange(self.variables - count, self.variables) + 1

    def add(self, clauses: Iterable[list[int]]) -> None:
        self.clauses.extend(clauses)
        self.budget.check()
        self.expect(0)

    def expect(self, clauses: int) -> None:
        """Refuse now if so many more clauses would be too many."""
        if len(self.clauses) + clauses > MAX_CLAUSES:
            raise TooLarge

    def at_most(self, literals: Sequence[int], most: int) -> None:
        """A literal that is listed twice counts twice."""
        if len(literals) > most:
            self.add([[-self.counter(literals, most + 1)[most]]])

    def counter(self, literals: Sequence[int], height: int, weights: Iterable[int] | None = None) -> list[int]:
        """Variables of which the `i`-th is forced once the true literals weigh more than `i` (Sinz 2005)."""
        self.expect(2 * len(literals) * height)
        before: list[int] = []
        for literal, weight in zip(literals, repeat(1) if weights is None else weights, strict=False):
            after = self.block(min(height, len(before) + weight)).tolist()
            alone = ([-literal, total] for total in after[:weight])
            carried = ([-old, total] for old, total in zip(before, after, strict=False))
            added = ([-literal, -old, total] for old, total in zip(before, after[weight:], strict=False))
            self.add(chain(alone, carried, added))
            before = after
        return before

    def write(self, path: str | os.PathLike[str], comments: Iterable[str] = ()) -> None:
        """Save it as DIMACS."""
        with whole_file(path) as draft, draft.open("w", encoding="ascii", errors="replace") as file:
            file.writelines(f"c {' '.join(comment.split())}\n" for comment in comments)
            file.write(f"p cnf {self.variables} {len(self.clauses)}\n")
            file.writelines(" ".join(map(str, [*clause, 0])) + "\n" for clause in self.clauses)


class Solver:
    """CaDiCaL on a formula that may grow between calls.

    It cannot be interrupted, so it runs for a counted number of conflicts at a time. That also makes it repeatable.
    """

    def __init__(self, formula: Formula) -> None:
        from pysat.solvers import Cadical195

        self.formula, self._cadical, self._given = formula, Cadical195(), 0
        self.spent = 0
        """The conflicts so far."""

    def solve(self, conflicts: float, assumptions: Sequence[int] = ()) -> bool | None:
        """Whether there is a solution; None if the conflicts run out first. Raises `Stopped` if the budget ends."""
        clauses, budget = self.formula.clauses, self.formula.budget
        while self._given < len(clauses):
            budget.check()
            self._cadical.append_formula(clauses[self._given : self._given + SMALL // 4])
            self._given = min(len(clauses), self._given + SMALL // 4)
        step, end = SLICE * SMALL // max(SMALL, len(clauses)), self.spent + conflicts
        while self.spent < end:
            budget.check()
            self._cadical.conf_budget(int(min(step, end - self.spent)))
            verdict = self._slice(list(assumptions))
            self.spent = max(self.spent + 1, self._cadical.accum_stats()["conflicts"])
            if verdict is not None:
                return bool(verdict)
        return None

    def _slice(self, assumptions: list[int]) -> object:
        # In the main thread PySAT would take Ctrl-C for itself, and jump out of the solver.
        if threading.current_thread() is not threading.main_thread():
            return self._cadical.solve_limited(assumptions)
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(self._cadical.solve_limited, assumptions).result()

    def values(self) -> NDArray[np.bool_]:
        """The last solution, indexed by variable. Place 0 is false, and so is a variable that is in no clause."""
        values, model = np.zeros(self.formula.variables + 1, np.bool_), np.array(self._cadical.get_model(), np.int64)
        values[model[model > 0]] = True
        return values
