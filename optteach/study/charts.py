"""The study report's charts. They are narrow, with each name above its row, so that they read on a phone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from optteach.plots.charts import draw_counts, draw_histogram
from optteach.plots.style import BLUE, INK, Picture, picture, teacher_colour
from optteach.report.page import PHONE_INCHES
from optteach.study.analysis import MoveFindings, Share, TeacherFindings, percent
from optteach.study.design import TEACHERS


def shares(title: str, who: str, rows: Mapping[str, Share]) -> Picture:
    """A bar for each rate, with its interval."""
    with _chart(title, who, 1.5 + 0.55 * len(rows)) as figure:
        axes = figure.add_subplot(xlim=(0, 1), xlabel="share and 95% interval")
        for y, (name, share) in enumerate(rows.items()):
            axes.barh(y, share.rate or 0, 0.36, color=teacher_colour(name) if name in TEACHERS else BLUE, alpha=0.75)
            axes.plot(share.interval or (0, 1), [y, y], color=INK, lw=1.5, marker="|", clip_on=False)
        _label_rows(axes, ((name, percent(share.rate or 0)) for name, share in rows.items()))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def costs(title: str, who: str, rows: Mapping[str, TeacherFindings], cap: int) -> Picture:
    """Each participant's examples as a dot, larger where they repeat, under their mean and its interval."""
    with _chart(title, who, 1.5 + 0.55 * len(rows)) as figure:
        axes = figure.add_subplot(xlabel="examples: mean and 95% interval")
        for y, (name, teacher) in enumerate(rows.items()):
            counts = Counter(teacher.costs)
            areas = [12 + 150 * count / len(teacher.costs) for count in counts.values()]
            axes.scatter(list(counts), [y] * len(counts), areas, teacher_colour(name), alpha=0.4, lw=0, clip_on=False)
            axes.plot(teacher.examples.mean or 0, y, "|", color=INK, ms=11, mew=1.5)
            if interval := teacher.examples.interval:  # with few participants it reaches past what is possible
                axes.plot([max(interval[0], 1), min(interval[1], cap)], [y, y], color=INK, lw=1.5)
        _label_rows(axes, ((name, f"{len(t.costs)} of {t.participants} taught") for name, t in rows.items()))
        axes.set_xlim(0, min(axes.dataLim.x1 + 1, cap + 0.5))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    return figure


def edits(title: str, who: str, moves: MoveFindings) -> Picture:
    """How many changes were of each size, by edges and by cells."""
    heights = 0.2 + 0.28 * len(moves.edits), 1.3
    with _chart(title, who, 2.1 + sum(heights)) as figure:
        edges, cells = figure.subplots(2, height_ratios=heights)
        draw_counts(edges, list(moves.edits.items()))
        draw_histogram(cells, Counter(moves.cell_counts).elements())
        edges.set(xlabel="changes")
        cells.set(xlabel="cells whose label changed", ylabel="changes")
        for axes in edges, cells:
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    return figure


@contextmanager
def _chart(title: str, who: str, height: float) -> Iterator[Picture]:
    with picture(PHONE_INCHES, height) as figure:
        figure.suptitle(f"{title}:\n{who}", x=0.02, ha="left", size=11)
        yield figure


def _label_rows(axes: Axes, labels: Iterable[tuple[str, str]]) -> None:
    place = axes.get_yaxis_transform()
    for y, (name, value) in enumerate(labels):
        axes.text(0, y - 0.3, name, transform=place)
        axes.text(1, y - 0.3, value, transform=place, ha="right")
        axes.set_ylim(y + 0.4, -0.6)
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
