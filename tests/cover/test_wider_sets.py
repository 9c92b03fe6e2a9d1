"""Teaching sets with allowed examples, accepted hypotheses, groups and cells of several states."""

import math
import random
from typing import NamedTuple

import numpy as np
import pytest
from brute.cover import cheapest_that_teach, teaches
from countdown import Countdown
from solvers import read_back

import optteach as ot
from optteach.model.labels import Either
from optteach.sets import packed, teaching
from optteach.sets.greedy import greedy_order

BINARY, MIXED = [{0}, {0}, {1}], [{0}, {1}, {2}, {0}, {1}, {0, 1}, {1, 2}, {0, 1, 2}]


class Case(NamedTuple):
    instance: ot.Instance
    table: list
    preference: list
    accepted: set
    allowed: set
    costs: list

    def optima(self):
        return cheapest_that_teach(self.table, 0, self.preference, self.accepted, self.allowed, self.costs)

    def teaches(self, shown):
        return self.allowed.issuperset(shown) and teaches(self.table, 0, shown, self.preference, self.accepted)


def draw_class(rng, cells, grouped, padding=0):
    examples = rng.randint(1, 6)
    drawn = [tuple(frozenset(rng.choice(cells)) for _ in range(examples)) for _ in range(rng.randint(1, 14))]
    rows = list(dict.fromkeys((row, rng.randrange(4) if grouped else None) for row in drawn))
    table, groups = [row for row, _ in rows], [group for _, group in rows] if grouped else list(range(len(rows)))
    labels = [[None if len(cell) == 3 else Either(*cell) for cell in row] + [0] * padding for row in table]
    return ot.HypothesisClass(labels, missing="unknown", groups=groups if grouped else None), table, groups


def draw(seed):
    rng = random.Random(seed)
    cells = rng.choice([BINARY, BINARY, MIXED])
    cls, table, groups = draw_class(rng, cells, grouped=rng.random() < 0.25)
    size, examples = len(table), range(len(table[0]))
    preference = rng.choice([None, *[[3, *rng.choices(range(5), k=size - 1)]] * 2])
    costs = rng.choice([None, rng.choices(range(4), k=len(examples))])
    accept = [i for i in range(size) if rng.random() < 0.3]
    choices = [(None, examples), (some := [j for j in examples if rng.random() < 0.8], some)]
    if cells is BINARY:
        choices += [
            (word, [j for j in examples if table[0][j] == {n}]) for n, word in enumerate(["negative", "positive"])
        ]
    given, allowed = rng.choice(choices)
    instance = ot.Instance(cls, preference, target=0, costs=costs, allowed=given, accept=accept)
    accepted = {*accept, *(i for i in range(size) if groups[i] == groups[0])}
    return Case(instance, table, preference or [0] * size, accepted, set(allowed), costs or [1] * len(examples))


@pytest.mark.parametrize("first_work", [0, 10**6])
def test_sets_equal_brute_force(first_work, monkeypatch):
    monkeypatch.setattr("optteach.cover.solve.SLICE", first_work)
    infeasible = 0
    for seed in range(600):
        case = draw(seed)
        best, sets = case.optima()
        one, every = ot.teaching_set(case.instance), ot.teaching_set(case.instance, all=True)
        assert one.value == every.value == best and list(every.sets) == sets
        assert one.status == "infeasible" and one.rivals if best is None else one.examples in sets
        infeasible += best is None
        shown = [j for j in range(len(case.costs)) if seed >> j & 1]
        assert ot.is_teaching_set(case.instance, shown) == case.teaches(shown)
    assert 30 < infeasible < 400


def test_bounds_are_true_wherever_the_routes_are_stopped():
    for seed in range(300):
        case = draw(seed)
        best, sets = case.optima()
        for looks in range(4):
            result = ot.teaching_set(case.instance, all=True, time_limit=Countdown(looks))
            assert best is None or result.lower <= best
            assert result.examples is None or case.teaches(result.examples)
            assert set(result.sets) <= set(sets) and (result.sets_stopped or list(result.sets) == sets)


def test_greedy_teaches_within_its_ratio():
    for seed in range(400):
        case = draw(seed)
        best, order = case.optima()[0], greedy_order(case.instance)
        assert case.allowed.issuperset(order) and case.teaches(order) == (best is not None)
        assert best is None or sum(case.costs[j] for j in order) <= best * (1 + math.log(len(case.table)))


@pytest.mark.parametrize("suffix", [".lp", ".mps", ".wcnf"])
def test_exported_models_have_the_same_optimum(suffix, tmp_path):
    for seed in range(120):
        case, path = draw(seed), tmp_path / f"model{suffix}"
        names, found = ot.export(case.instance, path), read_back(path)
        chosen = found and tuple(sorted(names[variable] for variable in found[1] if variable in names))
        assert chosen in (case.optima()[1] or [None])


def test_a_shield_teaches_with_no_example_and_a_superset_does_not():
    shielded = ot.Instance(["00", "10", "01", "11"], [1, 1, 1, 0], target=0, accept=3)
    assert ot.teaching_set(shielded).examples == ()
    assert (greedy_order(shielded), greedy_order(shielded, lasting=True)) == ([], [0, 1])
    assert [ot.is_teaching_set(shielded, shown) for shown in ([], [0], [0, 1])] == [True, False, True]


class Terse(ot.HypothesisSpace):
    """Names one rival at a time, and only a class with more than two labels lets itself be listed."""

    def __init__(self, table):
        self.table, self.examples, self.size = table, table.examples, table.size
        self.binary = table.codes.max() < 2

    def row(self, hypothesis):
        return self.table.row(hypothesis)

    def rivals(self, target, shown):
        return [h for h in self.table.version_space(target, shown) if h != target][:1]

    def listed(self):
        return super().listed() if self.binary else self.table


@pytest.mark.parametrize("cells", [BINARY, [{0}, {1}, {2}]])
def test_unlisted_classes_equal_brute_force(cells):
    for seed in range(200):
        rng = random.Random(seed)
        cls, table, _ = draw_class(rng, cells, grouped=False)
        accept = [i for i in range(cls.size) if rng.random() < 0.5]
        allowed = [j for j in cls.examples if rng.random() < 0.8]
        costs = rng.choices(range(3), k=len(cls.examples))
        best, sets = cheapest_that_teach(table, 0, [0] * cls.size, {0, *accept}, allowed, costs)
        result = ot.teaching_set(Terse(cls), 0, costs=costs, allowed=allowed, accept=accept, all=True)
        assert (result.value, list(result.sets)) == (best, sets)
        assert ot.is_teaching_set(Terse(cls), allowed, 0, accept=accept) == (best is not None)


@pytest.mark.parametrize("indexed_from", [1, 1000])
@pytest.mark.parametrize("cells", [BINARY, [*BINARY, {2}, {0, 1, 2}], MIXED])
def test_each_target_has_its_own_allowed_examples(cells, indexed_from, monkeypatch):
    monkeypatch.setattr(packed, "INDEXED_FROM", indexed_from)
    for seed in range(60):
        rng = random.Random(seed)
        cls, table, groups = draw_class(rng, cells, grouped=seed % 2, padding=64 * (seed % 3 == 0))
        allowed = np.random.default_rng(seed).random(cls.codes.shape) < 0.8
        both = packed.PackedClass.of(cls).indexed(cls.codes).allowing(allowed)
        for t, bounds in enumerate(both.teach(range(cls.size), ot.Budget()).bounds.tolist()):
            own, mates = (
                np.flatnonzero(allowed[t, : len(table[0])]),
                {i for i, g in enumerate(groups) if g == groups[t]},
            )
            best, _ = cheapest_that_teach(table, t, [0] * cls.size, mates, own, [1] * 6)
            assert bounds == [packed.NO_COVER if best is None else best] * 2


def test_a_class_that_is_not_listed_in_time_gives_bounds(monkeypatch):
    def stopped(_instance):
        raise ot.Stopped("time limit")

    monkeypatch.setattr(teaching, "routes", stopped)
    result = ot.teaching_set(["0", "1"], 0, all=True)
    assert (result.status, result.lower, result.upper, result.examples) == ("bounded", 0, None, None)
