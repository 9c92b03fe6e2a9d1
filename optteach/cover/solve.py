"""Solving a cover: first bounds, the reductions, then an engine on each part."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from optteach.cover import search
from optteach.cover.cores import Cores
from optteach.cover.problem import Bounds, Cover, Solution, plain
from optteach.cover.rows import SLICE
from optteach.model.budget import Budget, Stopped, why_open
from optteach.model.engines import check_engine
from optteach.model.errors import InputError
from optteach.model.result import Number

MAX_WEIGHT = {"search": search.MAX_WEIGHT, "cp-sat": 2**53, "ilp": 10**7}
"""The largest total of the whole weights for which each engine is exact."""

FIRST_ROUND = 0.5
"""The effort, in something like seconds, after which `auto` first hands a cover from the search to CP-SAT."""
SPARSE_ROW, SPARSE_COLUMN, VERY_SPARSE_COLUMN = 10, 16, 6
"""The most entries, on average, at which cores tend to stay small."""
LARGE = 160
"""Columns."""
MAX_HANDED_ENTRIES = 2_000_000


def first_work(engine: str) -> int:
    """How much search goes into the first bounds: none if the user asked for another solver."""
    return SLICE if engine in ("auto", "search") else 0


def solve(
    cover: Cover,
    budget: Budget,
    engine: str = "auto",
    *,
    lower: Number = 0,
    best: Iterable[int] | None = None,
    on_bounds: Callable[[Number, Number], None] | None = None,
) -> Solution:
    """The cheapest cover, or bounds and the best one found when the budget ended.

    `lower` is a known bound. A caller that has made the first bounds gives their cover too, as `best`.
    """
    check_engine(engine)
    if engine != "auto" and cover.weights and cover.total > MAX_WEIGHT[engine]:
        raise InputError(
            f"the costs are too large or too fine for the engine {engine!r}: as whole numbers they must sum to at most "
            f"{MAX_WEIGHT[engine]:,}; the engine 'auto' is exact for any costs"
        )
    bounds = search.first_bounds(cover, first_work(engine)) if best is None else Bounds(cover, best)
    if bounds is None:
        return Solution(None, None, None)
    if bounds.closed and 0 not in (cover.weights or ()):  # the kernel has checked it, and it has no needless column
        cost = plain(bounds.upper * cover.unit)
        return Solution(cost, cost, bounds.columns)
    bounds.prove(-(-lower // cover.unit))
    if on_bounds:
        bounds.listener = lambda low, high: on_bounds(plain(low * cover.unit), plain(high * cover.unit))
        bounds.listener(bounds.lower, bounds.upper)
    tighten(bounds, budget, engine)
    columns = bounds.checked()
    upper = cover.weight(columns)
    stopped = None if bounds.lower == upper else why_open(budget)
    return Solution(plain(bounds.lower * cover.unit), plain(upper * cover.unit), columns, stopped)


def tighten(bounds: Bounds, budget: Budget, engine: str) -> None:
    """Reduce a cover and solve its parts, until the bounds meet or the budget ends."""
    if bounds.closed or budget.stopped:
        return
    from optteach.cover.reductions import reduce

    taken, parts = reduce(bounds.cover)
    base, incumbent = bounds.cover.weight(taken), set(bounds.columns)
    pieces: list[Bounds] = []
    for part in parts:
        if budget.stopped:
            return
        piece = search.first_bounds(part.cover, 0, bounds.cover)
        assert piece is not None, "the reductions keep a cover feasible"
        inherited = [k for k, j in enumerate(part.columns) if j in incumbent]
        if not part.cover.missed(inherited).any():
            piece.offer(inherited)
        pieces.append(piece)

    def gather(*_: int) -> None:
        chosen = [part.columns[k] for part, piece in zip(parts, pieces, strict=True) for k in piece.columns]
        bounds.offer([*taken, *chosen])
        bounds.prove(base + sum(piece.lower for piece in pieces))

    with suppress(Stopped):
        for piece in pieces:
            if piece is pieces[-1]:
                piece.prove(bounds.lower - base - sum(other.upper for other in pieces[:-1]))
            if not piece.closed:
                budget.check()
                piece.listener = gather if bounds.listener else None
                _run_engine(piece, budget, engine)
    gather()


def _run_engine(bounds: Bounds, budget: Budget, engine: str) -> None:
    if engine == "ilp":
        from optteach.cover import ilp

        ilp.improve(bounds, budget)
    elif engine == "cp-sat":
        from optteach.cover import cp_sat

        cp_sat.improve(bounds, budget)
    elif bounds.cover.total > search.MAX_WEIGHT:
        _solve_rounded(bounds, budget)
    elif engine == "search":
        search.Search(bounds).run(budget)
    else:
        _take_turns(bounds, budget)


def _take_turns(bounds: Bounds, budget: Budget) -> None:
    """The search, and CP-SAT if that takes long: its cuts and learnt clauses crack covers with much structure.

    Neither can tell in advance that it will lose, so they get equal rounds of growing effort. CP-SAT is spared the
    shallow covers, on which it is slower by orders of magnitude, and those whose model would fill the memory. On a
    sparse cover the cores get a share too, and on a very sparse one they lead.
    """
    ours, effort, cover = search.Search(bounds), FIRST_ROUND, bounds.cover
    entries = int(np.bitwise_count(cover.rows).sum())
    small = entries <= MAX_HANDED_ENTRIES
    sparse = small and entries <= min(SPARSE_ROW * len(cover.rows), SPARSE_COLUMN * cover.column_count)
    guided = Cores(bounds)
    if sparse and entries <= VERY_SPARSE_COLUMN * cover.column_count and not ours.shallow:
        _lead_with_cores(bounds, budget, guided, ours)
    while not bounds.closed and not budget.stopped:
        ours.run(budget, effort * 1e9)
        if small and not ours.shallow:
            if sparse:
                guided.run(budget, effort * 1e9 / 2)
            _hand_to_cp_sat(bounds, budget, effort)
        effort *= 4


def _lead_with_cores(bounds: Bounds, budget: Budget, guided: Cores, ours: search.Search) -> None:
    """The search still finds light covers, and is quicker on small problems. CP-SAT joins in on a long run."""
    effort = FIRST_ROUND / 16
    if bounds.cover.column_count < LARGE:
        ours.run(budget, effort * 1e9 / 4)
    while not bounds.closed and not budget.stopped:
        guided.run(budget, effort * 1e9)
        ours.run(budget, effort * 1e9 / 8)
        if effort >= 8 * FIRST_ROUND:
            _hand_to_cp_sat(bounds, budget, effort / 4)
        effort *= 2


def _hand_to_cp_sat(bounds: Bounds, budget: Budget, effort: float) -> None:
    if not bounds.closed and not budget.stopped:
        from optteach.cover import cp_sat

        cp_sat.improve(bounds, budget, effort)


def _solve_rounded(bounds: Bounds, budget: Budget) -> None:
    """Solve a cover whose weights fit no engine.

    With all weights divided by `step` and rounded down, a cover lighter than `upper` weighs at most
    `(upper - 1) // step`. The search lists those, and each is weighed exactly. Solving the rounded cover first makes
    them few, and whenever `upper` falls far, the rounding is made finer.
    """
    cover = bounds.cover
    while not bounds.closed:
        scaled_for = bounds.upper
        rough, step = cover.rounded(search.MAX_WEIGHT, ceiling=scaled_for)
        guess = Bounds(rough, bounds.columns)
        tighten(guess, budget, "auto")
        bounds.offer(cover.irredundant(guess.columns))
        bounds.prove(guess.lower * step)
        budget.check()
        if 2 * bounds.upper > scaled_for:
            for columns in search.covers_within(rough, lambda: (bounds.upper - 1) // step, len(bounds.columns), budget):  # noqa: B023
                bounds.offer(columns)
            bounds.prove(bounds.upper)
