"""Loading an instance from a family's name or a file of any format, and saving one."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from optteach.families.catalogue import FAMILIES, family, is_family
from optteach.formats import binary, costs, delimited, instance_json, set_cover
from optteach.formats.grid import Row
from optteach.formats.options import TableOptions
from optteach.formats.output import whole_file
from optteach.formats.table import read_table
from optteach.formats.text import STDIN, PathLike, parse_json, read_text
from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import Instance, as_instance

_LAYOUT = ("header", "transpose", "names", "ignore", "keep", "threshold", "missing")
FORMATS: Mapping[str, Collection[str]] = {
    "csv": ("encoding", "separator", *_LAYOUT),
    "xlsx": ("sheet", *_LAYOUT),
    "npy": _LAYOUT,
    "json": ("encoding", "missing"),
    **dict.fromkeys(set_cover.READERS, ("encoding",)),
}
"""Each format, with the options that apply to it."""
SUFFIXES = {".json": "json", ".xlsx": "xlsx", ".xlsm": "xlsx", ".npy": "npy", ".hgr": "pace"}
"""The format of a file with any other suffix is delimited text."""


def load(spec: PathLike, *, format: str | None = None, **options: Any) -> Instance:
    """The instance in a file, or the one that a family's name stands for.

    The options are those of the command: `encoding`, `separator`, `sheet`, `header`, `transpose`, `names`, `ignore`,
    `keep`, `threshold` and `missing`. A family's name wins over a file of the same name; write `./warmuth` for that.
    """
    known = vars(TableOptions())
    for key in options.keys() - known.keys():
        raise unknown_name("option for tables", key, known)
    given = {key: value for key, value in options.items() if value not in (None, known[key], [])}
    if isinstance(spec, str) and is_family(spec):
        _check_options([*given, *["format"] * bool(format)], (), f"the family {spec}")
        return family(spec)
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"this takes a path or a family's name, not a {type(spec).__name__}")
    name = os.fspath(spec)
    if name != STDIN and not os.path.exists(name):
        raise _not_found(name)
    format = format or format_of(name)
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    _check_options(given, FORMATS[format], f"the format {format}")
    with in_file(name):
        return _read(name, format, TableOptions(**given)).replace(name=name)


def with_costs(instance: Instance, path: PathLike, encoding: str | None = None) -> Instance:
    """The instance with the costs in a file: a small table, or a JSON list or object."""
    format = format_of(path)
    with in_file(path):
        if format == "json":
            given = parse_json(read_text(path, encoding))
        else:
            given = costs.read_costs(_rows(path, format, TableOptions(encoding=encoding)), instance.cls.examples)
        return instance.replace(costs=costs.by_example(given, instance.cls.examples))


def save(instance: Any, path: PathLike) -> None:
    """Write a class or an instance as instance JSON, whole or not at all."""
    if format_of(path) != "json":
        raise InputError(f"an instance is saved as JSON, so {path} must end in .json")
    with whole_file(path) as draft:
        draft.write_text(instance_json.to_text(as_instance(instance)), encoding="utf-8")


def format_of(path: PathLike) -> str:
    """The format that a file's suffix stands for."""
    return SUFFIXES.get(Path(path).suffix.lower(), "csv")


@contextmanager
def in_file(path: PathLike) -> Iterator[None]:
    """Put a file's name in front of what is refused inside the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read(path: str, format: str, options: TableOptions) -> Instance:
    if format == "json":
        return instance_json.from_dict(parse_json(read_text(path, options.encoding)), missing=options.missing)
    if format in set_cover.READERS:
        return set_cover.READERS[format](read_text(path, options.encoding))
    if format == "npy" and options.header is None:
        options = replace(options, header=False)
    return Instance(read_table(_rows(path, format, options), options))


def _rows(path: PathLike, format: str, options: TableOptions) -> list[Row]:
    if format == "xlsx":
        return binary.read_xlsx(path, options.sheet)
    if format == "npy":
        return binary.read_npy(path)
    if Path(path).suffix.lower() in (".xls", ".ods", ".numbers", ".parquet", ".npz", ".gz", ".zip"):
        raise InputError("this kind of file is not read: save the table as CSV or .xlsx")
    return delimited.read_rows(read_text(path, options.encoding), options.separator)


def _check_options(given: Collection[str], allowed: Collection[str], what: str) -> None:
    for key in given:
        if key not in allowed:
            raise InputError(f"--{key} does not apply to {what}")


def _not_found(name: str) -> InputError:
    folder, base = os.path.split(name)
    if not folder and ":" in base:
        return unknown_name("family", base.partition(":")[0], FAMILIES)
    try:
        beside = sorted(os.listdir(folder or "."))
    except (OSError, ValueError):
        return InputError(f"no file is named {name!r}, and its folder cannot be read")
    if folder or "." in base:
        return unknown_name("file", base, beside) if beside else InputError(f"no file is named {name!r}")
    return unknown_name("file or family", base, [*FAMILIES, *beside])
