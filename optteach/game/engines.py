"""Which engine answers which question about a game."""

from optteach.model.engines import check_engine
from optteach.model.errors import InputError
from optteach.model.instance import Instance


def uses_covers(instance: Instance, engine: str, question: str) -> bool:
    """Whether the cover engines answer the question: "adaptive", "non-adaptive" or "expected". Refuses a misfit."""
    check_engine(engine)
    if instance.costs is not None:
        raise InputError("costs apply to teaching sets only; in a game every example costs one round")
    if instance.preference.is_global and question != "expected":
        return True
    if engine == "ilp" or (engine == "cp-sat" and question != "non-adaptive"):
        what = "the expected cost" if question == "expected" else f"the {question} teacher of a local learner"
        fitting = "'search' or 'cp-sat'" if question == "non-adaptive" else "'search'"
        raise InputError(f"the engine {engine!r} cannot find {what}; use {fitting}")
    return False
