"""What the text of a cell means: a number, yes or no, a mark, or nothing."""

import re
from collections.abc import Collection
from decimal import Decimal
from functools import lru_cache
from typing import Any

WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0}
LETTER_PAIRS = ({"y": 1, "n": 0}, {"t": 1, "f": 0})
MARKS = frozenset("xX*✓✔☑✅")
"""These mean yes where the only other cell is a blank."""

_MISSING = frozenset({"", "?", "na", "n/a", "nan", "null", "<na>", "#n/a", "#value!", "#ref!", "#div/0!", "#name?"})
# With a leading zero, as in 007, it is a code and not a number.
_NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]{0,99})([.,][0-9]{0,99})?|\.[0-9]{1,99})([eE][+-]?[0-9]{1,3})?")
_ASCII = {0xFF10 + digit: str(digit) for digit in range(10)} | {ord("−"): "-"}
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def is_missing(cell: str) -> bool:
    """Whether a cell is blank, `?`, or one of the ways in which programs write that there is no value."""
    return cell.casefold() in _MISSING


@lru_cache(maxsize=1 << 16)
def number(cell: str) -> Decimal | None:
    """The number in a cell, with a decimal point or comma. `1,234` could be two, and is none."""
    cell = cell.translate(_ASCII)
    if not _NUMBER.fullmatch(cell) or _THOUSANDS.fullmatch(cell):
        return None
    return Decimal(cell.replace(",", "."))


def is_yes_or_no(cell: str) -> bool:
    """Whether a cell can stand for yes or no."""
    folded = cell.casefold()
    return folded in WORDS or any(folded in pair for pair in LETTER_PAIRS) or number(cell) in (0, 1)


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a mark, yes or no, as opposed to free text."""
    return cell in MARKS or is_yes_or_no(cell) or number(cell) is not None


def meanings(cells: Collection[str]) -> dict[str, Any]:
    """The label for each of a column's distinct cells: numbers by value, yes and no as 1 and 0, other text as it is.

    Letters count as yes and no only if the column has no other letters: in a column of `f`, `n` and `s` they are codes.
    """
    if set(cells) <= MARKS:
        return dict.fromkeys(cells, 1)
    letters = {cell.casefold() for cell in cells if len(cell) == 1 and cell.isalpha()}
    spellings = WORDS | next((pair for pair in LETTER_PAIRS if letters <= pair.keys()), {})
    labels: dict[str, Any] = {}
    for cell in cells:
        value = number(cell)
        labels[cell] = spellings.get(cell.casefold(), cell) if value is None else _plain_number(value)
    if set(labels.values()) <= {0, 1}:
        return labels
    # Beside other labels, yes and no are shown as they were first written.
    first: dict[Any, str] = {}
    for cell in cells:
        if cell.casefold() in spellings:
            first.setdefault(labels[cell], cell)
    return {cell: first.get(label, label) for cell, label in labels.items()}


def _plain_number(value: Decimal) -> int | float | Decimal:
    """An int or a float, unless that would round."""
    if value == value.to_integral_value():
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else value
