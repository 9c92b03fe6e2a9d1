"""Policies, refusals and stopping."""

import json
import os
import signal
import threading
from random import Random

import pytest
from brute import game as brute
from countdown import Countdown

import optteach as ot
from optteach.families.two_rec import two_rec
from optteach.game.markov import expected_steps
from optteach.game.policies import shared_policy
from optteach.model.policy import Node

HARD = two_rec(8).replace(start="0,0-2,6+4,1-7,7", target="1,2-6,5")


def test_a_policy_can_be_stepped_through_and_saved():
    instance = two_rec(4)
    result = ot.adaptive_policy(instance)
    rng, held, shown = Random(0), [instance.start], []
    while node := result.policy.follow(*held):
        shown.append(node.show)
        held.append(rng.choice(instance.favourites(held[-1], shown)))
    assert held[-1] == instance.target
    assert len(shown) <= result.value
    data = json.loads(json.dumps(result.to_dict()))["policy"]
    assert data["starts"] == {instance.start: 0}
    assert len(data["nodes"]) == result.policy.to_networkx().number_of_nodes() - 2
    assert str(result.policy).startswith(f"{instance.start}: show ")


def test_names_stay_text_in_dot():
    dot = ot.Policy({'a"]; x [\\N&lt;': 0}, [Node("x\ny", {"t": None})]).to_dot()
    assert r'[label="a\"]; x [\\N&amp;lt;"]' in dot
    assert r'label="show x\ny"' in dot


def test_nodes_that_behave_alike_are_shared():
    nodes = [Node("x", {"a": 1, "b": 2, "c": 3}), *(Node("y", {"a": i}) for i in (2, 1, 4)), Node("z", {"t": None})]
    assert shared_policy({"s": 0}, [*nodes, Node("unused", {})]).nodes == (
        Node("x", {"a": 1, "b": 1, "c": 2}),
        Node("y", {"a": 1}),
        Node("y", {"a": 3}),
        Node("z", {"t": None}),
    )


def test_expected_steps_of_chains_with_cycles_and_traps():
    chain = {"a": ["b", None], "b": ["a"], "c": ["a", "trap"], "trap": ["trap"], "end": []}
    assert expected_steps(chain) == {"a": 3, "b": 4, "c": None, "trap": None, "end": None}


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: ot.adaptive_policy(two_rec(3), engine="cp-sat"), "'cp-sat' cannot find the adaptive"),
        (lambda: ot.nonadaptive_sequence(two_rec(3), engine="ilp"), "'ilp' cannot find the non-adaptive"),
        (lambda: ot.nonadaptive_sequence(two_rec(8), engine="cp-sat"), "'cp-sat' .* at most"),
        (
            lambda: ot.adaptive_policy(["0", "1"], 0, objective="expected", engine="ilp"),
            "'ilp' cannot find the expected",
        ),
        (lambda: ot.adaptive_policy(two_rec(3), objective="mean"), "no objective is named 'mean'"),
        (lambda: ot.gap(two_rec(3).replace(costs=[1] * 9)), "costs apply to teaching sets only"),
        (lambda: ot.adaptive_policy(["0", "1"]), "needs a target"),
        (lambda: ot.gap(ot.HypothesisClass([[0], [None]], missing="unknown")), "is unknown"),
    ],
)
def test_a_question_that_does_not_fit_is_refused(call, reason):
    with pytest.raises(ot.InputError, match=reason):
        call()


def test_a_learner_that_breaks_the_rules_is_refused():
    class Stubborn(ot.Learner):
        def favourites(self, game, current, shown):
            return [current]

    with pytest.raises(ot.InputError, match="agree with every example shown"):
        ot.adaptive_policy(["0", "1"], 0, start=1, preference=Stubborn())


def test_the_same_question_gives_the_same_answer():
    instance = two_rec(6).replace(start="0,2-4,5+2,0-5,0", target="1,0-2,3")
    assert ot.adaptive_policy(instance).to_dict() == ot.adaptive_policy(instance).to_dict()


@pytest.mark.parametrize(
    "solve",
    [
        ot.adaptive_policy,
        ot.nonadaptive_sequence,
        ot.gap,
        lambda instance, **limit: ot.adaptive_policy(instance, objective="expected", **limit),
        lambda _, **limit: ot.gap(two_rec(1, 5).replace(start=None, target=None), **limit),
    ],
)
def test_a_search_stopped_anywhere_gives_true_bounds(solve):
    instance = two_rec(2, 5)
    truth = solve(instance).value
    for looks in [*range(60), 100, 200, 400, 1000]:
        result = solve(instance, time_limit=Countdown(looks))
        assert result.lower <= truth <= (truth if result.upper is None else result.upper)
        assert (result.status, result.stopped) in (("optimal", None), ("bounded", "time limit"))
        result.to_dict()


def test_a_stopped_search_on_a_listed_class_has_a_witness():
    rng = Random(5)
    for _ in range(60):
        game = brute.any_game(rng, 14)
        instance = ot.Instance(game.rows, [list(row) for row in game.sigma], target=game.target)
        looks = rng.randrange(25)
        for objective, worth in (("worst", brute.worst_of), ("expected", brute.expected_of)):
            result = ot.adaptive_policy(instance, objective=objective, time_limit=Countdown(looks))
            assert all(worth(game, result.policy, h) <= result.upper for h in game.everyone)
        result = ot.nonadaptive_sequence(instance, time_limit=Countdown(looks))
        assert all(brute.teaches(game, [h], own) and len(own) <= result.upper for h, own in result.sequences.items())
        assert result.lower <= max(brute.non_adaptive(game, [h]) for h in game.everyone)


HARD_QUESTIONS = {
    "adaptive": lambda **limit: ot.adaptive_policy(HARD, "0,0-1,1+4,3-6,6", **limit),
    "non-adaptive": lambda **limit: ot.nonadaptive_sequence(HARD, **limit),
    "expected": lambda **limit: ot.adaptive_policy(two_rec(22), objective="expected", **limit),
    "cp-sat": lambda **limit: ot.nonadaptive_sequence(two_rec(5), engine="cp-sat", **limit),
    "gap": lambda **limit: ot.gap(HARD, **limit),
}


@pytest.mark.parametrize("question", HARD_QUESTIONS)
def test_a_hard_search_stops_at_its_limit(question):
    result = HARD_QUESTIONS[question](time_limit=0.3)
    assert (result.status, result.value, result.stopped) == ("bounded", None, "time limit")


@pytest.mark.parametrize("question", HARD_QUESTIONS)
def test_ctrl_c_ends_the_callers_loop_with_the_partial_result(question):
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as interrupt:
        HARD_QUESTIONS[question](time_limit=120)
    assert (interrupt.value.result.status, interrupt.value.result.stopped) == ("bounded", "interrupted")
    assert ot.adaptive_policy(two_rec(3)).value == 2
