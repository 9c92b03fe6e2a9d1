"""What the list of a class tells about a state: its version space, and a bound from the last round.

The last round goes from some hypothesis `p` to an accepted one, `a`. By then everything unaccepted that `p` likes
better than `a` must be gone; against an adversary, also what it likes as well. Those of these whose errors are disjoint
each take an example of their own. `p` and `a` both fit now, so the least such count over them bounds the rounds left.
"""

import math

from optteach.game.states.tables import Graph
from optteach.jit import inner
from optteach.jit.masks import Mask, empty, get, read


@inner
def closure(g: Graph, shown: Mask) -> Mask:
    """`shown`, with every allowed example that leaves its version space as it is. Notes that space in `fitting`."""
    control, disputed, size = g.control[0], empty(shown), 0
    if not len(g.rows):
        return shown
    for i in range(len(g.rows)):
        errors = get(g.rows, i)
        fits = not errors & shown
        g.fitting[size] = i
        size += fits
        disputed |= errors if fits else empty(shown)
    control.fitting = size
    control.owed += len(g.rows) // 4
    return read(control.allowed) & ~disputed


@inner
def last_round_bound(g: Graph) -> float:
    """A lower bound on the rounds from any hypothesis in the version space of `fitting`."""
    control, least = g.control[0], math.inf
    if not len(g.ranks):
        return 1.0
    allowed, size = read(control.allowed), control.fitting
    for k in range(1 if control.common >= 0 else size):
        p = 0 if control.common >= 0 else g.fitting[k]
        if control.common < 0 and g.ends[p]:
            continue
        goal = 1 << 30
        for i in range(size):  # the accepted stand first
            if not g.ends[g.fitting[i]]:
                break
            goal = min(goal, g.ranks[p, g.fitting[i]])
        worst_rival = goal - 1 if control.chance else goal
        taken, disjoint = empty(allowed), 0.0
        for i in range(size):
            h = g.fitting[i]
            removers = get(g.rows, h) & allowed
            if g.ranks[p, h] <= worst_rival and not g.ends[h] and not removers & taken:
                taken |= removers
                disjoint += 1.0 if removers else math.inf
                if disjoint >= least:
                    break
        least = min(least, disjoint)
        control.owed += size // 4
        if least <= 1:
            break
    return max(least, 1.0)
