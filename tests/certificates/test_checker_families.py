"""The checker's classes and learners against their definitions, and certificates of the families."""

from random import Random

import pytest
from brute.proof import Truth, family_table, is_true

import optteach as ot
from optteach.checker.families import Lattice, Threshold, TwoRec
from optteach.checker.problems import Listed


@pytest.mark.parametrize(
    "name", ["two-rec:1x7", "two-rec:2x4", "two-rec:4x2", "two-rec:3x3", "threshold:9", "lattice:5"]
)
def test_family_is_as_defined(name):
    (family, size), table, tick = name.split(":"), family_table(name), ot.Budget().check
    own = {"two-rec": TwoRec, "threshold": Threshold, "lattice": Lattice}[family](
        *map(int, size.split("x")), family, tick
    )
    truth, rng = Truth(table), Random(name)
    names, game = truth.names, truth.game(0)
    for problem in (own, Listed(table, tick)):
        assert sorted(problem.hypotheses()) == sorted(names)
        assert problem.examples == table["examples"]
        for _ in range(400):
            target, h = rng.choices(truth.everyone, k=2)
            shown = set(rng.choices(range(len(truth.examples)), k=rng.randrange(9)))
            mask, alive = sum(1 << x for x in shown), game._replace(target=target).space_after(shown)
            assert problem.errors(names[target], names[h]) == sum(1 << x for x in truth.differ(target, h))
            assert sorted(map(names.index, problem.favourites(names[target], names[h], mask))) == game.favourites(
                h, alive
            )
            assert sorted(map(names.index, problem.consistent(names[target], mask))) == sorted(alive)
            for label in (0, 1):
                assert problem.labelled(names[h], label) == sum((y == label) << x for x, y in enumerate(truth.rows[h]))


def test_lattice():
    certificate = ot.certify(ot.gap(ot.load("lattice:5")))
    adaptive, fixed = ot.verify(certificate, ot.load("lattice:5")).statements
    assert adaptive.startswith("In lattice:5, with only negative examples allowed, for the lattice learner")
    assert "takes 6 rounds" in adaptive
    assert "takes 8 rounds" in fixed
    assert ot.verify(certificate | {"instance": "lattice:5"}).statements == (adaptive, fixed)


def test_the_expected_cost_has_a_state_for_each_rectangle():
    (claim,) = ot.certify(ot.adaptive_policy(ot.load("two-rec:5"), objective="expected"))["claims"]
    assert claim["value"] == "7/2"
    assert len(claim["lower"]["states"]) <= 15 * 6


@pytest.mark.parametrize(
    "name", ["0,0-0,0+1,1-1,1", "0,2-0,2+0,0-0,0", "0,0-0,3", "1,0-0,0", "00,0-0,0", "0,0-0,0+0,2-0,2+2,0-2,0"]
)
def test_a_name_outside_two_rec_is_rejected(name):
    with pytest.raises(ot.Rejected, match="not in the class"):
        TwoRec(3, 3, "two-rec", ot.Budget().check).errors("0,0-0,0", name)


def test_the_gap_on_eight_by_eight():
    question = "In two-rec:8x8, for the two-rec learner, the target '0,0-0,0' and the start '0,0-0,0+0,2-7,7', the best"
    assert ot.verify(ot.certify(ot.gap(ot.load("two-rec:8")))).statements == (
        f"{question} adaptive teacher takes 6 rounds in the worst case.",
        f"{question} non-adaptive teacher takes 48 rounds in the worst case.",
    )


def test_random_pairs_on_a_grid():
    instance, rng = ot.load("two-rec:2x4"), Random(1)
    for _ in range(6):
        assert is_true(ot.certify(ot.gap(instance, instance.cls.draw(rng), start=instance.cls.draw(rng))))


@pytest.mark.parametrize("measure", ["adaptive", "non-adaptive", "gap", "td-mean", "rtd"])
@pytest.mark.parametrize("name", ["two-rec:1x5", "threshold:5"])
def test_measures_of_a_family(name, measure):
    assert is_true(ot.certify(ot.dimension(ot.load(name), measure)))


@pytest.mark.parametrize("learner", ["classical", "hamming", None])
def test_two_rec_with_each_learner(learner):
    instance = ot.load("two-rec:2x3")
    instance = instance.replace(preference=learner or instance.preference)
    results = [ot.gap(instance), ot.teaching_set(instance, costs=range(1, 7)), ot.dimension(instance, "td")]
    assert is_true(ot.certify(results))
