"""The fact search as Python sees it. It needs a stable learner."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from optteach.game import minimax, tables
from optteach.game.kernels import MEMORY, WINS, Answer, Driver
from optteach.game.moves import is_sticky
from optteach.jit.masks import Masks, to_array
from optteach.model.budget import Budget, Stopped
from optteach.model.game import Game
from optteach.model.names import Name

MAX_EVICTIONS = 1000


class FactSearch(Driver):
    """Answers "within so many rounds?", up to the number of examples. All questions share the facts that they prove."""

    def __init__(self, game: Game, budget: Budget, memory: int = MEMORY) -> None:
        super().__init__(game, budget, memory)
        self.sticky = is_sticky(game)
        self.tables = tables.new_tables(game, self.moves, self.sticky, memory)
        self._evictions = 0

    def adaptive(self, hypothesis: Name, shown: int, rounds: int, slices: float = math.inf) -> Answer | None:
        """See `Search.adaptive`."""
        return self._ask(minimax.adaptive, [hypothesis], shown, rounds, slices, steps=1)

    def non_adaptive(self, held: Sequence[Name], shown: int, rounds: int, slices: float = math.inf) -> Answer | None:
        """See `Search.non_adaptive`."""
        from optteach.game import sequences

        return self._ask(sequences.non_adaptive, held, shown, rounds, slices, steps=rounds)

    def slower_starts(self, starts: Sequence[Name], lead: int, relative: bool) -> list[Name]:
        """The starts that a little work on `sequences.clear_starts` leaves."""
        from optteach.game import sequences

        cleared, depth = np.zeros(len(starts), np.bool_), len(self.game.cls.examples)
        question = *self._question(starts, 0), lead, relative, cleared
        self.run(sequences.clear_starts, *question, slices=len(starts), depth=depth)
        return [h for h, done in zip(starts, cleared.tolist(), strict=True) if not done]

    def make_room(self, full: int) -> None:
        self.tables, evicted = tables.make_room(self.tables, full, self.memory)
        self._evictions += evicted
        if self._evictions > MAX_EVICTIONS:
            raise Stopped("memory limit")

    def _question(self, held: Sequence[Name], shown: int) -> tuple[NDArray[np.int64], Masks]:
        self._evictions = 0
        keys = np.array(list(map(self.moves.key, held)), np.int64)
        return keys, to_array([shown, *map(self.game.errors, held)], self.moves.words)

    def _ask(
        self,
        kernel: Callable[..., tuple[int, int]],
        held: Sequence[Name],
        shown: int,
        rounds: int,
        slices: float,
        steps: int,
    ) -> Answer | None:
        if not (result := self.run(kernel, *self._question(held, shown), rounds, slices=slices, depth=rounds)):
            return None
        outcome, bound = result
        if outcome != WINS:
            return Answer(False, int(bound))
        return Answer(True, int(bound), tuple(self.tables.path[rounds : rounds - min(steps, bound) : -1].tolist()))
