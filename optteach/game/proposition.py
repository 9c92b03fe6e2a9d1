"""The worst case for a learner whose preference does not depend on what it holds.

Until its rivals are all removed, such a learner can pick one of them, wherever it was. So adaptivity gains nothing, and
both teachers show a smallest teaching set. One round passes even if that set is empty.
"""

from optteach.game.policies import blind_nodes, shared_policy
from optteach.model.budget import Budget
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult, SequenceResult
from optteach.sets.teaching import teaching_set


def cover_sequence(instance: Instance, budget: Budget, engine: str) -> SequenceResult:
    """The best non-adaptive teacher."""
    target, starts = instance.game.target, instance.possible_starts
    start = next((h for h in starts if h != target), target)
    examples: tuple[Name, ...] = ()
    lower, stopped = 0, None
    if start != target:
        best = teaching_set(instance, engine=engine, time_limit=budget)
        examples = instance.cls.examples if best.examples is None else best.examples or instance.cls.examples[:1]
        lower, stopped = max(1, int(best.lower or 0)), best.stopped
    return SequenceResult(
        lower=lower,
        upper=len(examples),
        stopped=stopped,
        instance=instance,
        start=None if instance.hide_start else start,
        examples=examples,
        sequences={h: () if h == target else examples for h in starts},
    )


def cover_policy(sequence: SequenceResult) -> AdaptiveResult:
    """The best adaptive teacher: the same examples, whatever the learner does."""
    instance = sequence.instance
    nodes = blind_nodes(instance, sequence.examples or ())
    starts = {h: 0 if plan else None for h, plan in sequence.sequences.items()}
    return AdaptiveResult(
        lower=sequence.lower,
        upper=sequence.upper,
        stopped=sequence.stopped,
        instance=instance,
        objective="worst",
        start=max(starts, key=lambda h: starts[h] is not None),
        policy=shared_policy(starts, nodes),
    )
