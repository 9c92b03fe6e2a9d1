"""Learners: where a learner may move, given what it holds and what it was shown.

After each example the learner moves from `h` to any member of the version space with the lowest `σ(h'; h)`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.names import Name

if TYPE_CHECKING:
    from optteach.jit.moves import Moves
    from optteach.model.game import Game

Ranks: TypeAlias = NDArray[np.int64]
Preference: TypeAlias = "Learner | str | Sequence[Any] | NDArray[Any] | Mapping[Any, Any] | Callable[[Any, Any], Any]"


class Learner(ABC):
    """What solvers and simulation know of a learner. It needs no table of σ and no list of the class."""

    name = "local"
    state_independent = False
    """Whether σ is the same from every hypothesis."""

    def __repr__(self) -> str:
        return f"<{self.name} learner>"

    @abstractmethod
    def favourites(self, game: "Game", current: Name, shown: int) -> Sequence[Name]:
        """Every member of the version space with the lowest σ from `current`, in a repeatable order.

        `shown` is a mask of examples, and the version space is every `h` with `game.errors(h) & shown == 0`.
        σ may depend on the two hypotheses only: never on the target or on what was shown.
        """

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        """Integers in the order of `σ(·; current)`, one for each position in the listed class. Few callers need it."""
        raise InputError("this needs the learner's whole preference, and the learner gives only its favourites")

    def compiled(self, game: "Game") -> "Moves | None":
        """The same rule in compiled form, if the learner has one. The game search is then spared calls to Python."""
        return None


class RankedLearner(Learner):
    """A learner on a listed class, given by its `ranks`."""

    def favourites(self, game: "Game", current: Name, shown: int) -> Sequence[Name]:
        cls = game.cls.listed()
        alive = game.consistent(shown)
        ranks = self.ranks(cls, cls.index(current))[alive]
        return [cls.hypotheses[i] for i in alive[ranks == ranks[ranks.argmin()]].tolist()]


class Classical(RankedLearner):
    """Picks any consistent hypothesis."""

    name = "classical"
    state_independent = True

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        return np.zeros(cls.size, np.int64)


class Hamming(RankedLearner):
    """Changes as few of its labels as it can."""

    name = "hamming"

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        codes = cls.listed().codes
        return (codes != codes[current]).sum(axis=1, dtype=np.int64)  # type: ignore[no-any-return]


class Global(RankedLearner):
    """Has one order, whatever it holds."""

    name = "global"
    state_independent = True

    def __init__(self, cls: HypothesisClass, values: Sequence[Any]) -> None:
        self.order = _ranks(cls, values, "the preference")

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        return self.order


class Local(RankedLearner):
    """Has an order for each hypothesis that it may hold. `row(name)` gives σ, and is asked only when needed."""

    def __init__(self, row: Callable[[Name], Sequence[Any]]) -> None:
        self._row = row
        self._known: dict[int, Ranks] = {}

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        if current not in self._known:
            cls = cls.listed()
            name = cls.hypotheses[current]
            ranks = _ranks(cls, self._row(name), f"the preference from {name!r}")
            for twin in cls.twins.get(name, ()):
                if not np.array_equal(ranks, _ranks(cls, self._row(twin), f"the preference from {twin!r}")):
                    raise _twins_differ("the preference", name, twin)
            if len(self._known) * cls.size > 50_000_000:
                self._known.clear()
            self._known[current] = ranks
        return self._known[current]


CLASSICAL = Classical()
NAMED: Mapping[str, Learner] = {"classical": CLASSICAL, "hamming": Hamming()}


def as_learner(cls: HypothesisSpace, preference: "Preference | None") -> Learner:
    """The learner that a name, a list, a mapping, a matrix `[current][candidate]` or a function describes."""
    if preference is None:
        return CLASSICAL
    if isinstance(preference, Learner):
        return preference
    if isinstance(preference, str):
        if preference not in NAMED:
            raise unknown_name("learner", preference, NAMED)
        return NAMED[preference]
    table = cls.listed()
    if callable(preference):
        return Local(partial(_row_of, table, preference))
    if isinstance(preference, Mapping):
        return Global(table, _by_name(table, preference))
    if hasattr(preference, "to_numpy"):  # pandas: go by the names, whatever their order
        named = _by_name(table, dict(getattr(preference, "T").items()))  # noqa: B009
        values = [_by_name(table, dict(row.items())) if hasattr(row, "to_numpy") else row for row in named]
    elif isinstance(preference, Sequence | np.ndarray) and np.iterable(preference):
        values = list(preference)
    else:
        raise InputError("a preference is a list, a matrix, a function (current, candidate) or a learner")
    # Tuples that compare are values of a global preference, unless they form a square.
    is_row = [isinstance(v, list | np.ndarray) or (isinstance(v, tuple) and len(v) == len(values)) for v in values]
    return _from_matrix(table, values) if values and all(is_row) else Global(table, values)


def _row_of(cls: HypothesisClass, sigma: Callable[[Any, Any], Any], current: Name) -> list[Any]:
    return [sigma(current, candidate) for candidate in cls.names]


def _from_matrix(cls: HypothesisClass, matrix: Sequence[Sequence[Any]]) -> Local:
    if len(matrix) == len(cls.names):
        rows = dict(zip(cls.names, matrix, strict=True))
    elif len(matrix) == cls.size:
        rows = {name: matrix[cls.index(name)] for name in cls.names}
    else:
        raise InputError(f"the preference has {len(matrix)} rows for {len(cls.names)} hypotheses")
    learner = Local(rows.__getitem__)
    for current in range(cls.size):  # a fault in any row is refused now, not when a search meets it
        learner.ranks(cls, current)
    return learner


def _by_name(cls: HypothesisClass, values: Mapping[Any, Any]) -> list[Any]:
    """A value for each row as given. A twin that is left out has its hypothesis's value."""
    shared = {cls.index(name): value for name, value in values.items()}
    for position, name in enumerate(cls.hypotheses):
        if position not in shared:
            raise InputError(f"the preference has no value for {name!r}")
    return [values.get(name, shared[cls.index(name)]) for name in cls.names]


def _ranks(cls: HypothesisClass, values: Sequence[Any], place: str) -> Ranks:
    """Exact ranks of the values: one for each hypothesis, from one for each hypothesis or for each row as given."""
    if len(values) not in (cls.size, len(cls.names)):
        raise InputError(f"{place} has {len(values)} values for {len(cls.names)} hypotheses")
    values = values.tolist() if isinstance(values, np.ndarray) else values
    names = cls.hypotheses if len(values) == cls.size else cls.names
    if set(map(type, values)) != {int}:
        for name, value in zip(names, values, strict=True):
            if _is_nan(value):
                raise InputError(f"{place} is {value} for {name!r}")
    ranks = [0] * len(values)
    try:
        order = sorted(range(len(values)), key=values.__getitem__)
        for before, after in zip(order, order[1:], strict=False):  # noqa: RUF007
            rises = bool(values[before] < values[after])
            if not rises and values[before] != values[after]:
                raise TypeError(f"{values[before]!r} and {values[after]!r} have no order")
            ranks[after] = ranks[before] + rises
    except (TypeError, ValueError) as error:
        raise InputError(f"{place} has values that do not compare: {error}") from None
    given = np.array(ranks, np.int64)
    if len(values) == cls.size:
        return given
    merged: Ranks = given[np.unique(cls.positions, return_index=True)[1]]
    for i in np.flatnonzero(merged[cls.positions] != given):
        raise _twins_differ(place, cls.resolve(names[i]), names[i])
    return merged


def _is_nan(value: Any) -> bool:
    if isinstance(value, tuple | list | np.ndarray):
        return any(map(_is_nan, value))
    return value is None or (value == value) not in (True, np.True_)


def _twins_differ(place: str, name: Name, twin: Name) -> InputError:
    return InputError(
        f"{name!r} and {twin!r} have the same labels, so are one hypothesis, but {place} tells them apart"
    )
