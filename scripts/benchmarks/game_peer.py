"""The yardsticks for the game solvers: a plain compiled table, and a plain SAT model."""

from itertools import count, product
from time import perf_counter

import numba
import numpy as np
from pysat.formula import IDPool
from pysat.solvers import Cadical195

import optteach as ot


def arrays(instance: ot.Instance) -> tuple[np.ndarray, np.ndarray, int, int]:
    """Where each hypothesis errs on the allowed examples, σ, the start and the target."""
    cls = instance.cls.listed()
    allowed = [cls.column(x) for x in instance.examples_in(instance.game.allowed)]
    sigma = np.array([instance.preference.ranks(instance.cls, h) for h in range(cls.size)])
    return cls.differences(instance.target)[:, allowed], sigma, cls.index(instance.start), cls.index(instance.target)


@numba.njit(cache=True)
def table(errors, order, sigma, examples, start, target):
    """The adaptive worst case, from a table over (examples shown, hypothesis) that is filled from the fullest set down.

    `reply[S, h]` is the cost once the learner has moved from `h` after `S`. Repeats are tried until they gain nothing.
    """
    size = len(errors)
    reply, cost = np.empty((1 << examples, size), np.uint8), np.zeros(size, np.uint8)
    for shown in range((1 << examples) - 1, -1, -1):
        for h in range(size):
            if h != target and not errors[h] & shown:
                cost[h] = 200
                for x in range(examples):
                    if not shown >> x & 1:
                        cost[h] = min(cost[h], 1 + reply[shown | 1 << x, h])
        again = shown > 0
        while again:
            again = False
            for h in range(size):
                removers = errors[h] & shown
                if removers & (removers - 1):
                    continue
                best, worst = -1, 0
                for g in order[h]:
                    if best >= 0 and sigma[h, g] > best:
                        break
                    if not errors[g] & shown:
                        best, worst = sigma[h, g], max(worst, cost[g])
                reply[shown, h] = worst
                if not removers and worst + 1 < cost[h]:
                    cost[h], again = worst + 1, True
    return cost[start]


def plain_table(wrong: np.ndarray, sigma: np.ndarray, start: int, target: int) -> int:
    examples = wrong.shape[1]
    return int(table(wrong @ (1 << np.arange(examples)), sigma.argsort(axis=1), sigma, examples, start, target))


def plain_sat(wrong: np.ndarray, sigma: np.ndarray, start: int, target: int, seconds: float) -> int | None:
    """The non-adaptive cost by CaDiCaL, on "shown by round t" and "may hold h after round t"; None if out of time."""
    (size, examples), end, name = wrong.shape, perf_counter() + seconds, IDPool().id
    with Cadical195() as solver:
        solver.append_formula([[name(("holds", start, 0))], *([-name(("shown", x, 0))] for x in range(examples))])
        for t in count(1):
            shows = [name(("shows", x, t)) for x in range(examples)]
            for x in range(examples):
                now, before = name(("shown", x, t)), name(("shown", x, t - 1))
                solver.append_formula([[-now, before, shows[x]], [now, -before], [now, -shows[x]]])
                solver.append_formula([-shows[x], -other] for other in shows[:x])
            solver.add_clause(shows)
            fits = [name(("fits", g, t)) for g in range(size)]
            for g in range(size):
                removers = [name(("shown", x, t)) for x in np.flatnonzero(wrong[g]).tolist()]
                solver.append_formula([[fits[g], *removers], *([-fits[g], -x] for x in removers)])
            for h, g in product(range(size), repeat=2):
                if target not in (h, g) and sigma[h, g] <= sigma[h, target]:
                    better = [fits[b] for b in np.flatnonzero(sigma[h] < sigma[h, g]).tolist()]
                    solver.add_clause([-name(("holds", h, t - 1)), -fits[g], *better, name(("holds", g, t))])
            done, found = [-name(("holds", h, t)) for h in range(size)], None
            while found is None:
                if perf_counter() > end:
                    return None
                solver.conf_budget(2000)
                found = solver.solve_limited(done)
            if found:
                return t
    raise AssertionError
