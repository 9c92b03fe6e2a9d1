"""The classes of the literature on teaching, as tables."""

from collections.abc import Iterable
from itertools import combinations_with_replacement, permutations, product

import numpy as np
from numpy.typing import NDArray

from optteach.model.budget import paced
from optteach.model.game import Ranks
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.instance import Instance
from optteach.model.learners import RankedLearner
from optteach.model.names import Name

BLOCK = 1 << 20
"""How many random labels are drawn between two looks at the clock."""


class NearestThreshold(RankedLearner):
    """Moves its threshold as little as it can: σ = |θ' − θ|."""

    name = "threshold"

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        return np.abs(np.arange(cls.size, dtype=np.int64) - current)


def threshold(n: int) -> Instance:
    """Examples and hypotheses 1..n, with h(x) = 1 from x = θ up. The target is the middle one; the start is hidden."""
    points = np.arange(1, n + 1)
    cls = _binary(points >= points[:, None], points.tolist(), points.tolist())
    return Instance(cls, NearestThreshold(), target=(n + 1) // 2, hide_start=True)


def powerset(n: int) -> HypothesisClass:
    """All subsets of n points, each named by its labels."""
    return _from_bit_strings(_words("01", n))


def singletons(n: int) -> HypothesisClass:
    """The one-point subsets of 1..n and the empty set, which needs every example."""
    points = range(1, n + 1)
    return _binary(np.eye(n + 1, n, dtype=bool), [*points, "empty"], points)


def monomials(n: int) -> HypothesisClass:
    """Satisfiable conjunctions of literals. `1x0` wants the first variable true and the third false."""
    return _conjunctions("x01", n)


def monotone_monomials(n: int) -> HypothesisClass:
    """Conjunctions of variables, none negated."""
    return _conjunctions("x1", n)


def warmuth() -> HypothesisClass:
    """Warmuth's class, whose recursive teaching dimension exceeds its VC dimension."""
    return _rotations("11000", "11010")


def chen_cheng_tang() -> HypothesisClass:
    """The class of Chen, Cheng and Tang (2016): 100 hypotheses on 12 examples."""
    return _rotations(
        *("000001010101", "000001110101", "000011010101", "000101110101", "000111010101"),
        *("001101010101", "001101110101", "010101110111", "011101110111"),
    )


def intervals(n: int) -> HypothesisClass:
    """The non-empty intervals of 1..n, named `first-last`."""
    ends, inside = _spans(n)
    return _binary(inside, [f"{first + 1}-{last + 1}" for first, last in ends], range(1, n + 1))


def rectangles(rows: int, cols: int) -> HypothesisClass:
    """One non-empty rectangle on a grid, named as in 2-Rec: `top,left-bottom,right`."""
    (heights, in_rows), (widths, in_cols) = _spans(rows), _spans(cols)
    names = [f"{top},{left}-{bottom},{right}" for top, bottom in heights for left, right in widths]
    return _binary(np.kron(in_rows, in_cols), names, [f"{r},{c}" for r in range(rows) for c in range(cols)])


def halfspaces(n: int) -> HypothesisClass:
    """The threshold functions of n bits, each named by its truth table.

    Up to n = 5, whole weights from -n to n give them all. Each is one with sorted weights from 0 up, after its
    inputs are permuted and negated.
    """
    inputs = _words("01", n)
    points = _where("1", inputs)
    sums = np.array(list(combinations_with_replacement(range(n + 1), n))) @ points.T
    sorted_ones = np.unique((sums[:, None] >= np.arange(n * n + 2)[:, None]).reshape(-1, 2**n), axis=0)
    places, positions = 1 << np.arange(2**n)[::-1], np.arange(2**n)
    tables = [
        sorted_ones[:, (points @ (1 << np.array(order))) ^ positions[:, None]] @ places
        for order in paced(permutations(range(n)))
    ]
    words = [f"{table:0{2**n}b}" for table in np.unique(tables).tolist()]
    return _binary(_where("1", words), words, inputs)


def random_class(hypotheses: int, examples: int, density: float = 0.5, seed: int = 0) -> HypothesisClass:
    """Independent labels, each 1 with probability `density`. Rows that come out equal are twins."""
    rng, flags = np.random.default_rng(seed), np.empty(hypotheses * examples, np.bool_)
    for block in paced(np.array_split(flags, 1 + len(flags) // BLOCK)):
        block[:] = rng.random(len(block)) < density
    return _binary(flags.reshape(hypotheses, examples), _numbered("h", hypotheses), _numbered("x", examples))


def _numbered(letter: str, count: int) -> list[str]:
    return [f"{letter}{i}" for i in paced(range(count))]


def _binary(flags: NDArray[np.bool_], hypotheses: Iterable[Name], examples: Iterable[Name]) -> HypothesisClass:
    return HypothesisClass(flags.view(np.int8), hypotheses, examples)


def _words(alphabet: str, length: int) -> list[str]:
    return list(paced(map("".join, product(alphabet, repeat=length))))


def _where(letter: str, words: list[str]) -> NDArray[np.bool_]:
    """For each word and position, whether this letter stands there."""
    return np.equal(np.frombuffer("".join(words).encode(), np.uint8).reshape(len(words), -1), ord(letter))


def _from_bit_strings(words: list[str]) -> HypothesisClass:
    return _binary(_where("1", words), words, _numbered("x", len(words[0])))


def _rotations(*words: str) -> HypothesisClass:
    return _from_bit_strings(list(dict.fromkeys(word[i:] + word[:i] for word in words for i in range(len(word)))))


def _conjunctions(alphabet: str, n: int) -> HypothesisClass:
    patterns = _words(alphabet, n)
    weights = 1 << np.arange(n)[::-1]
    true, false = ((_where(letter, patterns) @ weights).astype(np.uint16)[:, None] for letter in "10")
    return _binary(np.arange(2**n, dtype=np.uint16) & (true | false) == true, patterns, _words("01", n))


def _spans(n: int) -> tuple[list[tuple[int, int]], NDArray[np.bool_]]:
    """The ends of each interval of 0..n-1, and the points inside it."""
    ends = list(combinations_with_replacement(range(n), 2))
    first, last = np.array(ends).T[:, :, None]
    return ends, (first <= np.arange(n)) & (np.arange(n) <= last)
