from fractions import Fraction
from random import Random

import numpy as np
import pytest
from brute import dimensions as brute

import optteach as ot
from optteach.hunting.condition import Condition
from optteach.hunting.judges import NAMES, ConditionJudge

GAMES = ["adaptive", "non-adaptive", "gap"]


def measured(rows, names, learner="classical"):
    judge = ConditionJudge(Condition(" + ".join(names) + " > 0", NAMES), len(rows[0]), learner)
    numbers = np.array(sorted(sum(label << x for x, label in enumerate(row)) for row in rows))
    values = judge.values(numbers, ot.Budget())
    return tuple(values[name] for name in names)


@pytest.mark.parametrize("seed", range(8))
def test_the_measures_equal_brute_force(seed):
    rng = Random(seed)
    for _ in range(25):
        rows = brute.random_rows(rng, 14, 6)
        sizes = [brute.teaching_size(row, rows) for row in rows]
        teaching = max(sizes), min(sizes), Fraction(sum(sizes), len(sizes))
        assert measured(rows, ["td", "td-min", "td-mean"]) == teaching
        assert measured(rows, ["rtd", "vcd", "queries"]) == (brute.rtd(rows), brute.vcd(rows), brute.queries(rows))
        assert measured(rows[:9], ["nctd"]) == (brute.nctd(rows[:9]),)


@pytest.mark.parametrize("learner", ["classical", "hamming"])
def test_the_games_equal_brute_force(learner):
    rng = Random(learner)
    for _ in range(60):
        rows = brute.random_rows(rng, 9, 5)
        assert measured(rows, GAMES, learner) == brute.games(rows, learner == "hamming")


def test_a_class_with_a_gap_has_it_by_brute_force_and_by_the_general_solver():
    found = ot.hunt("gap >= 1 and adaptive + non-adaptive > 0", 5, learner="hamming")
    values = tuple(found.values[name] for name in GAMES)
    assert brute.games(list(map(tuple, found.instance.cls.labels.tolist())), hamming=True) == values
    assert tuple(ot.dimension(found.instance, name).value for name in GAMES) == values


def test_nctd_with_more_sets_than_the_kernel_tries():
    rng = Random(0)
    for _ in range(10):
        rows = [(0,) * 9 + row for row in brute.random_rows(rng, 12, 4)]
        assert measured(rows, ["nctd"]) == (brute.nctd([row[9:] for row in rows]),)
