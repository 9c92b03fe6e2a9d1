"""The adaptive game, compiled: can the teacher win within so many rounds, whatever the adversary does?

Every answer comes with the reason for it: the shown examples that it `needs`, because they rule out hypotheses that the
learner would like better, and those that it `avoids`, because they would rule out a hypothesis that it relies on. The
one argument behind both is that a favourite stays a favourite in any smaller version space that still holds it. So the
answer carries over to every history that has the first set and misses the second.

One reply of the adversary therefore answers at once every example that its fact does not avoid, and most of the tree is
never opened. A safe move is the simplest case: its fact needs nothing, and avoids only the current errors.
"""

import math

import numpy as np
from numpy.typing import NDArray

from optteach.game.lookup import NONE, TARGET, block, favourites, learn, number, recall, reindex
from optteach.game.tables import PAUSE, SURVIVES, SUSPENDED, WINS, Tables
from optteach.jit import ZERO, inner, integer, kernel
from optteach.jit.masks import Mask, Masks, count, empty, first, get, only, read

FOREVER = 1 << 30


@kernel
def adaptive(t: Tables, keys: NDArray[np.int64], masks: Masks, rounds: int) -> tuple[int, int]:
    """`play` from `keys[0]`, with the errors `masks[1]`, after `masks[0]`. The example goes to `path[rounds]`."""
    reindex(t)
    h, shown = number(t, keys[0], get(masks, 1)), get(masks, 0)
    if h == NONE:
        return SUSPENDED, 0
    outcome, bound, _, _ = play(t, h, shown, rounds)
    if outcome == WINS and bound:
        t.path[rounds] = t.facts[recall(t, h, WINS, shown, bound)].example
    return outcome, bound


@inner
def play(t: Tables, h: int, shown: Mask, rounds: int) -> tuple[int, int, Mask, Mask]:
    """Who wins, in how many rounds (at most those given, or at least), and what that needs and avoids.

    Every example is tried, also those that `h` agrees with or that were shown before.
    """
    state, nothing = t.state[0], empty(shown)
    if h == TARGET:
        return WINS, ZERO, nothing, nothing
    if rounds == 0:
        return SURVIVES, ZERO, nothing, nothing
    for kind in (SURVIVES, WINS):
        i = recall(t, h, kind, shown, rounds)
        if i != NONE:
            return kind, integer(t.facts[i].rounds), read(t.facts[i].needs), read(t.facts[i].avoids)
    suspended = SUSPENDED, ZERO, nothing, nothing
    if state.work < 0:
        state.why = PAUSE
        return suspended
    own = read(t.hypotheses[h].errors)
    root, end = block(t, h, nothing, read(state.everything))
    if root == NONE:
        return suspended
    unanswered, survives, needs, avoids = _known_answers(t, root, end, shown, rounds)
    _score(t, root, end, shown, unanswered, rounds)
    while unanswered:
        example = most_promising(t, unanswered & own if unanswered & own else unanswered, rounds)
        x = only(shown, example)
        start, stop, base, win_needs = favourites(t, h, shown, x, root, end)
        if start == NONE:
            return suspended
        # A win needs some listed reply to stay consistent, or the learner could move to one that was not searched.
        slowest, win_avoids, anchor = ZERO, nothing, ~nothing
        for i in range(start, stop):
            g, after = integer(t.replies[i].hypothesis), read(t.replies[i].after)
            errors = read(t.hypotheses[g].errors)
            if not after & x or errors & shown:
                continue
            outcome, bound, its_needs, its_avoids = play(t, g, shown | x, rounds - 1)
            if outcome == SUSPENDED:
                return suspended
            if outcome == SURVIVES:
                unanswered &= ~(x if its_needs & ~shown else after & ~its_avoids)
                needs |= (its_needs | base) & shown
                avoids |= its_avoids | errors
                survives = min(survives, bound)
                break
            slowest = max(slowest, bound)
            win_needs |= its_needs
            win_avoids |= its_avoids & ~errors
            if anchor == ~nothing or count(errors & ~own & ~win_avoids) < count(anchor & ~own & ~win_avoids):
                anchor = errors
        else:
            win_needs, win_avoids = win_needs & ~x, (win_avoids | anchor) & ~own
            i = learn(t, h, WINS, slowest + 1, win_needs, win_avoids)
            if i == NONE:
                return suspended
            t.facts[i].example = example
            t.successes[example] += rounds * rounds
            return WINS, slowest + 1, win_needs, win_avoids
    if learn(t, h, SURVIVES, survives + 1, needs, avoids & ~own) == NONE:
        return suspended
    return SURVIVES, survives + 1, needs, avoids & ~own


@inner
def _known_answers(t: Tables, start: int, stop: int, shown: Mask, rounds: int) -> tuple[Mask, int, Mask, Mask]:
    """The examples that no stored fact answers; and how long the rest are survived, and what that needs and avoids."""
    unanswered, survives, needs, avoids = read(t.state[0].everything), FOREVER, empty(shown), empty(shown)
    for i in range(start, stop):
        g, examples = t.replies[i].hypothesis, read(t.replies[i].after) & unanswered
        if not examples or g == TARGET:
            continue
        reply = t.hypotheses[g]
        errors = read(reply.errors)
        if errors & shown or reply.survives < rounds - 1:
            continue
        if rounds == 1:
            unanswered, survives, avoids = unanswered & ~examples, 0, avoids | errors
            continue
        for j in range(reply.start[SURVIVES], reply.start[SURVIVES] + reply.size[SURVIVES]):
            fact = t.facts[j]
            if read(fact.avoids) & shown or fact.rounds < rounds - 1:
                continue
            answered, lacking = examples & ~read(fact.avoids), read(fact.needs) & ~shown
            if lacking:  # only the example that completes the fact's needs is answered
                answered = answered & lacking if count(lacking) == 1 else empty(shown)
            if answered:
                examples &= ~answered
                unanswered &= ~answered
                needs |= read(fact.needs) & shown
                avoids |= read(fact.avoids) | errors
                survives = min(survives, fact.rounds)
                if not examples:
                    break
    return unanswered, survives, needs, avoids


@inner
def _score(t: Tables, start: int, stop: int, shown: Mask, examples: Mask, rounds: int) -> None:
    """Score each example by the most errors that a reply to it can have."""
    if not examples:
        return
    for x in range(t.scores.shape[1]):
        t.scores[rounds, x] = 0
    for i in range(start, stop):
        errors, rest = read(t.hypotheses[t.replies[i].hypothesis].errors), read(t.replies[i].after) & examples
        size = count(errors)
        while rest and not errors & shown:
            x = first(rest)
            t.scores[rounds, x] = max(t.scores[rounds, x], size)
            rest &= ~only(rest, x)


@inner
def most_promising(t: Tables, examples: Mask, rounds: int) -> int:
    """The example with the lowest score, less a bonus for having won elsewhere."""
    best, lowest = 0, math.inf
    while examples:
        x = first(examples)
        examples &= ~only(examples, x)
        score = t.scores[rounds, x] - 2 * math.log2(1.0 + t.successes[x])
        if score < lowest:
            best, lowest = x, score
    return best
