"""Opening a state: its actions, and the states that they lead to. Every objective searches this one graph.

Histories share a state where the learner's declarations make them alike:

- Those with one version space, unless the learner reads `shown`. All examples that remove nothing are then one action.
- Those of a global learner that differ only in the hypothesis held.
- All that end at a hypothesis which *forgets*: each of its replies to a single example has fewer errors, all among its
  own, and is accepted or forgets too. Such replies fit in every history that it fits, so under a stable learner they
  are the favourites there.

For the expected cost, a sticky learner's examples are postponed. Before the example `x` that contradicts `h`, take the
teacher's examples in any order. If none of those that are left contradicts a present favourite after `x`, they change
no reply, and do no worse after `x`, when the learner stays put. So the teacher chooses `x` first, and then either shows
it or *defers* it for one more example that contradicts such a favourite. A deferred `x` counts as shown.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optteach.game.kernels import PAUSE, SUSPENDED, WINS, ask, spend
from optteach.game.states.bounds import closure, last_round_bound
from optteach.game.states.tables import (
    ACTIONS,
    EDGES,
    FORGETS,
    NO_CHOICE,
    PROBED,
    REMEMBERS,
    STATES,
    TIP,
    UNPROBED,
    Graph,
)
from optteach.jit import ZERO, inner, integer, kernel
from optteach.jit.masks import Mask, Masks, count, digest, empty, first, get, only, read, write


@kernel
def enter(g: Graph, keys: NDArray[np.int64], masks: Masks, as_set: bool) -> tuple[int, int]:
    """The state of `keys[0]`, or the set of all. `masks` holds what was shown, and then the errors of each."""
    control = g.control[0]
    reindex(g)
    if not _has_room(g, len(keys) + 1, ZERO, len(keys)):
        return SUSPENDED, 0
    shown, size = closure(g, get(masks, 0)), ZERO
    bound = last_round_bound(g)
    control.stamp += 1
    for i in range(len(keys)):
        s = _state(g, keys[i], get(masks, i + 1), shown)
        g.states[s].lower = max(g.states[s].lower, bound)
        size = _gather(g, s, size)
    return WINS, _set_state(g, shown, size) if as_set else integer(g.edges[control.used[EDGES]])


@inner
def reindex(g: Graph) -> None:
    """Give every state its slot again, after the table has grown."""
    control, last = g.control[0], len(g.slots) - 1
    for s in range(control.indexed, control.used[STATES]):
        slot = digest(read(g.states[s].shown), g.states[s].key) & last
        while g.slots[slot]:
            slot = (slot + 1) & last
        g.slots[slot] = s
    control.indexed = control.used[STATES]


@inner
def open_state(g: Graph, s: int) -> bool:
    """Give a tip its actions. False to suspend."""
    state = g.states[s]
    if state.key < 0:
        return _open_set(g, s)
    alike = s
    if g.control[0].forgets and not read(state.errors) & read(state.shown):
        fresh = probed(g, state.key, read(state.errors))
        if not fresh:
            return False
        alike = fresh if g.states[fresh].memory == FORGETS else s
    # Every state of a hypothesis that forgets takes the actions of the one with nothing shown.
    if g.states[alike].start == TIP and not _open_single(g, alike):
        return False
    state.start, state.stop = g.states[alike].start, g.states[alike].stop
    return True


@inner
def probed(g: Graph, key: int, errors: Mask) -> int:
    """A hypothesis's state with nothing shown, whose `memory` then says whether it forgets; 0 to suspend."""
    if not _has_room(g, integer(1), ZERO, ZERO):
        return ZERO
    s = _state(g, key, errors, empty(errors))
    return s if _probe(g, s) > PROBED else ZERO


@inner
def _probe(g: Graph, s: int) -> int:
    """The state's `memory`, which is settled unless the kernel must be suspended."""
    control, state = g.control[0], g.states[s]
    own = read(state.errors)
    if state.memory == UNPROBED:
        control.why = PAUSE
        found = ask(g, state.key, empty(own), read(control.allowed)) if control.work >= 0 else -1
        if found < 0 or not _has_room(g, found, ZERO, found):
            return integer(state.memory)
        spend(control, 100 + 10 * found)
        state.first, state.memory = control.used[EDGES], PROBED
        for i in range(found):
            errors = get(g.masks, 2 * i + 2)
            if g.keys[i] == state.key:
                continue
            if errors & ~own or errors == own:
                state.memory = REMEMBERS
                break
            if not _is_accepted(g, g.keys[i]):
                g.edges[state.first + state.size] = _state(g, g.keys[i], errors, empty(own))
                state.size += 1
        control.used[EDGES] += state.size
    if state.memory == PROBED:
        memory = integer(FORGETS)
        for e in range(state.first, state.first + state.size):
            if memory == FORGETS:
                memory = _probe(g, integer(g.edges[e]))
        state.memory = max(memory, PROBED)
    return integer(state.memory)


@inner
def _open_single(g: Graph, s: int) -> bool:
    control, state = g.control[0], g.states[s]
    shown, own, allowed = read(state.shown), read(state.errors), read(control.allowed)
    if control.postpones:
        deferred = bool(own & shown)
        wanted = read(state.blockers) if deferred else allowed & own
    else:
        repeats = allowed & shown
        wanted = allowed & ~shown | (only(shown, first(repeats)) if repeats else repeats)
    found = ask(g, state.key, shown, wanted) if wanted else ZERO
    if found < 0:
        return False
    edges = 2 * count(wanted)
    for i in range(found):
        edges += count(get(g.masks, 2 * i + 3))
    if not _has_room(g, edges, 2 * count(wanted), edges):
        return False
    start = control.used[ACTIONS]
    while wanted:
        example = first(wanted)
        x = only(shown, example)
        wanted &= ~x
        after = empty(shown) if state.memory == FORGETS else closure(g, shown | x)
        blockers = _add_action(g, example, found, after) & allowed & ~own
        if control.postpones and blockers:
            _add_deferral(g, example, state.key, own, shown | x, blockers)
    state.start, state.stop = start, control.used[ACTIONS]
    spend(control, 100 + 10 * found + 5 * edges)
    return True


@inner
def _add_action(g: Graph, example: int, found: int, after: Mask) -> Mask:
    """The action for one example of the learner's last answer. Returns the errors of its replies."""
    control, x = g.control[0], only(after, example)
    action, reply_errors, bound = _new_action(g, example), empty(after), 0.0
    for i in range(found):
        if not get(g.masks, 2 * i + 3) & x:
            continue
        errors = get(g.masks, 2 * i + 2)
        reply_errors |= errors
        action.replies += 1
        if _is_accepted(g, g.keys[i]):
            continue
        if control.common >= 0 and action.size:
            action.weight += 1
            continue
        s = _state(g, g.keys[i], errors, after)
        if not g.states[s].lower:
            bound = bound or (last_round_bound(g) if after else 1.0)
            g.states[s].lower = bound
        g.edges[action.first + action.size] = s
        action.size += 1
        action.score = control.fitting if len(g.rows) else max(action.score, count(errors))
    control.used[EDGES] += action.size
    return reply_errors


@inner
def _add_deferral(g: Graph, example: int, key: int, own: Mask, after: Mask, blockers: Mask) -> None:
    control, action = g.control[0], _new_action(g, example)
    s = _state(g, key, own, after)
    g.states[s].lower = max(g.states[s].lower, 1.0)
    write(g.states[s].blockers, blockers)
    action.size = action.replies = action.defers = 1
    g.edges[action.first] = s
    control.used[EDGES] += 1


@inner
def _open_set(g: Graph, s: int) -> bool:
    """The members have one mask, so their actions are for the same examples. Each leads to the union of theirs."""
    control, state, edges = g.control[0], g.states[s], ZERO
    for e in range(state.first, state.first + state.size):
        member = g.states[g.edges[e]]
        if member.start == TIP and not _open_single(g, integer(g.edges[e])):
            return False
        for a in range(member.start, member.stop):
            edges += g.actions[a].size + 1
    model = g.states[g.edges[state.first]]
    if not _has_room(g, integer(model.stop - model.start), integer(model.stop - model.start), edges):
        return False
    start = control.used[ACTIONS]
    for k in range(model.stop - model.start):
        control.stamp += 1
        size = ZERO
        for e in range(state.first, state.first + state.size):
            own = g.actions[g.states[g.edges[e]].start + k]
            for onward in range(own.first, own.first + own.size):
                size = _gather(g, integer(g.edges[onward]), size)
        after = _set_state(g, read(g.states[g.edges[control.used[EDGES]]].shown), size) if size else ZERO
        action = _new_action(g, integer(g.actions[model.start + k].example))
        action.size, action.score = min(size, 1), g.actions[model.start + k].score + size
        g.edges[action.first] = after
        control.used[EDGES] += action.size
    state.start, state.stop = start, control.used[ACTIONS]
    spend(control, 100 + 5 * edges)
    return True


@inner
def _gather(g: Graph, s: int, size: int) -> int:
    """Add a state to the set that is being written past the last edge. Its members bear the present stamp."""
    control = g.control[0]
    if g.states[s].stamp == control.stamp:
        return size
    g.states[s].stamp, g.edges[control.used[EDGES] + size] = control.stamp, s
    return size + 1


@inner
def _set_state(g: Graph, shown: Mask, size: int) -> int:
    """The state of the gathered set. Its key is a negative hash of the members, which are compared as well."""
    control, mixed, lower = g.control[0], ZERO, 0.0
    begin, last = control.used[EDGES], len(g.slots) - 1
    for e in range(begin, begin + size):
        mixed ^= digest(empty(shown), integer(g.edges[e]))
        lower = max(lower, g.states[g.edges[e]].lower)  # a sequence is an adaptive teacher that does not look
    slot = digest(shown, ~mixed) & last
    while g.slots[slot]:
        known = g.states[g.slots[slot]]
        if known.key == ~mixed and known.size == size:
            shared = 0
            for e in range(known.first, known.first + size):
                shared += g.states[g.edges[e]].stamp == control.stamp
            if shared == size:
                return integer(g.slots[slot])
        slot = (slot + 1) & last
    s = _new_state(g, slot, ~mixed, empty(shown), shown)
    g.states[s].first, g.states[s].size, g.states[s].lower = begin, size, lower
    control.used[EDGES] += size
    return s


@inner
def _state(g: Graph, key: int, errors: Mask, shown: Mask) -> int:
    """The state of a hypothesis. A new one has the lower bound 0."""
    key, last = key if g.control[0].common < 0 else g.control[0].common, len(g.slots) - 1
    slot = digest(shown, key) & last
    while g.slots[slot]:
        known = g.states[g.slots[slot]]
        if known.key == key and read(known.shown) == shown:
            return integer(g.slots[slot])
        slot = (slot + 1) & last
    return _new_state(g, slot, key, errors, shown)


@inner
def _new_state(g: Graph, slot: int, key: int, errors: Mask, shown: Mask) -> int:
    control = g.control[0]
    s = g.slots[slot] = control.used[STATES]
    control.used[STATES] = control.indexed = s + 1
    state = g.states[s]
    state.key, state.start, state.choice, state.upper = key, TIP, NO_CHOICE, math.inf
    write(state.shown, shown)
    write(state.errors, errors)
    return integer(s)


@inner
def _new_action(g: Graph, example: int) -> Any:
    control = g.control[0]
    action = g.actions[control.used[ACTIONS]]
    control.used[ACTIONS] += 1
    action.example, action.first, action.weight = example, control.used[EDGES], 1
    return action


@inner
def _is_accepted(g: Graph, key: int) -> bool:
    low, high = 0, len(g.accepted) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if g.accepted[middle] < key else (low, middle)
    return bool(g.accepted[low] == key)


@inner
def _has_room(g: Graph, states: int, actions: int, edges: int) -> bool:
    control = g.control[0]
    control.why = STATES if control.used[STATES] + states > len(g.states) else ACTIONS
    if control.why == ACTIONS and control.used[ACTIONS] + actions <= len(g.actions):
        control.why = EDGES
        return bool(control.used[EDGES] + edges < len(g.edges))
    return False
