"""Instances and results in words, for the plain output of several commands."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from optteach.cli.output import count, some, table
from optteach.formats.table import Table
from optteach.model.hypotheses import UNKNOWN, HypothesisClass, HypothesisSpace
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
    yield f"{instance.name}: {hypotheses}{rows}, {examples}"
    if isinstance(cls, Table):
        yield f"Read: {cls.reading}"
        if many := [cls.examples[j] for j in np.flatnonzero(cls.codes.max(axis=0) > 1)]:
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


def label_words(cls: HypothesisSpace, hypothesis: Name, examples: Sequence[Name]) -> Iterator[str]:
    """A hypothesis's labels on some examples. Where an example has only 0 and 1, they read no and yes."""
    own = cls.row(hypothesis).tolist()
    for j in map(cls.column, examples):
        if own[j] in (None, ""):
            yield "(blank)"
        elif own[j] in (0, 1) and (not isinstance(cls, HypothesisClass) or _yes_or_no(cls)[j]):
            yield "yes" if own[j] else "no"
        else:
            yield str(own[j])


@lru_cache(maxsize=1)
def _yes_or_no(cls: HypothesisClass) -> list[bool]:
    """For each example, whether its known labels are all 0 or 1."""
    return list(((cls.labels == 0) | (cls.labels == 1) | (cls.codes == UNKNOWN)).all(axis=0))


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
