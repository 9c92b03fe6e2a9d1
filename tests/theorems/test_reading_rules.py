"""A rule means on terms what it means on numbers, or is refused by name."""

# ruff: noqa: RUF012

import copy
import math
import operator
import pickle
import random
import sys
from functools import cache, cached_property
from itertools import count, product

import numpy as np
import pytest
from brute.theorems import Played

import optteach as ot
from optteach.rules import terms
from optteach.rules.numeric import Evaluator, assigned
from optteach.rules.tracing import trace
from optteach.theorems.solver import Solver

INPUTS = terms.variables("v", 3)
NUMBERS = [
    *("{n} + {n}", "{n} - {n}", "-{n}", "+{n}", "abs({n})", "-3 * {n}", "{n} * 2", "{c} * {n}", "{n} // 2", "{n} % 3"),
    *("divmod({n}, 4)[1]", "min({n}, {n})", "max({n}, {n}, {n})", "{n} if {n} else {n}", "{n} and {n}", "{n} or {n}"),
    *("sorted([{n}, {n}, {n}])[1]", "sum([{c}, {c}, {n}])", "({n}, {n})[{c}]", "int({c})", "{c}", "{c} - {c}"),
]
CONDITIONS = [
    *(f"{{n}} {sign} {{n}}" for sign in ("<", "<=", "==", "!=", ">", ">=")),
    *("{n} < {n} <= {n}", "({n}, {n}) == ({n}, {n})", "({n}, {n}) < ({n}, {n})", "{n} in ({n}, 1)", "not {n}"),
    *("{c} & {c}", "{c} | {c}", "{c} ^ {c}", "{c} == {c}", "{c} < {c}", "all([{n}, {c}])", "any([{c}, {n}])"),
    *("all(v > 0 for v in tuple(w for w in ({n}, {n})))", "[{n}][0] is None"),
]


def expression(rng, forms, depth):
    if not depth:
        leaves = ["a", "b", "c", "a", "b", "0", "2", "(-1)", "True"] if forms is NUMBERS else ["(a < b)", "(c == 1)"]
        return rng.choice(leaves)
    text = rng.choice(forms)
    for hole, inner in (("{n}", NUMBERS), ("{c}", CONDITIONS)):
        while hole in text:
            text = text.replace(hole, expression(rng, inner, rng.randrange(depth)), 1)
    return f"({text})"


def test_random_expressions_agree_in_python_numpy_and_the_solver():
    rng, solver = random.Random(0), Solver(ot.Budget())
    grid = list(product([-5, -2, -1, 0, 1, 2, 7], repeat=3))
    for trial in range(180):
        text = expression(rng, NUMBERS, 3)
        rule = eval(f"lambda a, b, c: [{text}]")
        (term,) = trace("rule", rule, INPUTS, [None] * 3)
        (values,) = Evaluator([term])(assigned(INPUTS, np.array(grid).T))
        assert values.tolist() == [rule(*point)[0] for point in grid], text
        if trial % 3 == 0:
            points = [tuple(map(terms.constant, point)) for point in rng.sample(grid, 12)]
            wrong = [
                terms.all_of(terms.same(INPUTS, p), terms.negation(terms.equal(term, terms.constant(value))))
                for p in points
                for value in rule(*(entry.data for entry in p))
            ]
            assert solver.solve([terms.any_of(*wrong)], 10**7).status == "unsat", text


def test_large_integers_do_not_overflow():
    def rule(a, b, c):
        return [a * 2**61 + b > 0, (c * 2**40) * 2**40 // 3, 10**30 if a else 1]

    read = Evaluator(trace("rule", rule, INPUTS, [None] * 3))
    for point in [(4, 1, 5), (-8, 2**70, -1), (0, -(2**63), 2**63)]:
        assert list(read.numbers(assigned(INPUTS, point))) == rule(*point)


class Line(ot.Rules):
    sizes = {"N": 1}
    hypotheses, examples = (lambda self: (0, self.N)), (lambda self: (0, self.N - 1))
    label, sigma = (lambda self, h, x: x < h), (lambda self, h, g: abs(g - h))
    start, target = (lambda self: self.N), (lambda self: 0)


def line(**rules):
    return type("Line", (Line,), rules)


def swallowing(h):
    try:
        return h / 2
    except Exception:
        return 0


def counting_down(h):
    while h > 0:
        h -= 1
    return h


def halving(h):
    return h / 2


def by_class(h):
    match h:
        case int():
            return 1
    return 0


def by_truth(h):
    match h > 0:
        case True:
            return 1
    return 0


def remembering(h, earlier=[]):  # noqa: B006
    earlier.append(h)
    return h > 0 and earlier[0] + h


CALLS = count()


@pytest.mark.parametrize(
    ("rule", "named"),
    [
        (lambda h: h / 2, "`/`"),
        (lambda h: h**2, "`**`"),
        (lambda h: 1 << h, "`<<`"),
        (lambda h: h * h, "`*` on two unknowns"),
        (lambda h: 5 // h, "`//` or `%`"),
        (lambda h: h % -2, "`//` or `%`"),
        (lambda h: h // 0, "`//` or `%`"),
        (lambda h: h & 1, "`&` on integers"),
        (lambda h: 2 | (h > 0), "`|` on integers"),
        (lambda h: ~(h > 0), "`~`"),
        (lambda h: h + 0.5, "a float"),
        (lambda h: h == 1.0, "a float"),
        (lambda h: math.inf if h else 0, "a float"),
        (lambda h: math.sqrt(h), "`math`"),
        (lambda h: round(h), "`round`"),
        (lambda h: np.abs(h), "numpy"),
        (lambda h: h.bit_length(), "`.bit_length`"),
        (lambda h: [1, 2][h], "an index"),
        (lambda h: sum(range(h)), "`range`"),
        (lambda h: h in {1, 2}, "key of a set"),
        (lambda h: cache(abs)(h), "a cache"),
        (lambda h: len(f"{h}"), "as text"),
        (lambda h: copy.copy(h), "`copy`"),
        (lambda h: (h == 500) is True, "`is`"),
        (lambda h: isinstance(h, int) and h == 500, "`isinstance`"),
        (lambda h: type(h) == int, "`type`"),  # noqa: E721
        (swallowing, "`try`"),
        (by_class, "a class as a pattern"),
        (by_truth, "`is`"),
        (counting_down, "a loop"),
        (remembering, "keeps a value from an earlier call"),
        (lambda h: operator.is_(h > 0, True), "the same answer each time"),
        (lambda h: next(CALLS), "the same answer each time"),
        (lambda h: h > next(CALLS) or 7, "the same answer each time"),
        (lambda h: None if h > 99 else 1, "None in place of an integer"),
        (lambda h: (1, 2) if h else 1, "different lengths"),
        (lambda h: 1 // 0 if h == 99 else 1, "raises ZeroDivisionError"),
        (lambda h: sys.exit(0), "raises SystemExit"),
    ],
)
def test_other_operations_are_refused_by_name(rule, named):
    tracer = sys.gettrace()
    with pytest.raises(ot.InputError, match=r"Line\.sigma ") as refusal:
        line(sigma=lambda self, h, g: rule(g)).instance(3)
    assert named in str(refusal.value)
    assert sys.gettrace() is tracer


def test_a_refusal_names_the_line():
    for rule, offset in ((halving, 1), (by_truth, 2)):
        with pytest.raises(
            ot.InputError, match=rf"test_reading_rules.py, line {rule.__code__.co_firstlineno + offset}:"
        ):
            line(label=lambda self, h, x, rule=rule: rule(h)).instance(3)


def test_too_many_branches_are_refused(monkeypatch):
    monkeypatch.setattr("optteach.rules.tracing.MAX_BRANCHES", 100)
    with pytest.raises(ot.InputError, match="over 100 ways"):
        line(sigma=lambda self, h, g: sum(1 if g > i else 0 for i in range(40))).instance(3)


def test_what_a_family_keeps_on_itself_lasts_for_one_call():
    class Keeping(Line):
        @cached_property
        def last(self):
            return max(self.N - 2, 1)

        def start(self):
            return self.last

    assert [Keeping.instance(n).start for n in (1, 3, 6)] == [1, 1, 4]


@pytest.mark.parametrize(
    ("family", "sizes", "message"),
    [
        (line(label=lambda self, h, x: x < h // 2), [3], "0 and 1 have the same labels in Line:3"),
        (line(start=lambda self: self.N + 1), [3], "the start 4 is no hypothesis"),
        (line(is_hypothesis=lambda self, h: False), [3], "the start 3 is no hypothesis"),
        (line(hypothesis_name=lambda self, h: h // 2), [3], "the same name"),
        (line(hypothesis_name=lambda self, h: [h]), [3], "hashable"),
        (line(example_name=lambda self, x: x.name), [3], "raises AttributeError"),
        (line(examples=lambda self: range(3)), [3], "one pair"),
        (line(examples=lambda self: range(self.N)), [3], "`range`"),
        (line(examples=lambda self: [(0, 1, 2)]), [3], "one pair"),
        (line(hypotheses=lambda self: [(0, 1), (0, 1)], label=lambda *_: 0, sigma=lambda *_: 0), [3], "a tuple of 2"),
        (line(sigma=lambda self, h, g: ()), [3], "sigma must give"),
        (line(sizes=["N"]), [3], "least value of each size"),
        (line(sizes={"N) (assert false": 1}), [3], "cannot call a size"),
        (line(sizes={"start": 1}), [3], "cannot call a size"),
        (line(__init__=lambda self: None), [3], "no __init__"),
        (type("Bare", (ot.Rules,), {}), [], "needs a method for each of: hypotheses, examples, label"),
        (Line, [], "takes N from 1 up"),
        (Line, [1, 2], "takes N from 1 up"),
        (Line, [0], "not N = 0"),
        (Line, [2.5], "not N = 2.5"),
        (Line, [10**5], "past the limit"),
        (Line, [10**9], "limit"),
        (Line, [10**30], "past the limit"),
    ],
)
def test_a_faulty_family_gets_one_line(family, sizes, message):
    with pytest.raises(ot.InputError, match=message):
        family.instance(*sizes)


def test_instances_are_what_the_python_gives_on_numbers():
    """Listing drops hopeless beginnings, whichever form the condition has."""
    rng = random.Random(1)
    for _ in range(20):
        wanted, order = (eval(f"lambda a, b, c: {expression(rng, forms, 3)}") for forms in (CONDITIONS, NUMBERS))

        class Cube(ot.Rules):
            sizes = {"N": 1}
            hypotheses, examples = (lambda self: [(-1, self.N)] * 3), (lambda self: (0, 3))
            start, target = (lambda self: (1, 0, self.N)), (lambda self: (0, 0, 0))
            is_example, allowed = (lambda self, x: x != 3), (lambda self, x: x > 0)
            accept = lambda self, h: sum(h) == 2  # noqa: E731

            def is_hypothesis(self, h, wanted=wanted):
                return wanted(*h) or h in (self.start(), self.target())

            def label(self, h, x):
                return h[0] if x == 0 else h[1] if x == 1 else h[2]

            def sigma(self, h, g, order=order):
                return order(g[0] - h[0], g[1], g[2]), abs(g[1] - h[1])

        instance, game = pickle.loads(pickle.dumps(Cube.instance(N=2))), Played(Cube, N=2)
        assert (list(instance.cls.hypotheses), list(instance.cls.examples)) == (game.hypotheses, game.examples)
        assert instance.cls.labels.tolist() == list(map(list, game.hypotheses))
        assert (instance.allowed, instance.start) == ((1, 2), game.start)
        assert instance.game.accepted == set(filter(game.ends, game.hypotheses))
        for h, x in product(game.hypotheses[:5], game.examples):
            assert instance.favourites(h, [x]) == game.favourites(h, frozenset([x]))
