"""`certify`: its limits, users' own classes and learners, and the proofs that small random problems do not reach."""

import dataclasses
import json
from itertools import combinations, count
from random import Random

import numpy as np
import pytest
from brute.proof import is_true

import optteach as ot
from optteach.certificates import branching, graphs
from optteach.certificates import certificate as writing
from optteach.certificates.statement import Statement
from optteach.certificates.states import StateProofs
from optteach.checker.games import Game
from optteach.checker.problems import Listed
from optteach.model.policy import Node


class Points(ot.HypothesisSpace):
    """The subsets of 40 points, as masks. It cannot be listed."""

    examples, size = tuple(range(40)), 2**40

    def row(self, hypothesis):
        return np.array([hypothesis >> x & 1 for x in self.examples])

    def rivals(self, target, shown):
        return [target ^ 1 << x for x in self.examples if not shown >> x & 1]


class Corrects(ot.Learner):
    """Changes the labels that it is told are wrong, and no others."""

    stable = True

    def favourites(self, game, current, shown):
        return [current ^ game.errors(current) & shown]


class Expiring(ot.Budget):
    """Ends when it has been asked so many times."""

    def __init__(self, polls):
        super().__init__()
        self.polls = polls

    @property
    def stopped(self):
        self.polls -= 1
        return "time limit" if self.polls < 0 else None


@pytest.mark.parametrize(
    ("solve", "says"),
    [
        (ot.gap, "non-adaptive teacher takes 3 rounds"),
        (lambda instance: ot.adaptive_policy(instance, objective="expected"), "takes 3 rounds on average"),
        (ot.teaching_set, "has size 40"),
    ],
)
def test_a_class_that_cannot_be_listed(solve, says, tmp_path):
    instance, path = ot.Instance(Points(), Corrects(), start=0b10110, target=0), tmp_path / "proof.json"
    if "average" in says:  # the expected cost visits every set of examples that could matter
        instance.cls.examples = tuple(range(5))
    ot.certify(solve(instance), path)
    assert says in str(ot.verify(path, instance))
    assert "the instance that was passed (this relies on its code)" in str(ot.verify(path, instance))
    with pytest.raises(ot.Rejected, match=r"call optteach\.verify\(certificate, instance\)"):
        ot.verify(path)
    with pytest.raises(ot.Rejected, match="other examples"):
        ot.verify(path, ot.load("warmuth"))


def test_the_proof_is_checked_against_the_learner_that_is_passed():
    class Guesses(ot.Learner):
        stable = True

        def favourites(self, game, current, shown):
            return [game.target if game.errors(current) & shown else current]

    instance = ot.Instance(Points(), Corrects(), start=0b111, target=0)
    with pytest.raises(ot.Rejected):
        ot.verify(ot.certify(ot.gap(instance)), instance.replace(preference=Guesses()))


def test_two_hypotheses_of_a_users_class_that_print_alike():
    class Alike(int):
        def __str__(self):
            return "1"

    class Confuses(ot.Learner):
        stable = True

        def favourites(self, game, current, shown):
            return [Alike(2)]

    instance = ot.Instance(Points(), Corrects(), start=1, target=0)
    with pytest.raises(ot.Rejected, match="print alike"):
        ot.verify(ot.certify(ot.gap(instance)), instance.replace(preference=Confuses()))


def test_a_preference_function_is_written_as_the_rows_needed():
    cls = ot.HypothesisClass.from_function(combinations(range(14), 2), range(14), lambda h, x: h[0] <= x < h[1])
    instance = ot.Instance(cls, lambda h, g: (abs(h[0] - g[0]), abs(h[1] - g[1])), start=(2, 7), target=(3, 5))
    certificate = json.loads(json.dumps(ot.certify(ot.gap(instance))))
    rows = certificate["instance"]["preference"]
    assert 0 < sum(row is not None for row in rows) < len(rows) / 2
    assert len(ot.verify(certificate).statements) == 2


def test_twins_and_names_that_print_alike():
    cls = ot.HypothesisClass([[0, 0], [1, 0], [1, 0], [0, 1]], [1, "1", "twin", None], [2, "2"])
    certificate = ot.certify([ot.dimension(cls, "td-mean"), ot.teaching_set(cls, "twin"), ot.gap(cls, 1, start="twin")])
    assert is_true(certificate)


def test_the_equations_of_a_policy_with_a_cycle():
    """From the hub the learner draws the target one time in three, and a repeated example sends it back to the hub."""
    rows = {"t": [0] * 4, "hub": [0, 1, 1, 1]} | {f"u{i}": [int(i == j) for j in range(4)] for i in range(4)}

    def sigma(h, g):
        return g not in ("t", "u1", "u2") if h == "hub" else {"hub": 0, "t": 9}.get(g, 1)

    instance, budget = ot.Instance(rows, sigma, "u0", "t"), ot.Budget()
    statement = Statement(instance)
    policy = ot.Policy({"u0": 0}, [Node(0, {"hub": 1}), Node(0, {"t": None, "u1": 0, "u2": 0})])
    proof = StateProofs(instance.game, statement, budget).equations(policy, ["u0"])
    assert Game(Listed(statement.data([{}]), budget.check), "t").upper("expected", ["u0"], False, proof) == 6


@pytest.mark.parametrize("engine", ["search", "cp-sat", "ilp"])
def test_covers_that_need_every_rule(engine):
    rules = set()
    for seed in range(6):
        rng = Random(seed)
        rows = [[0] * 24] + [
            [int(x in row) for x in range(24)] for row in (rng.sample(range(24), 3) for _ in range(50))
        ]
        costs = [f"{rng.randint(5, 15)}/10" for _ in range(24)] if seed % 2 else None
        result = ot.teaching_set(rows, 0, costs=costs, engine=engine)
        (claim,) = ot.certify(result)["claims"]
        assert claim["value"] == result.to_dict()["value"]
        rules |= {step[0] for step in claim["lower"]["0"]["steps"]}
    assert rules == {"split", "drop", "disjoint", "dual"}


def test_a_wrong_optimum_gets_no_certificate(tmp_path):
    right = ot.teaching_set([[0, 0], [1, 0], [1, 1]], 0)
    for value, examples in ((2, (0, 1)), (0, ())):
        with pytest.raises(AssertionError, match="does not accept this result"):
            ot.certify(dataclasses.replace(right, lower=value, upper=value, examples=examples), tmp_path / "p.json")
    assert not list(tmp_path.iterdir())


def test_a_stop_at_any_moment_leaves_the_path_as_it_was(tmp_path):
    instance, path = ot.load("two-rec:1x6"), tmp_path / "proof.json"
    results = [ot.gap(instance), ot.adaptive_policy(instance, objective="expected"), ot.teaching_set(instance)]
    path.write_text("old")
    for polls in count(0, 23):
        try:
            ot.certify(results, path, time_limit=Expiring(polls))
            break
        except ot.Stopped as reason:
            assert str(reason) == "no certificate was made: time limit"
            assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    assert polls > 100
    assert len(ot.verify(path).statements) == 4
    with pytest.raises(ot.Stopped):
        ot.verify(path, time_limit=Expiring(10))


@pytest.mark.parametrize("limit", [(branching, "MAX_STEPS"), (graphs, "MAX_NODES"), (writing, "MAX_BYTES")])
def test_a_proof_past_a_size_limit_is_not_written(limit, monkeypatch, tmp_path):
    monkeypatch.setattr(*limit, -1)
    with pytest.raises(ot.Stopped, match=r"no certificate was made: .*the proof"):
        ot.certify(ot.gap(ot.load("two-rec:1x6")), tmp_path / "proof.json")
    assert not list(tmp_path.iterdir())


def test_what_cannot_be_certified(tmp_path):
    warmuth = ot.load("warmuth")
    with pytest.raises(ot.Stopped, match="the optimum is not proved"):
        ot.certify(ot.gap(ot.load("two-rec:8"), time_limit=0))
    with pytest.raises(ot.InputError, match="'upper' or 'lower'"):
        ot.certify(ot.dimension(warmuth, "vcd"), bound="both")
    with pytest.raises(ot.InputError, match="made from the results"):
        ot.certify(warmuth)
    with pytest.raises(ot.InputError, match="cannot write"):
        ot.certify(ot.dimension(warmuth, "td"), tmp_path / "absent" / "proof.json")
