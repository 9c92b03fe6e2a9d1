"""Where independent tasks run: any `concurrent.futures` executor, by default threads, since kernels release the GIL."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from optteach.model.errors import InputError

MAX_WORKERS = 1024
CONNECT_SECONDS = 5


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
        with _connect(scheduler) as client:
            yield client.get_executor(pure=False)
        return
    pool = ThreadPoolExecutor(worker_count(workers))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'optteach[cluster]'") from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler!r}: {str(error).splitlines()[0]}") from None
