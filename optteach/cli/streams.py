"""Standard output and error that can fail without ending the command, so that its files are still written."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from optteach.cli.output import Exit, note


class _Outlet(io.RawIOBase):
    """Writes to a descriptor until that fails, and from then on to nowhere."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.failure: OSError | None = None

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.failure else os.write(self.descriptor, data)
        except OSError as error:
            self.failure = error
            return len(data)


def _guarded(stream: TextIO | None) -> tuple[TextIO, _Outlet]:
    """Python gives None for a stream that was closed. A terminal, or a stream that a program has set, is kept."""
    if stream is not None and (stream.isatty() or stream not in (sys.__stdout__, sys.__stderr__)):
        return stream, _Outlet(-1)
    outlet = _Outlet(stream.fileno() if stream else -1)
    encoding, errors = (stream.encoding, stream.errors) if stream else ("utf-8", "replace")
    return io.TextIOWrapper(io.BufferedWriter(outlet), encoding, errors, line_buffering=True), outlet


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Run a whole command. If its result could not be printed, the exit status says that, and gives no answer."""
    (results, outlet), (notes, _) = _guarded(sys.stdout), _guarded(sys.stderr)
    with redirect_stdout(results), redirect_stderr(notes):
        try:
            yield
        except SystemExit as ending:
            results.flush()
            if outlet.failure is None or ending.code in (Exit.BAD_INPUT, Exit.FAULT):
                raise
            if outlet.failure.errno == errno.EPIPE:  # the reader has had enough, which needs no message
                sys.exit(Exit.BROKEN_PIPE)
            note(f"Error: cannot write standard output: {outlet.failure.strerror}")
            sys.exit(Exit.BAD_INPUT)
