"""From the solver's values to a counterexample, tried on the real learner."""

from dataclasses import replace
from typing import Any

import numpy as np

from optteach.model.budget import Stopped
from optteach.model.errors import InputError
from optteach.model.names import Name
from optteach.rules import terms
from optteach.rules.description import SIZE_PREFIX, Description
from optteach.rules.listing import Listing
from optteach.rules.numeric import Evaluator, assigned
from optteach.theorems.obligations import Obligation, Step
from optteach.theorems.smtlib import free_variables
from optteach.theorems.theorem import Counterexample


class NotConfirmed(Exception):
    """The fault may lie with the hint and not with the claim, which is then not refuted. The message says more."""


def counterexample(family: Description, name: str, obligation: Obligation, found: dict[str, int]) -> Counterexample:
    """The case that the solver found. A step is replayed, if the class can be listed at that size."""
    # A variable that the formula does not mention may have any value.
    points = [term for point in obligation.points.values() for term in point]
    values = dict.fromkeys(free_variables(points), 0) | found
    sizes = {size: found[SIZE_PREFIX + size] for size in family.least_sizes}
    listing = Listing(family, sizes)
    names: dict[str, Any] = {role: _name(listing, role, point, values) for role, point in obligation.points.items()}
    case = Counterexample(name, obligation.meaning, sizes, **names)
    if obligation.step is None:
        return case
    try:
        return _replayed(listing, obligation.step, case, values)
    except (InputError, Stopped) as error:
        if family.overrides("replies"):
            raise NotConfirmed(
                f"{name} fails in {listing.name}, unless `replies` lacks a safe reply: {error}"
            ) from None
        return replace(case, reason=f"This was not replayed: {error}.")


def _name(listing: Listing, role: str, point: terms.Point, values: dict[str, int]) -> Name:
    """The user's names are for real hypotheses and examples only."""
    family, integers = listing.described, listing.numbers(point, values)
    if role in ("example", "cell"):
        member, box, names = family.is_example, family.examples, listing.example_names
    else:
        member, box, names = family.is_hypothesis, family.hypotheses, listing.hypothesis_names
    return names([integers])[0] if listing.numbers((member(point),), values)[0] else box.packed(integers)


def _replayed(listing: Listing, step: Step, case: Counterexample, values: dict[str, int]) -> Counterexample:
    instance = listing.instance
    cls = instance.cls.listed()
    current, shown = cls.index(case.hypothesis), cls.column(case.example)
    favourites = instance.favourites(case.hypothesis, [case.example])
    is_favourite = np.isin(np.arange(cls.size), list(map(cls.index, favourites)))
    errors = cls.differences(instance.require_target())
    fits = ~errors[:, shown]
    is_safe = fits & ~errors[:, ~errors[current]].any(axis=1)

    reply = listing.described.hypotheses.variables("reply")
    faults = step.faults(reply)
    has_fault = np.array(Evaluator(list(faults.values()))(values | assigned(reply, listing.hypotheses.T)))
    is_faulty = np.logical_or.reduce(has_fault)

    def blaming(candidates: Any, reason: str) -> Counterexample:
        position = int(candidates.argmax())
        fault = list(faults)[has_fault[:, position].argmax()] if is_faulty[position] else ""
        return replace(case, reply=cls.hypotheses[position], favourites=tuple(favourites), reason=reason.format(fault))

    if step.every:
        ranks = instance.preference.ranks(cls, current)
        is_unbeaten = fits & (ranks <= ranks[is_safe].min())
        if (is_favourite & is_faulty).any():
            return blaming(is_favourite & is_faulty, "The reply is a favourite, and {}.")
        if (is_unbeaten & is_faulty).any():
            reason = "The reply {}. No safe reply is liked better, so earlier examples might make it a favourite."
            return blaming(is_unbeaten & is_faulty, reason)
        needed = is_safe & is_unbeaten
    else:
        needed = is_favourite & is_safe & ~is_faulty
        if not (is_favourite & is_safe).any():
            return blaming(is_favourite, "No favourite is safe: each is wrong somewhere that the hypothesis is right.")
        if not needed.any():
            return blaming(is_favourite & is_safe, "No safe favourite will do. This one {}.")
    raise NotConfirmed(
        f"in {listing.name}, from {case.hypothesis} after {case.example}, the proof missed the safe reply "
        f"{cls.hypotheses[needed.argmax()]}; add it to `replies`"
    )
