"""What the model knows of notebooks: that an object can be shown, and that a long call can show its bounds."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from time import monotonic
from typing import Any, TypeAlias

OnBounds: TypeAlias = Callable[[Any, Any], None]

REFRESH_SECONDS = 0.5


class Displayed:
    """A base for what Jupyter shows as a table or a picture."""

    def _repr_html_(self) -> str:
        # The views know every kind of result, so they stand above the model, and are found only when asked for.
        return str(import_module("optteach.plots.notebook").html(self))


@contextmanager
def live_bounds(title: str, on_bounds: OnBounds | None = None) -> Iterator[OnBounds | None]:
    """The `on_bounds` for a solver: the caller's own or, in a notebook, one that keeps a line of output up to date.

    The line appears only once the call has lasted a while, and is gone when it ends.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if on_bounds or not hasattr(shell, "kernel") or threading.current_thread() is not threading.main_thread():
        yield on_bounds
        return
    line = _BoundsLine(title)
    line.start()
    try:
        yield line.note
    finally:
        line.ended.set()
        line.join()


class _BoundsLine(threading.Thread):
    """A thread of its own, since the bounds can stand still for minutes while the time goes on."""

    def __init__(self, title: str) -> None:
        super().__init__(daemon=True)
        self.title, self.bounds, self.ended = title, "no bounds yet", threading.Event()

    def note(self, lower: Any, upper: Any) -> None:
        self.bounds = f"at least {lower}" if upper is None else f"{lower} to {upper}"

    def run(self) -> None:
        began, output = monotonic(), None
        while not self.ended.wait(REFRESH_SECONDS):
            text = {"text/plain": f"{self.title}: {self.bounds} ({monotonic() - began:.0f} s)"}
            if output:
                output.update(text, raw=True)
            else:
                output = import_module("IPython.display").display(text, raw=True, display_id=True)
        if output:
            output.update({"text/plain": ""}, raw=True)
