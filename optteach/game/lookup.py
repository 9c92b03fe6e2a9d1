"""How kernels read and fill the tables.

A kernel that needs Python (for the clock, the learner or memory) notes why and unwinds. It is then started again from
the root, and the facts that it has stored take it straight back to where it was.
"""

from optteach.game.tables import BLOCKS, FACTS, HYPOTHESES, LEARNER, REPLIES, ROOM, STUCK, SURVIVES, WINS, Tables
from optteach.jit import inner, integer
from optteach.jit.masks import Mask, count, digest, empty, first, get, only, put, read, write
from optteach.jit.moves import call

TARGET = 0
NONE = -1


@inner
def _slot(t: Tables, key: int) -> int:
    last = len(t.hypothesis_slots) - 1
    slot = digest(empty(read(t.state[0].everything)), key) & last
    while t.hypothesis_slots[slot] and t.hypotheses[t.hypothesis_slots[slot]].key != key:
        slot = (slot + 1) & last
    return slot


@inner
def reindex(t: Tables) -> None:
    """Give every hypothesis its slot again, after the table has grown."""
    state = t.state[0]
    for h in range(state.indexed, state.used[HYPOTHESES]):
        t.hypothesis_slots[_slot(t, t.hypotheses[h].key)] = h
    state.indexed = state.used[HYPOTHESES]


@inner
def number(t: Tables, key: int, errors: Mask) -> int:
    """The number of a hypothesis; `NONE` if there is no room for it."""
    if not errors:
        return TARGET
    state, slot = t.state[0], _slot(t, key)
    if not t.hypothesis_slots[slot]:
        h = state.used[HYPOTHESES]
        if h == len(t.hypotheses):
            state.why = HYPOTHESES
            return NONE
        state.used[HYPOTHESES] = state.indexed = h + 1
        t.hypothesis_slots[slot], t.hypotheses[h].key = h, key
        write(t.hypotheses[h].errors, errors)
    return integer(t.hypothesis_slots[slot])


@inner
def block(t: Tables, h: int, base: Mask, wanted: Mask) -> tuple[int, int]:
    """The run of replies from `h` when `base` and then a wanted example are shown; `NONE` to suspend."""
    state, last = t.state[0], len(t.block_slots) - 1
    slot = digest(wanted, digest(base, h)) & last
    while t.block_slots[slot]:
        known = t.blocks[t.block_slots[slot]]
        if known.hypothesis == h and read(known.base) == base and read(known.wanted) == wanted:
            return known.start, known.stop
        slot = (slot + 1) & last
    found, start = _ask(t, t.hypotheses[h].key, base, wanted), state.used[REPLIES]
    if found < 0 or found > len(t.keys):
        state.why = LEARNER if found < 0 else ROOM
        return NONE, NONE
    if start + found > len(t.replies) or state.used[BLOCKS] == len(t.blocks):
        state.why = REPLIES if start + found > len(t.replies) else BLOCKS
        return NONE, NONE
    own = read(t.hypotheses[h].errors)
    for i in range(found):
        errors, reply = get(t.masks, 2 * i + 2), t.replies[start + i]
        reply.hypothesis = number(t, t.keys[i], errors)
        if reply.hypothesis == NONE:
            return NONE, NONE
        # Replies that add no errors, and then keep few, give the facts that hold most widely.
        reply.order = 100 * count(errors & ~own) + count(errors) if errors else 1 << 30
        write(reply.after, get(t.masks, 2 * i + 3))
    _sort(t, start, start + found)
    new = t.blocks[state.used[BLOCKS]]
    new.hypothesis, new.start, new.stop = h, start, start + found
    write(new.base, base)
    write(new.wanted, wanted)
    t.block_slots[slot] = state.used[BLOCKS]
    state.used[BLOCKS] += 1
    state.used[REPLIES] += found
    state.work -= 1 + found // 32
    return start, start + found


@inner
def _ask(t: Tables, key: int, base: Mask, wanted: Mask) -> int:
    state = t.state[0]
    if state.answered >= 0 and state.asked == key and get(t.masks, 0) == base and get(t.masks, 1) == wanted:
        return integer(state.answered)
    state.asked, state.answered = key, NONE
    put(t.masks, 0, base)
    put(t.masks, 1, wanted)
    if not state.function:
        return NONE
    masks, keys = integer(t.masks.ctypes.data), integer(t.keys.ctypes.data)
    return integer(call((state.function, state.numbers, state.table, key, masks, keys, len(t.keys))))


@inner
def _sort(t: Tables, start: int, stop: int) -> None:
    """Shell sort, in place. numba's own sorts allocate, and take seconds to compile."""
    step = 1
    while step < (stop - start) // 3:
        step = 3 * step + 1
    while step:
        for i in range(start + step, stop):
            g, order, after = t.replies[i].hypothesis, t.replies[i].order, read(t.replies[i].after)
            while i - step >= start and t.replies[i - step].order > order:
                t.replies[i] = t.replies[i - step]
                i -= step
            t.replies[i].hypothesis, t.replies[i].order = g, order
            write(t.replies[i].after, after)
        step //= 3


@inner
def favourites(t: Tables, h: int, shown: Mask, x: Mask, start: int, stop: int) -> tuple[int, int, Mask, Mask]:
    """The replies from `h` when `x` follows `shown`, given those for an empty history.

    If some favourite under `base` survives all that was shown, the survivors are the favourites. If none does, examples
    that remove them join `base`. Returns the run, `base`, and `base` with what removes the run's other members.
    """
    base = empty(shown)
    while start != NONE:
        removers, alive = base, False
        for i in range(start, stop):
            if read(t.replies[i].after) & x:
                errors = read(t.hypotheses[t.replies[i].hypothesis].errors)
                if not errors & shown:
                    alive = True
                elif not errors & removers:
                    removers |= only(shown, first(errors & shown))
        if alive:
            return start, stop, base, removers
        base = removers
        start, stop = block(t, h, base, x)
    return NONE, NONE, base, base


@inner
def recall(t: Tables, h: int, kind: int, shown: Mask, rounds: int) -> int:
    """The newest fact of a kind that settles this many rounds from here, or `NONE`."""
    own = t.hypotheses[h]
    if kind == SURVIVES and own.survives < rounds:
        return NONE
    for i in range(own.start[kind] + own.size[kind] - 1, own.start[kind] - 1, -1):
        fact = t.facts[i]
        holds = not (read(fact.needs) & ~shown | read(fact.avoids) & shown)
        if holds and (fact.rounds <= rounds if kind == WINS else fact.rounds >= rounds):
            return i
    return NONE


@inner
def learn(t: Tables, h: int, kind: int, rounds: int, needs: Mask, avoids: Mask) -> int:
    """Store a fact in place of those that it implies. Returns where, or `NONE` if there is no room."""
    state, own = t.state[0], t.hypotheses[h]
    start, size = integer(own.start[kind]), integer(own.size[kind])
    if size == own.room[kind]:
        room = max(2, 2 * size)
        if state.used[FACTS] + room > len(t.facts):
            state.why = FACTS
            return NONE
        own.start[kind], own.room[kind] = state.used[FACTS], room
        state.used[FACTS] += room
    place = integer(own.start[kind])
    for i in range(start, start + size):
        fact = t.facts[i]
        stronger = fact.rounds < rounds if kind == WINS else fact.rounds > rounds
        if stronger or kind == STUCK or needs & ~read(fact.needs) | avoids & ~read(fact.avoids):
            if place != i:
                t.facts[place] = fact
            place += 1
    own.size[kind] = place - own.start[kind] + 1
    if kind == SURVIVES:
        own.survives = max(own.survives, rounds)
    fact = t.facts[place]
    fact.rounds, fact.size = rounds, 0
    write(fact.needs, needs)
    write(fact.avoids, avoids)
    state.work -= 1 + size // 4096
    return place
