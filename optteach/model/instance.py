"""The one description of a teaching problem, which every part consumes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from optteach.model.bits import mask_of, members
from optteach.model.errors import InputError
from optteach.model.game import Game
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.learner import Learner, Preference, as_learner
from optteach.model.names import Name

Costs: TypeAlias = Iterable[Any] | Mapping[Any, Any]
Start: TypeAlias = Name | list[Any]

MAX_COST_DIGITS = 1000


@dataclass(frozen=True, init=False, eq=False)
class Instance:
    """A class with its learner, and optionally starts, a target and a cost for each example."""

    cls: HypothesisSpace
    preference: Learner
    starts: tuple[Name, ...]
    """The starts that were given. With none, the learner may start anywhere."""
    target: Name | None
    costs: tuple[Fraction, ...] | None
    hide_start: bool
    """Whether one sequence must serve every start."""
    name: str | None
    """The family or file that this came from."""

    def __init__(
        self,
        cls: Any,
        preference: "Preference | None" = None,
        start: Start | None = None,
        target: Name | None = None,
        costs: Costs | None = None,
        hide_start: bool = False,
        name: str | None = None,
    ) -> None:
        cls = cls if isinstance(cls, (HypothesisClass, HypothesisSpace)) else HypothesisClass(cls)
        if isinstance(start, list) and not start:
            raise InputError("the list of starts is empty")
        starts = start if isinstance(start, list) else [] if start is None else [start]
        vars(self).update(
            cls=cls,
            preference=as_learner(cls, preference),
            starts=tuple(dict.fromkeys(map(cls.resolve, starts))) if starts else (),
            target=None if target is None else cls.resolve(target),
            costs=None if costs is None else _exact_costs(cls, costs),
            hide_start=bool(hide_start),
            name=name,
        )

    @property
    def start(self) -> Start | None:
        """The start as the constructor takes it: one name, a list, or None."""
        return self.starts[0] if len(self.starts) == 1 else list(self.starts) or None

    @property
    def possible_starts(self) -> tuple[Name, ...]:
        """The starts that were given, or else every hypothesis."""
        return self.starts or self.cls.listed().hypotheses

    def replace(self, **changes: Any) -> "Instance":
        """A copy with some of the constructor's arguments changed. None removes one."""
        own = {
            key: getattr(self, key) for key in ("cls", "preference", "start", "target", "costs", "hide_start", "name")
        }
        return Instance(**(own | changes))

    def require_target(self) -> Name:
        """The target, for a question that needs one."""
        if self.target is None:
            if self.cls.size == 1:
                return self.cls.listed().hypotheses[0]
            raise InputError("this needs a target: name the hypothesis to teach (--target)")
        return self.target

    @cached_property
    def game(self) -> Game:
        """The same rules on masks, for solvers."""
        return Game(self.cls, self.preference, self.require_target())

    def mask(self, examples: Iterable[Name]) -> int:
        """Examples as a mask."""
        return mask_of(map(self.cls.column, examples))

    def examples_in(self, mask: int) -> tuple[Name, ...]:
        """A mask as examples."""
        return tuple(map(self.cls.examples.__getitem__, members(mask)))

    def errors(self, hypothesis: Name) -> tuple[Name, ...]:
        """The examples on which a hypothesis differs from the target."""
        return self.examples_in(self.game.errors(hypothesis))

    def version_space(self, shown: Iterable[Name] = ()) -> list[Name]:
        """The hypotheses that agree with the target on these examples."""
        return self.cls.listed().version_space(self.require_target(), self.mask(shown))

    def favourites(self, current: Name, shown: Iterable[Name]) -> list[Name]:
        """Where the learner may move from `current`, once these examples have been shown."""
        return list(self.game.favourites(self.cls.resolve(current), self.mask(shown)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Instance, (self.cls, self.preference, self.start, self.target, self.costs, self.hide_start, self.name)


def as_instance(source: Any, **overrides: Any) -> Instance:
    """The instance for a public call: a class, a table or an instance, with the arguments that were given."""
    if isinstance(source, Instance):
        given = {key: value for key, value in overrides.items() if value is not None}
        return source.replace(**given) if given else source
    if isinstance(source, str):
        raise InputError(f"this takes a class or an instance; get one with optteach.load({source!r})")
    return Instance(source, **overrides)


def exact_cost(value: Any, place: str) -> Fraction:
    """A cost as it was written: the float 0.1 is one tenth."""
    try:
        if isinstance(value, Fraction | int):
            cost = Fraction(value)
        elif "/" in str(value):
            numerator, denominator = str(value).split("/")
            cost = Fraction(int(numerator), int(denominator))
        else:
            decimal = Decimal(str(value))
            if abs(decimal.adjusted()) > MAX_COST_DIGITS:
                raise OverflowError
            cost = Fraction(decimal)
    except (ArithmeticError, ValueError):
        raise InputError(f"{place} is {value!r}, not a number of at most {MAX_COST_DIGITS} digits") from None
    if cost.numerator < 0:
        raise InputError(f"{place} is negative: {value}")
    return cost


def _exact_costs(cls: HypothesisSpace, costs: Costs) -> tuple[Fraction, ...]:
    if hasattr(costs, "items"):
        by_column = {cls.column(example): cost for example, cost in costs.items()}
        for j, example in enumerate(cls.examples):
            if j not in by_column:
                raise InputError(f"example {example!r} has no cost")
        values = [by_column[j] for j in range(len(cls.examples))]
    elif isinstance(costs, Iterable) and not isinstance(costs, str):
        values = list(costs)
    else:
        raise InputError("costs are a list with one for each example, or a mapping from examples")
    if len(values) != len(cls.examples):
        raise InputError(f"there are {len(values)} costs for {len(cls.examples)} examples")
    if all(type(value) is Fraction and value.numerator >= 0 for value in values):
        return tuple(values)
    return tuple(exact_cost(value, f"the cost of {x!r}") for x, value in zip(cls.examples, values, strict=True))
