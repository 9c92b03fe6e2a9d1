"""The columns of a table: what each holds, its labels, and how an option names one."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from optteach.formats.cells import (
    TICKS,
    all_numbers,
    at_least,
    is_among,
    is_value,
    is_yes_or_no,
    known,
    meanings,
    number,
)
from optteach.formats.grid import Grid
from optteach.formats.options import TableOptions, listed
from optteach.formats.rules import Fault
from optteach.formats.states import States
from optteach.model.budget import paced
from optteach.model.errors import InputError, unknown_name
from optteach.model.names import tell_apart

MOST_ROWS = 0.8
"""A column with a value of its own for this share of the rows would teach them alone."""
REMARK_HEADINGS = frozenset({"comment", "comments", "description", "note", "notes", "remark", "remarks"})
_PLAIN_MARKS = frozenset({"x", "y", "*", "1", "1.0", *TICKS})
"""Beside these a blank is no, whatever `--missing` says."""


class Column:
    """The cells under a heading. Without a header, the column's number is its name."""

    def __init__(self, grid: Grid, position: int, header: bool, options: TableOptions) -> None:
        self._grid, self._offset, self._options = grid, int(header), options
        self.number = grid.column_numbers[position]
        self.heading = grid.columns[position][0] if header else None
        self.name = self.heading or str(self.number)
        self.cells: Sequence[str] = grid.columns[position][self._offset :]
        self.counts = Counter(self.cells)
        self.declared = grid.declared.get(self.number)
        self.known = known(self.counts, options.marks)
        """The different cells that are not missing."""
        self.all_numbers = all_numbers(self.known)
        self.is_kept = False

    def __str__(self) -> str:
        return f"{self._grid.column_word} {self.number}" + (f" ({self.heading!r})" if self.heading else "")

    def place(self, cell: str) -> str:
        """Where a cell first stands."""
        return f"{self._grid.row(self.cells.index(cell) + self._offset)}, {self}"

    def fault(self, text: str, cell: str | None = None) -> Fault:
        """Something that is wrong with the column, or with one of its cells."""
        is_taken = self._offset and any(other[0] == str(self.number) != self.heading for other in self._grid.columns)
        name = f"'#{self.number}'" if is_taken else str(self.number)
        return Fault(f"{self if cell is None else self.place(cell)} {text}", name, shlex.quote(cell or ""))

    @cached_property
    def numbers(self) -> set[Decimal]:
        """The different numbers in it."""
        return {value for value in map(number, paced(self.known)) if value is not None}

    @cached_property
    def meanings(self) -> dict[str, Any]:
        """Each known cell as one label."""
        return meanings(self.known)

    @cached_property
    def is_text(self) -> bool:
        """Whether it has a cell that is no number, mark, yes or no."""
        return not self.all_numbers and any(isinstance(label, str) for label in self.meanings.values())

    @cached_property
    def is_numeric(self) -> bool:
        """Whether a threshold applies: it has digits, and is not yes and no with some 1 and 0 among them."""
        if self.declared is not None:
            return False
        if all(map(is_yes_or_no, self.known)):
            return bool(self.known) and all(number(cell) is not None for cell in self.known)
        return any(cell.lstrip("+-.<>$€£ ")[:1].isdigit() for cell in self.known)

    @property
    def is_cut(self) -> bool:
        """Whether the threshold makes it yes or no."""
        return self._options.cut is not None and not self.is_kept and self.is_numeric

    @cached_property
    def words(self) -> list[str]:
        """The known cells that are free text."""
        return [] if self.all_numbers else [cell for cell in paced(self.known) if not is_value(cell)]

    def stray(self, most: float) -> str | None:
        """The only word among numbers, or yes and no, if it stands on at most this many rows."""
        words = self.words
        return words[0] if len(words) == 1 and self.counts[words[0]] <= most and len(self.cells) > 2 else None

    @cached_property
    def states(self) -> States:
        """The states in its cells."""
        return States(self.known, self._options.marks)

    @cached_property
    def overlap(self) -> tuple[str, str] | None:
        """A cell of several states, and another that shares one."""
        return self.states.overlap() if self.declared is None and States.may_be_in(self.words) else None

    @property
    def has_sets(self) -> bool:
        """Whether its cells are read as sets of states. Where none overlap, single labels separate the same rows."""
        return self._options.either and not self.is_kept and bool(self.words if self.is_cut else self.overlap)

    @cached_property
    def labels(self) -> dict[str, Any]:
        """The label for each different cell that can be read. None is an unknown one."""
        missing = self._options.missing
        if self.is_cut and self._options.cut is not None:
            labels = dict(self._cut(self._options.cut))
        elif self.declared is not None:
            labels = {cell: self.declared[cell] for cell in self.counts if cell in self.declared}
        else:
            labels = dict(self.states.labels(str(self)) if self.has_sets else self.meanings)
        if "" in self.counts and self._blank_is_absence(set(labels.values())):
            labels[""] = 0 if set(labels.values()) <= {1} else ""
        if len(labels) < len(self.counts) and missing is not None:
            labels |= {cell: cell if missing == "value" else None for cell in self.counts if cell not in labels}
        marks = self._options.marks
        return labels | {cell: None for cell in self.counts if marks and is_among(cell, marks)}

    def _blank_is_absence(self, labels: set[Any]) -> bool:
        """One value against blanks is a mark, unless that value is no or a number. For a word that is only a guess."""
        if self._options.missing == "unknown":
            return all(cell.casefold() in _PLAIN_MARKS for cell in self.known) and labels <= {1}
        return labels <= {1} or (len(labels) == 1 and self.is_text)

    def _cut(self, threshold: Decimal) -> Mapping[str, Any]:
        if self.all_numbers:
            return at_least(self.known, threshold)
        labels = {cell: int(value >= threshold) for cell in self.known if (value := number(cell)) is not None}
        labels |= self.states.cut(threshold) if self.has_sets else {}
        for cell in self.known:
            if cell not in labels:
                raise InputError(
                    f"{self.place(cell)} is {cell!r}, which --threshold cannot read as one plain number: "
                    f"correct it, or pass {'--either for a range, or ' * (not self.has_sets)}--keep {self.number}"
                )
        return labels

    @property
    def spellings(self) -> dict[Any, str]:
        """The file's own words for the labels 1 and 0. Digits and marks against blanks read better as yes and no."""
        if self.number in self._grid.spellings:
            return dict(self._grid.spellings[self.number])
        if self.is_cut or (self.all_numbers and self.declared is None):
            return {}
        spelt = {label: cell for cell, label in reversed(self.labels.items()) if type(label) is int and label in (0, 1)}
        return spelt if all(cell.isalnum() and cell not in "xX" for cell in spelt.values()) else {}


@dataclass
class Layout:
    """A table whose columns have been given their parts. Until the names are found, they are among the examples."""

    grid: Grid
    header: bool
    options: TableOptions
    examples: list[Column]
    group: Column | None
    names: Column | None = None

    @cached_property
    def rows(self) -> int:
        """How many rows differ, in their names or their cells."""
        columns = [column.cells for column in (self.names, *self.examples) if column]
        return len(set(map(hash, paced(zip(*columns, strict=True)))))

    @property
    def checked(self) -> Iterable[Column]:
        """The examples that the user did not vouch for with --keep."""
        return paced([column for column in self.examples if not column.is_kept])

    @property
    def guessed(self) -> Iterable[Column]:
        """Those of them whose labels the format does not declare."""
        return (column for column in self.checked if column.declared is None)


def columns_of(grid: Grid, header: bool, options: TableOptions) -> list[Column]:
    """The grid's columns."""
    return [Column(grid, j, header, options) for j in paced(range(len(grid.columns)))]


def select(columns: Sequence[Column], given: Any, option: str) -> set[Column]:
    """The columns that an option names, each by its heading or its number, or several as a list or a range."""
    names = listed(given)
    if not names:
        return set()
    headings = dict(zip(tell_apart(column.name for column in columns), columns, strict=True))
    exact = headings | {f"#{column.number}": column for column in columns}
    meant: dict[str | None, dict[Column, None]] = {}
    for column in columns:
        for key in (column.heading, str(column.number)):
            meant.setdefault(key, {})[column] = None
    chosen: set[Column] = set()
    for name in names:
        found = list(meant.get(name.strip(), ())) or ([exact[name]] if name in exact else [])
        if not found and option in ("--ignore", "--keep") and (parts := _parts(name, columns[-1].number)):
            names += parts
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
