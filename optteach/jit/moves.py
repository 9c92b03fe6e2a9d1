"""A learner's favourites in the form that the compiled game search reads.

One call answers many examples at once: for a hypothesis, the examples `base` that were shown before, and a set of
`wanted` next examples, it lists each hypothesis that is a favourite after some of them, and after which.
"""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import types
from numpy.typing import NDArray

from optteach.jit import compiled, operation
from optteach.jit.masks import WORD, Masks, mask_dtype, width
from optteach.model.budget import Stopped
from optteach.model.names import Name

NOT_READY = -1
"""What a compiled learner returns when `prepare` must run first."""
MAX_MOVE_BYTES = 1 << 30

_FROM_PYTHON = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 7)


class Moves(ABC):
    """A learner for one target. Hypotheses are non-negative integers (keys).

    `function(numbers, table, key, masks, keys, room)` is compiled, and `numbers` and `table` are its own data. It reads
    `base` from `masks[0]` and `wanted` from `masks[1]`. For favourite `i` it writes the key to `keys[i]`, its errors to
    `masks[2i + 2]`, and the wanted examples after which it is a favourite to `masks[2i + 3]`. It returns how many there
    are, or more than `room` if they do not fit. Without a function, `prepare` writes each answer itself.
    """

    def __init__(
        self, examples: int, function: Callable[..., int] | None, numbers: NDArray[np.int64], table: Masks, room: int
    ) -> None:
        self.words = width(examples)
        self.address = _compile(function, self.words).address if function else 0
        self.numbers, self.table = numbers, table
        self._allocate(room)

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
        return int(_FROM_PYTHON(self.address)(numbers, table, key, masks, keys, room))


@cache
def _compile(function: Callable[..., int], words: int) -> Any:
    integers, masks = types.CPointer(types.int64), types.CPointer(numba.from_dtype(mask_dtype(words)))
    signature = types.int64(integers, masks, types.int64, masks, integers, types.int64)
    return compiled(lambda **options: numba.cfunc(signature, **options), function)


@operation
def call(_context: Any, _arguments: Any) -> Any:
    """Call a compiled learner from a kernel, on a tuple: its address, then its arguments with arrays as addresses."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        address, *values = (builder.extract_value(args[0], i) for i in range(7))
        return builder.call(builder.inttoptr(address, ir.FunctionType(WORD, [WORD] * 6).as_pointer()), values)

    return types.int64(types.UniTuple(types.int64, 7)), emit
