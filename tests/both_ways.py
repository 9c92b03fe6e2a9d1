"""Runs each kernel call as Python and compiled, and compares. As a plugin: `pytest -p both_ways`."""

import numpy as np
import pytest

from optteach.jit import kernels, uncompiled

SECONDS = 1.5
"""For each kernel. Its later calls run compiled only."""


class BothWays:
    """Stands in for `Kernel.__call__`. `compared` counts the calls of each kernel that ran both ways."""

    def __init__(self, seconds=SECONDS):
        self.seconds, self.allowances, self.compared = seconds, {}, {}

    def install(self, monkeypatch):
        monkeypatch.setattr(kernels.Kernel, "__call__", lambda kernel, *arguments: self.call(kernel, arguments))

    def call(self, kernel, arguments):
        name = f"{kernel.__module__}.{kernel.__name__}"
        allowance = self.allowances.setdefault(name, uncompiled.Allowance(self.seconds, 5000))
        compiled = kernel._ready or kernel.load(arguments)
        arrays = [array for array in uncompiled.arrays_in(arguments) if array.flags.writeable]
        if allowance.seconds <= 0 or sum(array.nbytes for array in arrays) > uncompiled.MAX_SAVED_BYTES:
            return compiled(*arguments)
        with kernels._lock:
            before, failures = [array.copy() for array in arrays], []

            def python(*given):
                try:
                    return kernel.python()(*given)
                except Exception as error:
                    failures.append(error)
                    raise

            try:
                expected = allowance.spend(python, arguments)
            except uncompiled.TooLarge:
                result = compiled(*arguments)
                if failures and not isinstance(failures[0], uncompiled.TooLarge | RecursionError):
                    raise failures[0] from None
                return result
            after = [array.copy() for array in arrays]
            for array, old in zip(arrays, before, strict=True):
                array[...] = old
            result = compiled(*arguments)
        if not list(uncompiled.arrays_in(result)):  # new arrays hold whatever the memory held
            assert repr(result) == repr(expected), name
        for i, (array, other) in enumerate(zip(arrays, after, strict=True)):
            assert np.array_equal(array, other, equal_nan=array.dtype.kind == "f"), f"{name}, array {i}"
        self.compared[name] = self.compared.get(name, 0) + 1
        return result


_session = BothWays()


def pytest_configure():
    _session.install(pytest.MonkeyPatch())


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"Calls that ran both ways: {_session.compared}")
