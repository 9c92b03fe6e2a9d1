"""Branch and bound with a Lagrangian bound, for sparse covers with many chosen columns.

Give each row a price `u ≥ 0`, and call a column's weight less the prices of its rows its reduced weight. A cover hits
each row at least once, so it weighs at least the sum of all prices and of all negative reduced weights. Taking a
column of positive reduced weight raises that bound by as much, and so does leaving out one of negative reduced weight:
where this passes the limit, the column is fixed.

The best prices give the bound of the linear relaxation. They are sought in floating point by the volume algorithm
(Barahona and Anbil 2000), whose averaged solution also picks the column to branch on. Since any prices give a true
bound, they are then rounded, and all pruning and fixing is done in exact integers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.cover.problem import Integers
from optteach.cover.rows import DONE, FOUND, PAUSED, SLICE, U
from optteach.cover.sparse import Indices, Sparse
from optteach.jit import inner, integer, kernel

FREE = 2**31
"""The depth at which a column that is not fixed counts as fixed."""
DEPTH, FLOOR = range(2)

Floats = NDArray[np.float64]


class Branching(NamedTuple):
    """A search that can be resumed."""

    status: Integers
    """The depth, and a bound on the covers that are still to be met."""
    fixed_at: Integers
    taken: NDArray[np.bool_]
    branch: Integers
    """The column that each depth has taken in its child."""
    prices: Floats
    shares: Floats
    """How much of each column the relaxation took when last solved."""
    found: NDArray[np.bool_]


class Subproblem(NamedTuple):
    """The rows that are not hit and the free columns that have any of them, both numbered from 0."""

    rows: Indices
    columns: Indices
    start: Indices
    entries: Indices
    local: Integers
    """Each row's number in the node, or -1."""
    sizes: Integers
    whole: Integers
    """Prices in integers."""
    reduced: Integers
    by_row: Floats
    by_column: Floats


def new_tree(cover: Sparse) -> tuple[Branching, Subproblem]:
    """A search at its root. Each row's first price is the least weight for each row among its columns."""
    m, n = len(cover.row_start) - 1, len(cover.weights)
    rates = cover.weights / np.maximum(np.diff(cover.column_start), 1)
    prices = np.minimum.reduceat(rates[cover.columns], cover.row_start[:-1])
    flags = np.zeros((2, n), np.bool_)
    tree = Branching(
        np.zeros(2, np.int64), np.full(n, FREE), flags[0], np.empty(n + 1, np.int64), prices, np.zeros(n), flags[1]
    )
    indices = [np.empty(size, np.uint32) for size in (m, n, n + 1, len(cover.rows) + 1)]
    integers = [np.empty(size, np.int64) for size in (m, m, m, n)]
    return tree, Subproblem._make((*indices, *integers, np.empty((4, m)), np.empty((3, n))))


@inner
def _gather(cover: Sparse, tree: Branching, node: Subproblem, depth: int) -> tuple[int, int, int]:
    """Fill in the node. Returns its numbers of rows and columns, and the weight taken."""
    spent = m = n = filled = 0
    for i in range(len(node.local)):
        node.local[i] = 0
    for j in range(len(cover.weights)):
        if tree.fixed_at[j] > depth:
            tree.fixed_at[j], tree.taken[j] = FREE, False
        elif tree.taken[j]:
            spent += cover.weights[j]
            for e in range(cover.column_start[j], cover.column_start[j + 1]):
                node.local[cover.rows[U(e)]] = -1
    for i in range(len(node.local)):
        if node.local[i] == 0:
            node.local[i], node.rows[m], node.sizes[m] = m, i, 0
            m += 1
    node.start[0] = 0
    for j in range(len(cover.weights)):
        if tree.fixed_at[j] == FREE:
            for e in range(cover.column_start[j], cover.column_start[j + 1]):
                i = node.local[cover.rows[U(e)]]
                node.entries[U(filled)] = i
                filled += i >= 0
            if filled == node.start[n]:
                tree.fixed_at[j] = depth
            else:
                node.columns[n], node.start[n + 1] = j, filled
                n += 1
    for e in range(filled):
        node.sizes[node.entries[e]] += 1
    return m, n, spent


@inner
def _take_forced(tree: Branching, node: Subproblem, n: int, depth: int) -> None:
    for k in range(n):
        for e in range(node.start[k], node.start[k + 1]):
            if node.sizes[node.entries[U(e)]] == 1:
                tree.fixed_at[node.columns[k]], tree.taken[node.columns[k]] = depth, True


@inner
def _raise_prices(cover: Sparse, tree: Branching, node: Subproblem, m: int, n: int, left: int, root: bool) -> int:
    """Improve the node's prices until their bound passes `left`, or stalls. Returns the work."""
    best, trial, direction, slope = node.by_row[0], node.by_row[1], node.by_row[2], node.by_row[3]
    weights, shares, reduced = node.by_column[0], node.by_column[1], node.by_column[2]
    start, entries = node.start, node.entries
    for i in range(m):
        trial[i], direction[i] = tree.prices[node.rows[i]], 0.0
    for k in range(n):
        weights[k], shares[k] = cover.weights[node.columns[k]], 0.0
    bound, earlier, pace, failures, used = -np.inf, -np.inf, 0.3, 0, 0
    size = integer(start[n]) + 4 * (m + n)
    rounds, patience = (500, 20) if root else (100, 2)
    while used < rounds and used * size < 3 * SLICE:
        used += 1
        value = 0.0
        for i in range(m):
            value += trial[i]
            slope[i] = 1.0
        for k in range(n):
            rest = weights[k]
            for e in range(start[k], start[k + 1]):
                rest -= trial[entries[U(e)]]
            reduced[k] = rest
            if rest < 0:
                value += rest
                for e in range(start[k], start[k + 1]):
                    slope[entries[U(e)]] -= 1.0
        blend = max(1.0 / used, 0.03)
        for k in range(n):
            shares[k] += blend * ((reduced[k] < 0) - shares[k])
        if value > bound:
            bound, failures, pace = value, 0, min(2.0, pace * 1.06)
            for i in range(m):
                best[i] = trial[i]
        else:
            failures += 1
            if failures % 2 == 0:
                pace *= 0.55
        if bound > left + 0.001:
            break
        if used % 10 == 0:
            if (bound - earlier) * patience < left - bound:
                break
            earlier = bound
        norm = 1e-9
        for i in range(m):
            direction[i] += blend * (slope[i] - direction[i])
            norm += direction[i] * direction[i] if (direction[i] > 0) | (best[i] > 0) else 0.0
        step = pace * (left + 1 - bound) / norm
        for i in range(m):
            trial[i] = max(0.0, best[i] + step * direction[i])
    for i in range(m):
        tree.prices[node.rows[i]] = best[i]
    for k in range(n):
        tree.shares[node.columns[k]] = shares[k]
    return used * size


@inner
def _exact_bound(cover: Sparse, tree: Branching, node: Subproblem, m: int, n: int, scale: int, heaviest: int) -> int:
    """The bound and the reduced weights of the rounded prices, all times `scale`."""
    bound = 0
    for i in range(m):
        price = tree.prices[node.rows[i]]
        node.whole[i] = integer(min(price, heaviest) * scale) if price > 0 else 0
        bound += node.whole[i]
    for k in range(n):
        rest = cover.weights[node.columns[k]] * scale
        for e in range(node.start[k], node.start[k + 1]):
            rest -= node.whole[node.entries[U(e)]]
        node.reduced[k] = rest
        bound += min(rest, 0)
    return bound


@inner
def _branch_column(cover: Sparse, tree: Branching, node: Subproblem, n: int) -> int:
    """A free column that the relaxation is unsure of, and that matters: heavy, and in many short rows."""
    best, best_score = -1, -1.0
    for k in range(n):
        j = integer(node.columns[k])
        if tree.fixed_at[j] == FREE:
            share, reach = tree.shares[j], 0.0
            for e in range(node.start[k], node.start[k + 1]):
                reach += 1.0 / node.sizes[node.entries[U(e)]]
            score = (share + 0.001) * (1.1 - share) * (cover.weights[j] + 0.001) * reach
            if score > best_score:
                best, best_score = j, score
    return best


@kernel
def advance(cover: Sparse, tree: Branching, node: Subproblem, limit: int, work: int) -> tuple[int, int]:
    """Search on for a cover that weighs at most `limit`. Returns FOUND, PAUSED or DONE, and the work left.

    `limit` may fall between calls. Every irredundant cover within it is met once.
    """
    heaviest = total = integer(1)
    for weight in cover.weights:
        heaviest, total = max(heaviest, weight), total + weight
    # No price passes the heaviest weight, so no sum overflows.
    scale = min(2**30, 2**62 // (heaviest * (len(cover.rows) + len(node.rows)) + total))
    depth, status = tree.status[DEPTH], PAUSED
    while depth >= 0 and work > 0 and status == PAUSED:
        m, n, spent = _gather(cover, tree, node, depth)
        left, shortest = limit - spent, 2
        work -= 2 * (len(node.rows) + len(node.columns)) + 4 * integer(node.start[n]) + 16 * (m + n)
        for i in range(m):
            shortest = min(shortest, node.sizes[i])
        if left >= 0 and m == 0:
            for j in range(len(tree.found)):
                tree.found[j] = tree.taken[j]
            status = FOUND
        elif left >= 0 and shortest == 1:
            _take_forced(tree, node, n, depth)
            continue
        elif left >= 0 and shortest > 1:
            work -= _raise_prices(cover, tree, node, m, n, left, depth == 0)
            bound = _exact_bound(cover, tree, node, m, n, scale, heaviest)
            slack, fixed, taken = left * scale - bound, 0, False
            if depth == 0:
                tree.status[FLOOR] = max(tree.status[FLOOR], spent - (-bound // scale))
            if slack >= 0:
                for k in range(n):
                    if abs(node.reduced[k]) > slack:
                        tree.fixed_at[node.columns[k]], tree.taken[node.columns[k]] = depth, node.reduced[k] < 0
                        fixed, taken = fixed + 1, taken or node.reduced[k] < 0
                if not taken and 4 * fixed < 3 * n:
                    column = _branch_column(cover, tree, node, n)
                    tree.branch[depth], tree.fixed_at[column], tree.taken[column] = column, depth + 1, True
                    depth += 1
                continue
        depth -= 1
        if depth >= 0:
            tree.fixed_at[tree.branch[depth]], tree.taken[tree.branch[depth]] = depth, False
    tree.status[DEPTH] = depth
    return (DONE if depth < 0 and status == PAUSED else status), work
