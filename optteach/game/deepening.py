"""Iterative deepening that always has bounds and a witness to show."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from optteach.game.beam import Beam
from optteach.game.endgame import Endgame
from optteach.game.kernels import NEVER, Answer
from optteach.game.replay import Replay
from optteach.game.search import Search
from optteach.model.budget import Stopped
from optteach.model.display import OnBounds
from optteach.model.hypotheses import HypothesisClass
from optteach.model.names import Name

SHORTCUTS_FROM = 4
"""The effort after which bounds are sought outside the search. Most games have ended by then."""


class Bracket(ABC):
    """The bounds on one worst-case cost. A `lower` of `NEVER` says that no teacher is sure to finish."""

    def __init__(self, search: Search, endgame: Endgame, starts: Iterable[Name]) -> None:
        self.search, self.endgame = search, endgame
        self.starts = [h for h in starts if h not in search.game.accepted]
        self.lower = int(bool(self.starts))
        self.upper = None if self.starts else 0
        self.moved: Callable[[], None] = lambda: None
        self._beam = Beam(search, self.starts)

    @abstractmethod
    def ask(self, rounds: int, slices: float) -> Answer | None:
        """Search for a teacher that needs at most this many rounds."""

    @abstractmethod
    def adopt(self, answer: Answer) -> None:
        """Make the teacher that was found the witness, and its cost the upper bound."""

    @abstractmethod
    def keep(self, replay: Replay) -> None:
        """Make a sequence that teaches the witness."""

    @property
    def closed(self) -> bool:
        assert self.upper is None or self.lower <= self.upper, "the bounds contradict each other"
        return self.lower == self.upper or self.lower >= NEVER

    def replay(self, examples: Iterable[int] = ()) -> Replay:
        """These examples, shown from the starts."""
        return Replay(self.search.game, self.starts, self.search.budget).show(examples)

    def offer(self, replay: Replay) -> None:
        """Keep a sequence if it teaches, and beats the best teacher so far."""
        if not replay.held and (self.upper is None or len(replay.sequence) < self.upper):
            self.keep(replay)
            self.upper = len(replay.sequence)
            self.moved()

    def prove(self, lower: int) -> None:
        """Record a lower bound."""
        self.lower = min(max(self.lower, lower), NEVER)
        self.moved()

    def settle(self, rounds: int, slices: float) -> bool:
        """Move a bound to this many rounds, if that much work suffices."""
        answer = self.ask(rounds, slices)
        if answer and answer.wins:
            self.adopt(answer)
            self.moved()
        elif answer:
            self.prove(answer.rounds + 1)
        return answer is not None

    def deepen(self, slices: float) -> None:
        """Raise the lower bound until it is met, or this much work is spent."""
        enough = self.search.spent + slices
        while not self.closed and self.search.spent < enough and self.settle(self.lower, slices):
            pass

    def improve(self, slices: float) -> None:
        """Look for a better witness. With rounds to spare, that is far quicker than a proof."""
        while not self.closed and self.settle(self.lower + 4 if self.upper is None else self.upper - 1, slices):
            if self.upper is None:
                return

    def take_shortcuts(self, slices: float) -> None:
        """Bounds that need no search of the game tree: from covers, and from a beam of sequences."""
        game, budget = self.search.game, self.search.budget
        if isinstance(game.cls, HypothesisClass):
            self.prove(self.endgame.lower(self.starts, budget, slices))
            examples = self.endgame.teaching_set(budget, slices / 8) if not self.closed else ()
            cheap = len(examples) <= self.lower or slices >= game.cls.size * len(examples) / 100
            if examples and cheap and (self.upper is None or len(examples) < self.upper):
                self.offer(self.replay(examples))
            if not self.closed and slices >= 4 * SHORTCUTS_FROM and game.learner.ranked:
                self.offer(
                    self.replay(self.endgame.short_sequence(self.starts, self.upper or NEVER, budget, slices / 4))
                )
        if not self.closed and (examples := self._beam.shorter_than(self.upper, slices / 4)):
            self.offer(self.replay(examples))


def close(brackets: Sequence[Bracket], on_bounds: OnBounds | None = None, most: float = math.inf) -> str | None:
    """Work on all in turn, with doubling effort, until their bounds meet. Returns the reason for stopping before."""
    slices = 2
    if on_bounds:

        def tell() -> None:
            if (lower := max(bracket.lower for bracket in brackets)) < NEVER:
                on_bounds(lower, highest(bracket.upper for bracket in brackets))

        tell()
        for bracket in brackets:
            bracket.moved = tell
    try:
        while unsettled := [bracket for bracket in brackets if not bracket.closed]:
            if slices > most:
                return "work limit"
            for bracket in unsettled:
                bracket.deepen(slices)
                if slices >= SHORTCUTS_FROM and not bracket.closed:
                    bracket.take_shortcuts(slices)
                bracket.improve(slices / (2 if bracket.upper is None else 8))
                if bracket.lower >= NEVER:  # the worst start counts
                    return None
            slices *= 2
    except Stopped as reason:
        return str(reason)
    return None


def highest(uppers: Iterable[int | None]) -> int | None:
    """The largest of some upper bounds, of which None is the largest."""
    known = list(uppers)
    return None if None in known else max(upper or 0 for upper in known)
