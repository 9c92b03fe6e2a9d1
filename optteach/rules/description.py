"""A family's rules as terms. Its instances and its proofs both come from these, so they cannot disagree."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from optteach.model.errors import InputError
from optteach.rules import terms
from optteach.rules.methods import Methods
from optteach.rules.terms import Definition, Point, Term, all_of, any_of, at_most, negation, variables
from optteach.rules.tracing import trace

SIZE_PREFIX = "size."
_REQUIRED = ("hypotheses", "examples", "label", "sigma", "start", "target")


@dataclass(frozen=True)
class Box:
    """All the tuples between two corners, both included. It also says how rules write such a tuple."""

    least: Point
    greatest: Point
    bare: bool
    """Whether rules see one integer in place of a tuple of one."""

    def holds(self, point: Point) -> Term:
        return all_of(*map(at_most, self.least, point), *map(at_most, point, self.greatest))

    def variables(self, name: str) -> Point:
        return variables(name, len(self.least))

    def packed(self, integers: Iterable[Any]) -> Any:
        """A point as rules write it."""
        return next(iter(integers)) if self.bare else tuple(integers)

    def unpacked(self, point: Any) -> list[Any]:
        """The integers of a point that a rule gave."""
        if self.bare:
            return [point]
        if not isinstance(point, tuple | list) or len(point) != len(self.least):
            raise InputError(f"must give a tuple of {len(self.least)} for each point, as its ranges say")
        return list(point)


class Description:
    """The terms of a subclass of `Rules`. The sizes are free variables in all of them."""

    def __init__(self, family: type[Methods]) -> None:
        _check_form(family)
        self.family, self.name = family, family.__name__
        self.least_sizes = dict(family.sizes)
        self.sizes = tuple(terms.variable(SIZE_PREFIX + name) for name in self.least_sizes)
        self.hypotheses = self.box("hypotheses", lambda rules: rules.hypotheses())
        self.examples = self.box("examples", lambda rules: rules.examples())
        h, x = self.hypotheses, self.examples
        self.is_hypothesis = self.subset("is_hypothesis", lambda rules: rules.is_hypothesis, h)
        self.is_example = self.subset("is_example", lambda rules: rules.is_example, x)
        self.allowed = self.condition("allowed", lambda rules: rules.allowed, x)
        self.accept = self.condition("accept", lambda rules: rules.accept, h)
        (self.label,) = self.read("label", lambda rules, *points: [rules.label(*points)], h, x, numbers=False)
        self.sigma = self.read("sigma", lambda rules, *points: several(rules.sigma(*points)), h, h)
        if not self.sigma:
            raise InputError(f"{self.name}.sigma must give an integer, or a tuple of one or more")
        self.start = self.point("start", lambda rules: rules.start, h)()
        self.target = self.point("target", lambda rules: rules.target, h)()

    def overrides(self, method: str) -> bool:
        """Whether the family has its own version of a method."""
        return getattr(self.family, method) is not getattr(Methods, method)

    def at(self, sizes: Iterable[Any]) -> Methods:
        """A new object with these sizes, so that nothing is kept from one call to the next."""
        rules = self.family()
        vars(rules).update(zip(self.least_sizes, sizes, strict=True))
        return rules

    def read(
        self, name: str, rule: Callable[..., Sequence[Any]], *boxes: Box, numbers: bool = True
    ) -> list[Definition]:
        """A definition for each entry of `rule(rules, *points)`, with one point in the form of each box."""
        points = [box.variables(letter) for box, letter in zip(boxes, "ab", strict=False)]
        parameters = tuple(parameter for point in points for parameter in point)

        def flat(*integers: Any) -> Sequence[Any]:
            rest = iter(integers)
            rules = self.at([next(rest) for _ in self.sizes])
            return rule(rules, *(box.packed([next(rest) for _ in box.least]) for box in boxes))

        least = [*self.least_sizes.values(), *[None] * len(parameters)]
        results = trace(f"{self.name}.{name}", flat, self.sizes + parameters, least)
        names = [name] if len(results) == 1 else [f"{name}.{i}" for i in range(len(results))]
        bodies = map(terms.as_number, results) if numbers else results
        return [Definition(name, parameters, body) for name, body in zip(names, bodies, strict=True)]

    def condition(self, name: str, method: Callable[[Any], Callable[..., Any]], *boxes: Box) -> Definition:
        """A rule that says yes or no."""
        (read,) = self.read(name, lambda rules, *points: [method(rules)(*points)], *boxes, numbers=False)
        return Definition(name, read.parameters, terms.as_truth(read.body))

    def subset(self, name: str, method: Callable[[Any], Callable[..., Any]], box: Box) -> Definition:
        """The points of a box for which a rule says yes."""
        read = self.condition(name, method, box)
        return Definition(name, read.parameters, all_of(box.holds(read.parameters), read.body))

    def point(
        self, name: str, method: Callable[[Any], Callable[..., Any]], result: Box, *boxes: Box
    ) -> Callable[..., Point]:
        """A rule that gives a point in the form of `result`."""
        read = self.read(name, lambda rules, *points: result.unpacked(method(rules)(*points)), *boxes)
        return lambda *points: tuple(definition(*points) for definition in read)

    def box(self, name: str, ranges: Callable[[Any], Any]) -> Box:
        """A rule that gives a list of pairs `(least, greatest)`, or one bare pair."""
        forms = set()

        def ends(rules: Methods) -> list[Any]:
            given = ranges(rules)
            bare = isinstance(given, tuple | list) and bool(given) and not isinstance(given[0], tuple | list)
            forms.add(bare)
            pairs = [given] if bare else several(given)
            if len(forms) > 1 or not pairs or not all(isinstance(p, tuple | list) and len(p) == 2 for p in pairs):
                raise InputError("must give one pair (least, greatest), or a list of such pairs")
            return [end for pair in pairs for end in pair]

        read = tuple(definition.body for definition in self.read(name, ends))
        return Box(read[0::2], read[1::2], forms.pop())

    def errs(self, h: Point, x: Point) -> Term:
        """Whether a hypothesis differs from the target on an example."""
        return negation(terms.equal(self.label(h, x), self.label(self.target, x)))

    def ends(self, h: Point) -> Term:
        """Whether teaching ends at a hypothesis."""
        return any_of(terms.same(h, self.target), self.accept(h))

    def chosen_sizes(self, values: Sequence[int], named: Mapping[str, int]) -> dict[str, int]:
        """One value for each size, from a call's arguments."""
        wanted = " and ".join(f"{name} from {least} up" for name, least in self.least_sizes.items()) or "no size"
        chosen = {**dict(zip(self.least_sizes, values, strict=False)), **named}
        if chosen.keys() != self.least_sizes.keys() or len(values) + len(named) != len(chosen):
            raise InputError(f"{self.name} takes {wanted}")
        for name, least in self.least_sizes.items():
            if not isinstance(chosen[name], Integral) or chosen[name] < least:
                raise InputError(f"{self.name} takes {wanted}, not {name} = {chosen[name]!r}")
        return {name: int(chosen[name]) for name in self.least_sizes}


def several(given: Any) -> list[Any]:
    """The entries of a tuple, a list or a generator; or else the one value."""
    return list(given) if isinstance(given, tuple | list) or inspect.isgenerator(given) else [given]


def _check_form(family: Any) -> None:
    if not (isinstance(family, type) and issubclass(family, Methods)):
        raise InputError(f"this takes a subclass of optteach.Rules, not {family!r}")
    if missing := [name for name in _REQUIRED if getattr(family, name) is getattr(Methods, name)]:
        raise InputError(f"{family.__name__} needs a method for each of: {', '.join(missing)}")
    if family.__init__ is not Methods.__init__:
        raise InputError(f"{family.__name__} may have no __init__; name its parameters in `sizes`")
    if not isinstance(family.sizes, Mapping) or any(type(least) is not int for least in family.sizes.values()):
        raise InputError(f"{family.__name__}.sizes must give the least value of each size, as in {{'N': 1}}")
    for name in family.sizes:
        if not (isinstance(name, str) and name.isascii() and name.isidentifier()) or hasattr(family, name):
            raise InputError(f"{family.__name__} cannot call a size {name!r}; it needs a free name in ASCII, such as N")
