import pickle
from itertools import product
from random import Random

import pytest
from brute import game as brute

import optteach as ot
from optteach.families.catalogue import FAMILIES, family_of
from optteach.teachers import teacher

BOTH = ["lattice-adaptive", "lattice-non-adaptive"]


def by_definition(n):
    nodes = list(product(range(n), repeat=2))
    sigma = [[(abs(i - k) + abs(j - m), -k - m) for k, m in nodes] for i, j in nodes]
    target = nodes.index((n - 2, n - 2))
    return brute.plain([[int(h == x) for x in nodes] for h in nodes], sigma, target, set(range(n * n)) - {target})


def worst(name, instance):
    return ot.evaluate(teacher(name, instance, Random(0)), instance).worst


def test_the_instance_follows_its_definition():
    instance, rules, rng = ot.load("lattice:5"), by_definition(5), Random(0)
    names = instance.cls.hypotheses
    assert (instance.start, instance.target) == ("1,1", "3,3")
    assert instance.examples_in(instance.game.allowed) == tuple(names[x] for x in sorted(rules.examples))
    for _ in range(200):
        current, shown = rng.randrange(25), rng.sample(rules.examples, rng.randrange(25))
        favourites = instance.favourites(names[current], [names[x] for x in shown])
        assert favourites == [names[h] for h in rules.favourites(current, rules.space_after(shown))]


@pytest.mark.parametrize(("n", "adaptive", "non_adaptive"), [(4, 3, 4), (5, 6, 8)])
def test_the_known_optima(n, adaptive, non_adaptive):
    found = ot.gap(ot.load(f"lattice:{n}"))
    assert (found.adaptive.value, found.non_adaptive.value) == (adaptive, non_adaptive)


@pytest.mark.parametrize("n", range(4, 9))
def test_the_walks_cost_three_and_four_examples_for_each_size(n):
    assert [worst(name, ot.load(f"lattice:{n}")) for name in BOTH] == [3 * (n - 3), 4 * (n - 3)]


@pytest.mark.parametrize("name", BOTH)
def test_both_teach_any_target_from_any_start(name):
    family = ot.load("lattice:4")
    assert all(worst(name, family.replace(start=None, target=h)) for h in family.cls.hypotheses)
    assert worst(name, family.replace(start=None, hide_start=True)) <= 15


def test_the_adaptive_teacher_follows_a_noisy_learner():
    trials = ot.simulate(ot.load("lattice:6"), noise=0.3, learners=20).teachers
    assert list(trials) == ["random", "classical", *reversed(BOTH)]
    assert trials["lattice-adaptive"].count("taught") == 20


def test_a_folder_is_a_family():
    assert family_of(pickle.loads(pickle.dumps(ot.load("lattice:4"))).cls) is FAMILIES["lattice"]
    assert family_of(ot.load("warmuth").cls).teachers == {}


def test_refusals():
    with pytest.raises(ot.InputError, match="from 4 up"):
        ot.load("lattice:3")
    with pytest.raises(ot.InputError, match="lattice family only"):
        teacher("lattice-adaptive", ot.load("two-rec:4"), Random(0))
    with pytest.raises(ot.InputError, match="cannot keep to the allowed examples"):
        teacher("lattice-adaptive", ot.load("lattice:4").replace(allowed=["1,1"]), Random(0))
