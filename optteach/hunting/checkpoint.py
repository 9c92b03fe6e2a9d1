"""Where a hunt stands, and the file that keeps it: a NumPy archive, whose checksums show any damage."""

import json
import zlib
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from optteach.formats.output import whole_file
from optteach.hunting.census import Walk
from optteach.model.errors import InputError

FORMAT = "optteach-hunt/1"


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
    """Replace the checkpoint, whole or not at all."""
    walks = [[len(walk.parents), walk.path] for walk in position.walks]
    head = {"format": FORMAT, "question": question, "census": position.census, "examined": position.examined}
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez(
            file,
            *position.earlier,
            head=np.frombuffer(
                json.dumps(head | {"walks": walks, "earlier": len(position.earlier)}).encode(), np.uint8
            ),
            parents=position.parents,
            waiting=np.concatenate([position.parents[:0], *(walk.parents for walk in position.walks)]),
            kept=np.concatenate([np.zeros((0, len(position.census)), np.uint8), *position.kept]),
        )


def load_position(path: Path, question: dict[str, Any]) -> Position:
    """The position in a checkpoint, or the beginning if there is no file yet. Any other file is refused."""
    try:
        if not path.is_file() or not path.stat().st_size:
            return Position()
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            if archive.zip is None or archive.zip.testzip():
                raise BadZipFile
            head = json.loads(archive["head"].tobytes())
            parents, waiting, kept = archive["parents"], archive["waiting"], archive["kept"]
            earlier = [archive[f"arr_{i}"] for i in range(head["earlier"])]
        version, asked = head["format"], head["question"]
    except PermissionError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError, zlib.error):
        raise InputError(f"{path} is not a hunt's checkpoint, or is damaged; name another file") from None
    if version != FORMAT:
        raise InputError(f"{path} has the format {version!r}, but this version reads {FORMAT!r}")
    if asked != question:
        other = ", ".join(f"{key} {value!r}" for key, value in asked.items() if question.get(key) != value)
        raise InputError(f"{path} is the checkpoint of another hunt ({other}); name another file")
    walks: deque[Walk] = deque()
    for count, rows in head["walks"]:
        walks.append(Walk(waiting[:count], tuple(rows)))
        waiting = waiting[count:]
    return Position(head["census"], parents, earlier, walks, head["examined"], [kept])
