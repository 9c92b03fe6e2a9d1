"""The tables that allow two readings with different answers. Each test gives the first fault of its kind."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from optteach.formats.cells import LETTER_PAIRS, SIGNS, WORDS, is_yes_or_no, number, same_name_twice, spelt_alike
from optteach.formats.columns import Column
from optteach.formats.layout import MOST_ROWS, REMARK_HEADINGS, Layout
from optteach.formats.rules import REFUSED, Fault, Rule
from optteach.model.budget import paced

ANSWER_HEADING = re.compile(
    r"((true|final|class|target) )?(class(es|ification)?|label|target|outcome|group|category|type|diagnosis|prognosis"
    r"|disease|species|taxon|genus|variety|cultivar)( (name|label|type|id|code))?"
)
ROW_NUMBER_HEADINGS = frozenset({"id", "#", "index", "no", "no.", "nr", "number", "row"})
TOTALS = frozenset({"total", "totals", "sum", "grand total"})
NO_CALLS = frozenset({"-", "–", "--", ".", "-/-", "N", "NN", "N/N", "n", "NC", "NoCall"})
CALL = re.compile(r"[012](\.0)?|[0-9][/|][0-9]|[ACGTU]([/|:]?[ACGTU])?|[acgtu]|AB|BB")
DOUBTS = frozenset({"v", "u", "d", "nd", "n.d.", "nt", "variable", "unknown", "unsure", "maybe", "missing", "both"})
DATE = re.compile(r"\d{4}-\d\d-\d\d 00:00:00|\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)")
STRAY_ROWS = 10
FEW_LABELS = 50
"""A column with more different cells holds no calls or answers."""
MAX_WHOLE_LABELS = 20
MAX_FRACTIONAL_LABELS = 10


def _first(columns: Iterable[Column], test: Callable[[Column], Fault | None]) -> Fault | None:
    return next(filter(None, map(test, paced(columns))), None)


def _nameless_row(table: Layout) -> Fault | None:
    if table.names and "" in table.names.counts:
        return table.fault(table.names, "has no name", "")
    if (group := table.group) and table.options.missing != "value":
        for cell in sorted(group.counts.keys() - group.known - set(group.declared or ())):
            return table.fault(group, f"has no group, but {cell!r}" if cell else "has no group", cell)
    empty = [line for line in table.grid.empty_rows if not table.header or line > table.grid.row_numbers[0]]
    blanks = [column for column in table.examples if "" in column.counts] if empty and not table.names else []
    if blanks and all("" in column.counts or len(column.counts) == 1 for column in table.examples):
        return Fault(f"line {empty[0]} could be blank, or a hypothesis with no marks and no name")
    return None


def _row_of_totals_or_headings(table: Layout) -> Fault | None:
    grid, examples = table.grid, table.examples
    is_total = (table.names or examples[0]).cells[-1].casefold().rstrip(":") in TOTALS
    if is_total and any((number(c.cells[-1]) or 0) > 1 and c.counts[c.cells[-1]] == 1 for c in examples):
        return Fault(f"{grid.row(-1)} looks like a row of totals")
    odd_cells: Counter[int] = Counter()
    for column in paced(column for column in examples if column.declared is None):
        is_repeated = column.heading in column.words and len(column.known) > 1
        if cell := column.heading if is_repeated else _stray(column, 1):
            odd_cells[column.cells.index(cell)] += 1
    for i, count in odd_cells.most_common(1):
        if count > max(1, len(examples) / 2) and len({column.cells[i] for column in examples}) > 1:
            advice = "" if table.header or i else ", which needs --header"
            return Fault(f"{grid.row(i + table.header)} looks like a row of headings{advice}")
    return None


def _stray(column: Column, most: float) -> str | None:
    """The only word among numbers, or yes and no, if it stands on at most this many rows."""
    words = column.words
    return words[0] if len(words) == 1 and column.counts[words[0]] <= most and len(column.cells) > 2 else None


def _remarks(table: Layout) -> Fault | None:
    for column in table.checked:
        if column.heading == "":
            return table.fault(column, "has no heading", next(filter(None, column.counts)))
        if column.name.casefold() in REMARK_HEADINGS and column.is_text:
            return table.fault(column, "looks like remarks, not an example")
    return None


def _answer(table: Layout) -> Fault | None:
    for column in table.checked:
        words = " ".join(re.findall("[a-z0-9]+", (column.heading or "").casefold()))
        if ANSWER_HEADING.fullmatch(words) and len(column.counts) > 1:
            return table.fault(column, "looks like the answer, not an example")
    return None


def _no_value(table: Layout) -> Fault | None:
    """Under `--missing value` such a mark is a label on either reading."""
    if table.options.missing == "value":
        return None
    for find in (_negative_marks, _marks_among_calls, _third_words):
        for column, cell in find(table.guessed):
            return table.fault(column, f"has {cell!r}, which may stand for no value", cell)
    return None


def _negative_marks(columns: list[Column]) -> Iterable[tuple[Column, str]]:
    """-9 as the only negative number; or -1 in a table that has 0 or 2 beside it, and so is not one of -1 and 1."""
    small = {
        column: set(map(number, column.known)) - {None} for column in paced(columns) if len(column.known) <= FEW_LABELS
    }
    has_codes = any(values <= {-1, 0, 1, 2} and values & {0, 2} for values in small.values())
    for column, values in small.items():
        negative = {value for value in values if value and value < 0}
        is_code = negative == {-1} and has_codes and values <= {-1, 0, 1, 2}
        if is_code or (negative in ({-9}, {-99}, {-999}) and all(value == int(value or 0) for value in values)):
            yield column, next(cell for cell in column.known if number(cell) in negative)


def _marks_among_calls(columns: list[Column]) -> Iterable[tuple[Column, str]]:
    """A column's own two calls show what it is, or else those of most columns do. Small letters are often codes."""
    few = [column for column in columns if len(column.known) <= FEW_LABELS]
    calls = {column: {cell for cell in column.known if CALL.fullmatch(cell)} for column in paced(few)}
    ambiguous = set("RYSWKM")  # a base that is one of two
    called = [c for c in few if calls[c] and set(c.known) - calls[c] <= NO_CALLS | ambiguous]
    are_most = 2 * len(called) > len(columns) and len(set().union(*(calls[column] for column in called))) > 1
    for column in called:
        own = calls[column]
        is_yes_and_no = {"Y", "N"} <= set(column.known) and own <= {"0", "1"}
        if not is_yes_and_no and (are_most or (len(own) > 1 and not any(map(str.islower, own)))):
            yield from ((column, cell) for cell in column.known if cell in NO_CALLS)


def _third_words(columns: list[Column]) -> Iterable[tuple[Column, str]]:
    """Letters and digits are yes and no only where most columns are. Beside one of them, a word must show doubt."""
    sorted_out = {column: found for column in paced(columns) if (found := _answers_and_others(column))}
    are_most = 2 * sum(len(others) < 2 for _, others in sorted_out.values()) > len(columns)
    for column, (answers, others) in sorted_out.items():
        has_both = len(set(answers.values())) == 2
        in_words = has_both and any(cell.casefold() in WORDS or cell in SIGNS for cell in answers)
        for cell in others if column.is_text else ():
            if in_words or (are_most and (len(others) == 1 if has_both else cell.casefold() in DOUBTS)):
                yield column, cell


def _answers_and_others(column: Column) -> tuple[dict[str, Any], list[str]] | None:
    """The cells that say yes or no, and the words beside them; None for a column of another kind."""
    if len(column.known) > FEW_LABELS or not {None, 0, 1}.issuperset(map(number, column.known)):
        return None
    folded = {cell.casefold() for cell in column.known}
    sides = WORDS | SIGNS | max(LETTER_PAIRS, key=lambda pair: len(folded & pair.keys()))
    answers = {cell: side for cell in column.known if (side := sides.get(cell.casefold(), number(cell))) is not None}
    others = [
        cell for cell in column.known if cell not in answers and not (column.states and column.states.lists(cell))
    ]
    return (answers, others) if answers else None


def _list_or_range(table: Layout) -> Fault | None:
    def test(column: Column) -> Fault | None:
        cells = column.states and column.states.list_or_range()
        text = "has {!r}, which holds {} if it is a range; write a range as 4-6, and a list as 4/6"
        return table.fault(column, text.format(*cells), cells[0]) if cells else None

    return _first(table.guessed, test)


def _several_states(table: Layout) -> Fault | None:
    def test(column: Column) -> Fault | None:
        cells = column.states.overlap() if column.states and not table.options.either else None
        return cells and table.fault(column, f"has {cells[0]!r}, which overlaps {cells[1]!r}", cells[0])

    return _first(table.guessed, test)


def _teaches_alone(table: Layout) -> Fault | None:
    def test(column: Column) -> Fault | None:
        holds = None if column.has_sets or len(column.known) < 3 else _looks_like(column, table)
        return table.fault(column, f"looks like {holds}, which would teach rows alone") if holds else None

    return _first(table.checked, test)


def _looks_like(column: Column, table: Layout) -> str | None:
    if all(map(is_yes_or_no, column.known)):
        return None
    start = number(column.cells[0])
    may_count = len(column.cells) >= 4 or column.name.casefold() in ROW_NUMBER_HEADINGS
    is_whole = len(column.known) == len(column.cells)
    if (
        start is not None
        and may_count
        and is_whole
        and all(number(cell) == start + i for i, cell in enumerate(column.cells))
    ):
        return "row numbers"
    if column.is_cut:
        return None
    numbers = {value for value in map(number, column.known) if value is not None}
    if 2 * len(numbers) < len(set(column.meanings.values())):
        return "names or free text" if len(column.known) >= max(5, MOST_ROWS * table.rows) else None
    if column.declared is not None:
        return None
    if any(value != value.to_integral_value() for value in numbers):
        many = len(numbers) > min(MAX_FRACTIONAL_LABELS, max(2, table.rows / 2))
    else:  # three small whole numbers on three rows are more likely labels
        fewest = 3 if max(map(abs, numbers)) > 9 else 4
        many = len(numbers) >= fewest and (len(numbers) > MAX_WHOLE_LABELS or len(numbers) >= MOST_ROWS * table.rows)
    return "measurements" if many else None


def _slip(table: Layout) -> Fault | None:
    def stray(column: Column) -> Fault | None:
        word = None if column.has_sets else _stray(column, max(1, len(column.cells) / 50))
        is_odd = word and (len(column.cells) >= STRAY_ROWS or number(word.removesuffix("-")) is not None)  # 1- is -1
        if word and is_odd and (len(word) > 1 or column.is_numeric):
            return table.fault(column, f"has {word!r}, the only text in its column", word)
        dates = [cell for cell in column.words if DATE.fullmatch(cell)]
        if dates and len(dates) < len(column.known):
            return table.fault(column, f"has {dates[0]!r}, which a spreadsheet may have made of a range", dates[0])
        return None

    def two_spellings(column: Column) -> Fault | None:
        if column is table.group:
            pair = same_name_twice(column.known)
        else:
            words = {} if column.all_numbers else {w: cell for cell, w in column.meanings.items() if isinstance(w, str)}
            pair = (alike := spelt_alike(words)) and (words[alike[0]], alike[1])
        return pair and table.fault(column, f"has {pair[0]!r} beside {pair[1]!r}", pair[0])

    columns = [column for column in table.guessed if not column.is_cut]
    groups = [table.group] if table.group and table.group.declared is None and not table.group.is_kept else []
    return _first(columns, stray) or _first([*columns, *groups], two_spellings)


def _missing(table: Layout) -> Fault | None:
    def test(column: Column) -> Fault | None:
        cell = next((cell for cell in column.counts if cell not in column.labels), None)
        return None if cell is None else table.fault(column, f"is {repr(cell) if cell else 'blank'}", cell)

    return _first(table.examples, test)


RULES = (
    Rule("A row with no name or group", REFUSED, "it may be no hypothesis", ["correct it"], _nameless_row),
    Rule("Totals, or a second header", REFUSED, "they are no hypotheses", ["correct it"], _row_of_totals_or_headings),
    Rule(
        "A column headed `notes` or the like, or not at all",
        REFUSED,
        "it may be no example",
        ["--ignore", "--keep"],
        _remarks,
    ),
    Rule(
        "One headed `class`, `label`, `species`, `diagnosis` or the like",
        REFUSED,
        "it gives the answer away",
        ["--group", "--names", "--ignore", "--keep"],
        _answer,
    ),
    Rule(
        "`-1` or `-9` beside 0, 1 and 2; `-`, `N` or `.` among bases or calls; a third word beside yes and no",
        REFUSED,
        "it may mean no value",
        ["--unknown", "--missing value", "--keep"],
        _no_value,
    ),
    Rule("`[4, 6]` beside `5`", REFUSED, "a list, or a range?", ["correct it", "--keep"], _list_or_range),
    Rule(
        "`red/brown`, `red or brown`, `{01}`, `[e o]` or `4-6` overlaps another cell of its column",
        REFUSED,
        "it may hold several states",
        ["--either", "--keep", "--unknown"],
        _several_states,
    ),
    Rule(
        "Row numbers, measurements or free text",
        REFUSED,
        "they would teach rows alone",
        ["--threshold", "--ignore", "--names", "--keep"],
        _teaches_alone,
    ),
    Rule(
        "`Red` beside `red`, or a lone word or date among numbers",
        REFUSED,
        "a slip would separate rows",
        ["correct it", "--unknown", "--keep"],
        _slip,
    ),
    Rule(
        "`?`, `NA`, `NaN`, `null`, `./.`, an error such as `#NUM!`, or a blank that is no mark's absence",
        REFUSED,
        "the cell is missing",
        ["--missing value", "--missing unknown", "--unknown"],
        _missing,
    ),
)
