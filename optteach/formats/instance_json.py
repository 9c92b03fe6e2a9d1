"""The instance format, `optteach-instance/1` and `/2`."""

import json
import math
from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any
from unicodedata import normalize

import numpy as np

from optteach.families.catalogue import family
from optteach.formats.cells import spelt_alike
from optteach.formats.favourites import Tabulated, tabulate
from optteach.formats.text import check_file_cells
from optteach.model.budget import paced
from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import UNKNOWN, HypothesisClass, HypothesisSpace, Missing
from optteach.model.instance import Instance
from optteach.model.labels import Either, states_of
from optteach.model.learners import CLASSICAL, NAMED
from optteach.model.names import Name, tell_apart
from optteach.model.result import exact, texts

FORMAT = "optteach-instance/1"
WIDER_FORMAT = "optteach-instance/2"
"""The format of a file with one of `WIDER_KEYS` or a cell of several states, which release 0.1 must refuse."""
WIDER_KEYS = ("groups", "favourites", "allowed", "accept")
KEYS = (
    *("format", "description", "family", "examples", "hypotheses", "missing"),
    *("preference", "start", "hide_start", "target", "costs", *WIDER_KEYS),
)


def to_dict(instance: Instance) -> dict[str, Any]:
    """An instance as JSON data. Names become strings, and a preference becomes its ranks."""
    cls = instance.cls
    data: dict[str, Any] = {"format": FORMAT}
    spelling: dict[Name, Name] = {}
    examples = tell_apart(texts(cls.examples))
    if cls.family:
        data["family"] = cls.family
    else:
        table = cls.listed()
        spelling = dict(zip(table.names, tell_apart(texts(table.names)), strict=True))
        rows = _rows(table)
        data["examples"] = list(examples)
        data["hypotheses"] = {spelling[name]: rows[table.index(name)] for name in table.names}
        if table.has_unknown:
            data["missing"] = "unknown"
        if table.groups is not None:
            group_names = _group_names(table.groups)
            data["groups"] = {spelling[name]: group_names[table.groups[table.index(name)]] for name in table.names}
        if table.overlaps:
            data["format"] = WIDER_FORMAT
    learner = instance.preference
    if not (learner.ranked or learner.stable or learner.reads_shown or _is_own(instance)):
        data["favourites"] = tabulate(instance, lambda name: str(spelling.get(name, name)))
    elif learner is not CLASSICAL:
        data["preference"] = _preference(instance)
    if starts := [spelling.get(start, start) for start in instance.starts]:
        data["start"] = starts[0] if len(starts) == 1 else starts
    if instance.hide_start:
        data["hide_start"] = True
    if instance.target is not None:
        data["target"] = spelling.get(instance.target, instance.target)
    if instance.costs is not None:
        data["costs"] = [exact(cost) for cost in instance.costs]
    if isinstance(allowed := instance.allowed, tuple):
        data["allowed"] = [examples[cls.column(example)] for example in allowed]
    elif allowed is not None:
        data["allowed"] = allowed
    if instance.given_accept:
        data["accept"] = [spelling.get(name, name) for name in instance.given_accept]
    if data.keys() & WIDER_KEYS:
        data["format"] = WIDER_FORMAT
    return data


def to_text(instance: Instance) -> str:
    """An instance as JSON text, with a line for each hypothesis and each row of a preference."""
    entries = []
    for key, value in to_dict(instance).items():
        if key == "hypotheses":
            text = "{\n" + ",\n".join(f"    {json.dumps(h)}: {json.dumps(row)}" for h, row in value.items()) + "\n  }"
        elif key == "preference" and isinstance(value[0], list):
            text = "[\n" + ",\n".join(f"    {json.dumps(row)}" for row in value) + "\n  ]"
        elif key == "favourites":
            text = json.dumps(value).replace('{"version_space"', '\n    {"version_space"')
        else:
            text = json.dumps(value)
        entries.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(entries) + "\n}\n"


def from_dict(data: Any, *, missing: Missing | None = None, name: str | None = None) -> Instance:
    """The instance that JSON data describes. `missing` overrides the data's own choice for null labels."""
    if not isinstance(data, Mapping) or "format" not in data:
        raise InputError(f'an instance is a JSON object with "format": "{FORMAT}"')
    if data["format"] not in (FORMAT, WIDER_FORMAT):
        raise InputError(f"the format is {data['format']!r}, and this version reads {FORMAT!r} and {WIDER_FORMAT!r}")
    for key in data:
        if key not in KEYS:
            if str(key).removesuffix(" (2)") in KEYS:
                raise InputError(f"the key {key.removesuffix(' (2)')!r} stands twice")
            raise unknown_name("key of an instance", key, KEYS)
    preference = data.get("preference")
    cls: HypothesisSpace
    if "family" in data:
        if not isinstance(data["family"], str) or data.keys() & {"hypotheses", "examples", "groups"}:
            raise InputError('"family" names a family, and stands in place of "examples", "hypotheses" and "groups"')
        own = family(data["family"])
        cls = own.cls
        if preference == own.preference.name:
            preference = own.preference
    else:
        cls = _table(data, missing or data.get("missing"))
    if isinstance(preference, list | Mapping):
        _check_numbers(preference)
    if not isinstance(data.get("hide_start", False), bool):
        raise InputError(f'"hide_start" is {data["hide_start"]!r}, not true or false')
    start, accept, target = (_hypotheses(cls, data, key) for key in ("start", "accept", "target"))
    if isinstance(data.get("target"), list):
        raise InputError(f'"target" has {data["target"]!r} where a name should be')
    if "favourites" in data:
        if preference is not None:
            raise InputError('"favourites" stands in place of "preference"')
        preference = Tabulated(cls.listed(), data["favourites"], lambda h: _hypothesis(cls, h, '"favourites"'))
    allowed = data.get("allowed")
    if isinstance(allowed, list):
        examples = dict(zip(tell_apart(texts(cls.examples)), cls.examples, strict=True))
        allowed = [examples.get(_name(example, '"allowed"'), example) for example in allowed]
    elif allowed not in (None, "positive", "negative"):
        raise InputError(f'"allowed" is {allowed!r}, not "positive", "negative" or a list of examples')
    hide_start = data.get("hide_start", False)
    goal = target[0] if target else None
    return Instance(cls, preference, start, goal, data.get("costs"), hide_start, name, allowed, accept)


def _hypotheses(cls: HypothesisSpace, data: Mapping[str, Any], key: str) -> list[Name] | None:
    """The name, or the list of names, under a key."""
    if (given := data.get(key)) is None:
        return None
    return [_hypothesis(cls, name, f'"{key}"') for name in (given if isinstance(given, list) else [given])]


def _hypothesis(cls: HypothesisSpace, value: Any, place: str) -> Name:
    return find_hypothesis(cls, _name(value, place))


def find_hypothesis(cls: HypothesisSpace, text: str) -> Name:
    """The hypothesis whose name is written this way, whether or not that name is a string."""
    try:
        return cls.resolve(text)
    except InputError:
        if not isinstance(cls, HypothesisClass):
            raise
        return cls.resolve(find_name("hypothesis", text, cls.names))


def find_name(kind: str, text: str, names: Collection[Name]) -> Name:
    """The name that is written this way, however its accents are encoded."""
    if text in names:
        return text
    for name in names:
        if normalize("NFC", str(name)) == normalize("NFC", text):
            return name
    raise unknown_name(kind, text, dict.fromkeys(names))


def _rows(cls: HypothesisClass) -> list[list[Any]]:
    """The labels for JSON. A column with one that JSON cannot hold is written as its codes."""
    check_file_cells(len(cls.names) * len(cls.examples))
    if cls.labels.dtype.kind in "biu":
        return cls.labels.tolist()  # type: ignore[no-any-return]
    table = cls.labels.astype(object)
    for j in range(len(cls.examples)):
        labels = dict.fromkeys(table[cls.codes[:, j] != UNKNOWN, j])
        states = list(dict.fromkeys(state for label in labels for state in states_of(label)))
        plain = all(map(_is_plain, states)) and not _written_twice(states)
        if j in cls.overlaps:
            written = dict(zip(states, states if plain else range(len(states)), strict=True))
            table[:, j] = np.fromiter((_cell(label, written) for label in table[:, j]), object, len(table))
        elif not plain:
            table[:, j] = cls.codes[:, j].tolist()
    table[cls.codes == UNKNOWN] = None
    return table.tolist()  # type: ignore[no-any-return]


def _cell(label: Any, written: Mapping[Any, Any]) -> Any:
    return [written[state] for state in label.states] if isinstance(label, Either) else written.get(label)


def _is_plain(label: Any) -> bool:
    return type(label) in (str, int, bool) or (type(label) is float and math.isfinite(label))


def _written_twice(labels: Collection[Any]) -> str | None:
    """A label that stands both as a string and as a number or truth value, such as "1" beside 1."""
    strings = {label.casefold() for label in labels if isinstance(label, str)}
    others = (str(label) for label in labels if label is not None and not isinstance(label, str))
    return next((label for label in others if label.casefold() in strings), None)


def _preference(instance: Instance) -> Any:
    learner = instance.preference
    if NAMED.get(learner.name) is learner or _is_own(instance):
        return learner.name
    if not learner.ranked:
        raise InputError("a file cannot hold a Learner that is code; give the preference as a function or a matrix")
    cls = instance.cls.listed()
    if learner.is_global:
        return learner.ranks(cls, 0)[cls.positions].tolist()
    check_file_cells(len(cls.names) ** 2)
    return [learner.ranks(cls, current)[cls.positions].tolist() for current in cls.positions.tolist()]


def _is_own(instance: Instance) -> bool:
    """Whether the learner is the one that the class's family brings, so that its name says all."""
    learner, name = instance.preference, instance.cls.family
    return name is not None and learner.built_in and learner.name == family(name).preference.name != "local"


def _name(value: Any, place: str) -> str:
    if type(value) not in (str, int):
        raise InputError(f"{place} has {value!r} where a name should be")
    return str(value)


def _table(data: Mapping[str, Any], missing: Missing | None) -> HypothesisClass:
    examples, hypotheses = data.get("examples"), data.get("hypotheses")
    if not isinstance(examples, list):
        raise InputError('"examples" must be a list of names')
    if not isinstance(hypotheses, Mapping) or not hypotheses:
        raise InputError('"hypotheses" must be an object with a list of labels for each name')
    names = [_name(example, '"examples"') for example in examples]
    rows = {}
    for hypothesis, row in paced(hypotheses.items()):
        if not isinstance(row, list) or len(row) != len(names):
            raise InputError(f"hypothesis {hypothesis!r} needs a list of {len(names)} labels, one for each example")
        if not set(map(type, row)) <= {int, str, bool}:
            row = [_label(cell, hypothesis, example, missing) for cell, example in zip(row, names, strict=True)]
        rows[hypothesis] = row
    for example, column in paced(zip(names, zip(*rows.values(), strict=True), strict=True)):
        if label := _written_twice({state for cell in set(column) for state in states_of(cell)}):
            raise InputError(f"example {example!r} has the label {label} both with quotes and without")
    return HypothesisClass(rows, examples=names, missing=missing, groups=_groups(data.get("groups"), rows))


def _group_names(groups: Collection[Name]) -> dict[Name, Name]:
    """A text for each group. If two would be refused as slips of one name, all are numbered."""
    distinct = list(dict.fromkeys(groups))
    names = texts(tell_apart(texts(distinct)))
    if spelt_alike(names):
        names = [f"{name} [{number}]" for number, name in enumerate(names, 1)]
    return dict(zip(distinct, names, strict=True))


def _groups(given: Any, names: Collection[str]) -> Any:
    """A group for each hypothesis, by name or in order."""
    if given is None:
        return None
    if not isinstance(given, list | Mapping):
        raise InputError('"groups" is an object or a list with a group for each hypothesis')
    groups = [_name(group, '"groups"') for group in (given.values() if isinstance(given, Mapping) else given)]
    if pair := spelt_alike(dict.fromkeys(groups)):
        raise InputError(f'"groups" has {pair[0]!r} beside {pair[1]!r}: spell them alike')
    for name in given.keys() - names if isinstance(given, Mapping) else ():
        raise unknown_name("hypothesis", name, names)
    return dict(zip(given, groups, strict=True)) if isinstance(given, Mapping) else groups


def _label(cell: Any, hypothesis: str, example: str, missing: Missing | None) -> Any:
    place = f"the label of {hypothesis!r} on {example!r}"
    if isinstance(cell, list) and cell and all(isinstance(state, str | int | Decimal | float) for state in cell):
        return Either(*(_label(state, hypothesis, example, None) for state in cell))
    if isinstance(cell, list | Mapping):
        raise InputError(f"{place} is not a number, a string, true, false or a list of these")
    if missing is None and (cell is None or cell != cell):
        raise InputError(f"{place} is missing: --missing value makes that a label, --missing unknown leaves it open")
    if isinstance(cell, Decimal) and Decimal(repr(float(cell))) == cell:
        return float(cell)
    return cell


def _check_numbers(values: Any) -> None:
    """Strings would be ranked as text, "10" before "9"."""
    for value in values.values() if isinstance(values, Mapping) else values:
        if isinstance(value, list):
            _check_numbers(value)
        elif value is not None and not isinstance(value, int | float | Decimal | Fraction | np.number):
            raise InputError(f"the preference has {value!r} where a number should be")
