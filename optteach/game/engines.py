"""What the public calls on games share: which engine answers which question, and how a call is watched."""

from collections.abc import Callable
from typing import Any, TypeVar

from optteach.model.budget import Budget, TimeLimit, within
from optteach.model.display import OnBounds, live_bounds
from optteach.model.engines import check_engine
from optteach.model.errors import InputError
from optteach.model.instance import Instance
from optteach.model.result import Result
from optteach.model.rivals import global_ranks, shields

R = TypeVar("R", bound=Result)


def uses_covers(instance: Instance, engine: str, question: str) -> bool:
    """Whether the cover engines answer the question: "adaptive", "non-adaptive" or "expected". Refuses a misfit."""
    check_engine(engine)
    if instance.costs is not None:
        raise InputError("costs apply to teaching sets only; in a game every example costs one round")
    if instance.target is None:
        shielded = bool(instance.accept) and global_ranks(instance) is not None
    else:
        shielded = len(shields(instance)) > 1
    if instance.preference.is_global and not shielded and question != "expected":
        return True
    if engine == "ilp" or (engine == "cp-sat" and question != "non-adaptive"):
        learner = "a learner that prefers an accepted hypothesis to the target" if shielded else "a local learner"
        what = "the expected cost" if question == "expected" else f"the {question} teacher of {learner}"
        fitting = "'search' or 'cp-sat'" if question == "non-adaptive" else "'search'"
        raise InputError(f"the engine {engine!r} cannot find {what}; use {fitting}")
    return False


def watched(
    title: str,
    solve: Callable[[Budget, OnBounds | None], R],
    unsolved: Callable[[str], R],
    time_limit: TimeLimit,
    on_bounds: OnBounds | None,
) -> R:
    """`within`, where `on_bounds` or a notebook hears of each change in the bounds, and last of the result's."""
    with live_bounds(title, on_bounds) as listener:
        told = None

        def tell(*bounds: Any) -> None:
            nonlocal told
            if listener and bounds != told and bounds[0] is not None:
                listener(*(told := bounds))

        result = within(time_limit, lambda budget: solve(budget, listener and tell), unsolved)
        tell(result.lower, result.upper)
        return result
