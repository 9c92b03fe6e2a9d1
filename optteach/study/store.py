"""The runs, tasks and rounds in the study's database, which is the server's only state."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from optteach.model.errors import InputError
from optteach.study import database
from optteach.study.design import Design


class Run(NamedTuple):
    """One pass of one browser through the study."""

    id: int
    participant: str
    code: str
    seat: int | None
    """Its turn among the runs that reached a teaching task."""


class Task(NamedTuple):
    """One start and one target. Lists of cells are names with spaces between."""

    run: int
    position: int
    kind: str
    start: str
    target: str
    teacher: str | None = None
    script: str | None = None
    """The cells planned in advance; None for an adaptive teacher."""
    outcome: str | None = None
    """"target" or "cap" for a teaching task, "done" for another; None while it lasts."""
    continued: bool = False
    """Whether the participant has pressed Continue on the page before it, if there is one."""


class Round(NamedTuple):
    """What a participant is shown, and the answer. It is stored before it is shown."""

    run: int
    step: int
    """Counts from 0 through the whole run."""
    position: int
    number: int
    """Counts from 1 through the task."""
    held: str
    """The hypothesis before the answer."""
    shown: str
    """The task's cells so far, the newest last."""
    filler: bool = False
    """Whether the study chose the cell, because the teacher had run out."""
    answer: str | None = None
    milliseconds: int | None = None


class Store:
    """An open database. A transaction that has ended is on the disk."""

    design: Design

    def __init__(
        self,
        path: str | os.PathLike[str] | None,
        connect: Callable[[Any], sqlite3.Connection] = database.connect,
        **settings: Any,
    ) -> None:
        """Open a study, or make one with these settings of `Design`. With no path, it lives in memory."""
        wanted = Design(**settings)  # a bad setting is refused before a file is made
        try:
            with ExitStack() as on_failure:
                self._db = on_failure.enter_context(closing(connect(path)))
                stored = database.read_design(self._db, path)
                self.design = stored.amended(settings, path) if stored else wanted
                if self.design != stored or not database.is_latest(self._db):
                    self._save_design()
                on_failure.pop_all()
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot open {path}: {getattr(error, 'strerror', error)}") from None

    @classmethod
    def existing(cls, path: str | os.PathLike[str]) -> Self:
        """A study as it is now, for reading. Its file stays as it is, whatever its version."""
        if not Path(path).is_file() or not Path(path).stat().st_size:
            raise InputError(f"there is no study database at {path}; name one with --db")
        return cls(path, database.snapshot)

    def close(self) -> None:
        """Close the file."""
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, on one state of the data. Inside another, it is on the disk when that one ends."""
        nested = self._db.in_transaction
        self._db.execute("SAVEPOINT part" if nested else "BEGIN IMMEDIATE")
        try:
            yield
            self._db.execute("RELEASE part" if nested else "COMMIT")
        except BaseException:
            if self._db.in_transaction:  # SQLite has rolled back by itself if the disk is full
                for statement in ("ROLLBACK TO part", "RELEASE part") if nested else ("ROLLBACK",):
                    self._db.execute(statement)
            raise

    def checkpoint(self) -> None:
        """Move what is in SQLite's side file into the main one, which is all that people tend to copy."""
        self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def find_run(self, key_hash: bytes) -> Run | None:
        """The run that a key opens."""
        found = self._db.execute("SELECT id, participant, code, seat FROM runs WHERE key_hash = ?", (key_hash,))
        return next(map(Run._make, found), None)

    def runs(self) -> list[Run]:
        """Every run, oldest first."""
        return list(map(Run._make, self._db.execute("SELECT id, participant, code, seat FROM runs ORDER BY id")))

    def run_count(self) -> int:
        """How many runs have begun."""
        return self._value("SELECT coalesce(max(id), 0) FROM runs")

    def add_run(self, key_hash: bytes, participant: str, code: str) -> Run:
        """Begin a run."""
        run = Run(self.run_count() + 1, participant, code, None)
        self._db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", (*run, key_hash))
        return run

    def seat(self, run: Run) -> int:
        """The run's seat; the next free one if it has none yet."""
        if run.seat is not None:
            return run.seat
        seat = self._value("SELECT coalesce(max(seat) + 1, 0) FROM runs")
        self._db.execute("UPDATE runs SET seat = ? WHERE id = ?", (seat, run.id))
        return seat

    def tasks(self, run: Run) -> list[Task]:
        """The tasks drawn for a run so far, in order."""
        return list(map(Task._make, self._db.execute("SELECT * FROM tasks WHERE run = ? ORDER BY position", (run.id,))))

    def task(self, round: Round) -> Task:
        """The task that a round is part of."""
        found = self._db.execute("SELECT * FROM tasks WHERE run = ? AND position = ?", (round.run, round.position))
        return Task._make(found.fetchone())

    def add_task(self, task: Task) -> None:
        """Note a task that is about to be shown."""
        self._db.execute("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", task)

    def continue_to(self, task: Task) -> None:
        """Note that the participant has left the page before a task."""
        self._db.execute("UPDATE tasks SET continued = 1 WHERE run = ? AND position = ?", task[:2])

    def end_task(self, task: Task, outcome: str) -> None:
        """Note how a task ended."""
        self._db.execute("UPDATE tasks SET outcome = ? WHERE run = ? AND position = ?", (outcome, *task[:2]))

    def rounds(self, run: Run) -> list[Round]:
        """A run's rounds, in order. Only the last can lack an answer."""
        return list(map(Round._make, self._db.execute("SELECT * FROM rounds WHERE run = ? ORDER BY step", (run.id,))))

    def latest(self, run: Run, until: int = 2**53) -> Round:
        """A run's last round, or the last up to a step."""
        query = "SELECT * FROM rounds WHERE run = ? AND step <= ? ORDER BY step DESC LIMIT 1"
        return Round._make(self._db.execute(query, (run.id, until)).fetchone())

    def add_round(self, round: Round) -> None:
        """Note what is about to be shown."""
        self._db.execute("INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", round)

    def answer(self, round: Round) -> None:
        """Note a round's answer."""
        query = "UPDATE rounds SET answer = ?, milliseconds = ? WHERE run = ? AND step = ?"
        self._db.execute(query, (round.answer, round.milliseconds, round.run, round.step))

    def _value(self, query: str) -> int:
        return int(self._db.execute(query).fetchone()[0])

    def _save_design(self) -> None:
        with self.transaction():
            database.write_design(self._db, self.design)
            if self.design.code:  # a finished run keeps the code that it was given, which is the one that was handed in
                finished = "SELECT run FROM tasks WHERE position = ? AND outcome IS NOT NULL"
                values = self.design.code, len(self.design.kinds) - 1
                self._db.execute(f"UPDATE runs SET code = ? WHERE id NOT IN ({finished})", values)
        self._db.execute("PRAGMA journal_mode = WAL")  # an export then never holds up the server
