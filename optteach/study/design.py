"""What a study asks of each participant. It is fixed when the database is made."""

import re
import secrets
from dataclasses import dataclass, field
from random import Random

from optteach.model.errors import InputError

TEACHERS = {
    "random": "Showed cells at random.",
    "classical": "Set out to rule out every other answer, whatever you guessed.",
    "2r-non-adaptive": "Planned all clues from your first guess.",
    "2r-adaptive": "Chose each clue from your latest guess.",
}
"""The poster's teachers, and how the last page explains each."""

DEMO_TEACHERS = ("2r-non-adaptive", "2r-adaptive")

IDENTIFIER = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""A participant id or completion code. No mail or network address matches."""

LIMITS = {"grid": (4, 16), "cap": (1, 512), "teaching": (0, 40), "elicitation": (0, 100)}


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
    seed: int = field(default_factory=lambda: secrets.randbits(128))
    """Decides every task, so it is as secret as the targets."""
    simulated: bool = False
    """Whether programs take part. One database never holds both them and people."""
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

    def rng(self, *purpose: object) -> Random:
        """Random numbers that depend on the seed and the purpose alone, and so survive a restart."""
        return Random(repr((self.seed, *purpose)))

    def teacher(self, seat: int, number: int) -> str:
        """The teacher of a participant's teaching task of this number.

        Each four seats in turn share a random Latin square, so each teacher comes once in four tasks of a seat, and
        once in four seats at each task.
        """
        names = DEMO_TEACHERS if self.demo else tuple(TEACHERS)
        size = len(names)
        (block, row), (lap, column) = divmod(seat, size), divmod(number - 1, size)
        rng = self.rng("square", block, lap)
        rows, columns = rng.sample(range(size), size), rng.sample(range(size), size)
        return rng.sample(names, size)[(rows[row] + columns[column]) % size]
