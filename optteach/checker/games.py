"""Rules for teaching games. docs/certificates.md argues each.

A node speaks of many histories at once. That rests on stability: if a favourite from `h` survives further examples,
then the favourites after them are exactly those that survive. Other learners have only the rules in `states.py`.
"""

from collections.abc import Callable
from functools import cache
from math import ceil, inf
from typing import Any, NamedTuple

from optteach.checker.covers import check_cover_bound, check_set_bound, set_cost, shields
from optteach.checker.problems import Listed, Problem
from optteach.checker.reading import Rejected, Value, at, disjoint, members, need, subset, union, whole
from optteach.checker.states import States
from optteach.checker.sweep import survives


class Fact(NamedTuple):
    """It speaks of every history in which all of `shown` was shown, and none of `unshown`."""

    holds: list[str]
    shown: int
    unshown: int
    rounds: int


class Game(States):
    """The rules for one target."""

    def __init__(self, problem: Problem, target: str) -> None:
        super().__init__(problem, target)
        self.moves = cache(self._moves)
        self.sticky: Callable[[str], bool] = cache(lambda h: self.favourites(h, 0) == [h])

    def upper(self, teacher: str, starts: list[str], hidden: bool, proof: Any) -> Value:
        """What a teacher of this kind achieves from the worst of the starts."""
        if not (starts := [h for h in starts if h not in self.accepted]):
            return 0
        match teacher, proof["by"]:
            case "adaptive" | "non-adaptive", "set" if self.problem.is_global:
                # An empty set still takes a round, and its example must not rule out a shield.
                harmless = self.allowed and not shields(self.problem, self.target)
                need(proof["examples"] or harmless, "the set must have an example")
                return set_cost(self.problem, self.target, self.problem.order, proof["examples"]) or 1
            case "adaptive", "policy" if self.problem.stable:
                return self.policy(starts, proof["starts"], proof["nodes"])
            case "non-adaptive", "sequence":
                return self.sequence(starts, proof["examples"])
            case "non-adaptive", "sequences" if not hidden:
                return max(self.sequence([h], proof["examples"][h]) for h in starts)
            case ("adaptive", "moves") | ("expected", "equations"):
                return self.equations(starts, proof["states"], on_average=teacher == "expected")
        raise Rejected("no such rule fits this question")

    def lower(self, teacher: str, starts: list[str], hidden: bool, bound: Value, proof: Any) -> None:
        """No teacher of this kind does better than the bound from the worst of the starts."""
        if bound <= 0:
            return
        chosen, stable = set(proof["starts"]), self.problem.stable
        need(chosen and chosen <= set(starts) - self.accepted, "it needs starts of the claim that are not accepted")
        need(len(chosen) == 1 or (hidden and teacher == "non-adaptive"), "it must name one start")
        match teacher, proof["by"]:
            case "adaptive" | "non-adaptive", "cover" if self.problem.is_global:
                if bound > 1:
                    check_set_bound(self.problem, self.target, self.problem.order, bound, proof, in_game=True)
            case "adaptive", "adversary" if stable:
                self.adversary(chosen, bound, proof["nodes"], None)
            case "adaptive" | "non-adaptive", "landmarks" if stable and (teacher == "non-adaptive" or bound == inf):
                check_cover_bound(self.problem, self.landmarks(chosen, proof["landmarks"]), bound, proof["steps"])
            case "non-adaptive", "search" if stable:
                self.adversary(chosen, bound, proof["nodes"], self.landmarks(chosen, proof["landmarks"]))
            case "adaptive" | "non-adaptive", "last-round" if isinstance(self.problem, Listed):
                self.last_round(self.problem, chosen, bound, proof["covers"])
            case "adaptive" | "non-adaptive", "sweep" if isinstance(self.problem, Listed) and bound < inf:
                need(survives(self.problem, self.target, min(chosen), ceil(bound) - 1), "a teacher does better")
            case "adaptive" | "non-adaptive", "survival":
                value = self.survival(chosen, proof["survivors"], adaptive=teacher == "adaptive")
                need(value >= bound, "the start's value falls short")
            case "expected", "inequalities":
                need(self.inequalities(min(chosen), proof["states"]) >= bound, "the start's value falls short")
            case _:
                raise Rejected("no such rule fits this question")

    def sequence(self, starts: list[str], examples: list[str]) -> int:
        """Every run meets an accepted hypothesis."""
        held, shown = set(starts), 0
        for x in examples:
            shown |= self.move(x)
            held = {g for h in held for g in self.favourites(h, shown)} - self.accepted
        need(not held, f"after the sequence the learner may hold {min(held, default='')!r}")
        return len(examples)

    def policy(self, starts: list[str], roots: Any, nodes: Any) -> int:
        """Each node wins within its rounds."""
        node = cache(lambda i: self._node(nodes[whole(i)]))
        for h in starts:
            need(node(roots[h]).holds == [h] and not node(roots[h]).shown, f"no node starts from {h!r}")
        for i, data in enumerate(nodes):
            with at(f"node {i}"):
                ((h,), shown, unshown, rounds), x = node(i), self.move(data["show"])
                shown, unshown, replies = shown | x, unshown & ~x, self.favourites(h, shown | x)
                need(rounds and any(subset(self.errors(g), unshown) for g in replies), "no reply is sure to fit")
                for g in (g for g in replies if g not in self.accepted):
                    child = node(data["next"][g])
                    need(child.holds == [g] and child.rounds < rounds, f"after {g!r} it gets no nearer")
                    known = subset(child.shown, shown) and subset(child.unshown, unshown | self.errors(g))
                    need(known, f"the node after {g!r} assumes too much")
        return max(node(roots[h]).rounds for h in starts)

    def adversary(self, starts: set[str], bound: Value, nodes: Any, landmarks: list[int] | None) -> None:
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
                    moves, children = [self.moves(h, shown) for h in holds], list(map(node, data["next"]))
                    answered = union(self._answers(node(i), moves, child) for child in children)
                    nearby = {*holds, *(g for child in children for g in child.holds)}
                    if not subset(self.allowed, answered) and all(map(self.sticky, nearby)):
                        # An example that moves none of these may as well be shown after the next one that does.
                        answered |= ~union(map(self.errors, nearby))
                    self._need_all(answered)

    def _answers(self, node: Fact, moves: list[dict[str, int]], child: Fact) -> int:
        """The examples after which the learner can go from a node to a child, which then speaks of the history."""
        extra = child.shown & ~node.shown
        need(child.rounds >= node.rounds - 1, "a reply survives too few rounds")
        need(subset(child.unshown, node.unshown) and extra.bit_count() <= 1, "a reply assumes too much")
        answers = (extra or self.allowed) & ~child.unshown
        for g in child.holds:
            answers &= union(options.get(g, 0) for options in moves)
        return answers

    def landmarks(self, starts: set[str], landmarks: Any) -> list[int]:
        """Sets that every sequence must meet: outside one, the learner can stay in its refuge for ever."""
        masks = [self.problem.mask(landmark["examples"]) & self.allowed for landmark in landmarks]
        for k, mask in enumerate(masks):
            refuge = dict.fromkeys(landmarks[k]["refuge"])
            need(starts & refuge.keys(), f"refuge {k} lacks a start")
            need(self.accepted.isdisjoint(refuge), f"refuge {k} has the target, or another accepted hypothesis")
            for h in refuge:
                with at(f"landmark {k}, from {h!r}"):
                    moves, unshown = self.moves(h, 0), self.errors(h) | mask | self.forbidden
                    safe = (g for g in moves if g in refuge and subset(self.errors(g), unshown))
                    self._need_all(mask | union(moves[g] for g in safe))
        return masks

    def last_round(self, table: Listed, starts: set[str], bound: Value, covers: Any) -> None:
        """The last round leaves some `h`, and whatever `h` likes as well as the accepted must be gone by then."""
        for cover in covers:
            check_cover_bound(table, [self.errors(g) & self.allowed for g in cover["rivals"]], bound, cover["steps"])
        reached = dict.fromkeys(starts)
        for h in (queue := list(reached)):
            table.tick()
            sigma = table.sigma(h)
            best = min(map(sigma.__getitem__, self.accepted))
            onward = [g for g in sigma if g not in self.accepted and sigma[g] <= sigma[self.target]]  # it always fits
            rivals = {g for g in onward if sigma[g] <= best}
            need(any(rivals.issuperset(cover["rivals"]) for cover in covers), f"no cover serves {h!r}")
            queue += [g for g in onward if g not in reached]
            reached |= dict.fromkeys(onward)

    def _node(self, data: Any) -> Fact:
        holds, mask = data["holds"], self.problem.mask
        need(holds and self.accepted.isdisjoint(holds), "the learner must hold something that is not accepted")
        unshown = mask(data.get("unshown", ())) | union(map(self.errors, holds)) | self.forbidden
        return Fact(holds, mask(data.get("shown", ())), unshown, whole(data["rounds"]))

    def _moves(self, h: str, shown: int) -> dict[str, int]:
        """For each hypothesis, the examples after which it is a favourite. One that survives an example stays one."""
        moves = {g: self.allowed & ~self.errors(g) for g in self.favourites(h, shown)}
        for x in members(self.allowed & ~union(moves.values())):
            for g in self.favourites(h, shown | 1 << x):
                moves[g] = moves.get(g, 0) | 1 << x
        return moves

    def _need_all(self, answered: int) -> None:
        self.problem.tick()
        for x in members(self.allowed & ~answered):
            raise Rejected(f"the learner has no reply to {self.problem.examples[x]!r}")


def _question(problem: Problem, claim: Any) -> tuple[list[str], list[str], bool]:
    """The targets, the starts, and whether the start is hidden. Null stands for all hypotheses."""
    targets = problem.hypotheses() if claim["target"] is None else [claim["target"]]
    starts = problem.hypotheses() if claim["starts"] is None else claim["starts"]
    need(starts, "it needs starts, known or hidden")
    for h in (*targets, *starts):
        problem.errors(targets[0], h)  # each must be in the class
    return targets, starts, claim["hide_start"]


def game_at_most(problem: Problem, claim: Any, value: Value) -> None:
    """A teacher for every target."""
    targets, starts, hidden = _question(problem, claim)
    for target in targets:
        with at(f"for {target!r}"):
            reached = Game(problem, target).upper(claim["about"], starts, hidden, claim["upper"][target])
            need(reached <= value, f"the teacher needs {reached}")


def game_at_least(problem: Problem, claim: Any, value: Value) -> None:
    """A bound for one target."""
    targets, starts, hidden = _question(problem, claim)
    need((proof := claim["lower"])["target"] in targets, "it is about another target")
    Game(problem, proof["target"]).lower(claim["about"], starts, hidden, value, proof)


def gap_at_most(problem: Problem, claim: Any, value: Value) -> None:
    """For every pair, a sequence and a bound on adaptive teachers; or, with no sequence, that none of them succeeds."""
    targets, starts, hidden = _question(problem, claim)
    for target in () if problem.is_global else targets:  # both teachers show the smallest set that is not empty
        with at(f"for {target!r}"):
            game, proof = Game(problem, target), claim["upper"][target]
            for group, part in [(starts, proof)] if hidden else [([h], proof[h]) for h in starts]:
                sequence = part.get("non-adaptive")
                length = game.upper("non-adaptive", group, hidden, sequence) if sequence else inf
                game.lower("adaptive", group, hidden, length - value, part["adaptive"])


def gap_at_least(problem: Problem, claim: Any, value: Value) -> None:
    """For one pair, a policy and a bound on sequences. A sequence is a policy too, so no gap is below 0."""
    targets, starts, hidden = _question(problem, claim)
    if value:
        need(not problem.is_global, "a learner that ignores its own hypothesis has no gap")
        need((proof := claim["lower"])["target"] in targets, "it is about another target")
        need(hidden or proof["start"] in starts, "it is about another start")
        game, group = Game(problem, proof["target"]), starts if hidden else [proof["start"]]
        rounds = game.upper("adaptive", group, hidden, proof["adaptive"])
        game.lower("non-adaptive", group, hidden, rounds + value, proof["non-adaptive"])
