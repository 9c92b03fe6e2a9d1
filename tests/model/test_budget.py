"""The clock behind time limits."""

import numba

import optteach as ot
import optteach.jit
from optteach.model import budget


def test_compiling_spends_no_budget(monkeypatch):
    time = [budget.monotonic()]
    monkeypatch.setattr(budget, "monotonic", lambda: time[0])
    monkeypatch.setattr(budget.CLOCK, "_state", (float("inf"), 0.0))

    def slow():
        pass

    @numba.extending.overload(slow)
    def _():
        time[0] += 100
        return lambda: 1

    limit = ot.Budget(10)
    time[0] += 4
    assert optteach.jit.numba.njit(lambda: slow())() == 1
    assert round(limit.remaining) == 6
    assert not limit.stopped
    time[0] += 7
    assert limit.stopped == "time limit"
