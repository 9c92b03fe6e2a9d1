"""The adaptive teacher's next cell, worked out in place or in a worker process.

Its search can take as long as hundreds of other requests, so the server must not wait for it.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from random import Random
from typing import NamedTuple

from optteach.families.two_rec import two_rec
from optteach.model.lessons import Lesson, Tutor, engage
from optteach.teachers.catalogue import teacher

ADAPTIVE = "2r-adaptive"

_family = lru_cache(two_rec)


class Question(NamedTuple):
    """All that the teacher goes by. It has no other memory, so any process can answer at any time."""

    grid: int
    target: str
    held: str
    shown: tuple[str, ...]


class Undecided(Exception):
    """A call needs the teacher's cell. Keep what the call has stored, get the cell, and make the same call again."""

    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question = question


def choose(question: Question) -> str:
    """The cell that the teacher shows. It has one for every hypothesis but the target."""
    tutor = _tutor(question.grid, question.target)
    return str(Lesson(tutor, question.held, question.shown, tutor.instance.mask(question.shown), None).example)


@lru_cache(maxsize=256)
def _tutor(grid: int, target: str) -> Tutor:
    instance = _family(grid).replace(start=None, target=target)
    return engage(teacher(ADAPTIVE, instance, Random(0)), instance)


class Worker:
    """A process that answers questions. It starts when first asked, and ends with this one."""

    def __init__(self) -> None:
        self._pool = _new_pool()
        self._ready: dict[Question, str] = {}

    def collect(self, question: Question) -> str:
        """Stands in for `choose` without waiting: raises `Undecided` unless `prepare` has run."""
        if question not in self._ready:
            raise Undecided(question)
        return self._ready.pop(question)

    async def prepare(self, question: Question) -> None:
        """Have a question answered. If the process has died, this fails and the next call gets a new one."""
        pool = self._pool
        try:
            self._ready[question] = await asyncio.get_running_loop().run_in_executor(pool, choose, question)
        except BrokenProcessPool:
            if pool is self._pool:
                self._pool = _new_pool()
            raise

    def warm_up(self, grid: int) -> None:
        """Start the process and load its kernels now, so that no participant waits for that."""
        self._pool.submit(choose, Question(grid, "0,0-0,0", "0,0-1,1+3,3-3,3", ())).result()

    def close(self) -> None:
        """End the process."""
        self._pool.shutdown(cancel_futures=True)


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """Leave Ctrl-C to the server, and do not outlive one that is killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
