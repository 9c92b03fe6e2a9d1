"""The non-adaptive game, compiled: does some sequence of so many examples serve a whole set of hypotheses?

The state is the set of hypotheses, other than the target, that the learner may hold. A failure comes with its reason,
as in the adaptive game, and with the members of the set that it needed. Any set that holds those fails too, since more
ways for the learner to go cannot help the teacher.

For a sticky learner, examples are postponed as in `minimax`, with the needed members in the place of `h`. Those stay
put until an example contradicts one of them, so a failure is proved once every error of theirs has been tried, and
every error of the needed replies to these. The other members play no part in the proof.
"""

import numpy as np
from numpy.typing import NDArray

from optteach.game.kernels import PAUSE, SURVIVES, SUSPENDED, WINS, spend
from optteach.game.lookup import ABSENT, block, favourites, is_accepted, learn, number, reindex
from optteach.game.minimax import most_promising, play
from optteach.game.tables import HELD, MEMBERS, STUCK, Tables
from optteach.jit import ZERO, inner, integer, kernel
from optteach.jit.masks import Mask, Masks, empty, first, get, only, read, write


@kernel
def non_adaptive(t: Tables, keys: NDArray[np.int64], masks: Masks, rounds: int) -> tuple[int, int]:
    """`follow` from distinct hypotheses with the errors `masks[1:]`, after `masks[0]`. A sequence runs down `path`."""
    reindex(t)
    if len(keys) > len(t.held):
        t.control[0].why = HELD
        return SUSPENDED, 0
    for i in range(len(keys)):
        h = number(t, keys[i], get(masks, i + 1))
        if h == ABSENT:
            return SUSPENDED, 0
        t.held[i].hypothesis, t.held[i].needed, t.hypotheses[h].place = h, False, i
    outcome, length, _, _ = follow(t, ZERO, len(keys), get(masks, 0), rounds)
    return outcome, length if outcome == WINS else rounds


@kernel
def clear_starts(
    t: Tables, keys: NDArray[np.int64], masks: Masks, lead: int, relative: bool, cleared: NDArray[np.bool_]
) -> tuple[int, int]:
    """Flag each start whose sequence takes at most `lead` rounds; if `relative`, that many more than any policy.

    `least` rises only when the adaptive teacher has failed in that many rounds, so it never exceeds the adaptive cost.
    A sequence of `least + lead` examples then shows that the start's gap is at most `lead`.
    """
    reindex(t)
    shown, examples = get(masks, 0), len(t.successes) - 2
    for i in range(len(keys)):
        least = integer(1 if relative else 0)  # no adaptive teacher is quicker
        while not cleared[i] and least + lead <= examples:
            h = number(t, keys[i], get(masks, i + 1))
            if h == ABSENT:
                return SUSPENDED, 0
            t.held[0].hypothesis, t.held[0].needed, t.hypotheses[h].place = h, False, 0
            outcome = follow(t, ZERO, integer(1), shown, least + lead)[0]
            cleared[i] = outcome == WINS
            if outcome == SURVIVES:
                outcome = play(t, h, shown, least, get(masks, i + 1))[0] if relative else WINS
            if outcome == SUSPENDED:
                return SUSPENDED, 0
            if outcome == WINS:
                break
            least += 1
    return WINS, 0


@inner
def follow(t: Tables, start: int, stop: int, shown: Mask, rounds: int) -> tuple[int, int, Mask, Mask]:
    """`WINS` and the length, or `SURVIVES` and what that needs and avoids, for the set `held[start:stop]`."""
    control, nothing = t.control[0], empty(shown)
    if start == stop:
        return WINS, ZERO, nothing, nothing
    outcome, needs, avoids = _known_failure(t, start, stop, shown, rounds)
    if outcome != WINS:
        return outcome, ZERO, needs, avoids
    suspended = SUSPENDED, ZERO, nothing, nothing
    if control.work < 0:
        control.why = PAUSE
        return suspended
    _score(t, start, stop, rounds)
    untried = read(control.allowed)
    relevant = nothing if control.sticky else untried
    while untried & relevant or not relevant:
        example = most_promising(t, untried & relevant if relevant else untried, rounds)
        x = only(shown, example)
        end = _advance(t, start, stop, shown, x)
        if end == ABSENT:
            return suspended
        outcome, length, its_needs, its_avoids = follow(t, stop, end, shown | x, rounds - 1)
        if outcome == SUSPENDED:
            return suspended
        if outcome == WINS:
            t.path[rounds] = example
            return WINS, length + 1, nothing, nothing
        # Unless it needs `x`, the failure holds after any example that it does not avoid. So it answers each of those
        # after which the needed members all stay where they are. Those members' parents are what this set needs.
        needs_x = bool(its_needs & ~shown)
        alike = nothing if needs_x else ~its_avoids
        for i in range(stop, end):
            held = t.held[i]
            if held.needed:
                parent, errors = t.held[held.parent], read(t.hypotheses[held.hypothesis].errors)
                parent.needed = True
                its_needs |= read(held.base)
                its_avoids |= errors
                relevant |= errors | read(t.hypotheses[parent.hypothesis].errors)
                stays = held.hypothesis == parent.hypothesis
                alike &= _stays_after(t, integer(held.hypothesis), nothing) if stays else nothing
        untried &= ~(x | alike)
        needs |= its_needs & shown
        avoids |= its_avoids
    if not _remember(t, start, stop, rounds, needs, avoids):
        return suspended
    return SURVIVES, ZERO, needs, avoids


@inner
def _known_failure(t: Tables, start: int, stop: int, shown: Mask, rounds: int) -> tuple[int, Mask, Mask]:
    """`SURVIVES`, with the needed members marked, if a fact or a bound rules the set out; `WINS` if none does.

    A sequence is an adaptive teacher that does not look, so it fails if one member survives the adaptive game.
    """
    nothing = empty(shown)
    if rounds == 0:
        t.held[start].needed = True
        return SURVIVES, nothing, nothing
    for i in range(start, stop):
        own = t.hypotheses[t.held[i].hypothesis]
        t.control[0].owed += 1 + own.size[STUCK] // 4
        for j in range(own.start[STUCK] + own.size[STUCK] - 1, own.start[STUCK] - 1, -1):
            fact = t.facts[j]
            if read(fact.needs) & ~shown | read(fact.avoids) & shown or fact.rounds < rounds:
                continue
            for k in range(fact.start, fact.start + fact.size):
                if _place(t, integer(t.members[k]), start, stop) == ABSENT:
                    break
            else:
                for k in range(fact.start, fact.start + fact.size):
                    t.held[t.hypotheses[t.members[k]].place].needed = True
                return SURVIVES, read(fact.needs), read(fact.avoids)
    for i in range(start, stop):
        h = integer(t.held[i].hypothesis)
        outcome, _, needs, avoids = play(t, h, shown, rounds, read(t.hypotheses[h].errors))
        if outcome != WINS:
            t.held[i].needed = True
            return outcome, needs, avoids
    return WINS, nothing, nothing


@inner
def _place(t: Tables, h: int, start: int, stop: int) -> int:
    """Where a hypothesis stands in the set that was built last."""
    place: int = t.hypotheses[h].place
    return place if start <= place < stop and t.held[place].hypothesis == h else ABSENT


@inner
def _stays_after(t: Tables, h: int, nothing: Mask) -> Mask:
    """The examples after which `h` is among its own favourites, whatever else was shown."""
    start, stop = block(t, h, nothing, read(t.control[0].allowed))
    for i in range(start, stop):
        if t.replies[i].hypothesis == h:
            return read(t.replies[i].after)
    return nothing


@inner
def _advance(t: Tables, start: int, stop: int, shown: Mask, x: Mask) -> int:
    """Build the set after `x` on top of this one, and return its end."""
    control, end = t.control[0], stop
    for i in range(start, stop):
        h = integer(t.held[i].hypothesis)
        root, last = block(t, h, empty(x), read(control.allowed))
        root, last, base, _ = favourites(t, h, shown, x, root, last)
        if root == ABSENT:
            return ABSENT
        if end + last - root > len(t.held):
            control.why = HELD
            return ABSENT
        for j in range(root, last):
            g = integer(t.replies[j].hypothesis)
            if is_accepted(t, g) or not read(t.replies[j].after) & x or read(t.hypotheses[g].errors) & shown:
                continue
            place = _place(t, g, stop, end)
            if place == ABSENT:
                place = t.hypotheses[g].place = end
                end += 1
            else:
                # Any parent is sound. One that stays put, and else one that is needed already, gives a wider fact.
                old_parent_stays = t.held[t.held[place].parent].hypothesis == g
                if g != h and (old_parent_stays or not t.held[i].needed):
                    continue
            new = t.held[place]
            new.hypothesis, new.parent, new.needed = g, i, False
            write(new.base, base)
    return end


@inner
def _score(t: Tables, start: int, stop: int, rounds: int) -> None:
    """The more members an example removes, the lower its score."""
    for x in range(t.scores.shape[1]):
        t.scores[rounds, x] = 0
    for i in range(start, stop):
        errors = read(t.hypotheses[t.held[i].hypothesis].errors)
        while errors:
            x = first(errors)
            t.scores[rounds, x] -= 100
            errors &= ~only(errors, x)


@inner
def _remember(t: Tables, start: int, stop: int, rounds: int, needs: Mask, avoids: Mask) -> bool:
    """Store a failure under its newest member, which the fewest sets hold."""
    control = t.control[0]
    begin = end = control.used[MEMBERS]
    owner = ZERO
    for i in range(start, stop):
        if t.held[i].needed:
            if end == len(t.members):
                control.why = MEMBERS
                return False
            t.members[end] = t.held[i].hypothesis
            owner = max(owner, t.members[end])
            end += 1
    place = learn(t, owner, STUCK, rounds, needs, avoids)
    if place == ABSENT:
        return False
    t.facts[place].start, t.facts[place].size = begin, end - begin
    control.used[MEMBERS] = end
    spend(control, 10 * (stop - start))
    return True
