"""One budget for time limits, cancellation and Ctrl-C."""

import math
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from time import monotonic, thread_time
from typing import Any, TypeAlias, TypeVar

from optteach.model.errors import InputError

T = TypeVar("T")
TimeLimit: TypeAlias = "float | Budget | None"
Progress: TypeAlias = Callable[[int, int], None]
"""Told how many tasks are done, and of how many."""

SHORT_LOOP = 0.25
"""Seconds of the processor's time, so that a busy machine stops no more loops than an idle one."""

_ctrl_c = threading.Event()


class Clock:
    """The time that budgets spend. It stands still while a kernel compiles, so a first run proves as much as any."""

    def __init__(self) -> None:
        self._pauses, self._lock = 0, threading.Lock()
        self._state = (math.inf, 0.0)  # when it was paused, and for how long before; one tuple, as threads read it

    def now(self) -> float:
        paused_at, lost = self._state
        return min(monotonic(), paused_at) - lost

    def pause(self) -> None:
        with self._lock:
            self._pauses += 1
            if self._pauses == 1:
                self._state = monotonic(), self._state[1]

    def resume(self) -> None:
        with self._lock:
            self._pauses -= 1
            if not self._pauses:
                self._state = math.inf, monotonic() - self.now()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.pause()
        try:
            yield
        finally:
            self.resume()


CLOCK = Clock()


class Stopped(Exception):
    """The budget has ended; the message is the reason.

    A solver catches this and reports bounds. A user meets it only from a call that has no bounds to give.

    Examples
    --------
    >>> import optteach as ot
    >>> try:
    ...     ot.Budget(0).check()
    ... except ot.Stopped as reason:
    ...     print(reason)
    time limit
    """


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a call that can give bounds.

    Attributes
    ----------
    result
        What the call would have returned at a time limit: the bounds and the best witness so far.

    Examples
    --------
    >>> import optteach as ot
    >>> try:
    ...     result = ot.teaching_set(["00", "01", "11"], target=0)
    ... except ot.Interrupted as interrupt:
    ...     result = interrupt.result
    """

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return Interrupted, (self.result,)


class Budget:
    """A deadline that any thread can cancel. Pass one as `time_limit` to share it between calls.

    Parameters
    ----------
    seconds : float, optional
        Counted from now, without the time in which kernels compile. With none, there is no deadline.
    parent : Budget, optional
        This budget also ends when that one does.

    Examples
    --------
    >>> import optteach as ot
    >>> budget = ot.Budget(60)
    >>> ot.teaching_set(["00", "01", "11"], target=0, time_limit=budget).value
    1
    >>> budget.cancel()
    >>> budget.stopped
    'cancelled'
    """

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


def why_open(budget: Budget) -> str:
    """Why bounds have not met. Only an outside solver can end on its own without an answer."""
    return budget.stopped or "the engine gave up"


_running: ContextVar[Budget] = ContextVar("budget")


def running_budget() -> Budget:
    """The budget of the public call or command that runs this code.

    Returns
    -------
    Budget
        Slow code calls its `check`, or hands it to a solver as `time_limit`. Outside any call it has no deadline.

    Examples
    --------
    >>> running_budget().remaining
    inf
    """
    return _running.get(None) or Budget()


@contextmanager
def on_budget(budget: Budget) -> Iterator[Budget]:
    """Make this the running budget of the present thread."""
    token = _running.set(budget)
    try:
        yield budget
    finally:
        _running.reset(token)


def paced(items: Iterable[T]) -> Iterator[T]:
    """The items of a loop that must end before there are any bounds, as in reading a file or listing a class.

    Raises `Stopped` once the running budget has ended, unless the loop has had less than `SHORT_LOOP`. So a small
    input gives its first bounds under any time limit.
    """
    budget, began = running_budget(), thread_time()
    for item in items:
        if (reason := budget.stopped) and thread_time() - began > SHORT_LOOP:
            raise Stopped(reason)
        yield item


def within(time_limit: TimeLimit, solve: Callable[[Budget], T], unsolved: Callable[[str], T] | None = None) -> T:
    """Run the body of a public call on a budget, which is the running budget meanwhile.

    If `Stopped` leaves the body, `unsolved` makes a result from the reason, with bounds that need no work.

    Ctrl-C only stops every budget, so solvers end as they do at a time limit, and the interrupt is then raised with
    their result. A second Ctrl-C raises at once. A call that is handed its caller's budget returns its bounds instead,
    and leaves the raising to that caller.
    """
    budget = time_limit if isinstance(time_limit, Budget) else Budget(time_limit)
    with _ctrl_c_stops_budgets() as outermost, on_budget(budget):
        raises = outermost or budget is not time_limit
        try:
            result = solve(budget)
        except Stopped as reason:
            if unsolved is not None:
                result = unsolved(str(reason))
            elif raises and _ctrl_c.is_set():
                raise KeyboardInterrupt from None
            else:
                raise
        if raises and _ctrl_c.is_set():
            raise Interrupted(result)
        return result


@contextmanager
def _ctrl_c_stops_budgets() -> Iterator[bool]:
    """Take over Ctrl-C from Python or from an event loop, and say whether that happened here.

    A loop's handler acts at the next `await`, which a solver never reaches. A program's own handler is left alone.
    """
    before = signal.getsignal(signal.SIGINT)
    replaceable = before is signal.default_int_handler or (callable(before) and _in_event_loop())
    if before is _on_ctrl_c or not replaceable or threading.current_thread() is not threading.main_thread():
        yield False
        return
    signal.signal(signal.SIGINT, _on_ctrl_c)
    try:
        yield True
    finally:
        signal.signal(signal.SIGINT, before)
        _ctrl_c.clear()


def _in_event_loop() -> bool:
    try:
        return "asyncio" in sys.modules and bool(sys.modules["asyncio"].get_running_loop())  # it is slow to import
    except RuntimeError:
        return False


def _on_ctrl_c(_number: int, _frame: object) -> None:
    if _ctrl_c.is_set():
        raise KeyboardInterrupt
    _ctrl_c.set()
