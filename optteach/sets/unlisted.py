"""Teaching sets of a class that is not listed.

Cover the rivals met so far, and ask the class for some that this leaves, until there are none. Fewer rivals need no
more examples, so each round's optimum is a lower bound, and the last one is reached.
"""

from dataclasses import replace

import numpy as np

from optteach.cover.problem import Columns, Cover, Solution, Words, plain
from optteach.cover.solve import solve
from optteach.model.bits import mask_of, members
from optteach.model.budget import Budget, Stopped
from optteach.model.instance import Instance
from optteach.model.names import Name


def rivals_left(instance: Instance, shown: int) -> list[Name]:
    """Some unaccepted hypotheses that agree with the target on `shown`; none only if there is none.

    The class may name only accepted ones. Then the version space is split on examples that they dispute, until each
    part has one of them, which is asked for its own rivals. With more than two labels a part may have none, so the
    class must be listed.
    """
    cls, target = instance.cls, instance.require_target()
    accepted = dict.fromkeys((target, *instance.accept))
    parts = [([h for h in accepted if h == target or not cls.disagreement(h, target) & shown], shown)]
    while parts:
        (one, *others), fixed = parts.pop()
        named = list(cls.rivals(one, fixed))
        if left := [h for h in named if h not in accepted]:
            return left
        if named and not cls.binary:
            return [h for h in cls.listed().version_space(target, shown) if h not in accepted]
        if named:
            disputed = 1 << next(members(cls.disagreement(others[0], one)))
            unlike = [h for h in others if cls.disagreement(h, one) & disputed]
            parts += [(unlike, fixed | disputed), ([one, *(h for h in others if h not in unlike)], fixed | disputed)]
    return []


class Rounds:
    """The search for one target, which all its allowed examples together must teach."""

    def __init__(self, instance: Instance, budget: Budget) -> None:
        self._instance, self._budget, self._allowed = instance, budget, instance.allowed_mask()
        self._cover = Cover.from_masks([], len(instance.cls.examples), instance.costs)

    def cheapest(self, engine: str) -> Solution:
        """The cheapest teaching set; if the budget ends first, perhaps all the allowed examples."""
        solution = solve(self._cover, self._budget, engine)
        try:
            while len(rows := self._rows_left(solution.columns or ())):
                self._budget.check()
                self._add([rows])
                solution = solve(self._cover, self._budget, engine, lower=solution.lower or 0)
        except Stopped as reason:
            columns = tuple(members(self._allowed))
            return Solution(solution.lower, plain(self._cover.weight(columns) * self._cover.unit), columns, str(reason))
        return solution

    def optima(self, best: Columns) -> tuple[list[Columns], str | None]:
        """The teaching sets that cost the same as an optimal one, and why some may be missing."""
        from optteach.cover.listing import optimal_covers

        while True:
            covers, cut_short = optimal_covers(self._cover, best, self._budget, self._allowed)
            teaching, missing = [best], []
            try:
                for columns in (columns for columns in covers if columns != best):
                    self._budget.check()
                    if len(rows := self._rows_left(columns)):
                        missing.append(rows)
                    else:
                        teaching.append(columns)
                    if cut_short and len(missing) >= 100:
                        break
                self._budget.check()
            except Stopped as reason:
                return teaching, str(reason)
            if not (cut_short and missing):
                return teaching, cut_short
            self._add(missing)

    def _rows_left(self, columns: Columns) -> Words:
        cls, target = self._instance.cls, self._instance.require_target()
        masks = [cls.disagreement(h, target) & self._allowed for h in rivals_left(self._instance, mask_of(columns))]
        return Cover.from_masks(masks, len(cls.examples)).rows

    def _add(self, rows: list[Words]) -> None:
        self._cover = replace(self._cover, rows=np.concatenate([self._cover.rows, *rows]))
