"""The rules of one teaching game, and the contract between a learner and the solvers.

After each example the learner moves from `h` to one of its favourites in the version space. A solver may assume only
what the learner declares. Each line of this table implies those above it:

| Declaration | What is then true | What it allows |
| --- | --- | --- |
| none | The favourites follow from `h` and the examples shown | Search on the states (`h`, examples shown) |
| `reads_shown = False` | They follow from `h` and the version space | Search on the states (`h`, version space) |
| `stable` | They stay the favourites for as long as any of them fits | Facts, landmarks and merged histories |
| `ranked` | `ranks` lists the whole of `σ(·; h)` | Compiled moves |
| `is_global` | σ is the same from every `h` | Teaching sets in place of games |

A stable learner may also be `sticky`: while `h` fits, it is its own only favourite. Examples that `h` agrees with can
then be put off. One that `counts_changes` has the Hamming distance as σ, so its favourites can be looked up.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from optteach.model.bits import pack, to_mask, to_words
from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass, HypothesisSpace
from optteach.model.names import Name
from optteach.model.stability import Answers

Ranks: TypeAlias = NDArray[np.int64]


class Learner(ABC):
    """A learner of your own. It needs no table of σ and no list of the class.

    Write `favourites`. Nothing is assumed about it, unless the subclass sets `stable = True`.

    Examples
    --------
    >>> import optteach as ot
    >>> class Lowest(ot.Learner):
    ...     stable = True
    ...
    ...     def favourites(self, game, current, shown):
    ...         return [min(h for h in game.cls.hypotheses if not game.errors(h) & shown)]
    >>> ot.adaptive_policy(["00", "10", "01"], target=0, start=1, preference=Lowest()).value
    1
    """

    name = "local"
    stable = False
    """Whether a favourite stays one, and nothing new becomes one, in any smaller version space that still holds it.

    That is true of every σ that depends on the two hypotheses alone, and it allows a far quicker search.
    """
    reads_shown = True
    sticky = False
    ranked = False
    counts_changes = False
    is_global = False
    global_ranks: Ranks | None = None
    """The order of a global learner; None if it likes all hypotheses alike. Read it only under `is_global`."""
    built_in = True

    def __repr__(self) -> str:
        return f"<{self.name} learner>"

    @abstractmethod
    def favourites(self, game: "Game", current: Name, shown: int) -> Sequence[Name]:
        """Every hypothesis that the learner may move to from `current`, in a repeatable order.

        `shown` is a mask of examples, and the version space is every `h` with `game.errors(h) & shown == 0`. The same
        arguments must always give the same answer.
        """

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        """Integers in the order of `σ(·; current)`, one for each position in the listed class. Few callers need it."""
        raise InputError("this needs the learner's whole preference, and the learner gives only its favourites")

    def compiled(self, game: "Game") -> Any:
        """A stable learner's rule as `optteach.jit.moves.Moves`, or None. It spares the search its calls to Python."""
        return None


class Supplied(Learner):
    """A user's own learner as the solvers see it, so that no attribute of theirs is taken for a declaration.

    It can declare only `stable`, which its answers are checked against. A new rule inherits nothing of an older one.
    """

    built_in = False

    def __init__(self, learner: Learner) -> None:
        classes = type(learner).__mro__
        author = next(i for i, base in enumerate(classes) if "favourites" in vars(base))
        self.learner, self.name = learner, learner.name
        self._own = {name for owner in (learner, *classes[: author + 1]) for name in vars(owner)}
        self.stable = "stable" in self._own and learner.stable is True

    def favourites(self, game: "Game", current: Name, shown: int) -> Sequence[Name]:
        return self.learner.favourites(game, current, shown)

    def compiled(self, game: "Game") -> Any:
        return self.learner.compiled(game) if "compiled" in self._own else None

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "learner"), name)


def under_contract(learner: Learner) -> Learner:
    """The learner with declarations that solvers can rely on."""
    return learner if type(learner).__module__.startswith("optteach.") else Supplied(learner)


class Game:
    """A class, a learner and a target. Hypotheses are names; a set of examples is a mask of their positions.

    Attributes
    ----------
    cls, learner, target
        The class, the learner and the target's name.
    errors : callable
        Gives the mask of the examples on which a hypothesis differs from the target.
    everything, allowed : int
        The masks of all examples, and of those that the teacher may show.
    accepted : frozenset
        The hypotheses at which teaching ends. The target is one.
    """

    def __init__(
        self,
        cls: HypothesisSpace,
        learner: Learner,
        target: Name,
        allowed: int | None = None,
        accepted: Iterable[Name] = (),
    ) -> None:
        if isinstance(cls, HypothesisClass):
            cls.require_known("a teaching game")
        learner = under_contract(learner)
        self.cls, self.learner, self.target = cls, learner, target
        self.everything = (1 << len(cls.examples)) - 1
        self.allowed = self.everything if allowed is None else allowed
        self.accepted = frozenset((target, *accepted))
        self.reads_shown = learner.reads_shown and not learner.stable
        self.errors = lru_cache(maxsize=1 << 20)(self._errors)
        author = type(learner.learner if isinstance(learner, Supplied) else learner).__name__
        self._answers = Answers(author, cls.examples, self.errors, learner.stable)

    def favourites(self, current: Name, shown: int) -> Sequence[Name]:
        """Where the learner may move from `current`, once all of `shown` has been shown."""
        found = self.learner.favourites(self, current, shown)
        return found if self.learner.built_in else self._answers.checked(current, shown, found, self.cls.resolve)

    def consistent(self, shown: int) -> NDArray[np.intp]:
        """The version space, as positions in the listed class."""
        table = self.error_table
        if table.shape[1] == 1:
            return (table[:, 0] & np.uint64(shown) == 0).nonzero()[0]  # type: ignore[no-any-return]
        return np.flatnonzero(~(table & to_words(shown, table.shape[1])).any(axis=1))

    def closure(self, shown: int) -> int:
        """The largest mask that the learner cannot tell from `shown`, so that such histories can share one state.

        Unless the learner reads `shown` itself, that adds every example which leaves the version space as it is.
        """
        if not isinstance(self.cls, HypothesisClass) or self.reads_shown:
            return shown
        disputed = np.bitwise_or.reduce(self.error_table[self.consistent(shown)])
        return self.everything & ~to_mask(disputed)

    @cached_property
    def accepted_flags(self) -> NDArray[np.bool_]:
        """For each position in the listed class, whether it is accepted."""
        flags = np.zeros(self.cls.size, np.bool_)
        flags[list(map(self.cls.listed().index, self.accepted))] = True
        return flags

    @cached_property
    def error_table(self) -> NDArray[np.uint64]:
        """The errors of every hypothesis of the listed class."""
        return pack(self.cls.listed().differences(self.target))

    def _errors(self, hypothesis: Name) -> int:
        if isinstance(self.cls, HypothesisClass):
            table, position = self.error_table, self.cls.index(hypothesis)
            return table.item(position) if table.shape[1] == 1 else to_mask(table[position])
        return self.cls.disagreement(hypothesis, self.target)
