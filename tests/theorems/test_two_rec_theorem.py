"""The 2-Rec theorem, and that it is about the product's own 2-Rec."""

import json
from dataclasses import replace
from itertools import product
from random import Random

import cvc5
import numpy as np
import pytest
from click.testing import CliRunner

import optteach as ot
from optteach.cli import main
from optteach.theorems.two_rec import TwoRec


@pytest.fixture(scope="module")
def theorem():
    return ot.prove("two-rec")


def by_cvc5(path):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("strict-parsing", "true")
    parser = cvc5.InputParser(solver)
    parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, str(path))
    printed = ""
    while not (command := parser.nextCommand()).isNull():
        printed += command.invoke(solver, parser.getSymbolManager())
    return printed.strip()


def test_the_command_proves_four_bounds_and_cvc5_confirms_each_obligation(tmp_path):
    result = CliRunner().invoke(main, ["prove", "two-rec", "--json", "--smt", str(tmp_path / "new" / "smt")])
    data = json.loads(result.stdout)
    assert (result.exit_code, data["status"], data["counterexample"]) == (0, "proved", None)
    assert [(bound["teacher"], bound["relation"], bound["formula"]) for bound in data["bounds"]] == [
        (teacher, relation, formula)
        for teacher, formula in (("adaptive", "⌊log₂ R⌋ + ⌊log₂ (C − 2)⌋ + 1"), ("non-adaptive", "R·(C − 2)"))
        for relation in ("at most", "at least")
    ]
    assert len(data["statements"]) == 6
    assert all("for every R ≥ 1 and C ≥ 3" in statement for statement in data["statements"])
    answers = {path.stem: by_cvc5(path) for path in (tmp_path / "new" / "smt").iterdir()}
    assert answers == {obligation["name"]: "unsat" for obligation in data["obligations"]}


@pytest.mark.parametrize(("rows", "cols"), [(1, 3), (1, 7), (2, 4), (3, 3), (4, 3), (3, 5), (4, 4)])
def test_the_rules_give_the_class_and_the_favourites_of_the_compiled_learner(rows, cols):
    written, built_in = TwoRec.instance(rows, cols), ot.load(f"two-rec:{rows}x{cols}")
    table = built_in.cls.listed()
    assert sorted(written.cls.hypotheses) == sorted(table.hypotheses)
    assert (written.cls.examples, written.start, written.target) == (table.examples, built_in.start, built_in.target)
    assert np.array_equal(written.cls.labels, table.labels[list(map(table.index, written.cls.hypotheses))])
    rng = Random(0)
    for target in [built_in.target, *rng.sample(table.hypotheses, 2)]:
        one, other = (instance.replace(target=target) for instance in (written, built_in))
        for current in rng.sample(table.hypotheses, min(table.size, 110)):
            if errors := other.errors(current):
                for more in (0, 1, 4):
                    shown = [rng.choice(errors), *rng.choices(table.examples, k=more)]
                    assert sorted(one.favourites(current, shown)) == sorted(other.favourites(current, shown))


@pytest.mark.parametrize(
    ("rows", "cols"), [*product(range(1, 5), range(3, 7)), (1, 16), (16, 3), (7, 9), (8, 8), (16, 16)]
)
def test_the_formulas_equal_the_solvers_optima(theorem, rows, cols):
    gap = ot.gap(ot.load(f"two-rec:{rows}x{cols}"))
    proved = [theorem.exact(teacher).at(R=rows, C=cols) for teacher in ("adaptive", "non-adaptive")]
    assert (gap.status, gap.adaptive.value, gap.non_adaptive.value) == ("optimal", *proved)


def test_the_corner_policy_is_refuted_by_a_move_of_the_compiled_learner(tmp_path):
    class Corner(TwoRec):
        def claims(self):
            return [replace(super().claims()[0], move=lambda h: h[4:6])]

    theorem = ot.prove(Corner, smt=tmp_path)
    case = theorem.counterexample
    assert (theorem.status, theorem.statements, sum(case.sizes.values())) == ("refuted", [], 6)
    assert case.reply in ot.load("two-rec:{R}x{C}".format(**case.sizes)).favourites(case.hypothesis, [case.example])
    assert by_cvc5(tmp_path / f"{case.obligation}.smt2") == "sat"


def test_a_hint_that_lacks_a_reply_refutes_nothing():
    class Poor(TwoRec):
        def replies(self, h, x):
            return super().replies(h, x)[:3]

        def claims(self):
            return super().claims()[1:2]

    theorem = ot.prove(Poor)
    assert (theorem.status, theorem.counterexample, theorem.statements) == ("unknown", None, [])
    assert "add it to `replies`" in theorem.stopped
