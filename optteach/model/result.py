"""Frozen results. The status follows from the bounds, so nothing can call itself optimal without both."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from optteach.model.display import Displayed
from optteach.model.instance import Instance
from optteach.model.names import Name, tell_apart
from optteach.model.policy import Policy

Number: TypeAlias = int | Fraction
Status: TypeAlias = Literal["optimal", "bounded", "infeasible"]


def exact(number: Number | None) -> int | str | None:
    """A number for JSON: an integer, or a fraction in a string."""
    if number is None:
        return None
    return int(number) if number.denominator == 1 else str(number)


def texts(names: Iterable[Name]) -> list[str]:
    """Names for JSON."""
    return [str(name) for name in names]


def by_text(values: Mapping[Name, Any]) -> dict[Name, Any]:
    """A mapping from names for JSON. Names that print alike keep an entry each."""
    return dict(zip(tell_apart(texts(values)), values.values(), strict=True))


@dataclass(frozen=True, kw_only=True)
class Result(Displayed):
    """An optimised quantity, as every solver returns it.

    Attributes
    ----------
    status : "optimal", "bounded" or "infeasible"
    value : int, Fraction or None
        The optimum, if it was proved.
    lower, upper : int, Fraction or None
        `lower` is None if the problem was proved infeasible, and `upper` if no witness is known.
    stopped : str or None
        Why the work ended early.
    instance : Instance
        The problem that this answers.

    Examples
    --------
    >>> import optteach as ot
    >>> result = ot.nonadaptive_sequence(ot.load("two-rec:8"), time_limit=0)
    >>> result.status, result.value, result.lower, result.upper, result.stopped
    ('bounded', None, 1, 64, 'time limit')
    """

    status: Status = field(init=False)
    value: Number | None = field(init=False)
    lower: Number | None
    upper: Number | None
    stopped: str | None = None
    instance: Instance = field(repr=False, compare=False)

    def __post_init__(self) -> None:
        lower, upper = self.lower, self.upper
        if upper is not None and (lower is None or lower > upper):
            raise AssertionError(f"the bounds {lower} and {upper} contradict each other")
        status = "infeasible" if lower is None else "optimal" if lower == upper else "bounded"
        if status == "bounded" and not self.stopped:
            raise AssertionError(f"the bounds {lower} and {upper} differ, and no reason is given")
        vars(self).update(
            status=status,
            value=upper if status == "optimal" else None,
            stopped=self.stopped if status == "bounded" else None,
        )

    def to_dict(self) -> dict[str, Any]:
        """The result as the command's JSON."""
        bounds = {"value": exact(self.value), "lower": exact(self.lower), "upper": exact(self.upper)}
        return {"status": self.status, **bounds, **({"stopped": self.stopped} if self.stopped else {})}


@dataclass(frozen=True, kw_only=True)
class TeachingSet(Result):
    """The best teaching set of the instance's target."""

    examples: tuple[Name, ...] | None
    """The best set found, in the class's order."""
    sets: tuple[tuple[Name, ...], ...] | None = None
    """The optimal sets, if all were asked for."""
    sets_stopped: str | None = None
    """Why `sets` may lack some."""
    rivals: tuple[Name, ...] = ()
    """If the target cannot be taught, the rivals that no example tells from it."""

    def to_dict(self) -> dict[str, Any]:
        data = super().to_dict()
        data["target"] = str(self.instance.require_target())
        data["examples"] = None if self.examples is None else texts(self.examples)
        if self.sets is not None:
            data["sets"] = [texts(examples) for examples in self.sets]
        if self.sets_stopped:
            data["sets_stopped"] = self.sets_stopped
        if self.rivals:
            data["rivals"] = texts(self.rivals)
        return data


@dataclass(frozen=True, kw_only=True)
class Dimension(Result):
    """A measure of a whole class. Each measure's subclass adds its witness."""

    measure: str


@dataclass(frozen=True, kw_only=True)
class AdaptiveResult(Result):
    """The best adaptive teacher. It is a teacher itself."""

    objective: Literal["worst", "expected"]
    start: Name
    """The worst start."""
    policy: Policy | None

    def to_dict(self) -> dict[str, Any]:
        question = {"objective": self.objective, "target": str(self.instance.target), "start": str(self.start)}
        return super().to_dict() | question | {"policy": self.policy and self.policy.to_dict()}


@dataclass(frozen=True, kw_only=True)
class SequenceResult(Result):
    """The best non-adaptive teacher. It is a teacher itself."""

    start: Name | None
    """The worst start, or None if the start is hidden."""
    examples: tuple[Name, ...] | None
    """The sequence for that start."""
    sequences: Mapping[Name, tuple[Name, ...]] = field(repr=False)
    """The sequence for each start."""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "target": str(self.instance.target),
            "start": None if self.start is None else str(self.start),
            "hide_start": self.instance.hide_start,
            "examples": None if self.examples is None else texts(self.examples),
        }


@dataclass(frozen=True, kw_only=True)
class Gap(Dimension):
    """What adaptivity saves, with both teachers.

    With a target it is the difference of their worst cases over all the starts. With none it is the widest difference
    for one target and start, and the teachers are those of that pair.
    """

    measure: str = "gap"
    adaptive: AdaptiveResult
    non_adaptive: SequenceResult

    def to_dict(self) -> dict[str, Any]:
        teachers = {"adaptive": self.adaptive.to_dict(), "non_adaptive": self.non_adaptive.to_dict()}
        return {"class": self.instance.name} | super().to_dict() | teachers


@dataclass(frozen=True, kw_only=True)
class GameDimension(Dimension):
    """The measure `adaptive` or `non-adaptive`, with the best teacher for the hardest target."""

    hardest: AdaptiveResult | SequenceResult

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"hardest": self.hardest.to_dict()}
