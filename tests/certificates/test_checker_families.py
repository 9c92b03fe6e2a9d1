"""The checker's classes and learners against their definitions, and certificates of the families."""

from random import Random

import pytest
from brute.proof import Truth, family_table, is_true

import optteach as ot
from optteach.checker.families import Threshold, TwoRec
from optteach.checker.problems import Listed


@pytest.mark.parametrize("name", ["two-rec:1x7", "two-rec:2x4", "two-rec:4x2", "two-rec:3x3", "threshold:9"])
def test_family_is_as_defined(name):
    (family, size), table, budget = name.split(":"), family_table(name), ot.Budget().check
    own = (TwoRec if family == "two-rec" else Threshold)(*map(int, size.split("x")), family, budget)
    truth, rng = Truth(name), Random(name)
    for problem in (own, Listed(table, budget)):
        assert sorted(problem.hypotheses()) == sorted(truth.names)
        assert problem.examples == table["examples"]
        for _ in range(600):
            target, h = rng.choices(truth.names, k=2)
            shown = frozenset(rng.choices(truth.columns, k=rng.randrange(9)))
            mask = sum(1 << x for x in shown)
            assert problem.errors(target, h) == sum(1 << x for x in truth.differ(target, h))
            assert sorted(problem.favourites(target, h, mask)) == sorted(truth.favourites(target, h, shown))
            alive = [g for g in truth.names if not truth.differ(target, g) & shown]
            assert sorted(problem.consistent(target, mask)) == sorted(alive)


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
    for _ in range(12):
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
