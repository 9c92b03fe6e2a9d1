"""The expected number of rounds of a fixed teacher, or of the best among a few, exactly."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from math import lcm
from typing import TypeVar, cast

from optteach.model.budget import Budget

S = TypeVar("S", bound=Hashable)


def expected_steps(
    successors: Mapping[S, Sequence[S | None]], budget: Budget | None = None, known: Mapping[S, Fraction] | None = None
) -> dict[S, Fraction | None]:
    """The solution of `v(s) = 1 + mean of v over s's successors`, where the successor None is the target, with `v = 0`.

    The value None is infinite: the chain can get from there to where it never ends. A state with no successors is such.
    `known` gives the values of successors that have no entry of their own.
    """
    budget = budget or Budget()
    values: dict[S, Fraction | None] = dict(known or {})
    for component in _components(successors):
        budget.check()
        values.update(_solve(component, successors, values, budget))
    return values


def least_expected_steps(
    options: Mapping[S, Sequence[Sequence[S | None]]], known: Mapping[S, Fraction], budget: Budget
) -> tuple[dict[S, Fraction], dict[S, int]]:
    """The lowest values if each state may choose among some lists of successors, and each state's choice.

    This is policy iteration, a component at a time. The first options must be sure to end, and a state leaves its
    option only for a cheaper one, so every choice on the way is sure to end too.
    """
    values, chosen = dict(known), dict.fromkeys(options, 0)

    def cost(after: Sequence[S | None]) -> Fraction:
        terms = [values[s] for s in after if s is not None]
        unit = lcm(*[term.denominator for term in terms])
        return Fraction(
            sum([t.numerator * (unit // t.denominator) for t in terms]) + unit * len(after), unit * len(after)
        )

    successors = {s: list(dict.fromkeys(chain(*own))) for s, own in options.items()}
    for component in _components(successors):
        cyclic, improved = len(component) > 1 or component[0] in successors[component[0]], True
        while improved:
            budget.check()
            if cyclic:
                present = {s: options[s][chosen[s]] for s in component}
                outside = {
                    t: values[t] for after in present.values() for t in after if t is not None and t not in present
                }
                values |= cast(dict[S, Fraction], expected_steps(present, budget, outside))
            improved = False
            for s in component:
                costs = list(map(cost, options[s]))
                if min(costs) < costs[chosen[s]]:
                    chosen[s], improved = costs.index(min(costs)), cyclic
                if not cyclic:
                    values[s] = min(costs)
    return values, chosen


def _components(successors: Mapping[S, Sequence[S | None]]) -> Iterator[list[S]]:
    """The strongly connected components, each after all that it leads to."""
    edges = {s: [t for t in after if t is not None and t != s and t in successors] for s, after in successors.items()}
    try:
        return ([state] for state in list(TopologicalSorter(edges).static_order()))
    except CycleError:
        import networkx as nx

        graph = nx.condensation(nx.DiGraph(edges))
        return (list(graph.nodes[i]["members"]) for i in reversed(list(nx.topological_sort(graph))))


def _solve(
    component: list[S], successors: Mapping[S, Sequence[S | None]], known: Mapping[S, Fraction | None], budget: Budget
) -> Mapping[S, Fraction | None]:
    """Gauss-Jordan elimination on sparse rows. Row `s` says `v(s) = row[None] + sum of row[t] * v(t)`."""
    rows: dict[S, dict[S | None, Fraction]] = {}
    for state in component:
        if not successors[state]:
            return dict.fromkeys(component)
        row = rows[state] = {None: Fraction(1)}
        for after, times in Counter(successors[state]).items():
            share = Fraction(times, len(successors[state]))
            if after is None:
                continue
            if after not in known:
                row[after] = share
            elif (value := known[after]) is None:
                return dict.fromkeys(component)
            else:
                row[None] += share * value
    for state, row in rows.items():
        leaves = 1 - row.pop(state, Fraction(0))
        if not leaves:
            return dict.fromkeys(component)
        if leaves != 1:
            row.update({after: share / leaves for after, share in row.items()})
        for other in rows.values():
            if weight := other.pop(state, None):
                budget.check()
                other.update({after: other.get(after, 0) + weight * share for after, share in row.items()})
    return {state: row[None] for state, row in rows.items()}
