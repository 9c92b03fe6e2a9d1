"""A statement says which problem it is about, and says nothing false about it."""

import json
import re
import tracemalloc
from pathlib import Path

import pytest
from brute import game as brute
from brute.proof import is_true

import optteach as ot

RELEASED = Path(__file__).parents[1] / "released"
ROWS = {"a": [1, 1, 0], "b": [0, 1, 1], "c": [1, 0, 1], "t": [0, 0, 0]}
SIGMA = [[0, 1, 2, 3], [1, 0, 2, 3], [2, 1, 0, 3], [1, 1, 1, 0]]


class Lowest(ot.Learner):
    def favourites(self, game, current, shown):
        return [min(h for h in game.cls.hypotheses if not game.errors(h) & shown)]


class StableLowest(Lowest):
    stable = True


@pytest.mark.parametrize("name", ["sets", "measures", "games", "expected", "game_measures"])
def test_released_certificates_verify(name):
    data = json.loads((RELEASED / f"{name}.json").read_text())
    assert data["format"] == "optteach-certificate/1"
    assert len(ot.verify(RELEASED / f"{name}.json").statements) == len(data["claims"])


def test_a_released_certificate_about_code_says_what_it_assumed():
    instance = ot.Instance([[1, 0], [0, 1], [0, 0]], Lowest(), start=0, target=2)
    for statement in ot.verify(RELEASED / "code.json", instance).statements:
        assert "assuming that its learner is stable, which the learner does not declare" in statement
    assert "not declare" not in str(ot.verify(RELEASED / "code.json", instance.replace(preference=StableLowest())))


def test_a_released_policy_still_teaches():
    saved, instance = json.loads((RELEASED / "policy.json").read_text()), ot.load("two-rec:3")
    assert saved["format"] == "optteach-policy/1"

    def rounds(h, index, shown):
        if index is None:
            assert h == instance.target
            return 0
        node = saved["policy"]["nodes"][index]
        shown = [*shown, node["show"]]
        return 1 + max(rounds(g, node["next"][g], shown) for g in instance.favourites(h, shown))

    assert rounds(saved["start"], saved["policy"]["starts"][saved["start"]], []) == saved["value"] == 2
    assert saved.keys() - {"format", "class"} <= ot.adaptive_policy(instance).to_dict().keys()


def test_a_certificate_about_code_assumes_only_what_the_learner_declares():
    instance = ot.Instance([[1, 0], [0, 1], [0, 0]], Lowest(), start=0, target=2)
    stable = instance.replace(preference=StableLowest())
    assert "the same history always gives the same favourites" in str(ot.verify(ot.certify(ot.gap(instance)), instance))
    by_facts = ot.certify(ot.gap(stable))
    assert "assuming that its learner is stable," in str(ot.verify(by_facts, stable))
    with pytest.raises(ot.Rejected, match="does not declare"):
        ot.verify(by_facts, instance)
    by_facts["instance"]["assumes"] = "nothing"
    with pytest.raises(ot.Rejected, match="no such rule"):
        ot.verify(by_facts, instance)


@pytest.mark.parametrize(
    "change",
    [
        {"costs": {"1": 100, "2": 50}},
        {"costs": "12"},
        {"hypotheses": {"a": {"1": 1, "2": 0}, "t": {"2": 0, "1": 0}}},
        {"hypotheses": {"a": "11", "t": "00"}},
        {"examples": "12"},
        {"examples": {"1": 0, "2": 0}},
        {"preference": {"0": 1, "1": 0}},
        {"hide_start": 0},
    ],
)
def test_a_field_of_another_type_is_rejected(change):
    lower = {"t": {"rivals": ["a"], "steps": [["disjoint", 0]]}}
    claim = {"about": "teaching-set", "target": "t", "value": 1, "upper": {"t": ["1"]}, "lower": lower}
    instance = {"examples": ["1", "2"], "hypotheses": {"a": [1, 1], "t": [0, 0]}}
    certificate = {"format": "optteach-certificate/1", "instance": instance, "claims": [claim]}
    assert ot.verify(certificate)
    with pytest.raises(ot.Rejected, match="wrong type"):
        ot.verify(certificate | {"instance": instance | change})


def variants():
    base = ot.Instance(ROWS, SIGMA, "a", "t")
    return [
        base,
        base.replace(preference=[SIGMA[0], SIGMA[0], *SIGMA[2:]]),
        base.replace(preference="hamming"),
        base.replace(preference=None),
        base.replace(preference=[1, 2, 3, 0]),
        base.replace(preference=[1, 2, 0, 3]),
        ot.Instance(ROWS | {"c": [1, 0, 0]}, SIGMA, "a", "t"),
        ot.Instance(ROWS | {"c": [2, 0, 1]}, SIGMA, "a", "t"),
        ot.Instance({h: row[::-1] for h, row in ROWS.items()}, SIGMA, "a", "t"),
    ]


def test_each_table_and_learner_has_its_digest_and_matches_no_other():
    digests = set()
    for i, instance in enumerate(variants()):
        certificate = ot.certify(ot.adaptive_policy(instance))
        digests.add(re.search("digest ([0-9a-f]{16})", str(ot.verify(certificate, instance)))[1])
        for other in (other for k, other in enumerate(variants()) if k != i):
            with pytest.raises(ot.Rejected, match="about another"):
                ot.verify(certificate, other)
    assert len(digests) == len(variants())


def test_a_claim_with_an_instance_of_its_own_is_not_taken_for_the_first():
    mine, other = ot.Instance(ROWS), ot.Instance(ROWS | {"c": [0, 1, 0]})
    both = ot.certify([ot.teaching_set(mine, "t"), ot.teaching_set(other, "t")])
    first, second = ot.verify(both).statements
    assert first.split(")")[0] != second.split(")")[0]
    with pytest.raises(ot.Rejected, match="claim 1: it is about another class"):
        ot.verify(both | {"claims": both["claims"][1:]}, mine)


@pytest.mark.parametrize(
    "change",
    [{"costs": [1, 2, 1]}, {"allowed": [0, 1]}, {"allowed": "negative"}, {"accept": "a"}, {"preference": [0, 0, 2, 1]}],
)
def test_the_rest_of_the_problem_is_compared_too(change):
    plain = ot.Instance(ROWS, target="t")
    assert ot.verify(ot.certify(ot.teaching_set(plain.replace(**change))), plain.replace(**change))
    with pytest.raises(ot.Rejected, match=r"than (the one|those) given"):
        ot.verify(ot.certify(ot.teaching_set(plain)), plain.replace(**change))


def test_families_are_compared():
    names = ["two-rec:2x3", "two-rec:3x2", "threshold:6", "threshold:5", "lattice:4"]
    for name in names:
        certificate = ot.certify(ot.adaptive_policy(ot.load(name)))
        assert ot.verify(certificate, ot.load(name))
        for other in [ot.load(name).replace(preference="hamming"), *(ot.load(n) for n in names if n != name)]:
            with pytest.raises(ot.Rejected, match="about another"):
                ot.verify(certificate, other)


def test_the_two_meanings_of_a_gap_read_differently(request):
    """From a the gap is 1, and another start costs both teachers as much as a costs the sequence."""
    tiny = ot.load(request.config.rootpath / "instances/tiny_gap.json")
    rows = {h: [*tiny.cls.row(h).tolist(), 0, 0, 0] for h in "abcd"}
    rows |= {h: [1, 0, 0, *(int(h == g) for g in "efg")] for h in "efg"}
    sigma = [[*tiny.preference.ranks(tiny.cls, i).tolist(), 9, 9, 9] for i in range(4)] + [[9, 9, 9, 1, 0, 0, 0]] * 3
    instance = ot.Instance(rows, sigma, ["a", "e"], "d")
    assert ot.gap(instance).value == 0
    for statement in ot.verify(ot.certify(ot.gap(instance))).statements:
        assert "the worst of the starts ['a', 'e']" in statement
        assert "takes 3 rounds" in statement
    widest = ot.certify(ot.gap(instance.replace(target=None)))
    claim = widest["claims"][0] | {"target": "d"}
    (statement,) = ot.verify(widest | {"claims": [claim]}).statements
    assert "the widest gap" in statement
    assert statement.endswith("for a single start and target, is 1 round.")
    assert "worst" not in statement


@pytest.mark.parametrize("shape", ["tall", "wide"])
def test_memory_grows_in_step_with_the_table(shape):
    def peak(n):
        rows = {str(i): [i] for i in range(n)} if shape == "tall" else {"0": [0] * n, "1": [1] * n}
        examples = list(map(str, range(len(rows["0"]))))
        claim = {"about": "teaching-set", "target": "0", "bound": "upper", "value": n, "upper": {"0": examples}}
        if shape == "tall":
            claim["lower"] = {"0": {"rivals": ["1"], "steps": [["disjoint", 0]]}}
            claim = {key: value for key, value in claim.items() if key != "bound"} | {"value": 1}
        instance = {"examples": examples, "hypotheses": rows}
        tracemalloc.start()
        ot.verify({"format": "optteach-certificate/1", "instance": instance, "claims": [claim]})
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(16_000) < 5.5 * peak(4000)


def test_a_shield():
    """The empty set teaches, since 11 is accepted and liked best. Yet any example rules it out."""
    instance = ot.Instance(["00", "10", "01", "11"], [2, 1, 1, 0], start=1, target=0, accept=3)
    certificate = ot.certify([ot.teaching_set(instance), ot.gap(instance)])
    assert [claim["value"] for claim in certificate["claims"]] == [0, 2, 2]
    assert is_true(certificate)
    assert "with ['3'] accepted too" in str(ot.verify(certificate))
    _, game, _ = certificate["claims"]
    forged = game | {"value": 1, "upper": {"0": {"by": "set", "examples": []}}}
    with pytest.raises(ot.Rejected, match="must have an example"):
        ot.verify(certificate | {"claims": [forged]})
    forged = certificate["claims"][0] | {"value": 2, "upper": {"0": ["0", "1"]}}
    forged["lower"] = {"0": {key: game["lower"][key] for key in ("rivals", "steps")}}
    with pytest.raises(ot.Rejected, match="'shields' is missing"):
        ot.verify(certificate | {"claims": [forged]})
    forged["lower"]["0"]["shields"] = game["lower"]["shields"]
    with pytest.raises(ot.Rejected, match="no rival"):
        ot.verify(certificate | {"claims": [forged]})


def test_a_learner_that_may_loop_is_not_trapped():
    """From a the learner draws the target or b, and from b it goes back. That ends with probability 1."""
    rows, sigma = [[0, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 1, 1], [0, 1, 0], [1, 0, 1]]
    instance = ot.Instance(rows, sigma, 1, 0, allowed=[0])
    certificate = ot.certify([ot.gap(instance), ot.adaptive_policy(instance, objective="expected")])
    assert [claim["value"] for claim in certificate["claims"]] == [None, None, 3]
    assert brute.expected(brute.plain(rows, sigma, 0, [0]), 1) == 3
    assert "no adaptive teacher is sure to finish" in str(ot.verify(certificate))
    for a, b in [(0, 0), (0, 1), (1, 0)]:
        states = [{"holds": h, "shown": [], "value": None, "trap": trap} for h, trap in (("1", a), ("2", b))]
        for listed in (states, [*states, states[1] | {"value": 1}]):
            claim = certificate["claims"][2]
            forged = claim | {"value": None, "lower": claim["lower"] | {"states": listed}}
            with pytest.raises(ot.Rejected, match="beats its value"):
                ot.verify(certificate | {"claims": [forged]})
