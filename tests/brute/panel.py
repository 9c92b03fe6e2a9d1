"""Panels and teaching sets by their definitions. A cell is the set of its states, or None if it is unknown."""

from itertools import chain, combinations


def separators(row, other):
    return {j for j, (a, b) in enumerate(zip(row, other, strict=True)) if a and b and not a & b}


def subsets(columns):
    return map(set, chain.from_iterable(combinations(columns, k) for k in range(len(columns) + 1)))


def pairs_to_separate(groups, target):
    pairs = combinations(range(len(groups)), 2)
    return [(a, b) for a, b in pairs if groups[a] != groups[b] and target in (None, groups[a], groups[b])]


def is_panel(chosen, sets, times, required):
    return required <= chosen and all(len(chosen & s) >= times or s <= chosen for s in sets)


def least_panel(sets, times, required, costs, allowed):
    panels = (chosen for chosen in subsets(allowed) if is_panel(chosen, sets, times, required))
    return min(sum(costs[j] for j in chosen) for chosen in panels)


def least_teaching_set(rows, groups, target):
    """The size of the smallest set that tells a row from every row of another group, or None."""
    sets = [separators(rows[target], row) for row, group in zip(rows, groups, strict=True) if group != groups[target]]
    return next((len(chosen) for chosen in subsets(range(len(rows[0]))) if all(chosen & s for s in sets)), None)
