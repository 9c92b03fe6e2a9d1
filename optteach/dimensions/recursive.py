"""The recursive teaching dimension (Zilles et al. 2011), and the best global preference (Gao et al. 2016).

Removing rivals never makes a hypothesis harder to teach. So hypotheses may be removed in any order, as soon as `k`
examples teach them among those left, and `k` rises only when none is left to remove. Those left then are a *core*:
each needs more than `k` examples within it, so whichever of them any plan teaches first needs that many too. Read
backwards, the plan is a preference that needs the same sets, and no preference does better on the core.

Rounds share their work. A round only asks whether `k` examples do, a set that was found stays valid, and after a few
removals their nearest neighbours are tried before everything else is tried again. The targets of a round are
independent tasks.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from optteach.cover.problem import Integers
from optteach.cover.solve import first_work
from optteach.cover.watch import why_open
from optteach.dimensions.executors import Spread, spreading
from optteach.dimensions.witnesses import RecursiveDimension, counted_class
from optteach.model.bits import pack, to_mask
from optteach.model.budget import Budget, Progress
from optteach.model.instance import Instance
from optteach.sets.table import Table, Taught

NEIGHBOURS = 4
FEW = 32
"""Neighbours are tried first when those left outnumber those just removed by this factor."""
SMALL = 1_000_000
"""Up to this many words of rivals, a round begins without the workers, and gives each target the work `GLANCE`."""
GLANCE = 100_000


def recursive_dimension(
    instance: Instance,
    time_limit: Budget,
    measure: str = "rtd",
    engine: str = "auto",
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> RecursiveDimension:
    """The measure `rtd` or `pbtd`, with a plan and a core."""
    cls = counted_class(instance, measure)
    table = Table.of(cls).indexed(cls.codes)
    sets = np.tile(pack(np.ones(table.examples, np.bool_)), (cls.size, 1))
    sizes = np.full(cls.size, table.examples)
    gone = np.zeros(cls.size, np.int64)
    core = left = targets = np.arange(cls.size)
    order: list[int] = []
    lower = min(1, cls.size - 1)
    with spreading(time_limit, workers, executor) as spread:
        while len(left) and not time_limit.stopped:
            taught = _round(table, targets, gone, lower, engine, spread)
            better = taught.upper < sizes[targets]
            sets[targets[better]], sizes[targets[better]] = taught.sets[better], taught.upper[better]
            if len(targets) == len(left) and taught.upper.min() > lower:
                if taught.lower.min() <= lower:  # the round was cut short
                    break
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
        stopped=why_open(time_limit),
        instance=instance,
        plan=plan,
        core=tuple(cls.hypotheses[i] for i in core.tolist()),
    )


def _round(table: Table, targets: Integers, gone: Integers, size: int, engine: str, spread: Spread) -> Taught:
    """Bounds that say, for each target, whether `size` examples tell it from all that are not gone."""
    question: dict[str, Any] = {"ranks": gone.copy(), "at_most": size, "enough": size}
    if len(targets) * table.size * table.words <= SMALL:
        taught = table.attempt(targets, spread.budget, min(GLANCE, first_work(engine)), **question)
    else:
        taught = Taught.nothing(len(targets), table.words)
    undecided = targets[(taught.lower <= size) & (size < taught.upper)]
    teach = partial(table.teach, budget=spread.budget, engine=engine, **question)
    for batch, answer in spread.run(teach, undecided, each=4):
        taught.merge(np.searchsorted(targets, batch), answer)
    return taught


def _neighbours(table: Table, removed: Integers, left: Integers, budget: Budget) -> Iterator[Integers]:
    for row in removed.tolist():
        if not budget.stopped:
            distances = np.bitwise_count(table.rival_rows(row, None)[left - (left > row)]).sum(axis=1)
            yield left[np.argpartition(distances, NEIGHBOURS)[:NEIGHBOURS]]
