"""The adaptive teacher with the lowest expected cost, when ties are broken uniformly at random.

The search runs in floating point (`states/expected.py`). Its answer is then confirmed in fractions, on a smaller
problem that has only the actions within a tolerance of the best. Each state there may also give up, for a price no
higher than that of any action left out, and a tip ends the game for its bound. No teacher does better than the optimum
of that problem. So if its optimal policy never gives up and meets no tip, that is a real teacher, and optimal.
Otherwise the search goes on from where it did, with a wider tolerance.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from optteach.game.markov import least_expected_steps
from optteach.game.policies import shared_policy
from optteach.game.states import expected
from optteach.game.states.graph import StateGraph
from optteach.game.states.tables import NO_CHOICE, TIP
from optteach.jit.masks import from_array, to_array
from optteach.model.budget import Budget
from optteach.model.game import Game
from optteach.model.names import Name
from optteach.model.policy import Node, Policy

TOLERANCE = 1e-8
EVERY_ACTION = 1e9
"""A tolerance that leaves no action out."""
GIVE_UP = -1

Successors: TypeAlias = list[int | None]
"""A state for each reply, and None for one that is accepted."""


def _giving_up(s: int) -> int:
    """A state outside the graph, whose value is the price of giving up in `s`."""
    return -s


class Confirmed(NamedTuple):
    """The optimum of the smaller problem: a value for each state, and an action for each that is no tip."""

    values: dict[int, Fraction]
    actions: dict[int, int]


class ExpectedSearch(StateGraph):
    """The search from some starts. It can be resumed."""

    def __init__(self, game: Game, starts: Iterable[Name], budget: Budget, plain: bool = False) -> None:
        super().__init__(game, budget, chance=True, plain=plain)
        self.roots = {h: self.enter([h], 0) for h in starts if h not in game.accepted}
        self._sources, self._tolerance = list(self.roots.values()), TOLERANCE
        self.tables.control["change"] = math.inf

    def lower(self, start: Name) -> Fraction | None:
        """A bound from below, to six places; None if no teacher finishes with probability 1."""
        bound = self.tables.states["lower"][self.roots[start]] if start in self.roots else 0
        return None if bound == math.inf else Fraction(math.floor(Fraction(bound) * 10**6), 10**6)

    def settle(self, slices: float) -> bool:
        """Search in floating point, and say whether that much work sufficed."""
        sources, depth = np.array(self._sources, np.int64), len(self.game.cls.examples)
        if self.run(expected.relax, sources, slices=slices, depth=depth):
            return True
        if self.game.allowed != self.game.everything:
            self.mark_hopeless()
            self.tables.control["change"] = math.inf
        return False

    def confirm(self) -> Confirmed | None:
        """Once the search has settled: the exact optimum, or None if it must go on."""
        confirmed = self.solve_within(self._tolerance)
        feasible = (s for s in self.roots.values() if s in confirmed.values)
        reached = self._reached(feasible, lambda s: confirmed.actions.get(s, GIVE_UP))
        if not (unfinished := [s for s in reached if confirmed.actions.get(s, GIVE_UP) == GIVE_UP]):
            return confirmed
        self._sources += unfinished
        self._tolerance *= 16
        self.tables.control["change"] = math.inf
        return None

    def solve_within(self, tolerance: float, whole: bool = False) -> Confirmed:
        """Solve the smaller problem. Unless it is to be `whole`, it also ends at some states that are no tips."""
        states, costs = self.tables.states, self.tables.actions["cost"]
        order = [s for s in dict.fromkeys(self._sources) if states["lower"][s] < math.inf]
        on_policy = set(self._reached(order, lambda s: int(states["choice"][s])))
        seen, known = set(order), {}
        actions: dict[int, list[int]] = {}
        options: dict[int, list[Successors]] = {}
        for s in order:
            self.budget.check()
            state = states[s]
            lower, start = max(1.0, float(state["lower"])), int(state["start"])
            unrounded = lower.is_integer()  # such a bound lost nothing to rounding, so fractions would not raise it
            if start == TIP or (unrounded and s not in on_policy and not whole):
                known[s] = Fraction(lower)
                continue
            price = lower * (1 + tolerance)
            known[_giving_up(s)] = Fraction(price) - 1
            near = (start + np.flatnonzero(costs[start : state["stop"]] < price)).tolist()
            # The first option must be sure to end. The search's own is, where it has settled.
            first = [int(state["choice"]), GIVE_UP] if s in on_policy else [GIVE_UP]
            actions[s], options[s] = [], []
            for a in dict.fromkeys(first + near):
                edges = [] if a == GIVE_UP else self._edges(a)
                if all(states["lower"][t] < math.inf for t in edges):
                    actions[s].append(a)
                    options[s].append([_giving_up(s)] if a == GIVE_UP else self._successors(a, edges))
                    order += [t for t in edges if t not in seen]
                    seen.update(edges)
        values, chosen = least_expected_steps(options, known, self.budget)
        return Confirmed({s: values[s] for s in order}, {s: actions[s][k] for s, k in chosen.items()})

    def policy(self, confirmed: Confirmed, starts: Iterable[Name]) -> Policy:
        """The confirmed actions as a policy. The replies come from `Learner.favourites`, which checks the graph's."""
        g, game = self.tables, self.game
        order = list(dict.fromkeys(self.roots.values()))
        index, nodes, waits = {s: i for i, s in enumerate(order)}, [], []
        for s in order:
            self.budget.check()
            h, examples = self.moves.name(int(g.states["key"][s])), []
            while True:
                action = confirmed.actions[s]
                examples.append(int(g.actions["example"][action]))
                if not g.actions["defers"][action]:
                    break
                (s,) = self._edges(action)
            replies = game.favourites(h, from_array(g.states["shown"][s : s + 1])[0] | 1 << examples[-1])
            edges = self._edges(action)
            for t in edges:
                if index.setdefault(t, len(order)) == len(order):
                    order.append(t)
            by_key = dict(zip(g.states["key"][edges].tolist(), map(index.get, edges), strict=True))
            key = (lambda _: g.control["common"][0]) if game.learner.is_global else self.moves.key
            assert len(replies) == g.actions["replies"][action], "the graph has other replies than the learner"
            onward = {r: None if r in game.accepted else by_key[key(r)] for r in replies}
            nodes.append(Node(game.cls.examples[examples[0]], onward))
            waits.append((h, examples[1:]))
        for i, (h, examples) in enumerate(waits):  # the examples for which one was deferred go before it
            for x in examples:
                nodes.append(nodes[i])
                nodes[i] = Node(game.cls.examples[x], {h: len(nodes) - 1})
        return shared_policy({h: index[self.roots[h]] if h in self.roots else None for h in starts}, nodes)

    def forgets(self, hypothesis: Name) -> bool:
        """Whether all histories that end at an unaccepted hypothesis are alike; see `states/opening.py`."""
        if not self.tables.control["forgets"][0]:
            return False
        question = self.moves.key(hypothesis), to_array([self.game.errors(hypothesis)], self.moves.words)
        return bool(self.run(expected.forgets, *question, slices=math.inf, depth=len(self.game.cls.examples))[1])

    def _edges(self, a: int) -> list[int]:
        action = self.tables.actions[a]
        return self.tables.edges[action["first"] : action["first"] + action["size"]].tolist()  # type: ignore[no-any-return]

    def _successors(self, a: int, edges: Sequence[int]) -> Successors:
        action = self.tables.actions[a]
        unaccepted: Successors = [*edges] * int(action["weight"])
        return unaccepted + [None] * (int(action["replies"]) - len(unaccepted))

    def _reached(self, sources: Iterable[int], action_of: Callable[[int], int]) -> list[int]:
        order = list(dict.fromkeys(sources))
        seen = set(order)
        for s in order:
            if (a := action_of(s)) not in (GIVE_UP, NO_CHOICE):
                edges = self._edges(a)
                order += [t for t in edges if t not in seen]
                seen.update(edges)
        return order


def forgetful(game: Game, budget: Budget) -> Callable[[Name], bool]:
    """Says of an unaccepted hypothesis whether it forgets, and so has the one state in which nothing was shown."""
    return cache(ExpectedSearch(game, [], budget, plain=True).forgets)


def lower_values(game: Game, starts: Sequence[Name], budget: Budget) -> dict[tuple[Name, int], Fraction | None]:
    """Values that no example beats, exact at the starts. None is infinite, and an absent state counts 1."""
    search, slices = ExpectedSearch(game, starts, budget, plain=True), 1
    while not (search.settle(slices) and search.confirm()):
        slices *= 2
    values, states = search.solve_within(EVERY_ACTION, whole=True).values, search.tables.states
    found: dict[tuple[Name, int], Fraction | None] = {}
    for s in [*values, *np.flatnonzero(states["lower"] == math.inf).tolist()]:
        if s and states["start"][s] != TIP:
            h = search.moves.name(int(states["key"][s]))
            found[h, 0 if search.forgets(h) else game.closure(from_array(states["shown"][s : s + 1])[0])] = values.get(
                s
            )
    return found
