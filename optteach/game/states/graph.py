"""The graph of exact states as Python sees it: how it is set up, how it grows, and where no teacher can finish."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from optteach.game.kernels import MEMORY, Driver, new_control
from optteach.game.moves import error_masks, is_sticky, rank_matrix
from optteach.game.states import opening
from optteach.game.states.tables import COUNTERS, NAMES, NO_KEY, SHARES, STATES, TIP, Graph, records
from optteach.jit import kernel
from optteach.jit.masks import to_array
from optteach.model.budget import Budget, Stopped
from optteach.model.game import Game
from optteach.model.hypotheses import HypothesisClass
from optteach.model.names import Name

MAX_BOUNDED = 512
"""The most hypotheses of a local learner for the bound from the last round, which reads the whole of σ."""


class StateGraph(Driver):
    """`chance` says that ties are broken at random. A `plain` graph has no bound, postponement or global merge."""

    tables: Graph

    def __init__(self, game: Game, budget: Budget, chance: bool, plain: bool = False, memory: int = MEMORY) -> None:
        super().__init__(game, budget, memory)
        learner, cls, moves = game.learner, game.cls, self.moves
        control = new_control(game, moves, *COUNTERS)
        own, merges_all = control[0], learner.is_global and not plain
        own["used"][STATES] = own["indexed"] = 1
        own["chance"], own["forgets"] = chance, chance and learner.stable and not merges_all
        own["postpones"] = chance and not plain and not merges_all and is_sticky(game)
        own["common"] = moves.key(game.target) if merges_all else NO_KEY
        differences, ends, ranks = (
            np.zeros((0, len(cls.examples)), np.bool_),
            np.zeros(0, np.bool_),
            np.zeros((0, 0), np.int64),
        )
        if isinstance(cls, HypothesisClass) and not game.reads_shown and not own["postpones"]:
            differences, ends = cls.differences(game.target), game.accepted_flags
            order = np.lexsort((differences.sum(axis=1), ~ends))
            differences, ends = differences[order], ends[order]
            if merges_all:
                ranks = learner.ranks(cls, 0)[None, order]
            elif learner.ranked and cls.size <= MAX_BOUNDED and not plain:
                ranks = rank_matrix(game, budget)[order][:, order]
        self.tables = Graph(
            control,
            **{name: np.zeros(1024, record) for name, record in records(moves.words).items()},
            slots=np.zeros(2048, np.int32),
            queue=np.zeros(1024, np.int32),
            accepted=np.sort(np.array(list(map(moves.key, sorted(game.accepted, key=str))), np.int64)),
            rows=error_masks(differences),
            ends=ends,
            ranks=np.ascontiguousarray(ranks, np.int32),
            fitting=np.zeros(len(ends), np.int32),
            masks=moves.masks,
            keys=moves.keys,
        )

    def enter(self, held: Sequence[Name], shown: int, as_set: bool = False) -> int:
        """The state of one unaccepted hypothesis that agrees with `shown`, or that of a set of them."""
        keys = np.array(list(map(self.moves.key, held)), np.int64)
        masks = to_array([shown, *map(self.game.errors, held)], self.moves.words)
        return int(self.run(opening.enter, keys, masks, as_set, slices=math.inf)[1])

    def make_room(self, full: int) -> None:
        g, table = self.tables, getattr(self.tables, NAMES[full])
        if 2 * table.nbytes > SHARES[full] * self.memory:
            raise Stopped("memory limit")
        larger = np.zeros((4 if table.nbytes < self.memory >> 6 else 2) * len(table), table.dtype)
        larger.view(np.uint8)[: table.nbytes] = table.view(np.uint8)
        g = g._replace(**{NAMES[full]: larger})
        if full == STATES:
            queue = np.concatenate([g.queue, np.zeros(len(larger) - len(table), np.int32)])
            g = g._replace(slots=np.zeros(2 * len(larger), np.int32), queue=queue)
            g.control["indexed"] = 1
        self.tables = g

    def mark_hopeless(self) -> None:
        """Give an infinite bound to the states from which no teacher finishes, even if it could from every tip.

        A state has hope if some example leads only to states with hope. Under chance one of them will do, or an
        accepted reply, as long as none is hopeless; so each state that loses hope may take others with it.
        """
        states = self.tables.states[: self.tables.control["used"][0][STATES]]
        while True:
            hopeful = (states["start"] == TIP) & (states["lower"] < math.inf)
            while _spread_hope(self.tables, hopeful):
                self.budget.check()
            if not (lost := ~hopeful & (states["lower"] < math.inf)).any():
                return
            states["lower"][lost] = math.inf


@kernel
def _spread_hope(g: Graph, hopeful: NDArray[np.bool_]) -> bool:
    grew = False
    for s in range(len(hopeful) - 1, 0, -1):
        state = g.states[s]
        if hopeful[s] or state.lower == math.inf:
            continue
        for a in range(state.start, state.stop):
            action, with_hope, hopeless = g.actions[a], 0, False
            for e in range(action.first, action.first + action.size):
                with_hope += 1 if hopeful[g.edges[e]] else 0
                hopeless = hopeless or g.states[g.edges[e]].lower == math.inf
            may_end = with_hope > 0 or action.size * action.weight < action.replies
            if with_hope == action.size or (g.control[0].chance and may_end and not hopeless):
                hopeful[s] = grew = True
    return grew
