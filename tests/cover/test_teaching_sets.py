"""`teaching_set`, `is_teaching_set` and the teaching dimensions, through the public calls."""

import pickle
import random
from concurrent.futures import Executor, Future
from fractions import Fraction

import numpy as np
import pytest
from brute.cover import optimal_teaching_sets, rival_rows

import optteach as ot
from optteach.cover import listing
from optteach.dimensions import teaching
from optteach.model.engines import ENGINES
from optteach.sets import packed as packing

TWO_RIVALS = ot.HypothesisClass({"t": [0, 0, 0], "p": [1, 1, 0], "q": [1, 0, 1]}, examples="abc")


def random_table(rng, labels=(0, 0, 1), rows=14):
    examples = rng.randint(1, 7)
    drawn = [[rng.choice(labels) for _ in range(examples)] + [0] for _ in range(rng.randint(1, rows))]
    return [list(row) for row in dict.fromkeys(map(tuple, drawn))]


def sizes_of(rows, preference=None):
    return {t: optimal_teaching_sets(rows, t, preference)[0] for t in range(len(rows))}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("labels", [(0, 1), (0, 0, 0, 1), (0, 1, 2, 3, 4), (0, 1, 0, 1, 2, None)])
def test_teaching_sets_equal_brute_force(engine, labels):
    for seed in range(60):
        rng = random.Random(seed)
        rows = random_table(rng, labels)
        cls, target = ot.HypothesisClass(rows, missing="unknown"), rng.randrange(len(rows))
        preference = rng.choice([None, rng.choices(range(3), k=len(rows))])
        costs = rng.choice([None, rng.choices([0, 0.1, 0.2, 0.3, 1], k=len(rows[0]))])
        best, sets = optimal_teaching_sets(rows, target, preference, costs)
        one = ot.teaching_set(cls, target, preference, costs, engine)
        every = ot.teaching_set(cls, target, preference, costs, engine, all=True)
        assert one.value == every.value == best
        assert list(every.sets) == sets
        assert one.status == "infeasible" if best is None else one.examples in sets
        shown = set(rng.sample(range(len(rows[0])), rng.randint(0, len(rows[0]))))
        teaches = all(row & shown for row in rival_rows(rows, target, preference))
        assert ot.is_teaching_set(cls, shown, target, preference) == teaches


@pytest.mark.parametrize("engine", ENGINES)
def test_more_than_64_examples(engine):
    for seed in range(8):
        rows = np.random.default_rng(seed).integers(0, 2 + seed % 2, (14, 70)).tolist()
        best, sets = optimal_teaching_sets(rows, 3)
        result = ot.teaching_set(rows, 3, engine=engine, all=True)
        assert (result.value, list(result.sets)) == (best, sets)
        assert ot.teaching_set(rows, 3, engine=engine).examples in sets


@pytest.mark.parametrize("engine", ENGINES)
def test_exact_costs(engine):
    assert ot.teaching_set(TWO_RIVALS, "t", costs=[1000001, 500000, 500000], engine=engine).examples == ("b", "c")
    tied = ot.teaching_set(TWO_RIVALS, "t", costs=[0.3, 0.1, 0.2], engine=engine, all=True)
    assert (tied.value, tied.sets) == (Fraction(3, 10), (("a",), ("b", "c")))
    assert ot.teaching_set([[0, 0], [1, 1]], 0, engine=engine, all=True).sets == ((0,), (1,))


def test_costs_beyond_every_engine():
    costs = [2 * 10**30 + 1, 10**30, 10**30]
    result = ot.teaching_set(TWO_RIVALS, "t", costs=costs)
    assert (result.value, result.examples) == (2 * 10**30, ("b", "c"))
    for engine in ENGINES[1:]:
        with pytest.raises(ot.InputError, match="'auto' is exact"):
            ot.teaching_set(TWO_RIVALS, "t", costs=costs, engine=engine)


def test_free_examples_are_not_shown_needlessly_but_are_listed():
    result = ot.teaching_set(TWO_RIVALS, "t", costs=[0, 0, 1], all=True)
    assert (result.value, result.examples, result.sets) == (0, ("a",), (("a",), ("a", "b")))


@pytest.mark.parametrize("costs", [None, [0] * 40])
def test_listing_is_cut_off_and_says_so(costs, monkeypatch):
    monkeypatch.setattr(listing, "MAX_SETS", 50)
    rows = [[0] * 40] + [[int(j // 2 == i) for j in range(40)] for i in range(20)]
    result = ot.teaching_set(rows, 0, costs=costs, all=True)
    assert (result.status, len(result.sets), result.sets_stopped) == (
        "optimal",
        50,
        "there are more than 50 optimal sets",
    )


def test_one_hypothesis_needs_nothing_and_an_unknown_cell_can_make_teaching_impossible():
    alone = ot.teaching_set([[1, 0]], all=True)
    assert (alone.status, alone.examples, alone.sets) == ("optimal", (), ((),))
    cls = ot.HypothesisClass({"a": [0, None], "b": [0, 1], "c": [1, 1]}, missing="unknown")
    blocked = ot.teaching_set(cls, "a")
    assert (blocked.status, blocked.examples, blocked.rivals) == ("infeasible", None, ("b",))
    td = ot.teaching_dimension(cls)
    assert (td.status, td.sizes) == ("infeasible", {"a": None, "b": None, "c": 1})
    assert td.to_dict()["unteachable"] == {"a": ["b"], "b": ["a"]}
    assert (td.as_measure("td-min").value, td.as_measure("td-mean").status) == (1, "infeasible")


@pytest.mark.parametrize("family", ["two-rec:3", "two-rec:2x4"])
def test_unlisted_class_equals_its_table(family):
    cls, rng = ot.load(family).cls, random.Random(0)
    for target in cls.listed().hypotheses[::3]:
        costs = rng.choice([None, rng.choices(range(4), k=len(cls.examples))])
        lazy, listed = (ot.teaching_set(source, target, costs=costs, all=True) for source in (cls, cls.listed()))
        assert (lazy.value, lazy.sets) == (listed.value, listed.sets)
        assert ot.is_teaching_set(cls, lazy.examples, target)
        assert not ot.is_teaching_set(cls, lazy.examples[1:], target)


def test_bad_questions_are_refused():
    with pytest.raises(ot.InputError, match="nearest: 'cp-sat'"):
        ot.teaching_set(TWO_RIVALS, "t", engine="cpsat")
    with pytest.raises(ot.InputError, match="needs a target"):
        ot.teaching_set(TWO_RIVALS)
    with pytest.raises(ot.InputError, match="global preference"):
        ot.teaching_dimension(TWO_RIVALS, "pbtd-given")


@pytest.mark.parametrize("engine", ENGINES)
def test_dimensions_equal_brute_force(engine):
    for seed in range(25):
        rng = random.Random(seed)
        rows = random_table(rng, rows=25)
        preference, sizes = rng.choices(range(5), k=len(rows)), sizes_of(rows)
        td = ot.teaching_dimension(rows, preference=preference, engine=engine)
        assert (td.value, td.sizes) == (max(sizes.values()), sizes)
        assert all(ot.is_teaching_set(rows, td.sets[t], t) and len(td.sets[t]) == sizes[t] for t in sizes)
        assert td.as_measure("td-min").value == min(sizes.values())
        assert ot.teaching_dimension(rows, "td-mean").value == Fraction(sum(sizes.values()), len(rows))
        given = ot.teaching_dimension(rows, "pbtd-given", preference=preference, engine=engine)
        assert given.sizes == sizes_of(rows, preference)


@pytest.mark.parametrize("labels", [(0, 0, 1), (0, 0, 1, 2, 5), (0, 0, 0, 1, 1, 1, 2, None)])
@pytest.mark.parametrize("padding", [0, 62])
def test_index_of_near_rivals_changes_no_size(labels, padding, monkeypatch):
    monkeypatch.setattr(packing, "INDEXED_FROM", 1)
    for seed in range(30):
        rng = random.Random(seed)
        rows = random_table(rng, labels, rows=30)
        preference = rng.choices(range(3), k=len(rows))
        cls = ot.HypothesisClass([[0] * padding + row for row in rows], missing="unknown")
        assert ot.teaching_dimension(cls).sizes == sizes_of(rows)
        assert ot.teaching_dimension(cls, "pbtd-given", preference=preference).sizes == sizes_of(rows, preference)


def test_table_settles_only_what_is_asked():
    for seed in range(40):
        rng = random.Random(seed)
        rows = random_table(rng, (0, 1), rows=40)
        packed, sizes, k = packing.PackedClass.of(ot.HypothesisClass(rows)), sizes_of(rows), rng.randint(0, 4)
        taught = packed.teach(list(sizes), ot.Budget(), at_most=k, enough=k)
        for t, (lower, upper) in enumerate(taught.bounds.tolist()):
            assert lower <= sizes[t] <= upper == np.bitwise_count(taught.sets[t]).sum()
            assert upper <= k or lower > k


class Pickling(Executor):
    """Sends tasks and answers through pickle, as a cluster does."""

    def submit(self, fn, /, *args):
        fn, args = pickle.loads(pickle.dumps((fn, args)))
        future = Future()
        future.set_result(pickle.loads(pickle.dumps(fn(*args))))
        return future


def test_workers_and_executors_give_the_same_sets(monkeypatch):
    monkeypatch.setattr(teaching, "GLANCE", 1)
    cls, seen = ot.HypothesisClass(np.random.default_rng(0).random((400, 24)) < 0.5), []
    alone = ot.teaching_dimension(cls, workers=1, progress=lambda done, total: seen.append((done, total)))
    assert alone.status == "optimal"
    assert alone == ot.teaching_dimension(cls, workers=3) == ot.teaching_dimension(cls, executor=Pickling())
    assert seen == sorted(seen)
    assert seen[0] < seen[-1] == (400, 400)
