"""Proofs on exact states: for the expected cost, and for the worst case of a learner that is not stable."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from graphlib import TopologicalSorter
from math import inf

from optteach.certificates.statement import Data, Statement
from optteach.game.markov import expected_steps
from optteach.game.search import Search
from optteach.model.bits import members
from optteach.model.budget import Budget, Stopped
from optteach.model.game import Game
from optteach.model.names import Name
from optteach.model.policy import Plan, Policy
from optteach.model.result import Number, exact

State = tuple[Name, int | None]
"""A hypothesis and the examples shown. None is every history, for a hypothesis whose replies depend on none."""

MAX_STATES = 1_000_000


class StateProofs:
    """The maker for one target. `forgets` says which hypotheses have one state for all histories."""

    def __init__(
        self, game: Game, statement: Statement, budget: Budget, forgets: Callable[[Name], bool] = lambda _: False
    ) -> None:
        self.game, self.statement, self.budget, self.forgets = game, statement, budget, forgets
        self.closure = cache(game.closure)

    def equations(self, policy: Policy, starts: Sequence[Name]) -> Data:
        """A policy with its expected cost in each state."""
        shows, successors = self._follow(policy, starts)
        values = expected_steps(successors, self.budget)
        if None in values.values():  # two nodes of a policy that is not optimal may differ in one state
            raise Stopped("the best policy so far remembers more than the state")
        return {"by": "equations", "states": [self._written(s, values[s]) | {"show": shows[s]} for s in successors]}

    def moves(self, plans: Policy, starts: Sequence[Name]) -> Data:
        """A policy with its worst case in each state."""
        shows, successors = self._follow(plans, starts)
        values: dict[State | None, int] = {None: 0}
        for state in TopologicalSorter(successors).static_order():
            if state:
                values[state] = 1 + max(values[reply] for reply in successors[state])
        return {"by": "moves", "states": [self._written(s, values[s]) | {"show": shows[s]} for s in successors]}

    def _follow(
        self, policy: Policy, starts: Sequence[Name]
    ) -> tuple[dict[State, str], dict[State, list[State | None]]]:
        """Each state's example and replies. Of nodes that meet in a state, the quickest or the first speaks for all."""
        chosen: dict[State, float] = {}
        shows, successors = {}, {}
        queue = [(self._state(h, 0), policy.starts[h]) for h in starts]
        for state, index in queue:
            assert index is not None, "the policy ends before the target"
            node = policy.nodes[index]
            rounds = node.rounds if isinstance(node, Plan) else 0
            if rounds < chosen.get(state, inf):
                chosen[state], shows[state] = rounds, self.statement.spelt([node.show])[0]
                successors[state] = self._replies(state, self.game.cls.column(node.show))
                queue += [(reply, node.next[reply[0]]) for reply in successors[state] if reply]
                _limit(len(successors))
        return shows, successors

    def inequalities(self, start: Name, lower: Mapping[tuple[Name, int], Number | None]) -> Data:
        """Values that no example beats. The checker takes 1 for a state that is left out."""
        values = {self._state(*state): value for state, value in lower.items()}
        traps = self._traps([state for state, value in values.items() if value is None])
        values |= dict.fromkeys(traps)
        listed: Iterable[State] = [state for state, value in values.items() if value != 1]
        if self.statement.is_code:  # the checker meets a user's hypotheses as replies, so the order matters
            listed = self._reachable([self._state(start, 0)], values.__contains__)
        states = [self._written(s, values[s]) | ({"trap": traps[s]} if s in traps else {}) for s in listed]
        return {"by": "inequalities", "states": states}

    def _traps(self, doomed: list[State]) -> dict[State, int]:
        """Each trap is the largest set in which every example keeps the learner, or may drop it into a lower trap."""
        moves, traps = self._reachable(doomed, lambda _: True), dict[State, int]()
        for depth in range(len(moves)):
            trap = moves.keys() - traps.keys()
            while leaks := {
                state
                for state in trap
                if any(traps.keys().isdisjoint(replies) and not trap.issuperset(replies) for replies in moves[state])
            }:
                self.budget.check()
                trap -= leaks
            if not trap:
                break
            traps |= {state: depth for state in moves if state in trap}
        return traps

    def _reachable(self, roots: list[State], within: Callable[[State], bool]) -> dict[State, list[list[State | None]]]:
        """The states that these lead to, each with its replies to every allowed example."""
        moves = {}
        for state in (queue := list(roots)):
            if state not in moves and within(state):
                moves[state] = [self._replies(state, x) for x in members(self.game.allowed)]
                queue += {reply: 0 for replies in moves[state] for reply in replies if reply and reply not in moves}
                _limit(len(moves))
        return moves

    def survival(self, search: Search, starts: Sequence[Name], bound: int | None, adaptive: bool) -> Data:
        """The states that the adversary uses, each with the rounds that it must be worth. None is infinite."""
        game, needed = self.game, dict[tuple[tuple[Name, ...], int], float]()
        hopeless = self._hopeless(starts) if adaptive and bound is None else set()

        def lasts(g: Name, shown: int, value: float) -> bool:
            return (g, shown) in hopeless if value == inf else not search.can_win(g, shown, int(value) - 1)

        queue = [(tuple(starts), self.closure(0), inf if bound is None else bound)]
        for held, shown, value in queue:
            if value <= needed.get((held, shown), 1):
                continue
            needed[held, shown] = value
            _limit(len(needed))
            for x in members(game.allowed) if value > 2 else ():
                self.budget.check()
                after = self.closure(shown | 1 << x)
                replies = sorted({g for h in held for g in game.favourites(h, after)} - game.accepted, key=str)
                replies.sort(key=lambda g: needed.get(((g,), after), 0) < value - 1)  # those that are known go first
                alone = ((g,) for g in replies if len(replies) == 1 or lasts(g, after, value - 1))
                onward = next(alone, None if adaptive else tuple(sorted(replies, key=str)))
                assert onward, "the teacher wins sooner than the optimum that was reported"
                queue.append((onward, after, value - 1))
        self.statement.held.update(h for held, _ in needed for h in held)
        names, listing = self.statement.names, self.statement.listing
        survivors = [
            {"holds": names(held), "shown": listing(shown), "value": None if value == inf else value}
            for (held, shown), value in needed.items()
        ]
        return {"by": "survival", "survivors": survivors}

    def _hopeless(self, starts: Sequence[Name]) -> set[State]:
        """The largest set of states in which every example has a reply within the set."""
        moves = self._reachable([self._state(h, 0) for h in starts], lambda _: True)
        hopeless = set(moves)
        while won := {state for state in hopeless if any(map(hopeless.isdisjoint, moves[state]))}:
            self.budget.check()
            hopeless -= won
        return hopeless

    def _state(self, h: Name, shown: int) -> State:
        return h, None if self.forgets(h) else self.closure(shown)

    def _replies(self, state: State, example: int) -> list[State | None]:
        self.budget.check()
        shown = (state[1] or 0) | 1 << example
        return [
            None if g in self.game.accepted else self._state(g, shown) for g in self.game.favourites(state[0], shown)
        ]

    def _written(self, state: State, value: Number | None) -> Data:
        h, shown = state
        self.statement.held.add(h)
        listing = None if shown is None else self.statement.listing(shown)
        return {"holds": self.statement.name(h), "shown": listing, "value": exact(value)}


def _limit(states: int) -> None:
    if states > MAX_STATES:
        raise Stopped(f"the proof has more than {MAX_STATES:,} states")
