"""The built-in learners, and the ways to write a preference.

After each example the learner moves from `h` to any member of the version space with the lowest `σ(h'; h)`.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence, Sized
from functools import partial
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.model.budget import paced
from optteach.model.errors import InputError, unknown_name
from optteach.model.game import Game, Learner, Ranks, under_contract
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.names import Name

Preference: TypeAlias = Learner | str | Sequence[Any] | NDArray[Any] | Mapping[Any, Any] | Callable[..., Any]


class RankedLearner(Learner):
    """A learner on a listed class, given by its `ranks`."""

    stable = ranked = True
    reads_shown = False
    source: tuple[HypothesisClass, Preference] | None = None
    """The class that it was made for, and the preference as it was written."""

    def favourites(self, game: Game, current: Name, shown: int) -> Sequence[Name]:
        cls = game.cls.listed()
        alive = game.consistent(shown)
        ranks = self.ranks(cls, cls.index(current))[alive]
        return [cls.hypotheses[i] for i in alive[ranks == ranks[ranks.argmin()]].tolist()]


class Classical(RankedLearner):
    """Picks any consistent hypothesis."""

    name = "classical"
    is_global = True

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        return np.zeros(cls.size, np.int64)


class Hamming(RankedLearner):
    """Changes as few of its labels as it can."""

    name = "hamming"
    sticky = counts_changes = True

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        codes = cls.listed().codes
        return (codes != codes[current]).sum(axis=1, dtype=np.int64)  # type: ignore[no-any-return]


class Global(RankedLearner):
    """Has one order, whatever it holds."""

    name = "global"
    is_global = True

    def __init__(self, cls: HypothesisClass, values: Sequence[Any]) -> None:
        self.order = self.global_ranks = _ranks(cls, values, "the preference")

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


class SeesVersionSpace(Learner):
    """Has `σ(current, candidate, version_space)`, where the version space is a frozenset of names."""

    name = "version-space"
    reads_shown = False

    def __init__(self, sigma: Callable[[Any, Any, frozenset[Any]], Any]) -> None:
        self.sigma = sigma

    def favourites(self, game: Game, current: Name, shown: int) -> Sequence[Name]:
        cls = game.cls.listed()
        alive = [cls.hypotheses[i] for i in game.consistent(shown).tolist()]
        names = alive + [twin for h in alive for twin in cls.twins.get(h, ())]
        space, place = frozenset(alive), f"the preference from {current!r}"
        ranks, *others = (
            dict(
                zip(
                    names,
                    _exact_ranks([self.sigma(h, g, space) for g in paced(names)], names, place).tolist(),
                    strict=True,
                )
            )
            for h in (current, *cls.twins.get(current, ()))
        )
        for twin in names[len(alive) :]:
            if ranks[twin] != ranks[cls.resolve(twin)]:
                raise _twins_differ(place, cls.resolve(twin), twin)
        for twin, its_ranks in zip(cls.twins.get(current, ()), others, strict=True):
            if its_ranks != ranks:
                raise _twins_differ("the preference", current, twin)
        return [h for h in alive if not ranks[h]]


CLASSICAL = Classical()
NAMED: Mapping[str, Learner] = {"classical": CLASSICAL, "hamming": Hamming()}


def as_learner(cls: HypothesisSpace, preference: "Preference | None") -> Learner:
    """The learner that a name, a list, a mapping, a matrix `[current][candidate]` or a function describes."""
    if preference is None:
        return CLASSICAL
    if isinstance(preference, Learner):
        learner = under_contract(preference)
        if not isinstance(learner, RankedLearner) or learner.source is None:
            return learner
        made_for, preference = learner.source  # its ranks are by position, so another class needs them anew
        table = cls.listed()
        if made_for is table or (made_for.names == table.names and made_for.hypotheses == table.hypotheses):
            return learner
    if isinstance(preference, str):
        if preference not in NAMED:
            raise unknown_name("learner", preference, NAMED)
        return NAMED[preference]
    learner = _written(cls.listed(), preference)
    if isinstance(learner, RankedLearner):
        learner.source = cls.listed(), preference
    return learner


def _written(table: HypothesisClass, preference: Preference) -> Learner:
    if callable(preference):
        return _from_function(table, preference)
    if isinstance(preference, Mapping):
        return Global(table, _by_name(table, preference))
    if hasattr(preference, "to_numpy"):  # pandas: go by the names, whatever their order
        # As objects, since columns of mixed types would otherwise go through floats, which merges large integers.
        named = _by_name(table, dict(getattr(preference, "astype")(object).T.items()))  # noqa: B009
        values = [_by_name(table, dict(row.items())) if hasattr(row, "to_numpy") else row for row in named]
    elif isinstance(preference, Sequence | np.ndarray) and np.iterable(preference):
        values = list(preference)
    else:
        raise InputError("a preference is a list, a matrix, a function (current, candidate) or a learner")
    # Tuples that compare are values of a global preference, unless they form a square.
    is_row = [isinstance(v, list | np.ndarray) or (isinstance(v, tuple) and len(v) == len(values)) for v in values]
    return _from_matrix(table, values) if values and all(is_row) else Global(table, values)


def _from_function(cls: HypothesisClass, sigma: Callable[..., Any]) -> Learner:
    """By its required arguments: `(current)` for a whole row, `(current, candidate)`, or with the version space."""
    if _takes(sigma, 1) and not _takes(sigma, 0):
        return Local(sigma)
    if _takes(sigma, 2):
        return Local(partial(_row_of, cls, sigma))
    if _takes(sigma, 3):
        return SeesVersionSpace(sigma)
    raise InputError("a preference takes (current, candidate), (current, candidate, version_space) or (current)")


def _takes(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    except ValueError:  # some functions written in C have no signature
        return arguments == 2
    return True


def _row_of(cls: HypothesisClass, sigma: Callable[[Any, Any], Any], current: Name) -> list[Any]:
    return [sigma(current, candidate) for candidate in paced(cls.names)]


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
    if hasattr(values, "items"):
        values = _by_name(cls, dict(values.items()))
    if not np.iterable(values) or not isinstance(values, Sized):
        raise InputError(f"{place} is {values!r}, not a list with a value for each hypothesis")
    if len(values) not in (cls.size, len(cls.names)):
        raise InputError(f"{place} has {len(values)} values for {len(cls.names)} hypotheses")
    if len(values) == cls.size:
        return _exact_ranks(values, cls.hypotheses, place)
    given = _exact_ranks(values, cls.names, place)
    merged: Ranks = given[np.unique(cls.positions, return_index=True)[1]]
    for i in np.flatnonzero(merged[cls.positions] != given):
        raise _twins_differ(place, cls.resolve(cls.names[i]), cls.names[i])
    return merged


def _exact_ranks(values: Sequence[Any], names: Sequence[Name], place: str) -> Ranks:
    """How many distinct values lie below each. Only values of one numeric type go through numpy, which is exact."""
    numbers: Any = values
    if not isinstance(numbers, np.ndarray) and set(map(type, values)) in ({int}, {float}, {bool}):
        numbers = np.array(values, float if type(values[0]) is float else np.int64 if _small(values) else object)
    numeric = type(numbers) is np.ndarray and numbers.ndim == 1 and numbers.dtype.kind in "biuf"
    if numeric and not np.isnan(numbers).any():
        return np.unique(numbers, return_inverse=True)[1].astype(np.int64)
    # A numpy scalar would round a large integer to compare with it.
    values = [value.tolist() if isinstance(value, np.generic | np.ndarray) else value for value in values]
    for name, value in zip(names, values, strict=True):
        if _is_nan(value):
            raise InputError(f"{place} is {value} for {name!r}")
    ranks = [0] * len(values)
    try:
        order = sorted(range(len(values)), key=values.__getitem__)
        for before, after in pairwise(order):
            rises = bool(values[before] < values[after])
            if not rises and values[before] != values[after]:
                raise TypeError(f"{values[before]!r} and {values[after]!r} have no order")
            ranks[after] = ranks[before] + rises
    except (TypeError, ValueError) as error:
        raise InputError(f"{place} has values that do not compare: {error}") from None
    return np.array(ranks, np.int64)


def _small(integers: Sequence[int]) -> bool:
    return -(2**63) <= min(integers) <= max(integers) < 2**63


def _is_nan(value: Any) -> bool:
    if isinstance(value, tuple | list | np.ndarray):
        return any(map(_is_nan, value))
    return value is None or (value == value) not in (True, np.True_)


def _twins_differ(place: str, name: Name, twin: Name) -> InputError:
    return InputError(
        f"{name!r} and {twin!r} have the same labels, so are one hypothesis, but {place} tells them apart"
    )
