import csv
from math import inf
from random import Random

import networkx as nx
import pytest
from brute import dimensions as brute
from click.testing import CliRunner

import optteach as ot
from optteach.cli import main
from optteach.dimensions.measures import MEASURES, applicable, side_by_side


def value(result):
    assert result.status != "bounded"
    return inf if result.status == "infeasible" else result.value


def questions(count, most_rows, most_examples):
    rng = Random(count)
    for _ in range(count):
        rows = brute.random_rows(rng, most_rows, most_examples)
        yield rows, rng.choice(["positive", "negative", [x for x in range(len(rows[0])) if rng.random() < 0.8]])


def test_allowed_examples_equal_brute_force():
    for rows, allowed in questions(100, 10, 5):
        results = side_by_side(rows, ["td", "td-min", "rtd", "nctd"], allowed=allowed)
        sizes = [brute.teaching_size(row, rows, allowed) for row in rows]
        expected = [max(sizes), min(sizes), brute.rtd(rows, allowed), brute.nctd(rows, allowed)]
        assert list(map(value, results.values())) == expected
        for name in ("td", "rtd", "nctd"):
            if results[name].upper is not None:
                brute.check_witness(rows, results[name])


def test_pbtd_under_allowed_examples_is_the_best_of_all_orders():
    for rows, allowed in questions(50, 5, 4):
        result = ot.dimension(rows, "pbtd", allowed=allowed)
        assert value(result) == brute.pbtd(rows, allowed)
        if result.value is not None:
            assert ot.dimension(rows, "pbtd-given", preference=result.preference, allowed=allowed).value == result.value


def test_vcd_counts_the_listed_examples_only():
    for rows, allowed in questions(60, 20, 5):
        if isinstance(allowed, list):
            assert ot.dimension(rows, "vcd", allowed=allowed).value == brute.vcd(
                [[r[x] for x in allowed] for r in rows]
            )


def test_what_has_no_meaning_is_refused_and_left_out_of_all():
    positive = ot.Instance(["00", "01"], allowed="positive")
    for measure in ("vcd", "queries"):
        assert measure not in applicable(positive)
        with pytest.raises(ot.InputError, match=f"{measure} has no meaning.*only positive"):
            ot.dimension(positive, measure)
    for measure in MEASURES:
        with pytest.raises(ot.InputError, match="accepted hypotheses"):
            ot.dimension(ot.Instance(["00", "01"], accept=[1]), measure)
    with pytest.raises(ot.InputError, match="not to rtd"):
        ot.dimension(positive, "rtd", start=0)


KUMMER = [[int((r == i) != (c == j)) for r in range(4) for c in range(4)] for i in range(4) for j in range(4)]


@pytest.mark.parametrize(
    ("cls", "plain", "positive"),
    [
        *((ot.load(f"powerset:{n}"), {"nctd": (n + 1) // 2}, {"nctd": n}) for n in range(1, 7)),
        (ot.load("warmuth"), {}, {"nctd": 2}),
        (["1101", "0100", "1110", "0111", "1011", "0001", "0010", "1000"], {"nctd": 1, "pbtd": 3}, {"nctd": 2}),
        (KUMMER, {"pbtd": 3}, {"nctd": 1}),
        *((ot.balls(nx.cycle_graph(n)), {"nctd": 2, "vcd": 3}, {}) for n in (6, 7, 12)),
    ],
)
def test_known_values(cls, plain, positive):
    assert {name: ot.dimension(cls, name).value for name in plain} == plain
    assert {name: ot.dimension(cls, name, allowed="positive").value for name in positive} == positive


def test_the_balls_of_a_tree_have_a_positive_teacher_of_two():
    trees = (nx.random_labeled_tree(12, seed=seed) for seed in range(5))
    assert max(ot.dimension(ot.balls(tree), "nctd", allowed="positive").value for tree in trees) == 2


def test_balls_and_products():
    path = ot.balls(nx.DiGraph([(0, 1), (1, 2)]))
    assert {name: path.row(name).tolist() for name in [(0, 0), (0, 2), (2, 0)]} == {
        (0, 0): [1, 0, 0],
        (0, 2): [1, 1, 1],
        (2, 0): [0, 0, 1],
    }
    joined = ot.product({"a": [2**60], "b": [2**60 + 1]}, {"c": [0.5, "x"], "d": [1.5, "x"]})
    assert joined.size == 4 and joined.row(("b", "c")).tolist() == [2**60 + 1, 0.5, "x"]
    assert joined.examples == ((0, 0), (1, 0), (1, 1))
    assert [ot.load(f"halfspaces:{n}").cls.size for n in range(1, 6)] == [4, 14, 104, 1882, 94572]


def test_rows_in_groups_are_taught_against_the_other_groups():
    rng = Random(0)
    for _ in range(30):
        rows = brute.random_rows(rng, 8, 4) * 2
        cls = ot.HypothesisClass(rows, groups=[i % 3 for i in range(len(rows))])
        for measure, preference in [("td", None), ("pbtd-given", rng.choices(range(3), k=cls.size))]:
            sizes = {h: ot.teaching_set(cls, h, preference).value for h in cls.hypotheses}
            assert ot.dimension(cls, measure, preference=preference).sizes == sizes


def run(*words):
    return CliRunner().invoke(main, ["dimension", *map(str, words)])


def test_the_command_takes_only_start_and_latex(tmp_path):
    assert "nctd  4  optimal" in run("powerset:4", "--measure", "nctd", "--only", "positive").stdout
    assert run("powerset:2", "--only", "positive").exit_code == 1
    started = run("powerset:4", "--measure", "pbtd-local,vcd", "--start", "0000")
    assert "pbtd-local  2  optimal" in started.stdout and "starts at 0000" in started.stdout
    assert "--start matters only to" in run("warmuth", "--start", "11000").stderr
    assert r"rtd & 3 & optimal \\" in run("warmuth", "--measure", "rtd,vcd", "--latex").stdout
    assert run("warmuth", "--latex", "--json").exit_code == 2
    run("singletons:2", "--sets", tmp_path / "sets.csv")
    with (tmp_path / "sets.csv").open(encoding="utf-8-sig") as file:
        last = list(csv.DictReader(file))[-1]
    assert (last["target"], last["example 2"], last["label 2"]) == ("empty", "2", "no")
