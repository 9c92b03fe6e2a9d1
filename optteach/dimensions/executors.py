"""Where independent tasks run: any `concurrent.futures` executor, by default threads, since kernels release the GIL."""

import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager, nullcontext
from numbers import Integral
from threading import Thread
from time import monotonic, time
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from optteach.model.budget import Budget, on_budget
from optteach.model.errors import InputError

T = TypeVar("T")

MAX_WORKERS = 1024
CONNECT_SECONDS = 5
GRACE_SECONDS = 0.7

LOST = (BrokenExecutor, CancelledError)
"""What a task raises when its executor has gone."""


def worker_count(workers: int | None) -> int:
    """How many threads to use: as asked, or one for each core."""
    if workers is None:
        return os.cpu_count() or 1
    if not isinstance(workers, Integral) or not 1 <= int(workers) <= MAX_WORKERS:
        raise InputError(f"the number of workers is {workers!r}, not a whole number from 1 to {MAX_WORKERS}")
    return int(workers)


@contextmanager
def open_executor(workers: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """Local threads, or the Dask cluster whose scheduler has this address. Leaving drops the tasks not yet begun."""
    if scheduler is not None:
        with _cluster(scheduler) as executor:
            yield executor
        return
    pool = ThreadPoolExecutor(worker_count(workers))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def open_processes(workers: int | None) -> Iterator[Executor]:
    """Local processes, for tasks that hold the GIL. They start when first needed, and leaving ends them at once.

    Only a command may use this, since each process imports the main module again.
    """
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    class Processes(ProcessPoolExecutor):
        def submit(self, *call: Any, **options: Any) -> Future[Any]:
            # Python 3.11 prints a traceback if a worker ends while a cancelled task is still in the queue.
            future: Any = super().submit(*call, **options)
            future.cancel = lambda: False
            return cast(Future[Any], future)

    others = set(active_children())
    pool = Processes(worker_count(workers), get_context("spawn"), _follow_parent)
    try:
        yield pool
    finally:
        for process in set(active_children()) - others:
            process.terminate()
        pool.shutdown()


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""
    from multiprocessing import parent_process

    def leave_with(parent: Any) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=leave_with, args=(parent_process(),), daemon=True).start()


@contextmanager
def _cluster(scheduler: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install '.[cluster]' in a clone of optteach") from None
    try:
        client: Any = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler!r}: {str(error).splitlines()[0]}") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except (*LOST, ClosedClientError, KilledWorker):
            raise InputError(f"the cluster at {scheduler!r} was lost, or its workers keep dying") from None


class TravellingBudget(Budget):
    """A budget for tasks. In a thread it follows its parent; sent to another process, it keeps the deadline."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _until, (time() + self.remaining,)


def _until(deadline: float) -> Budget:
    return Budget(max(0.0, deadline - time()))


def awaited(future: Future[T], budget: Budget) -> T:
    """The task's result, unless the budget ends first."""
    while not future.done() and not budget.stopped:
        wait([future], timeout=0.05)
    budget.check()
    return future.result()


def _in_time(task: Callable[[NDArray[np.int64]], T], batch: NDArray[np.int64], budget: Budget) -> T | None:
    with on_budget(budget):
        return None if budget.stopped else task(batch)


class Spread:
    """Deals targets out to an executor in batches. Tasks must run on `budget`."""

    def __init__(self, pool: Executor, workers: int, budget: Budget) -> None:
        self._pool, self._workers, self.budget = pool, workers, TravellingBudget(parent=budget)

    def run(
        self, task: Callable[[NDArray[np.int64]], T], targets: NDArray[np.int64], each: int
    ) -> Iterator[tuple[NDArray[np.int64], T]]:
        """Each batch with its answer, as they end. There are up to `each` batches for a worker.

        Once the budget has ended, running tasks get a moment to answer. None is cancelled before that, since Dask would
        drop a running one too; those that have not begun end by themselves.
        """
        batches = np.array_split(targets, min(each * self._workers, len(targets))) if len(targets) else []
        pending = {
            self._pool.submit(_in_time, task, batch, self.budget): batch for batch in batches if not self.budget.stopped
        }
        give_up = None
        try:
            while pending and (give_up is None or monotonic() < give_up):
                for future in wait(pending, 0.05, FIRST_COMPLETED).done:
                    batch, answer = pending.pop(future), future.result()
                    if answer is not None:
                        yield batch, answer
                if give_up is None and self.budget.stopped:
                    give_up = monotonic() + GRACE_SECONDS
        finally:
            for future in pending:
                future.cancel()


@contextmanager
def spreading(budget: Budget, workers: int | None, executor: Executor | None) -> Iterator[Spread]:
    """A `Spread` on the given executor, or else on local threads. Leaving stops the tasks that still run there."""
    with nullcontext(executor) if executor else open_executor(workers) as pool:
        spread = Spread(pool, worker_count(workers), budget)
        try:
            yield spread
        finally:
            spread.budget.cancel()
