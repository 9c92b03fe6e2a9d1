"""How arrays, frames, functions, twins, preferences and costs are taken in."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import optteach as ot

ROWS = [[0, 0], [0, 1], [1, 1]]
NAMED = ot.HypothesisClass(ROWS, "pqr", "ab")


@pytest.mark.parametrize(
    "table",
    [
        ROWS,
        tuple(map(tuple, ROWS)),
        iter(ROWS),
        np.array(ROWS, bool),
        np.array(ROWS, float),
        np.asfortranarray(ROWS),
        2 * np.array(ROWS) - 1,
        np.array([["no", "no"], ["no", "yes"], ["yes", "yes"]]),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).astype("category"),
        pd.DataFrame(ROWS).astype({0: "boolean", 1: "Int64"}),
    ],
)
def test_tables_of_every_kind(table):
    cls = ot.HypothesisClass(table)
    assert (cls.hypotheses, cls.examples) == ((0, 1, 2), (0, 1))
    assert cls.differences(1).tolist() == [[False, True], [False, False], [True, False]]


def test_frames_and_mappings_bring_their_names():
    cls = ot.HypothesisClass(pd.DataFrame(ROWS, ["frog", "frog", "toad"], ["a", "a"]))
    assert (cls.hypotheses, cls.examples) == (("frog", "frog (2)", "toad"), ("a", "a (2)"))
    assert ot.HypothesisClass({"p": "ab", "q": "aa"}).label("p", 1) == "b"


def test_labels_that_look_alike_stay_apart():
    assert ot.HypothesisClass([[1], ["1"]]).size == 2
    assert ot.HypothesisClass([[2**64], [2**64 + 1]]).size == 2
    assert ot.HypothesisClass(pd.DataFrame({"a": [2**60, 2**60 + 1], "b": [0.5, 0.5]})).size == 2
    assert ot.HypothesisClass(np.arange(257)[:, None]).size == 257


def test_a_class_does_not_follow_later_changes_to_its_array():
    array = np.array(ROWS)
    cls = ot.HypothesisClass(array)
    array[:] = 0
    assert cls.labels.tolist() == ROWS


def test_a_function_of_the_users_own_objects():
    sets = [frozenset(), frozenset({1}), frozenset({1, 2})]
    cls = ot.HypothesisClass.from_function(sets, range(1, 3), lambda h, x: x in h)
    assert ot.teaching_set(cls, frozenset({1})).examples == (1, 2)


@pytest.mark.parametrize(
    "table",
    [
        [[0, 0], [0, None]],
        np.array([[0, 0], [0, np.nan]]),
        np.ma.masked_equal([[0, 0], [0, 9]], 9),
        pd.DataFrame([[0, 0], [0, pd.NA]], dtype="Int64"),
    ],
)
def test_missing_cells_need_a_choice(table):
    with pytest.raises(ot.InputError, match="hypothesis 1 has no label for example 1"):
        ot.HypothesisClass(table)
    assert ot.teaching_set(ot.HypothesisClass(table, missing="value"), 0).value == 1
    assert ot.teaching_set(ot.HypothesisClass(table, missing="unknown"), 0).status == "infeasible"


@pytest.mark.parametrize("table", [[], [1, 2], [[0, 1], [0]], np.zeros((2, 2, 2)), [[[0]], [[1]]], 5])
def test_what_is_no_table_is_refused(table):
    with pytest.raises(ot.InputError):
        ot.HypothesisClass(table)


def test_twins_are_one_hypothesis_under_any_of_their_names():
    cls = ot.HypothesisClass({"p": [0, 0], "q": [0, 1], "again": [0, 0]})
    assert (cls.hypotheses, cls.twins) == (("p", "q"), {"p": ("again",)})
    assert ot.Instance(cls, target="again", start=["p", "again"]).starts == ("p",)
    assert ot.teaching_set(cls, "again", preference=[0, 1, 0]).value == 0
    for preference in [0, 1, 2], [[0, 1, 0], [0, 1, 0], [1, 0, 1]]:
        with pytest.raises(ot.InputError, match="'p' and 'again'"):
            ot.Instance(cls, preference)


@pytest.mark.parametrize(
    "preference",
    [
        [2, 1, 1],
        np.array([0.2, 0.1, 0.1]),
        [2**60 + 1, 2**60, float(2**60)],
        [(1, 0), (0, 5), (0, 5)],
        {"r": 1, "q": 1, "p": 2},
        pd.Series({"r": 1, "q": 1, "p": 2}),
        [[2, 1, 1]] * 3,
        pd.DataFrame([[1, 1, 2]] * 3, list("pqr"), list("rqp")),
        lambda current, candidate: (candidate == "p", 0),
    ],
)
def test_preferences_of_every_kind(preference):
    assert ot.Instance(NAMED, preference, target="q").favourites("p", []) == ["q", "r"]


def test_a_matrix_has_a_row_for_the_current_hypothesis():
    instance = ot.Instance(NAMED, [[1, 1, 0], [0, 1, 1], [1, 0, 1]], target="q")
    assert [instance.favourites(h, []) for h in "pqr"] == [["r"], ["p"], ["q"]]


@pytest.mark.parametrize("preference", [[1, 2], [1, float("nan"), 2], [1, None, 2], [1, "a", 2], {"p": 1}, "haming", 3])
def test_faulty_preferences_are_refused(preference):
    with pytest.raises(ot.InputError):
        ot.Instance(NAMED, preference)


@pytest.mark.parametrize(
    "costs",
    [
        [0.1, 2],
        ["0.1", "4/2"],
        [Decimal("0.1"), np.int64(2)],
        np.array([0.1, 2], np.float32),
        {"b": 2, "a": Fraction(1, 10)},
        pd.Series({"b": 2, "a": 0.1}),
    ],
)
def test_costs_are_taken_as_written(costs):
    assert ot.Instance(NAMED, costs=costs).costs == (Fraction(1, 10), 2)


@pytest.mark.parametrize("costs", [[1], [1, -1], [1, float("nan")], [1, float("inf")], [1, "1e99999"], {"a": 1}, "12"])
def test_faulty_costs_are_refused(costs):
    with pytest.raises(ot.InputError):
        ot.Instance(NAMED, costs=costs)
