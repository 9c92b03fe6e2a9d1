"""The families that come with claims, by name."""

from collections.abc import Mapping

from optteach.rules.family import Rules
from optteach.theorems.two_rec import TwoRec

PROVABLE: Mapping[str, type[Rules]] = {"two-rec": TwoRec}
