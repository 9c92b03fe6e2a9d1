"""Iterative deepening that always has bounds and a witness to show."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from optteach.game.search import Answer, Search
from optteach.model.budget import Stopped


class Bracket(ABC):
    """The bounds on one worst-case cost."""

    def __init__(self, search: Search, lower: int) -> None:
        self.search, self.lower = search, lower
        self.upper: int | None = None

    @abstractmethod
    def ask(self, rounds: int, slices: float) -> Answer | None:
        """Search for a teacher that needs at most this many rounds."""

    @abstractmethod
    def adopt(self, answer: Answer) -> None:
        """Make the teacher that was found the witness, and its cost the upper bound."""

    def settle(self, rounds: int, slices: float) -> bool:
        """Move a bound to this many rounds, if that much work suffices."""
        answer = self.ask(rounds, slices)
        if answer and answer.wins:
            self.adopt(answer)
        elif answer:
            self.lower = answer.rounds + 1
        return answer is not None

    def deepen(self, slices: float) -> None:
        """Raise the lower bound until it is met, or one step takes more work than this."""
        while self.lower != self.upper and self.settle(self.lower, slices):
            pass

    def improve(self, slices: float) -> None:
        """Look for a better witness. With rounds to spare, that is far quicker than a proof."""
        while self.lower != self.upper:
            rounds = self.lower + 4 if self.upper is None else self.upper - 1
            if rounds > self.search.deepest or not self.settle(rounds, slices):
                return


def close(brackets: Sequence[Bracket], most: float = math.inf) -> str | None:
    """Work on all in turn, with doubling effort, until their bounds meet. Returns the reason for stopping before."""
    slices = 2
    try:
        while unsettled := [bracket for bracket in brackets if bracket.lower != bracket.upper]:
            if slices > most:
                return "work limit"
            for bracket in unsettled:
                bracket.deepen(slices)
                bracket.improve(slices if bracket.upper is None else slices / 8)
            slices *= 2
    except Stopped as reason:
        return str(reason)
    return None


def highest(uppers: Iterable[int | None]) -> int | None:
    """The largest of some upper bounds, of which None is the largest."""
    known = list(uppers)
    return None if None in known else max(upper or 0 for upper in known)
