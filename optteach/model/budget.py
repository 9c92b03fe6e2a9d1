"""One budget for time limits, cancellation and Ctrl-C."""

import _signal as signal  # type: ignore[import-not-found]  # `signal` adds enums, which cost more than a small solve
import math
import threading
from collections.abc import Callable
from numbers import Real
from time import monotonic
from typing import Any, TypeAlias, TypeVar

from optteach.model.errors import InputError

T = TypeVar("T")
TimeLimit: TypeAlias = "float | Budget | None"
Progress: TypeAlias = Callable[[int, int], None]
"""Told how many tasks are done, and of how many."""

_ctrl_c = threading.Event()


class Clock:
    """The time that budgets spend. It stands still while a kernel compiles, so a first run proves as much as any."""

    def __init__(self) -> None:
        self._pauses = 0
        self._state = (math.inf, 0.0)  # when it was paused, and for how long before; one tuple, as threads read it

    def now(self) -> float:
        paused_at, lost = self._state
        return min(monotonic(), paused_at) - lost

    def pause(self) -> None:
        self._pauses += 1
        if self._pauses == 1:
            self._state = monotonic(), self._state[1]

    def resume(self) -> None:
        self._pauses -= 1
        if not self._pauses:
            self._state = math.inf, monotonic() - self.now()


CLOCK = Clock()


class Stopped(Exception):
    """The budget has ended; the message is the reason. A solver catches this and reports bounds."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the bounds and the best witness so far in `result`."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


class Budget:
    """A deadline that any thread can cancel. Pass one as `time_limit` to share it between calls."""

    def __init__(self, seconds: float | None = None, parent: "Budget | None" = None) -> None:
        if seconds is not None and not (isinstance(seconds, Real) and seconds >= 0):
            raise InputError(f"the time limit is {seconds!r}, not a number of seconds from 0 up")
        self._deadline: float = parent._deadline if parent else math.inf
        if seconds is not None:
            self._deadline = min(self._deadline, CLOCK.now() + seconds)
        self._parent = parent
        self._cancelled = False

    def cancel(self) -> None:
        """Stop the work that runs on this budget."""
        self._cancelled = True

    @property
    def stopped(self) -> str | None:
        """Why work must stop now, if it must."""
        if _ctrl_c.is_set():
            return "interrupted"
        if self._cancelled:
            return "cancelled"
        if self._deadline < math.inf and CLOCK.now() >= self._deadline:
            return "time limit"
        return self._parent.stopped if self._parent else None

    @property
    def remaining(self) -> float:
        """Seconds left; infinite without a limit."""
        return max(0.0, self._deadline - CLOCK.now())

    def check(self) -> None:
        """Raise `Stopped` if work must stop."""
        if reason := self.stopped:
            raise Stopped(reason)


def within(time_limit: TimeLimit, solve: Callable[[Budget], T]) -> T:
    """Run the body of a public call on a budget.

    Meanwhile Ctrl-C only stops every budget, so solvers end as they do at a time limit, and the interrupt is then
    raised with their result. A second Ctrl-C raises at once. A call that is handed its caller's budget returns its
    bounds instead, and leaves the raising to that caller.
    """
    budget = time_limit if isinstance(time_limit, Budget) else Budget(time_limit)
    outermost = (
        threading.get_ident() == threading.main_thread().ident
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if outermost:
        signal.signal(signal.SIGINT, _on_ctrl_c)
    try:
        result = solve(budget)
        if _ctrl_c.is_set() and (outermost or budget is not time_limit):
            raise Interrupted(result)
        return result
    finally:
        if outermost:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if _ctrl_c.is_set():
                _ctrl_c.clear()


def _on_ctrl_c(_number: int, _frame: object) -> None:
    if _ctrl_c.is_set():
        raise KeyboardInterrupt
    _ctrl_c.set()
