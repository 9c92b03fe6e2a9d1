"""The graphs of a game proof for a stable learner: the teacher's policy and the adversary's strategy.

A node is made for one history, and records how little of that history it uses: the examples that it needs shown, to
rule out hypotheses that the learner would like better, and those that it needs unshown, to keep its own hypotheses
consistent. It then serves every history that agrees, which keeps a graph small where the game tree is huge.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from optteach.certificates.statement import Data, Statement
from optteach.game.recursion import Recursive, unrolled
from optteach.game.search import Search
from optteach.model.bits import members
from optteach.model.budget import Stopped
from optteach.model.names import Name
from optteach.model.policy import Plan, Policy

MAX_NODES = 1_000_000


def policy_proof(policy: Policy, starts: Sequence[Name], statement: Statement) -> Data:
    """The plans that some unaccepted starts lead to. Each has kept what it uses of the history."""
    order = list(dict.fromkeys(policy.starts[h] for h in starts))
    place, nodes = {index: i for i, index in enumerate(order)}, []
    for index in order:
        plan = policy.nodes[index or 0]
        assert isinstance(plan, Plan)
        onward = {g: i for g, i in plan.next.items() if i is not None}
        for i in onward.values():
            if place.setdefault(i, len(order)) == len(order):
                order.append(i)
        statement.held.add(plan.holds)
        move = {
            "show": statement.spelt([plan.show])[0],
            "next": {statement.name(g): place[i] for g, i in onward.items()},
        }
        nodes.append(_node([plan.holds], plan.rounds, plan.needs, plan.avoids, statement) | move)
    return {"by": "policy", "starts": {statement.name(h): place[policy.starts[h]] for h in starts}, "nodes": nodes}


def _node(holds: Sequence[Name], rounds: int, shown: int, unshown: int, statement: Statement) -> Data:
    history = {key: statement.listing(mask) for key, mask in (("shown", shown), ("unshown", unshown)) if mask}
    return {"holds": statement.names(holds), "rounds": rounds, **history}


@dataclass(eq=False)
class Escape:
    """From these hypotheses the learner can avoid the accepted ones for so many rounds."""

    holds: list[Name]
    rounds: int
    shown: int = 0
    unshown: int = 0
    next: list["Escape"] = field(default_factory=list)
    unhit: Sequence[int] = ()

    def serves(self, shown: int) -> bool:
        return not self.shown & ~shown and not self.unshown & shown


class AdversaryGraph:
    """The learner's way of avoiding the target. Against a sequence, a node may keep several hypotheses open."""

    def __init__(self, search: Search, statement: Statement, landmarks: Sequence[int] | None = None) -> None:
        """`landmarks` is None against an adaptive teacher."""
        self.search, self.game, self.statement, self.landmarks = search, search.game, statement, landmarks
        self.favourites = lru_cache(1 << 18)(self.game.favourites)
        self.sticky = cache(lambda h: list(self.favourites(h, 0)) == [h])
        self.made: dict[Name, list[Escape]] = defaultdict(list)
        self.count = 0

    def nodes(self, starts: Sequence[Name], rounds: int) -> list[Data]:
        """The graph as JSON, its root first."""
        order = [unrolled(self._survive(starts, 0, rounds, []))]
        place, nodes = {order[0]: 0}, []
        for node in order:
            self.search.budget.check()
            for child in node.next:
                if place.setdefault(child, len(order)) == len(order):
                    order.append(child)
            self.statement.held.update(node.holds)
            more: dict[str, Any] = {"next": [place[child] for child in node.next]} if node.rounds else {}
            data = _node(node.holds, node.rounds, node.shown, node.unshown & ~self._errors(node.holds), self.statement)
            nodes.append(data | ({"unhit": list(node.unhit)} if node.unhit else more))
        return nodes

    def _survive(self, held: Sequence[Name], shown: int, rounds: int, siblings: list[Escape]) -> Recursive[Escape]:
        """A node for some of the hypotheses that the learner may hold."""
        self.search.budget.check()
        assert held, "the teacher wins sooner than the optimum that was reported"
        among = set(held)
        for known in (siblings, *(self.made[h] for h in held)):
            for node in known:
                if node.rounds >= rounds and node.serves(shown) and among.issuperset(node.holds):
                    return node
        if not rounds or not self.game.allowed:
            h = min(held, key=lambda h: self.game.errors(h).bit_count())
            return self._keep(Escape([h], rounds, unshown=self._errors([h])))
        if leaf := self._by_landmarks(held, shown, rounds):
            return self._keep(leaf)
        held = self._fewest(held, shown, rounds)
        node, pending = Escape([], rounds), self.game.allowed
        while needed := pending & self._unanswered(node):  # a reply can change what is needed, so ask again
            urgent = needed & self._errors(held) or needed
            x = urgent & -urgent
            sources = {g: h for h in (*held, *node.holds) for g in self.favourites(h, shown | x)}
            sources = {g: h for g, h in sources.items() if g not in self.game.accepted}
            child = yield self._survive(list(sources), shown | x, rounds - 1, node.next)
            for g in child.holds:
                node.holds += [] if sources[g] in node.holds else [sources[g]]
                self._rule_out(node, sources[g], x, shown, g)
            node.next += [] if child in node.next else [child]
            node.shown |= child.shown & ~x
            node.unshown |= child.unshown | self._errors(node.holds)
            pending &= ~x
        if pending:
            node.next.append(node)
        return self._keep(node)

    def _unanswered(self, node: Escape) -> int:
        """The examples that need a reply: the node is not its own reply to them, and they cannot be postponed."""
        if not node.holds or not all(h in self.favourites(h, node.shown) for h in node.holds):
            return self.game.allowed
        nearby = {*node.holds, *(g for child in node.next for g in child.holds)}
        return self._errors(nearby) if all(map(self.sticky, nearby)) else node.unshown

    def _rule_out(self, node: Escape, h: Name, x: int, shown: int, wanted: Name) -> None:
        """Add examples of the history to the node's, until these alone make `wanted` a favourite after `x`."""
        while wanted not in (found := self.favourites(h, node.shown | x)):
            dead = [errors for g in found if (errors := self.game.errors(g) & shown)]
            node.shown |= 1 << max(members(dead[0]), key=lambda j: sum(errors >> j & 1 for errors in dead))

    def _keep(self, node: Escape) -> Escape:
        self.count += 1
        if self.count > MAX_NODES:
            raise Stopped(f"the proof has more than {MAX_NODES:,} nodes")
        self.made[node.holds[0]].append(node)
        return node

    def _errors(self, held: Iterable[Name]) -> int:
        errors = 0
        for h in held:
            errors |= self.game.errors(h)
        return errors & self.game.allowed

    def _fewest(self, held: Sequence[Name], shown: int, rounds: int) -> Sequence[Name]:
        """One hypothesis that survives alone, if any. Those with few errors go first: they answer more examples."""
        for h in sorted(held, key=lambda h: self.game.errors(h).bit_count()):
            if len(held) == 1 or not self.search.can_win(h, shown, rounds):
                return [h]
        assert self.landmarks is not None, "the teacher wins sooner than the optimum that was reported"
        return held

    def _by_landmarks(self, held: Sequence[Name], shown: int, rounds: int) -> Escape | None:
        """A leaf, if more disjoint landmarks remain than rounds."""
        used, unhit = 0, []
        for k, landmark in enumerate(self.landmarks or ()):
            if not landmark & (shown | used):
                used |= landmark
                unhit.append(k)
                if len(unhit) > rounds:
                    h = min(held, key=lambda h: (self.game.errors(h) & ~used).bit_count())
                    return Escape([h], rounds, unshown=used | self._errors([h]), unhit=unhit)
        return None
