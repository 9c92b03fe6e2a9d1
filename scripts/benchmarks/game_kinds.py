"""Games of the kinds that users construct. Each function takes a number of examples and a seed."""

from collections.abc import Callable

import numpy as np

import optteach as ot


def _sparse_rows(rng: np.random.Generator, examples: int) -> ot.HypothesisClass:
    """The target, all zeros, and 30 to 120 rows of one to three ones."""
    rows = np.zeros((rng.integers(30, 121), examples), int)
    for row in rows[1:]:
        row[rng.choice(examples, rng.integers(1, 4), replace=False)] = 1
    return ot.HypothesisClass(np.unique(rows, axis=0))


def deep(levels: int, last: float, sticky: bool = False) -> Callable[[int, int], ot.Instance]:
    """σ is drawn from so many levels, and this share of the hypotheses likes the target last."""

    def game(examples: int, seed: int) -> ot.Instance:
        rng = np.random.default_rng(seed)
        cls = _sparse_rows(rng, examples)
        sigma = rng.integers(0, levels, (cls.size, cls.size))
        sigma[:, 0] = np.where(rng.random(cls.size) < last, levels, rng.integers(levels // 2, levels, cls.size))
        if sticky:
            np.fill_diagonal(sigma, -1)
        return ot.Instance(cls, sigma, cls.size - 1, 0)

    return game


def dense_sticky(examples: int, seed: int) -> ot.Instance:
    rng = np.random.default_rng(seed)
    cls = ot.HypothesisClass(rng.random((80, examples)) < 0.3)
    sigma = rng.integers(0, 10, (cls.size, cls.size))
    np.fill_diagonal(sigma, -1)
    return ot.Instance(cls, sigma, cls.hypotheses[1], cls.hypotheses[0])


def hamming(cls: ot.HypothesisClass) -> ot.Instance:
    """The pair that is furthest apart."""
    distances = (cls.codes[:, None] != cls.codes).sum(axis=2)
    start, target = np.unravel_index(distances.argmax(), distances.shape)
    return ot.Instance(cls, "hamming", cls.hypotheses[start], cls.hypotheses[target])


def circle(examples: int) -> ot.Instance:
    """Singletons. The learner walks round them, and likes the empty target last."""
    sigma = [[(g - h - 1) % examples for g in range(examples)] + [examples] for h in range(examples + 1)]
    return ot.Instance(np.eye(examples + 1, examples, dtype=int), sigma, 0, examples)


def shop(hours: int) -> ot.Instance:
    """The class of the tutorial."""

    def sigma(current, candidate):
        if current == "closed" or candidate == "closed":
            return 0 if current == "closed" or current[1] - current[0] == 1 else 3
        return (current[0] != candidate[0]) + (current[1] != candidate[1])

    spans = [(opens, closes) for opens in range(hours) for closes in range(opens + 1, hours + 1)]
    cls = ot.HypothesisClass.from_function(
        [*spans, "closed"], range(hours), lambda h, x: h != "closed" and h[0] <= x < h[1]
    )
    return ot.Instance(cls, sigma, (0, hours), "closed")


def powerset(examples: int) -> ot.Instance:
    return ot.load(f"powerset:{examples}").replace(preference="hamming", start="1" * examples, target="0" * examples)
