"""The files that `--certificate` and `--plot` ask for."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from optteach.cli.output import Exit, note
from optteach.model.budget import Budget, Stopped

if TYPE_CHECKING:
    from optteach.model.result import Result

LEAST_FOR_A_BOUND = 10
"""Seconds."""


def write_plot(result: Any, path: Path | None) -> None:
    """Draw a result or several, if a path was given."""
    if path:
        from optteach.plots.figures import plot

        plot(result, path)
        note(f"Wrote {path}")


def write_certificate(results: Sequence["Result"], path: Path | None, budget: Budget) -> None:
    """Certify the results, if a path was given. The command ends as stopped if there is no proof in time."""
    if path:
        from optteach.certificates.certificate import certify

        meta = click.get_current_context().meta
        bound, seconds = meta.get("bound"), meta.get("seconds")
        if bound:  # one bound is proved after a stop too, so it has a time limit of its own
            budget = Budget(None if seconds is None else max(seconds, LEAST_FOR_A_BOUND))
        try:
            certify(results, path, bound=bound, time_limit=budget)
        except Stopped as reason:
            note(f"{path}: {reason}")
            raise click.exceptions.Exit(Exit.STOPPED) from None
        note(f"Wrote {path}")
