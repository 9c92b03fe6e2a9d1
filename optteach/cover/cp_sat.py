"""The engine `cp-sat`: OR-Tools' CP-SAT, which reasons in exact integers."""

from ortools.sat.python import cp_model

from optteach.cover.problem import Bounds, positions
from optteach.cover.watch import watched
from optteach.model.budget import Budget


def improve(bounds: Bounds, budget: Budget) -> None:
    """Search for covers between the bounds. If there is none, the best so far is optimal."""
    cover, model = bounds.cover, cp_model.CpModel()
    for _ in range(cover.examples):
        model.new_bool_var("")
    for row in cover.rows:
        budget.check()
        model.proto.constraints.add().bool_or.literals.extend(positions(row).tolist())
    objective = model.proto.objective
    objective.vars.extend(range(cover.examples))
    objective.coeffs.extend(cover.weights or [1] * cover.examples)
    objective.domain.extend([bounds.lower, bounds.upper - 1])

    solver = cp_model.CpSolver()
    # One worker repeats its answer. With so few, the clauses must be in the LP, or the bound stays useless.
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    solver.parameters.absolute_gap_limit = 0
    solver.parameters.catch_sigint_signal = False
    status = watched(lambda: solver.solve(model), solver.stop_search, budget)
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        bounds.offer(j for j, value in enumerate(solver.response_proto.solution) if value)
    if status in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        bounds.prove(bounds.upper)
    else:
        bounds.prove(solver.response_proto.inner_objective_lower_bound)
