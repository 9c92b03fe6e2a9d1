"""Until its callers have moved to `packed`."""

from typing import Any

import numpy as np

from optteach.sets.packed import PackedClass, Taught

__all__ = ["Table", "Taught"]


class Table(PackedClass):
    attempt = PackedClass.glance

    @classmethod
    def of(cls, hypotheses: Any) -> Any:
        table = object.__new__(cls)
        vars(table).update(vars(PackedClass.of(hypotheses)))
        return table

    def _rivals(self, target: int, ranks: Any) -> Any:
        return (np.arange(self.size) != target) & (True if ranks is None else ranks <= ranks[target])

    def rival_rows(self, target: int, ranks: Any) -> Any:
        return self.differences(target)[self._rivals(target, ranks)]

    def inseparable(self, target: int, ranks: Any) -> Any:
        return np.flatnonzero(~self.differences(target).any(axis=1) & self._rivals(target, ranks)).tolist()
