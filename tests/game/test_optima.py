"""The three objectives against brute force."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from random import Random

import pytest
from brute import game as brute

import optteach as ot


def games(seed, count, most_rows=9, most_examples=6):
    rng = Random(seed)
    for _ in range(count):
        game = brute.any_game(rng, most_rows, most_examples)
        starts = rng.sample(range(len(game.rows)), min(len(game.rows), rng.choice([1, 1, 2, 9])))
        yield game, ot.Instance(game.rows, [list(row) for row in game.sigma], starts, game.target)


class Unlisted(ot.HypothesisSpace):
    def __init__(self, game):
        self.game, self.examples, self.size = game, tuple(game.examples), len(game.rows)

    def row(self, hypothesis):
        return self.game.rows[hypothesis]


class OwnLearner(ot.Learner):
    def favourites(self, game, current, shown):
        return game.cls.game.favourites(current, [h for h in game.cls.game.everyone if not game.errors(h) & shown])


def forms(game, instance):
    return instance, ot.Instance(Unlisted(game), OwnLearner(), instance.start, game.target)


@pytest.mark.parametrize("seed", range(3))
def test_adaptive(seed):
    for game, instance in games(seed, 80, most_rows=20, most_examples=7):
        truth = {h: brute.adaptive(game, h) for h in instance.starts}
        for form in forms(game, instance):
            result = ot.adaptive_policy(form)
            assert result.value == max(truth.values()) == truth[result.start]
            assert {h: brute.worst_of(game, result.policy, h) for h in truth} == truth


@pytest.mark.parametrize("seed", range(3))
def test_non_adaptive(seed):
    for game, instance in games(10 + seed, 80, most_rows=20, most_examples=7):
        truth = {h: brute.non_adaptive(game, [h]) for h in instance.starts}
        together = brute.non_adaptive(game, instance.starts)
        for form in forms(game, instance):
            known, hidden = ot.nonadaptive_sequence(form), ot.nonadaptive_sequence(form, hide_start=True)
            assert known.value == max(truth.values()) == truth[known.start] == len(known.examples)
            assert all(
                len(known.sequences[h]) == truth[h] and brute.teaches(game, [h], known.sequences[h]) for h in truth
            )
            assert hidden.value == together == len(hidden.examples)
            assert brute.teaches(game, instance.starts, hidden.examples)


def test_cp_sat_is_a_second_opinion():
    for game, instance in games(20, 80, most_rows=20):
        result = ot.nonadaptive_sequence(instance, hide_start=True, engine="cp-sat")
        assert result.value == brute.non_adaptive(game, instance.starts)
        assert brute.teaches(game, instance.starts, result.examples)


def test_both_engines_agree_past_the_reach_of_brute_force():
    grid, rng = ot.load("two-rec:3"), Random(1)
    for _ in range(10):
        pair = grid.replace(start=grid.cls.draw(rng, 2), target=grid.cls.draw(rng, 1))
        assert ot.nonadaptive_sequence(pair, engine="cp-sat").value == ot.nonadaptive_sequence(pair).value


@pytest.mark.parametrize("seed", range(2))
def test_expected(seed):
    for game, instance in games(30 + seed, 100, most_rows=7):
        truth = {h: brute.expected(game, h) for h in instance.starts}
        for form in forms(game, instance):
            result = ot.adaptive_policy(form, objective="expected")
            assert result.value == max(truth.values())
            assert {h: brute.expected_of(game, result.policy, h) for h in truth} == truth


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


def test_expected_for_is_global_learners():
    for game, _ in games(45, 60, most_rows=6):
        order, start = list(game.sigma[-1]), len(game.rows) - 1
        game = brute.plain(game.rows, [order] * len(order), 0)
        result = ot.adaptive_policy(game.rows, 0, start=start, preference=order, objective="expected")
        assert result.value == brute.expected(game, start) == brute.expected_of(game, result.policy, start)
    square = ["00", "01", "10", "11"]
    assert ot.adaptive_policy(square, 3, start=0).value == 2
    assert ot.adaptive_policy(square, 3, start=0, objective="expected").value == Fraction(3, 2)


@pytest.mark.parametrize("hide", [False, True])
@pytest.mark.parametrize("independent", [False, True])
def test_measures_range_over_all_targets_and_starts(hide, independent):
    for game, instance in games(50, 40, most_rows=7):
        if independent:
            instance = instance.replace(preference=list(game.sigma[-1]))
            game = game._replace(sigma=(game.sigma[-1],) * len(game.rows))
        pairs = [
            (max(brute.adaptive(aimed, h) for h in starts), brute.non_adaptive(aimed, starts))
            for aimed in (game._replace(target=target) for target in game.everyone)
            for starts in ([game.everyone] if hide else [[h] for h in game.everyone])
        ]
        instance = instance.replace(hide_start=hide)
        with ThreadPoolExecutor(2) as pool:
            for how in ({}, {"executor": pool}):
                assert ot.dimension(instance, "adaptive", **how).value == max(a for a, _ in pairs)
                assert ot.dimension(instance, "non-adaptive", **how).value == max(n for _, n in pairs)
                widest = ot.dimension(instance, "gap", **how)
                assert widest.value == max(n - a for a, n in pairs) == widest.non_adaptive.value - widest.adaptive.value
                for limit in (0, 0.002):
                    stopped = ot.dimension(instance, "gap", time_limit=limit, **how)
                    assert stopped.lower <= widest.value <= stopped.upper
