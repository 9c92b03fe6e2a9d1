"""What a participant can and cannot do over HTTP, and what survives the server."""

import asyncio
import json
import multiprocessing
import shutil
import sqlite3
import time
from contextlib import closing
from random import Random

import httpx
import pytest

from optteach.study.adaptive import Worker
from optteach.study.design import TEACHERS
from optteach.study.records import read
from optteach.study.server import application
from optteach.study.simulated import reply
from optteach.study.store import Store
from optteach.study.tasks import Rules

ANN, BOB = {"Study-Key": "a" * 32}, {"Study-Key": "b" * 32}
FITS = [[3, 2, 5, 3]]


@pytest.fixture
def store():
    with Store(None, seed=1, cap=5, elicitation=1) as store:
        yield store


def connect(app):
    """A client that talks to an application in this process."""
    asgi = httpx.ASGITransport(app)

    async def respond(request):
        response = await asgi.handle_async_request(request)
        return httpx.Response(response.status_code, headers=response.headers, content=await response.aread())

    transport = httpx.MockTransport(lambda request: asyncio.run(respond(request)))
    return httpx.Client(transport=transport, base_url="http://localhost", headers=ANN)


@pytest.fixture
def client(store):
    with connect(application(store)) as client:
        client.post("/api/join", json={"participant": "ann"})
        yield client


def move(client, step, rectangles, **options):
    return client.post("/api/move", json={"step": step, "rectangles": rectangles}, **options)


def test_a_repeated_request_counts_once(client, store):
    first = move(client, 0, FITS).json()
    assert first["step"] == 1
    assert move(client, 0, FITS).json() == first == client.post("/api/join", json={"participant": "ann"}).json()
    assert move(client, 0, [[0, 0, 7, 7]]).status_code == 409
    assert move(client, 2, FITS).status_code == 409
    assert [(run.participant, run.moves) for run in read(store).runs] == [("ann", 1)]


def test_a_late_continue_begins_no_other_task(client, store):
    for step in range(3):
        view = move(client, step, FITS).json()
    assert view["ended"]["kind"] == "practice"
    assert client.post("/api/begin", json={"step": 0}).json() == view
    assert read(store).tasks[-1].outcome == "not-begun"
    for _ in range(2):
        assert client.post("/api/begin", json={"step": 3}).json() == view | {"ended": None}
    assert read(store).tasks[-1].outcome == "unfinished"


def test_an_id_opens_no_run(client):
    mine = move(client, 0, FITS).json()
    for key in "", "ann", "1", "b" * 32:
        assert client.get("/api/run?participant=ann", headers={"Study-Key": key}).status_code == 403
        assert move(client, 1, FITS, headers={"Study-Key": key}).status_code == 403
    assert client.post("/api/join", json={"participant": "ann"}, headers=BOB).json()["step"] == 0
    assert move(client, 0, [[0, 0, 7, 7]], headers=BOB).status_code == 200
    assert client.get("/api/run").json() == mine
    assert client.post("/api/join", json={}, headers={"Study-Key": "ann"}).status_code == 400


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"step": 0, "rectangles": [[0, 0, 0, 0]]}, 422),
        ({"step": 0, "rectangles": [[5, 3, 5, 3], [6, 4, 6, 4]]}, 422),
        ({"step": 0, "rectangles": []}, 422),
        ({"step": 0, "rectangles": [[5, 3, 8, 3]]}, 400),
        ({"step": 0, "rectangles": [[5, 3, 4, 3]]}, 400),
        ({"step": 0, "rectangles": [[-1, 3, 5, 3]]}, 400),
        ({"step": 0, "rectangles": [[5, 3, 5, 3.0]]}, 400),
        ({"step": 0, "rectangles": [[5, 3, 5, 3], [0, 0, 0, 0], [7, 7, 7, 7]]}, 400),
        ({"step": 0, "rectangles": "5,3-5,3"}, 400),
        ({"step": False, "rectangles": FITS}, 400),
        ({"step": 2**70, "rectangles": FITS}, 400),
        ({"step": 0, "rectangles": FITS, "milliseconds": "soon"}, 400),
        ([], 400),
        (b"\xff{", 400),
        (b"[" * 4000, 400),
        (b" " * 5000, 413),
    ],
    ids=lambda value: str(value)[:60],
)
def test_a_bad_move_is_refused_and_not_stored(client, store, body, status):
    assert client.post("/api/move", content=body if type(body) is bytes else json.dumps(body)).status_code == status
    assert not read(store).moves


@pytest.mark.parametrize("participant", ["a@example.org", "192.0.2.1", "=1+1", "<b>", "x" * 65, "x\n", "", 7])
def test_an_id_cannot_be_an_address_or_markup(client, store, participant):
    assert client.post("/api/join", json={"participant": participant}, headers=BOB).status_code == 400
    assert store.run_count() == 1


def test_targets_teachers_and_the_code_stay_hidden_until_their_time(client, store):
    rules, (run,), view = Rules(store.design), store.runs(), client.get("/api/run").json()
    assert "seed" not in client.get("/api/study").json()
    while task := view["task"]:
        assert set(view) == {"step", "progress", "task", "ended"}
        assert set(task) == {"kind", "number", "round", "cells", "rectangles", "problem"}
        assert not any(secret in json.dumps(view) for secret in [*TEACHERS, run.code])
        answer = reply(rules, task, Random(0))
        target = rules.cls.rectangles(store.task(store.latest(run)).target)
        verdicts = [client.post("/api/check", json={"step": view["step"], "rectangles": r}) for r in (answer, target)]
        assert verdicts[0].json() == verdicts[1].json() == {"problem": None}
        view = move(client, view["step"], answer).json()
    assert view["code"] == run.code
    assert sorted(result["teacher"] for result in view["results"]) == sorted(TEACHERS)
    assert move(client, view["step"], FITS).status_code == 409


def test_only_the_page_is_served(client):
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
    assert client.get("/main.js").headers["content-type"].startswith("text/javascript")
    for path in "/study.sqlite", "/store.py", "/api/export", "/api/report":
        assert client.get(path).status_code == 404


def test_a_move_that_cannot_be_stored_is_not_acknowledged(client, store, monkeypatch):
    def full(_round):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(store, "add_round", full)
        assert move(client, 0, FITS).status_code == 503
    assert not read(store).moves
    assert move(client, 0, FITS).json()["step"] == 1


def test_a_run_goes_on_when_the_teachers_process_dies():
    with Store(None, seed=1, cap=2, elicitation=0) as store, closing(Worker()) as worker:
        others = set(multiprocessing.active_children())
        with connect(application(store, worker)) as client:
            (process,) = set(multiprocessing.active_children()) - others
            process.kill()
            view, refusals = client.post("/api/join", json={}).json(), 0
            while view["task"]:
                answer = reply(Rules(store.design), view["task"], Random(0))
                while (response := move(client, view["step"], answer)).status_code == 503:
                    refusals += 1
                    assert not read(store).runs[0].finished
                view = response.json()
        assert refusals == 1
        assert read(store).runs[0].moves == view["step"]
        assert sorted(result["teacher"] for result in view["results"]) == sorted(TEACHERS)


def test_a_crowd_loses_no_step_when_the_server_is_killed(harness, tmp_path):
    crowd = harness.load(tmp_path, 200, pause=0, kill_after=1000, teaching=1, elicitation=1, cap=4)
    assert len({name for name, _ in crowd.acknowledged}) == 200
    assert crowd.acknowledged == harness.stored(*tmp_path.glob("*.sqlite"))


def test_the_file_and_the_log_hold_the_moves_and_no_address(harness, tmp_path):
    db, copy = tmp_path / "study.sqlite", tmp_path / "copy" / "study.sqlite"
    copy.parent.mkdir()
    headers = ANN | {"User-Agent": "Telltale", "X-Forwarded-For": "192.0.2.1"}
    with harness.Server("--db", db, "--teaching", 0) as server:
        with httpx.Client(base_url=server.url, headers=headers, trust_env=False) as client:
            client.get("/?participant=ann")
            client.post("/api/join", json={"participant": "ann"})
            move(client, 0, FITS)
        for _ in range(100):  # the main file alone soon holds everything, even while the server runs
            if harness.stored(shutil.copy(db, copy)):
                break
            time.sleep(0.1)
        assert harness.stored(copy) == {("ann", 0): "3,2-5,3"}
        server.process.terminate()
        log = server.process.communicate()[0]
    assert server.process.returncode == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "study.sqlite"]
    assert db.stat().st_mode & 0o077 == 0
    for private in "127.0.0.1", "192.0.2.1", "Telltale", ANN["Study-Key"]:
        assert private not in log + db.read_text("latin-1")
