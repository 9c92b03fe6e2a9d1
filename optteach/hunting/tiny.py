"""Measures of a batch of tiny binary classes, straight from their definitions.

The general solvers spend far longer preparing one class than these spend on it. Classes are as in `census`. Sets of
examples and sets of hypotheses are both masks, and `columns[x]` is the set of hypotheses that say 1 on example `x`.
Each kernel writes one row of `out` for each class.
"""

import numpy as np

from optteach.hunting.census import Classes, Numbers
from optteach.jit import inner, kernel, lowest_bit, popcount

CHEAPEST_FIRST = ("shattering", "recursive", "teaching", "no_clash", "queries", "games")


@inner
def _transpose(rows: Numbers, columns: Numbers) -> None:
    for x in range(len(columns)):
        column = 0
        for h in range(len(rows)):
            column |= (rows[h] >> x & 1) << h
        columns[x] = column


@inner
def _next_set(shown: int) -> int:
    """The next larger mask with as many bits."""
    carried = shown + (shown & -shown)
    return int(carried | (shown ^ carried) >> lowest_bit(shown) + 2)


@inner
def _agreeing(row: int, shown: int, columns: Numbers, among: int) -> int:
    """The hypotheses that agree with a row on some examples."""
    while shown:
        x = lowest_bit(shown)
        shown &= shown - 1
        among &= columns[x] ^ (row >> x & 1) - 1
    return among


@inner
def _teachable(row: int, size: int, columns: Numbers, rivals: int) -> bool:
    """Whether some `size` examples tell a row from all its rivals."""
    shown = (1 << size) - 1
    while shown >> len(columns) == 0:
        if _agreeing(row, shown, columns, rivals) == 0:
            return True
        if shown == 0:
            break
        shown = _next_set(shown)
    return False


@kernel
def teaching(classes: Classes, examples: int, out: Numbers) -> None:
    """The largest, the smallest and the total size of the teaching sets."""
    columns, count = np.empty(examples, np.int64), classes.shape[1]
    for i in range(len(classes)):
        _transpose(classes[i], columns)
        largest, smallest, total = 0, examples, 0
        for h in range(count):
            size = 0
            while not _teachable(classes[i, h], size, columns, (1 << count) - 1 ^ 1 << h):
                size += 1
            largest, smallest, total = max(largest, size), min(smallest, size), total + size
        out[i, 0], out[i, 1], out[i, 2] = largest, smallest, total


@kernel
def recursive(classes: Classes, examples: int, out: Numbers) -> None:
    """`rtd`: remove whatever `size` examples teach, and allow one more only when nothing is left to remove."""
    columns, count = np.empty(examples, np.int64), classes.shape[1]
    for i in range(len(classes)):
        _transpose(classes[i], columns)
        left, size = (1 << count) - 1, 0
        while left:
            before = left
            for h in range(count):
                if left >> h & 1 and _teachable(classes[i, h], size, columns, left ^ 1 << h):
                    left ^= 1 << h
            size += left == before
        out[i, 0] = size


@kernel
def shattering(classes: Classes, examples: int, out: Numbers) -> None:
    """`vcd`. The subsets of a shattered set are shattered, so the first size that fails ends the search."""
    seen, count = np.empty(1 << examples, np.int64), classes.shape[1]
    for pattern in range(len(seen)):
        seen[pattern] = 0
    stamp = 0
    for i in range(len(classes)):
        size, shown = 0, 1
        while 2 << size <= count and shown >> examples == 0:
            stamp += 1
            patterns = 0
            for row in classes[i]:
                patterns += seen[row & shown] != stamp
                seen[row & shown] = stamp
            if patterns == 2 << size:
                size += 1
                shown = (2 << size) - 1
            else:
                shown = _next_set(shown)
        out[i, 0] = size


@kernel
def queries(classes: Classes, examples: int, out: Numbers) -> None:
    """`queries`. `depth[asked, h]` is what remains to do once the examples `asked` have had the answers of `h`."""
    columns, count = np.empty(examples, np.int64), classes.shape[1]
    depth = np.empty((1 << examples, count), np.int64)
    for i in range(len(classes)):
        _transpose(classes[i], columns)
        for asked in range((1 << examples) - 1, -1, -1):
            for h in range(count):
                alive = _agreeing(classes[i, h], asked, columns, (1 << count) - 1)
                if lowest_bit(alive) < h:
                    depth[asked, h] = depth[asked, lowest_bit(alive)]
                    continue
                best = 0 if alive == 1 << h else examples
                for x in range(examples):
                    yes, no = alive & columns[x], alive & ~columns[x]
                    if yes and no:
                        after = depth[asked | 1 << x]
                        best = min(best, 1 + max(after[lowest_bit(yes)], after[lowest_bit(no)]))
                depth[asked, h] = best
        out[i, 0] = depth[0, 0]


@kernel
def no_clash(classes: Classes, examples: int, patience: int, out: Numbers) -> None:
    """A lower and an upper bound on `nctd`, which nearly always meet.

    Two hypotheses that differ on one example only need it in one of their sets, so the sets' mean size is at least
    the number of such pairs over the number of hypotheses. From there, each size is tried by backtracking. Adding an
    example to a set makes no clash, so only full sets are tried: the first 62 of them, and failure proves nothing
    if there are more, or if it comes from giving up after `patience` choices.
    """
    count = classes.shape[1]
    holding, work = np.empty(examples, np.int64), np.empty((count + 2, count + 2), np.int64)
    helpful = np.empty((count, count), np.int64)
    for i in range(len(classes)):
        rows, pairs = classes[i], 0
        for h in range(count):
            for g in range(h):
                pairs += popcount(rows[h] ^ rows[g]) == 1
        lower = upper = max(min(count - 1, 1), (pairs + count - 1) // count)
        while 0 < upper < examples:
            shown, sets = (1 << upper) - 1, 0
            for x in range(examples):
                holding[x] = 0
            while shown >> examples == 0 and sets < 62:
                for x in range(examples):
                    holding[x] |= (shown >> x & 1) << sets
                shown, sets = _next_set(shown), sets + 1
            for h in range(count):
                for g in range(h + 1):
                    # The sets that hold none of the examples on which the two differ, and then the others.
                    helpful[h, g] = helpful[g, h] = ~_agreeing(0, rows[h] ^ rows[g], holding, -1)
            steps = _assign(helpful, sets, patience, work)
            if steps < 0:
                break
            upper += 1
            if steps < patience and shown >> examples:
                lower = upper
        out[i, 0], out[i, 1] = lower, upper


@inner
def _assign(helpful: Numbers, sets: int, patience: int, work: Numbers) -> int:
    """-1 if each hypothesis can get a set so that every pair has a helpful one; else the number of choices tried.

    Level `t` of `work` holds the sets still open to each hypothesis, who has none yet, and who chooses here. That is
    the one with the fewest sets for the dead ends that it had a part in, which the last level counts.
    """
    count, blame = len(helpful), work[-1]
    for h in range(count):
        work[0, h], blame[h] = (1 << sets) - 1, 1
    work[0, count], work[0, count + 1] = (1 << count) - 1, 0
    level = steps = 0
    while level >= 0 and steps < patience:
        h, after = work[level, count + 1], work[level + 1]
        if work[level, h] == 0:
            level -= 1
            continue
        steps += 1
        for g in range(count):
            after[g] = work[level, g]
        after[h] &= -after[h]
        work[level, h] ^= after[h]
        waiting = work[level, count] ^ 1 << h
        if waiting == 0:
            return -1
        if _narrow(helpful, after, 1 << h, waiting, blame):
            best = lowest_bit(waiting)
            for g in range(best, count):
                if waiting >> g & 1 and popcount(after[g]) * blame[best] < popcount(after[best]) * blame[g]:
                    best = g
            level += 1
            after[count], after[count + 1] = waiting, best
    return steps


@inner
def _narrow(helpful: Numbers, options: Numbers, changed: int, waiting: int, blame: Numbers) -> bool:
    """If one of a pair has no helpful set left, the other needs one. False if that leaves a hypothesis without sets."""
    while changed:
        h, others = lowest_bit(changed), waiting & ~(changed & -changed)
        changed &= changed - 1
        while others:
            g = lowest_bit(others)
            others &= others - 1
            kept = options[g] & (helpful[h, g] | -int(options[h] & helpful[h, g] != 0))
            if kept == 0:
                blame[g], blame[h] = blame[g] + 1, blame[h] + 1
                return False
            changed |= (kept != options[g]) << g
            options[g] = kept
    return True


@kernel
def games(classes: Classes, examples: int, hamming: bool, out: Numbers) -> None:
    """`adaptive`, `non-adaptive` and `gap`, for the Hamming learner or the classical one.

    No example is shown twice. The Hamming learner would stay where it is, and the classical one may.
    """
    columns, count = np.empty(examples, np.int64), classes.shape[1]
    moves, rounds = np.empty((1 << examples, count), np.int64), np.empty((1 << examples, count), np.int64)
    path = np.empty((examples + 1, 3), np.int64)
    for i in range(len(classes)):
        rows = classes[i]
        _transpose(rows, columns)
        out[i, 0] = out[i, 1] = out[i, 2] = 0
        for target in range(count):
            for shown in range((1 << examples) - 1, -1, -1):
                alive = _agreeing(rows[target], shown, columns, (1 << count) - 1 ^ 1 << target)
                for h in range(count):
                    # Only a hypothesis that agreed with all but the last example can be asked to move.
                    if popcount((rows[h] ^ rows[target]) & shown) <= 1:
                        moves[shown, h] = _nearest(rows, h, alive | 1 << target) & alive if hamming else alive
                    if alive >> h & 1:
                        rounds[shown, h] = _best_round(moves, rounds, shown, h, examples)
            for start in range(count):
                if start != target:
                    adaptive = fixed = rounds[0, start]
                    while not _has_sequence(moves, start, fixed, examples, path):
                        fixed += 1
                    out[i, 0], out[i, 1] = max(out[i, 0], adaptive), max(out[i, 1], fixed)
                    out[i, 2] = max(out[i, 2], fixed - adaptive)


@inner
def _nearest(rows: Numbers, current: int, alive: int) -> int:
    nearest, least = 0, 64
    while alive:
        h = lowest_bit(alive)
        alive &= alive - 1
        distance = popcount(rows[h] ^ rows[current])
        if distance < least:
            nearest, least = 0, distance
        nearest |= (distance == least) << h
    return nearest


@inner
def _best_round(moves: Numbers, rounds: Numbers, shown: int, current: int, examples: int) -> int:
    best = examples
    for x in range(examples):
        if not shown >> x & 1:
            replies, worst = moves[shown | 1 << x, current], 0
            while replies:
                worst = max(worst, rounds[shown | 1 << x, lowest_bit(replies)])
                replies &= replies - 1
            best = min(best, 1 + worst)
    return best


@inner
def _has_sequence(moves: Numbers, start: int, length: int, examples: int, path: Numbers) -> bool:
    """Level `t` of `path` holds the examples shown, where the learner may still be, and the next example to try."""
    path[0, 0], path[0, 1], path[0, 2] = 0, 1 << start, 0
    level = 0
    while level >= 0:
        x = path[level, 2]
        if level == length or x == examples:
            level -= 1
            continue
        path[level, 2] += 1
        if not path[level, 0] >> x & 1:
            shown, held, after = path[level, 0] | 1 << x, path[level, 1], 0
            while held:
                after |= moves[shown, lowest_bit(held)]
                held &= held - 1
            if after == 0:
                return True
            level += 1
            path[level, 0], path[level, 1], path[level, 2] = shown, after, 0
    return False
