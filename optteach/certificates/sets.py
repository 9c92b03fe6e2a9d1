"""Claims about teaching sets and panels, and the measures that are made of sets."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from optteach.certificates.branching import Cheaper, Step, cover_proof
from optteach.certificates.statement import Data, Statement
from optteach.cover.problem import Words, whole_weights
from optteach.model.bits import members, to_mask, to_words
from optteach.model.budget import Budget
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import Number, TeachingSet
from optteach.model.rivals import routes
from optteach.sets.packed import PackedClass
from optteach.sets.unlisted import rivals_left

if TYPE_CHECKING:
    from optteach.dimensions.teaching import TeachingDimension
    from optteach.dimensions.witnesses import RecursiveDimension
    from optteach.panels.result import Panel

MAX_COMPARED = 200_000_000
"""Operations on words. Dropping the rivals that others imply is quadratic, and only makes the search quicker."""
SMALL_PANEL = 14
"""Up to so many examples, counting proves a panel sooner than the relaxation does."""


class SetProofs:
    """The maker for one problem."""

    def __init__(self, statement: Statement, budget: Budget) -> None:
        self.statement, self.instance, self.budget = statement, statement.instance, budget
        weights, self.unit = whole_weights(self.instance.costs)
        self.weights = weights or (1,) * len(statement.examples)

    def teaching_set(self, result: TeachingSet) -> Data:
        statement, target = self.statement, result.instance.require_target()
        name = statement.name(target)
        return statement.claim(
            {"about": "teaching-set", "target": name},
            result,
            lambda: {name: statement.spelt(result.examples or ())},
            lambda: {name: self.at_least(self.instance, target, result.lower)},
        )

    def dimension(self, result: "TeachingDimension") -> Data:
        """The largest needs every set and one bound, the smallest one set and every bound, the mean all of both."""
        measure, name = result.measure, self.statement.name
        instance = self.instance if measure == "pbtd-given" else self.instance.replace(preference=None)
        sets = {h: found for h, found in result.sets.items() if found is not None}
        lowers = dict(result.sizes) | {h: bounds[0] for h, bounds in result.unproved.items()}

        def upper() -> Data:
            taught = (
                [min(sets, key=lambda h: len(sets[h]))] if measure == "td-min" else instance.cls.listed().hypotheses
            )
            return {name(h): self.statement.spelt(sets[h] if h in sets else self._everything(h)) for h in taught}

        def lower() -> Data:
            if measure == "td-mean" and result.lower is not None:
                bounds = {h: self.at_least(instance, h, k) | {"size": k} for h, k in lowers.items()}
            else:
                hardest = lowers if measure == "td-min" else [next(h for h in lowers if lowers[h] == result.lower)]
                bounds = {h: self.at_least(instance, h, result.lower) for h in hardest}
            return {name(h): bound for h, bound in bounds.items()}

        return self.statement.claim({"about": measure}, result, upper, lower)

    def recursive(self, result: "RecursiveDimension") -> Data:
        statement, core = self.statement, np.zeros(self.cls.size, np.bool_)
        core[list(map(self.cls.index, result.core))] = True

        def bound(h: Name) -> Data:
            rivals = core & (np.arange(self.cls.size) != self.cls.index(h))
            return self._among(h, rivals, self.instance.allowed_mask(h), result.lower)

        return statement.claim(
            {"about": result.measure},
            result,
            lambda: [[statement.name(h), statement.spelt(examples)] for h, examples in result.plan.items()],
            lambda: {statement.name(h): bound(h) for h in result.core},
        )

    def panel(self, result: "Panel") -> Data:
        statement = self.statement
        target = None if result.target is None else statement.group(result.target)
        question = {
            "about": "panel",
            "target": target,
            "times": result.times,
            "require": statement.spelt(result.require),
        }
        return statement.claim(question, result, lambda: statement.spelt(result.examples), lambda: self._pairs(result))

    def _pairs(self, result: "Panel") -> Data:
        """Counting suits a small panel; the relaxation a large one, and any whose pairs demand several examples."""
        allowed, required = self.instance.allowed_mask(self.cls.hypotheses[0]), self.instance.mask(result.require)
        forced = [1 << x for x in members(required)]
        rows = forced + [self.cls.disagreement(*pair) & allowed for pair in result.pairs]
        if rows and (result.times > 1 or len(result.examples) > SMALL_PANEL):
            from optteach.certificates.demanding import Demanding

            demands = [min(result.times, row.bit_count()) for row in rows]
            steps = Demanding(rows, demands, self.weights, self.budget).steps(-(-(result.lower or 0) // self.unit))
            used = list(range(len(rows)))
            steps = [["split", self.statement.examples[step[1]]] if step[0] == "split" else step for step in steps]
        else:
            used, steps = self._steps(rows, result.lower, certain=True, first=len(forced))
        return {
            "pairs": [self.statement.names(result.pairs[i - len(forced)]) for i in used[len(forced) :]],
            "steps": steps,
        }

    @cached_property
    def cls(self) -> HypothesisClass:
        return self.instance.cls.listed()

    def _everything(self, target: Name) -> tuple[Name, ...]:
        return self.instance.examples_in(self.instance.allowed_mask(target))

    def at_least(self, instance: Instance, target: Name, bound: Number | None, in_game: bool = False) -> Data:
        """The proof that no teaching set is cheaper than the bound or, for None, that there is none."""
        if not self.statement.table and not isinstance(instance.cls, HypothesisClass):
            return self._unlisted(instance.replace(target=target), bound, in_game)
        if target is None:  # a name that no instance can have as its target, so number the rows
            numbered = HypothesisClass(self.cls.labels, missing="unknown", groups=self.cls.groups)
            instance = instance.replace(cls=numbered, start=None, target=self.cls.index(target))
        else:
            instance = instance.replace(target=target)
        proofs = {
            self.statement.name(self.cls.hypotheses[instance.cls.listed().index(route.shield)]): self._among(
                target, route.rivals, route.usable, bound
            )
            if route.rivals.any() or not in_game
            else self._proof([None], [route.usable], bound)
            for route in routes(instance)
        }
        return proofs.pop(self.statement.name(target)) | ({"shields": proofs} if proofs else {})

    def _among(self, target: Name, rivals: NDArray[np.bool_], usable: int, bound: Number | None) -> Data:
        self.budget.check()
        positions = np.flatnonzero(rivals)
        rows = PackedClass.of(self.cls).differences(self.cls.index(target))[positions]
        rows &= to_words(usable, rows.shape[1])
        kept = _strongest(rows) if bound != 0 else []
        names = self.statement.names(self.cls.hypotheses[i] for i in positions[kept])
        return self._proof(names, list(map(to_mask, rows[kept])), bound, certain=True)

    def _unlisted(self, instance: Instance, bound: Number | None, in_game: bool) -> Data:
        """Whenever the rivals met so far allow a cheaper set, ask the class for some that it leaves."""
        cls, target, allowed = instance.cls, instance.require_target(), instance.allowed_mask()
        rows: dict[str | None, int] = {None: allowed} if in_game else {}
        while True:
            try:
                return self._proof(list(rows), list(rows.values()), bound)
            except Cheaper as cheaper:
                if not (left := rivals_left(instance, cheaper.taken)):
                    raise
                self.statement.rivals_after.append(cheaper.taken)
                rows |= {self.statement.name(h): cls.disagreement(h, target) & allowed for h in left}

    def _proof(
        self, rivals: Sequence[str | None], rows: Sequence[int], bound: Number | None, certain: bool = False
    ) -> Data:
        used, steps = self._steps(rows, bound, certain)
        return {"rivals": [rivals[i] for i in used], "steps": steps}

    def _steps(
        self, rows: Sequence[int], bound: Number | None, certain: bool, first: int = 0
    ) -> tuple[list[int], list[Step]]:
        goal = sum(self.weights) + 1 if bound is None else -(-bound // self.unit)
        return cover_proof(rows, self.weights, goal, self.statement.examples, self.budget, certain, first)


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
