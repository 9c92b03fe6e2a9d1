"""What teach, dimension, gap and export print, as JSON and for a person."""

import csv
import json
from itertools import combinations
from pathlib import Path

import pytest

import optteach as ot

ENGINES = ["auto", "search", "cp-sat", "ilp"]


def optimal(value):
    return {"status": "optimal", "value": value, "lower": value, "upper": value}.items()


def digits():
    _, *rows = csv.reader(Path("seven_segment.csv").read_text().splitlines())
    return {name: cells for name, *cells in rows}


def smallest(rows, target):
    sets = (chosen for size in range(8) for chosen in combinations(range(7), size))
    alike = lambda chosen: [h for h, row in rows.items() if all(row[j] == rows[target][j] for j in chosen)]  # noqa: E731
    return next(len(chosen) for chosen in sets if alike(chosen) == [target])


@pytest.mark.parametrize("engine", ENGINES)
def test_dimension_has_a_size_for_each_hypothesis(answer, engine):
    td = answer(f"dimension seven_segment.csv --engine {engine} --workers 1")["td"]
    assert td.items() >= optimal(4)
    assert td["sizes"] == {name: smallest(digits(), name) for name in digits()}


def test_measures_come_in_the_order_asked_and_fractions_are_strings(answer):
    results = answer("dimension threshold:8 --measure vcd,td-mean, --measure gap")
    assert [(name, r["value"]) for name, r in results.items()] == [("vcd", 1), ("td-mean", "7/4"), ("gap", 1)]
    assert answer("dimension simplest_first.json --measure pbtd-given")["pbtd-given"].items() >= optimal(2)


def test_dimension_for_a_person(run):
    lines = [" ".join(line.split()) for line in run("dimension quadrilaterals.csv").stdout.splitlines()]
    assert lines[0] == "quadrilaterals.csv: 9 hypotheses in 10 rows, 5 examples"
    assert {"Twins, solved as one: rectangle = oblong", "td 2 optimal largest teaching set", "2 8 ########"} <= {*lines}
    assert "Hardest targets (5 of 8), each with a smallest set:" in lines
    assert any(line.startswith("square ") and line.count("=") == 2 for line in lines)
    assert "Hardest targets, each" in run("dimension quadrilaterals.csv --full").stdout


def test_every_set_can_be_saved(run):
    run("dimension quadrilaterals.csv --sets sets.csv")
    instance = ot.load("quadrilaterals.csv")
    _, *rows = csv.reader(Path("sets.csv").read_text().splitlines())
    assert tuple(row[0] for row in rows) == instance.cls.names
    for target, status, size, *examples in rows:
        assert status == "optimal" and ot.is_teaching_set(instance, examples[: int(size)], target)


def test_a_set_is_printed_with_its_labels_and_costs(run):
    printed = run("teach seven_segment.csv --target eight --costs seven_segment_costs.csv").stdout
    assert "Cheapest teaching set for eight: cost 8.5 (optimal)" in printed
    assert "upper left yes 0.5" in " ".join(printed.split())


def test_0_and_1_are_no_and_yes_only_where_there_is_no_other_label(run):
    Path("t.csv").write_text("name,legs,fur\nsnake,0,0\nhen,2,0\nseal,0,1\n")
    assert run("teach t.csv --target snake").stdout.split()[-4:] == ["legs", "0", "fur", "no"]


def test_a_twin_is_taught_under_either_name(answer):
    result = answer("teach quadrilaterals.csv --target oblong")
    assert (result["target"], result["twins"]) == ("rectangle", {"rectangle": ["oblong"]})


def test_the_preference_of_a_file_counts_unless_the_learner_is_replaced(answer):
    Path("t.json").write_text(json.dumps(json.loads(Path("simplest_first.json").read_text()) | {"target": "none"}))
    assert answer("teach t.json")["examples"] == []
    assert answer("teach t.json --learner classical")["examples"] == ["a", "b", "c"]


@pytest.mark.parametrize("engine", ENGINES)
def test_costs_are_exact(answer, engine):
    Path("t.csv").write_text("name,a,b,c\nt,0,0,0\nab,1,1,0\nac,1,0,1\n")
    Path("large.csv").write_text("a,1000001\nb,500000\nc,500000\n")
    Path("fine.csv").write_text("a,0.3\nb,0.1\nc,0.2\n")
    assert answer(f"teach t.csv --target t --costs large.csv --engine {engine}")["examples"] == ["b", "c"]
    tied = answer(f"teach t.csv --target t --costs fine.csv --all --engine {engine}")
    assert (tied["value"], tied["sets"]) == ("3/10", [["a"], ["b", "c"]])


def test_identical_columns_give_two_sets(answer):
    Path("t.csv").write_text("name,a,b\nt,0,0\nu,1,1\n")
    assert answer("teach t.csv --target t --all")["sets"] == [["a"], ["b"]]


def test_one_hypothesis_needs_no_example(answer):
    Path("t.csv").write_text("name,a,b\nonly,1,0\n")
    result = answer("teach t.csv")
    assert result.items() >= optimal(0) and result["examples"] == []
    assert answer("dimension t.csv")["td"]["sizes"] == {"only": 0}


def test_unknown_cells_leave_some_targets_untaught_and_the_rest_solved(run, answer):
    Path("t.csv").write_text("name,a,b\nx1,1,0\nx2,?,0\nx3,0,1\n")
    result = answer("teach t.csv --missing unknown --target x1", status=1)
    assert (result["status"], result["value"], result["rivals"]) == ("infeasible", None, ["x2"])
    td = answer("dimension t.csv --missing unknown", status=1)["td"]
    assert (td["status"], td["sizes"]["x3"], td["unteachable"]) == ("infeasible", 1, {"x1": ["x2"], "x2": ["x1"]})
    assert (
        "x1 cannot be taught: no example tells it from x2" in run("teach t.csv --missing unknown --target x1", 1).stdout
    )
    assert "x1  no example tells it from x2" in run("dimension t.csv --missing unknown", 1).stdout
    for line in "dimension t.csv --measure rtd", "gap t.csv", "teach t.csv --target x3 --teacher adaptive":
        assert "needs every label" in run(f"{line} --missing unknown", 2).stderr


def test_a_table_from_standard_input(run):
    printed = run("teach - --target u --json", input="name,a,b\nt,0,0\nu,0,1\n").stdout
    assert json.loads(printed)["examples"] == ["b"]


def depth(policy, index):
    return 0 if index is None else 1 + max(depth(policy, i) for i in policy["nodes"][index]["next"].values())


def test_the_teachers_of_a_game(answer):
    adaptive = answer("teach tiny_gap.json --teacher adaptive")
    assert adaptive.items() >= optimal(2) and depth(adaptive["policy"], adaptive["policy"]["starts"]["a"]) == 2
    assert answer("teach tiny_gap.json --teacher adaptive --objective expected").items() >= optimal("5/3")
    for engine in "search", "cp-sat":
        fixed = answer(f"teach tiny_gap.json --teacher non-adaptive --engine {engine}")
        assert fixed.items() >= optimal(3) and ot.evaluate(fixed["examples"], ot.load("tiny_gap.json")).worst == 3


def test_known_and_hidden_starts(answer):
    line = "teach threshold:9 --teacher non-adaptive --start 5 --start 1"
    known = answer(f"{line} --known-start")
    assert (known["value"], known["start"], known["examples"]) == (1, "1", ["4"])
    hidden = answer(f"{line} --start 9")
    assert (hidden["value"], hidden["start"], hidden["hide_start"]) == (2, None, True)


def test_a_policy_as_a_tree_as_json_and_as_dot(run, answer):
    line = "teach tiny_gap.json --teacher adaptive"
    assert "  a: show x0 [0]\n  ├─ " in run(f"{line} --policy p.dot").stdout
    assert Path("p.dot").read_text() == ot.adaptive_policy(ot.load("tiny_gap.json")).policy.to_dot()
    printed = answer(f"{line} --policy p.json")
    assert json.loads(Path("p.json").read_text()) == printed | {"format": "optteach-policy/1", "class": "tiny_gap.json"}


def test_a_long_tree_is_cut_and_says_so(run):
    cut, full = (run(f"teach two-rec:6 --teacher adaptive {option}").stdout for option in ("", "--full"))
    assert cut.endswith("(--full prints the rest)\n") and "--full" not in full and len(full) > len(cut)


def test_gap_has_a_row_for_each_class(run, answer):
    rows = answer("gap two-rec:4 threshold:64 tiny_gap.json")
    values = [(row["class"], row["adaptive"]["value"], row["non_adaptive"]["value"], row["value"]) for row in rows]
    assert values == [("two-rec:4", 4, 8, 4), ("threshold:64", 1, 2, 1), ("tiny_gap.json", 2, 3, 1)]
    assert len(rows[0]["non_adaptive"]["examples"]) == 8 and depth(rows[0]["adaptive"]["policy"], 0) == 4
    assert "threshold:64: the start is hidden" in run("gap threshold:64").stdout
    assert answer("gap threshold:64 --known-start")[0]["value"] == 0


def test_gap_without_a_target_names_the_widest_pair(answer):
    game = json.loads(Path("tiny_gap.json").read_text())
    del game["start"], game["target"]
    Path("t.json").write_text(json.dumps(game))
    (row,) = answer("gap t.json")
    (again,) = answer(f"gap t.json --target {row['adaptive']['target']} --start {row['adaptive']['start']}")
    assert row["value"] == again["value"] == 1


@pytest.mark.parametrize("line", ["teach fano.hgr", "dimension warmuth --measure all", "gap tiny_gap.json two-rec:3"])
def test_a_certificate_verifies(run, line):
    assert "Wrote proof.json" in run(f"{line} --certificate proof.json").stderr
    assert run("verify proof.json").stdout.startswith("Verified")


@pytest.mark.parametrize("line", ["teach fano.hgr", "dimension warmuth", "gap tiny_gap.json"])
def test_a_plot_is_written_beside_the_json(answer, line):
    answer(f"{line} --plot p.svg")
    assert "<svg" in Path("p.svg").read_text()


def test_export_prints_the_map_of_its_variables(answer):
    printed = answer("export seven_segment.csv --target two --out m.lp")
    assert printed["variables"]["x2"] == "upper right" and '"upper right"' in Path("m.lp").read_text()
