from itertools import product
from math import inf
from random import Random

import numpy as np
import pytest
from brute import dimensions as brute
from countdown import Countdown

import optteach as ot
from optteach.dimensions import local_preference
from optteach.dimensions.local_formula import PreferenceFormula
from optteach.dimensions.local_preference import most_reached
from optteach.dimensions.measures import lower_bound_formula
from optteach.dimensions.sat import Solver


def questions(count, most_rows):
    rng = Random(count)
    for _ in range(count):
        allowed = rng.choice([None, None, "positive", [0]])
        rows = brute.random_rows(rng, most_rows, 3, 2 if allowed == "positive" else rng.choice([2, 3]))
        allowed = list(range(len(rows[0]) - 1)) if allowed == [0] else allowed
        yield rows, allowed, rng.choice([None, [rng.randrange(len(rows))]])


@pytest.mark.parametrize("local_search", [True, False])
def test_it_equals_the_best_of_all_sticky_preferences(monkeypatch, local_search):
    if not local_search:
        monkeypatch.setattr(local_preference, "annealed_orders", lambda *_: None)
    for rows, allowed, start in questions(60, 4):
        result = ot.dimension(rows, "pbtd-local", allowed=allowed, start=start)
        value = brute.pbtd_local(rows, [rows[start[0]]] if start else rows, allowed)
        assert (inf if result.status == "infeasible" else result.value) == value
        if value < inf:
            brute.check_witness(rows, result)


def test_the_search_the_count_and_the_formula_agree_on_larger_classes():
    for rows, allowed, start in questions(40, 9):
        result = ot.dimension(rows, "pbtd-local", allowed=allowed, start=start)
        if formula := lower_bound_formula(result, ot.Budget()):
            assert Solver(formula).solve(inf) is False
        if result.value is not None:
            brute.check_witness(rows, result)
            formula = PreferenceFormula(*local_preference._problem(result.instance), result.value, ot.Budget())
            assert Solver(formula).solve(inf)


@pytest.mark.parametrize(("width", "labels", "rounds"), [(3, 2, 1), (4, 2, 2), (6, 2, 2), (3, 3, 2), (4, 2, 3)])
def test_no_preference_reaches_more_than_the_count(width, labels, rounds):
    rng, rows = Random(0), list(product(range(labels), repeat=width))
    for _ in range(6):
        sign = rng.choice([-1, 0, 1])
        orders = {
            h: sorted(rows, key=lambda g, h=h: (g != h, sign * sum(map(int.__ne__, g, h)), rng.random())) for h in rows
        }
        assert len(brute.reached(rows, orders, rows[0], rounds)) <= 1 + most_reached(width, labels, rounds)


@pytest.mark.parametrize(("n", "value"), [(2, 2), (3, 2), (4, 2), (5, 2), (6, 3), (7, 3), (8, 3)])
def test_powersets_from_the_empty_set(n, value):
    assert ot.dimension(ot.load(f"powerset:{n}"), "pbtd-local", start="0" * n).value == value


@pytest.mark.parametrize("family", ["warmuth", "powerset:4"])
def test_one_preference_serves_every_start(family):
    rows = list(map(tuple, ot.load(family).cls.codes.tolist()))
    result = ot.dimension(rows, "pbtd-local")
    assert result.value == 2 == ot.dimension(rows, "adaptive", preference=result.preference).value
    brute.check_witness(rows, result)


def test_the_bounds_are_true_wherever_the_stop_comes():
    rows = list(map(tuple, ot.load("warmuth").cls.codes.tolist()))
    for looks in np.unique(np.geomspace(1, 300, 20).astype(int)):
        result = ot.dimension(rows, "pbtd-local", start=0, time_limit=Countdown(looks))
        assert result.lower <= 2 <= result.upper
        brute.check_witness(rows, result)
