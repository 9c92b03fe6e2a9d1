from itertools import combinations
from math import comb

import numpy as np
import pytest
from brute.dimensions import burnside, canonical

import optteach as ot
from optteach.hunting import census
from optteach.hunting.census import Walk

EMPTY = np.zeros((1, 0), np.int64)


def classes(size, examples, most=1000, symmetric=True):
    walk, found = Walk(EMPTY), []
    while len(walk.parents):
        batch, walk = walk.take(most, size, examples, symmetric)
        found += map(tuple, batch.tolist())
    return found


@pytest.mark.parametrize(("examples", "size"), [(3, size) for size in range(1, 9)] + [(4, 2), (4, 3), (4, 14)])
def test_the_walk_gives_the_least_relabelling_of_each_class(examples, size):
    expected = {canonical(rows, examples) for rows in combinations(range(2**examples), size)}
    assert classes(size, examples) == sorted(expected)


def test_a_walk_goes_on_from_any_point():
    assert classes(6, 4, most=1) == classes(6, 4)


def test_a_walk_pauses_without_losing_a_class():
    batch, rest = Walk(EMPTY).take(10**5, 5, 12)
    assert len(rest.parents) and 0 < len(batch) < 10**5
    # Three rows split the examples into three kinds and the constant ones, and the three kinds are interchangeable.
    triples = {tuple(sorted((a, b, c))) for a in range(13) for b in range(13) for c in range(13) if a + b + c <= 12}
    assert len(classes(3, 12)) == sum(1 for triple in triples if triple[1])


def test_without_symmetry_every_class_comes():
    assert len(set(classes(5, 4, symmetric=False))) == comb(16, 5)


@pytest.mark.parametrize(("examples", "count"), [(1, 3), (2, 6), (3, 22), (4, 402), (5, 1_228_158)])
def test_the_census_is_oeis_a000616(examples, count):
    result = ot.hunt("hypotheses < 0", examples)
    assert (result.status, sum(result.census), result.examined) == ("none", count, count - 1)
    assert result.census == burnside(examples, 2**examples)


@pytest.mark.parametrize(("examples", "largest"), [(6, 8), (7, 7), (8, 6), (9, 5)])
def test_the_census_on_more_examples_is_burnsides_count(examples, largest):
    assert ot.hunt("hypotheses < 0", examples, max_hypotheses=largest).census == burnside(examples, largest)


def test_the_complements_are_the_large_classes():
    large = census.complements(np.array(classes(3, 4)), 4).tolist()
    assert sorted(canonical(rows, 4) for rows in large) == classes(13, 4)


def test_the_census_is_the_same_when_parents_are_not_kept(monkeypatch):
    kept = ot.hunt("hypotheses < 0", 6, max_hypotheses=7).census
    monkeypatch.setattr("optteach.hunting.walks.ENOUGH_PARENTS", 10)
    assert ot.hunt("hypotheses < 0", 6, max_hypotheses=7).census == kept
