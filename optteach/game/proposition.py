"""The worst case for a global learner that likes no accepted hypothesis better than the target.

Until its rivals are all removed, such a learner can pick one of them, wherever it was. So adaptivity gains nothing, and
both teachers show a smallest teaching set. One round passes even if that set is empty, so some example must be allowed.
"""

from optteach.game.policies import blind_nodes
from optteach.model.budget import Budget
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.policy import Policy
from optteach.model.result import AdaptiveResult, Number, SequenceResult
from optteach.sets.teaching import teaching_set


def cover_sequence(instance: Instance, budget: Budget, engine: str) -> SequenceResult:
    """The best non-adaptive teacher."""
    game, starts = instance.game, instance.possible_starts
    start = next((h for h in starts if h not in game.accepted), starts[0])
    examples: tuple[Name, ...] | None = ()
    lower: Number | None = 0
    stopped = None
    if start not in game.accepted:
        best = teaching_set(instance, engine=engine, time_limit=budget)
        examples, lower, stopped = best.examples, None if best.lower is None else max(1, best.lower), best.stopped
        if examples == ():
            examples = instance.examples_in(game.allowed & -game.allowed) or None
            lower = 1 if examples else None
    return SequenceResult(
        lower=lower,
        upper=None if examples is None else len(examples),
        stopped=stopped,
        instance=instance,
        start=None if instance.hide_start else start,
        examples=examples,
        sequences={} if examples is None else {h: () if h in game.accepted else examples for h in starts},
    )


def cover_policy(sequence: SequenceResult) -> AdaptiveResult:
    """The best adaptive teacher: the same examples, whatever the learner does."""
    instance, examples = sequence.instance, sequence.examples
    starts = {h: None if h in instance.game.accepted else 0 for h in instance.possible_starts}
    return AdaptiveResult(
        lower=sequence.lower,
        upper=sequence.upper,
        stopped=sequence.stopped,
        instance=instance,
        objective="worst",
        start=max(starts, key=lambda h: starts[h] is not None),
        policy=None if examples is None else Policy(starts, tuple(blind_nodes(instance, examples))),
    )
