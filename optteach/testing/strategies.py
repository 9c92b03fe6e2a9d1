"""Hypothesis strategies for classes, preferences and games.

Uniformly random games are nearly all won in a round or two, and almost none gains from adaptivity. So a class is drawn
as a target and the *errors* of the others, often few, which makes many examples necessary. And some preferences are
*forks*: the start is indifferent, while every other hypothesis ranks only a few above the target. The learner then
scatters, and each place needs its own examples, which only an adaptive teacher can choose. Dense errors and uniform
preferences are drawn too, so that every game within the size limits can occur.

Hypotheses and examples sit in fixed slots, each of which may be empty, and cells are drawn for slots. Emptying a slot
therefore deletes one row or column and changes nothing else, which is what lets a failure shrink.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from random import Random
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.testing.sketches import (
    LEARNERS,
    MAX_SIZE,
    MOODS,
    UNSTABLE,
    Integers,
    Kinds,
    Limits,
    Role,
    Sketch,
    preference,
    weighted_kinds,
)

try:
    from hypothesis import strategies as st
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "the strategies of optteach.testing need Hypothesis (pip install hypothesis); its assertions work without it",
        name="hypothesis",
    ) from error

T = TypeVar("T")
Numbers: TypeAlias = Sequence[int]

_SHAPES = ("coarse", "fork", "fork", "fork", "fine")
_DENSITIES = (0, 0, 1, 1, 1, 2, 4)
"""In how many of `_LEVELS` cases a cell is an error, apart from the one error that every row has."""
_LEVELS = 8
_MOST_CELLS = 1500
"""Hypothesis discards a case of a few thousand numbers. Past this many cells, each row comes from one seed."""
_ZERO = ord("0")


def hypothesis_classes(
    *,
    min_hypotheses: int = 2,
    max_hypotheses: int = 12,
    min_examples: int = 1,
    max_examples: int = 7,
    labels: int = 2,
) -> st.SearchStrategy[HypothesisClass]:
    """Classes with distinct hypotheses `h0, h1, ...` and examples `x0, x1, ...`.

    Parameters
    ----------
    min_hypotheses, max_hypotheses, min_examples, max_examples : int
        Up to 200 each.
    labels : int
        Labels run from 0 to `labels - 1`.

    Returns
    -------
    strategy of HypothesisClass

    Examples
    --------
    >>> from hypothesis import find
    >>> from optteach.testing import hypothesis_classes
    >>> find(hypothesis_classes(), lambda cls: cls.size > 2).size
    3
    """
    limits = Limits(min_hypotheses, max_hypotheses, min_examples, max_examples, labels, "classical")
    return _warm(_games(limits).map(lambda game: game.cls.listed()))


def games(
    *,
    min_hypotheses: int = 2,
    max_hypotheses: int = 12,
    min_examples: int = 1,
    max_examples: int = 7,
    labels: int = 2,
    learner: Kinds = LEARNERS,
    hide_start: bool = False,
    allowed: str | None = None,
    max_accepted: int = 0,
) -> st.SearchStrategy[Instance]:
    """Instances with a class, a learner, a target, and a start that is not the target.

    Parameters
    ----------
    min_hypotheses, max_hypotheses, min_examples, max_examples, labels : int
        As for `hypothesis_classes`.
    learner : str or list of str
        By default any of "classical", "global", "hamming", "local" (any matrix) and "sticky" (a matrix by which the
        learner likes best what it holds). A "version-space" learner reverses its order at some sizes of the version
        space, and a "history" learner after some numbers of examples; neither is stable.
    hide_start : bool
        The learner may start anywhere, and a non-adaptive teacher is not told where.
    allowed : "positive", "negative" or "some", optional
        The examples that may be shown; "some" draws a list. Such a game may be infeasible.
    max_accepted : int
        The most hypotheses that are accepted besides the target.

    Returns
    -------
    strategy of Instance

    Examples
    --------
    >>> from hypothesis import given
    >>> from optteach.teachers import greedy
    >>> from optteach.testing import assert_teaches, games
    >>> @given(games(max_accepted=1))
    ... def test_greedy(game):
    ...     assert_teaches(greedy, game)
    """
    sizes = min_hypotheses, max_hypotheses, min_examples, max_examples
    return _warm(_games(Limits(*sizes, labels, learner, hide_start, allowed, max_accepted)))


def preferences(cls: HypothesisClass, *, learner: Kinds = LEARNERS) -> st.SearchStrategy[Any]:
    """Values of `preference` for your own class.

    Parameters
    ----------
    cls : HypothesisClass
        Of at most 200 hypotheses.
    learner : str or list of str
        As for `games`.

    Returns
    -------
    strategy
        Of a learner's name, a list, a matrix or, for an unstable learner, a function or a `Learner`.

    Examples
    --------
    >>> import optteach as ot
    >>> from hypothesis import find
    >>> from optteach.testing import preferences
    >>> find(preferences(ot.HypothesisClass(["0", "1"]), learner="global"), lambda order: True)
    [0, 0]
    """
    if not isinstance(cls, HypothesisClass) or cls.size > MAX_SIZE:
        raise InputError(f"preferences are drawn for a HypothesisClass of at most {MAX_SIZE} hypotheses, not {cls!r}")
    return _preferences(cls, weighted_kinds(learner))


def _warm(strategy: st.SearchStrategy[T]) -> st.SearchStrategy[T]:
    """The same strategy. Hypothesis resolves a deferred one when its test starts, before any case is timed."""

    def ready() -> st.SearchStrategy[T]:
        from optteach.testing.warm_up import warm_up

        warm_up()
        return strategy

    return st.deferred(ready)


class _Slot(NamedTuple):
    """The raw numbers behind one hypothesis other than the target."""

    sure_error: int
    cells: Numbers
    tastes: Numbers
    """One for each slot, the target's first."""


@cache
def _numbers(count: int, below: int, seeded: bool = False) -> st.SearchStrategy[Numbers]:
    """Numbers from 0 up, drawn as the digits of one string.

    Hypothesis's time goes by the number of draws, and a string is one. It still shrinks digit by digit, towards "0".
    """
    if seeded:
        return st.integers(0, 2**32).map(lambda seed: Random(seed).choices(range(below if seed else 1), k=count))
    digits = st.characters(min_codepoint=_ZERO, max_codepoint=_ZERO + below - 1)
    return st.text(digits, min_size=count, max_size=count).map(lambda text: [ord(digit) - _ZERO for digit in text])


@cache
def _slots(limits: Limits, ranked: bool) -> tuple[st.SearchStrategy[Numbers], st.SearchStrategy[Any]]:
    """Strategies for the target's tastes, and for every other slot."""
    n, m = limits.max_hypotheses, limits.max_examples
    seeded = n * (m + n * ranked) > _MOST_CELLS
    tastes = _numbers(n * ranked, max(n, _LEVELS), seeded)
    filled = st.tuples(st.integers(0, m - 1), _numbers(m, _LEVELS * (limits.labels - 1), seeded), tastes)
    presence = st.integers(0, 6)

    @st.composite
    def optional(draw: st.DrawFn) -> Any:
        return draw(filled) if draw(presence) else None

    needed = limits.fewest_hypotheses - 1
    return tastes, st.tuples(*[optional()] * (n - 1 - needed), *[filled] * needed)


@st.composite
def _games(draw: st.DrawFn, limits: Limits) -> Instance:
    kinds = tuple(limits.learner)
    own_tastes, others = _slots(limits, ranked=not {"classical", "hamming"}.issuperset(kinds))
    slots = {i: _Slot(*raw) for i, raw in enumerate(draw(others), 1) if raw}
    columns = _columns(draw(_numbers(limits.max_examples, 10)), limits.fewest_examples)
    kind, shape = draw(st.sampled_from(kinds)), draw(st.sampled_from(_SHAPES))
    errors = _errors(slots, columns, draw(st.sampled_from(_DENSITIES)), limits)
    tastes = {0: draw(own_tastes)} | {i: slot.tastes for i, slot in slots.items()}
    target_row = draw(_numbers(limits.max_examples, limits.labels))

    start, order = list(errors)[1], list(errors)[1:]
    order.insert(min(draw(st.integers(0, limits.max_hypotheses - 1)), len(order)), 0)
    rows = [
        [(target_row[j] + error) % limits.labels for j, error in zip(columns, errors[i], strict=True)] for i in order
    ]
    roles = {0: Role.TARGET, start: Role.START}
    if limits.max_accepted:
        flags = draw(_numbers(limits.max_hypotheses, 3))
        roles |= dict.fromkeys(
            [i for i in order if i not in roles and flags[i] == 2][: limits.max_accepted], Role.ACCEPTED
        )
    moods = draw(_numbers(limits.max_hypotheses, 2**MOODS)) if kind in UNSTABLE else [0] * limits.max_hypotheses
    bans = draw(_numbers(limits.max_examples, 5)) if limits.allowed == "some" else [0] * limits.max_examples
    return Sketch(
        kind,
        np.array(rows),
        _sigma(kind, shape, {i: tastes[i] for i in order}, start),
        roles=np.array([roles.get(i, Role.OTHER) for i in order]),
        moods=np.array([moods[i] for i in order]),
        forbidden=np.array([bans[j] == 4 for j in columns], np.int64),
    ).instance(limits)


def _columns(presence: Numbers, fewest: int) -> list[int]:
    """The slots of the examples. Empty ones are filled only as far as the class needs them."""
    filled = [j for j, number in enumerate(presence) if number]
    empty = [j for j, number in enumerate(presence) if not number]
    return sorted(filled + empty[: max(0, fewest - len(filled))])


def _errors(slots: dict[int, _Slot], columns: Numbers, density: int, limits: Limits) -> dict[int, Numbers]:
    """How far each label is from the target's. A twin is dropped, or given a free row if the class needs it."""
    wrong_labels = limits.labels - 1
    threshold = (_LEVELS - density) * wrong_labels
    owners: dict[Numbers, int] = {(0,) * len(columns): 0}
    twins = []
    for i, (sure, cells, _) in slots.items():
        row = tuple(1 + cells[j] % wrong_labels if j == sure or cells[j] >= threshold else 0 for j in columns)
        if owners.setdefault(row, i) != i:
            twins.append(i)
    free = (row for row in product(range(limits.labels), repeat=len(columns)) if row not in owners)
    for i in twins[: max(0, limits.fewest_hypotheses - len(owners))]:
        owners[next(free)] = i
    return {i: row for row, i in owners.items()}


def _sigma(kind: str, shape: str, tastes: dict[int, Numbers], start: int | None) -> Integers:
    """The matrix over the slots in `tastes`, in their order. Slot 0 is the target."""
    if kind in ("classical", "hamming"):
        return np.zeros((0, 0), np.int64)
    levels = max(len(tastes[0]), _LEVELS)

    def sigma(current: int, candidate: int) -> int:
        taste = tastes[current][candidate]
        if shape == "fork" and kind != "global":
            if current == start or candidate == current:
                return 0
            return 1 if candidate == 0 else 0 if taste * 3 >= levels * 2 else 2
        return taste if shape == "fine" else taste * 3 // levels

    return np.array([[sigma(current, candidate) for candidate in tastes] for current in tastes])


@st.composite
def _preferences(draw: st.DrawFn, cls: HypothesisClass, kinds: tuple[str, ...]) -> Any:
    kind, shape, size = draw(st.sampled_from(kinds)), draw(st.sampled_from(("coarse", "fine"))), cls.size
    row = _numbers(size, max(size, _LEVELS), size * size > _MOST_CELLS)
    sigma = _sigma(kind, shape, {i: draw(row) for i in range(size)}, None)
    return preference(kind, cls, sigma, np.array(draw(_numbers(size * (kind in UNSTABLE), 2**MOODS))))
