"""Which rows at the top of a file are titles, and no part of its table."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from optteach.formats.cells import is_value
from optteach.formats.headings import is_plainly_header
from optteach.formats.rules import REFUSED, Fault, Rule, decide

if TYPE_CHECKING:
    from optteach.formats.grid import Row

MAX_TITLES = 30
SAMPLE = 1000


class Top:
    """The first rows that are not blank, of which `rows[k]` is in question. Most rows have `length` cells."""

    def __init__(self, all_rows: "Sequence[Row]", filled: "Sequence[Row]", length: int, header: bool | None) -> None:
        self.rows, self.length, self.header, self.k = filled, length, header, 0
        self.before_gap = {row.line for row, below in pairwise(all_rows[: 10 * MAX_TITLES]) if not any(below.cells)}
        usual = islice((row.cells for row in filled if len(row.cells) == length), SAMPLE)
        self.width = sum(map(any, zip(*usual, strict=True)))

    def is_irregular(self, row: "Row") -> bool:
        """Whether a row has another length than most, or is half blank. `,a` heads a table of one example."""
        if len(row.cells) < self.length or any(row.cells[self.length :]):
            return True
        is_corner = self.width == len(row.cells) == 2 and not row.cells[0]
        return self.width > 1 and 2 * len(row.filled) <= self.width and not is_corner

    @cached_property
    def header_position(self) -> int:
        """Where the first regular row with no blank line under it stands, if it is a header; otherwise 0."""
        top = enumerate(self.rows[: MAX_TITLES + 1])
        k = next((k for k, row in top if not self.is_irregular(row) and row.line not in self.before_gap), 0)
        if not k or self.header is False:
            return 0
        sample = [row.cells[: self.length] for row in self.rows[k : k + SAMPLE] if len(row.cells) >= self.length]
        return k if is_plainly_header(list(zip(*sample, strict=True))) else 0

    @property
    def is_text(self) -> bool:
        """Whether the row is irregular, and a comment or words."""
        row = self.rows[self.k]
        return self.is_irregular(row) and (
            row.filled[0][0] == "#" or not all(map(is_value, row.filled[1:] or row.filled))
        )

    @property
    def may_have_no_marks(self) -> bool:
        """Whether the row is a name and blanks, where some row has a blank or nothing else tells the rows apart."""
        row, below = self.rows[self.k], self.rows[self.k + 1 : self.k + SAMPLE]
        if len(row.filled) > 1 or len(row.cells) < self.length:
            return False
        return any(len(other.filled) < self.width for other in below) or len({tuple(r.cells[1:]) for r in below}) == 1


def _name_or_title(top: Top) -> Fault | None:
    line = top.rows[top.k].line
    in_doubt = top.header is None and line not in top.before_gap and top.is_text and top.may_have_no_marks
    return Fault(f"line {line} could be a title, or a hypothesis with no marks") if in_doubt else None


def _is_plain_title(top: Top) -> bool:
    row = top.rows[top.k]
    if len(row.filled) == 1:
        return top.is_text and not (top.header is False and top.may_have_no_marks)
    return top.is_text and len(row.cells) != top.length and (row.filled[0][0] == "#" or row.line in top.before_gap)


TITLE = "a title"
RULES = (
    Rule(
        "An odd line above a header",
        TITLE,
        "no data stands there",
        ["--no-header"],
        lambda top: top.k < top.header_position,
    ),
    Rule("A lone word above marks", REFUSED, "it may be a name", ["--no-header", "add a blank line"], _name_or_title),
    Rule("Lone text or a `#` comment on top", TITLE, "it has no labels", ["correct it"], _is_plain_title),
)


def count_titles(all_rows: "Sequence[Row]", filled: "Sequence[Row]", length: int, header: bool | None) -> int:
    """How many of the `filled` rows, which are those that are not blank, are titles."""
    top = Top(all_rows, filled, length, header)
    while top.k < min(MAX_TITLES, len(filled) - 1) and decide(RULES, top):
        top.k += 1
    return top.k
