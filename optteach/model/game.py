"""The rules of one teaching game, on masks of examples."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from optteach.model.bits import pack, to_mask, to_words
from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.learner import Learner
from optteach.model.names import Name


class Game:
    """A class, a learner and a target. Hypotheses are names; a set of examples is a mask of their positions."""

    def __init__(self, cls: HypothesisSpace, learner: Learner, target: Name) -> None:
        if isinstance(cls, HypothesisClass):
            cls.require_known("a teaching game")
        self.cls, self.learner, self.target = cls, learner, target
        self._foreign = not type(learner).__module__.startswith("optteach.")
        self.everything = (1 << len(cls.examples)) - 1
        self.errors = lru_cache(maxsize=1 << 20)(self._errors)
        """The examples on which a hypothesis differs from the target."""

    def favourites(self, current: Name, shown: int) -> Sequence[Name]:
        """Where the learner may move from `current`, once all of `shown` has been shown."""
        found = self.learner.favourites(self, current, shown)
        if self._foreign and (len(set(found)) < max(1, len(found)) or any(self.errors(h) & shown for h in found)):
            raise InputError(
                f"from {current!r} the learner's favourites are {list(found)[:5]!r}; they must be one or more distinct "
                "hypotheses that agree with every example shown"
            )
        return found

    def consistent(self, shown: int) -> NDArray[np.intp]:
        """The version space, as positions in the listed class."""
        table = self.error_table
        if table.shape[1] == 1:
            return (table[:, 0] & np.uint64(shown) == 0).nonzero()[0]  # type: ignore[no-any-return]
        return np.flatnonzero(~(table & to_words(shown, table.shape[1])).any(axis=1))

    @cached_property
    def error_table(self) -> NDArray[np.uint64]:
        """The errors of every hypothesis of the listed class."""
        return pack(self.cls.listed().differences(self.target))

    def _errors(self, hypothesis: Name) -> int:
        if isinstance(self.cls, HypothesisClass):
            return to_mask(self.error_table[self.cls.index(hypothesis)])
        return self.cls.disagreement(hypothesis, self.target)
