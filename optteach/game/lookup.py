"""How the kernels of the fact search read and fill its tables."""

from optteach.game.kernels import SURVIVES, WINS, ask, spend
from optteach.game.tables import BLOCKS, FACTS, HYPOTHESES, REPLIES, STUCK, Tables
from optteach.jit import inner, integer
from optteach.jit.masks import Mask, count, digest, empty, first, get, only, read, write

TARGET = 0
ABSENT = -1


@inner
def is_accepted(t: Tables, h: int) -> bool:
    """Whether teaching ends at a hypothesis."""
    return bool(h < t.control[0].accepted)


@inner
def _slot(t: Tables, key: int) -> int:
    last = len(t.hypothesis_slots) - 1
    slot = digest(empty(read(t.control[0].allowed)), key) & last
    while t.hypothesis_slots[slot] and t.hypotheses[t.hypothesis_slots[slot]].key != key:
        slot = (slot + 1) & last
    return slot


@inner
def _block_slot(t: Tables, h: int, base: Mask, wanted: Mask) -> int:
    last = len(t.block_slots) - 1
    slot = digest(wanted, digest(base, h)) & last
    while t.block_slots[slot]:
        known = t.blocks[t.block_slots[slot]]
        if known.hypothesis == h and read(known.base) == base and read(known.wanted) == wanted:
            break
        slot = (slot + 1) & last
    return slot


@inner
def reindex(t: Tables) -> None:
    """Give every hypothesis and block its slot again, after a table has grown."""
    control = t.control[0]
    for i in range(control.indexed_blocks, control.used[BLOCKS]):
        known = t.blocks[i]
        t.block_slots[_block_slot(t, known.hypothesis, read(known.base), read(known.wanted))] = i
    control.indexed_blocks = control.used[BLOCKS]
    for h in range(control.indexed, control.used[HYPOTHESES]):
        t.hypothesis_slots[_slot(t, t.hypotheses[h].key)] = h
    control.indexed = control.used[HYPOTHESES]


@inner
def number(t: Tables, key: int, errors: Mask) -> int:
    """The number of a hypothesis; `ABSENT` if there is no room for it."""
    if not errors:
        return TARGET
    control, slot = t.control[0], _slot(t, key)
    if not t.hypothesis_slots[slot]:
        h = control.used[HYPOTHESES]
        if h == len(t.hypotheses):
            control.why = HYPOTHESES
            return ABSENT
        control.used[HYPOTHESES] = control.indexed = h + 1
        t.hypothesis_slots[slot], t.hypotheses[h].key = h, key
        write(t.hypotheses[h].errors, errors)
    return integer(t.hypothesis_slots[slot])


@inner
def block(t: Tables, h: int, base: Mask, wanted: Mask) -> tuple[int, int]:
    """The run of replies from `h` when `base` and then a wanted example are shown; `ABSENT` to suspend."""
    control, slot = t.control[0], _block_slot(t, h, base, wanted)
    if t.block_slots[slot]:
        return t.blocks[t.block_slots[slot]].start, t.blocks[t.block_slots[slot]].stop
    found, start = ask(t, t.hypotheses[h].key, base, wanted), control.used[REPLIES]
    if found < 0:
        return ABSENT, ABSENT
    if start + found > len(t.replies) or control.used[BLOCKS] == len(t.blocks):
        control.why = REPLIES if start + found > len(t.replies) else BLOCKS
        return ABSENT, ABSENT
    own = read(t.hypotheses[h].errors)
    for i in range(found):
        errors, reply = get(t.masks, 2 * i + 2), t.replies[start + i]
        reply.hypothesis = number(t, t.keys[i], errors)
        if reply.hypothesis == ABSENT:
            return ABSENT, ABSENT
        # Replies that add no errors, and then keep few, give the facts that hold most widely.
        reply.order = 100 * count(errors & ~own) + count(errors)
        if is_accepted(t, integer(reply.hypothesis)):
            reply.order = 1 << 30
        write(reply.after, get(t.masks, 2 * i + 3))
    _sort(t, start, start + found)
    new = t.blocks[control.used[BLOCKS]]
    new.hypothesis, new.start, new.stop = h, start, start + found
    write(new.base, base)
    write(new.wanted, wanted)
    t.block_slots[slot] = control.used[BLOCKS]
    control.used[BLOCKS] = control.indexed_blocks = control.used[BLOCKS] + 1
    control.used[REPLIES] += found
    spend(control, 100 + 10 * found)
    return start, start + found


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
    while start != ABSENT:
        t.control[0].owed += 10 + (stop - start) // 4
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
    return ABSENT, ABSENT, base, base


@inner
def recall(t: Tables, h: int, kind: int, shown: Mask, rounds: int, endings: Mask) -> int:
    """The newest fact of a kind that settles this many rounds from here for these endings, or `ABSENT`."""
    own = t.hypotheses[h]
    if kind == SURVIVES and own.survives < rounds:
        return ABSENT
    for i in range(own.start[kind] + own.size[kind] - 1, own.start[kind] - 1, -1):
        fact = t.facts[i]
        holds = not (read(fact.needs) & ~shown | read(fact.avoids) & (shown | endings))
        if holds and (fact.rounds <= rounds if kind == WINS else fact.rounds >= rounds):
            t.control[0].owed += (own.start[kind] + own.size[kind] - i) // 4
            return i
    t.control[0].owed += own.size[kind] // 4
    return ABSENT


@inner
def learn(t: Tables, h: int, kind: int, rounds: int, needs: Mask, avoids: Mask) -> int:
    """Store a fact in place of those that it implies. Returns where, or `ABSENT` if there is no room."""
    control, own = t.control[0], t.hypotheses[h]
    start, size = integer(own.start[kind]), integer(own.size[kind])
    if size == own.room[kind]:
        room = max(2, 2 * size)
        if control.used[FACTS] + room > len(t.facts):
            control.why = FACTS
            return ABSENT
        own.start[kind], own.room[kind] = control.used[FACTS], room
        control.used[FACTS] += room
    place = integer(own.start[kind])
    for i in range(start, start + size):
        fact = t.facts[i]
        is_narrower = not (needs & ~read(fact.needs) | avoids & ~read(fact.avoids))
        if is_narrower and kind != STUCK and (fact.rounds >= rounds if kind == WINS else fact.rounds <= rounds):
            continue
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
    spend(control, 50 + size // 4)
    return place
