"""Solving a cover: first bounds, the reductions, then an engine on each part."""

from contextlib import suppress

import numpy as np

from optteach.cover import search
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
MAX_HANDED_ENTRIES = 2_000_000


def first_work(engine: str) -> int:
    """How much search goes into the first bounds: none if the user asked for another solver."""
    return SLICE if engine in ("auto", "search") else 0


def solve(cover: Cover, budget: Budget, engine: str = "auto", *, lower: Number = 0) -> Solution:
    """The cheapest cover, or bounds and the best one found when the budget ended. `lower` is a known bound."""
    check_engine(engine)
    if engine != "auto" and cover.weights and cover.total > MAX_WEIGHT[engine]:
        raise InputError(
            f"the costs are too large or too fine for the engine {engine!r}: as whole numbers they must sum to at most "
            f"{MAX_WEIGHT[engine]:,}; the engine 'auto' is exact for any costs"
        )
    bounds = search.first_bounds(cover, first_work(engine))
    if bounds is None:
        return Solution(None, None, None)
    if bounds.closed and 0 not in (cover.weights or ()):  # the kernel has checked it, and it has no needless column
        cost = plain(bounds.upper * cover.unit)
        return Solution(cost, cost, bounds.columns)
    bounds.prove(-(-lower // cover.unit))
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
    pieces = []
    for part in parts:
        if budget.stopped:
            return
        piece = search.first_bounds(part.cover, 0, bounds.cover)
        assert piece is not None, "the reductions keep a cover feasible"
        inherited = [k for k, j in enumerate(part.columns) if j in incumbent]
        if not part.cover.missed(inherited).any():
            piece.offer(inherited)
        pieces.append(piece)
    with suppress(Stopped):
        for piece in pieces:
            if piece is pieces[-1]:
                piece.prove(bounds.lower - base - sum(other.upper for other in pieces[:-1]))
            if not piece.closed:
                budget.check()
                _run_engine(piece, budget, engine)
    chosen = [part.columns[k] for part, piece in zip(parts, pieces, strict=True) for k in piece.columns]
    bounds.offer([*taken, *chosen])
    bounds.prove(base + sum(piece.lower for piece in pieces))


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
    shallow covers, on which it is slower by orders of magnitude, and those whose model would fill the memory.
    """
    ours, effort = search.Search(bounds), FIRST_ROUND
    small = np.bitwise_count(bounds.cover.rows).sum() <= MAX_HANDED_ENTRIES
    while not bounds.closed and not budget.stopped:
        ours.run(budget, effort * 1e9)
        if small and not (bounds.closed or budget.stopped or ours.shallow):
            from optteach.cover import cp_sat

            cp_sat.improve(bounds, budget, effort)
        effort *= 4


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
