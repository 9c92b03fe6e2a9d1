"""Check a certificate, and say in words what it proves."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optteach.checker.covers import check_recursive, check_teaching_sets
from optteach.checker.families import Threshold, TwoRec
from optteach.checker.games import check_game
from optteach.checker.problems import Problem, Supplied, Table
from optteach.checker.reading import Rejected, at, fraction, need, read
from optteach.model.budget import Budget, TimeLimit

__all__ = ["FORMAT", "Rejected", "Verified", "verify"]

FORMAT = "optteach-certificate/1"
INSTANCE_KEYS = {"format", "description", "family", "examples", "hypotheses", "missing", "preference", "costs"}
INSTANCE_KEYS |= {"target", "start", "hide_start", "rivals_after"}
SETS = {
    "teaching-set": "the best teaching set of {target!r} has {size}",
    "td": "the hardest target's best teaching set has {size} (td)",
    "td-min": "the easiest target's best teaching set has {size} (td-min)",
    "td-mean": "the best teaching sets have the mean {size} (td-mean)",
    "pbtd-given": "the hardest target's best teaching set has {size} (pbtd-given)",
}
RECURSIVE = {
    "rtd": "the recursive teaching dimension (rtd) is {}",
    "pbtd": "the preference-based teaching dimension under the best preference (pbtd) is {}",
}
GAMES = {
    "adaptive": "the best adaptive teacher takes {} in the worst case",
    "non-adaptive": "the best non-adaptive teacher takes {} in the worst case",
    "expected": "the best adaptive teacher takes {} on average",
    "gap": "the best non-adaptive teacher takes {} more than the best adaptive one",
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
        shared = _problem(data["instance"], instance, budget)
    statements = []
    for number, claim in enumerate(data["claims"], 1):
        with at(f"claim {number}"):
            problem, question = _problem(claim["instance"], instance, budget) if "instance" in claim else shared
            for key, given in question.items():
                need(given is None or claim.get(key, given) == given, f"the instance has another {key!r}")
            statements.append(f"In {problem.about}, {_check(problem, claim)}.")
    return Verified(tuple(statements))


def _problem(stated: Any, supplied: Any, budget: Budget) -> tuple[Problem, dict[str, Any]]:
    """The problem, and the target and starts that it names. A bare name is the family with its own learner."""
    fields = {"family": stated, "preference": stated.split(":")[0]} if isinstance(stated, str) else stated
    need(fields.keys() <= INSTANCE_KEYS, "the instance has a key that the checker does not know")
    need(fields.get("format") in (None, "optteach-instance/1"), "the format of the instance is unknown")
    need(len(fields.keys() & {"family", "hypotheses", "rivals_after"}) == 1, "the instance must give one class")
    problem: Problem
    if "family" not in fields:
        problem = Table(fields, budget) if "hypotheses" in fields else Supplied(supplied, fields, budget)
    elif grid := re.fullmatch("two-rec:([0-9]{1,4})(?:x([0-9]{1,4}))?", fields["family"]):
        problem = TwoRec(int(grid[1]), int(grid[2] or grid[1]), fields.get("preference", "classical"), budget)
    elif line := re.fullmatch("threshold:([1-9][0-9]{0,3})", fields["family"]):
        problem = Threshold(int(line[1]), fields["preference"], budget)
    else:
        raise Rejected("the checker has no statement of this family")
    if supplied and not isinstance(problem, Supplied):
        problem.about += " (the certificate's own problem: the instance that was passed played no part)"
    if "costs" in fields:
        problem.costs = [fraction(cost) for _, cost in zip(problem.examples, fields["costs"], strict=True)]
    starts = [fields["start"]] if isinstance(fields.get("start"), str) else fields.get("start")
    return problem, {"target": fields.get("target"), "starts": starts, "hide_start": fields.get("hide_start")}


def _check(problem: Problem, claim: Any) -> str:
    """Check one claim, and return it in words."""
    about = claim["about"]
    need(about in SETS | RECURSIVE | GAMES, "the checker has no rules for what it is about")
    need(about == "teaching-set" or set(problem.costs or ()) <= {1}, "only one target's teaching set can have costs")
    need(about in SETS or not problem.has_unknown, "it has no meaning with unknown labels")
    if about in SETS:
        preferred = problem.order is not None and about in ("teaching-set", "pbtd-given")
        least = None if claim["value"] is None else fraction(claim["value"])
        check_teaching_sets(problem, claim, preferred, least)
        learner = "under the global preference" if preferred else "for any consistent learner"
        if least is None:
            hopeless = "no target has a" if about == "td-min" else f"{min(claim['lower'])!r} has no"
            return f"{learner}, {hopeless} teaching set"
        size = f"cost {least} at the stated costs" if problem.costs else f"size {least}"
        return f"{learner}, " + SETS[about].format(target=claim.get("target"), size=size)
    value = fraction(claim["value"])
    need(about == "expected" or value.denominator == 1, "the value must be whole")
    if about in RECURSIVE:
        check_recursive(problem, claim, value)
        return RECURSIVE[about].format(value)
    check_game(problem, claim, value)
    target, starts = claim["target"], claim["starts"]
    to = "the worst target" if target is None else f"the target {target!r}"
    start = "the worst start" if starts is None else f"the worst of the starts {starts}"
    start = f"the start {starts[0]!r}" if starts and len(starts) == 1 else start
    hidden = ", with the start hidden" if claim["hide_start"] and about in ("non-adaptive", "gap") else ""
    cost = GAMES[about].format(f"{value} round{'' if value == 1 else 's'}")
    return f"for the {problem.learner} learner, {to} and {start}{hidden}, {cost}"
