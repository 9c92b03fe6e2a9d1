"""Core-guided search (OLL; Morgado, Dodaro and Marques-Silva 2014), for large covers with short rows.

A *wish* is a literal with a weight, and at first there is one for each column: that it is not chosen. Every cover
weighs at least `lower` plus the weights of the wishes that it breaks. A SAT solver either grants all wishes, and that
cover is optimal, or names a *core*: wishes of which every cover breaks one. The least weight in the core then moves
from each of its wishes to `lower`, and a second broken one is charged by a new wish, that at most one of them is.
When that wish is in a core, its weight passes on to "at most two", and so on.

The effort depends on how far apart the rows' conflicts reach, not on how many columns a cover has.
"""

import random
from collections.abc import Generator, Iterator
from itertools import count, pairwise
from typing import Any

import numpy as np

from optteach.cover.outside import run_stoppably
from optteach.cover.problem import Bounds, Cover
from optteach.cover.sparse import entries
from optteach.model.budget import Budget

CONFLICTS = 1000
"""For one call of the solver."""
PROPAGATION, CALL = 70, 20_000
"""Their work, in the units of the other methods."""
PATIENCE = 10**9
"""The work that the first attempt may spend on one core."""


class Cores:
    """A search that can be resumed. An unlucky core can stall it for long, so it then begins again in another order."""

    def __init__(self, bounds: Bounds) -> None:
        self._bounds, self._attempts = bounds, 0
        self._attempt: _Attempt | None = None

    def run(self, budget: Budget, work: float) -> None:
        """Tighten the bounds until they meet, or the budget or the work ends."""
        bounds = self._bounds
        if bounds.closed or budget.stopped:
            return
        attempt = self._attempt = self._attempt or _Attempt(bounds.cover, self._attempts)
        end = attempt.work + work

        def search() -> None:
            while attempt.work < end and attempt.lower < min(bounds.upper, attempt.upper) and not budget.stopped:
                next(attempt.steps)

        try:
            run_stoppably(search, attempt.solver.interrupt, budget)
        finally:
            if attempt.best is not None:
                bounds.offer(attempt.best)
            bounds.prove(attempt.lower)
        if attempt.work - attempt.work_at_gain > max(PATIENCE << self._attempts, attempt.work_at_gain):
            self._attempt, self._attempts = None, self._attempts + 1


class _Counter:
    """A totalizer (Bailleux and Boufkhad 2003) that grows as needed. Over `k` true inputs force `outputs[k]`."""

    def __init__(self, inputs: list[int]) -> None:
        self.size, middle = len(inputs), len(inputs) // 2
        self.halves = (_Counter(inputs[:middle]), _Counter(inputs[middle:])) if middle else ()
        self.outputs = [] if middle else inputs

    def extend(self, most: int, solver: Any, variables: Iterator[int]) -> None:
        """Make the outputs up to `most`."""
        if len(self.outputs) > min(most, self.size - 1):
            return
        for half in self.halves:
            half.extend(most, solver, variables)
        left, right = (half.outputs for half in self.halves)
        for total in range(len(self.outputs) + 1, min(most + 1, self.size) + 1):
            self.outputs.append(next(variables))
            for i in range(max(0, total - len(right)), min(total, len(left)) + 1):
                reasons = left[i - 1 : i] + right[total - i - 1 : total - i]  # of 0 inputs, no reason is needed
                solver.add_clause([self.outputs[-1], *(-reason for reason in reasons)])


class _Attempt:
    """One run from the start. Column `j` is the variable `j + 1`. Each of `steps` is one call of the solver."""

    def __init__(self, cover: Cover, number: int) -> None:
        from pysat.solvers import Glucose3

        (starts, columns), weights = entries(cover.rows), cover.each_weight()
        literals = (columns + 1).tolist()
        rows = [literals[start:end] for start, end in pairwise(starts.tolist())]
        self.solver = Glucose3(bootstrap_with=rows)
        self.lower = self.work = self.work_at_gain = self._calls = 0
        self.upper = sum(weights) + 1
        self.best: list[int] | None = None
        self._weights, self._variables, self._minimises = weights, count(len(weights) + 1), number % 2 == 1
        order, degrees = list(range(1, len(weights) + 1)), np.bincount(columns + 1, minlength=len(weights) + 1)
        if number:
            random.Random(number).shuffle(order)
        self._wishes = {-j: weights[j - 1] for j in sorted(order, key=degrees.tolist().__getitem__) if weights[j - 1]}
        self._limits: dict[int, tuple[_Counter, int]] = {}
        """For a wish that at most so many of a counter's inputs are true, the counter and that number."""
        self._postponed: list[tuple[list[int], int]] = []
        self._pay_for_cliques([row for row in rows if len(row) == 2])
        self.steps = self._search()

    def _search(self) -> Iterator[None]:
        """Heavy wishes come first. New wishes wait until the old ones have no more cores, which keeps cores small."""
        level = max(self._wishes.values(), default=0) // 2
        while True:
            asked = [wish for wish, weight in self._wishes.items() if weight > level] if level else list(self._wishes)
            while (granted := (yield from self._solve(asked))) is None:
                pass
            if not granted:
                core = yield from self._shrunk(self.solver.get_core())
                self._postponed.append((core, self._move_weight(core, broken=1)))
                continue
            chosen = [literal - 1 for literal in self.solver.get_model()[: len(self._weights)] if literal > 0]
            if (weight := sum(self._weights[j] for j in chosen)) < self.upper:
                self.best, self.upper = chosen, weight
            postponed, self._postponed = self._postponed, []
            if not postponed:
                assert level or self.upper == self.lower, "a cover that breaks no wish weighs the lower bound"
                level //= 2
            for core, weight in postponed:
                yield from self._charge_the_rest(core, weight)

    def _solve(self, wishes: list[int]) -> Generator[None, None, bool | None]:
        yield
        self.solver.conf_budget(CONFLICTS)
        granted: bool | None = self.solver.solve_limited(wishes, expect_interrupt=True)  # else it takes over Ctrl-C
        self._calls += 1
        self.work = PROPAGATION * self.solver.accum_stats()["propagations"] + CALL * self._calls
        return granted

    def _shrunk(self, core: list[int]) -> Generator[None, None, list[int]]:
        """A core within a core. Asking in another order is cheap; trying to do without each wish pays only at times."""
        for backwards in False, True:
            if len(core) > 2 and (yield from self._solve(core[::-1] if backwards else sorted(core, key=abs))) is False:
                core = self.solver.get_core()
        for wish in sorted(core, key=abs) if self._minimises else ():
            rest = [other for other in core if other != wish]
            if 0 < len(rest) < len(core) and (yield from self._solve(rest)) is False:
                core = self.solver.get_core()
        return core

    def _move_weight(self, wishes: list[int], broken: int) -> int:
        """Every cover breaks so many of these wishes. Returns the weight that each has lost."""
        weight = min(map(self._wishes.__getitem__, wishes))
        for wish in wishes:
            self._wishes[wish] -= weight
            if not self._wishes[wish]:
                del self._wishes[wish]
        self.lower, self.work_at_gain = self.lower + broken * weight, self.work
        return weight

    def _charge_the_rest(self, core: list[int], weight: int) -> Generator[None, None, None]:
        for counter, most in (self._limits[wish] for wish in core if wish in self._limits):
            self._wish_at_most(counter, most + 1, weight)
        if len(core) == 1:
            self.solver.add_clause([-core[0]])
        counter, most = _Counter([-wish for wish in core]), 1
        # The new wish may be a core by itself.
        while (wish := self._wish_at_most(counter, most, weight)) and (yield from self._solve([wish])) is False:
            self._move_weight([wish], broken=1)
            self.solver.add_clause([-wish])
            most += 1

    def _wish_at_most(self, counter: _Counter, most: int, weight: int) -> int | None:
        if most == counter.size:
            return None
        counter.extend(most, self.solver, self._variables)
        wish = -counter.outputs[most]
        self._wishes[wish], self._limits[wish] = self._wishes.get(wish, 0) + weight, (counter, most)
        return wish

    def _pay_for_cliques(self, pairs: list[list[int]]) -> None:
        """If every two of some columns are a row, a cover lacks at most one. The new wish is that it does lack one."""
        near: dict[int, set[int]] = {}
        for a, b in pairs:
            near.setdefault(-a, set()).add(-b)
            near.setdefault(-b, set()).add(-a)
        for first in sorted(near, key=lambda wish: len(near[wish])):
            clique = [first]
            for wish in sorted(near[first], key=lambda wish: len(near[wish])):
                if wish in self._wishes and near[wish].issuperset(clique):
                    clique.append(wish)
            if first in self._wishes and len(clique) > 2:
                all_chosen = next(self._variables)
                self.solver.add_clause([all_chosen, *clique])
                self._wishes[-all_chosen] = self._move_weight(clique, broken=len(clique) - 1)
