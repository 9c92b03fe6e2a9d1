"""The whole problem of a panel as a file for another solver.

There is a constraint for each pair that some example separates, but for those that another implies. A set of
separators implies any that contains it, unless it is short: then it demands fewer examples than the other does.
"""

import os
from dataclasses import replace

import numpy as np

from optteach.cover.problem import Cover, Words
from optteach.model.bits import members
from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass
from optteach.panels.demands import closest, flag_supersets, sizes_of
from optteach.panels.pairs import Pairs
from optteach.sets.export import Model, write_model

STRONGEST = 200
"""How many of the shortest constraints the others are compared with."""
MAX_ENTRIES = 50_000_000


def write_panel(path: str | os.PathLike[str], cls: HypothesisClass, pairs: Pairs, costs: Cover, required: int) -> None:
    """Write the model. `costs` is a cover without rows, and `required` a mask."""
    strongest, kept, entries = costs.rows, [costs.rows], 0
    for _, separators in pairs.suspects((), cls.size):
        new = _not_implied(separators[separators.any(axis=1)], strongest)
        kept.append(new := np.unique(new, axis=0))
        candidates = np.concatenate([strongest, new[sizes_of(new) >= pairs.times]])
        strongest = candidates[closest(candidates, STRONGEST)]
        if (entries := entries + sizes_of(_not_implied(new, strongest)).sum()) > MAX_ENTRIES:
            raise InputError(f"the model of this panel is past the limit of {MAX_ENTRIES:,} entries")
    single = Cover.from_masks((1 << j for j in members(required)), costs.column_count).rows
    rows = np.concatenate([single, strongest, _not_implied(np.concatenate(kept), strongest)])
    demands = np.minimum(sizes_of(rows), pairs.times).tolist()
    comments = [f"panel, times = {pairs.times}"]
    write_model(path, Model(replace(costs, rows=rows), cls.examples, comments, demands=demands))


def _not_implied(rows: Words, strongest: Words) -> Words:
    implied = np.empty(len(rows), np.bool_)
    flag_supersets(rows, strongest, np.arange(len(strongest)), implied)
    return rows[~implied]
