"""Any learner in the form that the compiled search reads."""

from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from optteach.jit import ZERO, inner, kernel
from optteach.jit.masks import Mask, Masks, count, digest, get, mask_dtype, only, put, to_array, width
from optteach.jit.moves import NOT_READY, Moves
from optteach.model.bits import members, pack
from optteach.model.budget import Budget, Stopped, paced, running_budget
from optteach.model.game import Game, Learner, Ranks
from optteach.model.hypotheses import HypothesisClass
from optteach.model.names import Name

ORDER_BYTES = 1 << 29
SHARED_UP_TO = 2048
"""Up to this many hypotheses, all the games of a class and a learner share their orders."""
LOOKED_UP_FROM = 4096
"""From this many hypotheses, sorting the class takes longer than looking up a Hamming learner's replies."""
MAX_CHECKED_STICKY = 256

_shared: "WeakKeyDictionary[HypothesisClass, WeakKeyDictionary[Learner, NDArray[np.int64]]]" = WeakKeyDictionary()


def moves_of(game: Game) -> Moves:
    """The fastest form that the game's learner has."""
    learner = game.learner
    if learner.counts_changes and game.cls.size >= LOOKED_UP_FROM and game.cls.listed().codes.max() <= 1:
        return NearestMoves(game)
    if learner.ranked:
        return RankedMoves(game)
    return (learner.stable and learner.compiled(game)) or PythonMoves(game)


def is_sticky(game: Game) -> bool:
    """Whether each unaccepted hypothesis is its own only favourite: as declared, or as a small class shows."""
    learner, cls = game.learner, game.cls
    if learner.sticky or not isinstance(cls, HypothesisClass) or cls.size > MAX_CHECKED_STICKY:
        return learner.sticky

    def stays(position: int, h: Name) -> bool:
        if not learner.ranked:
            return list(game.favourites(h, 0)) == [h]
        ranks = learner.ranks(cls, position)
        return bool(np.count_nonzero(ranks <= ranks[position]) == 1)

    with suppress(Stopped):
        return learner.stable and all(
            stays(i, h) for i, h in paced(enumerate(cls.hypotheses)) if h not in game.accepted
        )
    return False


def rank_matrix(game: Game, budget: Budget) -> Ranks:
    """The whole of a ranked learner's σ, as `[current][candidate]`."""
    rows = []
    for current in range(game.cls.size):
        budget.check()
        rows.append(game.learner.ranks(game.cls, current))
    return np.array(rows)


def orders_of(ranks: Ranks) -> NDArray[np.int64]:
    """Each row of ranks as an order, best first. An entry is twice a position, plus one for the last of a tier."""
    entries, rising = 2 * ranks.argsort(axis=1, kind="stable") + 1, np.sort(ranks, axis=1)
    entries[:, :-1] -= rising[:, 1:] == rising[:, :-1]
    return entries


def error_masks(differences: NDArray[np.bool_]) -> Masks:
    """Rows of flags as masks for a kernel."""
    words = width(differences.shape[1])
    return pack(differences, words).view(mask_dtype(words)).ravel()


class ListedMoves(Moves):
    """The key of a hypothesis is its position in the listed class, and `table` holds the errors."""

    def __init__(self, game: Game, function: Any, numbers: NDArray[np.int64]) -> None:
        self.cls = game.cls.listed()
        errors = error_masks(self.cls.differences(game.target))
        super().__init__(len(self.cls.examples), function, numbers, errors, self.cls.size)

    def key(self, hypothesis: Name) -> int:
        return self.cls.index(hypothesis)

    def name(self, key: int) -> Name:
        return self.cls.hypotheses[key]


class RankedMoves(ListedMoves):
    """Scans the listed class in the learner's order. An order is fetched when first needed, and the oldest is dropped.

    `numbers` holds the size of the class, where each hypothesis's order starts (0: not fetched), and the orders.
    """

    def __init__(self, game: Game) -> None:
        self.learner, size = game.learner, game.cls.size
        self.owners = [0] * min(size, max(1, ORDER_BYTES // (8 * size)))
        self.fetched = 0
        shared = size <= SHARED_UP_TO and len(self.owners) == size
        known = _shared.setdefault(game.cls.listed(), WeakKeyDictionary()) if shared else {}
        if (numbers := known.get(self.learner)) is None:
            numbers = np.zeros(1 + size + len(self.owners) * size, np.int64)
            numbers[0] = size
            known[self.learner] = numbers
        super().__init__(game, _scan, numbers)
        if size <= 64 and not numbers[1]:  # one pass costs less than a return to Python for each hypothesis
            with suppress(Stopped):
                self._fetch(list(range(size)))

    def prepare(self, key: int, base: int, wanted: int) -> int:
        self._fetch([key])
        return NOT_READY

    def _fetch(self, keys: list[int]) -> None:
        size = self.cls.size
        for key, order in zip(
            keys, orders_of(np.array([self.learner.ranks(self.cls, k) for k in paced(keys)])), strict=True
        ):
            slot = key
            if len(self.owners) < size:
                turn, slot = divmod(self.fetched, len(self.owners))
                if turn:
                    self.numbers[1 + self.owners[slot]] = 0
                self.owners[slot], self.fetched = key, self.fetched + 1
            start = 1 + size + slot * size
            self.numbers[start : start + size] = order
            self.numbers[1 + key] = start  # last, as another thread may be reading


def _scan(numbers: Any, table: Any, key: int, masks: Any, keys: Any, room: int) -> int:
    start = numbers[1 + key]
    if not start:
        return NOT_READY
    base, wanted = get(masks, 0), get(masks, 1)
    found, unanswered = ZERO, wanted
    for i in range(start, start + numbers[0]):
        errors = get(table, numbers[i] >> 1)
        if not errors & base and wanted & ~errors:
            found = _list(masks, keys, found, numbers[i] >> 1, errors, wanted)
            unanswered &= errors
        if numbers[i] & 1:
            wanted = unanswered
            if not wanted:
                break
    return found


@inner
def _list(masks: Any, keys: Any, found: int, key: int, errors: Mask, wanted: Mask) -> int:
    keys[found] = key
    put(masks, 2 * found + 2, errors)
    put(masks, 2 * found + 3, wanted & ~errors)
    return found + 1


class NearestMoves(ListedMoves):
    """The Hamming learner on a large binary class. It looks up the rows one label away, and scans only if none fits.

    `numbers` holds the size of the class, the number of examples, the last slot, and a hash table of positions plus 1.
    """

    def __init__(self, game: Game) -> None:
        slots = 2 << game.cls.size.bit_length()
        numbers = np.zeros(3 + slots, np.int64)
        numbers[:3] = game.cls.size, len(game.cls.examples), slots - 1
        super().__init__(game, _nearest, numbers)
        _index(numbers, self.table)


@kernel
def _index(numbers: NDArray[np.int64], table: Masks) -> None:
    for position in range(len(table)):
        numbers[_slot(numbers, table, get(table, position))] = position + 1


@inner
def _slot(numbers: Any, table: Any, errors: Mask) -> int:
    """Where the row with these errors stands, or would."""
    slot = digest(errors, ZERO) & numbers[2]
    while numbers[3 + slot] and _changes(get(table, numbers[3 + slot] - 1), errors):
        slot = (slot + 1) & numbers[2]
    return 3 + slot  # type: ignore[no-any-return]


@inner
def _changes(a: Mask, b: Mask) -> Mask:
    return (a | b) & ~(a & b)


def _nearest(numbers: Any, table: Any, key: int, masks: Any, keys: Any, room: int) -> int:
    own, base, wanted = get(table, key), get(masks, 0), get(masks, 1)
    found, distance = ZERO, 0
    while wanted:
        unanswered, further = wanted, numbers[1]
        for i in range(1 if distance == 0 else numbers[1] if distance == 1 else numbers[0]):
            g = key if distance == 0 else i
            if distance == 1:
                g = numbers[_slot(numbers, table, _changes(own, only(own, i)))] - 1
            errors = get(table, max(g, 0))
            if g < 0 or errors & base or not wanted & ~errors:
                continue
            changes = count(_changes(own, errors))
            if changes == distance:
                found = _list(masks, keys, found, g, errors, wanted)
                unanswered &= errors
            else:
                further = min(further, changes)
        wanted, distance = unanswered, distance + 1 if distance < 2 else further
    return found


class PythonMoves(Moves):
    """Asks `Learner.favourites`, once for each wanted example. The search keeps the answers."""

    def __init__(self, game: Game) -> None:
        self.game = game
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
        budget = running_budget()
        for x in members(wanted):
            budget.check()
            for g in self.game.favourites(self.names[key], base | 1 << x):
                after[g] = after.get(g, 0) | 1 << x
        if len(after) <= len(self.keys):
            self.keys[: len(after)] = list(map(self.key, after))
            answers = [mask for g, examples in after.items() for mask in (self.game.errors(g), examples)]
            self.masks[2 : 2 + len(answers)] = to_array(answers, self.words)
        return len(after)
