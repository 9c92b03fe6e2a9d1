"""Budgets: their clock, the running one, and Ctrl-C."""

import asyncio
import itertools
import pickle
import signal

import numba
import pytest

import optteach as ot
import optteach.jit.compiler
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
    assert optteach.jit.compiler.numba.njit(lambda: slow())() == 1
    assert round(limit.remaining) == 6
    assert not limit.stopped
    time[0] += 7
    assert limit.stopped == "time limit"


def endless(_budget):
    for _ in budget.paced(itertools.count()):
        pass


def press_ctrl_c(running):
    signal.raise_signal(signal.SIGINT)
    return running.stopped


@pytest.fixture
def default_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_a_long_loop_ends_with_the_running_budget_and_a_short_one_does_not():
    assert budget.within(0, lambda _: list(budget.paced(range(5)))) == [0, 1, 2, 3, 4]
    assert budget.within(0, endless, unsolved=str.upper) == "TIME LIMIT"
    with pytest.raises(ot.Stopped, match="time limit"):
        budget.within(0, endless)
    assert not budget.running_budget().stopped


@pytest.mark.usefixtures("default_handler")
def test_ctrl_c_before_any_bounds_is_a_plain_interrupt():
    with pytest.raises(KeyboardInterrupt):
        budget.within(None, lambda running: press_ctrl_c(running) and running.check())
    assert not ot.Budget().stopped


@pytest.mark.usefixtures("default_handler")
@pytest.mark.parametrize("notebook", [False, True])
def test_ctrl_c_stops_a_solver_in_an_event_loop(notebook):
    async def cell():
        if notebook:  # as Jupyter does for a cell with `await`
            signal.signal(signal.SIGINT, lambda *_: asyncio.get_running_loop().call_soon_threadsafe(print))
        before = signal.getsignal(signal.SIGINT)
        with pytest.raises(ot.Interrupted) as interrupt:
            budget.within(None, press_ctrl_c)
        assert signal.getsignal(signal.SIGINT) is before
        await asyncio.sleep(0)
        return interrupt.value.result

    assert asyncio.run(cell()) == "interrupted"


@pytest.mark.usefixtures("default_handler")
def test_a_programs_own_handler_is_left_alone():
    heard = []
    signal.signal(signal.SIGINT, lambda *_: heard.append(True))
    assert budget.within(None, press_ctrl_c) is None and heard


def test_an_interrupt_crosses_processes():
    result = ot.teaching_set(["00", "01", "11"], target=0)
    assert pickle.loads(pickle.dumps(ot.Interrupted(result))).result == result
