"""The result of `panel`."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from optteach.model.names import Name
from optteach.model.result import Result, texts

Pair: TypeAlias = tuple[Name, Name]


@dataclass(frozen=True, kw_only=True)
class Panel(Result):
    """The best panel found. Its `instance` has the groups and the costs.

    Examples
    --------
    >>> import optteach as ot
    >>> found = ot.panel({"bat": [1, 1, 0], "fox": [1, 0, 0], "wolf": [1, 0, 0], "owl": [0, 1, 0]})
    >>> found.value, found.examples, found.short
    (2, (0, 1), (('fox', 'wolf'),))
    """

    examples: tuple[Name, ...]
    """In the class's order, with those that were required."""
    target: Name | None
    """The group that is told from the rest, or the hypothesis if there are no groups. None: all are told apart."""
    times: int
    require: tuple[Name, ...]
    short: tuple[Pair, ...] = field(repr=False)
    """The pairs of rows that fewer than `times` examples separate, twins included. At most 100,000 are listed."""
    short_count: int | None
    """How many there are. None if the work was stopped before all pairs were seen."""
    pairs: tuple[Pair, ...] = field(repr=False)
    """The pairs of hypotheses that the search met. No panel for these alone costs less than `lower`."""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "target": None if self.target is None else str(self.target),
            "times": self.times,
            "require": texts(self.require),
            "examples": texts(self.examples),
            "short": [texts(pair) for pair in self.short],
            "short_count": self.short_count,
        }
