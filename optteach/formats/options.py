"""The options for reading a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from optteach.model.hypotheses import Missing


@dataclass(frozen=True)
class TableOptions:
    """What a user can say of a table. A column is given by its heading, or its number from 1."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header: bool | None = None
    transpose: bool = False
    names: str | int | None = None
    ignore: Sequence[str | int] | str | int = ()
    keep: Sequence[str | int] | str | int = ()
    """Columns to use as examples just as they are, or "all"."""
    threshold: float | Decimal | str | None = None
    missing: Missing | None = None
