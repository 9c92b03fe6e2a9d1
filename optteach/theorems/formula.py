"""A number of rounds, as a function of the sizes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import prod

from optteach.rules import terms
from optteach.rules.description import SIZE_PREFIX, Box
from optteach.rules.numeric import Evaluator
from optteach.rules.terms import ONE, ZERO, Point, Term


@dataclass(frozen=True, repr=False)
class Formula:
    """The sum of some rounded logarithms and of one product."""

    logarithms: Point
    factors: Point

    @staticmethod
    def of(logarithms: Iterable[Term], factors: Iterable[Term]) -> "Formula":
        """With constants worked out."""
        logs, kept = ([terms.expanded(term, {}) for term in part] for part in (logarithms, factors))
        kept = [factor for factor in kept if factor is not ONE] or [ONE]
        if len(kept) == 1:
            known = [log for log in logs if log.op == "number" and log.data > 0]
            kept = [terms.weighted((1, kept[0]), plus=sum(_floor_log(log.data) for log in known))]
            logs = [log for log in logs if log not in known]
        return Formula(tuple(logs), tuple(kept))

    @staticmethod
    def volume(box: Box) -> "Formula":
        """The number of cells of a box that has any."""
        return Formula.of([], (terms.difference(*ends, plus=1) for ends in zip(box.greatest, box.least, strict=True)))

    def value(self, sizes: dict[str, int]) -> int:
        values = {SIZE_PREFIX + name: size for name, size in sizes.items()}
        logarithms, factors = (Evaluator(part).numbers(values) for part in (self.logarithms, self.factors))
        return sum(map(_floor_log, logarithms)) + int(prod(factors))

    def same_as(self, other: "Formula") -> bool:
        """Whether the two differ at most in the order of their parts."""
        return Counter(self.logarithms) == Counter(other.logarithms) and Counter(self.factors) == Counter(other.factors)

    def __repr__(self) -> str:
        summands = [f"⌊log₂ {_grouped(term)}⌋" for term in self.logarithms]
        if len(self.factors) > 1:
            summands.append("·".join(map(_grouped, self.factors)))
        elif self.factors[0] is not ZERO or not summands:
            summands.append(_written(self.factors[0]))
        return _added(summands)


def _floor_log(number: int) -> int:
    return number.bit_length() - 1


def _added(summands: Iterable[str]) -> str:
    return " + ".join(summands).replace("+ −", "− ")


def _grouped(term: Term) -> str:
    return f"({_written(term)})" if term.op == "sum" or _written(term).startswith("−") else _written(term)


def _written(term: Term) -> str:
    parts = list(map(_written, term.parts))
    match term.op:
        case "variable":
            return str(term.data).removeprefix(SIZE_PREFIX)
        case "sum":
            summands = sorted(zip(term.data[1:], parts, strict=True), key=lambda pair: (pair[0] < 0, pair[1]))
            texts = ["−" * (factor < 0) + f"{abs(factor)}·" * (abs(factor) != 1) + part for factor, part in summands]
            return _added(texts + [_written(terms.constant(term.data[0]))] * bool(term.data[0]))
        case "div":
            return f"⌊{_grouped(term.parts[0])}/{term.data}⌋"
        case "ite":
            return f"({parts[1]} if {parts[0]} else {parts[2]})"
        case "not":
            return f"not ({parts[0]})"
        case "and" | "or":
            return "(" + f" {term.op} ".join(parts) + ")"
        case "<=" | "=":
            return f" {term.op.replace('<=', '≤')} ".join(parts)
    return str(term.data).replace("-", "−")
