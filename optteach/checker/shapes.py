"""The type of every field of a certificate. The rules read nothing that has not passed `conform`.

A shape is a JSON type; `[shape]` or `{str: shape}` for a list or an object of such; an object of fields, in which `?`
marks one that may be absent; a tuple of shapes of different JSON types; a `Fixed` list; or a function that picks one.
"""

from decimal import Decimal
from types import FunctionType, NoneType
from typing import Any

from optteach.checker.reading import Rejected, at, need


class Fixed(list[Any]):
    """A list with one shape for each place."""


NAMES, NUMBER, VALUE, STEPS = [str], (int, Decimal), (int, str, NoneType), [list]  # each step's rule reads its parts
LABEL = (str, bool, *NUMBER)
INSTANCE = (
    str,
    {
        **dict.fromkeys(("format?", "description?", "family?", "missing?", "assumes?", "target?"), str),
        **dict.fromkeys(("examples?", "groups?", "accept?"), NAMES),
        **dict.fromkeys(("start?", "allowed?"), (str, NAMES)),
        "hypotheses?": {str: [(*LABEL, NoneType, [LABEL])]},
        "preference?": (str, [(*NUMBER, NoneType, [NUMBER])]),
        "costs?": [(int, str)],
        "hide_start?": bool,
        "rivals_after?": [NAMES],
    },
)

ROUTE = {"rivals": [(str, NoneType)], "steps": STEPS}
SET_BOUND = ROUTE | {"shields?": {str: ROUTE}, "size?": int}
NODE = {"holds": NAMES, "rounds": int, "shown?": NAMES, "unshown?": NAMES}
STATE = {"holds": str, "shown": (NAMES, NoneType), "value": VALUE, "show?": str, "trap?": int}
TEACHERS: dict[str, dict[str, Any]] = {
    "set": {"examples": NAMES},
    "sequence": {"examples": NAMES},
    "sequences": {"examples": {str: NAMES}},
    "policy": {"starts": {str: int}, "nodes": [NODE | {"show": str, "next?": {str: int}}]},
    "moves": {"states": [STATE]},
    "equations": {"states": [STATE]},
}
GAME_BOUND = {
    "by?": str,
    "target?": str,
    "starts?": NAMES,
    "rivals?": ROUTE["rivals"],
    "steps?": STEPS,
    "shields?": {str: ROUTE},
    "nodes?": [NODE | {"next?": [int], "unhit?": [int]}],
    "landmarks?": [{"examples": NAMES, "refuge": NAMES}],
    "survivors?": [{"holds": NAMES, "shown": NAMES, "value": VALUE}],
    "states?": [STATE],
    "covers?": [{"rivals": NAMES, "steps": STEPS}],
}


def teacher_shape(proof: Any) -> Any:
    return TEACHERS[proof["by"]] | {"by": str}


def _gap_shape(claim: Any) -> Any:
    part = {"non-adaptive?": teacher_shape, "adaptive": GAME_BOUND}
    widest = {"target": str, "start?": str, "adaptive": teacher_shape, "non-adaptive": GAME_BOUND}
    return GAME | {"upper?": {str: part if claim["hide_start"] else {str: part}}, "lower?": widest}


SETS = {"upper?": {str: NAMES}, "lower?": {str: SET_BOUND}}
GAME = {"target": (str, NoneType), "starts": (NAMES, NoneType), "hide_start": bool}
CLAUSES = [[int]]
CLAIMS: dict[str, Any] = {
    "teaching-set": SETS | {"target": str},
    **dict.fromkeys(("td", "td-min", "td-mean", "pbtd-given"), SETS),
    **dict.fromkeys(("rtd", "pbtd"), {"upper?": [Fixed([str, NAMES])], "lower?": {str: SET_BOUND}}),  # noqa: RUF024
    **dict.fromkeys(
        ("adaptive", "non-adaptive", "expected"), GAME | {"upper?": {str: teacher_shape}, "lower?": GAME_BOUND}
    ),
    "gap": _gap_shape,
    "panel": {
        "target": (str, NoneType),
        "times": int,
        "require": NAMES,
        "upper?": NAMES,
        "lower?": {"pairs": [Fixed([str, str])], "steps": STEPS},
    },
    "vcd": {"lower?": NAMES},
    "queries": {"upper?": [{"ask": str, "next": [(int, NoneType)]}]},
    "nctd": {
        "upper?": {str: NAMES},
        "lower?": {"by": str, "core": NAMES, "cells?": [Fixed([str, NAMES, int])], "clauses?": CLAUSES},
    },
    "pbtd-local": {"starts": (NAMES, NoneType), "upper?": [[int]], "lower?": {"by": str, "clauses?": CLAUSES}},
}


def claim_shape(claim: Any) -> Any:
    need(claim["about"] in CLAIMS, "the checker has no rules for what it is about")
    own = CLAIMS[claim["about"]]
    return {"about": str, "value": VALUE, "bound?": str, "instance?": INSTANCE} | (own(claim) if callable(own) else own)


def conform(value: Any, shape: Any) -> None:
    """Reject a value that has not exactly this shape. In particular, true is no number, and a string is no list."""
    if isinstance(shape, FunctionType):
        shape = shape(value)
    options = shape if isinstance(shape, tuple) else (shape,)
    shape = next((option for option in options if _json_type(option) is type(value)), None)
    if shape is None:
        raise Rejected(f"{value!r:.40} has the wrong type")
    if isinstance(shape, Fixed):
        for item, own in zip(value, shape, strict=True):
            conform(item, own)
    elif isinstance(shape, list):
        scalars = shape[0] if isinstance(shape[0], tuple) else shape
        for item in () if all(kind in scalars for kind in set(map(type, value))) else value:
            conform(item, shape[0])
    elif isinstance(shape, dict):
        for key in shape:
            need(key is str or key.endswith("?") or key in value, f"{key!r} is missing")
        for key, item in value.items():
            own = shape.get(str) or ("?" not in key and (shape.get(key) or shape.get(f"{key}?")))
            need(own, f"it has the key {key!r:.40}, which the checker does not know")
            if own is not type(item):
                with at(f"{key!r:.40}"):
                    conform(item, own)


def _json_type(shape: Any) -> type:
    return shape if isinstance(shape, type) else list if isinstance(shape, list) else dict
