"""Following a sequence against every way of breaking ties."""

from collections.abc import Iterable, Iterator
from itertools import islice

from optteach.model.bits import members
from optteach.model.budget import Budget
from optteach.model.game import Game
from optteach.model.names import Name

MAX_GREEDY_MOVES = 200_000


class Replay:
    """A sequence so far. It teaches once nothing is `held`."""

    def __init__(self, game: Game, starts: Iterable[Name], budget: Budget) -> None:
        self.game, self.budget = game, budget
        self.held = [h for h in starts if h not in game.accepted]
        """What the learner may hold while teaching goes on."""
        self.sequence: list[int] = []
        self.replies: list[dict[Name, None]] = []
        """What the learner may move to in each round."""
        self.shown = self.moves = 0

    def show(self, examples: Iterable[int]) -> "Replay":
        """Go on with these examples for as long as teaching may not have ended."""
        for x in examples:
            if not self.held:
                break
            self.sequence.append(x)
            self.shown |= 1 << x
            after: dict[Name, None] = {}
            for h in self.held:
                replies = self.game.favourites(h, self.shown)
                after.update(dict.fromkeys(replies))
                if len(replies) > 1 or replies[0] != h:
                    self.moves += 1
                    self.budget.check()
            self.replies.append(after)
            self.held = [g for g in after if g not in self.game.accepted]
            self.budget.check()
        return self

    def widest(self) -> Iterator[int]:
        """Each time, the allowed example that contradicts the most of what the learner may hold."""
        while self.held and self.moves < MAX_GREEDY_MOVES:
            counts = [0] * len(self.game.cls.examples)
            for h in islice(self.held, 1000):
                for x in members(self.game.errors(h) & self.game.allowed):
                    counts[x] += 1
            if not max(counts):
                return
            yield counts.index(max(counts))
