"""How classes, instances, results and policies show in Jupyter. All text is escaped, and long lists are cut."""

from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from html import escape
from itertools import islice
from typing import Any

from optteach.families.catalogue import family_of
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.policy import Policy
from optteach.model.result import AdaptiveResult, Dimension, Gap, Result, SequenceResult, TeachingSet
from optteach.teachers.evaluation import Evaluation
from optteach.teachers.simulation import Simulation

MOST_ROWS = 20
MOST_COLUMNS = 16
MOST_NAMES = 8
MOST_LETTERS = 200


def html(value: object) -> str:
    """The view of a value. Its classes keep MathJax from reading a name with dollar signs as a formula."""
    return f'<div class="optteach tex2jax_ignore mathjax_ignore">{"".join(_view(value))}</div>'


def _view(value: object) -> Iterator[str]:
    match value:
        case HypothesisSpace():
            yield _heading(_size(value), value.family)
            yield from _labels(value, {})
        case Instance():
            yield from _instance(value)
        case Result():
            yield from _result(value)
        case Policy():
            yield _picture(value, "The policy as a tree")
        case Evaluation():
            costs = {"Worst case": value.worst, "Expected": value.expected, "Worst start": value.start}
            yield _heading(value.reason or f"{value.worst} rounds at worst", value.status) + _facts(costs)
            path = [(number, *step) for number, step in enumerate(value.path, 1)]
            yield _table(("round", "the teacher shows", "the learner holds"), path)
        case Simulation():
            stopped = f", stopped early ({value.stopped})" if value.stopped else ""
            yield _heading(f"{value.learners:,} simulated learners{stopped}", value.instance.name)
            trials = [(name, t.summary, t.summary.worst, t.summary.count) for name, t in value.teachers.items()]
            yield _table(("teacher", "mean and 95% interval", "worst", "taught"), trials)
        case _:
            yield f"<pre>{escape(str(value))}</pre>"


def _instance(instance: Instance) -> Iterator[str]:
    yield _heading(_size(instance.cls), instance.name)
    yield _facts({**_question(instance), "Start": _starts(instance), "Costs": _several(instance.costs)})
    if instance.target is not None and family_of(instance.cls).shape(instance.cls):
        yield _picture(instance, "The target and the start on the grid")
    else:
        parts = {"target": [instance.target], "start": instance.starts, "accepted": instance.accept}
        roles: dict[Name, list[str]] = {}
        for role, holders in parts.items():
            for h in holders:
                roles.setdefault(h, []).append(role)
        yield from _labels(instance.cls, roles)


def _result(result: Result) -> Iterator[str]:
    instance = result.instance
    match result:
        case TeachingSet():
            more = {
                "Optimal sets": result.sets and len(result.sets),
                "Cannot be ruled out": _several(result.rivals or None),
            }
            yield _heading(_verdict(result), "Teaching set") + _facts(_question(instance) | more)
            yield _examples(instance, result.examples or ())
        case SequenceResult():
            start = _starts(instance) if result.start is None else result.start
            yield _heading(_verdict(result), "Non-adaptive teacher") + _facts(_question(instance) | {"Start": start})
            yield _examples(instance, result.examples or ())
        case AdaptiveResult():
            yield _heading(_verdict(result), "Adaptive teacher" + ", on average" * (result.objective == "expected"))
            yield _facts(_question(instance) | {"Start": _starts(instance)})
            yield _picture(result, "The policy as a tree") if result.policy else ""
        case Gap():
            game = result.non_adaptive.instance
            yield _heading(
                _verdict(result), "Widest gap for one start and target" if instance.target is None else "Gap"
            )
            teachers = {"Adaptive": _verdict(result.adaptive), "Non-adaptive": _verdict(result.non_adaptive)}
            yield _facts(teachers | _question(game) | {"Start": _starts(game)})
        case _:
            yield _heading(_verdict(result), result.measure if isinstance(result, Dimension) else type(result).__name__)
            common = {part.name for part in fields(Dimension)}
            for name in (part.name for part in fields(result) if part.name not in common):
                yield from _witness(name.replace("_", " "), getattr(result, name))


def _witness(name: str, value: object) -> Iterator[str]:
    if isinstance(value, Result):
        yield from _result(value)
    elif isinstance(value, Mapping):
        yield _table(("", name), [(key, _several(part)) for key, part in islice(value.items(), MOST_ROWS)], len(value))
    elif isinstance(value, str | int) or (isinstance(value, tuple | list) and value):
        yield _facts({name.capitalize(): _several(value)})


def _size(cls: HypothesisSpace) -> str:
    return f"{cls.size:,} hypotheses on {len(cls.examples):,} examples"


def _verdict(result: Result) -> str:
    if result.status != "bounded":
        return "infeasible" if result.value is None else f"{result.value} (optimal)"
    bounds = f"at least {result.lower}" if result.upper is None else f"{result.lower} to {result.upper}"
    return f"{bounds} (not proved: {result.stopped})"


def _question(instance: Instance) -> dict[str, object]:
    learner, accepted = instance.preference.name, _several(instance.given_accept or None)
    return {"Learner": learner, "Target": instance.target, "Allowed": _several(instance.allowed), "Accepted": accepted}


def _starts(instance: Instance) -> str:
    return _text(list(instance.starts) or "any") + ", hidden" * instance.hide_start


def _labels(cls: HypothesisSpace, roles: Mapping[Name, Sequence[str]]) -> Iterator[str]:
    """The table of a listed class. No other is listed just to be shown."""
    if isinstance(cls, HypothesisClass):
        examples, cut = cls.examples[:MOST_COLUMNS], ["…"] * (len(cls.examples) > MOST_COLUMNS)
        rows = [
            (h, *(cls.word(h, x) for x in examples), *cut, *(cls.groups or ())[i : i + 1], ", ".join(roles.get(h, ())))
            for i, h in enumerate(cls.hypotheses[:MOST_ROWS])
        ]
        yield _table(("", *examples, *cut, *["group"] * bool(cls.groups), ""), rows, cls.size)


def _examples(instance: Instance, examples: Sequence[Name]) -> str:
    cls, costs = instance.cls, instance.costs
    rows = [
        (number, x, cls.word(instance.require_target(), x), *([costs[cls.column(x)]] if costs else []))
        for number, x in enumerate(examples[:MOST_ROWS], 1)
    ]
    return _table(("", "example", "label", *["cost"] * bool(costs)), rows, len(examples))


def _picture(value: Any, description: str) -> str:
    from optteach.plots.figures import plot

    picture = plot(value)
    data, width = b64encode(picture.to_bytes("png")).decode(), round(90 * picture.get_figwidth())
    return f'<img alt="{description}" width="{width}" src="data:image/png;base64,{data}">'


def _heading(text: str, name: str | None) -> str:
    return f"<p>{f'<strong>{_cell(name)}:</strong> ' if name else ''}{_cell(text)}</p>"


def _facts(facts: Mapping[str, object]) -> str:
    rows = (f"<tr><th>{_cell(k)}</th><td>{_cell(v)}</td></tr>" for k, v in facts.items() if v is not None)
    return f"<table>{''.join(rows)}</table>"


def _table(headings: Sequence[object], rows: Collection[Iterable[object]], total: int | None = None) -> str:
    if not rows:
        return ""
    head = "".join(f"<th>{_cell(heading)}</th>" for heading in headings)
    body = "".join(
        f"<tr><th>{_cell(first)}</th>{''.join(f'<td>{_cell(cell)}</td>' for cell in rest)}</tr>"
        for first, *rest in islice(rows, MOST_ROWS)
    )
    left = (total or len(rows)) - MOST_ROWS
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>" + f"<p>… and {left:,} more</p>" * (
        left > 0
    )


def _several(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


def _cell(value: object) -> str:
    text = _text(value)
    return escape(text if len(text) <= MOST_LETTERS else text[:MOST_LETTERS] + "…")


def _text(value: object) -> str:
    """A list is several names. A tuple may be one."""
    if not isinstance(value, list):
        return "" if value is None else str(value)
    more = f" and {len(value) - MOST_NAMES:,} more" * (len(value) > MOST_NAMES)
    return "; ".join(map(str, value[:MOST_NAMES])) + more if value else "none"
