"""How a certificate states its problem, and spells the names in it."""

from collections.abc import Iterable
from typing import Any

from optteach.families.textbook import NearestThreshold
from optteach.families.two_rec import TwoRec, TwoRecLearner
from optteach.formats.instance_json import to_dict
from optteach.model.bits import members
from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.learners import CLASSICAL, NAMED, Global, RankedLearner
from optteach.model.names import Name, tell_apart
from optteach.model.result import exact, texts

WHOLE_MATRIX = 64
"""Up to this many hypotheses a local preference is written in full, so that the instance can be loaded as it stands."""


def family_name(instance: Instance) -> str | None:
    """The family, if the checker has its own statement of this class and this learner."""
    cls, learner = instance.cls, type(instance.preference)
    if type(cls) is TwoRec and (learner is TwoRecLearner or instance.preference is CLASSICAL):
        return f"two-rec:{cls.rows}" if cls.rows == cls.cols else cls.family
    if learner is NearestThreshold and instance.name == f"threshold:{cls.size}":
        return instance.name
    return None


class Statement:
    """A class, a learner and costs: as a family's name, as a table, or else as code that the reader must supply."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.family = instance, family_name(instance)
        self.table: HypothesisClass | None = None
        listable = isinstance(instance.cls, HypothesisClass | TwoRec) or instance.preference is not CLASSICAL
        if not self.family and listable and isinstance(instance.preference, RankedLearner):
            self.table = instance.cls.listed()
        self.is_code = not self.family and not self.table
        names = self.table.names if self.table else ()
        self._spelling = dict(zip(names, map(str, tell_apart(texts(names))), strict=True))
        self._named: dict[str, Name] = {}
        self.examples = texts(tell_apart(texts(instance.cls.examples)))
        self.held: set[Name] = set()
        """The hypotheses whose row of the preference a proof uses."""
        self.rivals_after: list[int] = []
        """The sets after which the class was asked for rivals. The checker meets a user's hypotheses the same way."""

    def name(self, hypothesis: Name) -> str:
        if self.table:
            return self._spelling[hypothesis]
        if self._named.setdefault(str(hypothesis), hypothesis) != hypothesis:
            raise InputError(f"a certificate names hypotheses as they print, and two print as {str(hypothesis)!r}")
        return str(hypothesis)

    def names(self, hypotheses: Iterable[Name]) -> list[str]:
        return list(map(self.name, hypotheses))

    def spelt(self, examples: Iterable[Name]) -> list[str]:
        return [self.examples[self.instance.cls.column(x)] for x in examples]

    def listing(self, mask: int) -> list[str]:
        return [self.examples[j] for j in members(mask)]

    def data(self, claims: list[dict[str, Any]]) -> str | dict[str, Any]:
        """The problem as JSON. A table also has the target and the starts, if the claims agree on them."""
        instance = self.instance
        costs: dict[str, Any] = {"costs": list(map(exact, instance.costs))} if instance.costs else {}
        if self.family:
            if instance.preference is CLASSICAL:
                return {"format": "optteach-instance/1", "family": self.family} | costs
            own = {"format": "optteach-instance/1", "family": self.family, "preference": instance.preference.name}
            return own | costs if costs else self.family
        if not self.table:
            return {"examples": self.examples, "rivals_after": list(map(self.listing, self.rivals_after))} | costs
        data = to_dict(Instance(self.table)) | costs
        data["hypotheses"] = {name: data["hypotheses"][name] for name in self.names(self.table.hypotheses)}
        if instance.preference is not CLASSICAL:
            data["preference"] = self._preference(self.table)
        for own_key, key in (("start", "starts"), ("hide_start", "hide_start"), ("target", "target")):
            if claims[0].get(key) and all(claim.get(key) == claims[0][key] for claim in claims):
                data[own_key] = claims[0][key]
        return data

    def _preference(self, table: HypothesisClass) -> Any:
        learner = self.instance.preference
        assert isinstance(learner, RankedLearner)
        if NAMED.get(learner.name) is learner:
            return learner.name
        if isinstance(learner, Global):
            return learner.order.tolist()
        return [
            learner.ranks(table, i).tolist() if table.size <= WHOLE_MATRIX or h in self.held else None
            for i, h in enumerate(table.hypotheses)
        ]
