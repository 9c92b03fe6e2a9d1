"""The no-clash teaching dimension (Kirkpatrick et al. 2019), by CP-SAT.

A teaching plan has no clash, so `rtd` is the first upper bound. To bring it down to `k`, the hypotheses at the head of
the plan keep their sets as far as those have at most `k` examples: each such set tells its hypothesis from all later
ones. Only the rest needs a teacher, and if it has none, neither has the class. A local search tries first. The model
has a variable for each hypothesis and example, and a clause for each pair: it begins with the closest pairs, and gains
those that clash.
"""

import logging
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.dimensions.clash_repair import repaired_teacher
from optteach.dimensions.recursive import recursive_dimension
from optteach.dimensions.witnesses import NoClashDimension, counted_class
from optteach.model.budget import Budget, Stopped
from optteach.model.instance import Instance

Codes: TypeAlias = NDArray[np.int32]
Flags: TypeAlias = NDArray[np.bool_]

CLOSEST = 32
"""How many pairs each hypothesis brings into the model at a time."""
MANY = 100

log = logging.getLogger("optteach")


def no_clash_dimension(instance: Instance, time_limit: Budget) -> NoClashDimension:
    """The measure `nctd`, with a teacher."""
    cls = counted_class(instance, "nctd")
    teacher = dict(recursive_dimension(instance, time_limit).plan)
    order = list(teacher)
    lower, upper, stopped = min(1, cls.size - 1), max(map(len, teacher.values())), None
    planned = [len(examples) for examples in teacher.values()]
    try:
        while lower < upper:
            time_limit.check()
            rest = order[next(i for i, size in enumerate(planned) if size >= upper) :]
            codes = cls.codes[[cls.index(name) for name in rest]]
            lower = max(lower, counting_bound(codes, time_limit))
            shown = None if lower == upper else _teacher(codes, upper - 1, time_limit)
            if shown is None:
                lower = upper
            else:
                for name, flags in zip(rest, shown, strict=True):
                    teacher[name] = tuple(cls.examples[j] for j in np.flatnonzero(flags).tolist())
                upper = max(map(len, teacher.values()))
    except Stopped as stop:
        stopped = str(stop)
    teacher = {name: teacher[name] for name in cls.hypotheses}
    return NoClashDimension(
        measure="nctd", lower=lower, upper=upper, stopped=stopped, instance=instance, teacher=teacher
    )


def counting_bound(codes: Codes, budget: Budget) -> int:
    """Two bounds by counting, which a SAT solver would take very long to find.

    Of the hypotheses that differ from each other on one example only, all but one must be shown it. And sets may be
    filled up to the same size, after which no two hypotheses can have the same set with the same labels.
    """
    count, needed = len(codes), 0
    for row in range(count):
        budget.check()
        differs = codes[:row] != codes[row]
        needed += int(differs[differs.sum(axis=1) == 1].any(axis=0).sum())
    samples = [1] + [0] * count.bit_length()
    for column in codes.T:
        budget.check()
        labels = len(np.unique(column))
        if labels > 1:
            samples = [1] + [samples[k] + labels * samples[k - 1] for k in range(1, len(samples))]
    return max(-(-needed // count), next(k for k, number in enumerate(samples) if number >= count))


def _teacher(codes: Codes, size: int, budget: Budget) -> Flags | None:
    """For each row, at most `size` examples such that no two rows clash; None if there are no such sets."""
    sets = repaired_teacher(codes, size, budget)
    if sets is None:
        if len(codes) > MANY:
            log.info("nctd is at most %d; whether %d will do may take long. Ctrl-C gives the bounds.", size + 1, size)
        return modelled_teacher(codes, size, budget)
    shown = np.zeros(codes.shape, np.bool_)
    np.put_along_axis(shown, sets, True, axis=1)
    return shown


def modelled_teacher(codes: Codes, size: int, budget: Budget) -> Flags | None:
    """The same by CP-SAT. Adding an example makes no clash, so the sets are full."""
    from ortools.sat.python import cp_model

    from optteach.cover.cp_sat import satisfy

    count, width = codes.shape
    model = cp_model.CpModel()
    for _ in range(count):
        budget.check()
        model.add(cp_model.LinearExpr.sum([model.new_bool_var("") for _ in range(width)]) == size)
    shown = np.zeros(codes.shape, np.bool_)
    while True:
        clauses = len(model.proto.constraints)
        for row, other in _clashes(codes, shown, budget):
            differing = np.flatnonzero(codes[row] != codes[other])
            literals = np.concatenate([differing + row * width, differing + other * width])
            model.proto.constraints.add().bool_or.literals.extend(literals.tolist())
        if len(model.proto.constraints) == clauses:
            return shown
        solution = satisfy(model, budget)
        if solution is None:
            return None
        shown = np.array(solution, np.bool_).reshape(codes.shape)


def _clashes(codes: Codes, shown: Flags, budget: Budget) -> Iterator[tuple[int, int]]:
    """For each row, the closest earlier rows with which it clashes."""
    for row in range(len(codes)):
        budget.check()
        differs = codes[:row] != codes[row]
        clashing = np.flatnonzero(~(differs & (shown[:row] | shown[row])).any(axis=1))
        for other in clashing[np.argsort(differs[clashing].sum(axis=1), kind="stable")[:CLOSEST]].tolist():
            yield row, other
