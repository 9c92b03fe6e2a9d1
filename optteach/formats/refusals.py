"""The tables that allow two readings with different answers. Each test gives the faults of its kind."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from optteach.formats.cells import LETTER_PAIRS, SIGNS, WORDS, is_yes_or_no, number, same_name_twice, spelt_alike
from optteach.formats.columns import MOST_ROWS, REMARK_HEADINGS, Column, Layout
from optteach.formats.headings import KIND_HEADINGS, LIKELY_NAME_HEADINGS
from optteach.formats.rules import Fault, Rule
from optteach.model.budget import paced

Faults: TypeAlias = Iterator[Fault]

ANSWER_HEADING = re.compile(
    r"((true|final|class|target) )?(class(es|ification)?|label|target|outcome|diagnosis|prognosis|disease|species"
    r"|taxon|genus|variety|cultivar)( (name|label|type|id|code))?"
)
ROW_NUMBER_HEADINGS = frozenset({"id", "#", "index", "no", "no.", "nr", "number", "row"})
TOTALS = frozenset({"total", "totals", "sum", "grand total"})
NO_CALLS = frozenset({"-", "–", "--", ".", "-/-", "N", "NN", "N/N", "n", "00", "NC", "ND", "NoCall"})
CALL = re.compile(r"[012](\.0)?|[0-9][/|][0-9]|[ACGTU]([/|:]?[ACGTU])?|[acgtu]|AB|BB")
DOUBTS = re.compile(r"[vud-]|nd|n\.d\.|nt|variable|unknown|unsure|maybe|missing|both|skip(ped)?", re.IGNORECASE)
OPPOSITES = ({"present", "absent"}, {"positive", "negative"}, {"pos", "neg"}, {"pass", "fail"}, {"passed", "failed"})
DATE = re.compile(r"\d{4}-\d\d-\d\d 00:00:00|\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)")
STRAY_ROWS = 10
FEW_LABELS = 50
"""A column with more different cells holds no calls or answers."""
MAX_WHOLE_LABELS = 20
MAX_FRACTIONAL_LABELS = 10


def _odd_rows(table: Layout) -> Faults:
    grid, examples, group = table.grid, table.examples, table.group
    if table.names and "" in table.names.counts:
        yield table.names.fault("has no name", "")
    if group and table.options.missing != "value":
        for cell in sorted(group.counts.keys() - group.known - set(group.declared or ())):
            yield group.fault(f"has no group, but {cell!r}" if cell else "has no group", cell)
    empty = [line for line in grid.empty_rows if not table.header or line > grid.row_numbers[0]]
    marks_only = all("" in c.counts or len(c.counts) == 1 for c in examples) and any("" in c.counts for c in examples)
    if empty and marks_only and not table.names:
        yield Fault(f"line {empty[0]} could be blank, or a hypothesis with no marks and no name")
    is_total = (table.names or examples[0]).cells[-1].casefold().rstrip(":") in TOTALS
    if is_total and any((number(c.cells[-1]) or 0) > 1 and c.counts[c.cells[-1]] == 1 for c in examples):
        yield Fault(f"{grid.row(-1)} looks like a row of totals")
    odd_cells: Counter[int] = Counter()
    for column in paced(column for column in examples if column.declared is None):
        is_repeated = column.heading in column.words and len(column.known) > 1
        if word := column.heading if is_repeated else column.stray(1):
            odd_cells[column.cells.index(word)] += 1
    for i, count in odd_cells.most_common(1):
        if count > max(1, len(examples) / 2) and len({column.cells[i] for column in examples}) > 1:
            advice = "" if table.header or i else ", which needs --header"
            yield Fault(f"{grid.row(i + table.header)} looks like a row of headings{advice}")


def _remarks(table: Layout) -> Faults:
    for column in table.checked:
        if column.heading == "":
            yield column.fault("has no heading", next(filter(None, column.counts)))
        if column.name.casefold() in REMARK_HEADINGS and column.is_text:
            yield column.fault("looks like remarks, not an example")


def _answers(table: Layout) -> Faults:
    """`type`, `animal` and the like head ordinary examples too, so they count only where the names could have stood."""
    ends = () if table.names else (table.examples[0], table.examples[-1])
    for column in table.checked:
        words = " ".join(re.findall("[a-z0-9]+", (column.heading or "").casefold()))
        is_kind = column in ends and column.is_text and words in KIND_HEADINGS | LIKELY_NAME_HEADINGS - {"h"}
        if (is_kind or ANSWER_HEADING.fullmatch(words)) and len(column.counts) > 1:
            yield column.fault("looks like the answer, not an example")


def _no_values(table: Layout) -> Faults:
    """Under `--missing value` such a mark is a label on either reading."""
    few = [c for c in table.guessed if len(c.known) <= FEW_LABELS and table.options.missing != "value"]
    for find in (_negative_marks, _marks_among_calls, _third_words):
        for column, cell in find(few, len(table.examples) / 2):
            yield column.fault(f"has {cell!r}, which may stand for no value", cell)


def _negative_marks(columns: list[Column], _half: float) -> Iterator[tuple[Column, str]]:
    """-9 as the only negative number; or -1 in a table that has 0 or 2 beside it, and so is not one of -1 and 1."""
    has_codes = any(column.numbers <= {-1, 0, 1, 2} and column.numbers & {0, 2} for column in paced(columns))
    for column in paced(columns):
        negative = {value for value in column.numbers if value < 0}
        is_code = negative == {-1} and has_codes and column.numbers <= {-1, 0, 1, 2}
        if is_code or (negative in ({-9}, {-99}, {-999}) and all(value == int(value) for value in column.numbers)):
            yield column, next(cell for cell in column.known if number(cell) in negative)


def _marks_among_calls(columns: list[Column], half: float) -> Iterator[tuple[Column, str]]:
    """A column's own two calls show what it is, or else those of most columns do. Small letters are often codes."""
    found = ((column, set(filter(CALL.fullmatch, column.known))) for column in paced(columns))
    calls = {column: own for column, own in found if own and set(column.known) - own <= NO_CALLS | set("RYSWKM")}
    are_most = len(calls) > half and len(set().union(*calls.values())) > 1
    for column, own in calls.items():
        is_yes_and_no = {"Y", "N"} <= set(column.known) and own <= {"0", "1"}
        if not is_yes_and_no and (are_most or (len(own) > 1 and not any(map(str.islower, own)))):
            yield from ((column, cell) for cell in column.known if cell in NO_CALLS)


def _third_words(columns: list[Column], half: float) -> Iterator[tuple[Column, str]]:
    """Letters and digits are yes and no only where most columns are. Beside one of them, a word must show doubt."""
    found = []
    for column in paced(column for column in columns if column.numbers <= {0, 1}):
        folded = {cell.casefold() for cell in column.known}
        if any(pair <= folded for pair in OPPOSITES):  # beside these, `reduced` or `weak` is a state like any other
            yield from ((column, cell) for cell in filter(DOUBTS.fullmatch, column.known))
        sides = WORDS | SIGNS | max(LETTER_PAIRS, key=lambda pair: len(folded & pair.keys()))
        others = [cell for cell in column.known if cell.casefold() not in sides and number(cell) is None]
        if answers := {sides[word] for word in folded & sides.keys()} | column.numbers:
            words = [cell for cell in others if not (column.overlap and column.states.lists(cell))]
            found.append((column, words, len(answers) == 2, not folded.isdisjoint(WORDS | SIGNS)))
    are_most = sum(len(words) < 2 for _, words, _, _ in found) > half
    for column, words, has_both, is_spelt_out in found:
        for cell in words if column.is_text else ():
            if (is_spelt_out or (are_most and len(words) == 1)) if has_both else are_most and DOUBTS.fullmatch(cell):
                yield column, cell


def _overlaps(table: Layout) -> Faults:
    for column in () if table.options.either else table.guessed:
        if column.overlap:
            yield column.fault("has {!r}, which overlaps {!r}".format(*column.overlap), column.overlap[0])


def _unique(table: Layout) -> Faults:
    for column in table.checked:
        if len(column.known) > 2 and not column.has_sets and (holds := _looks_like(column, table.rows)):
            yield column.fault(f"looks like {holds}, which would teach rows alone")


def _looks_like(column: Column, rows: int) -> str | None:
    start = number(column.cells[0]) if len(column.known) == len(column.cells) else None
    may_count = len(column.cells) > 3 or column.name.casefold() in ROW_NUMBER_HEADINGS
    if start is not None and may_count and all(number(cell) == start + i for i, cell in enumerate(column.cells)):
        return "row numbers"
    if column.is_cut or all(map(is_yes_or_no, column.known)):
        return None
    numbers = column.numbers
    if 2 * len(numbers) < len(set(column.meanings.values())):
        return "names or free text" if len(column.known) >= max(5, MOST_ROWS * rows) else None
    if any(value != value.to_integral_value() for value in numbers):
        many = len(numbers) > min(MAX_FRACTIONAL_LABELS, max(2, rows / 2))
    else:  # three small whole numbers on three rows are more likely labels
        fewest = 3 if max(map(abs, numbers)) > 9 else 4
        many = len(numbers) > MAX_WHOLE_LABELS or len(numbers) >= max(fewest, MOST_ROWS * rows)
    return "measurements" if many and column.declared is None else None


def _slips(table: Layout) -> Faults:
    for column in (c for c in table.guessed if not c.is_cut and not c.all_numbers):
        word = None if column.has_sets else column.stray(max(1, len(column.cells) / 50))
        is_odd = word and (len(column.cells) >= STRAY_ROWS or number(word.removesuffix("-")) is not None)  # 1- is -1
        if word and is_odd and (len(word) > 1 or column.is_numeric):
            yield column.fault(f"has {word!r}, the only text in its column", word)
        for date in filter(DATE.fullmatch, column.words if column.numbers else ()):
            yield column.fault(f"has {date!r}, which a spreadsheet may have made of a range", date)
        words = {label: cell for cell, label in column.meanings.items() if isinstance(label, str)}
        if pair := spelt_alike(words):
            yield column.fault(f"has {words[pair[0]]!r} beside {pair[1]!r}", words[pair[0]])
    if (
        (group := table.group)
        and group.declared is None
        and not group.is_kept
        and (pair := same_name_twice(group.known))
    ):
        yield group.fault("has {!r} beside {!r}".format(*pair), pair[0])


def _missing(table: Layout) -> Faults:
    for column in paced(table.examples):
        for cell in (cell for cell in column.counts if cell not in column.labels):
            yield column.fault(f"is {repr(cell) if cell else 'blank'}", cell)


RULES = (
    Rule("A row with no name or group; totals; a second header", "Refused: no hypothesis", "correct it", _odd_rows),
    Rule("A column under `notes` or the like, or no heading", "Refused: no example", "--ignore, --keep", _remarks),
    Rule(
        "One under `class`, `label`, `species`, `diagnosis` or the like; with no names, outer text under `type` too",
        "Refused: it gives the answer away", "--group, --names, --ignore, --keep", _answers,
    ),
    Rule(
        "`-1` or `-9` beside 0, 1 and 2; `-`, `N` or `.` among bases or calls; a third word beside yes and no",
        "Refused: it may mean no value", "--unknown, --missing value, --keep", _no_values,
    ),
    Rule(
        "`red/brown`, `red or brown`, `{01}`, `[e o]` or `4-6` overlaps another cell of its column",
        "Refused: it may hold several states", "--either, --keep, --unknown", _overlaps,
    ),
    Rule(
        "Row numbers, measurements or free text",
        "Refused: they would teach rows alone", "--threshold, --ignore, --names, --keep", _unique,
    ),
    Rule(
        "`Red` beside `red`, or a lone word or date among numbers",
        "Refused: a slip would separate rows", "correct it, --unknown, --keep", _slips,
    ),
    Rule(
        "`?`, `NA`, `NaN`, `null`, `./.`, an error such as `#NUM!`, or a blank that is no mark's absence",
        "Refused: the cell is missing", "--missing value, --missing unknown, --unknown", _missing,
    ),
)  # fmt: skip
