"""Landmarks: sets of examples without which the learner can avoid the target for ever.

Suppose that no example of `L` is ever shown. Let `g` be a favourite from `h` when only `x` has been shown, with
`err(g) ⊆ err(h) ∪ L`. Whatever else was shown, `h` agrees with it, so `g` does, and `g` is still a favourite. If such
moves lead from the start to a set of hypotheses (the refuge) that no `x` outside `L` can make the learner leave, then
every sequence that teaches has an example of `L`. A smallest set that meets all landmarks is therefore a lower bound.

The learner must be stable. An example that is not allowed is never shown either, so here it counts as part of `L`. A
refuge holds no accepted hypothesis.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from optteach.cover.problem import Cover, Solution
from optteach.cover.solve import solve
from optteach.game.moves import moves_of
from optteach.game.recursion import Recursive, unrolled
from optteach.game.search import Search
from optteach.jit.masks import from_array
from optteach.model.bits import mask_of, members
from optteach.model.names import Name

PATIENCE = 20_000
"""How many hypotheses are visited for landmarks of several examples, which seldom close a bound alone."""


class Landmark(NamedTuple):
    examples: int
    start: Name
    refuge: tuple[Name, ...]


def landmarks(search: Search, starts: Sequence[Name], several: bool = True) -> list[Landmark]:
    """Landmarks of single examples, and then, if asked, of `several` that the best hitting set so far misses."""
    finder, found = _Finder(search), []
    game, forced = search.game, 0
    for start in starts:
        for x in members(game.errors(start) & game.allowed & ~forced):
            if landmark := finder.landmark(start, 1 << x):
                found.append(landmark)
                forced |= 1 << x
    patience = finder.visits + PATIENCE * several
    for start in starts:
        while finder.visits < patience:
            if (chosen := hitting_set(search, found).columns) is None:  # an empty landmark: no teacher can finish
                return found
            if not (landmark := finder.landmark(start, game.allowed & ~mask_of(chosen))):
                break
            for x in members(landmark.examples):
                if finder.visits < patience:
                    landmark = finder.landmark(start, landmark.examples & ~(1 << x)) or landmark
            found.append(landmark)
    return found


def hitting_set(search: Search, found: Sequence[Landmark]) -> Solution:
    """The fewest examples that meet every landmark."""
    masks = sorted({landmark.examples for landmark in found})
    if all(mask.bit_count() == 1 for mask in masks):  # each is forced, so no cover engine need be compiled
        return Solution(len(masks), len(masks), tuple(mask.bit_length() - 1 for mask in masks))
    return solve(Cover.from_masks(masks, search.examples), search.budget)


class _Finder:
    def __init__(self, search: Search) -> None:
        self.game, self.budget, self.moves = search.game, search.budget, moves_of(search.game)
        self.replies = cache(self._replies)
        self.accepted = set(map(self.moves.key, self.game.accepted))
        self.visits = 0

    def landmark(self, start: Name, examples: int) -> Landmark | None:
        """These examples as a landmark, if a refuge is found."""
        key = self.moves.key(start)
        onward: dict[int, list[int] | None] = {}
        unshown = examples | self.game.everything & ~self.game.allowed
        if start in self.game.accepted or not unrolled(self._hides(key, self.game.errors(start), unshown, onward)):
            return None
        refuge, seen = [key], {key}
        for h in refuge:
            refuge += [g for g in onward[h] or () if g not in seen]
            seen.update(onward[h] or ())
        return Landmark(examples, start, tuple(map(self.moves.name, refuge)))

    def _hides(self, h: int, errors: int, unshown: int, onward: dict[int, list[int] | None]) -> Recursive[bool]:
        """Whether `h` is in a refuge. Only staying, and moves that lose an error, are tried, so that this ends."""
        self.budget.check()
        self.visits += 1
        allowed, own = self.game.everything & ~unshown, errors & ~unshown
        safe = []
        for g, theirs, after in self.replies(h):
            # A reply must fit whatever was shown, and keep an error that is never shown, or it could not last.
            if g == h or (not theirs & allowed & ~own and theirs & unshown and own & ~theirs):
                safe.append((g, theirs, after))
        answerable = 0
        for _, _, after in safe:
            answerable |= after
        unanswered, used = allowed, []
        for g, theirs, after in safe if not allowed & ~answerable else ():
            if after & unanswered and (
                g == h or (onward[g] is not None if g in onward else (yield self._hides(g, theirs, unshown, onward)))
            ):
                unanswered &= ~after
                used.append(g)
        onward[h] = None if unanswered else used
        return not unanswered

    def _replies(self, h: int) -> list[tuple[int, int, int]]:
        """Each unaccepted favourite from an empty history, its errors, and after which examples; `h` first."""
        found = self.moves.ask(h, 0, self.game.allowed) if self.game.allowed else 0
        masks = from_array(self.moves.masks[2 : 2 + 2 * found])
        replies = zip(self.moves.keys[:found].tolist(), masks[::2], masks[1::2], strict=True)
        unaccepted = (reply for reply in replies if reply[0] not in self.accepted)
        return sorted(unaccepted, key=lambda reply: (reply[0] != h, reply[1].bit_count()))
