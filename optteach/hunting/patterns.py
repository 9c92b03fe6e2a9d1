"""The classes of a case as a formula.

A *pattern* is a set of examples with labels, as two masks. Its variable says that some row has it, so the patterns on
all examples are the rows. A pattern occurs exactly if it does with a 0 or with a 1 on a further example. Both measures
speak of small patterns only, which lets the solver argue without naming rows:

- `vcd <= d`: any `d + 1` examples lack a pattern.
- A row needs `k` examples: each of its patterns on `k - 1` examples goes on with both labels of some further example.

`td-min >= k` asks that of every row, and `td >= k` of one. `rtd >= k` holds exactly if some subclass, a *core*, has
`td-min >= k`. So does a least subclass with `nctd >= k`, since a row that fewer examples teach can join any teacher.
Neither `vcd` nor the size is larger in a subclass, so the core itself may be sought, unless `vcd` must be exact.

In a *cyclic* formula, the rotations of a pattern share a variable. The largest core of a cyclic class is cyclic too.

Symmetries map solutions to solutions, so only the greatest of each orbit need be kept (Crawford, Ginsberg, Luks and Roy
1996). They are the swaps of two examples and the flips of one. For cyclic classes they are those that keep a class
cyclic: multiplying the examples' positions by a unit, and flipping all labels.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from math import comb, gcd

import numpy as np

from optteach.dimensions.sat import Formula
from optteach.hunting.cases import Case
from optteach.hunting.census import Numbers
from optteach.model.bits import mask_of, members

COMPARED = 60
"""How many variables are compared with their images under a symmetry."""


@cache
def _labellings(mask: int) -> Numbers:
    """Every submask, in ascending order."""
    found = np.zeros(1, np.int64)
    for x in members(mask):
        found = np.concatenate([found, found | 1 << x])
    return found


class Patterns:
    """The variables of one class. Up to `width` examples, every pattern is tied to all that extend it."""

    def __init__(self, formula: Formula, examples: int, cyclic: bool, width: int) -> None:
        self._formula, self._examples, self._turns = formula, examples, range(examples if cyclic else 1)
        self._blocks: dict[int, tuple[Numbers, Numbers]] = {}
        self.everything, width = (1 << examples) - 1, min(width, examples)
        formula.expect(sum(3 * comb(examples, w) * (examples - w) << w for w in range(width)) // len(self._turns))
        for mask in (mask for size in range(width) for mask in self.masks(size)):
            for x in members(self.everything & ~mask):
                self._tie(mask, x)
        loose = self.masks(width)
        while loose != [self.everything]:
            loose = self._tie_to_few(loose)
        self.rows = self.of(self.everything)
        """The variable of each row."""

    def masks(self, size: int) -> list[int]:
        """The sets of so many examples; one of each orbit, if the class is cyclic."""
        return sorted({self._head(mask_of(chosen)) for chosen in combinations(range(self._examples), size)})

    def of(self, mask: int, labels: Numbers | None = None) -> Numbers:
        """The variables of some patterns on these examples; by default of all."""
        head, labels = self._head(mask), _labellings(mask) if labels is None else labels
        if head not in self._blocks:
            distinct = np.unique(self._least(head, head, _labellings(head)))
            self._blocks[head] = distinct, self._formula.block(len(distinct))
        distinct, variables = self._blocks[head]
        return variables[distinct.searchsorted(self._least(mask, head, labels))]

    def halves(self, mask: int, x: int) -> tuple[Numbers, Numbers]:
        """For each pattern on the mask, the variables with a 0 and with a 1 on a further example."""
        return self.of(mask | 1 << x, _labellings(mask)), self.of(mask | 1 << x, _labellings(mask) | 1 << x)

    def _tie(self, mask: int, x: int) -> None:
        for whole, zero, one in np.unique(np.stack([self.of(mask), *self.halves(mask, x)], axis=1), axis=0).tolist():
            self._formula.clauses += [[-whole, zero, one], [whole, -zero], [whole, -one]]
        self._formula.add([])

    def _tie_to_few(self, masks: Sequence[int]) -> list[int]:
        """Tie each mask to one that has a further example, and return those. They are chosen greedily to be few."""
        serves: dict[int, dict[int, int]] = {}
        options = {mask: [self._head(mask | 1 << x) for x in members(self.everything & ~mask)] for mask in masks}
        for mask in masks:
            for larger, x in zip(options[mask], members(self.everything & ~mask), strict=True):
                serves.setdefault(larger, {})[mask] = x
        loose, chosen = set(masks), []
        for mask in masks:
            if mask in loose:
                chosen.append(max(options[mask], key=lambda larger: len(loose.intersection(serves[larger]))))
                for served in sorted(loose.intersection(serves[chosen[-1]])):
                    self._tie(served, serves[chosen[-1]][served])
                    loose.remove(served)
        return sorted(chosen)

    def _head(self, mask: int) -> int:
        return min((mask << turn | mask >> self._examples - turn) & self.everything for turn in self._turns)

    def _least(self, mask: int, head: int, labels: Numbers) -> Numbers:
        """The least labels among the rotations that take a mask to its head."""
        both = np.append(labels, mask)
        turned = [(both << turn | both >> self._examples - turn) & self.everything for turn in self._turns]
        least: Numbers = np.min([image[:-1] for image in turned if image[-1] == head], axis=0)
        return least


class CaseFormula:
    """Adds the clauses of a case to a formula. They ask for a class only if `wanted` is true.

    `exact` asks for exactly the case's `vcd`. For `nctd`, the clauses say only that there is a core.
    """

    def __init__(
        self, formula: Formula, case: Case, examples: int, cyclic: bool, exact: bool, ordered: bool = True
    ) -> None:
        self.formula, self._examples, self._cyclic = formula, examples, cyclic
        missed = min(case.vcd + 1, examples)
        width = max(case.least, missed * (case.vcd < examples))
        self.cls = self.hard = Patterns(formula, examples, cyclic, width)
        """The class, and the rows that need `least` examples."""
        if case.measure == "td" or (exact and case.measure != "td-min"):
            self.hard = Patterns(formula, examples, cyclic, width)
            for mask in (*self.cls.masks(missed), self.cls.everything):
                formula.add(np.stack([-self.hard.of(mask), self.cls.of(mask)], axis=1).tolist())
        self.wanted = formula.variable()
        formula.add([[-self.wanted, int(self.hard.of(0)[0])]])
        formula.add((-self.cls.of(mask)).tolist() for mask in self.cls.masks(case.vcd + 1))
        self._never_alone(case.least - 1, self.cls if case.measure == "td" else self.hard)
        if exact:
            self._shatter(case.vcd)
        self._masks = self.cls.masks(missed if case.vcd < examples else case.least - 1)
        self.order = list(dict.fromkeys(np.concatenate(list(map(self.cls.of, self._masks))).tolist()))
        """The variables by which solutions are compared, and on which hard cases are split."""
        for positions, flips in self._symmetries() if ordered else ():
            self._at_least_its_image(positions, flips)

    def sizes(self, height: int) -> list[int]:
        """Variables of which the `i`-th is forced once the class has more than `i` rows."""
        variables, weights = np.unique(self.cls.rows, return_counts=True)
        return self.formula.counter(variables.tolist(), height, weights.tolist())

    def _never_alone(self, size: int, rivals: Patterns) -> None:
        for mask in self.hard.masks(size):
            ways = [-self.hard.of(mask)]
            for x in members(self.cls.everything & ~mask):
                zero, one = rivals.halves(mask, x)
                ways.append(both := self.formula.block(len(zero)))
                for clause in ([-both, zero], [-both, one], [both, -zero, -one]):
                    self.formula.add(np.stack(clause, axis=1).tolist())
            self.formula.add(np.stack(ways, axis=1).tolist())

    def _shatter(self, size: int) -> None:
        masks = self.cls.masks(size)
        chosen = self.formula.block(len(masks)).tolist()
        self.formula.add([[-self.wanted, *chosen]])
        for mask, shattered in zip(masks, chosen, strict=True):
            self.formula.add([-shattered, pattern] for pattern in self.cls.of(mask).tolist())

    def _symmetries(self) -> Iterator[tuple[list[int], int]]:
        """Where each example goes, and the mask of those that are flipped first."""
        n = self._examples
        if self._cyclic:
            for unit in (unit for unit in range(1, n + 1) if gcd(unit, n) == 1):
                yield from (([unit * x % n for x in range(n)], flips) for flips in (0, self.cls.everything))
        else:
            yield from (
                ([b if x == a else a if x == b else x for x in range(n)], 0) for a, b in combinations(range(n), 2)
            )
            yield from ((list(range(n)), 1 << x) for x in range(n))

    def _at_least_its_image(self, positions: Sequence[int], flips: int) -> None:
        """At the first variable of `order` that differs from its image, the variable is the true one."""
        pairs: dict[frozenset[int], tuple[int, int]] = {}
        for mask in self._masks:
            moved = np.zeros(1 << mask.bit_count(), np.int64)
            for x in members(mask):
                moved |= ((_labellings(mask) ^ flips) >> x & 1) << positions[x]
            images = self.cls.of(mask_of(positions[x] for x in members(mask)), moved)
            for pair in zip(self.cls.of(mask).tolist(), images.tolist(), strict=True):
                if pair[0] != pair[1]:
                    pairs.setdefault(frozenset(pair), pair)
            if len(pairs) >= COMPARED:
                break
        unless: list[int] = []
        for own, image in list(pairs.values())[:COMPARED]:
            tied = self.formula.variable()
            self.formula.add([[*unless, own, -image], [*unless, own, tied], [*unless, -image, tied]])
            unless = [-tied]
