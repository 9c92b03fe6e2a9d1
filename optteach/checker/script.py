"""The command of the checker as one file."""

import argparse
import json
import sys
from contextlib import suppress
from pathlib import Path
from time import monotonic

from optteach.checker.reading import Rejected, read
from optteach.checker.statements import Context, statements


class Timed(Context):
    def __init__(self, seconds: float | None) -> None:
        self.deadline = None if seconds is None else monotonic() + seconds

    def tick(self) -> None:
        if self.deadline is not None and monotonic() >= self.deadline:
            raise TimeoutError


def main() -> int:
    """The exit status: 0 verified, 1 rejected, 2 the file cannot be read, 3 no verdict."""
    parser = argparse.ArgumentParser(description="Check an optteach certificate, and print what it proves.")
    parser.add_argument("file", type=Path)
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="stop then, without a verdict")
    given = parser.parse_args()
    verdict: dict[str, object]
    try:
        said = statements(read(given.file), Timed(given.time_limit))
        status, verdict, lines = 0, {"status": "verified", "statements": said}, [f"Verified: {s}" for s in said]
    except Rejected as error:
        status, verdict, lines = 1, {"status": "rejected", "reason": str(error)}, [f"Rejected: {error}"]
    except (TimeoutError, KeyboardInterrupt, MemoryError) as error:
        reason = {"TimeoutError": "time limit", "MemoryError": "out of memory"}.get(type(error).__name__, "interrupted")
        status, verdict, lines = 3, {"status": "stopped", "stopped": reason}, [f"No verdict: {reason}."]
    except OSError as error:
        parser.error(f"cannot read {given.file}: {error.strerror}")
    # A name from the file must not move the cursor or begin a line.
    lines = ["".join(c if c.isprintable() else repr(c)[1:-1] for c in line) for line in lines]
    text = json.dumps(verdict) if given.json else "\n".join(lines)
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "w", errors="backslashreplace", closefd=False) as out:
        print(text, file=out)
    return status


if __name__ == "__main__":
    sys.exit(main())
