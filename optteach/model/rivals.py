"""The rule for rivals: what a set of examples must rule out in order to teach.

A set teaches if every favourite after it is accepted. Nothing is assumed about where a learner that is not global has
been, so its rivals are all the hypotheses that are not accepted.

A global learner's favourites are all accepted exactly when some accepted hypothesis, the *shield*, still fits, and no
unaccepted one that is liked as well does. The target always fits, so it is one shield. An accepted hypothesis that is
liked better has fewer rivals, but the set may not rule it out. One that is liked no better has no fewer rivals.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.model.game import Ranks
from optteach.model.instance import Instance
from optteach.model.names import Name


class Route(NamedTuple):
    """One way to teach: rule out every rival with usable examples."""

    shield: Name
    usable: int
    """The mask of the allowed examples that the shield agrees with."""
    rivals: NDArray[np.bool_]
    """A flag for each position in the listed class."""


def global_ranks(instance: Instance) -> Ranks | None:
    """The order that limits the rivals; None if every unaccepted hypothesis is one."""
    return instance.preference.global_ranks if instance.preference.is_global else None


def shields(instance: Instance) -> list[Name]:
    """The target, and then the accepted hypotheses that a global learner likes better."""
    target, ranks = instance.require_target(), global_ranks(instance)
    if ranks is None:
        return [target]
    index = instance.cls.listed().index
    return [target, *(h for h in instance.accept if ranks[index(h)] < ranks[index(target)])]


def routes(instance: Instance) -> Iterator[Route]:
    """A set teaches exactly when it follows one of these. The first is the target's own."""
    cls, target, ranks = instance.cls.listed(), instance.require_target(), global_ranks(instance)
    unaccepted = np.ones(cls.size, np.bool_)
    unaccepted[[cls.index(h) for h in (target, *instance.accept)]] = False
    allowed = instance.allowed_mask()
    for shield in shields(instance):
        rivals = unaccepted if ranks is None else unaccepted & (ranks <= ranks[cls.index(shield)])
        yield Route(shield, allowed & ~cls.disagreement(shield, target), rivals)


def rivals(instance: Instance) -> list[Name]:
    """What a set must rule out to teach for good: the unaccepted, or those that a global learner ranks no worse.

    Parameters
    ----------
    instance : Instance
        With a target, and a class that can be listed.

    Returns
    -------
    list
        Their names, in the class's order.

    Examples
    --------
    >>> import optteach as ot
    >>> rivals(ot.Instance(["00", "01", "11"], preference=[1, 0, 2], target=0))
    [1]
    """
    hypotheses = instance.cls.listed().hypotheses
    return [hypotheses[i] for i in np.flatnonzero(next(routes(instance)).rivals).tolist()]
