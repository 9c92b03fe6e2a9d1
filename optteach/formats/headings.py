"""Whether the first row of a table is a header."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import compress
from math import prod
from string import ascii_lowercase

from optteach.formats.cells import SIGNS, all_values, is_among, is_missing, is_value, is_yes_or_no, known, number
from optteach.formats.options import TableOptions
from optteach.formats.rules import Fault, Rule, decide
from optteach.model.budget import paced
from optteach.model.errors import InputError

NAME_HEADINGS = frozenset({"name", "names", "hypothesis", "hypotheses", "concept"})
LIKELY_NAME_HEADINGS = frozenset({"h", "id", "animal", "character", "item", "object", "person", "species", "taxon"})
KIND_HEADINGS = frozenset({"category", "group", "type", "accession", "isolate", "organism", "specimen", "strain"})
LABEL_HEADINGS = frozenset({"color", "colour", "shape", "size"})
_COMMON_HEADINGS = (LIKELY_NAME_HEADINGS | KIND_HEADINGS | LABEL_HEADINGS | {"class", "label"}) - {"h", "group"}

SAMPLE = 1000
CHANCE = 0.01
"""A row of new words is a header if a hypothesis would have so many with less than this probability."""


class FirstRow:
    """The first row of some columns, and how each of its cells stands to those below."""

    def __init__(self, columns: Sequence[Sequence[str]], options: TableOptions, place: str = "") -> None:
        columns = [column[:SAMPLE] for column in paced(columns) if any(column)]
        self.cells, self.options = [column[0] for column in columns], options
        self.below = [Counter(column[1:]) for column in paced(columns)]
        self.all_differ = len(set(self.cells)) == len(self.cells)
        if self.all_differ and len(columns) > 1 and not any(map(is_value, self.cells)):  # a header may come again
            copies = sum(list(row) == self.cells for row in paced(zip(*columns, strict=True))) - 1
            for cell, body in zip(self.cells, self.below, strict=True):
                body -= Counter({cell: copies} if copies < body.total() else ())
        self.new = {cell.casefold() for cell, body in zip(self.cells, self.below, strict=True) if cell not in body}
        shown = ", ".join(repr(cell[:20]) for cell in self.cells[:4]) + ", ..." * (len(self.cells) > 4)
        self.fault = Fault(f"{place} ({shown}) could be a header or a hypothesis")

    @cached_property
    def kinds(self) -> list[str]:
        """What each cell is, beside its column and beside the values of all columns that have no text."""
        labels = [known(body, self.options.marks) for body in paced(self.below)]
        values = set().union(*compress(self.below, map(all_values, paced(labels))))
        spelt = any(cell and number(cell) is None for cell in paced(values))
        cells = zip(self.cells, self.below, paced(labels), strict=True)
        return [self._kind(cell, body, own, values, spelt) for cell, body, own in cells]

    def _kind(self, cell: str, body: Counter[str], labels: list[str], values: Collection[str], spelt: bool) -> str:
        if cell in body or (cell and is_missing(cell)) or is_among(cell, self.options.marks):
            return "label"
        if not cell:
            return "blank"
        if not all_values(labels) and (is_value(cell) or cell in SIGNS or not SIGNS.keys() >= set(labels)):
            return "label" if is_value(cell) and any(map(is_value, labels)) and cell in values else "new word"
        if not is_value(cell):
            return "word over values"
        if number(cell) is None and cell not in values and (len(cell) == 1 or not spelt):  # such as x, y and no
            return "either" if is_yes_or_no(cell) or "" in body else "word over values"
        return "label" if is_yes_or_no(cell) or not all(map(is_yes_or_no, labels)) else "number over bits"

    @cached_property
    def chances(self) -> list[float]:
        """For each new word, Good and Turing's estimate of the chance that its column's next word is a new one."""
        bodies = (body for body, kind in zip(self.below, self.kinds, strict=True) if kind == "new word")
        return [(sum(n == 1 for n in body.values()) + 1) / (body.total() + 1) for body in bodies]


def _is_announced(row: FirstRow) -> bool:
    named = (name in row.cells for name in row.options.columns_named if name and not name.isdigit())
    if any(named) or row.new & NAME_HEADINGS:
        return True
    (corner, *headings), names = row.cells, row.below[0]
    if corner or not all(headings) or "" in names or not 0 < len(names) == names.total():
        return False
    return len(names) > 2 or not all(map(is_value, headings)) or not any(map(is_value, names))


def _has_words(row: FirstRow) -> bool:
    if not row.below[0] or "word over values" in row.kinds:
        return bool(row.below[0]) and row.kinds.count("word over values") >= 3 * row.kinds.count("label")
    unlikely = prod(row.chances) < CHANCE and sum(chance < 0.5 for chance in row.chances) > 1
    return (unlikely or bool(row.new & _COMMON_HEADINGS)) and "label" not in row.kinds and not _counts_up(row)


def _has_labels(row: FirstRow) -> bool:
    if not row.below[0]:
        return all(is_value(cell) or is_missing(cell) for cell in row.cells[1:] or row.cells)
    kinds = Counter(row.kinds)
    against = kinds["number over bits"] + sum(chance < 0.5 for chance in row.chances)
    # A heading may also be a label of its column, as in `x,y` above marks or `1,2` above bits.
    in_doubt = row.all_differ and kinds["number over bits"] + kinds["either"] >= kinds["label"]
    is_odd = in_doubt or kinds["word over values"] or row.new & _COMMON_HEADINGS or _counts_up(row)
    return kinds["label"] >= max(1, against) and not is_odd


def _counts_up(row: FirstRow) -> bool:
    """Whether the cells, or all but the first, could be the numbers or the letters of the columns, or years."""
    for cells in filter(None, (row.cells, row.cells[1:])):
        if len(cells) > 2 and [cell.lower() for cell in cells[:26]] == list(ascii_lowercase[: len(cells)]):
            return True
        start = number(cells[0])
        is_long = start is not None and len(cells) >= (2 if start > 1000 else 3)
        if start is not None and is_long and all(number(cell) == start + j for j, cell in enumerate(cells)):
            return True
    return False


RULES = (
    Rule(
        "A first row with `name`, a blank corner, or a cell that an option names",
        "A header: it says so", "--no-header", _is_announced,
    ),
    Rule(
        "It has words above numbers or yes and no, or new words above words that repeat",
        "A header: they are no labels", "--no-header", _has_words,
    ),
    Rule("It has its columns' labels, not counting up", "A hypothesis: it is like the rest", "--header", _has_labels),
    Rule("Any other first row", "Refused: it could be either", "--header, --no-header", lambda row: [row.fault]),
)  # fmt: skip


def find_header(columns: Sequence[Sequence[str]], options: TableOptions, place: str) -> bool:
    """Whether the first row, which stands at this place, is a header."""
    header = options.header
    if header is None:
        header = decide(RULES, FirstRow(columns, options, place))[0].startswith("A header")
    if header and len(columns[0]) == 1:
        raise InputError("the table has a header and no hypotheses")
    return header


def is_plainly_header(columns: Sequence[Sequence[str]]) -> bool:
    """Whether the cells alone make the first row a header."""
    row = FirstRow(columns, TableOptions())
    return _is_announced(row) or _has_words(row)
