"""Conditions such as `vcd == 2 and rtd >= 4`. Python's parser reads one; nothing in it is ever run as code.

Arithmetic is exact. A value may be *open* (None): a measure not yet computed, or a division by zero. Whatever depends
on an open value is open, except that `false and open` is false and `true or open` is true. So a verdict reached
early holds whatever the other measures are, and a class meets a condition only if it comes out true.
"""

import ast
import operator
import re
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any, TypeAlias

from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import exact_cost
from optteach.model.result import Number

Values: TypeAlias = Mapping[str, Number]
Term: TypeAlias = Callable[[Values], Any]

MAX_LENGTH = 1000
MAX_DEPTH = 100
MAX_BITS = 10_000


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1:
        raise InputError(f"the condition has the exponent {exponent}; exact arithmetic needs a whole one")
    if abs(exponent) * (max(abs(base.numerator), base.denominator).bit_length() - 1) > MAX_BITS:
        raise InputError(f"the condition has a power past the limit of {MAX_BITS:,} bits")
    return base**exponent.numerator


_OPERATORS: Mapping[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_COMPARISONS: Mapping[type, Callable[..., Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Condition:
    """A parsed condition over the given names. `names` are those that it uses."""

    def __init__(self, text: str, known: Collection[str]) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"the condition is past the limit of {MAX_LENGTH:,} characters")
        self.text, self._known = " ".join(text.split()), tuple(known)
        self.names: set[str] = set()
        self._source = self.text
        for name in known:
            self._source = re.sub(rf"\b{name}\b", name.replace("-", "_"), self._source)
        if stray := re.search(r"[^\w .,()<>=!+*/%-]", self._source, re.ASCII):
            raise InputError(f"the condition has {stray[0]!r} at character {stray.start() + 1}; {_SYNTAX}")
        try:
            tree = ast.parse(self._source, mode="eval")
        except SyntaxError as error:
            place = f"at character {error.offset}" if error.offset else "at its end"
            raise InputError(f"cannot read the condition {self.text!r} {place}; {_SYNTAX}") from None
        self._test = self._truth(tree.body, 0)

    def verdict(self, values: Values) -> bool | None:
        """Whether the condition holds, or None if that is open."""
        verdict = self._test(values)
        return None if verdict is None else bool(verdict)

    def __reduce__(self) -> tuple[Any, ...]:
        return Condition, (self.text, self._known)

    def _truth(self, node: ast.expr, depth: int) -> Term:
        _check_depth(depth)
        match node:
            case ast.BoolOp(op, parts):
                return _joined([self._truth(part, depth + 1) for part in parts], decisive=isinstance(op, ast.Or))
            case ast.UnaryOp(ast.Not(), part):
                return _applied(operator.not_, self._truth(part, depth + 1))
            case ast.Compare(first, ops, rest) if all(type(op) in _COMPARISONS for op in ops):
                sides = pairwise(self._number(side, depth + 1) for side in (first, *rest))
                links = [_applied(_COMPARISONS[type(op)], *pair) for op, pair in zip(ops, sides, strict=True)]
                return _joined(links, decisive=False)
        raise InputError(f"{self._quote(node)!r} in the condition is not a comparison; {_SYNTAX}")

    def _number(self, node: ast.expr, depth: int) -> Term:
        _check_depth(depth)
        match node:
            case ast.Constant(value) if type(value) in (int, float):
                number = exact_cost(self._quote(node), "a number in the condition")
                return lambda _: number
            case ast.Name(spelling):
                name = spelling.replace("_", "-")
                if name not in self._known:
                    raise unknown_name("measure for a hunt", spelling, self._known)
                self.names.add(name)
                return lambda values: Fraction(values[name]) if name in values else None
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _applied(_OPERATORS[type(op)], self._number(left, depth + 1), self._number(right, depth + 1))
            case ast.UnaryOp(sign, part) if type(sign) in _OPERATORS:
                return _applied(_OPERATORS[type(sign)], self._number(part, depth + 1))
            case ast.Call(ast.Name("abs"), [part], []):
                return _applied(abs, self._number(part, depth + 1))
            case ast.Call(ast.Name("min" | "max" as which), [_, _, *_] as parts, []):
                return _applied(min if which == "min" else max, *(self._number(part, depth + 1) for part in parts))
        raise InputError(f"{self._quote(node)!r} in the condition is not a number; {_SYNTAX}")

    def _quote(self, node: ast.expr) -> str:
        return self.text[node.col_offset : node.end_col_offset]


_SYNTAX = "compare measures with == != < <= > >=, and use + - * / // % ** min max abs and or not"


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"the condition is nested past the limit of {MAX_DEPTH} levels")


def _applied(function: Callable[..., Any], *terms: Term) -> Term:
    def term(values: Values) -> Any:
        arguments = [part(values) for part in terms]
        try:
            return None if None in arguments else Fraction(function(*arguments))
        except ZeroDivisionError:
            return None

    return term


def _joined(terms: list[Term], decisive: bool) -> Term:
    """`or` if True decides it, `and` if False does."""

    def term(values: Values) -> bool | None:
        verdicts = [part(values) for part in terms]
        return decisive if decisive in verdicts else None if None in verdicts else not decisive

    return term
