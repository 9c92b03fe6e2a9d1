"""Weka's ARFF and Burmeister's formal contexts as grids. Both list their attributes before their rows."""

import re
from typing import Any

from optteach.formats.cells import meanings
from optteach.formats.grid import Grid
from optteach.formats.text import check_file_cells, damaged
from optteach.model.budget import paced
from optteach.model.errors import InputError

_ATTRIBUTE = re.compile(r"""(?i)(@attribute\s++(?:'[^']*+'|"[^"]*+"|[^\s{]++))\s*+(.*)""")


def read_arff(text: str) -> Grid:
    """The header is the attributes' names. The values that a nominal attribute declares are single labels."""
    import arff

    lines = [_plain_line(line) for line in paced(text.splitlines())]
    check_file_cells(
        sum(line[:10].lower() == "@attribute" for line in lines) * sum(line[:1] not in "@%" for line in lines)
    )
    with damaged("an ARFF file"):
        content = arff.load(paced(lines))
    columns, declared = [], {}
    for j, (name, kind) in enumerate(paced(content["attributes"])):
        columns.append([name, *("?" if row[j] is None else str(row[j]).strip() for row in content["data"])])
        if isinstance(kind, list):
            declared[j + 1] = _declared([value.strip() for value in kind if value is not None])
    numbers = range(len(content["data"]) + 1)
    return Grid(columns, numbers, range(1, len(columns) + 1), "data row", declared=declared, source="ARFF")


def _plain_line(line: str) -> str:
    """The library wants spaces in a declaration, knows no dates, and would cut 1.5 to 1 where Weka does not."""
    line = line.strip()
    if declaration := _ATTRIBUTE.match(line):
        kind = re.sub(r"(?i)^date\b.*", "string", re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", declaration[2]))
        line = f"{declaration[1]} {kind}"
    return line.replace("\t", " ")


def _declared(values: list[str]) -> dict[str, Any]:
    """Values keep their usual meanings, such as yes and no, unless that would make two of them one."""
    labels = meanings(values)
    return labels if len(set(labels.values())) == len(labels) else {value: value for value in values}


def read_cxt(text: str) -> Grid:
    """`B`, perhaps a title, the two counts, the objects' and the attributes' names, and rows of `X` and `.`."""
    lines = [(number, line.strip()) for number, line in enumerate(paced(text.splitlines()), 1) if line.strip()]
    words = [word for _, word in lines[:4]]
    # A title is told from a count by the number of lines that follow.
    for start in (1, 2):
        if words[:1] == ["B"] and re.fullmatch("[0-9]{1,9} [0-9]{1,9}", " ".join(words[start : start + 2])):
            height, width = map(int, words[start : start + 2])
            if height and width and len(body := lines[start + 2 :]) == 2 * height + width:
                break
    else:
        raise InputError(
            "a context has a line B, the numbers of objects and of attributes, a line for the name of each, and a row "
            "for each object; here the numbers are absent or do not fit the lines that follow"
        )
    check_file_cells(height * width)
    names, rows = [name for _, name in body[: height + width]], body[height + width :]
    for number, row in rows:
        if len(row) != width or row.strip("Xx.?"):
            raise InputError(f"line {number} must have an X or a full stop for each of {width} attributes")
    cells = paced(zip(*(row for _, row in rows), strict=True))
    columns = [
        ["name", *names[:height]],
        *([name, *column] for name, column in zip(names[height:], cells, strict=True)),
    ]
    declared = dict.fromkeys(range(1, width + 1), {"X": 1, "x": 1, ".": 0})  # noqa: RUF024 (it is only read)
    numbers = [lines[0][0], *(number for number, _ in rows)]
    return Grid(columns, numbers, range(width + 1), "line", "attribute", declared=declared, source="a formal context")
