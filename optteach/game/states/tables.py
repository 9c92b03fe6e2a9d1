"""The graph of a game's exact states, as the kernels store it.

- A *state* is a hypothesis and a mask of shown examples. For the non-adaptive teacher it is a *set* of such states with
  one mask. It has a `lower` and an `upper` bound on its cost, and is a *tip* until it is opened.
- An *action* of an open state is an example, with a run of *edges* to the states that the unaccepted replies lead to.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from optteach.jit.masks import Masks, mask_dtype

STATES, ACTIONS, EDGES = range(3)
NAMES = ("states", "actions", "edges")
SHARES = (0.4, 0.4, 0.2)

TIP = NO_CHOICE = NO_KEY = -1
UNPROBED, PROBED, FORGETS, REMEMBERS = range(4)

COUNTERS = (
    ("used", np.int64, (len(NAMES),)),
    ("change", np.float64),
    *((name, np.int64) for name in ("indexed", "stamp", "cursor", "fitting")),
    # What may be assumed. `common` is the one key that stands for all hypotheses of a global learner.
    *((name, np.int64) for name in ("common", "postpones", "forgets", "chance")),
)


class Graph(NamedTuple):
    """Everything that the kernels read and write."""

    control: Any
    states: Any
    actions: Any
    edges: NDArray[np.int32]
    slots: NDArray[np.int32]
    """A hash table of the states. State 0 is not used, so that 0 is an empty slot."""
    queue: NDArray[np.int32]
    accepted: NDArray[np.int64]
    """The keys of the accepted hypotheses, in order."""
    rows: Masks
    """The errors of the listed class, fewest first; empty if histories with one version space are not merged."""
    ends: NDArray[np.bool_]
    """Which of `rows` are accepted."""
    ranks: NDArray[np.int32]
    """σ among `rows`; one row for a global learner, and none if the last round is not bounded."""
    fitting: NDArray[np.int32]
    """The positions in `rows` of the version space that was looked at last."""
    masks: Masks
    keys: NDArray[np.int64]


@cache
def records(words: int) -> dict[str, np.dtype[Any]]:
    """The element type of each table."""
    mask, short = mask_dtype(words), np.int32
    # `blockers` are the examples that may come before a deferred one.
    state: list[Any] = [("shown", mask), ("errors", mask), ("blockers", mask)]
    state += [("key", np.int64), ("lower", np.float64), ("upper", np.float64)]
    # `start` and `stop` are its actions. `first` and `size` are edges: the members of a set, or what a probe found.
    state += [(name, short) for name in ("start", "stop", "choice", "first", "size", "stamp")]
    state += [(name, np.int8) for name in ("memory", "solved")]
    # Of all `replies`, each edge stands for `weight`. An action that `defers` has chosen the last example of several.
    action: list[Any] = [("cost", np.float64), ("example", np.int16), ("defers", np.int16)]
    action += [(name, short) for name in ("first", "size", "replies", "weight", "score")]
    return {"states": np.dtype(state, align=True), "actions": np.dtype(action, align=True), "edges": np.dtype(short)}
