"""Asking Z3 whether some conditions can be met. Its work is counted, not timed, so every run gives the same answer."""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import Literal, NamedTuple

from optteach.cover.outside import run_stoppably
from optteach.model.budget import Budget
from optteach.model.errors import InputError
from optteach.rules.terms import Term
from optteach.theorems.smtlib import free_variables, script

TACTICS = ("qsat", "smt")
"""The first decides any nesting of quantifiers, given time. The second is sometimes far quicker."""
MAX_WORK = 2**32 - 1
"""Z3's `rlimit` is an unsigned 32-bit integer."""


class Answer(NamedTuple):
    status: Literal["sat", "unsat", "unknown"]
    values: dict[str, int]
    """After `sat`, a value for each free variable."""


def can_prove() -> bool:
    """Whether the extra `prove` is installed."""
    return find_spec("z3") is not None


class Solver:
    """Z3 for one proof. Once the budget has ended, each question raises `Stopped`."""

    def __init__(self, budget: Budget) -> None:
        if not can_prove():
            raise InputError("proving needs the SMT solver Z3: pip install 'optteach[prove]'")
        import z3

        self._budget = budget
        self._context = z3.Context()  # two proofs at once may not share one

    def solve(self, conditions: Sequence[Term], work: int) -> Answer:
        """Give each tactic this much work."""
        text, names = script(conditions), free_variables(conditions)
        for tactic in TACTICS:
            attempt = partial(self._attempt, text, names, tactic, min(work, MAX_WORK))
            answer = run_stoppably(attempt, self._context.interrupt, self._budget)
            self._budget.check()  # an interrupt may cut any step short, so nothing is believed after one
            if answer.status != "unknown":
                break
        return answer

    def _attempt(self, text: str, names: set[str], tactic: str, work: int) -> Answer:
        import z3

        try:
            solver = z3.Then("simplify", tactic, ctx=self._context).solver()
            solver.set(rlimit=work, ctrl_c=False)
            solver.from_string(text)
            result = solver.check()
            if result != z3.sat:
                return Answer("unsat" if result == z3.unsat else "unknown", {})
            model = solver.model()
            return Answer("sat", {name: model.eval(z3.Int(name, self._context), True).as_long() for name in names})
        except z3.Z3Exception:
            self._budget.check()
            raise
