"""Whatever is proved holds by brute force, on random families with random claims."""

# ruff: noqa: E731, RUF012

from collections import Counter
from itertools import product
from math import inf
from random import Random

import pytest
from brute.theorems import Played

import optteach as ot

RULES = ("policy", "adversary", "landmarks", "sequence")
BOXES = [range(first, first + length) for length in (1, 2, 3) for first in range(4 - length)]


def holds(bound, optima, **sizes):
    value, optimum = bound.at(**sizes), optima[bound.teacher]
    return optimum <= value if bound.relation == "at most" else optimum >= value


def check(family, sizes, tally):
    theorem = ot.prove(family)
    games = {n: Played(family, N=n) for n in sizes}
    optima = {n: game.optima() for n, game in games.items() if game.target in game.hypotheses}
    for bound in theorem.bounds:
        true = all(n in optima and holds(bound, optima[n], N=n) for n in sizes)
        assert true or bound.status != "proved", bound
        tally[bound.rule, "proved" if bound.status == "proved" else "true" if true else "false"] += 1
    if (case := theorem.counterexample) and case.replayed:
        game = Played(family, **case.sizes)
        assert list(case.favourites) == game.favourites(case.hypothesis, frozenset([case.example]))
        assert not game.errs(case.reply, case.example)
        tally["replayed"] += 1


def pick(values, position):
    return next((value for i, value in enumerate(values) if position == i), values[0])


def random_table(rng):
    """Hypothesis h labels example x with bit x of `rows[h]`. The size adds one more hypothesis."""
    rows = rng.sample(range(8), 6)
    labels = [[row >> x & 1 for x in range(3)] for row in rows]
    order = [[rng.randrange(4) + (g == 0) for g in range(6)] for _ in rows]
    barred, accepted = (rng.choice(options) if rng.random() < 0.2 else -1 for options in ([0, 1, 2], [2, 3]))

    class Table(ot.Rules):
        sizes = {"N": 1}
        hypotheses, examples = (lambda self: (0, min(self.N + 3, 5))), (lambda self: (0, 2))
        label, sigma = (lambda self, h, x: pick(pick(labels, h), x)), (lambda self, h, g: pick(pick(order, h), g))
        start, target = (lambda self: 1), (lambda self: 0)
        allowed, accept = (lambda self, x: x != barred), (lambda self, h: h == accepted)

    return Table


class Guesses:
    """Claims from a guess at the learner's replies. Each comes with whether its bound is false.

    A forgetful guess looks at the last example alone. A careful one allows for any earlier examples.
    """

    def __init__(self, game, rng, careful):
        self.game, self.rng, self.careful = game, rng, careful
        self.playing = [h for h in game.hypotheses if not game.ends(h)]

    def replies(self, h, x, possible):
        """Those that are possible after some history, or else after all."""
        game = self.game
        after_x = game.favourites(h, frozenset([x]))
        if not self.careful:
            return after_x
        after_all = game.favourites(h, frozenset([x, *(y for y in game.examples if not game.errs(h, y))]))
        worst = game.rules.sigma(h, after_all[0])
        liked = [g for g in game.hypotheses if not game.errs(g, x) and game.rules.sigma(h, g) <= worst]
        return liked if possible else [g for g in after_x if g in after_all]

    def adaptive(self, possible):
        cost, move = [0 if self.game.ends(h) else 4 for h in range(6)], [0] * 6
        for _, h in product(range(4), self.playing):
            worst = {x: max([0, *(cost[g] for g in self.replies(h, x, possible))]) for x in self.game.allowed}
            move[h] = min(worst, key=worst.get)
            cost[h] = min(4, worst[move[h]] + 1)
        if self.careful and self.rng.random() < 0.4:
            cost[self.rng.choice([1, self.rng.choice(self.playing)])] += -1 if possible else 1
        powers = [self.rng.randint(2**rounds // 2, 2**rounds - 1) for rounds in cost]
        measure = self.rng.choice([{"falling": lambda h: pick(cost, h)}, {"halving": lambda h: pick(powers, h)}])
        return cost, move, measure

    def policy(self):
        cost, move, measure = self.adaptive(possible=True)
        claim = ot.ByPolicy(lambda h: 0 < pick(cost, h) < 4, lambda h: pick(move, h), **measure)
        return claim, cost[1] < 4 and cost[1] < self.game.adaptive()

    def adversary(self):
        cost, _, measure = self.adaptive(possible=False)
        return ot.ByAdversary(lambda h: pick(cost, h) > 0, **measure), cost[1] > self.game.adaptive()

    def landmarks(self):
        refuges = [self.playing] * 3
        for _, cell in product(range(5), range(3)):
            others, refuge = [x for x in self.game.allowed if x != cell], set(refuges[cell])
            refuges[cell] = [h for h in refuge if all(refuge & set(self.replies(h, x, False)) for x in others)]
        sheltered = [box for box in BOXES if all(1 in refuges[x] for x in box)]
        box = max(sheltered or BOXES[:1], key=len)
        claim = ot.ByLandmarks((box[0], box[-1]), lambda h, cell: h in pick(refuges, cell))
        return claim, len(box) > self.game.non_adaptive()

    def sequence(self):
        for box in BOXES:
            held = {1}
            for _, x in product(range(5), box):
                held |= {g for h in held for g in self.replies(h, x, True) if not self.game.ends(g)}
            if all(any(self.game.errs(h, x) for x in box) for h in held):
                break
        claim = ot.BySequence((box[0], box[-1]), lambda h: h in sorted(held))
        return claim, set(box) <= set(self.game.allowed) and len(box) < self.game.non_adaptive()


@pytest.mark.parametrize("rule", RULES)
def test_guessed_claims_are_proved_only_when_they_hold(rule):
    """The forgetful guesses are drawn until one is false, since only the history can then refute it."""
    tally, rng = Counter(), Random(0)
    for careful in [False] * 3 + [True] * 17:
        while True:
            table = random_table(rng)
            claim, is_false = getattr(Guesses(Played(table, N=2), rng, careful), rule)()
            if (rule != "policy" or claim.invariant(1)) if careful else is_false:
                break
        check(type("Claimed", (table,), {"claims": lambda self, claim=claim: [claim]}), [1, 2, 3], tally)
    assert tally[rule, "proved"] >= 3, tally
    assert tally[rule, "false"] >= 3, tally


def random_spans(rng):
    """A shop whose learner, labels and claims are each a little off, now and then."""

    def usually(value, *others):
        return rng.choice(others) if rng.random() < 0.13 else value

    left, right, far, gives_up = usually(1, 0, 2), usually(1, 2), usually(0, 1, -1), usually(1, 0, 2)
    closing, moved, nudge = usually(3, 1, 2), usually(2, 3), usually(0, 1, -1, 2)
    offsets = [usually(0, -1, 1) for _ in range(8)]
    kinds = [usually("halving", "falling") for _ in range(2)]
    longest, shortest, barred, accepted = usually(inf, 3), usually(1, 2), usually(-1, 0, 2), usually(0, 1)

    class Spans(ot.Rules):
        sizes = {"N": usually(1, 2)}
        hypotheses = lambda self: [(0, self.N)] * 2
        is_hypothesis = lambda self, h: h[0] < h[1] or h == (0, 0)
        examples = lambda self: (0, self.N - 1)
        label = lambda self, h, x: h[0] <= x < h[1]
        start, target = (lambda self: (0, self.N)), (lambda self: (0, 0))
        allowed, accept = (lambda self, x: x != barred), (lambda self, h: h == (0, accepted))

        def sigma(self, h, g):
            if g == (0, 0):
                return (0 if h[1] - h[0] <= gives_up else closing), 0
            return left * (h[0] != g[0]) + right * (h[1] != g[1]), far * (abs(h[0] - g[0]) + abs(h[1] - g[1]))

        def claims(self):
            def invariant(h):
                return h[1] - h[0] >= shortest and (longest == inf or h[1] - h[0] <= longest)

            def length(offset):
                return lambda h: h[1] - h[0] + offset

            return [
                ot.ByPolicy(invariant, lambda h: (sum(h) + nudge) // moved, **{kinds[0]: length(offsets[0])}),
                ot.ByAdversary(invariant, **{kinds[1]: length(offsets[1])}),
                ot.ByLandmarks((offsets[2], self.N - 1 + offsets[3]), lambda h, x: h[0] <= x < h[1] + offsets[4]),
                ot.BySequence((offsets[5], self.N - 1 + offsets[6]), invariant),
            ]

    return Spans


def test_claims_about_all_sizes_hold_at_the_small_ones():
    tally = Counter()
    for seed in range(14):
        family = random_spans(Random(seed))
        check(family, range(family.sizes["N"], 6), tally)
    assert all(tally[rule, "proved"] >= 5 and tally[rule, "false"] >= 2 for rule in RULES), tally


def table(rows, order, *claims):
    """Hypothesis 0 is the target, and 1 the start."""

    class Table(ot.Rules):
        hypotheses, examples = (lambda self: (0, len(rows) - 1)), (lambda self: (0, len(rows[0]) - 1))
        start, target = (lambda self: 1), (lambda self: 0)

        def label(self, h, x):
            return int(pick(pick(rows, h), x))

        def sigma(self, h, g):
            return int(pick(pick(order, h), g))

        def claims(self):
            return claims

    return Table


@pytest.mark.parametrize(
    ("family", "optimum", "reason"),
    [
        (  # A learner that forgot would go to and fro between 1 and 2 for ever.
            table(["00", "10", "01"], ["000", "201", "210"], ot.ByAdversary(lambda h: h > 0, falling=lambda h: 5)),
            2,
            "No favourite is safe",
        ),
        (  # The policy counts on the moves 1, 2, 4, but its first example rules out 4, and the learner goes to 3.
            table(
                ["0000", "1000", "0100", "0010", "1001"],
                ["00000", "30133", "33021", "03303", "03330"],
                ot.ByPolicy(lambda h: h in (1, 2, 4), lambda h: h - 1, falling=lambda h: pick([1, 3, 2], h)),
            ),
            3,
            "earlier examples might make it a favourite",
        ),
    ],
)
def test_a_reply_that_the_history_may_have_ruled_out_counts_for_nothing(family, optimum, reason):
    theorem = ot.prove(family)
    assert Played(family).adaptive() == optimum
    assert theorem.status == "refuted"
    assert reason in theorem.counterexample.reason
