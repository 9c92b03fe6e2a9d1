"""Rules on exact states: what the learner holds, and what has been shown. They serve every learner."""

from collections import defaultdict
from collections.abc import Callable, Container
from fractions import Fraction
from functools import cache
from math import inf
from typing import Any

from optteach.checker.problems import Problem
from optteach.checker.reading import Rejected, Value, at, fraction, members, need, subset, union, value_of

State = tuple[str, int | None]
"""None stands for every history that the hypothesis fits."""


class States:
    """The game for one target."""

    def __init__(self, problem: Problem, target: str) -> None:
        self.problem, self.target = problem, target
        self.accepted, self.allowed = problem.accepted(target), problem.allowed(target)
        self.forbidden = problem.everything & ~self.allowed
        self.errors: Callable[[str], int] = cache(lambda h: problem.errors(target, h))
        self.closure = cache(self._closure)

    def favourites(self, h: str, shown: int) -> list[str]:
        self.problem.tick()
        return self.problem.favourites(self.target, h, shown)

    def move(self, example: str) -> int:
        """The example that a teacher shows, as a mask."""
        need(self.allowed >> self.problem.column[example] & 1, f"the example {example!r} is not allowed")
        return 1 << self.problem.column[example]

    def equations(self, starts: list[str], states: Any, on_average: bool) -> Fraction:
        """The cost of a policy that shows one example in each state: a round, plus the mean or the worst reply."""
        values = {self._state(data): fraction(data["value"]) for data in states}
        for i, data in enumerate(states):
            with at(f"state {i}"):
                replies = self._replies(self._state(data), self.move(data["show"]), values)
                costs = [values[reply] if reply else 0 for reply in replies]
                rest = Fraction(sum(costs), len(costs)) if on_average else max(costs)
                need(values[self._state(data)] == 1 + rest, "its equation fails")
        return max(values[_listed(h, self.closure(0), values)] for h in starts)

    def inequalities(self, start: str, states: Any) -> Value:
        """A bound on the expected cost of any policy. A state that is not listed has the value 1.

        A state with no finite cost is in a numbered trap. After any example, the learner may fall into a lower trap,
        or else is sure to stay in this one. So it has some chance of never being taught.
        """
        listed = {self._state(data): data for data in states}
        values = {state: value_of(data["value"]) for state, data in listed.items()}
        traps = {state: listed[state]["trap"] for state, value in values.items() if value == inf}
        for state, value in values.items():
            for x in members(self.allowed):
                replies = self._replies(state, 1 << x, values)
                if value == inf:
                    depths = [traps.get(reply, inf) if reply else inf for reply in replies]
                    holds = min(depths) < traps[state] or max(depths) == traps[state]
                else:
                    holds = sum(values.get(reply, 1) for reply in replies if reply) >= (value - 1) * len(replies)
                if not holds:
                    raise Rejected(f"in a state of {state[0]!r}, showing {self.problem.examples[x]!r} beats its value")
        return values.get(_listed(start, self.closure(0), values), 1)

    def survival(self, starts: set[str], survivors: Any, adaptive: bool) -> Value:
        """A bound on the worst case. Against a sequence, a state has several hypotheses that the learner may hold."""
        listed: dict[int, dict[frozenset[str], Value]] = defaultdict(dict)
        for data in survivors:
            holds = frozenset(data["holds"])
            need(holds and self.accepted.isdisjoint(holds), "the learner must hold something that is not accepted")
            need(len(holds) == 1 or not adaptive, "an adaptive teacher sees the learner's hypothesis")
            listed[self.closure(self.problem.mask(data["shown"]))][holds] = value_of(data["value"])

        def least(held: set[str], shown: int) -> Value:
            """Teaching all of `held` takes as long as teaching any part of it."""
            parts = (value for holds, value in listed.get(shown, {}).items() if holds <= held)
            return max(parts, default=1 if held else 0)

        for i, data in enumerate(survivors):
            shown, value = self.problem.mask(data["shown"]), value_of(data["value"])
            for x in members(self.allowed):
                after = self.closure(shown | 1 << x)
                held = {g for h in data["holds"] for g in self.favourites(h, after)} - self.accepted
                if 1 + least(held, after) < value:
                    raise Rejected(f"state {i}: showing {self.problem.examples[x]!r} beats its value")
        return least(starts, self.closure(0))

    def _replies(self, state: State, x: int, listed: Container[State]) -> list[State | None]:
        """The state after each favourite, or None if that is accepted."""
        h, shown = state
        after = None if shown is None else self.closure(shown | x)
        favourites = self.favourites(h, x if after is None else after)
        if after is None:  # these fit every history that `h` fits, so a stable learner has just these favourites there
            sure = subset(union(map(self.errors, favourites)), self.errors(h) | self.forbidden)
            need(sure and self.problem.stable, f"the replies from {h!r} depend on the history")
        return [None if g in self.accepted else _listed(g, after, listed) for g in favourites]

    def _state(self, data: Any) -> State:
        return data["holds"], None if data["shown"] is None else self.closure(self.problem.mask(data["shown"]))

    def _closure(self, shown: int) -> int:
        """`shown`, and every example that leaves its version space as it is, if the learner cannot tell."""
        if not self.problem.listed or self.problem.reads_shown:
            return shown
        return self.problem.everything & ~union(map(self.errors, self.problem.consistent(self.target, shown)))


def _listed(h: str, shown: int | None, listed: Container[State]) -> State:
    return (h, shown) if (h, shown) in listed else (h, None)
