"""The export, the analysis and the report, mostly through the command."""

import base64
import csv
import json
import re
import socket
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from optteach.families.two_rec import Rectangle, TwoRec
from optteach.report.page import Image
from optteach.study.analysis import analyse, percent, share
from optteach.study.records import read
from optteach.study.report import write_report
from optteach.study.runs import Study
from optteach.study.simulated import feed, reply
from optteach.study.store import Store


def test_sigma_learners_agree_with_sigma_and_noisy_ones_less(optteach):
    moves = {}
    for noise in 0, 0.2, 0.8:
        optteach("feed", "--db", noise, "--noise", noise, "--participants", 8, "--seed", 1)
        findings = json.loads(optteach("--db", noise, "report", "--json").stdout)
        assert (findings["source"], findings["noise"]) == ("simulated", noise)
        moves[noise] = findings["moves"]["all"]
    for measure in "favourite", "favourite_when_forced", "stays":
        assert 1 == moves[0][measure]["rate"] > moves[0.2][measure]["rate"] > moves[0.8][measure]["rate"]


def test_moves_are_judged_as_a_plain_search_judges_them():
    with Store(None, simulated=True, seed=2, grid=4, noise=0.4) as store:
        feed(store, 3)
        moves = read(store).moves
    cls = TwoRec(4, 4)
    table = cls.listed()
    inside = {h: {x for x in cls.examples if table.label(h, x)} for h in table.hypotheses}
    for move in moves:
        if move.round == 1:
            alive = list(inside)
        green, blue = set(move.green.split()), set(move.blue.split())
        alive = [h for h in alive if green <= inside[h] and not blue & inside[h]]
        lowest = min(cls.sigma(move.before, h) for h in alive)
        assert move.after in alive
        assert (move.lowest_sigma, move.favourite) == (lowest, cls.sigma(move.before, move.after) == lowest)
        assert move.fitted == (move.before in alive)
        assert move.cells_changed == len(inside[move.before] ^ inside[move.after])
        if "+" not in move.before + move.after:
            assert move.edges_moved == Rectangle.edits(*cls.rectangles(move.before), *cls.rectangles(move.after))
    assert {move.edit for move in moves} == {"none", "edges", "one-to-two", "two-to-one"}


def test_failures_dropouts_and_repeats_are_not_successes():
    with Store(None, simulated=True, seed=3, cap=12, elicitation=0) as store:
        feed(store, 6)
        complete, study = analyse(read(store)), Study(store)
        for key, participant, steps in ("a", "simulated-1", 30), ("b", "leaver", 1), ("c", "leaver", 4):
            view = study.join(key * 32, participant)
            for step in range(steps):
                view = study.move(key * 32, step, reply(study.rules, view["task"], Random(0)))
        records = read(store)
    findings = analyse(records)
    assert [run.counted for run in records.runs[6:]] == [False, False, True]
    assert [run.code for run in records.runs[7:]] == [None, None]
    assert (findings.participants, findings.finished, findings.left_out) == (7, 6, 2)
    assert sum(teacher.unfinished for teacher in findings.teachers.values()) == 1
    for name, teacher in findings.teachers.items():
        tasks = [task for task in records.tasks if task.teacher == name and task.run <= 6]
        assert teacher.success == complete.teachers[name].success
        assert teacher.costs == [task.rounds for task in tasks if task.outcome == "target"]
        assert teacher.examples_with_capped.mean == pytest.approx(sum(task.rounds for task in tasks) / 6)
    assert findings.teachers["random"].success.rate < 1


def test_independent_trials_get_the_interval_that_solves_the_score_equation():
    for end in share((i, i < 8) for i in range(10)).interval:
        assert abs(0.8 - end) / (end * (1 - end) / 10) ** 0.5 == pytest.approx(1.959964)
    assert share([]).rate is None
    assert [percent(rate) for rate in (0, 1e-6, 0.99999, 1)] == ["0%", "0.1%", "99.9%", "100%"]


@pytest.mark.parametrize("spread", [0, 0.3])
def test_intervals_cover_the_truth_when_people_differ(spread):
    rng, covered, width = Random(0), 0, 0
    for _ in range(400):
        rates = [rng.uniform(0.7 - spread, 0.7 + spread) for _ in range(12)]
        low, high = share((i, rng.random() < rate) for i, rate in enumerate(rates) for _ in range(40)).interval
        covered += low <= 0.7 <= high
        width += high - low
    assert covered >= 0.92 * 400
    deviation = ((spread**2 / 3 + (0.21 - spread**2 / 3) / 40) / 12) ** 0.5
    assert width / 400 < 1.3 * 2 * 1.96 * deviation


def test_simulated_data_says_so_everywhere(optteach):
    optteach("feed", "--participants", 3)
    for rows in "moves", "tasks", "runs":
        optteach("export", "--db", "simulated.sqlite", "--rows", rows, "--out", "rows.csv")
        assert {row["source"] for row in csv.DictReader(Path("rows.csv").read_text().splitlines())} == {"simulated"}
    assert optteach("report", "--db", "simulated.sqlite").stdout.startswith("Simulated learners, not people")
    page = Path("simulated.html").read_text(encoding="utf-8")
    plots = re.findall(r"svg\+xml;base64,([^\"]+)", page)
    assert len(plots) == 5
    assert all(b"simulated learners" in base64.b64decode(plot) for plot in plots)
    assert "<title>Teaching 2-Rec to simulated learners" in page


def test_learners_of_different_noise_are_never_pooled(optteach):
    small = "--participants", 1, "--grid", 4
    assert "1 simulated participant with noise 0.2" in optteach("feed", "--noise", 0.2, *small).stdout
    for other in 0, 0.8:
        assert "another --noise" in optteach("feed", "--noise", other, *small).stderr
    assert "2 simulated participants with noise 0.2" in optteach("feed", *small).stdout
    with Store.existing("simulated.sqlite") as store:
        assert "Their noise is 0.2." in analyse(read(store)).heading()


def test_little_data_gives_no_empty_plot_and_no_impossible_axis(tmp_path, monkeypatch):
    def plots(store):
        write_report(analyse(read(store)), tmp_path / "report.html")
        blocks = [block for section in rendered.pop() for block in section.blocks]
        return {block.picture.get_suptitle().split(":")[0]: block.picture for block in blocks if type(block) is Image}

    rendered = []
    monkeypatch.setattr("optteach.study.report.render", lambda *parts: rendered.append(parts[2]) or "")
    with Store(None, simulated=True, seed=1, elicitation=0) as store:
        study = Study(store)
        view = study.join("a" * 32, "leaver")
        for step in range(4):
            view = study.move("a" * 32, step, reply(study.rules, view["task"], Random(0)))
        findings = analyse(read(store))
        assert findings.moves["all"].favourite.count == 1  # of an unfinished task, as the report says
        early = plots(store)
        assert not {"Tasks that reached the target", "Examples needed"} & set(early)
        assert len(early["Agreement with σ"].axes[0].patches) == 1
        feed(store, 2)
        assert min(t.examples.interval[0] for t in analyse(read(store)).teachers.values() if t.examples.interval) < 0
        axes = plots(store)["Examples needed"].axes[0]
    assert 0 == axes.get_xlim()[0] < axes.get_xlim()[1] < 41
    assert all(1 <= x <= 40 for line in axes.lines for x in line.get_xdata())


def test_a_study_without_data_has_a_report(optteach):
    Store("study.sqlite").close()
    assert optteach("report").stdout.startswith("Participants: 0")
    assert len(optteach("export").stdout.splitlines()) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("feed --db study.sqlite", "holds human data"),
        ("--port 0 --grid 6", "another --grid"),
        ("--port 0 --db new.sqlite --grid 99", "from 4 to 16"),
        ("--port 0 --db new.sqlite --teaching 0 --elicitation 0", "needs a task"),
        ("--port 0 --db new.sqlite --code a,b", "--code"),
        ("--port 0 --completion-url javascript:alert(1)", "begins with https://"),
        ("--port 0 --code A --completion-url https://localhost/?cc=B", "hands in the code B"),
        ("--port 0 --db nowhere/new.sqlite", "cannot open"),
        ("--port 0 --db other.sqlite", "not a study database"),
        ("--port 0 --db notes.txt", "not a database"),
        ("--demo --db new.sqlite", "--demo"),
        ("--grid 6 feed", "before `feed`"),
        ("feed --noise nan", "not a probability"),
        ("export --db new.sqlite", "no study database"),
        ("export --db later.sqlite", "version 99"),
        ("export --out study.sqlite", "overwrite the database"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(optteach, arguments, message):
    Store("study.sqlite").close()
    Store("later.sqlite").close()
    for name, statement in ("later.sqlite", "PRAGMA user_version = 99"), ("other.sqlite", "CREATE TABLE mine (x)"):
        with closing(sqlite3.connect(name)) as db:
            db.execute(statement)
    Path("notes.txt").write_text("Some notes.\n" * 100)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = optteach(*arguments.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_a_port_in_use_is_named(optteach):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = optteach("--port", port := taken.getsockname()[1])
    assert result.exit_code == 2
    assert f"cannot listen on 127.0.0.1, port {port}" in result.stderr
