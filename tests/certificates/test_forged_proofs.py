"""For each condition of each rule, a forged proof that breaks it. Brute force confirms that the claim is false."""

import pytest
from brute.proof import is_true

import optteach as ot

FORMAT = "optteach-certificate/1"


def table(rows, **more):
    """Examples x, y, z and w, and hypotheses with the labels given. The target `t` is all zeros."""
    labels = {h: list(map(int, row)) for h, row in rows.items()}
    width = len(next(iter(labels.values())))
    return {"examples": list("xyzw"[:width]), "hypotheses": labels | {"t": [0] * width}} | more


def certificate(instance, *claims):
    return {"format": FORMAT, "instance": instance, "claims": list(claims)}


def refuse(forged, reason, true=False):
    assert true is None or is_true(forged) == true
    with pytest.raises(ot.Rejected, match=reason):
        ot.verify(forged)


def without(data, *keys):
    return {key: value for key, value in data.items() if key not in keys}


def set_claim(value, examples, steps, rivals="abc"):
    lower = {"t": {"rivals": list(rivals), "steps": steps}}
    return {"about": "teaching-set", "target": "t", "value": value, "upper": {"t": list(examples)}, "lower": lower}


TRIANGLE = table({"a": "110", "b": "011", "c": "101"})  # any two examples teach
STAR = table({"a": "100", "b": "110", "c": "101"})  # x alone teaches


def test_the_honest_proofs_that_the_forgeries_imitate():
    for steps in (
        [["dual", 2, [0, 1], [1, 1], [2, 1]]],
        [["split", "x"], ["disjoint", 1], ["disjoint", 0, 2]],
        [["split", "x"], ["drop", "y", "z"], ["disjoint", 1], ["disjoint", 0, 2]],
    ):
        assert "has size 2" in str(ot.verify(certificate(TRIANGLE, set_claim(2, "xy", steps))))


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([], "a case still open"),
        ([["split", "x"]], "a case still open"),
        ([["disjoint", 0]], "falls short"),
        ([["disjoint", 0, 0]], "share an example"),
        ([["disjoint", 0, 1]], "share an example"),
        ([["dual", 1, [0, 1], [1, 1]]], "load exceeds"),
        ([["dual", 1, [0, 2], [1, -1], [2, 1]]], "whole number"),
        ([["dual", 0, [0, 0]]], "malformed"),
        ([["dual", 0.5, [0, 1]]], "whole number"),
        ([["split", "x"], ["disjoint", 1], ["disjoint", 0]], "already ruled out"),
        ([["split", "x"], ["split", "x"], ["disjoint"]], "already decided"),
        ([["drop", "x", "y"], ["disjoint", 0]], "substitute is worse"),
        ([["drop", "x", "x"], ["disjoint", 0]], "already decided"),
        ([["obvious"]], "no such rule"),
    ],
)
def test_cover_steps(steps, reason):
    refuse(certificate(STAR, set_claim(2, "xy", steps)), reason)


def test_substitutes():
    twins = {"a": "11"}
    each_for_the_other = [["drop", "x", "y"], ["drop", "y", "x"], ["disjoint", 0]]
    refuse(certificate(table(twins), set_claim(2, "xy", each_for_the_other, "a")), "already decided")
    dearer = [["drop", "x", "y"], ["disjoint", 0]]
    refuse(certificate(table(twins, costs=[1, 5]), set_claim(5, "y", dearer, "a")), "substitute is worse")


def test_sets():
    one = [["disjoint", 0]]
    refuse(certificate(TRIANGLE, set_claim(1, "x", one)), "leaves the rival 'b'")
    refuse(certificate(TRIANGLE, set_claim(1, "xy", one)), "the sets give 2")
    refuse(certificate(TRIANGLE, set_claim(None, "xy", one)), "falls short")
    refuse(certificate(TRIANGLE, set_claim(3, "xyz", one, "t")), "no rival")
    refuse(certificate(STAR | {"preference": [1, 1, 1, 0]}, set_claim(1, "x", one)), "no rival")
    refuse(certificate(STAR | {"preference": [0, 1, 1, 0]}, set_claim(0, "", [["disjoint"]])), "leaves the rival 'a'")
    refuse(certificate(STAR, set_claim(1, "x", one * 2)), "already closed", true=True)


def test_measures():
    claim = set_claim(1, "x", [["disjoint", 0]])
    refuse(certificate(STAR, without(claim, "target") | {"about": "td"}), "a target has no set")
    refuse(certificate(STAR, claim | {"value": 2, "upper": {"t": ["x", "y"]}, "lower": {}}), "a target has no proof")
    hard = set_claim(2, "xy", [["disjoint", 0, 1]], "ab") | {"about": "td-min"}
    refuse(certificate(table({"a": "10", "b": "01"}), without(hard, "target")), "a target has no proof")
    refuse(
        certificate(table({"a": "10", "b": "01"}), hard | {"about": "teaching-set", "target": "a"}), "another target"
    )
    weighted = ot.certify(ot.dimension(ot.load("warmuth"), "td"))
    weighted["instance"]["costs"] = [2] * 5
    refuse(weighted, "can have costs")


def test_recursive_dimension():
    singles, none = table({"a": "10", "b": "01"}), {"rivals": [], "steps": [["disjoint"]]}
    plan = [["a", ["x"]], ["b", ["y"]], ["t", []]]
    claim = {"about": "rtd", "value": 0, "upper": plan, "lower": {"t": none}}
    refuse(certificate(singles, claim), "a set is too large")
    refuse(certificate(singles, claim | {"upper": plan[2:]}), "every hypothesis")
    refuse(certificate(singles, claim | {"upper": [[h, []] for h in "abt"]}), "leaves the rival")
    refuse(certificate(singles, claim | {"value": 2, "lower": {}}), "must be a subclass")
    outside = {"t": {"rivals": ["a", "b"], "steps": [["disjoint", 0, 1]]}}
    refuse(certificate(singles, claim | {"value": 2, "lower": outside}), "no rival")


def node(holds, rounds, **more):
    return {"holds": list(holds), "rounds": rounds} | more


def game_claim(about, value, upper, lower, starts="a", hidden=False):
    question = {"about": about, "target": "t", "starts": list(starts), "hide_start": hidden, "value": value}
    return question | {"upper": {"t": upper}, "lower": {"target": "t", "starts": ["a"]} | lower}


def policy(*nodes, root=0):
    return {"by": "policy", "starts": {"a": root}, "nodes": list(nodes)}


def adversary(*nodes, **more):
    return {"by": "adversary", "nodes": list(nodes)} | more


def sequence(examples):
    return {"by": "sequence", "examples": list(examples)}


# The learner goes from a to b, and from there to the target: x and then y is the fastest way.
DETOUR = table({"a": "10", "b": "01"}, preference=[[0, 1, 2], [1, 0, 2], [1, 1, 0]])
WINS = policy(node("a", 2, show="x", unshown=["y"], next={"b": 1}), node("b", 1, show="y", shown=["x"]))
# Here it goes straight to the target.
DIRECT = table({"a": "10", "b": "01"}, preference=[[0, 2, 1], [2, 0, 1], [1, 1, 0]])
SLOW = policy(node("a", 2, show="x"))
ALIVE = adversary(node("a", 0))


@pytest.mark.parametrize(
    ("upper", "reason"),
    [
        (WINS, "the teacher needs 2"),
        (policy(node("a", 1, show="x", unshown=["y"], next={})), "'b' is missing"),
        (policy(node("a", 1, show="y", next={"a": 0})), "gets no nearer"),  # circular
        (
            policy(node("a", 1, show="x", unshown=["y"], next={"b": 1}), node("b", 0, show="y", shown=["x"])),
            "sure to fit",
        ),
        (policy(node("a", 1, show="x", unshown=["y"], next={"b": -1})), "whole number"),
        (policy(node("a", 1, show="x", shown=["y"])), "no node starts"),
        (policy(node("b", 1, show="y", shown=["x"])), "no node starts"),
        (sequence("x"), "no such rule"),
        ({"by": "set", "examples": ["x"]}, "no such rule"),
    ],
)
def test_policies(upper, reason):
    refuse(certificate(DETOUR, game_claim("adaptive", 1, upper, ALIVE)), reason)


def test_a_policy_may_not_assume_a_history():
    chain = table({"a": "100", "b": "010", "c": "001"}, preference=[[0, 1, 2, 3]] * 4)
    first = node("a", 2, show="x", unshown=["y"], next={"b": 1})
    for second in (node("b", 1, show="y", shown=["x", "z"]), node("b", 1, show="y", unshown=["x"])):
        refuse(certificate(chain, game_claim("adaptive", 2, policy(first, second), {})), "assumes too much")
    # From b the learner would like c, which x has in fact ruled out; so it goes to d, and not to the target.
    rows = {"a": "1000", "b": "0100", "c": "1010", "d": "0001"}
    trap = table(rows, preference=[[0, 1, 2, 2, 2], [3, 0, 1, 2, 3], [2, 2, 0, 2, 1], [2, 2, 2, 0, 1], [0] * 5])
    nodes = (
        node("a", 3, show="x", unshown=["y"], next={"b": 1}),
        node("b", 2, show="y", next={"c": 2}),
        node("c", 1, show="z"),
    )
    refuse(certificate(trap, game_claim("adaptive", 3, policy(*nodes), {})), "sure to fit", true=None)


@pytest.mark.parametrize(
    ("lower", "reason"),
    [
        (ALIVE, "too few rounds"),
        (adversary(node("a", 1, next=[])), "no reply to 'x'"),
        (adversary(node("a", 1, next=[0])), "no reply to 'x'"),  # circular
        (adversary(node("a", 1, next=[0, 1], unshown=["y"]), node("b", 0)), "no reply to 'x'"),
        (adversary(node("a", 1, next=[0, 1]), node("t", 0)), "not accepted"),
        (adversary(node("a", 1, next=[0, 1]), node("", 0)), "not accepted"),
        (adversary(node("b", 1, next=[])), "not at the start"),
        (adversary(node("a", 1, shown=["y"], next=[])), "not at the start"),
        (adversary(node("b", 1, next=[]), starts=["b"]), "starts of the claim"),
        (adversary(node("a", 1, next=[]), target="b"), "another target"),
        ({"by": "cover", "rivals": ["a", "b"], "steps": [["disjoint", 0, 1]]}, "no such rule"),
    ],
)
def test_adversaries(lower, reason):
    refuse(certificate(DIRECT, game_claim("adaptive", 2, SLOW, lower)), reason)


def test_an_adversary_keeps_its_rounds_and_its_assumptions():
    slow = policy(node("a", 3, show="x", unshown=["y"], next={"b": 1}), WINS["nodes"][1])
    short = adversary(node("a", 2, unshown=["y"], next=[1, 2]), node("b", 0), node("a", 0))
    refuse(certificate(DETOUR, game_claim("adaptive", 3, slow, short)), "a reply survives too few")
    revived = adversary(node("a", 2, next=[0, 1]), node("b", 2, next=[0, 1]))
    refuse(certificate(DETOUR, game_claim("adaptive", 3, slow, revived)), "assumes too much")
    both = adversary(node("a", 2, unshown=["y"], next=[1]), node("b", 1, shown=["x", "y"], next=[]))
    refuse(certificate(DETOUR, game_claim("adaptive", 3, slow, both)), "assumes too much")


def test_what_holds_against_a_sequence_does_not_against_a_policy(request):
    tiny = ot.certify(ot.gap(ot.load(request.config.rootpath / "instances/tiny_gap.json")))
    adaptive, fixed = tiny["claims"]
    (root,) = adaptive["upper"]["d"]["starts"].values()
    adaptive["upper"]["d"]["nodes"][root]["rounds"] = 3
    refuse(tiny | {"claims": [adaptive | {"value": 3, "lower": fixed["lower"]}]}, "no such rule")
    nodes = [
        node("a", 2, unshown=["x1", "x2"], next=[1, 2, 3]),
        node("bc", 1, shown=["x0"], next=[4, 5]),
        node("a", 1, shown=["x1"], unshown=["x2"], next=[4, 6]),
        node("a", 1, shown=["x2"], unshown=["x1"], next=[5, 6]),
        *(node(h, 0) for h in "bca"),
    ]
    lower = adversary(*nodes, target="d", starts=["a"])
    refuse(tiny | {"claims": [adaptive | {"value": 3, "lower": lower}]}, "sees the learner's hypothesis")
    search = lower | {"by": "search", "landmarks": []}
    assert "takes 3 rounds" in str(ot.verify(tiny | {"claims": [fixed | {"lower": search}]}))


def landmarks(*pairs, **more):
    listed = [{"examples": list(examples), "refuge": list(refuge)} for examples, refuge in pairs]
    return {"by": "landmarks", "landmarks": listed, "steps": [["disjoint", *range(len(pairs))]]} | more


@pytest.mark.parametrize(
    ("lower", "reason"),
    [
        (landmarks(("x", "a"), ("y", "a")), "no reply to 'x'"),
        (landmarks(("x", "a"), ("y", "at")), "has the target"),
        (landmarks(("x", "a"), ("y", "b")), "lacks a start"),
        (landmarks(("x", "a"), ("y", "ab")), "no reply to 'x'"),
        (landmarks(("x", "a"), by="search", nodes=[node("a", 1, unhit=[0])]), "too few landmarks"),
        (landmarks(("x", "a"), by="search", nodes=[node("a", 1, unhit=[0, 0], unshown=["y"])]), "too few landmarks"),
    ],
)
def test_landmarks(lower, reason):
    refuse(certificate(DIRECT, game_claim("non-adaptive", 2, sequence("xy"), lower)), reason)


def test_a_refuge_may_not_revive_a_hypothesis():
    refuse(certificate(DETOUR, game_claim("non-adaptive", 3, sequence("xyx"), landmarks(("", "ab")))), "no reply")


def test_a_landmark_that_was_met_counts_no_more():
    nodes = [node("a", 2, unshown=["y"], next=[1, 2]), node("b", 1, unhit=[0, 1]), node("a", 1, unhit=[0, 1])]
    lower = landmarks(("x", "a"), ("y", "ab"), by="search", nodes=nodes)
    refuse(certificate(DETOUR, game_claim("non-adaptive", 3, sequence("xyx"), lower)), "too few landmarks")


def test_known_and_hidden_starts_are_different_questions():
    each = {"by": "sequences", "examples": {"a": ["x"], "b": ["y"]}}
    both = landmarks(("x", "a"), ("y", "b"), starts=["a", "b"])
    assert ot.verify(certificate(DIRECT, game_claim("non-adaptive", 2, sequence("xy"), both, "ab", hidden=True)))
    refuse(certificate(DIRECT, game_claim("non-adaptive", 2, sequence("xy"), both, "ab")), "one start")
    refuse(certificate(DIRECT, game_claim("non-adaptive", 1, each, landmarks(("x", "a")), "ab", True)), "no such rule")
    refuse(certificate(DIRECT, game_claim("non-adaptive", 1, sequence("x"), {}, "ab", True)), "may hold 'b'")


def test_starts_in_a_string_match_no_longer_name():
    rows = {"a": "1100", "b": "1010", "ab": "0001"}
    instance = table(rows, preference=[[0, 2, 2, 1], [2, 0, 2, 1], [2, 2, 0, 1], [0] * 4])
    lower = landmarks(("xy", "a"), ("w", ["ab"]), starts="ab")
    refuse(certificate(instance, game_claim("non-adaptive", 2, sequence("xw"), lower, "ab", True)), "wrong type")


def test_expected_costs():
    def values(by, *states):
        return {"by": by, "states": [dict(zip(("holds", "shown", "value", "show"), s, strict=False)) for s in states]}

    honest = values("equations", ("a", [], 2, "x"), ("b", ["x"], 1, "y"))
    assert ot.verify(certificate(DETOUR, game_claim("expected", 2, honest, honest | {"by": "inequalities"})))
    for value, upper, lower, reason in [
        (1, values("equations", ("a", [], 1, "x"), ("b", ["x"], 0, "y")), {}, "equation fails"),
        (1, values("equations", ("a", [], 1, "y"), ("a", ["y"], 0, "y")), {}, "equation fails"),  # it never ends
        (1, values("equations", ("a", [], 1, "x")), {}, "missing"),
        (3, honest, values("inequalities", ("a", [], 3)), "beats its value"),
        (3, honest, values("inequalities", ("a", [], 2)), "falls short"),
    ]:
        refuse(certificate(DETOUR, game_claim("expected", value, upper, lower)), reason)


def test_gaps():
    claim = without(game_claim("gap", 1, {}, {}), "upper", "lower")
    refuse(certificate(STAR, claim), "has no gap")
    # The cost is 2 from a, and 1 from b. The two do not make a gap.
    instance = DETOUR | {"preference": [[0, 1, 2], [2, 0, 1], [0, 0, 0]]}
    quick = {"by": "policy", "starts": {"b": 0}, "nodes": [node("b", 1, show="y")]}
    part = {"non-adaptive": sequence("xy"), "adaptive": ALIVE | {"starts": ["a"]}}
    lower = {"start": "b", "adaptive": quick, "non-adaptive": landmarks(("x", "a"), ("y", "ab"), starts=["a"])}
    claim |= {"upper": {"t": {"a": part}}, "lower": lower | {"target": "t"}}
    refuse(certificate(instance, claim), "another start")
    refuse(certificate(instance, claim | {"value": 0}), "too few rounds", true=True)


def test_a_claim_is_checked_against_its_own_instance():
    claim = game_claim("non-adaptive", 1, sequence("x"), landmarks(("x", "a")))
    reordered = DIRECT | {"hypotheses": {h: DIRECT["hypotheses"][h] for h in "atb"}}
    assert reordered == DIRECT
    refuse(certificate(DIRECT, claim, claim | {"instance": reordered}), "claim 2: .* may hold 'b'")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"target": "b"}, "another 'target'"),
        ({"start": "b"}, "another 'starts'"),
        ({"hide_start": True}, "another 'hide_start'"),
        ({"noise": 0.1}, "does not know"),
        ({"format": "optteach-instance/3"}, "format of the instance"),
        ({"family": "two-rec:3"}, "one class"),
        ({"examples": ["x", "x"]}, "one name"),
        ({"hypotheses": {"a": [1, 0], "b": [0, 0], "t": [0, 0]}}, "distinct"),
        ({"hypotheses": {"a": [1, 0], "b": [0, float("nan")], "t": [0, 0]}}, "wrong type"),
        ({"hypotheses": {"a": [1, 0], "b": [0, None], "t": [0, 0]}}, "null needs"),
        ({"hypotheses": {"a": [1, 0], "b": [0, None], "t": [0, 0]}, "missing": "unknown"}, "unknown labels"),
        ({"preference": [None, [0, 0, 0], [0, 0, 0]]}, "from 'a' is needed"),
        ({"preference": [[0, float("nan"), 1]] * 3}, "wrong type"),
        ({"preference": [[0, 2, 1], [0], [0, 0, 0]]}, "a number for each"),
        ({"preference": [["0", "2", "1"]] * 3}, "wrong type"),
    ],
)
def test_instances(change, reason):
    claim = game_claim("non-adaptive", 1, sequence("x"), landmarks(("x", "a")))
    refuse(certificate(DIRECT | change, claim), reason, true=None)


@pytest.mark.parametrize(
    ("instance", "change", "reason"),
    [
        (DIRECT, {"about": "xtd"}, "no rules"),
        (DIRECT, {"value": "1/2"}, "must be whole"),
        (DIRECT, {"value": "1e999999999"}, "whole number"),
        (DIRECT, {"starts": []}, "needs starts"),
        (DIRECT, {"starts": ["a", "nobody"]}, "'nobody' is missing"),
        ("__import__('os').getcwd()", {}, "no statement of this family"),
        ({"family": "two-rec:3", "preference": "hamming"}, {}, "no such learner"),
        ({"family": "threshold:3", "preference": "classical"}, {}, "no such learner"),
        ("two-rec:9999", {}, "more than 4,096 cells"),
        ("two-rec:64", {"target": None}, "too large to list"),
        ("two-rec:64", set_claim(0, "", []) | {"target": "0,0-0,0", "upper": {"0,0-0,0": []}, "lower": {}}, "leaves"),
        ("two-rec:64", {"about": "rtd", "upper": [], "lower": {}}, "listed class"),
        (DIRECT | {"costs": [f"1/{10**4000 + k}" for k in (1, 3)]}, set_claim(None, "xy", [], ""), "too many digits"),
    ],
)
def test_questions(instance, change, reason):
    claim = game_claim("non-adaptive", 1, sequence("x"), landmarks(("x", "a")))
    claim = {"value": 1} if change.get("about") in ("teaching-set", "rtd") else claim
    refuse(certificate(instance, claim | change), reason, true=None)
