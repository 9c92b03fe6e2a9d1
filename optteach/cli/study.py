"""`optteach study`: serve the human study, and read what it has stored."""

import os
from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import click

from optteach.cli.options import OutputFile, json_option, refuse
from optteach.cli.output import count, note, progress, say, say_json, table
from optteach.formats.csv_output import csv_text, write_csv
from optteach.model.errors import InputError
from optteach.study.design import Design, linked_code
from optteach.study.store import Store

T = TypeVar("T")

DATABASE = "study.sqlite"

_SETTINGS = {
    "grid": f"Cells along each side; {Design.grid} by default.",
    "cap": f"The most examples in a teaching task; {Design.cap} by default.",
    "teaching": f"Teaching tasks for each participant; {Design.teaching} by default.",
    "elicitation": f"Preference elicitation tasks for each participant; {Design.elicitation} by default.",
    "seed": "Decides all tasks, so keep it from participants; random by default.",
}


def _design_options(function: Callable[..., T]) -> Callable[..., T]:
    for setting, text in reversed(_SETTINGS.items()):
        click.option(f"--{setting}", type=int, metavar="N", help=text)(function)
    return function


def _database_option(default: str) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """`--db`, which may stand before a subcommand or after it."""

    def chosen(context: click.Context, _option: click.Parameter, path: Path | None) -> Path:
        return path or (context.parent and context.parent.params["db"]) or Path(default)

    text = f"The study's database; {default} by default."
    return click.option("--db", type=Path, metavar="FILE", callback=chosen, help=text)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {setting: value for setting, value in settings.items() if value is not None}


def _spare(db: Path, out: Path | None) -> None:
    if out and out.exists() and db.exists() and out.samefile(db):
        raise InputError(f"--out would overwrite the database {db}")


@click.group(invoke_without_command=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="8000 by default; 0 takes any.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen; this machine only by default.")
@click.option("--db", type=Path, metavar="FILE", help=f"The study's database; {DATABASE} by default.")
@click.option(
    "--demo", is_flag=True, help="One puzzle under two teachers, to feel what adaptivity does. Stores nothing."
)
@click.option("--code", metavar="TEXT", help="One completion code for all; by default each gets their own.")
@click.option("--completion-url", metavar="URL", help="Where the last page links to. Its cc=CODE also sets --code.")
@_design_options
@click.pass_context
def command(context: click.Context, /, port: int, host: str, db: Path | None, demo: bool, **settings: Any) -> None:
    """Teach a person in the browser: the poster's human study on 2-Rec.

    Without a command, this serves the study until Ctrl-C. A new database takes its design from the options, and keeps
    it; only --code and --completion-url can change later. Give each participant a link that ends in ?participant=ID.
    """
    if context.invoked_subcommand:
        refuse(
            f"is for serving, and cannot stand before `{context.invoked_subcommand}`", "port", "host", "demo", *settings
        )
        return
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise InputError("serving needs the study extra: pip install '.[study]' in a clone of optteach")
    from optteach.study.adaptive import Worker
    from optteach.study.server import application, listen, serve

    if demo:
        refuse("cannot be used with --demo", "db", "code", "completion_url", "teaching", "elicitation")
        settings |= {"demo": True, "teaching": 2, "elicitation": 0}
    if settings["code"] is None:
        settings["code"] = linked_code(settings["completion_url"])
    path = None if demo else db or Path(DATABASE)
    with listen(host, port) as listener, Store(path, **_given(settings)) as store, closing(Worker()) as worker:
        app = application(store, worker)
        say(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
        if not demo:
            note(f"{path} holds {count(store.run_count(), f'{store.design.source} run')}.")
            if store.design.code:
                note(f"The completion code for all is {store.design.code}.")
            note("Add ?participant=ID to the link for each person. For a one-minute taste, run with --demo.")
        note("Open the link in a browser. Ctrl-C stops the server.")
        serve(app, listener)


@command.command()
@_database_option(DATABASE)
@click.option(
    "--rows", type=click.Choice(["moves", "tasks", "runs"]), default="moves", help="What a row is; moves by default."
)
@click.option("--out", type=OutputFile(), help="Where to write; standard output by default.")
def export(db: Path, rows: str, out: Path | None) -> None:
    """Write the data as CSV."""
    from optteach.study import records

    _spare(db, out)
    with Store.existing(db) as store:
        data = records.read(store, moves=rows == "moves")
    headings = {"moves": records.MoveRow._fields, "tasks": records.TaskRow._fields, "runs": records.RunRow._fields}
    lines = [headings[rows], *getattr(data, rows)]
    if out:
        write_csv(out, lines)
    else:
        click.echo(csv_text(lines).encode(), nl=False)


@command.command()
@_database_option(DATABASE)
@click.option("--out", type=OutputFile(".html"), help="The page to write; by default the database's name with .html.")
@json_option
def report(db: Path, out: Path | None, as_json: bool) -> None:
    """Print the findings, and write them as a page with plots.

    If the database's folder is read-only, the page goes to the current one. With --json, it is written only if --out is
    given.
    """
    from optteach.study.analysis import analyse
    from optteach.study.records import read

    with Store.existing(db) as store:
        findings = analyse(read(store))
    if not out and not as_json:
        beside = db.with_suffix(".html")
        out = next((page for page in (beside, Path(beside.name)) if os.access(page.parent, os.W_OK)), None)
        if not out:
            note("This folder is read-only, so no page is written; name one with --out.")
    if out:
        from optteach.study.report import write_report

        _spare(db, out)
        write_report(findings, out)
        note(f"Wrote {out}")
    if as_json:
        say_json(findings.to_dict())
    else:
        say(findings.heading(), "", *table(findings.teacher_table()), "", *table(findings.move_table()))


@command.command()
@_database_option("simulated.sqlite")
@click.option("--participants", type=click.IntRange(1), default=50, metavar="N", help="How many; 50 by default.")
@click.option("--noise", type=float, metavar="P", help="How often one moves to any hypothesis that fits; 0 by default.")
@_design_options
def feed(db: Path, participants: int, **settings: Any) -> None:
    """Fill a study with simulated learners.

    Their database is labelled as simulated, and one that holds people is refused. The noise is part of the design, so
    all learners in one database have the same.
    """
    from optteach.study import simulated

    with Store(db, simulated=True, **_given(settings)) as store, progress("Simulating") as callback:
        simulated.feed(store, participants, callback)
        noise = f" with noise {store.design.noise:g}" if store.design.noise else ""
        say(f"{db} holds {count(store.run_count(), 'simulated participant')}{noise}.")
