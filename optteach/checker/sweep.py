"""The adaptive game by its definition, for all sets of examples at once. Bit `S` of a number speaks of the set `S`."""

from itertools import groupby

from optteach.checker.problems import Listed
from optteach.checker.reading import members, need, union

MAX_SWEPT_STATES = 1 << 29


def survives(table: Listed, target: str, start: str, rounds: int) -> bool:
    """Whether the learner can stay untaught for so many rounds, whatever an adaptive teacher shows."""
    examples, accepted = list(members(table.allowed(target))), table.accepted(target)
    need(len(table.names) << len(examples) <= MAX_SWEPT_STATES, "the game has too many states to go through")
    every, having = 1, list[int]()  # all sets, and for each example the sets that have it
    for k in range(len(examples)):
        having = [sets | sets << (1 << k) for sets in having] + [every << (1 << k)]
        every |= every << (1 << k)
    fits = {
        h: every ^ union(sets for x, sets in zip(examples, having, strict=True) if table.errors(target, h) >> x & 1)
        for h in table.names
    }
    untaught = {h: fits[h] for h in table.names if h not in accepted}  # where `h` survives the rounds so far
    for _ in range(rounds):
        before = dict(untaught)
        for h in untaught:
            table.tick()
            sigma, escapes, undecided = table.sigma(h), 0, every
            for _, group in groupby(sigma, sigma.get):  # the first tier that has a member left holds the favourites
                tier = list(group)
                escapes |= undecided & union(before[g] for g in tier if g in before)
                undecided ^= undecided & union(fits[g] for g in tier)
                if not undecided:
                    break
            for k, sets in enumerate(having):  # each example, new or repeated, must lead to a set with an escape
                untaught[h] &= escapes & sets | (escapes & sets) >> (1 << k)
        if untaught == before:
            break
    return bool(untaught[start] & 1)
