"""A report as one HTML page that needs no other file, no network and no script. All text is escaped."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined

from optteach.formats.csv_output import csv_text
from optteach.model.budget import Budget

if TYPE_CHECKING:
    from optteach.plots.style import Picture

Verdict: TypeAlias = Literal["held", "did not hold", "not reproduced"]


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

    def csv(self) -> str:
        """The table as spreadsheet-safe CSV."""
        return csv_text([self.headings, *self.rows])


@dataclass(frozen=True)
class Image:
    """A picture. Its caption is also what a screen reader says."""

    picture: "Picture"
    caption: str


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
