"""Any learner in the form that the compiled search reads."""

from typing import Any

import numpy as np

from optteach.jit.masks import get, mask_dtype, put, to_array, width
from optteach.jit.moves import NOT_READY, Moves
from optteach.model.bits import members, pack
from optteach.model.budget import Budget
from optteach.model.game import Game
from optteach.model.learners import RankedLearner
from optteach.model.names import Name

ORDER_BYTES = 1 << 29


def moves_of(game: Game, budget: Budget) -> Moves:
    """The fastest form that the game's learner has."""
    if isinstance(game.learner, RankedLearner):
        return RankedMoves(game, game.learner)
    return game.learner.compiled(game) or PythonMoves(game, budget)


class RankedMoves(Moves):
    """Scans the listed class in the learner's order. An order is fetched when first needed, and the oldest is dropped.

    `numbers` holds the size of the class, where each hypothesis's order starts (0: not fetched), and the orders. An
    entry is twice a hypothesis's position, plus one if it is the last of its tier.
    """

    def __init__(self, game: Game, learner: RankedLearner) -> None:
        self.cls, self.learner = game.cls.listed(), learner
        size, examples = self.cls.size, len(self.cls.examples)
        self.owners = [0] * min(size, max(1, ORDER_BYTES // (8 * size)))
        self.fetched = 0
        numbers = np.zeros(1 + size + len(self.owners) * size, np.int64)
        numbers[0] = size
        errors = pack(self.cls.differences(game.target), width(examples)).view(mask_dtype(width(examples))).ravel()
        super().__init__(examples, _scan, numbers, errors, size)
        if size <= 64:  # one pass over a small class costs less than a return to Python for each hypothesis
            self._fetch(list(range(size)))

    def key(self, hypothesis: Name) -> int:
        return self.cls.index(hypothesis)

    def name(self, key: int) -> Name:
        return self.cls.hypotheses[key]

    def prepare(self, key: int, base: int, wanted: int) -> int:
        self._fetch([key])
        return NOT_READY

    def _fetch(self, keys: list[int]) -> None:
        size = self.cls.size
        ranks = np.array([self.learner.ranks(self.cls, key) for key in keys])
        entries = 2 * ranks.argsort(axis=1, kind="stable") + 1
        ranks.sort(axis=1)
        entries[:, :-1] -= ranks[:, 1:] == ranks[:, :-1]
        for key, order in zip(keys, entries, strict=True):
            turn, slot = divmod(self.fetched, len(self.owners))
            if turn:
                self.numbers[1 + self.owners[slot]] = 0
            self.owners[slot], self.fetched = key, self.fetched + 1
            self.numbers[1 + key] = start = 1 + size + slot * size
            self.numbers[start : start + size] = order


def _scan(numbers: Any, table: Any, key: int, masks: Any, keys: Any, room: int) -> int:
    start = numbers[1 + key]
    if not start:
        return NOT_READY
    base, wanted = get(masks, 0), get(masks, 1)
    found, unanswered = 0, wanted
    for i in range(start, start + numbers[0]):
        errors = get(table, numbers[i] >> 1)
        if not errors & base and wanted & ~errors:
            keys[found] = numbers[i] >> 1
            put(masks, 2 * found + 2, errors)
            put(masks, 2 * found + 3, wanted & ~errors)
            found += 1
            unanswered &= errors
        if numbers[i] & 1:
            wanted = unanswered
            if not wanted:
                break
    return found


class PythonMoves(Moves):
    """Asks `Learner.favourites`, once for each wanted example. The search keeps the answers."""

    def __init__(self, game: Game, budget: Budget) -> None:
        self.game, self.budget = game, budget
        self.names: list[Name] = []
        self.known: dict[Name, int] = {}
        examples = len(game.cls.examples)
        super().__init__(examples, None, np.zeros(1, np.int64), to_array([0], width(examples)), 256)

    def key(self, hypothesis: Name) -> int:
        if hypothesis not in self.known:
            self.known[hypothesis] = len(self.names)
            self.names.append(hypothesis)
        return self.known[hypothesis]

    def name(self, key: int) -> Name:
        return self.names[key]

    def prepare(self, key: int, base: int, wanted: int) -> int:
        after: dict[Name, int] = {}
        for x in members(wanted):
            self.budget.check()
            for g in self.game.favourites(self.names[key], base | 1 << x):
                after[g] = after.get(g, 0) | 1 << x
        if len(after) <= len(self.keys):
            self.keys[: len(after)] = list(map(self.key, after))
            answers = [mask for g, examples in after.items() for mask in (self.game.errors(g), examples)]
            self.masks[2 : 2 + len(answers)] = to_array(answers, self.words)
        return len(after)
