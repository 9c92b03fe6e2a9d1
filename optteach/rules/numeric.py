"""Terms evaluated on numbers, for whole arrays of points at once."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.rules.terms import Point, Term, expanded, parts_of

Values: TypeAlias = Mapping[str, Any]
"""An integer or an array of them for each variable's name. The arrays broadcast."""

_SAFE = 2**62


def assigned(point: Point, values: Iterable[Any]) -> dict[str, Any]:
    """The values of a point's variables."""
    return {term.data: value for term, value in zip(point, values, strict=True)}


class Evaluator:
    """Some terms without quantifiers, as a list of steps. It holds plain data only, so it can go to a worker."""

    def __init__(self, terms: Sequence[Term]) -> None:
        terms = [expanded(term, {}) for term in terms]
        position = {part: i for i, part in enumerate(parts_of(terms))}
        self._steps = [(part.op, part.data, [position[inner] for inner in part.parts]) for part in position]
        self._results = [position[term] for term in terms]
        self._last_use = {inner: i for i, (_, _, parts) in enumerate(self._steps) for inner in parts}
        self._last_use.update(dict.fromkeys(self._results, len(self._steps)))
        self._growth = self._largest_factor()

    def __call__(self, values: Values) -> list[NDArray[Any]]:
        """An array for each term, in the shape of all the values together, with at least one dimension."""
        given = {name: np.atleast_1d(_exact(value)) for name, value in values.items()}
        shape = np.broadcast_shapes((1,), *(array.shape for array in given.values()))
        largest = max([1, *(max(int(a.max()), -int(a.min())) for a in given.values() if a.size)])
        kind = np.int64 if largest * self._growth < _SAFE else object  # Python's own integers never overflow
        known: dict[int, NDArray[Any]] = {}
        for i, (op, data, parts) in enumerate(self._steps):
            if op == "variable":
                known[i] = given[data].astype(kind, copy=False)
            elif not parts:
                known[i] = np.array([data], np.bool_ if op == "truth" else kind)
            else:
                known[i] = _apply(op, data, [known[part] for part in parts])
            for part in parts:
                if self._last_use[part] == i:
                    known.pop(part, None)
        return [np.broadcast_to(known[i], shape) for i in self._results]

    def numbers(self, values: Values) -> tuple[Any, ...]:
        """The value of each term at one point."""
        return tuple(array.item() for array in self(values))

    def _largest_factor(self) -> int:
        """No number in any step is more than this many times the largest value, if that is at least 1."""
        most: list[int] = []
        for op, data, parts in self._steps:
            if op == "sum":
                most.append(abs(data[0]) + sum(abs(f) * most[part] for f, part in zip(data[1:], parts, strict=True)))
            else:
                most.append(max([1, abs(data) if op in ("number", "div") else 1, *(most[part] for part in parts)]))
        return max(most, default=1)


def _exact(value: Any) -> NDArray[Any]:
    return value if isinstance(value, np.ndarray) else np.array(value, object)


def _apply(op: str, data: Any, parts: list[NDArray[Any]]) -> Any:
    match op:
        case "sum":
            return sum((part if f == 1 else f * part for f, part in zip(data[1:], parts, strict=True)), data[0])
        case "div":
            return parts[0] // data
        case "<=":
            return parts[0] <= parts[1]
        case "=":
            return parts[0] == parts[1]
        case "not":
            return ~parts[0]
        case "ite":
            return np.where(*parts)
    return reduce({"and": np.logical_and, "or": np.logical_or}[op], parts)
