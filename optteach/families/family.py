"""What a family may say about itself. Simulation, pictures and the list of teachers know a family through this alone.

A family that is more than a table is a folder in `families/`, whose package has a `FAMILY`. The catalogue finds it
there, and takes its name from the folder. Its classes set `family`, which leads from a class back to this record.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import ClassVar, Generic, TypeAlias, TypeVar

from optteach.model.game import Game
from optteach.model.hypotheses import HypothesisSpace
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.teachers import Teacher

C = TypeVar("C", bound=HypothesisSpace)
Box: TypeAlias = tuple[int, int, int, int]
"""The top, left, bottom and right of some cells: inclusive, from 0."""


@dataclass(frozen=True)
class Family(Generic[C]):
    """How a family is built and written. The methods are right for any listed class; a subclass may do better."""

    build: Callable[..., HypothesisSpace | Instance]
    example: str = ""
    """Sizes as they are written after the colon: none, one, or two joined by `x`."""
    limit: int = 0
    """The largest size, or the largest product of two."""
    settings: tuple[str, ...] = ()

    teachers: ClassVar[Mapping[str, Teacher]] = {}
    """Its own teachers. A `NonAdaptive` one is always told the start: for a hidden one, a teaching set stands in."""
    teachers_show: ClassVar[str | None] = None
    """The `allowed` that its teachers keep to. They are refused under any other restriction."""

    def for_simulation(self, instance: Instance) -> Instance:
        """The instance without a start and target that are only the family's showpiece, so that they are drawn."""
        return instance

    def draw_target(self, cls: C, rng: Random) -> Name:
        """A target for a simulated learner."""
        return rng.choice(cls.listed().hypotheses)

    def draw_start(self, cls: C, rng: Random) -> Name:
        """A start for a simulated learner."""
        return rng.choice(cls.listed().hypotheses)

    def draw_reply(self, cls: C, game: Game, current: Name, shown: int, rng: Random, noise: float) -> Name:
        """A uniformly drawn favourite or, with probability `noise`, member of the version space."""
        likes_all_alike = game.learner.is_global and game.learner.global_ranks is None
        if likes_all_alike or (noise and rng.random() < noise):
            return cls.sample(game.target, shown, rng)
        stays = game.learner.sticky and not game.errors(current) & shown
        return rng.choice((current,) if stays else game.favourites(current, shown))

    def shape(self, cls: C) -> tuple[int, int] | None:
        """The rows and columns, if the examples are the cells of a grid, row by row. Pictures then show that grid."""
        return None

    def boxes(self, cls: C, hypothesis: Name) -> Sequence[Box]:
        """What a picture outlines on the grid for a hypothesis."""
        return ()
