"""What the compiled game searches share: their answers, their questions to the learner, and how they are resumed.

A kernel that needs Python (for the clock, the learner or memory) notes why and returns. It is then called again, and
what it has stored takes it straight back to where it was.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np

from optteach.game.moves import moves_of
from optteach.game.recursion import with_stack
from optteach.jit import inner, integer
from optteach.jit.masks import Mask, from_array, get, mask_dtype, put, to_array
from optteach.jit.moves import NOT_READY, Moves, call
from optteach.model.budget import Budget, on_budget
from optteach.model.game import Game

# What a search returns: the learner survives the rounds given, the teacher wins within them, or Python is needed.
SURVIVES, WINS, SUSPENDED = cast(list[int], list(np.arange(3, dtype=np.int64)))

# Why a kernel was suspended: its work is spent, the learner must be asked, or the learner's answer needs more room.
# A reason from 0 up is the number of a table that is full.
PAUSE, LEARNER, ROOM = -1, -2, -3

NEVER = 1 << 30
"""A learner that survives this many rounds or more survives for ever."""
MEMORY = 4 << 30
"""The bytes that the tables of one search may take."""
SLICE = 300_000
"""The unit of effort: steps of work that take about a millisecond. Work is counted, not timed, so that runs repeat."""
LONGEST_RUN = 32
"""The most slices between two looks at the clock."""


class Answer(NamedTuple):
    """The teacher wins within `rounds`, beginning with `examples`; or it cannot win within `rounds`."""

    wins: bool
    rounds: int
    examples: tuple[int, ...] = ()


def new_control(game: Game, moves: Moves, *own: tuple[Any, ...]) -> Any:
    """An array of one record, through which a kernel and Python talk. `own` are further fields."""
    control = np.zeros(1, _control_record(moves.words, own))
    control["allowed"], record = to_array([game.allowed], moves.words), control[0]
    record["function"], record["answered"] = moves.address, NOT_READY
    record["numbers"], record["table"] = moves.numbers.ctypes.data, moves.table.ctypes.data
    return control


@cache
def _control_record(words: int, own: tuple[Any, ...]) -> np.dtype[Any]:
    counters = ("function", "numbers", "table", "asked", "answered", "work", "owed", "why")
    return np.dtype([("allowed", mask_dtype(words)), *((name, np.int64) for name in counters), *own], align=True)


@inner
def spend(control: Any, work: int) -> None:
    """Count work, once it has left something in a table. So a kernel gains ground between any two pauses."""
    control.work -= work + control.owed
    control.owed = 0


@inner
def ask(t: Any, key: int, base: Mask, wanted: Mask) -> int:
    """Have the favourites put in `t.keys` and `t.masks`, as `Moves` describes. Returns how many; -1 to suspend."""
    control, found = t.control[0], integer(NOT_READY)
    if control.answered >= 0 and control.asked == key and get(t.masks, 0) == base and get(t.masks, 1) == wanted:
        found = integer(control.answered)
    else:
        control.asked, control.answered = key, NOT_READY
        put(t.masks, 0, base)
        put(t.masks, 1, wanted)
        if control.function:
            masks, keys = integer(t.masks.ctypes.data), integer(t.keys.ctypes.data)
            found = integer(call((control.function, control.numbers, control.table, key, masks, keys, len(t.keys))))
    if found < 0 or found > len(t.keys):
        control.why = LEARNER if found < 0 else ROOM
        return -1
    return found


class Driver(ABC):
    """Runs the kernels of one search. `tables` is a named tuple with `control`, `masks` and `keys`."""

    tables: Any

    def __init__(self, game: Game, budget: Budget, memory: int) -> None:
        self.game, self.budget, self.memory = game, budget, memory
        self.moves = moves_of(game)
        self.spent = 0.0
        """The slices of work so far."""

    @abstractmethod
    def make_room(self, full: int) -> None:
        """Grow a table that is full, evict from it, or raise `Stopped`."""

    def run(self, kernel: Callable[..., tuple[int, int]], *arguments: Any, slices: float, depth: int = 0) -> Any:
        """The outcome and the number that a kernel returns, or None if the slices were too few."""
        control, unit = self.tables.control[0], SLICE / self.moves.words
        stack = depth * (512 + 320 * self.moves.words)  # more than any kernel takes for a level of its recursion
        while slices > 0:
            given = control["work"] = int(unit * min(slices, LONGEST_RUN))
            while True:
                self.budget.check()
                outcome, number = with_stack(stack, kernel, self.tables, *arguments)
                if outcome != SUSPENDED or control["why"] == PAUSE:
                    break
                self._serve(control)
            self.spent += (given - int(control["work"])) / unit
            if outcome != SUSPENDED:
                return outcome, number
            slices -= LONGEST_RUN
        return None

    def _serve(self, control: Any) -> None:
        if control["why"] == ROOM:
            self.moves.grow()
            self.tables = self.tables._replace(masks=self.moves.masks, keys=self.moves.keys)
            control["answered"] = NOT_READY
        elif control["why"] == LEARNER:
            with on_budget(self.budget):
                control["answered"] = self.moves.prepare(int(control["asked"]), *from_array(self.moves.masks[:2]))
            control["owed"] += SLICE // 20
        else:
            self.make_room(int(control["why"]))
