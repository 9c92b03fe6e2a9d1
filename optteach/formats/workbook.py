"""A sheet of a workbook as a grid of the cells that its reader sees."""

import io
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any
from xml.parsers import expat

from optteach.formats.cells import is_value
from optteach.formats.grid import Grid, Row, find_table
from optteach.formats.options import TableOptions
from optteach.formats.text import MAX_BYTES, PathLike, check_file_cells, check_rows, damaged, read_bytes
from optteach.model.budget import paced
from optteach.model.errors import InputError, unknown_name

_TRUE = ("1", "true")


class Markup:
    """What openpyxl's streaming reader leaves out, from the XML of a workbook and of one sheet."""

    def __init__(self, archive: zipfile.ZipFile, sheet: str) -> None:
        self.merged: list[str] = []
        self.hidden_rows: set[int] = set()
        self.hidden_columns: list[range] = []
        self.uncalculated, self._line = False, 0
        for part in (*(name for name in archive.namelist() if name.endswith("workbook.xml")), sheet):
            parser = expat.ParserCreate(namespace_separator="}")
            parser.StartElementHandler = self._note
            with archive.open(part) as file:
                for chunk in paced(iter(partial(file.read, 1 << 16), b"")):
                    parser.Parse(chunk)

    def _note(self, tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("}row"):
            self._line = int(attributes.get("r", self._line + 1))
            if attributes.get("hidden") in _TRUE:
                self.hidden_rows.add(self._line)
        elif tag.endswith("}col") and (attributes.get("hidden") in _TRUE or attributes.get("width") == "0"):
            self.hidden_columns.append(range(int(attributes["min"]), int(attributes["max"]) + 1))
        elif tag.endswith("}mergeCell"):
            self.merged.append(attributes["ref"])
        elif tag.endswith("}calcPr"):
            self.uncalculated = attributes.get("fullCalcOnLoad") in _TRUE or attributes.get("calcOnSave") == "0"


def read_xlsx(path: PathLike, options: TableOptions, header: bool | None) -> Grid:
    """The table in the named sheet, or in the only one that has anything in it. A formula counts as its saved value."""
    import openpyxl

    sheet, hidden = options.sheet, options.hidden
    if hidden not in (None, "read", "skip"):
        raise unknown_name("choice for hidden cells", hidden, ("read", "skip"))
    data = read_bytes(path)
    with damaged("an .xlsx workbook"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise InputError(f"the workbook unpacks past the limit of {MAX_BYTES // 10**6} MB")
        chosen = _choose(openpyxl.load_workbook(io.BytesIO(data), read_only=True), sheet)
        markup = Markup(archive, chosen._worksheet_path)
        rows, formulas = [], set()
        for line, cells in _cells(chosen):
            rows.append(Row(line, [_text(cell.value) for cell in cells]))
            formulas |= {(line, j) for j, cell in enumerate(cells) if cell.data_type == "f"}
        if formulas:
            saved = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[chosen.title]
            for line, cells in _cells(saved):
                for j, cell in enumerate(cells):
                    if (line, j) in formulas:
                        rows[line - 1].cells[j] = _saved_value(cell, markup.uncalculated)
        merged = [openpyxl.utils.range_boundaries(area) for area in markup.merged]
    width = max((len(row.cells) for row in rows), default=0)
    check_file_cells(width * len(rows))
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)) if row.cells else ())
    grid = find_table([row for row in rows if hidden != "skip" or row.line not in markup.hidden_rows], header)
    grid = _unmerged(grid, rows, merged, header is not False and not options.transpose) if merged else grid
    return grid if hidden == "read" else _visible(grid, markup, hidden)


def _saved_value(cell: Any, uncalculated: bool) -> str:
    """A program that cannot calculate saves no value, or saves 0 and asks the spreadsheet to calculate on opening."""
    if cell.data_type == "n" and (cell.value is None or (uncalculated and cell.value == 0)):
        raise InputError(
            f"cell {cell.coordinate} is a formula that was never calculated: open the workbook in a spreadsheet, "
            "recalculate it and save it"
        )
    return _text(cell.value)


def _unmerged(grid: Grid, rows: list[Row], merged: list[tuple[int, int, int, int]], may_have_header: bool) -> Grid:
    """Every cell of a merged area gets its text. That waits until the table is found, as titles are merged too."""
    columns, first, filled = list(map(list, grid.columns)), grid.column_numbers[0], 0
    for left, top, right, bottom in paced(merged):
        inside = range(bisect_left(grid.row_numbers, top), bisect_right(grid.row_numbers, bottom))
        text = "".join(rows[top - 1].cells[left - 1 : left]) if inside and top <= len(rows) else ""
        if not text:
            continue
        if may_have_header and inside[0] == 0 and not is_value(text):
            raise InputError(
                f"line {top} has {text!r} merged, as in a header of two lines: give each column one heading, "
                "or pass --no-header if the line is a hypothesis"
            )
        if left <= first < right and (inside[0] or len(rows[top - 1].filled) == 1) and not is_value(text):
            raise InputError(f"line {top} has {text!r} merged across the table: delete or unmerge it")
        for column in columns[max(0, left - first) : max(0, right + 1 - first)]:
            check_file_cells(filled := filled + len(inside))
            column[inside.start : inside.stop] = [text] * len(inside)
    return replace(grid, columns=columns)


def _visible(grid: Grid, markup: Markup, hidden: str | None) -> Grid:
    """The grid without its hidden columns. Hidden cells may be filtered out or just folded away, so we ask."""
    from openpyxl.utils import get_column_letter

    folded = [n for n in grid.column_numbers if any(n in numbers for numbers in markup.hidden_columns)]
    places = [f"line {line}" for line in grid.row_numbers if line in markup.hidden_rows]
    places += [f"column {get_column_letter(n)}" for n in folded if any(grid.columns[n - grid.column_numbers[0]])]
    if places and hidden is None:
        raise InputError(
            f"{places[0]} is hidden: pass --hidden read to use all that is hidden, or --hidden skip not to"
        )
    shown = {n: column for n, column in zip(grid.column_numbers, grid.columns, strict=True) if n not in folded}
    if not shown:
        raise InputError("every column of the table is hidden")
    return replace(grid, columns=list(shown.values()), column_numbers=list(shown))


def _choose(book: Any, name: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if name is not None:
        if name not in sheets:
            raise unknown_name("sheet", name, sheets)
        return sheets[name]
    used = [t for t, sheet in sheets.items() if any(c.value is not None for _, row in _cells(sheet) for c in row)]
    if len(used) > 1:
        raise InputError(f"the workbook has the sheets {', '.join(map(repr, used))}: choose one with --sheet")
    return sheets[used[0]] if used else book.worksheets[0]


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    total = 0
    for line, cells in enumerate(paced(sheet.iter_rows()), 1):
        check_rows(line)
        check_file_cells(total := total + len(cells))
        yield line, cells


def _text(value: Any) -> str:
    """A number has the 15 digits that a spreadsheet shows and compares, so that 0.1 + 0.2 is 0.3."""
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value).strip()
