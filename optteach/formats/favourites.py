"""A preference that sees the version space, as a table of its favourites that a file can hold."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from optteach.model.bits import members
from optteach.model.budget import paced
from optteach.model.errors import InputError
from optteach.model.game import Game, Learner
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name

MAX_NAMES = 1_000_000
"""The most names in the table: for each version space, every hypothesis and its favourites."""

_SHAPE = '"favourites" has a "target" and "spaces", each with its "version_space" and the favourites "from" each name'


def tabulate(instance: Instance, spell: Callable[[Name], str]) -> dict[str, Any]:
    """The favourites from every hypothesis, in every version space of the target."""
    if instance.target is None:
        raise InputError("a preference that sees the version space is saved for one target, so the instance needs one")
    game, hypotheses = instance.game, instance.cls.listed().hypotheses
    histories = [game.closure(0)]
    seen, spaces, names = set(histories), [], 0
    for shown in paced(histories):
        further = {game.closure(shown | 1 << example) for example in members(game.everything & ~shown)} - seen
        seen |= further
        histories += sorted(further)
        moves = {}
        for h in paced(hypotheses):
            moves[spell(h)] = favourites = list(map(spell, game.favourites(h, shown)))
            names += 1 + len(favourites)
            if max(names, 2 * len(histories) * len(hypotheses)) > MAX_NAMES:
                raise InputError(
                    "a preference that sees the version space is saved as a table of its favourites, and this one is "
                    f"past the limit of {MAX_NAMES:,} names"
                )
        spaces.append({"version_space": [spell(hypotheses[i]) for i in game.consistent(shown).tolist()], "from": moves})
    return {"target": spell(game.target), "spaces": spaces}


class Tabulated(Learner):
    """The learner in such a table. `find` gives the hypothesis that a name in the file stands for."""

    name = "version-space"
    reads_shown = False

    def __init__(self, cls: HypothesisClass, data: Any, find: Callable[[Any], Name]) -> None:
        if not _has_keys(data, "target", "spaces") or not isinstance(data["spaces"], list):
            raise InputError(_SHAPE)
        self.target = find(data["target"])
        self._moves: dict[frozenset[Name], dict[Name, list[Name]]] = {}
        for entry in paced(data["spaces"]):
            if not _has_keys(entry, "version_space", "from") or not isinstance(entry["from"], Mapping):
                raise InputError(_SHAPE)
            if not all(isinstance(names, list) for names in (entry["version_space"], *entry["from"].values())):
                raise InputError(_SHAPE)
            space = frozenset(map(find, entry["version_space"]))
            moves = {find(h): list(dict.fromkeys(map(find, liked))) for h, liked in entry["from"].items()}
            place = f'"favourites" in the version space {entry["version_space"]!r:.80}'
            if space in self._moves or len(moves) < len(entry["from"]):
                raise InputError(f"{place} are given twice")
            for h in cls.hypotheses:
                if not moves.get(h) or not space.issuperset(moves[h]):
                    raise InputError(f"{place} must be one or more of its members, from {h!r} too")
            self._moves[space] = moves

    def favourites(self, game: Game, current: Name, shown: int) -> Sequence[Name]:
        if game.target != self.target:
            raise InputError(
                f"the file has the learner's favourites for the target {self.target!r}, not {game.target!r}"
            )
        hypotheses = game.cls.listed().hypotheses
        space = [hypotheses[i] for i in game.consistent(shown).tolist()]
        if (moves := self._moves.get(frozenset(space))) is None:
            raise InputError(f"the file lacks the learner's favourites in the version space {space!r:.80}")
        return moves[current]


def _has_keys(data: Any, *keys: str) -> bool:
    return isinstance(data, Mapping) and data.keys() == set(keys)
