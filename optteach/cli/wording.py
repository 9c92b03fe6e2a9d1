"""Instances and results in words, for the plain output of several commands."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from optteach.cli.output import count, some, table
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import Number, Result, by_text, texts

MAX_LINES = 30
MAX_TWINS = 4


def describe(instance: Instance, full: bool = False) -> Iterator[str]:
    """What was read: the size of the class, how its table was taken, and its twins."""
    cls = instance.cls
    twins = cls.twins if isinstance(cls, HypothesisClass) else {}
    rows = f" in {len(cls.listed().names):,} rows" if twins else ""
    hypotheses, examples = count(cls.size, "hypothesis", "hypotheses"), count(len(cls.examples), "example")
    grouped = f" in {count(len(set(cls.groups)), 'group')}" if isinstance(cls, HypothesisClass) and cls.groups else ""
    yield f"{instance.name}: {hypotheses}{rows}{grouped}, {examples}"
    if reading := getattr(cls, "reading", None):
        yield f"Read: {reading}"
        if many := [cls.examples[j] for j in np.flatnonzero(cls.listed().codes.max(axis=0) > 1)]:
            yield f"More than two labels: {some(many, len(many) if full else 8)}"
    if twins:
        groups = [" = ".join(_first([name, *others], full)) for name, others in twins.items()]
        more = f"; {count(len(groups) - MAX_TWINS, 'more group')}" if len(groups) > MAX_TWINS and not full else ""
        yield f"Twins, solved as one: {'; '.join(groups[:MAX_TWINS] if more else groups)}{more}"


def _first(names: Sequence[Name], full: bool) -> list[str]:
    return texts(names) if full or len(names) <= 4 else [*texts(names[:3]), f"{len(names) - 3:,} more"]


def twins_json(instance: Instance) -> dict[str, Any]:
    """The JSON entry that names the twins, if there are any."""
    twins = instance.cls.twins if isinstance(instance.cls, HypothesisClass) else {}
    return {"twins": by_text({name: texts(others) for name, others in twins.items()})} if twins else {}


def with_twins(instance: Instance, name: Name) -> str:
    """A hypothesis with its other names."""
    others = instance.cls.twins.get(name) if isinstance(instance.cls, HypothesisClass) else None
    return f"{name} (= {some(others, 5)})" if others else str(name)


def starts(instance: Instance) -> str:
    """Where the learner may start."""
    return some(instance.starts, 4) if instance.starts else "any"


def conditions(instance: Instance) -> list[list[str]]:
    """Rows that give the allowed examples and the accepted hypotheses, if the instance has any."""
    allowed = instance.allowed
    rows = []
    if allowed is not None:
        rows.append(["Allowed:", f"{allowed} examples only" if isinstance(allowed, str) else some(allowed) or "none"])
    if instance.given_accept:
        rows.append(["Accepted:", some(instance.given_accept)])
    return rows


def amount(number: Number) -> str:
    """A cost: a decimal if it has one, and otherwise a fraction."""
    digits = next((n for n in range(30) if 10**n % number.denominator == 0), None)
    if digits is None:
        return str(number)
    return format(Decimal(f"{number * 10**digits}e-{digits}"), "f")


def bounds(result: Result, costs: bool = False) -> str:
    """`3`, `7/3 = 2.333`, `3 to 5`, `at least 3` or `none`."""
    show = amount if costs else str
    if result.lower is None:
        return "none"
    if result.upper is None:
        return f"at least {show(result.lower)}"
    if result.value is None:
        return f"{show(result.lower)} to {show(result.upper)}"
    if isinstance(result.value, Fraction) and result.value.denominator > 1 and not costs:
        return f"{result.value} = {float(result.value):.3f}"
    return show(result.value)


def counted(result: Result, unit: str) -> str:
    """`1 round`, `3 to 5 rounds`."""
    return f"{bounds(result)} {unit}{'s' * ((result.upper or result.lower) != 1)}"


def verdict(result: Result) -> str:
    """`optimal`, or why it is not."""
    return f"not proved: {result.stopped}" if result.stopped else result.status


def label_words(cls: HypothesisSpace, hypothesis: Name, examples: Sequence[Name]) -> list[str]:
    """A hypothesis's labels on some examples, as people should see them."""
    return [cls.word(hypothesis, example) for example in examples]


def labelled(instance: Instance, examples: Sequence[Name], numbered: bool = False) -> list[str]:
    """A line for each example, with the target's label and the cost."""
    labels = label_words(instance.cls, instance.require_target(), examples)
    rows: list[Sequence[object]] = [["round"] * numbered + ["example", "label"] + ["cost"] * bool(instance.costs)]
    for i, (example, label) in enumerate(zip(examples, labels, strict=True), 1):
        cost = [amount(instance.costs[instance.cls.column(example)])] if instance.costs else []
        rows.append([*[i] * numbered, example, label, *cost])
    return table(rows, ">" * numbered + "<<>", indent=2) if examples else []


def cut_table(rows: Iterable[Sequence[object]], full: bool, most: int) -> list[str]:
    """`cut` for an indented table. Rows that are not shown are not laid out."""
    return cut(table(islice(rows, None if full else most + 3), indent=2), full, most)


def cut(lines: Iterable[str], full: bool, most: int = MAX_LINES) -> list[str]:
    """The lines, or the first of them and a word on how to see the rest."""
    first = list(islice(lines, None if full else most + 3))
    return first if full or len(first) < most + 3 else [*first[:most], "  ... (--full prints the rest)"]
