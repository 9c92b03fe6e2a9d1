"""The errors that the assertions raise, and what they print."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from optteach.formats.instance_json import to_dict
from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult
from optteach.model.teachers import Solved
from optteach.teachers.evaluation import Evaluation

MOST_ROWS = 40
"""No larger table, path or policy is printed in full."""
MOST_JSON_HYPOTHESES = 200


class Counterexample(AssertionError):
    """The claim is false on `instance`."""

    def __init__(self, message: str, instance: Instance | None = None) -> None:
        super().__init__(message)
        self.instance = instance


class Undecided(AssertionError):
    """The optimum or the teacher's cost was not proved in time, so the claim was not checked."""


def counterexample(headline: str, instance: Instance, details: Iterable[str], options: str) -> Counterexample:
    """The failure, with the table and the instance as a file for `optteach teach` with these options."""
    parts = [[headline], [*_table(instance), *_conditions(instance)], details, _as_file(instance, options)]
    return Counterexample("\n\n".join(text for part in parts if (text := "\n".join(part))), instance)


def path_lines(evaluation: Evaluation) -> Iterator[str]:
    """The learner's worst path. A loop is cut short."""
    yield f"The learner's worst path, from {evaluation.start}:"
    most = MOST_ROWS if evaluation.proved else min(MOST_ROWS, 2 + len(set(evaluation.path)))
    held = evaluation.start
    for number, (example, hypothesis) in enumerate(evaluation.path[:most], 1):
        yield f"  {number}. show {example}: {'stays at' if hypothesis == held else 'moves to'} {hypothesis}"
        held = hypothesis
    if len(evaluation.path) > most:
        yield f"  ... and {len(evaluation.path) - most} more"


def optimum_lines(optimum: Solved) -> Iterator[str]:
    """How to do better."""
    if not isinstance(optimum, AdaptiveResult):
        yield f"An optimal teacher shows: {listing(optimum.examples or ())}"
        return
    yield "An optimal teacher, by what the learner holds:"
    for number, line in enumerate(optimum.policy.tree() if optimum.policy else ()):
        if number == MOST_ROWS:
            yield "  ..."
            return
        yield f"  {line}"


def listing(names: Sequence[Name]) -> str:
    """Names in a line."""
    return ", ".join(map(str, names[:MOST_ROWS])) + ", ..." * (len(names) > MOST_ROWS) or "nothing"


def _table(instance: Instance) -> Iterator[str]:
    """The labels, and beside them the learner's ranks."""
    cls, learner = instance.cls, instance.preference
    if not isinstance(cls, HypothesisClass) or max(cls.size, len(cls.examples)) > MOST_ROWS:
        accepted = f" Accepted: {listing(instance.accept)}." * bool(instance.accept)
        yield f"Learner: {learner.name}. Target: {instance.require_target()}.{accepted}"
        return
    rows: list[list[Any]] = [["", *cls.examples]]
    rows += [[name, *labels] for name, labels in zip(cls.hypotheses, cls.labels.tolist(), strict=True)]
    legend = ""
    is_global = learner.is_global
    if learner.ranked and not (is_global and learner.global_ranks is None):
        rows[0] += ["|", *(["rank"] if is_global else cls.hypotheses)]
        for i, row in enumerate(rows[1:]):
            ranks = learner.ranks(cls, i).tolist()
            row += ["|", *([ranks[i]] if is_global else ranks)]
        legend = " Right of the bar: " + ("its order" if is_global else "how it ranks each move") + ", lowest first."
    parts = {"start": instance.starts, "target": [instance.require_target()], "accepted": instance.accept}
    roles = [", ".join(role for role, holders in parts.items() if h in holders) for h in cls.hypotheses]
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    yield f"Learner: {learner.name}.{legend}"
    for row, role in zip(rows, ["", *roles], strict=True):
        cells = (f"{cell!s:>{width}}" for cell, width in zip(row, widths, strict=True))
        yield f"  {' '.join(cells)}  {role}".rstrip()


def _conditions(instance: Instance) -> Iterator[str]:
    if (allowed := instance.allowed) is not None:
        yield f"Allowed: {f'{allowed} examples only' if isinstance(allowed, str) else listing(allowed)}"
    if instance.costs is not None:
        yield f"Costs: {listing(instance.costs)}"


def _as_file(instance: Instance, options: str) -> Iterator[str]:
    command = f"optteach teach case.json {options}".strip()
    if instance.cls.size > MOST_JSON_HYPOTHESES and not instance.cls.family:
        yield f"For `{command}`, write the file with optteach.save(error.instance, 'case.json')."
        return
    try:
        data = to_dict(instance)
    except InputError as error:  # must not hide the failure itself
        yield f"The case is not given as JSON: {error}."
        return
    yield f"Save this as case.json for `{command}`:"
    yield json.dumps(data, separators=(",", ":"))
