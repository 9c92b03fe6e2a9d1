"""The three objectives against brute force."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from math import inf
from random import Random

import pytest
from brute import game as brute
from games import COMBINATIONS, games, unlisted

import optteach as ot

every_combination = pytest.mark.parametrize(("kind", "limit", "accept"), COMBINATIONS)


def value(result):
    assert result.status != "bounded"
    return inf if result.status == "infeasible" else result.value


@every_combination
def test_adaptive(kind, limit, accept):
    for game, instance in games(0, 25, kind, limit, accept, most_rows=14):
        truth = {h: brute.adaptive(game, h) for h in instance.starts}
        for form in (instance, unlisted(game, instance)):
            result = ot.adaptive_policy(form)
            assert value(result) == max(truth.values()) == truth[result.start]
            if value(result) < inf:
                assert {h: brute.worst_of(game, result.policy, h) for h in truth} == truth


@every_combination
def test_non_adaptive(kind, limit, accept):
    for game, instance in games(1, 20, kind, limit, accept, most_rows=14):
        truth = {h: brute.non_adaptive(game, [h]) for h in instance.starts}
        together = brute.non_adaptive(game, instance.starts)
        for form in (instance, unlisted(game, instance)):
            known, hidden = ot.nonadaptive_sequence(form), ot.nonadaptive_sequence(form, hide_start=True)
            assert value(known) == max(truth.values()) == truth[known.start]
            assert value(hidden) == together
            if value(known) < inf:
                assert known.value == len(known.examples)
                assert {h: len(own) for h, own in known.sequences.items() if brute.teaches(game, [h], own)} == truth
            if together < inf:
                assert together == len(hidden.examples)
                assert brute.teaches(game, instance.starts, hidden.examples)


@every_combination
def test_expected(kind, limit, accept):
    for game, instance in games(2, 20, kind, limit, accept, most_rows=6, most_examples=5):
        truth = {h: brute.expected(game, h) for h in instance.starts}
        for form in (instance, unlisted(game, instance)):
            result = ot.adaptive_policy(form, objective="expected")
            assert value(result) == max(truth.values()) == truth[result.start]
            if value(result) < inf:
                assert {h: brute.expected_of(game, result.policy, h) for h in truth} == truth


@every_combination
def test_the_gap_is_infeasible_with_either_teacher(kind, limit, accept):
    for game, instance in games(3, 8, kind, limit, accept):
        adaptive = max(brute.adaptive(game, h) for h in instance.starts)
        fixed = max(brute.non_adaptive(game, [h]) for h in instance.starts)
        both = ot.gap(instance)
        assert (value(both.adaptive), value(both.non_adaptive)) == (adaptive, fixed)
        assert value(both) == (inf if fixed == inf else fixed - adaptive)


@pytest.mark.parametrize(("kind", "limit", "accept"), [c for c in COMBINATIONS if c[0] in ("local", "sticky")])
def test_the_constraint_model_is_a_second_opinion(kind, limit, accept):
    for game, instance in games(20, 15, kind, limit, accept, most_rows=16):
        result = ot.nonadaptive_sequence(instance, hide_start=True, engine="cp-sat")
        assert value(result) == brute.non_adaptive(game, instance.starts)
        assert result.examples is None or brute.teaches(game, instance.starts, result.examples)


def test_both_engines_agree_past_the_reach_of_brute_force():
    grid, rng = ot.load("two-rec:3"), Random(1)
    for _ in range(10):
        pair = grid.replace(start=grid.cls.draw(rng, 2), target=grid.cls.draw(rng, 1))
        assert ot.nonadaptive_sequence(pair, engine="cp-sat").value == ot.nonadaptive_sequence(pair).value


def test_expected_where_repeats_help():
    """Variations on a hub, from which the learner draws among the target and a few others that lead back to it."""
    rng, helped = Random(35), 0
    rows = [[0] * 5, [0, 1, 1, 1, 1]] + [[int(x == i) for x in range(5)] for i in range(5)]
    for _ in range(8):
        hub = [0, 1] + [int(rng.random() < 0.8) for _ in range(5)]
        sigma = [hub if h == 1 else [9, 0] + [rng.choice([0, 1, 1, 1, 1, 2]) for _ in range(5)] for h in range(7)]
        game = brute.plain(rows, sigma, 0)
        result = ot.adaptive_policy(rows, 0, start=2, preference=sigma, objective="expected")
        assert result.value == brute.expected(game, 2) == brute.expected_of(game, result.policy, 2)
        helped += result.value < brute.expected(game, 2, repeats=False)
    assert helped


def test_the_proposition_holds_in_the_game_search():
    """A matrix is a local learner even if its rows are equal, so the search answers it, and the covers the list."""
    for game, instance in games(40, 200, most_rows=12):
        order, start = list(game.sigma[-1]), len(game.rows) - 1
        game = brute.plain(game.rows, [order] * len(order), 0)
        size = max(1, brute.cover(game, [h for h in range(1, len(order)) if order[h] <= order[0]])) if start else 0
        for preference, by_covers in (([order] * len(order), False), (order, True)):
            instance = ot.Instance(game.rows, preference, start, 0)
            assert instance.preference.is_global == by_covers
            both = ot.gap(instance)
            assert both.adaptive.value == both.non_adaptive.value == size
            assert brute.worst_of(game, both.adaptive.policy, start) == size
            assert brute.teaches(game, [start], both.non_adaptive.examples)


def test_the_proposition_does_not_extend_to_the_expected_cost():
    square = ["00", "01", "10", "11"]
    assert ot.adaptive_policy(square, 3, start=0).value == 2
    assert ot.adaptive_policy(square, 3, start=0, objective="expected").value == Fraction(3, 2)


@pytest.mark.parametrize("hide", [False, True])
@pytest.mark.parametrize("kind", ["global", "local", "sticky", "version space"])
@pytest.mark.parametrize(("limit", "accept"), [(False, False), (True, False), (False, True)])
def test_measures_range_over_all_targets_and_starts(hide, kind, limit, accept):
    for game, instance in games(50, 8, kind, limit, accept, most_rows=7):
        pairs = [
            (max(brute.adaptive(aimed, h) for h in starts), brute.non_adaptive(aimed, starts))
            for aimed in (game._replace(target=target) for target in game.everyone)
            for starts in ([game.everyone] if hide else [[h] for h in game.everyone])
        ]
        instance = instance.replace(hide_start=hide, start=None, target=None)
        widest = max(inf if n == inf else n - a for a, n in pairs)
        assert value(ot.gap(instance)) == widest
        with ThreadPoolExecutor(2) as pool:
            for how in ({}, {"executor": pool}) * (not game.accept):  # a measure takes no accepted hypotheses
                assert value(ot.dimension(instance, "adaptive", **how)) == max(a for a, _ in pairs)
                assert value(ot.dimension(instance, "non-adaptive", **how)) == max(n for _, n in pairs)
                assert value(ot.dimension(instance, "gap", **how)) == widest
                stopped = ot.dimension(instance, "gap", time_limit=0, **how)
                assert stopped.lower is None or stopped.lower <= widest <= (
                    inf if stopped.upper is None else stopped.upper
                )
