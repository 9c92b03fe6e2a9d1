"""Files as bytes, text and JSON, within the limits on size and nesting."""

import json
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np

from optteach.model.budget import Stopped
from optteach.model.errors import InputError
from optteach.model.names import tell_apart

PathLike: TypeAlias = str | os.PathLike[str]

STDIN = "-"
MAX_BYTES = 128_000_000
MAX_FILE_CELLS = 20_000_000
MAX_ROWS = 2_000_000
MAX_NESTING = 64


def check_file_cells(cells: int) -> None:
    """Refuse a file with too many cells, before they are built."""
    if cells > MAX_FILE_CELLS:
        raise InputError(f"the file is past the limit of {MAX_FILE_CELLS:,} cells")


def check_rows(rows: int) -> None:
    """Refuse a file with too many rows."""
    if rows > MAX_ROWS:
        raise InputError(f"the file is past the limit of {MAX_ROWS:,} rows")


def check_words(text: str) -> None:
    """Refuse a text with too many words, without splitting it."""
    if len(text) > 2 * MAX_FILE_CELLS:
        inside = np.frombuffer(text.encode(errors="replace"), np.uint8) > ord(" ")
        check_file_cells(int(np.count_nonzero(inside[:-1] > inside[1:])))


def read_bytes(path: PathLike) -> bytes:
    """The contents of a file, a pipe or standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"the file is past the limit of {MAX_BYTES // 10**6} MB")
    return data


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """The text of a file, which is UTF-8 unless an encoding is named, without its byte-order mark."""
    data, encoding = read_bytes(path), encoding or "UTF-8"
    advice = "name its encoding with --encoding, such as cp1252 or utf-16"
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding} is not a text encoding") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"line {line} is not {encoding} text; {advice}") from None
    if "\0" in text:
        raise InputError(f"the file has zero bytes in it, so is not {encoding} text; {advice}")
    check_rows(max(text.count("\n"), text.count("\r")))
    return text.removeprefix("\ufeff")


@contextmanager
def damaged(kind: str) -> Iterator[None]:
    """The libraries raise errors of many kinds on a damaged file, and warn of features that do not matter here."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError, Stopped):
        raise
    except Exception as error:
        raise InputError(f"this is not {kind}: {' '.join(str(error).split())[:200]}") from None


def parse_json(text: str) -> Any:
    """JSON with exact decimals. A key that stands twice is kept under both `key` and `key (2)`."""
    check_file_cells(text.count(","))
    try:
        _check_nesting(text)
        return json.loads(text, parse_float=Decimal, object_pairs_hook=_keep_repeats)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno} is not JSON: {error.msg}") from None
    except (ValueError, ArithmeticError):
        raise InputError("the file has a number with too many digits") from None


def _keep_repeats(pairs: list[tuple[str, Any]]) -> dict[Any, Any]:
    return dict(zip(tell_apart(key for key, _ in pairs), (value for _, value in pairs), strict=True))


def _check_nesting(text: str) -> None:
    check_rows(text.count("[") + text.count("{"))
    outside_strings = re.sub(r'"(?:[^"\\]++|\\.)*+"?', "", text).encode(errors="replace")
    others = bytes(set(range(256)) - set(b"[]{}"))
    steps = outside_strings.translate(bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff"), others)
    if np.frombuffer(steps[: 2 * MAX_ROWS], np.int8).cumsum(dtype=np.int32).max(initial=0) > MAX_NESTING:
        raise InputError(f"the JSON is nested past the limit of {MAX_NESTING} levels")
