"""Charts of costs: bars of bounds, samples with their intervals, and curves over a growing size."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from optteach.model.result import Result
from optteach.plots.style import BLUE, GREY, INK, Picture, label, picture, teacher_colour
from optteach.teachers.simulation import Trial

MARKERS = "osD^v<>"
MOST_MARKED = 13
"""The most sizes that get a tick each, and have their values written beside a curve."""


class Point(NamedTuple):
    """A value at one size, with its interval or bounds. Without a value only the range is drawn."""

    size: float
    value: float | None
    span: tuple[float, float] | None = None


def bounds_text(result: Result) -> str:
    """The value if it is proved, and else what is known."""
    if result.status != "bounded":
        return "impossible" if result.value is None else str(result.value)
    return f"at least {result.lower}" if result.upper is None else f"{result.lower} to {result.upper}"


def bounds_point(size: float, result: Result) -> Point:
    """A result on a curve."""
    if result.value is not None or result.lower is None:
        return Point(size, None if result.value is None else float(result.value))
    return Point(size, None, (float(result.lower), float(result.lower if result.upper is None else result.upper)))


def draw_bounds(axes: Axes, rows: Sequence[tuple[str, Result, str]]) -> None:
    """A bar for each name, result and colour. It is solid up to the lower bound, and hatched up to the upper."""
    for y, (_, result, colour) in enumerate(rows):
        lower = float(result.lower or 0)
        end = lower if result.upper is None else float(result.upper)
        axes.barh(y, lower, 0.66, color=colour)
        if end > lower:
            axes.barh(y, end - lower, 0.66, left=lower, fill=False, hatch="///", ec=colour, lw=0.5)
        axes.annotate(bounds_text(result), (end, y), (4, 0), textcoords="offset points", va="center")
    _name_rows(axes, [name for name, _, _ in rows])


def draw_counts(axes: Axes, rows: Sequence[tuple[str, int]]) -> None:
    """A bar for each name and count."""
    bars = axes.barh(range(len(rows)), [count for _, count in rows], 0.66, color=BLUE)
    axes.bar_label(bars, [f"{count:,}" for _, count in rows], padding=4)
    _name_rows(axes, [name for name, _ in rows])


def draw_histogram(axes: Axes, values: Iterable[float]) -> None:
    """How often each value occurs."""
    counts = Counter(values)
    whole = all(value == int(value) for value in counts)
    if whole and max(counts) - min(counts) < 100:
        axes.bar(list(counts), list(counts.values()), 0.8, color=BLUE)
        axes.set_xlim(min(counts) - 1, max(counts) + 1)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        axes.hist(list(counts), 30, weights=list(counts.values()), color=BLUE)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def samples(title: str, trials: Mapping[str, Trial]) -> Picture:
    """Each teacher's costs as dots, larger where they repeat, under their mean and its interval."""
    with picture(7.2, 1.3 + 0.6 * len(trials)) as figure:
        axes, names = figure.add_subplot(), []
        for y, (name, trial) in enumerate(trials.items()):
            summary, counts, attempts = trial.summary, Counter(trial.costs), len(trial.runs)
            areas = [12 + 300 * count / summary.count for count in counts.values()]
            axes.scatter(list(counts), [y] * len(counts), areas, teacher_colour(name, y), alpha=0.4, lw=0)
            if summary.mean is not None:
                ends = [max(end, 0) for end in summary.interval or ()]  # that of a few learners can reach below 0
                axes.plot(ends, [y] * len(ends), color=INK, lw=1.5)
                axes.plot(summary.mean, y, "|", color=INK, ms=11, mew=1.5)
                axes.annotate(str(summary), (summary.mean, y), (-5, 10), textcoords="offset points", size=9)
            lost = attempts - summary.count
            names.append(label(name) + (f"\n({lost} of {attempts} not taught)" if lost else ""))
        _name_rows(axes, names)
        axes.margins(x=0.06)
        axes.set(xlabel="examples until the learner holds the target (mean and 95% interval)")
        figure.suptitle(title, x=0.02, ha="left", size=11)
    return figure


def curves(title: str, across: str, up: str, series: Mapping[str, Sequence[Point]], log: bool = False) -> Picture:
    """A line for each series, on logarithmic axes if asked and the values allow it. There a power is straight."""
    values = [point.value for points in series.values() for point in points if point.value is not None]
    with picture(6.8, 4.2) as figure:
        axes, lines = figure.add_subplot(), []
        for i, (name, points) in enumerate(series.items()):
            colour = teacher_colour(name.partition(" (")[0], i)
            known = [(size, value) for size, value, _ in points if value is not None]
            lines += axes.plot([x for x, _ in known], [y for _, y in known], marker=MARKERS[i % 7], ms=5, color=colour)
            for size, _, span in points:
                if span:
                    axes.plot([size] * 2, [max(end, 0) for end in span], color=colour, lw=1, marker="_")
            if len(series) <= 2 and len(known) <= MOST_MARKED:
                for size, value in known:
                    place = {"xytext": (0, 7 if i == 0 else -14), "textcoords": "offset points", "ha": "center"}
                    axes.annotate(f"{round(value, 2):g}", (size, value), color=colour, size=9, **place)  # type: ignore[arg-type]
        sizes = sorted({point.size for points in series.values() for point in points})
        if log and min(values, default=0) > 0:
            axes.set(xscale="log", yscale="log")
            axes.set_ylim(bottom=max(axes.get_ylim()[0], min(values) / 2))  # a wide interval can reach below 0
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
            axes.yaxis.set_minor_formatter(NullFormatter())
            axes.minorticks_off()
        else:
            axes.margins(y=0.1)
            axes.yaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
        ticks = sizes[:: -(-len(sizes) // MOST_MARKED)]
        axes.set_xticks(ticks, [f"{size:,g}" for size in ticks])
        axes.grid(axis="y")
        axes.set(title=title, xlabel=across, ylabel=up)
        axes.legend(lines, [label(name, 48) for name in series])
    return figure


def message(text: str) -> Picture:
    """What stands in for a picture when the result has nothing to draw."""
    with picture(6.4, 1.0) as figure:
        figure.text(0.5, 0.5, text, ha="center", va="center", color=GREY, wrap=True)
    return figure


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.7)
    axes.tick_params(axis="y", length=0)
    axes.margins(x=0.18)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
