"""What a study asks of each participant. All but how it ends is fixed when the database is made."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, Self
from urllib.parse import parse_qs

from optteach.model.errors import InputError

TEACHERS = ("random", "classical", "2r-non-adaptive", "2r-adaptive")
"""The poster's teachers."""

DEMO_TEACHERS = ("2r-non-adaptive", "2r-adaptive")

IDENTIFIER = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""A participant id or completion code. No mail or network address matches."""

LIMITS = {"grid": (4, 16), "cap": (1, 512), "teaching": (0, 40), "elicitation": (0, 100)}

AMENDABLE = ("code", "completion_url")
"""The settings that no task depends on, and that may therefore change while a study runs."""

_WEB_ADDRESS = re.compile(r"https?://[^\s/?#]+[^\s?#]*(\?(?P<query>[^\s#]*))?(#\S*)?")


@dataclass(frozen=True, kw_only=True)
class Design:
    """The settings of a study."""

    grid: int = 8
    """Cells along each side."""
    cap: int = 40
    """The most examples in a teaching task."""
    teaching: int = 4
    """Teaching tasks for each participant."""
    elicitation: int = 5
    """Preference elicitation tasks for each participant."""
    code: str | None = None
    """One completion code for all. Without it, each run gets its own."""
    completion_url: str | None = None
    """Where the last page links to, so that a recruiting site learns of the completion."""
    seed: int = field(default_factory=lambda: secrets.randbits(128))
    """Decides every task, so it is as secret as the targets."""
    simulated: bool = False
    """Whether programs take part. One database never holds both them and people."""
    noise: float | None = 0.0
    """How often a simulated learner moves to any hypothesis that fits; None if the database did not record it."""
    demo: bool = False
    """Whether the tasks are one puzzle, turned round, under the two 2-Rec teachers."""

    def __post_init__(self) -> None:
        for setting, (low, high) in LIMITS.items():
            if not low <= getattr(self, setting) <= high:
                raise InputError(f"--{setting} is {getattr(self, setting)}, not a number from {low} to {high}")
        if not self.teaching and not self.elicitation:
            raise InputError("a study needs a task: --teaching and --elicitation are both 0")
        if self.code is not None and not IDENTIFIER.fullmatch(self.code):
            raise InputError(f"--code is {self.code!r}, not 1 to 64 letters, digits, - or _")
        if self.noise is not None and not 0 <= self.noise <= 1:
            raise InputError(f"--noise is {self.noise}, not a probability from 0 to 1")
        if self.completion_url and not _WEB_ADDRESS.fullmatch(self.completion_url):
            raise InputError(f"--completion-url is {self.completion_url!r}, not an address that begins with https://")
        if self.code and (linked := linked_code(self.completion_url)) not in (None, self.code):
            raise InputError(f"--code is {self.code}, but --completion-url hands in the code {linked}")

    def amended(self, settings: Mapping[str, Any], file: object) -> Self:
        """A stored design under the settings of a later command, which may not contradict what is fixed."""
        if settings.get("simulated", self.simulated) != self.simulated:
            raise InputError(f"{file} holds {self.source} data; name a new file with --db")
        if "simulated" in settings and self.simulated and self.noise is None:
            raise InputError(f"{file} holds learners whose --noise is unrecorded; name a new file with --db")
        for setting, value in settings.items():
            if setting not in AMENDABLE and getattr(self, setting) != value:
                raise InputError(f"{file} holds a study with another --{setting}; name a new file with --db")
        return replace(self, **settings)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kind of each task, in order. Elicitation comes first, so that no teacher has shaped the answers."""
        return ("practice", *["elicitation"] * self.elicitation, *["teaching"] * self.teaching)

    @property
    def source(self) -> str:
        """The label on all of this study's data."""
        return "simulated" if self.simulated else "human"

    def number(self, position: int) -> int:
        """Which of its kind a task is, from 1."""
        kinds = self.kinds
        return kinds[: position + 1].count(kinds[position])

    def pauses_before(self, position: int) -> bool:
        """Whether a page with Continue precedes a task: it does each game, and the first of the puzzles."""
        return position == 1 or position > self.elicitation

    def rng(self, *purpose: object) -> Random:
        """Random numbers that depend on the seed and the purpose alone, and so survive a restart."""
        return Random(repr((self.seed, *purpose)))

    def teacher(self, seat: int, number: int) -> str:
        """The teacher of a participant's teaching task of this number.

        Each four seats in turn share a random Latin square, so each teacher comes once in four tasks of a seat, and
        once in four seats at each task.
        """
        names = DEMO_TEACHERS if self.demo else TEACHERS
        size = len(names)
        (block, row), (lap, column) = divmod(seat, size), divmod(number - 1, size)
        rng = self.rng("square", block, lap)
        rows, columns = rng.sample(range(size), size), rng.sample(range(size), size)
        return rng.sample(names, size)[(rows[row] + columns[column]) % size]


def linked_code(completion_url: str | None) -> str | None:
    """The completion code in an address of Prolific's kind, `…?cc=CODE`."""
    address = _WEB_ADDRESS.fullmatch(completion_url or "")
    return parse_qs(address["query"]).get("cc", [None])[0] if address else None
