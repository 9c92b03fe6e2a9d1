"""What a study found. Intervals take participants as the independent units, since one person's moves are alike."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import NormalDist, fmean
from typing import Any

from optteach.study.design import TEACHERS, Design
from optteach.study.records import MoveRow, Records, TaskRow
from optteach.teachers.statistics import CONFIDENCE, Summary, summarise, t_quantile

_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class Share:
    """How often something happened."""

    hits: int
    count: int
    rate: float | None
    interval: tuple[float, float] | None

    def __str__(self) -> str:
        if self.rate is None or self.interval is None:
            return "none"
        low, high = self.interval
        return f"{percent(self.rate)} of {self.count:,} ({percent(low)} to {percent(high)})"


def percent(rate: float) -> str:
    """A rate that reads 0% or 100% only if it is."""
    return f"{rate:.0%}" if rate in (0, 1) else f"{min(max(rate, 0.001), 0.999):.1%}"


def share(trials: Iterable[tuple[int, bool]]) -> Share:
    """The rate over pairs of a participant and a yes or no, with Wilson's interval on the effective sample size.

    That size is the number of independent trials that would vary as much as the participants do. It lies between the
    number of participants and the number of trials, and is the former where the data cannot tell.
    """
    groups = _by_participant(trials)
    hits, count, people = int(sum(map(sum, groups))), sum(map(len, groups)), len(groups)
    if not count:
        return Share(0, 0, None, None)
    rate, size = hits / count, float(people)
    if people > 1 and 0 < hits < count:
        variance = sum((sum(group) - rate * len(group)) ** 2 for group in groups) * people / (people - 1) / count**2
        variance *= (t_quantile(min(people - 1, 1000)) / _Z) ** 2  # it is itself an estimate
        size = min(max(rate * (1 - rate) / variance, people), count) if variance else count
    weight = _Z**2 / size
    centre, margin = rate + weight / 2, math.sqrt(weight * rate * (1 - rate) + weight**2 / 4)
    low, high = (centre - margin) / (1 + weight), (centre + margin) / (1 + weight)
    return Share(hits, count, rate, (low if hits else 0.0, high if hits < count else 1.0))


@dataclass(frozen=True)
class TeacherFindings:
    """One teacher's tasks."""

    success: Share
    """Of the tasks that ended, those that ended at the target."""
    participants: int
    """Those with a task that ended."""
    costs: Sequence[float]
    """For each participant who reached a target, the mean examples that it took."""
    examples: Summary
    examples_with_capped: Summary
    """The same with a task that hit the cap counted at the cap: a lower bound that leaves no failure out."""
    ran_out: int
    unfinished: int


@dataclass(frozen=True)
class MoveFindings:
    """Some moves, set beside σ."""

    stays: Share
    """Of the moves from a hypothesis that still fitted, those that kept it."""
    favourite: Share
    favourite_when_forced: Share
    """Of the moves from a hypothesis that no longer fitted, those to one of σ's favourites."""
    edges_moved: Summary
    cells_changed: Summary
    edits: Mapping[str, int]
    """How many changes were of each size."""
    cell_counts: Mapping[int, int]


@dataclass(frozen=True)
class Findings:
    """The report's numbers. They leave out the practice, and runs that are not counted."""

    design: Design
    participants: int
    finished: int
    left_out: int
    teachers: Mapping[str, TeacherFindings]
    moves: Mapping[str, MoveFindings]
    """For "elicitation", "teaching" and "all"."""

    def heading(self) -> str:
        """Whose data this is."""
        who = "Simulated learners, not people" if self.design.simulated else "Participants"
        left_out = f" Runs left out as repeats or practice only: {self.left_out:,}." * bool(self.left_out)
        noise = "unrecorded" if self.design.noise is None else f"{self.design.noise:g}"
        simulation = f" Their noise is {noise}." * self.design.simulated
        return f"{who}: {self.participants:,}, of whom {self.finished:,} finished.{simulation}{left_out}"

    def teacher_table(self) -> list[Sequence[Any]]:
        """A row for each teacher, under headings."""
        return [
            ("teacher", "reached the target", "examples if reached", "examples up to the cap", "ran out", "unfinished"),
            *(
                (name, str(t.success), str(t.examples), str(t.examples_with_capped), t.ran_out, t.unfinished)
                for name, t in self.teachers.items()
            ),
        ]

    def move_table(self) -> list[Sequence[Any]]:
        """A row for each measure of the moves, under headings."""
        measures = {
            "stays": "stayed when the hypothesis fitted",
            "favourite": "moved to a favourite of σ",
            "favourite_when_forced": "the same, when it did not fit",
            "edges_moved": "edges moved in a change",
            "cells_changed": "cells changed in a change",
        }
        kinds = ("elicitation", "teaching")
        rows = [(text, *(str(getattr(self.moves[kind], key)) for kind in kinds)) for key, text in measures.items()]
        return [("moves", *kinds), *rows]

    def to_dict(self) -> dict[str, Any]:
        """The findings as the command's JSON. It leaves out the design, whose seed and code are secrets."""
        data = asdict(self)
        del data["design"]
        return {"source": self.design.source, "noise": self.design.noise if self.design.simulated else None, **data}


def analyse(records: Records) -> Findings:
    """The findings of the data so far."""
    runs = [run for run in records.runs if run.counted]
    tasks = [task for task in records.tasks if task.counted and task.outcome != "not-begun"]
    moves = [move for move in records.moves if move.counted and move.kind != "practice"]
    by_kind = {kind: [move for move in moves if move.kind == kind] for kind in ("elicitation", "teaching")}
    return Findings(
        design=records.design,
        participants=len(runs),
        finished=sum(run.finished for run in runs),
        left_out=len(records.runs) - len(runs),
        teachers={name: _teacher([task for task in tasks if task.teacher == name]) for name in TEACHERS},
        moves={kind: _moves(some) for kind, some in (by_kind | {"all": moves}).items()},
    )


def _teacher(tasks: Sequence[TaskRow]) -> TeacherFindings:
    ended = [task for task in tasks if task.outcome != "unfinished"]
    costs = _means((task.run, task.rounds) for task in ended if task.outcome == "target")
    return TeacherFindings(
        success=share((task.run, task.outcome == "target") for task in ended),
        participants=len({task.run for task in ended}),
        costs=costs,
        examples=summarise(costs),
        examples_with_capped=summarise(_means((task.run, task.rounds) for task in ended)),
        ran_out=sum(task.fillers > 0 for task in tasks),
        unfinished=len(tasks) - len(ended),
    )


def _moves(moves: Sequence[MoveRow]) -> MoveFindings:
    changes = [move for move in moves if move.edit != "none"]
    sizes = Counter(
        f"{m.edges_moved} edge{'s' * (m.edges_moved > 1)}" if m.edges_moved else m.edit.replace("-", " ")
        for m in changes
    )
    return MoveFindings(
        stays=share((move.run, move.edit == "none") for move in moves if move.fitted),
        favourite=share((move.run, move.favourite) for move in moves),
        favourite_when_forced=share((move.run, move.favourite) for move in moves if not move.fitted),
        edges_moved=summarise(_means((move.run, move.edges_moved) for move in changes if move.edges_moved)),
        cells_changed=summarise(_means((move.run, move.cells_changed) for move in changes)),
        edits=dict(sorted(sizes.items())),
        cell_counts=dict(sorted(Counter(move.cells_changed for move in changes).items())),
    )


def _by_participant(pairs: Iterable[tuple[int, float]]) -> list[list[float]]:
    groups: defaultdict[int, list[float]] = defaultdict(list)
    for participant, value in pairs:
        groups[participant].append(value)
    return list(groups.values())


def _means(pairs: Iterable[tuple[int, float]]) -> list[float]:
    return list(map(fmean, _by_participant(pairs)))
