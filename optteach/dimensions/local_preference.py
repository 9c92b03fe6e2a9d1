"""The best local preference, `pbtd-local`: the fewest rounds in which some sticky learner can be taught anything.

Ties never help the teacher, so each hypothesis gets a strict order, with itself first. The first preference is the
best global one, made sticky. The learner then only ever moves to hypotheses that it likes at least as much as the
target, which the target's set in the plan rules out, and one more example rules out the start.

Better preferences come from a local search or a formula, and the game solver confirms each. Lower bounds come from
counting and from the formula.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import product
from math import comb

import numpy as np

from optteach.dimensions.allowed import listed_columns, usable_cells
from optteach.dimensions.local_formula import PreferenceFormula
from optteach.dimensions.local_search import annealed_orders
from optteach.dimensions.measures import dimension
from optteach.dimensions.recursive import recursive_dimension
from optteach.dimensions.sat import MAX_CLAUSES, Formula, Solver, TooLarge
from optteach.dimensions.symmetry import Codes, Flags, Numbers, symmetries
from optteach.dimensions.witnesses import LocalPreferenceDimension, counted_class
from optteach.model.budget import Budget, Stopped
from optteach.model.errors import InputError
from optteach.model.instance import Instance

MAX_HYPOTHESES = 2048
WORK, CONFLICTS = 3_000_000, 1000
"""What the local search and the formula get in their first turn. Each turn has twice as much as the last."""
WORK_PER_CLAUSE = 300
LAST_TURN = 11
"""Without a formula, nothing could end the search, so it is given up after this turn."""


@cache
def most_reached(examples: int, labels: int, rounds: int) -> int:
    """At most how many other hypotheses a sticky learner can be led to, with this many examples not yet shown.

    It first moves after some `j` examples that it agrees with, in any order, and one that it does not. Its first
    choice, which differs from it on some `a` examples, is where all such histories end that avoid those `a` until the
    last. They count once.
    """
    if min(examples, rounds) == 0:
        return 0
    agreeing = range(min(rounds, examples))
    histories = sum(
        comb(examples, j) * (examples - j) * (labels - 1) * (1 + most_reached(examples - j - 1, labels, rounds - j - 1))
        for j in agreeing
    )
    to_first_choice = min(a * sum(comb(examples - a, j) for j in agreeing) for a in range(1, examples + 1))
    return histories - (to_first_choice - 1)


def local_dimension(instance: Instance, time_limit: Budget) -> LocalPreferenceDimension:
    """The measure `pbtd-local`, from the instance's starts, with a preference. The instance's own plays no part."""
    cls = counted_class(instance, "pbtd-local")
    if cls.size > MAX_HYPOTHESES:
        raise InputError(f"pbtd-local takes up to {MAX_HYPOTHESES:,} hypotheses, and the class has {cls.size:,}")
    codes, usable, starts = _problem(instance)
    search = _Search(instance.replace(preference=None, costs=None, hide_start=False), time_limit)
    stopped = None
    try:
        search.run(codes, usable, starts)
    except Stopped as stop:
        stopped = str(stop)
    return replace(search.result(stopped), instance=instance)


def lower_bound_formula(result: LocalPreferenceDimension, budget: Budget) -> Formula:
    """The formula for a preference with fewer than `lower` rounds, which has no solution."""
    codes, usable, starts = _problem(result.instance)
    rounds = codes.shape[1] if result.lower is None else int(result.lower) - 1
    return PreferenceFormula(codes, usable, starts, rounds, budget)


def _problem(instance: Instance) -> tuple[Codes, Flags, Numbers]:
    """The codes and usable cells of the examples that are allowed and not constant, and the starts as rows."""
    cls, usable = instance.cls.listed(), usable_cells(instance)
    useful = (cls.codes != cls.codes[0]).any(axis=0) & listed_columns(instance)
    usable = np.ones(cls.codes.shape, np.bool_) if usable is None else usable
    return cls.codes[:, useful], usable[:, useful], np.array(list(map(cls.index, instance.possible_starts)))


class _Search:
    def __init__(self, instance: Instance, budget: Budget) -> None:
        self._instance, self._budget = instance, budget
        self._lower, self._reason, self._ranks = 0, "counting", np.zeros((0, 0), np.int64)
        self._upper = self._never = len(instance.cls.examples) + 1
        """A repeated example leaves a sticky learner where it is, so a game as long as this cannot be won."""

    def result(self, stopped: str | None) -> LocalPreferenceDimension:
        found = self._upper < self._never
        return LocalPreferenceDimension(
            measure="pbtd-local",
            lower=self._lower if self._lower < self._never else None,
            upper=self._upper if found else None,
            stopped=stopped,
            instance=self._instance,
            preference=self._ranks.tolist() if found else None,
            reason=self._reason,
        )

    def run(self, codes: Codes, usable: Flags, starts: Numbers) -> None:
        (size, width), budget, labels = codes.shape, self._budget, int(codes.max(initial=0)) + 1
        self._upper = self._never = width + 1
        self._lower = next((k for k in range(width + 1) if 1 + most_reached(width, labels, k) >= size), self._never)
        if self._instance.allowed is not None:
            for start in starts.tolist():
                budget.check()
                if np.count_nonzero(~(usable & (codes != codes[start])).any(axis=1)) > 1:
                    self._lower, self._reason = self._never, "start"
                    return
        self._begin_with_plan(width)
        is_start = np.isin(np.arange(size), starts).astype(np.int64)
        flips = symmetries(codes, budget, usable, is_start, fixed_columns=True) if labels == 2 else []
        decisions, turn = self._decide(codes, usable, starts), 0
        while self._lower < self._upper:
            for rounds, group in product(range(self._lower, self._upper), [flips, []] if flips else [[]]):
                if rounds < self._upper:
                    self._confirm(annealed_orders(codes, usable, starts, rounds, group, WORK << turn, budget), rounds)
            # The formula joins in once the local search has had about the time that building it takes.
            joined = WORK << turn >= WORK_PER_CLAUSE * min(size**4 // 3, MAX_CLAUSES)
            if joined and self._lower < self._upper and not next(decisions, False) and turn >= LAST_TURN:
                raise TooLarge
            turn += 1

    def _decide(self, codes: Codes, usable: Flags, starts: Numbers) -> Iterator[bool]:
        """Work on the formula for the lower bound, one ever longer turn at a time. It ends if that is too large."""
        conflicts = CONFLICTS
        with suppress(TooLarge):
            while True:
                formula = PreferenceFormula(codes, usable, starts, self._lower, self._budget)
                solver = Solver(formula)
                while (verdict := solver.solve(conflicts)) is None:
                    conflicts *= 2
                    yield True
                if verdict:
                    self._confirm(formula.orders(solver.values()), self._lower)
                else:
                    self._lower, self._reason = self._lower + 1, "formula"
                yield True

    def _begin_with_plan(self, width: int) -> None:
        plan = recursive_dimension(self._instance, self._budget)
        if plan.upper is not None:
            hypotheses, preference = self._instance.cls.listed().hypotheses, plan.preference
            ranks = np.tile([preference[h] for h in hypotheses], (len(hypotheses), 1))
            self._ranks = (ranks + (ranks < ranks.diagonal()[:, None])) * ~np.eye(len(ranks), dtype=np.bool_)
            self._upper = min(int(plan.upper) + 1, width)

    def _confirm(self, orders: Numbers | None, rounds: int) -> None:
        """Take a preference that was found, at the value that the game solver gives it."""
        if orders is not None:
            ranks = np.argsort(orders, axis=1)
            game = dimension(
                self._instance, "adaptive", preference=ranks, start=self._instance.start, time_limit=self._budget
            )
            if game.stopped:
                raise Stopped(game.stopped)
            if game.value is None or not self._lower <= game.value <= rounds:
                raise AssertionError(f"the game solver gives {game.value} rounds to a preference found for {rounds}")
            self._ranks, self._upper = ranks, int(game.value)
