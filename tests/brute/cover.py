"""Covers and teaching sets by trying every subset."""

from fractions import Fraction
from itertools import combinations


def optimal_covers(rows, examples, costs=None):
    """The least cost and every cover that has it, smallest first. `rows` are sets of columns."""
    if not all(rows):
        return None, []
    costs = [Fraction(1)] * examples if costs is None else [Fraction(str(cost)) for cost in costs]
    cheapest = sorted(costs)
    best, covers = None, []
    for size in range(examples + 1):
        if best is not None and sum(cheapest[:size]) > best:
            break
        for columns in combinations(range(examples), size):
            if not any(row.isdisjoint(columns) for row in rows):
                cost = sum(costs[j] for j in columns)
                if best is None or cost < best:
                    best, covers = cost, []
                if cost == best:
                    covers.append(columns)
    return best, covers


def rival_rows(table, target, preference=None):
    """For each rival, the columns where both labels are known and differ. A row equal to the target's is no rival."""
    own = table[target]
    return [
        {j for j, (a, b) in enumerate(zip(row, own, strict=True)) if a != b and a is not None and b is not None}
        for i, row in enumerate(table)
        if row != own and (preference is None or preference[i] <= preference[target])
    ]


def optimal_teaching_sets(table, target, preference=None, costs=None):
    return optimal_covers(rival_rows(table, target, preference), len(table[0]), costs)


def teaches(table, target, shown, preference, accepted):
    """Whether every favourite after a set is accepted. A cell is a set of states."""
    fits = [i for i, row in enumerate(table) if all(row[j] & table[target][j] for j in shown)]
    best = min(preference[i] for i in fits)
    return all(i in accepted for i in fits if preference[i] == best)


def cheapest_that_teach(table, target, preference, accepted, allowed, costs):
    """The least cost and every set of allowed examples that has it, smallest first."""
    subsets = [shown for size in range(len(allowed) + 1) for shown in combinations(sorted(allowed), size)]
    price = {s: sum(costs[j] for j in s) for s in subsets if teaches(table, target, s, preference, accepted)}
    least = min(price.values(), default=None)
    return least, [shown for shown in price if price[shown] == least]
