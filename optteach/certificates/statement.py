"""How a certificate states its problem and its claims, and spells the names in them."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias

import numpy as np

from optteach.checker.statements import FAMILIES
from optteach.checker.supplied import assumption, spelt
from optteach.formats.instance_json import to_dict
from optteach.model.bits import members
from optteach.model.budget import Stopped
from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.labels import UNKNOWN
from optteach.model.learners import CLASSICAL, NAMED
from optteach.model.names import Name
from optteach.model.result import Result, exact

Data: TypeAlias = dict[str, Any]
Bound: TypeAlias = Literal["upper", "lower"] | None

WHOLE_MATRIX = 64
"""Up to this many hypotheses a local preference is written in full, so that the instance can be loaded as it stands."""


def family_name(instance: Instance) -> str | None:
    """The family, if the checker has its own statement of this class and this learner."""
    cls, learner = instance.cls, instance.preference
    name = cls.family or (instance.name if instance.name == f"{learner.name}:{cls.size}" else "") or ""
    kind, is_table = name.partition(":")[0], isinstance(cls, HypothesisClass)
    known = learner.built_in and (learner.name == kind or (learner is CLASSICAL and not is_table))
    return name if kind in FAMILIES and known and getattr(cls, "is_plain", True) else None


class Statement:
    """A class, a learner and costs: as a family's name, as a table, or else as code that the reader must supply."""

    def __init__(self, instance: Instance, bound: Bound = None) -> None:
        self.instance, self.family, self.bound = instance, family_name(instance), bound
        self.table: HypothesisClass | None = None
        cls, learner = instance.cls, instance.preference
        listable = isinstance(cls, HypothesisClass) or cls.family or learner is not CLASSICAL
        if not self.family and listable and learner.ranked:
            self.table = cls.listed()
        self.is_code = not self.family and not self.table
        names = self.table.names if self.table else ()
        self._spelling = dict(zip(names, spelt(names), strict=True))
        groups = dict.fromkeys(self.table.groups or ()) if self.table else {}
        self._groups = dict(zip(groups, spelt(groups), strict=True))
        self._named: dict[str, Name] = {}
        self.examples = spelt(cls.examples)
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

    def group(self, group: Name) -> str:
        """Without groups, each hypothesis is its own."""
        return self._groups[group] if self._groups else self.name(self.instance.cls.resolve(group))

    def spelt(self, examples: Iterable[Name]) -> list[str]:
        return [self.examples[self.instance.cls.column(x)] for x in examples]

    def listing(self, mask: int) -> list[str]:
        return [self.examples[j] for j in members(mask)]

    def claim(self, question: Data, result: Result, upper: Callable[[], Any], lower: Callable[[], Any]) -> Data:
        """A claim with the proofs that are wanted. Infeasibility has only a lower one, and a proof None is left out."""
        bound = None if result.lower is None else self.bound
        if bound == "upper" and result.upper is None:
            raise Stopped(f"no upper bound is known ({result.stopped})")
        value = result.upper if bound == "upper" else result.lower
        proofs = {
            "upper": upper() if bound != "lower" and value is not None else None,
            "lower": lower() if bound != "upper" else None,
        }
        said = question | ({"bound": bound} if bound else {}) | {"value": exact(value)}
        return said | {side: proof for side, proof in proofs.items() if proof is not None}

    def data(self, claims: list[Data]) -> str | Data:
        """The problem as JSON. A table also has the target and the starts, if the claims agree on them."""
        instance, learner, allowed = self.instance, self.instance.preference, self.instance.allowed
        more: Data = {"costs": list(map(exact, instance.costs))} if instance.costs else {}
        if allowed is not None:
            more["allowed"] = allowed if isinstance(allowed, str) else self.spelt(allowed)
        if instance.given_accept:
            more["accept"] = self.names(instance.given_accept)
        if self.is_code:
            met = list(map(self.listing, self.rivals_after))
            return {"examples": self.examples, "rivals_after": met, "assumes": assumption(learner)} | more
        if self.table:
            data = self._table(self.table)
            for own_key, key in (("start", "starts"), ("hide_start", "hide_start"), ("target", "target")):
                if claims[0].get(key) and all(c.get(key) == claims[0][key] and c["about"] != "panel" for c in claims):
                    data[own_key] = claims[0][key]
        else:
            data = {"format": "optteach-instance/1", "family": self.family}
            data |= {} if learner is CLASSICAL else {"preference": learner.name}
        return data | more | ({"format": "optteach-instance/2"} if more.keys() - {"costs"} else {})

    def _table(self, table: HypothesisClass) -> Data:
        learner = self.instance.preference
        data = to_dict(Instance(HypothesisClass(table.labels, table.names, table.examples) if table.family else table))
        rows = [data["hypotheses"][name] for name in self.names(table.hypotheses)]
        if isinstance(self.instance.allowed, str):  # the checker knows no word for yes but 1
            rows = table.signs.tolist()
            for i, j in np.argwhere(table.signs == UNKNOWN).tolist():
                rows[i][j] = None if table.codes[i, j] == UNKNOWN else [0, 1]
        data["hypotheses"] = dict(zip(self.names(table.hypotheses), rows, strict=True))
        if table.groups is not None:
            data["groups"] = list(map(self.group, table.groups))
        if NAMED.get(learner.name) is learner:
            return data if learner is CLASSICAL else data | {"preference": learner.name}
        if learner.is_global:
            return data | {"preference": learner.ranks(table, 0).tolist()}
        needed = (table.size <= WHOLE_MATRIX or h in self.held for h in table.hypotheses)
        return data | {
            "preference": [learner.ranks(table, i).tolist() if need else None for i, need in enumerate(needed)]
        }
