"""Kernels give the same answers as Python and compiled, and change form only when a problem calls for it."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import optteach as ot
from optteach.jit import inner, integer, kernel, kernels, lowest_bit, popcount, uncompiled
from optteach.jit.masks import count, digest, empty, first, get, mask_dtype, only, put, read, to_array, write
from optteach.model.budget import CLOCK


@inner
def mix(a, b):
    return a | only(a, 5) | ~b & empty(a)


def operations(masks, records, narrow, out):
    a, b = get(masks, 0), get(masks, 1)
    put(masks, 2, ~(a & b))
    write(records[0].mask, mix(a, b))
    records[0].small = narrow[0] * narrow[0] * 1000
    records[1] = records[0]
    narrow[1] = -1
    out[0], out[1], out[2] = count(~read(records[1].mask)), first(b), digest(a, -3) ^ digest(b & a, 7)
    out[3] = (narrow[0] > 1) + (out[0] > 1) + popcount(np.uint64(255)) + lowest_bit(np.uint64(0))
    return integer(out[2] * 0x2545F4914F6CDD1D), a == b


@pytest.mark.parametrize("words", [1, 4])
def test_operations_and_narrow_integers_mean_the_same_both_ways(words):
    def run(form):
        masks = to_array([3 << 64 * words - 2 | 9, 1 << 40 * words, 0], words)
        records = np.zeros(2, np.dtype([("mask", mask_dtype(words)), ("small", np.int16)], align=True))
        arrays = masks, records, np.array([200, 0], np.uint8), np.zeros(4, np.int64)
        return repr(form(arrays)), [array.tobytes() for array in arrays]

    both = kernel(operations)
    assert run(lambda arrays: uncompiled.run(both.python(), arrays)) == run(lambda arrays: both.compiled()(*arrays))


def tally(counts, rounds):
    for _ in range(rounds):
        for i in range(len(counts)):
            counts[i] += 1
    return counts[0]


@pytest.fixture
def fresh(monkeypatch, tmp_path):
    """A kernel as in a first run."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernels, "_eager", False)
    monkeypatch.setattr(kernels, "_before_compiling", uncompiled.Allowance(0.05, 50_000))
    return kernel(tally)


def test_a_call_that_proves_large_is_undone_and_compiled(fresh):
    counts = np.zeros(1000, np.int64)
    assert fresh(counts, 2) == 2 and not fresh.compiled().signatures
    assert fresh(counts, 40_000) == 40_002 and set(counts) == {40_002} and fresh.compiled().signatures
    cached = kernel(tally)
    assert cached(counts, 1) == 40_003 and cached.compiled().stats.cache_hits


def test_running_uncompiled_spends_no_budget(fresh):
    fresh(np.zeros(1, np.int64), 1)
    lost = CLOCK._state[1]
    fresh(np.zeros(100, np.int64), 10)
    assert CLOCK._state[1] > lost


def test_a_kernel_is_pickled_by_name():
    from optteach.cover.first import bound_rows

    assert pickle.loads(pickle.dumps(bound_rows)) is bound_rows


ANSWERS = """
import sys, optteach as ot
print(ot.gap(ot.load("two-rec:3")).to_dict(), ot.teaching_set(ot.load("random:60x70"), "h0").examples)
print([ot.dimension(ot.load("warmuth"), measure).to_dict() for measure in ("td", "rtd", "vcd", "nctd", "queries")])
"""


def test_without_numba_the_answers_are_the_same(capsys, monkeypatch):
    monkeypatch.setattr(kernels, "_eager", True)
    exec(ANSWERS)
    command = [sys.executable, "-c", ANSWERS + "assert 'numba' not in sys.modules"]
    plain = subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True, text=True)
    assert (plain.stderr, plain.stdout) == ("", capsys.readouterr().out)


def test_the_packages_kernels_agree_call_by_call(monkeypatch):
    from both_ways import BothWays

    both = BothWays(seconds=0.3)
    both.install(monkeypatch)
    exec(ANSWERS)
    rng = np.random.default_rng(0)
    sparse = np.r_[np.zeros((1, 70), bool), rng.random((90, 70)) < 0.06]
    assert ot.teaching_set(sparse, 0, costs=rng.integers(5, 9, 70).tolist(), all=True).sets
    assert ot.panel(sparse[:12, :20]).examples
    assert {name.split(".")[1] for name in both.compared} >= {"cover", "sets", "game", "dimensions", "panels"}
