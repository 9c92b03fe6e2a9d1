"""Rules for teaching games. docs/certificates.md argues each."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from optteach.checker.covers import check_cover_bound, check_set_bound, set_cost
from optteach.checker.problems import Problem
from optteach.checker.reading import Rejected, at, disjoint, fraction, members, need, subset, union, whole

State = tuple[str, int]


class Node(NamedTuple):
    """It speaks of every history in which all of `shown` was shown, and none of `unshown`."""

    holds: list[str]
    shown: int
    unshown: int
    rounds: int


class Game:
    """The rules for one target."""

    def __init__(self, problem: Problem, target: str) -> None:
        self.problem, self.target, self.mask, self.everything = problem, target, problem.mask, problem.everything
        self.errors: Callable[[str], int] = cache(lambda h: problem.errors(target, h))
        self.moves, self.closure = cache(self._moves), cache(self._closure)

    def upper(self, teacher: str, starts: list[str], hidden: bool, proof: Any) -> Fraction | int:
        """What a teacher of this kind achieves from the worst of the starts."""
        if not (starts := [h for h in starts if h != self.target]):
            return 0
        match teacher, proof["by"]:
            case "adaptive" | "non-adaptive", "set" if self.problem.learner in ("classical", "global"):
                return set_cost(self.problem, self.target, self.problem.likes, proof["examples"]) or 1
            case "adaptive", "policy":
                return self.policy(starts, proof["starts"], proof["nodes"])
            case "non-adaptive", "sequence":
                return self.sequence(starts, proof["examples"])
            case "non-adaptive", "sequences" if not hidden:
                return max(self.sequence([h], proof["examples"][h]) for h in starts)
            case "expected", "equations":
                return self.equations(starts, proof["states"])
        raise Rejected("no such rule fits this question")

    def lower(self, teacher: str, starts: list[str], hidden: bool, bound: Fraction, proof: Any) -> None:
        """No teacher of this kind does better than the bound from the worst of the starts."""
        if bound <= 0:
            return
        chosen = set(proof["starts"])
        need(chosen and chosen <= set(starts) - {self.target}, "it needs starts of the claim, other than the target")
        need(len(chosen) == 1 or (hidden and teacher == "non-adaptive"), "it must name one start")
        match teacher, proof["by"]:
            case "adaptive" | "non-adaptive", "cover" if self.problem.learner in ("classical", "global"):
                if bound > 1:
                    check_set_bound(self.problem, self.target, self.problem.likes, bound, proof)
            case "adaptive", "adversary":
                self.adversary(chosen, bound, proof["nodes"], None)
            case "non-adaptive", "landmarks":
                check_cover_bound(self.problem, self.landmarks(chosen, proof["landmarks"]), bound, proof["steps"])
            case "non-adaptive", "search":
                self.adversary(chosen, bound, proof["nodes"], self.landmarks(chosen, proof["landmarks"]))
            case "expected", "inequalities":
                need(self.inequalities(min(chosen), proof["states"]) >= bound, "the start's value falls short")
            case _:
                raise Rejected("no such rule fits this question")

    def sequence(self, starts: list[str], examples: list[str]) -> int:
        """Every run meets the target."""
        held, shown = set(starts), 0
        for x in examples:
            shown |= self.mask([x])
            held = {g for h in held for g in self._favourites(h, shown)} - {self.target}
        need(not held, f"after the sequence the learner may hold {min(held, default='')!r}")
        return len(examples)

    def policy(self, starts: list[str], roots: Any, nodes: Any) -> int:
        """Each node wins within its rounds."""
        node = cache(lambda i: self._node(nodes[whole(i)]))
        for h in starts:
            need(node(roots[h]).holds == [h] and not node(roots[h]).shown, f"no node starts from {h!r}")
        for i, data in enumerate(nodes):
            with at(f"node {i}"):
                ((h,), shown, unshown, rounds), x = node(i), self.mask([data["show"]])
                shown, unshown, replies = shown | x, unshown & ~x, self._favourites(h, shown | x)
                need(rounds and any(subset(self.errors(g), unshown) for g in replies), "no reply is sure to fit")
                for g in (g for g in replies if g != self.target):
                    child = node(data["next"][g])
                    need(child.holds == [g] and child.rounds < rounds, f"after {g!r} it gets no nearer")
                    known = subset(child.shown, shown) and subset(child.unshown, unshown | self.errors(g))
                    need(known, f"the node after {g!r} assumes too much")
        return max(node(roots[h]).rounds for h in starts)

    def adversary(self, starts: set[str], bound: Fraction, nodes: Any, landmarks: list[int] | None) -> None:
        """Each node survives its rounds. Against a sequence (`landmarks` is a list) it may keep several hypotheses."""
        node = cache(lambda i: self._node(nodes[whole(i)]))
        need(starts.issuperset(node(0).holds) and not node(0).shown, "node 0 is not at the start")
        need(node(0).rounds + 1 >= bound, "node 0 survives too few rounds")
        for i, data in enumerate(nodes):
            with at(f"node {i}"):
                holds, shown, unshown, rounds = node(i)
                need(len(holds) == 1 or landmarks is not None, "an adaptive teacher sees the learner's hypothesis")
                if landmarks and "unhit" in data:
                    unhit = [landmarks[whole(k)] for k in data["unhit"]]
                    need(disjoint(unhit) and subset(sum(unhit), unshown) and len(unhit) > rounds, "too few landmarks")
                elif rounds:
                    moves, answered = [self.moves(h, shown) for h in holds], 0
                    for child in map(node, data["next"]):
                        extra = child.shown & ~shown
                        need(child.rounds >= rounds - 1, "a reply survives too few rounds")
                        need(subset(child.unshown, unshown) and extra.bit_count() <= 1, "a reply assumes too much")
                        answers = (extra or self.everything) & ~child.unshown
                        for g in child.holds:
                            answers &= union(options.get(g, 0) for options in moves)
                        answered |= answers
                    self._need_all(answered)

    def landmarks(self, starts: set[str], landmarks: Any) -> list[int]:
        """Sets that every sequence must meet: outside one, the learner can stay in its refuge for ever."""
        masks = [self.mask(landmark["examples"]) for landmark in landmarks]
        for k, mask in enumerate(masks):
            refuge = dict.fromkeys(landmarks[k]["refuge"])
            need(starts & refuge.keys() and self.target not in refuge, f"refuge {k} lacks a start or has the target")
            for h in refuge:
                with at(f"landmark {k}, from {h!r}"):
                    moves, known = self.moves(h, 0), self.errors(h) | mask
                    self._need_all(
                        mask | union(moves[g] for g in moves if g in refuge and subset(self.errors(g), known))
                    )
        return masks

    def equations(self, starts: list[str], states: Any) -> Fraction:
        """The expected cost of a policy, which shows one example in each state."""
        values = {self._state(state): fraction(state["value"]) for state in states}
        for i, data in enumerate(states):
            with at(f"state {i}"):
                cost = self._cost(self._state(data), self.mask([data["show"]]), values.__getitem__)
                need(values[self._state(data)] == cost, "its equation fails")
        return max(values[h, self.closure(0)] for h in starts)

    def inequalities(self, start: str, states: Any) -> Fraction | int:
        """A bound on the expected cost of any policy. A state that is not listed has the value 1."""
        values = {self._state(state): fraction(state["value"]) for state in states}
        for state, value in values.items():
            for j, x in enumerate(self.problem.examples):
                if self._cost(state, 1 << j, lambda after: values.get(after, 1)) < value:
                    raise Rejected(f"in a state of {state[0]!r}, showing {x!r} beats its value")
        return values.get((start, self.closure(0)), 1)

    def _cost(self, state: State, x: int, value: Callable[[State], Fraction | int]) -> Fraction:
        """One round, plus the mean value of where the learner may then be. The target has the value 0."""
        shown = self.closure(state[1] | x)
        replies = self._favourites(state[0], shown)
        return 1 + Fraction(sum(value((g, shown)) for g in replies if g != self.target), len(replies))

    def _state(self, data: Any) -> State:
        return data["holds"], self.closure(self.mask(data["shown"]))

    def _closure(self, shown: int) -> int:
        """`shown`, and in a listed class every example that leaves its version space as it is."""
        if not self.problem.listed:
            return shown
        return self.everything & ~union(map(self.errors, self.problem.consistent(self.target, shown)))

    def _node(self, data: Any) -> Node:
        holds = list(data["holds"])
        need(holds and self.target not in holds, "the learner must hold something other than the target")
        unshown = self.mask(data.get("unshown", ())) | union(map(self.errors, holds))
        return Node(holds, self.mask(data.get("shown", ())), unshown, whole(data["rounds"]))

    def _favourites(self, h: str, shown: int) -> list[str]:
        self.problem.budget.check()
        return self.problem.favourites(self.target, h, shown)

    def _moves(self, h: str, shown: int) -> dict[str, int]:
        """For each hypothesis, the examples after which it is a favourite. One that survives an example stays one."""
        moves = {g: self.everything & ~self.errors(g) for g in self._favourites(h, shown)}
        for x in members(self.everything & ~union(moves.values())):
            for g in self._favourites(h, shown | 1 << x):
                moves[g] = moves.get(g, 0) | 1 << x
        return moves

    def _need_all(self, answered: int) -> None:
        self.problem.budget.check()
        for x in members(self.everything & ~answered):
            raise Rejected(f"the learner has no reply to {self.problem.examples[x]!r}")


def check_game(problem: Problem, claim: Any, value: Fraction) -> None:
    """The cost of the best teacher, or the gap, for the worst target and start. Null stands for all of them."""
    about, hidden = claim["about"], claim["hide_start"]
    targets = problem.hypotheses() if claim["target"] is None else [claim["target"]]
    starts = problem.hypotheses() if claim["starts"] is None else claim["starts"]
    need(isinstance(starts, list) and starts and isinstance(hidden, bool), "it needs starts, known or hidden")
    for h in (*targets, *starts):
        problem.errors(targets[0], h)  # each must be in the class
    if about == "gap" and problem.learner in ("classical", "global"):
        return need(value == 0, "a learner that ignores its own hypothesis has no gap")
    for target in targets:
        with at(f"upper bound for {target!r}"):
            game, proof = Game(problem, target), claim["upper"][target]
            if about != "gap":
                need((reached := game.upper(about, starts, hidden, proof)) <= value, f"the teacher needs {reached}")
                continue
            for group, part in [(starts, proof)] if hidden else [([h], proof[h]) for h in starts]:
                length = game.upper("non-adaptive", group, hidden, part["non-adaptive"])
                game.lower("adaptive", group, hidden, length - value, part["adaptive"])
    with at("lower bound"):
        game, proof = Game(problem, claim["lower"]["target"]), claim["lower"]
        need(game.target in targets, "it is about another target")
        if about != "gap":
            return game.lower(about, starts, hidden, value, proof)
        need(hidden or proof["start"] in starts, "it is about another start")
        group = starts if hidden else [proof["start"]]
        rounds = game.upper("adaptive", group, hidden, proof["adaptive"])
        return game.lower("non-adaptive", group, hidden, rounds + value, proof["non-adaptive"])
