"""The adaptive teacher with the best worst case, by game search."""

import math
from collections.abc import Sequence

from optteach.game.deepening import Bracket, close, highest
from optteach.game.policies import Planner, blind_nodes, last_resort, shared_policy
from optteach.game.search import Answer, Search
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult

MAX_BLIND_REPLIES = 2_000_000
"""A larger stand-in policy could not be written within a second of the time limit."""


class PolicyBracket(Bracket):
    """The adaptive cost from one start."""

    def __init__(self, planner: Planner, start: Name) -> None:
        super().__init__(planner.search, int(start != planner.game.target))
        self.planner, self.start = planner, start
        self.node: int | None = None
        self.upper = None if self.lower else 0

    def ask(self, rounds: int, slices: float) -> Answer | None:
        return self.search.adaptive(self.start, 0, rounds, slices)

    def adopt(self, answer: Answer) -> None:
        self.node, self.upper, *_ = self.planner.plan(self.start, answer.rounds)


def worst_case_policy(instance: Instance, search: Search, slices: float = math.inf) -> AdaptiveResult:
    """The optimal policy from every start; if the search is stopped or a step needs more `slices`, the best so far."""
    planner = Planner(search)
    brackets = [PolicyBracket(planner, start) for start in instance.possible_starts]
    if stopped := close(brackets, slices):
        fall_back(instance, planner, brackets)
    worst, upper = max(brackets, key=lambda b: b.lower), highest(b.upper for b in brackets)
    return AdaptiveResult(
        lower=worst.lower,
        upper=upper,
        stopped=stopped,
        instance=instance,
        objective="worst",
        start=worst.start,
        policy=None if upper is None else shared_policy({b.start: b.node for b in brackets}, planner.nodes),
    )


def fall_back(instance: Instance, planner: Planner, brackets: Sequence[PolicyBracket]) -> None:
    """From each start for which the search has found nothing better, show a teaching set."""
    examples, first = last_resort(instance), len(planner.nodes)
    if isinstance(instance.cls, HypothesisClass) and instance.cls.size * len(examples) <= MAX_BLIND_REPLIES:
        planner.nodes += blind_nodes(instance, examples, first)
        for bracket in brackets:
            if bracket.upper is None or bracket.upper > len(examples):
                bracket.node, bracket.upper = first, len(examples)
