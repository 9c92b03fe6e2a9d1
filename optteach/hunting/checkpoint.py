"""Where a hunt stands, and the file that keeps it: a NumPy archive, whose checksums show any damage.

Its `head` is JSON. The census adds arrays of classes, and a hunt by SAT has its open cubes in the head.
"""

import json
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from optteach.formats.output import whole_file
from optteach.hunting.cases import Case, Cube
from optteach.hunting.census import Walk
from optteach.model.errors import InputError

FORMAT = "optteach-hunt/1"
SAT_FORMAT = "optteach-sat-hunt/1"
"""Cubes mean something only under one order of the variables and one way to break symmetries."""


@dataclass
class Position:
    """Classes of `len(census)` hypotheses are being examined; no smaller one is sought."""

    census: list[int] = field(default_factory=lambda: [1])
    """How many classes there are of each finished size, from the empty one up."""
    parents: NDArray[np.integer] = field(default_factory=lambda: np.zeros((1, 0), np.uint8))
    """All the classes of this size or of a smaller one. Those of this size descend from them."""
    earlier: list[NDArray[np.integer]] = field(default_factory=list)
    """All the classes of each size from 0 whose complements are still to come."""
    walks: deque[Walk] = field(default_factory=deque)
    """What is left of this size, in the order of their turns. With none, it is not begun."""
    examined: int = 0
    """How many classes of this size have been ruled out."""
    kept: list[NDArray[np.integer]] = field(default_factory=list)
    """Those classes, if they are to be the next parents."""


def save_position(path: Path, question: dict[str, Any], position: Position) -> None:
    """Replace the checkpoint of a census."""
    walks = [[len(walk.parents), walk.path] for walk in position.walks]
    head = {"format": FORMAT, "question": question, "census": position.census, "examined": position.examined}
    _save(
        path,
        head | {"walks": walks, "earlier": len(position.earlier)},
        *position.earlier,
        parents=position.parents,
        waiting=np.concatenate([position.parents[:0], *(walk.parents for walk in position.walks)]),
        kept=np.concatenate([np.zeros((0, len(position.census)), np.uint8), *position.kept]),
    )


def load_position(path: Path, question: dict[str, Any]) -> Position:
    """The position in a checkpoint, or the beginning if there is no file yet. Any other file is refused."""
    if (saved := _load(path, FORMAT, question)) is None:
        return Position()
    with _refusing(path):
        head, waiting = saved["head"], saved["waiting"]
        walks: deque[Walk] = deque()
        for count, rows in head["walks"]:
            walks.append(Walk(waiting[:count], tuple(rows)))
            waiting = waiting[count:]
        earlier = [saved[f"arr_{i}"] for i in range(head["earlier"])]
        return Position(head["census"], saved["parents"], earlier, walks, head["examined"], [saved["kept"]])


def save_cubes(path: Path, question: dict[str, Any], cases: list[Case], cubes: Iterable[Cube], settled: int) -> None:
    """Replace the checkpoint of a hunt by SAT."""
    waiting = [[cases.index(cube.case), cube.exact, cube.values] for cube in cubes]
    _save(path, {"format": SAT_FORMAT, "question": question, "open": waiting, "settled": settled})


def load_cubes(path: Path, question: dict[str, Any], cases: list[Case]) -> tuple[list[Cube], int] | None:
    """The open cubes and the number of those settled, or None if there is no file yet."""
    if (saved := _load(path, SAT_FORMAT, question)) is None:
        return None
    with _refusing(path):
        head = saved["head"]
        return [Cube(cases[case], exact, tuple(values)) for case, exact, values in head["open"]], head["settled"]


def is_of_census(path: Path) -> bool:
    """Whether a census has left this checkpoint."""
    saved = _read(path)
    return saved is not None and saved["head"]["format"] == FORMAT


def _save(path: Path, head: dict[str, Any], *numbered: Any, **named: Any) -> None:
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez(file, *numbered, head=np.frombuffer(json.dumps(head).encode(), np.uint8), **named)


def _load(path: Path, expected: str, question: dict[str, Any]) -> dict[str, Any] | None:
    if (saved := _read(path)) is None:
        return None
    version, asked = saved["head"]["format"], saved["head"]["question"]
    if {version, expected} == {FORMAT, SAT_FORMAT}:
        engine = "census" if version == FORMAT else "sat"
        raise InputError(f"{path} is the checkpoint of another hunt (engine {engine!r}); name another file")
    if version != expected:
        raise InputError(f"{path} has the format {version!r}, but this version reads {expected!r}")
    if asked != question:
        other = ", ".join(f"{key} {value!r}" for key, value in asked.items() if question.get(key) != value)
        raise InputError(f"{path} is the checkpoint of another hunt ({other}); name another file")
    return saved


def _read(path: Path) -> dict[str, Any] | None:
    with _refusing(path):
        if not path.is_file() or not path.stat().st_size:
            return None
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            if archive.zip is None or archive.zip.testzip():
                raise BadZipFile
            head = json.loads(archive["head"].tobytes())
            if not isinstance(head["format"], str) or not isinstance(head["question"], dict):
                raise TypeError
            return {**archive, "head": head}


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (BadZipFile, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError, zlib.error):
        raise InputError(f"{path} is not a hunt's checkpoint, or is damaged; name another file") from None
