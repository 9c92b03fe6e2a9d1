"""The search for a panel: solve for the pairs met so far, and add pairs that the answer fails to separate.

Fewer pairs need no more examples, so each optimum is a lower bound, and one that fails no pair is the best panel.
An answer that fails is also completed greedily, which gives a true panel and so an upper bound.
"""

from contextlib import suppress
from itertools import count

import numpy as np

from optteach.cover.problem import Columns, Cover, Integers, Words
from optteach.model.bits import mask_of, to_words
from optteach.model.budget import Budget, Stopped, paced
from optteach.panels.demands import Demands, closest, sizes_of
from optteach.panels.pairs import Pairs

NEW_PAIRS = 300
"""How many of the closest failed pairs are added at a time."""
SAMPLE = 20_000
"""How many failed pairs are enough to choose them from."""
MAX_SHORT = 100_000


class PanelSearch:
    """Bounds on the least weight of a panel. `costs` is a cover without rows; `names` counts each row's names."""

    def __init__(self, pairs: Pairs, names: Integers, costs: Cover, required: Columns) -> None:
        self._pairs, self._names, self._costs = pairs, names, costs
        self.met = np.empty((0, 2), np.int64)
        self._demands = Demands(costs, np.empty(0, np.int64), required)
        self.best = pairs.allowed
        """All that is allowed separates each pair as often as anything can."""
        self.lower, self.upper = costs.weight(required), costs.weight(self.best)
        self.short: Integers | None = None
        """The first short pairs, once a panel has been checked against all pairs."""
        self.short_count = 0

    def run(self, budget: Budget, engine: str) -> None:
        """Work until the bounds meet or the budget ends."""
        with suppress(Stopped):
            if len(self._names) ** 2 > SAMPLE:  # or else the first sample has these pairs too
                pairs, separators = self._pairs.around_the_centre()
                few = np.isin(sizes_of(separators), (1, 2, 3))
                self._add(pairs[few], separators[few], 10 * NEW_PAIRS)
            self._complete(self._demands.completed(self._demands.required))
        with suppress(Stopped):
            while self.lower < self.upper:
                self.lower, answer = self._demands.solve(self.best, self.lower, budget, engine)
                if self._costs.weight(answer) >= self.upper:
                    break
                self._complete(answer)
                budget.check()
        if self.lower < self.upper:
            # Counting may not close the gap, since a certificate is made from the pairs that were met.
            weights = self._costs.each_weight()
            cheapest = sorted(map(weights.__getitem__, self._pairs.allowed))[: self._pairs.counting_bound()]
            self.lower = max(self.lower, min(sum(cheapest), self.upper - 1))

    def _complete(self, panel: Columns) -> None:
        """Add to these examples what they lack, and drop what no pair met needs, while that may beat the best."""
        for _ in paced(count()):
            if self.short is not None and (self._costs.weight(panel), len(panel)) >= (self.upper, len(self.best)):
                return
            if self._meet_failed(panel):
                panel = self._demands.completed(panel)
            else:
                self.best, self.upper = panel, self._costs.weight(panel)
                panel = self._demands.irredundant(panel)

    def _meet_failed(self, panel: Columns) -> bool:
        """Add the closest of some pairs that the panel fails, and say whether there are any."""
        rows = len(self._names)
        glance = max(4, SAMPLE // rows)
        return (glance < rows and self._meet(panel, glance)) or self._meet(panel, rows)

    def _meet(self, panel: Columns, for_each_row: int) -> bool:
        chosen, times = to_words(mask_of(panel), self._costs.rows.shape[1]), self._pairs.times
        failed, separating, short, short_count = [], [], [], 0
        for pairs, separators in self._pairs.suspects(panel, for_each_row):
            available = sizes_of(separators)
            fails = sizes_of(separators & chosen) < np.minimum(available, times)
            failed.append(pairs[fails])
            separating.append(separators[fails])
            if sum(map(len, failed)) >= SAMPLE:
                break
            if self.short is None:
                too_close = pairs[available < times]
                short += [too_close] if short_count < MAX_SHORT else []
                short_count += int(self._names[too_close].prod(axis=1).sum())
        if any(map(len, failed)):
            self._add(np.concatenate(failed), np.concatenate(separating), NEW_PAIRS)
            return True
        # No panel separates a short pair often enough, so the suspects of any panel include them all.
        if self.short is None and for_each_row >= len(self._names):
            self.short, self.short_count = np.concatenate(short), short_count
        return False

    def _add(self, pairs: Integers, separators: Words, most: int) -> None:
        kept = closest(separators, most)
        self.met = np.concatenate([self.met, pairs[kept]])
        self._demands = self._demands.with_rows(separators[kept], self._pairs.times)
