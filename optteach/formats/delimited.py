"""Delimited text as rows of cells, and the choice of its separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from optteach.formats.cells import is_value
from optteach.formats.grid import Row
from optteach.formats.text import check_file_cells, check_rows, check_words
from optteach.model.budget import paced
from optteach.model.errors import InputError

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
_MARKDOWN = re.compile(r"^(?:```\w*+|(?=[ :-]*+\|)(?=[ :|]*+---)[ :|-]++)(?=\r?$)", re.MULTILINE)
"""The fence round a pasted table, and the rule under its header."""


def read_rows(text: str, separator: str | None = None) -> list[Row]:
    """The rows of a text, each with the number of its first line."""
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's own first line
        text, separator = text[declared.end() :], separator or declared[1]
    if re.match(r"\s*\[\s*\[", text):  # a matrix as Python or numpy prints it
        check_rows(text.count("["))
        text = "\n".join(row.replace("\n", " ").replace("\r", "") for row in re.findall(r"\[([^][]*+)]", text))
    text = _MARKDOWN.sub("", text) if "---" in text or "```" in text else text
    separator = _choose(text) if separator is None else SEPARATORS.get(separator, separator.replace("\\t", "\t"))
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--separator is {separator!r}, not one character or one of {', '.join(SEPARATORS)}")
    if separator == " ":
        check_words(text)
    else:
        check_file_cells(text.count(separator) + text.count("\n"))
    return list(paced(_split(text, separator)))


def _split(text: str, separator: str) -> Iterator[Row]:
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # An open quote swallows the rows after it, which would be a smaller class without a word.
            if reader.line_num > line and any(separator in c.partition("\n")[2] for c in cells if separator != " "):
                raise csv.Error("a quote opens here, and takes in the next line")
            if cells and reader.line_num > line + 1 and cells[-1].endswith("\n"):
                raise csv.Error("a quote opens here, and is never closed")
            yield Row(line, list(map(str.strip, cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}") from None


def _choose(text: str) -> str:
    """The separator that gives most lines the same number of cells. Two that do so equally well are refused."""
    sample = text[: 1 << 18]
    samples = {name: _sample(sample, separator) for name, separator in SEPARATORS.items()}
    fits = {name: _fit(rows) for name, rows in samples.items()}
    spaced_lines, spaced_width = fits.pop("space")
    best, second = sorted(fits, key=lambda name: -fits[name][0])[:2]
    lines, width = fits[best]
    words = [word for row in samples["space"][-20:] for word in row[:1000]]
    spaced_values = 2 * sum(is_value(word) and not word.endswith(",") for word in words) >= len(words)
    if not lines or (spaced_lines > 2 * lines and (spaced_values or spaced_lines > 4 * lines)):
        return " " if spaced_lines else ","
    if best != "tab":
        cells = [cell for row in samples[best][-20:] for cell in row[:1000]]
        if fits[second][0] == lines and not all(is_value(cell) for cell in cells if SEPARATORS[second] in cell):
            raise _either(best, second)
        if spaced_lines >= lines and spaced_width > width and spaced_values and SEPARATORS[best] not in words:
            raise _either(best, "space")
    return SEPARATORS[best]


def _sample(text: str, separator: str) -> list[list[str]]:
    """The first rows that are not blank, as far as they can be read with this separator."""
    rows = []
    try:
        for row in islice((row for row in _split(text, separator) if any(row.cells)), 200):
            rows.append(row.cells)
    except InputError:
        pass
    return rows


def _fit(rows: list[list[str]]) -> tuple[int, int]:
    """How many rows have the commonest number of cells above one, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((lines, width) for width, lines in widths.items()), default=(0, 0))


def _either(one: str, other: str) -> InputError:
    return InputError(f"the cells could be separated in two ways: pass --separator {one} or --separator {other}")
