"""The hunt by SAT: cube and conquer (Heule, Kullmann, Wieringa and Biere 2011).

Each case begins as one cube. A task gives a cube a counted amount of work, and splits it if that does not settle it.
Outcomes are read in the order of the queue, so the class found is the same on any executor, with or without a stop on
the way. It is checked by the ordinary measures. Smaller classes are then sought, with a fixed effort for each case.
"""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np

from optteach.dimensions.executors import LOST, TravellingBudget, awaited
from optteach.dimensions.measures import dimension
from optteach.dimensions.sat import Formula, TooLarge
from optteach.hunting.cases import Cube, cases_of
from optteach.hunting.census import Numbers
from optteach.hunting.checkpoint import load_cubes, save_cubes
from optteach.hunting.condition import Condition
from optteach.hunting.finder import GLANCE, Finder, Outcome, Scope, build, conquer
from optteach.hunting.judges import NAMES, as_class
from optteach.hunting.result import Hunt, coverage
from optteach.model.budget import Budget, Stopped
from optteach.model.errors import InputError
from optteach.model.instance import Instance
from optteach.model.result import Number

MAX_TASKS = 256
SHRINKING = 1_500_000_000
"""The effort for smaller classes in one case: the conflicts times the clauses."""

log = logging.getLogger("optteach")


class SatHunt:
    """One hunt under way."""

    def __init__(self, condition: Condition, scope: Scope, learner: str, cnf: Path | None = None) -> None:
        self._condition, self._scope, self._learner, self._cnf = condition, scope, learner, cnf
        self._cases = cases_of(condition, scope.examples)
        if cnf and "nctd" in condition.names:
            raise InputError("a hunt for nctd has no CNF: it adds clauses for the teachers that it meets")
        self._open, self._settled = deque(map(Cube, self._cases)), 0
        self._file: tuple[Path, dict[str, Any]] | None = None
        self._found: tuple[Numbers, dict[str, Number]] | None = None

    def resume(self, path: Path, question: dict[str, Any]) -> None:
        if saved := load_cubes(path, question, self._cases):
            self._open, self._settled = deque(saved[0]), saved[1]
            log.info("Resuming from %s: %d cubes settled, %d open.", path, self._settled, len(self._open))
        self._file = path, question
        self._save()  # a path that cannot be written is refused before the work

    def run(self, pool: Executor, budget: Budget, progress: Callable[[Hunt, float], None] | None) -> Hunt:
        stopped, smallest = None, False
        try:
            one_row = self._take(np.zeros(1, np.int64), Budget())
            if self._cnf:
                self._write(self._cnf, one_row, budget)
            if not one_row:
                self._conquer(pool, budget, progress)
            smallest = one_row or (self._found is not None and self._shrink(budget))
        except Stopped as stop:
            stopped = str(stop)
        except LOST:
            stopped = "the workers were lost"
        if self._found is not None:
            rows, values = self._found
            instance = Instance(as_class(rows, self._scope.examples), self._learner)
            return self._result(
                "found", smallest * (len(rows) - 1), instance=instance, values=values, smallest=smallest
            )
        if stopped:
            return self._result("bounded", 0, stopped=stopped)
        if self._scope.max_hypotheses is not None:
            return self._result("bounded", self._scope.max_hypotheses, stopped="limit on hypotheses")
        return self._result("none", 2**self._scope.examples)

    def _conquer(self, pool: Executor, budget: Budget, progress: Callable[[Hunt, float], None] | None) -> None:
        """Work through the queue. A cube with a class stays in it, so that a checkpoint gives that class again."""
        futures: dict[Cube, Future[Outcome]] = {}
        tasks_budget = TravellingBudget(parent=budget)
        try:
            while self._open:
                if progress:
                    left = sum(2.0 ** -len(cube.values) for cube in self._open) / len(self._cases)
                    progress(self._result("bounded", 0, stopped="under way"), 1 - left)
                cube = self._open[0]
                if len(self._open) == 1 and not futures:  # nothing to share, so no worker need start
                    outcome = conquer(self._scope, cube, budget)
                else:
                    for waiting in islice(self._open, MAX_TASKS):
                        if waiting not in futures:
                            futures[waiting] = pool.submit(conquer, self._scope, waiting, tasks_budget)
                    outcome = awaited(futures[cube], budget)
                    del futures[cube]
                if outcome.found is None:
                    self._open.popleft()
                    self._open += outcome.parts
                    self._settled += outcome.settled
                elif self._take(outcome.found, budget, certain=cube.exact or cube.case.suffices):
                    return
                else:  # its vcd is too small
                    for stale in [c for c in futures if c.case == cube.case]:
                        futures.pop(stale).cancel()
                    # Symmetries are now broken on the whole class, not on its core, so the old cubes say nothing.
                    self._open = deque([*(c for c in self._open if c.case != cube.case), Cube(cube.case, exact=True)])
                self._save()
        finally:
            tasks_budget.cancel()
            for future in futures.values():
                future.cancel()

    def _shrink(self, budget: Budget) -> bool:
        """Replace the class by smaller ones, its own subclasses first. Returns whether none is smaller still."""
        proved = True
        for case in dict.fromkeys(cube.case for cube in self._open):
            assert self._found is not None
            verdict = None
            with suppress(TooLarge):
                finder = Finder(self._scope._replace(max_hypotheses=None), Cube(case, not case.suffices), budget)
                exceeds = finder.part.sizes(len(self._found[0]))
                conflicts = SHRINKING // max(len(finder.part.formula.clauses), 30_000)
                verdict = True
                while verdict:
                    rows = self._found[0]
                    finder.part.formula.add([[-exceeds[len(rows) - 1]]])
                    subclass = np.unique(-np.delete(finder.part.cls.rows, rows)).tolist()
                    verdict = finder.search(GLANCE, subclass) or finder.search(conflicts - finder.spent)
                    if verdict:
                        self._take(finder.rows, budget, certain=True)
            proved &= verdict is False
        return proved

    def _take(self, rows: Numbers, budget: Budget, certain: bool = False) -> bool:
        """Keep a class if the ordinary measures say that it meets the condition."""
        cls, values = as_class(rows, self._scope.examples), dict[str, Number]()
        for name in filter(self._condition.names.__contains__, NAMES):
            if name == "examples":
                values[name] = self._scope.examples
            elif len(rows) == 1:
                values[name] = 0
            elif (result := dimension(cls, name, time_limit=budget)).value is None:
                raise Stopped(result.stopped)
            else:
                values[name] = result.value
        if self._condition.verdict(values):
            self._found = rows, values
        elif certain:
            raise AssertionError(f"the formula gave a class with {values}, which does not meet the condition")
        return bool(self._condition.verdict(values))

    def _write(self, path: Path, one_row: bool, budget: Budget) -> None:
        formula, examples = Formula(budget), self._scope.examples
        comments = [f"{self._condition.text}, among {self._covers()}"]
        parts = [build(formula, self._scope, case, not case.suffices) for case in self._cases]
        for case, part in zip(self._cases, parts, strict=True):
            comments.append(f"variable {part.wanted} asks for {case}; then each row, from x0 on, has this variable:")
            comments += [f"{f'{row:0{examples}b}'[::-1]} {v}" for row, v in enumerate(part.cls.rows.tolist())]
        if one_row:
            comments.append("any class of one hypothesis meets the condition")
        else:
            formula.add([[part.wanted for part in parts]])
        formula.write(path, comments)
        log.info("Wrote %s", path)

    def _save(self) -> None:
        if self._file:
            save_cubes(*self._file, self._cases, self._open, self._settled)

    def _covers(self) -> str:
        return coverage(self._scope.examples, self._scope.cyclic, "examples" not in self._condition.names)

    def _result(self, status: Literal["found", "none", "bounded"], none_up_to: int, **more: Any) -> Hunt:
        return Hunt(
            status=status,
            engine="sat",
            examples=self._scope.examples,
            none_up_to=0 if self._scope.cyclic else none_up_to,
            covers=self._covers(),
            settled_cubes=self._settled,
            open_cubes=len(self._open),
            **more,
        )
