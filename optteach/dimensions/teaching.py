"""Teaching dimensions: the largest, smallest and mean size of a teaching set over all targets.

The table is packed once. A first pass gives every target a little work, which solves most targets of real tables and
bounds the others. Those are then solved in small batches, so that all workers stay busy.
"""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np

from optteach.cover.problem import Integers, plain
from optteach.cover.rows import NO_COVER
from optteach.cover.solve import first_work
from optteach.cover.watch import why_open
from optteach.dimensions.executors import spreading, worker_count
from optteach.model.bits import to_mask
from optteach.model.budget import Budget, Progress, TimeLimit, within
from optteach.model.engines import check_engine
from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import Instance, as_instance
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.model.result import Dimension, Number, by_text, texts
from optteach.sets.table import Table, Taught
from optteach.sets.teaching import ranks_of

log = logging.getLogger("optteach")

MEASURES = ("td", "td-min", "td-mean", "pbtd-given")
GLANCE = 40
"""The work that the first pass gives each target, for each row of the table."""
SMALL = 100_000
"""Up to this many pairs of hypotheses, the first pass takes less time than starting workers."""
MAX_RIVALS = 20
"""How many rivals are named for each target that cannot be taught."""


@dataclass(frozen=True, kw_only=True)
class TeachingDimension(Dimension):
    """`td`, `td-min`, `td-mean` or `pbtd-given`, with what was found for each distinct hypothesis."""

    sizes: Mapping[Name, int | None] = field(repr=False)
    """The size of each smallest teaching set; None where there is none, or none was proved smallest."""
    sets: Mapping[Name, tuple[Name, ...] | None] = field(repr=False)
    """The best set found for each target."""
    unproved: Mapping[Name, tuple[int, int | None]] = field(repr=False)
    """The bounds of the targets that were not solved in time."""
    unteachable: Mapping[Name, tuple[Name, ...]] = field(repr=False)
    """The targets that cannot be taught, each with some of the rivals in its way."""
    sizes_stopped: str | None = field(repr=False)
    """Why some targets are unproved, which they can be even if the measure is settled."""

    def as_measure(self, measure: str) -> "TeachingDimension":
        """Another summary of the same sizes."""
        lower, upper = _summary(measure, self.sizes, self.unproved)
        return replace(self, measure=measure, lower=lower, upper=upper, stopped=self.sizes_stopped)

    def to_dict(self) -> dict[str, Any]:
        data = super().to_dict() | {"sizes": by_text(self.sizes)}
        if self.unproved:
            data["unproved"] = by_text({h: {"lower": low, "upper": high} for h, (low, high) in self.unproved.items()})
        if self.unteachable:
            data["unteachable"] = by_text({h: texts(rivals) for h, rivals in self.unteachable.items()})
        return data


def teaching_dimension(
    source: Any,
    measure: str = "td",
    *,
    preference: "Preference | None" = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> TeachingDimension:
    """Solve every target. Only `pbtd-given` uses the preference, which must be global. Costs play no part."""
    if measure not in MEASURES:
        raise unknown_name("teaching dimension", measure, MEASURES)
    check_engine(engine)
    count = worker_count(workers)
    instance = as_instance(source, preference=preference)
    ranks = ranks_of(instance) if measure == "pbtd-given" else None
    if measure == "pbtd-given" and ranks is None:
        raise InputError("pbtd-given needs a global preference: one value for each hypothesis")
    if instance.costs and set(instance.costs) != {1}:
        log.info("%s counts examples, so their costs play no part.", measure)

    def body(budget: Budget) -> TeachingDimension:
        table = Table.of(instance.cls.listed()).indexed(instance.cls.listed().codes)
        taught = _teach_all(table, ranks, budget, engine, count, executor, progress)
        return _result(instance, measure, table, ranks, taught, budget)

    return within(time_limit, body)


def _teach_all(
    table: Table,
    ranks: Integers | None,
    budget: Budget,
    engine: str,
    workers: int,
    executor: Executor | None,
    progress: Progress | None,
) -> Taught:
    taught = Taught.nothing(table.size, table.words)
    glance = partial(table.attempt, work=min(GLANCE * (table.size + 2000), first_work(engine)), ranks=ranks)
    finish = partial(table.teach, engine=engine, ranks=ranks)

    def record(targets: Integers, answer: Taught) -> None:
        taught.merge(targets, answer)
        if progress:
            progress(int(np.count_nonzero(taught.lower == taught.upper)), table.size)

    pairs = table.size**2 * table.words
    passes = [(glance, min(16, 1 + pairs // (4 * SMALL))), (finish, 128)]
    if pairs <= SMALL:
        record(np.arange(table.size), glance(np.arange(table.size), budget))
        if (taught.lower == taught.upper).all():
            return taught
        del passes[0]
    with spreading(budget, workers, executor) as spread:
        for task, each in passes:
            targets = np.flatnonzero(taught.lower < taught.upper)
            for batch, answer in spread.run(partial(task, budget=spread.budget), targets, each):
                record(batch, answer)
    return taught


def _result(
    instance: Instance, measure: str, table: Table, ranks: Integers | None, taught: Taught, budget: Budget
) -> TeachingDimension:
    cls = instance.cls.listed()
    sizes: dict[Name, int | None] = {}
    sets: dict[Name, tuple[Name, ...] | None] = {}
    unproved, unteachable, examples_in = {}, {}, cache(instance.examples_in)
    for i, (name, (lower, upper)) in enumerate(zip(cls.hypotheses, taught.bounds.tolist(), strict=True)):
        sizes[name] = lower if lower == upper != NO_COVER else None
        sets[name] = None if upper == NO_COVER else examples_in(to_mask(taught.sets[i]))
        if lower == NO_COVER:
            rivals = [] if budget.stopped else table.inseparable(i, ranks)[:MAX_RIVALS]
            unteachable[name] = tuple(cls.hypotheses[rival] for rival in rivals)
        elif lower < upper:
            unproved[name] = lower, None if upper == NO_COVER else upper
    lower, upper = _summary(measure, sizes, unproved)
    stopped = why_open(budget) if unproved else None
    return TeachingDimension(
        measure=measure,
        lower=lower,
        upper=upper,
        stopped=stopped,
        instance=instance,
        sizes=sizes,
        sets=sets,
        unproved=unproved,
        unteachable=unteachable,
        sizes_stopped=stopped,
    )


def _summary(
    measure: str, sizes: Mapping[Name, int | None], unproved: Mapping[Name, tuple[int, int | None]]
) -> tuple[Number | None, Number | None]:
    """Bounds on a measure. A target that cannot be taught counts as infinite, which only the minimum survives."""
    proved = [size for size in sizes.values() if size is not None]
    lowers = proved + [lower for lower, _ in unproved.values()]
    uppers = proved + [upper for _, upper in unproved.values() if upper is not None]
    if measure == "td-min":
        return min(lowers, default=None), min(uppers, default=None)
    if len(lowers) < len(sizes):
        return None, None
    combine: Callable[[list[int]], Number] = _mean if measure == "td-mean" else max
    return combine(lowers), combine(uppers) if len(uppers) == len(sizes) else None


def _mean(sizes: list[int]) -> Number:
    return plain(Fraction(sum(sizes), len(sizes)))
