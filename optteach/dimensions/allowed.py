"""What the measures share when they read an instance: its allowed examples as flags, and flags as examples."""

from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from optteach.dimensions.symmetry import Flags
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name

LONG = 200
"""Sets of this mean size come from a stop and mostly repeat, so each is spelt out once."""


def usable_cells(instance: Instance) -> Flags | None:
    """For each target and example, whether the teacher may show it; None if it may show anything."""
    cls = instance.cls.listed()
    if instance.allowed is None:
        return None
    if isinstance(instance.allowed, str):
        return np.equal(cls.signs, instance.allowed == "positive")
    return np.broadcast_to(listed_columns(instance), cls.codes.shape)


def listed_columns(instance: Instance) -> Flags:
    """For each example, whether it is on the list of those allowed. Without such a list, all are."""
    flags = np.full(len(instance.cls.examples), not isinstance(instance.allowed, tuple))
    if isinstance(instance.allowed, tuple):
        flags[list(map(instance.cls.column, instance.allowed))] = True
    return flags


def lookalikes(instance: Instance) -> tuple[Name, ...]:
    """Two hypotheses that agree on the whole list of allowed examples, if there are such."""
    if isinstance(instance.allowed, tuple):
        cls, seen = instance.cls.listed(), dict[bytes, Name]()
        for name, row in zip(cls.hypotheses, cls.codes[:, listed_columns(instance)], strict=True):
            if (first := seen.setdefault(row.tobytes(), name)) is not name:
                return first, name
    return ()


def named_sets(cls: HypothesisClass, sets: Flags) -> list[tuple[Name, ...]]:
    """Each row of flags as examples."""
    if np.count_nonzero(sets) > LONG * len(sets):
        named: dict[bytes, tuple[Name, ...]] = {}
        keys = [row.tobytes() for row in np.packbits(sets, axis=1)]
        for key, row in zip(keys, sets, strict=True):
            if key not in named:
                named[key] = tuple(compress(cls.examples, row.tobytes()))
        return [named[key] for key in keys]
    names = np.fromiter(cls.examples, object, len(cls.examples))[sets.nonzero()[1]].tolist()
    return [tuple(names[begin:end]) for begin, end in pairwise([0, *sets.sum(axis=1).cumsum().tolist()])]


def unpacked(words: NDArray[np.uint64], examples: int) -> Flags:
    """Rows of words as rows of flags."""
    return np.unpackbits(words.view(np.uint8), axis=1, count=examples, bitorder="little").view(np.bool_)
