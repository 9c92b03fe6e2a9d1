"""Claims about teaching games."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np

from optteach.certificates.branching import Cheaper, cover_proof
from optteach.certificates.graphs import AdversaryGraph, policy_proof
from optteach.certificates.sets import SetProofs
from optteach.certificates.statement import Data, Statement
from optteach.certificates.states import StateProofs
from optteach.checker.sweep import MAX_SWEPT_STATES
from optteach.game.expected import forgetful, lower_values
from optteach.game.facts import FactSearch
from optteach.game.landmarks import Landmark, landmarks
from optteach.game.nonadaptive import best_sequence
from optteach.game.planner import plans
from optteach.game.proposition import cover_sequence
from optteach.game.replay import Replay
from optteach.game.search import Search
from optteach.game.worst_case import worst_case_policy
from optteach.model.bits import pack, to_mask
from optteach.model.budget import Budget, Stopped
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult, GameDimension, Gap, Result, SequenceResult
from optteach.model.rivals import shields

Teacher = AdaptiveResult | SequenceResult

DEEP, MAX_LAST_ROUND = 7, 1500
"""From so many rounds, and up to so many hypotheses, the last round's covers are tried before an adversary."""
STATES_PER_SLICE = 1 << 22
"""The checker sweeps this many states in about the time that a slice of facts takes to write down."""


def game_claims(result: Gap | GameDimension | Teacher, statement: Statement, budget: Budget) -> list[Data]:
    """A claim for each teacher of the result, after one for a measure that ranges over all targets."""
    if isinstance(result, GameDimension):
        return [_largest_cost(result, statement, budget)]
    teachers: list[Teacher] = [result.adaptive, result.non_adaptive] if isinstance(result, Gap) else [result]
    proofs = GameProofs(teachers[0].instance, statement, budget)
    if not isinstance(result, Gap) or result.instance.target is not None or result.adaptive.lower is None:
        return list(map(proofs.claim, teachers))
    claims = [] if statement.bound else list(map(proofs.claim, teachers))
    return [_widest_gap(result, proofs, claims), *claims]


class GameProofs:
    """The maker for one target."""

    def __init__(self, instance: Instance, statement: Statement, budget: Budget) -> None:
        if statement.table:  # the checker will see a listed class, and so merge the same states
            instance = instance.replace(cls=statement.table)
        self.instance, self.statement, self.budget = instance, statement, budget
        self.game, self.learner = instance.game, instance.preference
        self.by_set = self.learner.is_global and len(shields(instance)) == 1

    @cached_property
    def search(self) -> Search:
        return Search(self.game, self.budget)

    @cached_property
    def adversary(self) -> AdversaryGraph:
        return AdversaryGraph(self.search, self.statement)

    @cached_property
    def on_average(self) -> StateProofs:
        return StateProofs(self.game, self.statement, self.budget, forgetful(self.game, self.budget))

    def claim(self, result: Teacher) -> Data:
        target = self.statement.name(self.game.target)
        question = _question(_about(result), result, self.statement) | {"target": target}
        return self.statement.claim(
            question, result, lambda: {target: self.teacher(result)}, lambda: self.bound(result)
        )

    def teacher(self, result: Teacher) -> Data:
        """The proof that this teacher keeps its number of rounds."""
        statement, starts = self.statement, self._unaccepted(result.instance.possible_starts)
        if not starts:
            return {"by": "sequence", "examples": []}
        if isinstance(result, SequenceResult):
            if self.by_set:
                return {"by": "set", "examples": statement.spelt(result.examples or ())}
            if result.instance.hide_start or len(result.instance.possible_starts) == 1:
                return {"by": "sequence", "examples": self._replayed(starts, result.examples or ())}
            return {
                "by": "sequences",
                "examples": {statement.name(h): self._replayed([h], result.sequences[h]) for h in starts},
            }
        assert result.policy
        if result.objective == "expected":
            return self.on_average.equations(result.policy, starts)
        if self.by_set:
            return {"by": "set", "examples": statement.spelt(dict.fromkeys(node.show for node in result.policy.nodes))}
        if self.learner.stable:
            return policy_proof(plans(result, self.budget), starts, statement)
        return StateProofs(self.game, statement, self.budget).moves(plans(result, self.budget), starts)

    def bound(self, result: Teacher) -> Data:
        """The proof of a result's lower bound."""
        about, proof = _about(result), {"target": self.statement.name(self.game.target)}
        if result.lower == 0:
            return proof
        starts = self._unaccepted(result.instance.possible_starts)
        hidden = about == "non-adaptive" and result.instance.hide_start
        if about == "expected":
            values: dict[tuple[Name, int], Fraction | None] = {(result.start, 0): None}
            if result.lower is not None:
                values = lower_values(self.game, [result.start], self.budget)
            return proof | self._from([result.start]) | self.on_average.inequalities(result.start, values)
        bound = None if result.lower is None else int(result.lower)
        if not hidden and len(starts) > 1 and result.status == "bounded" and not self.learner.is_global:
            # The result's start is the one with the worst teacher so far, which need not be the one with the bound.
            starts.sort(key=lambda h: h != result.start)
            starts = [next(h for h in starts if not self._wins(about, h, (bound or 0) - 1))]
        elif not hidden:
            starts = [result.start if result.start in starts else starts[0]]
        return proof | self.at_least(about, starts, bound)

    def _wins(self, about: str, start: Name, rounds: int) -> bool:
        if about == "adaptive":
            return self.search.can_win(start, 0, rounds)
        return bool((answer := self.search.non_adaptive([start], 0, rounds)) and answer.wins)

    def solved(self, about: str, starts: Sequence[Name]) -> Teacher:
        """The optimal teacher from these starts."""
        instance = self.instance.replace(start=list(starts))
        result: Teacher
        if self.by_set:  # the one set serves either teacher
            result = cover_sequence(instance, self.budget, "auto")
        elif about == "adaptive":
            result = worst_case_policy(instance, self.search)
        else:
            result = best_sequence(instance, self.search, "auto")
        if result.stopped:
            raise Stopped(result.stopped)
        return result

    def at_least(self, about: str, starts: Sequence[Name], bound: int | None) -> Data:
        """The proof that no teacher of a kind is faster, from one start or from several that it cannot tell apart."""
        starts, adaptive = self._unaccepted(starts), about == "adaptive"
        if bound is not None and bound <= 0:
            return {}
        if self.learner.is_global:
            cover = (
                {}
                if bound == 1
                else SetProofs(self.statement, self.budget).at_least(self.instance, self.game.target, bound, True)
            )
            return self._from(starts[:1]) | {"by": "cover"} | cover
        if self.learner.stable and (proof := self._by_facts(starts, bound, adaptive)):
            return proof
        if adaptive and len(starts) > 1:
            starts = [next(h for h in starts if not self._wins(about, h, (bound or 0) - 1))]
        states = StateProofs(self.game, self.statement, self.budget)
        return self._from(starts) | states.survival(self.search, starts, bound, adaptive)

    def _by_facts(self, starts: Sequence[Name], bound: int | None, adaptive: bool) -> Data | None:
        """The rules for stable learners. They prove every finite bound, but not every infinite one."""
        examples = self.statement.examples
        goal = len(examples) + 1 if bound is None else bound
        if goal >= DEEP or bound is None:
            with suppress(Cheaper):
                if covers := self._last_round(starts[:1], goal):
                    return self._from(starts[:1]) | {"by": "last-round", "covers": covers}
        if bound is not None and bound >= DEEP and self._needs_sweep(starts[0], bound):
            self.statement.held.update(self.game.cls.listed().hypotheses)
            return self._from(starts[:1]) | {"by": "sweep"}
        if adaptive and bound is not None:
            nodes = self.adversary.nodes(starts, bound - 1)
            return {"starts": nodes[0]["holds"], "by": "adversary", "nodes": nodes}
        found = landmarks(self.search, starts) if bound is None or bound > 2 else []  # a search of one round is quicker
        with suppress(Cheaper):
            used, steps = cover_proof([k.examples for k in found], [1] * len(examples), goal, examples, self.budget)
            listed = [self._landmark(found[k]) for k in used]
            return self._from(starts) | {"by": "landmarks", "landmarks": listed, "steps": steps}
        if bound is None:
            return None
        found.sort(key=lambda landmark: landmark.examples.bit_count())
        nodes = AdversaryGraph(self.search, self.statement, [k.examples for k in found]).nodes(starts, bound - 1)
        needed = max((k + 1 for node in nodes for k in node.get("unhit", ())), default=0)
        return self._from(starts) | {
            "by": "search",
            "landmarks": list(map(self._landmark, found[:needed])),
            "nodes": nodes,
        }

    def _needs_sweep(self, start: Name, bound: int) -> bool:
        """Whether the bound holds for adaptive teachers, and takes more facts than the checker's sweep has work."""
        game = self.game
        if not self.statement.table or (states := game.cls.size << game.allowed.bit_count()) > MAX_SWEPT_STATES:
            return False
        quick = FactSearch(game, self.budget).adaptive(start, 0, bound - 1, slices=1 + states / STATES_PER_SLICE)
        return not quick and not self.search.can_win(start, 0, bound - 1)

    def _last_round(self, starts: Sequence[Name], bound: int) -> list[Data] | None:
        """For each hypothesis that the learner may leave in the last round, a cover of what it likes as well."""
        table, statement, game = self.statement.table, self.statement, self.game
        if not table or table.size > MAX_LAST_ROUND:
            return None
        ends, rivals = game.accepted_flags, {}
        for i in (queue := list(map(table.index, starts))):
            self.budget.check()
            ranks = self.learner.ranks(table, i)
            rivals[i] = (ranks <= ranks[ends].min()) & ~ends
            if rivals[i].sum() < bound <= len(statement.examples):
                return None
            onward = (ranks <= ranks[table.index(game.target)]) & ~ends
            onward[queue] = False
            queue += np.flatnonzero(onward).tolist()
        covers, proved = [], list[int]()
        for flags in sorted(rivals.values(), key=np.count_nonzero):
            if all(mask & ~to_mask(pack(flags)) for mask in proved):
                names = [table.hypotheses[i] for i in np.flatnonzero(flags)]
                rows = [game.errors(h) & game.allowed for h in names]
                used, steps = cover_proof(rows, [1] * len(statement.examples), bound, statement.examples, self.budget)
                covers.append({"rivals": statement.names(names[k] for k in used), "steps": steps})
                proved.append(sum(1 << table.index(names[k]) for k in used))
        statement.held.update(table.hypotheses[i] for i in queue)
        return covers

    def _unaccepted(self, starts: Sequence[Name]) -> list[Name]:
        return [h for h in starts if h not in self.game.accepted]

    def _from(self, starts: Sequence[Name]) -> Data:
        return {"starts": self.statement.names(starts)}

    def _landmark(self, landmark: Landmark) -> Data:
        statement = self.statement
        statement.held.update(landmark.refuge)
        return {"examples": statement.listing(landmark.examples), "refuge": statement.names(landmark.refuge)}

    def _replayed(self, starts: Sequence[Name], examples: Sequence[Name]) -> list[str]:
        """The sequence as JSON. A table also needs the rows of the preference that its replay will use."""
        if self.statement.table:
            replay = Replay(self.game, starts, self.budget).show(map(self.game.cls.column, examples))
            self.statement.held.update(starts, *replay.replies)
        return self.statement.spelt(examples)


def _about(result: Teacher) -> str:
    if isinstance(result, SequenceResult):
        return "non-adaptive"
    return "adaptive" if result.objective == "worst" else "expected"


def _question(about: str, result: Result, statement: Statement) -> Data:
    starts = statement.names(result.instance.starts) or None
    return {"about": about, "target": None, "starts": starts, "hide_start": result.instance.hide_start}


def _largest_cost(result: GameDimension, statement: Statement, budget: Budget) -> Data:
    """A teacher for every target, and the lower bound of the hardest."""

    def upper() -> Data:
        teachers, starts = {}, result.instance.possible_starts
        for h in result.instance.cls.listed().hypotheses:
            proofs = GameProofs(result.instance.replace(target=h), statement, budget)
            teachers[statement.name(h)] = proofs.teacher(proofs.solved(result.measure, starts))
        return teachers

    hardest = GameProofs(result.hardest.instance, statement, budget)
    return statement.claim(
        _question(result.measure, result, statement), result, upper, lambda: hardest.bound(result.hardest)
    )


def _widest_gap(result: Gap, widest: GameProofs, claims: list[Data]) -> Data:
    """For every pair a sequence, and an adversary that lasts nearly as long; for the widest, the reverse as well."""
    instance, statement = result.instance, widest.statement

    def upper() -> Data | None:
        every: Data = {}
        for h in () if widest.learner.is_global else instance.cls.listed().hypotheses:
            proofs, parts = GameProofs(instance.replace(target=h), statement, widest.budget), {}
            for group in [instance.possible_starts] if instance.hide_start else [[g] for g in instance.possible_starts]:
                sequence = proofs.solved("non-adaptive", group)
                adaptive = proofs.at_least("adaptive", group, int(sequence.value or 0) - int(result.upper or 0))
                parts[statement.name(group[0])] = {"non-adaptive": proofs.teacher(sequence), "adaptive": adaptive}
            every[statement.name(h)] = parts.popitem()[1] if instance.hide_start else parts
        return every or None

    def lower() -> Data | None:
        if result.lower == 0:
            return None
        pair = {"target": statement.name(widest.game.target), "start": statement.name(result.adaptive.start)}
        bound = claims[1]["lower"] if claims else widest.bound(result.non_adaptive)
        return pair | {"adaptive": widest.teacher(result.adaptive), "non-adaptive": bound}

    return statement.claim(_question("gap", result, statement), result, upper, lower)
