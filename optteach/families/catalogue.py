"""Families by name: `warmuth`, `threshold:16`, `two-rec:1x18`, `random:100x20,density=0.3,seed=7`."""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from optteach.families import textbook
from optteach.families.family import Family
from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.instance import Instance, as_instance

MAX_RANDOM_ROWS = 1_000_000


_TABLES: Mapping[str, Family[Any]] = {
    "chen-cheng-tang": Family(textbook.chen_cheng_tang),
    "halfspaces": Family(textbook.halfspaces, "3", 5),
    "intervals": Family(textbook.intervals, "10", 500),
    "monomials": Family(textbook.monomials, "5", 10),
    "monotone-monomials": Family(textbook.monotone_monomials, "5", 13),
    "powerset": Family(textbook.powerset, "4", 20),
    "random": Family(textbook.random_class, "100x20", 50_000_000, ("density", "seed")),
    "rectangles": Family(textbook.rectangles, "4x6", 576),
    "singletons": Family(textbook.singletons, "8", 8192),
    "threshold": Family(textbook.threshold, "16", 8192),
    "warmuth": Family(textbook.warmuth),
}
_FOLDERS = {part.name.replace("_", "-"): part.name for part in iter_modules([str(Path(__file__).parent)]) if part.ispkg}
_PLAIN: Family[Any] = Family(HypothesisClass)


class _Catalogue(Mapping[str, Family[Any]]):
    """Imports a folder only when its family is asked for."""

    def __getitem__(self, name: str) -> Family[Any]:
        return import_module(f"optteach.families.{_FOLDERS[name]}").FAMILY if name in _FOLDERS else _TABLES[name]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted([*_TABLES, *_FOLDERS]))

    def __len__(self) -> int:
        return len(_TABLES) + len(_FOLDERS)


FAMILIES = _Catalogue()


def family_of(cls: HypothesisSpace) -> Family[Any]:
    """The family that a class names as its own, or else the behaviour of any table."""
    return FAMILIES.get((cls.family or "").partition(":")[0], _PLAIN)


def is_family(spec: str) -> bool:
    """Whether this begins with a family's name."""
    return spec.partition(":")[0] in FAMILIES


def family(spec: str) -> Instance:
    """The instance that a family's name stands for, with its own learner, start and target if it has any."""
    name, _, arguments = spec.partition(":")
    if name not in FAMILIES:
        raise unknown_name("family", name, FAMILIES)
    written, *settings = arguments.split(",")
    sizes = _sizes(name, written)
    if name == "random" and sizes[0] > MAX_RANDOM_ROWS:
        raise InputError(f"{spec} is past the limit of {MAX_RANDOM_ROWS:,} hypotheses")
    return as_instance(FAMILIES[name].build(*sizes, **dict(_setting(name, text) for text in settings)), name=spec)


def _sizes(name: str, written: str) -> list[int]:
    known = FAMILIES[name]
    if not known.example:
        if written:
            raise InputError(f"{name} takes no size")
        return []
    count = len(known.example.split("x"))
    parts = re.split("[xX×]", written)
    if len(parts) not in (1, count) or not all(re.fullmatch("0*[1-9][0-9]{0,99}", part) for part in parts):
        raise InputError(f"{name} needs a size from 1 up, as in {name}:{known.example}, not {written!r}")
    sizes = [int(part.lstrip("0")) for part in parts] * (count // len(parts))
    if count == 1 and sizes[0] > known.limit:
        raise InputError(f"{name}:{written} is past the limit of {name}:{known.limit}")
    if count == 2 and sizes[0] * sizes[1] > known.limit:
        raise InputError(f"{name}:{written} is past the limit of {known.limit:,} cells")
    return sizes


def _setting(name: str, text: str) -> tuple[str, Any]:
    key, _, value = text.partition("=")
    if not FAMILIES[name].settings:
        raise InputError(f"{name} takes nothing after a comma, such as {text!r}")
    if key not in FAMILIES[name].settings:
        raise unknown_name(f"setting of {name}", key, FAMILIES[name].settings)
    if key == "seed" and re.fullmatch("[0-9]{1,30}", value):
        return key, int(value)
    if key == "density" and re.fullmatch(r"0?\.[0-9]+|0|1(\.0+)?", value):
        return key, float(value)
    raise InputError(f"the {key} is {value!r}, not {'a whole number' if key == 'seed' else 'a number from 0 to 1'}")
