"""Kernels: plain Python on arrays and integers, which is compiled once a problem proves large enough.

A kernel must give the same answer either way, so it keeps these rules.

- It writes only to its own arrays and to its arguments, and to none that another thread writes.
- It calls other kernels and the operations of this package by their bare names, and nothing imports numba.
- Arithmetic that must wrap around is in `np.uint64`, or passes through `integer`: other integers may be Python's.
- It does not apply `~` to a truth value, or add two that come from words, floats or flags.
- It squares a float by multiplying, since `**` may round otherwise.

`pytest -p both_ways` runs every call both ways, and compares.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from optteach.jit.kernels import Inner, Kernel, operation
from optteach.jit.kernels import always_compile as always_compile

F = TypeVar("F", bound=Callable[..., Any])

integer = cast(Callable[[Any], int], np.int64)
"""Widens a narrower field, so that a callee is compiled for one type of integer. Cuts to 64 bits."""
ZERO = integer(0)
"""For a plain constant, numba would compile a callee once more."""


def kernel(function: F) -> F:
    """A function that Python calls. Compiled, it releases the GIL."""
    return cast(F, Kernel(function))


def inner(function: F) -> F:
    """A function that only kernels call. It allocates nothing, so it need not count references to arrays."""
    return cast(F, Inner(function))


@operation
def popcount(word: Any) -> int:
    """The number of set bits in a 64-bit word."""
    return (int(word) % 2**64).bit_count()


@operation
def lowest_bit(word: Any) -> int:
    """The position of the lowest set bit of a 64-bit word; 64 if there is none."""
    bits = int(word) | 2**64
    return (bits & -bits).bit_length() - 1
