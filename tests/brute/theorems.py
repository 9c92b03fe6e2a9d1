"""A family of rules at one size, by calling its Python on numbers, and both optima from the definition."""

from functools import cache
from itertools import product
from math import inf


def points(ranges):
    if isinstance(ranges[0], int):
        return list(range(ranges[0], ranges[1] + 1))
    return list(product(*(range(least, greatest + 1) for least, greatest in ranges)))


class Played:
    def __init__(self, family, **sizes):
        self.rules = rules = family()
        vars(rules).update(sizes)
        self.hypotheses = [h for h in points(rules.hypotheses()) if rules.is_hypothesis(h)]
        self.examples = [x for x in points(rules.examples()) if rules.is_example(x)]
        self.allowed = [x for x in self.examples if rules.allowed(x)]
        self.start, self.target = rules.start(), rules.target()
        self.favourites = cache(self.favourites)

    def ends(self, h):
        return h == self.target or self.rules.accept(h)

    def errs(self, h, x):
        return self.rules.label(h, x) != self.rules.label(self.target, x)

    def favourites(self, h, shown):
        fitting = [g for g in self.hypotheses if not any(self.errs(g, x) for x in shown)]
        best = min(self.rules.sigma(h, g) for g in fitting)
        return [g for g in fitting if self.rules.sigma(h, g) == best]

    def adaptive(self):
        """The states that the teacher wins in 0, 1, 2, ... rounds."""
        first = (self.start, frozenset())
        moves, waiting = {}, [first]
        while waiting:
            if (state := waiting.pop()) not in moves:
                h, shown = state
                after = [] if self.ends(h) else [shown | {x} for x in self.allowed]
                moves[state] = [[(g, more) for g in self.favourites(h, more)] for more in after]
                waiting += [reply for replies in moves[state] for reply in replies]
        won, rounds = {state for state in moves if self.ends(state[0])}, 0
        while first not in won:
            more = {state for state in moves if any(won.issuperset(replies) for replies in moves[state])}
            if more <= won:
                return inf
            won, rounds = won | more, rounds + 1
        return rounds

    def non_adaptive(self):
        """Breadth first, over what the learner may hold without having finished."""
        level = {(frozenset([] if self.ends(self.start) else [self.start]), frozenset())}
        seen, rounds = set(level), 0
        while all(held for held, _ in level):
            level = {
                (frozenset(g for h in held for g in self.favourites(h, shown | {x}) if not self.ends(g)), shown | {x})
                for held, shown in level
                for x in self.allowed
            } - seen
            if not level:
                return inf
            seen, rounds = seen | level, rounds + 1
        return rounds

    def optima(self):
        return {"adaptive": self.adaptive(), "non-adaptive": self.non_adaptive()}
