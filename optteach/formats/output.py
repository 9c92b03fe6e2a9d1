"""Output files, which are written whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from optteach.model.errors import InputError


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft to write to, which replaces `path` if the block ends well. Enter it before a long solve."""
    goal, draft = _draft(path)
    try:
        yield draft
        if goal.exists():
            shutil.copymode(goal, draft)
        draft.replace(goal)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse now a path that could not be written later."""
    _draft(path)[1].unlink()


def _draft(path: str | os.PathLike[str]) -> tuple[Path, Path]:
    """Where the file belongs, and a new empty file beside it."""
    goal = Path(os.path.realpath(path))
    draft = goal.parent / f".{uuid4().hex}{goal.suffix}"
    try:
        if goal.exists() and not goal.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        if goal.exists() and not os.access(goal, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        draft.touch()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return goal, draft
