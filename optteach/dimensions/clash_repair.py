"""A local search for a no-clash teacher. It proves nothing, but finds in moments what a SAT solver may search for long.

Each hypothesis in a clash in turn swaps the one example that most lowers the weight of its clashes. If no swap helps,
those clashes get heavier, until one does.
"""

from collections.abc import Iterator

import numpy as np

from optteach.dimensions.symmetry import Codes, Flags, Numbers
from optteach.jit import inner, kernel
from optteach.model.budget import Budget

LEAST_PATIENCE, MOST_PATIENCE, PATIENT_WORK = 30, 300, 60_000_000
"""The first turn ends after so many rounds without a new low in the number of clashes. Each next has twice that."""
MAX_WEIGHTS = 2**22
"""Past this many pairs, some share a weight."""
WORK_PER_CALL = 10_000_000


def repaired_teachers(codes: Codes, usable: Flags, size: int, budget: Budget) -> Iterator[Flags | None]:
    """After each turn of the search: at most `size` usable examples for each row, with no clash, or else None."""
    # A constant example fills the sets of the rows that have too few usable ones.
    codes, usable = np.pad(codes, [(0, 0), (0, 1)]), np.pad(usable, [(0, 0), (0, 1)])
    count, width = codes.shape
    rng = np.random.default_rng(0)
    sets: Numbers = (rng.integers(width - 1, size=(count, 1)) + np.arange(size)) % (width - 1)
    sets[~np.take_along_axis(usable, sets, axis=1)] = width - 1
    weights = np.zeros(min(count**2, MAX_WEIGHTS), np.int32)
    unsettled, gains = np.ones(count, np.int64), np.empty((size + 1, width), np.int64)
    rows_per_call = max(1, WORK_PER_CALL // codes.size)
    fewest, waited = count**2, 0
    patience = min(MOST_PATIENCE, max(LEAST_PATIENCE, PATIENT_WORK // (count * codes.size)))
    while unsettled.any():
        if waited >= patience:
            waited, patience = 0, 2 * patience
            yield None
        clashes, order = 0, rng.permutation(count)
        for first in range(0, count, rows_per_call):
            budget.check()
            clashes += _repair(codes, usable, sets, weights, unsettled, gains, order[first : first + rows_per_call])
        fewest, waited = (clashes, 0) if 0 < clashes < fewest else (fewest, waited + 1)
    shown = np.zeros(codes.shape, np.bool_)
    np.put_along_axis(shown, sets, True, axis=1)
    yield shown[:, :-1]


@kernel
def _repair(
    codes: Codes, usable: Flags, sets: Numbers, weights: Codes, unsettled: Numbers, gains: Numbers, rows: Numbers
) -> int:
    """Give each of some rows its turn, and count the clashes that they had.

    Only its own swap can bring a row into a new clash or draw another in, so it then stays `unsettled` until a turn
    shows it free. `gains[i, x]` is what swapping its `i`-th example for `x` gains, beyond `gains[-1, x]`.
    """
    (count, width), size = codes.shape, sets.shape[1]
    total = 0
    for row in rows:
        if not unsettled[row]:
            continue
        for i in range(size + 1):
            for x in range(width):
                gains[i, x] = 0
        clashes = 0
        for other in range(count):
            place = _sole_separator(codes, sets, row, other)
            if place >= 0:
                weight = 1 + weights[_pair(row, other, count) % len(weights)]
                loss = weight if place < size else 0
                for x in range(width):
                    gains[place, x] += weight * (codes[row, x] != codes[other, x]) - loss
                clashes += place == size
        unsettled[row], total = clashes, total + clashes
        if clashes == 0:
            continue
        best, drop, add = -1, 0, 0
        for turn in range(width):
            x = (turn + 7 * total + row) % width
            for i in range(size):
                if gains[size, x] and usable[row, x] and gains[i, x] + gains[size, x] > best:
                    best, drop, add = gains[i, x] + gains[size, x], i, x
        if best >= 0:
            sets[row, drop] = add
        for other in range(count):
            if _sole_separator(codes, sets, row, other) == size:
                unsettled[other] = 1
                weights[_pair(row, other, count) % len(weights)] += best <= 0
    return total


@inner
def _sole_separator(codes: Codes, sets: Numbers, row: int, other: int) -> int:
    """The place in the row's set of the one example that parts the two; the set's size if they clash; else -1."""
    size = place = sets.shape[1]
    for i in range(size):
        if codes[row, sets[other, i]] != codes[other, sets[other, i]]:
            return -1
        if codes[row, sets[row, i]] != codes[other, sets[row, i]]:
            if place < size:
                return -1
            place = i
    return -1 if row == other else int(place)


@inner
def _pair(row: int, other: int, count: int) -> int:
    return min(row, other) * count + max(row, other)
