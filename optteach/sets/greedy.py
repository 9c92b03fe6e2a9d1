"""Greedy set cover on a listed class: a heuristic to compare with, and a witness when there is no time for more."""

from fractions import Fraction

import numpy as np

from optteach.model.instance import Instance
from optteach.model.learners import Global
from optteach.model.names import Name


def rivals(instance: Instance) -> list[Name]:
    """What a teaching set must rule out: all other hypotheses, or those that a global preference ranks no worse."""
    cls, target, learner = instance.cls.listed(), instance.require_target(), instance.preference
    if isinstance(learner, Global):
        liked = np.flatnonzero(learner.order <= learner.order[cls.index(target)]).tolist()
        return [cls.hypotheses[i] for i in liked if cls.hypotheses[i] != target]
    return [h for h in cls.hypotheses if h != target]


def greedy_order(instance: Instance) -> list[Name]:
    """Greedy set cover: each example in turn rules out the most rivals that are left, for its cost.

    It costs at most `1 + ln(rivals)` times the optimum. Rivals that no example rules out are left.
    """
    cls, costs = instance.cls.listed(), instance.costs
    differs = cls.differences(instance.require_target())
    left = np.array([cls.index(h) for h in rivals(instance)], np.intp)
    gains, chosen = differs[left].sum(axis=0), []
    while gains.any():
        if costs is None:
            best = int(gains.argmax())
        else:
            best = min((costs[j] / Fraction(gain), j) for j, gain in enumerate(gains.tolist()) if gain)[1]
        chosen.append(cls.examples[best])
        removed = differs[left, best]
        gains -= differs[left[removed]].sum(axis=0)
        left = left[~removed]
    return chosen
