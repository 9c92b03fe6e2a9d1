import math

import pytest
from brute import game as brute
from brute.kit import myopic, plain
from games import COMBINATIONS
from games import games as brute_games
from hypothesis import given, settings

import optteach as ot
from optteach.model.budget import on_budget, running_budget
from optteach.model.lessons import begin
from optteach.model.rivals import rivals
from optteach.sets.greedy import greedy_order
from optteach.teachers.reference import (
    REFERENCE,
    greedy,
    greedy_cover,
    greedy_set,
    optimal_adaptive,
    optimal_non_adaptive,
)
from optteach.testing import Counterexample, Undecided, assert_teaches, assert_within, games


@settings(max_examples=150)
@given(games(learner=["classical", "global"]))
def test_greedy_set_cover_keeps_its_logarithmic_bound(game):
    assert_within(greedy_set, game, lambda game: 1 + math.log(max(1, len(rivals(game)))))
    assert_teaches(greedy_cover, game)


@pytest.mark.parametrize(("kind", "limit", "accept"), COMBINATIONS)
def test_the_myopic_teacher_follows_its_definition(kind, limit, accept):
    for rules, game in brute_games("myopic", 8, kind, limit, accept):
        lessons = [begin(greedy, game, start) for start in game.starts if start not in rules.accepted]
        for lesson in lessons:
            assert lesson.example == myopic(rules, lesson.current, lesson.shown)
            if lesson.example is not None and len(lessons) < 10:
                replies = game.favourites(lesson.current, [*lesson.shown, lesson.example])
                lessons += [lesson.after(reply) for reply in replies if reply not in rules.accepted]
        if not limit:
            assert_teaches(greedy, game)


@pytest.mark.parametrize(("kind", "limit", "accept"), COMBINATIONS)
def test_greedy_cover_keeps_to_the_rules(kind, limit, accept):
    for rules, game in brute_games("cover", 15, kind, limit, accept):
        sequence = greedy_cover(game)
        assert set(sequence) <= set(rules.examples)
        if rules.space_after(rules.examples) <= rules.accepted:
            assert brute.teaches(rules, game.starts, sequence)


def test_an_empty_teaching_set_is_no_sequence():
    shielded = ot.Instance(["00", "10", "01", "11"], [1, 1, 1, 0], start=1, target=0, accept=[3])
    assert greedy_set(shielded) == set()
    assert_within(greedy_set, shielded)
    assert ot.evaluate(greedy_cover, shielded).worst == 2
    with pytest.raises(Counterexample, match="does not rule out 2"):
        assert_teaches({0}, shielded)


@settings(max_examples=60)
@given(games())
def test_the_optimal_teachers_are_optimal(game):
    rules, start = plain(game), game.cls.index(game.start)
    assert ot.evaluate(optimal_adaptive, game).worst == brute.adaptive(rules, start)
    assert ot.evaluate(optimal_non_adaptive, game).worst == brute.non_adaptive(rules, [start])


def test_greedy_set_cover_weighs_costs():
    instance = ot.Instance([[0, 0, 0], [1, 1, 0], [1, 0, 1]], target=0)
    assert greedy_order(instance) == [0]
    assert greedy_order(instance.replace(costs=[3, 1, 0])) == [2, 1]


@pytest.mark.parametrize("name", REFERENCE)
def test_every_reference_teacher_teaches_two_rectangles(name):
    assert ot.evaluate(REFERENCE[name], ot.load("two-rec:2x4")).worst >= 3


@pytest.mark.parametrize("teacher", [greedy, optimal_adaptive, optimal_non_adaptive])
def test_a_reference_teacher_stops_thinking_when_the_budget_ends(teacher):
    instance, budget = ot.load("two-rec:4").replace(start="0,0-1,1+3,0-3,3", target="1,1-2,2"), ot.Budget(0)
    with on_budget(budget), pytest.raises(ot.Stopped, match="time limit"):
        _ = begin(teacher, instance, instance.start).example
    assert running_budget().stopped is None
    result = ot.evaluate(teacher, instance, time_limit=0)
    assert (result.status, result.reason, result.worst) == ("stopped", "time limit", None)
    with pytest.raises(Undecided):
        assert_teaches(teacher, instance, time_limit=0)
