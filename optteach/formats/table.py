"""A grid of cells as a class: the rules find its header and its names, and refuse what allows two readings."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optteach.formats import headings, naming, refusals
from optteach.formats.columns import Column, Layout, columns_of, select
from optteach.formats.grid import Grid
from optteach.formats.options import TableOptions, listed
from optteach.formats.rules import decide
from optteach.model.budget import paced
from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import HypothesisClass
from optteach.model.names import Name

RULES = (*headings.RULES, *naming.RULES, *refusals.RULES)
"""All the rules, in the order in which they are tried and the manual shows them."""

log = logging.getLogger("optteach")


def read_table(grid: Grid, options: TableOptions) -> HypothesisClass:
    """The class in a grid."""
    if options.missing not in (None, "value", "unknown"):
        raise unknown_name("choice for missing cells", options.missing, ("value", "unknown"))
    bits = None if listed(options.keep) or grid.source else grid.split_bits()
    grid = bits or grid
    grid = grid.transposed() if options.transpose else grid
    header = headings.find_header(grid.columns, options, grid.row(0))
    columns = columns_of(grid, header, options)
    ignored = select(columns, options.ignore, "--ignore")
    table = _layout(grid, header, options, columns, ignored)
    decide(refusals.RULES, table)
    _check_threshold(table)
    names = table.names.cells if table.names else list(map(str, range(1, len(columns[0].cells) + 1)))
    examples, groups = [column.name for column in table.examples], table.group.cells if table.group else None
    cls = HypothesisClass(_matrix(table.examples), names, examples, missing="unknown", groups=groups)
    cls.reading = _reading(table, ignored) + "; a column for each digit" * bool(bits)
    cls.spellings = {j: spelt for j, column in enumerate(paced(table.examples)) if (spelt := column.spellings)}
    if table.names and len(table.names.counts) < len(names):
        rows: dict[Name, list[Name]] = {name: [] for name, count in table.names.counts.items() if count > 1}
        for name, renamed in zip(names, cls.names, strict=True):
            rows.get(name, []).append(renamed)
        cls.namesakes = {name: tuple(renamed) for name, renamed in rows.items()}
    return cls


def _layout(grid: Grid, header: bool, options: TableOptions, columns: list[Column], ignored: set[Column]) -> Layout:
    """Give each column its part."""
    kept = select(columns, [name for name in listed(options.keep) if name != "all"], "--keep")
    for column in kept:
        column.is_kept = True
    names = None if options.names is None else select(columns, str(options.names), "--names").pop()
    group = None if options.group is None else select(columns, str(options.group), "--group").pop()
    used = [c for c in columns if c not in ignored and c is not group and (c.heading or any(c.counts))]
    table = Layout(grid, header, options, used, group)
    table.names = names or (decide(naming.RULES, table)[1] if used else None)
    if kept & {*ignored, table.names}:
        raise InputError("a column cannot be kept as an example, and also ignored or used for the names")
    table.examples = [column for column in used if column is not table.names]
    if not table.examples:
        raise InputError("no column is left to be an example")
    for column in columns if "all" in listed(options.keep) else ():
        column.is_kept = True
    return table


def _check_threshold(table: Layout) -> None:
    if (threshold := table.options.cut) is None:
        return
    numeric = [column for column in table.examples if column.is_cut]
    if not numeric:
        raise InputError("--threshold does not apply: no example is a column of numbers")
    flattened = [c for c in numeric if {"0", "1"} == c.counts.keys() and not 0 < threshold <= 1]
    if flattened:
        log.warning(f"--threshold {threshold} makes the 0 and 1 of {flattened[0]} alike; --keep spares a column.")


def _matrix(columns: Sequence[Column]) -> NDArray[Any]:
    small = all(type(label) is int and abs(label) < 128 for column in columns for label in column.labels.values())
    matrix = np.empty((len(columns[0].cells), len(columns)), np.int8 if small else object, order="F")
    for j, column in enumerate(paced(columns)):
        matrix[:, j] = np.fromiter(map(column.labels.__getitem__, column.cells), matrix.dtype, len(matrix))
    return matrix


def _reading(table: Layout, ignored: set[Column]) -> str:
    grid, names = table.grid, table.names
    headed = (
        f"headings from {grid.row(0)}" if table.header else f"no header, so examples go by {grid.column_word} number"
    )
    parts = [grid.source or headed]
    if names is None or names.number:  # column 0 is the format's own
        parts.append(f"names from {names}" if names else "no names, so hypotheses are numbered from 1")
    if table.group and "groups from" not in parts[0]:
        parts.append(f"groups from {table.group}")
    if grid.titles:
        parts.append(f"title above line {grid.titles[-1] + 1} skipped")
    if ignored:
        first = ", ".join(map(str, sorted(ignored, key=lambda column: column.number)[:5]))
        parts.append(f"without {first}" + f" and {len(ignored) - 5:,} more" * (len(ignored) > 5))
    if sets := sum(column.has_sets for column in table.examples):
        parts.append(f"several states in {sets:,} column{'s' * (sets > 1)}")
    counts = (
        column.counts[cell] for column in table.examples for cell, label in column.labels.items() if label is None
    )
    if unknown := sum(counts):
        parts.append(f"{unknown:,} cell{'s' * (unknown > 1)} unknown")
    return "; ".join(parts)
