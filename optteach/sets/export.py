"""The cover problem of a target as a file that other solvers read: LP, MPS or WCNF.

Example `j` is the variable `x{j+1}` (in WCNF, `j+1`), and there is a constraint for each rival. Comments at the top map
the variables back to the names, as JSON strings in ASCII, so no name can end its comment or upset a reader.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from optteach.cover.problem import Cover, positions
from optteach.cover.reductions import transposed
from optteach.formats.output import whole_file
from optteach.model.errors import InputError
from optteach.model.instance import Costs, as_instance
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.sets.teaching import teaching_cover

COMMENT_WIDTH = 200
"""Some readers take no more than 255 characters in a line, so a longer comment goes on in the next, after a `+`."""
TERMS_IN_A_LINE = 8


def export(
    source: Any,
    path: str | os.PathLike[str],
    target: Name | None = None,
    *,
    preference: "Preference | None" = None,
    costs: Costs | None = None,
) -> dict[str, Name]:
    """Write the target's cover problem in the format of the file's suffix. Returns each variable's example."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"cannot export to {path}: the name must end in {', '.join(FORMATS)}")
    mark, prefix, largest, lines = FORMATS[suffix]
    instance = as_instance(source, target=target, preference=preference, costs=costs)
    with whole_file(path) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
        cover = teaching_cover(instance)
        if not cover.examples:
            raise InputError("there is nothing to export: the class has no examples")
        if cover.total > largest:
            raise InputError(
                f"the costs are too large or too fine for {suffix} files: as whole numbers they must sum to at most "
                f"{largest:,}"
            )
        if cover.unit.denominator == 1 and 1 < cover.unit <= largest // max(cover.total, 1):
            cover = Cover(cover.rows, cover.examples, tuple(w * int(cover.unit) for w in cover.each_weight()))
        names = {f"{prefix}{j + 1}": example for j, example in enumerate(instance.cls.examples)}
        comments = [
            f"target = {json.dumps(str(instance.require_target()))}",
            f"cost = objective * {cover.unit}",
            *(f"{variable} = {json.dumps(str(example))}" for variable, example in names.items()),
        ]
        for comment in comments:
            for start in range(0, len(comment), COMMENT_WIDTH):
                file.write(f"{mark} {'+' * bool(start)}{comment[start : start + COMMENT_WIDTH]}\n")
        file.writelines(f"{line}\n" for line in lines(cover))
    return names


def _sum(terms: Iterable[str]) -> str:
    rest = iter(terms)
    return "\n  + ".join(iter(lambda: " + ".join(islice(rest, TERMS_IN_A_LINE)), ""))


def _lp(cover: Cover) -> Iterator[str]:
    yield "Minimize"
    yield " cost: " + _sum(f"{weight} x{j + 1}" for j, weight in enumerate(cover.each_weight()))
    yield "Subject To"
    for i, row in enumerate(cover.rows):
        yield f" r{i + 1}: {_sum(f'x{j + 1}' for j in positions(row).tolist()) or '0 x1'} >= 1"
    if not len(cover.rows):
        yield " none: x1 >= 0"  # the format needs a constraint
    yield "Binary"
    yield from (f" x{j + 1}" for j in range(cover.examples))
    yield "End"


def _mps(cover: Cover) -> Iterator[str]:
    """Fields stand in the fixed format's columns, which free-format readers accept too."""
    rivals = range(1, len(cover.rows) + 1)
    yield from ("NAME          teaching", "ROWS", " N  cost")
    yield from (f" G  r{i}" for i in rivals)
    yield from ("COLUMNS", "    MARKER    'MARKER'                 'INTORG'")
    for j, (weight, column) in enumerate(zip(cover.each_weight(), transposed(cover.rows, cover.examples), strict=True)):
        yield f"    x{j + 1:<8} cost      {weight}"
        yield from (f"    x{j + 1:<8} r{i + 1:<8} 1" for i in positions(column).tolist())
    yield from ("    MARKER    'MARKER'                 'INTEND'", "RHS")
    yield from (f"    rhs       r{i:<8} 1" for i in rivals)
    yield "BOUNDS"
    yield from (f" UP bounds    x{j + 1:<8} 1" for j in range(cover.examples))
    yield "ENDATA"


def _wcnf(cover: Cover) -> Iterator[str]:
    """With a `p` line, which old and new MaxSAT solvers read. A clause that weighs `top` is hard."""
    paid = [(j + 1, weight) for j, weight in enumerate(cover.each_weight()) if weight]
    top = cover.total + 1
    yield f"p wcnf {cover.examples} {len(cover.rows) + len(paid)} {top}"
    yield from (" ".join(map(str, [top, *(positions(row) + 1).tolist(), 0])) for row in cover.rows)
    yield from (f"{weight} -{variable} 0" for variable, weight in paid)


FORMATS: Mapping[str, tuple[str, str, int, Callable[[Cover], Iterator[str]]]] = {
    ".lp": ("\\", "x", 2**53, _lp),
    ".mps": ("*", "x", 2**53, _mps),
    ".wcnf": ("c", "", 2**63 - 2, _wcnf),
}
"""Each format's comment mark, its variables' prefix, the largest total weight that its readers hold, and its writer."""
