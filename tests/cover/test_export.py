"""Exported models are read back by readers and solvers that share no code with the writers."""

import ctypes
import json
import random
import re
from fractions import Fraction
from pathlib import Path

import ortools
import pytest
from brute.cover import optimal_teaching_sets
from ortools.linear_solver.python import model_builder
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

import optteach as ot

HIGHS_OPTIMAL, HIGHS_INFEASIBLE = 7, 8


def solve_lp(path):
    """By HiGHS, which OR-Tools ships. OR-Tools' own LP reader takes another dialect, so this calls the C interface."""
    highs = ctypes.CDLL(next(Path(ortools.__file__).parent.glob(".libs/*highs*")))
    highs.Highs_create.restype, highs.Highs_getObjectiveValue.restype = ctypes.c_void_p, ctypes.c_double
    solver, name = ctypes.c_void_p(highs.Highs_create()), ctypes.create_string_buffer(1024)
    highs.Highs_setBoolOptionValue(solver, b"output_flag", 0)
    highs.Highs_setDoubleOptionValue(solver, b"mip_rel_gap", ctypes.c_double(0))
    assert highs.Highs_readModel(solver, bytes(path)) == highs.Highs_run(solver) == 0
    values, chosen = (ctypes.c_double * highs.Highs_getNumCol(solver))(), []
    highs.Highs_getSolution(solver, values, None, None, None)
    for j, value in enumerate(values):
        highs.Highs_getColName(solver, j, name)
        chosen += [name.value.decode()] * round(value)
    status, objective = highs.Highs_getModelStatus(solver), highs.Highs_getObjectiveValue(solver)
    highs.Highs_destroy(solver)
    assert status in (HIGHS_OPTIMAL, HIGHS_INFEASIBLE)
    return (round(objective), chosen) if status == HIGHS_OPTIMAL else None


def solve_mps(path):
    model, solver = model_builder.Model(), model_builder.Solver("sat")
    assert model.import_from_mps_file(str(path))
    if solver.solve(model) == model_builder.SolveStatus.INFEASIBLE:
        return None
    return round(solver.objective_value), [x.name for x in model.get_variables() if solver.value(x) > 0.5]


def solve_wcnf(path):
    with RC2(WCNF(from_file=str(path))) as solver:
        model = solver.compute()
        return None if model is None else (solver.cost, [str(literal) for literal in model if literal > 0])


def read_back(path):
    """The optimum and the variables that are 1, or None."""
    return {".lp": solve_lp, ".mps": solve_mps, ".wcnf": solve_wcnf}[path.suffix](path)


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
    assert max(map(len, path.read_text().splitlines())) < 255


def test_refusals_leave_no_file(tmp_path):
    with pytest.raises(ot.InputError, match=r"must end in \.lp, \.mps, \.wcnf"):
        ot.export([[0], [1]], tmp_path / "model.txt", 0)
    with pytest.raises(ot.InputError, match="too large or too fine"):
        ot.export([[0, 0], [1, 1]], tmp_path / "model.lp", 0, costs=[2**53, 1])
    assert not list(tmp_path.iterdir())
