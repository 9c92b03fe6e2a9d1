"""The poster's learner."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from optteach.families.two_rec.space import as_grid
from optteach.model.game import Game, Learner, Ranks
from optteach.model.hypotheses import HypothesisSpace
from optteach.model.names import Name

if TYPE_CHECKING:
    from optteach.families.two_rec.compiled import TwoRecMoves

_latest = threading.local()
"""The compiled learner of each thread's latest grid and target. It writes its answers into arrays of its own."""


class TwoRecLearner(Learner):
    """Follows `TwoRec.sigma`, without going through the class."""

    name = "two-rec"
    stable = sticky = True
    reads_shown = False

    def favourites(self, game: Game, current: Name, shown: int) -> Sequence[Name]:
        if not game.errors(current) & shown:
            return (current,)
        question = as_grid(game.cls).family, game.target
        if getattr(_latest, "question", None) != question:
            _latest.moves, _latest.question = _moves(game), question
        moves = _latest.moves
        found = moves.ask(moves.key(current), shown, shown & -shown)
        return list(map(moves.name, moves.keys[:found].tolist()))

    def ranks(self, cls: HypothesisSpace, current: int) -> Ranks:
        return as_grid(cls).sigma_row(cls.listed().hypotheses[current])

    def compiled(self, game: Game) -> "TwoRecMoves":
        return _moves(game)


def _moves(game: Game) -> "TwoRecMoves":
    from optteach.families.two_rec.compiled import TwoRecMoves  # it loads numba

    return TwoRecMoves(as_grid(game.cls), game.target)
