"""A file of costs: names beside costs, names above costs, or just the costs in the examples' order."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from optteach.formats.cells import number
from optteach.formats.grid import Grid
from optteach.model.errors import InputError
from optteach.model.instance import exact_cost
from optteach.model.names import Name, tell_apart


def read_costs(grid: Grid, examples: Sequence[Name]) -> dict[Name, Fraction] | list[Fraction]:
    """The costs in a table, by name if it has names."""
    known = set(map(str, examples))
    down, across = (len(known.intersection(cells)) for cells in (grid.columns[0], [c[0] for c in grid.columns]))
    height, width = len(grid.row_numbers), len(grid.columns)
    named_pair = width == 2 and down and (len(known) == 1 or number(grid.columns[0][0]) is None)
    if (height == 1 and not named_pair) or (height == 2 and (width > 2 or across > down)):
        grid = grid.transposed()
    names, cells = _columns(grid, known)
    first = int(names[0] not in known and not any(map(str.isdigit, cells[0][:1] + cells[0][-1:])))  # a header
    if len(grid.columns) > 1 and names[0] not in known and len(cells) > len(examples) and number(cells[0]) is None:
        first = 1
    costs = [exact_cost(_cost(cells[i]), f"the cost on {grid.row(i)}") for i in range(first, len(cells))]
    return costs if len(grid.columns) == 1 else dict(zip(tell_apart(names[first:]), costs, strict=True))


def _columns(grid: Grid, known: set[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The names and the costs. Names stand first, unless only another column has any that cannot be costs."""
    words = {name for name in known if number(name) is None}
    names = grid.columns[0]
    if known.isdisjoint(names):
        names = next((column for column in grid.columns if not words.isdisjoint(column)), names)
    others = [column for column in grid.columns if column is not names] or [names]
    costs = others if len(others) == 1 else [column for column in others if column[0].casefold() in ("cost", "costs")]
    if len(costs) != 1:
        raise InputError(f"{grid.row(0)} has {len(grid.columns)} cells; head the column of costs with 'cost'")
    return names, costs[0]


def by_example(costs: Any, examples: Sequence[Name]) -> Any:
    """Costs whose keys are text, under the examples' own names."""
    if costs is None:
        raise InputError("the file has no costs in it")
    if not isinstance(costs, Mapping):
        return costs
    names = {str(example): example for example in examples}
    for key in costs:
        if key not in names and key.removesuffix(" (2)") in names:
            raise InputError(f"example {key.removesuffix(' (2)')!r} has two costs")
    return {names.get(key, key): cost for key, cost in costs.items()}


def _cost(cell: str) -> str:
    """A cost with a decimal comma is rewritten; a fraction or a fault is left to `exact_cost`."""
    return cell if number(cell) is None else cell.replace(",", ".")
