"""Cells that may hold several states: lists such as `red/brown` and `{01}`, and ranges such as `4-6` and `>5`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any, TypeAlias

from optteach.formats.cells import is_among, is_missing, meanings, number, plain_number
from optteach.model.budget import paced
from optteach.model.errors import InputError
from optteach.model.labels import MAX_OVERLAPPING, Either

Point: TypeAlias = tuple[Decimal, int]
"""A number, with -1 for just below it, 1 for just above it, and otherwise 0."""

_SIGN_OF_SEVERAL = re.compile(r"[/|,;&{(\[<>≤≥±]|\s(or|to)\s|[0-9]\s*+([-–—+]|\.\.)", re.IGNORECASE)
_BETWEEN = re.compile(r"[/|,;&]|\sor\s", re.IGNORECASE)
_RANGE = re.compile(r"(-?[0-9.,]*?[0-9])\s*+(?:[-–—]|to|\.\.)\s*+(-?[0-9.,]++)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[0-9]{1,3}(,[0-9]{3})++")
_UNIT = re.compile(r"(?<=[0-9)])\s?(%|[^\W\d_]{1,6})$")
_EXTREMES = re.compile(r"(?=.*(?:[-–]\)|\([-–]))\(?([0-9.]++)[-–()0-9. ]{1,60}?(?<![0-9.])([0-9.]++)\)?")
"""A flora's `(3-)4-6(-8)`, whose rare values count too."""
_INFINITY = Decimal("inf")


class States:
    """The states in each of a column's different cells. `unknown` are the marks that were declared."""

    def __init__(self, cells: Collection[str], unknown: Collection[str]) -> None:
        are_codes = {len(cell) for cell in cells if cell[0] != "["} == {1}
        units = {unit[1] for cell in paced(cells) if (unit := _UNIT.search(cell))}
        bare = {cell: _UNIT.sub("", cell) if len(units) == 1 else cell for cell in paced(cells)}
        self._parts = {cell: _parts(bare[cell], are_codes) for cell in paced(cells)}
        intervals = _intervals(self._parts)
        # Among single digits, `[0 2]` is a list; `[4, 6]` could be either, and is kept in doubt.
        are_digits = all(len(part) == 1 for parts in self._parts.values() for part in parts if number(part) is not None)
        self._in_doubt = {cell: self._parts[cell] for cell in intervals if are_digits and "," in cell}
        self._parts |= {cell: [" to ".join(self._parts[cell])] for cell in intervals if not are_digits}
        self._vague = {
            c for c, parts in paced(self._parts.items()) if any(is_missing(p) or is_among(p, unknown) for p in parts)
        }
        words = dict.fromkeys(part for cell in cells if cell not in self._vague for part in self._parts[cell])
        self._spans = {word: span for word in paced(words) if (span := _span(word))}
        self._points = sorted({point for span in self._spans.values() for point in span})
        first: dict[str, Any] = {}
        self._states = {
            word: first.setdefault(label.casefold(), label) if isinstance(label, str) and len(label) > 2 else label
            for word, label in meanings(words).items()
        }

    @staticmethod
    def may_be_in(cells: Collection[str]) -> bool:
        """Whether any cell could hold several states."""
        return _SIGN_OF_SEVERAL.search("\n".join(cells)) is not None

    def lists(self, cell: str) -> bool:
        """Whether a cell lists states that other cells of its column have."""
        return self._parts[cell] != [cell] and any(part in self._parts for part in self._parts[cell])

    def are_plain(self) -> bool:
        """Whether these are surely states, and not names such as `Smith, J` beside `Smith, K`."""
        return not any(cell[0].isalpha() for cell in self._parts) or any(map(self.lists, self._parts))

    def overlap(self) -> tuple[str, str] | None:
        """A cell of several states, and another that shares one. `4` and `4.0` are not two cells."""
        several = {cell for cell, parts in self._parts.items() if parts != [cell] or _is_range(self._spans.get(cell))}
        if pair := self._list_or_range():
            return pair
        if self._vague:
            return (vague := min(self._vague)), next((cell for cell in self._parts if cell != vague), vague)
        holders: dict[Any, str] = {}
        for cell in paced(sorted(self._parts, key=lambda cell: cell not in several)):
            for state in self._held(cell):
                if holders.get(state, cell) != cell:
                    return holders[state], cell
                if cell in several:
                    holders[state] = cell
        return None

    def _list_or_range(self) -> tuple[str, str] | None:
        between = ((cell, digit) for cell, (a, b) in self._in_doubt.items() for digit in self._spans if a < digit < b)
        return next(between, None)

    def labels(self, place: str) -> Mapping[str, Any]:
        """The label of each cell. One that lists a mark for no value could be anything, so it is unknown."""
        if len(self._parts) > MAX_OVERLAPPING:
            raise InputError(f"{place}, with several states in a cell, is past the limit of {MAX_OVERLAPPING:,} labels")
        if pair := self._list_or_range():
            raise InputError(f"{place} has {pair[0]!r}, which holds {pair[1]} if it is a range: write 4-6, or 4/6")
        return {cell: None if cell in self._vague else Either(*self._held(cell), text=cell) for cell in self._parts}

    def cut(self, threshold: Decimal) -> Mapping[str, Any]:
        """Each cell of numbers as 1 from the threshold up, 0 below it, or both."""
        spans = {cell: [self._spans.get(part) for part in parts] for cell, parts in self._parts.items()}
        return {
            cell: Either(*(int(end >= (threshold, 0)) for span in found if span for end in span), text=cell)
            for cell, found in spans.items()
            if all(found)
        } | dict.fromkeys(self._vague)

    def _held(self, cell: str) -> list[Any]:
        """Two ranges meet exactly if one holds an end of the other, so a range stands for the ends that lie in it."""
        held = []
        for part in self._parts[cell]:
            if _is_range(span := self._spans.get(part)) and span:
                inside = self._points[bisect_left(self._points, span[0]) : bisect_right(self._points, span[1])]
                held += [
                    f"{'<=>'[side + 1]}{end}" if side or end.is_infinite() else plain_number(end)
                    for end, side in inside
                ]
            else:
                held.append(self._states[part])
        return held


def _intervals(parts: Mapping[str, list[str]]) -> list[str]:
    """The cells such as `[10, 20]`, unless one in square brackets is plainly a list."""
    ends = {cell: list(map(number, found)) for cell, found in parts.items() if cell[0] == "[" and len(found) > 1}
    is_ascending = (
        len(pair) == 2 and pair[0] is not None and pair[1] is not None and pair[0] < pair[1] for pair in ends.values()
    )
    return list(ends) if all(is_ascending) else []


def _parts(cell: str, are_codes: bool) -> list[str]:
    """The alternatives in a cell. In brackets spaces part them too, and so does nothing, as in `{01}` or `{AG}`.

    `[12]` is twelve, unless the column's other cells are codes of one character.
    """
    if cell == "±":
        return ["+", "-"]
    if ends := _EXTREMES.fullmatch(cell):
        return [f"{ends[1]}-{ends[2]}"]
    if number(cell) is not None or _THOUSANDS.fullmatch(cell) or _span(cell):
        return [cell]
    if bracketed := cell[0] + cell[-1] in ("{}", "[]", "()") and len(cell) > 2:
        inside = cell[1:-1].strip()
        if (cell[0] != "[" or are_codes) and re.fullmatch("[0-9]+|[A-Z]+", inside):
            return list(inside)
    pieces = _BETWEEN.split(inside if bracketed else cell)
    pieces = pieces[0].split() if bracketed and len(pieces) == 1 else pieces
    parts = ["?" if piece.strip() == "." else piece.strip().strip("'\"") for piece in pieces]
    return parts if parts and all(parts) else [cell]


def _span(word: str) -> tuple[Point, Point] | None:
    """The ends of a number, of a range, or of one that is open such as `>5` or `5+`."""
    if (value := number(word)) is not None:
        return (value, 0), (value, 0)
    if (ends := _RANGE.fullmatch(word[:250])) and None not in (found := (number(ends[1]), number(ends[2]))):
        return ((found[0], 0), (found[1], 0)) if found[0] < found[1] else None  # type: ignore[operator, return-value]
    sign, digits = ("≥", word[:-1]) if word.endswith("+") else (word[:1], word[1:])
    if sign in ("<", ">", "≤", "≥") and (value := number(digits.removeprefix("=").strip())) is not None:
        strict = int(sign in "<>" and not digits.startswith("="))
        return ((value, strict), (_INFINITY, 0)) if sign in ">≥" else ((-_INFINITY, 0), (value, -strict))
    return None


def _is_range(span: tuple[Point, Point] | None) -> bool:
    return span is not None and span[0] != span[1]
