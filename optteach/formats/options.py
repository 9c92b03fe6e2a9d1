"""The options for reading a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, TypeAlias

from optteach.formats.cells import number
from optteach.model.errors import InputError
from optteach.model.hypotheses import Missing

Several: TypeAlias = Sequence[str | int] | str | int


@dataclass(frozen=True)
class TableOptions:
    """What a user can say of a table. A column is given by its heading, or its number from 1."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    hidden: Literal["read", "skip"] | None = None
    header: bool | None = None
    transpose: bool = False
    long: Several = ()
    """The columns that give each cell's row, its column and perhaps its value."""
    names: str | int | None = None
    group: str | int | None = None
    ignore: Several = ()
    keep: Several = ()
    """Columns to use as examples just as they are, or "all"."""
    threshold: float | Decimal | str | None = None
    missing: Missing | None = None
    unknown: Several = ()
    either: bool = False

    @cached_property
    def marks(self) -> frozenset[str]:
        """The texts of the cells that separate nothing."""
        return frozenset(map(str.strip, listed(self.unknown)))

    @cached_property
    def cut(self) -> Decimal | None:
        """The threshold as an exact number."""
        value = None if self.threshold is None else number(str(self.threshold))
        if value is None and self.threshold is not None:
            raise InputError(f"--threshold is {self.threshold!r}, not a number")
        return value

    @property
    def columns_named(self) -> list[str]:
        """Every text by which an option may name a column."""
        given = [name for key in (self.long, self.names, self.group, self.ignore, self.keep) for name in listed(key)]
        return given + [part for name in given for part in name.split(",")]


def listed(given: Any) -> list[str]:
    """An option that may be given once, several times or not at all."""
    if given is None:
        return []
    return list(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else [str(given)]
