"""What a participant can do, and all that a participant gets to see.

Every call names its run by a secret key, which the browser makes up and of which only a hash is stored. The participant
id is a label and opens nothing.
"""

import hashlib
import re
import secrets
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from optteach.families.two_rec import Rectangle
from optteach.model.errors import InputError
from optteach.study.adaptive import Question, choose
from optteach.study.debrief import Experience, compare
from optteach.study.design import IDENTIFIER
from optteach.study.store import Round, Run, Store, Task
from optteach.study.tasks import Problem, Rules

Json: TypeAlias = dict[str, Any]

MAX_RUNS = 100_000

_KEY = re.compile(r"[0-9a-f]{32,64}")
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that is easily taken for another


class UnknownKey(InputError):
    """The key opens no run."""


class OutOfTurn(InputError):
    """The request is about another round than the open one."""


class Unfit(InputError):
    """The rectangles are no answer."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


class Study:
    """A study at work. Make each call inside a transaction of the store."""

    def __init__(self, store: Store, adaptive: Callable[[Question], str] = choose) -> None:
        self.store, self.design, self.rules = store, store.design, Rules(store.design, adaptive)

    def outline(self) -> Json:
        """The settings that anyone may know."""
        public = ("grid", "cap", "teaching", "elicitation", "simulated", "demo")
        return {setting: getattr(self.design, setting) for setting in public}

    def join(self, key: str, participant: str | None) -> Json:
        """Begin a run, unless this key has one. An id that is in use gets a new run, so that it locks nobody out."""
        if not _KEY.fullmatch(key):
            raise InputError("a key is 32 to 64 random hexadecimal digits")
        if participant is not None and not IDENTIFIER.fullmatch(participant):
            raise InputError("The id in your link must be 1 to 64 letters, digits, - or _. Please check the link.")
        if self.store.find_run(_hash(key)) is None:
            if self.store.run_count() >= MAX_RUNS:
                raise InputError("This study is full.")
            code = self.design.code or "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))
            run = self.store.add_run(_hash(key), participant or f"guest-{secrets.token_hex(6)}", code)
            self._add(self.rules.practice(run.id), step=0)
        return self.view(key)

    def view(self, key: str) -> Json:
        """The open round, and during a pause the task that has ended; at the end, the code and the teachers."""
        run = self._run(key)
        round = self.store.latest(run)
        return self._go_on(run, self.store.task(round), round)

    def begin(self, key: str, step: int) -> Json:
        """Leave the pause before this step. Who stops at the pause has not met the next teacher."""
        round = self.store.latest(self._run(key))
        if step == round.step:
            self.store.continue_to(self.store.task(round))
        return self.view(key)

    def check(self, key: str, step: int, rectangles: Sequence[Rectangle]) -> Json:
        """What is wrong with some rectangles, without taking them as the answer."""
        round = self.store.latest(self._run(key))
        if round.answer or step != round.step:
            raise OutOfTurn(f"step {step} is not open")
        problem = self.rules.problem(self.store.task(round), round, rectangles)
        return {"problem": problem and problem._asdict()}

    def move(self, key: str, step: int, rectangles: Sequence[Rectangle], milliseconds: int | None = None) -> Json:
        """Answer the open round. The same answer to the same step again changes nothing."""
        run = self._run(key)
        round = self.store.latest(run, until=step)
        if step != round.step or (round.answer and sorted(rectangles) != list(self.rules.cls.rectangles(round.answer))):
            raise OutOfTurn(f"step {step} is not open")
        if round.answer:
            return self.view(key)
        task = self.store.task(round)
        if problem := self.rules.problem(task, round, rectangles):
            raise Unfit(problem)
        round = round._replace(answer=self.rules.name(tuple(rectangles)), milliseconds=milliseconds)
        self.store.answer(round)
        if outcome := self.rules.outcome(task, round):
            self.store.end_task(task, outcome)
        return self._go_on(run, task._replace(outcome=outcome), round)

    def _run(self, key: str) -> Run:
        if run := self.store.find_run(_hash(key)):
            return run
        raise UnknownKey("this key opens no run")

    def _go_on(self, run: Run, task: Task, latest: Round) -> Json:
        """The view, after opening the round that follows the latest if that is answered."""
        step, position = latest.step + 1, task.position + 1
        if not latest.answer:
            return self._view(run, task, latest)
        if not task.outcome:
            self.store.add_round(round := self.rules.next_round(task, step, latest))
            return self._view(run, task, round)
        if position == len(self.design.kinds):
            return {"step": step, "progress": 1, "task": None} | self._ending(run)
        if self.design.kinds[position] == "elicitation":
            task = self.rules.elicitation(run.id, position)
        else:
            teacher = self.design.teacher(self.store.seat(run), self.design.number(position))
            task = self.rules.teaching(run.id, position, teacher)
        return self._view(run, task, self._add(task, step))

    def _add(self, task: Task, step: int) -> Round:
        round = self.rules.next_round(task, step)  # first, since it may raise `Undecided`
        self.store.add_task(task)
        self.store.add_round(round)
        return round

    def _view(self, run: Run, task: Task, round: Round) -> Json:
        board = self._board(task, round)
        problem = self.rules.problem(task, round, board["rectangles"])
        paused = round.number == 1 and self.design.pauses_before(task.position) and not task.continued
        return {
            "step": round.step,
            "progress": task.position / len(self.design.kinds),
            "task": board | {"round": round.number, "problem": problem and problem._asdict()},
            "ended": self._ended(self.store.latest(run, round.step - 1)) if paused else None,
        }

    def _board(self, task: Task, round: Round) -> Json:
        green, bits, places = self.rules.cells(task.target), self.rules.bits, self.rules.places
        return {
            "kind": task.kind,
            "number": self.design.number(task.position),
            "cells": [(*places[cell], green & bits[cell] > 0) for cell in round.shown.split()],
            "rectangles": self.rules.cls.rectangles(round.answer or round.held),
        }

    def _ended(self, last: Round) -> Json:
        task = self.store.task(last)
        if task.kind != "teaching":
            return self._board(task, last)
        target = self.rules.cls.rectangles(task.target)
        return self._board(task, last) | {"target": target, "found": task.outcome == "target", "examples": last.number}

    def _ending(self, run: Run) -> Json:
        """Teachers are named only at the very end: in a balanced design, those so far give away the next."""
        all_rounds, games, results = self.store.rounds(run), [], []
        for task in self.store.tasks(run):
            if task.teacher:
                rounds = [round for round in all_rounds if round.position == task.position]
                games.append(game := Experience.of(self.rules, task, rounds))
                results.append(self._ended(rounds[-1]) | {"teacher": task.teacher, "method": game.method()})
        return {
            "code": self.design.code or run.code,
            "completion_url": self.design.completion_url or None,
            "results": results,
            "comparison": compare(games) if self.design.demo else None,
        }


def _hash(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
