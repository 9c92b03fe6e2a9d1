"""A lower bound that is too large for the checker, as a formula for an outside solver."""

import os

from optteach.certificates.branching import LongProof
from optteach.dimensions.measures import lower_bound_formula
from optteach.dimensions.sat import Formula
from optteach.model.bits import members
from optteach.model.budget import Budget, Stopped
from optteach.model.result import Dimension, Result, TeachingSet
from optteach.model.rivals import global_ranks


def too_large(result: Result, error: Exception, path: str | os.PathLike[str] | None, budget: Budget) -> Stopped:
    """Say what can still be certified, and write the bound's formula beside the path, if it has one."""
    about = (
        result.measure if isinstance(result, Dimension) else "teaching-set" if isinstance(result, TeachingSet) else ""
    )
    message = f"the lower bound is too large for the checker ({error})"
    if path is not None and (formula := _formula(result, about, error, budget)):
        least = "infeasible" if result.lower is None else f"at least {result.lower}"
        meaning = f"if it is unsatisfiable, {about} is {least}"
        formula.write(cnf := f"{os.fspath(path)}.{about}.cnf", [meaning])
        message += f". Wrote {cnf}: {meaning}"
    return Stopped(f"{message}. An upper bound can be certified alone (--bound upper, bound='upper')")


def _formula(result: Result, about: str, error: Exception, budget: Budget) -> Formula | None:
    if not isinstance(error, LongProof):
        return lower_bound_formula(result, budget) if isinstance(result, Dimension) else None
    instance = result.instance
    may_have_shields = global_ranks(instance) is not None and (instance.accept or instance.cls.listed().groups)
    if about not in ("teaching-set", "td", "pbtd-given") or may_have_shields or set(error.weights) != {1}:
        return None  # the bound is not that of one cover that counts examples
    formula = Formula(budget)
    chosen = formula.block(len(error.weights)).tolist()
    formula.add([chosen[x] for x in members(row)] for row in error.rows)
    formula.at_most(chosen, error.bound - 1)
    return formula
