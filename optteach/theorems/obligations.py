"""What the proof rules ask of the solver, and the two ways in which they speak of the learner's next move.

A rule sees the current hypothesis `h` and the example `x`, but not the history. Call a hypothesis **safe** if it agrees
with the target on `x`, and wherever `h` does. Since `h` fits all earlier examples, so does every safe hypothesis. So
after any history, the version space lies between the safe hypotheses and all those that fit `x`. Hence:

- The learner never moves to a hypothesis if it likes a safe one better (`Replies.every`).
- It may always move to a safe hypothesis that it likes best among all that fit `x` (`Replies.some`).

Both need σ to depend on the two hypotheses alone, which is all that `Rules.sigma` is given.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from optteach.rules.description import Description
from optteach.rules.terms import (
    FALSE,
    TRUE,
    Definition,
    Point,
    Term,
    all_of,
    any_of,
    at_most,
    below,
    constant,
    equal,
    exists,
    for_all,
    implies,
    negation,
    same,
)

Faults = Callable[[Point], Mapping[str, Term]]
"""For a reply, each thing that may be wrong with it: in words, and as a condition."""


@dataclass(frozen=True)
class Step:
    """What a claim needs of the learner's next move, so that a counterexample can be replayed."""

    every: bool
    """Whether every reply must be free of faults, or only one."""
    faults: Faults


@dataclass(frozen=True)
class Obligation:
    """A statement that must hold at every size, and for all values of its other free variables."""

    name: str
    meaning: str
    premise: Term
    conclusion: Term
    points: Mapping[str, Point] = field(default_factory=dict)
    """What a counterexample shows: some of `hypothesis`, `twin`, `example`, `reply`, `cell` and `other cell`."""
    step: Step | None = None


def of_family(family: Description) -> list[Obligation]:
    """That the rules describe a problem at every size, in which each tuple is a hypothesis of its own."""
    h, twin = family.hypotheses.variables("h"), family.hypotheses.variables("twin")
    x = family.examples.variables("x")
    tells_apart = all_of(family.is_example(x), negation(equal(family.label(h, x), family.label(twin, x))))
    return [
        *(
            Obligation(role, f"the {role} is a hypothesis", TRUE, family.is_hypothesis(point), {"hypothesis": point})
            for role, point in (("start", family.start), ("target", family.target))
        ),
        Obligation(
            "distinct",
            "any two hypotheses differ on an example",
            all_of(family.is_hypothesis(h), family.is_hypothesis(twin), negation(same(h, twin))),
            exists(x, tells_apart),
            {"hypothesis": h, "twin": twin},
        ),
    ]


def violation(family: Description, obligation: Obligation) -> list[Term]:
    """Conditions that can all be met exactly when the obligation fails."""
    sizes = map(at_most, map(constant, family.least_sizes.values()), family.sizes)
    return [all_of(*sizes), obligation.premise, negation(obligation.conclusion)]


class Replies:
    """Obligations on the learner's move from `h` after `x`."""

    def __init__(self, family: Description) -> None:
        self.family = family
        self.h, self.x = family.hypotheses.variables("h"), family.examples.variables("x")
        h, x = self.h, self.x
        reply, rival = family.hypotheses.variables("reply"), family.hypotheses.variables("rival")
        y = family.examples.variables("y")
        self._fits = Definition("fits", reply + x, all_of(family.is_hypothesis(reply), negation(family.errs(reply, x))))
        self._prefers = Definition("prefers", h + reply + rival, self._has_lower_sigma(h, reply, rival))
        errs_only_with_h = for_all(y, implies(all_of(family.is_example(y), family.errs(reply, y)), family.errs(h, y)))
        self._is_safe = Definition("is_safe", h + x + reply, all_of(self._fits(reply, x), errs_only_with_h))
        self._hinted = self._read_hint()

    def can_show(self, x: Point) -> Term:
        return all_of(self.family.is_example(x), self.family.allowed(x))

    def every(self, meaning: str, premise: Term, x: Point, faults: Faults) -> Obligation:
        """The learner cannot move to a faulty reply, since it likes a safe one better."""
        h, reply = self.h, self.family.hypotheses.variables("reply")
        faulty = all_of(self._fits(reply, x), any_of(*faults(reply).values()))
        beaten = self._some_safe(x, lambda safe: self._prefers(h, safe, reply))
        points = {"hypothesis": h, "example": x, "reply": reply}
        return Obligation(
            "step", meaning, all_of(premise, self.can_show(x), faulty), beaten, points, Step(True, faults)
        )

    def some(self, meaning: str, premise: Term, faults: Faults, **more: Point) -> Obligation:
        """Whatever is shown, a safe favourite is free of faults.

        It asks, for each rival that fits, for such a safe reply that is liked no less. The class is finite and the
        target fits, so one of the rivals is a favourite, and then so is its safe reply.
        """
        h, x, rival = self.h, self.x, self.family.hypotheses.variables("rival")

        def will_do(safe: Point) -> Term:
            return all_of(negation(any_of(*faults(safe).values())), negation(self._prefers(h, rival, safe)))

        premise = all_of(premise, self.can_show(x), self._fits(rival, x))
        points = {"hypothesis": h, "example": x, **more}
        return Obligation("step", meaning, premise, self._some_safe(x, will_do), points, Step(False, faults))

    def _some_safe(self, x: Point, condition: Callable[[Point], Term]) -> Term:
        """Some safe reply meets the condition. Looking only among the hinted ones makes this no easier to prove."""

        def meets(safe: Point) -> Term:
            return all_of(self._is_safe(self.h, x, safe), condition(safe))

        if self._hinted is None:
            safe = self.family.hypotheses.variables("safe")
            return exists(safe, meets(safe))
        width = len(self.h)
        entries = [entry(self.h, x) for entry in self._hinted]
        hinted = [tuple(entries[first : first + width]) for first in range(0, len(entries), width)]
        return any_of(*map(meets, [self.h, self.family.target, *hinted]))

    def _has_lower_sigma(self, h: Point, one: Point, other: Point) -> Term:
        """Tuples are compared in order."""
        lower = FALSE
        for entry in reversed(self.family.sigma):
            own, theirs = entry(h, one), entry(h, other)
            lower = any_of(below(own, theirs), all_of(equal(own, theirs), lower))
        return lower

    def _read_hint(self) -> list[Definition] | None:
        family = self.family
        if not family.overrides("replies"):
            return None

        def entries(rules: Any, h: Any, x: Any) -> list[Any]:
            return [entry for reply in rules.replies(h, x) for entry in family.hypotheses.unpacked(reply)]

        return family.read("replies", entries, family.hypotheses, family.examples)
