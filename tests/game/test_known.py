"""Values that are known from elsewhere, and the games on which tempting shortcuts fail."""

from fractions import Fraction
from random import Random

import pytest
from brute import game as brute

import optteach as ot
from optteach.families.two_rec import two_rec


@pytest.mark.parametrize(
    ("rows", "cols"),
    [(1, 6), (2, 4), (3, 3), (1, 10), (1, 18), (4, 4), (5, 5), (6, 6), (7, 7), (8, 8), (1, 66), (9, 12)],
)
def test_the_gap_on_two_rec(rows, cols):
    both = ot.gap(two_rec(rows, cols))
    assert both.adaptive.value == rows.bit_length() + (cols - 2).bit_length() - 1
    assert both.non_adaptive.value == rows * (cols - 2)


@pytest.mark.parametrize(
    ("rows", "cols", "cost"),
    [
        (1, 6, "7/3"),
        (2, 4, "3"),
        (3, 3, "2"),
        (1, 10, "58/21"),
        (4, 4, "10/3"),
        (5, 5, "7/2"),
        (6, 6, "59/15"),
        (8, 8, "458/105"),
    ],
)
def test_the_expected_cost_on_two_rec(rows, cols, cost):
    assert ot.adaptive_policy(two_rec(rows, cols), objective="expected").value == Fraction(cost)


@pytest.mark.parametrize(("rows", "cols"), [(3, 3), (2, 4), (1, 8)])
def test_any_pair_on_two_rec(rows, cols):
    family, rng = two_rec(rows, cols), Random(1)
    table = family.cls.listed()
    sigma = [[family.cls.sigma(h, g) for g in table.hypotheses] for h in table.hypotheses]
    for _ in range(12):
        start, target = family.cls.draw(rng), family.cls.draw(rng, rng.choice([1, 1, 2]))
        game, both = brute.plain(table.labels.tolist(), sigma, table.index(target)), ot.gap(family, target, start=start)
        assert both.adaptive.value == brute.adaptive(game, table.index(start))
        assert both.non_adaptive.value == brute.non_adaptive(game, [table.index(start)])


def test_thresholds_gain_from_a_hidden_start_only():
    thresholds = ot.load("threshold:64")
    assert (ot.gap(thresholds).adaptive.value, ot.gap(thresholds).non_adaptive.value) == (1, 2)
    assert ot.gap(thresholds, hide_start=False).value == 0


@pytest.mark.parametrize(
    ("rows", "sigma"),
    [
        ("010 001 111 011", [[0, 2, 1, 1], [1, 0, 2, 1], [3, 1, 0, 1], [1, 1, 1, 0]]),
        (
            "0001 1011 0101 0110 0111",
            [[0, 1, 1, 3, 2], [2, 0, 1, 1, 1], [2, 1, 0, 1, 2], [3, 2, 1, 0, 3], [2, 1, 3, 1, 0]],
        ),
    ],
    ids=["an example that the learner agrees with helps", "a dominated example helps"],
)
def test_no_example_is_skipped(rows, sigma):
    assert ot.adaptive_policy(rows.split(), len(sigma) - 1, start=0, preference=sigma).value == 2


def test_a_tiny_class_has_a_gap():
    tiny = ot.Instance(["000", "101", "110", "100"], [[0, 1, 1, 1], [1, 0, 2, 1], [2, 2, 0, 1], [2, 2, 1, 0]], 0, 3)
    assert (ot.gap(tiny).adaptive.value, ot.gap(tiny).non_adaptive.value) == (2, 3)
    assert ot.adaptive_policy(tiny, objective="expected").value == Fraction(5, 3)


def test_repeating_an_example_helps():
    rows = [[0] * 12, [0] + [1] * 11] + [[int(x == i) for x in range(12)] for i in range(12)]
    sigma = [[0, 1, 1, 0, 0] + [1] * 9 if h == 1 else [9, 0] + [1] * 12 for h in range(14)]
    instance = ot.Instance(rows, sigma, 2, 0)
    result = ot.adaptive_policy(instance, objective="expected")
    assert result.value == 6 == brute.expected_of(brute.plain(rows, sigma, 0), result.policy, 2)
    assert ot.adaptive_policy(instance).value == 12


@pytest.mark.parametrize(("side", "adaptive", "fixed"), [(4, 3, 4), (5, 6, 8), (6, 9, 12), (7, 11, 16)])
def test_lattice(side, adaptive, fixed):
    both = ot.gap(ot.load(f"lattice:{side}"))
    assert (both.adaptive.value, both.non_adaptive.value) == (adaptive, fixed)


def test_the_constraint_model_agrees_on_lattice():
    assert ot.nonadaptive_sequence(ot.load("lattice:5"), engine="cp-sat").value == 8


@pytest.mark.parametrize("step", [0, 1], ids=["the learner stays", "the learner walks"])
def test_thirty_singletons_with_the_target_last(step):
    sigma = [[(g - h - step) % 30 for g in range(30)] + [30] for h in range(31)]
    both = ot.gap([[int(x == h) for x in range(30)] for h in range(31)], 30, start=0, preference=sigma)
    assert (both.adaptive.value, both.non_adaptive.value) == (30, 30)
