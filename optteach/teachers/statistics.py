"""Means with 95% confidence intervals."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from statistics import fmean, stdev
from typing import Any

CONFIDENCE = 0.95
MAX_FREEDOM = 2000
"""Past this many degrees of freedom the t quantile falls by less than 0.1%."""


@dataclass(frozen=True)
class Summary:
    """A sample in brief. With no value there is no mean, and with one there is no interval."""

    count: int
    mean: float | None
    interval: tuple[float, float] | None
    """Student's t interval for the mean."""
    worst: float | None
    """The largest value."""

    @property
    def margin(self) -> float | None:
        """Half the width of the interval."""
        return (self.interval[1] - self.interval[0]) / 2 if self.interval else None

    def to_dict(self) -> dict[str, Any]:
        """The summary as JSON."""
        return {"mean": self.mean, "interval": self.interval and list(self.interval), "worst": self.worst}

    def __str__(self) -> str:
        if self.mean is None:
            return "none"
        return f"{self.mean:.1f}" + (f" ± {self.margin:.1f}" if self.interval else "")


def summarise(values: Iterable[float]) -> Summary:
    """The mean of independent draws, its 95% interval, and the largest draw."""
    sample = list(values)
    if not sample:
        return Summary(0, None, None, None)
    mean, interval = fmean(sample), None
    if len(sample) > 1:
        margin = t_quantile(min(len(sample) - 1, MAX_FREEDOM)) * stdev(sample) / math.sqrt(len(sample))
        interval = mean - margin, mean + margin
    return Summary(len(sample), mean, interval, max(sample))


@cache
def t_quantile(freedom: int) -> float:
    """The `t` with `P(|T| < t) = CONFIDENCE`, by bisection on the angle `atan(t / √freedom)`."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _central_mass(angle, freedom) < CONFIDENCE else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _central_mass(angle: float, freedom: int) -> float:
    """In the angle, T's density is `cos^(freedom - 1)` up to a factor, which integrates by parts to a finite sum."""
    cos, odd = math.cos(angle), freedom % 2
    total, term = 0.0, cos if odd else 1.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cos * cos * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * total) * 2 / math.pi if odd else math.sin(angle) * total
