"""Check a certificate, and say in words what it proves."""

import os
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from optteach.model.budget import Budget, TimeLimit
from optteach.proof.covers import check_recursive, check_teaching_sets
from optteach.proof.games import check_game
from optteach.proof.problems import Problem, read_problem
from optteach.proof.reading import Rejected, at, fraction, need, read

__all__ = ["FORMAT", "Rejected", "Verified", "verify"]

FORMAT = "optteach-certificate/1"
INSTANCE_KEYS = {"format", "description", "family", "examples", "hypotheses", "missing", "preference", "costs"}
INSTANCE_KEYS |= {"target", "start", "hide_start", "rivals_after"}
SETS = {
    "teaching-set": "the best teaching set of {target} has {size}",
    "td": "td: the hardest target's best teaching set has {size}",
    "td-min": "td-min: the easiest target's best teaching set has {size}",
    "td-mean": "td-mean: the best teaching sets have the mean {size}",
    "pbtd-given": "pbtd-given: the hardest target's best teaching set has {size}",
}
RECURSIVE = {
    "rtd": "the recursive teaching dimension (rtd) is {value}",
    "pbtd": "the preference-based teaching dimension under the best preference (pbtd) is {value}",
}
GAMES = {
    "adaptive": "the best adaptive teacher takes {rounds} in the worst case",
    "non-adaptive": "the best non-adaptive teacher takes {rounds} in the worst case",
    "expected": "the best adaptive teacher takes {rounds} on average",
    "gap": "the best non-adaptive teacher takes {rounds} more than the best adaptive one",
}


@dataclass(frozen=True)
class Verified:
    """What a certificate proves: a statement for each of its claims."""

    statements: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(self.statements)


def verify(
    certificate: str | os.PathLike[str] | dict[str, Any], instance: Any = None, *, time_limit: TimeLimit = None
) -> Verified:
    """Check a certificate, given as a path or as its data. Raises `Rejected` with the first step that fails.

    `instance` is needed only where the certificate cannot hold the problem, because the class or the learner is code.
    Past the time limit it raises `Stopped`, which says nothing about the certificate.
    """
    budget = time_limit if isinstance(time_limit, Budget) else Budget(time_limit)
    data = read(Path(certificate)) if isinstance(certificate, str | os.PathLike) else certificate
    with at("the certificate"):
        need(isinstance(data, dict) and data.get("format") == FORMAT, f"its format is not {FORMAT!r}")
        need(isinstance(data["claims"], list) and data["claims"], "it has no claims")
    statements, stated = [], None
    for number, claim in enumerate(data["claims"], 1):
        with at(f"claim {number}"):
            if (own := claim.get("instance", data["instance"])) != stated or number == 1:
                stated = own
                with at("the instance"):
                    # A bare name is the family with its own learner.
                    fields = {"family": own, "preference": own.split(":")[0]} if isinstance(own, str) else own
                    need(fields.keys() <= INSTANCE_KEYS, "it has a key that the checker does not know")
                    need(fields.get("format") in (None, "optteach-instance/1"), "its format is unknown")
                    need("family" not in fields or "hypotheses" not in fields, "it is a family and a table")
                    problem = read_problem(fields, instance, budget)
            _check_question(fields, claim)
            statements.append(f"In {problem.about}, {_check(problem, claim)}.")
    return Verified(tuple(statements))


def _check_question(fields: dict[str, Any], claim: Any) -> None:
    """Where the instance names a target or starts, a claim may not quietly be about others."""
    start = fields.get("start")
    given = {**fields, "starts": [start] if isinstance(start, str) else start}
    for key in ("target", "starts", "hide_start"):
        need(given.get(key) is None or claim.get(key, given[key]) == given[key], f"the instance has another {key!r}")


def _check(problem: Problem, claim: Any) -> str:
    about = claim["about"]
    need(about == "teaching-set" or set(problem.costs or ()) <= {1}, "only one target's teaching set can have costs")
    if about in SETS:
        value = None if claim["value"] is None else fraction(claim["value"])
        check_teaching_sets(problem, claim, value)
        return _about_sets(problem, claim, value)
    need(about in RECURSIVE or about in GAMES, "the checker has no rules for what it is about")
    need(not problem.has_unknown, "it has no meaning with unknown labels")
    value = fraction(claim["value"])
    need(about == "expected" or value.denominator == 1, "the value must be whole")
    if about in RECURSIVE:
        check_recursive(problem, claim, value)
        return RECURSIVE[about].format(value=value)
    check_game(problem, claim, value)
    target, starts = claim["target"], claim["starts"]
    to = "the worst target" if target is None else f"the target {target!r}"
    start = "the worst start" if starts is None else "the worst of the starts " + ", ".join(map(repr, starts))
    start = f"the start {starts[0]!r}" if starts and len(starts) == 1 else start
    hidden = ", with the start hidden" if claim["hide_start"] and about in ("non-adaptive", "gap") else ""
    cost = GAMES[about].format(rounds=f"{value} round{'' if value == 1 else 's'}")
    return f"for the {problem.learner} learner, {to} and {start}{hidden}, {cost}"


def _about_sets(problem: Problem, claim: Any, value: Fraction | None) -> str:
    about = claim["about"]
    preferred = problem.order is not None and about in ("teaching-set", "pbtd-given")
    learner = "under the global preference" if preferred else "for any consistent learner"
    if value is None:
        hopeless = "no target has a" if about == "td-min" else f"{next(iter(claim['lower']))!r} has no"
        return f"{learner}, {hopeless} teaching set"
    size = f"{'cost' if problem.costs else 'size'} {value}"
    return f"{learner}, " + SETS[about].format(target=repr(claim.get("target")), size=size)
