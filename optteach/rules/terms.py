"""Terms of linear integer arithmetic.

Terms are built by the functions below, which fold constants and put sums into one form. Terms that are built alike are
one object, so `is` compares them, and a shared part is stored and evaluated once.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias
from weakref import WeakValueDictionary
from zlib import crc32


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """An integer or a truth value, as an operation on other terms.

    | `op` | `data` | Meaning |
    | --- | --- | --- |
    | `number`, `truth` | The value | A constant |
    | `variable` | The name | An integer |
    | `sum` | A constant, then a factor for each part | The constant plus the weighted parts |
    | `div` | A positive divisor | The quotient, rounded down |
    | `<=`, `=`, `not`, `and`, `or`, `ite` | | As in SMT-LIB |
    | `forall`, `exists` | The variables' names | As in SMT-LIB |
    | `call` | A `Definition` | Its body, at these arguments |
    """

    op: str
    data: Any
    parts: tuple["Term", ...]
    is_truth: bool
    order: int
    """Sorts terms in the same way in every run."""


Point: TypeAlias = tuple[Term, ...]
"""A hypothesis, an example or any other tuple of integers."""

_built: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


def _term(op: str, data: Any, parts: Sequence[Term], is_truth: bool) -> Term:
    key = (op, data, *parts)
    if (term := _built.get(key)) is None:
        order = hash((crc32(f"{op} {data!r}".encode()), *(part.order for part in parts)))
        term = _built.setdefault(key, Term(op, data, tuple(parts), is_truth, order))
    return term


TRUE, FALSE = _term("truth", True, (), True), _term("truth", False, (), True)


def constant(value: int) -> Term:
    """An integer, or a truth value if it is a bool."""
    return (TRUE if value else FALSE) if isinstance(value, bool) else _term("number", int(value), (), False)


ZERO, ONE = constant(0), constant(1)


def variable(name: str) -> Term:
    return _term("variable", name, (), False)


def variables(name: str, count: int) -> Point:
    return tuple(variable(f"{name}.{i}") for i in range(count))


def as_number(term: Term) -> Term:
    """True is 1 and False is 0, as in Python."""
    return choice(term, ONE, ZERO) if term.is_truth else term


def as_truth(term: Term) -> Term:
    """Every integer but 0 is true, as in Python."""
    return term if term.is_truth else negation(equal(term, ZERO))


def weighted(*summands: tuple[int, Term], plus: int = 0) -> Term:
    """The sum of `factor * term`, plus a constant."""
    factors: Counter[Term] = Counter()
    for factor, term in summands:
        offset, parts = linear(as_number(term))
        plus += factor * offset
        for part, own in parts.items():
            factors[part] += factor * own
    kept = sorted((part for part in factors if factors[part]), key=lambda part: part.order)
    if not kept:
        return constant(int(plus))
    data = (int(plus), *(factors[part] for part in kept))
    return kept[0] if data == (0, 1) else _term("sum", data, kept, False)


def linear(term: Term) -> tuple[int, dict[Term, int]]:
    """An integer term as a constant, and the factor of each other part."""
    if term.op == "number":
        return term.data, {}
    return (term.data[0], dict(zip(term.parts, term.data[1:], strict=True))) if term.op == "sum" else (0, {term: 1})


def difference(a: Term, b: Term, plus: int = 0) -> Term:
    return weighted((1, a), (-1, b), plus=plus)


def quotient(term: Term, divisor: int) -> Term:
    """`term // divisor`. Python and SMT-LIB both round down, as long as the divisor is positive."""
    assert divisor > 0
    term = as_number(term)
    if term.op == "number":
        return constant(term.data // divisor)
    return term if divisor == 1 else _term("div", divisor, [term], False)


def at_most(a: Term, b: Term) -> Term:
    excess = difference(a, b)
    if excess.op == "number":
        return constant(excess.data <= 0)
    return _term("<=", None, [as_number(a), as_number(b)], True)


def below(a: Term, b: Term) -> Term:
    return negation(at_most(b, a))


def equal(a: Term, b: Term) -> Term:
    if a.is_truth and b.is_truth:
        return TRUE if a is b else choice(a, b, negation(b))
    excess = difference(a, b)
    if excess.op == "number":
        return constant(excess.data == 0)
    return _term("=", None, sorted([as_number(a), as_number(b)], key=lambda part: part.order), True)


def same(a: Point, b: Point) -> Term:
    return all_of(*(equal(one, other) for one, other in zip(a, b, strict=True)))


def negation(term: Term) -> Term:
    if term.op == "truth":
        return constant(not term.data)
    return term.parts[0] if term.op == "not" else _term("not", None, [term], True)


def all_of(*terms: Term) -> Term:
    return _junction("and", terms, neutral=TRUE, decisive=FALSE)


def any_of(*terms: Term) -> Term:
    return _junction("or", terms, neutral=FALSE, decisive=TRUE)


def _junction(op: str, terms: Iterable[Term], neutral: Term, decisive: Term) -> Term:
    parts = dict.fromkeys(part for term in terms for part in (term.parts if term.op == op else [term]))
    parts.pop(neutral, None)
    if decisive in parts:
        return decisive
    return _term(op, None, list(parts), True) if len(parts) > 1 else next(iter(parts), neutral)


def implies(premise: Term, conclusion: Term) -> Term:
    return any_of(negation(premise), conclusion)


def choice(condition: Term, yes: Term, no: Term) -> Term:
    """`yes if condition else no`."""
    if yes.is_truth != no.is_truth:
        yes, no = as_number(yes), as_number(no)
    if condition is TRUE or yes is no:
        return yes
    if condition is FALSE:
        return no
    if condition.op == "not":
        return choice(condition.parts[0], no, yes)
    if yes.op == "truth":
        return any_of(condition, no) if yes.data else all_of(negation(condition), no)
    if no.op == "truth":
        return any_of(negation(condition), yes) if no.data else all_of(condition, yes)
    return _term("ite", None, [condition, yes, no], yes.is_truth)


def for_all(bound: Point, body: Term) -> Term:
    return body if body.op == "truth" else _term("forall", tuple(v.data for v in bound), [body], True)


def exists(bound: Point, body: Term) -> Term:
    return body if body.op == "truth" else _term("exists", tuple(v.data for v in bound), [body], True)


@dataclass(frozen=True, eq=False, repr=False)
class Definition:
    """A named function, which keeps written formulas short. Its body may use its parameters and the sizes."""

    name: str
    parameters: Point
    body: Term

    def __call__(self, *points: Point) -> Term:
        arguments = [argument for point in points for argument in point]
        assert len(arguments) == len(self.parameters)
        is_plain = all(part.op in ("number", "truth", "variable", "sum", "div") for part in parts_of([self.body]))
        if is_plain or not arguments:
            return self.at(arguments)
        return _term("call", self, arguments, self.body.is_truth)

    def at(self, arguments: Sequence[Term]) -> Term:
        """The body, with these arguments put in."""
        return expanded(self.body, dict(zip(self.parameters, arguments, strict=True)))

    def __repr__(self) -> str:
        return self.name


def parts_of(terms: Iterable[Term], opens: Callable[[Term], bool] = lambda _: True) -> list[Term]:
    """Every distinct part of some terms, each after its own parts. It looks inside only those that it `opens`."""
    done: dict[Term, None] = {}
    waiting = [(term, False) for term in terms][::-1]
    while waiting:
        term, opened = waiting.pop()
        if opened or not opens(term):
            done[term] = None
        elif term not in done:
            waiting += [(term, True), *((part, False) for part in reversed(term.parts))]
    return list(done)


_REBUILD: Mapping[str, Callable[..., Term]] = {
    "<=": at_most,
    "=": equal,
    "not": negation,
    "and": all_of,
    "or": any_of,
    "ite": choice,
}


def expanded(term: Term, values: Mapping[Term, Term]) -> Term:
    """A term without quantifiers, with its calls written out and all of these variables replaced at once."""
    new: dict[Term, Term] = {}
    for old in parts_of([term]):
        parts = [new[part] for part in old.parts]
        if old.op == "call":
            own = dict(zip(old.data.parameters, parts, strict=True))
            new[old] = expanded(old.data.body, {**values, **own})
        elif old.op == "sum":
            new[old] = weighted(*zip(old.data[1:], parts, strict=True), plus=old.data[0])
        elif old.op == "div":
            new[old] = quotient(parts[0], old.data)
        else:
            new[old] = _REBUILD[old.op](*parts) if parts else values.get(old, old)
    return new[term]
