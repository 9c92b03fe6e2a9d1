"""The recursive teaching dimension (Zilles et al. 2011), and the best global preference (Gao et al. 2016).

Removing rivals never makes a hypothesis harder to teach. So hypotheses may be removed in any order, as soon as `k`
examples teach them among those left, and `k` rises only when none is left to remove. Those left then are a *core*:
each needs more than `k` examples within it, so whichever of them any plan teaches first needs that many too. Read
backwards, the plan is a preference that needs the same sets, and no preference does better on the core.

Rounds share their work. A round only asks whether `k` examples do, a set that was found stays valid, and after a few
removals their nearest neighbours are tried before everything else is tried again. The targets of a round are
independent tasks. A symmetry maps those left to themselves if rows are removed by whole orbits, so one row of each
orbit is solved for all.

All this holds for allowed examples too. Under `positive`, a hypothesis that lies within no other that is left can
always be taught.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from optteach.cover.problem import Integers
from optteach.cover.rows import NO_COVER
from optteach.cover.solve import first_work
from optteach.dimensions.allowed import listed_columns, lookalikes, named_sets, unpacked, usable_cells
from optteach.dimensions.executors import Spread, spreading
from optteach.dimensions.splitting import split
from optteach.dimensions.symmetry import Flags, Orbits, symmetries
from optteach.dimensions.witnesses import RecursiveDimension, counted_class
from optteach.model.bits import pack
from optteach.model.budget import Budget, Progress, why_open
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.sets.packed import PackedClass, Taught

SAMPLE = 12
QUICK_ROWS, QUICK_ROUNDS, QUICK_WORK = 128, 4, 20_000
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
    cls, usable = counted_class(instance, measure), usable_cells(instance)
    if pair := lookalikes(instance):
        return RecursiveDimension(measure=measure, lower=None, upper=None, instance=instance, plan={}, core=pair)
    whole = PackedClass.of(cls)
    table = (whole if usable is None else whole.allowing(usable)).indexed(cls.codes)
    pairs = cls.size**2 * table.words
    is_quick = 4 * pairs <= SMALL or np.ptp(sample_bounds(table, time_limit)) == 0  # one round is likely to do
    orbits = Orbits(symmetries(cls.codes, time_limit, usable, work=0 if is_quick else 4 * pairs), cls.size)
    sets, sizes = np.zeros((cls.size, table.words), np.uint64), np.full(cls.size, NO_COVER)
    turn, turns = np.zeros(cls.size, np.int64), count(1)  # when each head was removed; 0 while it is left
    core = left = targets = orbits.heads
    lower = min(1, cls.size - 1)
    with spreading(time_limit, workers, executor) as spread:
        while len(left) and not time_limit.stopped:
            taught = _round(table, targets, np.sign(turn)[orbits.head_of], lower, engine, spread)
            better = taught.upper < sizes[targets]
            sets[targets[better]], sizes[targets[better]] = taught.sets[better], taught.upper[better]
            if len(targets) == len(left) and taught.upper.min() > lower:
                if taught.lower.min() <= lower:  # the round was cut short
                    break
                lower, core = int(taught.lower.min()), left
            removed = left[sizes[left] <= lower]
            turn[removed] = next(turns)
            targets = left = left[sizes[left] > lower]
            if 0 < FEW * len(removed) < len(left):
                near = _neighbours(whole, removed, np.flatnonzero(turn[orbits.head_of] == 0), time_limit)
                targets = np.unique(orbits.head_of[np.concatenate([left[:0], *near])])
            if progress:
                progress(int(np.count_nonzero(turn[orbits.head_of])), cls.size)
    flags, turn, sizes = orbits.carry(unpacked(sets, table.examples)), turn[orbits.head_of], sizes[orbits.head_of]
    order = np.argsort(turn, kind="stable")
    rest, order = np.split(order, [np.count_nonzero(turn == 0)])
    core = np.flatnonzero(np.isin(orbits.head_of, core))
    if len(rest):
        lower, core = max((lower, core), _quick_core(cls, whole, rest, usable), key=lambda bound: bound[0])
        places, quick = _quick_plan(instance, rest, usable)
        shorter = np.bitwise_count(pack(quick)).sum(axis=1) < sizes[rest]
        flags[rest[shorter]], order = quick[shorter], np.concatenate([order, rest[places]])
    named = named_sets(cls, flags[order])
    return RecursiveDimension(
        measure=measure,
        lower=lower,
        upper=max(map(len, named)),
        stopped=why_open(time_limit),
        instance=instance,
        plan=dict(zip((cls.hypotheses[i] for i in order.tolist()), named, strict=True)),
        core=tuple(cls.hypotheses[i] for i in core.tolist()),
    )


def sample_bounds(table: PackedClass, budget: Budget, ranks: Integers | None = None) -> Integers:
    """The bounds that a few targets get without search. They show whether looking for symmetries could pay."""
    return table.glance(np.linspace(0, table.size - 1, SAMPLE).astype(np.int64), budget, 0, ranks).bounds


def _quick_core(cls: HypothesisClass, whole: PackedClass, rows: Integers, usable: Flags | None) -> tuple[int, Integers]:
    """A lower bound and its core, from a few rounds on some rows that a stop has left and that lie close together."""
    distances = np.bitwise_count(whole.differences(int(rows[len(rows) // 2]))[rows]).sum(axis=1)
    rows = np.sort(rows[np.argsort(distances, kind="stable")[:QUICK_ROWS]])
    table = PackedClass(HypothesisClass(cls.codes[rows]))
    table = table if usable is None else table.allowing(usable[rows])
    lower, core, gone = 0, rows, np.zeros(len(rows), np.int64)
    for _ in range(QUICK_ROUNDS):
        if len(left := np.flatnonzero(gone == 0)):
            needs = table.glance(left, Budget(), QUICK_WORK, gone).lower
            if needs.min() > lower:
                lower, core = int(needs.min()), rows[left]
            gone[left[needs <= lower]] = 1
    return lower, core


def _quick_plan(instance: Instance, rows: Integers, usable: Flags | None) -> tuple[Integers, Flags]:
    """An order and sets for the rows that a stop has left. Under `positive`, the part with the label 1 is first."""
    splits = split(instance.cls.listed().codes[rows], np.flatnonzero(listed_columns(instance)))
    sets = splits.asked & usable[rows] if usable is not None and isinstance(instance.allowed, str) else splits.lesser
    return splits.plan(sets), sets


def _round(table: PackedClass, targets: Integers, gone: Integers, size: int, engine: str, spread: Spread) -> Taught:
    """Bounds that say, for each target, whether `size` examples tell it from all that are not gone."""
    question: dict[str, Any] = {"ranks": gone, "at_most": size, "enough": size}
    if len(targets) * table.size * table.words <= SMALL:
        taught = table.glance(targets, spread.budget, min(GLANCE, first_work(engine)), **question)
    else:
        taught = Taught.nothing(len(targets), table.words)
    undecided = targets[(taught.lower <= size) & (size < taught.upper)]
    teach = partial(table.teach, budget=spread.budget, engine=engine, **question)
    for batch, answer in spread.run(teach, undecided, each=4):
        taught.merge(np.searchsorted(targets, batch), answer)
    return taught


def _neighbours(table: PackedClass, removed: Integers, left: Integers, budget: Budget) -> Iterator[Integers]:
    for row in removed.tolist():
        if not budget.stopped:
            distances = np.bitwise_count(table.differences(row)[left]).sum(axis=1)
            yield left[np.argpartition(distances, NEIGHBOURS)[:NEIGHBOURS]]
