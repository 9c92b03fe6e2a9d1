"""The no-clash teaching dimension (Kirkpatrick et al. 2019).

A teaching plan has no clash, so `rtd` is the first upper bound. To bring it down to `k`, the hypotheses at the head of
the plan keep their sets as far as those have at most `k` examples: each such set tells its hypothesis from all later
ones. Only the rest needs a teacher, and if it has none, neither has the class. A local search, a search for symmetric
teachers and the full formula take ever longer turns. Only counting and the full formula can show that there is none.
"""

import logging
from itertools import count, islice
from typing import Any

import numpy as np

from optteach.dimensions.allowed import named_sets, usable_cells
from optteach.dimensions.clash_bounds import Cells, counting_bound, overweight
from optteach.dimensions.clash_formula import ClashFormula, symmetric_teachers
from optteach.dimensions.clash_repair import repaired_teachers
from optteach.dimensions.recursive import recursive_dimension
from optteach.dimensions.sat import Formula, TooLarge
from optteach.dimensions.symmetry import Codes, Flags, symmetries
from optteach.dimensions.witnesses import NoClashDimension, WeightedCell, counted_class
from optteach.model.budget import Budget, Stopped
from optteach.model.instance import Instance

CONFLICTS = 2000
GROUPS = 16
"""What the full formula and the symmetric teachers get in their first turn."""
LONG = 4
"""From this turn on, the user is told to expect a long wait, and a class too large for the formula is given up."""

log = logging.getLogger("optteach")


def no_clash_dimension(instance: Instance, time_limit: Budget, engine: str = "auto") -> NoClashDimension:
    """The measure `nctd`, with a teacher. `engine` finds the first plan."""
    cls = counted_class(instance, "nctd")
    first = recursive_dimension(instance, time_limit, engine=engine)
    if first.upper is None:
        return NoClashDimension(measure="nctd", lower=None, upper=None, instance=instance, teacher={}, core=first.core)
    teacher, usable = dict(first.plan), _usable(instance)
    order, planned = list(teacher), [len(examples) for examples in teacher.values()]
    lower, upper, stopped = min(1, cls.size - 1), max(planned), None
    why: dict[str, Any] = {"core": cls.hypotheses}
    try:
        while lower < upper:
            rest = tuple(order[next(i for i, size in enumerate(planned) if size >= upper) :])
            rows = np.fromiter(map(cls.index, rest), np.int64)
            counted, reason = counting_bound(cls.codes[rows], time_limit)
            if counted > lower:
                lower, why = counted, {"core": rest, "reason": reason}
            if lower == upper:
                break
            time_limit.check()
            found = find_teacher(cls.codes[rows], usable[rows], upper - 1, time_limit)
            if isinstance(found, np.ndarray):
                teacher.update(zip(rest, named_sets(cls, found), strict=True))
                upper = max(map(len, teacher.values()))
            else:
                cells = tuple(
                    WeightedCell(rest[row], instance.examples_in(mask), w) for (row, mask), w in found.items()
                )
                lower, why = upper, {"core": rest, "reason": "weights" if cells else "formula", "cells": cells}
    except Stopped as stop:
        stopped = str(stop)
    teacher = {name: teacher[name] for name in cls.hypotheses}
    return NoClashDimension(
        measure="nctd", lower=lower, upper=upper, stopped=stopped, instance=instance, teacher=teacher, **why
    )


def find_teacher(codes: Codes, usable: Flags, size: int, budget: Budget) -> Flags | Cells:
    """At most `size` examples for each row, with no clash. If there are none: the weights that show it, if any do."""
    repairs = repaired_teachers(codes, usable, size, budget)
    if (teacher := next(repairs)) is not None:
        return teacher
    generators = [g for g in symmetries(codes, budget, usable) if (g.rows != np.arange(len(codes))).any()]
    symmetric = symmetric_teachers(codes, usable, size, generators, budget)
    full = None
    for turn in count():
        if turn == LONG:
            log.info("nctd is at most %d; whether %d will do may take long. Ctrl-C gives the bounds.", size + 1, size)
        try:
            for teacher in islice(symmetric, GROUPS << turn if generators else 0):
                if teacher is not None:
                    return teacher
            full = full or ClashFormula(codes, usable, size, budget)
            if (verdict := full.solve(CONFLICTS << turn)) is not None:
                return {} if isinstance(verdict, bool) else verdict
        except TooLarge:
            if turn >= LONG:
                raise
        if turn == 0 and (cells := overweight(codes, usable, size, generators, budget)):
            return cells
        if (teacher := next(repairs)) is not None:
            return teacher
    raise AssertionError("the turns have no end")


def lower_bound_formula(result: NoClashDimension, budget: Budget) -> Formula:
    """The formula for a teacher of the core with fewer than `lower` examples, which has no solution."""
    cls = result.instance.cls.listed()
    rows = list(map(cls.index, result.core))
    size = len(cls.examples) if result.lower is None else int(result.lower) - 1
    return ClashFormula(cls.codes[rows], _usable(result.instance)[rows], size, budget).whole()


def _usable(instance: Instance) -> Flags:
    usable = usable_cells(instance)
    return np.broadcast_to(True, instance.cls.listed().codes.shape) if usable is None else usable
