"""Proving a family's claims: derive the obligations, give each to the solver, and replay what fails."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from optteach.formats.output import whole_file
from optteach.model.budget import Budget, Progress, Stopped, TimeLimit, within
from optteach.model.errors import InputError, unknown_name
from optteach.rules import terms
from optteach.rules.description import Description
from optteach.rules.family import Rules
from optteach.rules.source import load_family
from optteach.rules.tracing import user_errors
from optteach.theorems.catalogue import PROVABLE
from optteach.theorems.claims import Claim, Parts
from optteach.theorems.formula import Formula
from optteach.theorems.obligations import Obligation, Replies, of_family, violation
from optteach.theorems.replay import NotConfirmed, counterexample
from optteach.theorems.smtlib import script
from optteach.theorems.solver import MAX_WORK, Solver
from optteach.theorems.theorem import Bound, Counterexample, Outcome, Status, Theorem, joint_status

FIRST_WORK = 2_000_000
"""In Z3's own units. Each later pass gives the open obligations four times as much."""
SLOW_WORK = 16 * FIRST_WORK

_log = logging.getLogger(__name__)


def prove(
    family: type[Rules] | str,
    *,
    smt: str | os.PathLike[str] | None = None,
    time_limit: TimeLimit = None,
    progress: Progress | None = None,
) -> Theorem:
    """Prove a family's claims for all of its sizes. This needs the extra `prove`.

    Parameters
    ----------
    family : subclass of Rules, or str
        A string is "two-rec", or `FILE.py:NAME`, which runs that file.
    smt : path, optional
        A folder in which to write each obligation as an SMT-LIB file, which is unsatisfiable exactly when it holds.
    time_limit : float or Budget, optional
        What is still open then is `unknown`.
    progress : callable, optional
        Told how many obligations are settled, and of how many.

    Returns
    -------
    Theorem
        With the proved `statements`, or a `counterexample`.

    Examples
    --------
    >>> import optteach as ot
    >>> theorem = ot.prove("two-rec")
    >>> print(theorem.status, theorem.scope, theorem.exact("non-adaptive").formula)
    proved for every R ≥ 1 and C ≥ 3 R·(C − 2)
    """
    rules = _find(family) if isinstance(family, str) else family
    name = family if isinstance(family, str) and family in PROVABLE else getattr(rules, "__name__", "")

    def run(budget: Budget) -> Theorem:
        proof = _Proof(Description(rules), name)
        if smt is not None:
            proof.write(Path(smt))
        return proof.settle(Solver(budget), progress)

    return within(time_limit, run, lambda reason: Theorem(name, dict(rules.sizes), (), (), stopped=reason))


def _find(spec: str) -> type[Rules]:
    if ".py:" in spec or spec.endswith(".py"):
        return load_family(spec)
    if spec in PROVABLE:
        return PROVABLE[spec]
    if (bare := spec.partition(":")[0]) in PROVABLE:
        raise InputError(f"a proof is for every size, so write {bare} and not {spec}")
    raise InputError(f"{unknown_name('family with claims', spec, PROVABLE)}; name your own as FILE.py:NAME")


@dataclass
class _Task:
    """An obligation, and what is known of it."""

    name: str
    obligation: Obligation
    status: Status = "unknown"
    found: Counterexample | None = None
    given_up: str | None = None


@dataclass
class _Argument:
    claim: Claim
    formula: Formula
    tasks: list[_Task]


class _Proof:
    def __init__(self, family: Description, name: str) -> None:
        self.family, self.name = family, name
        self.common = [_Task(f"0-family-{each.name}", each) for each in of_family(family)]
        self.arguments: list[_Argument] = []
        replies = Replies(family)
        for position, claim in enumerate(_claims(family)):
            formula, obligations = claim.derive(Parts(replies, position))
            tasks = [_Task(f"{position + 1}-{claim.rule}-{each.name}", each) for each in obligations]
            self.arguments.append(_Argument(claim, formula, tasks))
        self.tasks = self.common + [task for argument in self.arguments for task in argument.tasks]

    def write(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
        for task in self.tasks:
            comments = [
                f"Obligation {task.name} of the family {self.name!a}: {task.obligation.meaning}.",
                "It holds exactly when this is unsat. It asserts the sizes, the premise and the denied conclusion.",
            ]
            with whole_file(folder / f"{task.name}.smt2") as draft:
                draft.write_text(script(violation(self.family, task.obligation), comments), encoding="ascii")

    def settle(self, solver: Solver, progress: Progress | None) -> Theorem:
        """Work in passes, so that a hard obligation does not hide a counterexample to a later one."""
        work, stopped = FIRST_WORK, None
        try:
            while work < 4 * MAX_WORK and not any(task.found for task in self.tasks) and self._open():
                hint_would_help = not self.family.overrides("replies") and any(t.obligation.step for t in self._open())
                if work == SLOW_WORK and hint_would_help:
                    _log.info("This proof is slow. Name the safe replies in a method `replies`, or set a time limit.")
                for task in self._open():
                    self._attempt(task, work, solver)
                    if progress:
                        progress(len(self.tasks) - len(self._open()), len(self.tasks))
                work *= 4
        except Stopped as reason:
            stopped = str(reason)
        return self._theorem(stopped)

    def _open(self) -> list[_Task]:
        return [task for task in self.tasks if task.status == "unknown" and not task.given_up]

    def _attempt(self, task: _Task, work: int, solver: Solver) -> None:
        conditions = violation(self.family, task.obligation)
        answer = solver.solve(conditions, work)
        if answer.status == "unsat":
            task.status = "proved"
        elif answer.status == "sat":
            values = self._simplest(task.obligation, answer.values, work, solver)
            try:
                task.found, task.status = counterexample(self.family, task.name, task.obligation, values), "refuted"
            except NotConfirmed as reason:
                task.given_up = str(reason)

    def _simplest(self, obligation: Obligation, values: dict[str, int], work: int, solver: Solver) -> dict[str, int]:
        """A counterexample with the least sum of sizes, by bisection, and there from the start if one is."""
        family, conditions = self.family, violation(self.family, obligation)
        total = terms.weighted(*((1, size) for size in family.sizes))

        def sum_of_sizes(found: Mapping[str, int]) -> int:
            return sum(found[size.data] for size in family.sizes)

        def found_within(most: int, *more: terms.Term) -> dict[str, int] | None:
            answer = solver.solve([*conditions, terms.at_most(total, terms.constant(most)), *more], work)
            return answer.values if answer.status == "sat" else None

        low = sum(family.least_sizes.values())
        try:
            while low < sum_of_sizes(values):
                middle = (low + sum_of_sizes(values)) // 2
                if (smaller := found_within(middle)) is None:
                    low = middle + 1
                else:
                    values = smaller
            if obligation.step:
                values = found_within(low, terms.same(obligation.points["hypothesis"], family.start)) or values
        except Stopped:
            pass  # the counterexample so far is as true as a smaller one
        return values

    def _theorem(self, stopped: str | None) -> Theorem:
        sizes = self.family.least_sizes
        bounds = tuple(
            Bound(
                argument.claim.teacher,
                argument.claim.relation,
                argument.formula,
                argument.claim.rule,
                joint_status([task.status for task in self.common + argument.tasks]),
                sizes,
            )
            for argument in self.arguments
        )
        outcomes = tuple(Outcome(task.name, task.obligation.meaning, task.status) for task in self.tasks)
        found = next((task.found for task in self.tasks if task.found), None)
        stopped = stopped or next((task.given_up for task in self.tasks if task.given_up), None)
        if self._open() and not (stopped or found):
            stopped = "the solver gave up"
        return Theorem(self.name, sizes, bounds, outcomes, found, stopped)


def _claims(family: Description) -> list[Claim]:
    with user_errors(f"{family.name}.claims"):
        claims = list(family.at(family.least_sizes.values()).claims())
        if not claims or not all(isinstance(claim, Claim) for claim in claims):
            raise InputError("must give a list of ByPolicy, ByAdversary, ByLandmarks or BySequence")
    return claims
