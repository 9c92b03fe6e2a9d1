"""Teaching dimensions: the largest, smallest and mean size of a teaching set over all targets.

The table is packed once. A first pass gives every target a little work, which solves most targets of real tables and
bounds the others. Those are then solved in small batches, so that all workers stay busy. In a large or hard class, one
target of each orbit under the symmetries is solved for all.
"""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from optteach.cover.problem import Integers, plain
from optteach.cover.rows import NO_COVER
from optteach.cover.solve import first_work
from optteach.dimensions.allowed import LONG, listed_columns, named_sets, unpacked, usable_cells
from optteach.dimensions.executors import spreading, worker_count
from optteach.dimensions.measures import MEASURES, dimension
from optteach.dimensions.recursive import sample_bounds
from optteach.dimensions.splitting import split
from optteach.dimensions.symmetry import Flags, Orbits, symmetries
from optteach.model.bits import pack, to_words, word_count
from optteach.model.budget import Budget, Progress, Stopped, TimeLimit, why_open
from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import Allowed, Instance
from optteach.model.labels import UNKNOWN
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.model.result import Dimension, Number, by_text, texts
from optteach.model.rivals import global_ranks
from optteach.sets.packed import PackedClass, Taught
from optteach.sets.teaching import rivals_in_the_way, teaching_set

log = logging.getLogger("optteach")

GLANCE = 40
"""The work that the first pass gives each target, for each row of the table."""
SMALL = 100_000
"""Up to this many pairs of hypotheses, the first pass takes less time than starting workers."""
HARD = 5_000_000
"""The work that the search for symmetries gets for each target that the first pass has left open."""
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
    allowed: Allowed | None = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> TeachingDimension:
    """The smallest teaching set of every target. Costs play no part.

    Parameters
    ----------
    source : table, HypothesisClass or Instance
    measure : "td", "td-min", "td-mean" or "pbtd-given"
        How the sizes are summed up. Only `pbtd-given` uses the preference, which must be global.
    preference, allowed, engine, time_limit, workers, executor, progress
        As for `dimension`.

    Returns
    -------
    TeachingDimension
        The measure, with the `sizes` and `sets` of all targets.

    Examples
    --------
    >>> import optteach as ot
    >>> ot.teaching_dimension({"a": "00", "b": "10", "c": "01"}).sizes
    {'a': 2, 'b': 1, 'c': 1}
    """
    if measure not in (known := [name for name, entry in MEASURES.items() if entry.has_sets]):
        raise unknown_name("teaching dimension", measure, known)
    how: dict[str, Any] = {"engine": engine, "workers": workers, "executor": executor, "progress": progress}
    result = dimension(source, measure, preference=preference, allowed=allowed, time_limit=time_limit, **how)
    if not isinstance(result, TeachingDimension):
        raise Stopped(result.stopped)
    return result


def every_target(
    instance: Instance,
    time_limit: Budget,
    measure: str,
    engine: str,
    workers: int | None,
    executor: Executor | None,
    progress: Progress | None,
) -> TeachingDimension:
    """The solver of the four measures."""
    count, cls = worker_count(workers), instance.cls.listed()
    ranks = global_ranks(instance) if measure == "pbtd-given" else None
    if measure == "pbtd-given" and ranks is None:
        raise InputError("pbtd-given needs a global preference: one value for each hypothesis")
    if instance.costs and set(instance.costs) != {1}:
        log.info("%s counts examples, so their costs play no part.", measure)
    usable, taught = usable_cells(instance), Taught.nothing(cls.size, word_count(len(cls.examples)))

    def run(task: Callable[..., Taught], targets: Integers, each: int, orbits: Orbits) -> None:
        with spreading(time_limit, count, executor) as spread:
            for batch, answer in spread.run(partial(task, budget=spread.budget), targets, each):
                taught.merge(batch, answer)
                if progress:
                    progress(int(np.count_nonzero((taught.lower == taught.upper)[orbits.head_of])), cls.size)

    counted = instance.replace(costs=None, preference=None if ranks is None else instance.preference)
    if ranks is not None and cls.groups is not None:
        run(partial(_one_by_one, counted, engine=engine), np.arange(cls.size), 128, Orbits([], cls.size))
        return _result(instance, counted, measure, taught.bounds, unpacked(taught.sets, len(cls.examples)), time_limit)

    def find_orbits(work: int) -> Orbits:
        return Orbits(symmetries(cls.codes, time_limit, usable, ranks, work=work) if cls.is_plain else [], cls.size)

    table = PackedClass.of(cls)
    table = (table if usable is None else table.allowing(usable)).indexed(cls.codes)
    glance = partial(table.glance, work=min(GLANCE * (table.size + 2000), first_work(engine)), ranks=ranks)
    pairs = table.size**2 * table.words
    is_quick = pairs <= SMALL or np.array_equal(*sample_bounds(table, time_limit, ranks).T)
    orbits = find_orbits(0 if is_quick else pairs)
    if len(orbits.heads) * table.size * table.words <= SMALL:
        taught.merge(orbits.heads, glance(orbits.heads, time_limit))
    else:
        run(glance, orbits.heads, min(16, 1 + pairs // (4 * SMALL)), orbits)
    if open_count := np.count_nonzero((taught.lower < taught.upper)[orbits.heads]):
        if not orbits.generators:
            orbits = find_orbits(HARD * int(open_count))
        still_open = orbits.heads[(taught.lower < taught.upper)[orbits.heads]]
        run(partial(table.teach, engine=engine, ranks=ranks), still_open, 128, orbits)
    bounds, sets = taught.bounds[orbits.head_of], orbits.carry(unpacked(taught.sets, table.examples))
    if progress:
        progress(int(np.count_nonzero(bounds[:, 0] == bounds[:, 1])), cls.size)
    if not isinstance(instance.allowed, str):
        _fill_in(instance, bounds, sets)
    return _result(instance, counted, measure, bounds, sets, time_limit)


def _one_by_one(instance: Instance, targets: Integers, budget: Budget, engine: str) -> Taught:
    """For groups under a preference, where a better liked row of the target's group may shield it."""
    cls = instance.cls.listed()
    taught = Taught.nothing(len(targets), word_count(len(cls.examples)))
    for i, target in enumerate(takewhile(lambda _: not budget.stopped, targets.tolist())):
        result = teaching_set(instance, cls.hypotheses[target], engine=engine, time_limit=budget)
        taught.bounds[i] = [NO_COVER if bound is None else bound for bound in (result.lower, result.upper)]
        taught.sets[i] = to_words(instance.mask(result.examples or ()), taught.sets.shape[1])
    return taught


def _fill_in(instance: Instance, bounds: Integers, sets: Flags) -> None:
    """Give a quick set to each target that a stop has left without one."""
    cls, without = instance.cls.listed(), (bounds[:, 0] < NO_COVER) & (bounds[:, 1] == NO_COVER)
    if without.any():
        columns = listed_columns(instance) & (cls.codes.min(axis=0) != UNKNOWN)
        columns[list(cls.overlaps)] = False
        splits = split(cls.codes, np.flatnonzero(columns))
        # Rows that are still together have got all remaining columns, which will do if those part all rows.
        without &= splits.alone | (columns.all() and cls.groups is None)
        # Very long sets say little, and naming each would take longer than the stop may.
        splits.asked[np.bitwise_count(pack(splits.asked)).sum(axis=1) > LONG] = columns
        sets[without] = splits.asked[without]
        bounds[without, 1] = np.bitwise_count(pack(sets)).sum(axis=1)[without]


def _result(
    instance: Instance, counted: Instance, measure: str, bounds: Integers, flags: Flags, budget: Budget
) -> TeachingDimension:
    """`counted` is the instance without the costs and the preference that play no part."""
    cls = instance.cls.listed()
    sizes: dict[Name, int | None] = {}
    sets: dict[Name, tuple[Name, ...] | None] = dict(zip(cls.hypotheses, named_sets(cls, flags), strict=True))
    unproved, unteachable = {}, {}
    for name, lower, upper in zip(cls.hypotheses, *bounds.T.tolist(), strict=True):
        sizes[name] = lower if lower == upper != NO_COVER else None
        if upper == NO_COVER:
            sets[name] = None
        if lower == NO_COVER:
            unteachable[name] = (
                () if budget.stopped else tuple(rivals_in_the_way(counted.replace(target=name))[:MAX_RIVALS])
            )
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
