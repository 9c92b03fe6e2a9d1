"""What the benchmarks share: timing a call or a command, and Markdown."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
ROOT = Path(__file__).resolve().parents[2]


class Finished(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""
    output: str


def timed(call: Callable[..., T], *args: Any, **options: Any) -> tuple[T, float]:
    """A call's result, and its wall-clock seconds."""
    began = perf_counter()
    return call(*args, **options), perf_counter() - began


def command(*words: object, env: Mapping[str, str] | None = None, statuses: Sequence[int] = (0,)) -> Finished:
    """Run `optteach` in a process of its own, and require one of these exit statuses."""
    return python("-m", "optteach", *words, env=env, statuses=statuses)


def python(*words: object, env: Mapping[str, str] | None = None, statuses: Sequence[int] = (0,)) -> Finished:
    """The same for any Python program."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as notes:
        # A child inherits its parent's peak memory, so a small process stands between the two.
        subprocess.run(
            [sys.executable, "-S", "-c", _MEASURE, sys.executable, *map(str, words)],
            stdout=output,
            stderr=notes,
            env=os.environ | dict(env or {}),
            check=True,
        )
        output.seek(0), notes.seek(0)
        *said, measured = notes.read().splitlines()
        status, seconds, kilobytes = map(float, measured.split())
        if status not in statuses:
            raise RuntimeError(f"{words} ended with status {status:.0f}: {said[-3:]}")
        return Finished(seconds, kilobytes / 1024, output.read())


_MEASURE = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
peak = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
print("\\n", os.waitstatus_to_exitcode(status), time.perf_counter() - began, peak, file=sys.stderr)
"""


def duration(seconds: float) -> str:
    """Three digits, in the unit that suits."""
    seconds = float(f"{seconds:.3g}")
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:g} {unit}"


def table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """A Markdown table, with an empty line on each side. Rows are printed as they are measured."""
    yield ""
    yield f"| {' | '.join(headings)} |"
    yield "|" + " --- |" * len(headings)
    for row in rows:
        yield f"| {' | '.join(map(str, row))} |"
    yield ""
