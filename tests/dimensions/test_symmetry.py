from random import Random

import numpy as np
import pytest
from brute import dimensions as brute

import optteach as ot
from optteach.dimensions import recursive, shattering, symmetry, teaching
from optteach.dimensions.symmetry import products, symmetries


def classes(count, width, seeds):
    rng = Random(count)
    return [brute.symmetric_rows(rng, rng.randint(2, width), rng.randint(1, seeds)) for _ in range(count)]


def group(rows, **keeping):
    generators = symmetries(np.array(rows, np.int32), ot.Budget(), **keeping)
    return set(map(tuple, products([g.rows for g in generators], len(rows), 10**6).tolist()))


def test_the_whole_group_is_found_and_keeps_what_it_must():
    for rows in classes(40, 4, 3):
        everything, colours = brute.symmetries(rows), np.arange(len(rows)) % 2
        assert group(rows) == everything
        assert group(rows, usable=np.array(rows) == 1) == brute.symmetries(rows, keeps_labels=True)
        assert group(rows, row_colours=colours) == {g for g in everything if (colours[list(g)] == colours).all()}


def test_colours_that_tell_nothing_give_no_false_symmetry(monkeypatch):
    monkeypatch.setattr(symmetry, "_recoloured", lambda _literals, _column, _rows, colours: colours * 7 % 1009)
    for rows in classes(15, 3, 2):
        assert group(rows, work=2_000_000) <= brute.symmetries(rows)


@pytest.fixture
def always_symmetric(monkeypatch):
    for module in (recursive, teaching):
        monkeypatch.setattr(module, "symmetries", lambda *given, work: symmetries(*given))
    monkeypatch.setattr(shattering, "PLAIN_CALLS", 0)
    monkeypatch.setattr(recursive, "FEW", 1)
    monkeypatch.setattr(recursive, "NEIGHBOURS", 1)


@pytest.mark.parametrize("allowed", [None, "positive", [0, 1]])
def test_one_target_for_each_orbit_equals_brute_force(always_symmetric, allowed):
    for rows in classes(40, 6, 5):
        sizes = [brute.teaching_size(row, rows, allowed) for row in rows]
        td, rtd = (ot.dimension(rows, measure, allowed=allowed) for measure in ("td", "rtd"))
        assert [np.inf if size is None else size for size in td.sizes.values()] == sizes
        assert (np.inf if rtd.value is None else rtd.value) == brute.rtd(rows, allowed)
        for result in [td] + [rtd] * bool(rtd.plan):
            brute.check_witness(rows, result)


def test_a_preference_breaks_symmetries(always_symmetric):
    for rows in classes(30, 5, 3):
        ranks = list(map(sum, rows))
        sizes = [brute.teaching_size(row, [r for r in rows if sum(r) <= sum(row)]) for row in rows]
        assert list(ot.dimension(rows, "pbtd-given", preference=ranks).sizes.values()) == sizes


def test_unknown_cells_stay_unknown(always_symmetric):
    cls = ot.HypothesisClass([[0, 0], [1, None], [0, 1], [1, 0]], missing="unknown")
    assert ot.dimension(cls, "td").sizes == {h: ot.teaching_set(cls, h).value for h in cls.hypotheses}


def test_vcd_with_fewer_branches_equals_brute_force(always_symmetric):
    for rows in classes(150, 9, 6):
        result = ot.dimension(rows, "vcd")
        assert result.value == brute.vcd(rows)
        brute.check_witness(rows, result)
