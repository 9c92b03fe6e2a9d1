"""The results of `rtd`, `pbtd`, `vcd`, `nctd` and `queries`. Each witness is the best found, also after a stop."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import Dimension, by_text, texts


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
        if self.measure == "pbtd":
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


@dataclass(frozen=True, kw_only=True)
class NoClashDimension(Witnessed):
    """`nctd`."""

    teacher: Mapping[Name, tuple[Name, ...]] = field(repr=False)
    """At most `upper` examples for each hypothesis. Any two hypotheses differ on one of their two sets."""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"teacher": by_text({h: texts(examples) for h, examples in self.teacher.items()})}

    def lines(self) -> Iterator[str]:
        yield "No-clash teacher:"
        yield from _sets(self.teacher)


class Query(NamedTuple):
    """Ask an example's label, and go on by the answer. Leaves have no answers, and name their hypothesis instead."""

    ask: Name | None
    answers: Sequence[tuple[Any, int]]
    """Each label that can come, with the index of the node that follows it."""
    hypothesis: Name | None = None


@dataclass(frozen=True, kw_only=True)
class QueryDimension(Witnessed):
    """`queries`."""

    tree: Sequence[Query] = field(repr=False)
    """The nodes of a tree of depth `upper`, the root first. It is a flat list, since a tree can be very deep.

    It is empty if the search was stopped before its first tree.
    """

    def to_dict(self) -> dict[str, Any]:
        nodes = [
            {"ask": str(node.ask), "answers": by_text(dict(node.answers))}
            if node.answers
            else {"hypothesis": str(node.hypothesis)}
            for node in self.tree
        ]
        return super().to_dict() | {"tree": nodes}

    def lines(self) -> Iterator[str]:
        if not self.tree:
            return
        yield "Query tree:"
        stack = [("  ", "", 0)]
        while stack:
            indent, answer, index = stack.pop()
            node = self.tree[index]
            yield f"{indent}{answer}" + (f"ask {node.ask}" if node.answers else f"it is {node.hypothesis}")
            stack += [(indent + "  ", f"{label}: ", child) for label, child in reversed(node.answers)]


def _sets(sets: Mapping[Name, tuple[Name, ...]]) -> Iterator[str]:
    return (f"  {name}: {_listed(examples)}" for name, examples in sets.items())


def _listed(examples: tuple[Name, ...]) -> str:
    return ", ".join(texts(examples)) or "(no examples)"
