"""Bounds on the worst case of either teacher from covers, on a listed class.

From above: a set that rules out every unaccepted hypothesis teaches any learner.

From below, for a ranked learner: the last round goes from some `p` to an accepted hypothesis. Whatever is unaccepted,
and is liked by `p` as well as its best accepted hypothesis, must be gone by then, or the adversary would choose that.
The examples shown cover these. So the least such cover, over every `p` that the learner can reach, is a lower bound. It
can move from `p` only to what `p` likes as well as the target, as the target always fits.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from optteach.cover import search
from optteach.cover.problem import Bounds, Cover
from optteach.game.kernels import NEVER
from optteach.game.moves import rank_matrix
from optteach.game.search import Search
from optteach.model.bits import mask_of, pack, to_mask, to_words
from optteach.model.budget import Budget
from optteach.model.game import Game
from optteach.model.names import Name

MAX_HYPOTHESES = 4096
"""The most for the lower bound, which reads the whole of σ."""
COVER_WORK = 1e6
"""A slice of the game search in the cover search's units."""


class Endgame:
    """The covers of one game. Each call goes on with their search for so many slices."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self._bounds: dict[int, Bounds | None] = {}
        self._searches: dict[Bounds, search.Search] = {}
        self._narrowed: dict[tuple[int, ...], Search] = {}

    def teaching_set(self, budget: Budget, slices: float) -> Sequence[int]:
        """A small set of allowed examples that leaves only accepted hypotheses; empty if there is none."""
        bounds = self._cover(~self.game.accepted_flags)
        return self._tighten(bounds, budget, slices).columns if bounds else ()

    def lower(self, starts: Sequence[Name], budget: Budget, slices: float) -> int:
        """A lower bound on the rounds from unaccepted starts."""
        cls, ends = self.game.cls.listed(), self.game.accepted_flags
        if not self.game.learner.ranked or cls.size > MAX_HYPOTHESES or slices < cls.size**2 / 10_000:
            return 1
        ranks = rank_matrix(self.game, budget)
        may_follow = (ranks <= ranks[:, [cls.index(self.game.target)]]) & ~ends
        reached = np.isin(np.arange(cls.size), list(map(cls.index, starts)))
        while (fresh := may_follow[reached].any(axis=0) & ~reached).any():
            reached |= fresh
        rivals = (ranks[reached] <= ranks[reached][:, ends].min(axis=1, keepdims=True)) & ~ends
        fewest: dict[int, Bounds | None] = {}
        for flags in rivals[np.argsort(rivals.sum(axis=1))]:
            budget.check()
            mask = to_mask(pack(flags))
            if all(other & ~mask for other in fewest):  # more rivals need no fewer examples
                fewest[mask] = self._cover(flags)
        if not (feasible := [bounds for bounds in fewest.values() if bounds]):
            return NEVER
        for _ in range(8):
            self._tighten(min(feasible, key=lambda bounds: bounds.lower), budget, slices / 8)
        return max(1, min(bounds.lower for bounds in feasible))

    def short_sequence(self, starts: Sequence[Name], below: float, budget: Budget, slices: float) -> Sequence[int]:
        """A sequence of just the examples of one of the smallest covers, if one teaches and is found; else empty."""
        game = self.game
        for columns in sorted((b.columns for b in self._bounds.values() if b and 0 < b.upper < below), key=len)[:3]:
            if columns not in self._narrowed:
                narrowed = Game(game.cls, game.learner, game.target, mask_of(columns), game.accepted)
                self._narrowed[columns] = Search(narrowed, budget)
            self._narrowed[columns].budget = budget
            if (answer := self._narrowed[columns].non_adaptive(starts, 0, len(columns), slices / 3)) and answer.wins:
                return answer.examples
        return ()

    def _cover(self, rivals: NDArray[np.bool_]) -> Bounds | None:
        if (key := to_mask(pack(rivals))) not in self._bounds:
            cover = Cover(self._rows[rivals], len(self.game.cls.examples))
            self._bounds[key] = search.first_bounds(cover, int(COVER_WORK / 10))
        return self._bounds[key]

    def _tighten(self, bounds: Bounds, budget: Budget, slices: float) -> Bounds:
        if not bounds.closed:
            if bounds not in self._searches:
                self._searches[bounds] = search.Search(bounds)
            self._searches[bounds].run(budget, slices * COVER_WORK)
        return bounds

    @cached_property
    def _rows(self) -> NDArray[np.uint64]:
        table = self.game.error_table
        return table & to_words(self.game.allowed, table.shape[1])
