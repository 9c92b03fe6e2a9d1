"""Lattice as a family: its instance, its shape and its teachers."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from optteach.families.family import Box, Family
from optteach.families.lattice.space import Lattice, LatticeLearner
from optteach.families.lattice.teachers import lattice_adaptive, lattice_sequence
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.teachers import Teacher


def lattice(side: int) -> Instance:
    """The instance that leads from `1,1` to the node that lies as near to the opposite corner."""
    cls = Lattice(side)
    return Instance(cls, LatticeLearner(), "1,1", f"{side - 2},{side - 2}", name=cls.family, allowed="negative")


class LatticeFamily(Family[Lattice]):
    teachers: ClassVar[Mapping[str, Teacher]] = {
        "lattice-non-adaptive": lattice_sequence,
        "lattice-adaptive": lattice_adaptive,
    }
    teachers_show = "negative"

    def shape(self, cls: Lattice) -> tuple[int, int]:
        return cls.side, cls.side

    def boxes(self, cls: Lattice, hypothesis: Name) -> Sequence[Box]:
        i, j = divmod(cls.index(hypothesis), cls.side)
        return [(i, j, i, j)]


FAMILY = LatticeFamily(lattice, "6", 64)
