"""The fact search's memory: what its tables hold, how they grow, and what they forget when they are full.

- A *hypothesis* has a number from when it is first met. The target is number 0, and the other accepted ones
  come next.
- A *block* is one answer of the learner, as a run of *replies*.
- A *fact* is a proved bound. It holds for every set of shown examples that has all of `needs` and none of `avoids`,
  which is what makes this more than a transposition table. Each hypothesis has a run of facts of each kind.
"""

from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from optteach.game.kernels import new_control
from optteach.jit.masks import Masks, mask_dtype, to_array
from optteach.jit.moves import Moves
from optteach.model.budget import Stopped
from optteach.model.game import Game

STUCK = cast(int, np.int64(2))
"""The third kind of fact, after `SURVIVES` and `WINS`: no sequence that long serves a set of hypotheses."""

HYPOTHESES, BLOCKS, REPLIES, FACTS, MEMBERS, HELD = range(6)
_TABLES = ("hypotheses", "blocks", "replies", "facts", "members", "held")
_SHARES = (0.1, 0.15, 0.35, 0.25, 0.1, 0.05)
_COUNTERS = (
    ("used", np.int64, (len(_TABLES),)),
    *((name, np.int64) for name in ("indexed", "indexed_blocks", "accepted", "sticky")),
)


class Tables(NamedTuple):
    """Everything that the kernels read and write."""

    control: Any
    hypotheses: Any
    blocks: Any
    replies: Any
    facts: Any
    members: NDArray[np.int32]
    held: Any
    """A stack of the sets of hypotheses that the learner may hold along a sequence."""
    hypothesis_slots: NDArray[np.int32]
    block_slots: NDArray[np.int32]
    scores: NDArray[np.int32]
    """How bad each example looks, for each number of rounds left."""
    answers: NDArray[np.int32]
    """The reply that answers each ending, for each number of rounds left."""
    successes: NDArray[np.int64]
    """How often, and how far from the end, each example has won."""
    path: NDArray[np.int64]
    """The example that won, for each number of rounds left."""
    masks: Masks
    keys: NDArray[np.int64]


@cache
def _records(words: int) -> dict[str, np.dtype[Any]]:
    mask, long, short = mask_dtype(words), np.int64, np.int32
    runs = [(field, short, (3,)) for field in ("start", "size", "room")]
    fields: dict[str, Any] = {
        "hypotheses": [("errors", mask), ("key", long), ("survives", short), ("place", short), *runs],
        "blocks": [("base", mask), ("wanted", mask), ("hypothesis", long), ("start", long), ("stop", long)],
        "replies": [("after", mask), ("hypothesis", short), ("order", short)],
        "facts": [
            ("needs", mask),
            ("avoids", mask),
            ("rounds", short),
            ("example", short),
            ("start", short),
            ("size", short),
        ],
        "members": short,
        "held": [("base", mask), ("hypothesis", short), ("parent", short), ("needed", long)],
    }
    return {name: np.dtype(record, align=True) for name, record in fields.items()}


def new_tables(game: Game, moves: Moves, sticky: bool, memory: int) -> Tables:
    """Small tables that know only the accepted hypotheses."""
    records, examples = _records(moves.words), len(game.cls.examples)
    accepted = [game.target, *sorted(game.accepted - {game.target}, key=moves.key)]
    control = new_control(game, moves, *_COUNTERS)
    own = control[0]
    own["used"][HYPOTHESES] = own["accepted"] = len(accepted)
    own["used"][BLOCKS] = own["indexed"] = own["indexed_blocks"] = 1
    own["sticky"] = sticky
    size = max(64 if memory < 1 << 20 else 1024, 2 << len(accepted).bit_length())
    hypotheses, blocks, replies, facts, members, held = (np.zeros(size, records[name]) for name in _TABLES)
    if others := accepted[1:]:
        hypotheses["key"][1 : len(accepted)] = list(map(moves.key, others))
        hypotheses["errors"][1 : len(accepted)] = to_array(list(map(game.errors, others)), moves.words)
    slots = np.zeros((2, 2 * size), np.int32)
    scores, answers = np.zeros((2, examples + 2, examples), np.int32)
    successes, path = np.zeros((2, examples + 2), np.int64)
    return Tables(
        control,
        hypotheses,
        blocks,
        replies,
        facts,
        members,
        held,
        slots[0],
        slots[1],
        scores,
        answers,
        successes,
        path,
        moves.masks,
        moves.keys,
    )


def make_room(t: Tables, full: int, memory: int) -> tuple[Tables, bool]:
    """Grow a full table or, if it has its share of the memory, evict from it. Says whether it evicted."""
    name, used = _TABLES[full], t.control["used"][0]
    table = getattr(t, name)
    factor = 4 if 4 * table.nbytes <= _SHARES[full] * memory else 2
    if factor * table.nbytes > _SHARES[full] * memory:
        _evict(t, full)
        return t, True
    larger = np.zeros(factor * len(table), table.dtype)
    larger[: used[full]].view(np.uint8)[:] = table[: used[full]].view(np.uint8)
    t = t._replace(**{name: larger})
    if full == HYPOTHESES:
        t = t._replace(hypothesis_slots=np.zeros(2 * len(larger), np.int32))
        t.control["indexed"] = 1
    elif full == BLOCKS:
        t = t._replace(block_slots=np.zeros(2 * len(larger), np.int32))
        t.control["indexed_blocks"] = 1
    return t, False


def _evict(t: Tables, full: int) -> None:
    """All that the tables hold can be found again, so forgetting costs time and never changes an answer."""
    used = t.control["used"][0]
    if full == HELD:
        raise Stopped("memory limit")
    if full in (FACTS, MEMBERS):
        _keep_deep_facts(t)
        return
    t.block_slots[:] = 0
    used[BLOCKS], used[REPLIES] = 1, 0
    if full == HYPOTHESES:
        used[HYPOTHESES], t.control["indexed"] = t.control["accepted"][0], 1
        t.hypotheses[used[HYPOTHESES] :].view(np.uint8)[:] = t.hypothesis_slots[:] = 0
        used[FACTS] = used[MEMBERS] = 0


def _keep_deep_facts(t: Tables) -> None:
    """Drop the facts about the fewest rounds, which were the cheapest to prove, until a quarter of the room is used."""
    used = t.control["used"][0]
    hypotheses = t.hypotheses[: used[HYPOTHESES]]
    sizes = hypotheses["size"].ravel()
    where, runs = _spread(hypotheses["start"].ravel(), sizes), np.repeat(np.arange(len(sizes)), sizes)
    deepest = np.argsort(-t.facts["rounds"][where].clip(max=1 << 14).astype(np.int16), kind="stable")[
        : len(t.facts) // 4
    ]
    kept = np.sort(deepest[np.cumsum(t.facts["size"][where[deepest]]) <= len(t.members) // 4])
    facts = t.facts[where[kept]]
    members = t.members[_spread(facts["start"], facts["size"])]
    facts["start"] = np.cumsum(facts["size"]) - facts["size"]
    t.facts[: len(facts)], t.members[: len(members)] = facts, members
    used[FACTS], used[MEMBERS] = len(facts), len(members)
    sizes = np.bincount(runs[kept], minlength=len(sizes))
    hypotheses["size"] = hypotheses["room"] = sizes.reshape(-1, 3)
    hypotheses["start"] = (np.cumsum(sizes) - sizes).reshape(-1, 3)


def _spread(starts: NDArray[Any], sizes: NDArray[Any]) -> NDArray[np.intp]:
    """The positions in some runs, one run after another."""
    return np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())  # type: ignore[no-any-return]
