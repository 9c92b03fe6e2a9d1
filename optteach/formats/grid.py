"""Finding the table among a file's rows: titles above it, blank rows and empty margins are dropped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from optteach.formats.cells import is_value
from optteach.formats.headings import SAMPLE, is_plainly_header
from optteach.formats.text import check_file_cells
from optteach.model.budget import paced
from optteach.model.errors import InputError

MAX_TITLES = 30


class Row(NamedTuple):
    """A line of a file or a row of a sheet, with its number from 1."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        """The cells that are not blank."""
        return list(filter(None, self.cells))


@dataclass(frozen=True)
class Grid:
    """A rectangle of cells, by column, that knows where in the file each stood."""

    columns: Sequence[Sequence[str]]
    row_numbers: Sequence[Any]
    column_numbers: Sequence[int]
    row_word: str = "line"
    column_word: str = "column"
    titles: Sequence[int] = ()
    """The lines that were dropped as titles."""
    empty_rows: Sequence[int] = ()
    """The lines that were dropped since they have cells, but all blank."""
    declared: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    """For some columns, by their numbers, the label that the format itself gives each text. None is unknown."""
    spellings: Mapping[int, Mapping[Any, str]] = field(default_factory=dict)
    """Likewise, the words that it gives the labels."""
    source: str | None = None
    """How the format lays out its table, if it is not by a header and a column of names."""

    def transposed(self) -> "Grid":
        """The same cells, with rows as columns."""
        columns = list(paced(zip(*self.columns, strict=True)))
        return Grid(columns, self.column_numbers, self.row_numbers, self.column_word, self.row_word, self.titles)

    def split_bits(self) -> "Grid | None":
        """A column for each digit, if every row is a string such as `0110`, with at most a name before it."""
        *names, words = self.columns
        length = len(words[0])
        if len(names) > 1 or length < 2 or not _all_bits(words, length) or any(_all_bits(n, len(n[0])) for n in names):
            return None
        if length == 2 and not any(word.startswith("0") for word in words):  # 10 and 11 are numbers
            return None
        check_file_cells(length * len(words))
        columns = [*names, *paced(zip(*words, strict=True))]
        return replace(self, columns=columns, column_numbers=range(1, len(columns) + 1))

    def row(self, i: int) -> str:
        """A row's place in the file."""
        return f"{self.row_word} {self.row_numbers[i]}"


def _all_bits(words: Sequence[str], length: int) -> bool:
    return all(len(word) == length and not word.strip("01") for word in words)


def find_table(rows: Sequence[Row], header: bool | None = None) -> Grid:
    """The table in these rows. A row of another length is refused, unless it is a title or has only blanks to spare."""
    filled = [row for row in paced(rows) if any(row.cells)]
    if not filled:
        raise InputError("the file has no table in it")
    lengths = Counter(len(row.cells) for row in paced(reversed(filled)) if len(row.cells) > 1)
    length = lengths.most_common(1)[0][0] if lengths else 1
    before_gap = {row.line for row, below in pairwise(rows[: 10 * MAX_TITLES]) if not any(below.cells)}
    first = _count_titles(filled, length, before_gap, header)
    table = filled[first:]
    if _lacks_corner(table, length):
        table[0] = Row(table[0].line, ["", *table[0].cells])
    _check_footer(table, rows)
    length = _width(table, length)
    cells = [row.cells for row in table]
    columns = {j + 1: tuple(map(itemgetter(j), cells)) for j in paced(range(length))}
    used = [j for j, column in columns.items() if any(column)]
    # A blank column between others is a mark that no row has.
    numbers = range(used[0], used[-1] + 1)
    empty = [row.line for row in paced(rows) if len(row.cells) >= length and not any(row.cells)]
    titles = [row.line for row in filled[:first]]
    return Grid([columns[j] for j in numbers], [row.line for row in table], numbers, titles=titles, empty_rows=empty)


def _count_titles(rows: Sequence[Row], length: int, before_gap: set[int], header: bool | None) -> int:
    """How many rows at the top are titles: any odd ones above a header, or else lone text and comments."""
    top, usual = rows[: MAX_TITLES + 1], islice((row.cells for row in rows if len(row.cells) == length), SAMPLE)
    width = sum(map(any, zip(*usual, strict=True)))

    def is_odd(row: Row) -> bool:
        is_corner = width == len(row.cells) == 2 and not row.cells[0]  # `,a` heads a table of one example
        return len(row.cells) < length or any(row.cells[length:]) or (2 * len(row.filled) <= width and not is_corner)

    k = next((k for k, row in enumerate(top) if not is_odd(row) and row.line not in before_gap), 0)
    sample = (row.cells[:length] for row in rows[k : k + SAMPLE] if len(row.cells) >= length)
    if k and header is not False and is_plainly_header(list(zip(*sample, strict=True))):
        return k
    for k, row in enumerate(top[:-1]):
        is_comment, below = row.filled[0][0] == "#", rows[k + 1 : k + SAMPLE]
        stands_off = len(row.filled) == 1 or (len(row.cells) != length and (is_comment or row.line in before_gap))
        if not (is_odd(row) and stands_off and (is_comment or not all(map(is_value, row.filled[1:] or row.filled)))):
            return k
        # A name and blanks may be a hypothesis, if another row has a blank or nothing else tells the rows apart.
        has_marks = any(len(other.filled) < width for other in below) or len({tuple(r.cells[1:]) for r in below}) == 1
        if has_marks and len(row.filled) == 1 and len(row.cells) >= length:
            if header is False:
                return k
            if header is None and row.line not in before_gap:
                raise InputError(
                    f"line {row.line} could be a title, or a hypothesis with no marks: pass --no-header to keep it, "
                    "or put a blank line under it"
                )
    return len(top) - 1


def _lacks_corner(table: Sequence[Row], length: int) -> bool:
    """Whether the header has no cell above the names, as R writes it and as pandas prints it."""
    if len(table) < 3 or len(table[0].cells) != length - 1 or any(len(row.cells) != length for row in table[1:]):
        return False
    names, *others = zip(*(row.cells for row in table[1:1000]), strict=True)
    columns = [(heading, *column) for heading, column in zip(table[0].cells, others, strict=True)]
    return len(set(names)) == len(names) and is_plainly_header(columns)


def _check_footer(table: Sequence[Row], rows: Sequence[Row]) -> None:
    """A remark under the table would pass for a hypothesis with no marks."""
    gap = max((row.line for row in paced(rows) if row.line < table[-1].line and not any(row.cells)), default=0)
    below = [row for row in table if row.line > gap]
    remarks = all(len(row.filled) == 1 < len(row.cells) and not is_value(row.filled[0]) for row in below)
    if remarks and len(below) < len(table) - 1:
        raise InputError(
            f"line {below[0].line} looks like a remark under the table: delete it, or the blank line above"
        )


def _width(table: Sequence[Row], usual: int) -> int:
    """How many cells count in each row. Refuses a ragged table."""
    shortest = min(len(row.cells) for row in table)
    if not any(any(row.cells[shortest:]) for row in paced(table)):
        return shortest
    odd = next(row for row in table if len(row.cells) < usual or any(row.cells[usual:]))
    model = next(row for row in table if len(row.cells) == usual)
    hint = ""
    if len(table[0].cells) == 2 and all(cell.isdigit() for cell in table[0].cells):
        hint = "; for a set cover, pass --format orlib or --format steiner"
    cells = f"{len(odd.cells)} cell{'s' * (len(odd.cells) != 1)}"
    raise InputError(f"line {odd.line} has {cells}, but line {model.line} has {usual}{hint}")
