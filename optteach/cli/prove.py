"""`optteach prove`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from optteach.cli import options
from optteach.cli.output import Exit, count, note, progress, say, say_json, some, table
from optteach.model.budget import Budget

if TYPE_CHECKING:
    from optteach.theorems.theorem import Counterexample, Theorem

_EXITS = {"proved": Exit.PROVED, "refuted": Exit.NO, "unknown": Exit.STOPPED}


@click.command("prove")
@click.argument("spec", metavar="FAMILY|FILE.py:NAME")
@click.option("--smt", type=Path, metavar="DIR", help="Write each obligation as SMT-LIB, for another solver.")
@click.option("--full", is_flag=True, help="List every obligation.")
@options.time_limit_option
@options.json_option
def command(spec: str, smt: Path | None, full: bool, budget: Budget, as_json: bool) -> None:
    """Prove a family's bounds for every size, with the SMT solver Z3.

    FAMILY is two-rec. FILE.py:NAME runs that file, and proves the claims of its subclass of optteach.Rules. Other
    commands take one size of such a family, as FILE.py:NAME:8. The exit status is 1 if a claim is refuted, and 3 if
    one is still unknown.
    """
    from optteach.theorems.proving import prove

    with progress("obligations") as report:
        theorem = options.solved(budget, lambda: prove(spec, smt=smt, time_limit=budget, progress=report))
    if as_json:
        say_json(theorem.to_dict())
    else:
        _show(theorem, full)
    if smt and theorem.obligations:
        note(f"Wrote {count(len(theorem.obligations), 'file')} in {smt}")
    raise click.exceptions.Exit(_EXITS[theorem.status])


def _show(theorem: "Theorem", full: bool) -> None:
    from optteach.theorems.theorem import rounds

    if theorem.bounds:
        rows = [(b.teacher, f"{b.relation} {b.formula}", b.rule, b.status) for b in theorem.bounds]
        say(*table([("teacher", "rounds", "rule", "status"), *rows]), "")
    if full:
        say(*table((each.status, each.name, each.meaning) for each in theorem.obligations), "")
    if theorem.counterexample:
        say(*_refutation(theorem.counterexample))
    elif theorem.status == "unknown":
        say(f"Unknown: {theorem.stopped}.")
        if still_open := [each.name for each in theorem.obligations if each.status == "unknown"]:
            say(f"Still open: {some(still_open, 4)}.")
    else:
        exact = [bound for teacher in ("adaptive", "non-adaptive") if (bound := theorem.exact(teacher))]
        heading = " ".join(filter(None, ["Proved", theorem.scope])) + ", in the worst case"
        say(heading + (":" if exact else "."))
        for bound in exact:
            say(f"  The best {bound.teacher} teacher takes exactly {rounds(bound.formula)}.")


def _refutation(case: "Counterexample") -> list[str]:
    rows = {
        "size": ", ".join(f"{name} = {value}" for name, value in case.sizes.items()) or None,
        "cell not shown": case.cell,
        "hypothesis": case.hypothesis,
        "twin": case.twin,
        "example": case.example,
        "reply": case.reply,
        "favourites": case.favourites and some(case.favourites, 4),
    }
    return [
        f"Refuted: it is false that {case.meaning} ({case.obligation}).",
        *table(((role, value) for role, value in rows.items() if value is not None), indent=2),
        *filter(None, ["Replayed on the learner. " * case.replayed + case.reason]),
    ]
