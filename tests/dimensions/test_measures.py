import json
from random import Random

import numpy as np
import pytest
from brute import dimensions as brute

import optteach as ot
from optteach.dimensions import queries, recursive, shattering
from optteach.dimensions.measures import MEASURES, applicable, side_by_side

WITNESSED = ["rtd", "pbtd", "vcd", "nctd", "queries"]


def classes(seed, count, most_rows, most_examples, labels=(2, 3)):
    rng = Random(seed)
    return [brute.random_rows(rng, most_rows, most_examples, rng.choice(labels)) for _ in range(count)]


@pytest.mark.parametrize(
    ("family", "values"),
    [
        ("warmuth", {"vcd": 2, "td": 3, "rtd": 3, "nctd": 2, "queries": 4}),
        ("chen-cheng-tang", {"vcd": 3, "td": 5, "rtd": 5, "nctd": 3}),
        ("halfspaces:3", {"vcd": 4, "td": 8, "rtd": 4}),
        ("halfspaces:4", {"vcd": 5, "td": 16, "rtd": 5}),
        ("halfspaces:5", {"vcd": 6, "td": 32, "rtd": 6}),
        ("powerset:1", {"vcd": 1, "td": 1, "rtd": 1}),
        ("powerset:2", {"vcd": 2, "td": 2, "rtd": 2, "nctd": 1}),
        ("powerset:3", {"vcd": 3, "td": 3, "rtd": 3, "nctd": 2}),
        ("powerset:4", {"vcd": 4, "td": 4, "rtd": 4, "nctd": 2}),
        ("threshold:100", {"queries": 7, "rtd": 1}),
        ("rectangles:6", {"queries": 35, "vcd": 4}),
        ("intervals:40", {"queries": 39, "vcd": 2}),
    ],
)
def test_known_values(family, values):
    assert {name: ot.dimension(ot.load(family), name).value for name in values} == values


@pytest.mark.parametrize("engine", ["auto", "search", "cp-sat", "ilp"])
def test_rtd_equals_brute_force(engine):
    for rows in classes(engine, 150 if engine in ("auto", "search") else 15, 20, 6):
        result = ot.dimension(rows, "rtd", engine=engine)
        assert result.value == brute.rtd(rows)
        brute.check_witness(rows, result)


def test_rtd_when_neighbours_are_tried_first(monkeypatch):
    monkeypatch.setattr(recursive, "FEW", 2)
    monkeypatch.setattr(recursive, "NEIGHBOURS", 1)
    for rows in classes(1, 100, 30, 6):
        result = ot.dimension(rows, "rtd")
        assert result.value == brute.rtd(rows)
        brute.check_witness(rows, result)


def test_rtd_with_an_index_and_every_round_on_the_workers(monkeypatch):
    monkeypatch.setattr(recursive, "SMALL", 0)
    monkeypatch.setattr("optteach.sets.packed.INDEXED_FROM", 2)
    for rows in classes(8, 60, 30, 6):
        result = ot.dimension(rows, "rtd", workers=3)
        assert result.value == brute.rtd(rows) and result.plan == ot.dimension(rows, "rtd", workers=1).plan
        brute.check_witness(rows, result)


def test_pbtd_is_the_best_of_all_orders_and_its_preference_attains_it():
    for rows in classes(2, 60, 6, 4):
        result = ot.dimension(rows, "pbtd")
        assert result.value == brute.pbtd(rows)
        assert ot.dimension(rows, "pbtd-given", preference=result.preference).value == result.value


def test_vcd_equals_brute_force():
    for rows in classes(3, 300, 60, 8, labels=[2]):
        result = ot.dimension(rows, "vcd")
        assert result.value == brute.vcd(rows)
        brute.check_witness(rows, result)


def test_vcd_finds_a_set_that_is_planted_among_many_columns():
    rng = np.random.default_rng(0)
    table = rng.integers(0, 2, (32, 200))
    table[:, [3, 63, 64, 127, 199]] = np.arange(32)[:, None] >> np.arange(5) & 1
    assert ot.dimension(table, "vcd").shattered == (3, 63, 64, 127, 199)


def test_queries_equal_brute_force():
    for rows in classes(4, 300, 30, 7, labels=[2, 2, 3, 5]):
        result = ot.dimension(rows, "queries")
        assert result.value == brute.queries(rows) >= queries.disjoint_bound(np.array(rows), ot.Budget())
        brute.check_witness(rows, result)


@pytest.mark.parametrize("memory", [1, 500, 2**20])
def test_queries_on_wide_sparse_classes_with_a_memory_that_evicts(monkeypatch, memory):
    monkeypatch.setattr(queries, "MEMORY_BYTES", memory)
    rng = np.random.default_rng(memory)
    for _ in range(15):
        table = np.zeros((10, 130), np.bool_)
        table[:, rng.choice(130, 9, replace=False)] = narrow = rng.random((10, 9)) < 0.2
        assert ot.dimension(table, "queries").value == brute.queries(set(map(tuple, narrow.tolist())))


@pytest.mark.parametrize(("module", "measure"), [(queries, "queries"), (shattering, "vcd")])
def test_a_search_that_pauses_at_every_step_gives_the_same(monkeypatch, module, measure):
    monkeypatch.setattr(module, "WORK_PER_CALL", 1)
    for rows in classes(5, 50, 30, 7, labels=[2]):
        assert ot.dimension(rows, measure).value == getattr(brute, measure)(rows)


def test_the_known_inequalities():
    for rows in classes(7, 40, 24, 6, labels=[2]):
        v = {name: result.value for name, result in side_by_side(rows).items()}
        assert v["nctd"] <= v["rtd"] == v["pbtd"] <= v["td"] <= v["queries"]
        assert v["td-min"] <= min(v["rtd"], v["td-mean"]) and 2 ** v["vcd"] <= len(rows) <= 2 ** v["queries"]


@pytest.mark.parametrize("measure", [*WITNESSED, "pbtd-local"])
@pytest.mark.parametrize("table", [[[0, 1]], [[]], [["a"], ["a"]]])
def test_one_hypothesis_needs_nothing(measure, table):
    result = ot.dimension(table, measure)
    assert (result.measure, result.value) == (measure, 0)
    assert json.dumps(result.to_dict()) and list(result.lines())


def test_witnesses_speak_in_names():
    cls = ot.HypothesisClass(
        {"ant": ["six", "no"], "bee": ["six", "yes"], "cat": ["four", "no"]}, None, ["legs", "fly"]
    )
    assert list(ot.dimension(cls, "queries").lines()) == [
        "Query tree:",
        "  ask legs",
        "    six: ask fly",
        "      no: it is ant",
        "      yes: it is bee",
        "    four: it is cat",
    ]
    data = ot.dimension(cls, "pbtd").to_dict()
    assert data["plan"][0] == {"hypothesis": "bee", "examples": ["fly"]} and data["preference"]["ant"] == 0


@pytest.mark.parametrize("measure", [*WITNESSED, "pbtd-local"])
def test_unknown_cells_are_refused(measure):
    with pytest.raises(ot.InputError, match=f"{measure} needs every label"):
        ot.dimension(ot.HypothesisClass([[0, None], [1, 1]], missing="unknown"), measure)


def test_bad_questions_are_refused():
    with pytest.raises(ot.InputError, match="example 1 has more than two labels"):
        ot.dimension([[0, 0], [1, 1], [1, 2]], "vcd")
    with pytest.raises(ot.InputError, match="nearest: 'rtd'"):
        side_by_side([[0]], ["td", "rtdd"])
    with pytest.raises(ot.InputError, match="nearest: 'cp-sat'"):
        ot.dimension([[0]], "vcd", engine="cpsat")


@pytest.mark.parametrize(
    ("instance", "measure", "engine"),
    [
        (ot.Instance([[0], [1], [2]]), "vcd", "auto"),
        (ot.Instance([[0], [1]]), "pbtd-given", "auto"),
        (ot.Instance(ot.HypothesisClass([[0], [1], [None]], missing="unknown")), "rtd", "auto"),
        (ot.Instance([[0], [1]], costs=[2]), "gap", "auto"),
        (ot.Instance([[0], [1]], "hamming"), "adaptive", "ilp"),
    ],
)
def test_a_misfit_is_refused_before_any_measure_is_solved(instance, measure, engine):
    seen = []
    with pytest.raises(ot.InputError):
        side_by_side(instance, ["td", measure], engine=engine, progress=lambda *done: seen.append(done))
    assert not seen
    side_by_side(instance, ["td"], progress=lambda *done: seen.append(done))
    assert seen


def test_all_holds_the_measures_that_apply():
    binary, games = [[0], [1]], {"adaptive", "non-adaptive", "gap"}

    def absent(*arguments):
        return set(MEASURES) - {"pbtd-local"} - set(applicable(ot.Instance(*arguments)))

    assert absent(binary) == games | {"pbtd-given"}
    assert absent([[0], [1], [2]], [1, 2, 3]) == games | {"vcd"}
    assert absent(binary, "hamming") == {"pbtd-given"}
    assert absent(ot.HypothesisClass([[0], [None]], missing="unknown")) == games | {"pbtd-given", *WITNESSED}
    results = side_by_side(binary, preference="hamming")
    assert [result.measure for result in results.values()] == list(results) == applicable(results["td"].instance)
