import signal
from threading import Timer

import numpy as np
import pytest
from brute import dimensions as brute
from countdown import Countdown

import optteach as ot
from optteach.dimensions import no_clash
from optteach.dimensions.measures import side_by_side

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


def test_a_stopped_cp_sat_proves_nothing(monkeypatch):
    rows = hard_rows("nctd")
    monkeypatch.setattr(no_clash, "repaired_teacher", lambda *_: None)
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
