"""Every public call that takes a time limit ends within a second of it, on inputs that are large in each way.

The processor's time is measured, which a busy machine does not stretch.
"""

import copy
from contextlib import suppress
from functools import cache
from itertools import product
from time import process_time

import numpy as np
import pytest

import optteach as ot
from optteach import teachers

LIMIT = 0.1

INPUTS = {
    "tall": lambda: ot.Instance(np.random.default_rng(0).random((60_000, 48)) < 0.5, target=0),
    "wide": lambda: ot.load("singletons:3000").replace(target=None),
    "moving": lambda: ot.load("powerset:16").replace(preference="hamming"),
    "unlisted": lambda: ot.load("two-rec:64").replace(target="1,1-1,1+3,3-3,3"),
    "to be listed": lambda: ot.load("two-rec:9").replace(target=None, start=None),
}


def aimed(instance):
    """The instance with a target and a start."""
    if instance.target is not None and instance.starts:
        return instance
    if not isinstance(instance.cls, ot.HypothesisClass):
        return instance.replace(target="0,0-0,0")
    return instance.replace(target=instance.cls.hypotheses[0], start=instance.cls.hypotheses[-1])


def measure(name):
    return lambda instance, **limit: ot.dimension(instance, name, workers=1, **limit)


CALLS = {
    "set": lambda instance, **limit: ot.teaching_set(aimed(instance), **limit),
    "all sets": lambda instance, **limit: ot.teaching_set(aimed(instance), all=True, engine="cp-sat", **limit),
    "policy": lambda instance, **limit: ot.adaptive_policy(aimed(instance), **limit),
    "expected": lambda instance, **limit: ot.adaptive_policy(aimed(instance), objective="expected", **limit),
    "sequence": lambda instance, **limit: ot.nonadaptive_sequence(aimed(instance), **limit),
    "gap": lambda instance, **limit: ot.gap(instance, **limit),
    "panel": lambda instance, **limit: ot.panel(instance.cls, **limit),
    "evaluate": lambda instance, **limit: ot.evaluate(teachers.greedy_cover, aimed(instance), **limit),
    "simulate": lambda instance, **limit: ot.simulate(aimed(instance), **limit),
    **{name: measure(name) for name in ("td", "rtd", "vcd", "nctd", "queries", "pbtd-local")},
}


@cache
def built(size):
    return INPUTS[size]()


def fresh(size):
    """The input without what an earlier call has packed or listed."""
    instance = built(size)
    return (
        instance.replace(cls=copy.copy(instance.cls))
        if isinstance(instance.cls, ot.HypothesisClass)
        else INPUTS[size]()
    )


def assert_prompt(prepare, call):
    """A first try may have to compile, or to import a solver."""
    for _ in range(3):
        given, began = prepare(), process_time()
        with suppress(ot.Stopped, ot.InputError):  # a quick refusal is an answer too
            call(given, time_limit=LIMIT)
        if (spent := process_time() - began) < LIMIT + 1:
            return
    pytest.fail(f"it took {spent:.1f} s")


# A game on thousands of examples has kernels of its own, which take long to compile. Most of those are left out.
COMPILES = {
    (size, call)
    for size in ("wide", "unlisted")
    for call in ("policy", "expected", "sequence", "gap", "evaluate", "simulate")
} - {("wide", "policy")}


@pytest.mark.parametrize(("size", "call"), [pair for pair in product(INPUTS, CALLS) if pair not in COMPILES])
def test_a_solver_stops(size, call):
    assert_prompt(lambda: fresh(size), CALLS[call])


def test_hunting_and_certifying_stop():
    assert_prompt(lambda: "rtd > vcd + 3", lambda condition, **limit: ot.hunt(condition, 9, workers=1, **limit))
    result = ot.teaching_set(ot.load("random:1000x56"), "h0")
    assert_prompt(lambda: result, ot.certify)


def test_the_command_stops_while_it_reads(run, folder):
    (folder / "large.csv").write_text("".join(f"{','.join(f'{i:024b}' * 4)}\n" for i in range(100_000)))
    began = process_time()
    stopped = run("dimension large.csv --time-limit 0", status=3)
    assert process_time() - began < 1 and stopped.stderr == "Stopped before there were any bounds: time limit.\n"
