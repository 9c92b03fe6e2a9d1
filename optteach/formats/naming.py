"""Which column holds the names of the rows."""

from collections.abc import Iterator

from optteach.formats.cells import SIGNS, number
from optteach.formats.columns import Column
from optteach.formats.headings import LABEL_HEADINGS, LIKELY_NAME_HEADINGS, NAME_HEADINGS
from optteach.formats.layout import MOST_ROWS, REMARK_HEADINGS, Layout
from optteach.formats.rules import REFUSED, Fault, Rule, decide
from optteach.model.budget import paced


def _headed(table: Layout) -> Column | None:
    free = [column for column in table.examples if not column.is_kept]
    corner = [c for c in free[:1] if c is table.examples[0] and c.heading == "" and len(table.examples) > 1]
    return next((column for column in free if column.name.casefold() in NAME_HEADINGS), corner[0] if corner else None)


def _outer_texts(table: Layout) -> Iterator[tuple[Column, list[Column]]]:
    """The first column if it is text, then the last if it alone is or is headed so; each with the other texts."""
    texts = [column for column in paced(table.examples) if column.is_text and not SIGNS.keys() >= set(column.known)]
    for column in dict.fromkeys([table.examples[0], table.examples[-1]]) if len(table.examples) > 1 else ():
        heading = column.name.casefold()
        if column not in texts or not (
            column is table.examples[0] or len(texts) == 1 or heading in LIKELY_NAME_HEADINGS
        ):
            continue
        is_mark = "" in column.counts and len(column.counts) == 2
        is_numbers = 2 * sum(number(cell) is not None for cell in paced(column.counts)) > len(column.counts)
        is_labels = column.is_kept or column.has_sets or column.declared is not None or heading in LABEL_HEADINGS
        if not (is_mark or is_numbers or is_labels or heading in REMARK_HEADINGS):
            yield column, [other for other in texts if other is not column]


def _hardly_repeats(table: Layout) -> Column | None:
    for column, others in _outer_texts(table):
        distinct = len(column.counts)
        is_headed_so = column.name.casefold() in LIKELY_NAME_HEADINGS and 2 * distinct > table.rows
        stands_out = not others or (distinct >= 4 and not _shares_words(column, others))
        if is_headed_so or (stands_out and distinct >= MOST_ROWS * table.rows):
            return column
    return None


def _repeats_a_little(table: Layout) -> Fault | None:
    for column, others in _outer_texts(table):
        distinct = len(column.counts)
        is_headed_so = column.name.casefold() in LIKELY_NAME_HEADINGS and column is table.examples[0]
        is_varied = not others and distinct > 2 and 2 * distinct > table.rows
        never_repeats = distinct == table.rows and distinct > (2 if _shares_words(column, others) else 1)
        if is_headed_so or is_varied or never_repeats:
            return table.fault(column, "could hold names, groups or labels")
    return None


def _shares_words(column: Column, others: list[Column]) -> bool:
    return any(column.counts.keys() & other.counts.keys() for other in others)


NAMES = "the names"
RULES = (
    Rule(
        "A column headed `name`, `hypothesis` or `concept`, or under a blank corner",
        NAMES,
        "it says so",
        ["--names", "--keep"],
        _headed,
    ),
    Rule(
        "A first or last column of text that hardly repeats",
        NAMES,
        "labels would repeat",
        ["--names", "--keep"],
        _hardly_repeats,
    ),
    Rule(
        "One that repeats a little",
        REFUSED,
        "it could hold names or labels",
        ["--names", "--group", "--keep"],
        _repeats_a_little,
    ),
)


def find_names(table: Layout) -> Column | None:
    """The column of names, if there is one."""
    decided = decide(RULES, table)
    return decided[1] if decided else None
