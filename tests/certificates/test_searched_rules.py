"""The rules that small random problems seldom reach, against brute force."""

from dataclasses import replace
from itertools import combinations, product
from math import inf
from random import Random

import pytest
from brute import dimensions
from brute import game as brute
from brute.proof import is_true
from games import instance_of
from pysat.formula import CNF
from pysat.solvers import Solver

import optteach as ot
from optteach.certificates import branching, games, measures
from optteach.checker.covers import Exhaustive
from optteach.checker.formulas import Formula, local_formula, no_clash_formula, refute
from optteach.checker.problems import Listed


def accepts(rows, claim, **more):
    instance = {"examples": list(map(str, range(len(rows[0])))), "hypotheses": {str(i): r for i, r in enumerate(rows)}}
    try:
        return bool(ot.verify({"format": "optteach-certificate/2", "instance": instance | more, "claims": [claim]}))
    except ot.Rejected:
        return False


def test_the_exhaustive_search():
    rng = Random(0)
    for _ in range(400):
        rows = [rng.getrandbits(8) & rng.getrandbits(8) | 1 << rng.randrange(8) for _ in range(rng.randrange(12))]
        taken, barred, most = 1 << rng.randrange(9) >> 1, rng.getrandbits(8) & rng.getrandbits(8), rng.randrange(5)
        free = [1 << x for x in range(8) if not barred >> x & 1]
        sets = (sum(chosen) | taken for k in range(most + 1) for chosen in combinations(free, k))
        found = any(all(row & chosen for row in rows) for chosen in sets)
        assert Exhaustive(rows, 8, lambda: None).covers(taken, barred, most) == found


def test_a_dense_cover_leaves_its_last_examples_to_the_checker(monkeypatch):
    monkeypatch.setattr(branching, "WRITTEN_OUT", 3)
    certificate = ot.certify(ot.teaching_set(ot.load("random:300x24"), "h0"))
    (claim,) = certificate["claims"]
    steps = claim["lower"]["h0"]["steps"]
    assert any(step[0] == "exhaust" for step in steps)
    steps[:] = [["exhaust", step[1] + 1] if step[0] == "exhaust" else step for step in steps]
    with pytest.raises(ot.Rejected, match="examples are enough"):
        ot.verify(certificate)


def test_no_satisfiable_formula_is_refuted():
    rng, refuted = Random(0), 0

    def clause(most):
        return [rng.choice([-1, 1]) * rng.randint(1, 4) for _ in range(rng.randint(1, most))]

    for _ in range(1500):
        formula = Formula(lambda: None)
        clauses = [clause(2) + clause(2) for _ in range(rng.randint(6, 16))]
        formula.clauses = list(map(list, clauses))
        try:
            refute(formula, [clause(2) for _ in range(rng.randrange(3))])
        except ot.Rejected:
            continue
        refuted += 1
        choices = product(*([v, -v] for v in range(1, 5)))
        assert not any(all(set(own) & set(true) for own in clauses) for true in choices)
    assert refuted > 50


def test_searches_and_counts_prove_no_false_bound():
    rng, proved = Random(1), set()
    for _ in range(120):
        labels = rng.choice([2, 2, 3])
        rows = list({tuple(rng.randrange(labels) for _ in range(3)) for _ in range(rng.randint(1, 10))})[:8]
        core = list(map(str, range(len(rows))))
        cells = [[rng.choice(core), rng.sample("012", rng.randint(1, 3)), rng.randint(1, 2)] for _ in range(6)]
        truths = {"queries": dimensions.queries(rows), "nctd": dimensions.nctd(rows)}
        for value in range(5):
            at_least = {"bound": "lower", "value": value}
            assert accepts(rows, at_least | {"about": "queries"}) == (value <= truths["queries"])
            if labels == 2:
                assert accepts(rows, {"about": "vcd", "bound": "upper", "value": value}) == (
                    value >= dimensions.vcd(rows)
                )
            for by in ("edges", "samples", "weights"):
                if value and accepts(
                    rows, at_least | {"about": "nctd", "lower": {"by": by, "core": core, "cells": cells}}
                ):
                    assert value <= truths["nctd"]
                    proved.add(by)
            counted = at_least | {"about": "pbtd-local", "starts": ["0"], "lower": {"by": "counting"}}
            if len(rows) <= 4 and value and accepts(rows, counted):
                assert value <= dimensions.pbtd_local(rows, rows[:1])
    assert proved == {"edges", "samples", "weights"}


@pytest.mark.parametrize(
    ("name", "measure", "options", "value"),
    [
        ("powerset:5", "nctd", {}, 3),
        ("powerset:4", "nctd", {"allowed": "positive"}, 4),
        ("warmuth", "nctd", {}, 2),
        ("warmuth", "nctd", {"allowed": "positive"}, 2),
        ("warmuth", "pbtd-local", {}, 2),
        ("powerset:4", "pbtd-local", {"start": "0000"}, 2),
        ("halfspaces:3", "vcd", {}, 4),
        ("singletons:30", "queries", {}, 30),
    ],
)
def test_known_measures(name, measure, options, value):
    instance = ot.load(name).replace(**options)
    certificate = ot.certify(ot.dimension(instance, measure))
    assert certificate["claims"][0]["value"] == value
    assert f"({measure})" in str(ot.verify(certificate, instance))


def test_a_lower_bound_that_is_too_large_is_written_as_a_formula(monkeypatch, tmp_path):
    monkeypatch.setattr(measures, "MAX_CONFLICTS", 0)
    result = replace(ot.dimension(ot.load("warmuth"), "nctd"), reason="formula")
    with pytest.raises(ot.Stopped, match=r"too large for the checker.*Wrote .*p\.json\.nctd\.cnf"):
        ot.certify(result, tmp_path / "p.json")
    (written,) = tmp_path.iterdir()
    assert not Solver(bootstrap_with=CNF(from_file=written)).solve()
    assert "(nctd) is at most 2" in str(ot.verify(ot.certify(result, bound="upper")))
    monkeypatch.undo()
    assert ot.certify(result)["claims"][0]["lower"]["by"] == "refutation"


def test_the_last_round(monkeypatch):
    monkeypatch.setattr(games, "DEEP", 2)
    rng, used = Random(2), 0
    for _ in range(40):
        game = brute.widened(brute.deep_game(rng, 6, 5), rng, rng.random() < 0.3, rng.random() < 0.3)
        certificate = ot.certify(ot.gap(instance_of(game, "local", 1)))
        assert is_true(certificate)
        used += certificate["claims"][0]["lower"].get("by") == "last-round"
    assert used > 5


def test_thirty_singletons_that_like_the_target_last():
    rows = [[int(x == h) for x in range(30)] for h in range(31)]
    instance = ot.Instance(rows, lambda h, g: 99 if g == 30 else (g - h) % 30, 0, 30)
    assert str(ot.verify(ot.certify(ot.gap(instance)))).count("takes 30 rounds") == 2


def test_only_a_learner_that_stays_may_postpone():
    """The second example agrees with everything that the adversary holds, and yet sends this learner to the target."""
    rows = [[1, 0], [0, 1], [0, 0], [1, 1]]
    nodes = [{"holds": ["0"], "rounds": 1, "next": [1], "unshown": ["1"]}, {"holds": ["1"], "rounds": 0}]
    lower = {"target": "2", "starts": ["0"], "by": "adversary", "nodes": nodes}
    claim = {"about": "adaptive", "target": "2", "starts": ["0"], "hide_start": False, "bound": "lower", "value": 2}
    sigma = [[2, 0, 1, 3], [1, 0, 1, 1], [1, 1, 0, 1], [1, 1, 1, 0]]
    assert brute.adaptive(brute.plain(rows, sigma, 2), 0) == 1
    assert not accepts(rows, claim | {"lower": lower}, preference=sigma)


def test_no_adversary_with_a_reply_left_out_proves_too_much():
    """Take the graph of a game in which one example is not allowed, and offer it for the game in which it is."""
    rng, refused = Random(3), 0
    for _ in range(150):
        game = brute.of_kind(brute.any_game(rng, 9, 5), rng.choice(["sticky", "sticky", "local"]), rng)
        some = rng.sample(list(game.examples), len(game.examples) - 1)
        result = ot.gap(instance_of(game._replace(allowed=some), "local", len(game.rows) - 1))
        certificate = ot.certify(result, bound="lower")
        del certificate["instance"]["allowed"]
        for claim in certificate["claims"]:
            if not is_true(forged := certificate | {"claims": [claim]}):
                refused += 1
                with pytest.raises(ot.Rejected):
                    ot.verify(forged)
    assert refused > 20


def test_the_formulas_say_what_they_should():
    rng = Random(4)
    for _ in range(40):
        rows = list({tuple(rng.randrange(2) for _ in range(3)) for _ in range(rng.randint(2, 4))})
        table = Listed({"examples": list("012"), "hypotheses": {str(i): r for i, r in enumerate(rows)}}, lambda: None)
        table.limit = allowed = rng.choice([None, None, "positive"])
        truths = dimensions.nctd(rows, allowed), dimensions.pbtd_local(rows, rows[:2], allowed)
        for k in range(4):
            formulas = no_clash_formula(table, table.names, k), local_formula(table, table.names[:2], k)
            for formula, truth in zip(formulas, truths, strict=True):
                assert ([] not in formula.clauses and Solver(bootstrap_with=formula.clauses).solve()) == (truth <= k)


def test_a_cover_that_is_too_large_is_written_as_a_formula(monkeypatch, tmp_path):
    monkeypatch.setattr(branching, "MAX_STEPS", -1)
    right = ot.teaching_set(ot.load("random:60x16"), "h0")
    for result, satisfiable in [(right, False), (replace(right, lower=right.value + 1, upper=right.value + 1), True)]:
        with pytest.raises(ot.Stopped, match=r"too large for the checker.*Wrote .*p\.json\.teaching-set\.cnf"):
            ot.certify(result, tmp_path / "p.json")
        (written,) = tmp_path.iterdir()
        assert Solver(bootstrap_with=CNF(from_file=written)).solve() == satisfiable


def test_postponing_proves_no_round_too_many():
    """Against a sequence the maker keeps every reply, so it would find any such proof that the rule allows."""
    rng = Random(5)
    for _ in range(150):
        game = brute.widened(brute.of_kind(brute.any_game(rng, 14, 6), "sticky", rng), rng, rng.random() < 0.3, False)
        start = len(game.rows) - 1
        if 0 < (truth := brute.non_adaptive(game, [start])) < inf:
            result = ot.nonadaptive_sequence(instance_of(game, "sticky", start))
            with pytest.raises(AssertionError, match=r"wins sooner|does not accept"):
                ot.certify(replace(result, lower=truth + 1, upper=truth + 1), bound="lower")
