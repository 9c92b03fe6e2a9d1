"""The teaching game by its definition, on plain lists. It shares no code with the package.

A cost that no teacher can be sure of is `inf`.
"""

from fractions import Fraction
from functools import cache
from itertools import combinations, count, product
from math import inf
from random import Random
from typing import NamedTuple

KINDS = ("classical", "global", "local", "sticky", "version space", "history")


class Seen(frozenset):
    """A version space that remembers the examples shown, for a learner that reads them."""

    def __new__(cls, members, shown):
        space = super().__new__(cls, members)
        space.shown = frozenset(shown)
        return space

    def __eq__(self, other):
        return self.shown == other.shown

    def __ne__(self, other):
        return self.shown != other.shown

    def __hash__(self):
        return hash(self.shown)


class Plain(NamedTuple):
    """Hypotheses and examples are positions."""

    rows: tuple
    sigma: object
    """A matrix, or a function `(h, g, space)`. With `history`, the space has `.shown`."""
    target: int
    allowed: tuple | None = None
    accept: frozenset = frozenset()
    history: bool = False

    @property
    def examples(self):
        return range(len(self.rows[0])) if self.allowed is None else self.allowed

    @property
    def accepted(self):
        return self.accept | {self.target}

    @property
    def everyone(self):
        return self.space_after(())

    def space_after(self, shown):
        own = self.rows[self.target]
        members = (h for h, row in enumerate(self.rows) if all(row[x] == own[x] for x in shown))
        return Seen(members, shown) if self.history else frozenset(members)

    def keep(self, space, x):
        members = (h for h in space if self.rows[h][x] == self.rows[self.target][x])
        return Seen(members, space.shown | {x}) if self.history else frozenset(members)

    def favourites(self, h, space):
        values = {g: self.sigma(h, g, space) if callable(self.sigma) else self.sigma[h][g] for g in space}
        best = min(values.values())
        return sorted(g for g in space if values[g] == best)


def plain(rows, sigma, target, allowed=None, accept=(), history=False):
    sigma = sigma if callable(sigma) else tuple(map(tuple, sigma))
    allowed = None if allowed is None else tuple(allowed)
    return Plain(tuple(map(tuple, rows)), sigma, target, allowed, frozenset(accept), history)


def random_game(rng, most_rows=9, most_examples=6):
    """Sparse rows and a disliked target make long games; a free diagonal lets the learner leave what still fits."""
    examples, labels, density = rng.randint(1, most_examples), rng.choice([2, 2, 3]), rng.choice([0.2, 0.35, 0.6])
    drawn = [
        tuple(rng.randrange(1, labels) if rng.random() < density else 0 for _ in range(examples))
        for _ in range(rng.randint(1, 2 * most_rows))
    ]
    rows = list(dict.fromkeys([(0,) * examples, *drawn]))[:most_rows]
    levels, stays, dislike = rng.choice([1, 2, 3, 6]), rng.random() < 0.5, rng.choice([0, 1, 3])
    sigma = [
        [-1 if stays and g == h else rng.randint(0, levels) + dislike * (g == 0) for g in range(len(rows))]
        for h in range(len(rows))
    ]
    return plain(rows, sigma, 0)


def forking_game(rng, most_rows=22, most_examples=7):
    """The learner sheds errors a few at a time, with many ties: here seeing its hypothesis often helps."""
    examples = rng.randint(4, most_examples)
    drawn = [tuple(int(rng.random() < rng.choice([0.2, 0.5])) for _ in range(examples)) for _ in range(most_rows)]
    rows = list(dict.fromkeys([(0,) * examples, *drawn]))[:most_rows]
    leaves = rng.choice([0, 0, 0.3])

    def sigma(h, g):
        if h == g:
            return 3 * (rng.random() < leaves) - 1
        gained = sum(a < b for a, b in zip(h, g, strict=True))
        return (sum(h) > 1) * 9 if not any(g) else 1 + min(gained, 2) * rng.randint(0, 2)

    return plain(rows, [[sigma(h, g) for g in rows] for h in rows], 0)


def any_game(rng, most_rows, most_examples=6):
    return rng.choice([random_game, forking_game])(rng, most_rows, most_examples)


def deep_game(rng, rows=14, examples=10):
    """Rows of one to three ones, and a learner that mostly likes the target last: nearly every example is needed."""
    ones = [rng.sample(range(examples), rng.randint(1, 3)) for _ in range(rows)]
    table = list(dict.fromkeys(tuple(int(x in own) for x in range(examples)) for own in [(), *ones]))
    levels = rng.choice([1, 3, 99])
    sigma = [[99 * (rng.random() < 0.85) + 1] + [rng.randint(0, levels) for _ in table[1:]] for _ in table]
    return plain(table, sigma, 0)


def of_kind(game, kind, rng):
    """A game with a matrix, with its learner made one of `KINDS`."""
    matrix, salt, size = game.sigma, rng.random(), len(game.rows)

    @cache
    def moody(h, g, space):
        """The matrix, but now and then a whim that depends on all that the learner sees."""
        seen = sorted(space.shown if kind == "history" else space)
        return matrix[h][g] + Random(f"{salt} {h} {g} {seen}").choice([0, 0, -2, 2])

    sigma = {
        "classical": ((0,) * size,) * size,
        "global": (matrix[-1],) * size,
        "local": matrix,
        "sticky": tuple(tuple(-2 if g == h else row[g] for g in range(size)) for h, row in enumerate(matrix)),
    }.get(kind, moody)
    return game._replace(sigma=sigma, history=kind == "history")


def widened(game, rng, limit, accept):
    """The game with only some examples allowed, with further hypotheses accepted, or with both."""
    allowed = tuple(x for x in game.examples if rng.random() < 0.8) if limit else None
    others = rng.sample(range(len(game.rows)), min(len(game.rows), rng.randint(1, 2))) if accept else ()
    return game._replace(allowed=allowed, accept=frozenset(others))


def adaptive(game, start, space=None):
    """In each version space, from the smallest up, improve the values by repeats for as long as that helps."""

    @cache
    def values(space):
        after = {game.keep(space, x) for x in game.examples}
        best = {h: 0 if h in game.accepted else inf for h in space}
        while True:
            before = dict(best)
            for h, left in product(space - game.accepted, after):
                known = best if left == space else values(left)
                best[h] = min(best[h], 1 + max(known[g] for g in game.favourites(h, left)))
            if best == before:
                return best

    return values(space or game.everyone)[start]


def step(game, held, space, x):
    left = game.keep(space, x)
    return frozenset(g for h in held for g in game.favourites(h, left)) - game.accepted, left


def non_adaptive(game, starts, space=None):
    states, seen = {(frozenset(starts) - game.accepted, space or game.everyone)}, set()
    for rounds in count():
        if not all(held for held, _ in states):
            return rounds
        seen |= states
        if not (states := {step(game, *state, x) for state in states for x in game.examples} - seen):
            return inf
    raise AssertionError


def teaches(game, starts, sequence):
    held, space = frozenset(starts) - game.accepted, game.everyone
    for x in sequence:
        held, space = step(game, held, space, x)
    return not held and set(sequence) <= set(game.examples)


def cover(game, rivals):
    own = game.rows[game.target]
    sets = (xs for size in range(len(own) + 1) for xs in combinations(game.examples, size))
    return next((len(xs) for xs in sets if all(any(game.rows[h][x] != own[x] for x in xs) for h in rivals)), inf)


def solve(equations):
    """`v[s] = constant + mean of v over successors`, by elimination; None if some state never ends."""
    index = {state: i for i, state in enumerate(equations)}
    matrix = []
    for state, (constant, successors, replies) in equations.items():
        row = [Fraction(0)] * len(index) + [Fraction(constant)]
        row[index[state]] += 1
        for after in successors:
            row[index[after]] -= Fraction(1, replies)
        matrix.append(row)
    for i in range(len(matrix)):
        pivot = next((k for k in range(i, len(matrix)) if matrix[k][i]), None)
        if pivot is None:
            return None
        matrix[i], matrix[pivot] = matrix[pivot], matrix[i]
        matrix[i] = [value / matrix[i][i] for value in matrix[i]]
        for k, row in enumerate(matrix):
            if k != i and row[i]:
                matrix[k] = [a - row[i] * b for a, b in zip(row, matrix[i], strict=True)]
    return {state: matrix[i][-1] for state, i in index.items()}


def expected(game, start, repeats=True):
    """In each version space, try every choice of which hypotheses get a repeated example."""

    def cost(values, replies):
        return inf if inf in values else 1 + Fraction(sum(values), replies)

    @cache
    def values(space):
        others = sorted(space - game.accepted)
        after = {game.keep(space, x) for x in game.examples}
        leave = dict.fromkeys(space & game.accepted, 0)
        for h in others:
            options = ((left, game.favourites(h, left)) for left in after - {space})
            costs = (cost([values(left)[g] for g in moves], len(moves)) for left, moves in options)
            leave[h] = min(costs, default=inf)
        best = dict(leave)
        movers = [h for h in others if repeats and space in after and game.favourites(h, space) != [h]]
        for again in product([False, True], repeat=len(movers)):
            chosen = {h: game.favourites(h, space) for h, repeat in zip(movers, again, strict=True) if repeat}
            equations = {
                h: (
                    cost([leave[g] for g in moves if g not in chosen], len(moves)),
                    [g for g in moves if g in chosen],
                    len(moves),
                )
                for h, moves in chosen.items()
            }
            if all(constant != inf for constant, _, _ in equations.values()):
                for h, value in (solve(equations) or {}).items():
                    best[h] = min(best[h], value)
        return best

    return values(game.everyone)[start]


def replies(game, policy, state):
    """Where a policy goes from (node, hypothesis, version space), the accepted aside; and the number of replies."""
    index, h, space = state
    node = policy.nodes[index]
    left = game.keep(space, node.show)
    moves = game.favourites(h, left)
    assert node.show in game.examples
    assert all((node.next[g] is None) == (g in game.accepted) for g in moves)
    return [(node.next[g], g, left) for g in moves if g not in game.accepted], len(moves)


def worst_of(game, policy, start):
    @cache
    def rounds(state):
        return 1 + max(map(rounds, replies(game, policy, state)[0]), default=0)

    return 0 if start in game.accepted else rounds((policy.starts[start], start, game.everyone))


def expected_of(game, policy, start):
    if start in game.accepted:
        return 0
    states, equations = [(policy.starts[start], start, game.everyone)], {}
    for state in states:
        if state not in equations:
            equations[state] = (1, *replies(game, policy, state))
            states += equations[state][1]
    return solve(equations)[states[0]]
