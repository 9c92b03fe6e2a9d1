"""The teaching game by its definition, on plain lists. It shares no code with the solvers."""

from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import NamedTuple


class Plain(NamedTuple):
    rows: tuple
    sigma: tuple
    target: int

    @property
    def examples(self):
        return range(len(self.rows[0]))

    @property
    def everyone(self):
        return frozenset(range(len(self.rows)))

    def keep(self, space, x):
        return frozenset(h for h in space if self.rows[h][x] == self.rows[self.target][x])

    def favourites(self, h, space):
        best = min(self.sigma[h][g] for g in space)
        return sorted(g for g in space if self.sigma[h][g] == best)


def plain(rows, sigma, target):
    return Plain(tuple(map(tuple, rows)), tuple(map(tuple, sigma)), target)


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


def adaptive(game, start, space=None):
    @cache
    def wins(h, space, rounds):
        if h == game.target or not rounds:
            return h == game.target
        after = (game.keep(space, x) for x in game.examples)
        return any(all(wins(g, left, rounds - 1) for g in game.favourites(h, left)) for left in after)

    return next(rounds for rounds in range(99) if wins(start, space or game.everyone, rounds))


def step(game, held, space, x):
    left = game.keep(space, x)
    return frozenset(g for h in held for g in game.favourites(h, left)) - {game.target}, left


def non_adaptive(game, starts, space=None):
    states, rounds = {(frozenset(starts) - {game.target}, space or game.everyone)}, 0
    while all(held for held, _ in states):
        states, rounds = {step(game, *state, x) for state in states for x in game.examples}, rounds + 1
    return rounds


def teaches(game, starts, sequence):
    held, space = frozenset(starts) - {game.target}, game.everyone
    for x in sequence:
        held, space = step(game, held, space, x)
    return not held


def cover(game, rivals):
    sets = (xs for size in range(99) for xs in combinations(game.examples, size))
    return next(
        len(xs) for xs in sets if all(any(game.rows[h][x] != game.rows[game.target][x] for x in xs) for h in rivals)
    )


def solve(equations):
    """`v[s] = constant + mean of v over successors`, by elimination; None if some state never ends."""
    index = {state: i for i, state in enumerate(equations)}
    matrix = []
    for state, (constant, successors, count) in equations.items():
        row = [Fraction(0)] * len(index) + [Fraction(constant)]
        row[index[state]] += 1
        for after in successors:
            row[index[after]] -= Fraction(1, count)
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

    @cache
    def values(space):
        others = sorted(space - {game.target})
        after = {game.keep(space, x) for x in game.examples}
        leave = {}
        for h in others:
            options = ((left, game.favourites(h, left)) for left in after - {space})
            leave[h] = min(1 + Fraction(sum(values(left)[g] for g in moves), len(moves)) for left, moves in options)
        best = {**leave, game.target: 0}
        movers = [h for h in others if repeats and space in after and game.favourites(h, space) != [h]]
        for again in product([False, True], repeat=len(movers)):
            chosen = {h: game.favourites(h, space) for h, repeat in zip(movers, again, strict=True) if repeat}
            equations = {
                h: (
                    1 + Fraction(sum(leave.get(g, 0) for g in moves if g not in chosen), len(moves)),
                    [g for g in moves if g in chosen],
                    len(moves),
                )
                for h, moves in chosen.items()
            }
            for h, value in (solve(equations) or {}).items():
                best[h] = min(best[h], value)
        return best

    return values(game.everyone)[start]


def replies(game, policy, state):
    """Where a policy goes from (node, hypothesis, version space), the target aside; and how many replies there are."""
    index, h, space = state
    node = policy.nodes[index]
    left = game.keep(space, node.show)
    moves = game.favourites(h, left)
    assert all((node.next[g] is None) == (g == game.target) for g in moves)
    return [(node.next[g], g, left) for g in moves if g != game.target], len(moves)


def worst_of(game, policy, start):
    @cache
    def rounds(state):
        return 1 + max(map(rounds, replies(game, policy, state)[0]), default=0)

    return 0 if start == game.target else rounds((policy.starts[start], start, game.everyone))


def expected_of(game, policy, start):
    if start == game.target:
        return 0
    states, equations = [(policy.starts[start], start, game.everyone)], {}
    for state in states:
        if state not in equations:
            equations[state] = (1, *replies(game, policy, state))
            states += equations[state][1]
    return solve(equations)[states[0]]
