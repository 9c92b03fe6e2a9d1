"""Databases that are old, archived, or given a new completion code.

Release 0.1 wrote the files in `released/`. `fed.sqlite` is from `study feed --noise 0.2`. In `served.sqlite` a script
took the participants' place, with the keys aaa… to eee…; the CSV files are that release's exports of it.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from optteach.study.database import connect
from optteach.study.records import read
from optteach.study.runs import Study
from optteach.study.simulated import reply
from optteach.study.store import Store

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(RELEASED / "served.sqlite", tmp_path))


def finish(study, key):
    with study.store.transaction():
        view = study.view(key * 32)
        while view["task"]:
            view = study.move(key * 32, view["step"], reply(study.rules, view["task"], Random(0)))
    return view


@pytest.mark.parametrize("served", [False, True])
def test_a_database_of_the_first_release_has_every_row(optteach, old, served):
    if served:
        Store(old).close()
    for rows in "moves", "tasks", "runs":
        exported = optteach("export", "--db", old, "--rows", rows).stdout.replace("not-begun", "unfinished")
        assert exported.splitlines() == (RELEASED / f"{rows}.csv").read_text().splitlines()
    findings = json.loads(optteach("report", "--db", old, "--json").stdout)
    assert (findings["participants"], findings["noise"]) == (3, None)
    assert sum(teacher["unfinished"] for teacher in findings["teachers"].values()) == 1  # "mid-game" alone
    assert (old.read_bytes() != (RELEASED / old.name).read_bytes()) == served
    assert list(old.parent.iterdir()) == [old]


def test_the_noise_of_the_first_release_is_not_made_up(optteach):
    db = Path(shutil.copy(RELEASED / "fed.sqlite", "."))
    findings = json.loads(optteach("report", "--db", db, "--json").stdout)
    assert (findings["source"], findings["finished"], findings["noise"]) == ("simulated", 2, None)
    assert "--noise is unrecorded" in optteach("feed", "--db", db).stderr
    assert db.read_bytes() == (RELEASED / db.name).read_bytes()


def test_a_new_completion_code_reaches_open_runs_and_keeps_those_handed_in(old):
    with Store.existing(old) as store:
        given = store.runs()[0].code
    Store(old, code="C1PROLIF", completion_url="https://localhost/complete?cc=C1PROLIF").close()
    with Store(old) as store:
        for key in "abc":
            view = finish(Study(store), key)
            assert (view["code"], view["completion_url"]) == ("C1PROLIF", "https://localhost/complete?cc=C1PROLIF")
        assert [run.code for run in read(store).runs] == [given, "C1PROLIF", "C1PROLIF", None, None]
    with Store(old, code="OTHER", completion_url="") as store:
        view = finish(Study(store), "d")
        assert (view["code"], view["completion_url"]) == ("OTHER", None)


@pytest.mark.parametrize("side_files", [[], ["-wal"], ["-wal", "-shm"]], ids=["stopped", "crashed", "copied live"])
def test_an_archive_in_a_read_only_folder_is_read_whole(old, tmp_path, program, side_files):
    archive = tmp_path / "archive"
    archive.mkdir()
    with Store(old) as store:
        finish(Study(store), "b")
        if not side_files:
            store.checkpoint()
        for suffix in "", *side_files:
            Path(shutil.copy(f"{old}{suffix}", archive)).chmod(0o444)
    before = {path: path.read_bytes() for path in archive.iterdir()}
    archive.chmod(0o555)
    # Root may write anywhere, until it gives that right up.
    as_user = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def study(*arguments, cwd):
        command = [*as_user, sys.executable, "-m", "optteach", "study", *arguments, "--db", archive / old.name]
        return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True)

    try:
        assert "between-games,2,True,True" in study("export", "--rows", "runs", cwd=archive).stdout
        if not side_files:
            assert "name one with --out" in study("report", cwd=archive).stderr
            assert "of whom 2 finished" in study("report", cwd=tmp_path).stdout
            assert (tmp_path / "served.html").exists()
    finally:
        archive.chmod(0o755)
    assert before == {path: path.read_bytes() for path in archive.iterdir()}


def test_commits_reach_the_drive_itself(old):
    db = connect(old)
    assert [db.execute(f"PRAGMA {name}").fetchone() for name in ("synchronous", "fullfsync")] == [(2,), (1,)]
    db.close()
