"""What `prove` gives back."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias

from optteach.model.errors import InputError
from optteach.model.names import Name
from optteach.theorems.formula import Formula

Status: TypeAlias = Literal["proved", "refuted", "unknown"]


def joint_status(statuses: list[Status]) -> Status:
    """Proved only if there are some, and all are."""
    return "refuted" if "refuted" in statuses else "proved" if set(statuses) == {"proved"} else "unknown"


@dataclass(frozen=True)
class Outcome:
    """What became of one obligation."""

    name: str
    """Also the name of its SMT-LIB file, without `.smt2`."""
    meaning: str
    status: Status


@dataclass(frozen=True)
class Bound:
    """The bound that one claim gives on the rounds in the worst case. It holds only if its status is `proved`.

    Attributes
    ----------
    teacher : "adaptive" or "non-adaptive"
    relation : "at most" or "at least"
    formula
        It prints as a formula in the sizes.
    rule : "policy", "adversary", "landmarks" or "sequence"
    status : "proved", "refuted" or "unknown"

    Examples
    --------
    >>> import optteach as ot
    >>> bound = ot.prove("two-rec").bounds[-1]
    >>> print(bound.teacher, bound.relation, bound.formula, bound.at(R=8, C=8))
    non-adaptive at least R·(C − 2) 48
    """

    teacher: str
    relation: str
    formula: Formula
    rule: str
    status: Status
    least_sizes: Mapping[str, int] = field(repr=False)

    def at(self, **sizes: int) -> int:
        """The number of rounds at these sizes."""
        if sizes.keys() != self.least_sizes.keys() or any(sizes[name] < n for name, n in self.least_sizes.items()):
            raise InputError(f"the bound is {_scope(self.least_sizes) or 'without sizes'}, not for {sizes}")
        return self.formula.value(sizes)


@dataclass(frozen=True)
class Counterexample:
    """A case in which an obligation fails. It refutes the claim as written; other reasons may still prove its bound.

    Attributes
    ----------
    obligation, meaning : str
        The obligation's name, and what it says.
    sizes : dict
        The sizes, with the least sum that the solver found.
    hypothesis, example, reply : name or None
        What the learner holds, is shown, and moves to.
    cell, twin : name or None
        The landmark that has not been shown; a second hypothesis with the same labels.
    favourites : tuple or None
        The real learner's, from the hypothesis after the example. None if the obligation is not about its move, or the
        class is too large to list.
    reason : str
        What is wrong with the reply.

    Examples
    --------
    >>> import optteach as ot
    >>> ot.prove("two-rec").counterexample is None
    True
    """

    obligation: str
    meaning: str
    sizes: dict[str, int]
    hypothesis: Name | None = None
    example: Name | None = None
    reply: Name | None = None
    cell: Name | None = None
    twin: Name | None = None
    favourites: tuple[Name, ...] | None = None
    reason: str = ""

    @property
    def replayed(self) -> bool:
        """Whether the instance of that size was built, and its learner asked."""
        return self.favourites is not None


@dataclass(frozen=True)
class Theorem:
    """What was proved of a family, for all of its sizes.

    Attributes
    ----------
    status : "proved", "refuted" or "unknown"
        `proved` only if every obligation of every claim is.
    statements : list of str
        A sentence for each proved bound, and then one for each teacher whose bounds meet.
    bounds : tuple of Bound
        One for each claim, in order.
    obligations : tuple
        The `name`, `meaning` and `status` of each.
    counterexample : Counterexample or None
    stopped : str or None
        Why an obligation is still unknown, unless a counterexample ended the work.

    Examples
    --------
    >>> import optteach as ot
    >>> theorem = ot.prove("two-rec")
    >>> theorem.status, theorem.exact("adaptive").at(R=1024, C=1026)
    ('proved', 21)
    """

    family: str
    least_sizes: Mapping[str, int]
    bounds: tuple[Bound, ...]
    obligations: tuple[Outcome, ...] = field(repr=False)
    counterexample: Counterexample | None = None
    stopped: str | None = None

    @property
    def status(self) -> Status:
        return joint_status([outcome.status for outcome in self.obligations])

    @property
    def scope(self) -> str:
        """The sizes that the theorem is about, as in `for every R ≥ 1 and C ≥ 3`."""
        return _scope(self.least_sizes)

    def exact(self, teacher: str) -> Bound | None:
        """A proved bound on "adaptive" or "non-adaptive" whose formula was proved from the other side too."""
        proved = [bound for bound in self.bounds if bound.status == "proved" and bound.teacher == teacher]
        meeting = (a for a in proved for b in proved if a.relation != b.relation and a.formula.same_as(b.formula))
        return next(meeting, None)

    @property
    def statements(self) -> list[str]:
        proved = [(bound, bound.relation) for bound in self.bounds if bound.status == "proved"]
        proved += [(bound, "exactly") for teacher in ("adaptive", "non-adaptive") if (bound := self.exact(teacher))]
        place = ", ".join(filter(None, [f"In {self.family}", self.scope]))
        return [
            f"{place}, the best {bound.teacher} teacher takes {relation} {rounds(bound.formula)} in the worst case."
            for bound, relation in proved
        ]

    def to_dict(self) -> dict[str, Any]:
        """The JSON that `prove --json` prints."""
        found = self.counterexample
        keys = ("teacher", "relation", "formula", "rule", "status")
        return {
            "status": self.status,
            "statements": self.statements,
            "counterexample": found
            and {key: _plain(v) for key, v in vars(found).items()} | {"replayed": found.replayed},
            "family": self.family,
            "least_sizes": dict(self.least_sizes),
            "bounds": [{key: str(getattr(bound, key)) for key in keys} for bound in self.bounds],
            "obligations": list(map(asdict, self.obligations)),
            "stopped": self.stopped,
        }


def rounds(formula: Formula) -> str:
    return f"{formula} round" + "s" * (str(formula) != "1")


def _scope(least_sizes: Mapping[str, int]) -> str:
    limits = " and ".join(f"{name} ≥ {least}" for name, least in least_sizes.items())
    return limits and f"for every {limits}"


def _plain(value: Any) -> Any:
    """Names are the user's own objects."""
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value if value is None or isinstance(value, int | str | dict) else str(value)
