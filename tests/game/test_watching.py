"""Hints, moving bounds, and games that are large or deep."""

import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from brute import game as brute
from countdown import Countdown
from games import games

import optteach as ot
from optteach.game import policies
from optteach.game.beam import Beam
from optteach.game.planner import plans
from optteach.game.search import Search
from optteach.model.bits import members
from optteach.teachers import greedy

LATTICE = ot.load("lattice:6")


def heard(solve, instance, **options):
    bounds = []
    return solve(instance, on_bounds=lambda *both: bounds.append(both), **options), bounds


@pytest.mark.parametrize("solve", [ot.adaptive_policy, ot.nonadaptive_sequence, ot.gap])
def test_the_bounds_only_close_in(solve):
    result, bounds = heard(solve, LATTICE)
    assert len(bounds) > 2
    assert bounds[-1] == (result.value, result.value)
    for (lower, upper), (raised, lowered) in pairwise(bounds):
        assert lower <= raised and (upper is None or lowered <= upper) and (lower, upper) != (raised, lowered)


def test_a_hint_is_the_first_upper_bound():
    sequence = ot.nonadaptive_sequence(LATTICE).examples
    for solve in (ot.adaptive_policy, ot.nonadaptive_sequence):
        assert heard(solve, LATTICE, hint=list(sequence))[1][0] == (1, 12)
    shop = ot.load("two-rec:4")
    assert heard(ot.adaptive_policy, shop, hint=greedy)[1][0] == (1, ot.evaluate(greedy, shop).worst)


def test_no_hint_changes_an_optimum(caplog):
    for game, instance in games(0, 40, most_rows=12):
        for hint in (list(game.examples), [0], lambda _, current, shown: 0):
            result = ot.adaptive_policy(instance, hint=hint)
            assert result.value == max(brute.adaptive(game, h) for h in instance.starts)
            assert result.value == max(brute.worst_of(game, result.policy, h) for h in instance.starts)
        fixed = ot.nonadaptive_sequence(instance, hint=[0]).value
        assert fixed == max(brute.non_adaptive(game, [h]) for h in instance.starts)
    assert "The hint was not seen to finish" in caplog.text


def test_a_sequence_takes_no_hint_that_watches():
    with pytest.raises(ot.InputError, match="the hint watches the learner"):
        ot.nonadaptive_sequence(LATTICE, hint=greedy)


@pytest.mark.parametrize("kind", brute.KINDS)
def test_each_plan_wins_in_every_history_that_it_claims(kind):
    for looks, (game, instance) in enumerate(games(1, 20, kind, accept=True, most_rows=12, most_examples=5)):
        result = ot.adaptive_policy(instance, time_limit=Countdown(looks % 4 and 1000))
        policy = plans(result, ot.Budget())
        for index, plan in enumerate(policy.nodes):
            for shown in range(1 << len(game.examples)):
                space = game.space_after(list(members(shown)))
                if plan.holds in space and not plan.needs & ~shown and not plan.avoids & shown:
                    states = [(index, plan.holds, space)]
                    for _ in range(plan.rounds):
                        states = [after for state in states for after in brute.replies(game, policy, state)[0]]
                    assert not states


@pytest.mark.parametrize("kind", ["classical", "global", "local"])
def test_replies_too_many_to_list_are_the_same(kind, monkeypatch):
    for game, instance in games(2, 20, kind, most_rows=12):
        listed = ot.adaptive_policy(instance, time_limit=Countdown(0)).policy
        with monkeypatch.context() as patch:
            patch.setattr(policies, "MAX_LISTED_REPLIES", -1)
            compact = ot.adaptive_policy(instance, time_limit=Countdown(0)).policy
        assert [dict(node.next) for node in compact.nodes] == [node.next for node in listed.nodes]
        assert str(compact) == str(listed)
        for short, full in zip(compact.to_dict()["nodes"], listed.to_dict()["nodes"], strict=True):
            assert all(short["next"].get(h, short.get("otherwise")) == index for h, index in full["next"].items())
        assert all(brute.worst_of(game, compact, h) < 99 for h in instance.starts)


def test_a_stopped_search_on_a_large_class_has_a_policy():
    cls = ot.load("powerset:18").cls
    result = ot.adaptive_policy(cls, "0" * 18, start="1" * 18, preference="hamming", time_limit=Countdown(2))
    assert (result.status, result.upper, len(result.policy.nodes)) == ("bounded", 18, 18)


def test_a_policy_of_a_million_replies_is_not_listed():
    policy = ot.adaptive_policy(np.eye(1501, 1500, dtype=bool), 1500, start=0).policy
    assert policy.follow(0, 17, 1499).show == 2
    assert policy.to_dict()["nodes"][0] == {"show": "0", "next": {"1500": None}, "otherwise": 1}


def test_a_deep_search_fits_a_small_stack():
    program = """
import threading, numpy as np, optteach as ot
from optteach.game.facts import FactSearch
from optteach.jit import always_compile
always_compile()
game = ot.Instance(np.eye(65, 64, dtype=bool), lambda h: np.arange(65), 0, 64).game
search = FactSearch(game, ot.Budget())
search.non_adaptive([0], 0, 1)
threading.stack_size(64 << 10)
threading.Thread(target=lambda: print(search.non_adaptive([0], 0, 64).rounds)).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "64\n"


def test_the_beam_may_run_out_of_widths():
    rows = np.eye(7, 6, dtype=bool)
    search = Search(ot.Instance(rows, lambda h, g: (g == 6, (g - h) % 6), 0, 6).game, ot.Budget())
    assert Beam(search, [0]).shorter_than(2, slices=10_000) == ()


def test_the_second_teacher_gets_the_time_that_the_first_leaves():
    game = ot.Instance(np.eye(5, 4, dtype=bool), lambda h, g, space: g == 4, 0, 4).game
    search = Search(game, first := ot.Budget())
    assert not search.can_win(0, 0, 1)
    first.cancel()
    search.budget = ot.Budget()
    assert search.non_adaptive([0], 0, 4).wins
