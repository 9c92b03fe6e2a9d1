"""Short sequences by beam search. It proves nothing: whatever it finds is replayed.

A sequence grows by one example a step, and only the most promising few of each length are kept. For a sticky learner
the steps are those that postponement leaves (see `minimax`): an example that contradicts something held goes at the
end, and one that contradicts a reply to the last example goes just before that. Each step then shows its effect.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from heapq import nsmallest
from typing import NamedTuple

import numpy as np

from optteach.game.moves import rank_matrix
from optteach.game.search import Search
from optteach.game.states.graph import MAX_BOUNDED
from optteach.model.bits import members
from optteach.model.names import Name

STEPS_PER_SLICE = 1000
"""A step is a remembered answer of the learner, or a reply in one. A new answer counts for ten."""
MOST_BRANCHES = 24
CROWD_WEIGHTS = (1.0, 0.5, 2.0)


class Prefix(NamedTuple):
    """The beginning of a sequence, with what the learner may hold before its last example and after it."""

    examples: tuple[int, ...]
    shown: int
    before: frozenset[Name]
    held: frozenset[Name]


class Beam:
    """Ever wider beams from some starts. One that runs out of work goes on at the next call."""

    def __init__(self, search: Search, starts: Sequence[Name]) -> None:
        self.search, self.game, self.starts = search, search.game, starts
        self.steps = 0.0
        self.below = math.inf

    def shorter_than(self, rounds: int | None, slices: float) -> Sequence[int]:
        """The shortest sequence below a number of rounds that this much work finds; empty if there is none."""
        self.below = rounds or 4 * self.search.examples
        self.steps += slices * STEPS_PER_SLICE
        best: Sequence[int] = ()
        while self.steps > 0:
            self.search.budget.check()
            if (found := next(self._runs, None)) is None:
                break
            if found:
                best, self.below = found, len(found)
        return best

    @cached_property
    def _runs(self) -> Iterator[Sequence[int]]:
        """Yields after each new prefix: a whole sequence, or nothing."""
        return (found for power in range(12) for crowd in CROWD_WEIGHTS for found in self._run(4**power, crowd))

    def _run(self, width: int, crowd: float) -> Iterator[Sequence[int]]:
        replies = cache(self._replies)
        layer = [Prefix((), 0, frozenset(), frozenset(self.starts))]
        while layer and len(layer[0].examples) + 1 < self.below:
            scored: dict[tuple[int, frozenset[Name]], tuple[float, Prefix]] = {}
            for prefix in layer:
                for examples, shown, before in self._steps(prefix):
                    held = frozenset().union(*[replies(h, shown) for h in before])
                    self.steps -= 3 + len(before) + len(held)
                    yield () if held or len(examples) >= self.below else examples
                    if not held:
                        return
                    score = max(map(self._distance, held)) + crowd * len(held) ** 0.75
                    scored[shown, held] = score, Prefix(examples, shown, before, held)
            layer = [prefix for _, prefix in nsmallest(width, scored.values(), key=lambda entry: entry[0])]
        self.steps -= STEPS_PER_SLICE
        yield ()

    def _steps(self, prefix: Prefix) -> Iterator[tuple[tuple[int, ...], int, frozenset[Name]]]:
        """The examples, the mask and what is held before the last example, for each way to go on."""
        examples, shown, before, held = prefix
        game, spared = self.game, self.game.allowed if self.search.sticky and examples else 0
        for h in before:
            spared &= ~game.errors(h)
        counts = Counter(x for h in held for x in members(game.errors(h) & game.allowed))
        self.steps -= counts.total() / 4
        useful = sorted(counts, key=lambda x: (-counts[x], x))
        if not self.search.sticky:
            useful += [x for x in members(game.allowed & ~shown) if x not in counts] + list(examples[-1:])
        for x in useful[:MOST_BRANCHES]:
            yield (*examples, x), shown | 1 << x, held
            if spared >> x & 1:
                yield (*examples[:-1], x, examples[-1]), shown | 1 << x, before

    def _replies(self, h: Name, shown: int) -> frozenset[Name]:
        if self.search.sticky and not self.game.errors(h) & shown:
            return frozenset([h])
        replies = self.game.favourites(h, shown)
        self.steps -= 10 + len(replies)
        return frozenset(replies) - self.game.accepted

    @cached_property
    def _distance(self) -> Callable[[Name], float]:
        """A guess at the rounds left: the cheapest path, if a move costs more the less it is liked."""
        game = self.game
        if not game.learner.ranked or game.cls.size > MAX_BOUNDED:
            return lambda h: math.log2(1 + game.errors(h).bit_count())
        ranks = rank_matrix(game, self.search.budget)
        preferred = np.array([np.searchsorted(np.sort(row), row) for row in ranks])
        costs, distances = 1 + np.log2(np.maximum(1, preferred)), np.where(game.accepted_flags, 0.0, np.inf)
        while ((nearer := np.minimum(distances, (costs + distances).min(axis=1))) < distances).any():
            distances = nearer
        return dict(zip(game.cls.listed().hypotheses, distances.tolist(), strict=True)).__getitem__
