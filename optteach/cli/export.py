"""`optteach export`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

import optteach as ot
from optteach.cli import options, output


@click.command("export")
@options.class_argument
@click.option(
    "--out", type=options.OutputFile(".lp", ".mps", ".wcnf"), required=True, help="A .lp, .mps or .wcnf file."
)
@options.target_option
@options.costs_option
@options.only_option
@options.accept_option
@click.option("--learner", type=click.Choice(["classical"]), help="Leave the file's global preference out.")
@options.json_option
@options.table_options
def command(
    spec: str,
    reading: Mapping[str, Any],
    out: Path,
    target: str | None,
    costs: str | None,
    only: str | None,
    accept: tuple[str, ...],
    learner: str | None,
    as_json: bool,
) -> None:
    """Write the cover problem of a target's teaching set for another solver.

    The comments of the file say which example each variable stands for; --json prints the same map.
    """
    instance = options.with_target(
        options.load_instance(spec, reading, target=target, learner=learner, costs=costs, only=only, accept=accept)
    )
    variables = ot.export(instance, out)
    if as_json:
        output.say_json({"file": str(out), "variables": {str(v): str(example) for v, example in variables.items()}})
    else:
        size = output.count(len(variables), "variable")
        output.say(f"Wrote {out}: the teaching set of {instance.require_target()}, in {size}.")
