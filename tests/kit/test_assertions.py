import json
from fractions import Fraction
from functools import cache, partial

import numpy as np
import pytest
from brute import game as brute
from brute.kit import costs, myopic, plain, smallest_set
from click.testing import CliRunner
from hypothesis import Phase, given, settings

import optteach as ot
from optteach.cli import main
from optteach.model.teachers import Memoryless, NonAdaptive, Prepared
from optteach.teachers.reference import greedy, greedy_set
from optteach.testing import Counterexample, Undecided, assert_teaches, assert_within, games

SQUARE = ot.Instance([[0, 0], [0, 1], [1, 0], [1, 1]], start=0, target=3)
FORK = ot.Instance(
    [[0, 0, 0], [1, 0, 1], [1, 1, 0], [1, 0, 0]],
    [[0, 1, 1, 1], [1, 0, 2, 1], [2, 2, 0, 1], [2, 2, 1, 0]],
    start=0,
    target=3,
)


def refute(teacher, cases):
    @settings(max_examples=1000, phases=[Phase.generate, Phase.target, Phase.shrink])
    @given(cases)
    def claim(game):
        assert_within(teacher, game, 1)

    with pytest.raises(Counterexample) as raised:
        claim()
    return raised.value.instance


def test_greedy_set_cover_is_not_optimal():
    game = refute(greedy_set, games(learner="classical"))
    assert len(game.cls) <= 8
    assert len(greedy_set(game)) > smallest_set(plain(game))


def test_the_myopic_teacher_is_not_optimal():
    game = refute(greedy, games())
    rules, start = plain(game), game.cls.index(game.start)
    assert len(game.cls) <= 8
    assert costs(rules, partial(myopic, rules), start)[0] > brute.adaptive(rules, start)


@Prepared
def best_contradicting(game):
    """The best of all teachers that show only examples which the learner gets wrong."""

    @cache
    def best(current, shown):
        if current == game.target:
            return 0, None
        return min(
            (1 + max(best(reply, shown | {x})[0] for reply in game.favourites(current, shown | {x})), x)
            for x in game.errors(current)
        )

    return Memoryless(lambda _, current, shown: best(current, frozenset(shown))[1])


def test_showing_only_contradicting_examples_is_not_optimal():
    game = refute(best_contradicting, games())
    assert len(game.cls) <= 8
    assert ot.evaluate(best_contradicting, game).worst > brute.adaptive(plain(game), game.cls.index(game.start))


def test_a_teacher_is_held_to_the_optimum_of_its_own_kind():
    assert_within([0, 1, 2], FORK)
    assert_within([0, 1, 2], FORK, 1.5, against="adaptive")
    with pytest.raises(Counterexample, match="costs 3, but the best adaptive teacher costs 2"):
        assert_within([0, 1, 2], FORK, against="adaptive")
    with pytest.raises(Counterexample, match="best adaptive teacher"):
        assert_within(lambda _instance, _current, shown: len(shown), FORK)


def test_a_factor_is_exact_and_a_bound_sees_the_optimum():
    assert_within([0, 0, 1, 2], FORK, 4 / 3)
    assert_within([0, 0, 1, 2], FORK, bound=lambda _, optimum: optimum + 1)
    with pytest.raises(Counterexample, match=r"allowed: 3\)"):
        assert_within([0, 0, 1, 2], FORK, bound=lambda instance, _: len(instance.cls) - 1)
    with pytest.raises(Counterexample):
        assert_within([0, 0, 1, 2], FORK, 1.3333)


def test_sets_are_checked_as_teaching_sets():
    assert_within({0, 1}, SQUARE)
    assert_within(set(), SQUARE, preference=[1, 1, 1, 0])
    with pytest.raises(Counterexample, match="does not rule out 2"):
        assert_teaches({0}, SQUARE, preference=[1, 1, 0, 0])
    with pytest.raises(Counterexample, match="no example is named 5"):
        assert_teaches({0, 1, 5}, SQUARE)
    priced = ot.Instance([[0, 0], [1, 1]], target=0, costs=["0.3", "0.1"])
    assert_within([0], priced, 3, against="set")
    with pytest.raises(Counterexample, match="costs 3/10, but the best teaching set costs 1/10"):
        assert_within({0}, priced, 2)


def test_without_a_target_every_hypothesis_is_tried():
    line = ot.HypothesisClass([[0, 0], [0, 1], [1, 1]])
    assert_teaches({0, 1}, line)
    with pytest.raises(Counterexample) as raised:
        assert_teaches({1}, line)
    assert raised.value.instance.target == 1


def test_the_expected_cost_allows_a_cycle_but_not_a_guess():
    assert_within(Memoryless(lambda *_: 0), SQUARE, Fraction(4, 3), objective="expected")
    with pytest.raises(Counterexample, match="round a cycle"):
        assert_teaches(Memoryless(lambda *_: 0), SQUARE)
    with pytest.raises(Counterexample, match="seems to loop"):
        assert_teaches(lambda *_: 0, SQUARE)
    with pytest.raises(Undecided):
        assert_within(lambda *_: 0, SQUARE, 100, objective="expected")


def test_nothing_unproved_passes():
    with pytest.raises(Undecided, match="teacher's cost was not proved"):
        assert_teaches([0, 1], SQUARE, time_limit=0)
    cls = ot.load("powerset:4").cls
    hard = ot.Instance(np.random.default_rng(0).integers(2, size=(3000, 100)), target=0)
    with pytest.raises(Undecided, match="optimum was not proved"):
        assert_within(greedy_set, hard, 100, time_limit=0)
    assert_within(greedy_set, cls, time_limit=60)


@pytest.mark.parametrize(
    ("teacher", "optimum"), [(NonAdaptive(lambda *_: [0, 0, 1, 2]), 3), (lambda *_: None, 2), ({0}, 3)]
)
def test_a_failure_holds_a_file_and_the_command_that_reads_it(teacher, optimum, tmp_path, monkeypatch):
    with pytest.raises(Counterexample) as raised:
        assert_within(teacher, FORK)
    *_, advice, data = str(raised.value).splitlines()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "case.json").write_text(data)
    done = CliRunner().invoke(main, [*advice.split("`")[1].split()[1:], "--json"])
    assert json.loads(done.stdout)["value"] == optimum


def test_a_failure_on_a_large_class_stays_short():
    with pytest.raises(Counterexample, match="runs out") as raised:
        assert_teaches(["0,2"], ot.load("two-rec:8"))
    assert len(str(raised.value)) < 1000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"factor": float("nan")}, "the factor is nan"),
        ({"factor": "2"}, "the factor is '2'"),
        ({"factor": 2, "bound": max}, "not both"),
        ({"against": "adaptiv"}, "nearest: 'adaptive'"),
        ({"objective": "mean"}, "no objective"),
        ({"objective": "expected"}, "adaptive teachers only"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ot.InputError, match=message):
        assert_within([0, 1], SQUARE, **arguments)


def test_a_game_that_cannot_be_won_fails_unless_it_is_skipped():
    lost = SQUARE.replace(allowed=[0])
    for teacher, peer in (([0], "non-adaptive teacher"), (greedy, "adaptive teacher"), ({0}, "teaching set")):
        for check in (assert_teaches, assert_within):
            with pytest.raises(Counterexample, match=f"No {peer} succeeds here(?s:.*)Allowed: 0"):
                check(teacher, lost)
            check(teacher, lost, skip_infeasible=True)
    with pytest.raises(Counterexample, match=r"runs out of examples.\n(?s:.*)1 0  accepted"):
        assert_teaches([], lost, accept=[2], skip_infeasible=True)
    assert_within([0], lost, accept=[2])


@pytest.mark.parametrize(("teacher", "message"), [([1, 0], "not an allowed example"), ({0, 1}, "may not hold 1")])
def test_an_example_that_is_not_allowed_is_a_fault(teacher, message):
    with pytest.raises(Counterexample, match=message):
        assert_teaches(teacher, SQUARE, allowed=[0], accept=[2])


def test_a_failure_in_the_wider_model_can_be_loaded(tmp_path):
    game = refute(greedy, games(learner="version-space", max_accepted=1, max_hypotheses=5))
    with pytest.raises(Counterexample, match="Learner: version-space") as raised:
        assert_within(greedy, game)
    (tmp_path / "case.json").write_text(str(raised.value).splitlines()[-1])
    again = ot.load(tmp_path / "case.json")
    assert ot.evaluate(greedy, again).worst > ot.adaptive_policy(again).value == ot.adaptive_policy(game).value
