"""What the tests of the readers ask of a class."""

from itertools import combinations


def apart(cls):
    """The pairs of rows that something separates."""
    return {(i, j) for (i, a), (j, b) in combinations(enumerate(cls.names), 2) if cls.disagreement(a, b)}


def words(cls):
    return {name: [cls.word(name, example) for example in cls.examples] for name in cls.names}
