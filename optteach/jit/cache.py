"""The cache of compiled kernels: what it is keyed on, and what becomes of its faults.

numba refreshes an entry only when the kernel's own file changes, although it freezes callees, constants and the order
of named tuples' fields from any file. So all of these go into the key, by value: other edits cost no compilation.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeAlias

import numpy as np

Parts: TypeAlias = Sequence[tuple[Callable[..., Any], Mapping[str, Any]]]
"""A kernel and all that it calls, each with the globals that it uses."""

_loading_only = ContextVar("loading_only", default=False)


class Absent(Exception):
    """A kernel would have to be compiled."""


@contextmanager
def only() -> Iterator[None]:
    """Meanwhile, raise `Absent` rather than compile."""
    token = _loading_only.set(True)
    try:
        yield
    finally:
        _loading_only.reset(token)


def fingerprint(parts: Parts) -> str:
    """A digest of the functions, of the values that they freeze, and of how this package compiles them."""
    digest = hashlib.sha256(np.__version__.encode())
    for name in ("intrinsics.py", "compiler.py"):
        digest.update(Path(__file__).with_name(name).read_bytes())
    for function, uses in parts:
        frozen = function.__defaults__, tuple(cell.cell_contents for cell in function.__closure__ or ())
        described = _described((function.__code__, frozen, tuple(uses.items())), function.__code__.co_names)
        digest.update(repr(described).encode())
    return digest.hexdigest()[:16]


def _described(value: Any, attributes: tuple[str, ...]) -> Any:
    """A value in terms that print alike in every process. Of a module, only these `attributes` count."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_argcount, _described(value.co_consts, attributes)
    if isinstance(value, ModuleType):
        named = {name: vars(value)[name] for name in attributes if name in vars(value)}
        own = [(name, _described(v, attributes)) for name, v in named.items() if not isinstance(v, ModuleType)]
        return value.__name__, own if value is not np else None
    if isinstance(value, np.ndarray | np.generic):
        return str(value.dtype), value.shape, value.tobytes()
    if isinstance(value, tuple):
        return getattr(value, "_fields", None), [_described(part, attributes) for part in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    value = getattr(value, "function", value)
    if callable(value):
        return (
            getattr(value, "__module__", None),  # a ufunc has none before numpy 2.2
            value.__name__,
            getattr(value, "_fields", None),
            getattr(value, "_field_defaults", None),
        )
    return repr(value)


class Forgiving:
    """Stands before numba's cache of one kernel, so that a damaged or unwritable file costs only a compilation."""

    def __init__(self, cache: Any) -> None:
        self._cache = cache

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        loaded = None
        try:
            loaded = self._cache.load_overload(_key(signature), context)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self._cache.flush()
        # Two processes that save at once can file one's code under the other's signature.
        if loaded is not None and tuple(loaded.signature.args) == tuple(signature):
            return loaded
        if _loading_only.get():
            raise Absent
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            self._cache.save_overload(_key(signature), compiled)


def _key(types: Any) -> tuple[Any, ...]:
    """Types as text, with the fields of named tuples."""
    return tuple((kind.fields, _key(kind)) if hasattr(kind, "instance_class") else str(kind) for kind in types)
