"""Simulated annealing for a sticky preference under which a few rounds reach every hypothesis. It proves nothing.

With a strict order for each hypothesis the learner has no choice, so from a start the examples span a tree, and the
hypotheses in that tree are those that can be taught. A move takes a hypothesis that is missing, follows some of its
examples, and moves it just ahead of the one that the learner chose on the way.

If flipping the labels of some examples maps the class to itself, the orders may be images of each other under those
flips. Then one start of each orbit stands for all.
"""

from collections.abc import Sequence
from math import perm
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.dimensions.symmetry import Codes, Flags, Numbers, Symmetry, products
from optteach.jit import inner, kernel
from optteach.model.budget import Budget

WORK_PER_CALL = 20_000_000
MAX_TREES = 200_000_000
"""The work of going through the trees of all starts once, above which a number of rounds is not tried."""
TEMPERATURE = 0.2
DRAWS = 1 << 15


class _Learner(NamedTuple):
    """Hypothesis `h` prefers the images under `flips[flip[h]]` of `orders[leader[h]]`, best first."""

    codes: Codes
    usable: Flags
    orders: Numbers
    flips: Numbers
    flip: Numbers
    leader: Numbers


def annealed_orders(
    codes: Codes, usable: Flags, starts: Numbers, rounds: int, group: Sequence[Symmetry], work: int, budget: Budget
) -> Numbers | None:
    """For each row, all rows from the best to the worst, if the search succeeds. `group` has flips of binary labels."""
    (count, width), labels = codes.shape, int(codes.max()) + 1
    flips = products([g.rows for g in group], count, count)
    leader, flip = flips.min(axis=0), flips.argmin(axis=0)
    starts = np.unique(leader[starts])
    if len(starts) * perm(width, rounds - 1) * labels ** (rounds - 1) * (count + 10 * width) > MAX_TREES:
        return None
    rng = np.random.default_rng(work)
    orders = np.zeros((count, count), np.int64)
    for row in np.unique(leader).tolist():
        budget.check()
        orders[row] = np.argsort((codes != codes[row]).sum(axis=1) + rng.random(count))
    learner = _Learner(np.array(codes), np.array(usable), orders, flips, flip, leader)
    trees = np.zeros((2, len(starts), count), np.int64)
    missing = np.full((2, len(starts)), -1)
    winners, path = np.empty((rounds, width, labels), np.int64), np.empty((rounds, 4), np.int64)
    while work > 0:
        budget.check()
        work -= _anneal(learner, starts, trees, missing, winners, path, rng.random(DRAWS), min(work, WORK_PER_CALL))
        if not missing[0].any():
            return np.take_along_axis(flips[flip], orders[leader], axis=1)
    return None


_REACHED, _CONSULTED = 1, 2
"""Flags of a hypothesis in a start's tree: the learner comes to it, or follows the order that it leads."""
_HOLDER, _EXAMPLE, _LABEL, _NEXT = range(4)


@kernel
def _anneal(
    learner: _Learner,
    starts: Numbers,
    trees: Numbers,
    missing: Numbers,
    winners: Numbers,
    path: Numbers,
    draws: NDArray[np.float64],
    work: int,
) -> int:
    """Make moves until nothing is missing, or the work or the draws end. Returns the work.

    `trees[0]` and `missing[0]` describe the present orders, and `trees[1]` and `missing[1]` those on trial.
    """
    count, used, total = len(learner.codes), 0, 0
    for s in range(len(starts)):
        if missing[0, s] < 0:
            missing[0, s], cost = _grow(learner, starts[s], trees[0, s], winners, path)
            used += cost
        total += missing[0, s]
    step = len(path) + 5
    for at in range(0, len(draws) - step, step):
        if total == 0 or used > work:
            break
        used += 10 * count
        s, target = int(draws[at] * len(starts)), int(draws[at + 1] * count)
        while missing[0, s] == 0:
            s = (s + 1) % len(starts)
        # Moving a hypothesis that is not missing may free a place for one that is.
        while draws[at + 2] < 0.7 and trees[0, s, target] & _REACHED:
            target = (target + 1) % count
        holder, place = _lost_turn(learner, starts[s], target, path, draws[at + 4 : at + step])
        if holder < 0:
            continue
        order, old = learner.orders[learner.leader[holder]], place
        while learner.flips[learner.flip[holder], order[old]] != target:
            old += 1
        _move(order, old, place)
        change = 0
        for s in range(len(starts)):
            missing[1, s] = -1
            if trees[0, s, learner.leader[holder]] & _CONSULTED:
                missing[1, s], cost = _grow(learner, starts[s], trees[1, s], winners, path)
                change, used = change + missing[1, s] - missing[0, s], used + cost
        if change > 0 and draws[at + 3] >= np.exp(-change / TEMPERATURE):
            _move(order, place, old)
            continue
        total += change
        for s in range(len(starts)):
            if missing[1, s] >= 0:
                missing[0, s] = missing[1, s]
                for h in range(count):
                    trees[0, s, h] = trees[1, s, h]
    return used


@inner
def _move(order: Numbers, old: int, new: int) -> None:
    moved, step = order[old], 1 if old < new else -1
    for i in range(old, new, step):
        order[i] = order[i + step]
    order[new] = moved


@inner
def _fits(codes: Codes, row: int, path: Numbers, shown: int) -> bool:
    wrong = 0
    for level in range(shown):
        wrong |= codes[row, path[level, _EXAMPLE]] ^ path[level, _LABEL]
    return wrong == 0


@inner
def _lost_turn(
    learner: _Learner, start: int, target: int, path: Numbers, draws: NDArray[np.float64]
) -> tuple[int, int]:
    """Show random examples of the target. Returns a holder that moved to another, and that one's place in its order.

    It is mostly the last such holder, and -1 if there is none.
    """
    codes, width = learner.codes, learner.codes.shape[1]
    holder, lost, lost_place = start, -1, 0
    for level in range(len(path)):
        x = int(draws[level] * width)
        for _ in range(width):
            x = x if learner.usable[target, x] else (x + 1) % width
        path[level, _EXAMPLE], path[level, _LABEL] = x, codes[target, x]
        order, flips, place = learner.orders[learner.leader[holder]], learner.flips[learner.flip[holder]], 0
        while not _fits(codes, flips[order[place]], path, level + 1):
            place += 1
        if place and flips[order[place]] != target and (lost < 0 or draws[len(path)] < 0.9):
            lost, lost_place = holder, place
        holder = flips[order[place]]
    return lost, lost_place


@inner
def _grow(learner: _Learner, start: int, tree: Numbers, winners: Numbers, path: Numbers) -> tuple[int, int]:
    """Flag the tree of a start. Returns how many hypotheses it lacks, and the work.

    `winners[t, x, y]` is where the learner goes if, after the first `t` examples of `path`, it is shown `x` with `y`.
    """
    codes, (rounds, width, labels) = learner.codes, winners.shape
    for h in range(len(tree)):
        tree[h] = 0
    tree[start], lacking, work = _REACHED, len(tree) - 1, len(tree)
    path[0, _HOLDER], path[0, _NEXT], level = start, -1, 0
    while level >= 0:
        if path[level, _NEXT] < 0:
            holder, open_places = path[level, _HOLDER], width * labels - level * (labels - 1)
            tree[learner.leader[holder]] |= _CONSULTED
            for x in range(width):
                for y in range(labels):
                    winners[level, x, y] = -1
            flips = learner.flips[learner.flip[holder]]
            for candidate in learner.orders[learner.leader[holder]]:
                row, work = flips[candidate], work + 2
                if _fits(codes, row, path, level):
                    work += 2 * width
                    for x in range(width):
                        if winners[level, x, codes[row, x]] < 0:
                            winners[level, x, codes[row, x]] = row
                            open_places -= 1
                            if learner.usable[row, x] and not tree[row] & _REACHED:
                                tree[row] |= _REACHED
                                lacking -= 1
                    if open_places == 0:
                        break
        path[level, _NEXT] += 1
        if level + 1 == rounds or path[level, _NEXT] == width * labels:
            level -= 1
            continue
        x, y = path[level, _NEXT] // labels, path[level, _NEXT] % labels
        row, repeated = winners[level, x, y], False
        for earlier in range(level):
            repeated |= path[earlier, _EXAMPLE] == x
        if row >= 0 and learner.usable[row, x] and not repeated:
            path[level, _EXAMPLE], path[level, _LABEL] = x, y
            level += 1
            path[level, _HOLDER], path[level, _NEXT] = row, -1
    return lacking, work
