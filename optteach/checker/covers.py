"""Rules for teaching sets and panels, and for the measures that are made of sets. docs/certificates.md argues each."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from math import gcd, inf, lcm
from typing import Any

from optteach.checker.problems import Listed, Order, Problem
from optteach.checker.reading import Rejected, Tick, TooLarge, Value, at, disjoint, members, need, subset, whole

MAX_EXHAUSTED = 4


def cost_of(problem: Problem, shown: int) -> Fraction:
    return Fraction(sum(problem.costs[j] for j in members(shown)) if problem.costs else shown.bit_count())


def set_cost(problem: Problem, target: str, order: Order, examples: list[str]) -> Fraction:
    """The cost of a set after which every favourite is accepted. With no order, all that fit are favourites."""
    problem.tick()
    shown, accepted = problem.mask(examples), problem.accepted(target)
    need(subset(shown, problem.allowed(target)), f"the set for {target!r} has an example that is not allowed")
    best = min(order[h] for h in accepted if not problem.errors(target, h) & shown) if order else None
    for h in problem.consistent(target, shown):
        if h not in accepted and (not order or order[h] <= best):
            raise Rejected(f"the set for {target!r} leaves the rival {h!r}")
    return cost_of(problem, shown)


def shields(problem: Problem, target: str) -> list[str]:
    """The accepted hypotheses that the global preference puts before the target."""
    order = problem.order
    return sorted(h for h in problem.accepted(target) if order[h] < order[target]) if order else []


def check_set_bound(
    problem: Problem, target: str, order: Order, bound: Value, proof: Any, in_game: bool = False
) -> None:
    """No teaching set costs less than the bound.

    After a teaching set, the best accepted hypothesis that fits is the target or a shield. The set then has only
    examples that this one agrees with, and rules out all that are not accepted and are liked as well. In a game the
    set is not empty, which the rival null stands for.
    """
    accepted = problem.accepted(target)
    for best in [target, *(shields(problem, target) if order else ())]:
        part = proof if best == target else proof["shields"][best]
        usable, rows = problem.allowed(target) & ~problem.errors(target, best), []
        for h in part["rivals"]:
            is_rival = in_game if h is None else h not in accepted and (not order or order[h] <= order[best])
            need(is_rival, "it uses a hypothesis that is no rival")
            rows.append(usable if h is None else usable & problem.errors(target, h))
        check_cover_bound(problem, rows, bound, part["steps"])


def check_cover_bound(
    problem: Problem, rows: list[int], bound: Value, steps: list[Any], demands: list[int] | None = None
) -> None:
    """No set that meets every row, or has as many of its examples as `demands` says, costs less than the bound.

    A case is the sets that hold the examples `taken` and none of the `barred`. Each step acts on the newest open case.
    """
    costs, unit = whole_costs(problem.costs or [Fraction(1)] * len(problem.examples))
    cases, search, demands = [(0, 0, 0)], None, demands or [1] * len(rows)

    def choices(i: int) -> int:
        need(not rows[whole(i)] & taken, "it counts a rival that is already ruled out")
        return rows[i] & ~barred

    for number, step in enumerate(steps):
        problem.tick()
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
                    need(max(demands, default=1) == 1, "a row may need both examples")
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
                case ["demand", scale, *weights]:
                    # Add up the rows' demands, weighted. An example brings its load to that sum, and only once.
                    load, total = Counter(), 0
                    for i, weight in weights:
                        load.update(dict.fromkeys(members(rows[whole(i)] & ~(taken | barred)), whole(weight)))
                        total += weight * (demands[i] - (rows[i] & taken).bit_count())
                    overload = sum(max(0, load[j] - costs[j] * scale) for j in load)
                    more = -((overload - total) // whole(scale))
                case ["exhaust", most]:
                    need(whole(most) <= MAX_EXHAUSTED, "it asks for too long a search", TooLarge)
                    search = search or Exhaustive(rows, len(costs), problem.tick)
                    need(not search.covers(taken, barred, most), f"{most} more examples are enough")
                    more = (most + 1) * min(costs)
                case _:
                    raise Rejected("no such rule")
            need((spent + more) * unit >= bound, "the bound of this case falls short")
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


class Exhaustive:
    """Tries every way to meet the rows with a few more examples. The rows that a set misses are a mask."""

    def __init__(self, rows: list[int], examples: int, tick: Tick) -> None:
        self.rows, self.tick = sorted(rows, key=int.bit_count, reverse=True), tick
        self.missed_by = [(1 << len(rows)) - 1] * examples
        for i, row in enumerate(self.rows):
            for x in members(row):
                self.missed_by[x] ^= 1 << i

    def covers(self, taken: int, barred: int, most: int) -> bool:
        missed = (1 << len(self.rows)) - 1
        for x in members(taken):
            missed &= self.missed_by[x]
        return self._within(missed, ~barred, most) if missed and most else not missed

    def _within(self, missed: int, free: int, most: int) -> bool:
        """A cover has an example of the shortest row that is missed. Once one has failed, it is no longer free."""
        rows, missed_by = self.rows, self.missed_by
        choices = rows[missed.bit_length() - 1] & free
        if most > 2:
            self.tick()
        while choices:
            x = choices.bit_length() - 1
            if not (left := missed & missed_by[x]):
                return True
            if most == 1:  # the last example must also be in a row that this one misses
                choices &= rows[left.bit_length() - 1]
            elif self._within(left, free, most - 1):
                return True
            else:
                choices, free = choices ^ 1 << x, free ^ 1 << x
        return False


def _sets_question(problem: Problem, claim: Any) -> tuple[list[str], Order]:
    """The targets, and the preference that limits their rivals."""
    targets = [claim["target"]] if claim["about"] == "teaching-set" else problem.hypotheses()
    need({*claim.get("upper", ()), *claim.get("lower", ())} <= set(targets), "it has a proof for another target")
    return targets, problem.order if claim["about"] in ("teaching-set", "pbtd-given") else None


def sets_at_most(problem: Problem, claim: Any, value: Value) -> None:
    """One target's set, or the largest, smallest or mean over all targets."""
    about, (targets, order) = claim["about"], _sets_question(problem, claim)
    sizes = [set_cost(problem, h, order, examples) for h, examples in claim["upper"].items()]
    need(len(sizes) >= (1 if about == "td-min" else len(targets)), "a target has no set")
    reached = sum(sizes) / len(targets) if about == "td-mean" else max(sizes)
    need(reached <= value, f"the sets give {reached}")


def sets_at_least(problem: Problem, claim: Any, value: Value) -> None:
    """For a mean, each target has a bound of its own: its "size", or else that of its set."""
    about, (targets, order) = claim["about"], _sets_question(problem, claim)
    need(len(claim["lower"]) >= (len(targets) if about == "td-min" else 1), "a target has no proof")
    bounds = dict.fromkeys(claim["lower"], value)
    if about == "td-mean" and value < inf:
        for h, proof in claim["lower"].items():
            bounds[h] = whole(proof["size"]) if "size" in proof else len(set(claim["upper"][h]))
        need(sum(bounds.values()) >= value * len(targets), "the targets' bounds fall short")
    for h, bound in bounds.items():
        with at(repr(h)):
            check_set_bound(problem, h, order, bound, claim["lower"][h])


def recursive_at_most(problem: Problem, claim: Any, value: Value) -> None:
    """rtd and pbtd: a plan that teaches each hypothesis among the later ones, as if the learner preferred those."""
    order = {h: -place for place, (h, _) in enumerate(claim["upper"])}
    need(order.keys() == set(problem.hypotheses()), "the plan must hold every hypothesis")
    for h, examples in claim["upper"]:
        need(set_cost(problem, h, order, examples) <= value, "a set is too large")


def recursive_at_least(problem: Problem, claim: Any, value: Value) -> None:
    """A subclass with no easy member: its members are liked alike, and the others less."""
    core = claim["lower"]
    order = {h: int(h not in core) for h in problem.hypotheses()}
    need(core and core.keys() <= order.keys(), "the core must be a subclass")
    for h, proof in core.items():
        with at(repr(h)):
            check_set_bound(problem, h, order, value, proof)


def _panel_question(problem: Listed, claim: Any) -> tuple[Callable[[str], bool], int, int]:
    """Whether a row is in the group that is told from the rest, the allowed examples, and the required ones."""
    target, group = claim["target"], problem.group
    need(target is None or target in group.values(), "its target is no group")
    need(claim["times"] >= 1 and not isinstance(problem.limit, str), "a panel has no such question")
    allowed, required = problem.allowed(problem.names[0]), problem.mask(claim["require"])
    need(subset(required, allowed), "a required example is not allowed")
    return (lambda h: target in (None, group[h])), allowed, required


def panel_at_most(problem: Listed, claim: Any, value: Value) -> None:
    """No example that is left out separates a pair which the panel separates too few times."""
    is_concerned, allowed, required = _panel_question(problem, claim)
    chosen = problem.mask(claim["upper"])
    need(subset(required, chosen) and subset(chosen, allowed), "the panel lacks an example, or has one not allowed")
    need(cost_of(problem, chosen) <= value, "the panel costs more")
    for h in filter(is_concerned, problem.names):
        problem.tick()
        others = problem.everyone & ~problem.mates(problem.group[h])
        short = [others] * min(claim["times"], chosen.bit_count() + 1)  # at k, the rows separated at most k times
        for x in members(chosen):
            alike = problem.alike(x, problem.rows[h][x])
            short = [rows & alike | fewer for rows, fewer in zip(short, [0, *short], strict=False)]
        for x in members(allowed & ~chosen if short[-1] else 0):
            for i in members(short[-1] & ~problem.alike(x, problem.rows[h][x])):
                raise Rejected(f"the panel does too little to separate {h!r} from {problem.names[i]!r}")


def panel_at_least(problem: Listed, claim: Any, value: Value) -> None:
    """A pair demands `times` of the examples that separate it, or all of them."""
    is_concerned, allowed, required = _panel_question(problem, claim)
    rows = [1 << x for x in members(required)]
    for a, b in claim["lower"]["pairs"]:
        apart = problem.errors(a, b) & allowed
        need(problem.group[a] != problem.group[b] and any(map(is_concerned, (a, b))), "a pair need not be separated")
        need(apart, "no example separates a pair")
        rows.append(apart)
    demands = [min(claim["times"], row.bit_count()) for row in rows]
    check_cover_bound(problem, rows, value, claim["lower"]["steps"], demands)
