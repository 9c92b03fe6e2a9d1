"""The worst case of either teacher on the graph of exact states, by depth-first search with both bounds stored."""

import math
from collections.abc import Sequence

from optteach.game.kernels import MEMORY, NEVER, PAUSE, SURVIVES, SUSPENDED, WINS, Answer, spend
from optteach.game.states.graph import StateGraph
from optteach.game.states.opening import open_state, reindex
from optteach.game.states.tables import NO_CHOICE, TIP, Graph
from optteach.jit import ZERO, inner, integer, kernel
from optteach.model.budget import Budget
from optteach.model.game import Game
from optteach.model.names import Name


class StateSearch(StateGraph):
    """Answers "within so many rounds?" for any learner."""

    def __init__(self, game: Game, budget: Budget, memory: int = MEMORY) -> None:
        super().__init__(game, budget, chance=False, memory=memory)

    def adaptive(self, hypothesis: Name, shown: int, rounds: int, slices: float = math.inf) -> Answer | None:
        """See `Search.adaptive`."""
        return self._ask(self.enter([hypothesis], shown), rounds, slices, whole=False)

    def non_adaptive(self, held: Sequence[Name], shown: int, rounds: int, slices: float = math.inf) -> Answer | None:
        """See `Search.non_adaptive`."""
        return self._ask(self.enter(held, shown, as_set=True), rounds, slices, whole=True)

    def _ask(self, s: int, rounds: int, slices: float, whole: bool) -> Answer | None:
        if not self.run(_solve, s, rounds, slices=slices, depth=2 * rounds):
            return None
        g = self.tables
        state = g.states[s]
        if state["upper"] > rounds:
            if rounds > self.game.allowed.bit_count():  # the learner may be going round in circles
                self.mark_hopeless()
            return Answer(False, int(min(state["lower"] - 1, NEVER)))
        actions = [g.actions[state["choice"]]]
        while whole and actions[-1]["size"]:
            actions.append(g.actions[g.states[g.edges[actions[-1]["first"]]]["choice"]])
        rounds = len(actions) if whole else int(state["upper"])
        return Answer(True, rounds, tuple(int(action["example"]) for action in actions))


@kernel
def _solve(g: Graph, s: int, rounds: int) -> tuple[int, int]:
    reindex(g)
    return _play(g, s, rounds), ZERO


@inner
def _play(g: Graph, s: int, rounds: int) -> int:
    """Move the bounds of a state until they say whether the teacher wins within so many rounds."""
    control, state = g.control[0], g.states[s]
    while state.lower <= rounds < state.upper:
        if control.work < 0:
            control.why = PAUSE
            return SUSPENDED
        # A sequence is an adaptive teacher that does not look, so it does no better than one for any member.
        for e in range(state.first, state.first + state.size):
            outcome = _play(g, integer(g.edges[e]), rounds)
            if outcome == SUSPENDED:
                return SUSPENDED
            if outcome == SURVIVES:
                state.lower = g.states[g.edges[e]].lower
                return SURVIVES
        if state.start == TIP and not open_state(g, s):
            return SUSPENDED
        choice, least = _most_promising(g, s)
        if 1 + least > rounds:
            state.lower = 1 + least
            spend(control, 20)
            break
        action, slowest = g.actions[choice], 0.0
        for e in range(action.first, action.first + action.size):
            outcome = _play(g, integer(g.edges[e]), rounds - 1)
            if outcome == SUSPENDED:
                return SUSPENDED
            if outcome == SURVIVES:  # its lower bound has risen, so this action will not be chosen again
                break
            slowest = max(slowest, g.states[g.edges[e]].upper)
        else:
            if 1 + slowest < state.upper:  # a cycle may have come back here and done better
                state.upper, state.choice = 1 + slowest, choice
            spend(control, 20)
    return WINS if state.upper <= rounds else SURVIVES


@inner
def _most_promising(g: Graph, s: int) -> tuple[int, float]:
    """The action whose hardest successor has the lowest bound, and that bound. One that may lead back gains nothing."""
    state, choice, least, scanned = g.states[s], integer(NO_CHOICE), math.inf, 0
    for a in range(state.start, state.stop):
        action, hardest = g.actions[a], 0.0
        for e in range(action.first, action.first + action.size):
            hardest = max(hardest, math.inf if g.edges[e] == s else g.states[g.edges[e]].lower)
            scanned += 1
            if hardest > least:
                break
        if hardest < least or (hardest == least < math.inf and action.score < g.actions[choice].score):
            choice, least = integer(a), hardest
    g.control[0].owed += scanned // 2
    return choice, least
