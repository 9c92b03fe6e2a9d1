"""Hypothesis classes: a table with a row for each hypothesis and a column for each example."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.model.bits import members, pack, to_mask
from optteach.model.errors import InputError, unknown_name
from optteach.model.names import Name, tell_apart

Missing: TypeAlias = Literal["value", "unknown"]

UNKNOWN = -1
"""The code of a cell whose label is not known. It separates nothing."""

MAX_CELLS = 100_000_000


def check_cells(hypotheses: int, examples: int) -> None:
    """Refuse a table that is too large, before it is built."""
    if hypotheses * max(examples, 1) > MAX_CELLS:
        raise InputError(f"a table of {hypotheses:,} x {examples:,} is past the limit of {MAX_CELLS:,} cells")


class HypothesisSpace(ABC):
    """A class that need not be listed. Subclass it, with a `Learner`, for a class too large for a table.

    Distinct names must have distinct rows. `shown` is a mask over the positions in `examples`.
    """

    examples: tuple[Name, ...]
    size: int
    family: str | None = None
    """The name under which `load` builds this class, where a file need hold no more than that."""

    @abstractmethod
    def row(self, hypothesis: Name) -> NDArray[Any]:
        """The hypothesis's label for each example."""

    def resolve(self, hypothesis: Name) -> Name:
        """The one name under which results speak of this hypothesis. Refuses a name that is not in the class."""
        return hypothesis

    def disagreement(self, hypothesis: Name, other: Name) -> int:
        """The mask of the examples on which two hypotheses differ."""
        return to_mask(pack(np.asarray(self.row(hypothesis)) != np.asarray(self.row(other))))

    def listed(self) -> "HypothesisClass":
        """The class as a table."""
        raise InputError("this needs a class that can be listed as a table")

    def rivals(self, target: Name, shown: int) -> Iterable[Name]:
        """Some other hypotheses that agree with the target on `shown`; none only if there is none."""
        table = self.listed()
        return islice((h for h in table.version_space(target, shown) if h != target), 1000)

    def sample(self, target: Name, shown: int, rng: Random) -> Name:
        """A uniformly drawn member of the version space."""
        return rng.choice(self.listed().version_space(target, shown))

    def label(self, hypothesis: Name, example: Name) -> Any:
        """The label that a hypothesis gives an example."""
        return self.row(hypothesis).item(self.column(example))

    def labelled(self, hypothesis: Name, positive: bool) -> int:
        """The mask of the examples that a hypothesis labels 1, or of those that it labels 0."""
        row = np.asarray(self.row(hypothesis))
        return to_mask(pack(np.array([_is_positive(label) == positive for label in row.tolist()], np.bool_)))

    def column(self, example: Name) -> int:
        """The position of an example."""
        try:
            return self._columns[example]
        except (KeyError, TypeError):
            raise unknown_name("example", example, self.examples) from None

    @cached_property
    def _columns(self) -> dict[Name, int]:
        return {example: j for j, example in enumerate(self.examples)}


class HypothesisClass(HypothesisSpace):
    """A listed class, from an array, a list of rows, a mapping of names to rows, or a pandas frame.

    Labels are compared for equality only. Equal rows are twins: one hypothesis, known by its first name. None and NaN
    are refused unless `missing` says whether they are a label ("value") or separate nothing ("unknown").
    """

    hypotheses: tuple[Name, ...]
    """One name for each distinct row."""
    labels: NDArray[Any]
    """The table, one row for each distinct hypothesis."""
    codes: NDArray[np.int32]
    """The same table with each column's labels as small numbers from 0, or `UNKNOWN`."""
    names: tuple[Name, ...]
    """The name of every row as given, twins included."""
    positions: NDArray[np.intp]
    """For each of `names`, its position in `hypotheses`."""

    def __init__(
        self,
        table: Any,
        hypotheses: Iterable[Name] | None = None,
        examples: Iterable[Name] | None = None,
        *,
        missing: Missing | None = None,
    ) -> None:
        if missing not in (None, "value", "unknown"):
            raise unknown_name("choice for missing cells", missing, ("value", "unknown"))
        labels, row_names, column_names = _cells(table)
        self.names = _names("hypothesis", row_names if hypotheses is None else hypotheses, labels.shape[0])
        self.examples = _names("example", column_names if examples is None else examples, labels.shape[1])
        codes = _encode(labels)
        absent = codes == UNKNOWN
        if missing is None and absent.any():
            i, j = np.argwhere(absent)[0]
            raise InputError(
                f"hypothesis {self.names[i]!r} has no label for example {self.examples[j]!r}: pass missing='value' "
                "to make that a label of its own, or missing='unknown' to let it separate nothing"
            )
        self.has_unknown = missing == "unknown" and bool(absent.any())
        if missing == "value":
            codes = np.where(absent, codes.max(axis=0) + 1, codes)
        first, self.positions = _distinct_rows(codes)
        self.hypotheses = tuple(self.names[i] for i in first.tolist())
        self.size = len(first)
        self.labels, self.codes = labels[first], np.ascontiguousarray(codes[first])
        self.labels.flags.writeable = self.codes.flags.writeable = False
        self._index: dict[Name, int] = dict(zip(self.names, self.positions.tolist(), strict=True))

    @classmethod
    def from_function(
        cls, hypotheses: Iterable[Any], examples: Iterable[Any], label: Callable[[Any, Any], Any]
    ) -> "HypothesisClass":
        """The class in which hypothesis `h` gives example `x` the label `label(h, x)`."""
        rows, columns = list(hypotheses), list(examples)
        check_cells(len(rows), len(columns))
        return cls([[label(h, x) for x in columns] for h in rows], rows, columns, missing="value")

    def index(self, hypothesis: Name) -> int:
        """The position of a hypothesis, under any of its names."""
        try:
            return self._index[hypothesis]
        except (KeyError, TypeError):
            raise unknown_name("hypothesis", hypothesis, self.names) from None

    def resolve(self, hypothesis: Name) -> Name:
        return self.hypotheses[self.index(hypothesis)]

    def row(self, hypothesis: Name) -> NDArray[Any]:
        return self.labels[self.index(hypothesis)]  # type: ignore[no-any-return]

    def listed(self) -> "HypothesisClass":
        return self

    def differences(self, hypothesis: Name) -> NDArray[np.bool_]:
        """For each cell, whether it tells its row from this hypothesis."""
        own = self.codes[self.index(hypothesis)]
        differs: NDArray[np.bool_] = self.codes != own
        if self.has_unknown:
            differs &= (self.codes != UNKNOWN) & (own != UNKNOWN)
        return differs

    def disagreement(self, hypothesis: Name, other: Name) -> int:
        a, b = self.codes[self.index(hypothesis)], self.codes[self.index(other)]
        return to_mask(pack((a != b) & (a != UNKNOWN) & (b != UNKNOWN)))

    def version_space(self, target: Name, shown: int) -> list[Name]:
        """The hypotheses that agree with the target on the examples in a mask."""
        wrong = self.differences(target)[:, list(members(shown))].any(axis=1)
        return [self.hypotheses[i] for i in np.flatnonzero(~wrong).tolist()]

    def require_known(self, question: str) -> None:
        """Refuse unknown cells, which have a meaning for teaching sets only."""
        if self.has_unknown:
            i, j = np.argwhere(self.codes == UNKNOWN)[0]
            raise InputError(
                f"{question} needs every label, and that of {self.hypotheses[i]!r} on {self.examples[j]!r} is unknown"
            )

    @cached_property
    def twins(self) -> Mapping[Name, tuple[Name, ...]]:
        """The other names of each hypothesis that has several."""
        others: dict[Name, list[Name]] = {}
        for name, position in self._index.items():
            if name is not self.hypotheses[position]:
                others.setdefault(self.hypotheses[position], []).append(name)
        return {name: tuple(rest) for name, rest in others.items()}

    def __len__(self) -> int:
        return self.size

    def __repr__(self) -> str:
        return f"<HypothesisClass of {self.size} hypotheses on {len(self.examples)} examples>"


def _is_positive(label: Any) -> bool:
    word = label.casefold() if isinstance(label, str) else label
    if word not in (0, 1, "0", "1", "no", "yes", "false", "true"):
        raise InputError(f"positive and negative examples need the labels 1 and 0, or yes and no, not {label!r}")
    return word in (1, "1", "yes", "true")


def _cells(table: Any) -> tuple[NDArray[Any], Iterable[Name] | None, Iterable[Name] | None]:
    """The labels as a matrix, and the names that the table brings."""
    rows = columns = None
    if hasattr(table, "to_numpy") and hasattr(table, "columns") and hasattr(table, "index"):
        rows, columns = table.index.tolist(), table.columns.tolist()
        # A frame of mixed columns would go through floats, which merges large integers.
        plain = len(set(table.dtypes)) == 1 and not table.isna().to_numpy().any()
        table = table.to_numpy() if plain else np.where(table.isna(), np.array(None), table.astype(object))
    elif isinstance(table, Mapping):
        rows, table = list(table), list(table.values())
    if isinstance(table, np.ma.MaskedArray):
        table = table.tolist()
    if not isinstance(table, np.ndarray):
        table = _matrix(table, rows)
    if table.ndim != 2 or not len(table):
        raise InputError(f"a class is a table with at least one row, not an array of shape {table.shape}")
    check_cells(*table.shape)
    return np.asarray(table), rows, columns


def _matrix(table: Any, names: Sequence[Name] | None) -> NDArray[Any]:
    """Rows as a matrix. Only integers are packed, since numpy would make `1` and `"1"` one label."""
    try:
        rows = [list(row) for row in table]
    except TypeError:
        raise InputError("a class is a table: a row of labels for each hypothesis") from None
    width = len(rows[0]) if rows else 0
    for i, row in enumerate(rows):
        if len(row) != width:
            raise InputError(f"row {names[i] if names else i!r} has {len(row)} labels, but the first has {width}")
    cells = [cell for row in rows for cell in row]
    kinds = set(map(type, cells))
    if kinds == {bool} or (kinds == {int} and max(map(abs, cells)) < 2**63):
        return np.array(cells).reshape(len(rows), width)
    return np.fromiter(cells, object, len(cells)).reshape(len(rows), width)


def _names(kind: str, names: Iterable[Name] | None, count: int) -> tuple[Name, ...]:
    try:
        distinct = tuple(range(count)) if names is None else tell_apart(names)
    except TypeError as error:
        raise InputError(f"each {kind} needs a hashable name: {error}") from None
    if len(distinct) != count:
        raise InputError(f"there are {len(distinct)} {kind} names, but the table needs {count}")
    return distinct


def _encode(labels: NDArray[Any]) -> NDArray[np.int32]:
    """Number each column's labels from 0. None and NaN become `UNKNOWN`."""
    if not labels.size or (labels.dtype.kind in "biu" and labels.min() >= 0 and labels.max() <= 1):
        return labels.astype(np.int32)
    codes = np.empty(labels.shape, np.int32)
    for j in range(labels.shape[1]):
        column = labels[:, j].tolist()
        try:
            distinct = dict.fromkeys(column, UNKNOWN)
        except TypeError as error:
            raise InputError(f"the labels in column {j + 1} must be hashable: {error}") from None
        known = [label for label in distinct if label is not None and label == label]
        distinct.update(zip(known, range(len(known)), strict=True))
        codes[:, j] = list(map(distinct.__getitem__, column))
    return codes


def _distinct_rows(codes: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each distinct row first stands, in order, and for every row which of those it equals."""
    seen: dict[bytes, int] = {}
    narrow = np.ascontiguousarray(codes, np.int8 if codes.max(initial=0) < 128 else np.int32)
    positions = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in narrow], np.intp)
    return np.unique(positions, return_index=True)[1], positions
