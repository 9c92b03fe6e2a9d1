"""Asking Z3 whether some conditions can be met. Its work is counted, not timed, so every run gives the same answer."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Literal, NamedTuple

from optteach.cover.outside import run_stoppably
from optteach.model.budget import Budget
from optteach.model.errors import InputError
from optteach.rules.terms import Term
from optteach.theorems.smtlib import free_variables, script

TACTICS = (("simplify", "nnf", "propagate-values", "solve-eqs", "smt"), ("simplify", "qsat"))
"""The first is quick where quantifiers do not alternate. The second decides those that do, given time."""
MAX_WORK = 2**32 - 1
"""Z3's `rlimit` is an unsigned 32-bit integer."""


class Answer(NamedTuple):
    status: Literal["sat", "unsat", "unknown"]
    values: dict[str, int]
    """After `sat`, a value for each free variable."""


def can_prove() -> bool:
    """Whether the extra `prove` is installed."""
    return find_spec("z3") is not None


def require_solver() -> None:
    if not can_prove():
        raise InputError("proving needs the SMT solver Z3: pip install 'optteach[prove]'")


def solve(conditions: Sequence[Term], work: int, budget: Budget) -> Answer:
    """Give each tactic this much work. Raises `Stopped` if the budget has ended."""
    text, names = script(conditions), free_variables(conditions)
    for steps in TACTICS:
        if (answer := _attempt(text, names, steps, work, budget)).status != "unknown":
            return answer
    budget.check()
    return answer


def _attempt(text: str, names: set[str], steps: Sequence[str], work: int, budget: Budget) -> Answer:
    import z3

    context = z3.Context()  # a context may not be shared between threads

    def check() -> Answer:
        try:
            solver = z3.Then(*steps, ctx=context).solver()
            solver.set(rlimit=min(work, MAX_WORK), ctrl_c=False)
            solver.from_string(text)
            result = solver.check()
            # An interrupt may cut any step short, so nothing is believed after one.
            if result == z3.unknown or budget.stopped:
                return Answer("unknown", {})
            if result == z3.unsat:
                return Answer("unsat", {})
            model = solver.model()
            return Answer("sat", {name: model.eval(z3.Int(name, context), True).as_long() for name in names})
        except z3.Z3Exception:
            budget.check()
            raise

    return run_stoppably(check, context.interrupt, budget)
