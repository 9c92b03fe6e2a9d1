"""The game search as Python sees it: questions of the form "within so many rounds?", answered on a budget."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from optteach.game import minimax, tables
from optteach.game.moves import moves_of
from optteach.jit.masks import from_array, to_array
from optteach.jit.moves import NOT_READY
from optteach.model.budget import Budget, Stopped
from optteach.model.errors import InputError
from optteach.model.game import Game
from optteach.model.names import Name

MAX_EXAMPLES = 4096
MAX_EVICTIONS = 1000
STACK = 4 << 20
SLICE = 2000
"""The work between two looks at the clock: some tens of milliseconds. It is counted, not timed, so that runs repeat."""


class Answer(NamedTuple):
    """The teacher wins within `rounds`, beginning with `examples`; or it cannot win within `rounds`."""

    wins: bool
    rounds: int
    examples: tuple[int, ...] = ()


class Search:
    """The searches of one game. What one question has proved, all later ones reuse. Each may raise `Stopped`."""

    def __init__(self, game: Game, budget: Budget, memory: int = tables.MEMORY) -> None:
        self.examples = len(game.cls.examples)
        if self.examples > MAX_EXAMPLES:
            raise InputError(f"a game has at most {MAX_EXAMPLES:,} examples, not {self.examples:,}")
        self.game, self.budget, self.memory = game, budget, memory
        self.moves = moves_of(game, budget)
        self.tables = tables.new_tables(self.moves, self.examples, memory)
        self.deepest = STACK // (512 + 320 * self.moves.words)
        """The most rounds for which the kernels' recursion fits the stack."""
        self._state = self.tables.state[0]

    def can_win(self, hypothesis: Name, shown: int, rounds: int) -> bool:
        """Whether an adaptive teacher wins within so many rounds from a hypothesis that agrees with `shown`."""
        answer = self.adaptive(hypothesis, shown, rounds)
        return answer is not None and answer.wins

    def adaptive(self, hypothesis: Name, shown: int, rounds: int, slices: float = math.inf) -> Answer | None:
        """The same, with the bound that was proved and the first example. None if `slices` of work were too few."""
        return self._ask(minimax.adaptive, [hypothesis], shown, rounds, slices, 1)

    def non_adaptive(self, held: Sequence[Name], shown: int, rounds: int, slices: float = math.inf) -> Answer | None:
        """Whether one sequence of so many examples serves all of these hypotheses, none of which is the target."""
        from optteach.game import sequences

        return self._ask(sequences.non_adaptive, held, shown, rounds, slices, rounds)

    def _ask(
        self,
        kernel: Callable[..., tuple[int, int]],
        held: Sequence[Name],
        shown: int,
        rounds: int,
        slices: float,
        steps: int,
    ) -> Answer | None:
        # Showing every example leaves only the target, so more rounds than that are never needed.
        rounds, state, evictions = min(rounds, self.examples), self._state, 0
        if rounds > self.deepest:
            raise Stopped("depth limit")
        keys = np.array(list(map(self.moves.key, held)), np.int64)
        masks = to_array([shown, *map(self.game.errors, held)], self.moves.words)
        state["work"] = SLICE // self.moves.words
        while True:
            self.budget.check()
            outcome, bound = kernel(self.tables, keys, masks, rounds)
            if outcome == tables.SURVIVES:
                return Answer(False, bound)
            if outcome == tables.WINS:
                return Answer(True, bound, tuple(self.tables.path[rounds : rounds - min(steps, bound) : -1].tolist()))
            if state["why"] == tables.PAUSE:
                state["work"] = SLICE // self.moves.words
                if (slices := slices - 1) <= 0:
                    return None
            elif state["why"] in (tables.LEARNER, tables.ROOM):
                self._serve_learner()
            else:
                self.tables, evicted = tables.make_room(self.tables, int(state["why"]), self.memory)
                if (evictions := evictions + evicted) > MAX_EVICTIONS:
                    raise Stopped("memory limit")

    def _serve_learner(self) -> None:
        if self._state["why"] == tables.ROOM:
            self.moves.grow()
            self.tables = self.tables._replace(masks=self.moves.masks, keys=self.moves.keys)
            self._state["answered"] = NOT_READY
        else:
            self._state["answered"] = self.moves.prepare(int(self._state["asked"]), *from_array(self.moves.masks[:2]))
