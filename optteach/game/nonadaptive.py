"""The optimal non-adaptive teacher: one sequence that works however the learner's ties are broken."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from optteach.game.deepening import Bracket, close, highest
from optteach.game.endgame import Endgame
from optteach.game.engines import uses_covers, watched
from optteach.game.hints import hinted_sequence, note_failure
from optteach.game.kernels import NEVER, Answer
from optteach.game.landmarks import hitting_set, landmarks
from optteach.game.policies import last_resort
from optteach.game.proposition import cover_sequence
from optteach.game.replay import Replay
from optteach.game.search import Search
from optteach.model.budget import Budget, Stopped, TimeLimit
from optteach.model.display import OnBounds
from optteach.model.errors import InputError
from optteach.model.instance import Allowed, Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.lessons import engage, is_adaptive
from optteach.model.names import Name
from optteach.model.result import SequenceResult
from optteach.model.teachers import Prepared, Teacher

if TYPE_CHECKING:
    from optteach.game.horizon import Horizon

LANDMARKS_AT = (4, 32)
"""The efforts at which landmarks are sought: of single examples, and of several."""


def nonadaptive_sequence(
    source: Any,
    target: Name | None = None,
    *,
    start: Start | None = None,
    preference: "Preference | None" = None,
    hide_start: bool | None = None,
    allowed: Allowed | None = None,
    accept: Start | None = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    hint: Teacher | None = None,
    on_bounds: OnBounds | None = None,
) -> SequenceResult:
    """The shortest sequence that teaches, however the learner's ties are broken.

    Parameters
    ----------
    source : table, class or Instance
    target, start, preference, hide_start, allowed, accept
        As for `Instance`. They replace the instance's own.
    engine : str
        The cover engine for a classical or global learner. For another, "cp-sat" gives a second opinion.
    time_limit : seconds or Budget, optional
    hint : list of examples or NonAdaptive, optional
        A teacher of your own, which gives the first upper bound.
    on_bounds : callable, optional
        Called with `(lower, upper)` whenever one moves. `upper` is None until a teacher is known.

    Returns
    -------
    SequenceResult
        `.examples` is the sequence for the worst `.start`. Each start has its own in `.sequences`, unless it is hidden.

    Examples
    --------
    >>> import optteach as ot
    >>> ot.nonadaptive_sequence(ot.load("threshold:16")).value
    2
    """
    given = {"start": start, "preference": preference, "hide_start": hide_start, "allowed": allowed, "accept": accept}
    instance = as_instance(source, target=target, **given)
    by_covers = uses_covers(instance, engine, "non-adaptive")
    instance.require_target()

    def solve(budget: Budget, on_bounds: OnBounds | None) -> SequenceResult:
        if by_covers:
            return cover_sequence(instance, budget, engine)
        return best_sequence(instance, Search(instance.game, budget), engine, hint, on_bounds)

    return watched("Non-adaptive teacher", solve, lambda why: unsolved_sequence(instance, why), time_limit, on_bounds)


def unsolved_sequence(instance: Instance, reason: str) -> SequenceResult:
    """The result of a call that was stopped while it listed the class."""
    return SequenceResult(
        lower=0, upper=None, stopped=reason, instance=instance, start=None, examples=None, sequences={}
    )


def best_sequence(
    instance: Instance, search: Search, engine: str, hint: Teacher | None = None, on_bounds: OnBounds | None = None
) -> SequenceResult:
    """The optimal sequence from every start; if the search is stopped, the best so far."""
    starts, endgame = instance.possible_starts, Endgame(search.game)
    kind = ModelBracket if engine == "cp-sat" else SequenceBracket
    if instance.hide_start:
        brackets = dict.fromkeys(starts, kind(search, endgame, starts))
    else:
        brackets = {h: kind(search, endgame, [h]) for h in starts}
    distinct = list(dict.fromkeys(brackets.values()))
    if hint is not None:
        with suppress(Stopped):
            _take_hint(instance, hint, distinct)
    stopped = close(distinct, on_bounds)
    fallback = last_resort(instance) if stopped else None
    for bracket in distinct:
        if fallback and (bracket.upper is None or len(fallback) < bracket.upper):
            bracket.sequence, bracket.upper = list(map(instance.cls.column, fallback)), len(fallback)
    named = {b: tuple(instance.cls.examples[x] for x in b.sequence) for b in distinct if b.upper is not None}
    lower, upper = max(b.lower for b in distinct), highest(b.upper for b in distinct)
    worst = max(starts, key=lambda h: (0 if upper is None else brackets[h].upper, brackets[h].lower))
    return SequenceResult(
        lower=None if lower >= NEVER else lower,
        upper=upper,
        stopped=stopped,
        instance=instance,
        start=None if instance.hide_start else worst,
        examples=None if upper is None else named[brackets[worst]],
        sequences={h: named[bracket] for h, bracket in brackets.items() if upper is not None},
    )


def _take_hint(instance: Instance, hint: Teacher, brackets: Sequence[Bracket]) -> None:
    while isinstance(hint, Prepared):
        hint = hint.make(instance)
    if is_adaptive(hint):
        raise InputError("the hint watches the learner; for a sequence, give a list of examples or a NonAdaptive")
    tutor = engage(hint, instance)
    for bracket in brackets:
        if not bracket.closed:
            if (replay := bracket.replay(hinted_sequence(tutor.begin(bracket.starts[0])))).held:
                return note_failure(replay.held[0] if instance.hide_start else bracket.starts[0])
            bracket.offer(replay)
    return None


class SequenceBracket(Bracket):
    """The non-adaptive cost from a set of starts. If all examples are allowed, together they are the first witness."""

    def __init__(self, search: Search, endgame: Endgame, starts: Iterable[Name]) -> None:
        super().__init__(search, endgame, starts)
        self.sequence: Sequence[int] = ()
        if self.starts and search.game.allowed == search.game.everything:
            self.sequence, self.upper = range(search.examples), search.examples

    def ask(self, rounds: int, slices: float) -> Answer | None:
        return self.search.non_adaptive(self.starts, 0, rounds, slices)

    def adopt(self, answer: Answer) -> None:
        replay = self.replay(answer.examples)
        if replay.held or replay.shown & ~self.search.game.allowed:
            raise AssertionError(f"the sequence {answer.examples} does not teach")
        self.offer(replay)

    def keep(self, replay: Replay) -> None:
        self.sequence = replay.sequence

    def take_shortcuts(self, slices: float) -> None:
        """Also bound the cost by a set that meets all landmarks, and by showing that set and then what is missing."""
        if self.search.game.learner.stable and slices in LANDMARKS_AT:
            several = slices == LANDMARKS_AT[-1]
            best = hitting_set(self.search, landmarks(self.search, self.starts, several))
            self.prove(NEVER if best.lower is None else int(best.lower))
            if not self.closed and (several or best.lower == self.lower):
                replay = self.replay(best.columns or ())
                self.offer(replay.show(replay.widest() if several else ()))
        if not self.closed:
            super().take_shortcuts(slices)


class ModelBracket(SequenceBracket):
    """The same by a constraint model, as a second opinion: its lower bounds owe nothing to the search."""

    def ask(self, rounds: int, slices: float) -> Answer | None:
        if rounds > self.search.game.allowed.bit_count():  # no horizon shows that a game cannot be won
            return super().ask(rounds, slices)
        self.search.spent += slices  # the model cannot be paused, so each horizon is one turn
        return self._horizon.sequence_within(rounds)

    def improve(self, slices: float) -> None:
        if not self.closed:
            self.offer(self.replay(self._beam.shorter_than(self.upper, min(4 * slices, 256))))

    def take_shortcuts(self, slices: float) -> None:
        """None, as they come from the search's own bounds."""

    @cached_property
    def _horizon(self) -> "Horizon":
        from optteach.game.horizon import Horizon

        return Horizon(self.search.game, self.starts, self.search.budget)
