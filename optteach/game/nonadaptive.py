"""The optimal non-adaptive teacher: one sequence that works however the learner's ties are broken."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any

from optteach.game.deepening import Bracket, close
from optteach.game.engines import uses_covers
from optteach.game.landmarks import hitting_set, landmarks
from optteach.game.policies import last_resort
from optteach.game.proposition import cover_sequence
from optteach.game.search import Answer, Search
from optteach.model.bits import members
from optteach.model.budget import Budget, TimeLimit, within
from optteach.model.game import Game
from optteach.model.instance import Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.names import Name
from optteach.model.result import SequenceResult

MAX_GREEDY_MOVES = 200_000


def nonadaptive_sequence(
    source: Any,
    target: Name | None = None,
    *,
    start: Start | None = None,
    preference: "Preference | None" = None,
    hide_start: bool | None = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
) -> SequenceResult:
    """The shortest sequence. With several starts each has its own and the worst counts, unless they are hidden."""
    instance = as_instance(source, target=target, start=start, preference=preference, hide_start=hide_start)
    if uses_covers(instance, engine, "non-adaptive"):
        return within(time_limit, lambda budget: cover_sequence(instance, budget, engine))
    return within(time_limit, lambda budget: best_sequence(instance, Search(instance.game, budget), engine))


def best_sequence(instance: Instance, search: Search, engine: str) -> SequenceResult:
    """The optimal sequence from every start; if the search is stopped, the best so far."""
    starts, target = instance.possible_starts, search.game.target
    kind = ModelBracket if engine == "cp-sat" else SequenceBracket
    if instance.hide_start:
        brackets = dict.fromkeys(starts, kind(search, [h for h in starts if h != target]))
    else:
        brackets = {h: kind(search, [h] if h != target else []) for h in starts}
    distinct = list(dict.fromkeys(brackets.values()))
    stopped = close(distinct)
    examples, fallback = instance.cls.examples, tuple(last_resort(instance)) if stopped else None
    named = {
        b: fallback if fallback and len(fallback) <= len(b.sequence) else tuple(examples[x] for x in b.sequence)
        for b in distinct
    }
    worst = max(starts, key=lambda h: (len(named[brackets[h]]), brackets[h].lower))
    return SequenceResult(
        lower=max(bracket.lower for bracket in distinct),
        upper=len(named[brackets[worst]]),
        stopped=stopped,
        instance=instance,
        start=None if instance.hide_start else worst,
        examples=named[brackets[worst]],
        sequences={h: named[bracket] for h, bracket in brackets.items()},
    )


class SequenceBracket(Bracket):
    """The non-adaptive cost from a set of starts. The first witness is every example, which leaves only the target."""

    def __init__(self, search: Search, starts: Sequence[Name]) -> None:
        super().__init__(search, int(bool(starts)))
        self.starts = starts
        self.sequence: Sequence[int] = range(search.examples if starts else 0)
        self.upper = len(self.sequence)
        self._used_landmarks = False

    def ask(self, rounds: int, slices: float) -> Answer | None:
        return self.search.non_adaptive(self.starts, 0, rounds, slices)

    def adopt(self, answer: Answer) -> None:
        replay = Replay(self.search.game, self.starts, self.search.budget)
        replay.show(answer.examples)
        if replay.held:
            raise AssertionError(
                f"after the sequence {answer.examples} the learner may hold {next(iter(replay.held))!r}"
            )
        self.sequence, self.upper = replay.sequence, len(replay.sequence)

    def improve(self, slices: float) -> None:
        if self.lower != self.upper and not self._used_landmarks:
            self._used_landmarks = True
            self._use_landmarks()
        super().improve(slices)

    def _use_landmarks(self) -> None:
        """Bound the cost from below by a hitting set, and from above by showing that set and then what is missing."""
        best = hitting_set(self.search, landmarks(self.search, self.starts))
        self.lower = max(self.lower, int(best.lower or 0))
        replay = Replay(self.search.game, self.starts, self.search.budget)
        replay.show(best.columns or ())
        replay.show(replay.widest())
        if not replay.held and len(replay.sequence) < len(self.sequence):
            self.sequence, self.upper = replay.sequence, len(replay.sequence)


class ModelBracket(SequenceBracket):
    """The same by CP-SAT alone, as a second opinion: it uses neither the search nor its bounds."""

    def __init__(self, search: Search, starts: Sequence[Name]) -> None:
        from optteach.game.horizon import Horizon

        super().__init__(search, starts)
        self._horizon = cache(partial(Horizon, search.game, starts, search.budget))

    def ask(self, rounds: int, slices: float) -> Answer | None:
        return self._horizon().sequence_within(rounds)


class Replay:
    """Follows a sequence against every way of breaking ties."""

    def __init__(self, game: Game, starts: Iterable[Name], budget: Budget) -> None:
        self.game, self.budget = game, budget
        self.held = dict.fromkeys(starts)
        """What the learner may hold, other than the target."""
        self.sequence: list[int] = []
        self.shown = self.moves = 0

    def show(self, examples: Iterable[int]) -> None:
        """Go on with these examples for as long as the learner may not have reached the target."""
        for x in examples:
            if not self.held:
                return
            self.sequence.append(x)
            self.shown |= 1 << x
            before, self.held = self.held, {}
            for h in before:
                replies = self.game.favourites(h, self.shown)
                self.held.update(dict.fromkeys(replies))
                if len(replies) > 1 or replies[0] != h:
                    self.moves += 1
                    self.budget.check()
            self.held.pop(self.game.target, None)
            self.budget.check()

    def widest(self) -> Iterator[int]:
        """Each time, the example that contradicts the most of what the learner may hold."""
        while self.held and self.moves < MAX_GREEDY_MOVES:
            counts = [0] * len(self.game.cls.examples)
            for h in islice(self.held, 1000):
                for x in members(self.game.errors(h)):
                    counts[x] += 1
            yield counts.index(max(counts))
