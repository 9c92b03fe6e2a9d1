"""The result of a hunt."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from optteach.formats.instance_json import to_dict
from optteach.model.instance import Instance
from optteach.model.result import Number, exact


@dataclass(frozen=True, kw_only=True)
class Hunt:
    """How a hunt ended, or how far it has come."""

    status: Literal["found", "none", "bounded"]
    instance: Instance | None = None
    """The class found, with the hunt's learner."""
    values: Mapping[str, Number] = field(default_factory=dict)
    """Its measures, as far as the condition names them."""
    examples: int
    none_up_to: int
    """It is proved that no class with at most this many hypotheses meets the condition, cyclic or not."""
    examined: int = 0
    """How many classes the census ruled out. The empty class has no measures, and is not examined."""
    census: tuple[int, ...] = ()
    """How many classes there are with 0, 1, 2, ... hypotheses, for each size that was finished."""
    stopped: str | None = None
    engine: Literal["census", "sat"] = "census"
    smallest: bool = False
    """Whether it is proved that no class among those that the hunt `covers` has fewer hypotheses than the one found."""
    covers: str
    """The classes that the hunt ranges over, and so those that a "none" rules out."""
    settled_cubes: int = 0
    open_cubes: int = 0
    """How many parts of a hunt by SAT were ruled out, and how many are left."""

    def to_dict(self) -> dict[str, Any]:
        """The result as the command's JSON."""
        return {
            "status": self.status,
            "instance": self.instance and to_dict(self.instance),
            "values": {name: exact(value) for name, value in self.values.items()},
            "examples": self.examples,
            "none_up_to": self.none_up_to,
            "examined": self.examined,
            "census": list(self.census),
            "engine": self.engine,
            "smallest": self.smallest,
            "covers": self.covers,
            **({"cubes": {"settled": self.settled_cubes, "open": self.open_cubes}} if self.engine == "sat" else {}),
            **({"stopped": self.stopped} if self.stopped else {}),
        }


def coverage(examples: int, cyclic: bool, also_smaller: bool) -> str:
    """The classes on so many examples, in words. Constant or repeated examples change no measure."""
    if not cyclic:
        return f"all binary classes on {'up to ' * also_smaller}{examples} example{'s' * (examples > 1)}"
    smaller = ", or on a number that divides it," * also_smaller
    return f"the binary classes on {examples} examples{smaller} that rotating the examples leaves unchanged"
