"""Panels, groups and cells of several states against brute force."""

import json
import pickle
from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
import pytest
from brute import panel as brute
from click.testing import CliRunner
from ortools.linear_solver.python import model_builder

import optteach as ot
from optteach.cli import main
from optteach.formats.instance_json import from_dict, to_dict
from optteach.panels import export, pairs, search


def random_rows(rng, height=None, width=None):
    width, states = width or rng.randint(1, 7), rng.choice([2, 2, 3, 5])
    unknown, several = rng.choice([0, 0, 0.15]), rng.choice([0, 0, 0.25])

    def cell():
        return None if rng.random() < unknown else set(rng.sample(range(states), 1 + (rng.random() < several)))

    rows = [[cell() for _ in range(width)] for _ in range(height or rng.randint(1, 12))]
    return [rng.choice(rows) if rng.random() < 0.15 else row for row in rows]


def class_of(rows, groups=None):
    table = [[cell and ot.Either(*cell) for cell in row] for row in rows]
    return ot.HypothesisClass(table, missing="unknown", groups=groups)


def random_question(rng, rows):
    """The arguments of `ot.panel`, the separators of each pair that counts, and the least cost."""
    width = len(rows[0])
    groups = [rng.choice("abc") for _ in rows] if rng.random() < 0.5 else None
    own = groups or range(len(rows))
    target = rng.choice(own) if rng.random() < 0.3 else None
    allowed = [j for j in range(width) if rng.random() < 0.8] if rng.random() < 0.2 else list(range(width))
    require = {j for j in allowed if rng.random() < 0.1}
    costs = [rng.choice([0, 1, 2, 5, Fraction(1, 3)]) for _ in range(width)] if rng.random() < 0.4 else [1] * width
    times = rng.choice([1, 1, 2, 3, 10**30])
    sets = {(a, b): brute.separators(rows[a], rows[b]) & {*allowed} for a, b in brute.pairs_to_separate(own, target)}
    instance = ot.Instance(class_of(rows), allowed=allowed if len(allowed) < width else None)
    question = {"cls": instance, "groups": groups, "target": target, "times": times, "require": require, "costs": costs}
    return question, sets, brute.least_panel(sets.values(), times, require, costs, allowed)


@pytest.fixture(params=["as it is", "a pair at a time"])
def pace(request, monkeypatch):
    """Small tables too must go through many rounds, samples and batches."""
    if request.param != "as it is":
        monkeypatch.setattr(search, "NEW_PAIRS", 1)
        monkeypatch.setattr(search, "SAMPLE", 2)
        monkeypatch.setattr(pairs, "BATCH_WORDS", 1)
        monkeypatch.setattr(export, "STRONGEST", 2)


@pytest.mark.usefixtures("pace")
def test_panels_equal_brute_force():
    rng = Random(1)
    for _ in range(500):
        rows = random_rows(rng)
        question, sets, least = random_question(rng, rows)
        times, require, costs = question["times"], question["require"], question["costs"]
        found = ot.panel(**question, engine="auto" if times > 1 else rng.choice(["auto", "search", "cp-sat"]))
        assert found.value == least == sum(costs[j] for j in found.examples)
        assert brute.is_panel(set(found.examples), sets.values(), times, require)
        assert list(found.short) == [pair for pair, apart in sets.items() if len(apart) < times]
        assert found.short_count == len(found.short)
        allowed = question["cls"].examples_in(question["cls"].allowed_mask())
        assert set(found.examples) <= set(allowed)
        stopped = ot.panel(**question, time_limit=0)
        assert stopped.lower <= least <= stopped.upper
        assert brute.is_panel(set(stopped.examples), sets.values(), times, require)
        met = [brute.separators(rows[a], rows[b]) & {*allowed} for a, b in found.pairs]
        assert brute.least_panel(met, times, require, costs, allowed) == least


def test_the_counting_bound_holds():
    rng = Random(5)
    for _ in range(300):
        rows = random_rows(rng)
        groups, allowed = [rng.randrange(9) for _ in rows], [j for j in range(len(rows[0])) if rng.random() < 0.9]
        sets = [brute.separators(rows[a], rows[b]) & {*allowed} for a, b in brute.pairs_to_separate(groups, None)]
        cls = class_of(rows, groups)
        bound = pairs.Pairs(cls, cls.group_codes, 1, sum(1 << j for j in allowed)).counting_bound()
        assert bound <= brute.least_panel(sets, 1, set(), [1] * len(rows[0]), allowed)


@pytest.mark.usefixtures("pace")
def test_the_scan_misses_no_pair_in_tables_of_several_words():
    rng = Random(2)
    for _ in range(12):
        rows = random_rows(rng, rng.choice([64, 65, 130]), rng.choice([9, 70]))
        cls, times = class_of(rows, [rng.randrange(4) for _ in rows]), rng.randint(1, 3)
        panel = sorted(rng.sample(range(len(rows[0])), rng.randint(0, 8)))
        finder = pairs.Pairs(cls, cls.group_codes, times, (1 << len(rows[0])) - 1)
        seen = {}
        for batch in finder.suspects(panel, cls.size):
            for pair, words in zip(np.sort(batch.pairs).tolist(), batch.separators, strict=True):
                assert tuple(pair) not in seen
                seen[tuple(pair)] = int.from_bytes(words.tobytes(), "little")
        for a, b in combinations(range(cls.size), 2):
            apart = brute.separators(rows[cls.hypotheses[a]], rows[cls.hypotheses[b]])
            if cls.groups[a] == cls.groups[b]:
                assert (a, b) not in seen
            elif len(apart & {*panel}) < times or (a, b) in seen:
                assert seen[a, b] == sum(1 << j for j in apart)


@pytest.mark.usefixtures("pace")
def test_the_exported_model_has_exactly_the_panels_as_solutions(tmp_path):
    rng = Random(3)
    for _ in range(60):
        rows = random_rows(rng)
        question, sets, _ = random_question(rng, rows)
        ot.panel(**question, export=tmp_path / "panel.mps")
        model = model_builder.Model()
        assert model.import_from_mps_file(str(tmp_path / "panel.mps"))
        column = [int(variable.name[1:]) - 1 for variable in model.get_variables()]
        constraints = [
            ({column[k] for k in model.helper.constraint_var_indices(c.index)}, c.lower_bound)
            for c in model.get_linear_constraints()
        ]
        for chosen in brute.subsets(range(len(rows[0]))):
            solves = all(len(chosen & row) >= demand for row, demand in constraints)
            assert solves == brute.is_panel(chosen, sets.values(), question["times"], question["require"])


def test_a_row_is_taught_against_the_other_groups():
    rng = Random(4)
    for _ in range(200):
        rows = random_rows(rng)
        groups = [rng.choice("abc") for _ in rows] if rng.random() < 0.7 else None
        cls = class_of(rows, groups)
        sizes = [brute.least_teaching_set(rows, groups or list(map(rows.index, rows)), i) for i in range(len(rows))]
        assert [ot.teaching_set(cls, i).value for i in range(len(rows))] == sizes
        assert ot.teaching_dimension(cls).value == (None if None in sizes else max(sizes))
        saved = from_dict(json.loads(json.dumps(to_dict(ot.Instance(cls))))).cls
        assert [ot.teaching_set(saved, str(i)).value for i in range(len(rows))] == sizes


@pytest.mark.parametrize(
    ("cls", "message"),
    [
        (ot.HypothesisClass([[0, 0], [0, 1], [1, 1]], groups="aab"), "groups"),
        (ot.HypothesisClass([[0, 0], [0, 1], [1, ot.Either(0, 1)]]), "0 or 1"),
    ],
)
def test_what_has_no_meaning_for_groups_or_several_states_is_refused(cls, message):
    for measure in ("rtd", "pbtd", "vcd", "nctd", "queries", "adaptive", "non-adaptive", "gap"):
        with pytest.raises(ot.InputError, match=message):
            ot.dimension(cls, measure)
    for solve in (ot.adaptive_policy, ot.nonadaptive_sequence, ot.gap):
        with pytest.raises(ot.InputError, match=message):
            solve(cls, target=0)


ROWS = {"p": [0, 0], "q": [0, 1], "r": [1, 1], "s": [1, 1]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"groups": "abc"}, "3 groups for 4 rows"),
        ({"groups": ["a", None, "b", "b"]}, "'q' has no group"),
        ({"groups": {"p": 1, "q": 1, "r": 2}}, "'s' has no group"),
        ({"groups": ["alba"] * 2 + ["cana"] * 2, "target": "albo"}, "nearest: 'alba'"),
        ({"times": 0}, "from 1 up"),
        ({"times": 1.5}, "from 1 up"),
        ({"times": 2, "engine": "search"}, "cannot separate"),
        ({"times": 2, "costs": [1, 10**20]}, "too large"),
        ({"require": [5]}, "no example is named 5"),
        ({"cls": ot.Instance(ROWS, allowed="positive")}, "positive"),
        ({"cls": ot.Instance(ROWS, accept="q")}, "accepted"),
        ({"cls": ot.Instance(ROWS, allowed=[0]), "require": [1]}, "required, but not allowed"),
    ],
)
def test_bad_questions(arguments, message):
    with pytest.raises(ot.InputError, match=message):
        ot.panel(**{"cls": ROWS} | arguments)


def test_groups_from_a_frame_go_by_its_index():
    frame = pd.DataFrame(ROWS).T
    kinds = pd.Series({"s": "y", "r": "y", "q": "x", "p": "x"})
    assert ot.panel(frame, kinds).examples == ot.panel(frame, list("xxyy")).examples == (0,)
    assert ot.panel(frame, pd.Series(list("xyyy"))).examples == (1,)


def test_costs_of_any_size_are_exact():
    assert ot.panel([[0, 0, 0], [1, 1, 0], [0, 1, 1]], costs=[10**400 + 1, 10**400 + 2, 10**400]).examples == (0, 2)


def test_a_stopped_search_gives_a_true_panel():
    table = np.random.default_rng(0).integers(2, size=(300, 100))
    found = ot.panel(table, time_limit=0)
    assert (found.status, found.stopped) == ("bounded", "time limit") and 9 <= found.lower < found.upper < 30
    assert len(np.unique(table[:, list(found.examples)], axis=0)) == 300


def test_short_pairs_are_counted_where_they_are_too_many_to_list():
    found = ot.panel([[0]] * 1000 + [[1]])
    assert (found.value, found.short_count, len(found.short)) == (1, 499_500, search.MAX_SHORT)


def test_a_result_survives_pickling():
    cls = ot.HypothesisClass([[i, ot.Either(0, 1, text="0-1") if i else 2] for i in range(300)])
    copy = pickle.loads(pickle.dumps(ot.panel(cls))).instance.cls
    assert not copy.twins and copy.word(1, 1) == "0-1" and copy.disagreement(0, 1) == 3


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("name,a,b,c\nfox,1,0,0\nwolf,1,0,0\nbat,1,1,0\nbat,0,1,1\n")
    (tmp_path / "c.csv").write_text("a,5\nb,1\nc,0.5\n")

    def run(*words):
        result = CliRunner().invoke(main, ["panel", "t.csv", *words])
        assert result.exit_code == 0, result.output
        return result

    answer = json.loads(run("--costs", "c.csv", "--json", "--export", "p.lp").stdout)
    assert (answer["value"], answer["examples"], answer["short"]) == ("3/2", ["b", "c"], [["fox", "wolf"]])
    assert "x2 >= 1" in (tmp_path / "p.lp").read_text()
    said = " ".join(run("--times", "2", "--require", "a").output.split())
    assert "a yes, no required" in said and "fox and bat only by b" in said and "such as bat" in said
    assert json.loads(run("--target", "wolf", "--json").stdout)["short"] == [["fox", "wolf"]]


def test_a_panel_is_certified_and_no_other_value_is():
    rng = Random(6)
    for _ in range(120):
        question, _, least = random_question(rng, random_rows(rng))
        certificate = ot.certify(ot.panel(**question | {"times": min(question["times"], 9)}))
        ot.verify(certificate)
        claim = certificate["claims"][0]
        assert Fraction(claim["value"]) == least
        claim["value"] = str(least + 1)
        with pytest.raises(ot.Rejected):
            ot.verify(certificate)
