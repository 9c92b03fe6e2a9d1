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
from optteach.model.budget import paced
from optteach.model.display import Displayed
from optteach.model.errors import InputError, unknown_name
from optteach.model.labels import UNKNOWN as UNKNOWN
from optteach.model.labels import Either, Overlaps, encode, polarity
from optteach.model.names import Name, tell_apart

Missing: TypeAlias = Literal["value", "unknown"]

MAX_CELLS = 100_000_000


def check_cells(hypotheses: int, examples: int) -> None:
    """Refuse a table that is too large, before it is built."""
    if hypotheses * max(examples, 1) > MAX_CELLS:
        raise InputError(f"a table of {hypotheses:,} x {examples:,} is past the limit of {MAX_CELLS:,} cells")


class HypothesisSpace(Displayed, ABC):
    """A class that need not be listed. Subclass it, with a `Learner`, for a class too large for a table.

    Distinct names must have distinct rows. `shown` is a mask over the positions in `examples`.
    """

    examples: tuple[Name, ...]
    size: int
    family: str | None = None
    """The name under which `load` builds this class, where a file need hold no more than that."""
    binary = False
    """Whether each example is known to have at most two labels, so that no list is needed to find that out."""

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
        cells = zip(self.examples, np.asarray(self.row(hypothesis)).tolist(), strict=True)
        return to_mask(pack(np.array([polarity(x, [label])[0] == positive for x, label in cells], np.bool_)))

    def word(self, hypothesis: Name, example: Name) -> str:
        """A label as it is shown to people."""
        label = np.asarray(self.row(hypothesis)).item(self.column(example))
        return ("yes" if label else "no") if label in (0, 1) else str(label)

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
    """A listed class: a table with a row for each hypothesis and a column for each example.

    Labels are compared for equality only. Equal rows are twins: one hypothesis, known by its first name.

    Parameters
    ----------
    table : array, list of rows, mapping of names to rows, or pandas frame
        A cell that holds several states is an `Either`.
    hypotheses, examples : iterable of names, optional
        By default those that the table brings, or else numbers from 0.
    missing : "value" or "unknown", optional
        Whether None and NaN are a label, or separate nothing. Without it they are refused.
    groups : iterable or mapping, optional
        A group for each row, such as a specimen's species. A row is taught against the other groups only, and equal
        rows of different groups are no twins.

    Examples
    --------
    >>> import optteach as ot
    >>> cls = ot.HypothesisClass({"a": [0, 1], "b": [0, 1], "c": [0, 1], "d": [1, 1]}, groups="xxyy")
    >>> cls.hypotheses, cls.twins, cls.mates("c")
    (('a', 'c', 'd'), {'a': ('b',)}, ('d',))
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
    groups: tuple[Name, ...] | None
    """The group of each of `hypotheses`, if there are groups."""
    group_codes: NDArray[np.int32]
    """The same as small numbers. Without groups, each hypothesis has its own."""
    overlaps: Mapping[int, Overlaps]
    """The columns with a cell of several states. In these, different codes need not separate two rows."""
    has_unknown: bool
    """Whether some code is `UNKNOWN`."""
    reading: str | None = None
    """For a class from a file: how the file was read, for the user to check."""
    namesakes: Mapping[Name, tuple[Name, ...]] = {}
    """For a class from a file: each name that stands on several rows, with what these rows are called here."""
    spellings: Mapping[int, Mapping[Any, str]] = {}
    """For a class from a file: its own words for the labels of a column, such as `TRUE` for 1."""

    def __init__(
        self,
        table: Any,
        hypotheses: Iterable[Name] | None = None,
        examples: Iterable[Name] | None = None,
        *,
        missing: Missing | None = None,
        groups: Iterable[Name] | Mapping[Any, Any] | None = None,
    ) -> None:
        if missing not in (None, "value", "unknown"):
            raise unknown_name("choice for missing cells", missing, ("value", "unknown"))
        labels, row_names, column_names = _cells(table)
        self.names = _names("hypothesis", row_names if hypotheses is None else hypotheses, labels.shape[0])
        self.examples = _names("example", column_names if examples is None else examples, labels.shape[1])
        codes, several = encode(labels)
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
        row_groups, group_codes = (None, None) if groups is None else _groups(groups, self.names)
        first, self.positions = _distinct_rows(codes, group_codes)
        self.groups = None if row_groups is None else tuple(row_groups[i] for i in first.tolist())
        self.group_codes = np.arange(len(first), dtype=np.int32) if group_codes is None else group_codes[first]
        self.hypotheses = tuple(self.names[i] for i in paced(first.tolist()))
        self.size = len(first)
        self.labels = labels[first]
        self.codes = np.ascontiguousarray(codes if self.size == len(codes) else codes[first])
        self.labels.flags.writeable = self.codes.flags.writeable = False
        self.overlaps = {j: Overlaps(self._distinct_labels(j)) for j in several}
        self._index: dict[Name, int] = dict(zip(self.names, self.positions.tolist(), strict=True))

    @classmethod
    def from_function(
        cls, hypotheses: Iterable[Any], examples: Iterable[Any], label: Callable[[Any, Any], Any]
    ) -> "HypothesisClass":
        """The class in which hypothesis `h` gives example `x` the label `label(h, x)`."""
        rows, columns = list(hypotheses), list(examples)
        check_cells(len(rows), len(columns))
        return cls([[label(h, x) for x in columns] for h in paced(rows)], rows, columns, missing="value")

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

    def grouped(self, groups: Iterable[Name] | Mapping[Any, Any]) -> "HypothesisClass":
        """The same rows in groups: one for each of `names`, as a list or by name."""
        missing: Missing = "unknown" if self.has_unknown else "value"
        cls = HypothesisClass(self.labels[self.positions], self.names, self.examples, missing=missing, groups=groups)
        cls.reading, cls.namesakes, cls.spellings = self.reading, self.namesakes, self.spellings
        return cls

    def mates(self, hypothesis: Name) -> tuple[Name, ...]:
        """The other hypotheses of the same group."""
        if self.groups is None:
            return ()
        own = self.index(hypothesis)
        same = np.flatnonzero(self.group_codes == self.group_codes[own]).tolist()
        return tuple(self.hypotheses[i] for i in same if i != own)

    @property
    def is_plain(self) -> bool:
        """Whether the codes say everything: there are no groups, and no cell has several states."""
        return self.groups is None and not self.overlaps

    def separates(self, first: Any, second: Any) -> NDArray[np.bool_]:
        """Which examples tell two rows apart: those on which both are known and share no state.

        Each row is a position in `hypotheses`, or an array or a slice of them. The examples are the last axis.
        """
        a, b = self.codes[first], self.codes[second]
        differs: NDArray[np.bool_] = a != b
        for j, overlaps in self.overlaps.items():
            differs[..., j] = overlaps.disjoint[a[..., j], b[..., j]]
        if self.has_unknown:
            differs &= (a != UNKNOWN) & (b != UNKNOWN)
        return differs

    def differences(self, hypothesis: Name) -> NDArray[np.bool_]:
        """For each cell, whether it tells its row from this hypothesis."""
        return self.separates(slice(None), self.index(hypothesis))

    def disagreement(self, hypothesis: Name, other: Name) -> int:
        return to_mask(pack(self.separates(self.index(hypothesis), self.index(other))))

    def labelled(self, hypothesis: Name, positive: bool) -> int:
        """The mask of the examples that a hypothesis labels 1, or 0. A cell that is unknown or both is in neither."""
        return to_mask(pack(self.signs[self.index(hypothesis)] == positive))

    @cached_property
    def signs(self) -> NDArray[np.int8]:
        """The table as 1 for yes, 0 for no and `UNKNOWN` for neither. Refuses a class that is not binary."""
        if self.labels.dtype.kind in "biuf" and ((self.labels == 0) | (self.labels == 1)).all():
            return self.labels.astype(np.int8)
        signs = np.empty(self.codes.shape, np.int8)
        columns = [self._distinct_labels(j) for j in paced(range(len(self.examples)))]
        has_blanks = any("" in labels for labels in columns)
        for j, (example, labels) in enumerate(zip(self.examples, paced(columns), strict=True)):
            signs[:, j] = np.array([*polarity(example, labels, has_blanks), UNKNOWN])[self.codes[:, j]]
        return signs

    def word(self, hypothesis: Name, example: Name) -> str:
        """A label as it is shown to people: in the file's own word, and as yes or no where there is only 1 and 0."""
        i, j = self.index(hypothesis), self.column(example)
        label = self.labels.item(i, j)
        if label is None or label == "":
            return "(blank)"
        if spelt := self.spellings.get(j, {}).get(label):
            return spelt
        return ("yes" if label else "no") if label in (0, 1) and self._only_bits[j] else str(label)

    @cached_property
    def _only_bits(self) -> NDArray[np.bool_]:
        return np.asarray(((self.labels == 0) | (self.labels == 1) | (self.codes == UNKNOWN)).all(axis=0))

    def _distinct_labels(self, column: int) -> list[Any]:
        """A column's label for each of its codes."""
        codes, first = np.unique(self.codes[:, column], return_index=True)
        labels = dict(zip(codes.tolist(), self.labels[first, column].tolist(), strict=True))
        return [labels.get(code, labels[codes[-1]]) for code in range(codes[-1] + 1)]  # a column of 1 has no code 0

    def version_space(self, target: Name, shown: int) -> list[Name]:
        """The hypotheses that agree with the target on the examples in a mask."""
        wrong = self.differences(target)[:, list(members(shown))].any(axis=1)
        return [self.hypotheses[i] for i in np.flatnonzero(~wrong).tolist()]

    def require_known(self, question: str) -> None:
        """Refuse unknown cells, cells of several states and groups, which only teaching sets and panels can use."""
        if self.groups is not None:
            raise InputError(f"{question} has no meaning for rows in groups; teaching sets and panels have")
        for j in self.overlaps:
            i = next(i for i, label in enumerate(self.labels[:, j]) if isinstance(label, Either))
            raise InputError(
                f"{question} needs one label in each cell, and {self.hypotheses[i]!r} has {self.labels[i, j]} "
                f"on {self.examples[j]!r}"
            )
        if self.has_unknown:
            i, j = np.argwhere(self.codes == UNKNOWN)[0]
            raise InputError(
                f"{question} needs every label, and that of {self.hypotheses[i]!r} on {self.examples[j]!r} is unknown"
            )

    @cached_property
    def twins(self) -> Mapping[Name, tuple[Name, ...]]:
        """The other names of each hypothesis that has several."""
        rows: dict[int, list[Name]] = {}
        shared = np.flatnonzero(np.bincount(self.positions)[self.positions] > 1)
        for i, position in zip(shared.tolist(), self.positions[shared].tolist(), strict=True):
            rows.setdefault(position, []).append(self.names[i])
        return {first: tuple(others) for first, *others in rows.values()}

    def __len__(self) -> int:
        return self.size

    def __repr__(self) -> str:
        return f"<HypothesisClass of {self.size} hypotheses on {len(self.examples)} examples>"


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
        rows = [list(row) for row in paced(table)]
    except TypeError:
        raise InputError("a class is a table: a row of labels for each hypothesis") from None
    width = len(rows[0]) if rows else 0
    for i, row in enumerate(rows):
        if len(row) != width:
            raise InputError(f"row {names[i] if names else i!r} has {len(row)} labels, but the first has {width}")
    kinds = {kind for row in paced(rows) for kind in set(map(type, row))}
    small = kinds == {int} and all(-(2**63) < min(row) <= max(row) < 2**63 for row in paced(rows))
    matrix = np.empty((len(rows), width), np.bool_ if kinds == {bool} else np.int64 if small else object)
    for i, row in enumerate(paced(rows)):
        matrix[i] = np.fromiter(row, object, width) if matrix.dtype == object else row
    return matrix


def _names(kind: str, names: Iterable[Name] | None, count: int) -> tuple[Name, ...]:
    try:
        distinct = tuple(range(count)) if names is None else tell_apart(names)
    except TypeError as error:
        raise InputError(f"each {kind} needs a hashable name: {error}") from None
    if len(distinct) != count:
        raise InputError(f"there are {len(distinct)} {kind} names, but the table needs {count}")
    return distinct


def _groups(given: Any, names: Sequence[Name]) -> tuple[list[Name], NDArray[np.int32]]:
    """The group of each row, and the same as numbers."""
    if hasattr(given, "to_numpy") and hasattr(given, "index") and set(given.index) != set(names):
        given = given.tolist()  # a pandas column goes by its index only if that has the rows' names
    elif hasattr(given, "to_numpy") and hasattr(given, "items"):
        given = dict(given.items()) if given.index.is_unique else given.tolist()
    if isinstance(given, Mapping):
        given = [given.get(name) for name in names]
    if not isinstance(given, Iterable):
        raise InputError(f"the groups are a list with one for each row, or a mapping from names, not {given!r}")
    groups = given.tolist() if isinstance(given, np.ndarray) else list(given)
    if len(groups) != len(names):
        raise InputError(f"there are {len(groups)} groups for {len(names)} rows; give one for each row, twins too")
    codes = encode(np.fromiter(groups, object, len(groups))[:, None])[0][:, 0]
    for i in np.flatnonzero(codes == UNKNOWN).tolist():
        raise InputError(f"hypothesis {names[i]!r} has no group")
    return groups, codes


def _distinct_rows(
    codes: NDArray[np.int32], groups: NDArray[np.int32] | None
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each distinct row first stands, in order, and for every row which of those it equals."""
    if groups is not None:
        codes = np.column_stack([codes, groups])
    seen: dict[bytes, int] = {}
    narrow = np.ascontiguousarray(codes, np.int8 if codes.max(initial=0) < 128 else np.int32)
    positions = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in paced(narrow)], np.intp)
    return np.unique(positions, return_index=True)[1], positions
