"""Teachers played out on the suite's brute-force game. Hypotheses and examples are positions."""

from fractions import Fraction

from brute import game as brute


def plain(instance):
    """A listed instance with a ranked learner as a brute-force game."""
    cls = instance.cls
    sigma = [instance.preference.ranks(cls, h).tolist() for h in range(cls.size)]
    allowed = [x for x in range(len(cls.examples)) if instance.allowed_mask() >> x & 1]
    return brute.plain(cls.labels.tolist(), sigma, cls.index(instance.target), allowed, map(cls.index, instance.accept))


def replies(game, current, shown):
    return game.favourites(current, game.space_after(shown))


def smallest_set(game):
    return brute.cover(game, game.everyone - game.accepted)


def costs(game, choose, current, shown=()):
    """The worst and expected cost of `choose(current, shown)` over the whole tree; None if it ever runs out."""
    if current in game.accepted:
        return 0, Fraction(0)
    example = choose(current, shown)
    if example not in game.examples:
        return None
    later = [costs(game, choose, h, (*shown, example)) for h in replies(game, current, (*shown, example))]
    if None in later:
        return None
    return 1 + max(worst for worst, _ in later), 1 + sum(mean for _, mean in later) / len(later)


def myopic(game, current, shown):
    def score(h, after):
        if h in game.accepted:
            return 0
        left = game.space_after(after) - game.accepted
        return 1 + sum(callable(game.sigma) or game.sigma[h][g] <= game.sigma[h][game.target] for g in left)

    def key(x):
        after = (*shown, x)
        worst = max(score(h, after) for h in replies(game, current, after))
        idle = worst > 0 and len(game.space_after(after)) == len(game.space_after(shown))
        return idle, idle and x in shown, worst

    return min(game.examples, key=key, default=None)
