"""The adaptive worst case of every state at once, for a ranked learner and few examples. It prunes nothing.

For each hypothesis `h`, one bit for each set `S` of examples says that the teacher *wins* from there within `k` rounds.
Another says that `S` is *good* for `h`: the teacher wins from every favourite that `h` has after `S`. Then it wins in
`k + 1` rounds from `h` after `S` less any one example, and after `S` itself by a repeat. Sweep `k` finds the sets that
have become good, and records `k` as their *level*.

The 512 sets that differ only in the first nine examples are a *block*, and are handled as one mask. A block passes its
gains only to itself and to earlier ones, so a sweep in order reads nothing that it has written. With fewer
than nine examples, the spare bits stand for examples that remove nothing; a set that lacks them gains from one only
what it would gain from a repeat.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.game.kernels import LONGEST_RUN, NEVER, SLICE, Answer
from optteach.game.moves import orders_of, rank_matrix
from optteach.jit import inner, integer, kernel
from optteach.jit.masks import Masks, empty, get, mask_dtype, put
from optteach.model.bits import members, pack
from optteach.model.budget import Budget
from optteach.model.game import Game
from optteach.model.names import Name

LOW, WORDS = 9, 8
PLANES = 6
MOST_ROUNDS = (1 << PLANES) - 1
MAX_BYTES = 4 << 30
MAX_HYPOTHESES = 2048
_WITH_BIT = tuple(np.uint64(sum(1 << lane for lane in range(64) if lane >> x & 1)) for x in range(6))


class Board(NamedTuple):
    """`wins`, `good` and each plane of `levels` have a mask for each block and hypothesis."""

    high: NDArray[np.int64]
    """The errors of each hypothesis past the first nine examples."""
    fits: Masks
    """The sets of a block that miss its other errors."""
    accepted: NDArray[np.bool_]
    orders: NDArray[np.int64]
    wins: Masks
    good: Masks
    levels: Masks
    """Plane `p` holds bit `p` of each level."""
    stale: NDArray[np.bool_]
    """The blocks whose wins have grown since they were swept."""
    scratch: Masks
    """For the present block: where each hypothesis fits, where it fits and is no win, and one mask to spare."""
    spare_words: NDArray[np.uint64]


def sweep_slices(game: Game) -> float:
    """About how much work a whole sweep of a game takes; infinite if it does not fit."""
    if not game.learner.ranked or game.cls.size > MAX_HYPOTHESES or (examples := game.allowed.bit_count()) > 40:
        return math.inf
    masks = game.cls.size << max(0, examples - LOW)
    return math.inf if masks * 8 * WORDS * (2 + PLANES) > MAX_BYTES else (100 * masks + game.cls.size**2) / SLICE


class Sweep:
    """Answers "within so many rounds?" for the adaptive teacher, up to `MOST_ROUNDS`."""

    def __init__(self, game: Game, budget: Budget) -> None:
        self.game, self.budget, self.cls = game, budget, game.cls.listed()
        self.examples = list(members(game.allowed))
        size, blocks = self.cls.size, 1 << max(0, len(self.examples) - LOW)
        errors = self.cls.differences(game.target)[:, self.examples] @ (1 << np.arange(len(self.examples)))
        fits = pack(errors[:, None] & np.arange(1 << LOW) == 0).view(mask_dtype(WORDS)).ravel()
        wins, good, levels, scratch = (
            np.zeros(length, mask_dtype(WORDS))
            for length in (*[blocks * size] * 2, PLANES * blocks * size, 2 * size + 1)
        )
        orders, stale = orders_of(rank_matrix(game, budget)), np.ones(blocks, np.bool_)
        spare = scratch[-1:].view(np.uint64)
        self.board = Board(errors >> LOW, fits, game.accepted_flags, orders, wins, good, levels, stale, scratch, spare)
        self.swept, self.block = 0, 0
        """The sweeps that are done, and where the next one stands."""
        self.spent = 0.0
        self._sets = {0: 0}

    def adaptive(self, hypothesis: Name, shown: int, rounds: int, slices: float = math.inf) -> Answer | None:
        """See `Search.adaptive`."""
        board, h = self.board, self.cls.index(hypothesis)
        if shown not in self._sets:
            self._sets[shown] = sum(1 << k for k, x in enumerate(self.examples) if shown >> x & 1)
        while True:
            level, k = _lowest_level(
                board.levels.view(np.uint64), self.cls.size, h, self._sets[shown], len(self.examples)
            )
            if level <= self.swept:
                return Answer(True, level, (self.examples[k],)) if level <= rounds else Answer(False, level - 1)
            if not self.block and not board.stale.any():
                return Answer(False, NEVER)
            if self.swept >= rounds:
                return Answer(False, self.swept)
            if slices <= 0:
                return None
            self.budget.check()
            self.block, work = _sweep(board, self.swept + 1, self.block, int(min(slices, LONGEST_RUN) * SLICE) + 1)
            slices, self.spent = slices - work / SLICE, self.spent + work / SLICE
            if self.block == len(board.stale):
                self.swept, self.block = self.swept + 1, 0


@kernel
def _lowest_level(levels: NDArray[np.uint64], size: int, h: int, shown: int, examples: int) -> tuple[int, int]:
    """The lowest level that one more example leads to, and the first such example; a new one if there is any."""
    least, best, plane = 2 * NEVER, 0, len(levels) // PLANES
    for x in range(examples):
        after, level = shown | 1 << x, 0
        word = ((after >> LOW) * size + h) * WORDS + (after >> 6 & (WORDS - 1))
        for p in range(PLANES):
            level |= integer(levels[p * plane + word] >> np.uint64(after & 63) & np.uint64(1)) << p
        rank = 2 * level + (shown >> x & 1)
        if level and rank < least:
            least, best = rank, x
    return least // 2, best


@kernel
def _sweep(b: Board, level: int, block: int, most: int) -> tuple[int, int]:
    """Go on with one sweep from a block. Returns the next block, and the work done."""
    size, work = len(b.high), 0
    while block < len(b.stale) and work < most:
        if b.stale[block]:
            b.stale[block] = False
            for g in range(size):
                fits = empty(get(b.fits, g)) if b.high[g] & block else get(b.fits, g)
                put(b.scratch, 2 * g, fits)
                put(b.scratch, 2 * g + 1, empty(fits) if b.accepted[g] else fits & ~get(b.wins, block * size + g))
            for h in range(size):
                work += _find_good(b, level, block, h)
        block += 1
    return block, work


@inner
def _find_good(b: Board, level: int, block: int, h: int) -> int:
    size, removers = len(b.high), b.high[h] & block
    if b.accepted[h] or removers & (removers - 1):  # the learner held `h` one example ago, so at most that removes it
        return 0
    place, scanned = block * size + h, 0
    gained = ~get(b.good, place) & get(b.fits, h) if removers else ~get(b.good, place)
    undecided, present, losing = gained, empty(gained), empty(gained)
    while undecided:
        entry = b.orders[h, scanned]
        scanned += 1
        present |= get(b.scratch, entry & ~1)
        losing |= get(b.scratch, entry | 1)
        if entry & 1:  # where this tier has a member left, those are the favourites
            gained &= ~(undecided & losing)
            undecided &= ~present
    if gained:
        put(b.good, place, get(b.good, place) | gained)
        for p in range(PLANES):
            if level >> p & 1:
                put(b.levels, p * len(b.good) + place, get(b.levels, p * len(b.good) + place) | gained)
        last_shown = removers or block  # an example that removes `h` must have come last; otherwise any may have
        while last_shown:
            earlier = block ^ (last_shown & -last_shown)
            last_shown &= last_shown - 1
            put(b.wins, earlier * size + h, get(b.wins, earlier * size + h) | gained)
            b.stale[earlier] = True
        if not removers:
            put(b.scratch, 2 * size, gained)
            _take_one_away(b.spare_words)
            put(b.wins, place, get(b.wins, place) | get(b.scratch, 2 * size))
            b.stale[block] = True
    return 8 + scanned // 2


@inner
def _take_one_away(words: NDArray[np.uint64]) -> None:
    """Add to some sets of a block those that lack one of their first nine examples. Later words are still unchanged."""
    for w in range(WORDS):
        fewer = words[w]
        for x in range(6):
            fewer |= (words[w] & _WITH_BIT[x]) >> np.uint64(1 << x)
        for x in range(LOW - 6):
            fewer |= words[w | 1 << x]
        words[w] = fewer
