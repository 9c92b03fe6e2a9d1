import signal
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat
from random import Random
from threading import Event, Timer

import numpy as np
import pytest
from brute import dimensions as brute
from countdown import Countdown

import optteach as ot
from optteach.dimensions import no_clash, splitting
from optteach.dimensions.executors import spreading
from optteach.dimensions.measures import side_by_side
from optteach.model.budget import on_budget

HARD = {"rtd": (600, 600, 0.5), "vcd": (150, 1500, 0.5), "nctd": (200, 40, 0.5), "queries": (200, 300, 0.03)}


def hard_rows(measure):
    count, width, density = HARD[measure]
    ot.dimension(ot.load("warmuth"), measure)  # compile first
    return list(dict.fromkeys(map(tuple, (np.random.default_rng(0).random((count, width)) < density).tolist())))


@pytest.mark.parametrize("measure", HARD)
def test_a_time_limit_gives_bounds_and_a_witness(measure):
    rows = hard_rows(measure)
    result = ot.dimension(rows, measure, time_limit=0.3)
    assert (result.status, result.value, result.stopped) == ("bounded", None, "time limit")
    if result.upper is not None:
        brute.check_witness(rows, result)


@pytest.mark.parametrize("measure", HARD)
def test_ctrl_c_raises_with_the_bounds(measure):
    cls = ot.HypothesisClass(hard_rows(measure))
    Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(ot.Interrupted) as interrupt:
        ot.dimension(cls, measure)
    assert (interrupt.value.result.status, interrupt.value.result.stopped) == ("bounded", "interrupted")


def test_a_stopped_formula_proves_nothing(monkeypatch):
    rows = hard_rows("nctd")
    monkeypatch.setattr(no_clash, "repaired_teachers", lambda *_: repeat(None))
    result = ot.dimension(rows, "nctd", time_limit=1)
    assert (result.status, result.lower) == ("bounded", 2)
    brute.check_witness(rows, result)


@pytest.mark.parametrize("measure", HARD)
def test_the_bounds_are_true_wherever_the_stop_comes(measure):
    rows = list(map(tuple, ot.load("warmuth").cls.labels.tolist()))
    value = getattr(brute, measure)(rows)
    for looks in range(40):
        result = ot.dimension(rows, measure, time_limit=Countdown(looks))
        assert result.lower <= value and bool(list(result.lines())) == (result.upper is not None)
        if result.upper is not None:
            assert value <= result.upper
            brute.check_witness(rows, result)


def test_a_hard_measure_does_not_starve_the_next():
    hard_rows("vcd")
    results = side_by_side(hard_rows("nctd"), ["nctd", "vcd"], time_limit=2)
    assert [result.status for result in results.values()] == ["bounded", "optimal"]


def test_a_large_class_has_useful_bounds_under_any_limit():
    cls = ot.HypothesisClass(np.random.default_rng(0).random((57_000, 127)) < 0.3)
    assert ot.dimension(cls, "td", time_limit=0).upper < 60
    rtd = ot.dimension(cls, "rtd", time_limit=0)
    assert 2 <= rtd.lower < rtd.upper <= np.log2(cls.size)


@pytest.mark.parametrize("limit", [("WORK", splitting.WORK), ("WORK", 1500), ("MAX_CELLS", 0)])
@pytest.mark.parametrize("allowed", [None, "positive", [0]])
def test_the_sets_of_a_measure_that_had_no_time_teach(monkeypatch, limit, allowed):
    monkeypatch.setattr(splitting, *limit)
    rng = Random(0)
    for _ in range(40):
        rows = brute.random_rows(rng, 20, 6, 2 if allowed == "positive" else 3)
        for measure in ("td", "rtd"):
            result = ot.dimension(rows, measure, allowed=allowed, time_limit=0)
            assert allowed or result.upper is not None
            if measure == "td" or result.upper is not None:
                brute.check_witness(rows, result)


def test_a_running_task_keeps_its_answer_on_an_executor_that_would_cancel_it():
    class LikeDask(ThreadPoolExecutor):
        """Its futures never say that they are running."""

        def submit(self, *call):
            outer = Future()
            inner = super().submit(*call)
            inner.add_done_callback(lambda _: outer.set_running_or_notify_cancel() and outer.set_result(inner.result()))
            return outer

    def task(_batch):
        budget.cancel()
        Event().wait(0.15)
        return "bounds"

    budget = ot.Budget()
    with LikeDask(1) as executor, spreading(budget, 1, executor) as spread:
        assert [answer for _, answer in spread.run(task, np.arange(3), each=3)] == ["bounds"]


@pytest.mark.parametrize("family", ["singletons:8192", "powerset:20", "random:1000000x50"])
def test_listing_a_family_is_cut_short(monkeypatch, family):
    monkeypatch.setattr("optteach.model.budget.SHORT_LOOP", 0.001)
    with pytest.raises(ot.Stopped), on_budget(ot.Budget(0)):
        ot.load(family)
