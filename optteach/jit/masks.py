"""Masks of any width as plain values in kernels.

Compiled, a mask lives in registers and has `&`, `|`, `~`, `==` and truth, like the Python integer that it is
otherwise. Its width comes from the array that it was read from, and a kernel is compiled once for each width.
"""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.jit.kernels import operation
from optteach.model.bits import members, to_mask, to_words, word_count

Mask: TypeAlias = int
"""How kernels annotate a mask."""
Masks: TypeAlias = NDArray[np.void]


def width(bits: int) -> int:
    """The words in a mask of this many bits: a power of two, so that few widths are ever compiled."""
    return 1 << (word_count(bits) - 1).bit_length()


@cache
def mask_dtype(words: int) -> np.dtype[np.void]:
    """The element type of an array of masks."""
    return np.dtype([("words", np.uint64, (words,))])


def to_array(masks: list[int], words: int) -> Masks:
    """Python integers as an array of masks."""
    return np.frombuffer(bytearray().join(m.to_bytes(8 * words, "little") for m in masks), mask_dtype(words))


def from_array(masks: Masks) -> list[int]:
    """An array of masks as Python integers."""
    words = masks["words"]
    return words[:, 0].tolist() if words.shape[1] == 1 else [to_mask(row) for row in words]


class _Wide(int):
    """A mask of several words in the Python form of a kernel; one word is a `np.uint64`. `~` keeps to its width."""

    __slots__ = ()
    bits: int

    def __and__(self, other: int) -> "_Wide":
        return type(self)(int.__and__(self, other))

    def __or__(self, other: int) -> "_Wide":
        return type(self)(int.__or__(self, other))

    def __invert__(self) -> "_Wide":
        return type(self)((1 << self.bits) - 1 - self)


@cache
def _wide(words: int) -> type[_Wide]:
    return type(f"Mask{words}", (_Wide,), {"bits": 64 * words, "__slots__": ()})


@operation
def get(masks: Any, index: int) -> Mask:
    """`masks[index]`, from an array or a pointer."""
    words = masks.fields["words"][index]
    return words[0] if len(words) == 1 else _wide(len(words))(to_mask(words))


@operation
def put(masks: Any, index: int, mask: Mask) -> None:
    """`masks[index] = mask`."""
    write(masks[index], mask)


@operation
def read(field: Any) -> Mask:
    """The mask in a field of a record."""
    words = field.words
    return words[0] if len(words) == 1 else _wide(len(words))(to_mask(words))


@operation
def write(field: Any, mask: Mask) -> None:
    """Put a mask in a field of a record."""
    words = field.words
    words[:] = mask if len(words) == 1 else to_words(mask, len(words))


@operation
def empty(like: Mask) -> Mask:
    """The empty mask, as wide as another."""
    return type(like)(0)


@operation
def only(like: Mask, position: int) -> Mask:
    """The mask with one bit set, as wide as another."""
    return type(like)(1 << int(position))


@operation
def first(mask: Mask) -> int:
    """The position of the lowest set bit. There must be one."""
    return next(members(int(mask)))


@operation
def count(mask: Mask) -> int:
    """The number of set bits."""
    return int(mask).bit_count()


@operation
def digest(mask: Mask, seed: int) -> int:
    """A non-negative hash of a mask and a number. The highest word comes first, so empty ones change nothing."""
    mixed, mask = 0, int(mask)
    for word in (*(mask >> shift for shift in range(mask.bit_length() & -64, -1, -64)), int(seed), 0):
        mixed = (mixed ^ word) * 0x2545F4914F6CDD1D % 2**64
        mixed ^= mixed >> 29
    return mixed >> 1
