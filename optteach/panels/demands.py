"""A cover in which a row may demand several of its columns, and some columns are required."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from optteach.cover.problem import Bounds, Columns, Cover, Integers, Words, positions
from optteach.cover.search import first_bounds
from optteach.cover.solve import MAX_WEIGHT, first_work, tighten
from optteach.jit import inner, kernel
from optteach.model.bits import mask_of, to_words
from optteach.model.budget import Budget
from optteach.model.errors import InputError


@dataclass(frozen=True)
class Demands:
    """Choose the `required` columns, and `counts[i]` of those in row `i` of the cover. Every row has that many."""

    cover: Cover
    counts: Integers
    required: Columns

    def with_rows(self, rows: Words, times: int) -> "Demands":
        """The same problem with more rows. Each demands this many columns, or all that it has."""
        cover = replace(self.cover, rows=np.concatenate([self.cover.rows, rows]))
        return Demands(cover, np.concatenate([self.counts, np.minimum(sizes_of(rows), times)]), self.required)

    def lacking(self, columns: Columns) -> Integers:
        """For each row, how many more columns it demands. A surplus is negative."""
        return self.counts - sizes_of(self.cover.rows & self._words(columns))

    def _words(self, columns: Columns) -> Words:
        return to_words(mask_of(columns), self.cover.rows.shape[1])

    def completed(self, columns: Columns) -> Columns:
        """These columns, and others that are chosen greedily until no row lacks any. Short rows count for more."""
        lacking = self.lacking(columns)
        rows, lacking = self.cover.rows[lacking > 0].view(np.uint8), lacking[lacking > 0]
        if not len(rows):
            return columns
        holds = np.unpackbits(rows, axis=1, count=self.cover.column_count, bitorder="little").view(np.bool_)
        holds[:, list(columns)] = False
        heaviest = max(self.cover.weights or (1,)) or 1
        prices = np.array([w / heaviest for w in self.cover.weights]) + 1e-12 if self.cover.weights else 1
        urgency = 2**20 // holds.sum(axis=1) + 1
        gains, added = np.einsum("i,ij", urgency, holds), []
        while gains[best := int((gains / prices).argmax())] > 0:
            added.append(best)
            lacking -= holds[:, best]
            done = holds[:, best] & (lacking == 0)
            gains -= np.einsum("i,ij", urgency[done], holds[done])
            gains[best] = 0
        return tuple(sorted([*columns, *added]))

    def irredundant(self, columns: Columns) -> Columns:
        """An answer without the columns that it does not need. The heaviest go first."""
        surplus, kept = -self.lacking(columns), list(self.required)
        for j in sorted(set(columns) - set(kept), key=lambda j: (self.cover.weight([j]), j), reverse=True):
            has = self.cover.rows[:, j >> 6] & np.uint64(1 << (j & 63)) != 0
            if surplus[has].all():
                surplus -= has
            else:
                kept.append(j)
        return tuple(sorted(kept))

    def solve(self, best: Columns, lower: int, budget: Budget, engine: str) -> tuple[int, Columns]:
        """A lower bound on the least weight, and the lightest answer found. `best` is one, and `lower` is a bound."""
        rows = self.cover.rows
        # A row that demands all its columns leaves no choice.
        forced = positions(np.bitwise_or.reduce(rows[sizes_of(rows) == self.counts])).tolist()
        taken = tuple({*self.required, *forced})
        lacking, spent = self.lacking(taken), self.cover.weight(taken)
        rest = Cover(rows[lacking > 0] & ~self._words(taken), self.cover.column_count, self.cover.weights)
        bounds = Bounds(rest, set(best) - set(taken), max(0, lower - spent))
        # With one column for each row it is a plain cover; with more, that cover still gives a lower bound.
        first = first_bounds(rest, first_work(engine))
        assert first is not None, "every row has the columns that it demands"
        bounds.prove(first.lower)
        if lacking.max(initial=0) <= 1:
            bounds.offer(first.columns)
            tighten(bounds, budget, engine)
        elif not bounds.closed and not budget.stopped:
            from optteach.cover import cp_sat

            cp_sat.improve(bounds, budget, demands=lacking[lacking > 0].tolist())
        return spent + bounds.lower, self.irredundant((*taken, *bounds.columns))


def check_exact(costs: Cover, times: int, engine: str) -> None:
    """Refuse an engine that cannot solve the problem, or not exactly with these costs."""
    if times > 1 and engine not in ("auto", "cp-sat"):
        raise InputError(f"the engine {engine!r} cannot separate each pair several times; 'auto' and 'cp-sat' can")
    if (times > 1 or engine != "auto") and costs.total > (most := MAX_WEIGHT["cp-sat" if times > 1 else engine]):
        raise InputError(
            f"the costs are too large or too fine here: as whole numbers they must sum to at most {most:,}"
        )


def sizes_of(rows: Words) -> Integers:
    """How many columns each row has."""
    return np.bitwise_count(rows).sum(axis=1, dtype=np.int64)  # type: ignore[no-any-return]


def closest(rows: Words, most: int) -> Integers:
    """The positions of the shortest rows that contain no other of them, up to some number."""
    kept = np.empty(most, np.int64)
    return kept[
        : _keep_minimal(rows, np.argsort(np.minimum(sizes_of(rows), 2**16 - 1).astype(np.uint16), kind="stable"), kept)
    ]


@inner
def _contains_one(rows: Words, i: int, others: Words, places: Integers, count: int) -> bool:
    for k in range(count):
        w = 0
        while w < rows.shape[1] and not others[places[k], w] & ~rows[i, w]:
            w += 1
        if w == rows.shape[1]:
            return True
    return False


@kernel
def _keep_minimal(rows: Words, order: Integers, kept: Integers) -> int:
    count = 0
    for i in order:
        if count < len(kept) and not _contains_one(rows, i, rows, kept, count):
            kept[count] = i
            count += 1
    return count


@kernel
def flag_supersets(rows: Words, others: Words, places: Integers, flags: NDArray[np.bool_]) -> None:
    """Flag each row that contains one of the `others` at these places."""
    for i in range(len(rows)):
        flags[i] = _contains_one(rows, i, others, places, len(places))
