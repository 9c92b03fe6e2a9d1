"""When a kernel is compiled.

Importing numba takes some tenths of a second, and compiling takes seconds. So the first calls of a process run as
Python, on a short allowance. After that a kernel is loaded from the cache, and those that are not there share a longer
allowance. A call that outlasts its allowance is undone and made again compiled, so no result depends on
which form ran.
"""

import os
import sys
from collections.abc import Callable, Iterator
from functools import update_wrapper
from threading import RLock
from types import CodeType, FunctionType
from typing import Any, TypeVar, cast

from optteach.jit import uncompiled
from optteach.jit.uncompiled import Allowance, TooLarge
from optteach.model.budget import CLOCK

F = TypeVar("F", bound=Callable[..., Any])

DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")

_before_numba = Allowance(seconds=0.1, longest_loop=2000)
_before_compiling = Allowance(seconds=2.0, longest_loop=50_000)
_eager = False
_lock = RLock()


def always_compile() -> None:
    """From now on, compile each kernel at its first call. That suits timing, and tests with a deadline."""
    global _eager
    _eager = True


class Operation:
    """A function for kernels. Its compiled form has the same name in `intrinsics`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.before_compiled_use: Callable[[], None] = lambda: None

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def python(self) -> Callable[..., Any]:
        return self.function

    def compiled(self) -> Any:
        from optteach.jit import intrinsics

        return getattr(intrinsics, self.function.__name__)


def operation(function: F) -> F:
    """The Python form of an operation."""
    return cast(F, Operation(function))


class Inner:
    """A function with two forms, each of which calls the same form of the others."""

    options: dict[str, bool] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # noqa: RUF012
    cached = False

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(cast(Any, self), function)
        self.function = function
        self._python: Callable[..., Any] | None = None
        self._compiled: Any = None

    def __reduce__(self) -> str:
        return self.function.__qualname__

    def python(self) -> Callable[..., Any]:
        """The form that needs no numba."""
        with _lock:
            if self._python is None:
                twin = self._twin()
                self._python = uncompiled.counted(twin)  # before the callees, which may call back
                twin.__globals__.update({name: uncompiled.as_global(used) for name, used in self.uses().items()})
                twin.__globals__.update({name: f.python() for name, f in self._callees()}, range=uncompiled.steps)
            return self._python

    def compiled(self) -> Any:
        """numba's dispatcher. It compiles nothing until it is used."""
        from optteach.jit import compiler

        with _lock:
            if self._compiled is None:
                twin, parts = self._twin(), [(part.function, part.uses()) for part in self._reach()]
                self._compiled = compiler.dispatcher(twin, self.options, parts if self.cached else None)
                twin.__globals__.update({name: callee.compiled() for name, callee in self._callees()})
            return self._compiled

    def uses(self) -> dict[str, Any]:
        """The globals that the function names, which numba freezes."""
        known = self.function.__globals__
        return {name: known[name] for name in _names(self.function.__code__) if name in known}

    def _twin(self) -> FunctionType:
        own = self.function
        return FunctionType(own.__code__, dict(own.__globals__), own.__name__, own.__defaults__, own.__closure__)

    def _callees(self) -> list[tuple[str, "Inner | Operation"]]:
        return [(name, used) for name, used in self.uses().items() if isinstance(used, Inner | Operation)]

    def _reach(self) -> list["Inner"]:
        """This function and all that it can come to call, but the operations."""
        reached: list[Inner] = [self]
        for part in reached:
            reached += [callee for _, callee in part._callees() if isinstance(callee, Inner) and callee not in reached]
        return reached


class Kernel(Inner):
    """A function that Python calls."""

    options = {"nogil": True, "no_cfunc_wrapper": True}  # noqa: RUF012
    cached = True

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._ready: Callable[..., Any] | None = None
        self._absent = False
        """Whether the cache was found to lack it."""

    def __call__(self, *arguments: Any) -> Any:
        if self._ready is not None:
            return self._ready(*arguments)
        if DISABLED:
            return uncompiled.run(self.python(), arguments)
        with _lock:
            try:
                if self._ready is None and not _eager:
                    return self._without_compiling(arguments)
            except TooLarge:
                pass
            ready = self.load(arguments)
        return ready(*arguments)

    def load(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        """Use the compiled form from now on."""
        from optteach.jit import compiler

        compiler.compile_for(self.compiled(), arguments)
        for part in self._reach():
            for _, callee in part._callees():
                if isinstance(callee, Operation):
                    callee.before_compiled_use()
        self._ready = ready = cast(Callable[..., Any], self.compiled())
        return ready

    def _without_compiling(self, arguments: tuple[Any, ...]) -> Any:
        """The call's result from the Python form. Raises `TooLarge` if the compiled form is called for, or at hand."""
        if "numba" not in sys.modules:
            try:
                return _before_numba.spend(self.python(), arguments)
            except TooLarge:
                pass
        from optteach.jit import cache

        if not self._absent:
            try:
                with cache.only():
                    self.load(arguments)
                raise TooLarge
            except cache.Absent:
                self._absent = True
        with CLOCK.paused():  # as for compiling, so that a first run proves as much as any
            return _before_compiling.spend(self.python(), arguments)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
