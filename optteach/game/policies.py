"""From the search's answers to a policy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from optteach.game.recursion import Recursive, unrolled
from optteach.game.search import Search
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.policy import Node, Policy
from optteach.sets.greedy import greedy_order


class Plan(NamedTuple):
    """A node that wins within `rounds` after any history that has all of `needs` and none of `avoids`."""

    node: int | None
    rounds: int
    needs: int = 0
    avoids: int = 0


class Planner:
    """Builds a policy by replay, which is also its check.

    The search only proposes the examples. The replies come from `Learner.favourites`, every one is followed, and the
    rounds are counted here. Histories share a node where the replay shows that it serves them both.
    """

    def __init__(self, search: Search) -> None:
        self.search, self.game = search, search.game
        self.nodes: list[Node] = []
        self._plans: dict[Name, list[Plan]] = {self.game.target: [Plan(None, 0)]}

    def plan(self, start: Name, rounds: int) -> Plan:
        """A plan from a start, from which the search has found a win within so many rounds."""
        return self._known(start, 0, rounds) or unrolled(self._build(start, 0, rounds))

    def _known(self, h: Name, shown: int, rounds: int) -> Plan | None:
        for plan in self._plans.get(h, ()):
            if plan.rounds <= rounds and not plan.needs & ~shown and not plan.avoids & shown:
                return plan
        return None

    def _build(self, h: Name, shown: int, rounds: int) -> Recursive[Plan]:
        errors = self.game.errors
        answer = self.search.adaptive(h, shown, rounds)
        if not answer or not answer.wins:
            raise AssertionError(f"the replay reached {h!r}, from where the search does not win in {rounds} rounds")
        x = 1 << answer.examples[0]
        replies, needs = self._replies(h, shown | x, x)
        slowest, avoids, onward = 0, 0, {}
        for g in replies:
            plan = self._known(g, shown | x, answer.rounds - 1) or (yield self._build(g, shown | x, answer.rounds - 1))
            onward[g], slowest = plan.node, max(slowest, plan.rounds)
            needs |= plan.needs
            avoids |= plan.avoids & ~errors(g)
        # While one of these replies stays consistent, the learner makes no other.
        free = ~errors(h) & ~avoids
        avoids |= min((errors(g) & free for g in replies), key=int.bit_count)
        self.nodes.append(Node(self.game.cls.examples[answer.examples[0]], onward))
        plan = Plan(len(self.nodes) - 1, slowest + 1, needs & ~x, avoids & ~errors(h))
        self._plans.setdefault(h, []).append(plan)
        return plan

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
                return alive, needs


def blind_nodes(instance: Instance, examples: Sequence[Name], first: int = 0) -> list[Node]:
    """Nodes, numbered from `first`, that show a teaching set whatever the learner does."""
    game, nodes, shown = instance.game, [], 0
    for i, example in enumerate(examples, first + 1):
        shown |= instance.mask([example])
        if game.learner.is_global:
            replies = game.favourites(game.target, shown)
        else:
            replies = [game.cls.listed().hypotheses[g] for g in game.consistent(shown).tolist()]
        nodes.append(Node(example, {g: None if g == game.target else i for g in replies}))
    return nodes


def last_resort(instance: Instance) -> Sequence[Name]:
    """A teaching set, which serves every learner from every start, if one can be had at once; else all examples."""
    return greedy_order(instance) if isinstance(instance.cls, HypothesisClass) else instance.cls.examples


def shared_policy(starts: Mapping[Name, int | None], nodes: Sequence[Node]) -> Policy:
    """The policy on the nodes that can be reached, numbered from the starts, with those that behave alike merged."""
    order = list(dict.fromkeys(i for i in starts.values() if i is not None))
    seen = {None, *order}
    for i in order:
        for j in nodes[i].next.values():
            if j not in seen and j is not None:
                seen.add(j)
                order.append(j)
    # Moore's refinement: nodes stay in one group while their replies lead to the same groups.
    shapes: dict[object, int] = {}
    group: dict[int | None, int | None] = {None: None}
    group |= {i: shapes.setdefault((nodes[i].show, *nodes[i].next), len(shapes)) for i in order}
    groups = 0
    while groups < len(shapes) < len(order):
        groups, shapes, old = len(shapes), {}, group.copy()
        group |= {i: shapes.setdefault((old[i], *map(old.get, nodes[i].next.values())), len(shapes)) for i in order}
    merged = {group[i]: nodes[i] for i in order}
    return Policy(
        {h: group[i] for h, i in starts.items()},
        tuple(Node(node.show, {g: group[j] for g, j in node.next.items()}) for node in merged.values()),
    )
