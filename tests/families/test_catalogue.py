"""Each family is the class that its definition says."""

from itertools import combinations, product

import networkx as nx
import pytest

import optteach as ot
from optteach.families.catalogue import FAMILIES


def concepts(spec):
    cls = ot.load(spec).cls
    return {name: {x for x in cls.examples if cls.label(name, x)} for name in cls.names}


def test_threshold():
    instance = ot.load("threshold:7")
    assert concepts("threshold:7") == {theta: set(range(theta, 8)) for theta in range(1, 8)}
    assert (instance.target, instance.starts, instance.hide_start) == (4, (), True)
    assert instance.favourites(7, [5]) == [5] and instance.favourites(1, [2]) == [3]


def test_subsets_singletons_and_intervals():
    subsets = {frozenset(chosen) for k in range(4) for chosen in combinations(["x0", "x1", "x2"], k)}
    assert set(map(frozenset, concepts("powerset:3").values())) == subsets
    assert concepts("singletons:2") == {1: {1}, 2: {2}, "empty": set()}
    assert concepts("intervals:4") == {f"{a}-{b}": set(range(a, b + 1)) for a in range(1, 5) for b in range(a, 5)}


@pytest.mark.parametrize(("name", "alphabet"), [("monomials", "01x"), ("monotone-monomials", "1x")])
def test_monomials(name, alphabet):
    points = ["".join(bits) for bits in product("01", repeat=3)]
    assert concepts(f"{name}:3") == {
        "".join(pattern): {x for x in points if all(p in ("x", bit) for p, bit in zip(pattern, x, strict=True))}
        for pattern in product(alphabet, repeat=3)
    }


@pytest.mark.parametrize("n", [2, 3, 4])
def test_a_monomial_of_r_literals_needs_r_plus_2_examples(n):
    sizes = ot.teaching_dimension(ot.load(f"monomials:{n}")).sizes
    assert sizes == {name: min(n - name.count("x") + 2, n + 1) for name in sizes}


def test_rectangles_are_those_of_two_rec():
    one, both = concepts("rectangles:2x3"), ot.load("two-rec:2x3").cls
    assert one == {h: {x for x in both.examples if both.label(h, x)} for h in both.listed().names if "+" not in h}


@pytest.mark.parametrize(("name", "shape", "td"), [("warmuth", (10, 5), 3), ("chen-cheng-tang", (100, 12), 5)])
def test_named_classes(name, shape, td):
    instance = ot.load(name)
    assert instance.cls.labels.shape == shape and ot.teaching_dimension(instance).value == td


def test_random_classes_follow_their_seed_and_density():
    assert concepts("random:20x30") == concepts("random:20x30,seed=0") != concepts("random:20x30,seed=1")
    assert ot.load("random:200x100,density=0.2").cls.labels.mean() == pytest.approx(0.2, abs=0.02)


def test_closed_neighbourhoods():
    cls = ot.neighbourhoods(nx.Graph([("a", "b", {"weight": 7}), ("b", (1, 2)), ("a", "a")]))
    assert cls.examples == cls.hypotheses == ("a", "b", (1, 2))
    assert cls.labels.tolist() == [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    assert ot.neighbourhoods(nx.DiGraph([(0, 1)])).labels.tolist() == [[1, 1], [0, 1]]
    assert ot.neighbourhoods(nx.complete_graph(3)).twins == {0: (1, 2)}
    with pytest.raises(ot.InputError, match="no vertices"):
        ot.neighbourhoods(nx.Graph())


@pytest.mark.parametrize("name", FAMILIES)
def test_every_family_builds_at_its_example_size(name):
    spec = f"{name}:{FAMILIES[name].example}".rstrip(":")
    assert ot.load(spec).name == spec


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("treshold:4", "nearest: 'threshold'"),
        ("warmouth", "nearest: 'warmuth'"),
        ("threshold", "as in threshold:16"),
        ("threshold:0", "from 1 up"),
        ("threshold:-3", "from 1 up"),
        ("threshold:2x2", "from 1 up"),
        ("warmuth:3", "takes no size"),
        ("powerset:60", "limit of powerset:20"),
        ("two-rec:100000", "limit of 4,096 cells"),
        ("random:5x5,sed=1", "nearest: 'seed'"),
        ("random:5x5,density=2", "from 0 to 1"),
        ("powerset:3,seed=1", "nothing after a comma"),
    ],
)
def test_refusals(spec, message):
    with pytest.raises(ot.InputError, match=message):
        ot.load(spec)
