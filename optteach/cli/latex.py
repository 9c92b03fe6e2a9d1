"""Tables for papers: `--latex`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import click

from optteach.cli.output import plain

latex_option = click.option("--latex", is_flag=True, help="Print the table as LaTeX.")

_SPELT = str.maketrans(
    {c: f"\\{c}" for c in "#$%&_{}"}
    | {c: f"{{{c}}}" for c in "[*`"}  # after the end of a row the first two are options, and !` is a ligature
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)


def latex_table(rows: Iterable[Sequence[object]], align: str = "", notes: Iterable[str] = ()) -> list[str]:
    """The lines of a `tabular` that needs no package, for what `output.table` takes. The first row is the heading.

    Notes follow as comments.
    """
    heading, *body = ([_escaped(cell) for cell in row] for row in rows)
    columns = "".join("r" if align[j : j + 1] == ">" else "l" for j in range(len(heading)))
    first, *rest = (" & ".join(row) + r" \\" for row in (heading, *body))
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", first, r"\hline", *rest, r"\hline", r"\end{tabular}"]
    return lines + [f"% {plain(note)}" for note in notes if note]


def _escaped(cell: object) -> str:
    text = plain(cell).translate(_SPELT)
    return "".join(a + "{}" * (a == b and a in "-',") for a, b in pairwise(text + " "))  # no dashes or quotes form
