"""One column of a table: what it looks like, and its labels."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any
from unicodedata import normalize

from optteach.formats.cells import all_numbers, at_least, is_value, is_yes_or_no, known, meanings, number
from optteach.formats.grid import Grid
from optteach.formats.headings import ROW_NUMBER_HEADINGS
from optteach.model.errors import InputError
from optteach.model.hypotheses import Missing

MOST_ROWS = 0.8
"""A column with a value of its own for this share of the rows would teach them alone."""
STRAY_ROWS = 10
MAX_WHOLE_LABELS = 20
MAX_FRACTIONAL_LABELS = 10


class Column:
    """The cells under a heading. Without a header, the column's number is its name."""

    def __init__(self, grid: Grid, position: int, header: bool) -> None:
        self._grid, self._offset = grid, int(header)
        self.number = grid.column_numbers[position]
        self.heading = grid.columns[position][0] if header else None
        self.cells: Sequence[str] = grid.columns[position][self._offset :]
        self.counts = Counter(self.cells)
        self.known = known(self.counts)
        self._all_numbers = all_numbers(self.known)

    @property
    def name(self) -> str:
        """The example's name."""
        return self.heading or str(self.number)

    def __str__(self) -> str:
        return f"{self._grid.column_word} {self.number}" + (f" ({self.heading!r})" if self.heading else "")

    def place(self, cell: str) -> str:
        """Where a cell first stands."""
        return f"{self._grid.row(self.cells.index(cell) + self._offset)}, {self}"

    @cached_property
    def is_text(self) -> bool:
        """Whether it has a cell that is no number, mark, yes or no."""
        return not self._all_numbers and any(isinstance(label, str) for label in self._meanings.values())

    @cached_property
    def _meanings(self) -> dict[str, Any]:
        return meanings(self.known)

    @cached_property
    def stray(self) -> str | None:
        """The one cell of text in a column of numbers or of yes and no, if there is just one."""
        words = [] if self._all_numbers else [cell for cell in self.known if not is_value(cell)]
        return words[0] if len(words) == 1 and self.counts[words[0]] == 1 and len(self.cells) > 2 else None

    def looks_like(self, rows: int, cut: bool) -> str | None:
        """What it holds, if that would teach nearly all of this many distinct rows alone. `cut`: by a threshold."""
        if len(self.known) < 3 or all(map(is_yes_or_no, self.known)):
            return None
        if self._counts_rows():
            return "row numbers"
        if cut and self.is_numeric:
            return None
        numbers = {value for value in map(number, self.known) if value is not None}
        if 2 * len(numbers) < len(set(self._meanings.values())):
            return "names or free text" if len(self.known) >= max(5, MOST_ROWS * rows) else None
        if any(value != value.to_integral_value() for value in numbers):
            many = len(numbers) > min(MAX_FRACTIONAL_LABELS, max(2, rows / 2))
        else:  # three small whole numbers on three rows are more likely labels
            fewest = 3 if max(map(abs, numbers)) > 9 else 4
            many = len(numbers) > MAX_WHOLE_LABELS or len(numbers) >= max(fewest, MOST_ROWS * rows)
        return "measurements" if many else None

    def _counts_rows(self) -> bool:
        start = number(self.cells[0])
        if start is None or (len(self.cells) < 4 and self.name.casefold() not in ROW_NUMBER_HEADINGS):
            return False
        return all(number(cell) == start + i for i, cell in enumerate(self.cells))

    def labels(self, missing: Missing | None, threshold: Decimal | None, as_it_is: bool) -> dict[str, Any]:
        """The label for each distinct cell. None is an unknown one."""
        labels: dict[str, Any]
        if threshold is not None and not as_it_is and self.is_numeric:
            labels = self._cut(threshold)
        else:
            labels = dict(self._meanings)
            if not as_it_is:
                self._check_spellings(labels)
            # One value against blank is a mark. If that value is no, or a measurement, the blank cannot be read.
            values = set(labels.values())
            if "" in self.counts and (values <= {1} or (len(values) == 1 and self.is_text)):
                labels[""] = 0 if values <= {1} else ""
        unread = [cell for cell in self.counts if cell not in labels]
        if unread and missing is None:
            raise InputError(
                f"{self.place(unread[0])} is {repr(unread[0]) if unread[0] else 'blank'}: pass --missing value to make "
                "that a label of its own, or --missing unknown to let it separate nothing"
            )
        return labels | {cell: cell if missing == "value" else None for cell in unread}

    @cached_property
    def is_numeric(self) -> bool:
        """Whether a threshold applies: it has digits, and is not yes and no with some 1 and 0 among them."""
        if all(map(is_yes_or_no, self.known)):
            return bool(self.known) and all(number(cell) is not None for cell in self.known)
        return any(cell.lstrip("+-.<>$€£ ")[:1].isdigit() for cell in self.known)

    def _cut(self, threshold: Decimal) -> dict[str, int]:
        if self._all_numbers:
            return at_least(self.known, threshold)
        return {cell: int(self._number(cell) >= threshold) for cell in self.known}

    def _number(self, cell: str) -> Decimal:
        value = number(cell)
        if value is None:
            raise InputError(
                f"{self.place(cell)} is {cell!r}, which --threshold cannot read as one plain number: "
                f"correct it, or pass --keep {self.number}"
            )
        return value

    def _check_spellings(self, labels: dict[str, Any]) -> None:
        """A slip would separate rows: `yse`, or `Red` beside `red`. Short codes such as `Aa` and `AA` pass."""
        if self.stray and len(self.cells) >= STRAY_ROWS and (len(self.stray) > 1 or self.is_numeric):
            raise InputError(
                f"{self.place(self.stray)} has {self.stray!r}, the only text in its column: correct it, "
                f"or pass --keep {self.number} if it is a label"
            )
        first: dict[str, str] = {}
        for cell, label in labels.items():
            if isinstance(label, str) and len(label) > 2:
                other = first.setdefault(" ".join(normalize("NFKC", label).casefold().rstrip(".").split()), label)
                if other != label:
                    raise InputError(
                        f"{self.place(cell)} has {cell!r} beside {other!r}: spell them alike, "
                        f"or pass --keep {self.number} if they are two labels"
                    )
