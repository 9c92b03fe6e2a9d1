"""Teachers by name: the poster's four, and the greedy and optimal ones."""

from random import Random
from weakref import WeakKeyDictionary

from optteach.families.two_rec import TwoRec
from optteach.model.errors import unknown_name
from optteach.model.hypotheses import HypothesisSpace
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.teachers.protocol import NonAdaptive, Teacher, running_budget
from optteach.teachers.rectangles import grid_of
from optteach.teachers.reference import REFERENCE, proved
from optteach.teachers.two_rec_adaptive import two_rec_adaptive
from optteach.teachers.two_rec_nonadaptive import two_rec_sequence

POSTER = ("random", "classical", "2r-non-adaptive", "2r-adaptive")
NAMES = (*POSTER, "greedy-cover", "greedy", "optimal-non-adaptive", "optimal-adaptive", "optimal-expected")
SHUFFLED = ("random", "classical")
"""The teachers that draw from their generator. The others are the same for every seed."""

_teaching_sets: WeakKeyDictionary[HypothesisSpace, dict[Name, tuple[Name, ...]]] = WeakKeyDictionary()


def default_names(instance: Instance) -> tuple[str, ...]:
    """The teachers to compare when none is named: the poster's on 2-Rec, and else those that need no game solved."""
    return POSTER if isinstance(instance.cls, TwoRec) else (*SHUFFLED, "greedy-cover", "greedy")


def teacher(name: str, instance: Instance, rng: Random) -> Teacher:
    """The teacher of this name for an instance with a target. Equal generators give equal teachers.

    Raises `Stopped` if the teacher must be solved for and the running budget ends first.
    """
    match name:
        case "random":
            return _shuffled(instance.cls.examples, rng)
        case "classical":
            return _shuffled(_minimum_set(instance), rng)
        case "2r-non-adaptive":
            grid_of(instance, name)
            # With the start hidden the unwanted rectangle can be anywhere, which leaves the classical teacher's set.
            return _minimum_set(instance) if instance.hide_start else NonAdaptive(two_rec_sequence)
        case "2r-adaptive":
            return two_rec_adaptive(instance)
        case "optimal-expected":
            from optteach.game.adaptive import adaptive_policy

            return proved(adaptive_policy(instance, objective="expected", time_limit=running_budget()))
    if name in REFERENCE:
        return REFERENCE[name]
    raise unknown_name("teacher", name, NAMES)


def _shuffled(examples: tuple[Name, ...], rng: Random) -> tuple[Name, ...]:
    return tuple(rng.sample(examples, len(examples)))


def _minimum_set(instance: Instance) -> tuple[Name, ...]:
    """A smallest set that leaves only the target, whatever the learner prefers."""
    from optteach.sets.teaching import teaching_set

    known, target = _teaching_sets.setdefault(instance.cls, {}), instance.require_target()
    if target not in known:
        known[target] = proved(teaching_set(instance.cls, target, time_limit=running_budget())).examples or ()
    return known[target]
