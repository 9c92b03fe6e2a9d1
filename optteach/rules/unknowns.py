"""What a rule gets in place of an integer while it is being read: an `Unknown`.

Arithmetic on it builds a term. Where Python needs a plain yes or no, as for `if`, `and`, `min`, a chained comparison
or the comparison of tuples, it asks the `Branch` that is being followed. Every operation either means what it means on
an `int` or a `bool`, or is refused by name.
"""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from optteach.model.errors import InputError
from optteach.rules import terms
from optteach.rules.terms import ZERO, Term

MAX_DECISIONS = 200
CHANGEABLE = "does not give the same answer each time; a rule may depend on its arguments and the sizes only"


class Branch:
    """One way through a rule. It repeats the given decisions, and takes each further condition to be true."""

    def __init__(self, given: Sequence[tuple[Term, bool]] = ()) -> None:
        self._given = given
        self.decisions: dict[Term, bool] = {}
        self.refusal: InputError | None = None
        """Kept, since a library might swallow the exception."""

    def decide(self, condition: Term) -> bool:
        if condition.op == "truth":
            return bool(condition.data)
        if condition.op == "not":
            return not self.decide(condition.parts[0])
        if condition not in self.decisions:
            depth = len(self.decisions)
            if depth == MAX_DECISIONS:
                self.refuse(f"makes over {MAX_DECISIONS} decisions in a row; a loop may not run up to an unknown")
            expected, answer = self._given[depth] if depth < len(self._given) else (condition, True)
            if expected is not condition:
                self.refuse(CHANGEABLE)
            self.decisions[condition] = answer
        return self.decisions[condition]

    def refuse(self, reason: str) -> NoReturn:
        self.refusal = self.refusal or InputError(reason)
        raise self.refusal

    def value(self, term: Term) -> Any:
        """What the rule sees of a term."""
        return term.data if term.op in ("number", "truth") else Unknown(term, self)

    def term(self, value: Any) -> Term:
        """The term of a value that the rule has made."""
        if isinstance(value, Unknown):
            if value._branch is not self:
                self.refuse("keeps a value from an earlier call; a rule may depend on its arguments and the sizes only")
            return value._term
        if not isinstance(value, int):
            self.refuse(f"has {'None' if value is None else 'a ' + type(value).__name__} in place of an integer")
        return terms.constant(value)


def _refused(operation: str) -> Callable[..., NoReturn]:
    def refuse(self: "Unknown", *_: Any, **__: Any) -> NoReturn:
        self._branch.refuse(f"uses {operation}")

    return refuse


def _operator(build: Callable[[Term, Term], Term | str], reflected: bool = False) -> Callable[["Unknown", Any], Any]:
    """`build` gives the result, or else the name of what it refuses."""

    def apply(self: "Unknown", other: Any) -> Any:
        own, theirs = self._branch.term(self), self._branch.term(other)
        result = build(theirs, own) if reflected else build(own, theirs)
        return self._branch.refuse(f"uses {result}") if isinstance(result, str) else self._branch.value(result)

    return apply


def _both_ways(build: Callable[[Term, Term], Term | str]) -> tuple[Callable[["Unknown", Any], Any], ...]:
    return _operator(build), _operator(build, reflected=True)


def _product(a: Term, b: Term) -> Term | str:
    for one, other in ((a, b), (b, a)):
        if one.op == "number":
            return terms.weighted((one.data, other))
        if one.is_truth:
            return terms.choice(one, terms.as_number(other), ZERO)
    return "`*` on two unknowns; one factor must be a constant or a condition"


def _quotient(a: Term, b: Term) -> Term | str:
    return terms.quotient(a, b.data) if b.op == "number" and b.data > 0 else "`//` or `%` without a positive constant"


def _remainder(a: Term, b: Term) -> Term | str:
    whole = _quotient(a, b)
    return whole if isinstance(whole, str) else terms.weighted((1, a), (-b.data, whole))


def _logical(symbol: str, build: Callable[[Term, Term], Term]) -> Callable[[Term, Term], Term | str]:
    return lambda a, b: build(a, b) if a.is_truth and b.is_truth else f"`{symbol}` on integers; it joins conditions"


def _unequal(a: Term, b: Term) -> Term:
    return terms.negation(terms.equal(a, b))


class Unknown:
    """An integer or a truth value that is not yet known."""

    __slots__ = ("_branch", "_term")

    def __init__(self, term: Term, branch: Branch) -> None:
        self._term, self._branch = term, branch

    __add__, __radd__ = _both_ways(lambda a, b: terms.weighted((1, a), (1, b)))
    __sub__, __rsub__ = _both_ways(terms.difference)
    __mul__, __rmul__ = _both_ways(_product)
    __floordiv__, __rfloordiv__ = _both_ways(_quotient)
    __mod__, __rmod__ = _both_ways(_remainder)
    __and__, __rand__ = _both_ways(_logical("&", terms.all_of))
    __or__, __ror__ = _both_ways(_logical("|", terms.any_of))
    __xor__, __rxor__ = _both_ways(_logical("^", _unequal))
    __le__, __ge__ = _both_ways(terms.at_most)
    __lt__, __gt__ = _both_ways(terms.below)
    __eq__, __ne__ = _operator(terms.equal), _operator(_unequal)

    def __bool__(self) -> bool:
        return self._branch.decide(terms.as_truth(self._term))

    def __index__(self) -> int:
        if not self._term.is_truth:
            self._branch.refuse("uses an unknown as an index, in `range` or in `int`")
        return int(bool(self))

    def __neg__(self) -> Any:
        return 0 - self

    def __pos__(self) -> Any:
        return 0 + self

    def __abs__(self) -> Any:
        number = terms.as_number(self._term)
        return self._branch.value(terms.choice(terms.at_most(ZERO, number), number, terms.difference(ZERO, number)))

    def __divmod__(self, divisor: Any) -> tuple[Any, Any]:
        return self // divisor, self % divisor

    def __getattr__(self, name: str) -> NoReturn:
        self._branch.refuse(f"uses {'numpy' if name.startswith('__array') else f'`.{name}`'} on an unknown")

    __truediv__ = __rtruediv__ = _refused("`/`; write `//`")
    __pow__ = __rpow__ = _refused("`**`")
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _refused("`<<` or `>>`; write `*` or `//`")
    __invert__ = _refused("`~`; write `not`")
    __rdivmod__ = _refused("`divmod` by an unknown")
    __float__ = __complex__ = _refused("`float` or `math`")
    __round__ = __floor__ = __ceil__ = __trunc__ = _refused("`round`, `floor`, `ceil` or `trunc`")
    __hash__ = _refused("an unknown as the key of a set, a dict or a cache; write `in (1, 2)`")
    __repr__ = __str__ = __format__ = _refused("an unknown as text")
    __reduce_ex__ = _refused("`copy` or `pickle`")
