"""The adaptive teacher with the best worst case, by game search."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from optteach.game.deepening import Bracket, close, highest
from optteach.game.endgame import Endgame
from optteach.game.hints import hinted_plan, note_failure
from optteach.game.kernels import NEVER, Answer
from optteach.game.planner import Planner
from optteach.game.policies import blind_nodes, last_resort, shared_policy
from optteach.game.replay import Replay
from optteach.game.search import Search
from optteach.model.budget import Stopped
from optteach.model.display import OnBounds
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.lessons import engage
from optteach.model.names import Name
from optteach.model.policy import Node, Policy
from optteach.model.result import AdaptiveResult
from optteach.model.teachers import Teacher


class PolicyBracket(Bracket):
    """The adaptive cost from one start. The witness is the position of a plan, or a sequence."""

    def __init__(self, search: Search, endgame: Endgame, planner: Planner, start: Name) -> None:
        super().__init__(search, endgame, [start])
        self.planner, self.start = planner, start
        self.witness: int | Replay | None = None

    def ask(self, rounds: int, slices: float) -> Answer | None:
        return self.search.adaptive(self.start, 0, rounds, slices)

    def adopt(self, answer: Answer) -> None:
        by_facts = self.search.last is self.search.facts
        self.take(self.planner.plan(self.start, answer.rounds, self.search.adaptive, general=by_facts))

    def take(self, plan: int) -> None:
        """Make a plan the witness."""
        self.witness, self.upper = plan, self.planner.nodes[plan].rounds

    def keep(self, replay: Replay) -> None:
        self.witness = replay


def worst_case_policy(
    instance: Instance,
    search: Search,
    hint: Teacher | None = None,
    on_bounds: OnBounds | None = None,
    slices: float = math.inf,
) -> AdaptiveResult:
    """The optimal policy from every start; if the search is stopped or a step needs more `slices`, the best so far."""
    planner, endgame = Planner(search.game, search.budget), Endgame(search.game)
    brackets = [PolicyBracket(search, endgame, planner, start) for start in instance.possible_starts]
    if hint is not None:
        with suppress(Stopped):
            _take_hint(instance, hint, brackets)
    stopped = close(brackets, on_bounds, slices)
    worst = max(brackets, key=lambda bracket: bracket.lower)
    policy = None if worst.lower >= NEVER else _policy(instance, planner, brackets, stopped)
    return AdaptiveResult(
        lower=None if worst.lower >= NEVER else worst.lower,
        upper=highest(bracket.upper for bracket in brackets),
        stopped=stopped,
        instance=instance,
        objective="worst",
        start=worst.start,
        policy=policy,
    )


def _take_hint(instance: Instance, hint: Teacher, brackets: Sequence[PolicyBracket]) -> None:
    tutor = engage(hint, instance)
    for bracket in brackets:
        if not bracket.closed:
            if (plan := hinted_plan(bracket.planner, tutor.begin(bracket.start))) is None:
                return note_failure(bracket.start)
            bracket.take(plan)
    return None


def _policy(
    instance: Instance, planner: Planner, brackets: Sequence[PolicyBracket], stopped: str | None
) -> Policy | None:
    """The witnesses as one policy. After a stop, a start that has none as good gets a teaching set."""
    fallback = (stopped and isinstance(instance.cls, HypothesisClass) and last_resort(instance)) or ()
    blind = [b for b in brackets if fallback and (b.upper is None or b.upper > len(fallback))]
    nodes: list[Node] = list(planner.nodes)
    starts: dict[Name, int | None] = {}
    for bracket in brackets:
        if isinstance(bracket.witness, Replay):
            starts[bracket.start] = len(nodes)
            for x, replies in zip(bracket.witness.sequence, bracket.witness.replies, strict=True):
                onward = {g: None if g in planner.game.accepted else len(nodes) + 1 for g in replies}
                nodes.append(Node(instance.cls.examples[x], onward))
        else:
            starts[bracket.start] = bracket.witness
    for bracket in blind:
        starts[bracket.start], bracket.upper = None, len(fallback)
    if any(bracket.upper is None for bracket in brackets):
        return None

    def completed(policy: Policy) -> Policy:
        rest = blind_nodes(instance, fallback, len(policy.nodes)) if blind else []
        return Policy({**policy.starts, **{b.start: len(policy.nodes) for b in blind}}, (*policy.nodes, *rest))

    return replace(completed(shared_policy(starts, nodes)), unmerged=completed(Policy(starts, nodes)))
