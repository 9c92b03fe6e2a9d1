"""The engine `ilp`: the MIP solver SCIP, from OR-Tools, with no gap tolerance.

SCIP computes in floating point. With tolerances of 1e-9 and a total weight of at most 1e7, they amount to a hundredth
of one unit. Its cover is rounded, checked and weighed in integers, and its bound is lowered by `SLACK` before it is
rounded up. `auto` never relies on this engine.
"""

import math

from ortools.linear_solver import linear_solver_pb2, pywraplp  # type: ignore[import-untyped]

from optteach.cover.outside import run_stoppably
from optteach.cover.problem import Bounds, positions
from optteach.model.budget import Budget

SLACK = 0.1
SETTINGS = "misc/catchctrlc = FALSE\nlimits/absgap = 0\n"


def improve(bounds: Bounds, budget: Budget) -> None:
    """Solve the 0-1 program, starting from the best cover so far."""
    cover, model = bounds.cover, linear_solver_pb2.MPModelProto()
    for weight in cover.each_weight():
        model.variable.add(lower_bound=0, upper_bound=1, is_integer=True, objective_coefficient=weight)
    for row in cover.rows:
        budget.check()
        columns = positions(row).tolist()
        model.constraint.add(lower_bound=1, var_index=columns, coefficient=[1] * len(columns))
    solver, parameters = pywraplp.Solver.CreateSolver("SCIP"), pywraplp.MPSolverParameters()
    parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, 0)
    parameters.SetDoubleParam(parameters.PRIMAL_TOLERANCE, 1e-9)
    parameters.SetDoubleParam(parameters.DUAL_TOLERANCE, 1e-9)
    best = set(bounds.columns)

    def solve() -> int:
        solver.LoadModelFromProto(model)
        solver.SetSolverSpecificParametersAsString(SETTINGS)
        solver.SetHint(solver.variables(), [float(j in best) for j in range(cover.column_count)])
        return int(solver.Solve(parameters))

    if run_stoppably(solve, solver.InterruptSolve, budget) in (solver.OPTIMAL, solver.FEASIBLE):
        columns = [j for j, variable in enumerate(solver.variables()) if variable.solution_value() > 0.5]
        if not cover.missed(columns).any():
            bounds.offer(columns)
        bounds.prove(math.ceil(max(solver.Objective().BestBound(), 0) - SLACK))
