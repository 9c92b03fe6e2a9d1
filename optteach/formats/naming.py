"""Which column holds the names of the rows."""

from optteach.formats.cells import number
from optteach.formats.columns import Column
from optteach.formats.headings import LABEL_HEADINGS, LIKELY_NAME_HEADINGS, NAME_HEADINGS
from optteach.formats.layout import MOST_ROWS, REMARK_HEADINGS, Layout
from optteach.formats.rules import REFUSED, Fault, Rule, decide


def _headed(table: Layout) -> Column | None:
    free = [column for column in table.examples if not column.is_kept]
    corner = [c for c in free[:1] if c is table.examples[0] and c.heading == "" and len(table.examples) > 1]
    return next((column for column in free if column.name.casefold() in NAME_HEADINGS), corner[0] if corner else None)


def _outer_text(table: Layout) -> tuple[Column, list[Column]] | None:
    """The first column if it is text, or the last if no other is; and the other columns of text."""
    texts = [column for column in table.examples if column.is_text]
    if not texts or len(table.examples) == 1 or not (texts[0] is table.examples[0] or texts == table.examples[-1:]):
        return None
    column = texts[0]
    is_mark = "" in column.counts and len(column.counts) == 2
    is_numbers = 2 * sum(number(cell) is not None for cell in column.counts) > len(column.counts)
    is_other = column.name.casefold() in LABEL_HEADINGS | REMARK_HEADINGS or column.is_kept or column.has_sets
    return None if is_mark or is_numbers or is_other or column.declared is not None else (column, texts[1:])


def _hardly_repeats(table: Layout) -> Column | None:
    if not (outer := _outer_text(table)):
        return None
    column, others = outer
    distinct = len(column.counts)
    if column.name.casefold() in LIKELY_NAME_HEADINGS and 2 * distinct > table.rows:
        return column
    stands_out = not others or (distinct >= 4 and not _shares_words(column, others))
    return column if stands_out and distinct >= MOST_ROWS * table.rows else None


def _repeats_a_little(table: Layout) -> Fault | None:
    if not (outer := _outer_text(table)):
        return None
    column, others = outer
    distinct = len(column.counts)
    is_headed_so = column.name.casefold() in LIKELY_NAME_HEADINGS and column is table.examples[0]
    is_varied = not others and distinct > 2 and 2 * distinct > table.rows
    never_repeats = distinct == table.rows and distinct > (2 if _shares_words(column, others) else 1)
    doubt = is_headed_so or is_varied or never_repeats
    return table.fault(column, "could hold names, groups or labels") if doubt else None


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
