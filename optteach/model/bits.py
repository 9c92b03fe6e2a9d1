"""Sets of small numbers as bits: Python integers (masks) outside kernels, rows of 64-bit words inside."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray


def mask_of(indices: Iterable[int]) -> int:
    """The mask with these bits set."""
    mask = 0
    for index in indices:
        mask |= 1 << int(index)
    return mask


def members(mask: int) -> Iterator[int]:
    """The set bits of a mask, lowest first."""
    while mask:
        low = mask & -mask
        yield low.bit_length() - 1
        mask ^= low


def word_count(bits: int) -> int:
    """How many words hold this many bits; never none."""
    return max(1, -(-bits // 64))


def pack(flags: NDArray[np.bool_], words: int | None = None) -> NDArray[np.uint64]:
    """Flags as words, along the last axis."""
    packed = np.zeros((*flags.shape[:-1], 8 * (words or word_count(flags.shape[-1]))), np.uint8)
    packed[..., : -(-flags.shape[-1] // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def to_mask(words: NDArray[np.uint64]) -> int:
    """One row of words as a mask."""
    return int.from_bytes(words.tobytes(), "little")


def to_words(mask: int, words: int) -> NDArray[np.uint64]:
    """A mask as a read-only row of words."""
    return np.frombuffer(mask.to_bytes(8 * words, "little"), np.uint64)
