"""The methods that describe a family. Users subclass `Rules`, which adds the way to an instance."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from optteach.model.names import Name


class Methods:
    """The rules that a family must or may write."""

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
