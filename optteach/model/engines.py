"""The engines' names. The command needs them without importing a solver."""

from optteach.model.errors import unknown_name

ENGINES = ("auto", "search", "cp-sat", "ilp")


def check_engine(engine: str) -> None:
    """Refuse a name that is no engine's."""
    if engine not in ENGINES:
        raise unknown_name("engine", engine, ENGINES)
