"""The brute force's games as instances of the package."""

from itertools import product
from random import Random

from brute import game as brute

import optteach as ot
from optteach.model.bits import members

COMBINATIONS = list(product(brute.KINDS, (False, True), (False, True)))
"""Each kind of learner; whether only some examples are allowed; whether further hypotheses are accepted."""


class Unlisted(ot.HypothesisSpace):
    def __init__(self, rows):
        self.rows, self.examples, self.size = rows, tuple(range(len(rows[0]))), len(rows)

    def row(self, hypothesis):
        return self.rows[hypothesis]


class OwnLearner(ot.Learner):
    """Declares nothing."""

    def __init__(self, plain):
        self.plain = plain

    def favourites(self, game, current, shown):
        return self.plain.favourites(current, self.plain.space_after(list(members(shown))))


class OwnStableLearner(OwnLearner):
    stable = True


def instance_of(game, kind="local", start=None):
    """The game as a user would write it."""
    if kind in ("local", "sticky"):
        preference = [list(row) for row in game.sigma]
    elif kind == "global":
        preference = list(game.sigma[0])
    else:
        preference = {"classical": None, "version space": game.sigma, "history": OwnLearner(game)}[kind]
    return ot.Instance(game.rows, preference, start, game.target, allowed=game.allowed, accept=sorted(game.accept))


def unlisted(game, instance):
    """The same game on a class that cannot be listed, with a learner written by the user."""
    learner = OwnLearner(game) if callable(game.sigma) else OwnStableLearner(game)
    return instance.replace(cls=Unlisted(game.rows), preference=learner)


def games(seed, count, kind="local", limit=False, accept=False, most_rows=9, most_examples=6):
    """Pairs of a brute-force game and its instance, with one start or several."""
    rng = Random(f"{seed} {kind} {limit} {accept}")
    for _ in range(count):
        game = brute.widened(
            brute.of_kind(brute.any_game(rng, most_rows, most_examples), kind, rng), rng, limit, accept
        )
        starts = rng.sample(range(len(game.rows)), min(len(game.rows), rng.choice([1, 1, 2, 9])))
        yield game, instance_of(game, kind, starts)
