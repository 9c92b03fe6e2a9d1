"""Both bounds on an expected cost, as exact values of states. A state is a hypothesis and the examples shown."""

from collections.abc import Sequence
from typing import Any

from optteach.certificates.statement import Statement
from optteach.game.expected import ExpectedSearch, expected_values
from optteach.game.markov import expected_steps
from optteach.model.budget import Budget
from optteach.model.game import Game
from optteach.model.names import Name
from optteach.model.policy import Policy
from optteach.model.result import Number, exact

State = tuple[Name, int]


def equations(
    game: Game, policy: Policy, starts: Sequence[Name], statement: Statement, budget: Budget
) -> dict[str, Any]:
    """The policy, with its value in each state. Where two of its nodes meet one state, the first speaks for both."""
    closure = ExpectedSearch(game, [], budget).closure
    nodes = {(h, closure(0)): index for h in starts if (index := policy.starts[h]) is not None}
    order = list(nodes)
    successors: dict[State, list[State | None]] = {}
    for state in order:
        budget.check()
        node = policy.nodes[nodes[state]]
        after = closure(state[1] | 1 << game.cls.column(node.show))
        successors[state] = []
        for g in game.favourites(state[0], after):
            index = node.next[g]
            successors[state].append(None if index is None else (g, after))
            if index is not None and (g, after) not in nodes:
                nodes[g, after] = index
                order.append((g, after))
    values = expected_steps(successors, budget)
    shows = {state: statement.spelt([policy.nodes[index].show])[0] for state, index in nodes.items()}
    return {"by": "equations", "states": [_written(s, values[s], statement) | {"show": shows[s]} for s in order]}


def inequalities(game: Game, start: Name, statement: Statement, budget: Budget) -> dict[str, Any]:
    """Values that no example beats. The checker takes 1 for a state that is left out."""
    values = expected_values(game, [start], budget)
    # The checker meets a user's hypotheses as replies, so there each state needs the one that leads to it.
    listed = {state: value for state, value in values.items() if value > 1 or statement.is_code}
    return {"by": "inequalities", "states": [_written(state, value, statement) for state, value in listed.items()]}


def _written(state: State, value: Number | None, statement: Statement) -> dict[str, Any]:
    statement.held.add(state[0])
    return {"holds": statement.name(state[0]), "shown": statement.listing(state[1]), "value": exact(value)}
