"""The non-adaptive question as a CP-SAT model with a bounded horizon. It shares nothing with the game search.

For each round there is a variable for each example (it is shown), and two for each hypothesis: it is in the version
space, and the learner may hold it. A chain of clauses walks down a held hypothesis's tiers to the first that is not
empty.
"""

from collections.abc import Sequence

import numpy as np
from ortools.sat.python import cp_model

from optteach.cover.cp_sat import satisfy
from optteach.game.search import Answer
from optteach.model.budget import Budget
from optteach.model.errors import InputError
from optteach.model.game import Game
from optteach.model.names import Name

MAX_HYPOTHESES = 1200


def sequence_within(game: Game, starts: Sequence[Name], rounds: int, budget: Budget) -> Answer:
    """A sequence of this many examples that serves all the starts, or the proof that there is none."""
    if game.cls.size > MAX_HYPOTHESES:
        raise InputError(
            f"the engine 'cp-sat' takes at most {MAX_HYPOTHESES:,} hypotheses, not {game.cls.size:,}; use 'search'"
        )
    cls, model = game.cls.listed(), cp_model.CpModel()
    errors, target = cls.differences(game.target), cls.index(game.target)

    def variables(count: int) -> list[int]:
        return [model.new_bool_var("").index for _ in range(count)]

    def clause(*literals: int) -> None:  # in the model's own terms, in which ~v is the negation of v
        model.proto.constraints.add().bool_or.literals.extend(literals)

    tiers = {}
    for h in range(cls.size):
        budget.check()
        ranks = game.learner.ranks(game.cls, h)
        if h != target:  # the target is always consistent, so no later tier is reached
            tiers[h] = [np.flatnonzero(ranks == rank).tolist() for rank in np.unique(ranks[ranks <= ranks[target]])]
    alive, held, shows = variables(cls.size), variables(cls.size), []
    for variable in (*alive, *(held[cls.index(h)] for h in starts)):
        clause(variable)
    for _ in range(rounds):
        was_alive, was_held = alive, held
        show, alive, held = variables(len(cls.examples)), variables(cls.size), variables(cls.size)
        shows.append(show)
        model.proto.constraints.add().exactly_one.literals.extend(show)
        for g in range(cls.size):
            clause(~alive[g], was_alive[g])
            clause(~alive[g], *(show[x] for x in np.flatnonzero(~errors[g])))
            clause(alive[g], ~was_alive[g], *(show[x] for x in np.flatnonzero(errors[g])))
        for h, own in tiers.items():
            budget.check()
            reached = [was_held[h], *variables(len(own))]
            for k, tier in enumerate(own):
                clause(~reached[k], reached[k + 1], *(alive[g] for g in tier))
                for g in tier:
                    clause(~reached[k], ~alive[g], held[g])
    for h in tiers:
        clause(~held[h])

    if (values := satisfy(model, budget)) is None:
        return Answer(False, rounds)
    return Answer(True, rounds, tuple([values[v] for v in show].index(1) for show in shows))
