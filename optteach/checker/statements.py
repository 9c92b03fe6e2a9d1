"""Check each claim of a certificate, and say in words what it proves."""

import json
import re
from collections.abc import Callable
from hashlib import sha256
from math import inf
from typing import Any, NamedTuple

from optteach.checker.covers import (
    panel_at_least,
    panel_at_most,
    recursive_at_least,
    recursive_at_most,
    sets_at_least,
    sets_at_most,
)
from optteach.checker.families import Lattice, Threshold, TwoRec
from optteach.checker.games import game_at_least, game_at_most, gap_at_least, gap_at_most
from optteach.checker.measures import (
    local_at_least,
    local_at_most,
    nctd_at_least,
    nctd_at_most,
    queries_at_least,
    queries_at_most,
    vcd_at_least,
    vcd_at_most,
)
from optteach.checker.problems import Listed, Problem
from optteach.checker.reading import Rejected, Tick, Value, at, fraction, need, value_of
from optteach.checker.shapes import INSTANCE, claim_shape, conform

FORMATS = "optteach-certificate/1", "optteach-certificate/2"
FAMILIES = "two-rec", "threshold", "lattice"

Rule = Callable[[Any, Any, Value], None]


class Kind(NamedTuple):
    """The rules for both bounds of one kind of claim, and its words with a value and without."""

    at_most: Rule
    at_least: Rule
    words: str
    infeasible: str = "there is no such teacher"


_SETS, _PLAN = (sets_at_most, sets_at_least), (recursive_at_most, recursive_at_least)
_GAME, _NO_SET = (game_at_most, game_at_least), "{hopeless!r} has no teaching set"
SET_KINDS = {
    "teaching-set": Kind(*_SETS, "the best teaching set of {target!r} has {size}", _NO_SET),
    "td": Kind(*_SETS, "the hardest target's best teaching set has {size} (td)", _NO_SET),
    "td-min": Kind(
        *_SETS, "the easiest target's best teaching set has {size} (td-min)", "no target has a teaching set"
    ),
    "td-mean": Kind(*_SETS, "the best teaching sets have the mean {size} (td-mean)", _NO_SET),
    "pbtd-given": Kind(*_SETS, "the hardest target's best teaching set has {size} (pbtd-given)", _NO_SET),
}
GAME_KINDS = {
    "adaptive": Kind(
        *_GAME, "the best adaptive teacher takes {rounds} in the worst case", "no adaptive teacher is sure to finish"
    ),
    "non-adaptive": Kind(
        *_GAME,
        "the best non-adaptive teacher takes {rounds} in the worst case",
        "no non-adaptive teacher is sure to finish",
    ),
    "expected": Kind(
        *_GAME, "the best adaptive teacher takes {rounds} on average", "no adaptive teacher finishes with probability 1"
    ),
    "gap": Kind(
        gap_at_most,
        gap_at_least,
        "the widest gap between the best non-adaptive and the best adaptive teacher, for {pair}, is {rounds}",
        "for {pair}, an adaptive teacher is sure to finish and no non-adaptive one is",
    ),
}
MEASURE_KINDS = {
    "rtd": Kind(*_PLAN, "the recursive teaching dimension (rtd) is {number}", "there is no teaching plan (rtd)"),
    "pbtd": Kind(
        *_PLAN,
        "the preference-based teaching dimension under the best preference (pbtd) is {number}",
        "no preference lets every target be taught (pbtd)",
    ),
    "vcd": Kind(vcd_at_most, vcd_at_least, "the VC dimension (vcd) is {number}"),
    "queries": Kind(queries_at_most, queries_at_least, "the depth of the best tree of queries (queries) is {number}"),
    "nctd": Kind(
        nctd_at_most,
        nctd_at_least,
        "the no-clash teaching dimension (nctd) is {number}",
        "there is no no-clash teacher (nctd)",
    ),
    "pbtd-local": Kind(
        local_at_most,
        local_at_least,
        "the hardest target takes {rounds} under the best sticky local preference (pbtd-local)",
        "no sticky local preference lets every target be taught (pbtd-local)",
    ),
}
KINDS = (
    SET_KINDS | GAME_KINDS | MEASURE_KINDS | {"panel": Kind(panel_at_most, panel_at_least, "the best panel has {size}")}
)


class Context:
    """What lies outside the certificate. By itself, the checker has no user's code and no class to compare with."""

    def tick(self) -> None:
        """May end the check by raising."""

    def code(self, fields: dict[str, Any], version: int) -> Problem:
        raise Rejected("its class or learner is Python code, so call optteach.verify(certificate, instance)")

    def compare(self, problem: Problem, claim: Any) -> None:
        """May reject a claim that is about another problem than the reader's."""


def statements(data: Any, context: Context) -> tuple[str, ...]:
    """A sentence for each claim. Raises `Rejected` with the first step that fails."""
    with at("the certificate"):
        need(isinstance(data, dict) and data.get("format") in FORMATS, f"its format is not {' or '.join(FORMATS)}")
        need(data["claims"], "it has no claims")
        conform(data, {"format": str, "description?": str, "instance": INSTANCE, "claims": [dict]})
        version = FORMATS.index(data["format"]) + 1
        shared = problem_of(data["instance"], version, context)
    said = []
    for number, claim in enumerate(data["claims"], 1):
        with at(f"claim {number}"):
            conform(claim, claim_shape)
            problem, question = problem_of(claim["instance"], version, context) if "instance" in claim else shared
            for key, given in question.items():
                need(given is None or claim.get(key, given) == given, f"the instance has another {key!r}")
            context.compare(problem, claim)
            _check(problem, claim)
            said.append(f"In {problem.about}, {_words(problem, claim)}.")
    return tuple(said)


def problem_of(stated: Any, version: int, context: Context) -> tuple[Problem, dict[str, Any]]:
    """The problem, and the target and starts that it names. A bare name is the family with its own learner."""
    fields = stated
    if isinstance(stated, str):
        fields = {"family": stated, "preference": stated.split(":")[0]}
        fields |= {"allowed": "negative"} if fields["preference"] == "lattice" else {}
    known_format = fields.get("format") in (None, "optteach-instance/1", "optteach-instance/2")
    need(known_format, "the format of the instance is unknown")
    forms = {"family": {"preference"}, "hypotheses": {"examples", "preference", "groups", "missing"}}
    forms["rivals_after"] = {"examples", "assumes"}
    (form, *others), own_keys = [key for key in forms if key in fields] or [""], set().union(*forms.values())
    need(form and not others and fields.keys() & own_keys <= forms[form], "the instance must give one class")
    if form == "family":
        problem = _family(fields["family"], fields.get("preference", "classical"), context.tick)
    else:
        problem = Listed(fields, context.tick) if form == "hypotheses" else context.code(fields, version)

    if "costs" in fields:
        problem.costs = [fraction(cost) for _, cost in zip(problem.examples, fields["costs"], strict=True)]
    if form == "hypotheses" or "costs" in fields:
        problem.about += f" (digest {digest(fields)})"
    limit = fields.get("allowed")
    need(not isinstance(limit, str) or limit in ("positive", "negative"), "the allowed examples are unknown")
    problem.limit = problem.mask(limit) if isinstance(limit, list) else limit
    problem.accept = frozenset(fields.get("accept", ()))
    for h in problem.accept:
        problem.errors(h, h)  # each must be in the class
    conditions = [f"only the examples {limit} allowed" if isinstance(limit, list) else f"only {limit} examples allowed"]
    conditions = conditions * (limit is not None) + [f"{sorted(problem.accept)} accepted too"] * bool(problem.accept)
    conditions += ["the rows in groups"] * ("groups" in fields)
    problem.about += f", with {' and '.join(conditions)}" if conditions else ""
    starts = [fields["start"]] if isinstance(fields.get("start"), str) else fields.get("start")
    return problem, {"target": fields.get("target"), "starts": starts, "hide_start": fields.get("hide_start")}


def _family(name: str, learner: str, tick: Tick) -> Problem:
    if grid := re.fullmatch("two-rec:([0-9]{1,4})(?:x([0-9]{1,4}))?", name):
        return TwoRec(int(grid[1]), int(grid[2] or grid[1]), learner, tick)
    if sized := re.fullmatch("(threshold|lattice):([1-9][0-9]{0,3})", name):
        return (Threshold if sized[1] == "threshold" else Lattice)(int(sized[2]), learner, tick)
    raise Rejected("the checker has no statement of this family")


def digest(fields: dict[str, Any]) -> str:
    """64 bits of the SHA-256 of the class, its learner and its costs, as the certificate writes them."""
    parts = [fields.get(key) for key in ("family", "examples", "hypotheses", "groups", "preference", "costs")]
    return sha256(json.dumps(parts, default=lambda decimal: {"number": str(decimal)}).encode()).hexdigest()[:16]


def _check(problem: Problem, claim: Any) -> None:
    about, value, bound = claim["about"], value_of(claim["value"]), claim.get("bound")
    need(bound is None or (bound in ("upper", "lower") and value < inf), "a bound is upper or lower, and finite")
    has_costs = about in ("teaching-set", "panel")
    need(has_costs or set(problem.costs or ()) <= {1}, "only a panel or one target's teaching set can have costs")
    need(has_costs or about in ("td-mean", "expected") or value == inf or value % 1 == 0, "the value must be whole")
    need(problem.plain or about in (*SET_KINDS, "panel"), "it has no meaning with unknown labels, lists or groups")
    if about not in SET_KINDS | GAME_KINDS:
        need(problem.listed if about in ("rtd", "pbtd") else isinstance(problem, Listed), "this needs a listed class")
        need(not problem.accept, "it has no meaning with accepted hypotheses")
    if bound != "lower" and value < inf:
        with at("upper bound"):
            KINDS[about].at_most(problem, claim, value)
    if bound != "upper":
        with at("lower bound"):
            KINDS[about].at_least(problem, claim, value)


def _words(problem: Problem, claim: Any) -> str:
    """Whom a claim is about, and then what it says."""
    about, target, starts = claim["about"], claim.get("target"), claim.get("starts")
    hidden = claim.get("hide_start") and about in ("non-adaptive", "gap")
    start = "the worst start" if starts is None else f"the worst of the starts {starts}"
    start = f"the start {starts[0]!r}" if starts and len(starts) == 1 else start
    to = "the worst target" if target is None else f"the target {target!r}"
    whom = ""
    if about in SET_KINDS:
        preferred = problem.order and about in ("teaching-set", "pbtd-given")
        whom = "under the global preference, " if preferred else "for any consistent learner, "
    elif about == "gap":
        among = "all targets" if target is None else to, "all starts" if starts is None else f"the starts {starts}"
        whom = f"for the {problem.learner} learner, among {' and '.join(among)}, "
    elif about in GAME_KINDS:
        whom = f"for the {problem.learner} learner, {to} and {start}, {'with the start hidden, ' if hidden else ''}"
    elif about == "pbtd-local":
        whom = f"from {start}, "
    elif about == "panel":
        whom = "to tell all apart" if target is None else f"to tell {target!r} from the rest"
        whom += f" {claim['times']} times" * (claim["times"] > 1) + " as far as the examples can, "
        whom += f"with {claim['require']} required, " if claim["require"] else ""
    pair = "a single target with the start hidden" if hidden else "a single start and target"
    if claim["value"] is None:
        return whom + KINDS[about].infeasible.format(pair=pair, hopeless=about in SET_KINDS and min(claim["lower"]))
    value = fraction(claim["value"])
    number = {None: "", "upper": "at most ", "lower": "at least "}[claim.get("bound")] + str(value)
    size = f"cost {number} at the stated costs" if problem.costs else f"size {number}"
    rounds = f"{number} round{'' if value == 1 else 's'}"
    return whom + KINDS[about].words.format(target=target, number=number, size=size, rounds=rounds, pair=pair)
