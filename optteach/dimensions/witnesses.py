"""The results of `rtd`, `pbtd`, `vcd`, `nctd` and `pbtd-local`. Each witness is the best found, also after a stop."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import Dimension, by_text, texts

SHOWN = 8
"""How much of each order of a local preference is printed. The JSON has all."""


def counted_class(instance: Instance, measure: str) -> HypothesisClass:
    """The table for a measure that counts examples and needs every label."""
    cls = instance.cls.listed()
    cls.require_known(measure)
    if instance.costs and set(instance.costs) != {1}:
        logging.getLogger("optteach").info("%s counts examples, so their costs play no part.", measure)
    return cls


@dataclass(frozen=True, kw_only=True)
class Witnessed(Dimension):
    """A measure whose witness can be printed."""

    def lines(self) -> Iterator[str]:
        """The witness as plain text: a heading, then its parts."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class RecursiveDimension(Witnessed):
    """`rtd` or `pbtd`."""

    plan: Mapping[Name, tuple[Name, ...]] = field(repr=False)
    """Every hypothesis, in teaching order, with at most `upper` examples that tell it from all that come after it."""
    core: tuple[Name, ...] = field(repr=False)
    """A subclass in which every hypothesis needs at least `lower` examples."""

    def as_measure(self, measure: str) -> "RecursiveDimension":
        """The same result under its other name."""
        return replace(self, measure=measure)

    @property
    def preference(self) -> dict[Name, int]:
        """The best global preference, lowest first: the learner prefers what the plan teaches later."""
        return {name: rank for rank, name in enumerate(reversed(list(self.plan)))}

    def to_dict(self) -> dict[str, Any]:
        plan = [{"hypothesis": str(name), "examples": texts(examples)} for name, examples in self.plan.items()]
        order = {"preference": by_text(self.preference)} if self.measure == "pbtd" else {}
        return super().to_dict() | order | {"plan": plan, "core": texts(self.core)}

    def lines(self) -> Iterator[str]:
        if self.lower is None:
            yield _no_teacher(self.core)
        elif self.measure == "pbtd":
            yield "Best preference, most preferred first, with the teaching sets:"
            yield from _sets({name: self.plan[name] for name in self.preference})
        else:
            yield "Teaching plan; each set tells its hypothesis from those below it:"
            yield from _sets(self.plan)


@dataclass(frozen=True, kw_only=True)
class VCDimension(Witnessed):
    """`vcd`."""

    shattered: tuple[Name, ...]
    """`lower` examples on which the class has every labelling."""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"shattered": texts(self.shattered)}

    def lines(self) -> Iterator[str]:
        yield f"Shattered set: {_listed(self.shattered)}"


class WeightedCell(NamedTuple):
    """Some examples with the labels of a hypothesis, and a weight. `clash_bounds` says how these bound `nctd`."""

    hypothesis: Name
    examples: tuple[Name, ...]
    weight: int


@dataclass(frozen=True, kw_only=True)
class NoClashDimension(Witnessed):
    """`nctd`."""

    teacher: Mapping[Name, tuple[Name, ...]] = field(repr=False)
    """At most `upper` examples for each hypothesis. Any two hypotheses differ on one of their two sets."""
    core: tuple[Name, ...] = field(repr=False)
    """A subclass that already needs `lower` examples."""
    reason: str = field(default="samples", repr=False)
    """What shows that: counting "samples" or "edges", the "weights" in `cells`, or the "formula"."""
    cells: tuple[WeightedCell, ...] = field(default=(), repr=False)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"teacher": by_text({h: texts(examples) for h, examples in self.teacher.items()})}

    def lines(self) -> Iterator[str]:
        yield _no_teacher(self.core) if self.lower is None else "No-clash teacher:"
        yield from _sets(self.teacher)


@dataclass(frozen=True, kw_only=True)
class LocalPreferenceDimension(Witnessed):
    """`pbtd-local`."""

    preference: Sequence[Sequence[int]] | None = field(repr=False)
    """The matrix `[current][candidate]` of ranks from 0, under which `upper` rounds do. It suits `preference=`."""
    reason: str = field(repr=False)
    """What shows `lower`: "counting" or "formula"; or "start", if no allowed example moves the learner from one."""

    def to_dict(self) -> dict[str, Any]:
        hypotheses, starts = self.instance.cls.listed().hypotheses, self.instance.possible_starts
        witness = {"hypotheses": texts(hypotheses), "starts": texts(starts), "preference": self.preference}
        return super().to_dict() | witness

    def lines(self) -> Iterator[str]:
        hypotheses = self.instance.cls.listed().hypotheses
        if self.preference:
            yield "Best local preference; where the learner goes from each hypothesis, most preferred first:"
        for name, ranks in zip(hypotheses, self.preference or (), strict=False):
            others = tuple(h for _, h in sorted(zip(ranks, hypotheses, strict=True)))[1:]
            yield f"  {name}: {', '.join(texts(others[:SHOWN]))}{', ...' * (len(others) > SHOWN)}"


def _no_teacher(core: tuple[Name, ...]) -> str:
    return f"No allowed example tells {core[0]} from {core[1]}."


def _sets(sets: Mapping[Name, tuple[Name, ...]]) -> Iterator[str]:
    return (f"  {name}: {_listed(examples)}" for name, examples in sets.items())


def _listed(examples: tuple[Name, ...]) -> str:
    return ", ".join(texts(examples)) or "(no examples)"
