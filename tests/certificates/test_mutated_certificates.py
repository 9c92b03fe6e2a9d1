"""Change a valid certificate in every field in turn. Whatever is still accepted, brute force must find true."""

import json
from fractions import Fraction

import pytest
from brute.proof import is_true
from games import games

import optteach as ot
from optteach.checker.statements import KINDS

KEYWORDS = [
    list(KINDS),
    ["split", "drop", "disjoint", "dual", "exhaust", "demand"],
    ["upper", "lower"],
    ["positive", "negative"],
    ["edges", "samples", "weights", "refutation", "counting"],
    ["set", "policy", "sequence", "sequences", "equations", "moves"],
    ["cover", "adversary", "landmarks", "search", "inequalities", "survival", "last-round"],
    ["classical", "hamming", "two-rec"],
    ["two-rec:1x5", "two-rec:1x6", "two-rec:2x3", "threshold:4", "threshold:5", "threshold:6"],
]


def changes(data, kinds):
    """Copies of JSON data with one change each. A word is changed to others of its kind."""
    yield from (other for other in (None, "?") if other != data)
    if isinstance(data, bool):
        yield not data
    elif isinstance(data, int):
        yield from (data + 1, data - 1)
    elif data is None:
        yield from (0, 1)
    elif isinstance(data, str):
        yield from (other for kind in kinds if data in kind for other in kind if other != data)
        if "/" in data and data[0].isdigit():
            yield from (str(Fraction(data) + step) for step in (Fraction(1, 6), Fraction(-1, 6)))
    elif isinstance(data, list):
        for i, item in enumerate(data):
            before, after = data[:i], data[i + 1 :]
            yield from (before + after, [*before, item, item, *after], [*before, *after[:1], item, *after[1:]])
            yield from ([*before, other, *after] for other in changes(item, kinds))
    else:
        for key, item in data.items():
            rest = {k: v for k, v in data.items() if k != key}
            yield from (rest, rest | {key: item})
            yield from (rest | {other: item} for kind in kinds if key in kind for other in kind if other != key)
            yield from (data | {key: other} for other in changes(item, kinds))


def retyped(data):
    """Copies of JSON data with one part of another type, which Python would mostly read just as well."""
    if isinstance(data, bool):
        yield from (int(data), str(data))
    elif isinstance(data, int):
        yield from (float(data), [data], *([bool(data)] if data in (0, 1) else ()))
    elif isinstance(data, str):
        yield from ({data: 0}, *([float(data)] if data.isdigit() else ()))
    elif isinstance(data, list):
        yield {str(item): 1 for item in data}
        yield "".join(map(str, data)) + "?" * (len(data) == 1)
        for i, item in enumerate(data):
            yield from ([*data[:i], other, *data[i + 1 :]] for other in retyped(item))
    elif isinstance(data, dict):
        yield from (list(data), data | {"note": "x"})
        for key, item in data.items():
            yield from (data | {key: other} for other in retyped(item))


def accepted(certificate):
    try:
        return isinstance(certificate, dict) and bool(ot.verify(certificate))
    except ot.Rejected:
        return False


def mutate(result):
    """How many mutants were tried, and how many of those are known to be false."""
    valid = json.loads(json.dumps(ot.certify(result)))
    cls = result.instance.cls
    kinds = [*KEYWORDS, list(map(str, cls.listed().hypotheses[:9])), list(map(str, cls.examples))]
    tried = false = 0
    for instance in retyped(valid["instance"]):  # a label or a rank may be any number, and a cell a list
        assert not accepted(mutant := valid | {"instance": instance}) or is_true(mutant), instance
    for claim in valid["claims"]:
        for mutant in changes(valid | {"claims": [claim]}, kinds):
            assert not accepted(mutant) or is_true(mutant), mutant
            tried += 1
        for other in retyped(claim):
            assert not accepted(valid | {"claims": [other]}), other
        # One change to a proof leaves its statement true. So also state a wrong value, and try to mend the proof.
        for step in () if claim["value"] is None else (1, -1):
            wrong = claim | {"value": str(Fraction(claim["value"]) + step)}
            for side in {"upper" if step < 0 else "lower"} & claim.keys():
                for proof in changes(claim[side], kinds):
                    mutant = valid | {"claims": [wrong | {side: proof}]}
                    assert not accepted(mutant), mutant
                    false += 1
    return tried + false, false


def test_no_false_statement_is_accepted(kind, draw):
    whole_class = "class" in kind
    counts = [
        mutate(draw(kind, seed, 3 if "gap of" in kind else 4 if whole_class else 5))
        for seed in range(2 if whole_class else 4)
    ]
    assert sum(tried for tried, _ in counts) > 100


@pytest.mark.parametrize("spec", ["instances/tiny_gap.json", "two-rec:1x5", "threshold:5"])
def test_nor_about_a_game_with_a_gap(spec, request):
    instance = ot.load(spec if ":" in spec else request.config.rootpath / spec)
    assert mutate(ot.gap(instance))[1] > 50
    assert mutate(ot.adaptive_policy(instance, objective="expected"))[1] > 20


@pytest.mark.parametrize("learner", ["version space", "history"])
def test_nor_about_a_learner_that_is_not_stable(learner):
    tried = 0
    for _, instance in games("mutants", 6, learner, True, True, 6, 4):
        valid = ot.certify([ot.gap(instance), ot.adaptive_policy(instance, objective="expected")])
        kinds = [*KEYWORDS, list(map(str, instance.cls.hypotheses))]
        for claim in valid["claims"]:
            value = claim["value"] and Fraction(claim["value"])
            wrong = [] if value is None else [("upper", str(value - 1)), ("lower", str(value + 1)), ("lower", None)]
            for side, stated in wrong:
                for proof in changes(claim[side], kinds):
                    tried += 1
                    with pytest.raises(ot.Rejected):
                        ot.verify(valid | {"claims": [claim | {"value": stated, side: proof}]}, instance)
    assert tried > 500
