"""Loading an instance from a family's name or a file of any format, and saving one."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from optteach.families.catalogue import FAMILIES, family, is_family
from optteach.formats import alignments, arrays, attributes, costs, delimited, instance_json, long, set_cover, workbook
from optteach.formats.grid import Grid, find_table
from optteach.formats.options import TableOptions
from optteach.formats.output import whole_file
from optteach.formats.table import read_table
from optteach.formats.text import STDIN, PathLike, parse_json, read_text
from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import Instance, as_instance

_CELLS = ("names", "group", "ignore", "keep", "threshold", "missing", "unknown", "either")
_LAYOUT = ("header", "transpose", "long", *_CELLS)
FORMATS: Mapping[str, Collection[str]] = {
    "csv": ("encoding", "separator", *_LAYOUT),
    "xlsx": ("sheet", "hidden", *_LAYOUT),
    "npy": _LAYOUT,
    "arff": ("encoding", *_CELLS),
    "nexus": ("encoding", "group", "ignore", "keep", "threshold", "missing", "unknown"),
    "fasta": ("encoding", "group", "ignore", "missing", "unknown"),
    "cxt": ("encoding", "group", "ignore", "missing"),
    "json": ("encoding", "missing"),
    **dict.fromkeys(set_cover.READERS, ("encoding",)),
}
"""Each format, with the options that apply to it."""
OPENINGS = {
    "nexus": r"#nexus\b",
    "arff": r"(%.*\s+)*+@relation\s",
    "fasta": r">.*\n[a-z?*-]{4,}\s*\n",
    "cxt": r"B\s*\n(.*\n)??\s*\d+\s*\n\d+\s*\n\s*\n",
    "pace": r"(c\b.*\s+)*+p [dh]s \d+ \d+",
    "json": r'\{\s*"\w+"\s*:',
}
"""How a file of each format begins. Read as a table, it would be refused for a wrong cause, or misread."""
SUFFIXES = {".json": "json", ".xlsx": "xlsx", ".xlsm": "xlsx", ".npy": "npy", ".hgr": "pace", ".gr": "pace"}
SUFFIXES |= {".arff": "arff", ".nex": "nexus", ".nexus": "nexus", ".cxt": "cxt"}
SUFFIXES |= dict.fromkeys((".fasta", ".fas", ".fa"), "fasta")
"""The format of a file with any other suffix is delimited text."""


def load(spec: PathLike, *, format: str | None = None, **options: Any) -> Instance:
    """The instance in a file, or the one that a family's name stands for.

    Parameters
    ----------
    spec : path or str
        A family's name wins over a file of the same name; write `./warmuth` for that file. `FILE.py:NAME:SIZES` runs
        that file, and gives one size of its subclass of `Rules`.
    format : str, optional
        By default the one that the suffix stands for.
    **options
        Those of the command: `encoding`, `separator`, `sheet`, `hidden`, `header`, `transpose`, `long`, `names`,
        `group`, `ignore`, `keep`, `threshold`, `missing`, `unknown` and `either`.
        One that can be repeated takes a list.

    Returns
    -------
    Instance
        For a table, `cls.reading` says how it was read. One that allows two readings raises `InputError`.

    Examples
    --------
    >>> import optteach as ot
    >>> ot.load("powerset:3").cls
    <HypothesisClass of 8 hypotheses on 3 examples>
    """
    known = {field.name: field.default for field in fields(TableOptions)}
    for key in options.keys() - known.keys():
        raise unknown_name("option for tables", key, known)
    # `is`, since the mark 0 and header=False equal False.
    given = {key: value for key, value in options.items() if value not in (None, (), []) and value is not known[key]}
    if isinstance(spec, str) and is_family(spec):
        _check_options([*given, *["format"] * bool(format)], (), f"the family {spec}")
        return family(spec)
    if (
        isinstance(spec, str) and ".py:" in spec
    ):  # the only way in which loading runs code: never from a file's contents
        from optteach.rules.source import is_rules, load_rules

        if is_rules(spec):
            _check_options([*given, *["format"] * bool(format)], (), f"the family {spec}")
            return load_rules(spec)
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
            given = costs.read_costs(_grid(path, format, TableOptions(encoding=encoding)), instance.cls.examples)
        return instance.replace(costs=costs.by_example(given, instance.cls.examples))


def save(instance: Any, path: PathLike) -> None:
    """Write a class or an instance as JSON that `load` reads, whole or not at all.

    Parameters
    ----------
    instance : table, class or Instance
        Names are written as strings, and a preference as its ranks. One that sees the version space is written as its
        favourites for the instance's target. A `Learner` of your own is refused.
    path : path
        It must end in `.json`.

    Examples
    --------
    >>> import optteach as ot, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ot.save(ot.Instance({"a": [0, 1], "b": [1, 1]}, target="b", allowed="positive"), f"{folder}/two.json")
    ...     ot.load(f"{folder}/two.json").allowed
    'positive'
    """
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
    if format in alignments.READERS:
        grid = alignments.READERS[format](read_text(path, options.encoding), options.missing == "value")
        keep = "all" if grid.declared else options.keep
        return Instance(read_table(grid, replace(options, header=True, names="#0", keep=keep)))
    if format == "arff":
        return Instance(
            read_table(attributes.read_arff(read_text(path, options.encoding)), replace(options, header=True))
        )
    if format == "cxt":
        grid = attributes.read_cxt(read_text(path, options.encoding))
        return Instance(read_table(grid, replace(options, header=True, names="#0", keep="all")))
    if format == "npy" and options.header is None:
        options = replace(options, header=False)
    grid = _grid(path, format, options)
    if options.long:
        grid, options = long.widened(grid, options)
    return Instance(read_table(grid, options))


def _grid(path: PathLike, format: str, options: TableOptions) -> Grid:
    header = None if options.transpose else options.header
    if format == "xlsx":
        return workbook.read_xlsx(path, options, header)
    if format == "npy":
        return find_table(arrays.read_npy(path), header)
    if Path(path).suffix.lower() in (".xls", ".ods", ".numbers", ".parquet", ".npz", ".gz", ".zip"):
        raise InputError("this kind of file is not read: save the table as CSV or .xlsx")
    if Path(path).suffix.lower() == ".py":
        raise InputError("a family written as rules is named as FILE.py:NAME:SIZES, as in shop.py:Shop:8")
    text = read_text(path, options.encoding)
    for other, opening in OPENINGS.items():
        if options.separator is None and re.match(opening, text[:100_000].lstrip(), re.IGNORECASE):
            raise InputError(f"this begins as a file of the format {other} does: pass --format {other}, or --separator")
    return find_table(delimited.read_rows(text, options.separator), header)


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
