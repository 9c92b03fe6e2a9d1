"""What a rule for reading a table is. The rules themselves stand in order in `headings`, `naming` and `refusals`."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from optteach.model.errors import InputError

_WAYS_OUT = {
    "--names": "--names {column} to name the rows by it",
    "--group": "--group {column} to tell its groups apart",
    "--ignore": "--ignore {column} to leave it out",
    "--keep": "--keep {column} (or --keep all) to take each cell as one label",
    "--either": "--either to read such cells as several states",
    "--threshold": "--threshold T to make numbers yes or no",
    "--unknown": "--unknown={cell} to let it separate nothing",
    "--missing value": "--missing value to make it a label of its own",
    "--missing unknown": "--missing unknown to let no missing cell separate",
}


class Fault(NamedTuple):
    """What a refusal found, in words that begin with the place; and the column and the cell as options name them."""

    text: str
    column: str = ""
    cell: str = ""


class Rule(NamedTuple):
    """A line of the table in the manual, with its test. That of a refusal gives the faults that it finds."""

    sign: str
    reading: str
    ways_out: str
    test: Callable[[Any], Any]


def decide(rules: Iterable[Rule], subject: Any) -> tuple[str, Any]:
    """The reading of the first rule that applies, and what its test found. A refusal is raised."""
    for rule in rules:
        found = rule.test(subject)
        if rule.reading.startswith("Refused"):
            for fault in found:
                *ways, last = (_WAYS_OUT.get(way, way).format(**fault._asdict()) for way in rule.ways_out.split(", "))
                listed = f"{', '.join(ways)}{',' * (len(last) > 20)} or {last}" if ways else last
                raise InputError(f"{fault.text}: {listed.replace('--', 'pass --', 1)}")
        elif found:
            return rule.reading, found
    return "", None
