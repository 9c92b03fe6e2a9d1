import itertools
import json
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from brute import game as brute
from brute.kit import costs, replies
from games import COMBINATIONS, games

import optteach as ot
from optteach.model.lessons import begin
from optteach.model.policy import Node
from optteach.model.teachers import Memoryless, NonAdaptive, Prepared
from optteach.teachers import greedy

SQUARE = ot.Instance([[0, 0], [0, 1], [1, 0], [1, 1]], start=0, target=3)


def hub_game():
    rows = {"target": [0] * 12, "hub": [0] + [1] * 11} | {f"u{i}": [int(i == j) for j in range(12)] for i in range(12)}

    def sigma(current, candidate):
        if current == "hub":
            return int(candidate not in ("target", "u1", "u2"))
        return {"hub": 0, "target": 9}.get(candidate, 1)

    return ot.Instance(rows, sigma, start="u0", target="target")


@pytest.mark.parametrize(("kind", "limit", "accept"), COMBINATIONS)
def test_merging_states_agrees_with_the_whole_tree(kind, limit, accept):
    seen, rng = set(), random.Random(4)
    for plain, instance in games("evaluate", 25, kind, limit, accept, most_rows=6, most_examples=4):
        width, salt, start = len(plain.rows[0]), rng.random(), instance.starts[0]
        sequence = rng.choices(range(width), k=5)

        def by_history(current, shown, width=width, salt=salt):
            if len(shown) >= 3:
                return min(set(range(width)) - set(shown), default=None)
            return hash((current, shown, salt)) % width

        def by_set(current, shown, plain=plain, salt=salt):
            unseen = sorted(set(plain.examples) - set(shown)) or [None]
            return unseen[hash((current, frozenset(shown), salt)) % len(unseen)]

        for teacher, choose in [
            (lambda _, *state: by_history(*state), by_history),
            (Memoryless(lambda _, *state: by_set(*state)), by_set),
            (sequence, lambda _, shown, sequence=sequence: sequence[len(shown)] if len(shown) < 5 else None),
        ]:
            result = ot.evaluate(teacher, instance, start=start)
            assert (result.worst, result.expected) == (costs(plain, choose, start) or (None, None))
            held, shown = result.start, ()
            for example, hypothesis in result.path:
                assert example == choose(held, shown)
                shown += (example,)
                assert hypothesis in replies(plain, held, shown)
                held = hypothesis
            assert (held in plain.accepted) == (result.status == "teaches")
            assert len(shown) == result.worst or choose(held, shown) not in plain.examples
            seen.add(result.status)
    assert seen - {"runs-out"} == {"teaches", *["not-allowed"] * limit}


@pytest.mark.parametrize(("kind", "limit", "accept"), COMBINATIONS)
def test_solved_teachers_cost_what_the_brute_force_finds(kind, limit, accept):
    def worst(result):
        found = ot.evaluate(result)
        assert found.status == ("runs-out" if result.status == "infeasible" else "teaches")
        return math.inf if found.worst is None else found.worst

    for plain, instance in games("solved", 6, kind, limit, accept, most_rows=6, most_examples=4):
        starts = instance.starts
        assert worst(ot.adaptive_policy(instance)) == max(brute.adaptive(plain, h) for h in starts)
        assert worst(ot.nonadaptive_sequence(instance)) == max(brute.non_adaptive(plain, [h]) for h in starts)
        assert worst(ot.nonadaptive_sequence(instance, hide_start=True)) == brute.non_adaptive(plain, starts)


def test_one_allowed_example_can_take_three_rounds():
    rows, sigma = ["000", "001", "010", "011"], [[0, 1, 1, 1], [0, 1, 1, 1], [1, 0, 1, 1], [1, 1, 0, 1]]
    instance = ot.Instance(rows, sigma, start=3, target=0, allowed=[0])
    assert ot.evaluate([0, 0, 0], instance).worst == ot.evaluate(greedy, instance).worst == 3
    assert ot.evaluate([0, 0, 0], instance, accept=[1]).worst == 2
    refused = ot.evaluate([0, 1], instance)
    assert (refused.status, refused.path) == ("not-allowed", ((0, 2),))


@pytest.mark.parametrize("teacher", [[0, 1], (1, 0), {0, 1}, range(2), np.array([0, 1]), Prepared(lambda _: [0, 1])])
def test_any_collection_is_a_sequence(teacher):
    result = ot.evaluate(teacher, SQUARE)
    assert (result.status, result.worst, result.expected) == ("teaches", 2, Fraction(3, 2))
    assert json.loads(json.dumps(result.to_dict()))["expected"] == "3/2"


def test_a_learner_that_starts_at_the_target_costs_nothing():
    result = ot.evaluate([], SQUARE, start=3)
    assert (result.worst, result.expected, result.path) == (0, 0, ())


def test_each_cost_is_that_of_its_own_worst_start():
    plans = {0: [0, 1], 1: [0, 0, 0, 0, 1], 2: [1, 1, 0]}
    result = ot.evaluate(NonAdaptive(lambda _, start: plans[start]), SQUARE.replace(start=None))
    assert (result.start, result.worst, result.expected) == (1, 5, Fraction(31, 16))


def test_a_hidden_start_is_not_told_to_the_plan():
    told = []
    teacher = NonAdaptive(lambda _, start: told.append(start) or [0, 1])
    ot.evaluate(teacher, SQUARE, start=[0, 1], hide_start=True)
    assert told == [None]
    ot.evaluate(teacher, SQUARE, start=[0, 1])
    assert told == [None, 0, 1]


def test_sequences_for_known_starts_cannot_use_a_hidden_start():
    line = ot.Instance([[0, 0], [0, 1], [1, 1]], "hamming", target=1)
    known = ot.nonadaptive_sequence(line)
    assert ot.evaluate(known).worst == 1
    assert ot.evaluate(known, hide_start=True).status == "runs-out"


@pytest.mark.parametrize(
    ("teacher", "status"),
    [
        ([0], "runs-out"),
        (lambda *_: None, "runs-out"),
        ([0, 7], "unknown-example"),
        (lambda *_: [0], "unknown-example"),
    ],
)
def test_faults_are_reported(teacher, status):
    result = ot.evaluate(teacher, SQUARE)
    assert (result.status, result.proved, result.worst, result.expected) == (status, True, None, None)


def test_a_memoryless_loop_is_proved_and_may_have_a_finite_mean():
    result = ot.evaluate(Memoryless(lambda *_: 0), SQUARE)
    assert (result.status, result.proved, result.worst, result.expected) == ("loops", True, None, 2)
    assert result.path == ((0, 2), (0, 2))
    assert ot.evaluate(Memoryless(lambda *_: 0), SQUARE, preference="hamming").expected is None


def test_a_policy_with_a_cycle_has_an_exact_mean():
    policy = ot.Policy({"u0": 0}, [Node(0, {"hub": 0, "u1": 0, "u2": 0, "target": None})])
    result = ot.evaluate(policy, hub_game())
    assert (result.status, result.worst, result.expected) == ("loops", None, 6)


@pytest.mark.parametrize("teacher", [lambda *_: 0, NonAdaptive(lambda *_: itertools.repeat(0))])
def test_a_loop_that_sees_the_history_is_only_presumed(teacher):
    result = ot.evaluate(teacher, SQUARE)
    assert (result.status, result.proved, result.worst, result.expected) == ("loops", False, None, None)


def test_repeating_for_a_while_is_no_loop():
    def late(wait):
        return lambda _instance, _current, shown: int(len(shown) >= wait)

    assert ot.evaluate(late(50), SQUARE).worst == 51
    assert not ot.evaluate(late(1500), SQUARE).proved
    assert ot.evaluate(late(1500), SQUARE, patience=2000).worst == 1501
    assert ot.evaluate([0] * 1500 + [1], SQUARE).expected == 2 - Fraction(1, 2**1500)


def test_limits_stop_a_tree_that_is_too_wide():
    wide = ot.Instance([[0, 0, *row] for row in np.eye(4, dtype=int)] + [[1] * 6], start=0, target=3)

    def dither(_instance, current, shown):
        return current % 2 if len(shown) < 60 else 5

    result = ot.evaluate(dither, wide, max_moves=2000)
    assert (result.status, result.proved, result.worst) == ("stopped", False, None)
    assert ot.evaluate(dither, wide, time_limit=0).reason == "time limit"


def test_a_teacher_with_a_state_of_its_own_is_refused():
    examples = itertools.cycle([0, 1, 1])
    with pytest.raises(ot.InputError, match="not deterministic"):
        ot.evaluate(lambda *_: next(examples), SQUARE)


def test_a_teachers_own_error_says_where_it_happened():
    with pytest.raises(IndexError) as raised:
        ot.evaluate(lambda _instance, _current, shown: [0][len(shown)], SQUARE)
    assert raised.value.__notes__ == ["The learner held 2 and had been shown (0,)."]


@pytest.mark.parametrize("teacher", ["01", 3, {0: 1}, iter([0, 1]), NonAdaptive(lambda *_: 0)])
def test_what_is_no_teacher_is_refused(teacher):
    with pytest.raises(ot.InputError, match=r"a (teacher|plan) is"):
        ot.evaluate(teacher, SQUARE)


def test_costs_are_refused():
    with pytest.raises(ot.InputError, match="takes no costs"):
        ot.evaluate([0, 1], SQUARE.replace(costs=[1, 2]))


def test_a_class_is_not_listed_to_be_evaluated(monkeypatch):
    instance = ot.load("two-rec:8")
    monkeypatch.setattr(type(instance.cls), "listed", None)
    cells = [f"{row},{col}" for row in range(8) for col in range(2, 8)]
    assert ot.evaluate(cells[:-1], instance).status == "runs-out"
    assert ot.evaluate(cells, instance).worst == 48


def test_a_lesson_can_be_continued_twice_and_asks_once():
    calls = []
    lesson = begin(lambda _instance, current, shown: calls.append((current, shown)) or len(shown), SQUARE, 0)
    assert (lesson.after(2).example, lesson.after(3).example, lesson.after(3).done) == (1, None, True)
    assert calls == [(0, ()), (2, (0,))]


def test_a_policy_runs_out_on_a_reply_that_it_does_not_list():
    assert begin(ot.Policy({0: 0}, [Node(0, {3: None})]), SQUARE, 0).after(2).example is None
