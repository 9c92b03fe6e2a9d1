"""numpy's files as rows of cells."""

from functools import cache

import numpy as np

from optteach.formats.grid import Row
from optteach.formats.text import MAX_BYTES, PathLike, check_file_cells, check_rows, damaged
from optteach.model.budget import paced
from optteach.model.errors import InputError


def read_npy(path: PathLike) -> list[Row]:
    """A matrix of numbers, booleans or strings. An array of objects is a pickle, which is never loaded."""
    with damaged("a .npy file of numbers or strings"):
        array = np.lib.format.open_memmap(path, mode="r")
        if array.ndim != 2 or array.dtype.kind not in "biufUS":
            raise InputError(f"the array has shape {array.shape} and type {array.dtype}; a table is a matrix of labels")
        check_rows(len(array))
        check_file_cells(array.size)
        if array.nbytes > 2 * MAX_BYTES:
            raise InputError(f"the array is past the limit of {2 * MAX_BYTES // 10**6} MB")
        if array.dtype.kind in "biu":
            text = cache(str)
            return [Row(i, list(map(text, row.tolist()))) for i, row in enumerate(paced(np.asarray(array)), 1)]
        # numpy's own text keeps a float32 0.7 at 0.7, where a Python float would fall below a threshold of 0.7.
        return [Row(i, [cell.strip() for cell in row.astype(str).tolist()]) for i, row in enumerate(paced(array), 1)]
