"""Lower bounds on `nctd` by counting, which a SAT solver would take very long to find.

A *cell* is a set of examples with labels, and holds the hypotheses that have those labels. A hypothesis *claims* each
cell that holds it and includes its own set of examples. Two that claimed one cell would clash. So however the cells
are weighted, the claims of all hypotheses weigh no more than all cells. If even the lightest claims that sets of `k`
examples can make weigh more, then `nctd` is above `k`.

Two even weightings are counted directly. For a small or symmetric class, a linear program looks for the best weights,
and they are then rounded and checked in whole numbers.
"""

from collections.abc import Sequence
from itertools import combinations, takewhile
from math import comb
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.dimensions.symmetry import Codes, Flags, Numbers, Symmetry, leaders
from optteach.model.budget import Budget

Cells: TypeAlias = dict[tuple[int, int], int]
"""The weight of each cell, which is named by its first row and the mask of its examples."""

MAX_EXAMPLES = 40
MAX_CHOICES = 100_000
MAX_ENTRIES = 2_000_000
MIN_CELLS, MAX_CELLS = 20, 1000
"""How many cells are tried for each head."""
MAX_STEPS = 3000
SCALE = 10**7


def counting_bound(codes: Codes, budget: Budget) -> tuple[int, Literal["edges", "samples"]]:
    """The better of two bounds, with its name. After a stop, not all edges are counted.

    *Edges*: of the rows that differ from each other on one example only, all but one must be shown it. *Samples*: sets
    may be filled up to the same size, after which no two rows can have the same set with the same labels.
    """
    count, needed, labels = len(codes), 0, np.ptp(codes, axis=0) + 1
    samples = [1] + [0] * count.bit_length()
    for most in labels[labels > 1].tolist():
        samples = [1] + [samples[k] + most * samples[k - 1] for k in range(1, len(samples))]
    keys: Numbers = np.random.default_rng(0).integers(0, 2**63, (codes.shape[1],))
    hashes = codes @ keys
    for x in takewhile(lambda _: not budget.stopped, np.flatnonzero(labels > 1).tolist()):
        # Hashes bring such rows together, and neighbours are then compared.
        elsewhere = hashes - codes[:, x] * keys[x]
        order = np.argsort(elsewhere, kind="stable")
        alike = np.flatnonzero(elsewhere[order[1:]] == elsewhere[order[:-1]])
        differs = codes[order[alike]] != codes[order[alike + 1]]
        needed += int((differs[:, x] & (differs.sum(axis=1) == 1)).sum())
    by_edges, by_samples = -(-needed // count), next(k for k, number in enumerate(samples) if number >= count)
    return (by_edges, "edges") if by_edges > by_samples else (by_samples, "samples")


def overweight(codes: Codes, usable: Flags, size: int, generators: Sequence[Symmetry], budget: Budget) -> Cells | None:
    """Weights which show that sets of `size` examples cannot do, if the class is small enough and some are found.

    Symmetries keep the linear program small. The check does not rely on them.
    """
    count, width = codes.shape
    if width > MAX_EXAMPLES or count * comb(width, min(size, width // 2)) > MAX_CHOICES:
        return None
    choices = _Choices(codes, usable, size, generators)
    heads, members = np.unique(leaders([g.rows for g in generators], count), return_counts=True)
    each = min(MAX_CELLS, MAX_ENTRIES // (len(heads) * len(choices.orbit_sizes)))
    if each < MIN_CELLS:
        return None
    tried: dict[bytes, tuple[int, int]] = {}
    for head in heads.tolist():
        for mask in _shared_masks(choices.agreements(head), each):
            budget.check()
            claims = np.bincount(choices.orbit[choices.claiming(head, mask)], minlength=len(choices.orbit_sizes))
            tried.setdefault(claims.tobytes(), (head, mask))
    shares = np.frombuffer(b"".join(tried), np.int64).reshape(len(tried), -1) / choices.orbit_sizes
    options = [np.unique(choices.orbit[choices.rows == head]) for head in heads]
    cells: Cells = {}
    for cell, weight in zip(tried.values(), _best_weights(shares, options, members), strict=True):
        images = choices.images(cell, budget) if weight > 0 else []
        for image in images:
            cells[image] = cells.get(image, 0) + round(SCALE * weight / len(images))
    claimed = np.zeros(len(choices.rows), np.int64)
    for cell, whole in cells.items():
        claimed[choices.claiming(*cell)] += whole
    lightest = np.minimum.reduceat(claimed, np.searchsorted(choices.rows, np.arange(count)))
    return {cell: whole for cell, whole in cells.items() if whole} if lightest.sum() > sum(cells.values()) else None


class _Choices:
    """Each row with each full set that it may get, in `rows` and `masks`. A smaller set claims more."""

    def __init__(self, codes: Codes, usable: Flags, size: int, generators: Sequence[Symmetry]) -> None:
        self._codes, self._generators, self._bits = codes, generators, 1 << np.arange(codes.shape[1])
        owns = (self._bits[flags].tolist() for flags in usable)
        masks = [sorted(map(sum, combinations(own, min(size, len(own))))) for own in owns]
        self.rows, self.masks = np.repeat(np.arange(len(codes)), list(map(len, masks))), np.concatenate(masks)
        keys, flags = self.rows << MAX_EXAMPLES | self.masks, self.masks[:, None] & self._bits > 0
        moves = [
            keys.searchsorted(g.rows[self.rows] << MAX_EXAMPLES | flags @ self._bits[g.columns]) for g in generators
        ]
        _, self.orbit, self.orbit_sizes = np.unique(leaders(moves, len(keys)), return_inverse=True, return_counts=True)

    def agreements(self, row: int) -> Numbers:
        masks: Numbers = (self._codes == self._codes[row]) @ self._bits
        return masks

    def claiming(self, row: int, mask: int) -> Flags:
        """The choices that claim a cell."""
        holds = self.agreements(row) & mask == mask
        claims: Flags = holds[self.rows] & (self.masks & ~mask == 0)
        return claims

    def images(self, cell: tuple[int, int], budget: Budget) -> set[tuple[int, int]]:
        found, waiting = set(), [cell]
        while waiting:
            budget.check()
            row, mask = waiting.pop()
            if (named := (int(np.argmax(self.agreements(row) & mask == mask)), mask)) not in found:
                found.add(named)
                shown = self._bits & mask > 0
                waiting += [(g.rows[row], int(shown @ self._bits[g.columns])) for g in self._generators]
        return found


def _shared_masks(agreements: Numbers, most: int) -> list[int]:
    """The largest sets of examples on which a row agrees with a few others."""
    masks = nearest = agreements[np.argsort(~np.bitwise_count(agreements), kind="stable")[:most]]
    for _ in range(3):
        masks = np.unique(masks[:, None] & nearest[:64])
        masks = masks[np.argsort(~np.bitwise_count(masks), kind="stable")[:most]]
    return list(masks.tolist())


def _best_weights(shares: NDArray[np.float64], options: Sequence[Numbers], members: Numbers) -> list[float]:
    """Weights with the sum 1 for which the lightest claims are heaviest.

    A cell's weight is spread evenly over its images, and then adds `shares[cell, orbit]` of itself to the claims of
    each choice in an orbit. Each head stands for `members` rows, and has its `options` among the orbits.
    """
    from ortools.linear_solver import linear_solver_pb2, pywraplp  # type: ignore[import-untyped]

    model, cells = linear_solver_pb2.MPModelProto(maximize=True), len(shares)
    for gain in [0] * cells + members.tolist():
        model.variable.add(lower_bound=0, objective_coefficient=gain)
    model.constraint.add(upper_bound=1, var_index=range(cells), coefficient=[1] * cells)
    for lightest, orbits in enumerate(options, cells):
        for column in shares.T[orbits]:
            used = np.flatnonzero(column)
            terms = {"var_index": [lightest, *used.tolist()], "coefficient": [-1, *column[used].tolist()]}
            model.constraint.add(lower_bound=0, **terms)
    solver = pywraplp.Solver.CreateSolver("GLOP")
    solver.LoadModelFromProto(model)
    solver.SetSolverSpecificParametersAsString(f"max_number_of_iterations: {MAX_STEPS}")
    if solver.Solve() != solver.OPTIMAL or solver.Objective().Value() <= 1:
        return [0.0] * cells
    return [variable.solution_value() for variable in solver.variables()[:cells]]
