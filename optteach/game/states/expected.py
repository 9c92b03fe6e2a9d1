"""Lower bounds on the expected cost, in floating point, on the graph of exact states.

Each state has a bound that never exceeds its optimum, and is raised to the best that an action gives on the bounds of
its successors. Only the states that the best actions lead to are opened (LAO*; Hansen and Zilberstein 2001). Once those
lead to no tip and the bounds have settled, the best actions are a policy whose cost is the bound, but for rounding.
Every sum is shrunk by more than rounding can have added, so that the bounds are true as they stand.
"""

import math

import numpy as np
from numpy.typing import NDArray

from optteach.game.kernels import PAUSE, SUSPENDED, WINS, spend
from optteach.game.states.opening import open_state, probed, reindex
from optteach.game.states.tables import FORGETS, NO_CHOICE, TIP, Graph
from optteach.jit import ZERO, inner, integer, kernel
from optteach.jit.masks import Masks, get

ROUNDING = 2.0**-52
"""Twice the largest relative error of one operation."""
TIE = 1e-11
"""An action keeps its place against one that is cheaper by less than this share, so that ties open nothing."""
SETTLED = 1e-13


@kernel
def relax(g: Graph, roots: NDArray[np.int64]) -> tuple[int, int]:
    """Make passes over the states that the best actions lead to, the furthest first, until one changes nothing."""
    control = g.control[0]
    reindex(g)
    while control.work >= 0:
        if not control.cursor:
            if control.change <= SETTLED:
                return WINS, ZERO
            control.change = 0.0
            _collect(g, roots)
            continue
        s = integer(g.queue[control.cursor - 1])
        if g.states[s].start == TIP and not open_state(g, s):
            return SUSPENDED, ZERO
        _back_up(g, s)
        control.cursor -= 1
    control.why = PAUSE
    return SUSPENDED, ZERO


@kernel
def forgets(g: Graph, key: int, errors: Masks) -> tuple[int, int]:
    """Whether a hypothesis forgets, as 1 or 0."""
    reindex(g)
    s = probed(g, key, get(errors, 0))
    return (WINS if s else SUSPENDED), integer(g.states[s].memory == FORGETS)


@inner
def _collect(g: Graph, roots: NDArray[np.int64]) -> None:
    control, done = g.control[0], 0
    control.stamp += 1
    for i in range(len(roots)):
        _enqueue(g, roots[i])
    while done < control.cursor:
        choice = g.states[g.queue[done]].choice
        done += 1
        if choice != NO_CHOICE:
            for e in range(g.actions[choice].first, g.actions[choice].first + g.actions[choice].size):
                _enqueue(g, integer(g.edges[e]))


@inner
def _enqueue(g: Graph, s: int) -> None:
    control, state = g.control[0], g.states[s]
    if not state.solved and state.stamp != control.stamp and state.lower < math.inf:
        state.stamp, g.queue[control.cursor] = control.stamp, s
        control.cursor += 1


@inner
def _back_up(g: Graph, s: int) -> None:
    """Costs only rise, so an action is worked out again only if its last cost could still be the lowest."""
    control, state = g.control[0], g.states[s]
    choice = integer(state.choice)
    chosen = lowest = math.inf if choice == NO_CHOICE else _cost(g, choice)
    for a in range(state.start, state.stop):
        if g.actions[a].cost < lowest:
            cost = _cost(g, integer(a))
            lowest = min(lowest, cost)
            if cost < chosen * (1 - TIE):
                choice, chosen = integer(a), cost
    if choice != state.choice or lowest == math.inf:
        control.change = math.inf
    elif lowest > state.lower:
        control.change = max(control.change, 1 - state.lower / lowest)
    state.choice, state.lower = choice, max(state.lower, lowest)
    spend(control, 10 + (state.stop - state.start) // 4)
    if choice != NO_CHOICE:
        for e in range(g.actions[choice].first, g.actions[choice].first + g.actions[choice].size):
            if not g.states[g.edges[e]].solved:
                return
        state.solved = True


@inner
def _cost(g: Graph, a: int) -> float:
    """One round, plus the mean bound of the replies, in which an accepted one counts 0. Any other costs at least 1."""
    action, total = g.actions[a], 0.0
    for e in range(action.first, action.first + action.size):
        total += max(1.0, g.states[g.edges[e]].lower)
    action.cost = (1 + total * action.weight / action.replies) * (1 - ROUNDING * (action.size + 4))
    g.control[0].owed += action.size // 2
    return float(action.cost)
