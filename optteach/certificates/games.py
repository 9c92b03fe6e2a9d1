"""Claims about teaching games."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from optteach.certificates.branching import Cheaper, cover_proof
from optteach.certificates.expected import equations, inequalities
from optteach.certificates.graphs import AdversaryGraph, PolicyGraph
from optteach.certificates.sets import SetProofs
from optteach.certificates.statement import Statement
from optteach.game.landmarks import Landmark, landmarks
from optteach.game.nonadaptive import Replay, best_sequence
from optteach.game.search import Search
from optteach.game.worst_case import worst_case_policy
from optteach.model.budget import Budget, Stopped
from optteach.model.errors import InputError
from optteach.model.instance import Instance
from optteach.model.learners import Classical, Global
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult, GameDimension, Gap, Result, SequenceResult, exact
from optteach.sets.teaching import teaching_set

Data = dict[str, Any]
Teacher = AdaptiveResult | SequenceResult


def game_claims(result: Result, statement: Statement, budget: Budget) -> list[Data]:
    """A claim for each teacher of the result, after one for a measure that ranges over all targets."""
    teachers: list[Teacher]
    if isinstance(result, Gap):
        teachers = [result.adaptive, result.non_adaptive]
    elif isinstance(result, GameDimension):
        teachers = [result.hardest]
    elif isinstance(result, AdaptiveResult | SequenceResult):
        teachers = [result]
    else:
        raise InputError(f"there is no certificate for a {type(result).__name__}")
    proofs = GameProofs(teachers[0].instance, statement, budget)
    claims = list(map(proofs.claim, teachers))
    if isinstance(result, GameDimension):
        return [_largest_cost(result, claims[0], statement, budget)]
    if isinstance(result, Gap) and result.instance.target is None:
        claims.insert(0, _widest_gap(result, claims, statement, budget))
    return claims


class GameProofs:
    """The maker for one target."""

    def __init__(self, instance: Instance, statement: Statement, budget: Budget) -> None:
        if statement.table:  # the checker will see a listed class, and so merge the same states
            instance = instance.replace(cls=statement.table)
        self.instance, self.statement, self.budget = instance, statement, budget
        self.game = instance.game
        self.by_cover = type(instance.preference) in (Classical, Global)

    @cached_property
    def search(self) -> Search:
        return Search(self.game, self.budget)

    @cached_property
    def adversary(self) -> AdversaryGraph:
        return AdversaryGraph(self.search, self.statement)

    def claim(self, result: Teacher) -> Data:
        target = self.statement.name(self.game.target)
        about = (
            "non-adaptive"
            if isinstance(result, SequenceResult)
            else "adaptive"
            if result.objective == "worst"
            else "expected"
        )
        starts = result.instance.possible_starts if result.start is None else [result.start]
        if about == "expected":
            lower = self._from(starts) | inequalities(self.game, starts[0], self.statement, self.budget)
        else:
            lower = self.at_least(about, starts, int(result.value or 0))
        proofs = {"upper": {target: self.teacher(result)}, "lower": {"target": target} | lower}
        return _question(about, result, self.game.target, self.statement) | proofs

    def teacher(self, result: Teacher) -> Data:
        """The proof that this teacher keeps its number of rounds."""
        statement, starts = self.statement, result.instance.possible_starts
        if isinstance(result, SequenceResult):
            if self.by_cover:
                return {"by": "set", "examples": statement.spelt(result.examples or ())}
            if result.instance.hide_start or len(starts) == 1:
                return {"by": "sequence", "examples": self._replayed(starts, result.examples or ())}
            sequences = {statement.name(h): self._replayed([h], examples) for h, examples in result.sequences.items()}
            return {"by": "sequences", "examples": sequences}
        assert result.policy
        if result.objective == "expected":
            return equations(self.game, result.policy, starts, statement, self.budget)
        if self.by_cover:
            return {"by": "set", "examples": statement.spelt(dict.fromkeys(node.show for node in result.policy.nodes))}
        return PolicyGraph(self.game, statement, self.budget).proof(result.policy, starts)

    def solved(self, about: str, starts: Sequence[Name]) -> Teacher:
        """The optimal teacher from these starts."""
        instance = self.instance.replace(start=list(starts))
        result: Teacher
        if about == "adaptive":
            result = worst_case_policy(instance, self.search)
        else:
            result = best_sequence(instance, self.search, "auto")
        if result.stopped:
            raise Stopped(result.stopped)
        return result

    def at_least(self, about: str, starts: Sequence[Name], bound: int) -> Data:
        """The proof that no teacher of a kind is faster, from one start or from several that it cannot tell apart."""
        starts = [h for h in starts if h != self.game.target]
        if bound <= 0:
            return {}
        if self.by_cover:
            sets = SetProofs(self.statement, self.budget)
            return (
                self._from(starts[:1]) | {"by": "cover"} | (sets.at_least(self.game.target, bound) if bound > 1 else {})
            )
        if about == "adaptive":
            nodes = self.adversary.nodes(starts, bound - 1)
            return {"starts": nodes[0]["holds"], "by": "adversary", "nodes": nodes}
        found = landmarks(self.search, starts) if bound > 2 else []  # a search of one round is quicker
        masks, examples = [landmark.examples for landmark in found], self.statement.examples
        try:
            used, steps = cover_proof(masks, [1] * len(examples), bound, examples, self.budget)
            proof = {"by": "landmarks", "landmarks": [self._landmark(found[k]) for k in used], "steps": steps}
        except Cheaper:
            found.sort(key=lambda landmark: landmark.examples.bit_count())
            adversary = AdversaryGraph(self.search, self.statement, [landmark.examples for landmark in found])
            nodes = adversary.nodes(starts, bound - 1)
            needed = max((k + 1 for node in nodes for k in node.get("unhit", ())), default=0)
            proof = {"by": "search", "landmarks": list(map(self._landmark, found[:needed])), "nodes": nodes}
        return self._from(starts) | proof

    def _from(self, starts: Sequence[Name]) -> Data:
        return {"starts": self.statement.names(starts)}

    def _landmark(self, landmark: Landmark) -> Data:
        statement = self.statement
        statement.held.update(landmark.refuge)
        return {"examples": statement.listing(landmark.examples), "refuge": statement.names(landmark.refuge)}

    def _replayed(self, starts: Sequence[Name], examples: Sequence[Name]) -> list[str]:
        """The sequence as JSON. A table also needs the rows of the preference that its replay will use."""
        if self.statement.table:
            replay = Replay(self.game, (h for h in starts if h != self.game.target), self.budget)
            for x in examples:
                self.statement.held.update(replay.held)
                replay.show([self.game.cls.column(x)])
        return self.statement.spelt(examples)


def _question(about: str, result: Result, target: Name | None, statement: Statement) -> Data:
    return {
        "about": about,
        "target": None if target is None else statement.name(target),
        "starts": statement.names(result.instance.starts) or None,
        "hide_start": result.instance.hide_start,
        "value": exact(result.value),
    }


def _largest_cost(result: GameDimension, hardest: Data, statement: Statement, budget: Budget) -> Data:
    """A teacher for every target, and the lower bound of the hardest."""
    upper = {}
    for target in result.instance.cls.listed().hypotheses:
        proofs = GameProofs(result.instance.replace(target=target), statement, budget)
        if proofs.by_cover:
            best = teaching_set(proofs.instance, time_limit=budget)
            budget.check()
            upper[statement.name(target)] = {"by": "set", "examples": statement.spelt(best.examples or ())}
        else:
            upper[statement.name(target)] = proofs.teacher(
                proofs.solved(result.measure, result.instance.possible_starts)
            )
    return _question(result.measure, result, None, statement) | {"upper": upper, "lower": hardest["lower"]}


def _widest_gap(result: Gap, widest: list[Data], statement: Statement, budget: Budget) -> Data:
    """For every pair a sequence, and an adversary that lasts nearly as long; for the widest, the reverse as well."""
    instance, claim = result.instance, _question("gap", result, None, statement)
    if type(instance.preference) in (Classical, Global):
        return claim
    upper: Data = {}
    for target in instance.cls.listed().hypotheses:
        proofs = GameProofs(instance.replace(target=target), statement, budget)
        parts = {}
        for group in [instance.possible_starts] if instance.hide_start else [[h] for h in instance.possible_starts]:
            sequence = proofs.solved("non-adaptive", group)
            adaptive = proofs.at_least("adaptive", group, int(sequence.value or 0) - int(result.value or 0))
            parts[statement.name(group[0])] = {"non-adaptive": proofs.teacher(sequence), "adaptive": adaptive}
        upper[statement.name(target)] = parts.popitem()[1] if instance.hide_start else parts
    policy, landmarks = widest
    pair = {"target": policy["target"], "start": statement.name(result.adaptive.start)}
    lower = pair | {"adaptive": policy["upper"][policy["target"]], "non-adaptive": landmarks["lower"]}
    return claim | {"upper": upper, "lower": lower}
