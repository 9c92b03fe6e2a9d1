"""From a solver's answers to a policy, by a replay that is also its check.

A solver only proposes the examples. The replies come from `Learner.favourites`, every one is followed, and the rounds
are counted here.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeAlias

from optteach.game.kernels import Answer
from optteach.game.recursion import Recursive, unrolled
from optteach.model.budget import Budget
from optteach.model.game import Game
from optteach.model.names import Name
from optteach.model.policy import Node, Plan, Policy
from optteach.model.result import AdaptiveResult

Propose: TypeAlias = Callable[[Name, int, int], Answer | None]
"""From a hypothesis, the examples shown and the rounds left, it gives the next example and the rounds needed."""


class Planner:
    """The plans of one game. Histories share a plan where the replay shows that it serves them both."""

    def __init__(self, game: Game, budget: Budget) -> None:
        self.game, self.budget = game, budget
        self.nodes: list[Plan] = []
        self._exact: dict[tuple[Name, int], int] = {}
        self._general: dict[Name, list[int]] = defaultdict(list)

    def plan(self, start: Name, rounds: int, propose: Propose, general: bool = False) -> int:
        """The position of a plan that wins from an unaccepted start. `general` ones, of a stable learner, are facts."""
        known = self.known(start, 0, rounds)
        return unrolled(self._build(start, 0, rounds, propose, general)) if known is None else known

    def known(self, h: Name, shown: int, rounds: float) -> int | None:
        """A plan that serves this history within so many rounds."""
        exact = self._exact.get((h, shown))
        for i in self._general.get(h, []) + ([] if exact is None else [exact]):
            plan = self.nodes[i]
            if plan.rounds <= rounds and not plan.needs & ~shown and not plan.avoids & shown:
                return i
        return None

    def add(self, h: Name, shown: int, example: int, onward: dict[Name, int | None]) -> int:
        """Keep a plan for just this history."""
        self._exact[h, shown] = len(self.nodes)
        return self._keep(h, example, onward, shown, self.game.everything & ~shown)

    def _keep(self, h: Name, example: int, onward: dict[Name, int | None], needs: int, avoids: int) -> int:
        slowest = max([0 if i is None else self.nodes[i].rounds for i in onward.values()])
        show, avoids = self.game.cls.examples[example], avoids & ~self.game.errors(h)
        self.nodes.append(Plan(show, onward, holds=h, rounds=slowest + 1, needs=needs, avoids=avoids))
        return len(self.nodes) - 1

    def _build(self, h: Name, shown: int, rounds: int, propose: Propose, general: bool) -> Recursive[int]:
        self.budget.check()
        answer = propose(h, shown, rounds)
        if not answer or not answer.wins or not self.game.allowed >> answer.examples[0] & 1:
            raise AssertionError(f"the replay reached {h!r}, from where the solver does not win in {rounds} rounds")
        example, left = answer.examples[0], answer.rounds - 1
        x, errors = 1 << example, self.game.errors
        replies, needs = self._replies(h, shown | x, x) if general else (self.game.favourites(h, shown | x), 0)
        onward: dict[Name, int | None] = dict.fromkeys(replies)
        for g in replies:
            if g not in self.game.accepted:
                known = self.known(g, shown | x, left)
                onward[g] = (yield self._build(g, shown | x, left, propose, general)) if known is None else known
        if not general:
            return self.add(h, shown, example, onward)
        avoids = 0
        for g, i in onward.items():
            if i is not None:
                needs |= self.nodes[i].needs
                avoids |= self.nodes[i].avoids & ~errors(g)
        # While one of these replies stays consistent, the learner makes no other.
        spare = ~errors(h) & ~avoids
        avoids |= min((errors(g) & spare for g in replies), key=int.bit_count)
        self._general[h].append(len(self.nodes))
        return self._keep(h, example, onward, needs & ~x, avoids & ~x)

    def _replies(self, h: Name, shown: int, needs: int) -> tuple[Sequence[Name], int]:
        """The favourites after `shown`, and a few of its examples that alone give the same ones."""
        while True:
            alive = []
            for g in self.game.favourites(h, needs):
                if not (removers := self.game.errors(g) & shown):
                    alive.append(g)
                elif not removers & needs:
                    needs |= removers & -removers
            if alive:
                if not self.game.learner.built_in:  # this is checked against the answer above
                    self.game.favourites(h, shown)
                return alive, needs


def plans(result: AdaptiveResult, budget: Budget) -> Policy:
    """A worst-case policy with a `Plan` for each node: those that its search kept, and new ones along a sequence."""
    assert result.policy
    game, kept = result.instance.game, result.policy.unmerged or result.policy
    planner, starts = Planner(game, budget), dict(kept.starts)
    planner.nodes += [node for node in kept.nodes if isinstance(node, Plan)]  # they stand first
    for h, first in kept.starts.items():
        if first is not None and not isinstance(kept.nodes[first], Plan):
            sequence = _sequence(game, kept.nodes, first)
            starts[h] = planner.plan(h, len(sequence), lambda _h, _s, left: Answer(True, left, sequence[-left:]))  # noqa: B023
    return Policy(starts, planner.nodes)


def _sequence(game: Game, nodes: Sequence[Node], position: int | None) -> tuple[int, ...]:
    examples = []
    while position is not None:
        examples.append(game.cls.column(nodes[position].show))
        position = next((i for i in nodes[position].next.values() if i is not None), None)
    return tuple(examples)
