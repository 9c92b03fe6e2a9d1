"""A study's data as three tables, with each move set beside σ. The export and the report both read these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from optteach.study.design import Design
from optteach.study.store import Round, Store, Task
from optteach.study.tasks import Rules


class RunRow(NamedTuple):
    """One pass of a participant through the study."""

    source: str
    participant: str
    run: int
    counted: bool
    """Whether the report uses it: it is the first run with this id to have an answer beyond the practice."""
    finished: bool
    code: str | None
    moves: int


class TaskRow(NamedTuple):
    """A task drawn for a run. The next one is drawn when one ends, so the last may not have been begun."""

    source: str
    participant: str
    run: int
    counted: bool
    task: int
    kind: str
    teacher: str | None
    start: str
    target: str | None
    outcome: str
    rounds: int
    fillers: int


class MoveRow(NamedTuple):
    """An answered round."""

    source: str
    participant: str
    run: int
    counted: bool
    task: int
    kind: str
    teacher: str | None
    target: str | None
    round: int
    green: str
    blue: str
    filler: bool
    before: str
    after: str
    fitted: bool
    """Whether `before` already fitted all that was shown."""
    edit: str
    edges_moved: int | None
    """None if the number of rectangles changed."""
    cells_changed: int
    sigma: int
    lowest_sigma: int
    favourite: bool
    milliseconds: int | None


@dataclass(frozen=True)
class Records:
    """All of a study's data at one moment."""

    design: Design
    runs: list[RunRow]
    tasks: list[TaskRow]
    moves: list[MoveRow]


def read(store: Store, *, moves: bool = True) -> Records:
    """The data so far. Judging the moves takes most of the time."""
    design, rules = store.design, Rules(store.design)
    records = Records(design, [], [], [])
    seen: set[str] = set()
    for run in store.runs():
        tasks, answered = store.tasks(run), [round for round in store.rounds(run) if round.answer]
        counted = run.participant not in seen and any(tasks[round.position].kind != "practice" for round in answered)
        if counted:
            seen.add(run.participant)
        who = (design.source, run.participant, run.id, counted)
        finished = len(tasks) == len(design.kinds) and tasks[-1].outcome is not None
        records.runs.append(RunRow(*who, finished, run.code if finished else None, len(answered)))
        for task in tasks:
            rounds = [round for round in answered if round.position == task.position]
            target = task.target if task.kind == "teaching" else None
            begun = bool(rounds) or task.continued or not design.pauses_before(task.position)
            outcome = task.outcome or ("unfinished" if begun else "not-begun")
            fillers = sum(round.filler for round in rounds)
            row = TaskRow(
                *who, task.position, task.kind, task.teacher, task.start, target, outcome, len(rounds), fillers
            )
            records.tasks.append(row)
            if moves:
                records.moves.extend(_moves(rules, row, task, rounds))
    return records


def _moves(rules: Rules, row: TaskRow, task: Task, rounds: Sequence[Round]) -> Iterator[MoveRow]:
    cls, instance = rules.cls, rules.instance(task.start, task.target)
    for round in rounds:
        before, after, shown = round.held, str(round.answer), instance.mask(round.shown.split())
        cells = round.shown.split()[round.number - 1 :]
        favourites = instance.game.favourites(before, shown)
        sigma = cls.sigma(before, after)
        gained = len(cls.rectangles(after)) - len(cls.rectangles(before))
        yield MoveRow(
            source=row.source,
            participant=row.participant,
            run=row.run,
            counted=row.counted,
            task=row.task,
            kind=row.kind,
            teacher=row.teacher,
            target=row.target,
            round=round.number,
            green=" ".join(cell for cell in cells if rules.inside(task.target, cell)),
            blue=" ".join(cell for cell in cells if not rules.inside(task.target, cell)),
            filler=bool(round.filler),
            before=before,
            after=after,
            fitted=not instance.game.errors(before) & shown,
            edit="none" if after == before else {0: "edges", -1: "two-to-one", 1: "one-to-two"}[gained],
            edges_moved=None if gained else max(0, sigma - 1),
            cells_changed=cls.disagreement(before, after).bit_count(),
            sigma=sigma,
            lowest_sigma=cls.sigma(before, favourites[0]),
            favourite=after in favourites,
            milliseconds=round.milliseconds,
        )
