"""Workbooks and numpy's files as rows of cells."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from optteach.formats.grid import Row
from optteach.formats.text import MAX_BYTES, PathLike, check_file_cells, check_rows, read_bytes
from optteach.model.errors import InputError, unknown_name


def read_npy(path: PathLike) -> list[Row]:
    """A matrix of numbers, booleans or strings. An array of objects is a pickle, which is never loaded."""
    with _damaged("a .npy file of numbers or strings"):
        array = np.lib.format.open_memmap(path, mode="r")
        if array.ndim != 2 or array.dtype.kind not in "biufUS":
            raise InputError(f"the array has shape {array.shape} and type {array.dtype}; a table is a matrix of labels")
        check_rows(len(array))
        check_file_cells(array.size)
        if array.nbytes > 2 * MAX_BYTES:
            raise InputError(f"the array is past the limit of {2 * MAX_BYTES // 10**6} MB")
        if array.dtype.kind in "biu":
            text = cache(str)
            return [Row(i, list(map(text, row.tolist()))) for i, row in enumerate(np.asarray(array), 1)]
        # numpy's own text keeps a float32 0.7 at 0.7, where a Python float would fall below a threshold of 0.7.
        return [Row(i, [cell.strip() for cell in row.astype(str).tolist()]) for i, row in enumerate(array, 1)]


def read_xlsx(path: PathLike, sheet: str | None = None) -> list[Row]:
    """The named sheet of a workbook, or the only one that has anything in it. A formula counts as its saved value."""
    import openpyxl

    data = read_bytes(path)
    with _damaged("an .xlsx workbook"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
                raise InputError(f"the workbook unpacks past the limit of {MAX_BYTES // 10**6} MB")
        chosen = _choose(openpyxl.load_workbook(io.BytesIO(data), read_only=True), sheet)
        rows, formulas = [], set()
        for line, cells in _cells(chosen):
            rows.append(Row(line, [_text(cell.value) for cell in cells]))
            formulas |= {(line, j) for j, cell in enumerate(cells) if cell.data_type == "f"}
        if formulas:
            saved = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[chosen.title]
            for line, cells in _cells(saved):
                for j, cell in enumerate(cells):
                    if (line, j) in formulas and cell.value is None and cell.data_type == "n":
                        raise InputError(
                            f"cell {cell.coordinate} is a formula with no saved value: open the workbook in a "
                            "spreadsheet and save it"
                        )
                    rows[line - 1].cells[j] = _text(cell.value)
    width = max((len(row.cells) for row in rows), default=0)
    check_file_cells(width * len(rows))
    return [Row(row.line, row.cells + [""] * (width - len(row.cells)) if row.cells else []) for row in rows]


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
    for line, cells in enumerate(sheet.iter_rows(), 1):
        check_rows(line)
        check_file_cells(total := total + len(cells))
        yield line, cells


def _text(value: Any) -> str:
    return "" if value is None else str(value).strip()


@contextmanager
def _damaged(kind: str) -> Iterator[None]:
    """The libraries raise errors of many kinds on a damaged file, and warn of features that do not matter here."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"this is not {kind}: {' '.join(str(error).split())[:200]}") from None
