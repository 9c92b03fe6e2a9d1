"""A learner's favourites in the form that the compiled game search reads.

One call answers many examples at once: for a hypothesis, the examples `base` that were shown before, and a set of
`wanted` next examples, it lists each hypothesis that is a favourite after some of them, and after which.
"""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from optteach.jit import kernel
from optteach.jit.kernels import Inner, Operation, operation
from optteach.jit.masks import Masks, mask_dtype, width
from optteach.jit.uncompiled import as_in_kernels
from optteach.model.budget import Stopped
from optteach.model.names import Name

NOT_READY = -1
"""What a compiled learner returns when `prepare` must run first."""
MAX_MOVE_BYTES = 1 << 30

_learners: "WeakValueDictionary[int, Moves]" = WeakValueDictionary()
"""Each by its `address`."""
_called_from_compiled = False


class Moves(ABC):
    """A learner for one target. Hypotheses are non-negative integers (keys).

    `function(numbers, table, key, masks, keys, room)` is a kernel, and `numbers` and `table` are its own data. It reads
    `base` from `masks[0]` and `wanted` from `masks[1]`. For favourite `i` it writes the key to `keys[i]`, its errors to
    `masks[2i + 2]`, and the wanted examples after which it is a favourite to `masks[2i + 3]`. It returns how many there
    are, or more than `room` if they do not fit. Without a function, `prepare` writes each answer itself.
    """

    def __init__(
        self, examples: int, function: Callable[..., int] | None, numbers: NDArray[np.int64], table: Masks, room: int
    ) -> None:
        self.words = width(examples)
        self.numbers, self.table = numbers, table
        self._allocate(room)
        self._slot = np.zeros(1, np.int64)
        self.address = self._slot.ctypes.data if function else 0
        """For `call`. It points to where the function's own address stands, once that is compiled."""
        if function:
            self._rule = _rule(function)
            _learners[self.address] = self
            if _called_from_compiled:
                self._compile()

    @abstractmethod
    def key(self, hypothesis: Name) -> int:
        """The key of a hypothesis."""

    @abstractmethod
    def name(self, key: int) -> Name:
        """The hypothesis of a key."""

    def prepare(self, key: int, base: int, wanted: int) -> int:
        """Do in Python what the function lacks; the number of favourites if it wrote them, else `NOT_READY`."""
        return NOT_READY

    def ask(self, key: int, base: int, wanted: int) -> int:
        """Answer from Python: how many favourites now stand in `keys` and `masks`."""
        while (found := self.attempt(key, base, wanted, len(self.keys))) > len(self.keys):
            self.grow()
        return found

    def attempt(self, key: int, base: int, wanted: int, room: int) -> int:
        """`ask`, but give up once there are more than `room`."""
        while room > len(self.keys):
            self.grow()
        found = self._call(key, base, wanted, room) if self.address else NOT_READY
        if found == NOT_READY:
            found = self.prepare(key, base, wanted)
        return self._call(key, base, wanted, room) if found == NOT_READY else found

    def grow(self) -> None:
        """Make room for more favourites."""
        if self.masks.nbytes > MAX_MOVE_BYTES // 4:
            raise Stopped("memory limit")
        self._allocate(4 * len(self.keys))

    def _compile(self) -> None:
        self._slot[0] = _address(self._rule, self.words)

    def _allocate(self, room: int) -> None:
        self.keys = np.empty(room, np.int64)
        self.masks = np.empty(2 * room + 2, mask_dtype(self.words))
        self._question = self.masks[:2].view(np.uint8).data
        self._pointers: list[int] = []

    def _call(self, key: int, base: int, wanted: int, room: int) -> int:
        self._question[:] = (base | wanted << 64 * self.words).to_bytes(16 * self.words, "little")
        if not self._pointers:
            self._pointers = [array.ctypes.data for array in (self.numbers, self.table, self.masks, self.keys)]
        numbers, table, masks, keys = self._pointers
        return _ask(self.address, numbers, table, key, masks, keys, room)


class _Rule(Inner):
    """A learner's function, which compiled kernels call by its address."""

    options = {}  # noqa: RUF012
    cached = True


_rule = cache(_Rule)


@cache
def _address(rule: _Rule, words: int) -> int:
    from optteach.jit import compiler

    integers, masks = np.dtype(np.int64), mask_dtype(words)
    return compiler.address(rule.compiled(), (integers, masks, None, masks, integers, None))


@operation
def call(arguments: tuple[int, int, int, int, int, int, int]) -> int:
    """Call a learner from a kernel, on a tuple: its `address`, then its arguments with arrays as addresses."""
    address, _, _, key, masks, keys, room = map(int, arguments)
    moves = _learners[address]
    given = moves.numbers, moves.table, key, _at(masks, moves.masks.dtype, 2 * room + 2), _at(keys, np.int64, room)
    return cast(int, moves._rule.python()(*as_in_kernels(given), room))


def _at(address: int, dtype: Any, length: int) -> NDArray[Any]:
    return np.frombuffer((ctypes.c_char * (length * np.dtype(dtype).itemsize)).from_address(address), dtype)


def _compile_learners() -> None:
    """A compiled kernel cannot call Python, so every learner, present or future, is compiled before such a one runs."""
    global _called_from_compiled
    _called_from_compiled = True
    for reference in _learners.valuerefs():
        if (moves := reference()) is not None:
            moves._compile()


cast(Operation, call).before_compiled_use = _compile_learners


@kernel
def _ask(address: int, numbers: int, table: int, key: int, masks: int, keys: int, room: int) -> int:
    return call((address, numbers, table, key, masks, keys, room))
