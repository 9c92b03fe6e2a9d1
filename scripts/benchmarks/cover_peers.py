"""The solvers that a user would reach for, each on the plain model and with its best settings.

A peer runs in a process of its own, so that it can be cut off. Its time includes building its model, and no import.
"""

import multiprocessing
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from statistics import median
from time import perf_counter
from typing import Any

Rows = list[list[int]]


def cp_sat(rows: Rows, costs: list[int], **settings: object) -> int:
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    x = [model.new_bool_var("") for _ in costs]
    for row in rows:
        model.add_bool_or([x[j] for j in row])
    model.minimize(cp_model.LinearExpr.weighted_sum(x, costs))
    solver = cp_model.CpSolver()
    for name, value in (settings or {"num_workers": 2, "num_full_subsolvers": 2}).items():
        setattr(solver.parameters, name, value)
    if not settings:
        solver.parameters.subsolvers.extend(["max_lp", "core"])
    assert solver.solve(model) == cp_model.OPTIMAL
    return round(solver.objective_value)


def cp_sat_cores(rows: Rows, costs: list[int]) -> int:
    return cp_sat(rows, costs, num_workers=1, optimize_with_core=True, linearization_level=0)


def rc2(rows: Rows, costs: list[int]) -> int:
    from pysat.examples.rc2 import RC2
    from pysat.formula import WCNF

    formula = WCNF()
    formula.extend([j + 1 for j in row] for row in rows)
    formula.extend([[-j - 1] for j in range(len(costs))], weights=costs)
    with RC2(formula, adapt=True, exhaust=True, minz=True) as solver:
        solver.compute()
        return solver.cost


def scip(rows: Rows, costs: list[int]) -> int:
    from ortools.linear_solver import pywraplp

    solver = pywraplp.Solver.CreateSolver("SCIP")
    x = [solver.BoolVar("") for _ in costs]
    for row in rows:
        constraint = solver.Constraint(1, solver.infinity())
        for j in row:
            constraint.SetCoefficient(x[j], 1)
    for variable, cost in zip(x, costs, strict=True):
        solver.Objective().SetCoefficient(variable, cost)
    parameters = pywraplp.MPSolverParameters()
    parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, 0)
    assert solver.Solve(parameters) == solver.OPTIMAL
    return round(solver.Objective().Value())


def hitman(rows: Rows, costs: list[int], **settings: object) -> int:
    from pysat.examples.hitman import Hitman

    weights = dict(enumerate(costs)) if max(costs) > 1 else None
    with Hitman(bootstrap_with=rows, weights=weights, htype="sorted", **settings) as solver:
        return sum(costs[j] for j in solver.get())


PEERS = {
    "SCIP": scip,
    "CP-SAT": cp_sat,
    "Hitman, CaDiCaL": partial(hitman, solver="cadical153"),
    "Hitman, MiniSat": partial(hitman, solver="minisat22"),
    "Hitman, Glucose": hitman,
    "Hitman, exhausting cores": partial(hitman, mxs_exhaust=True),
}
CORE_GUIDED = {"RC2": rc2, "Core-guided CP-SAT": cp_sat_cores}
REPEAT_SECONDS = 0.1


@dataclass(frozen=True)
class Run:
    """A time and an answer. A peer with no answer was cut off, and its time is a lower bound."""

    seconds: float
    value: Any


def repeated(call: Callable[[], Any]) -> Run:
    """The median of as many runs as fit `REPEAT_SECONDS`, and at least one."""
    times, end = [], perf_counter() + REPEAT_SECONDS
    while (start := perf_counter()) < end or not times:
        value = call()
        times.append(perf_counter() - start)
    return Run(median(times), value)


def _timed(peer: str, rows: Rows, costs: list[int]) -> Run:
    return repeated(partial((PEERS | CORE_GUIDED)[peer], rows, costs))


class Peers:
    """Runs the peers one at a time, each warm."""

    def __init__(self) -> None:
        self._pools: dict[str, multiprocessing.pool.Pool] = {}

    def __enter__(self) -> "Peers":
        return self

    def __exit__(self, *_: object) -> None:
        for pool in self._pools.values():
            pool.terminate()

    def run(self, peer: str, rows: Rows, costs: list[int], cap: float) -> Run:
        if peer not in self._pools:
            self._pools[peer] = multiprocessing.get_context("spawn").Pool(1)
            self._pools[peer].apply(_timed, (peer, [[0, 1], [1, 2], [0, 2]], [1, 1, 1]))
        try:
            # The wait also spans sending the problem, which is not the peer's time.
            return self._pools[peer].apply_async(_timed, (peer, rows, costs)).get(cap + 0.05)
        except multiprocessing.TimeoutError:
            self._pools.pop(peer).terminate()
            return Run(cap, None)

    def race(self, rows: Rows, costs: list[int], cap: float, order: Iterable[str]) -> dict[str, Run]:
        """All peers. Only the best counts, so one that is slower than an earlier one is cut off after 0.2 s."""
        runs = {}
        for peer in order:
            runs[peer] = self.run(peer, rows, costs, cap)
            cap = min(cap, max(runs[peer].seconds, 0.2))
        return runs
