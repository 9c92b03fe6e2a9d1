"""CSV that is safe to open in a spreadsheet: text that would run as a formula gets an apostrophe in front."""

import csv
import io
from collections.abc import Iterable
from fractions import Fraction

from optteach.formats.output import whole_file
from optteach.formats.text import PathLike


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV. Numbers stay numbers and None is an empty cell."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_cell, row) for row in rows)
    return buffer.getvalue()


def write_csv(path: PathLike, rows: Iterable[Iterable[object]]) -> None:
    """Write rows, the headings first, whole or not at all."""
    with whole_file(path) as draft:
        draft.write_text(csv_text(rows), encoding="utf-8", newline="")


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Fraction):  # a spreadsheet reads 7/3 as a date
        return int(value) if value.denominator == 1 else float(value)
    text = str(value)
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@")) else text
