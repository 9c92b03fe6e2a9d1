"""The adaptive teacher with the best worst case, by game search."""

from optteach.game.deepening import Bracket, close, highest
from optteach.game.policies import Planner, shared_policy
from optteach.game.search import Answer, Search
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult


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


def worst_case_policy(instance: Instance, search: Search) -> AdaptiveResult:
    """The optimal policy from every start; if the search is stopped, the best so far."""
    planner = Planner(search)
    brackets = [PolicyBracket(planner, start) for start in instance.possible_starts]
    stopped = close(brackets)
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
