"""A user's own teacher as the first witness. It is followed like any other, so a wrong hint can only waste time."""

import logging
from collections.abc import Iterator

from optteach.game.planner import Planner
from optteach.game.recursion import Recursive, unrolled
from optteach.model.lessons import Lesson
from optteach.model.names import Name

MAX_LESSONS = 200_000
SPARE_ROUNDS = 100
"""A hint is dropped once it has shown this many examples more than the class has."""

log = logging.getLogger("optteach")


def note_failure(start: Name) -> None:
    """Say that a hint is of no use."""
    log.warning("The hint was not seen to finish from %r, so the search starts without it.", start)


def hinted_sequence(lesson: Lesson) -> Iterator[int]:
    """The examples of a teacher that does not look at the learner."""
    cls = lesson.tutor.instance.cls
    while lesson.example is not None and len(lesson.shown) < len(cls.examples) + SPARE_ROUNDS:
        yield cls.column(lesson.onward[0][-1])
        lesson = lesson.after(lesson.current)


def hinted_plan(planner: Planner, first: Lesson) -> int | None:
    """The position of the plan that a teacher follows from its first lesson; None if it may not finish."""
    game, most = planner.game, len(planner.nodes) + MAX_LESSONS

    def follow(lesson: Lesson) -> Recursive[int | None]:
        planner.budget.check()
        endless = len(lesson.shown) >= len(game.cls.examples) + SPARE_ROUNDS or len(planner.nodes) > most
        if endless or lesson.example is None:
            return None
        examples, shown, _ = lesson.onward
        onward: dict[Name, int | None] = dict.fromkeys(game.favourites(lesson.current, shown))
        for g in [g for g in onward if g not in game.accepted]:
            known = planner.known(g, shown, float("inf"))
            onward[g] = (yield follow(lesson.after(g))) if known is None else known
            if onward[g] is None:
                return None
        return planner.add(lesson.current, lesson.mask, game.cls.column(examples[-1]), onward)

    return unrolled(follow(first))
