import json
import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product
from threading import Timer

import pytest
from brute import dimensions as brute
from click.testing import CliRunner

import optteach as ot
from optteach.cli import main
from optteach.hunting import judges, tiny


def rows_of(cls):
    return list(map(tuple, cls.labels.tolist()))


def numbers(rows):
    return [sum(label << x for x, label in enumerate(row)) for row in rows]


def test_the_smallest_class_with_rtd_above_vcd_is_warmuths():
    result = ot.hunt("rtd > vcd", 5)
    assert (result.status, result.values, result.none_up_to) == ("found", {"vcd": 2, "rtd": 3}, 9)
    warmuth = brute.canonical(numbers(rows_of(ot.load("warmuth").cls)), 5)
    assert tuple(numbers(rows_of(result.instance.cls))) == warmuth


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("vcd == 2 and nctd == 2", lambda rows: brute.vcd(rows) == 2 == brute.nctd(rows)),
        ("queries > 2 * rtd or vcd > 2", lambda rows: brute.queries(rows) > 2 * brute.rtd(rows) or brute.vcd(rows) > 2),
        ("rtd / vcd < 1", lambda rows: brute.rtd(rows) < brute.vcd(rows)),
        ("nctd > vcd", lambda rows: brute.nctd(rows) > brute.vcd(rows)),
        ("hypotheses == 2 ** examples", lambda rows: len(rows) == 8),
        ("1 < 2", lambda rows: True),
    ],
)
def test_the_hunt_agrees_with_a_search_of_all_labellings(condition, holds):
    points = list(product((0, 1), repeat=3))
    smallest = next((size for size in range(1, 9) for rows in combinations(points, size) if holds(list(rows))), None)
    result = ot.hunt(condition, 3)
    if smallest is None:
        assert (result.status, result.instance, result.none_up_to) == ("none", None, 8)
    else:
        assert holds(rows_of(result.instance.cls)) and result.instance.cls.size == smallest == result.none_up_to + 1


def test_a_predicate_that_tells_relabellings_apart_gets_no_false_none():
    def all_ones(cls):
        return cls.size == 2 and cls.labels[:, 0].all()

    assert ot.hunt(all_ones, 3).status == "found"
    partial = ot.hunt(all_ones, 5, max_hypotheses=3)
    assert (partial.status, partial.none_up_to) == ("bounded", 0)


def test_a_predicate_gets_none_only_when_that_is_proved(monkeypatch):
    assert ot.hunt(lambda cls: False, 3).examined == 255
    promised = ot.hunt(lambda cls: False, 3, symmetric=True)
    assert (promised.status, promised.examined) == ("none", 21)
    monkeypatch.setattr("optteach.hunting.hunt.MAX_UNSYMMETRIC", 2)
    assert ot.hunt(lambda cls: False, 3).status == "bounded"


def test_a_predicate_may_use_the_solvers_and_an_executor():
    def predicate(cls):
        return ot.dimension(cls, "queries").value > ot.dimension(cls, "td").value

    with ThreadPoolExecutor(2) as executor:
        results = [ot.hunt(predicate, 4, symmetric=True, executor=pool) for pool in (None, executor)]
    assert [rows_of(result.instance.cls) for result in results] == [
        rows_of(ot.hunt("queries > td", 4).instance.cls)
    ] * 2


@pytest.fixture
def unsure_kernel(monkeypatch):
    """The kernel for nctd gives only the bounds 0 and `examples`."""

    def unsure(classes, examples, patience, out):
        out[:, 1] = examples

    monkeypatch.setattr(judges, "_KERNELS", [(unsure if k is tiny.no_clash else k, c) for k, c in judges._KERNELS])
    monkeypatch.setattr(tiny, "no_clash", unsure)


def test_the_general_solver_settles_what_a_kernel_leaves(request):
    expected = ot.hunt("nctd == 2", 4).to_dict()
    request.getfixturevalue("unsure_kernel")
    assert ot.hunt("nctd == 2", 4).to_dict() == expected


def test_a_bounded_measure_is_no_verdict(unsure_kernel, monkeypatch):
    monkeypatch.setattr(judges, "dimension", lambda cls, name, time_limit: ot.dimension(cls, name, time_limit=0))
    result = ot.hunt("nctd > 2", 3)
    assert (result.status, result.stopped) == ("bounded", "a measure ended as bounds") and result.none_up_to < 8
    assert ot.hunt("nctd > 3", 3).status == "none"  # the kernel's bounds decide this


def test_a_hunt_stops_between_the_classes_in_doubt(unsure_kernel, monkeypatch):
    budget, asked = ot.Budget(), []

    def values(_judge, rows, _budget):
        asked.append(len(rows))
        if len(rows) == 4:
            budget.cancel()
        return {"nctd": 1}

    monkeypatch.setattr(judges.ConditionJudge, "values", values)
    result = ot.hunt("nctd == 2", 4, time_limit=budget)
    assert (result.stopped, result.none_up_to, asked.count(4)) == ("cancelled", 3, 1)


@pytest.mark.parametrize("condition", ["nctd > vcd", lambda cls: ot.dimension(cls, "vcd").value > 9])
def test_a_hunt_stops_by_limit_and_by_signal(condition):
    ot.hunt(condition, 2)  # compile first
    result = ot.hunt(condition, 7, engine="census", symmetric=True, time_limit=0.2)
    assert (result.status, result.stopped, result.none_up_to) == ("bounded", "time limit", len(result.census) - 1)
    Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(ot.Interrupted) as interrupt:
        ot.hunt(condition, 7, engine="census")
    assert (interrupt.value.result.status, interrupt.value.result.stopped) == ("bounded", "interrupted")


@pytest.mark.parametrize(
    ("condition", "options", "message"),
    [
        ("td > 1", {"examples": 0}, "from 1 to 16"),
        ("td > 1", {"examples": 17}, "from 1 to 16"),
        ("td > 1", {"examples": 2.5}, "whole number"),
        ("td > 1", {"max_hypotheses": 0}, "number of hypotheses"),
        ("td > 1", {"workers": 0}, "number of workers"),
        ("gap > 1", {"learner": "haming"}, "nearest: 'hamming'"),
        ("gap > 1", {"learner": [1, 2]}, "no relabelling"),
        (7, {}, "text or a function"),
        (lambda cls: None, {}, "True or False"),
        (lambda cls: False, {"checkpoint": "file"}, "needs a condition as text"),
    ],
)
def test_refusals(condition, options, message):
    with pytest.raises(ot.InputError, match=message):
        ot.hunt(condition, **{"examples": 2} | options)


@pytest.mark.parametrize(
    ("arguments", "code", "status", "text"),
    [
        (["gap >= 1", "--examples", "3", "--learner", "hamming"], 0, "found", "Found: 5 hypotheses on 3 examples"),
        (["rtd > vcd", "--examples", "4"], 1, "none", "402 with the empty one"),
        (["rtd > vcd", "--examples", "6", "--max-hypotheses", "5"], 3, "bounded", "with up to 5 hypotheses"),
    ],
)
def test_the_command(tmp_path, arguments, code, status, text):
    out = tmp_path / "found.json"
    plain = CliRunner().invoke(main, ["hunt", *arguments, "--out", str(out)])
    assert plain.exit_code == code and text in plain.stdout
    data = json.loads(CliRunner().invoke(main, ["hunt", *arguments, "--json"]).stdout)
    assert data["status"] == status
    assert data["instance"] == (json.loads(out.read_text()) if out.exists() else None)
    assert out.exists() == (status == "found")
