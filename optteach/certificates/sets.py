"""Claims about teaching sets and the measures that are made of them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optteach.certificates.branching import Cheaper, cover_proof
from optteach.certificates.statement import Statement
from optteach.cover.problem import Words, whole_weights
from optteach.dimensions.teaching import TeachingDimension
from optteach.dimensions.witnesses import RecursiveDimension
from optteach.model.bits import to_mask
from optteach.model.budget import Budget
from optteach.model.hypotheses import HypothesisClass
from optteach.model.names import Name
from optteach.model.result import Number, TeachingSet, exact
from optteach.sets.table import Table
from optteach.sets.teaching import ranks_of

MAX_COMPARED = 200_000_000
"""Operations on words. Dropping the rivals that others imply is quadratic, and only makes the search quicker."""


class SetProofs:
    """The maker for one problem."""

    def __init__(self, statement: Statement, budget: Budget) -> None:
        self.statement, self.instance, self.budget = statement, statement.instance, budget
        weights, self.unit = whole_weights(self.instance.costs)
        self.weights = weights or (1,) * len(statement.examples)

    def teaching_set(self, result: TeachingSet) -> dict[str, Any]:
        target = result.instance.require_target()
        name = self.statement.name(target)
        return {
            "about": "teaching-set",
            "target": name,
            "value": exact(result.value),
            "upper": {} if result.examples is None else {name: self.statement.spelt(result.examples)},
            "lower": {name: self.at_least(target, result.value)},
        }

    def dimension(self, result: TeachingDimension) -> dict[str, Any]:
        """The largest needs every set and one bound, the smallest one set and every bound, the mean all of both."""
        taught, bounded = list(result.sets), list(result.sets)
        if result.value is None:
            taught, bounded = [], bounded if result.measure == "td-min" else list(result.unteachable)[:1]
        elif result.measure == "td-min":
            taught = [next(h for h, found in result.sets.items() if found is not None and len(found) == result.value)]
        elif result.measure != "td-mean":
            bounded = [next(h for h, size in result.sizes.items() if size == result.value)]
        name, preferred = self.statement.name, result.measure == "pbtd-given"
        bounds = {h: result.sizes[h] if result.measure == "td-mean" else result.value for h in bounded}
        return {
            "about": result.measure,
            "value": exact(result.value),
            "upper": {name(h): self.statement.spelt(result.sets[h] or ()) for h in taught},
            "lower": {name(h): self.at_least(h, bound, preferred) for h, bound in bounds.items()},
        }

    def recursive(self, result: RecursiveDimension) -> dict[str, Any]:
        core = np.zeros(self.cls.size, np.bool_)
        core[list(map(self.cls.index, result.core))] = True
        name = self.statement.name
        return {
            "about": result.measure,
            "value": exact(result.value),
            "upper": [[name(h), self.statement.spelt(examples)] for h, examples in result.plan.items()],
            "lower": {name(h): self._among(h, core, result.value) for h in result.core},
        }

    @cached_property
    def cls(self) -> HypothesisClass:
        return self.instance.cls.listed()

    def at_least(self, target: Name, bound: Number | None, preferred: bool = True) -> dict[str, Any]:
        """The proof that no teaching set is cheaper than the bound or, for None, that there is none."""
        if not self.statement.table and not isinstance(self.instance.cls, HypothesisClass):
            return self._unlisted(target, bound)
        ranks = ranks_of(self.instance) if preferred else None
        rivals = np.ones(self.cls.size, np.bool_) if ranks is None else ranks <= ranks[self.cls.index(target)]
        return self._among(target, rivals, bound)

    def _among(self, target: Name, rivals: NDArray[np.bool_], bound: Number | None) -> dict[str, Any]:
        self.budget.check()
        index = self.cls.index(target)
        positions = np.flatnonzero(rivals & (np.arange(len(rivals)) != index))
        rows = Table.of(self.cls).rival_rows(index, (~rivals).astype(np.int64))
        kept = _strongest(rows) if bound != 0 else []
        return self._proof([self.cls.hypotheses[i] for i in positions[kept]], list(map(to_mask, rows[kept])), bound)

    def _unlisted(self, target: Name, bound: Number | None) -> dict[str, Any]:
        """Whenever the rivals met so far allow a cheaper set, ask the class for some that it leaves."""
        cls = self.instance.cls
        rows: dict[Name, int] = {}
        while True:
            try:
                return self._proof(list(rows), list(rows.values()), bound)
            except Cheaper as cheaper:
                if not (left := list(cls.rivals(target, cheaper.taken))):
                    raise
                self.statement.rivals_after.append(cheaper.taken)
                rows |= {h: cls.disagreement(h, target) for h in left}

    def _proof(self, rivals: Sequence[Name], rows: Sequence[int], bound: Number | None) -> dict[str, Any]:
        goal = sum(self.weights) + 1 if bound is None else -(-bound // self.unit)
        used, steps = cover_proof(rows, self.weights, goal, self.statement.examples, self.budget)
        return {"rivals": self.statement.names(rivals[i] for i in used), "steps": steps}


def _strongest(rows: Words) -> list[int]:
    """The positions of the rows, shortest first, less those that contain another: what hits that one hits them."""
    lengths = np.bitwise_count(rows).sum(axis=1, dtype=np.min_scalar_type(64 * rows.shape[1]))  # narrow sorts by radix
    left = np.argsort(lengths, kind="stable")
    rows, kept, work = rows[left], [], 0
    while len(left) and work < MAX_COMPARED:
        kept.append(int(left[0]))
        work += rows.size
        others = (rows[0] & ~rows).any(axis=1)
        rows, left = rows[others], left[others]
    return kept + left.tolist()  # type: ignore[no-any-return]
