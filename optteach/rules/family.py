"""The class that a user subclasses to write a family as rules."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from optteach.model.names import Name

if TYPE_CHECKING:
    from optteach.model.instance import Instance


class Rules:
    """A teaching problem of every size, in plain Python on integers. Subclass it.

    Set `sizes`, and write `hypotheses`, `examples`, `label`, `sigma`, `start` and `target`. The other methods are
    optional. `instance` then gives the problem at one size, and `optteach.prove` proves its `claims` for all.

    A rule may use `+`, `-`, `abs`, comparisons, `if`, `and`, `or`, `not`, `min`, `max`, `sum`, `all`, `any`, `sorted`,
    `in`, tuples, lists, loops of fixed length and functions of your own. `*` needs a constant or a condition on one
    side, `//` and `%` need a positive constant, and `&`, `|` and `^` join conditions. Any other operation is refused by
    name. A rule must answer for all integers, even those that are no hypothesis or example.

    Attributes
    ----------
    sizes : mapping
        The name and the least value of each size. A rule reads the size `N` as `self.N`.

    Examples
    --------
    >>> import optteach as ot
    >>> class Thresholds(ot.Rules):
    ...     sizes = {"N": 2}
    ...     def hypotheses(self): return 1, self.N
    ...     def examples(self): return 1, self.N
    ...     def label(self, h, x): return x >= h
    ...     def sigma(self, current, candidate): return abs(candidate - current)
    ...     def start(self): return 1
    ...     def target(self): return self.N
    >>> Thresholds.instance(N=8).favourites(1, shown=[4])
    [5]
    """

    sizes: ClassVar[Mapping[str, int]] = {}

    def hypotheses(self) -> Sequence[Any]:
        """A pair `(least, greatest)` for each integer of a hypothesis. With one bare pair, a hypothesis is an integer.

        These ranges make the class finite. Two hypotheses may not have the same labels.
        """
        raise NotImplementedError

    def is_hypothesis(self, h: Any, /) -> Any:
        """Whether a tuple within the ranges is a hypothesis. By default, all are."""
        return True

    def examples(self) -> Sequence[Any]:
        """The ranges of an example, in the same form as `hypotheses`."""
        raise NotImplementedError

    def is_example(self, x: Any, /) -> Any:
        """Whether a tuple within the ranges is an example. By default, all are."""
        return True

    def label(self, h: Any, x: Any, /) -> Any:
        """The integer or truth value that a hypothesis gives an example."""
        raise NotImplementedError

    def sigma(self, current: Any, candidate: Any, /) -> Any:
        """The learner's preference, where lower is better: an integer, or a tuple that is compared in order."""
        raise NotImplementedError

    def start(self) -> Any:
        """The hypothesis that the learner holds at first."""
        raise NotImplementedError

    def target(self) -> Any:
        """The hypothesis to teach."""
        raise NotImplementedError

    def allowed(self, x: Any, /) -> Any:
        """Whether the teacher may show an example. By default, it may show all."""
        return True

    def accept(self, h: Any, /) -> Any:
        """Whether teaching also ends at this hypothesis. By default, it ends at the target only."""
        return False

    def claims(self) -> Sequence[Any]:
        """What `optteach.prove` is to prove: a list of `ByPolicy`, `ByAdversary`, `ByLandmarks` and `BySequence`."""
        return ()

    def replies(self, h: Any, x: Any, /) -> Sequence[Any]:
        """A hint for a slow proof: a list, of fixed length, in which to look for the safe reply from `h` after `x`.

        The target and `h` are always tried, and an entry that is no safe reply does no harm. By default, the solver
        searches the whole class.
        """
        return ()

    def hypothesis_name(self, h: Any, /) -> Name:
        """What instances and counterexamples call a hypothesis. This sees numbers only, and may use any Python."""
        return h  # type: ignore[no-any-return]

    def example_name(self, x: Any, /) -> Name:
        """The same for an example."""
        return x  # type: ignore[no-any-return]

    @classmethod
    def instance(cls, *values: int, **named: int) -> "Instance":
        """The problem at one size, as an ordinary instance. This needs no SMT solver.

        Parameters
        ----------
        *values, **named : int
            Each size, in the order of `sizes` or by name.

        Returns
        -------
        Instance
            With the listed class, the learner, the start and the target.
        """
        from optteach.rules.description import Description
        from optteach.rules.listing import Listing

        described = Description(cls)
        return Listing(described, described.chosen_sizes(values, named)).instance
