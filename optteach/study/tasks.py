"""The rules of the three kinds of task: how each is drawn, what it shows, and which answers it takes."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from optteach.families.two_rec import Rectangle, TwoRec, TwoRecLearner
from optteach.model.instance import Instance
from optteach.model.lessons import begin
from optteach.study.adaptive import ADAPTIVE, Question, choose
from optteach.study.design import Design
from optteach.study.store import Round, Task
from optteach.teachers.catalogue import teacher

ALREADY_FITS = 1 / 3
"""The share of elicitation tasks in which the rectangle needs no change."""


class Problem(NamedTuple):
    """Why some rectangles are no answer, in words for the participant."""

    message: str
    cells: Sequence[tuple[int, int]] = ()
    touching: bool = False


class Rules:
    """The tasks of one design. It keeps nothing about a run, so a restart changes nothing."""

    def __init__(self, design: Design, adaptive: Callable[[Question], str] = choose) -> None:
        self.design, self._adaptive = design, adaptive
        self.cls = TwoRec(design.grid, design.grid)
        self.instance = lru_cache(maxsize=4096)(self._instance)
        self.name, self.cells = lru_cache(4096)(self.cls.name), lru_cache(4096)(self.cls.cells)
        """As the class's, but remembered: each request asks about the same few hypotheses many times."""
        self.places = {name: divmod(j, design.grid) for j, name in enumerate(map(str, self.cls.examples))}
        """The row and column of each cell."""
        self.bits = {name: 1 << j for j, name in enumerate(self.places)}

    def practice(self, run: int) -> Task:
        """The same for all: stretch a rectangle, get rid of one, and meet a cell that fits."""
        o = (self.design.grid - 4) // 2
        start = self.cls.name([(o + 1, o, o + 2, o + 1), (o, o + 3, o, o + 3)])
        target = self.cls.name([(o + 1, o, o + 3, o + 1)])
        return Task(run, 0, "practice", start, target, script=f"{o + 3},{o + 1} {o},{o + 3} {o + 2},{o + 1}")

    def elicitation(self, run: int, position: int) -> Task:
        """A rectangle, with one or two green cells and one to three blue ones that some single rectangle fits."""
        rng = self.design.rng("task", run, position)
        fits = rng.random() < ALREADY_FITS
        while True:
            start = self.cls.draw(rng, 1)
            target = start if fits else self.cls.draw(rng, 1)
            green = [cell for cell in self.places if self.inside(target, cell)]
            blue = [cell for cell in self.places if cell not in green]
            cells = _some(green, 2, rng) + _some(blue, 3, rng)
            # The two overlap, so that an answer is an update and not a fresh start.
            related = self.cls.cells(start) & self.cls.cells(target)
            if blue and related and (fits or self.violated(start, target, cells)):
                return Task(run, position, "elicitation", start, target, script=" ".join(sorted(cells)))

    def teaching(self, run: int, position: int, name: str) -> Task:
        """A uniform start in H² and target in H¹. A non-adaptive teacher's whole sequence is fixed now."""
        rng = self.design.rng("task", run, position)
        if self.design.demo:
            start, target = self._demo_pair(turned=position % 2 == 1)
        else:
            start, target = self.cls.draw(rng, 2), self.cls.draw(rng, 1)
        if name == ADAPTIVE:
            return Task(run, position, "teaching", start, target, name)
        instance = self.instance(start, target)
        lesson, script = begin(teacher(name, instance, rng), instance, start), []
        while lesson.example is not None:
            script.append(str(lesson.example))
            lesson = lesson.after(start)
        return Task(run, position, "teaching", start, target, name, " ".join(script))

    def outcome(self, task: Task, answered: Round) -> str | None:
        """How the task has ended with this round, if it has."""
        if task.kind != "teaching":
            return "done" if answered.shown == task.script else None
        if answered.answer == task.target:
            return "target"
        return "cap" if answered.number == self.design.cap else None

    def next_round(self, task: Task, step: int, answered: Round | None = None) -> Round:
        """What follows an answered round of the task, or begins it.

        A person need not follow σ, so a teacher may run out. The task then goes on with fillers: unseen cells in random
        order, which are as blind to the person as the sequence was. One is always left, since whoever fits every cell
        holds the target.
        """
        held, shown = (str(answered.answer), answered.shown.split()) if answered else (task.start, [])
        number, cells = len(shown) + 1, self._planned(task, held, shown)
        if filler := not cells:
            unseen = [cell for cell in self.places if cell not in shown]
            cells = [self.design.rng("filler", task.run, step).choice(unseen)]
        return Round(task.run, step, task.position, number, held, " ".join(shown + cells), filler)

    def inside(self, hypothesis: str, cell: str) -> bool:
        """A hypothesis's label for a cell."""
        return bool(self.cells(hypothesis) & self.bits[cell])

    def violated(self, hypothesis: str, target: str, shown: Sequence[str]) -> list[str]:
        """The cells shown that a hypothesis gets wrong."""
        errors = self.cells(hypothesis) ^ self.cells(target)
        return [cell for cell in dict.fromkeys(shown) if errors & self.bits[cell]]

    def problem(self, task: Task, round: Round, rectangles: Sequence[Rectangle]) -> Problem | None:
        """What keeps these rectangles from answering a round. It tells no more of the target than the round shows."""
        if not rectangles:
            return Problem("You need a rectangle. Drag over the grid to draw one, or press Add.")
        if len(rectangles) == 2 and not rectangles[0].apart(rectangles[1]):
            return Problem("The rectangles touch. Leave an empty row or column between them.", touching=True)
        wrong = self.violated(self.name(tuple(rectangles)), task.target, round.shown.split())
        if not wrong:
            return None
        row, col = self.places[wrong[-1]]
        sign, side = ("green circle", "inside") if self.inside(task.target, wrong[-1]) else ("blue cross", "outside")
        more = f" {len(wrong)} clues do not fit." if len(wrong) > 1 else ""
        message = f"The {sign} in row {row + 1}, column {col + 1} must be {side}.{more}"
        return Problem(message, [self.places[cell] for cell in wrong])

    def _planned(self, task: Task, held: str, shown: Sequence[str]) -> list[str]:
        if task.script is None:
            return [self._adaptive(Question(self.design.grid, task.target, held, tuple(shown)))]
        script = task.script.split()
        return script if task.kind == "elicitation" else script[len(shown) : len(shown) + 1]

    def _instance(self, start: str, target: str) -> Instance:
        return Instance(self.cls, TwoRecLearner(), start, target)

    def _demo_pair(self, turned: bool) -> tuple[str, str]:
        """A spare rectangle, as in the gap instance, and one that is off the target: no Delete or Merge ends it."""
        last, edge = self.design.grid - 1, self.design.grid // 2 - 1
        corner = max(edge + 1, last - 3)
        boxes = [(edge // 2, 0, edge, edge), (0, 0, edge - 1, edge), (corner, corner, last, last)]
        if turned:
            boxes = [(left, last - bottom, right, last - top) for top, left, bottom, right in boxes]
        return self.cls.name(boxes[1:]), self.cls.name(boxes[:1])


def _some(cells: list[str], most: int, rng: Random) -> list[str]:
    return rng.sample(cells, min(len(cells), rng.randint(1, most)))
