"""Rules in a user's Python file: `FILE.py:NAME`, or `FILE.py:NAME:SIZES` for one instance.

This runs the file. So only what the user typed as the class may come here, never a name that a file holds.
"""

import os
import re
import sys
import traceback
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import Instance
from optteach.rules.family import Rules

_MODULE = "_optteach_rules"
_SPEC = re.compile(r"(?P<path>.+\.py)(?::(?P<name>[^:/\\]*)(?::(?P<sizes>[^:/\\]*))?)?", re.DOTALL)


def is_rules(spec: str) -> bool:
    """Whether this names a class in a Python file. A file that has this very name is data, and is never run."""
    parts = _SPEC.fullmatch(spec)
    return bool(parts and parts["name"] is not None) and not os.path.lexists(spec)


def load_family(spec: str) -> type[Rules]:
    """The subclass of `Rules` that `FILE.py:NAME` stands for."""
    parts = _SPEC.fullmatch(spec)
    if not parts or not parts["name"] or parts["sizes"] is not None:
        raise InputError(f"name a family of rules as FILE.py:NAME, with no size, not as {spec!r}")
    return _find(parts["path"], parts["name"])


def load_rules(spec: str) -> Instance:
    """The instance that `FILE.py:NAME:SIZES` stands for. Sizes are joined by `x`, and one size stands for all."""
    parts = _SPEC.fullmatch(spec)
    written = re.split("[xX×]", parts["sizes"]) if parts and parts["sizes"] else []
    if not parts or not parts["name"] or not all(re.fullmatch("-?[0-9]{1,30}", size) for size in written):
        raise InputError(f"name an instance of rules as FILE.py:NAME:SIZES, as in shop.py:Shop:8, not as {spec!r}")
    family, sizes = _find(parts["path"], parts["name"]), list(map(int, written))
    if len(sizes) == 1 and isinstance(family.sizes, Mapping) and family.sizes:
        sizes *= len(family.sizes)
    return family.instance(*sizes).replace(name=spec)


def _find(path: str, name: str) -> type[Rules]:
    if not os.path.isfile(path):
        raise InputError(f"no file is named {path!r}")
    folder = os.path.dirname(os.path.abspath(path))
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = path
    sys.path.append(folder)  # the file may import its neighbours
    try:
        with redirect_stdout(sys.stderr):  # what it prints is no part of a result
            exec(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:  # a file that exits must not pass for a proof
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise InputError(f"{place}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(folder)
    families = {key: cls for key, cls in vars(module).items() if isinstance(cls, type) and issubclass(cls, Rules)}
    if not families:
        raise InputError(f"{path} has no subclass of optteach.Rules")
    if name not in families:
        raise unknown_name(f"family in {path}", name, families)
    return families[name]
