"""The adaptive game of a stable learner, compiled: can the teacher be sure to win within so many rounds?

**Facts.** Every answer comes with its reason: the shown examples that it `needs`, because they rule out hypotheses that
the learner would like better, and those that it `avoids`, because they would rule out a hypothesis that it relies on.
The one argument behind both is that a favourite stays a favourite in any smaller version space that still holds it. So
the answer carries over to every history that has the first set and misses the second. One reply of the adversary then
answers at once every example that its fact does not avoid, and most of the tree is never opened.

**An example.** The target is 000. The learner holds 100, and likes 100, 010, 001 and 000 in that order. Example 1 has
been shown, so 010 is gone. Can the teacher win in one round? After example 0 the learner moves to 001, and after any
other it stays. So the fact is "from 100 the learner survives 1 round". Its move to 001 *needs* example 1, without which
it would go to 010. It *avoids* example 2, which would rule out 001. In a wider class with the same preference, the fact
holds whichever of the other examples have been shown.

**Postponement.** A sticky learner stays at `h` until an example `x` contradicts `h`. The examples `Y` before that can
come in any order. Let `g` be the adversary's reply to `x` alone. If `Y` spares `g`, the adversary can still choose it,
and the teacher has gained nothing: it could have shown `Y` after `x`, while the learner stays at `g`. So some example
of `Y`, a *blocker*, must contradict `g`, and may as well come first. So the search tries each such `x`, an *ending* of
the stay at `h`, and then each blocker of their replies. After a blocker it tries only the endings whose replies that
rules out. The fact that it then proves *avoids* the other errors of `h`: it denies only wins by the endings tried.
"""

import math

import numpy as np
from numpy.typing import NDArray

from optteach.game.kernels import NEVER, PAUSE, SURVIVES, SUSPENDED, WINS
from optteach.game.lookup import ABSENT, block, favourites, is_accepted, learn, number, recall, reindex
from optteach.game.tables import Tables
from optteach.jit import ZERO, inner, integer, kernel
from optteach.jit.masks import Mask, Masks, count, empty, first, get, only, read


@kernel
def adaptive(t: Tables, keys: NDArray[np.int64], masks: Masks, rounds: int) -> tuple[int, int]:
    """`play` from `keys[0]`, with the errors `masks[1]`, after `masks[0]`. The example goes to `path[rounds]`."""
    reindex(t)
    h, shown = number(t, keys[0], get(masks, 1)), get(masks, 0)
    if h == ABSENT:
        return SUSPENDED, 0
    outcome, bound, _, _ = play(t, h, shown, rounds, get(masks, 1))
    if outcome == WINS and bound:
        t.path[rounds] = t.facts[recall(t, h, WINS, shown, bound, empty(shown))].example
    return outcome, bound


@inner
def play(t: Tables, h: int, shown: Mask, rounds: int, endings: Mask) -> tuple[int, int, Mask, Mask]:
    """Who wins, in how many rounds (at most those given, or at least), and what that needs and avoids.

    `endings` are all the errors of `h`, except after a blocker. Unless the learner is sticky, every allowed example is
    tried, also those that `h` agrees with or that were shown.
    """
    control, nothing = t.control[0], empty(shown)
    if is_accepted(t, h):
        return WINS, ZERO, nothing, nothing
    if rounds == 0:
        return SURVIVES, ZERO, nothing, nothing
    for kind in (SURVIVES, WINS):
        i = recall(t, h, kind, shown, rounds, endings)
        if i != ABSENT:
            return kind, integer(t.facts[i].rounds), read(t.facts[i].needs), read(t.facts[i].avoids)
    suspended = SUSPENDED, ZERO, nothing, nothing
    if control.work < 0:
        control.why = PAUSE
        return suspended
    own, allowed = read(t.hypotheses[h].errors), read(control.allowed)
    root, end = block(t, h, nothing, allowed)
    if root == ABSENT:
        return suspended
    tried = allowed & endings if control.sticky else allowed
    unanswered, survives, needs, avoids = _known_answers(t, root, end, shown, tried, rounds)
    _score(t, root, end, shown, unanswered, rounds)
    while unanswered:
        example = most_promising(t, unanswered & own if unanswered & own else unanswered, rounds)
        x = only(shown, example)
        start, stop, base, win_needs = favourites(t, h, shown, x, root, end)
        if start == ABSENT:
            return suspended
        # A win needs one listed reply, the anchor, to stay consistent. Else the learner could make one not searched.
        slowest, win_avoids, anchor, anchored = ZERO, nothing, nothing, False
        for i in range(start, stop):
            g, favourite_after = integer(t.replies[i].hypothesis), read(t.replies[i].after)
            errors = read(t.hypotheses[g].errors)
            if not favourite_after & x or errors & shown:
                continue
            outcome, bound, its_needs, its_avoids = play(t, g, shown | x, rounds - 1, errors)
            if outcome == SUSPENDED:
                return suspended
            if outcome == SURVIVES:
                # If the fact of `g` needs `x`, it answers only `x`. Otherwise it holds after any example that it does
                # not avoid, and so answers each of those after which `g` is a favourite.
                needs_x = bool(its_needs & ~shown)
                answered = x if needs_x else unanswered & favourite_after & ~its_avoids
                _note_reply(t, g, answered, rounds)
                unanswered &= ~answered
                needs |= (its_needs | base) & shown  # `base` is what makes `g` a favourite
                avoids |= its_avoids | errors  # and it must still fit
                survives = min(survives, bound)
                break
            slowest = max(slowest, bound)
            win_needs |= its_needs
            win_avoids |= its_avoids & ~errors  # a history that rules out `g` has no need of its win
            spare = ~own & ~win_avoids
            if not anchored or count(errors & spare) < count(anchor & spare):
                anchor, anchored = errors, True
        else:
            # `x` is shown here, and no history in which the learner holds `h` has any of its errors.
            return _win(t, h, example, rounds, slowest + 1, win_needs & ~x, (win_avoids | anchor) & ~own)
    blockers = _reply_errors(t, tried, rounds) & allowed & ~own if control.sticky else nothing
    _score_blockers(t, tried, blockers, rounds)
    while blockers:
        example = most_promising(t, blockers, rounds)
        y = only(shown, example)
        outcome, bound, its_needs, its_avoids = play(t, h, shown | y, rounds - 1, _blocked(t, tried, y, rounds))
        if outcome == SUSPENDED:
            return suspended
        if outcome == WINS:
            return _win(t, h, example, rounds, bound + 1, its_needs & ~y, its_avoids)
        # Unless the fact needs `y`, it answers each blocker that it does not avoid, and whose endings it covers.
        needs_y, uncovered = bool(its_needs & ~shown), tried & its_avoids
        blockers &= ~y if needs_y else ~y & (its_avoids | _reply_errors(t, uncovered, rounds))
        needs |= its_needs & shown
        avoids |= its_avoids
        survives = min(survives, bound)
    untried = own & ~endings
    if learn(t, h, SURVIVES, survives + 1, needs, avoids & ~own | untried) == ABSENT:
        return suspended
    return SURVIVES, survives + 1, needs, avoids & ~own | untried


@inner
def _win(
    t: Tables, h: int, example: int, given: int, rounds: int, needs: Mask, avoids: Mask
) -> tuple[int, int, Mask, Mask]:
    """Store a win, and return it as `play` does."""
    i = learn(t, h, WINS, rounds, needs, avoids)
    if i == ABSENT:
        return SUSPENDED, ZERO, needs, avoids
    t.facts[i].example = example
    t.successes[example] += given * given
    return WINS, rounds, needs, avoids


@inner
def _note_reply(t: Tables, g: int, examples: Mask, rounds: int) -> None:
    while examples and t.control[0].sticky:
        t.answers[rounds, first(examples)] = g
        examples &= ~only(examples, first(examples))


@inner
def _reply_errors(t: Tables, endings: Mask, rounds: int) -> Mask:
    """The errors of the replies that were noted for some endings."""
    errors = empty(endings)
    while endings:
        errors |= read(t.hypotheses[t.answers[rounds, first(endings)]].errors)
        endings &= ~only(endings, first(endings))
    return errors


@inner
def _blocked(t: Tables, endings: Mask, blocker: Mask, rounds: int) -> Mask:
    """Those endings whose noted reply a blocker rules out."""
    blocked = empty(endings)
    while endings:
        x = only(endings, first(endings))
        blocked |= x if _reply_errors(t, x, rounds) & blocker else empty(x)
        endings &= ~x
    return blocked


@inner
def _known_answers(
    t: Tables, start: int, stop: int, shown: Mask, unanswered: Mask, rounds: int
) -> tuple[Mask, int, Mask, Mask]:
    """The examples that no stored fact answers; and how long the rest are survived, and what that needs and avoids."""
    survives, needs, avoids = integer(NEVER), empty(shown), empty(shown)
    scanned = stop - start
    for i in range(start, stop):
        g, examples = integer(t.replies[i].hypothesis), read(t.replies[i].after) & unanswered
        if not examples or is_accepted(t, g):
            continue
        reply = t.hypotheses[g]
        errors = read(reply.errors)
        if errors & shown or reply.survives < rounds - 1:
            continue
        if rounds == 1:
            _note_reply(t, g, examples, rounds)
            unanswered, survives, avoids = unanswered & ~examples, ZERO, avoids | errors
            continue
        for j in range(reply.start[SURVIVES], reply.start[SURVIVES] + reply.size[SURVIVES]):
            fact, scanned = t.facts[j], scanned + 1
            answered, lacking = examples & ~read(fact.avoids), read(fact.needs) & ~shown
            # One test that nearly every fact fails, which keeps the scan quick. The next example can meet one need.
            clashes = read(fact.avoids) & (shown | errors) | lacking & ~answered
            if count(lacking) + 2 * count(clashes) > 1:
                continue
            answered = lacking if lacking else answered
            if answered and fact.rounds >= rounds - 1:
                _note_reply(t, g, answered, rounds)
                examples &= ~answered
                unanswered &= ~answered
                needs |= read(fact.needs) & shown
                avoids |= read(fact.avoids) | errors
                survives = min(survives, integer(fact.rounds))
                if not examples:
                    break
    t.control[0].owed += scanned // 4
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
def _score_blockers(t: Tables, endings: Mask, blockers: Mask, rounds: int) -> None:
    """The more replies a blocker rules out, the lower its score."""
    while blockers:
        y = only(blockers, first(blockers))
        t.scores[rounds, first(blockers)] = -count(_blocked(t, endings, y, rounds))
        blockers &= ~y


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
