"""Teaching games played out on plain lists. Hypotheses and examples are indices, and `sigma[i][j]` is σ(j; i)."""

from fractions import Fraction
from functools import cache
from itertools import combinations, count


class Plain:
    def __init__(self, rows, sigma, target):
        self.rows, self.sigma, self.target = rows, sigma, target
        self.examples = range(len(rows[0]))
        self.alive, self.replies, self.wins = cache(self.alive), cache(self.replies), cache(self.wins)

    def alive(self, shown):
        return [h for h, row in enumerate(self.rows) if all(row[x] == self.rows[self.target][x] for x in shown)]

    def replies(self, current, shown):
        best = min(self.sigma[current][h] for h in self.alive(shown))
        return [h for h in self.alive(shown) if self.sigma[current][h] == best]

    def wins(self, current, shown, rounds):
        if current == self.target or not rounds:
            return current == self.target
        return any(
            all(self.wins(h, shown | {x}, rounds - 1) for h in self.replies(current, shown | {x}))
            for x in self.examples
        )

    def adaptive(self, start):
        return next(rounds for rounds in count() if self.wins(start, frozenset(), rounds))

    def non_adaptive(self, starts):
        level = {(frozenset(starts) - {self.target}, frozenset())}
        for rounds in count():
            if any(not held for held, _ in level):
                return rounds
            level = {
                (frozenset(g for h in held for g in self.replies(h, shown | {x})) - {self.target}, shown | {x})
                for held, shown in level
                for x in self.examples
            }
        raise AssertionError

    def smallest_set(self):
        sets = (chosen for size in count() for chosen in combinations(self.examples, size))
        return next(len(chosen) for chosen in sets if self.alive(chosen) == [self.target])

    def costs(self, choose, current, shown=()):
        """The worst and expected cost of `choose(current, shown)` over the whole tree; None if it ever runs out."""
        if current == self.target:
            return 0, Fraction(0)
        example = choose(current, shown)
        if example is None:
            return None
        later = [self.costs(choose, h, (*shown, example)) for h in self.replies(current, (*shown, example))]
        if None in later:
            return None
        return 1 + max(worst for worst, _ in later), 1 + sum(mean for _, mean in later) / len(later)

    def myopic(self, current, shown):
        def liked(h, after):
            return sum(self.sigma[h][g] <= self.sigma[h][self.target] for g in self.alive(after))

        scores = {}
        for x in self.examples:
            after = (*shown, x)
            score = max(0 if h == self.target else liked(h, after) for h in self.replies(current, after))
            if score == 0 or self.alive(after) != self.alive(shown):
                scores[x] = score
        return min(scores, key=scores.get)


def plain(instance):
    """A listed instance as plain lists."""
    cls = instance.cls
    sigma = [instance.preference.ranks(cls, h).tolist() for h in range(cls.size)]
    return Plain(cls.labels.tolist(), sigma, cls.index(instance.target))
