"""The branching tree which proves that no cover is cheaper than a bound.

It is searched afresh from the rows and the bound, so it does not matter which engine found the optimum. Counting
arguments close most cases of a dense cover. Where they do not end a case quickly, the linear relaxation is asked.
"""

from collections import deque
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from optteach.model.bits import mask_of, members
from optteach.model.budget import Budget, Stopped

if TYPE_CHECKING:
    from optteach.certificates.duals import Relaxation

Step: TypeAlias = list[Any]

MAX_STEPS = 3_000_000
QUICK_STEPS = 100
"""A case that counting closes in this many steps is not worth a linear program. Each one in vain raises the number."""
FEW_CHOICES = 3
"""While the row that is being split has more examples left, a new look at all rows seldom finds anything."""
MAX_SUBSTITUTES = 100
DENSE, WRITTEN_OUT, EXHAUSTED = (8, 128), 1000, 3
"""If the middle row has so many examples, then after so many steps the checker is left to try the last few examples."""


class Cheaper(Exception):
    """The bound is false for these rows: the mask `taken` covers them for less."""

    def __init__(self, taken: int) -> None:
        super().__init__("a set is cheaper than the optimum that was reported")
        self.taken = taken


class LongProof(Stopped):
    """The proof that no cover of these rows weighs less than the bound has too many steps."""

    def __init__(self, rows: Sequence[int], weights: Sequence[int], bound: int) -> None:
        super().__init__(f"the proof has more than {MAX_STEPS:,} steps")
        self.rows, self.weights, self.bound = rows, weights, bound


class Case(NamedTuple):
    """The sets that hold `taken` and otherwise only `free` examples. What they add must cost at least `need`."""

    unhit: int
    free: int
    taken: int
    need: int
    rivals: Sequence[int]
    """The unhit rows, and perhaps some that have been hit since."""
    planned: Sequence[int] = ()
    """What is left of the row that is being split."""


Advance: TypeAlias = tuple[list[Step], list[Case]]
"""Steps, and the cases that they leave open."""


class Branching:
    """The search for one cover. Weights are whole, and no row has an example of weight 0."""

    def __init__(self, rows: Sequence[int], weights: Sequence[int], budget: Budget, certain: bool) -> None:
        self.rows, self.weights, self.budget = rows, weights, budget
        self.uniform = max(weights, default=1) == 1
        dense = rows and DENSE[0] <= rows[len(rows) // 2].bit_count() <= DENSE[1]
        self.may_exhaust = certain and dense and set(weights) == {1}
        self.hits = [0] * len(weights)
        for i, row in enumerate(rows):
            budget.check()
            for j in members(row):
                self.hits[j] |= 1 << i

    @cached_property
    def relaxation(self) -> "Relaxation":
        from optteach.certificates.duals import Relaxation

        return Relaxation(self.rows, self.weights)

    def steps(self, bound: int) -> list[Step]:
        """The proof, in the checker's order. Examples and rivals are positions."""
        steps: list[Step] = []
        cases = [Case((1 << len(self.rows)) - 1, (1 << len(self.weights)) - 1, 0, bound, range(len(self.rows)))]
        untried: deque[tuple[Case, int, int]] = deque()  # cases under way, with the steps and cases before each
        patience = least = QUICK_STEPS if self.uniform else QUICK_STEPS // 10  # counting is weak under weights
        while cases:
            self.budget.check()
            if len(steps) > MAX_STEPS:
                raise LongProof(self.rows, self.weights, bound)
            while untried and untried[-1][2] >= len(cases):
                untried.pop()
            if untried and len(steps) - untried[0][1] > patience:
                case, written, waiting = untried.popleft()
                if better := self._by_relaxation(case):
                    steps[written:], cases[waiting:] = better
                    untried.clear()
                patience = max(least, patience // 2) if better else patience + least // 4
                continue
            case = cases.pop()
            if self.may_exhaust and len(steps) > WRITTEN_OUT and 0 < case.need <= EXHAUSTED + 1:
                steps.append(["exhaust", case.need - 1])
                continue
            more, opened = self._by_counting(case)
            if opened:
                untried.append((case, len(steps), len(cases)))
            steps += more
            cases += opened
        return steps

    def _by_relaxation(self, case: Case) -> Advance | None:
        """Close a case by a dual or, under weights, split it where the relaxation is in doubt."""
        dual, fractional = self.relaxation.solve(case.unhit, case.free, case.need)
        if dual:
            return [dual], []
        return None if self.uniform or fractional is None else self._split(case, fractional)

    def _by_counting(self, case: Case) -> Advance:
        """Close a case, or else narrow it at the rival with the fewest examples left."""
        unhit, free, taken, need, rivals, planned = case
        if need <= 0:
            return [["disjoint"]], []
        if not unhit:
            raise Cheaper(taken)
        if need == 2 and self.uniform and (step := self._no_single_example(unhit, free)):
            return [step], []
        if len(planned) > FEW_CHOICES:
            return self._split(case, planned[0], planned[1:])
        rows = self.rows
        left = {i: rows[i] & free for i in rivals if not rows[i] & taken}
        rivals = sorted(left, key=lambda i: left[i].bit_count())
        if not left[rivals[0]]:
            return [["disjoint", rivals[0]]], []
        used, bound, step = 0, 0, ["disjoint"]
        for i in rivals:
            if not left[i] & used:
                used |= left[i]
                bound += 1 if self.uniform else min(self.weights[j] for j in members(left[i]))
                step.append(i)
                if bound >= need:
                    return [step], []
        drops, choices = self._undominated(left[rivals[0]], unhit)
        case = case._replace(free=free & ~mask_of(j for _, j, _ in drops), rivals=rivals)
        split, opened = self._split(case, choices[0], choices[1:])
        return drops + split, opened

    def _undominated(self, row: int, unhit: int) -> tuple[list[Step], list[int]]:
        """Drop each example of a row that another can stand in for. The rest come best first."""
        hit = {j: self.hits[j] & unhit for j in members(row)}
        drops: list[Step] = []
        kept: list[int] = []
        for j in sorted(hit, key=lambda j: (self.weights[j] << 32) // hit[j].bit_count()):
            own, weight = hit[j], self.weights[j]
            for better in kept[:MAX_SUBSTITUTES]:
                if own & hit[better] == own and self.weights[better] <= weight:
                    drops.append(["drop", j, better])
                    break
            else:
                kept.append(j)
        return drops, kept

    def _split(self, case: Case, j: int, planned: Sequence[int] = ()) -> Advance:
        unhit, free, taken, need, rivals, _ = case
        free &= ~(1 << j)
        inside = Case(unhit & ~self.hits[j], free, taken | 1 << j, need - self.weights[j], rivals)
        return [["split", j]], [Case(unhit, free, taken, need, rivals, planned), inside]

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
    rows: Sequence[int],
    weights: Sequence[int],
    bound: int,
    examples: Sequence[str],
    budget: Budget,
    certain: bool = False,
    first: int = 0,
) -> tuple[list[int], list[Step]]:
    """The rows that the proof uses, and its steps, in which a rival is a position among those.

    Raises `Cheaper` if the bound is false. If it is `certain`, some cases are left to the checker's own search. The
    `first` rows keep their places, whether they are used or not.
    """
    free_of_charge = mask_of(j for j, weight in enumerate(weights) if not weight)
    kept = [i for i, row in enumerate(rows) if not row & free_of_charge]
    kept.sort(key=lambda i: rows[i].bit_count())
    try:
        steps = Branching([rows[i] for i in kept], weights, budget, certain).steps(bound)
    except Cheaper as found:
        raise Cheaper(found.taken | free_of_charge) from None
    listed = [*range(first), *(kept if any(step[0] == "exhaust" for step in steps) else ())]
    used = {i: place for place, i in enumerate(dict.fromkeys(listed))}
    for step in steps:
        if step[0] == "disjoint":
            step[1:] = [used.setdefault(kept[i], len(used)) for i in step[1:]]
        elif step[0] == "dual":
            step[2:] = [[used.setdefault(kept[i], len(used)), weight] for i, weight in step[2:]]
        elif step[0] != "exhaust":
            step[1:] = [examples[j] for j in step[1:]]
    return list(used), steps
