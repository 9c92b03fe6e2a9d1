"""The adaptive teacher with the lowest expected cost, when ties are broken uniformly at random.

A state is a hypothesis and a version space. Each has a value that never exceeds its optimum: 1 at first, and then the
best that an example gives on its successors' values. The search opens only the states that the currently best examples
lead to (AO*); once those lead to no unopened state, the values are those of a real policy, and so optimal.

An example that removes nothing is a fresh draw in the same version space. The states that such repeats connect are
valued together, by policy iteration in exact fractions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from heapq import heapreplace
from math import lcm

import numpy as np

from optteach.game.markov import expected_steps
from optteach.game.policies import shared_policy
from optteach.game.proposition import cover_policy, cover_sequence
from optteach.game.recursion import Recursive, unrolled
from optteach.game.search import Search
from optteach.game.worst_case import worst_case_policy
from optteach.model.bits import members, to_mask
from optteach.model.budget import Budget, Stopped
from optteach.model.game import Game
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.policy import Node, Policy
from optteach.model.result import AdaptiveResult, Number

MAX_REPLIES = 15_000_000
PATIENCE = 20_000
"""The replies after which a policy is made ready, in case the search is stopped."""


@dataclass(eq=False, slots=True)
class State:
    hypothesis: Name
    shown: int
    value: Fraction = Fraction(1)
    changes: int = 0
    """How often the value has risen."""
    solved: bool = False
    exits: list[tuple[float, Fraction, int, "Draw"]] = field(default_factory=list)
    """Once the state is opened, a heap of the examples that shrink the version space, by their last known cost."""
    repeat: "Draw | None" = None
    choice: "Draw | None" = None
    visited: int = 0

    def best_exit(self) -> tuple[Fraction, "Draw"]:
        """Costs only rise, so the cheapest entry is the best as soon as it is up to date."""
        while True:
            _, known, example, draw = self.exits[0]
            if (cost := draw.cost()) is known:
                return cost, draw
            heapreplace(self.exits, (float(cost), cost, example, draw))


class Draw:
    """The learner's favourites in one version space. All examples and states that lead to the same ones share it."""

    __slots__ = ("_changes", "_cost", "replies", "states")

    def __init__(self, replies: Sequence[Name], states: list[State]) -> None:
        self.replies = replies
        self.states = states
        """Where the replies other than the target lead."""
        self._changes, self._cost = -1, Fraction(1)

    def cost(self) -> Fraction:
        if (changes := sum([state.changes for state in self.states])) != self._changes:
            self._changes, self._cost = changes, self.cost_with([state.value for state in self.states])
        return self._cost

    def cost_with(self, values: list[Fraction]) -> Fraction:
        """One round, plus the mean of the values, in which the target counts 0."""
        unit = lcm(*[value.denominator for value in values])
        total = sum([value.numerator * (unit // value.denominator) for value in values])
        return Fraction(total + unit * len(self.replies), unit * len(self.replies))


class ExpectedSearch:
    def __init__(self, game: Game, starts: Sequence[Name], budget: Budget) -> None:
        self.game, self.budget = game, budget
        self.states: dict[tuple[Name, int], State] = {}
        self.replies = self.passes = 0
        self.closure = cache(self._closure)
        self._alike: dict[int, State] = {}
        self._draw = cache(self._new_draw)
        self.roots = {h: None if h == game.target else self._state(h, self.closure(0)) for h in starts}

    def run(self, replies: int = MAX_REPLIES) -> bool:
        """Search until every start is solved (True), or this many replies are stored."""
        for root in self.roots.values():
            while root and not root.solved:
                if self.replies > replies:
                    return False
                self.passes += 1
                unrolled(self._visit(root))
        return True

    def policy(self) -> Policy:
        """The best examples, once every start is solved."""
        order = list(dict.fromkeys(root for root in self.roots.values() if root))
        index = {state: i for i, state in enumerate(order)}
        nodes = []
        for state in order:
            assert state.choice
            example = next(members(state.shown)) if state.choice is state.repeat else state.exits[0][2]
            replies, states = state.choice.replies, state.choice.states
            for after in states:
                if index.setdefault(after, len(order)) == len(order):
                    order.append(after)
            onward = iter(states)
            following = {g: None if g == self.game.target else index[next(onward)] for g in replies}
            nodes.append(Node(self.game.cls.examples[example], following))
        return shared_policy({h: index[root] if root else None for h, root in self.roots.items()}, nodes)

    def _closure(self, shown: int) -> int:
        """All examples that remove nothing more. Histories with one version space then share their states."""
        if not isinstance(self.game.cls, HypothesisClass):
            return shown
        disputed = np.bitwise_or.reduce(self.game.error_table[self.game.consistent(shown)])
        return self.game.everything & ~to_mask(disputed)

    def _state(self, h: Name, shown: int) -> State:
        if (state := self.states.get((h, shown))) is None:
            state = State(h, shown)
            if self.game.learner.is_global:  # what it holds makes no difference
                state = self._alike.setdefault(shown, state)
            self.states[h, shown] = state
        return state

    def _after(self, h: Name, shown: int) -> Draw:
        self.budget.check()
        self.replies += 1
        shown = self.closure(shown)
        return self._draw(tuple(self.game.favourites(h, shown)), shown)

    def _new_draw(self, replies: Sequence[Name], shown: int) -> Draw:
        self.replies += len(replies)
        return Draw(replies, [self._state(g, shown) for g in replies if g != self.game.target])

    def _open(self, state: State) -> list[State]:
        """Open a state and all that repeats lead to, and return those that are unsolved."""
        group, seen = [state], {state}
        for member in group:
            h, shown = member.hypothesis, member.shown
            if not member.exits:
                member.repeat = self._after(h, shown) if shown else None
                draws = ((x, self._after(h, shown | 1 << x)) for x in members(self.game.everything & ~shown))
                member.exits = sorted((float(cost := draw.cost()), cost, x, draw) for x, draw in draws)
            for other in member.repeat.states if member.repeat else ():
                if not other.solved and other not in seen:
                    seen.add(other)
                    group.append(other)
        return group

    def _visit(self, state: State) -> Recursive[None]:
        """Open the next states that the best examples lead to, and pass their values back."""
        self.budget.check()
        fresh, group = not state.exits, self._open(state)
        for member in group:
            member.visited = self.passes
        self._revalue(group)
        if not fresh:
            for after in list(_unsolved_exits(group)):
                if after.visited != self.passes:
                    yield self._visit(after)
            self._revalue(group)
        if not any(_unsolved_exits(group)):
            for member in group:
                member.solved = True

    def _revalue(self, group: list[State]) -> None:
        """Give each state its best exit, then let those repeat that gain by it, until none does."""
        values = {}
        for state in group:
            values[state], state.choice = state.best_exit()
        repeating: dict[State, Draw] = {}
        while len(group) > 1 or (group[0].repeat and group[0].repeat.replies != (group[0].hypothesis,)):
            draws = {state.repeat for state in group if state.repeat}
            costs = {draw: draw.cost_with([values.get(s, s.value) for s in draw.states]) for draw in draws}
            gains = {s: s.repeat for s in group if s.repeat and costs[s.repeat] < values[s]}
            if not gains:
                break
            repeating |= gains
            values |= _repeat_values(repeating, values, self.budget)
        for state, value in values.items():
            state.choice = repeating.get(state, state.choice)
            if value != state.value:
                state.value, state.changes = value, state.changes + 1


def _unsolved_exits(group: list[State]) -> Iterator[State]:
    for state in group:
        if state.choice and state.choice is not state.repeat:
            yield from (after for after in state.choice.states if not after.solved)


def _repeat_values(
    repeating: dict[State, Draw], values: dict[State, Fraction], budget: Budget
) -> dict[State, Fraction]:
    """The values of the states that repeat, given those of the others."""
    successors = {s: [*draw.states, *[None] * (len(draw.replies) - len(draw.states))] for s, draw in repeating.items()}
    others = {s: values.get(s, s.value) for draw in repeating.values() for s in draw.states if s not in repeating}
    solved = expected_steps(successors, budget, others)
    return {state: value for state in repeating if (value := solved[state]) is not None}


def expected_values(game: Game, starts: Sequence[Name], budget: Budget) -> dict[tuple[Name, int], Fraction]:
    """Values that no example beats, and that are exact at the starts. A state that is absent counts as 1."""
    search = ExpectedSearch(game, starts, budget)
    if not search.run():
        raise Stopped("memory limit")
    return {key: state.value for key, state in search.states.items() if state.exits}


def expected_policy(instance: Instance, budget: Budget) -> AdaptiveResult:
    """The optimal policy from every start. If the search is stopped, a good one for the worst case stands in."""
    search = ExpectedSearch(instance.game, instance.possible_starts, budget)
    policy: Policy | None = None
    upper: Number | None = None
    stopped = None
    try:
        if not search.run(PATIENCE):
            policy, upper = _stand_in(instance, budget)
            if not search.run():
                raise Stopped("memory limit")
    except Stopped as reason:
        stopped = str(reason)
        if policy is None:
            policy, upper = _stand_in(instance, budget)
    values = {h: root.value if root else Fraction(0) for h, root in search.roots.items()}
    start = max(values, key=values.__getitem__)
    if not stopped:
        policy, upper = search.policy(), values[start]
    return AdaptiveResult(
        lower=values[start],
        upper=upper,
        stopped=stopped,
        instance=instance,
        objective="expected",
        start=start,
        policy=policy,
    )


def _stand_in(instance: Instance, budget: Budget) -> tuple[Policy | None, Number | None]:
    """A policy that is found quickly, and its worst case, which its expected cost cannot exceed."""
    if instance.preference.is_global:
        result = cover_policy(cover_sequence(instance, budget, "auto"))
    else:
        result = worst_case_policy(instance, Search(instance.game, budget), slices=2)
    return result.policy, result.upper
