"""The tasks that a design gives, and how they go on when a person leaves σ or the server restarts."""

from collections import Counter
from random import Random

import pytest

from optteach.model.lessons import begin
from optteach.study.debrief import Experience, compare
from optteach.study.design import TEACHERS, Design
from optteach.study.records import read
from optteach.study.runs import Study
from optteach.study.simulated import feed, reply
from optteach.study.store import Store
from optteach.study.tasks import Rules
from optteach.teachers.catalogue import POSTER, teacher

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
    with Store(None, simulated=True, seed=4, grid=5, cap=25, elicitation=0, noise=0.6) as store:
        feed(store, 12)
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


def play(study, policy):
    view = study.join(KEY, None)
    while view["task"]:
        view = study.move(KEY, view["step"], policy(view["task"]))
    return view


@pytest.mark.parametrize("grid", [4, 5, 8, 16])
@pytest.mark.parametrize("bold", [False, True])
def test_the_demo_shows_the_gap_even_to_one_who_deletes_at_once(grid, bold):
    def policy(task):
        if bold and task["kind"] == "teaching" and len(task["rectangles"]) == 2:
            for kept in task["rectangles"]:
                if all(
                    inside == (kept[0] <= r <= kept[2] and kept[1] <= c <= kept[3]) for r, c, inside in task["cells"]
                ):
                    return [kept]
        return reply(study.rules, task, Random(0))

    with Store(None, demo=True, grid=grid, teaching=2, elicitation=0, seed=0) as store:
        view = play(study := Study(store), policy)
        for task in store.tasks(store.runs()[0])[1:]:
            boxes = study.rules.cls.rectangles(task.start)
            merged = (*map(min, boxes[0][:2], boxes[1][:2]), *map(max, boxes[0][2:], boxes[1][2:]))
            assert study.rules.cls.rectangles(task.target)[0] not in [*boxes, merged]
    examples = {result["teacher"]: result["examples"] for result in view["results"] if result["found"]}
    assert 1 < examples["2r-adaptive"] < examples["2r-non-adaptive"]
    assert "Watching won" in view["comparison"]


@pytest.mark.parametrize(
    ("watched", "planned", "verdict"),
    [
        ((True, 3), (True, 9), "Watching won"),
        ((True, 9), (False, 9), "Watching won"),
        ((True, 1), (True, 1), "That is a tie"),
        ((True, 5), (True, 2), "the plan won"),
        ((False, 9), (True, 9), "the plan won"),
        ((False, 9), (False, 9), "cannot be compared"),
    ],
)
def test_the_demo_tells_each_outcome_as_it_was(watched, planned, verdict):
    games = [Experience("2r-adaptive", *watched, 0, 0), Experience("2r-non-adaptive", *planned, 0, 0)]
    assert verdict in compare(games) == compare(games[::-1])


def test_the_last_page_owns_up_to_fillers():
    with Store(None, seed=5, grid=5, cap=15, elicitation=0) as store:
        study, rng = Study(store), Random(0)
        results = play(study, lambda task: reply(study.rules, task, rng, noise=0.7))["results"]
        (task,) = (task for task in read(store).tasks if task.fillers)
    (method,) = (result["method"] for result in results if result["teacher"] == task.teacher)
    assert f"Planned {task.rounds - task.fillers} clue" in method
    assert f"ran out, {task.fillers} clues followed at random" in method
