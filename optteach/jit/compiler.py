"""numba, which is imported only when a kernel is to be compiled.

Its undocumented parts that we use are a dispatcher's `_cache`, the address in a compile result, and the options that
leave out wrappers and reference counts.
"""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numba.core import event

from optteach.jit import cache
from optteach.model.budget import CLOCK

log = logging.getLogger("optteach")


def dispatcher(function: Callable[..., Any], options: Mapping[str, bool], parts: cache.Parts | None) -> Any:
    """A function that is compiled when needed. Given the `parts` that it is made of, it is kept on disk."""
    if parts is None:
        return numba.njit(**options)(function)
    function.__qualname__ = f"{function.__name__}_{cache.fingerprint(parts)}"  # numba names the files after it
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError, OSError):  # there is no folder to write in
        compiled.enable_caching()
    compiled._cache = cache.Forgiving(compiled._cache)
    return compiled


def compile_for(compiled: Any, arguments: tuple[Any, ...]) -> None:
    """Load or compile a dispatcher for such arguments."""
    compiled.compile(tuple(map(numba.typeof, arguments)))


def address(compiled: Any, parameters: tuple[np.dtype[Any] | None, ...]) -> int:
    """Where a function begins for a caller in C. A parameter is a pointer to a dtype, or with None an integer."""
    types = tuple(numba.int64 if to is None else numba.types.CPointer(numba.from_dtype(to)) for to in parameters)
    compiled.compile(types)
    result = compiled.overloads[types]
    if result.signature.return_type != numba.int64:
        raise TypeError(f"{compiled.__name__} must return an int64")
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name))


class _Announcer(event.Listener):  # type: ignore[misc]
    """Stops the budgets' clock during compilation, and says once why the run pauses."""

    said = False

    def on_start(self, started: Any) -> None:
        CLOCK.pause()
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("optteach."):
            self.said = True
            log.info("Compiling kernels for this machine (first use only)...")

    def on_end(self, _ended: Any) -> None:
        CLOCK.resume()


event.register("numba:compile", _Announcer())
