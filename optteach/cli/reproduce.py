"""`optteach reproduce`."""

from pathlib import Path
from typing import Any

import click

from optteach.cli import options
from optteach.cli.output import Exit, note, progress, say, say_json, table
from optteach.model.budget import Budget, Stopped


@click.command("reproduce")
@click.option("--out", type=Path, metavar="DIR", default="reproduction", show_default=True, help="Where to write.")
@click.option(
    "--seed", type=int, metavar="N", default=0, show_default=True, help="The same seed gives the same numbers."
)
@click.option(
    "--learners", type=int, metavar="N", default=50, show_default=True, help="Simulated learners for each size."
)
@click.option("--quick", is_flag=True, help="Use small sizes only.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Stop then, and write nothing.")
@options.json_option
def command(out: Path, time_limit: float | None, as_json: bool, **settings: Any) -> None:
    """Recompute every table and figure of the poster, and say whether each claim held.

    It writes report.html, which needs no other file, and beside it the data as CSV and a certificate. The exit status
    is 1 if a claim did not hold.
    """
    budget = Budget(time_limit)
    from optteach.report.reproduction import REPORT, reproduce

    try:
        with progress("sections") as report:
            sections = reproduce(out, **settings, time_limit=budget, progress=report)
    except Stopped as reason:
        note(f"No report was written: {reason}.")
        raise click.exceptions.Exit(Exit.STOPPED) from None
    claims = [claim for section in sections for claim in section.claims]
    if as_json:
        say_json({"report": str(out / REPORT), "claims": [vars(claim) for claim in claims]})
    else:
        say(*table((claim.verdict, claim.statement) for claim in claims))
    note(f"Wrote {out / REPORT}")
    raise click.exceptions.Exit(Exit.NO if any(claim.verdict == "did not hold" for claim in claims) else Exit.PROVED)
