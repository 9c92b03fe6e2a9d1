"""Teaching runs: on 2-Rec a strip of grids, and on any other class a list of rounds."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.lines import Line2D

from optteach.families.two_rec import TwoRec
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.plots.style import BLUE, FAINT, GREEN, GREY, INK, ORANGE, Picture, label, picture
from optteach.teachers.evaluation import Step

TARGET_TINT = "#D5EFE6"
MAX_FRAMES = 18
STRIP_INCHES = 11.6
LEGEND_INCHES = 7.6


class Story(NamedTuple):
    """A run to draw."""

    title: str
    instance: Instance
    start: Name
    path: Sequence[Step]


class Board:
    """Draws a 2-Rec instance's grid, as often as asked, on axes from `canvas`."""

    def __init__(self, instance: Instance, side: float, longest: float) -> None:
        """In inches, it has the area of a square of this side, unless it would then be longer than `longest`."""
        assert isinstance(instance.cls, TwoRec)
        self.grid, self.target = instance.cls, instance.require_target()
        self.cell = min(side / sqrt(self.grid.rows * self.grid.cols), longest / max(self.grid.rows, self.grid.cols))
        self.width, self.height = self.cell * self.grid.cols, self.cell * self.grid.rows

    def draw(self, axes: Axes, x: float, y: float, held: Name | None, shown: Sequence[Name]) -> None:
        """From the top left: the target and the examples; with a learner, its rectangles and a dot on the newest."""
        grid, cell = self.grid, self.cell

        def box(top: int, left: int, bottom: int, right: int, **look: object) -> patches.Rectangle:
            size = (right - left + 1) * cell, (bottom - top + 1) * cell
            return patches.Rectangle((x + left * cell, y + top * cell), *size, **look)  # type: ignore[arg-type]

        places = {example: divmod(grid.column(example), grid.cols) for example in shown}
        inside = grid.row(self.target)
        fills = [box(*goal, color=TARGET_TINT, lw=0) for goal in grid.rectangles(self.target)]
        fills += [box(r, c, r, c, color=GREEN if inside[r * grid.cols + c] else BLUE, lw=0) for r, c in places.values()]
        axes.add_collection(PatchCollection(fills, match_original=True, zorder=2))
        lines = [[(x, y + r * cell), (x + self.width, y + r * cell)] for r in range(grid.rows + 1)]
        lines += [[(x + c * cell, y), (x + c * cell, y + self.height)] for c in range(grid.cols + 1)]
        axes.add_collection(LineCollection(lines, colors=FAINT, linewidths=min(0.7, 6 * cell), zorder=3))
        for edges in () if held is None else grid.rectangles(held):
            axes.add_patch(box(*edges, fill=False, ec=ORANGE, lw=min(2.4, 1 + 9 * cell), zorder=4))
        if held is not None and shown:
            r, c = places[shown[-1]]
            centre = x + (c + 0.5) * cell, y + (r + 0.5) * cell
            axes.add_patch(patches.Circle(centre, 0.2 * cell, color="white", lw=0, zorder=5))


def canvas(figure: Picture) -> Axes:
    """Bare axes over the whole picture, in inches from its top left."""
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, figure.get_figwidth()), ylim=(figure.get_figheight(), 0))
    axes.set_axis_off()
    return axes


def add_key(figure: Picture, *, learner: bool = True) -> None:
    """Say along the bottom what the colours of a grid mean."""
    key = [
        patches.Patch(color=TARGET_TINT, label="target"),
        patches.Patch(color=GREEN, label="example inside"),
        patches.Patch(color=BLUE, label="example outside"),
        *([Line2D([], [], ls="", marker="o", mfc="white", mec=GREY, ms=5, label="newest")] * learner),
        *([patches.Patch(fill=False, ec=ORANGE, lw=2, label="learner's hypothesis")] * learner),
    ]
    figure.legend(
        handles=key, loc="lower left", ncols=len(key), fontsize=9, handlelength=1, handleheight=1.1, borderaxespad=1
    )


def runs(stories: Sequence[Story]) -> Picture:
    """One run under another. Of a long one, evenly spaced rounds are shown, with the first and the last."""
    return _strips(stories) if isinstance(stories[0].instance.cls, TwoRec) else _rounds(stories)


def example_set(title: str, instance: Instance, examples: Sequence[Name]) -> Picture:
    """A 2-Rec teaching set on one grid."""
    board = Board(instance, 4.6, 4.8)
    with picture(5.2, board.height + 1.05) as figure:
        axes = canvas(figure)
        axes.text(0.2, 0.33, title, size=11)
        board.draw(axes, 0.2, 0.5, None, examples)
        add_key(figure, learner=False)
    return figure


def _frames(story: Story) -> list[int]:
    last = len(story.path)
    return sorted({round(i * last / (MAX_FRAMES - 1)) for i in range(MAX_FRAMES)})


def _heading(story: Story) -> str:
    return story.title + " (not all drawn)" * (len(story.path) >= MAX_FRAMES)


def _strips(stories: Sequence[Story]) -> Picture:
    boards = [Board(story.instance, 1.1, 2.8) for story in stories]
    across, down = max(boards[0].width, 0.8) + 0.18, boards[0].height + 0.36
    columns = min(int(STRIP_INCHES / across), max(len(_frames(story)) for story in stories))
    heights = [0.34 + down * -(-len(_frames(story)) // columns) for story in stories]
    with picture(max(columns * across + 0.2, LEGEND_INCHES), sum(heights) + 0.45) as figure:
        axes, top = canvas(figure), 0.0
        for story, board, height in zip(stories, boards, heights, strict=True):
            axes.text(0.18, top + 0.28, _heading(story), size=11)
            for i, step in enumerate(_frames(story)):
                x, y = 0.18 + i % columns * across, top + 0.58 + i // columns * down
                shown = [example for example, _ in story.path[:step]]
                held = story.path[step - 1].hypothesis if step else story.start
                axes.text(x, y - 0.07, f"{step}: show {shown[-1]}" if step else "start", size=8, color=GREY)
                board.draw(axes, x, y, held, shown)
            top += height
        add_key(figure)
    return figure


def _rounds(stories: Sequence[Story]) -> Picture:
    line = 0.27
    with picture(LEGEND_INCHES, sum(line * (len(_frames(story)) + 2.6) for story in stories) + 0.1) as figure:
        axes, y = canvas(figure), 0.3
        for story in stories:
            cls, target = story.instance.cls, story.instance.require_target()
            axes.text(0.2, y, _heading(story), size=11)
            y += 1.2 * line
            for x, heading in ((0.2, "round"), (0.9, "the teacher shows"), (4.4, "the learner holds")):
                axes.text(x, y, heading, color=GREY, size=9)
            axes.plot([0.2, LEGEND_INCHES - 0.2], [y + 0.06] * 2, color=FAINT, lw=1)
            for step in _frames(story):
                y += line
                held = story.start
                if step:
                    example, held = story.path[step - 1]
                    axes.text(0.9, y, f"{label(example, 26)} = {label(cls.label(target, example), 12)}", color=BLUE)
                axes.text(0.2, y, str(step or "start"), color=GREY)
                reached = held == target
                axes.text(4.4, y, label(held, 28) + " (target)" * reached, color=GREEN if reached else INK)
            y += 1.4 * line
    return figure
