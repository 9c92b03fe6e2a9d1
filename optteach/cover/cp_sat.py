"""The engine `cp-sat`: OR-Tools' CP-SAT, which reasons in exact integers. Other models run through `satisfy`."""

import math
from collections.abc import Sequence

from ortools.sat.python import cp_model

from optteach.cover.outside import run_stoppably
from optteach.cover.problem import Bounds, positions
from optteach.model.budget import Budget, Stopped, why_open

SOLVED = (cp_model.OPTIMAL, cp_model.FEASIBLE)


def _run(model: cp_model.CpModel, budget: Budget, **parameters: float) -> cp_model.CpSolver:
    """Solve until the budget ends. There is one worker, since more would not repeat their answer."""
    solver = cp_model.CpSolver()
    for name, value in {"num_workers": 1, "catch_sigint_signal": False, **parameters}.items():
        setattr(solver.parameters, name, value)
    if run_stoppably(lambda: solver.solve(model), solver.stop_search, budget) == cp_model.MODEL_INVALID:
        raise AssertionError(f"CP-SAT refuses the model: {model.validate()}")
    return solver


def satisfy(model: cp_model.CpModel, budget: Budget, **parameters: float) -> list[int] | None:
    """Each variable's value in a solution, or None if there is none. Raises `Stopped` if the budget ends first."""
    response = _run(model, budget, **parameters).response_proto
    if response.status == cp_model.INFEASIBLE:
        return None
    if response.status not in SOLVED:
        raise Stopped(why_open(budget))
    return list(response.solution)


def improve(bounds: Bounds, budget: Budget, effort: float = math.inf, demands: Sequence[int] | None = None) -> None:
    """Search for covers between the bounds. If there is none, the best so far is optimal.

    `effort` is in CP-SAT's deterministic time, which does not depend on the machine. With `demands`, each row needs
    that many of its columns.
    """
    if bounds.closed:
        return
    cover, model = bounds.cover, cp_model.CpModel()
    for _ in range(cover.column_count):
        model.new_bool_var("")
    for i, row in enumerate(cover.rows):
        budget.check()
        columns, constraint = positions(row).tolist(), model.proto.constraints.add()
        if demands is None or demands[i] == 1:
            constraint.bool_or.literals.extend(columns)
        else:
            constraint.linear.vars.extend(columns)
            constraint.linear.coeffs.extend([1] * len(columns))
            constraint.linear.domain.extend([demands[i], len(columns)])
    objective = model.proto.objective
    objective.vars.extend(range(cover.column_count))
    objective.coeffs.extend(cover.each_weight())
    objective.domain.extend([bounds.lower, bounds.upper - 1])
    # With one worker the clauses must be in the LP, or the bound stays useless.
    solver = _run(model, budget, linearization_level=2, max_deterministic_time=effort, absolute_gap_limit=0)
    response = solver.response_proto
    if response.status in SOLVED:
        bounds.offer(j for j, value in enumerate(response.solution) if value)
    settled = response.status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    bounds.prove(bounds.upper if settled else response.inner_objective_lower_bound)
