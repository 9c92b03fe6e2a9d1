"""The tasks that a design gives, and how they go on when a person leaves σ or the server restarts."""

from collections import Counter
from random import Random

import pytest

from optteach.study.design import TEACHERS, Design
from optteach.study.records import read
from optteach.study.runs import Study
from optteach.study.simulated import feed, reply
from optteach.study.store import Store
from optteach.study.tasks import Rules
from optteach.teachers.catalogue import POSTER, teacher
from optteach.teachers.protocol import begin

KEY = "a" * 32


def test_teachers_are_balanced_within_and_across_participants():
    design = Design(seed=1, teaching=8)
    plan = [[design.teacher(seat, number) for number in range(1, 9)] for seat in range(40)]
    for line in [*plan, *zip(*plan, strict=True)]:
        assert all(sorted(line[i : i + 4]) == sorted(POSTER) for i in range(0, len(line), 4))
    assert len({tuple(row[:4]) for row in plan}) > 12
    assert {Design(seed=seed).teacher(0, 1) for seed in range(40)} == set(TEACHERS)


def test_those_who_leave_before_teaching_do_not_upset_the_balance():
    with Store(None, simulated=True, seed=2, teaching=1, elicitation=0, cap=1) as store:
        for i in range(8):
            Study(store).join(f"{i:032}", None)
            feed(store, 1)
        assert Counter(task.teacher for task in read(store).tasks if task.teacher) == dict.fromkeys(TEACHERS, 2)


@pytest.mark.parametrize("grid", [4, 8, 16])
def test_tasks_are_drawn_as_documented(grid):
    rules, fitting = Rules(Design(seed=3, grid=grid)), 0
    for run in range(150):
        puzzle, game = rules.elicitation(run, 1), rules.teaching(run, 2, "random")
        cells = puzzle.script.split()
        assert {rules.inside(puzzle.target, cell) for cell in cells} == {False, True}
        fitting += not rules.violated(puzzle.start, puzzle.target, cells)
        assert [len(rules.cls.rectangles(h)) for h in (puzzle.start, game.start, game.target)] == [1, 2, 1]
    assert 35 < fitting < 65
    practice = rules.practice(0)
    assert len(rules.violated(practice.start, practice.target, practice.script.split())) == 2


def test_the_cells_shown_are_those_of_the_librarys_teachers_then_fillers():
    with Store(None, simulated=True, seed=4, grid=5, cap=25, elicitation=0) as store:
        feed(store, 12, noise=0.6)
        rules, records = Rules(store.design), read(store)
    taught = [task for task in records.tasks if task.teacher]
    assert {task.outcome for task in taught} == {"target"}
    assert {task.teacher for task in taught if task.fillers} == {"2r-non-adaptive"}
    for task in taught:
        moves = [move for move in records.moves if (move.run, move.task) == (task.run, task.task)]
        assert len({move.green + move.blue for move in moves}) == len(moves)
        if task.teacher.startswith("2r"):
            instance = rules.instance(task.start, task.target)
            lesson = begin(teacher(task.teacher, instance, Random(0)), instance, task.start)
            for move in moves:
                assert lesson.example == (None if move.filler else move.green + move.blue)
                lesson = lesson if move.filler else lesson.after(move.after)


def test_a_restart_before_every_move_changes_nothing(tmp_path):
    def views(db, restart):
        study, rng = Study(Store(db, seed=5, grid=5, cap=15, elicitation=1, code="DONE")), Random(0)
        seen = [study.join(KEY, "ann")]
        while task := seen[-1]["task"]:
            if restart:
                study.store.close()
                study = Study(Store(db))
                assert study.view(KEY) == seen[-1]
            with study.store.transaction():
                seen.append(study.move(KEY, seen[-1]["step"], reply(study.rules, task, rng, noise=0.7)))
        assert any(move.filler for move in read(study.store).moves)
        study.store.close()
        return seen

    assert views(tmp_path / "restarted.sqlite", restart=True) == views(tmp_path / "steady.sqlite", restart=False)
