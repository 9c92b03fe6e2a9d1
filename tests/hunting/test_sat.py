import json
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import combinations, product
from threading import Timer

import pytest
from brute import dimensions as brute
from click.testing import CliRunner
from pysat.formula import CNF
from pysat.solvers import Glucose4

import optteach as ot
from optteach.cli import main
from optteach.hunting import finder
from optteach.hunting.cases import FROM_BELOW
from optteach.hunting.condition import Condition
from optteach.hunting.cubes import SatHunt
from optteach.hunting.finder import Scope
from optteach.hunting.judges import NAMES


def rows_of(result):
    return list(map(tuple, result.instance.cls.labels.tolist()))


def size_found(result):
    assert result.status == "none" or result.smallest
    return result.instance and result.instance.cls.size


def by_sat(condition, examples, ordered=True, cyclic=False):
    with ThreadPoolExecutor(1) as pool:
        search = SatHunt(Condition(condition, NAMES), Scope(examples, cyclic, None, ordered), "classical")
        return search.run(pool, ot.Budget(), None)


@pytest.mark.parametrize("measure", FROM_BELOW)
@pytest.mark.parametrize("examples", [1, 2, 3, 4])
def test_sat_agrees_with_the_census_on_every_case(examples, measure):
    values = range(examples + 1)
    for relation, vcd, least in product(("<=", "=="), values, values):
        condition = f"vcd {relation} {vcd} and {measure} >= {least}"
        expected = size_found(ot.hunt(condition, examples, engine="census"))
        assert [size_found(by_sat(condition, examples, ordered)) for ordered in (True, False)] == [expected] * 2


@pytest.mark.parametrize(
    "condition",
    ["rtd > vcd", "td-min > vcd", "td >= 2 * vcd + 1", "vcd != 1 and td >= examples", "rtd >= 3"],
)
def test_sat_agrees_with_the_census_on_five_examples(condition):
    expected = size_found(ot.hunt(condition, 5, engine="census"))
    assert [size_found(by_sat(condition, 5, ordered)) for ordered in (True, False)] == [expected] * 2


@cache
def cyclic_classes(examples):
    orbits = {frozenset(row[i:] + row[:i] for i in range(examples)) for row in product((0, 1), repeat=examples)}
    classes = [sorted(set().union(*some)) for k in range(len(orbits)) for some in combinations(orbits, k + 1)]
    return [(len(rows), brute.vcd(rows), brute.rtd(rows)) for rows in classes]


@pytest.mark.parametrize("examples", [4, 5])
def test_cyclic_hunts_agree_with_a_list_of_all_cyclic_classes(examples):
    for vcd, least, ordered in product(range(1, 5), range(1, 5), (True, False)):
        result = by_sat(f"vcd == {vcd} and rtd >= {least}", examples, ordered, cyclic=True)
        sizes = [size for size, its_vcd, rtd in cyclic_classes(examples) if its_vcd == vcd and rtd >= least]
        assert size_found(result) == min(sizes, default=None) and result.none_up_to == 0
        assert not sizes or {row[1:] + row[:1] for row in rows_of(result)} == set(rows_of(result))


@pytest.mark.parametrize(("condition", "examples"), [("vcd == 2 and rtd >= 4", 8), ("nctd > vcd", 6)])
def test_what_no_class_does(condition, examples):
    result = ot.hunt(condition, examples)
    assert (result.status, result.engine) == ("none", "sat")
    assert result.covers == f"all binary classes on up to {examples} examples"


def test_a_limit_on_hypotheses_gives_a_bound():
    assert ot.hunt("rtd > vcd", 5, engine="sat", max_hypotheses=10).status == "found"
    result = ot.hunt("rtd > vcd", 5, engine="sat", max_hypotheses=9)
    assert (result.status, result.none_up_to, result.stopped) == ("bounded", 9, "limit on hypotheses")


def test_a_class_that_is_not_proved_smallest_says_so(monkeypatch):
    monkeypatch.setattr("optteach.hunting.cubes.SHRINKING", 0)
    result = ot.hunt("rtd > vcd", 6)
    assert (result.status, result.smallest, result.none_up_to) == ("found", False, 0)
    assert brute.rtd(rows_of(result)) > brute.vcd(rows_of(result))


@pytest.mark.parametrize(("condition", "examples"), [("vcd == 2 and rtd >= 3", 5), ("vcd <= 2 and rtd >= 4", 6)])
def test_cubes_that_are_stopped_again_and_again_end_the_same(tmp_path, monkeypatch, condition, examples):
    unsplit = ot.hunt(condition, examples, engine="sat")
    monkeypatch.setattr(finder, "CONFLICTS", 30)
    monkeypatch.setattr(finder, "GLANCE", 1)
    monkeypatch.setattr(finder, "PARTS", 3)
    whole, runs = ot.hunt(condition, examples, engine="sat"), []
    while not runs or runs[-1].status == "bounded":
        budget, looks = ot.Budget(), iter(range(10**6))

        def progress(*_, budget=budget, looks=looks):
            if next(looks) == 2:
                budget.cancel()

        path = tmp_path / "hunt"
        runs.append(ot.hunt(condition, examples, engine="sat", checkpoint=path, time_limit=budget, progress=progress))
    assert len(runs) > 1 and runs[-1].to_dict() == whole.to_dict() and size_found(whole) == size_found(unsplit)
    with pytest.raises(ot.InputError, match="another hunt \\(engine 'sat'\\)"):
        ot.hunt(condition, examples, engine="census", checkpoint=path)
    with pytest.raises(ot.InputError, match="another hunt \\(cyclic False\\)"):
        ot.hunt(condition, examples, cyclic=True, checkpoint=path)


def test_a_hunt_stops_by_limit_and_by_signal():
    result = ot.hunt("vcd == 2 and rtd >= 4", 10, time_limit=0.2)
    assert (result.status, result.stopped, result.open_cubes) == ("bounded", "time limit", 1)
    Timer(1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(ot.Interrupted) as interrupt:
        ot.hunt("vcd == 2 and rtd >= 4", 10)
    assert interrupt.value.result.stopped == "interrupted"


@pytest.mark.parametrize(("condition", "examples"), [("rtd > vcd", 4), ("rtd > vcd", 5), ("vcd == 3 and td > 3", 4)])
def test_another_solver_gets_the_same_answer_from_the_cnf(tmp_path, condition, examples):
    result = ot.hunt(condition, examples, cnf=tmp_path / "hunt.cnf")
    formula = CNF(from_file=str(tmp_path / "hunt.cnf"))
    with Glucose4(bootstrap_with=formula.clauses) as solver:
        assert solver.solve() == (result.status == "found") and condition in formula.comments[0]


@pytest.mark.parametrize(
    ("condition", "options", "message"),
    [
        ("rtd == 3", {"engine": "sat"}, "from below only"),
        ("queries > vcd", {"cyclic": True}, "the condition has queries"),
        ("rtd > vcd", {"cyclic": True, "engine": "census"}, "not for the census"),
        ("nctd > vcd", {"cnf": "never.cnf"}, "has no CNF"),
        (lambda cls: True, {"engine": "sat"}, "as text"),
        ("rtd > vcd", {"engine": "cat"}, "nearest: 'sat'"),
    ],
)
def test_refusals(condition, options, message):
    with pytest.raises(ot.InputError, match=message):
        ot.hunt(condition, 4, **options)


def test_the_command_says_what_its_answer_covers():
    def run(*words):
        return CliRunner().invoke(main, ["hunt", *words])

    none = run("vcd == 2 and rtd >= 4", "--examples", "10", "--cyclic")
    assert none.exit_code == 1 and "no cyclic class" in none.stdout and "a number that divides it" in none.stdout
    found = json.loads(run("rtd > vcd", "--examples", "5", "--engine", "sat", "--json", "--workers", "2").stdout)
    assert found == ot.hunt("rtd > vcd", 5, engine="sat").to_dict() and found["smallest"]
    stopped = run("rtd > vcd", "--examples", "9", "--time-limit", "0", "--workers", "1")
    assert stopped.exit_code == 3 and "0 cubes settled" in stopped.stdout
