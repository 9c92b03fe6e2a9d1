"""The non-adaptive question as a CP-SAT model with a bounded horizon. It shares nothing with the game search.

For each round there is a variable for each example (it is shown), and two for a hypothesis: it is in the version space,
and the learner may hold it. A clause for a move from `h` to `g` says that if the learner may hold `h`, and then `g` is
in the version space and nothing that `h` prefers to it, the learner may hold `g`. At the end it holds only the target.

A solver would refute each order of a set of examples anew. So the model also says what holds in any order: no more
examples are shown than there are rounds, and one of them rules out whatever the learner may ever hold. The second is
said only of a hypothesis that is its own favourite while it fits, as the learner could leave any other.

In a large class all moves would be too many, so the model gains those by which the learner escapes a proposed sequence.
Every clause is true of the game. So if the model has no solution, no sequence is that short.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python import cp_model
from pysat.card import CardEnc, EncType

from optteach.cover.cp_sat import satisfy
from optteach.game.kernels import Answer
from optteach.model.bits import members
from optteach.model.budget import Budget, paced
from optteach.model.errors import InputError
from optteach.model.game import Game
from optteach.model.names import Name

MAX_HYPOTHESES = 10_000
ALL_MOVES_UP_TO = 64
ESCAPES = 30
"""How many of the learner's ways to escape a sequence are added at a time."""
PLAIN = {"cp_model_presolve": False, "linearization_level": 0, "symmetry_level": 0, "cp_model_probing_level": 0}
"""The model is solved hundreds of times, and is easy each time, so CP-SAT's preparations cost more than they save."""


class Horizon:
    """The models of one question for any number of rounds. Hypotheses are positions in the listed class."""

    def __init__(self, game: Game, starts: Sequence[Name], budget: Budget) -> None:
        if game.cls.size > MAX_HYPOTHESES:
            raise InputError(
                f"the engine 'cp-sat' takes at most {MAX_HYPOTHESES:,} hypotheses, not {game.cls.size:,}; use 'search'"
            )
        if not game.learner.stable or not game.learner.built_in:
            raise InputError("the engine 'cp-sat' needs a preference between two hypotheses; use 'search'")
        cls = game.cls.listed()
        self.examples = list(members(game.allowed))
        self.budget, self.errors, self.ends = (
            budget,
            cls.differences(game.target)[:, self.examples],
            game.accepted_flags,
        )
        self.starts = list(map(cls.index, starts))
        self.ranks = cache(lambda h: game.learner.ranks(game.cls, h))
        self.moves: dict[tuple[int, int], list[int]] = {}
        """The moves met so far, each with the hypotheses that must be gone for it."""
        if cls.size <= ALL_MOVES_UP_TO:
            target, others = cls.index(game.target), np.flatnonzero(~self.ends).tolist()
            possible = ((h, g) for h in others for g in others if self.ranks(h)[g] <= self.ranks(h)[target])
            self.moves = {move: self._better(*move) for move in paced(possible)}

    def sequence_within(self, rounds: int) -> Answer:
        """A sequence of this many examples that serves all the starts, or the proof that there is none."""
        model, added = _Model(self.errors, self.starts, rounds, self._stays), 0
        while True:
            for (h, g), better in list(self.moves.items())[added:]:
                self.budget.check()
                model.add_move(h, g, better)
            added = len(self.moves)
            if (values := satisfy(model.model, self.budget, **PLAIN)) is None:
                return Answer(False, rounds)
            sequence = tuple([values[v] for v in show].index(1) for show in model.shows)
            if not (escapes := self._escapes(sequence)):
                return Answer(True, rounds, tuple(self.examples[x] for x in sequence))
            self.moves |= {move: self._better(*move) for move in dict.fromkeys(escapes) if move not in self.moves}

    def _stays(self, h: int) -> bool:
        return bool(self.ranks(h)[h] == self.ranks(h).min())

    def _escapes(self, sequence: Sequence[int]) -> list[tuple[int, int]]:
        """The moves of some paths that avoid the target. Staying, and then coming from few errors, is preferred."""
        alive, sizes = np.ones(len(self.errors), np.bool_), self.errors.sum(axis=1)
        paths = {h: [h] for h in self.starts}
        for x in sequence:
            alive &= ~self.errors[:, x]
            before, paths = paths, {}
            for h in sorted(before, key=lambda h: (not alive[h], sizes[h])):
                self.budget.check()
                ranks = self.ranks(h)
                for g in np.flatnonzero(alive & (ranks == ranks[alive].min())).tolist():
                    if not self.ends[g] and g not in paths:
                        paths[g] = [*before[h], g]
        return [move for g in sorted(paths, key=sizes.__getitem__)[:ESCAPES] for move in pairwise(paths[g])]

    def _better(self, h: int, g: int) -> list[int]:
        """Those that `h` prefers to `g`, less each that is in a version space with `g` only when a listed one is."""
        left = np.flatnonzero(self.ranks(h) < self.ranks(h)[g])
        beyond, kept = self.errors[left] & ~self.errors[g], []
        while len(left):
            i = beyond.sum(axis=1).argmin()
            kept.append(int(left[i]))
            others = ~beyond[:, beyond[i]].all(axis=1)
            left, beyond = left[others], beyond[others]
        return kept


class _Model:
    """A literal is a variable's index, and `~v` is the negation of `v`, as in CP-SAT's own format."""

    def __init__(
        self, errors: NDArray[np.bool_], starts: Sequence[int], rounds: int, stays: Callable[[int], bool]
    ) -> None:
        self.model, self.errors, self.stays = cp_model.CpModel(), errors, stays
        self.shows = [self._variables(errors.shape[1]) for _ in range(rounds)]
        self.alive, self.held = cache(self._alive), cache(self._held)
        for show in self.shows:
            self.model.proto.constraints.add().exactly_one.literals.extend(show)
        self.ever = self._variables(errors.shape[1])
        for x, ever in enumerate(self.ever):
            self._clause(~ever, *(show[x] for show in self.shows))
            for show in self.shows:
                self._clause(~show[x], ever)
        self._at_most(self.ever, rounds)
        for h in starts:
            self._clause(self.held(h)[0])

    def add_move(self, h: int, g: int, better: Sequence[int]) -> None:
        for t in range(1, len(self.shows) + 1):
            self._clause(~self.held(h)[t - 1], ~self.alive(g)[t], *(self.alive(b)[t] for b in better), self.held(g)[t])

    def _alive(self, g: int) -> list[int]:
        alive = self._variables(len(self.shows) + 1)
        self._clause(alive[0])
        for show, (before, after) in zip(self.shows, pairwise(alive), strict=True):
            removers = [show[x] for x in np.flatnonzero(self.errors[g]).tolist()]
            self._clause(~after, before)
            self._clause(after, ~before, *removers)
            self.model.proto.constraints.add().at_most_one.literals.extend([after, *removers])
        return alive

    def _held(self, h: int) -> list[int]:
        held = self._variables(len(self.shows) + 1)
        self._clause(~held[-1])
        if self.stays(h):
            for now in held:
                self._clause(~now, *(self.ever[x] for x in np.flatnonzero(self.errors[h]).tolist()))
        return held

    def _at_most(self, variables: Sequence[int], most: int) -> None:
        """As a totalizer, whose partial sums the solver can learn about. PySAT numbers its variables from 1."""
        known = len(self.model.proto.variables)
        counter = CardEnc.atmost(
            [v + 1 for v in variables], min(most, len(variables)), known, encoding=EncType.mtotalizer
        )
        self._variables(max(0, counter.nv - known))
        for clause in counter.clauses:
            self._clause(*(v - 1 if v > 0 else v for v in clause))

    def _variables(self, count: int) -> list[int]:
        return [self.model.new_bool_var("").index for _ in range(count)]

    def _clause(self, *literals: int) -> None:
        self.model.proto.constraints.add().bool_or.literals.extend(literals)
