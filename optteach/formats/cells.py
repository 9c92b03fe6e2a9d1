"""What the text of a cell means: a number, yes or no, a mark, or nothing."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from optteach.model.budget import paced

TICKS = frozenset({*"✓✔☑✅", "✔\ufe0f"})
WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0} | dict.fromkeys(TICKS, 1) | dict.fromkeys("✗✘☐❌", 0)
LETTER_PAIRS = ({"y": 1, "n": 0}, {"t": 1, "f": 0})
MARKS = frozenset("xX*")
"""These mean yes against a blank or a dash. Beside a tick, an x means no."""
SIGNS = {"+": 1, "-": 0, "−": 0, "–": 0}
UNLISTED = "<no line>"
"""The cell of a pair that a table with a line for each cell leaves out."""

_ERRORS = "value|ref|div/0|num|null|spill|calc|field|blocked|connect|busy|unknown|python|external|error"
_MISSING = frozenset({"", "?", "na", "n/a", "nan", "null", "<na>", "./.", ".|.", UNLISTED})
_MISSING |= {"#n/a", "#name?", "#getting_data", *(f"#{error}!" for error in _ERRORS.split("|"))}
# With a leading zero, as in 007, it is a code and not a number.
_NUMBER = re.compile(r"[+-]?(?:(?:0|[1-9][0-9]{0,99})(?:[.,][0-9]{0,99})?|\.[0-9]{1,99})(?:[eE][+-]?[0-9]{1,3})?")
_ASCII = {0xFF10 + digit: str(digit) for digit in range(10)} | dict.fromkeys((ord("−"), 0xFF0D), "-")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_NUMBER_LINES = re.compile(rf"(?:(?!{_THOUSANDS.pattern}\n){_NUMBER.pattern}\n)++")


def known(cells: Collection[str], unknown: Collection[str] = ()) -> list[str]:
    """The cells that are neither missing nor declared unknown."""
    if not unknown and _MISSING.isdisjoint(map(str.casefold, cells)):
        return list(cells)
    return [cell for cell in cells if not is_missing(cell) and not is_among(cell, unknown)]


def is_among(cell: str, marks: Collection[str]) -> bool:
    """Whether a cell is one of these marks, as text or as a number."""
    return cell in marks or (bool(marks) and number(cell) is not None and number(cell) in map(number, marks))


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


def all_numbers(cells: Collection[str]) -> bool:
    """Whether every cell is a number in ASCII. One match for a column is far quicker than `number` for each cell."""
    text = "\n".join(cells) + "\n"
    return text.count("\n") == len(cells) and _NUMBER_LINES.fullmatch(text) is not None


def at_least(numbers: Iterable[str], threshold: Decimal) -> dict[str, int]:
    """1 for each number in ASCII from the threshold up, else 0. Rounding keeps order, so only a tie needs decimals."""
    rounded = float(threshold)
    values = ((cell, float(cell.replace(",", "."))) for cell in numbers)
    return {c: int(Decimal(c.replace(",", ".")) >= threshold if v == rounded else v > rounded) for c, v in values}


def is_yes_or_no(cell: str) -> bool:
    """Whether a cell can stand for yes or no."""
    folded = cell.casefold()
    return folded in WORDS or any(folded in pair for pair in LETTER_PAIRS) or number(cell) in (0, 1)


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a mark, yes or no, as opposed to free text."""
    return cell in MARKS or is_yes_or_no(cell) or number(cell) is not None


def all_values(cells: Collection[str]) -> bool:
    """Whether no cell is free text."""
    return all_numbers(cells) or all(map(is_value, cells))


def meanings(cells: Collection[str]) -> dict[str, Any]:
    """The label for each of a column's distinct cells: numbers by value, yes and no as 1 and 0, other text as it is.

    Text that differs only in how an accent is encoded is one label.
    Letters count as yes and no only if the column has no other letters: in a column of `f`, `n` and `s` they are codes.
    """
    folded = {cell.casefold() for cell in cells}
    if folded - {"-"} in ({"x"}, {"*"}):
        return {cell: int(cell != "-") for cell in cells}
    if "x" in folded and folded - {"x"} <= TICKS:
        return {cell: int(cell in TICKS) for cell in cells}
    letters = {cell for cell in folded if len(cell) == 1 and cell.isalpha()}
    spellings = WORDS | next((pair for pair in LETTER_PAIRS if letters <= pair.keys()), {})
    labels: dict[str, Any] = {}
    for cell in paced(cells):
        value = number(cell)
        labels[cell] = spellings.get(cell.casefold(), normalize("NFC", cell)) if value is None else plain_number(value)
    if set(labels.values()) <= {0, 1}:
        return labels
    # Beside other labels, yes and no are shown as they were first written.
    first: dict[Any, str] = {}
    for cell in cells:
        if cell.casefold() in spellings:
            first.setdefault(labels[cell], cell)
    return {cell: first.get(label, label) for cell, label in labels.items()}


def spelt_alike(words: Iterable[str]) -> tuple[str, str] | None:
    """A word, and an earlier one that differs only in case, spaces or a final stop. Codes like `Aa` and `AA` pass."""
    first: dict[str, str] = {}
    for word in paced(words):
        folded = " ".join(normalize("NFKC", word).casefold().rstrip(".").split())
        if len(word) > 2 and first.setdefault(folded, word) != word:
            return word, first[folded]
    return None


def same_name_twice(names: Collection[str]) -> tuple[str, str] | None:
    """Among names that are meant to repeat, as those of groups are: two that are spelt alike or are one number."""
    first: dict[Any, str] = {}
    twice = ((name, first[key]) for name, key in meanings(names).items() if first.setdefault(key, name) != name)
    return spelt_alike(names) or next(twice, None)


def plain_number(value: Decimal) -> int | float | Decimal:
    """An int or a float, unless that would round."""
    if value == value.to_integral_value():
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else value
