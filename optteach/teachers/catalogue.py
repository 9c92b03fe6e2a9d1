"""Teachers by name: the poster's four, and the greedy and optimal ones."""

from random import Random
from typing import TypeVar
from weakref import WeakKeyDictionary

from optteach.families.two_rec import TwoRec
from optteach.model.budget import Stopped, TimeLimit
from optteach.model.errors import unknown_name
from optteach.model.hypotheses import HypothesisSpace
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import Result
from optteach.teachers.protocol import NonAdaptive, Teacher
from optteach.teachers.rectangles import grid_of
from optteach.teachers.reference import greedy, greedy_cover
from optteach.teachers.two_rec_adaptive import two_rec_adaptive
from optteach.teachers.two_rec_nonadaptive import two_rec_sequence

R = TypeVar("R", bound=Result)

POSTER = ("random", "classical", "2r-non-adaptive", "2r-adaptive")
NAMES = (*POSTER, "greedy-cover", "greedy", "optimal-non-adaptive", "optimal-adaptive", "optimal-expected")
SHUFFLED = ("random", "classical")
"""The teachers that draw from their generator. The others are the same for every seed."""

_teaching_sets: WeakKeyDictionary[HypothesisSpace, dict[Name, tuple[Name, ...]]] = WeakKeyDictionary()


def default_names(instance: Instance) -> tuple[str, ...]:
    """The teachers to compare when none is named: the poster's on 2-Rec, and else those that need no game solved."""
    return POSTER if isinstance(instance.cls, TwoRec) else (*SHUFFLED, "greedy-cover", "greedy")


def teacher(name: str, instance: Instance, rng: Random, time_limit: TimeLimit = None) -> Teacher:
    """The teacher of this name for an instance with a target. Equal generators give equal teachers.

    Raises `Stopped` if the teacher must be solved for and the time limit ends first.
    """
    match name:
        case "random":
            return _shuffled(instance.cls.examples, rng)
        case "classical":
            return _shuffled(_minimum_set(instance, time_limit), rng)
        case "2r-non-adaptive":
            grid_of(instance, name)
            # With the start hidden the unwanted rectangle can be anywhere, which leaves the classical teacher's set.
            return _minimum_set(instance, time_limit) if instance.hide_start else NonAdaptive(two_rec_sequence)
        case "2r-adaptive":
            return two_rec_adaptive(instance)
        case "greedy-cover":
            return greedy_cover
        case "greedy":
            return greedy
        case "optimal-non-adaptive":
            from optteach.game.nonadaptive import nonadaptive_sequence

            return _proved(nonadaptive_sequence(instance, time_limit=time_limit))
        case "optimal-adaptive" | "optimal-expected":
            from optteach.game.adaptive import adaptive_policy

            worst = name == "optimal-adaptive"
            return _proved(adaptive_policy(instance, objective="worst" if worst else "expected", time_limit=time_limit))
    raise unknown_name("teacher", name, NAMES)


def _shuffled(examples: tuple[Name, ...], rng: Random) -> tuple[Name, ...]:
    return tuple(rng.sample(examples, len(examples)))


def _minimum_set(instance: Instance, time_limit: TimeLimit) -> tuple[Name, ...]:
    """A smallest set that leaves only the target, whatever the learner prefers."""
    from optteach.cover.teaching import teaching_set

    known, target = _teaching_sets.setdefault(instance.cls, {}), instance.require_target()
    if target not in known:
        known[target] = _proved(teaching_set(instance.cls, target, time_limit=time_limit)).examples or ()
    return known[target]


def _proved(result: R) -> R:
    if result.stopped:
        raise Stopped(result.stopped)
    return result
