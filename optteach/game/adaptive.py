"""The optimal adaptive teacher, who sees the learner's hypothesis before each round."""

from typing import Any, Literal

from optteach.game.engines import uses_covers
from optteach.game.expected import expected_policy
from optteach.game.proposition import cover_policy, cover_sequence
from optteach.game.search import Search
from optteach.game.worst_case import worst_case_policy
from optteach.model.budget import Budget, TimeLimit, within
from optteach.model.errors import unknown_name
from optteach.model.instance import Start, as_instance
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult

OBJECTIVES = ("worst", "expected")


def adaptive_policy(
    source: Any,
    target: Name | None = None,
    *,
    start: Start | None = None,
    preference: "Preference | None" = None,
    objective: Literal["worst", "expected"] = "worst",
    engine: str = "auto",
    time_limit: TimeLimit = None,
) -> AdaptiveResult:
    """The policy with the fewest rounds when an adversary breaks the learner's ties, or when chance does ("expected").

    With several starts, or none, the policy is optimal from each, and the value is that of the worst.
    """
    instance = as_instance(source, target=target, start=start, preference=preference)
    if objective not in OBJECTIVES:
        raise unknown_name("objective", objective, OBJECTIVES)
    by_covers = uses_covers(instance, engine, "expected" if objective == "expected" else "adaptive")

    def solve(budget: Budget) -> AdaptiveResult:
        if objective == "expected":
            return expected_policy(instance, budget)
        if by_covers:
            return cover_policy(cover_sequence(instance, budget, engine))
        return worst_case_policy(instance, Search(instance.game, budget))

    return within(time_limit, solve)
