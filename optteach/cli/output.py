"""Printing and exit status. Results go to standard output, notes and progress to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import click

if TYPE_CHECKING:
    from optteach.model.budget import Progress
    from optteach.model.result import Result


class Exit(IntEnum):
    """The exit status."""

    PROVED = 0
    NO = 1
    BAD_INPUT = 2
    STOPPED = 3
    FAULT = 70
    BROKEN_PIPE = 141
    """What a shell reports for a program that SIGPIPE ends."""


def plain(value: object) -> str:
    """Text with its control characters spelt out, so that a name cannot move the cursor or begin a line."""
    text = str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def say(*lines: object) -> None:
    """Print lines of the result; with none, an empty line."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo("\n".join(map(plain, lines)).encode(encoding, "backslashreplace").decode(encoding))


def note(line: object) -> None:
    """Print a line that is no part of the result."""
    click.echo(plain(line), err=True)


def say_json(data: Any) -> None:
    """Print a result as JSON, indented on a terminal."""
    click.echo(json.dumps(data, indent=2 if sys.stdout.isatty() else None))


def table(rows: Iterable[Sequence[object]], align: str = "", indent: int = 0) -> list[str]:
    """Lines with aligned columns. `align` has `<` or `>` for each column; the rest are aligned left."""
    cells = [[plain(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (gaps[j] + cell if align[j : j + 1] == ">" else cell + gaps[j] for j, cell in enumerate(row))
        lines.append((" " * indent + "  ".join(padded)).rstrip())
    return lines


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def count(number: int, singular: str, plural: str | None = None) -> str:
    """`1 example`, `1,024 examples`."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def some(names: Iterable[object], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    texts = [str(name) for name in names]
    separator = "; " if any("," in text for text in texts[:most]) else ", "
    return separator.join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


@contextmanager
def progress(description: str) -> Iterator["Progress | None"]:
    """A callback that draws a progress bar, if standard error is a terminal."""
    with _status_line(description) as update:
        yield update and (lambda done, total: update(completed=done, total=total, state=f"{done:,} of {total:,}"))


@contextmanager
def bounds_line(description: str) -> Iterator[Callable[[Any, Any], None] | None]:
    """A callback that shows a lower and an upper bound as they move, if standard error is a terminal."""
    with _status_line(description) as update:
        yield update and (lambda low, high: update(state=f"at least {low}" if high is None else f"{low} to {high}"))


@contextmanager
def _status_line(description: str) -> Iterator[Callable[..., None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    about, state = (bars.TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[state]}"))
    columns = about, bars.BarColumn(), state, bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        yield partial(bar.update, bar.add_task(plain(description), total=None, state=""))


def finish(*results: "Result", incomplete: bool = False) -> NoReturn:
    """End the command with the status that its results call for. `incomplete`: a list in them was cut short."""
    statuses = {result.status for result in results}
    if incomplete or "bounded" in statuses:
        raise click.exceptions.Exit(Exit.STOPPED)
    raise click.exceptions.Exit(Exit.NO if "infeasible" in statuses else Exit.PROVED)
