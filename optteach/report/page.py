"""A report as one HTML page that needs no other file, no network and no script. All text is escaped.

Nothing is cut off without a cue. Where there is too little room, a table turns into a card for each row, a plain chart
is drawn again at a phone's width, and any other picture keeps a readable size and says that it scrolls.
"""

import math
import re
from base64 import b64encode
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Literal, TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined

from optteach.formats.csv_output import csv_text
from optteach.model.budget import Budget

if TYPE_CHECKING:
    from optteach.plots.style import Picture

Verdict: TypeAlias = Literal["held", "did not hold", "not reproduced"]

PHONE_INCHES = 3.6
"""The width of a chart whose type stays readable on the narrowest phone."""
SMALLEST_TYPE_PX = 10

_WORD = re.compile(r"\S+?(?:(?<=\w)-(?=[a-z])|(?!\S))")


@dataclass(frozen=True)
class Table:
    """Rows under headings. None is an empty cell, and a float has `digits` decimals on the page."""

    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    file: str | None = None
    """If given, the page offers the table as a CSV file of this name."""
    digits: int = 2

    def text(self, cell: object) -> str:
        """A cell as the page shows it."""
        if isinstance(cell, float):
            return f"{cell:,.{self.digits}f}"
        return "" if cell is None else f"{cell:,}" if type(cell) is int else str(cell)

    @property
    def width(self) -> int:
        """The least room that the columns need side by side, in widths of a digit. Lines break between words."""
        lines = [self.headings, *(map(self.text, row) for row in self.rows)]
        longest = [max(map(len, _WORD.findall(" ".join(column))), default=0) for column in zip(*lines, strict=True)]
        return sum(longest) + 3 * len(longest)  # the padding, and some slack for bold type

    def csv(self) -> str:
        """The table as spreadsheet-safe CSV."""
        return csv_text([self.headings, *self.rows])


@dataclass(frozen=True)
class Image:
    """A picture. Its caption is also what a screen reader says."""

    picture: "Picture"
    caption: str

    @property
    def width(self) -> int:
        """The least width in pixels at which all of its type can be read."""
        from matplotlib.text import Text

        points = min((float(text.get_fontsize()) for text in self.picture.findobj(Text) if text.get_text()), default=10)
        return math.ceil(self.picture.get_figwidth() * min(72 * SMALLEST_TYPE_PX / points, 96))

    @property
    def is_small(self) -> bool:
        """Whether it was drawn for a phone. Two such stand side by side where there is room."""
        return self.picture.get_figwidth() <= PHONE_INCHES

    def narrow(self) -> bytes | None:
        """The picture laid out for a phone as SVG, if it is one wide chart. Grids and trees have a shape to keep."""
        picture, axes = self.picture, self.picture.axes
        if self.is_small or len(axes) != 1 or not axes[0].axison or axes[0].get_aspect() == 1:
            return None
        from matplotlib.text import Text

        picture = deepcopy(picture)
        picture.set_figwidth(PHONE_INCHES)
        for text in picture.findobj(Text):
            text.set_text(fill(text.get_text(), 32))
        ticks = picture.axes[0].get_xticklabels()
        for position, tick in enumerate(ticks):  # there is room for six
            tick.set_visible(position % math.ceil(len(ticks) / 6) == 0)
        if legend := picture.axes[0].get_legend():  # it would cover the data
            legend.set_loc("upper left")
            legend.set_bbox_to_anchor((-0.2, -0.2))
            picture.set_figheight(picture.get_figheight() + 0.15 * len(legend.get_texts()))
        return picture.to_bytes("svg")


@dataclass(frozen=True)
class Claim:
    """A statement beside what was computed."""

    statement: str
    finding: str
    verdict: Verdict


@dataclass(frozen=True)
class Download:
    """A file inside the page, behind a link."""

    file: str
    content: bytes
    caption: str


Block: TypeAlias = str | Table | Image | Claim | Download


@dataclass(frozen=True)
class Section:
    """A heading over paragraphs (strings), tables, images, claims and downloads."""

    title: str
    blocks: Sequence[Block]

    @property
    def claims(self) -> list[Claim]:
        """The claims, which the page also lists at its top."""
        return [block for block in self.blocks if isinstance(block, Claim)]


def render(title: str, introduction: Sequence[str], sections: Sequence[Section], budget: Budget | None = None) -> str:
    """The page, to be saved as UTF-8. Pictures are drawn now, so a budget is checked between them."""
    loader = PackageLoader("optteach.report")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"data_url": _data_url, "kind": lambda block: type(block).__name__}
    template, parts = environment.get_template("page.html"), []
    for part in template.generate(title=title, introduction=introduction, sections=sections):
        if budget:
            budget.check()
        parts.append(part)
    return "".join(parts)


def _data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
