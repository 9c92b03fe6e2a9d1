"""A family written as rules, listed at one size."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optteach.model.budget import paced
from optteach.model.errors import InputError
from optteach.model.hypotheses import MAX_CELLS, HypothesisClass
from optteach.model.instance import Instance
from optteach.model.learners import Local
from optteach.model.names import Name
from optteach.rules import terms
from optteach.rules.description import Box, Description
from optteach.rules.numeric import Evaluator, Values, assigned
from optteach.rules.terms import TRUE, Definition, Point, Term
from optteach.rules.tracing import user_errors

MAX_POINTS = 2_000_000
"""The most hypotheses, and the most examples."""
MAX_TRIED = 100_000_000
MAX_INTEGER = 2**40
BLOCK = 1 << 16


class Listing:
    """The hypotheses and examples as arrays, with a row of integers for each, and the instance that they make."""

    def __init__(self, described: Description, sizes: Mapping[str, int]) -> None:
        self.described, self.sizes = described, assigned(described.sizes, sizes.values())
        self.name = ":".join([described.name, "x".join(map(str, sizes.values()))]).rstrip(":")
        self._rules = described.at(sizes.values())

    def numbers(self, point: Point, values: Values | None = None) -> tuple[Any, ...]:
        """The value of some terms at this size."""
        return Evaluator(point).numbers({**self.sizes, **(values or {})})

    def hypothesis_names(self, points: Iterable[Sequence[int]]) -> list[Name]:
        return self._names(self._rules.hypothesis_name, self.described.hypotheses, points)

    def example_names(self, points: Iterable[Sequence[int]]) -> list[Name]:
        return self._names(self._rules.example_name, self.described.examples, points)

    def _names(self, name: Callable[[Any], Name], box: Box, points: Iterable[Sequence[int]]) -> list[Name]:
        with user_errors(f"{self.described.name}.{name.__name__}"):
            return [name(box.packed(point)) for point in paced(points)]

    @cached_property
    def examples(self) -> NDArray[np.int64]:
        return self._points("examples", self.described.examples, self.described.is_example, MAX_POINTS)

    @cached_property
    def hypotheses(self) -> NDArray[np.int64]:
        most = min(MAX_POINTS, MAX_CELLS // max(1, len(self.examples)))
        return self._points("hypotheses", self.described.hypotheses, self.described.is_hypothesis, most)

    @cached_property
    def instance(self) -> Instance:
        described = self.described
        ends = {"start": self.numbers(described.start), "target": self.numbers(described.target)}
        for role, point in ends.items():
            if not self.numbers((described.is_hypothesis(tuple(map(terms.constant, point))),))[0]:
                raise InputError(f"the {role} {described.hypotheses.packed(point)} is no hypothesis of {self.name}")
        cls, (start, target) = self._table(), self.hypothesis_names(ends.values())
        allowed = [cls.examples[j] for j in self._where(described.allowed, self.examples)]
        return Instance(
            cls,
            Local(_Sigma(described.sigma, self.sizes, self.hypotheses, cls.hypotheses)),
            start=[start],
            target=target,
            name=self.name,
            allowed=allowed if len(allowed) < len(cls.examples) else None,
            accept=[cls.hypotheses[i] for i in self._where(described.accept, self.hypotheses)],
        )

    def _table(self) -> HypothesisClass:
        label, step = self.described.label, max(1, 16 * BLOCK // max(1, len(self.examples)))
        labels = Evaluator([label.body])
        blocks = []
        for first in paced(range(0, len(self.hypotheses), step)):
            columns = [*self.hypotheses[first : first + step].T[:, :, None], *self.examples.T[:, None, :]]
            (block,) = labels(self.sizes | assigned(label.parameters, columns))
            blocks.append(block.astype(np.uint8) if label.body.is_truth else block)
        names, examples = self.hypothesis_names(self.hypotheses.tolist()), self.example_names(self.examples.tolist())
        cls = HypothesisClass(np.concatenate(blocks), names, examples)
        if (cls.names, cls.examples) != (tuple(names), tuple(examples)):
            raise InputError(f"{self.name} gives two hypotheses or two examples the same name")
        for name, twins in cls.twins.items():
            raise InputError(f"{name} and {twins[0]} have the same labels in {self.name}; is_hypothesis must drop one")
        return cls

    def _where(self, condition: Definition, points: NDArray[np.int64]) -> list[int]:
        (holds,) = Evaluator([condition.body])(self.sizes | assigned(condition.parameters, points.T))
        return list(np.flatnonzero(holds).tolist())

    def _points(self, kind: str, box: Box, member: Definition, most: int) -> NDArray[np.int64]:
        """The members of a box, in order. They grow by one integer at a time, and hopeless beginnings are dropped."""
        ranges = list(zip(self.numbers(box.least), self.numbers(box.greatest), strict=True))
        if any(abs(end) > MAX_INTEGER for pair in ranges for end in pair):
            raise InputError(f"the ranges of the {kind} of {self.name} are past the limit of {MAX_INTEGER:,}")
        point = member.parameters
        hopeful = [Evaluator([_hopeful(member.body, set(point[i + 1 :]))]) for i in range(len(point))]
        tried = 0

        def grown(beginnings: NDArray[np.int64]) -> Iterator[NDArray[np.int64]]:
            nonlocal tried
            known = beginnings.shape[1]
            least, count = ranges[known][0], max(0, ranges[known][1] - ranges[known][0] + 1)
            tried += len(beginnings) * count
            if tried > MAX_TRIED:
                raise InputError(f"the {kind} of {self.name} are among more than the limit of {MAX_TRIED:,} tuples")
            for first in range(0, len(beginnings) * count, BLOCK):
                old, new = np.divmod(np.arange(first, min(first + BLOCK, len(beginnings) * count)), count)
                longer = np.column_stack([beginnings[old], least + new])
                longer = longer[hopeful[known](self.sizes | assigned(point[: known + 1], longer.T))[0]]
                yield from [longer] if known + 1 == len(point) else grown(longer)

        blocks, found = [np.empty((0, len(point)), np.int64)], 0
        for block in paced(grown(np.empty((1, 0), np.int64))):
            blocks.append(block)
            found += len(block)
            if found > most:
                raise InputError(f"{self.name} is past the limit of {most:,} {kind} for a table of its shape")
        return np.concatenate(blocks)


def _hopeful(condition: Term, unknown: set[Term]) -> Term:
    """A condition without the unknown variables, which holds whenever some values of them meet the given one."""
    depends, weaker = set(unknown), dict[Term, Term]()
    for term in terms.parts_of([condition]):
        if depends.isdisjoint([term, *term.parts]):
            weaker[term] = term
            continue
        depends.add(term)
        parts = [weaker[part] for part in term.parts]
        if term.op in ("and", "or"):
            weaker[term] = terms.all_of(*parts) if term.op == "and" else terms.any_of(*parts)
        elif term.op == "ite" and term.is_truth:
            weaker[term] = terms.any_of(*parts[1:]) if term.parts[0] in depends else terms.choice(*parts)
        else:
            weaker[term] = TRUE
    return weaker[condition]


class _Sigma:
    """The whole row of σ from one hypothesis."""

    def __init__(self, sigma: list[Definition], sizes: Values, points: NDArray[np.int64], names: Any) -> None:
        self._evaluator = Evaluator([entry.body for entry in sigma])
        self._parameters = [parameter.data for parameter in sigma[0].parameters]
        self._sizes, self._columns = sizes, np.ascontiguousarray(points.T)
        self._positions = {name: i for i, name in enumerate(names)}

    def __call__(self, current: Name) -> Any:
        values = [*self._columns[:, self._positions[current], None], *self._columns]
        entries = self._evaluator({**self._sizes, **dict(zip(self._parameters, values, strict=True))})
        return entries[0] if len(entries) == 1 else list(zip(*(entry.tolist() for entry in entries), strict=True))
