"""`optteach verify`."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from optteach.checker.claims import Rejected, verify
from optteach.cli import options
from optteach.cli.output import Exit, note, say, say_json
from optteach.model.budget import Budget, Stopped, on_budget


@click.command()
@click.argument("file")
@click.option("--of", "spec", metavar="CLASS", help="Reject a certificate about any other table, learner or costs.")
@options.learner_option
@options.costs_option
@options.only_option
@options.accept_option
@options.json_option
@click.option("--time-limit", type=float, metavar="SECONDS", help="Stop then, without a verdict.")
@options.table_options
def command(
    file: str,
    spec: str | None,
    reading: Mapping[str, Any],
    learner: str | None,
    costs: str | None,
    only: str | None,
    accept: Sequence[str],
    as_json: bool,
    time_limit: float | None,
) -> None:
    """Check a certificate, and print what it proves or the first step that fails. No solver takes part.

    With --of, give the options for the class that you gave when the certificate was made.
    """
    if spec is None:
        options.refuse("describes the class of --of", "learner", "costs", "only", "accept", *reading)
    try:
        with on_budget(budget := Budget(time_limit)):
            changes: dict[str, Any] = {"learner": learner, "costs": costs, "only": only, "accept": accept}
            instance = None if spec is None else options.load_instance(spec, reading, **changes)
            statements = verify(file, instance, time_limit=budget).statements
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
