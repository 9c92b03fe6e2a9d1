"""Hypothesis strategies for classes, preferences and games.

Uniformly random games are nearly all won in a round or two, and almost none gains from adaptivity. So a class is drawn
as a target and the *errors* of the others, often few, which makes many examples necessary. And some preferences are
*forks*: the start is indifferent, while every other hypothesis ranks only a few above the target. The learner then
scatters, and each place needs its own examples, which only an adaptive teacher can choose. Dense errors and uniform
preferences are drawn too, so that every game within the size limits can occur.

Hypotheses and examples sit in fixed slots, each of which may be empty, and cells are drawn for slots. Emptying a slot
therefore deletes one row or column and changes nothing else, which is what lets a failure shrink.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from random import Random
from typing import Any, NamedTuple, TypeAlias, TypeVar

from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance

try:
    from hypothesis import strategies as st
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "the strategies of optteach.testing need Hypothesis (pip install hypothesis); its assertions work without it",
        name="hypothesis",
    ) from error

T = TypeVar("T")
Kinds: TypeAlias = str | Iterable[str]
Numbers: TypeAlias = Sequence[int]

LEARNERS = ("classical", "global", "hamming", "sticky", "local")
MAX_SIZE = 200

_WEIGHTS = {"sticky": 4, "local": 3}
"""Most games go to the learners that depend on what they hold, as the others reduce to a set cover."""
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
    """Classes with distinct hypotheses `h0, h1, ...`, examples `x0, x1, ...` and labels from 0 to `labels - 1`."""
    sizes = _Sizes(min_hypotheses, max_hypotheses, min_examples, max_examples, labels)
    return _warm(_games(sizes, ("classical",), hide_start=False).map(lambda game: game.cls.listed()))


def games(
    *,
    min_hypotheses: int = 2,
    max_hypotheses: int = 12,
    min_examples: int = 1,
    max_examples: int = 7,
    labels: int = 2,
    learner: Kinds = LEARNERS,
    hide_start: bool = False,
) -> st.SearchStrategy[Instance]:
    """Instances with a class, a learner of one of the given kinds, a target, and a start that is not the target.

    A "local" learner has any matrix; a "sticky" one also likes best what it holds. With `hide_start`, the learner may
    start anywhere, and a non-adaptive teacher is not told where.
    """
    sizes = _Sizes(min_hypotheses, max_hypotheses, min_examples, max_examples, labels)
    return _warm(_games(sizes, _kinds(learner), hide_start))


def preferences(cls: HypothesisClass, *, learner: Kinds = LEARNERS) -> st.SearchStrategy[Any]:
    """Values of `preference` for a given class: a learner's name, a list or a matrix."""
    if not isinstance(cls, HypothesisClass) or cls.size > MAX_SIZE:
        raise InputError(f"preferences are drawn for a HypothesisClass of at most {MAX_SIZE} hypotheses, not {cls!r}")
    return _preferences(cls.size, _kinds(learner))


def _warm(strategy: st.SearchStrategy[T]) -> st.SearchStrategy[T]:
    """The same strategy. Hypothesis resolves a deferred one when its test starts, before any case is timed."""

    def ready() -> st.SearchStrategy[T]:
        from optteach.testing.warm_up import warm_up

        warm_up()
        return strategy

    return st.deferred(ready)


@dataclass(frozen=True)
class _Sizes:
    min_hypotheses: int
    max_hypotheses: int
    min_examples: int
    max_examples: int
    labels: int

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 2 if name in ("labels", "max_hypotheses") else 1
            if not isinstance(value, int) or not least <= value <= MAX_SIZE:
                raise InputError(f"{name} is {value!r}, not a whole number from {least} to {MAX_SIZE}")
        for kind in ("hypotheses", "examples"):
            low, high = vars(self)[f"min_{kind}"], vars(self)[f"max_{kind}"]
            if low > high:
                raise InputError(f"min_{kind} is {low}, but max_{kind} is {high}")
        if self.labels**self.max_examples < self.min_hypotheses:
            raise InputError(
                f"{self.max_examples} examples with {self.labels} labels cannot tell {self.min_hypotheses} "
                "hypotheses apart: raise max_examples"
            )

    @property
    def fewest_examples(self) -> int:
        return next(m for m in range(self.min_examples, MAX_SIZE + 1) if self.labels**m >= self.min_hypotheses)


class _Slot(NamedTuple):
    """The raw numbers behind one hypothesis other than the target."""

    sure_error: int
    cells: Numbers
    tastes: Numbers
    """One for each slot, the target's first."""


def _kinds(learner: Kinds) -> tuple[str, ...]:
    asked = list(learner) if isinstance(learner, Iterable) and not isinstance(learner, str) else [learner]
    for kind in asked or [repr(learner)]:
        if kind not in LEARNERS:
            raise unknown_name("kind of learner", kind, LEARNERS)
    return tuple(kind for kind in LEARNERS if kind in asked for _ in range(_WEIGHTS.get(kind, 1)))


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
def _slots(sizes: _Sizes, ranked: bool) -> tuple[st.SearchStrategy[Numbers], st.SearchStrategy[Any]]:
    """Strategies for the target's tastes, and for every other slot."""
    n, m = sizes.max_hypotheses, sizes.max_examples
    seeded = n * (m + n * ranked) > _MOST_CELLS
    tastes = _numbers(n * ranked, max(n, _LEVELS), seeded)
    filled = st.tuples(st.integers(0, m - 1), _numbers(m, _LEVELS * (sizes.labels - 1), seeded), tastes)
    presence = st.integers(0, 6)

    @st.composite
    def optional(draw: st.DrawFn) -> Any:
        return draw(filled) if draw(presence) else None

    needed = max(sizes.min_hypotheses, 2) - 1
    return tastes, st.tuples(*[optional()] * (n - 1 - needed), *[filled] * needed)


@st.composite
def _games(draw: st.DrawFn, sizes: _Sizes, kinds: tuple[str, ...], hide_start: bool) -> Instance:
    own_tastes, others = _slots(sizes, ranked=not {"classical", "hamming"}.issuperset(kinds))
    slots = {i: _Slot(*raw) for i, raw in enumerate(draw(others), 1) if raw}
    columns = _columns(draw(_numbers(sizes.max_examples, 10)), sizes.fewest_examples)
    kind, shape = draw(st.sampled_from(kinds)), draw(st.sampled_from(_SHAPES))
    errors = _errors(slots, columns, draw(st.sampled_from(_DENSITIES)), sizes)
    tastes = {0: draw(own_tastes)} | {i: slot.tastes for i, slot in slots.items()}
    target_row = draw(_numbers(sizes.max_examples, sizes.labels))

    start, order = list(errors)[1], list(errors)[1:]
    order.insert(min(draw(st.integers(0, sizes.max_hypotheses - 1)), len(order)), 0)
    rows = [
        [(target_row[j] + error) % sizes.labels for j, error in zip(columns, errors[i], strict=True)] for i in order
    ]
    names = {i: f"h{position}" for position, i in enumerate(order)}
    return Instance(
        HypothesisClass(rows, names.values(), [f"x{j}" for j in range(len(columns))]),
        preference=_preference(kind, shape, {i: tastes[i] for i in order}, start),
        start=None if hide_start else names[start],
        target=names[0],
        hide_start=hide_start,
    )


def _columns(presence: Numbers, fewest: int) -> list[int]:
    """The slots of the examples. Empty ones are filled only as far as the class needs them."""
    filled = [j for j, number in enumerate(presence) if number]
    empty = [j for j, number in enumerate(presence) if not number]
    return sorted(filled + empty[: max(0, fewest - len(filled))])


def _errors(slots: dict[int, _Slot], columns: Numbers, density: int, sizes: _Sizes) -> dict[int, Numbers]:
    """How far each label is from the target's. A twin is dropped, or given a free row if the class needs it."""
    wrong_labels = sizes.labels - 1
    threshold = (_LEVELS - density) * wrong_labels
    owners: dict[Numbers, int] = {(0,) * len(columns): 0}
    twins = []
    for i, (sure, cells, _) in slots.items():
        row = tuple(1 + cells[j] % wrong_labels if j == sure or cells[j] >= threshold else 0 for j in columns)
        if owners.setdefault(row, i) != i:
            twins.append(i)
    free = (row for row in product(range(sizes.labels), repeat=len(columns)) if row not in owners)
    for i in twins[: max(0, max(sizes.min_hypotheses, 2) - len(owners))]:
        owners[next(free)] = i
    return {i: row for row, i in owners.items()}


def _preference(kind: str, shape: str, tastes: dict[int, Numbers], start: int | None) -> Any:
    """The preference over the slots in `tastes`, in their order. Slot 0 is the target."""
    if kind in ("classical", "hamming"):
        return kind
    levels = max(len(tastes[0]), _LEVELS)

    def sigma(current: int, candidate: int) -> int:
        taste = tastes[current][candidate]
        if kind == "sticky" and candidate == current:
            return -1
        if shape == "fork" and kind != "global":
            if current == start or candidate == current:
                return 0
            return 1 if candidate == 0 else 0 if taste * 3 >= levels * 2 else 2
        return taste if shape == "fine" else taste * 3 // levels

    if kind == "global":
        return [sigma(0, candidate) for candidate in tastes]
    return [[sigma(current, candidate) for candidate in tastes] for current in tastes]


@st.composite
def _preferences(draw: st.DrawFn, size: int, kinds: tuple[str, ...]) -> Any:
    kind, shape = draw(st.sampled_from(kinds)), draw(st.sampled_from(("coarse", "fine")))
    row = _numbers(size, max(size, _LEVELS), size * size > _MOST_CELLS)
    return _preference(kind, shape, {i: draw(row) for i in range(size)}, None)
