"""The one cover problem: choose the cheapest columns such that each row has one of them."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.model.bits import mask_of, to_words, word_count
from optteach.model.result import Number

Words: TypeAlias = NDArray[np.uint64]
Integers: TypeAlias = NDArray[np.int64]
Columns: TypeAlias = tuple[int, ...]
Weights: TypeAlias = tuple[int, ...] | None


def whole_weights(costs: Sequence[Number] | None) -> tuple[Weights, Number]:
    """Costs as the smallest whole weights in the same ratios (None if all are 1), and the cost of one unit."""
    if costs is None:
        return None, 1
    ratios = [cost.as_integer_ratio() for cost in costs]
    denominator = math.lcm(*{below for _, below in ratios})
    weights = [above * (denominator // below) for above, below in ratios]
    common = math.gcd(*weights) or 1
    unit = Fraction(common, denominator)
    return None if set(weights) <= {common} else tuple(weight // common for weight in weights), unit


def plain(number: Number) -> Number:
    """A whole number as an int."""
    return number.numerator if number.denominator == 1 else number


def positions(words: Words) -> NDArray[np.intp]:
    """The set bits of one row of words."""
    return np.unpackbits(words.view(np.uint8), bitorder="little").nonzero()[0]


@lru_cache(maxsize=16)
def _ones(count: int) -> Integers:
    return np.ones(count, np.int64)


@dataclass(frozen=True, eq=False)
class Cover:
    """Rows of bits, one for each column. Column `j` costs `weights[j] * unit`; engines see only the weights."""

    rows: Words
    column_count: int
    weights: Weights = None
    unit: Number = 1

    @classmethod
    def from_masks(cls, masks: Iterable[int], column_count: int, costs: Sequence[Number] | None = None) -> "Cover":
        """The problem of hitting each mask."""
        words = word_count(column_count)
        data = bytearray().join(mask.to_bytes(8 * words, "little") for mask in masks)
        return cls(np.frombuffer(data, np.uint64).reshape(-1, words), column_count, *whole_weights(costs))

    def weight(self, columns: Collection[int]) -> int:
        """The total weight of some columns."""
        return len(columns) if self.weights is None else sum(map(self.weights.__getitem__, columns))

    def each_weight(self) -> tuple[int, ...]:
        """The weight of each column."""
        return self.weights or (1,) * self.column_count

    def weight_array(self) -> Integers:
        """The weights for a kernel. The caller has checked that they fit, and does not change them."""
        return _ones(self.column_count) if self.weights is None else np.array(self.weights, np.int64)

    @property
    def total(self) -> int:
        """The weight of all columns."""
        return self.column_count if self.weights is None else sum(self.weights)

    def rounded(self, total: int, ceiling: int | None = None) -> "tuple[Cover, int]":
        """This cover with its weights cut at `ceiling`, divided by a step and rounded down to fit `total`; the step."""
        if self.weights is None:
            return self, 1
        weights = self.weights if ceiling is None else [min(weight, ceiling) for weight in self.weights]
        step = sum(weights) // (total + 1) + 1
        return Cover(self.rows, self.column_count, tuple(weight // step for weight in weights)), step

    def missed(self, columns: Iterable[int]) -> NDArray[np.bool_]:
        """For each row, whether it has none of these columns."""
        hit: NDArray[np.bool_] = np.any(self.rows & to_words(mask_of(columns), self.rows.shape[1]), axis=1)
        return ~hit

    def irredundant(self, columns: Iterable[int]) -> Columns:
        """A cover without the columns that it does not need. The heaviest go first, then the last."""
        order = sorted(columns, key=lambda j: (self.weight((j,)), j), reverse=True)
        hits = np.bitwise_count(self.rows & to_words(mask_of(order), self.rows.shape[1])).sum(axis=1)
        kept = []
        for j in order:
            own = np.flatnonzero(self.rows[:, j >> 6] & np.uint64(1 << (j & 63)))
            if (hits[own] == 1).any():
                kept.append(j)
            else:
                hits[own] -= 1
        return tuple(sorted(kept))


class Bounds:
    """What is known of a feasible cover's least weight. Engines tighten it, so each starts where the last stopped."""

    def __init__(self, cover: Cover, columns: Iterable[int], lower: int = 0) -> None:
        self.cover = cover
        self.lower = lower
        self.columns = tuple(sorted(columns))
        self.upper = cover.weight(self.columns)
        self.listener: Callable[[int, int], None] | None = None
        """Hears both bounds whenever one moves."""

    @property
    def closed(self) -> bool:
        """Whether the best cover so far is proved optimal."""
        return self.lower >= self.upper

    def offer(self, columns: Iterable[int]) -> None:
        """Keep a cover if it is lighter than the best so far."""
        chosen = tuple(sorted(columns))
        weight = self.cover.weight(chosen)
        if weight < self.upper:
            self.upper, self.columns = weight, chosen
            self._tell()

    def checked(self) -> Columns:
        """The best cover as it is reported: with no needless column, and checked against every row."""
        minimal = self.closed and 0 not in (self.cover.weights or ())
        columns = self.columns if minimal else self.cover.irredundant(self.columns)
        if self.cover.missed(columns).any() or self.cover.weight(columns) < self.lower:
            raise AssertionError("an engine's answer contradicts the problem")
        return columns

    def prove(self, lower: int) -> None:
        """Record that no cover is lighter than both `lower` and the best so far."""
        if (proved := min(lower, self.upper)) > self.lower:
            self.lower = proved
            self._tell()

    def _tell(self) -> None:
        if self.listener:
            self.listener(self.lower, self.upper)


@dataclass(frozen=True)
class Solution:
    """Bounds on the least cost, and the best cover found. With an empty row, all three are None."""

    lower: Number | None
    upper: Number | None
    columns: Columns | None
    stopped: str | None = None
