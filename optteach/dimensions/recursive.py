"""The recursive teaching dimension (Zilles et al. 2011), and the best global preference (Gao et al. 2016).

Removing rivals never makes a hypothesis harder to teach. So hypotheses may be removed in any order, as soon as `k`
examples teach them among those left, and `k` rises only when none is left to remove. Those left then are a *core*:
each needs more than `k` examples within it, so whichever of them any plan teaches first needs that many too. Read
backwards, the plan is a preference that needs the same sets, and no preference does better on the core.

Rounds share their work. A round only asks whether `k` examples do, a set that was found stays valid, and after a few
removals their nearest neighbours are tried before everything else is tried again.
"""

from collections.abc import Iterator

import numpy as np

from optteach.cover.problem import Integers
from optteach.cover.table import Table
from optteach.dimensions.witnesses import RecursiveDimension, counted_class
from optteach.model.bits import pack, to_mask
from optteach.model.budget import Budget, Progress
from optteach.model.instance import Instance

NEIGHBOURS = 4
FEW = 32
"""Neighbours are tried first when those left outnumber those just removed by this factor."""


def recursive_dimension(
    instance: Instance, time_limit: Budget, measure: str = "rtd", engine: str = "auto", progress: Progress | None = None
) -> RecursiveDimension:
    """The measure `rtd` or `pbtd`, with a plan and a core."""
    cls = counted_class(instance, measure)
    table = Table.of(cls)
    sets = np.tile(pack(np.ones(table.examples, np.bool_)), (cls.size, 1))
    sizes = np.full(cls.size, table.examples)
    gone = np.zeros(cls.size, np.int64)
    core = left = targets = np.arange(cls.size)
    order: list[int] = []
    lower = min(1, cls.size - 1)
    while len(left) and not time_limit.stopped:
        taught = table.teach(targets, time_limit, engine, gone, at_most=lower, enough=lower)
        better = taught.upper < sizes[targets]
        sets[targets[better]], sizes[targets[better]] = taught.sets[better], taught.upper[better]
        if len(targets) == len(left) and taught.lower.min() > lower:
            lower, core = int(taught.lower.min()), left
        removed = left[sizes[left] <= lower]
        gone[removed] = 1
        order += removed.tolist()
        targets = left = left[sizes[left] > lower]
        if 0 < FEW * len(removed) < len(left):
            targets = np.unique(np.concatenate([left[:0], *_neighbours(table, removed, left, time_limit)]))
        if progress:
            progress(len(order), cls.size)
    plan = dict.fromkeys((cls.hypotheses[i] for i in order + left.tolist()), cls.examples)
    for i in np.flatnonzero(sizes < table.examples).tolist():
        plan[cls.hypotheses[i]] = instance.examples_in(to_mask(sets[i]))
    return RecursiveDimension(
        measure=measure,
        lower=lower,
        upper=int(sizes.max()),
        stopped=time_limit.stopped,
        instance=instance,
        plan=plan,
        core=tuple(cls.hypotheses[i] for i in core.tolist()),
    )


def _neighbours(table: Table, removed: Integers, left: Integers, budget: Budget) -> Iterator[Integers]:
    for row in removed.tolist():
        if not budget.stopped:
            distances = np.bitwise_count(table.rival_rows(row, None)[left - (left > row)]).sum(axis=1)
            yield left[np.argpartition(distances, NEIGHBOURS)[:NEIGHBOURS]]
