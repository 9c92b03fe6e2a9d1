"""The branching tree which proves that no cover is cheaper than a bound.

It is searched afresh from the rows and the bound, so it does not matter which engine found the optimum. Counting
arguments close most cases of a dense cover. Where they do not end a case quickly, the linear relaxation is asked.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from optteach.model.bits import mask_of, members
from optteach.model.budget import Budget, Stopped

if TYPE_CHECKING:
    from optteach.certify.duals import Relaxation

Step: TypeAlias = list[Any]

MAX_STEPS = 3_000_000
QUICK_STEPS = 300
"""A case that counting closes in this many steps is not worth a linear program."""


class Cheaper(Exception):
    """The bound is false for these rows: the mask `taken` covers them for less."""

    def __init__(self, taken: int) -> None:
        super().__init__("a set is cheaper than the optimum that was reported")
        self.taken = taken


class Case(NamedTuple):
    """The sets that hold `taken` and otherwise only `free` examples. What they add must cost at least `need`."""

    unhit: int
    free: int
    taken: int
    need: int


class Tree:
    """The search for one cover. Weights are whole, and no row has an example of weight 0."""

    def __init__(self, rows: Sequence[int], weights: Sequence[int], budget: Budget) -> None:
        self.rows, self.weights, self.budget = rows, weights, budget
        self.uniform = max(weights, default=1) == 1
        self.hits = [0] * len(weights)
        for i, row in enumerate(rows):
            budget.check()
            for j in members(row):
                self.hits[j] |= 1 << i

    @cached_property
    def relaxation(self) -> "Relaxation":
        from optteach.certify.duals import Relaxation

        return Relaxation(self.rows, self.weights)

    def steps(self, bound: int) -> list[Step]:
        """The proof, in the checker's order. Examples and rivals are positions."""
        steps: list[Step] = []
        cases = [Case((1 << len(self.rows)) - 1, (1 << len(self.weights)) - 1, 0, bound)]
        while cases:
            if len(steps) > MAX_STEPS:
                raise Stopped(f"the proof has more than {MAX_STEPS:,} steps")
            case = cases.pop()
            # Counting is weak under weights, so there it gets less room.
            quick = self._by_counting(case, QUICK_STEPS if self.uniform else QUICK_STEPS // 30)
            if quick:
                steps += quick
                continue
            dual, fractional = self.relaxation.solve(case.unhit, case.free, case.need)
            step, opened = (dual, []) if dual else self._step(case)
            if step[0] == "split" and fractional is not None and not self.uniform:
                step, opened = self._split(case, fractional)
            steps.append(step)
            cases += opened
        return steps

    def _by_counting(self, case: Case, room: int) -> list[Step] | None:
        steps: list[Step] = []
        cases = [case]
        while cases and len(steps) < room:
            step, opened = self._step(cases.pop())
            steps.append(step)
            cases += opened
        return None if cases else steps

    def _step(self, case: Case) -> tuple[Step, list[Case]]:
        """Close a case by counting, or else narrow it at the rival with the fewest examples left."""
        self.budget.check()
        unhit, free, taken, need = case
        if need <= 0:
            return ["disjoint"], []
        if not unhit:
            raise Cheaper(taken)
        if need == 2 and self.uniform and (step := self._no_single_example(unhit, free)):
            return step, []
        left = sorted(((row := self.rows[i] & free).bit_count(), i, row) for i in members(unhit))
        if not left[0][0]:
            return ["disjoint", left[0][1]], []
        used, bound, step = 0, 0, ["disjoint"]
        for _, i, row in left:
            if not row & used:
                used |= row
                bound += 1 if self.uniform else min(self.weights[j] for j in members(row))
                step.append(i)
                if bound >= need:
                    return step, []
        hit = {j: self.hits[j] & unhit for j in members(left[0][2])}
        order = sorted(hit, key=lambda j: (self.weights[j] << 32) // hit[j].bit_count())
        worst = order[-1]
        for j in order[:-1]:
            if not hit[worst] & ~hit[j] and self.weights[j] <= self.weights[worst]:
                return ["drop", worst, j], [case._replace(free=free & ~(1 << worst))]
        return self._split(case, order[0])

    def _split(self, case: Case, j: int) -> tuple[Step, list[Case]]:
        unhit, free, taken, need = case
        free &= ~(1 << j)
        inside = Case(unhit & ~self.hits[j], free, taken | 1 << j, need - self.weights[j])
        return ["split", j], [Case(unhit, free, taken, need), inside]

    def _no_single_example(self, unhit: int, free: int) -> Step | None:
        """If k rivals have no example in common, the weight 1/(k-1) on each is a dual above 1."""
        chosen = []
        while free:
            missed = unhit & ~self.hits[free.bit_length() - 1]
            if not missed:
                return None
            chosen.append((missed & -missed).bit_length() - 1)
            free &= self.rows[chosen[-1]]
        if len(chosen) > 2:
            return ["dual", len(chosen) - 1, *([i, 1] for i in chosen)]
        return ["disjoint", *chosen] if chosen else None


def cover_proof(
    rows: Sequence[int], weights: Sequence[int], bound: int, examples: Sequence[str], budget: Budget
) -> tuple[list[int], list[Step]]:
    """The rows that the proof uses, and its steps, in which a rival is a position among those."""
    free_of_charge = mask_of(j for j, weight in enumerate(weights) if not weight)
    kept = [i for i, row in enumerate(rows) if not row & free_of_charge]
    kept.sort(key=lambda i: rows[i].bit_count())
    try:
        steps = Tree([rows[i] for i in kept], weights, budget).steps(bound)
    except Cheaper as found:
        raise Cheaper(found.taken | free_of_charge) from None
    used: dict[int, int] = {}
    for step in steps:
        if step[0] == "disjoint":
            step[1:] = [used.setdefault(i, len(used)) for i in step[1:]]
        elif step[0] == "dual":
            step[2:] = [[used.setdefault(i, len(used)), weight] for i, weight in step[2:]]
        else:
            step[1:] = [examples[j] for j in step[1:]]
    return [kept[i] for i in used], steps
