from fractions import Fraction
from random import Random

import numpy as np
import pytest
from brute import dimensions as brute

import optteach as ot
from optteach.hunting import tiny
from optteach.hunting.census import Walk
from optteach.hunting.condition import Condition
from optteach.hunting.judges import _KERNELS, NAMES, ConditionJudge, as_class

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


@pytest.mark.parametrize(("examples", "size"), [(5, 12), (5, 20), (5, 32), (6, 13), (6, 62), (7, 30), (9, 20)])
def test_large_classes_get_the_values_of_the_general_solvers(examples, size):
    rng, names = Random(size), ["td", "td-min", "td-mean", "rtd", "vcd", "queries"] + ["nctd"] * (size <= 20)
    for _ in range(8):
        rows = [tuple(row >> x & 1 for x in range(examples)) for row in rng.sample(range(2**examples), size)]
        assert measured(rows, names) == tuple(ot.dimension(rows, name).value for name in names)


def test_a_batch_gives_each_class_the_values_that_it_has_alone():
    classes, _ = Walk(np.zeros((1, 0), np.int64)).take(100, 7, 4)
    for kernel, _ in _KERNELS:
        settings = {tiny.games: [True], tiny.no_clash: [100]}.get(kernel, [])
        together, alone = np.zeros((2, len(classes), 3), np.int64)
        kernel(classes, 4, *settings, together)
        for i in range(len(classes)):
            kernel(classes[i : i + 1], 4, *settings, alone[i : i + 1])
        assert together.any() and (together == alone).all()


@pytest.mark.parametrize(("examples", "size"), [(4, 9), (4, 12), (5, 11), (5, 22), (5, 24), (6, 14)])
def test_the_bounds_on_nctd_are_true_with_any_patience(examples, size):
    rng = Random(size)
    classes = np.array([sorted(rng.sample(range(2**examples), size)) for _ in range(6)])
    values = [ot.dimension(as_class(rows, examples), "nctd").value for rows in classes]
    for patience in (1, size, 100, 10**6):
        out = np.zeros((len(classes), 3), np.int64)
        tiny.no_clash(classes, examples, patience, out)
        assert (out[:, 0] <= values).all() and (values <= out[:, 1]).all()
    assert (out[:, 0] == out[:, 1]).all()
