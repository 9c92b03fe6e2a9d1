"""Teachers by name: those for any class, and those that a family brings."""

from random import Random
from weakref import WeakKeyDictionary

from optteach.families.catalogue import FAMILIES, family_of
from optteach.model.budget import running_budget
from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.teachers import NonAdaptive, Prepared, Teacher
from optteach.teachers.reference import REFERENCE, proved

POSTER = ("random", "classical", "2r-non-adaptive", "2r-adaptive")
SHUFFLED = ("random", "classical")
"""The teachers that draw from their generator. The others are the same for every seed."""
_OWNERS = {teacher: name for name, family in FAMILIES.items() for teacher in family.teachers}
NAMES = (*SHUFFLED, *_OWNERS, *REFERENCE)

_teaching_sets: WeakKeyDictionary[HypothesisSpace, dict[object, tuple[Name, ...]]] = WeakKeyDictionary()


def default_names(instance: Instance) -> tuple[str, ...]:
    """The teachers to compare when none is named: the family's own if it has any, and else the greedy ones."""
    own = family_of(instance.cls).teachers
    if own and _fits_own_teachers(instance):
        return (*SHUFFLED, *own)
    too_large = own and not isinstance(instance.cls, HypothesisClass)  # the greedy teachers would list the family
    return SHUFFLED if too_large else (*SHUFFLED, "greedy-cover", "greedy")


def teacher(name: str, instance: Instance, rng: Random) -> Teacher:
    """The teacher that `simulate` knows by a name.

    Parameters
    ----------
    name : str
    instance : Instance
        It needs a target.
    rng : random.Random
        Orders the examples of "random" and "classical". Equal generators give equal teachers.

    Returns
    -------
    teacher
        What `evaluate` takes.

    Raises
    ------
    Stopped
        If the teacher must be solved for and the running budget ends first.

    Examples
    --------
    >>> import optteach as ot
    >>> from random import Random
    >>> from optteach.teachers import teacher
    >>> instance = ot.load("lattice:5")
    >>> ot.evaluate(teacher("lattice-adaptive", instance, Random(0)), instance).worst
    6
    """
    if name in SHUFFLED:
        examples = instance.examples_in(instance.allowed_mask()) if name == "random" else _minimum_set(instance)
        return tuple(rng.sample(examples, len(examples)))
    if name in REFERENCE:
        return REFERENCE[name]
    if name not in _OWNERS:
        raise unknown_name("teacher", name, NAMES)
    own = family_of(instance.cls).teachers.get(name)
    if own is None:
        raise InputError(f"the teacher {name} works on the {_OWNERS[name]} family only")
    if not _fits_own_teachers(instance):
        raise InputError(f"the teacher {name} cannot keep to the allowed examples; try greedy or optimal-adaptive")
    if isinstance(own, NonAdaptive) and instance.hide_start:
        return _minimum_set(instance)
    return own.make(instance) if isinstance(own, Prepared) else own


def _fits_own_teachers(instance: Instance) -> bool:
    return instance.allowed in (None, family_of(instance.cls).teachers_show)


def _minimum_set(instance: Instance) -> tuple[Name, ...]:
    """A smallest allowed set that leaves only accepted hypotheses, whatever the learner prefers; empty if none does."""
    from optteach.sets.teaching import teaching_set

    known = _teaching_sets.setdefault(instance.cls, {})
    question = instance.require_target(), instance.allowed, instance.given_accept
    if question not in known:
        classical = instance.replace(preference=None, costs=None)
        known[question] = proved(teaching_set(classical, time_limit=running_budget())).examples or ()
    return known[question]
