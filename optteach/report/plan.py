"""How much the reproduction computes. Every part is fixed by sizes and a seed, so the numbers repeat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from optteach.model.budget import Stopped
from optteach.model.result import Result
from optteach.report.page import Claim


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The sizes for each section."""

    seed: int = 0
    learners: int = 50
    thresholds: Sequence[int]
    listed_grids: Sequence[int]
    """The grids whose teaching dimension is computed over every target."""
    random_classes: int
    gap_grids: Sequence[int]
    gap_rows: Sequence[int]
    """The widths of the gap instances with one row."""
    solved_lattices: Sequence[int]
    certified_lattices: Sequence[int]
    walked_lattices: Sequence[int]
    simulated_grids: Sequence[int]
    samples: Mapping[int, int | None]
    """For each grid, on how many pairs the teachers are set against the optimum; None for all."""


FULL = Plan(
    thresholds=(4, 8, 16, 32, 64, 128, 256, 512, 1024),
    listed_grids=(3, 4, 5, 6),
    random_classes=200,
    gap_grids=range(3, 9),
    gap_rows=(6, 10, 18),
    solved_lattices=(4, 5, 6),
    certified_lattices=(4, 5),
    walked_lattices=range(4, 10),
    simulated_grids=range(4, 17),
    samples={3: None, 4: 400, 5: 100},
)
QUICK = replace(
    FULL,
    thresholds=(4, 16, 64),
    listed_grids=(3, 4),
    random_classes=20,
    gap_grids=(3, 4, 5),
    gap_rows=(6,),
    solved_lattices=(4, 5),
    certified_lattices=(4,),
    walked_lattices=(4, 5, 6),
    simulated_grids=(4, 6, 8),
    samples={3: 20, 4: 10},
)


def claim(statement: str, finding: str, holds: bool) -> Claim:
    """A claim with its computed verdict."""
    return Claim(statement, finding, "held" if holds else "did not hold")


def optimum(result: Result) -> int:
    """The proved value of a count. Raises `Stopped` if there is none."""
    if result.value is None:
        raise Stopped(result.stopped)
    return int(result.value)
