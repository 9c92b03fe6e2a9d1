"""Whether the first row of a table is a header."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import compress
from math import prod
from string import ascii_lowercase
from typing import Literal

from optteach.formats.cells import SIGNS, all_values, is_among, is_missing, is_value, is_yes_or_no, known, number
from optteach.formats.options import TableOptions
from optteach.formats.rules import REFUSED, Fault, Rule, decide, first_to_apply
from optteach.model.budget import paced
from optteach.model.errors import InputError

NAME_HEADINGS = frozenset({"name", "names", "hypothesis", "hypotheses", "concept"})
LIKELY_NAME_HEADINGS = frozenset({"h", "id", "animal", "character", "item", "object", "person", "species", "taxon"})
LIKELY_NAME_HEADINGS |= {"accession", "isolate", "organism", "specimen", "strain"}
LABEL_HEADINGS = frozenset({"color", "colour", "shape", "size"})
_COMMON_HEADINGS = (LIKELY_NAME_HEADINGS - {"h"}) | LABEL_HEADINGS | {"category", "class", "label", "type"}

SAMPLE = 1000
CHANCE = 0.01
"""A row of new words is a header if a hypothesis would have so many with less than this probability."""

Kind = Literal["label", "word over values", "number over bits", "new word", "either"]


class FirstRow:
    """The first row of some columns, and how each of its cells stands to those below."""

    def __init__(self, columns: Sequence[Sequence[str]], options: TableOptions, place: str = "") -> None:
        columns = [column[:SAMPLE] for column in paced(columns) if any(column)]
        self.cells = [column[0] for column in columns]
        self.is_named = any(name in self.cells and not name.isdigit() for name in options.columns_named if name)
        self.place, self._columns, self._unknown = place, columns, options.marks
        self.all_differ = len(set(self.cells)) == len(self.cells)

    @cached_property
    def below(self) -> list[Counter[str]]:
        """The cells under each, without the copies of a header that comes again further down."""
        copies = 0
        if self.all_differ and len(self.cells) > 1 and not any(map(is_value, self.cells)):
            copies = sum(list(row) == self.cells for row in zip(*self._columns, strict=True)) - 1
        counts = [Counter(column[1:]) for column in paced(self._columns)]
        return [
            (body - Counter({cell: copies}) or body) if copies else body
            for cell, body in zip(self.cells, counts, strict=True)
        ]

    @cached_property
    def new_words(self) -> set[str]:
        """The cells that do not come again in their columns."""
        return {cell.casefold() for cell, body in zip(self.cells, self.below, strict=True) if cell not in body}

    @cached_property
    def kinds(self) -> list[Kind]:
        """What each cell is, beside its column and beside the values of all columns that have no text."""
        labels = [known(body, self._unknown) for body in paced(self.below)]
        values = set().union(*compress(self.below, map(all_values, paced(labels))))
        spelt = any(cell and number(cell) is None for cell in values)
        cells = zip(self.cells, self.below, paced(labels), strict=True)
        return [self._kind(cell, body, own, values, spelt) for cell, body, own in cells]

    def _kind(self, cell: str, body: Counter[str], labels: list[str], values: Collection[str], spelt: bool) -> Kind:
        if cell in body or (cell and is_missing(cell)) or is_among(cell, self._unknown):
            return "label"
        if not cell:
            return "either"
        if not all_values(labels) and (is_value(cell) or cell in SIGNS or not SIGNS.keys() >= set(labels)):
            return "label" if is_value(cell) and any(map(is_value, labels)) and cell in values else "new word"
        if not is_value(cell):
            return "word over values"
        if number(cell) is None and cell not in values and (len(cell) == 1 or not spelt):  # such as x, y and no
            return "either" if is_yes_or_no(cell) or "" in body else "word over values"
        fits = is_yes_or_no(cell) or not all(map(is_yes_or_no, labels))
        return "label" if fits else "number over bits"

    def count(self, kind: Kind) -> int:
        """How many cells are of a kind."""
        return self.kinds.count(kind)

    @cached_property
    def surprises(self) -> list[float]:
        """For each new word, Good and Turing's estimate of the chance that its column's next word is a new one."""
        bodies = (body for body, kind in zip(self.below, self.kinds, strict=True) if kind == "new word")
        return [(sum(n == 1 for n in body.values()) + 1) / (body.total() + 1) for body in bodies]

    @property
    def fault(self) -> Fault:
        """The row as a refusal shows it."""
        shown = ", ".join(repr(cell[:20]) for cell in self.cells[:4]) + ", ..." * (len(self.cells) > 4)
        return Fault(f"{self.place} ({shown}) could be a header or a hypothesis")


def _is_announced(row: FirstRow) -> bool:
    """An option names one of its cells, one says `name`, or it has the blank corner that pandas and R write."""
    if row.is_named or row.new_words & NAME_HEADINGS:
        return True
    (corner, *headings), names = row.cells, row.below[0]
    if corner or not all(headings) or "" in names or not 0 < len(names) == names.total():
        return False
    return len(names) > 2 or not all(map(is_value, headings)) or not any(map(is_value, names))


def _has_words_over_values(row: FirstRow) -> bool:
    return bool(row.below[0]) and row.count("word over values") >= max(1, 3 * row.count("label"))


def _has_new_words(row: FirstRow) -> bool:
    unlikely = prod(row.surprises) < CHANCE and sum(chance < 0.5 for chance in row.surprises) > 1
    is_new = bool(row.below[0]) and not row.count("label") and not _counts_up(row)
    return is_new and (unlikely or bool(row.new_words & _COMMON_HEADINGS))


def _has_labels(row: FirstRow) -> bool:
    if not row.below[0]:
        return all(is_value(cell) or is_missing(cell) for cell in row.cells[1:] or row.cells)
    if row.count("word over values") or row.new_words & _COMMON_HEADINGS or _counts_up(row):
        return False
    against = row.count("number over bits") + sum(chance < 0.5 for chance in row.surprises)
    # A heading may also be a label of its column, as in `x,y` above marks or `1,2` above bits.
    strangers = row.count("number over bits") + row.count("either") - row.cells.count("")
    return row.count("label") >= max(1, against) and not (row.all_differ and strangers >= row.count("label"))


def _counts_up(row: FirstRow) -> bool:
    """Whether the cells, or all but the first, could be the numbers or the letters of the columns, or years."""
    for cells in (row.cells, row.cells[1:]):
        if len(cells) > 2 and [cell.lower() for cell in cells[:26]] == list(ascii_lowercase[: len(cells)]):
            return True
        start = number(cells[0]) if cells else None
        is_long = start is not None and len(cells) >= (2 if start > 1000 else 3)
        if start is not None and is_long and all(number(cell) == start + j for j, cell in enumerate(cells)):
            return True
    return False


HEADER, HYPOTHESIS = "a header", "a hypothesis"
RULES = (
    Rule(
        "A first row with `name`, a blank corner, or a cell that an option names",
        HEADER,
        "it says so",
        ["--no-header"],
        _is_announced,
    ),
    Rule(
        "It has words above numbers, or above yes and no",
        HEADER,
        "they are no labels",
        ["--no-header"],
        _has_words_over_values,
    ),
    Rule("It has new words above words that repeat", HEADER, "so many are unlikely", ["--no-header"], _has_new_words),
    Rule(
        "It has labels of its columns, and does not count up",
        HYPOTHESIS,
        "it is like the rest",
        ["--header"],
        _has_labels,
    ),
    Rule("Any other first row", REFUSED, "it could be either", ["--header", "--no-header"], lambda row: row.fault),
)


def find_header(columns: Sequence[Sequence[str]], options: TableOptions, place: str) -> bool:
    """Whether the first row, which stands at this place, is a header."""
    header = options.header
    if header is None:
        decided = decide(RULES, FirstRow(columns, options, place))
        header = decided is not None and decided[0].verdict == HEADER
    if header and len(columns[0]) == 1:
        raise InputError("the table has a header and no hypotheses")
    return header


def is_plainly_header(columns: Sequence[Sequence[str]]) -> bool:
    """Whether the cells alone make the first row a header."""
    decided = first_to_apply(RULES, FirstRow(columns, TableOptions()))
    return decided is not None and decided[0].verdict == HEADER
