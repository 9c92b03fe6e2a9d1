"""Which column holds the names of the rows."""

from collections.abc import Iterator

from optteach.formats.cells import SIGNS, number
from optteach.formats.columns import MOST_ROWS, REMARK_HEADINGS, Column, Layout
from optteach.formats.headings import LABEL_HEADINGS, LIKELY_NAME_HEADINGS, NAME_HEADINGS
from optteach.formats.rules import Fault, Rule
from optteach.model.budget import paced


def _headed(table: Layout) -> Column | None:
    first, *rest = table.examples
    corner = first if rest and first.heading == "" and not first.is_kept else None
    return next((column for column in table.checked if column.name.casefold() in NAME_HEADINGS), corner)


def _outer_text(table: Layout) -> Iterator[tuple[Column, bool, bool]]:
    """The first column if it is text, or the last if it alone is; whether it is alone, and shares words with others."""
    texts = [column for column in paced(table.examples) if column.is_text]
    if len(table.examples) > 1 and (texts[:1] == table.examples[:1] or texts == table.examples[-1:]):
        column, *others = texts
        is_mark = "" in column.counts and len(column.counts) == 2
        is_numbers = 2 * sum(number(cell) is not None for cell in paced(column.counts)) > len(column.counts)
        is_labels = column.is_kept or column.declared is not None or (column.has_sets and column.states.are_plain())
        if not (is_mark or is_numbers or is_labels or column.name.casefold() in LABEL_HEADINGS | REMARK_HEADINGS):
            yield column, not others, any(column.counts.keys() & other.counts.keys() for other in others)


def _unique(table: Layout) -> Column | None:
    for column, alone, shared in _outer_text(table):
        distinct = len(column.counts)
        is_headed_so = column.name.casefold() in LIKELY_NAME_HEADINGS and 2 * distinct > table.rows
        if is_headed_so or (distinct >= MOST_ROWS * table.rows and (alone or (distinct >= 4 and not shared))):
            return column
    return None


def _varied(table: Layout) -> Iterator[Fault]:
    for column, alone, shared in _outer_text(table):
        distinct = len(column.counts)
        is_headed_so = column.name.casefold() in LIKELY_NAME_HEADINGS and column is table.examples[0]
        if is_headed_so or (alone and distinct > max(2, table.rows / 2)) or distinct == table.rows > 1 + shared:
            yield column.fault("could hold names, groups or labels")
    *rest, last = table.examples
    texts = {cell for column in paced(rest) if column.is_text for cell in column.known}
    is_beside_signs = texts and SIGNS.keys() >= texts and last.declared is None
    if is_beside_signs and not last.is_kept and not last.has_sets and len(last.words) == table.rows > 2:
        yield last.fault("could hold names, groups or labels")


_WAYS = "--names, --keep"
RULES = (
    Rule("A column under `name`, `hypothesis`, `concept` or a blank corner", "The names: it says so", _WAYS, _headed),
    Rule("A first or sole last column of text that hardly repeats", "The names: labels would repeat", _WAYS, _unique),
    Rule("One that repeats a little", "Refused: it could hold names or labels", "--names, --group, --keep", _varied),
)
