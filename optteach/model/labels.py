"""The labels of one column: their codes, cells that hold several states, and which label is yes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optteach.model.budget import paced
from optteach.model.errors import InputError
from optteach.model.names import Name

UNKNOWN = -1
"""The code of a cell whose label is not known. It separates nothing."""

MAX_OVERLAPPING = 2000
"""The most different cells in a column where some hold several states."""

_YES = frozenset({1, "1", "+", "y", "t", "yes", "true", "present", "positive"})
_NO = frozenset({0, -1, "0", "-1", "-", "−", "", "n", "f", "no", "false", "absent", "negative"})


class Either:
    """A cell that holds several states. It separates two rows only if the other cell has none of them.

    Parameters
    ----------
    *states : labels
        A single one is given back as it is.
    text : str, optional
        How it is shown; by default as `red or brown`.

    Examples
    --------
    >>> import optteach as ot
    >>> caps = ot.HypothesisClass({"alba": [ot.Either("red", "brown")], "bruna": ["brown"], "dura": ["grey"]})
    >>> caps.differences("alba").tolist()
    [[False], [False], [True]]
    """

    states: tuple[Any, ...]
    _text: str | None

    def __new__(cls, *states: Any, text: str | None = None) -> Any:
        distinct = tuple(dict.fromkeys(state for given in states for state in states_of(given)))
        if not distinct or any(state is None or state != state for state in distinct):
            raise InputError("Either takes one or more known labels; write None for a cell that is unknown")
        if len(distinct) == 1:
            return distinct[0]
        cell = super().__new__(cls)
        cell.states, cell._text = distinct, text
        return cell

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.states

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Either) and set(self.states) == set(other.states)

    def __hash__(self) -> int:
        return hash(frozenset(self.states))

    def __str__(self) -> str:
        return self._text or " or ".join(map(str, self.states))

    def __repr__(self) -> str:
        return f"Either({', '.join(map(repr, self.states))})"


def states_of(label: Any) -> tuple[Any, ...]:
    """The states that a cell holds."""
    return label.states if isinstance(label, Either) else (label,)


class Overlaps:
    """A column in which some cells hold several states. `labels` has a cell for each of its codes."""

    def __init__(self, labels: Sequence[Any]) -> None:
        if len(labels) > MAX_OVERLAPPING:
            raise InputError(f"a column with several states in a cell is past the limit of {MAX_OVERLAPPING:,} labels")
        self.labels = labels

    @cached_property
    def disjoint(self) -> NDArray[np.bool_]:
        """For two codes, whether their cells share no state. The last row and column are for `UNKNOWN`."""
        places: dict[Any, int] = {}
        held = [[places.setdefault(state, len(places)) for state in states_of(label)] for label in self.labels]
        holds = np.zeros((len(held) + 1, len(places)), np.float32)
        for code, states in enumerate(held):
            holds[code, states] = 1
        holds[UNKNOWN] = 1
        return np.asarray(holds @ holds.T == 0)


def encode(labels: NDArray[Any]) -> tuple[NDArray[np.int32], list[int]]:
    """Number each column's labels from 0; None and NaN become `UNKNOWN`. Also gives the columns with several states."""
    if not labels.size or (labels.dtype.kind in "biu" and labels.min() >= 0 and labels.max() <= 1):
        return labels.astype(np.int32), []
    codes, several = np.empty(labels.shape, np.int32), []
    for j in paced(range(labels.shape[1])):
        column = labels[:, j].tolist()
        try:
            distinct = dict.fromkeys(column, UNKNOWN)
        except TypeError as error:
            raise InputError(f"the labels in column {j + 1} must be hashable: {error}") from None
        known = [label for label in distinct if label is not None and label == label]
        distinct.update(zip(known, range(len(known)), strict=True))
        codes[:, j] = list(map(distinct.__getitem__, column))
        if Either in map(type, known):
            several.append(j)
    return codes, several


def polarity(example: Name, labels: Sequence[Any], has_blanks: bool = False) -> list[int]:
    """For each label of a binary column 1 if it is yes, 0 if it is no, and `UNKNOWN` if it holds both states.

    In a table that has blanks, one word that stands against them is a mark, so it is yes. Any other column is refused.
    """
    states = {state: _folded(state) for label in labels for state in states_of(label)}
    yes = [state for state, word in states.items() if word in _YES]
    no = [state for state, word in states.items() if word in _NO]
    if has_blanks and no in ([""], []) and not yes:
        yes = [state for state in states if isinstance(state, str) and state]
    if len(yes) > 1 or len(no) > 1 or len(yes) + len(no) < len(states):
        shown = ", ".join(map(repr, list(states)[:4])) + ", ..." * (len(states) > 4)
        raise InputError(f"positive and negative examples need a class of yes and no, and {example!r} has {shown}")
    return [UNKNOWN if isinstance(label, Either) else int(label in yes) for label in labels]


def _folded(label: Any) -> Any:
    return label.casefold() if isinstance(label, str) else label
