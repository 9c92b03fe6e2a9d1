"""The hunt for a binary class that meets a condition: by a census of all small classes, or by SAT."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import nullcontext, suppress
from numbers import Integral
from pathlib import Path
from typing import Any

from optteach.dimensions.executors import open_executor, worker_count
from optteach.hunting.cases import cases_of
from optteach.hunting.census import MAX_HYPOTHESES
from optteach.hunting.checkpoint import is_of_census
from optteach.hunting.condition import Condition
from optteach.hunting.cubes import SatHunt
from optteach.hunting.finder import Scope
from optteach.hunting.judges import NAMES, ConditionJudge, PredicateJudge
from optteach.hunting.result import Hunt
from optteach.hunting.walks import IN_FULL, CensusHunt
from optteach.model.budget import Budget, TimeLimit, within
from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import HypothesisClass
from optteach.model.learners import NAMED

log = logging.getLogger("optteach")

ENGINES = ("auto", "census", "sat")
MAX_EXAMPLES = 16
MAX_UNSYMMETRIC = 4
"""Up to this many examples, a predicate can be shown every labelling: 65,535 classes."""


def hunt(
    condition: str | Callable[[HypothesisClass], bool],
    examples: int,
    *,
    engine: str = "auto",
    cyclic: bool = False,
    learner: str = "classical",
    max_hypotheses: int | None = None,
    symmetric: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    cnf: str | os.PathLike[str] | None = None,
    time_limit: TimeLimit = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[Hunt, float], None] | None = None,
) -> Hunt:
    """A binary class on this many examples that meets a condition, or the proof that there is none.

    Parameters
    ----------
    condition : str or callable
        Text such as `"rtd > vcd"`, or a function of a class. A function may tell relabellings apart, so up to 4
        examples it is shown them all. Beyond, it is shown one of each, and the hunt can find but not rule out.
    examples : int
        At most 16.
    engine : "auto", "census" or "sat"
        The census takes any condition. SAT takes those that speak of `vcd`, and bound one of `rtd`, `pbtd`, `nctd`,
        `td` and `td-min` from below. `auto` uses it for those from 6 examples on, unless `max_hypotheses` is small.
    cyclic : bool
        Whether to search only the classes that rotating the examples leaves unchanged. This needs SAT.
    learner : "classical" or "hamming"
        The learner of the game measures.
    max_hypotheses : int, optional
    symmetric : bool
        A promise that permuting examples and flipping their labels never changes the function's answer.
    checkpoint : path, optional
        A file to resume from and to keep up to date.
    cnf : path, optional
        Where to write, as DIMACS, a formula that has a solution exactly if there is such a class. This needs SAT.
    time_limit : float or Budget, optional
    workers : int, optional
        How many threads the census uses. The SAT solver gains only from an `executor` with several processes.
    executor : concurrent.futures.Executor, optional
    progress : callable, optional
        Is told the result so far, and the share that is done of the current size, or of the cubes.

    Returns
    -------
    Hunt
        Its `status` is "found", "none" or "bounded". `smallest` and `covers` say how far that goes.

    Examples
    --------
    >>> import optteach as ot
    >>> found = ot.hunt("rtd > vcd", 5, engine="sat")
    >>> found.instance.cls.size, found.smallest, found.values
    (10, True, {'vcd': 2, 'rtd': 3})
    """
    examples = _whole(examples, "examples", MAX_EXAMPLES)
    largest = 2**examples
    if max_hypotheses is not None:
        largest = min(largest, _whole(max_hypotheses, "hypotheses", 2**MAX_EXAMPLES))
    if not isinstance(learner, str):
        raise InputError("a hunt takes the learner 'classical' or 'hamming': no relabelling changes those")
    if learner not in NAMED:
        raise unknown_name("learner", learner, NAMED)
    workers = worker_count(workers)
    by_sat = uses_sat(condition, examples, engine, cyclic or cnf is not None, max_hypotheses, checkpoint)
    search: CensusHunt | SatHunt
    if isinstance(condition, str):
        parsed = Condition(condition, NAMES)
        if "gap" in parsed.names and learner == "classical":
            log.info("A classical learner never has a gap; the Hamming learner may (--learner hamming).")
        question: dict[str, Any] = {"condition": parsed.text, "examples": examples}
        if by_sat:
            scope = Scope(examples, bool(cyclic), largest if largest < 2**examples else None)
            search, workers = SatHunt(parsed, scope, learner, None if cnf is None else Path(cnf)), 1
            question |= {"cyclic": scope.cyclic, "max_hypotheses": scope.max_hypotheses}
        else:
            search = CensusHunt(
                ConditionJudge(parsed, examples, learner), learner, largest, symmetric=True, conclusive=True
            )
            question["learner"] = learner
        if checkpoint is not None:
            search.resume(Path(checkpoint), question)
    elif not callable(condition):
        raise InputError(f"a condition is text or a function of a class, not {condition!r:.60}")
    elif checkpoint is not None:
        raise InputError("a checkpoint needs a condition as text: it could not tell that a function has changed")
    else:
        in_full = not symmetric and examples <= MAX_UNSYMMETRIC
        judge = PredicateJudge(condition, examples, on_workers=executor is not None)
        search = CensusHunt(judge, learner, largest, symmetric=not in_full, conclusive=symmetric or in_full)

    def solve(budget: Budget) -> Hunt:
        with nullcontext(executor) if executor else open_executor(workers) as pool:
            return search.run(pool, budget, progress)

    return within(time_limit, solve)


def uses_sat(
    condition: object,
    examples: int,
    engine: str,
    needed: bool,
    max_hypotheses: int | None,
    checkpoint: str | os.PathLike[str] | None,
) -> bool:
    """Whether a hunt goes by SAT. `auto` leaves to the census what that can finish, and what it has begun."""
    if engine not in ENGINES:
        raise unknown_name("engine for a hunt", engine, ENGINES)
    if engine == "sat" or needed:
        if engine == "census":
            raise InputError("cyclic classes and a CNF are for the engine 'sat', not for the census")
        if not isinstance(condition, str):
            raise InputError("a hunt by SAT needs a condition as text")
        return True
    too_many = IN_FULL < examples <= MAX_EXAMPLES and (max_hypotheses is None or max_hypotheses > MAX_HYPOTHESES)
    begun = checkpoint is not None and is_of_census(Path(checkpoint))
    if engine == "auto" and too_many and isinstance(condition, str) and not begun:
        with suppress(InputError):
            cases_of(Condition(condition, NAMES), examples)
            return True
    return False


def _whole(number: Any, kind: str, limit: int) -> int:
    if not isinstance(number, Integral) or not 1 <= int(number) <= limit:
        raise InputError(f"the number of {kind} in a hunt is {number!r}, not a whole number from 1 to {limit:,}")
    return int(number)
