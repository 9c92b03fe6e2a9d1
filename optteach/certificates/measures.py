"""Claims about vcd, queries, nctd and pbtd-local."""

import json
from collections.abc import Callable
from typing import Any

from optteach.certificates.statement import Data, Statement
from optteach.checker.formulas import Formula, local_formula, no_clash_formula
from optteach.checker.problems import Listed
from optteach.checker.reading import TooLarge, parse
from optteach.checker.statements import Context, problem_of
from optteach.dimensions.query_tree import QueryDimension
from optteach.dimensions.witnesses import LocalPreferenceDimension, NoClashDimension, VCDimension
from optteach.model.budget import Budget
from optteach.model.result import Dimension

MAX_CONFLICTS = 30_000
"""Each conflict is a clause of the proof, and the checker takes about a millisecond for one."""
SLICE = 1000


def measure_claim(result: Dimension, statement: Statement, budget: Budget) -> Data:
    """The checker finds for itself that no larger set is shattered, and that no tree of queries is shallower."""
    name, spelt, question = statement.name, statement.spelt, dict[str, Any](about=result.measure)
    if isinstance(result, VCDimension):
        return statement.claim(question, result, lambda: None, lambda: spelt(result.shattered))
    if isinstance(result, QueryDimension):
        return statement.claim(question, result, lambda: _tree(result, statement), lambda: None)
    if isinstance(result, NoClashDimension):
        sets = {name(h): spelt(examples) for h, examples in result.teacher.items()}
        return statement.claim(question, result, lambda: sets, lambda: _clash(result, statement, budget))
    assert isinstance(result, LocalPreferenceDimension)
    question["starts"] = statement.names(result.instance.starts) or None
    matrix = [list(map(int, row)) for row in result.preference or ()]
    return statement.claim(question, result, lambda: matrix, lambda: _no_preference(result, statement, budget))


def _tree(result: QueryDimension, statement: Statement) -> list[Data]:
    """The inner nodes, with each one's branches in the order in which the table first has their labels."""
    cls, tree = result.instance.cls.listed(), result.tree
    place = {i: k for k, i in enumerate(i for i, node in enumerate(tree) if node.answers)}
    first_row = {i: cls.index(node.hypothesis) for i, node in enumerate(tree) if not node.answers}

    def first_with_label(branch: int, column: int) -> int:
        while branch not in first_row:
            branch = tree[branch].answers[0][1]
        return int((cls.codes[:, column] == cls.codes[first_row[branch], column]).argmax())

    nodes = []
    for node in (tree[i] for i in place):
        branches = sorted((first_with_label(child, cls.column(node.ask)), child) for _, child in node.answers)
        nodes.append({"ask": statement.spelt([node.ask])[0], "next": [place.get(child) for _, child in branches]})
    return nodes


def _clash(result: NoClashDimension, statement: Statement, budget: Budget) -> Data | None:
    if result.lower == 0:
        return None
    proof: Data = {"by": result.reason, "core": statement.names(result.core)}
    if result.lower is None or result.reason == "formula":
        return proof | _refutation(
            lambda table, k: no_clash_formula(table, proof["core"], k), result, statement, budget
        )
    cells = [[statement.name(h), statement.spelt(examples), int(weight)] for h, examples, weight in result.cells]
    return proof | ({"cells": cells} if result.reason == "weights" else {})


def _no_preference(result: LocalPreferenceDimension, statement: Statement, budget: Budget) -> Data | None:
    if result.lower == 0:
        return None
    if result.lower is not None and result.reason == "counting":
        return {"by": "counting"}
    starts = statement.names(result.instance.possible_starts)
    return _refutation(lambda table, k: local_formula(table, starts, k), result, statement, budget)


def _refutation(
    formula: Callable[[Listed, int], Formula], result: Dimension, statement: Statement, budget: Budget
) -> Data:
    """What Glucose learns from the checker's own formula. Each such clause follows by unit propagation."""
    from pysat.solvers import Glucose4

    table, _ = problem_of(parse(json.dumps(statement.data([{}]))), 2, Context())
    assert isinstance(table, Listed)
    table.tick, examples = budget.check, len(table.examples)
    clauses = formula(table, examples if result.lower is None else min(int(result.lower) - 1, examples)).clauses
    if [] in clauses:
        return {"by": "refutation", "clauses": []}
    with Glucose4(bootstrap_with=clauses, with_proof=True) as solver:
        for _ in range(MAX_CONFLICTS // SLICE):
            budget.check()
            solver.conf_budget(SLICE)
            if (satisfiable := solver.solve_limited()) is not None:
                assert not satisfiable, "the measure is smaller than the bound that was reported"
                lines = (line.split() for line in solver.get_proof() or ())
                return {"by": "refutation", "clauses": [list(map(int, w[:-1])) for w in lines if w and w[0] != "d"]}
    raise TooLarge(f"its refutation has more than {MAX_CONFLICTS:,} clauses")
