"""Rules for teaching games. docs/certificates.md argues each."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, TypeVar

from optteach.proof.covers import check_cover_bound, check_set_bound, set_cost
from optteach.proof.problems import Problem
from optteach.proof.reading import Rejected, at, fraction, members, need, union, whole

T = TypeVar("T")


class Node(NamedTuple):
    """It speaks of every history in which all of `shown` was shown, and none of `unshown`."""

    holds: list[str]
    shown: int
    unshown: int
    rounds: int


class Game:
    """The rules for one target."""

    def __init__(self, problem: Problem, target: str) -> None:
        self.problem, self.target = problem, target
        self.errors: Callable[[str], int] = cache(lambda h: problem.errors(target, h))
        self.closure: Callable[[int], int] = cache(lambda shown: problem.closure(target, shown))
        self.moves = cache(self._moves)

    def favourites(self, h: str, shown: int) -> list[str]:
        return self.problem.favourites(self.target, h, shown)

    def _moves(self, h: str, shown: int) -> dict[str, int]:
        """For each hypothesis, the examples after which it is a favourite. One that survives an example stays one."""
        moves = {g: self.problem.everything & ~self.errors(g) for g in self.favourites(h, shown)}
        for x in members(self.problem.everything & ~union(moves.values())):
            for g in self.favourites(h, shown | 1 << x):
                moves[g] = moves.get(g, 0) | 1 << x
        return moves

    def node(self, data: Any) -> Node:
        holds, mask = data["holds"], self.problem.mask
        need(holds and self.target not in holds, "the learner must hold something other than the target")
        unshown = mask(data.get("unshown", ())) | union(map(self.errors, holds))
        return Node(holds, mask(data.get("shown", ())), unshown, whole(data["rounds"]))

    def upper(self, teacher: str, starts: list[str], hidden: bool, proof: Any) -> Fraction | int:
        """What a teacher of this kind achieves from the worst of the starts."""
        starts = [h for h in starts if self.errors(h)]
        if not starts:
            return 0
        match teacher, proof["by"]:
            case "adaptive" | "non-adaptive", "set" if self.problem.learner in ("classical", "global"):
                return max(1, set_cost(self.problem, self.target, self.problem.likes, proof["examples"]))
            case "adaptive", "policy":
                return self.policy(starts, proof)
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
        chosen, sequence = proof["starts"], teacher == "non-adaptive"
        need(set(chosen) <= set(starts) - {self.target}, "it needs starts of the claim, other than the target")
        need(len(chosen) == 1 or (chosen and hidden and sequence), "it must name one start")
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
                need(self.inequalities(chosen[0], proof["states"]) >= bound, "the start's value falls short")
            case _:
                raise Rejected("no such rule fits this question")

    def sequence(self, starts: list[str], examples: list[str]) -> int:
        held, shown = set(starts), 0
        for x in examples:
            shown |= self.problem.mask([x])
            held = {g for h in held for g in self.favourites(h, shown)} - {self.target}
        need(not held, f"after the sequence the learner may hold {min(held, default='')!r}")
        return len(examples)

    def policy(self, starts: list[str], proof: Any) -> int:
        """Each node wins within its rounds."""
        node = cache(lambda i: self.node(proof["nodes"][whole(i)]))
        roots = [proof["starts"][h] for h in starts]
        need(all(node(i).holds == [h] and not node(i).shown for h, i in zip(starts, roots, strict=True)), "bad start")
        for i, visit in _reached(roots):
            with at(f"node {i}"):
                (h,), shown, unshown, rounds = node(i)
                x = self.problem.mask([proof["nodes"][i]["show"]])
                replies = self.favourites(h, shown | x)
                need(rounds and any(_within(self.errors(g), unshown & ~x) for g in replies), "no reply is sure to fit")
                for g in replies:
                    if g != self.target:
                        child = node(visit(proof["nodes"][i]["next"][g]))
                        need(child.holds == [g] and child.rounds < rounds, f"after {g!r} it gets no nearer")
                        known = _within(child.shown, shown | x) and _within(
                            child.unshown, unshown & ~x | self.errors(g)
                        )
                        need(known, f"the node after {g!r} assumes too much")
        return max(node(i).rounds for i in roots)

    def adversary(self, starts: list[str], bound: Fraction, nodes: Any, landmarks: list[int] | None) -> None:
        """Each node survives its rounds. Against a sequence (`landmarks` is a list) it may keep several hypotheses."""
        node = cache(lambda i: self.node(nodes[whole(i)]))
        need(set(nodes[0]["holds"]) <= set(starts) and not node(0).shown, "node 0 is not at the start")
        need(node(0).rounds + 1 >= bound, "node 0 survives too few rounds")
        for i, visit in _reached([0]):
            with at(f"node {i}"):
                holds, shown, unshown, rounds = node(i)
                need(len(holds) == 1 or landmarks is not None, "an adaptive teacher sees the learner's hypothesis")
                if landmarks and "unhit" in nodes[i]:
                    unhit = [landmarks[whole(k)] for k in nodes[i]["unhit"]]
                    disjoint = sum(unhit) == union(unhit)
                    need(disjoint and _within(sum(unhit), unshown) and len(unhit) > rounds, "too few landmarks remain")
                elif rounds:
                    moves, answered = [self.moves(h, shown) for h in holds], 0
                    for child in map(node, map(visit, nodes[i]["next"])):
                        extra = child.shown & ~shown
                        need(child.rounds >= rounds - 1, "a reply survives too few rounds")
                        need(_within(child.unshown, unshown) and extra.bit_count() <= 1, "a reply assumes too much")
                        answers = (extra or self.problem.everything) & ~child.unshown
                        for g in child.holds:
                            answers &= union(options.get(g, 0) for options in moves)
                        need(answers, "a reply answers no example")
                        answered |= answers
                    self._need_all(answered)

    def landmarks(self, starts: list[str], landmarks: Any) -> list[int]:
        """Sets that every sequence must meet: outside one, the learner can stay in its refuge for ever."""
        masks = [self.problem.mask(landmark["examples"]) for landmark in landmarks]
        for k, (landmark, mask) in enumerate(zip(landmarks, masks, strict=True)):
            with at(f"landmark {k}"):
                refuge = set(landmark["refuge"])
                need(landmark["start"] in starts and self.target not in refuge, "bad start or refuge")
                for h, visit in _reached([landmark["start"]]):
                    answered = mask
                    for g, examples in self.moves(h, 0).items():
                        if g in refuge and _within(self.errors(g), self.errors(h) | mask):
                            visit(g)
                            answered |= examples
                    with at(f"from {h!r}"):
                        self._need_all(answered)
        return masks

    def _need_all(self, answered: int) -> None:
        for x in members(self.problem.everything & ~answered):
            raise Rejected(f"the learner has no reply to {self.problem.examples[x]!r}")

    def equations(self, starts: list[str], states: Any) -> Fraction:
        """The expected cost of a policy, which shows one example in each state."""
        table = {self._state(state): state for state in states}
        for (h, shown), visit in _reached([(h, self.closure(0)) for h in starts]):
            with at(f"a state of {h!r}"):
                after = self.closure(shown | self.problem.mask([table[h, shown]["show"]]))
                replies = self.favourites(h, after)
                total = sum(fraction(table[visit((g, after))]["value"]) for g in replies if g != self.target)
                need(fraction(table[h, shown]["value"]) == 1 + Fraction(total, len(replies)), "its equation fails")
        return max(fraction(table[h, self.closure(0)]["value"]) for h in starts)

    def inequalities(self, start: str, states: Any) -> Fraction | int:
        """A bound on the expected cost of any policy. A state that is not listed has the value 1."""
        values = {self._state(state): fraction(state["value"]) for state in states}
        for (h, shown), visit in _reached([(start, self.closure(0))]):
            for x in range(len(self.problem.examples)) if (h, shown) in values else ():
                after = self.closure(shown | 1 << x)
                replies = self.favourites(h, after)
                total = sum(values.get(visit((g, after)), 1) for g in replies if g != self.target)
                if values[h, shown] > 1 + Fraction(total, len(replies)):
                    raise Rejected(f"in a state of {h!r}, showing {self.problem.examples[x]!r} beats its value")
        return values.get((start, self.closure(0)), 1)

    def _state(self, state: Any) -> tuple[str, int]:
        return state["holds"], self.closure(self.problem.mask(state["shown"]))


def check_game(problem: Problem, claim: Any, value: Fraction) -> None:
    """The cost of the best teacher, or the gap, for the worst target and start. Null stands for all of them."""
    about, hidden = claim["about"], claim["hide_start"]
    targets = problem.hypotheses() if claim["target"] is None else [claim["target"]]
    starts = problem.hypotheses() if claim["starts"] is None else claim["starts"]
    need(isinstance(starts, list) and starts and isinstance(hidden, bool), "it needs starts, known or hidden")
    for h in (*targets, *starts):
        problem.errors(targets[0], h)
    if about == "gap" and problem.learner in ("classical", "global"):
        return need(value == 0, "a learner that ignores its own hypothesis has no gap")
    for target in targets:
        game = Game(problem, target)
        with at(f"upper bound for {target!r}"):
            proof = claim["upper"][target]
            if about != "gap":
                reached = game.upper(about, starts, hidden, proof)
                need(reached <= value, f"the teacher needs {reached}")
                continue
            for group, part in zip([starts] if hidden else [[h] for h in starts], proof, strict=True):
                length = game.upper("non-adaptive", group, hidden, part["non-adaptive"])
                game.lower("adaptive", group, hidden, length - value, part["adaptive"])
    with at("lower bound"):
        proof = claim["lower"]
        need(proof["target"] in targets, "it is about another target")
        game = Game(problem, proof["target"])
        if about != "gap":
            return game.lower(about, starts, hidden, value, proof)
        need(hidden or proof["start"] in starts, "it is about another start")
        group = starts if hidden else [proof["start"]]
        rounds = game.upper("adaptive", group, hidden, proof["adaptive"])
        return game.lower("non-adaptive", group, hidden, rounds + value, proof["non-adaptive"])


def _reached(roots: list[T]) -> Iterator[tuple[T, Callable[[T], T]]]:
    """Each root and each item passed to `visit`, once. So a circular proof is no trouble."""
    seen, waiting = set(roots), list(roots)

    def visit(item: T) -> T:
        if item not in seen:
            seen.add(item)
            waiting.append(item)
        return item

    while waiting:
        yield waiting.pop(), visit


def _within(inner: int, outer: int) -> bool:
    return not inner & ~outer
