"""A table whose columns have been given their parts, as the rules for names and the refusals see it."""

import shlex
from dataclasses import dataclass
from functools import cached_property

from optteach.formats.columns import Column
from optteach.formats.grid import Grid
from optteach.formats.options import TableOptions
from optteach.formats.rules import Fault
from optteach.model.budget import paced

MOST_ROWS = 0.8
"""A column with a value of its own for this share of the rows would teach them alone."""
REMARK_HEADINGS = frozenset({"comment", "comments", "description", "note", "notes", "remark", "remarks"})


@dataclass
class Layout:
    """Until the names are found, their column is among the examples."""

    grid: Grid
    header: bool
    options: TableOptions
    examples: list[Column]
    group: Column | None
    names: Column | None = None

    def __post_init__(self) -> None:
        self._compared = list(self.examples)

    @cached_property
    def rows(self) -> int:
        """How many rows differ, in their names or their cells."""
        return len(set(map(hash, paced(zip(*(column.cells for column in self._compared), strict=True)))))

    @cached_property
    def checked(self) -> list[Column]:
        """The examples that the user did not vouch for with --keep."""
        return [column for column in self.examples if not column.is_kept]

    @cached_property
    def guessed(self) -> list[Column]:
        """Those of them whose labels the format does not declare."""
        return [column for column in self.checked if column.declared is None]

    def fault(self, column: Column, text: str, cell: str | None = None) -> Fault:
        """Something that is wrong with a column, or with one of its cells."""
        is_clear = all(other.heading != str(column.number) for other in self._compared if other is not column)
        name = str(column.number) if is_clear else f"'#{column.number}'"
        return Fault(f"{column if cell is None else column.place(cell)} {text}", name, shlex.quote(cell or ""))
