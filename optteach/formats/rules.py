"""What a rule for reading a table is. The rules themselves stand in order in `headings`, `naming` and `refusals`.

In each list the first rule that applies decides. It gives a reading, or refuses the table and names the ways out.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from optteach.model.errors import InputError

REFUSED = "refused"

_WAYS_OUT = {
    "correct it": "correct it",
    "add a blank line": "put a blank line under a title",
    "--header": "pass --header",
    "--no-header": "pass --no-header",
    "--names": "pass --names {column} to name the rows by it",
    "--group": "pass --group {column} to tell its groups apart",
    "--ignore": "pass --ignore {column} to leave it out",
    "--keep": "pass --keep {column} (or --keep all) to take each cell as one label",
    "--either": "pass --either to read such cells as several states",
    "--threshold": "pass --threshold T to make numbers yes or no",
    "--unknown": "pass --unknown={cell} to let it separate nothing",
    "--missing value": "pass --missing value to make it a label of its own",
    "--missing unknown": "pass --missing unknown to let no missing cell separate",
}


class Fault(NamedTuple):
    """What a refusal found, in words that begin with the place; and the column and the cell as options name them."""

    text: str
    column: str = ""
    cell: str = ""


class Rule(NamedTuple):
    """A line of the table in the manual, with its test. A refusal's test gives a `Fault`."""

    sign: str
    verdict: str
    reason: str
    ways_out: Sequence[str]
    test: Callable[[Any], Any]

    def line(self) -> str:
        """The rule as the manual shows it."""
        ways = ", ".join(f"`{way}`" if way.startswith("-") else way for way in self.ways_out)
        return f"| {self.sign} | {self.verdict.capitalize()}: {self.reason} | {ways} |"


def first_to_apply(rules: Iterable[Rule], subject: Any) -> tuple[Rule, Any] | None:
    """The first rule that applies, with what its test found."""
    return next(((rule, found) for rule in rules if (found := rule.test(subject))), None)


def decide(rules: Iterable[Rule], subject: Any) -> tuple[Rule, Any] | None:
    """The same, but a refusal is raised."""
    if (decided := first_to_apply(rules, subject)) and decided[0].verdict == REFUSED:
        rule, fault = decided
        *ways, last = (_WAYS_OUT[way].format(**fault._asdict()) for way in rule.ways_out)
        listed = f"{', '.join(ways)}{',' * (len(last) > 20)} or {last}" if ways else last
        before, verb, after = listed.partition("pass ")
        raise InputError(f"{fault.text}: {before}{verb}{after.replace('pass --', '--')}")
    return decided
