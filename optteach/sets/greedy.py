"""Greedy set cover on a listed class: a heuristic to compare with, and a witness when there is no time for more."""

from fractions import Fraction
from heapq import heapify, heappop, heappush
from itertools import islice

import numpy as np

from optteach.model.bits import members, pack, to_mask
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import Number
from optteach.model.rivals import Route, routes


def greedy_order(instance: Instance, *, lasting: bool = False) -> list[Name]:
    """Greedy set cover: each allowed example in turn rules out the most rivals that are left, for its cost.

    It costs at most `1 + ln(rivals)` times the optimum. If no set teaches, some rivals are left.

    Parameters
    ----------
    instance : Instance
        With a target, and a class that can be listed.
    lasting : bool
        Whether to rely on no shield but the target, so that every superset teaches too, as a game needs.

    Returns
    -------
    list
        The examples, in the order in which they were chosen.

    Examples
    --------
    >>> import optteach as ot
    >>> greedy_order(ot.Instance(["000", "011", "010", "100"], target=0))
    [1, 0]
    """
    cls, costs = instance.cls.listed(), instance.costs
    by_example = np.ascontiguousarray(np.packbits(cls.differences(instance.require_target()), 0, "little").T)
    ruled_out = [int.from_bytes(column, "little") for column in by_example]
    orders = [_follow(route, ruled_out, costs) for route in islice(routes(instance), 1 if lasting else None)]
    teaching = [order for order, teaches in orders if teaches] or [orders[0][0]]
    best = min(teaching, key=lambda order: sum(costs[j] for j in order) if costs else len(order))
    return [cls.examples[j] for j in best]


def _follow(route: Route, ruled_out: list[int], costs: tuple[Fraction, ...] | None) -> tuple[list[int], bool]:
    """The greedy examples for one route, and whether they leave no rival.

    An example's price only rises as rivals go, so one whose old price still holds at the head of the queue is the best.
    """
    left, chosen = to_mask(pack(route.rivals)), []

    def offer(example: int) -> tuple[Number, int]:
        gain = (ruled_out[example] & left).bit_count()
        return costs[example] / gain if costs else -gain, example

    queue = [offer(example) for example in members(route.usable) if ruled_out[example] & left]
    heapify(queue)
    while queue and left:
        _, example = old = heappop(queue)
        if not ruled_out[example] & left:
            continue
        if (new := offer(example)) == old:
            chosen.append(example)
            left &= ~ruled_out[example]
        else:
            heappush(queue, new)
    return chosen, not left
