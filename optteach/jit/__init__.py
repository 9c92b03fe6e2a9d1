"""How kernels are compiled, and the bit operations that they share."""

import logging
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event, types
from numba.extending import intrinsic

from optteach.model.budget import CLOCK

F = TypeVar("F", bound=Callable[..., Any])

integer = cast(Callable[[Any], int], np.int64)
"""Widens a narrower field, so that a callee is compiled for one type of integer."""
ZERO = integer(0)
"""For a plain constant, numba would compile a callee once more."""

log = logging.getLogger("optteach")


def compiled(decorator: Callable[..., Any], function: Callable[..., Any], **options: Any) -> Any:
    """Compile with a cache on disk, or without one where numba finds no folder that it can write."""
    # numba refreshes its cache only when the function's own file changes. It names the cache after the function.
    function.__qualname__ = f"{function.__name__}_{_checksum(_sources(function, set())):08x}"
    try:
        return decorator(cache=True, **options)(function)
    except RuntimeError:
        return decorator(**options)(function)


def _sources(function: Any, seen: set[Any]) -> frozenset[str]:
    """The files of a function and of all the compiled functions that it calls."""
    seen.add(function)
    files = {function.__code__.co_filename}
    for name in function.__code__.co_names:
        callee = getattr(function.__globals__.get(name), "__wrapped__", None)
        if hasattr(callee, "__code__") and callee not in seen:
            files |= _sources(callee, seen)
    return frozenset(files)


@cache
def _checksum(files: frozenset[str]) -> int:
    return zlib.crc32(b"".join(Path(file).read_bytes() for file in sorted(files)))


def kernel(function: F) -> F:
    """A compiled function that Python calls. It releases the GIL."""
    return cast(F, compiled(numba.njit, function, nogil=True, no_cfunc_wrapper=True))


def inner(function: F) -> F:
    """A compiled function that only kernels call. It allocates nothing, so it need not count references to arrays."""
    return cast(F, numba.njit(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))


def operation(define: Callable[..., Any]) -> Callable[..., Any]:
    """A function for kernels that is written in LLVM's terms."""
    return cast(Callable[..., Any], intrinsic(define))


@operation
def popcount(_context: Any, word: Any) -> Any:
    """The number of set bits in a 64-bit word, as int64."""
    return types.int64(word), lambda _c, builder, _s, args: builder.ctpop(args[0])


@operation
def lowest_bit(_context: Any, word: Any) -> Any:
    """The position of the lowest set bit of a 64-bit word, as int64; 64 if there is none."""
    return types.int64(word), lambda c, builder, _s, args: builder.cttz(args[0], c.get_constant(types.boolean, False))


class _Announcer(event.Listener):  # type: ignore[misc]
    """Stops the budgets' clock during compilation, and says once why the run pauses. numba holds a lock meanwhile."""

    said = False

    def on_start(self, started: Any) -> None:
        CLOCK.pause()
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("optteach."):
            self.said = True
            log.info("Compiling kernels for this machine (first use only)...")

    def on_end(self, _ended: Any) -> None:
        CLOCK.resume()


event.register("numba:compile", _Announcer())
