"""Teaching runs: a strip of grids where the family has a shape, and else a list of rounds."""

from collections.abc import Sequence
from math import sqrt
from typing import Any, NamedTuple

from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.lines import Line2D

from optteach.families.catalogue import family_of
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.plots.style import BLUE, FAINT, GREEN, GREY, INK, ORANGE, Picture, label, picture
from optteach.teachers.evaluation import Step

TARGET_TINT = "#D5EFE6"
ACCEPTED_LOOK: dict[str, Any] = {"fill": False, "ec": GREEN, "ls": (0, (2, 1)), "lw": 1.2}
MAX_FRAMES = 18
STRIP_INCHES = 7.6
LEGEND_INCHES = 7.6


class Story(NamedTuple):
    """A run to draw."""

    title: str
    instance: Instance
    start: Name
    path: Sequence[Step]


def has_grid(instance: Instance) -> bool:
    """Whether the examples are the cells of a grid."""
    return family_of(instance.cls).shape(instance.cls) is not None


class Board:
    """Draws an instance's grid, as often as asked, on axes from `canvas`."""

    def __init__(self, instance: Instance, side: float, longest: float) -> None:
        """In inches, it has the area of a square of this side, unless it would then be longer than `longest`."""
        self.instance, self.family = instance, family_of(instance.cls)
        shape = self.family.shape(instance.cls)
        assert shape
        self.rows, self.cols = shape
        self.cell = min(side / sqrt(self.rows * self.cols), longest / max(shape))
        self.width, self.height = self.cell * self.cols, self.cell * self.rows
        listed = isinstance(instance.allowed, tuple)
        self.forbidden = instance.examples_in(instance.game.everything & ~instance.game.allowed) if listed else ()

    def draw(self, axes: Axes, x: float, y: float, held: Name | None, shown: Sequence[Name]) -> None:
        """From the top left: the target and the examples; with a learner, its outline and a dot on the newest."""
        cls, cell, target = self.instance.cls, self.cell, self.instance.require_target()

        def box(top: int, left: int, bottom: int, right: int, **look: Any) -> patches.Rectangle:
            size = (right - left + 1) * cell, (bottom - top + 1) * cell
            return patches.Rectangle((x + left * cell, y + top * cell), *size, **look)

        def boxes(hypothesis: Name, **look: Any) -> list[patches.Rectangle]:
            return [box(*edges, **look) for edges in self.family.boxes(cls, hypothesis)]

        def place(example: Name) -> tuple[int, int]:
            return divmod(cls.column(example), self.cols)

        inside = cls.row(target)
        fills = boxes(target, color=TARGET_TINT, lw=0)
        fills += [box(*place(e), *place(e), color=GREY, alpha=0.3, lw=0) for e in self.forbidden]
        fills += [
            box(*place(e), *place(e), color=GREEN if inside[cls.column(e)] else BLUE, lw=0)
            for e in dict.fromkeys(shown)
        ]
        axes.add_collection(PatchCollection(fills, match_original=True, zorder=2))
        lines = [[(x, y + r * cell), (x + self.width, y + r * cell)] for r in range(self.rows + 1)]
        lines += [[(x + c * cell, y), (x + c * cell, y + self.height)] for c in range(self.cols + 1)]
        axes.add_collection(LineCollection(lines, colors=FAINT, linewidths=min(0.7, 6 * cell), zorder=3))
        outlines = [one for h in self.instance.accept for one in boxes(h, **ACCEPTED_LOOK, zorder=4)]
        if held is not None:
            outlines += boxes(held, fill=False, ec=ORANGE, lw=min(2.4, 1 + 9 * cell), zorder=4)
        for outline in outlines:
            axes.add_patch(outline)
        if held is not None and shown:
            r, c = place(shown[-1])
            centre = x + (c + 0.5) * cell, y + (r + 0.5) * cell
            axes.add_patch(patches.Circle(centre, 0.2 * cell, color="white", lw=0, zorder=5))

    def add_key(self, figure: Picture, *, learner: bool = True, examples: bool = True) -> None:
        """Say along the bottom what the colours mean. It may take two lines."""
        allowed = self.instance.allowed
        entries = [
            (patches.Patch(color=TARGET_TINT, label="target"), True),
            (patches.Patch(**ACCEPTED_LOOK, label="accepted"), bool(self.instance.accept)),
            (patches.Patch(color=GREY, alpha=0.3, label="not allowed"), bool(self.forbidden)),
            (patches.Patch(color=GREEN, label="example inside"), examples and allowed != "negative"),
            (patches.Patch(color=BLUE, label="example outside"), examples and allowed != "positive"),
            (Line2D([], [], ls="", marker="o", mfc="white", mec=GREY, ms=5, label="newest"), examples and learner),
            (patches.Patch(fill=False, ec=ORANGE, lw=2, label="learner's hypothesis"), learner),
        ]
        key = [entry for entry, wanted in entries if wanted]
        across = max(3, int(figure.get_figwidth() / 1.4))
        figure.legend(handles=key, loc="lower left", ncols=across, fontsize=9, handlelength=1, handleheight=1.1)


def canvas(figure: Picture) -> Axes:
    """Bare axes over the whole picture, in inches from its top left."""
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, figure.get_figwidth()), ylim=(figure.get_figheight(), 0))
    axes.set_axis_off()
    return axes


def runs(stories: Sequence[Story]) -> Picture:
    """One run under another. Of a long one, evenly spaced rounds are shown, with the first and the last."""
    return _strips(stories) if has_grid(stories[0].instance) else _rounds(stories)


def one_grid(title: str, instance: Instance, held: Name | None, examples: Sequence[Name], side: float) -> Picture:
    """A teaching set, or the start of a game."""
    board = Board(instance, side, 4.8)
    with picture(max(5.2, 0.085 * len(title) + 0.4), board.height + 1.1) as figure:
        axes = canvas(figure)
        axes.text(0.2, 0.33, title, size=11)
        board.draw(axes, 0.2, 0.5, held, examples)
        board.add_key(figure, learner=held is not None, examples=bool(examples))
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
    with picture(max(columns * across + 0.2, LEGEND_INCHES), sum(heights) + 0.55) as figure:
        axes, top = canvas(figure), 0.0
        for story, board, height in zip(stories, boards, heights, strict=True):
            axes.text(0.18, top + 0.28, _heading(story), size=11)
            for i, step in enumerate(_frames(story)):
                x, y = 0.18 + i % columns * across, top + 0.58 + i // columns * down
                shown = [example for example, _ in story.path[:step]]
                held = story.path[step - 1].hypothesis if step else story.start
                axes.text(x, y - 0.07, f"{step}: show {shown[-1]}" if step else "start", size=8.5, color=GREY)
                board.draw(axes, x, y, held, shown)
            top += height
        boards[0].add_key(figure)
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
                    axes.text(0.9, y, f"{label(example, 26)} = {label(cls.word(target, example), 12)}", color=BLUE)
                axes.text(0.2, y, str(step or "start"), color=GREY)
                role = " (target)" if held == target else " (accepted)" * (held in story.instance.accept)
                axes.text(4.4, y, label(held, 28) + role, color=GREEN if role else INK)
            y += 1.4 * line
    return figure
