"""`optteach verify`."""

import click

from optteach.checker.claims import Rejected, verify
from optteach.cli.options import json_option
from optteach.cli.output import Exit, note, say, say_json
from optteach.model.budget import Budget, Stopped


@click.command()
@click.argument("file")
@json_option
@click.option("--time-limit", type=float, metavar="SECONDS", help="Stop then, without a verdict.")
def command(file: str, as_json: bool, time_limit: float | None) -> None:
    """Check a certificate, and print what it proves or the first step that fails. No solver takes part."""
    try:
        statements = verify(file, time_limit=Budget(time_limit)).statements
    except Rejected as error:
        say_json({"status": "rejected", "reason": str(error)}) if as_json else say(f"Rejected: {error}")
        raise click.exceptions.Exit(Exit.NO) from None
    except Stopped as reason:
        say_json({"status": "stopped", "stopped": str(reason)}) if as_json else note(f"No verdict: {reason}.")
        raise click.exceptions.Exit(Exit.STOPPED) from None
    if as_json:
        say_json({"status": "verified", "statements": statements})
    else:
        say(*(f"Verified: {statement}" for statement in statements))
