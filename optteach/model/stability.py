"""Checks on the answers of a user's own learner.

Take two answers from one hypothesis: the favourites `F` of the version space `V`, and `G` of `W`. If `F` meets `W` and
`G` meets `V`, a stable learner's favourites of `V ∩ W` are `F ∩ W`, and they are also `G ∩ V`. So the two are equal.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from optteach.model.bits import members
from optteach.model.errors import InputError
from optteach.model.names import Name

REMEMBERED = 256
"""The most answers kept for each hypothesis. The oldest stay, as they are about the widest version spaces."""


class Answers:
    """What one learner has answered in one game."""

    def __init__(self, learner: str, examples: Sequence[Name], errors: Callable[[Name], int], stable: bool) -> None:
        self.learner, self.examples, self.errors, self.stable = learner, examples, errors, stable
        self._given: dict[Name, list[tuple[int, frozenset[Name]]]] = defaultdict(list)

    def checked(self, current: Name, shown: int, answer: Iterable[Name], resolve: Callable[[Name], Name]) -> list[Name]:
        """The favourites under their usual names. Refuses an answer that breaks the learner's contract."""
        listed = isinstance(answer, Iterable) and not isinstance(answer, str)
        found = list(dict.fromkeys(map(resolve, answer))) if listed else []
        favourites = frozenset(found)
        if not found or any(self.errors(h) & shown for h in found):
            raise InputError(
                f"from {current!r} the learner's favourites are {found[:5] if listed else answer!r}; they must be a "
                "list of one or more hypotheses that agree with every example shown"
            )
        if self.stable:
            self._compare(current, shown, favourites)
        return found

    def _compare(self, current: Name, shown: int, favourites: frozenset[Name]) -> None:
        given, implied = self._given[current], False
        for earlier, theirs in given:
            if still_fit := {h for h in theirs if not self.errors(h) & shown}:
                fitted_then = {h for h in favourites if not self.errors(h) & earlier}
                if fitted_then and fitted_then != still_fit:
                    raise InputError(
                        f"{self.learner} says stable = True, but from {current!r} its favourites are "
                        f"{self._spelt(theirs, earlier)} and {self._spelt(favourites, shown)}; remove that line"
                    )
                # The earlier answer and stability give this one, so whatever contradicts this contradicts that.
                implied = implied or not earlier & ~shown
        if not implied and len(given) < REMEMBERED:
            given.append((shown, favourites))

    def _spelt(self, favourites: frozenset[Name], shown: int) -> str:
        examples = [self.examples[x] for x in members(shown)]
        return f"{sorted(favourites, key=str)[:5]!r} after the examples {examples[:10]!r}"
