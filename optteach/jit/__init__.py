"""How kernels are compiled, and the bit operations that they share.

numba refreshes a cached kernel only when its own file changes, so a kernel and what it calls stand in one file.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event, types
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger("optteach")


def compiled(decorator: Callable[..., Any], function: Callable[..., Any], **options: Any) -> Any:
    """Compile with a cache on disk, or without one where numba finds no folder that it can write."""
    try:
        return decorator(cache=True, **options)(function)
    except RuntimeError:
        return decorator(**options)(function)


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
    """Says once why the first run pauses."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("optteach."):
            self.said = True
            log.info("Compiling kernels for this machine (first use only)...")

    def on_end(self, _ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
