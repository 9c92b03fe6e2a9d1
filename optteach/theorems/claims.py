"""The four proof rules. Each turns a user's claim into obligations, and gives the bound that follows from them.

`obligations.py` says what a safe reply is. The two adaptive rules count with the **potential** of a hypothesis:

    1 + Σ ⌊log₂ m⌋ over the halving measures + Σ (m − 1) over the falling ones.

Every measure is at least 1 in the invariant, so the potential is too. It drops by 1 when a halving measure goes from
`m ≥ 2` to `m // 2`, or a falling one to `m − 1`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from optteach.rules import terms
from optteach.rules.description import Box, Description, several
from optteach.rules.terms import ONE, TRUE, Definition, Point, Term, all_of, any_of, at_most, below, negation
from optteach.theorems.formula import Formula
from optteach.theorems.obligations import Obligation, Replies

Rule = Callable[..., Any]


class Parts:
    """Reads the parts of a family's claim as terms. The proof rules are sound whichever terms they get."""

    def __init__(self, replies: Replies, position: int) -> None:
        self.replies, self.family, self._position = replies, replies.family, position

    def get(self, name: str) -> Callable[[Any], Any]:
        """Claims are made anew for each call, since their functions hold the sizes."""
        return lambda rules: getattr(list(rules.claims())[self._position], name)

    def hypotheses(self, name: str) -> Definition:
        """The hypotheses for which a part says yes."""
        read = self.family.condition(name, self.get(name), self.family.hypotheses)
        return Definition(name, read.parameters, all_of(self.family.is_hypothesis(read.parameters), read.body))

    def measures(self, name: str) -> list[Definition]:
        def values(rules: Any, h: Any) -> list[Any]:
            measures = self.get(name)(rules)
            return [] if measures is None else several(measures(h))

        return self.family.read(name, values, self.family.hypotheses)

    def cells(self) -> tuple[Box, Callable[[Point], Point]]:
        """The box, and the example that a cell stands for."""
        box = self.family.box("box", self.get("box"))
        return box, self.family.point(
            "example", lambda rules: self.get("example")(rules) or (lambda cell: cell), self.family.examples, box
        )


class Claim(ABC):
    """A bound on one teacher's worst case, with the reason for it."""

    rule: ClassVar[str]
    teacher: ClassVar[str]
    relation: ClassVar[str]

    @staticmethod
    @abstractmethod
    def derive(parts: Parts) -> tuple[Formula, list[Obligation]]:
        """The bound, and the obligations that imply it."""


@dataclass(frozen=True)
class ByPolicy(Claim):
    """The adaptive teacher needs at most the start's potential: its move always shrinks a measure.

    After the move, every reply ends the teaching, or else is in the invariant with no measure larger and one halved
    (rounded down) or smaller. So each round that is not the last lowers the potential, which stays at least 1.

    Parameters
    ----------
    invariant : function of a hypothesis
        True of the start, and of all that the learner holds before the end.
    move : function of a hypothesis
        The example to show.
    halving, falling : function of a hypothesis, optional
        A measure or a list of them, each at least 1 in the invariant.

    Examples
    --------
    >>> import optteach as ot
    >>> claim = ot.ByPolicy(lambda h: h[0] <= h[1], move=lambda h: sum(h) // 2, halving=lambda h: h[1] - h[0] + 1)
    """

    invariant: Rule
    move: Rule
    halving: Rule | None = None
    falling: Rule | None = None
    rule, teacher, relation = "policy", "adaptive", "at most"

    @staticmethod
    def derive(parts: Parts) -> tuple[Formula, list[Obligation]]:
        family, h = parts.family, parts.replies.h
        invariant, measures = parts.hypotheses("invariant"), _Measures(parts)
        move = family.point("move", parts.get("move"), family.examples, family.hypotheses)(h)
        playing = all_of(invariant(h), negation(family.ends(h)))

        def faults(reply: Point) -> dict[str, Term]:
            changes = list(zip(measures.of(h), measures.lowered(h), measures.of(reply), strict=True))
            found = {
                "is outside the invariant": negation(invariant(reply)),
                "has a larger measure": any_of(*(below(old, new) for old, _, new in changes)),
                "has no measure that halved or fell": all_of(*(below(lowered, new) for _, lowered, new in changes)),
            }
            return {words: all_of(negation(family.ends(reply)), fault) for words, fault in found.items()}

        shown = {"hypothesis": h, "example": move}
        return measures.potential(family.start), [
            _starts_in(family, invariant),
            measures.positive(h, invariant),
            Obligation("move", "the move is an allowed example", playing, parts.replies.can_show(move), shown),
            parts.replies.every("every reply to the move ends the teaching or makes progress", playing, move, faults),
        ]


@dataclass(frozen=True)
class ByAdversary(Claim):
    """The adaptive teacher needs at least the start's potential: no example shrinks the measures much.

    Teaching ends nowhere in the invariant, so a potential of 1 needs a round. From a greater one, every example has a
    safe favourite in the invariant that keeps all measures but one, and of that at least half (rounded down) or all but
    1. The adversary picks it, and the potential drops by at most 1.

    Parameters
    ----------
    invariant : function of a hypothesis
        True of the start, and of the replies that the adversary picks.
    halving, falling : function of a hypothesis, optional
        A measure or a list of them, each at least 1 in the invariant.

    Examples
    --------
    >>> import optteach as ot
    >>> claim = ot.ByAdversary(lambda h: h[0] <= h[1], halving=lambda h: h[1] - h[0] + 1)
    """

    invariant: Rule
    halving: Rule | None = None
    falling: Rule | None = None
    rule, teacher, relation = "adversary", "adaptive", "at least"

    @staticmethod
    def derive(parts: Parts) -> tuple[Formula, list[Obligation]]:
        family, h = parts.family, parts.replies.h
        invariant, measures = parts.hypotheses("invariant"), _Measures(parts)
        potential_exceeds_one = any_of(*(below(ONE, measure) for measure in measures.of(h)))

        def faults(reply: Point) -> dict[str, Term]:
            shrunk = terms.weighted(*((1, fell) for fell in map(below, measures.of(reply), measures.of(h))))
            return {
                "is outside the invariant": negation(invariant(reply)),
                "has two smaller measures": below(ONE, shrunk),
                "has a measure that shrank too far": any_of(*map(below, measures.of(reply), measures.lowered(h))),
            }

        return measures.potential(family.start), [
            _starts_in(family, invariant),
            measures.positive(h, invariant),
            Obligation(
                "open",
                "teaching ends nowhere in the invariant",
                invariant(h),
                negation(family.ends(h)),
                {"hypothesis": h},
            ),
            parts.replies.some(
                "every example has a safe favourite that keeps enough of the measures",
                all_of(invariant(h), potential_exceeds_one),
                faults,
            ),
        ]


@dataclass(frozen=True)
class ByLandmarks(Claim):
    """The non-adaptive teacher needs at least as many rounds as a box has cells: it can leave none of them out.

    Each cell has a refuge, which holds the start and nothing that ends the teaching. After any other example, a safe
    favourite is in the refuge again. So the learner can outlast a sequence that lacks the cell.

    Parameters
    ----------
    box : list of pairs (least, greatest), or one pair
        The cells. Both ends count.
    refuge : function of a hypothesis and a cell's example
        Where the learner can stay while that example has not been shown.
    example : function of a cell, optional
        The example that a cell stands for; by default, the cell itself.

    Examples
    --------
    >>> import optteach as ot
    >>> claim = ot.ByLandmarks(box=(1, 8), refuge=lambda h, x: h[0] <= x <= h[1])
    """

    box: Sequence[Any]
    refuge: Rule
    example: Rule | None = None
    rule, teacher, relation = "landmarks", "non-adaptive", "at least"

    @staticmethod
    def derive(parts: Parts) -> tuple[Formula, list[Obligation]]:
        family, h, x = parts.family, parts.replies.h, parts.replies.x
        box, example = parts.cells()
        cell, other = box.variables("cell"), box.variables("other")
        landmark = example(cell)
        refuge = family.condition("refuge", parts.get("refuge"), family.hypotheses, family.examples)
        sheltered = all_of(box.holds(cell), family.is_hypothesis(h), refuge(h, landmark))
        return Formula.volume(box), [
            *_of_box(parts, box, example),
            Obligation(
                "distinct",
                "distinct cells are distinct examples",
                all_of(box.holds(cell), box.holds(other), terms.same(landmark, example(other))),
                terms.same(cell, other),
                {"example": landmark},
            ),
            Obligation(
                "start",
                "the start is in each cell's refuge",
                box.holds(cell),
                refuge(family.start, landmark),
                {"hypothesis": family.start, "cell": landmark},
            ),
            Obligation(
                "open",
                "teaching ends nowhere in a refuge",
                sheltered,
                negation(family.ends(h)),
                {"hypothesis": h, "cell": landmark},
            ),
            parts.replies.some(
                "every other example has a safe favourite in the cell's refuge",
                all_of(sheltered, negation(terms.same(x, landmark))),
                lambda reply: {"is outside the refuge": negation(refuge(reply, landmark))},
                cell=landmark,
            ),
        ]


@dataclass(frozen=True)
class BySequence(Claim):
    """The non-adaptive teacher needs at most as many rounds as a box has cells: it shows them all, in any order.

    After any cell, every reply ends the teaching or is in the invariant. Each hypothesis there that does not end it is
    wrong about some cell. So once all are shown, the learner can hold none of those.

    Parameters
    ----------
    box : list of pairs (least, greatest), or one pair
        The cells. Both ends count.
    invariant : function of a hypothesis
        True of the start, and of all that the learner holds before the end.
    example : function of a cell, optional
        The example that a cell stands for; by default, the cell itself.

    Examples
    --------
    >>> import optteach as ot
    >>> claim = ot.BySequence(box=(1, 8), invariant=lambda h: h[0] <= h[1])
    """

    box: Sequence[Any]
    invariant: Rule
    example: Rule | None = None
    rule, teacher, relation = "sequence", "non-adaptive", "at most"

    @staticmethod
    def derive(parts: Parts) -> tuple[Formula, list[Obligation]]:
        family, h = parts.family, parts.replies.h
        invariant, (box, example) = parts.hypotheses("invariant"), parts.cells()
        cell = box.variables("cell")
        playing = all_of(invariant(h), negation(family.ends(h)))
        is_ruled_out = terms.exists(cell, all_of(box.holds(cell), family.errs(h, example(cell))))
        return Formula.volume(box), [
            *_of_box(parts, box, example),
            _starts_in(family, invariant),
            Obligation("cover", "all in the invariant is wrong about a cell", playing, is_ruled_out, {"hypothesis": h}),
            parts.replies.every(
                "every reply to a cell ends the teaching or is in the invariant",
                all_of(playing, box.holds(cell)),
                example(cell),
                lambda reply: {"is outside the invariant": negation(any_of(family.ends(reply), invariant(reply)))},
            ),
        ]


class _Measures:
    """The halving measures of a claim, and then its falling ones."""

    def __init__(self, parts: Parts) -> None:
        self._halving, self._falling = parts.measures("halving"), parts.measures("falling")

    def of(self, h: Point) -> list[Term]:
        return [measure(h) for measure in self._halving + self._falling]

    def lowered(self, h: Point) -> list[Term]:
        """For each measure, the value that counts for one round less."""
        halves = [terms.quotient(measure(h), 2) for measure in self._halving]
        return halves + [terms.difference(measure(h), ONE) for measure in self._falling]

    def positive(self, h: Point, invariant: Definition) -> Obligation:
        holds = all_of(*(at_most(ONE, measure) for measure in self.of(h)))
        meaning = "every measure is at least 1 in the invariant"
        return Obligation("measures", meaning, invariant(h), holds, {"hypothesis": h})

    def potential(self, h: Point) -> Formula:
        falling = terms.weighted(*((1, measure.at(h)) for measure in self._falling), plus=1 - len(self._falling))
        return Formula.of([measure.at(h) for measure in self._halving], [falling])


def _starts_in(family: Description, invariant: Definition) -> Obligation:
    start = family.start
    return Obligation("start", "the start is in the invariant", TRUE, invariant(start), {"hypothesis": start})


def _of_box(parts: Parts, box: Box, example: Callable[[Point], Point]) -> list[Obligation]:
    """Without the first of these, the product of the sides need not be the number of cells."""
    cell = box.variables("cell")
    can_show = parts.replies.can_show(example(cell))
    return [
        Obligation("box", "the box has a cell", TRUE, box.holds(box.least)),
        Obligation("cells", "each cell is an allowed example", box.holds(cell), can_show, {"example": example(cell)}),
    ]
