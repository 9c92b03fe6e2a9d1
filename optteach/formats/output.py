"""Output files, which are written whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from optteach.model.errors import InputError


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft to write to, which replaces `path` if the block ends well. Enter it before a long solve."""
    goal = Path(path).resolve()
    draft = goal.with_name(f".{uuid4().hex}{goal.suffix}")
    try:
        if goal.exists() and not goal.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        draft.touch()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    try:
        yield draft
        draft.replace(goal)
    finally:
        draft.unlink(missing_ok=True)
