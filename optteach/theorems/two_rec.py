"""2-Rec as rules, and the proof of its gap on every grid of R rows and C columns.

A rectangle is (top, left, bottom, right), and a hypothesis is two of them in order. One rectangle is written twice.
All four claims have one invariant: the target's cell, and one more rectangle from column 2 on. An example in that
rectangle makes the learner move one of its edges just past the example, or further.
"""

from typing import Any

from optteach.rules.family import Rules
from optteach.theorems.claims import ByAdversary, ByLandmarks, ByPolicy, BySequence, Claim

Integers = tuple[int, ...]
TARGET = (0, 0, 0, 0)


def edits(a: Integers, b: Integers) -> int:
    return sum(one != other for one, other in zip(a, b, strict=True))


def equal(a: Integers, b: Integers) -> bool:
    """Like `==`, but it does not branch."""
    return (a[0] == b[0]) & (a[1] == b[1]) & (a[2] == b[2]) & (a[3] == b[3])


def inside(cell: Integers, a: Integers) -> bool:
    return (a[0] <= cell[0]) & (cell[0] <= a[2]) & (a[1] <= cell[1]) & (cell[1] <= a[3])


def is_shortcut(a: Integers, b: Integers, new: Integers) -> bool:
    """Whether `new` is left after deleting a rectangle of one cell, or comes of merging the two over a thin gap."""
    deletes = (equal(new, a) & equal(b, b[:2] * 2)) | (equal(new, b) & equal(a, a[:2] * 2))
    side_by_side = (a[0] == b[0]) & (a[2] == b[2]) & (b[1] == a[3] + 2)
    stacked = (a[1] == b[1]) & (a[3] == b[3]) & (b[0] == a[2] + 2)
    return deletes | ((side_by_side | stacked) & equal(new, a[:2] + b[2:]))


class TwoRec(Rules):
    """The gap instance of 2-Rec, with the learner that `docs/model.md` describes."""

    sizes = {"R": 1, "C": 3}  # noqa: RUF012
    R: int
    C: int

    def examples(self) -> list[Integers]:
        return [(0, self.R - 1), (0, self.C - 1)]

    def hypotheses(self) -> list[Integers]:
        return self.examples() * 4

    def is_hypothesis(self, h: Integers) -> bool:
        a, b = h[:4], h[4:]
        are_rectangles = (a[0] <= a[2]) & (a[1] <= a[3]) & (b[0] <= b[2]) & (b[1] <= b[3])
        in_order = (a[0] < b[0]) | ((a[0] == b[0]) & (a[1] < b[1]))
        apart = (b[0] > a[2] + 1) | (b[1] > a[3] + 1) | (a[1] > b[3] + 1)
        return are_rectangles & (equal(a, b) | (in_order & apart))

    def label(self, h: Integers, x: Integers) -> bool:
        return inside(x, h[:4]) | inside(x, h[4:])

    def sigma(self, current: Integers, candidate: Integers) -> int:
        a, b, new_a, new_b = current[:4], current[4:], candidate[:4], candidate[4:]
        if equal(a, b) != equal(new_a, new_b):
            return 1 if equal(new_a, new_b) and is_shortcut(a, b, new_a) else 10
        if equal(a, b):
            moved = edits(a, new_a)
        else:
            moved = min(edits(a, new_a) + edits(b, new_b), edits(a, new_b) + edits(b, new_a))
        return moved + 1 if moved else 0

    def start(self) -> Integers:
        return (*TARGET, 0, 2, self.R - 1, self.C - 1)

    def target(self) -> Integers:
        return TARGET * 2

    def replies(self, h: Integers, x: Integers) -> list[Integers]:
        """The four ways to cut the example off the second rectangle."""
        (top, left, bottom, right), (row, col) = h[4:], x
        return [
            (*TARGET, row + 1, left, bottom, right),
            (*TARGET, top, col + 1, bottom, right),
            (*TARGET, top, left, row - 1, right),
            (*TARGET, top, left, bottom, col - 1),
        ]

    def claims(self) -> list[Claim]:
        def invariant(h: Integers) -> bool:
            return equal(h[:4], TARGET) & (h[5] >= 2)

        def sides(h: Integers) -> Integers:
            return h[6] - h[4] + 1, h[7] - h[5] + 1

        def middle(h: Integers) -> Integers:
            return (h[4] + h[6]) // 2, (h[5] + h[7]) // 2

        rectangle = [(0, self.R - 1), (2, self.C - 1)]
        return [
            ByPolicy(invariant, move=middle, halving=sides),
            ByAdversary(invariant, halving=sides),
            BySequence(rectangle, invariant),
            ByLandmarks(rectangle, refuge=lambda h, cell: invariant(h) & inside(cell, h[4:])),
        ]

    def hypothesis_name(self, h: Integers) -> Any:
        return "+".join("{},{}-{},{}".format(*rectangle) for rectangle in dict.fromkeys([h[:4], h[4:]]))

    def example_name(self, x: Integers) -> Any:
        return "{},{}".format(*x)
