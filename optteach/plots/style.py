"""The look that all pictures share, and how they are saved and shown.

Pictures are built without pyplot, so they open no window and leave the user's own settings and figures alone.
"""

import io
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context, style
from matplotlib.figure import Figure

from optteach.formats.output import whole_file
from optteach.model.errors import InputError

# Okabe and Ito's colours, which colour-blind readers can tell apart.
GREEN, BLUE, ORANGE, RED, PURPLE, SKY = "#009E73", "#0072B2", "#E69F00", "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY, FAINT = "#222222", "#777777", "#DDDDDD"

_TEACHER_COLOURS = {"random": GREY, "classical": PURPLE, "non-adaptive": BLUE, "adaptive": RED}
_OTHER_COLOURS = GREEN, ORANGE, SKY, INK

_SETTINGS = {
    "text.parse_math": False,  # a name with two dollar signs is not a formula
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "legend.edgecolor": "none",
    "legend.framealpha": 1,
    "figure.constrained_layout.h_pad": 0.12,
    "figure.constrained_layout.w_pad": 0.12,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "optteach",
}
_UNDATED: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}

log = logging.getLogger("optteach")


class Picture(Figure):
    """A matplotlib figure that shows in a notebook, and gives the same bytes for the same content."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """As for any figure, but with TrueType fonts: many venues reject the Type 3 fonts that are the default."""
        with rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*args, **kwargs)

    def to_bytes(self, kind: str = "svg") -> bytes:
        """The picture as png, svg or pdf."""
        buffer = io.BytesIO()
        with _styled(), warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph .* missing from font")
            self.savefig(buffer, format=kind, metadata=_UNDATED[kind])
        if kind != "svg" and any("missing from font" in str(warning.message) for warning in caught):
            log.warning("The picture's font lacks some characters of the names; a picture in .svg shows them.")
        return buffer.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture in the format that the file's suffix names, whole or not at all."""
        kind = Path(path).suffix.lower().removeprefix(".")
        if kind not in _UNDATED:
            raise InputError(f"cannot draw {path}: the name must end in .png, .svg or .pdf")
        with whole_file(path) as draft:
            draft.write_bytes(self.to_bytes(kind))

    def _repr_png_(self) -> bytes:
        return self.to_bytes("png")


@contextmanager
def picture(width: float = 6.4, height: float = 4.0) -> Iterator[Picture]:
    """A new picture, in inches. Draw on it inside the block, where the style holds."""
    with _styled():
        yield Picture(figsize=(width, height), layout="constrained")


def _styled() -> Any:
    return style.context(_SETTINGS, after_reset=True)


def teacher_colour(name: str, position: int = 0) -> str:
    """A teacher's colour in every picture, by how its name ends. Any other gets one by its position."""
    known = (colour for ending, colour in _TEACHER_COLOURS.items() if name.endswith(ending))
    return next(known, _OTHER_COLOURS[position % len(_OTHER_COLOURS)])


def label(name: object, most: int = 32) -> str:
    """A name as one short line. Control characters, which SVG does not allow, are spelt out.

    A long name loses its middle, as names that begin alike often differ at the end.
    """
    text, tail = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(name)), most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def examples_text(number: object) -> str:
    """`1 example`, `7/3 examples`."""
    return f"{number} example{'' if number == 1 else 's'}"
