"""The problem of a target's teaching set as a file that other solvers read: LP, MPS or WCNF.

Example `j` is the variable `x{j+1}` (in WCNF, `j+1`), and there is a constraint for each rival. Each shield but the
target has a further variable, which bans the examples that rule it out and excuses the rivals that it shields from. A
shield that is liked better excuses more, so the best one that is switched on names a route that the set follows.

Comments at the top map the variables back to the names, as JSON strings in ASCII, so no name can end its comment or
upset a reader.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from optteach.cover.problem import Columns, Cover, positions, whole_weights
from optteach.cover.reductions import transposed
from optteach.formats.output import whole_file
from optteach.model.bits import members, pack
from optteach.model.errors import InputError
from optteach.model.instance import Allowed, Costs, Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.model.rivals import routes

COMMENT_WIDTH = 76
"""Fixed MPS has 80 characters in a line, so a longer comment goes on in the next, after a `+`."""
TERMS_IN_A_LINE = 8
MPS_DIGITS = 12


class Model(NamedTuple):
    """A cover whose first columns are examples."""

    cover: Cover
    examples: Sequence[Name]
    comments: Sequence[str]
    bans: Sequence[Columns] = ()
    """Sets of columns that may not all be chosen."""
    demands: Sequence[int] | None = None
    """How many columns each row needs; by default one."""

    def rows(self) -> Iterator[tuple[list[int], int]]:
        """Each row's columns, numbered from 1, and its demand."""
        for i, row in enumerate(self.cover.rows):
            yield (positions(row) + 1).tolist(), 1 if self.demands is None else self.demands[i]


def export(
    source: Any,
    path: str | os.PathLike[str],
    target: Name | None = None,
    *,
    preference: "Preference | None" = None,
    costs: Costs | None = None,
    allowed: Allowed | None = None,
    accept: Start | None = None,
) -> dict[str, Name]:
    """Write the problem of a target's teaching set, without reductions, for another solver.

    Parameters
    ----------
    source : table, class or Instance
    path : path
        Its suffix gives the format: `.lp`, `.mps` (fixed columns) or `.wcnf` (that of the MaxSAT Evaluation from 2022).
    target, preference, costs, allowed, accept : optional
        As for `teaching_set`.

    Returns
    -------
    dict
        The example of each variable that stands for one.

    Examples
    --------
    >>> import optteach as ot, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ot.export(["00", "01", "11"], f"{folder}/model.lp", target=0)
    {'x1': 0, 'x2': 1}
    """
    instance = as_instance(source, target=target, preference=preference, costs=costs, allowed=allowed, accept=accept)
    return write_model(path, _model(instance))


def write_model(path: str | os.PathLike[str], model: Model) -> dict[str, Name]:
    """Write a model in the format of the file's suffix. Returns the example of each variable that stands for one."""
    suffix, cover = Path(path).suffix.lower(), model.cover
    if suffix not in FORMATS:
        raise InputError(f"cannot export to {path}: the name must end in {', '.join(FORMATS)}")
    mark, prefix, largest, lines = FORMATS[suffix]
    if not model.examples:
        raise InputError("there is nothing to export: the class has no examples")
    if cover.total > largest:
        raise InputError(
            f"the costs are too large or too fine for {suffix} files: as whole numbers they must sum to at most "
            f"{largest:,}"
        )
    if cover.unit.denominator == 1 and 1 < cover.unit <= largest // max(cover.total, 1):
        cover = Cover(cover.rows, cover.column_count, tuple(w * int(cover.unit) for w in cover.each_weight()))
    names = {f"{prefix}{j + 1}": example for j, example in enumerate(model.examples)}
    comments = [
        *model.comments,
        f"cost = objective * {cover.unit}",
        *(f"{variable} = {json.dumps(str(example))}" for variable, example in names.items()),
    ]
    with whole_file(path) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
        for comment in comments:
            for start in range(0, len(comment), COMMENT_WIDTH):
                file.write(f"{mark} {'+' * bool(start)}{comment[start : start + COMMENT_WIDTH]}\n")
        file.writelines(f"{line}\n" for line in lines(model._replace(cover=cover)))
    return names


def _model(instance: Instance) -> Model:
    cls, (own, *shielded) = instance.cls.listed(), routes(instance)
    examples = len(cls.examples)
    flags = np.column_stack([cls.differences(own.shield), *(~route.rivals for route in shielded)])[own.rivals]
    weights, unit = whole_weights(instance.costs)
    if shielded:
        weights = (*(weights or (1,) * examples), *(0 for _ in shielded))
    bans: list[Columns] = [(j,) for j in range(examples) if not own.usable >> j & 1]
    bans += [(j, k) for k, route in enumerate(shielded, examples) for j in members(own.usable & ~route.usable)]
    comments = [f"target = {json.dumps(str(own.shield))}"]
    comments += [f"variable {k} = the shield {json.dumps(str(r.shield))}" for k, r in enumerate(shielded, examples + 1)]
    return Model(Cover(pack(flags), flags.shape[1], weights, unit), cls.examples, comments, bans)


def _sum(terms: Iterable[str]) -> str:
    rest = iter(terms)
    return "\n  + ".join(iter(lambda: " + ".join(islice(rest, TERMS_IN_A_LINE)), ""))


def _lp(model: Model) -> Iterator[str]:
    cover, bans = model.cover, model.bans
    yield "Minimize"
    yield " cost: " + _sum(f"{weight} x{j + 1}" for j, weight in enumerate(cover.each_weight()))
    yield "Subject To"
    for i, (row, demand) in enumerate(model.rows(), 1):
        yield f" r{i}: {_sum(f'x{j}' for j in row) or '0 x1'} >= {demand}"
    yield from (f" b{i + 1}: {_sum(f'x{j + 1}' for j in ban)} <= {len(ban) - 1}" for i, ban in enumerate(bans))
    if not len(cover.rows):
        yield " none: x1 >= 0"  # the format needs a constraint
    yield "Binary"
    yield from (f" x{j + 1}" for j in range(cover.column_count))
    yield "End"


def _mps(model: Model) -> Iterator[str]:
    """Fields stand in the fixed format's columns, which free-format readers accept too.

    A field holds 12 digits. So the billions of a longer weight go to a variable `y`, which a row `e` ties to its `x`.
    """

    def entry(column: str, row: str, value: object) -> str:
        return f"    {column:<9} {row:<9} {value}"

    cover, bans = model.cover, model.bans
    rivals, weights = range(1, len(cover.rows) + 1), dict(enumerate(cover.each_weight(), 1))
    billions = {j: weight // 10**9 for j, weight in weights.items() if weight >= 10**MPS_DIGITS}
    banned_by: dict[int, list[int]] = {}
    for i, ban in enumerate(bans, 1):
        for j in ban:
            banned_by.setdefault(j + 1, []).append(i)
    yield from ("NAME          teaching", "ROWS", " N  cost")
    yield from (f" G  r{i}" for i in rivals)
    yield from (f" L  b{i + 1}" for i in range(len(bans)))
    yield from (f" E  e{j}" for j in billions)
    yield from ("COLUMNS", "    MARKER    'MARKER'                 'INTORG'")
    for j, column in enumerate(transposed(cover.rows, cover.column_count), 1):
        yield entry(f"x{j}", "cost", weights[j] - billions.get(j, 0) * 10**9)
        yield from (entry(f"x{j}", f"r{i + 1}", 1) for i in positions(column).tolist())
        yield from (entry(f"x{j}", f"b{i}", 1) for i in banned_by.get(j, ()))
        if j in billions:
            yield from (entry(f"x{j}", f"e{j}", 1), entry(f"y{j}", "cost", f"{billions[j]}e9"))
            yield entry(f"y{j}", f"e{j}", -1)
    yield from ("    MARKER    'MARKER'                 'INTEND'", "RHS")
    yield from (entry("rhs", f"r{i}", demand) for i, (_, demand) in enumerate(model.rows(), 1))
    yield from (entry("rhs", f"b{i}", len(ban) - 1) for i, ban in enumerate(bans, 1))
    yield "BOUNDS"
    yield from (f" UP bounds    x{j:<8} 1" for j in weights)
    yield from (f" UP bounds    y{j:<8} 1" for j in billions)
    yield "ENDATA"


def _wcnf(model: Model) -> Iterator[str]:
    for row, demand in model.rows():
        if demand != 1:
            raise InputError("a .wcnf file cannot ask for several examples in one row: export to .lp or .mps")
        yield " ".join(map(str, ["h", *row, 0]))
    yield from (" ".join(map(str, ["h", *(-j - 1 for j in ban), 0])) for ban in model.bans)
    yield from (f"{weight} -{j + 1} 0" for j, weight in enumerate(model.cover.each_weight()) if weight)


FORMATS: Mapping[str, tuple[str, str, int, Callable[[Model], Iterator[str]]]] = {
    ".lp": ("\\", "x", 2**53, _lp),
    ".mps": ("*", "x", 2**53, _mps),
    ".wcnf": ("c", "", 2**63 - 2, _wcnf),
}
"""Each format's comment mark, its variables' prefix, the largest total weight that its readers hold, and its writer."""
