"""A condition as cases for a SAT solver: `vcd` from above, and one other measure from below.

The condition is evaluated for all values that the two measures can have. For each `vcd` it must hold from some value
of the other measure on, or never.
"""

from typing import NamedTuple

from optteach.hunting.condition import Condition
from optteach.model.errors import InputError

FROM_BELOW = ("rtd", "pbtd", "nctd", "td", "td-min")


class Case(NamedTuple):
    """The classes with at most this `vcd` in which the measure is at least `least`."""

    vcd: int
    measure: str
    least: int
    suffices: bool
    """Whether all of them meet the condition. If not, those with exactly this `vcd` do."""

    def __str__(self) -> str:
        return f"vcd {'<=' if self.suffices else '=='} {self.vcd} and {self.measure} >= {self.least}"


class Cube(NamedTuple):
    """A part of a case, in which the first variables of the formula's order have these values."""

    case: Case
    exact: bool = False
    """Whether the class must have exactly the case's `vcd`. That is asked for only once a smaller one has turned up."""
    values: tuple[bool, ...] = ()


def cases_of(condition: Condition, examples: int) -> list[Case]:
    """Cases that hold every class of two or more hypotheses that meets the condition. Refuses other conditions."""
    others = sorted(condition.names - {"vcd", "examples"})
    if len(others) != 1 or others[0] not in FROM_BELOW:
        named = ", ".join(others) or "no other measure"
        raise InputError(f"a hunt by SAT takes vcd and one of {', '.join(FROM_BELOW)}; the condition has {named}")
    measure, values = others[0], range(1, examples + 1)
    least: dict[int, int] = {}
    for vcd in values:
        met = [k for k in values if condition.verdict({"vcd": vcd, measure: k, "examples": examples})]
        if met and met != list(range(met[0], examples + 1)):
            raise InputError(f"a hunt by SAT bounds {measure} from below only, as in {measure} >= {met[0]}")
        least[vcd] = met[0] if met else examples + 1
    cases = [Case(vcd, measure, k, all(least[d] <= k for d in range(1, vcd))) for vcd, k in least.items()]
    return [
        case
        for case in cases
        if case.least <= examples and not any(c.suffices and c.least <= case.least for c in cases[case.vcd :])
    ]
