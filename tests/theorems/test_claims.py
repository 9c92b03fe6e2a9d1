"""False claims about the manual's shop, each kind of premise, and the command."""

# ruff: noqa: E731

import json
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from brute.theorems import Played
from click.testing import CliRunner
from countdown import Countdown

import optteach as ot
from optteach.cli import main

POLICY, ADVERSARY, SEQUENCE, LANDMARKS = range(4)


def changed(shop, position, change=lambda _: {}, **rules):
    """The shop with one of its claims, in which `change(self)` replaces some parts."""
    return type("Shop", (shop,), {"claims": lambda s: [replace(shop.claims(s)[position], **change(s))], **rules})


def run(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.mark.parametrize(
    ("position", "change", "failing"),
    [
        (POLICY, lambda s: {"move": lambda h: h[1] - 1}, "step"),
        (POLICY, lambda s: {"move": lambda h: h[1]}, "move"),
        (POLICY, lambda s: {"halving": None}, "step"),
        (POLICY, lambda s: {"halving": lambda h: s.length(h) - 1}, "measures"),
        (POLICY, lambda s: {"halving": lambda h: max(1, s.length(h) - 1)}, "step"),
        (POLICY, lambda s: {"halving": lambda h: [s.length(h), h[0] + 1]}, "step"),
        (POLICY, lambda s: {"invariant": lambda h: False}, "start"),
        (POLICY, lambda s: {"invariant": lambda h: h == s.start()}, "step"),
        (ADVERSARY, lambda s: {"halving": lambda h: s.length(h) + 1}, "step"),
        (ADVERSARY, lambda s: {"halving": lambda h: [s.length(h)] * 2}, "step"),
        (ADVERSARY, lambda s: {"halving": None, "falling": s.length}, "step"),
        (ADVERSARY, lambda s: {"falling": lambda h: 2}, "step"),
        (ADVERSARY, lambda s: {"invariant": lambda h: False}, "start"),
        (ADVERSARY, lambda s: {"invariant": lambda h: True, "halving": lambda h: 100}, "open"),
        (SEQUENCE, lambda s: {"box": (0, max(0, s.N - 2))}, "cover"),
        (SEQUENCE, lambda s: {"box": (1, s.N)}, "cells"),
        (SEQUENCE, lambda s: {"invariant": lambda h: False}, "start"),
        (SEQUENCE, lambda s: {"invariant": lambda h: h == s.start()}, "step"),
        (LANDMARKS, lambda s: {"box": (0, s.N)}, "cells"),
        (LANDMARKS, lambda s: {"box": [(9, 0), (9, 0)], "example": sum}, "box"),
        (LANDMARKS, lambda s: {"box": (0, 2 * s.N - 1), "example": lambda cell: cell // 2}, "distinct"),
        (LANDMARKS, lambda s: {"refuge": lambda h, x: False}, "start"),
        (LANDMARKS, lambda s: {"refuge": lambda h, x: True}, "open"),
        (LANDMARKS, lambda s: {"refuge": lambda h, x: s.is_span(h)}, "step"),
    ],
)
def test_a_false_claim_is_refuted(shop, position, change, failing):
    theorem = ot.prove(changed(shop, position, change))
    case = theorem.counterexample
    assert (theorem.status, theorem.statements, theorem.exact("adaptive")) == ("refuted", [], None)
    assert case.obligation.endswith(failing)
    assert case.replayed == (failing == "step")
    if case.replayed:
        assert list(case.favourites) == Played(shop, **case.sizes).favourites(
            case.hypothesis, frozenset([case.example])
        )
        assert case.reply in case.favourites


@pytest.mark.parametrize(
    ("position", "rules", "failing"),
    [
        (ADVERSARY, {"is_hypothesis": lambda s, h: h[0] <= h[1]}, "family-distinct"),
        (SEQUENCE, {"target": lambda s: (1, 1)}, "family-target"),
        (SEQUENCE, {"start": lambda s: (0, s.N + 1)}, "family-start"),
        (SEQUENCE, {"allowed": lambda s, x: x != 4}, "cells"),
        (POLICY, {"allowed": lambda s, x: x != 4}, "move"),
        (ADVERSARY, {"accept": lambda s, h: h == (2, 3)}, "open"),
        (LANDMARKS, {"accept": lambda s, h: h == (2, 3)}, "open"),
    ],
)
def test_the_family_itself_can_make_a_claim_false(shop, position, rules, failing):
    theorem = ot.prove(changed(shop, position, **rules))
    assert (theorem.status, theorem.statements) == ("refuted", [])
    assert theorem.counterexample.obligation.endswith(failing)


@pytest.mark.parametrize(("size", "replayed"), [(40, True), (10**9, False)])
def test_a_claim_that_fails_from_one_size_on_is_refuted_there(shop, size, replayed):
    late = changed(shop, POLICY, lambda s: {"move": lambda h: h[0] if size <= s.N else s.middle(h)})
    case = ot.prove(late).counterexample
    assert (case.sizes, case.hypothesis, case.example, case.replayed) == ({"N": size}, (0, size), 0, replayed)


def test_a_hint_of_replies_that_are_not_safe_proves_nothing(shop):
    lying = changed(shop, POLICY, lambda s: {"halving": None}, replies=lambda s, h, x: [(0, s.N), (-1, -1), (x, x)])
    assert ot.prove(lying).status == "refuted"


@pytest.mark.parametrize(
    ("position", "change", "formula"),
    [
        (POLICY, lambda s: {"halving": None, "falling": s.length}, "N"),
        (POLICY, lambda s: {"halving": lambda h: [2 * s.length(h), 9], "falling": lambda h: 3}, "⌊log₂ (2·N)⌋ + 6"),
        (ADVERSARY, lambda s: {"halving": None}, "1"),
        (ADVERSARY, lambda s: {"halving": lambda h: min(s.length(h), 4)}, "⌊log₂ (N if N ≤ 4 else 4)⌋ + 1"),
        (LANDMARKS, lambda s: {"box": (0, (s.N - 1) // 2), "example": lambda i: 2 * i}, "⌊(N − 1)/2⌋ + 1"),
    ],
)
def test_a_weaker_claim_gives_a_weaker_bound(shop, position, change, formula):
    class Weaker(shop):
        def claims(self):
            claims = super().claims()
            return [replace(claims[position], **change(self)), claims[position ^ 1]]

    theorem = ot.prove(Weaker)
    assert (theorem.status, str(theorem.bounds[0].formula), len(theorem.statements)) == ("proved", formula, 2)
    assert theorem.exact(theorem.bounds[0].teacher) is None


def test_the_shop_of_rules_is_the_tutorials_and_its_formulas_are_its_optima(shop):
    theorem = ot.prove(shop)
    for hours in range(1, 7):
        proved = {teacher: theorem.exact(teacher).at(N=hours) for teacher in ("adaptive", "non-adaptive")}
        assert proved == Played(shop, N=hours).optima()
    assert shop.instance(8).cls.size == 37
    with pytest.raises(ot.InputError, match="for every N ≥ 1"):
        theorem.bounds[0].at(N=0)


def test_a_stopped_proof_is_unknown_wherever_it_stops(shop):
    sequence, statuses = changed(shop, SEQUENCE), []
    for looks in range(0, 400, 7):
        theorem = ot.prove(sequence, time_limit=Countdown(looks))
        statuses.append(theorem.status)
        if theorem.status == "proved":
            break
        assert (theorem.status, theorem.statements, theorem.stopped) == ("unknown", [], "time limit")
    assert statuses[0] == "unknown"
    assert statuses[-1] == "proved"


def test_a_time_limit_stops_the_solver_and_proves_nothing():
    """The measure is at least 1 unless 16 pigeons fit into 15 holes, which Z3 cannot rule out in time."""

    class Pigeons(ot.Rules):
        hypotheses, examples = (lambda self: [(0, 14)] * 16), (lambda self: (0, 15))
        label = lambda self, h, x: sum((x == i) * hole for i, hole in enumerate(h))
        sigma, start, target = (lambda self, h, g: 0), (lambda self: (1,) * 16), (lambda self: (0,) * 16)

        def claims(self):
            apart = lambda h: sum(a == b for a, b in combinations(h, 2)) == 0
            return [ot.ByAdversary(lambda h: h != self.target(), falling=lambda h: 1 - apart(h))]

    theorem = ot.prove(Pigeons, time_limit=1)
    assert (theorem.status, theorem.stopped, theorem.statements) == ("unknown", "time limit", [])


def test_the_command_gives_each_status(shop_file):
    shop_file.write_text(shop_file.read_text() + "print(1)\nclass Edge(Shop):\n  def middle(self, h): return h[0]\n")
    proved, refuted = run("prove", "shop.py:Shop", "--full"), run("prove", "shop.py:Edge")
    assert (proved.exit_code, refuted.exit_code) == (0, 1)
    assert "takes exactly N rounds" in proved.stdout
    assert "4-landmarks-step" in proved.stdout
    assert all(words in refuted.stdout for words in ("N = 3", "(0, 3)", "(1, 3)", "Replayed on the learner"))
    data = json.loads(run("prove", "shop.py:Edge", "--json").stdout)
    wanted = {"sizes": {"N": 3}, "hypothesis": [0, 3], "example": 0, "reply": [1, 3], "replayed": True}
    assert data["status"] == "refuted"
    assert wanted.items() <= data["counterexample"].items()
    stopped = run("prove", "shop.py:Shop", "--time-limit", "0", "--json")
    assert (stopped.exit_code, json.loads(stopped.stdout)["status"]) == (3, "unknown")


def test_other_commands_take_one_size(shop_file):
    taught = run("teach", "shop.py:Shop:5", "--target", "(1, 3)", "--json")
    assert (taught.exit_code, json.loads(taught.stdout)["status"]) == (0, "optimal")
    assert run("gap", "shop.py:Shop:4", "--certificate", "gap.json").exit_code == 0
    ot.save(ot.load("shop.py:Shop:4"), "shop.json")
    shop_file.unlink()
    assert run("verify", "gap.json").exit_code == 0
    assert ot.gap(ot.load("shop.json")).non_adaptive.value == 4


def test_no_data_file_runs_code(shop_file):
    shop_file.write_text("open('ran', 'w').close()\n" + shop_file.read_text())
    ot.save(ot.load("two-rec:3"), "grid.json")
    Path("grid.json").write_text(Path("grid.json").read_text().replace("two-rec:3x3", "shop.py:Shop:3"))
    Path("shop.py:Shop:4").write_text("0,1\n1,1\n")
    assert run("gap", "grid.json").exit_code == 2
    assert ot.load("shop.py:Shop:4").cls.size == 2
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("words", "added", "message"),
    [
        (["prove", "two-rek"], "", "nearest: 'two-rec'"),
        (["prove", "two-rec:8"], "", "write two-rec"),
        (["prove", "shop.py"], "", "FILE.py:NAME"),
        (["prove", "shop.py:Shop:8"], "", "with no size"),
        (["prove", "shop.py:shop"], "", "nearest: 'Shop'"),
        (["prove", "none.py:Shop"], "", "no file is named"),
        (["prove", "shop.py:Shop"], "def (", "SyntaxError"),
        (["prove", "shop.py:Shop"], "raise SystemExit(0)", "SystemExit"),
        (["prove", "shop.py:Shop"], "Shop.claims = lambda self: []", "Shop.claims must give a list"),
        (["prove", "shop.py:Shop"], "Shop.middle = 3", "Shop.move raises TypeError"),
        (["prove", "shop.py:Shop", "--smt", "shop.py"], "", "cannot make the folder"),
        (["gap", "shop.py:Shop"], "", "Shop takes N from 1 up"),
        (["gap", "shop.py:Shop:eight"], "", "FILE.py:NAME:SIZES"),
        (["gap", "shop.py:Shop:3"], "Shop.sizes = 3", "least value of each size"),
    ],
)
def test_bad_input_gets_one_line(shop_file, words, added, message):
    shop_file.write_text(shop_file.read_text() + added)
    result = run(*words)
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)
    assert message in result.stderr


def test_without_z3_the_obligations_are_still_written(monkeypatch, tmp_path):
    monkeypatch.setattr("optteach.theorems.solver.find_spec", lambda _: None)
    result = run("prove", "two-rec", "--smt", str(tmp_path))
    assert (result.exit_code, len(list(tmp_path.iterdir()))) == (2, 22)
    assert "optteach[prove]" in result.stderr
