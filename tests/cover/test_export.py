"""Exported models are read back by readers and solvers that share no code with the writers."""

import json
import random
import re
from fractions import Fraction

import pytest
from brute.cover import optimal_teaching_sets
from solvers import read_back

import optteach as ot


def comments(path):
    lines = [line[2:] for line in path.read_text("ascii").splitlines() if line[:2] in ("\\ ", "* ", "c ")]
    return dict(line.split(" = ", 1) for line in re.sub(r"\n\+", "", "\n".join(lines)).splitlines())


@pytest.mark.parametrize("suffix", [".lp", ".mps", ".wcnf"])
def test_other_solvers_find_the_same_optimum(suffix, tmp_path):
    path = tmp_path / f"model{suffix}"
    for seed in range(40):
        rng = random.Random(seed)
        drawn = {tuple(rng.choices([0, 1, None], [5, 3, 1], k=10)) for _ in range(rng.choice([1, 6, 25]))}
        rows = sorted(map(list, drawn), key=str)
        preference = rng.choice([None, rng.choices(range(3), k=len(rows))])
        costs = rng.choice([None, rng.choices([0, 0.25, 1.5, 1000001], k=10), rng.choices([10, 20], k=10)])
        cls = ot.HypothesisClass(rows, missing="unknown")
        names = ot.export(cls, path, 0, preference=preference, costs=costs)
        best, sets = optimal_teaching_sets(rows, 0, preference, costs)
        if best is None:
            assert read_back(path) is None
        else:
            objective, chosen = read_back(path)
            assert objective * Fraction(comments(path)["cost"].split()[-1]) == best
            assert tuple(sorted(names[variable] for variable in chosen)) in sets


@pytest.mark.parametrize("suffix", [".lp", ".mps", ".wcnf"])
def test_any_name_stays_a_comment(suffix, tmp_path):
    examples = ["a\nEnd\n1 0", "\\* é *\\", "p wcnf 1 1", "x1 >= 1\r", "long " * 200]
    cls = ot.HypothesisClass({"t\nENDATA": [0] * 5, "r": [1, 0, 0, 0, 0], "s": [0, 0, 0, 0, 1]}, examples=examples)
    names = ot.export(cls, path := tmp_path / f"model{suffix}", "t\nENDATA")
    assert {variable: json.loads(comments(path)[variable]) for variable in names} == names
    assert list(names.values()) == examples
    assert read_back(path)[0] == 2
    assert max(map(len, path.read_text().splitlines())) <= 80


def test_refusals_leave_no_file(tmp_path):
    with pytest.raises(ot.InputError, match=r"must end in \.lp, \.mps, \.wcnf"):
        ot.export([[0], [1]], tmp_path / "model.txt", 0)
    with pytest.raises(ot.InputError, match="too large or too fine"):
        ot.export([[0, 0], [1, 1]], tmp_path / "model.lp", 0, costs=[2**53, 1])
    assert not list(tmp_path.iterdir())


def test_long_weights_keep_to_the_fixed_columns_of_mps(tmp_path):
    costs = [2 * 10**14 + 3, 10**14 + 1, 10**14 + 1]
    ot.export(["000", "110", "101"], path := tmp_path / "model.mps", 0, costs=costs)
    assert all(len(line) <= 36 for line in path.read_text().splitlines() if line[:5] in ("    x", "    y"))
    assert read_back(path) == (2 * 10**14 + 2, ["x2", "y2", "x3", "y3"])


def test_wcnf_has_the_present_form(tmp_path):
    ot.export(["00", "11"], path := tmp_path / "model.wcnf", 0, costs=[2, 3])
    assert [line for line in path.read_text().splitlines() if line[0] != "c"] == ["h 1 2 0", "2 -1 0", "3 -2 0"]
