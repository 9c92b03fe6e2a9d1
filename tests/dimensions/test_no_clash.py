from itertools import combinations, islice, repeat
from random import Random

import numpy as np
import pytest
from brute import dimensions as brute

import optteach as ot
from optteach.dimensions import clash_formula, no_clash, sat
from optteach.dimensions.clash_bounds import counting_bound, overweight
from optteach.dimensions.measures import lower_bound_formula
from optteach.dimensions.symmetry import symmetries


def questions(count):
    rng = Random(count)
    for i in range(count):
        allowed = rng.choice([None, None, "positive"])
        labels = 2 if allowed else rng.choice([2, 3])
        yield brute.symmetric_rows(rng, 4, 3)[:12] if i % 2 else brute.random_rows(rng, 12, 4, labels), allowed


@pytest.mark.parametrize("local_search", [True, False])
def test_nctd_equals_brute_force(monkeypatch, local_search):
    if not local_search:
        monkeypatch.setattr(no_clash, "repaired_teachers", lambda *_: repeat(None))
        monkeypatch.setattr(clash_formula, "CLOSEST", 2)
    for rows, allowed in questions(100):
        result = ot.dimension(rows, "nctd", allowed=allowed)
        assert result.value == brute.nctd(rows, allowed) >= counting_bound(np.array(rows), ot.Budget())[0]
        assert brute.nctd([rows[h] for h in result.core], allowed) == result.value
        brute.check_witness(rows, result)
        if formula := lower_bound_formula(result, ot.Budget()):
            assert sat.Solver(formula).solve(np.inf) is False


def test_weights_and_formulas_rule_out_only_what_brute_force_does():
    refuted = 0
    for rows, allowed in questions(60):
        codes, budget, value = np.array(rows, np.int32), ot.Budget(), brute.nctd(rows, allowed)
        usable = codes == 1 if allowed else codes >= 0
        for size in range(3):
            cells = overweight(codes, usable, size, symmetries(codes, budget, usable), budget)
            assert cells is None or size < value
            refuted += cells is not None and size > 0
            formula = clash_formula.ClashFormula(codes, usable, size, budget).whole()
            assert sat.Solver(formula).solve(np.inf) == (size >= value)
    assert refuted > 5


def shuffled(family):
    rng, codes = np.random.default_rng(0), ot.load(family).cls.codes
    return list(map(tuple, rng.permutation(rng.permutation(codes), axis=1).tolist()))


def test_the_weights_for_chen_cheng_tang_hold_by_plain_counting():
    rows = shuffled("chen-cheng-tang")
    result = ot.dimension(rows, "nctd")
    assert (result.value, result.reason) == (3, "weights")

    def lightest(row):
        holding = [cell for cell in result.cells if not brute.differ(row, rows[cell.hypothesis], cell.examples)]
        return min(
            sum(c.weight for c in holding if a in c.examples and b in c.examples) for a, b in combinations(range(12), 2)
        )

    assert sum(lightest(rows[h]) for h in result.core) > sum(cell.weight for cell in result.cells)


def test_a_symmetric_teacher_settles_a_shuffled_powerset():
    rows = shuffled("powerset:8")
    result = ot.dimension(rows, "nctd")
    assert result.value == 4
    brute.check_witness(rows, result)


def test_finding_no_symmetric_teacher_proves_nothing(monkeypatch):
    monkeypatch.setattr(no_clash, "repaired_teachers", lambda *_: repeat(None))
    monkeypatch.setattr(no_clash, "symmetric_teachers", lambda *_: islice(repeat(None), 100))
    assert ot.dimension(ot.load("powerset:4"), "nctd").value == 2


def test_a_class_too_large_for_the_formula_ends_as_bounds(monkeypatch):
    monkeypatch.setattr(sat, "MAX_CLAUSES", 10)
    monkeypatch.setattr(no_clash, "repaired_teachers", lambda *_: repeat(None))
    result = ot.dimension(ot.load("powerset:4"), "nctd")
    assert (result.lower, result.upper, result.stopped) == (2, 4, "size limit")
