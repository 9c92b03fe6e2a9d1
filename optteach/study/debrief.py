"""What the last page tells a participant about the teachers. It goes by what happened, not by what was planned."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from optteach.study.adaptive import ADAPTIVE
from optteach.study.store import Round, Task
from optteach.study.tasks import Rules

_METHODS = {
    "random": "Showed cells at random.",
    "classical": "Set out to rule out every other answer, whatever you guessed.",
    "2r-non-adaptive": "Planned {which} from your first guess.",
    ADAPTIVE: "Chose each clue from your latest guess.",
}
_BEATING_THE_PLAN = (
    "Watching pays when a learner changes as little as it can. A bold edit, a lucky guess or remembering the shape "
    "from the first game can make up for it."
)


class Experience(NamedTuple):
    """How a teaching task went."""

    teacher: str
    found: bool
    clues: int
    fillers: int
    idle: int
    """The clues that the guess fitted already."""

    @classmethod
    def of(cls, rules: Rules, task: Task, rounds: Sequence[Round]) -> Self:
        """From a task that has ended, and its rounds."""
        idle = sum(not rules.violated(round.held, task.target, round.shown.split()) for round in rounds)
        return cls(str(task.teacher), task.outcome == "target", len(rounds), sum(r.filler for r in rounds), idle)

    def method(self) -> str:
        """Where the clues came from."""
        if not self.fillers:
            return _METHODS[self.teacher].format(which="all clues")
        planned = _METHODS[self.teacher].format(which=_clues(self.clues - self.fillers))
        return f"{planned} When the plan ran out, {_clues(self.fillers)} followed at random."


def compare(games: Sequence[Experience]) -> str:
    """The demo's two games side by side, whichever way they came out."""
    planned, watched = sorted(games, key=lambda game: game.teacher == ADAPTIVE)
    facts = (
        f"Both games were one puzzle, turned by a quarter. With the teacher that watched your guesses, "
        f"{_end(watched)}. With the one that planned ahead, {_end(planned)}."
    )
    if not (watched.found or planned.found):
        return f"{facts} Both games ran out of clues, so they cannot be compared."
    if watched.found and (not planned.found or watched.clues < planned.clues):
        wasted = f" Your guess already fitted {planned.idle} of its clues." * bool(planned.idle)
        return f"{facts} Watching won: the other teacher could not see which mistakes you had left.{wasted}"
    tie = watched.found and watched.clues == planned.clues
    return f"{facts} {'That is a tie' if tie else 'This time the plan won'}. {_BEATING_THE_PLAN}"


def _end(game: Experience) -> str:
    return f"you {'found the shape with' if game.found else 'did not find the shape in'} {_clues(game.clues)}"


def _clues(number: int) -> str:
    return f"{number} clue{'s' * (number != 1)}"
