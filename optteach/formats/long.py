"""A table with a line for each cell, as a grid with a row for each hypothesis."""

from dataclasses import replace

from optteach.formats.cells import UNLISTED, is_yes_or_no, number, same_name_twice
from optteach.formats.columns import Column, columns_of, select
from optteach.formats.grid import Grid
from optteach.formats.headings import find_header
from optteach.formats.options import TableOptions, listed
from optteach.formats.text import check_file_cells
from optteach.model.budget import paced
from optteach.model.errors import InputError

_VERDICTS = frozenset({"pass", "passed", "fail", "failed", "ok", "killed", "survived", "present", "absent", "+", "-"})


def widened(grid: Grid, options: TableOptions) -> tuple[Grid, TableOptions]:
    """The wide table, and the options for reading that. Its names are column 0, and its group, if any, the last."""
    if options.names is not None or options.transpose:
        raise InputError("--long names the rows and the columns itself, so it does not go with --names or --transpose")
    parts = listed(options.long) if len(listed(options.long)) > 1 else listed(options.long)[0].split(",")
    header = find_header(grid.columns, options, grid.row(0))
    columns = columns_of(grid, header, options)
    given = [select(columns, part, "--long").pop() for part in parts]
    if len(given) not in (2, 3) or len(set(given)) < len(given):
        raise InputError(f"--long takes two or three different columns, as ROW,COLUMN[,VALUE], not {','.join(parts)!r}")
    rows, examples, *valued = given
    group = None if options.group is None else select(columns, str(options.group), "--group").pop()
    unused = [column for column in columns if column not in (*given, group)]
    waived = {name for name in listed(options.ignore) if any(name == column.name for column in unused)}
    for column in (rows, examples):
        if "" in column.counts:
            raise InputError(f"{column.place('')} has no name")
        if pair := same_name_twice(column.counts):
            raise InputError(f"{column.place(pair[0])} has {pair[0]!r} beside {pair[1]!r}: spell them alike")
        odd = [name for name in column.counts if number(name) is None]
        if len(odd) == 1 == column.counts[odd[0]] and len(column.counts) > 2:
            raise InputError(f"{column.place(odd[0])} has {odd[0]!r}, the only text among its numbers: correct it")
    for column in () if valued else unused:
        if column.name not in waived and sum(map(_is_verdict, column.known)) > 1:
            raise InputError(
                f"{column} looks like the value of each cell: add it to --long as the third column, or pass --ignore "
                f"{column.name!r} to count every listed pair as yes"
            )
    check_file_cells(len(rows.counts) * len(examples.counts))
    place = {name: i for i, name in enumerate(rows.counts, 1)}
    # Where lines have different values, one that is absent says nothing, even if its column has just one value.
    absent = "0" if not valued else UNLISTED if len(valued[0].known) > 1 else ""
    wide = {example: [example, *[absent] * len(place)] for example in paced(examples.counts)}
    values = valued[0].cells if valued else ["1"] * len(rows.cells)
    for i, (row, example, value) in enumerate(paced(zip(rows.cells, examples.cells, values, strict=True))):
        earlier = wide[example][place[row]]
        if earlier not in (absent, value):
            if not options.either:
                raise InputError(
                    f"{grid.row(i + header)} gives {row!r} {value!r} on {example!r}, and an earlier line {earlier!r}: "
                    "correct it, or pass --either to let it have both"
                )
            value = f"{earlier or '?'} or {value or '?'}"
        wide[example][place[row]] = value
    table = [["name", *place], *wide.values(), *([_groups(rows, group)] if group else [])]
    source = f"a line for each cell; rows from {rows}, examples from {examples}"
    source += f", labels from {valued[0]}" if valued else "; a pair that is not listed is no"
    source += f"; groups from {group}" if group else ""
    ignore = [name for name in listed(options.ignore) if name not in waived]
    last = f"#{len(table) - 1}" if group else None
    options = replace(options, long=(), header=True, names="#0", group=last, ignore=ignore)
    return Grid(table, list(map(repr, table[0])), range(len(table)), "row", "example", source=source), options


def _is_verdict(cell: str) -> bool:
    return is_yes_or_no(cell) or cell.casefold() in _VERDICTS


def _groups(rows: Column, group: Column) -> list[str]:
    groups: dict[str, str] = {}
    for row, name in zip(rows.cells, group.cells, strict=True):
        if groups.setdefault(row, name) != name:
            raise InputError(f"{group} puts {row!r} in both {groups[row]!r} and {name!r}")
    return [group.name, *groups.values()]
