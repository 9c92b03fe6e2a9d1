"""Reading a rule: from a Python function on integers to terms.

The function is called with unknowns, once for each way through its conditions, and the answers are joined by
if-then-else. An unknown cannot see `is`, `isinstance` and their like, so the code that runs is searched for those.
Last, the terms are compared with the function itself on numbers.
"""

import dis
import gc
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from random import Random
from types import CodeType, FrameType
from typing import Any

import numpy as np

from optteach.model.budget import Stopped, paced
from optteach.model.errors import InputError
from optteach.rules.numeric import Evaluator, assigned
from optteach.rules.terms import Point, Term, choice
from optteach.rules.unknowns import CHANGEABLE, Branch

MAX_BRANCHES = 20_000
SAMPLES = 64

_STATEMENTS = {"PUSH_EXC_INFO": "`try` or `with`", "MATCH_CLASS": "a class as a pattern", "IS_OP": "`is`; write `==`"}
_NO_INTEGERS = ("None", "tuple", "list", "set", repr(all), repr(any))
_FUNCTIONS = ("isinstance", "type", "id", "hasattr", "eval", "exec")


def trace(name: str, rule: Callable[..., Sequence[Any]], inputs: Point, least: Sequence[int | None]) -> Point:
    """The terms that `rule(*inputs)` gives. `least` has the least value of each input that has one."""
    with user_errors(name):
        with _watching():
            results = _Explorer(rule, inputs).explore([])
        _compare(rule, inputs, least, results)
    return results


@contextmanager
def user_errors(name: str) -> Iterator[None]:
    """Turn whatever goes wrong in the user's method of this name into one line, which begins with the place."""
    try:
        yield
    except Stopped:
        raise
    except (Exception, SystemExit) as error:  # a rule that exits must not pass for a proof
        reason = str(error) if isinstance(error, InputError) else f"raises {type(error).__name__}: {_text(error)}"
        raise InputError(f"{_place(error)}{name} {reason}") from error


class _Explorer:
    def __init__(self, rule: Callable[..., Sequence[Any]], inputs: Point) -> None:
        self._rule, self._inputs = rule, inputs
        self._branches = paced(range(MAX_BRANCHES))

    def explore(self, given: list[tuple[Term, bool]]) -> Point:
        """The rule's results wherever these decisions hold."""
        if next(self._branches, None) is None:
            raise InputError(
                f"has over {MAX_BRANCHES:,} ways through its conditions; join them with `&`, `|` or `sum`, which do "
                "not branch"
            )
        branch = Branch(given)
        results = tuple(map(branch.term, self._rule(*map(branch.value, self._inputs))))
        if branch.refusal:
            raise branch.refusal
        taken = list(branch.decisions.items())
        if len(taken) < len(given):
            raise InputError(CHANGEABLE)
        # Each new condition was taken to be true. From the last to the first, join what follows if it is false.
        for depth in reversed(range(len(given), len(taken))):
            condition = taken[depth][0]
            otherwise = self.explore([*taken[:depth], (condition, False)])
            if len(otherwise) != len(results):
                raise InputError("gives answers of different lengths")
            results = tuple(choice(condition, yes, no) for yes, no in zip(results, otherwise, strict=True))
        return results


def _compare(rule: Callable[..., Sequence[Any]], inputs: Point, least: Sequence[int | None], results: Point) -> None:
    """Narrow ranges make the inputs equal often, and wide ones make them differ."""
    rng = Random(0)
    points = [[(low or 0) + rng.randrange(2 + i % 8) for low in least] for i in range(SAMPLES)]
    columns = Evaluator(results)(assigned(inputs, np.array(points, object).T))
    for i, point in enumerate(points):
        if list(rule(*point)) != [column[i % len(column)] for column in columns]:
            raise InputError(CHANGEABLE)


@contextmanager
def _watching() -> Iterator[None]:
    """Search each of the user's functions as it is entered."""

    def entered(frame: FrameType, _event: str, _argument: Any) -> None:
        if _is_users(frame) and (found := _unseen_operation(frame.f_code)):
            raise _Unseen(f"uses {found[0]}", frame.f_code.co_filename, found[1])

    before, collecting = sys.gettrace(), gc.isenabled()
    gc.disable()  # a collection would run other libraries' finalizers, which are no part of the rule
    sys.settrace(entered)
    try:
        yield
    finally:
        sys.settrace(before)
        if collecting:
            gc.enable()


class _Unseen(InputError):
    """A refusal of code that has not run yet, so that no traceback leads to its line."""

    def __init__(self, reason: str, file: str, line: int | None) -> None:
        super().__init__(reason)
        self.place = file, line


def _is_users(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package != "optteach" and package not in sys.stdlib_module_names


@lru_cache(maxsize=4096)
def _unseen_operation(code: CodeType) -> tuple[str, int | None] | None:
    """The first operation that would treat an unknown unlike an integer without asking it, and its line."""
    for before, step in pairwise(dis.get_instructions(code)):
        line = step.positions.lineno if step.positions else None
        # No integer is None. From 3.14, Python itself asks whether `all` is still the built-in, and so on.
        loads_no_integer = before.opname in ("LOAD_CONST", "LOAD_COMMON_CONSTANT") and before.argrepr in _NO_INTEGERS
        if step.opname in _STATEMENTS and not (step.opname == "IS_OP" and loads_no_integer):
            return _STATEMENTS[step.opname], line or code.co_firstlineno
        if step.opname == "LOAD_GLOBAL" and step.argval in _FUNCTIONS:
            return f"`{step.argval}`", line
    return None


def _place(error: BaseException) -> str:
    """The last line of the user's rules that an error passed through."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, line) for frame, line in frames if _is_users(frame)]
    place = error.place if isinstance(error, _Unseen) else places[-1] if places else None
    return f"{place[0]}, line {place[1]}: " if place else ""


def _text(error: BaseException) -> str:
    return " ".join(argument for argument in error.args if isinstance(argument, str)).replace("Unknown", "int")
