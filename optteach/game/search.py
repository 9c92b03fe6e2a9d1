"""The question "within so many rounds?", put to every solver that fits the game, in turns.

| Solver | It needs | It is quick on |
| --- | --- | --- |
| `FactSearch` | A stable learner | Games in which the learner's replies hardly depend on the history |
| `StateSearch` | Nothing | Deep games with few ties, or in which most hypotheses like the target last |
| `Sweep` | A ranked learner, and up to about 26 examples | Any adaptive game of that size |

None can tell in advance that it will lose. Each joins once the others have spent about what it costs to set up.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from optteach.game.facts import FactSearch
from optteach.game.kernels import LONGEST_RUN, NEVER, Answer
from optteach.game.states.graph import MAX_BOUNDED
from optteach.game.states.sweep import MOST_ROUNDS, Sweep, sweep_slices
from optteach.game.states.worst_case import StateSearch
from optteach.model.budget import Budget, Stopped
from optteach.model.errors import InputError
from optteach.model.game import Game
from optteach.model.names import Name

MAX_EXAMPLES = 4096


def check_examples(game: Game) -> None:
    """Refuse a game that is too wide for the kernels."""
    if len(game.cls.examples) > MAX_EXAMPLES:
        raise InputError(f"a game has at most {MAX_EXAMPLES:,} examples, not {len(game.cls.examples):,}")


class Search:
    """The searches of one game. What one question has proved, all later ones reuse. Each may raise `Stopped`."""

    def __init__(self, game: Game, budget: Budget) -> None:
        check_examples(game)
        self.game, self.budget, self.examples = game, budget, len(game.cls.examples)
        self.facts = FactSearch(game, budget) if game.learner.stable else None
        self.sticky = bool(self.facts and self.facts.sticky)
        self.spent = 0.0
        """The slices of work so far."""
        self.last: Any = self.facts
        """The solver that gave the last answer."""
        self._full: dict[Any, Stopped] = {}

    def can_win(self, hypothesis: Name, shown: int, rounds: int) -> bool:
        """Whether an adaptive teacher wins within so many rounds from a hypothesis that agrees with `shown`."""
        answer = self.adaptive(hypothesis, shown, rounds)
        return answer is not None and answer.wins

    def adaptive(self, hypothesis: Name, shown: int, rounds: int, slices: float = math.inf) -> Answer | None:
        """The same, with the bound that was proved and the first example. None if `slices` of work were too few."""
        if hypothesis in self.game.accepted:
            return Answer(True, 0)
        return self._ask(lambda solver, *limits: solver.adaptive(hypothesis, shown, *limits), rounds, slices, True)

    def non_adaptive(self, held: Sequence[Name], shown: int, rounds: int, slices: float = math.inf) -> Answer | None:
        """Whether one sequence of so many examples serves all of these hypotheses, none of which is accepted."""
        if not held:
            return Answer(True, 0)

        def question(solver: Any, rounds: int, slices: float) -> Answer | None:
            if not isinstance(solver, Sweep):
                return solver.non_adaptive(held, shown, rounds, slices)  # type: ignore[no-any-return]
            # A sequence is an adaptive teacher that does not look.
            answers = (solver.adaptive(h, shown, rounds, slices / len(held)) for h in held)
            return next((answer for answer in answers if answer and not answer.wins), None)

        return self._ask(question, rounds, slices, False)

    def _ask(self, question: Callable[..., Answer | None], rounds: int, slices: float, adaptive: bool) -> Answer | None:
        # All examples together leave only the target, and a sticky learner ignores a repeat. So if there is a teacher
        # in either case, there is one that shows no example twice.
        distinct = self.game.allowed.bit_count()
        most = distinct if self.sticky or distinct in (0, self.examples) else NEVER
        if not most:
            return Answer(False, NEVER)
        rounds = min(rounds, most)
        while slices > 0:
            turn = min(slices, LONGEST_RUN, max(1.0, self.spent / 4))
            for solver, share in self._turns(rounds, adaptive):
                solver.budget, before = self.budget, solver.spent
                try:
                    answer = question(solver, rounds, share * turn)
                except Stopped as reason:
                    self.budget.check()
                    self._full[solver], answer = reason, None
                self.spent += solver.spent - before
                if answer:
                    self.last = solver
                    return Answer(False, NEVER) if not answer.wins and answer.rounds >= most else answer
            slices -= turn
        return None

    def _turns(self, rounds: int, adaptive: bool) -> list[tuple[Any, float]]:
        """The solvers that have joined, each with its share of the work. The last to succeed goes first."""
        game = self.game
        shares: dict[Any, float] = {}
        if self.facts and self.facts not in self._full and rounds <= self.examples:
            shares[self.facts] = 1.0
        # The sweep is sure to end, so once the others have spent a sixth of its cost it takes nearly all the turns.
        if rounds <= MOST_ROUNDS and self.spent >= max(0.5, self._sweep_slices / 6):
            shares[self._sweep] = 32.0 if adaptive else 1.0
        # Setting up the graph reads σ. On a sticky learner it can gain on the facts only by its last-round bound.
        bounded = game.learner.ranked and game.cls.size <= MAX_BOUNDED
        worth_it = (bounded or not self.sticky) and self.spent >= 2 + min(game.cls.size, MAX_BOUNDED) ** 2 / 10_000
        if self.facts not in shares or worth_it:
            shares[self._states] = 0.125 if self.sticky else 1.0
        turns = [(solver, share) for solver, share in shares.items() if solver not in self._full]
        if not any(adaptive or not isinstance(solver, Sweep) for solver, _ in turns):
            raise next(iter(self._full.values()))
        return sorted(turns, key=lambda turn: turn[0] is not self.last)

    @cached_property
    def _states(self) -> StateSearch:
        return StateSearch(self.game, self.budget)

    @cached_property
    def _sweep(self) -> Sweep:
        return Sweep(self.game, self.budget)

    @cached_property
    def _sweep_slices(self) -> float:
        return sweep_slices(self.game)
