"""What a solver may assume of a learner, and the shortcuts that the wider model breaks."""

import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from games import OwnStableLearner, games

import optteach as ot


class Lowest(ot.Learner):
    def favourites(self, game, current, shown):
        return [min(h for h in game.cls.hypotheses if not game.errors(h) & shown)]


@pytest.mark.parametrize("claim", ["state_independent", "is_global", "ranked", "sticky", "counts_changes", "stable"])
def test_no_declaration_of_a_subclass_gives_a_false_optimum(claim):
    learner = type("Claiming", (Lowest,), {claim: True, "favourites": Lowest.favourites})()
    both = ot.gap(["000", "100", "010", "001"], 0, start=1, preference=learner)
    assert (both.adaptive.value, both.non_adaptive.value) == (1, 1)


def test_a_users_attributes_keep_their_own_meaning():
    class Walker(ot.Learner):
        stable = True

        def __init__(self):
            self.sticky, self.ranked = True, {2: [1], 1: [0]}

        def favourites(self, game, current, shown):
            return [h for h in self.ranked[current] if not game.errors(h) & shown] or [0]

    walk = ot.Instance(["000", "100", "010"], Walker(), start=2, target=0, allowed=[2])
    assert ot.adaptive_policy(walk).value == 2
    assert pickle.loads(pickle.dumps(walk.replace(preference=Lowest()))).favourites(2, []) == [0]


def test_a_preference_that_sees_the_version_space_may_not_tell_twins_apart():
    rows = ["000", "000", "010", "101", "100"]
    with pytest.raises(ot.InputError, match="0 and 1 have the same labels"):
        ot.adaptive_policy(rows, 1, start=3, preference=lambda current, candidate, space: candidate != 1)


@pytest.mark.parametrize("answer", [None, 0, "0", []])
def test_an_answer_that_is_no_list_of_hypotheses_is_refused(answer):
    learner = type("Odd", (ot.Learner,), {"favourites": lambda *_: answer})()
    with pytest.raises(ot.InputError, match="must be a list of one or more"):
        ot.adaptive_policy(["0", "1"], 0, start=1, preference=learner)


def test_a_new_rule_inherits_no_promise():
    family = ot.load("two-rec:3")

    class Fickle(type(family.preference)):
        def favourites(self, game, current, shown):
            return [game.target] if shown.bit_count() == 1 else super().favourites(game, current, shown)

    assert ot.adaptive_policy(family, preference=Fickle()).value == 1
    with pytest.raises(ot.InputError, match="needs a preference between two hypotheses"):
        ot.nonadaptive_sequence(family, preference=Fickle(), engine="cp-sat")


def test_a_false_claim_of_stability_is_refused_by_name():
    refused = 0
    for game, instance in games(0, 60, "version space", most_rows=14):
        try:
            ot.gap(instance, preference=OwnStableLearner(game))
        except ot.InputError as error:
            assert "OwnStableLearner says stable = True, but from" in str(error)
            refused += 1
    assert refused > 15


def test_a_preference_for_all_candidates_at_once():
    rng = np.random.default_rng(0)
    for _ in range(20):
        cls = ot.HypothesisClass(np.unique(rng.random((12, 6)) < 0.3, axis=0))
        sigma = rng.random((cls.size, cls.size)).round(1)
        whole = ot.gap(cls, 0, preference=sigma.__getitem__)
        single = ot.gap(cls, 0, preference=lambda current, candidate, sigma=sigma: sigma[current, candidate])
        assert whole.to_dict() == single.to_dict()
    with pytest.raises(ot.InputError, match="has 2 values for 3 hypotheses"):
        ot.adaptive_policy(["00", "01", "11"], 0, start=1, preference=lambda current: np.zeros(2))


def test_large_integers_beside_floats_are_compared_exactly():
    rows = {"t": [0, 0], "a": [1, 0], "b": [0, 1]}
    frame = pd.DataFrame({"t": [2**53] * 3, "a": [0.5] * 3, "b": [2**53 + 1] * 3}, index=list(rows))
    matrix = [[2**53, 0.5, 2**53 + 1]] * 3
    scalars = [[np.float64(2**53), 0.5, np.int64(2**53 + 1)]] * 3
    assert [ot.adaptive_policy(rows, "t", start="a", preference=p).value for p in (frame, matrix, scalars)] == [1] * 3


def test_a_shield_ends_no_game_that_kills_it():
    square = ot.Instance(["00", "10", "01", "11"], [2, 1, 1, 0], start=1, target=0, accept=[3])
    both = ot.gap(square)
    assert (ot.teaching_set(square).value, both.adaptive.value, both.non_adaptive.value) == (0, 2, 2)


def test_a_shield_spares_the_rivals_behind_it():
    rows = ["000", "100", "010", "001"]
    assert ot.gap(rows, 0, start=1, preference=[3, 1, 1, 0], accept=[3]).non_adaptive.value == 1


def test_one_allowed_example_can_take_three_rounds_by_repeats():
    rows, sigma = ["000", "100", "010", "001"], [[0, 1, 1, 1], [2, 2, 0, 2], [2, 2, 2, 0], [0, 2, 2, 2]]
    walk = ot.Instance(rows, sigma, start=1, target=0, allowed=[0])
    assert ot.teaching_set(walk).status == "infeasible"
    assert ot.adaptive_policy(walk).value == ot.adaptive_policy(walk, objective="expected").value == 3
    assert ot.nonadaptive_sequence(walk).examples == (0, 0, 0)


def test_chance_may_finish_a_game_that_an_adversary_would_not():
    tied = ot.Instance(["00", "01"], start=1, target=0, allowed=[0])
    assert ot.adaptive_policy(tied).status == ot.gap(tied).status == "infeasible"
    assert ot.adaptive_policy(tied, objective="expected").value == Fraction(2)


def test_a_game_that_only_an_adaptive_teacher_can_finish_has_no_gap():
    """From `a` the teacher must show 0 and then 1, and from `b` the reverse, or the learner ends in the trap."""
    rows = {"t": "0000", "start": "0010", "a": "1000", "a2": "0101", "b": "0100", "b2": "1001", "trap": "0001"}
    likes = {"start": [["a", "b"]], "a": [["a2"], ["trap"]], "b": [["b2"], ["trap"]], "a2": [["t"]], "b2": [["t"]]}

    def sigma(current, candidate):
        tiers = [[current], *likes.get(current, [])]
        return next((i for i, tier in enumerate(tiers) if candidate in tier), 9)

    both = ot.gap(rows, "t", start="start", preference=sigma, allowed=[0, 1, 2])
    assert (both.adaptive.value, both.non_adaptive.status, both.status) == (3, "infeasible", "infeasible")


@pytest.mark.parametrize("preference", [{"t": 0, "a": 1, "b": 2}, lambda current, candidate: candidate != "t"])
def test_a_preference_follows_its_names_to_another_class(preference):
    instance = ot.Instance({"t": "00", "a": "10", "b": "01"}, preference, start="a", target="t")
    assert ot.adaptive_policy(instance.replace(cls={"a": "10", "b": "01", "t": "00"})).value == 1


def test_a_default_parameter_is_not_the_candidate():
    cube, sigma = [format(i, "03b") for i in range(8)], 1 - np.eye(8, dtype=int)[[7] * 8]
    assert ot.adaptive_policy(cube, 0, start=7, preference=lambda h, scale=1: scale * sigma[h]).value == 3


def test_a_slow_preference_is_read_only_until_the_limit():
    size, calls = 200, []

    def sigma(current, candidate):
        calls.append(sum(range(40_000)))
        return current != candidate

    rows = [format(i, "012b") for i in range(size)]
    result = ot.adaptive_policy(rows, 0, start=size - 1, preference=sigma, time_limit=0)
    assert result.status == "bounded" and len(calls) < size * 100
