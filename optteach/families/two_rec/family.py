"""2-Rec as a family: its gap instance, its draws, its shape and its teachers."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import ClassVar

from optteach.families.family import Box, Family
from optteach.families.two_rec.adaptive import two_rec_adaptive
from optteach.families.two_rec.geometry import Rectangle
from optteach.families.two_rec.learner import TwoRecLearner
from optteach.families.two_rec.sequence import two_rec_sequence
from optteach.families.two_rec.space import MAX_GRID_CELLS, TwoRec, as_grid
from optteach.model.game import Game
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.teachers import NonAdaptive, Teacher


def two_rec(rows: int, cols: int | None = None) -> Instance:
    """The gap instance: the target is the cell 0,0, and the start adds a rectangle over all rows from column 2 on.

    A grid with fewer than three columns has no such start.
    """
    cls = TwoRec(rows, rows if cols is None else cols)
    target = Rectangle(0, 0, 0, 0)
    start = cls.name([target, (0, 2, cls.rows - 1, cls.cols - 1)]) if cls.cols > 2 else None
    name = f"two-rec:{rows}" if cls.rows == cls.cols else cls.family
    return Instance(cls, TwoRecLearner(), start, str(target), name=name)


class TwoRecFamily(Family[TwoRec]):
    """As on the poster, a simulated learner starts in H² and is taught a target in H¹."""

    teachers: ClassVar[Mapping[str, Teacher]] = {
        "2r-non-adaptive": NonAdaptive(two_rec_sequence),
        "2r-adaptive": two_rec_adaptive,
    }

    def for_simulation(self, instance: Instance) -> Instance:
        grid = as_grid(instance.cls)
        own = two_rec(grid.rows, grid.cols)
        if instance.name in (own.name, grid.family) and (instance.starts, instance.target) == (own.starts, own.target):
            return instance.replace(start=None, target=None)
        return instance

    def draw_target(self, cls: TwoRec, rng: Random) -> Name:
        return cls.draw(rng, 1)

    def draw_start(self, cls: TwoRec, rng: Random) -> Name:
        return cls.draw(rng, 2 if max(cls.rows, cls.cols) > 2 else 1)

    def draw_reply(self, cls: TwoRec, game: Game, current: Name, shown: int, rng: Random, noise: float) -> Name:
        if (
            type(game.learner) is TwoRecLearner
            and len(cls.rectangles(current)) == 1
            and cls.needs_two(game.target, shown)
        ):
            return cls.sample(game.target, shown, rng)  # the whole version space ties, and can hold millions
        return super().draw_reply(cls, game, current, shown, rng, noise)

    def shape(self, cls: TwoRec) -> tuple[int, int]:
        return cls.rows, cls.cols

    def boxes(self, cls: TwoRec, hypothesis: Name) -> Sequence[Box]:
        return cls.rectangles(hypothesis)


FAMILY = TwoRecFamily(two_rec, "8x8", MAX_GRID_CELLS)
