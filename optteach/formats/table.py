"""A table as a class: which column holds the names, and which are examples.

Where the cells allow two readings, the table is refused with the option that settles it.
"""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optteach.formats.cells import is_value, number
from optteach.formats.columns import MOST_ROWS, Column
from optteach.formats.grid import Grid, Row, find_table
from optteach.formats.headings import LABEL_HEADINGS, LIKELY_NAME_HEADINGS, NAME_HEADINGS, REMARK_HEADINGS, has_header
from optteach.formats.options import TableOptions
from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import HypothesisClass
from optteach.model.names import tell_apart

log = logging.getLogger("optteach")


class Table(HypothesisClass):
    """A class that was read from a table."""

    reading: str
    """How the table was read, for the user to check."""


def read_table(rows: Sequence[Row], options: TableOptions) -> Table:
    """The class in a file's rows."""
    threshold = _threshold(options.threshold)
    grid = find_table(rows, None if options.transpose else options.header)
    bits = None if _listed(options.keep) else grid.split_bits()
    grid = bits or grid
    if options.transpose:
        grid = grid.transposed()
    header = _header(grid, options)
    columns = [Column(grid, j, header) for j in range(len(grid.columns))]
    ignored = _select(columns, options.ignore, "--ignore")
    kept = _select(columns, [name for name in _listed(options.keep) if name != "all"], "--keep")
    examples = [column for column in columns if column not in ignored and (column.heading or any(column.counts))]
    distinct = len(set(zip(*(column.cells for column in examples), strict=True)))
    if options.names is None:
        names = _find_names(examples, kept, distinct)
    else:
        names = _select(columns, str(options.names), "--names").pop()
    if kept & {*ignored, names}:
        raise InputError("a column cannot be kept as an example, and also ignored or used for the names")
    examples = [column for column in examples if column is not names]
    if "all" in _listed(options.keep):
        kept = set(examples)
    if not examples:
        raise InputError("no column is left to be an example")
    _check_rows(grid, header, examples, names)
    for column in examples:
        if column not in kept:
            _check_example(column, distinct, threshold)
    labels = [column.labels(options.missing, threshold, column in kept) for column in examples]
    if threshold is not None:
        _check_threshold([column for column in examples if column not in kept], threshold)
    row_names = names.cells if names else [str(i + 1) for i in range(len(examples[0].cells))]
    table = Table(_matrix(examples, labels), row_names, [c.name for c in examples], missing=options.missing)
    table.reading = _reading(grid, header, names, ignored) + "; a column for each digit" * bool(bits)
    return table


def _threshold(given: object) -> Decimal | None:
    value = None if given is None else number(str(given))
    if value is None and given is not None:
        raise InputError(f"--threshold is {given!r}, not a number")
    return value


def _header(grid: Grid, options: TableOptions) -> bool:
    header = options.header
    firsts = [column[0] for column in grid.columns]
    if header is None:
        named = _listed(options.names) + _listed(options.ignore) + _listed(options.keep)
        named += [part for name in named for part in name.split(",")]
        by_heading = any(name and name in firsts and not name.isdigit() for name in named)
        header = by_heading or has_header(grid.columns)
    if header is None:
        shown = ", ".join(repr(cell[:20]) for cell in firsts[:4]) + ", ..." * (len(firsts) > 4)
        raise InputError(f"{grid.row(0)} ({shown}) could be a header or a hypothesis: pass --header or --no-header")
    if header and len(grid.row_numbers) == 1:
        raise InputError("the table has a header and no hypotheses")
    return header


def _listed(given: Any) -> list[str]:
    return [] if given is None else [str(given)] if isinstance(given, str | int) else list(map(str, given))


def _select(columns: Sequence[Column], given: Any, option: str) -> set[Column]:
    """The columns that an option names, each by its heading or its number, or several as a list or a range."""
    chosen: set[Column] = set()
    headings = dict(zip(tell_apart(column.name for column in columns), columns, strict=True))
    for name in _listed(given):
        found = [column for column in columns if name.strip() in (column.heading, str(column.number))]
        found = found or [column for heading, column in headings.items() if name in (heading, f"#{column.number}")]
        if not found and option != "--names" and (parts := _parts(name, columns[-1].number)):
            chosen |= _select(columns, parts, option)
            continue
        if not found and name.isdigit():
            raise InputError(f"{option} {name}: the table goes from {columns[0]} to {columns[-1]}")
        if not found:
            raise unknown_name("column", name, headings)
        if len(found) > 1:
            ways = " or ".join(f"{option} '#{column.number}' for {column}" for column in found[:2])
            raise InputError(f"{option} {name} could mean two columns: pass {ways}")
        chosen.add(found[0])
    return chosen


def _parts(text: str, last: int) -> list[str]:
    """The columns of a list such as `a,b` or a range such as `3-7`. It is cut where it has passed the last column."""
    if ends := re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", text.strip()):
        first = int(ends[1])
        return [f"#{j}" if j <= last else str(j) for j in range(first, min(int(ends[2]), max(first, last + 1)) + 1)]
    return text.split(",") if "," in text else []


def _find_names(columns: Sequence[Column], kept: set[Column], rows: int) -> Column | None:
    """The column of names: one headed as such, or else a first or last column of text that hardly repeats."""
    if not columns:
        return None
    for column in columns:
        if column not in kept and (column.heading or "").casefold() in NAME_HEADINGS:
            return column
    first, texts = columns[0], [column for column in columns if column.is_text]
    if first.heading == "" and first not in kept and len(columns) > 1:
        return first
    column = first if first.is_text else columns[-1]
    heading, distinct, alone = (column.heading or "").casefold(), len(column.counts), texts == [column]
    if column in kept or column not in texts or len(columns) == 1 or heading in LABEL_HEADINGS | REMARK_HEADINGS:
        return None
    if 2 * sum(number(cell) is not None for cell in column.counts) > distinct or not (alone or column is first):
        return None
    likely, varied = heading in LIKELY_NAME_HEADINGS, 2 * distinct > rows
    shared = any(column.counts.keys() & other.counts.keys() for other in texts[1:])
    if (likely and varied) or (distinct >= MOST_ROWS * rows and (alone or (distinct >= 4 and not shared))):
        return None if "" in column.counts and distinct == 2 else column  # one word against blank is a mark
    if (likely and column is first) or (alone and varied and distinct > 2) or distinct == rows > 1 + shared:
        raise InputError(f"{column} could hold names or labels: pass --names {column.number} or --keep {column.number}")
    return None


def _check_rows(grid: Grid, header: bool, examples: Sequence[Column], names: Column | None) -> None:
    """Refuse rows that would pass for hypotheses and are none, and rows that would be lost."""
    if names and "" in names.counts:
        raise InputError(f"{names.place('')} has no name")
    marks_only = all("" in c.counts or len(c.counts) == 1 for c in examples) and any("" in c.counts for c in examples)
    empty = [line for line in grid.empty_rows if not header or line > grid.row_numbers[0]]
    if empty and not names and marks_only:
        raise InputError(f"line {empty[0]} could be blank, or a hypothesis with no marks: delete it, or name the rows")
    last, total = len(grid.row_numbers) - 1, (names or examples[0]).cells[-1].casefold().rstrip(":")
    counted = any((number(column.cells[-1]) or 0) > 1 and column.counts[column.cells[-1]] == 1 for column in examples)
    if total in ("total", "totals", "sum", "grand total") and counted:
        raise InputError(f"{grid.row(last)} looks like a row of totals: delete it, or rename it")
    strays: Counter[int] = Counter()
    for column in examples:
        repeated = column.heading and column.heading in column.counts and not is_value(column.heading)
        if cell := column.heading if repeated and len(column.known) > 1 else column.stray:
            strays[column.cells.index(cell)] += 1
    for i, count in strays.most_common(1):
        if 2 * count > len(examples) and len({column.cells[i] for column in examples}) > 1 < count:
            advice = "delete it" if header or i else "pass --header"
            raise InputError(f"{grid.row(i + header)} looks like a row of headings, not a hypothesis: {advice}")


def _check_example(column: Column, rows: int, threshold: Decimal | None) -> None:
    """Refuse a column that would teach the rows alone, or that is most likely no example."""
    j = column.number
    if column.heading == "":
        raise InputError(
            f"{column.place(next(filter(None, column.counts)))} has no heading: pass --ignore {j} or --keep {j}"
        )
    if column.name.casefold() in REMARK_HEADINGS and column.is_text:
        raise InputError(f"{column} looks like remarks, not an example: pass --ignore {j} or --keep {j}")
    if holds := column.looks_like(rows, cut=threshold is not None):
        cut = "--threshold T to make it yes or no, " * (column.is_numeric and threshold is None)
        raise InputError(
            f"{column} looks like {holds}, which would teach rows alone: pass {cut}--ignore {j} to leave it out, "
            f"--names {j} to name the rows by it, or --keep {j} (or --keep all) to use it as it is"
        )


def _check_threshold(columns: Sequence[Column], threshold: Decimal) -> None:
    numeric = [column for column in columns if column.is_numeric]
    if not numeric:
        raise InputError("--threshold does not apply: no example is a column of numbers")
    flattened = [c for c in numeric if {"0", "1"} == c.counts.keys() and not 0 < threshold <= 1]
    if flattened:
        log.warning(f"--threshold {threshold} makes the 0 and 1 of {flattened[0]} alike; --keep spares a column.")


def _matrix(columns: Sequence[Column], labels: Sequence[dict[str, Any]]) -> NDArray[Any]:
    small = all(type(label) is int and abs(label) < 128 for column in labels for label in column.values())
    matrix = np.empty((len(columns[0].cells), len(columns)), np.int8 if small else object, order="F")
    for j, (column, label) in enumerate(zip(columns, labels, strict=True)):
        matrix[:, j] = np.fromiter(map(label.__getitem__, column.cells), matrix.dtype, len(matrix))
    return matrix


def _reading(grid: Grid, header: bool, names: Column | None, ignored: set[Column]) -> str:
    parts = [f"headings from {grid.row(0)}" if header else f"no header, so examples go by {grid.column_word} number"]
    parts.append(f"names from {names}" if names else "no names, so hypotheses are numbered from 1")
    if grid.titles:
        parts.append(f"title above line {grid.titles[-1] + 1} skipped")
    if ignored:
        first = ", ".join(map(str, sorted(ignored, key=lambda column: column.number)[:5]))
        parts.append(f"without {first}" + f" and {len(ignored) - 5:,} more" * (len(ignored) > 5))
    return "; ".join(parts)
