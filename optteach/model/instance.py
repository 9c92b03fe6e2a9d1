"""The one description of a teaching problem, which every part consumes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from optteach.model.bits import mask_of, members
from optteach.model.display import Displayed
from optteach.model.errors import InputError
from optteach.model.game import Game, Learner
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.learners import Preference, as_learner
from optteach.model.names import Name

Costs: TypeAlias = Iterable[Any] | Mapping[Any, Any]
Start: TypeAlias = Name | list[Any]
Allowed: TypeAlias = str | Iterable[Any]

MAX_COST_DIGITS = 1000


@dataclass(frozen=True, init=False, eq=False)
class Instance(Displayed):
    """A frozen teaching problem: a class with its learner, and whatever else a question needs.

    Parameters
    ----------
    cls : table, HypothesisClass or HypothesisSpace
    preference : optional
        Lower is better. A list or mapping gives one global order. A matrix `[current][candidate]` gives a local one,
        and so does a function of `(current, candidate)`, or one of `current` alone that returns the whole row. A
        function of `(current, candidate, version_space)` also sees a frozenset of the names that still fit. It may
        also be "classical" (the default), "hamming" or a `Learner`.
    start : name or list of names, optional
        With none, the learner may start anywhere.
    target : name, optional
    costs : list or mapping, optional
        One for each example, for teaching sets. The float 0.1 counts as one tenth.
    hide_start : bool
        Whether one sequence must serve every start.
    allowed : "positive", "negative" or a collection of examples, optional
        The examples that the teacher may show.
    accept : name or list of names, optional
        Further hypotheses at which teaching ends.

    Examples
    --------
    >>> import optteach as ot
    >>> ot.Instance(["00", "10", "11"], "hamming", start=2, target=0).favourites(2, shown=[1])
    [1]
    """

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
    allowed: str | tuple[Name, ...] | None
    """None if every example is."""
    accept: tuple[Name, ...]
    """Where teaching ends besides the target: at those that were given, and at the others of the target's group."""
    given_accept: tuple[Name, ...]

    def __init__(
        self,
        cls: Any,
        preference: "Preference | None" = None,
        start: Start | None = None,
        target: Name | None = None,
        costs: Costs | None = None,
        hide_start: bool = False,
        name: str | None = None,
        allowed: Allowed | None = None,
        accept: Start | None = None,
    ) -> None:
        cls = cls if isinstance(cls, (HypothesisClass, HypothesisSpace)) else HypothesisClass(cls)
        if isinstance(start, list) and not start:
            raise InputError("the list of starts is empty")
        starts = start if isinstance(start, list) else [] if start is None else [start]
        accepted = () if accept is None else tuple(dict.fromkeys(map(cls.resolve, _several(cls, accept))))
        mates = cls.mates(target) if isinstance(cls, HypothesisClass) and target is not None else ()
        vars(self).update(
            cls=cls,
            preference=as_learner(cls, preference),
            starts=tuple(dict.fromkeys(map(cls.resolve, starts))) if starts else (),
            target=None if target is None else cls.resolve(target),
            costs=None if costs is None else _exact_costs(cls, costs),
            hide_start=bool(hide_start),
            name=name,
            allowed=None if allowed is None else _allowed(cls, allowed),
            accept=tuple(dict.fromkeys((*accepted, *mates))),
            given_accept=accepted,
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
        return Instance(**(self._arguments() | changes))

    def _arguments(self) -> dict[str, Any]:
        keys = ("cls", "preference", "start", "target", "costs", "hide_start", "name", "allowed")
        return {key: getattr(self, key) for key in keys} | {"accept": list(self.given_accept)}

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
        return Game(self.cls, self.preference, self.require_target(), self.allowed_mask(), self.accept)

    def allowed_mask(self, target: Name | None = None) -> int:
        """The examples that may be shown to teach a target; by default the instance's own."""
        everything = (1 << len(self.cls.examples)) - 1
        if self.allowed is None:
            return everything
        if not isinstance(self.allowed, str):
            return self.mask(self.allowed)
        return self.cls.labelled(self.require_target() if target is None else target, self.allowed == "positive")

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
        return Instance, tuple(self._arguments().values())


def as_instance(source: Any, **overrides: Any) -> Instance:
    """The instance for a public call: a class, a table or an instance, with the arguments that were given."""
    if isinstance(source, Instance):
        given = {key: value for key, value in overrides.items() if value is not None}
        return source.replace(**given) if given else source
    if isinstance(source, str):
        raise InputError(f"this takes a class or an instance; get one with optteach.load({source!r})")
    return Instance(source, **overrides)


def _allowed(cls: HypothesisSpace, allowed: Allowed) -> str | tuple[Name, ...]:
    if isinstance(allowed, str) and allowed in ("positive", "negative"):
        return allowed
    if isinstance(allowed, str) or not isinstance(allowed, Iterable):
        raise InputError(f"the allowed examples are 'positive', 'negative' or a list of examples, not {allowed!r}")
    return tuple(cls.examples[j] for j in sorted(set(map(cls.column, allowed))))


def _several(cls: HypothesisSpace, given: Any) -> Iterable[Name]:
    """One name or a collection of them. A tuple or a set is one name only if the class has that name."""
    if isinstance(given, tuple | frozenset):
        return [given] if not isinstance(cls, HypothesisClass) or given in cls.names else given
    return given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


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
