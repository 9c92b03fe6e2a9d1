"""Reading a certificate, which is data from a stranger: exact numbers, and rejections that name their place."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from math import inf
from operator import or_
from pathlib import Path
from typing import Any

MAX_BYTES = 100_000_000

Value = Fraction | int | float
"""A size or a cost. The only float is `inf`, which a certificate writes as null: no teacher succeeds."""
Tick = Callable[[], None]
"""Called now and then, so that it can end the check by raising."""


class Rejected(Exception):
    """The certificate does not prove what it claims. The message names the first step that fails."""


class TooLarge(Rejected):
    """The certificate is past a limit of the checker, and may be right or wrong."""


def need(condition: object, fault: str, kind: type[Rejected] = Rejected) -> None:
    if not condition:
        raise kind(fault)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Name the place of a rejection. Data of the wrong shape is rejected too."""
    try:
        yield
    except Rejected as error:
        raise type(error)(f"{place}: {error}") from None
    except KeyError as error:
        raise Rejected(f"{place}: {str(error)[:80]} is missing or unknown") from None
    except (ArithmeticError, AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise Rejected(f"{place}: malformed ({str(error)[:120]})") from None


def whole(value: Any) -> int:
    need(type(value) is int and value >= 0, "a whole number from 0 up is expected")
    return int(value)


def fraction(value: Any) -> Fraction:
    """An integer, or a string such as "7/3" or "0.25"."""
    written = isinstance(value, str) and re.fullmatch(r"[0-9]+([./][0-9]+)?", value)
    return Fraction(value if written else whole(value))


def value_of(value: Any) -> Value:
    return inf if value is None else fraction(value)


def members(mask: int) -> Iterator[int]:
    """Sets of examples, hypotheses and rivals are integers, with one bit for each member."""
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def subset(inner: int, outer: int) -> bool:
    return not inner & ~outer


def disjoint(masks: list[int]) -> bool:
    return sum(masks) == union(masks)


def read(path: Path) -> Any:
    with path.open("rb") as file:
        text = file.read(MAX_BYTES + 1)
    need(len(text) <= MAX_BYTES, f"the file is larger than {MAX_BYTES:,} bytes", TooLarge)
    return parse(text)


def parse(text: str | bytes) -> Any:
    """A number with a decimal point is read exactly. NaN and infinity become floats, which no field may hold."""
    with at("the file is no complete JSON"):
        return json.loads(text, parse_float=Decimal, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key would show a reader one value and the checker another."""
    fields = dict(pairs)
    need(len(fields) == len(pairs), "an object has a key twice")
    return fields
