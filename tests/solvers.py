"""Readers and solvers for exported models, which share no code with the writers."""

import ctypes
from pathlib import Path

import ortools
from ortools.linear_solver.python import model_builder
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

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
