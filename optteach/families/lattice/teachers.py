"""Two teachers that walk the Lattice learner to the target, one step at a time.

The learner stays where it is until that node is shown. So a teacher first *blocks* every wrong node that the learner
likes as well as a right one, and then shows the node that the learner holds. A right node is nearer to the target, so
the walk ends. The adaptive teacher can take any of them, and blocks only what leads away. A sequence must know where
the learner is, so it blocks all but one. From the family's start that is 3(N − 3) examples against 4(N − 3).
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from optteach.families.lattice.space import Lattice, as_lattice
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.teachers import Memoryless, NonAdaptive


@Memoryless
def lattice_adaptive(instance: Instance, current: Name, shown: tuple[Name, ...]) -> Name:
    """Every example is new, so a learner that keeps to consistent nodes is taught, whatever it prefers."""
    grid = as_lattice(instance.cls)
    here, left = grid.index(current), np.ones(grid.size, np.bool_)
    left[[here, *map(grid.index, shown)]] = False
    blocks = _blocks(grid, here, left, _nearer(grid, here, instance.require_target()))
    return grid.examples[blocks[0] if blocks else here]


@NonAdaptive
def lattice_sequence(instance: Instance, start: Name) -> list[Name]:
    """Leaves the learner one favourite in each round."""
    grid = as_lattice(instance.cls)
    return [grid.examples[node] for node in _walk(grid, grid.index(start), instance.require_target())]


def _walk(grid: Lattice, here: int, target: Name) -> Iterator[int]:
    left = np.ones(grid.size, np.bool_)
    while here != grid.index(target):
        left[here] = False
        nearer = np.flatnonzero(left & _nearer(grid, here, target))
        step = int(nearer[grid.ranks(here)[nearer].argmin()])
        blocks = _blocks(grid, here, left, np.arange(grid.size) == step)
        left[blocks] = False
        yield from (*blocks, here)
        here = step


def _nearer(grid: Lattice, here: int, target: Name) -> NDArray[np.bool_]:
    distances = grid.distances(grid.index(target))
    return distances < distances[here]  # type: ignore[no-any-return]


def _blocks(grid: Lattice, here: int, left: NDArray[np.bool_], right: NDArray[np.bool_]) -> list[int]:
    """The wrong nodes that are left, and that the learner likes as well as the best right one."""
    ranks = grid.ranks(here)
    return np.flatnonzero(left & ~right & (ranks <= ranks[left & right].min())).tolist()
