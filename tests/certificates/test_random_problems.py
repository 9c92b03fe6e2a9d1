"""Every random small problem gets a certificate that verifies, and whose statement brute force confirms."""

import json
from fractions import Fraction
from random import Random

import pytest
from brute import game as brute
from brute.proof import game_value, holds, is_true
from games import COMBINATIONS, games, instance_of, unlisted

import optteach as ot


def test_certificate_verifies_and_is_true(kind, draw):
    for seed in range(24 if "class" in kind else 48):
        result = draw(kind, seed)
        certificate = json.loads(json.dumps(ot.certify(result)))
        assert len(ot.verify(certificate, result.instance).statements) == len(certificate["claims"])
        assert is_true(certificate), certificate
        stated = result.non_adaptive if kind == "gap" else result
        assert certificate["claims"][-1 if kind == "gap" else 0]["value"] == stated.to_dict()["value"]
        if seed % 4 == 0:
            for bound in ("upper", "lower"):
                assert is_true(ot.certify(result, bound=bound))


@pytest.mark.parametrize(("learner", "limit", "accept"), COMBINATIONS)
def test_every_kind_of_game(learner, limit, accept):
    """Also with the value one too high or too low, which no rule may accept."""
    for i, (game, instance) in enumerate(games("certificates", 8, learner, limit, accept, 7, 4)):
        instance = (unlisted(game, instance) if i % 4 == 3 else instance).replace(hide_start=i % 3 == 0)
        certificate = ot.certify([ot.gap(instance), ot.adaptive_policy(instance, objective="expected")])
        assert len(ot.verify(certificate, instance).statements) == 3
        for claim in certificate["claims"]:
            assert holds(claim, game_value(game, claim["about"], instance.starts, instance.hide_start)), claim
            value = claim["value"] and Fraction(claim["value"])
            for wrong in [9] if value is None else [None, str(value + 1), str(value - 1)]:
                with pytest.raises(ot.Rejected):
                    ot.verify(certificate | {"claims": [claim | {"value": wrong}]}, instance)
        if learner in ("classical", "global"):
            assert is_true(ot.certify(ot.teaching_set(instance.replace(cls=game.rows, preference=game.sigma[0]))))


@pytest.mark.parametrize("learner", ["local", "sticky"])
def test_deep_games(learner):
    rng, rules = Random(learner), set()
    for _ in range(6):
        game = brute.of_kind(brute.deep_game(rng, 14, 8), learner, rng)
        certificate = ot.certify(ot.gap(instance_of(game, learner, 1)))
        assert is_true(certificate)
        rules |= {claim["lower"]["by"] for claim in certificate["claims"]}
    assert "adversary" in rules


def test_a_stopped_run_proves_its_bounds(kind, draw):
    for seed in range(8):
        result = draw(kind, seed, time_limit=0)
        for bound in ("lower", "upper")[: 1 + (result.upper is not None)]:
            try:
                assert is_true(ot.certify(result, bound=bound))
            except ot.Stopped as reason:
                assert "no upper bound is known" in str(reason)


@pytest.mark.parametrize(("limit", "accept"), [(False, False), (True, True)])
def test_the_sweep_proves_exactly_the_true_bounds(limit, accept):
    for game, instance in games("sweep", 40, "local", limit, accept):
        if starts := [h for h in instance.starts if h not in game.accepted]:
            certificate = ot.certify(ot.adaptive_policy(instance, start=starts[0]), bound="lower")
            (claim,), cost = certificate["claims"], brute.adaptive(game, starts[0])
            claim["bound"], proof = "lower", {"by": "sweep", "target": "0", "starts": [str(starts[0])]}
            assert ot.verify(certificate | {"claims": [claim | {"value": min(cost, 50), "lower": proof}]})
            if cost < 50:
                with pytest.raises(ot.Rejected, match="a teacher does better"):
                    ot.verify(certificate | {"claims": [claim | {"value": cost + 1, "lower": proof}]})


def test_a_deep_game_with_ties_is_left_to_the_sweep():
    game = brute.deep_game(Random(5), 40, 14)
    certificate = ot.certify(ot.adaptive_policy(instance_of(game, "local", 1)))
    assert certificate["claims"][0]["lower"]["by"] == "sweep"
