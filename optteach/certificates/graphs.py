"""The graphs of a game proof: the teacher's policy and the adversary's strategy.

A node is made for one history, and records how little of that history it uses: the examples that it needs shown, to
rule out hypotheses that the learner would like better, and those that it needs unshown, to keep its own hypotheses
consistent. It then serves every history that agrees, which keeps a graph small where the game tree is huge.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from optteach.certificates.statement import Statement
from optteach.game.recursion import Recursive, unrolled
from optteach.game.search import Search
from optteach.model.bits import members
from optteach.model.budget import Budget, Stopped
from optteach.model.game import Game
from optteach.model.names import Name
from optteach.model.policy import Policy

MAX_NODES = 1_000_000


@dataclass(eq=False)
class Node:
    holds: list[Name]
    rounds: int
    shown: int = 0
    unshown: int = 0
    next: list["Node"] = field(default_factory=list)
    show: int | None = None
    unhit: Sequence[int] = ()

    def serves(self, shown: int) -> bool:
        return not self.shown & ~shown and not self.unshown & shown


class Graphs:
    """What the two makers share."""

    def __init__(self, game: Game, statement: Statement, budget: Budget) -> None:
        self.game, self.statement, self.budget = game, statement, budget
        self.favourites = lru_cache(1 << 18)(game.favourites)
        self.made: dict[Any, list[Node]] = defaultdict(list)
        self.count = 0

    def keep(self, key: Any, node: Node) -> Node:
        self.count += 1
        if self.count > MAX_NODES:
            raise Stopped(f"the proof has more than {MAX_NODES:,} nodes")
        self.made[key].append(node)
        return node

    def rule_out(self, node: Node, h: Name, x: int, shown: int, wanted: Name | None = None) -> None:
        """Add examples of the history to the node's, until these alone give its favourites after `x`, or one wanted."""
        while wanted not in (found := self.favourites(h, node.shown | x)):
            if not (dead := [errors for g in found if (errors := self.game.errors(g) & shown)]):
                return
            node.shown |= 1 << max(members(dead[0]), key=lambda j: sum(errors >> j & 1 for errors in dead))

    def written(self, roots: Iterable[Node]) -> tuple[list[dict[str, Any]], dict[Node, int]]:
        """The nodes that the roots lead to, as JSON, and the position of each."""
        order = list(dict.fromkeys(roots))
        place = {node: i for i, node in enumerate(order)}
        nodes, statement = [], self.statement
        for node in order:
            self.budget.check()
            for child in node.next:
                if place.setdefault(child, len(order)) == len(order):
                    order.append(child)
            data: dict[str, Any] = {"holds": statement.names(node.holds), "rounds": node.rounds}
            unshown = node.unshown & ~self.errors(node.holds)
            data |= {
                key: statement.listing(mask) for key, mask in (("shown", node.shown), ("unshown", unshown)) if mask
            }
            if node.show is not None:
                data["show"] = statement.examples[node.show]
                data["next"] = {statement.name(child.holds[0]): place[child] for child in node.next}
            elif node.unhit:
                data["unhit"] = list(node.unhit)
            elif node.next:
                data["next"] = [place[child] for child in node.next]
            if "next" in data:
                statement.held.update(node.holds)
            nodes.append(data)
        return nodes, place

    def errors(self, held: Iterable[Name]) -> int:
        errors = 0
        for h in held:
            errors |= self.game.errors(h)
        return errors


class PolicyGraph(Graphs):
    """A policy, with its nodes split by the hypothesis held and by what they use of the history."""

    def proof(self, policy: Policy, starts: Sequence[Name]) -> dict[str, Any]:
        roots = {h: unrolled(self._win(policy, policy.starts[h], h, 0)) for h in starts if h != self.game.target}
        nodes, place = self.written(roots.values())
        return {"by": "policy", "starts": {self.statement.name(h): place[n] for h, n in roots.items()}, "nodes": nodes}

    def _win(self, policy: Policy, index: int | None, h: Name, shown: int) -> Recursive[Node]:
        for node in self.made[index, h]:
            if node.serves(shown):
                return node
        self.budget.check()
        assert index is not None, "the policy ends before the target"
        step, errors = policy.nodes[index], self.game.errors
        column = self.game.cls.column(step.show)
        x, node = 1 << column, Node([h], 1, unshown=errors(h), show=column)
        replies = self.game.favourites(h, shown | x)
        for g in replies:
            if g != self.game.target:
                child = yield self._win(policy, step.next[g], g, shown | x)
                node.next.append(child)
                node.rounds = max(node.rounds, child.rounds + 1)
                node.shown |= child.shown & ~x
                node.unshown |= child.unshown & ~errors(g)
        self.rule_out(node, h, x, shown)
        node.unshown |= min((errors(g) & ~node.unshown for g in replies), key=int.bit_count)
        return self.keep((index, h), node)


class AdversaryGraph(Graphs):
    """The learner's way of avoiding the target. Against a sequence, a node may keep several hypotheses open."""

    def __init__(self, search: Search, statement: Statement, landmarks: Sequence[int] | None = None) -> None:
        """`landmarks` is None against an adaptive teacher."""
        super().__init__(search.game, statement, search.budget)
        self.search, self.landmarks = search, landmarks

    def nodes(self, starts: Sequence[Name], rounds: int) -> list[dict[str, Any]]:
        return self.written([unrolled(self._survive(starts, 0, rounds, []))])[0]

    def _survive(self, held: Sequence[Name], shown: int, rounds: int, siblings: list[Node]) -> Recursive[Node]:
        """A node for some of the hypotheses that the learner may hold."""
        self.budget.check()
        among = set(held)
        for known in (siblings, *(self.made[h] for h in held)):
            for node in known:
                if node.rounds >= rounds and node.serves(shown) and among.issuperset(node.holds):
                    return node
        if not rounds:
            h = min(held, key=lambda h: self.game.errors(h).bit_count())
            return self.keep(h, Node([h], 0, unshown=self.game.errors(h)))
        if leaf := self._by_landmarks(held, shown, rounds):
            return self.keep(leaf.holds[0], leaf)
        held = self._fewest(held, shown, rounds)
        node = Node([], rounds)
        pending = self.game.everything
        # Examples that let every hypothesis stay need no reply of their own. A reply can disturb that, so repeat.
        while needed := pending & ~self._staying(node):
            urgent = needed & self.errors(held) or needed
            x = urgent & -urgent
            sources = {g: h for h in (*held, *node.holds) for g in self.favourites(h, shown | x)}
            sources.pop(self.game.target, None)
            child = yield self._survive(list(sources), shown | x, rounds - 1, node.next)
            for g in child.holds:
                node.holds += [] if sources[g] in node.holds else [sources[g]]
                self.rule_out(node, sources[g], x, shown, g)
            node.next += [] if child in node.next else [child]
            node.shown |= child.shown & ~x
            node.unshown |= child.unshown | self.errors(node.holds)
            pending &= ~x
        if pending:
            node.next.append(node)
        return self.keep(node.holds[0], node)

    def _staying(self, node: Node) -> int:
        """The examples after which a node is its own reply."""
        if node.holds and all(h in self.favourites(h, node.shown) for h in node.holds):
            return self.game.everything & ~node.unshown
        return 0

    def _fewest(self, held: Sequence[Name], shown: int, rounds: int) -> Sequence[Name]:
        """One hypothesis that survives alone, if any. Those with few errors go first: they answer more examples."""
        assert held, "the teacher wins sooner than the optimum that was reported"
        for h in sorted(held, key=lambda h: self.game.errors(h).bit_count()):
            if len(held) == 1 or not self.search.can_win(h, shown, rounds):
                return [h]
        assert self.landmarks is not None, "the teacher wins sooner than the optimum that was reported"
        return held

    def _by_landmarks(self, held: Sequence[Name], shown: int, rounds: int) -> Node | None:
        """A leaf, if more disjoint landmarks remain than rounds."""
        used, unhit = 0, []
        for k, landmark in enumerate(self.landmarks or ()):
            if not landmark & (shown | used):
                used |= landmark
                unhit.append(k)
                if len(unhit) > rounds:
                    h = min(held, key=lambda h: (self.game.errors(h) & ~used).bit_count())
                    return Node([h], rounds, unshown=used | self.game.errors(h), unhit=unhit)
        return None
