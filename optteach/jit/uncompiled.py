"""Kernels as Python: numba's view of arrays, and calls that can be given up and undone."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from time import thread_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_SAVED_BYTES = 1 << 24
STEPS_BETWEEN_LOOKS = 1000

_item = np.ndarray.__getitem__


class TooLarge(Exception):
    """A call is one for the compiled form. Its arguments are as they were."""


class Allowance:
    """Seconds of the processor's time for running kernels as Python. One thread spends at a time."""

    def __init__(self, seconds: float, longest_loop: float) -> None:
        self.seconds, self.longest_loop = seconds, longest_loop
        self._end, self._steps = math.inf, 0

    def spend(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        """A call's result. If it takes too long, or fails, it is undone, and the compiled form has the last word."""
        global _spending
        arrays = [array for array in arrays_in(arguments) if array.flags.writeable]
        if self.seconds <= 0 or sum(array.nbytes for array in arrays) > MAX_SAVED_BYTES:
            raise TooLarge
        self._end, saved = thread_time() + self.seconds, [array.tobytes() for array in arrays]
        try:
            _spending = self
            return run(function, arguments)
        except Exception:
            for array, before in zip(arrays, saved, strict=True):
                if array.tobytes() != before:
                    array[...] = np.frombuffer(before, array.dtype).reshape(array.shape)
            raise TooLarge from None
        finally:
            _spending, self.seconds = _ENDLESS, self._end - thread_time()

    def count(self, steps: int) -> None:
        """Note a call or a loop that is about to begin."""
        self._steps += steps
        if self._steps > STEPS_BETWEEN_LOOKS:
            self._steps = 0
            if thread_time() > self._end:
                raise TooLarge
        if steps > self.longest_loop:
            raise TooLarge


_spending = _ENDLESS = Allowance(math.inf, math.inf)


def counted(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, whose calls draw on the allowance."""

    def call(*arguments: Any, **named: Any) -> Any:
        _spending.count(10)
        return function(*arguments, **named)

    return call


def steps(*limits: Any) -> range:
    """`range`, drawing on the allowance."""
    numbers = range(*limits)
    _spending.count(1 + len(numbers))
    return numbers


def run(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Call the Python form of a kernel as if it were compiled: integers wrap around, and plain values come back."""
    with np.errstate(all="ignore"):
        return _handed_back(function(*map(as_in_kernels, arguments)))


def arrays_in(value: Any) -> Iterator[NDArray[Any]]:
    """The arrays in nested tuples."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple):
        for part in value:
            yield from arrays_in(part)


def as_in_kernels(value: Any) -> Any:
    """An argument as numba treats it."""
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(as_in_kernels, value))
    if not isinstance(value, np.ndarray | np.generic):
        return value
    if value.dtype.kind in "iu" and value.dtype != np.uint64:
        return value.view(IntArray) if isinstance(value, np.ndarray) else int(value)
    return Records(value) if isinstance(value, np.ndarray) and value.dtype.names else value


def _handed_back(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_handed_back, value))
    if isinstance(value, Records | IntArray):
        return value.array if isinstance(value, Records) else value.view(np.ndarray)
    return value.item() if isinstance(value, np.generic) else value


class IntArray(np.ndarray[Any, Any]):
    """An array that gives Python's integers, and cuts what it stores.

    They compute as numba's do, where numpy's would stay narrow, and would compare to truth values that do not add up.
    """

    def __getitem__(self, index: Any) -> Any:
        value = _item(self, index)
        return value if type(value) is IntArray else int(value)

    def __setitem__(self, index: Any, value: Any) -> None:
        try:
            super().__setitem__(index, value)
        except OverflowError:
            super().__setitem__(index, np.uint64(int(value) % 2**64).astype(self.dtype))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


class Records:
    """An array of records, whose fields are attributes."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.array, self.shape, self.size = array, array.shape, array.size
        self._met: dict[Any, Record] = {}

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        try:
            return self._met[index]
        except (KeyError, TypeError):
            if isinstance(index, slice) or (self.array.ndim > 1 and not isinstance(index, tuple)):
                return Records(self.array[index])
            return self._met.setdefault(index, Record(self, index))

    def __setitem__(self, index: Any, record: "Record") -> None:
        self.array[index] = record.records_.array[record.index_]

    @property
    def ctypes(self) -> Any:
        return self.array.ctypes

    @cached_property
    def fields(self) -> dict[str, Any]:
        return {name: as_in_kernels(self.array[name]) for name in self.array.dtype.names or ()}


class Record:
    """One of `Records`. It stands for the place, not for a copy."""

    records_: Records
    index_: Any

    def __init__(self, records: Records, index: Any) -> None:
        vars(self).update(records_=records, index_=index)

    def __getattr__(self, field: str) -> Any:
        value = self.records_.fields[field][self.index_]
        if type(value) is not int and not isinstance(value, np.generic):  # a place too, so it can be kept
            vars(self)[field] = value
        return value

    def __setattr__(self, field: str, value: Any) -> None:
        self.records_.fields[field][self.index_] = value


class _Numpy:
    """numpy for kernels, whose new arrays and integers are like their arguments."""

    def __getattr__(self, name: str) -> Any:
        member = getattr(np, name)
        if name in ("empty", "zeros", "ones", "full", "arange"):
            return lambda *given, **named: as_in_kernels(member(*given, **named))
        return _Int64() if member is np.int64 else member


class _Int64:
    """`np.int64`, as a dtype and as a cast."""

    dtype = np.dtype(np.int64)

    def __call__(self, value: Any) -> int:
        return (int(value) + 2**63) % 2**64 - 2**63


def as_global(value: Any) -> Any:
    """What a global is to the Python form of a kernel."""
    return _Numpy() if value is np else _Int64() if value is np.int64 else as_in_kernels(value)
