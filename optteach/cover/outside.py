"""Running a solver that does not return to Python by itself."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from time import monotonic
from typing import TypeVar

from optteach.model.budget import Budget, Stopped

T = TypeVar("T")

POLL_SECONDS = 0.02
GRACE_SECONDS = 0.6


def run_stoppably(solve: Callable[[], T], stop: Callable[[], object], budget: Budget) -> T:
    """Solve in a thread, and call `stop` once the budget ends.

    A solver in a long step may not hear that in time. Then this raises `Stopped`, and the solver ends after its step.
    """
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(solve())
        except Exception as error:
            outcome.set_exception(error)

    def silence(seconds: float) -> None:
        # A stop that comes before the solver has begun is lost, so it is repeated.
        end = monotonic() + seconds
        while not outcome.done() and monotonic() < end:
            stop()
            wait([outcome], POLL_SECONDS)

    budget.check()
    Thread(target=work, daemon=True).start()
    try:
        while not outcome.done() and not budget.stopped:
            wait([outcome], POLL_SECONDS)
    finally:
        silence(GRACE_SECONDS)
    if not outcome.done():
        Thread(target=silence, args=(float("inf"),), daemon=True).start()
        raise Stopped(budget.stopped)
    return outcome.result()
