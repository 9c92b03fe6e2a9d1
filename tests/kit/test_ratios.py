import math
from fractions import Fraction
from functools import partial
from random import Random

import pytest
from brute import game as brute
from brute.kit import costs, myopic, plain, smallest_set
from hypothesis import strategies as st

import optteach as ot
from optteach.teachers import greedy, greedy_set, optimal_adaptive
from optteach.testing import games, worst_ratio
from optteach.testing.climbing import edited, first_sketch, simpler
from optteach.testing.sketches import Limits

SQUARE = ot.Instance(["00", "01", "10", "11"], start=0, target=3)


def test_it_finds_the_smallest_trap_for_greedy_set_cover():
    # Greedy must tie with a best example at first, and each example that it takes must rule out something new.
    found = worst_ratio(greedy_set, learner="classical", max_examples=3, tries=1000)
    assert (found.ratio, found.instance.cls.size) == (Fraction(3, 2), 5)
    assert (len(greedy_set(found.instance)), smallest_set(plain(found.instance))) == (found.cost, found.optimum)


def test_the_ratio_is_that_of_the_brute_force_and_a_seed_decides_it():
    found, again = (worst_ratio(greedy, max_hypotheses=7, max_examples=4, tries=400) for _ in range(2))
    rules, start = plain(found.instance), found.instance.cls.index(found.instance.start)
    assert found.ratio == Fraction(costs(rules, partial(myopic, rules), start)[0], brute.adaptive(rules, start)) > 1
    assert str(found) == str(again)
    assert f"is {found.ratio}.\nThe teacher costs {found.cost}, but" in str(found)


def test_an_optimal_teacher_has_the_ratio_one_in_the_wider_model():
    found = worst_ratio(optimal_adaptive, learner="history", allowed="some", max_accepted=1, max_examples=4, tries=60)
    assert (found.ratio, found.instance.cls.size) == (1, 2)


def test_a_teacher_that_fails_has_no_finite_ratio():
    found = worst_ratio(lambda game, current, shown: None if shown else game.errors(current)[0], tries=200)
    assert (found.ratio, found.cost) == (math.inf, None)
    assert found.instance.cls.size <= 3


def test_games_of_the_user():
    found = worst_ratio([0, 0, 0, 1], [SQUARE.replace(allowed=[0]), SQUARE, SQUARE.replace(preference=[1, 0, 1, 0])])
    assert (found.ratio, found.tried, found.instance) == (2, 3, SQUARE)
    assert worst_ratio([0, 0, 0, 1], SQUARE.replace(target=None)).tried == 4


def test_a_strategy_shrinks_the_worst_game():
    widths = st.integers(1, 1000).map(
        lambda n: ot.Instance([[0] * n, [0] * min(n - 1, 6) + [1] * max(n - 6, 1)], None, 1, 0)
    )
    found = worst_ratio(ot.NonAdaptive(lambda game, _: game.cls.examples), widths, tries=10)
    assert (found.ratio, len(found.instance.cls.examples)) == (7, 7)


@pytest.mark.parametrize("source", [None, games()])
def test_a_stop_gives_the_worst_so_far_and_an_error_gets_out(source):
    budget, calls = ot.Budget(), iter(range(10**6))

    def stopping(instance, current, shown):
        if next(calls) == 100:
            budget.cancel()
        return instance.errors(current)[0]

    assert worst_ratio(stopping, source, time_limit=budget).stopped == "cancelled"
    with pytest.raises(ot.Stopped):
        worst_ratio(greedy, source, time_limit=0)
    with pytest.raises(ZeroDivisionError):
        worst_ratio(lambda *_: 1 / 0, source)


def test_edits_keep_to_the_limits():
    limits, rng = Limits(3, 5, 2, 3, labels=3, learner="sticky", allowed="some", max_accepted=1), Random(0)
    sketch, seen = first_sketch(limits, rng), set()
    for _ in range(500):
        sketch = edited(sketch, limits, rng)
        game = rng.choice([sketch, *simpler(sketch, limits)]).instance(limits)
        assert not game.cls.twins
        assert game.start not in game.game.accepted
        assert game.favourites(game.start, []) == [game.start]
        seen.add((game.cls.size, len(game.cls.examples), len(game.accept)))
    assert seen == {(n, m, k) for n in (3, 4, 5) for m in (2, 3) for k in (0, 1)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_example": 3}, "nearest: 'max_examples'"),
        ({"tries": 0}, "tries is 0"),
        ({"games": [SQUARE], "labels": 3}, "games of your own"),
        ({"games": [SQUARE.replace(allowed=[])]}, "none of the 1 games"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ot.InputError, match=message):
        worst_ratio(greedy, **arguments)
