"""Rules for teaching sets, and for the measures that are made of them. docs/certificates.md argues each."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from optteach.checker.problems import Problem
from optteach.checker.reading import Rejected, TooLarge, at, disjoint, members, need, whole

IsRival = Callable[[str, str], bool]
"""Whether a hypothesis must be ruled out to teach a target."""


def set_cost(problem: Problem, target: str, is_rival: IsRival, examples: list[str]) -> Fraction:
    """The cost of a set that leaves no rival."""
    problem.budget.check()
    shown = problem.mask(examples)
    for h in problem.consistent(target, shown):
        if h != target and is_rival(h, target):
            raise Rejected(f"the set for {target!r} leaves the rival {h!r}")
    return Fraction(sum(problem.costs[j] for j in members(shown)) if problem.costs else shown.bit_count())


def check_set_bound(problem: Problem, target: str, is_rival: IsRival, bound: Fraction | None, proof: Any) -> None:
    """No teaching set costs less than the bound. With the bound None, there is none at all."""
    rows = [problem.errors(target, h) for h in proof["rivals"]]
    need(all(h != target and is_rival(h, target) for h in proof["rivals"]), "it uses a hypothesis that is no rival")
    check_cover_bound(problem, rows, bound, proof["steps"])


def check_cover_bound(problem: Problem, rows: list[int], bound: Fraction | None, steps: list[Any]) -> None:
    """No set that meets every row costs less than the bound.

    A case is the sets that hold the examples `taken` and none of the `barred`. Each step acts on the newest open case.
    """
    costs, unit = whole_costs(problem.costs or [Fraction(1)] * len(problem.examples))
    cases = [(0, 0, 0)]

    def choices(i: int) -> int:
        need(not rows[whole(i)] & taken, "it counts a rival that is already ruled out")
        return rows[i] & ~barred

    for number, step in enumerate(steps):
        problem.budget.check()
        with at(f"step {number}"):
            need(cases, "every case is already closed")
            taken, barred, spent = cases.pop()
            match step:
                case ["split", example]:
                    x = problem.column[example]
                    need(not (taken | barred) >> x & 1, "the example is already decided")
                    cases += [(taken, barred | 1 << x, spent), (taken | 1 << x, barred, spent + costs[x])]
                    continue
                case ["drop", example, substitute]:
                    x, y = problem.column[example], problem.column[substitute]
                    need(x != y and not (taken | barred) & (1 << x | 1 << y), "an example is already decided")
                    only_x = 1 << x in map((taken | 1 << x | 1 << y).__and__, rows)  # a row meets just x of these
                    need(costs[y] <= costs[x] and not only_x, "the substitute is worse")
                    cases.append((taken, barred | 1 << x, spent))
                    continue
                case ["disjoint", *rivals]:
                    need(disjoint(left := list(map(choices, rivals))), "the rivals share an example")
                    if not all(left):
                        continue  # the case is empty
                    more = sum(min(costs[j] for j in members(row)) for row in left)
                case ["dual", scale, *weights]:
                    load: Counter[int] = Counter()
                    for i, weight in weights:
                        load.update(dict.fromkeys(members(choices(i)), whole(weight)))
                    more = -(-sum(weight for _, weight in weights) // whole(scale))  # costs are whole: round up
                    need(all(load[j] <= costs[j] * scale for j in load), "an example's load exceeds its cost")
                case _:
                    raise Rejected("no such rule")
            need(bound is not None and (spent + more) * unit >= bound, "the bound of this case falls short")
    need(not cases, "the steps end with a case still open")


def whole_costs(costs: list[Fraction]) -> tuple[list[int], Fraction]:
    """The costs as multiples of their largest common unit, and that unit."""
    denominator = 1
    for cost in costs:
        denominator = lcm(denominator, cost.denominator)
        need(denominator.bit_length() < 20_000, "the costs have too many digits", TooLarge)
    scaled = [cost.numerator * (denominator // cost.denominator) for cost in costs]
    factor = gcd(*scaled) or 1
    return [cost // factor for cost in scaled], Fraction(factor, denominator)


def check_teaching_sets(problem: Problem, claim: Any, preferred: bool, value: Fraction | None) -> None:
    """One target's set, or the largest, smallest or mean over all targets. Having no set counts as infinite."""
    about = claim["about"]
    is_rival = problem.likes if preferred else lambda h, target: True
    targets = [claim["target"]] if about == "teaching-set" else problem.hypotheses()
    need({*claim["upper"], *claim["lower"]} <= set(targets), "it has a proof for another target")
    with at("upper bound"):
        sizes = {h: set_cost(problem, h, is_rival, examples) for h, examples in claim["upper"].items()}
        if value is not None:
            need(len(sizes) >= (1 if about == "td-min" else len(targets)), "a target has no set")
            reached = sum(sizes.values()) / len(targets) if about == "td-mean" else max(sizes.values())
            need(reached == value, f"the sets give {reached}")
    with at("lower bound"):
        of_all = about == "td-min" or (about == "td-mean" and value is not None)
        need(len(claim["lower"]) >= (len(targets) if of_all else 1), "a target has no proof")
        for h, proof in claim["lower"].items():
            with at(repr(h)):
                bound = sizes[h] if about == "td-mean" and value is not None else value
                check_set_bound(problem, h, is_rival, bound, proof)


def check_recursive(problem: Problem, claim: Any, value: Fraction) -> None:
    """rtd and pbtd: a plan that teaches each hypothesis among the later ones, and a subclass with no easy member."""
    need(problem.listed, "this measure needs a listed class")
    with at("upper bound"):
        place = {h: i for i, (h, _) in enumerate(claim["upper"])}
        need(place.keys() == set(problem.hypotheses()), "the plan must hold every hypothesis")
        for h, examples in claim["upper"]:
            need(set_cost(problem, h, lambda g, h: place[g] > place[h], examples) <= value, "a set is too large")
    with at("lower bound"):
        core = claim["lower"]
        need(core and core.keys() <= place.keys(), "the core must be a subclass")
        for h, proof in core.items():
            with at(repr(h)):
                check_set_bound(problem, h, lambda g, _: g in core, value, proof)
