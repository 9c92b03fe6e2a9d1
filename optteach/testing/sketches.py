"""Small games as plain arrays, which the strategies draw and `worst_ratio` edits, and the limits on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.model.errors import InputError, unknown_name
from optteach.model.game import Game, Learner
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name

Kinds: TypeAlias = str | Iterable[str]
Integers: TypeAlias = NDArray[np.int64]

LEARNERS = ("classical", "global", "hamming", "sticky", "local")
UNSTABLE = ("version-space", "history")
"""Drawn only if asked for."""
ALLOWED = ("positive", "negative", "some")
MAX_SIZE = 200
MOODS = 6
"""An unstable learner goes by the size of the version space, or of the set shown, modulo this."""

_WEIGHTS = {"sticky": 4, "local": 3}
"""Most games go to the learners that depend on what they hold, as the others reduce to a set cover."""


@dataclass(frozen=True)
class Limits:
    """Which games are wanted: the arguments of `games`."""

    min_hypotheses: int = 2
    max_hypotheses: int = 12
    min_examples: int = 1
    max_examples: int = 7
    labels: int = 2
    learner: Kinds = LEARNERS
    hide_start: bool = False
    allowed: str | None = None
    max_accepted: int = 0

    def __post_init__(self) -> None:
        vars(self)["learner"] = weighted_kinds(self.learner)
        least = {"labels": 2, "max_hypotheses": 2, "max_accepted": 0}
        for name in ("min_hypotheses", "min_examples", "max_examples", *least):
            value, low = getattr(self, name), least.get(name, 1)
            if not isinstance(value, int) or not low <= value <= MAX_SIZE:
                raise InputError(f"{name} is {value!r}, not a whole number from {low} to {MAX_SIZE}")
        for kind in ("hypotheses", "examples"):
            low, high = vars(self)[f"min_{kind}"], vars(self)[f"max_{kind}"]
            if low > high:
                raise InputError(f"min_{kind} is {low}, but max_{kind} is {high}")
        if self.labels**self.max_examples < self.min_hypotheses:
            raise InputError(
                f"{self.max_examples} examples with {self.labels} labels cannot tell {self.min_hypotheses} "
                "hypotheses apart: raise max_examples"
            )
        if self.allowed not in (None, *ALLOWED):
            raise unknown_name("choice of allowed examples", self.allowed, ALLOWED)
        if self.allowed in ("positive", "negative") and self.labels > 2:
            raise InputError(f"{self.allowed} examples need labels=2")

    @property
    def fewest_hypotheses(self) -> int:
        """A game has a target and another start."""
        return max(self.min_hypotheses, 2)

    @property
    def fewest_examples(self) -> int:
        """They must tell the hypotheses apart."""
        return next(m for m in range(self.min_examples, MAX_SIZE + 1) if self.labels**m >= self.min_hypotheses)


def weighted_kinds(learner: Kinds) -> tuple[str, ...]:
    """The kinds of learner that were asked for, each as often as it is to be drawn."""
    asked = list(learner) if isinstance(learner, Iterable) and not isinstance(learner, str) else [learner]
    for kind in asked or [repr(learner)]:
        if kind not in LEARNERS + UNSTABLE:
            raise unknown_name("kind of learner", kind, LEARNERS + UNSTABLE)
    return tuple(kind for kind in LEARNERS + UNSTABLE if kind in asked for _ in range(_WEIGHTS.get(kind, 1)))


class Role(IntEnum):
    """What a hypothesis is in a game."""

    OTHER = 0
    ACCEPTED = 1
    START = 2
    TARGET = 3


@dataclass(frozen=True, eq=False)
class Sketch:
    """A game. It holds every part, and the kind of learner and the limits say which of them count."""

    kind: str
    rows: Integers
    sigma: Integers
    """`[current][candidate]`. A global learner has the target's row."""
    roles: Integers
    moods: Integers
    """For each hypothesis, a bit for each of `MOODS`: whether an unstable learner then reverses its order."""
    forbidden: Integers
    """A flag for each example, where only some are allowed."""

    def instance(self, limits: Limits) -> Instance:
        """The game on hypotheses `h0, h1, ...` and examples `x0, x1, ...`."""
        names, examples = [f"h{i}" for i in range(len(self.rows))], [f"x{j}" for j in range(len(self.forbidden))]
        cls, roles = HypothesisClass(self.rows, names, examples), self.roles.tolist()
        target, start = roles.index(Role.TARGET), roles.index(Role.START)
        permitted = [x for x, flag in zip(examples, self.forbidden, strict=True) if not flag]
        return Instance(
            cls,
            preference=preference(self.kind, cls, self.sigma, self.moods, target),
            start=None if limits.hide_start else names[start],
            target=names[target],
            hide_start=limits.hide_start,
            allowed=permitted if limits.allowed == "some" else limits.allowed,
            accept=[h for h, role in zip(names, roles, strict=True) if role == Role.ACCEPTED],
        )


def preference(kind: str, cls: HypothesisClass, sigma: Integers, moods: Integers, target: int = 0) -> Any:
    """What `Instance` takes for a kind of learner."""

    def order(current: Name, mood: int) -> Integers:
        here = cls.index(current)
        return -sigma[here] if moods[here] >> mood % MOODS & 1 else sigma[here]  # type: ignore[no-any-return]

    match kind:
        case "global":
            return sigma[target].tolist()
        case "local":
            return sigma.tolist()
        case "sticky":
            return np.where(np.eye(len(sigma), dtype=np.bool_), -1, sigma).tolist()
        case "version-space":
            return lambda current, candidate, space: int(order(current, len(space))[cls.index(candidate)])
        case "history":
            return _ReadsShown(order)
    return kind


class _ReadsShown(Learner):
    """Its order depends on how many examples were shown, even those that rule out nothing."""

    name = "history"

    def __init__(self, order: Any) -> None:
        self._order = order

    def favourites(self, game: Game, current: Name, shown: int) -> Sequence[Name]:
        alive = game.consistent(shown)
        ranks = self._order(current, shown.bit_count())[alive]
        return [game.cls.listed().hypotheses[i] for i in alive[ranks == ranks.min()]]
