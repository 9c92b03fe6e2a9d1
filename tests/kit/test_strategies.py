import subprocess
import sys

import pytest
from brute import game as brute
from brute.kit import plain
from hypothesis import given, settings
from hypothesis import strategies as st

import optteach as ot
from optteach.testing import games, hypothesis_classes, preferences


def drawn(strategy, count):
    cases = []
    settings(max_examples=count)(given(strategy)(lambda case: cases.append(case)))()
    return cases


def test_default_games_are_often_deep_and_often_have_a_gap():
    cases = drawn(games(), 300)
    costs = [
        (brute.adaptive(plain(g), start), brute.non_adaptive(plain(g), [start]))
        for g in cases
        for start in [g.cls.index(g.start)]
    ]
    assert sum(adaptive >= 3 for adaptive, _ in costs) >= len(cases) / 4
    assert sum(fixed > adaptive for adaptive, fixed in costs) >= len(cases) / 20
    assert {game.preference.name for game in cases} == {"classical", "global", "hamming", "local"}
    assert all(game.start != game.target for game in cases)


@pytest.mark.parametrize(
    ("hypotheses", "examples", "labels"),
    [((8, 8), (1, 3), 2), ((1, 2), (1, 1), 2), ((5, 9), (2, 4), 3), ((70, 200), (20, 30), 2)],
)
def test_classes_keep_to_their_sizes(hypotheses, examples, labels):
    sizes = dict(zip(["min_hypotheses", "max_hypotheses", "min_examples", "max_examples"], hypotheses + examples))  # noqa: B905
    classes = drawn(hypothesis_classes(**sizes, labels=labels), 12)
    for cls in classes:
        assert hypotheses[0] <= len(cls) <= hypotheses[1]
        assert examples[0] <= len(cls.examples) <= examples[1]
        assert not cls.twins
    assert {label for cls in classes for label in cls.labels.flat} == set(range(labels))


def test_a_sticky_learner_stays_while_it_is_consistent():
    for game in drawn(games(learner="sticky", hide_start=True, max_hypotheses=6), 25):
        assert game.hide_start
        assert game.start is None
        assert all(game.favourites(h, []) == [h] for h in game.cls.hypotheses)


@settings(max_examples=20)
@given(
    hypothesis_classes(max_hypotheses=5),
    st.sampled_from(["classical", "global", "hamming", "local", "version-space", "history"]),
    st.data(),
)
def test_preferences_are_of_the_kind_asked_for(cls, kind, data):
    assert ot.Instance(cls, data.draw(preferences(cls, learner=kind))).preference.name == kind


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"learner": "locl"}, "nearest: 'local'"),
        ({"learner": []}, "no kind of learner"),
        ({"allowed": "postive"}, "nearest: 'positive'"),
        ({"allowed": "positive", "labels": 3}, "need labels=2"),
        ({"max_accepted": -1}, "max_accepted is -1"),
        ({"labels": 1}, "labels is 1"),
        ({"min_hypotheses": 20}, "max_hypotheses is 12"),
        ({"min_hypotheses": 9, "max_examples": 3}, "cannot tell 9"),
        ({"max_hypotheses": 10**6}, "to 200"),
    ],
)
def test_impossible_arguments_are_refused(arguments, message):
    with pytest.raises(ot.InputError, match=message):
        games(**arguments)


def test_only_the_strategies_need_hypothesis():
    script = (
        "import sys; sys.modules['hypothesis'] = None\n"
        "from optteach.testing import assert_teaches\n"
        "assert_teaches([0], [[0], [1]]); print('checked')\n"
        "from optteach.testing import games"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.stdout == "checked\n"
    assert "pip install hypothesis" in done.stderr.splitlines()[-1]


def test_the_wider_model_is_drawn_when_asked_for():
    cases = drawn(games(allowed="some", max_accepted=2, max_hypotheses=7), 100)
    assert {len(game.accept) for game in cases} == {0, 1, 2}
    assert all(game.start not in game.accept for game in cases)
    limited = [game for game in cases if len(game.allowed) < len(game.cls.examples)]
    assert {brute.adaptive(plain(game), game.cls.index(game.start)) < 99 for game in limited} == {True, False}
    assert {game.allowed for game in drawn(games(allowed="positive"), 5)} == {"positive"}


@pytest.mark.parametrize("kind", ["version-space", "history"])
def test_unstable_learners_drop_favourites_that_still_fit(kind):
    def is_unstable(game):
        before = set(game.favourites(game.start, []))
        fitting = {x: before & set(game.version_space([x])) for x in game.cls.examples}
        return any(left and left != set(game.favourites(game.start, [x])) for x, left in fitting.items())

    assert sum(map(is_unstable, drawn(games(learner=kind), 50))) > 10
