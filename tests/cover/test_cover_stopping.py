"""A stopped solve gives true bounds and a valid set, with every engine."""

import signal
import threading
from functools import partial

import numpy as np
import pytest
from ortools.sat.python import cp_model

import optteach as ot
from optteach.cover.cp_sat import satisfy
from optteach.cover.outside import run_stoppably
from optteach.model.budget import Stopped
from optteach.model.engines import ENGINES
from optteach.sets.packed import PackedClass


def planted(rivals, examples, density, size):
    """A hard class in which the first `size` examples teach target 0."""
    rng = np.random.default_rng(0)
    flags = rng.random((rivals, examples)) < density
    flags[np.arange(rivals), rng.integers(0, size, rivals)] = True
    flags[0] = False
    return ot.HypothesisClass(flags)


HARD = {"dense": (planted(3000, 200, 0.4, 14), 14), "sparse": (planted(1500, 400, 0.02, 150), 150)}


def assert_bounded(result, cls, size, reason):
    assert (result.status, result.value, result.stopped) == ("bounded", None, reason)
    assert 1 <= result.lower <= size
    assert len(result.examples) == result.upper
    assert ot.is_teaching_set(cls, result.examples, 0)


def interrupted(call):
    """The partial result of a call that gets Ctrl-C once its own handler is in place."""
    ended = threading.Event()

    def press():
        while not ended.wait(0.2):
            if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
                return signal.raise_signal(signal.SIGINT)
        return None

    threading.Thread(target=press).start()
    try:
        with pytest.raises(ot.Interrupted) as caught:
            call()
    finally:
        ended.set()
    return caught.value.result


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("shape", HARD)
def test_teaching_set_stops(shape, engine):
    cls, size = HARD[shape]
    for limit in (0, 0.3):
        assert_bounded(ot.teaching_set(cls, 0, engine=engine, time_limit=limit), cls, size, "time limit")
    assert_bounded(interrupted(partial(ot.teaching_set, cls, 0, engine=engine)), cls, size, "interrupted")


@pytest.mark.parametrize("engine", ENGINES)
def test_dimension_stops(engine):
    cls, _ = HARD["dense"]
    by_limit = ot.teaching_dimension(cls, engine=engine, time_limit=0.2)
    by_signal = interrupted(partial(ot.teaching_dimension, cls, engine=engine))
    for result, reason in ((by_limit, "time limit"), (by_signal, "interrupted")):
        assert (result.status, result.stopped, result.sizes[0]) == ("bounded", reason, None)
        assert result.unproved[0][0] <= 14
        assert result.sets[0] is None or ot.is_teaching_set(cls, result.sets[0], 0)
        assert result.as_measure("td-mean").status == "bounded"


def test_fine_costs_stop():
    cls, _ = HARD["sparse"]
    costs = (1 + np.random.default_rng(0).random(400) / 100).tolist()
    result = ot.teaching_set(cls, 0, costs=costs, time_limit=0.2, all=True)
    assert (result.status, result.sets, result.sets_stopped) == ("bounded", (), "time limit")
    assert 0 < result.lower <= sum(costs[:150])


def test_listing_stops_but_keeps_the_optimum():
    rows = [[0] * 60] + [[int(j // 2 == i) for j in range(60)] for i in range(30)]
    result = ot.teaching_set(rows, 0, time_limit=0, all=True)
    assert (result.value, result.sets_stopped) == (30, "time limit")
    assert result.examples in result.sets


def test_unlisted_class_stops_with_a_set_that_teaches():
    cls, target = ot.load("two-rec:8").cls, "2,2-4,4"
    result = ot.teaching_set(cls, target, time_limit=0, all=True)
    assert (result.status, result.sets, result.sets_stopped) == ("bounded", (), "time limit")
    assert result.lower <= ot.teaching_set(cls, target).value
    assert ot.is_teaching_set(cls, result.examples, target)


def test_other_cp_sat_models_are_solved_refuted_or_stopped():
    model = cp_model.CpModel()
    x = model.new_int_var(0, 5, "")
    model.add(2 * x == 6)
    assert satisfy(model, ot.Budget()) == [3]
    with pytest.raises(Stopped, match="time limit"):
        satisfy(model, ot.Budget(0))
    model.add(x > 3)
    assert satisfy(model, ot.Budget()) is None


def test_a_solver_that_does_not_hear_the_stop_is_left_behind():
    budget, release = ot.Budget(), threading.Event()
    with pytest.raises(Stopped, match="cancelled"):
        run_stoppably(lambda: (budget.cancel(), release.wait()), lambda: None, budget)
    release.set()


def test_a_kernel_returns_even_where_the_index_prunes_nothing():
    cls = ot.load("singletons:1500").cls
    packed = PackedClass.of(cls).indexed(cls.codes)
    tried = packed.glance(range(1, cls.size - 1), ot.Budget(0), work=0).lower > 0
    assert 0 < tried.sum() < 150
