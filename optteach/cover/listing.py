"""Every optimal cover. Reductions lose optima, so the search lists them on the problem as it stands."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from optteach.cover import search
from optteach.cover.problem import Columns, Cover
from optteach.model.bits import mask_of, to_mask, to_words
from optteach.model.budget import Budget, Stopped

MAX_SETS = 100_000
MAX_LISTED_COLUMNS = 10_000_000
"""In all the sets together."""


def optimal_covers(cover: Cover, best: Columns, budget: Budget, usable: int = -1) -> tuple[list[Columns], str | None]:
    """The covers that weigh the same as an optimal one, smallest first, and why some may be missing.

    A column outside the mask `usable` is in no row, and is not listed even if it is free.
    """
    covers, stopped, listed = {best}, None, 0
    try:
        for columns in islice(_each_optimum(cover, best, budget, usable), MAX_SETS + 1):
            if columns not in covers and (len(covers) == MAX_SETS or listed > MAX_LISTED_COLUMNS):
                raise Stopped(f"there are more than {len(covers):,} optimal sets")
            covers.add(columns)
            listed += len(columns)
            budget.check()
    except Stopped as reason:
        stopped = str(reason)
    return sorted(covers, key=lambda columns: (len(columns), columns)), stopped


def _each_optimum(cover: Cover, best: Columns, budget: Budget, usable: int) -> Iterator[Columns]:
    """An optimal cover is an optimal choice of paid columns for the rows with no free one, and enough free columns."""
    optimum = cover.weight(best)
    free = [j for j, weight in enumerate(cover.weights or ()) if weight == 0 and usable >> j & 1]
    paid = Cover(cover.rows[cover.missed(free)], cover.column_count, cover.weights) if free else cover
    rough, step = paid.rounded(search.MAX_WEIGHT, ceiling=optimum + 1)
    choices = search.covers_within(rough, lambda: optimum // step, len(best), budget) if len(paid.rows) else [()]
    for columns in choices:
        if cover.weight(columns) > optimum:
            continue
        if not free:
            yield columns
            continue
        rows = cover.rows[cover.missed(columns)] & to_words(mask_of(free), cover.rows.shape[1])
        for extra in _hitting_subsets({to_mask(row) for row in np.unique(rows, axis=0)}, free):
            yield tuple(sorted(columns + extra))


def _hitting_subsets(rows: set[int], free: list[int]) -> Iterator[Columns]:
    """Every subset of `free` that hits the rows. A column is left out only while the later ones can still hit them."""
    stack: list[tuple[int, Columns, list[int]]] = [(0, (), list(rows))]
    while stack:
        i, chosen, missed = stack.pop()
        if i == len(free):
            yield chosen
            continue
        stack.append((i + 1, (*chosen, free[i]), [row for row in missed if not row >> free[i] & 1]))
        if all(row.bit_length() > free[i] + 1 for row in missed):
            stack.append((i + 1, chosen, missed))
