"""Several results in one picture: curves where the classes grow, and else bars."""

import os
import re
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, NamedTuple

from optteach.families.catalogue import family_of
from optteach.model.instance import Instance
from optteach.model.names import tell_apart
from optteach.model.result import AdaptiveResult, Dimension, Gap, Result, SequenceResult, TeachingSet
from optteach.plots import charts
from optteach.plots.charts import Point, bounds_point
from optteach.plots.style import BLUE, Picture, label, picture, teacher_colour
from optteach.teachers.simulation import Simulation


class Entry(NamedTuple):
    """One series of one class."""

    key: Any
    """What the user filed it under, if anything: a size or a name."""
    instance: Instance
    series: str
    value: Any


def results(keyed: Sequence[tuple[Any, Result]], across: str | None) -> Picture:
    """Solvers' results or measures."""
    entries = [Entry(key, result.instance, *part) for key, result in keyed for part in _parts(result)]
    title, unit = "Exact optima", "value"
    if all(isinstance(result, Gap) for _, result in keyed):
        title, unit = "What adaptivity saves: the optimal teachers", "examples in the worst case"
    if growth := _growth(entries, across):
        axis, series = growth
        lines = {}
        for name, found in series.items():
            lost = [f"{size:g}" for size, result in found if result.status == "infeasible"]
            lines[name + f" (impossible at {', '.join(lost)})" * bool(lost)] = [bounds_point(*one) for one in found]
        return charts.curves(title, axis, unit, lines)
    only_measures = all(isinstance(result, Dimension) for _, result in keyed) and len(entries) == len(keyed)
    one_class = len({(entry.instance.name, entry.instance.cls.size) for entry in entries}) == 1
    if only_measures and one_class and len({entry.series for entry in entries}) == len(entries):
        return _measures([result for _, result in keyed])
    rows = [(name, e.value, teacher_colour(e.series)) for name, e in zip(_names(entries), entries, strict=True)]
    with picture(6.8, 1.2 + 0.32 * len(rows)) as figure:
        charts.draw_bounds(figure.add_subplot(xlabel=unit), rows)
        figure.suptitle(title, x=0.02, ha="left", size=11)
    return figure


def simulations(keyed: Sequence[tuple[Any, Simulation]], across: str | None) -> Picture:
    """Each teacher's costs."""
    entries = [Entry(key, one.instance, *part) for key, one in keyed for part in one.teachers.items()]
    first = keyed[0][1]
    noise = f", noise {first.noise:g}" if first.noise else ""
    if growth := _growth(entries, across):
        axis, series = growth
        lines = {}
        for name, trials in series.items():
            lost = sum(len(trial.runs) - trial.summary.count for _, trial in trials)
            points = [Point(size, trial.mean, trial.summary.interval) for size, trial in trials]
            lines[label(name, 24) + f" ({lost} not taught)" * bool(lost)] = points
        return charts.curves(f"Simulated learners{noise}", axis, "examples (mean and 95% interval)", lines, log=True)
    names = _names(entries) if len(keyed) > 1 else list(first.teachers)
    trials_by_name = dict(zip(tell_apart(names), (entry.value for entry in entries), strict=True))
    place = f" on {label(first.instance.name, 40)}" if first.instance.name and len(keyed) == 1 else ""
    return charts.samples(f"Simulated learners{place}{noise}", {str(name): t for name, t in trials_by_name.items()})


def _parts(result: Result) -> Iterator[tuple[str, Result]]:
    match result:
        case Gap():
            yield from (("non-adaptive", result.non_adaptive), ("adaptive", result.adaptive))
        case Dimension():
            yield result.measure, result
        case AdaptiveResult():
            yield "adaptive" + ", on average" * (result.objective == "expected"), result
        case SequenceResult():
            yield "non-adaptive", result
        case _:
            yield "teaching set" if isinstance(result, TeachingSet) else type(result).__name__.lower(), result


def _growth(entries: Sequence[Entry], across: str | None) -> tuple[str, dict[str, list[tuple[float, Any]]]] | None:
    """The axis, and each series in the order of size, if some size tells the classes of every series apart."""
    for axis, sizes in _sizes(entries, across is not None):
        places = list(zip((entry.series for entry in entries), sizes, strict=True))
        if len(set(sizes)) > 1 and len(set(places)) == len(places):
            series: dict[str, list[tuple[float, Any]]] = {entry.series: [] for entry in entries}
            for size, entry in sorted(zip(sizes, entries, strict=True), key=lambda pair: pair[0]):
                series[entry.series].append((size, entry.value))
            return across or axis, series
    return None


def _sizes(entries: Sequence[Entry], asked: bool) -> Iterator[tuple[str, Sequence[float]]]:
    """What may grow, the most telling first. Classes with unrelated names are no family, unless the user says so."""
    if all(isinstance(entry.key, Real) for entry in entries):
        yield "size", [float(entry.key) for entry in entries]
    classes, names = [entry.instance.cls for entry in entries], [entry.instance.name or "" for entry in entries]
    unnamed = all(entry.key is None for entry in entries)
    if asked or (unnamed and len({re.sub(r"\d+(x\d+)?", "n", name) for name in names}) == 1):
        shapes = [family_of(cls).shape(cls) for cls in classes]
        sides = [shape[0] for shape in shapes if shape and shape[0] == shape[1]]
        if len(sides) == len(shapes):
            yield "n, for a grid of n × n cells", sides
        written = [found for name in names if (found := re.fullmatch(r"([a-z-]+):(\d{1,9})", name))]
        if len(written) == len(names):
            yield f"n, in {written[0][1]}:n", [int(found[2]) for found in written]
        yield "examples in the class", [len(cls.examples) for cls in classes]
        yield "hypotheses in the class", [cls.size for cls in classes]


def _names(entries: Sequence[Entry]) -> list[str]:
    def class_name(entry: Entry) -> object:
        cls, name = entry.instance.cls, entry.instance.name
        own = os.path.basename(name) if name else f"{cls.size:,} × {len(cls.examples):,} table"
        return own if entry.key is None else entry.key

    return [f"{label(class_name(entry), 28)}, {entry.series}" for entry in entries]


def _measures(measures: Sequence[Any]) -> Picture:
    known = next((m for m in measures if getattr(m, "sizes", None) and m.status != "bounded"), None)
    sizes = [float(size) for size in getattr(known, "sizes", {}).values() if size is not None]
    heights = [0.5 + 0.32 * len(measures), *([2.0] if sizes else [])]
    with picture(6.8, sum(heights) + 0.7) as figure:
        panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        charts.draw_bounds(panels[0], [(measure.measure, measure, BLUE) for measure in measures])
        if known and sizes:
            charts.draw_histogram(panels[1], sizes)
            unit = "size" if known.instance.costs is None else "cost"
            under = " under the given preference" * (known.measure == "pbtd-given")
            panels[1].set(xlabel=f"{unit} of the best teaching set{under}", ylabel="hypotheses")
        name = measures[0].instance.name
        figure.suptitle(f"Measures of {label(name or 'the class', 60)}", x=0.02, ha="left", size=11)
    return figure
