"""The study's SQLite file as a format: its tables, its versions, and how it is opened to serve or to read."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from optteach.model.errors import InputError
from optteach.study.design import Design

APPLICATION_ID = int.from_bytes(b"opts")

_STEPS = (
    (
        f"PRAGMA application_id = {APPLICATION_ID}",
        "CREATE TABLE design (settings TEXT NOT NULL)",
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY, participant TEXT NOT NULL, code TEXT NOT NULL,
            seat INTEGER UNIQUE, key_hash BLOB NOT NULL UNIQUE)""",
        """CREATE TABLE tasks (
            run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL, kind TEXT NOT NULL,
            start TEXT NOT NULL, target TEXT NOT NULL, teacher TEXT, script TEXT, outcome TEXT,
            PRIMARY KEY (run, position)) WITHOUT ROWID""",
        """CREATE TABLE rounds (
            run INTEGER NOT NULL, step INTEGER NOT NULL, position INTEGER NOT NULL, number INTEGER NOT NULL,
            held TEXT NOT NULL, shown TEXT NOT NULL, filler INTEGER NOT NULL, answer TEXT, milliseconds INTEGER,
            PRIMARY KEY (run, step), FOREIGN KEY (run, position) REFERENCES tasks) WITHOUT ROWID""",
    ),
    ("ALTER TABLE tasks ADD COLUMN continued INTEGER NOT NULL DEFAULT 0",),
)
"""The statements that lead from each version to the next, beginning with an empty file."""

VERSION = len(_STEPS)


def connect(path: str | os.PathLike[str] | None) -> sqlite3.Connection:
    """A connection whose commits are on the disk. It makes the file if there is none; with no path, it is in memory."""
    if path is not None and not Path(path).exists():
        Path(path).touch(mode=0o600)  # it will hold the targets and everyone's results
    # One thread uses it at a time, but not always the one that opened it.
    location = ":memory:" if path is None else Path(path).absolute()
    db = sqlite3.connect(location, isolation_level=None, check_same_thread=False)
    try:
        # On macOS only `fullfsync` empties the drive's own cache. Other systems ignore it.
        db.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")
    except sqlite3.Error:
        db.close()
        raise
    return db


def snapshot(path: str | os.PathLike[str]) -> sqlite3.Connection:
    """A copy in memory of the file at one moment. It needs no right to write, and a server may go on meanwhile."""
    with _readable(Path(path).resolve()) as file, closing(connect(file)) as db:
        db.backup(copy := connect(None))
    return copy


@contextmanager
def _readable(file: Path) -> Iterator[Path]:
    """The file, or a copy of it where SQLite could not make and remove the two side files that it reads with.

    A running server has both, so nothing writes to a file that is copied. After a crash the log holds the latest moves.
    """
    log, index = Path(f"{file}-wal"), Path(f"{file}-shm")
    if (log.exists() and index.exists()) or (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)):
        yield file
        return
    with TemporaryDirectory() as folder:
        for part in filter(Path.exists, (file, log)):
            shutil.copyfile(part, Path(folder, part.name))
        yield Path(folder, file.name)


def read_design(db: sqlite3.Connection, name: object) -> Design | None:
    """The design in a database of any version so far, or None if the database is empty."""
    if not _pragma(db, "page_count"):
        return None
    if _pragma(db, "application_id") != APPLICATION_ID:
        raise InputError(f"{name} is not a study database")
    if not 1 <= (version := _pragma(db, "user_version")) <= VERSION:
        raise InputError(f"{name} is a study database of version {version}; this optteach reads 1 to {VERSION}")
    settings = json.loads(db.execute("SELECT settings FROM design").fetchone()[0])
    return Design(**{"noise": None} | settings)  # version 1 did not record the noise


def write_design(db: sqlite3.Connection, design: Design) -> None:
    """Store the design, and bring the tables up to the latest version. Call it inside a transaction."""
    for step in _STEPS[_pragma(db, "user_version") :]:
        for statement in step:
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {VERSION}")
    db.execute("DELETE FROM design")
    db.execute("INSERT INTO design VALUES (?)", (json.dumps(asdict(design)),))


def is_latest(db: sqlite3.Connection) -> bool:
    """Whether the tables are those of this release."""
    return _pragma(db, "user_version") == VERSION


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])
