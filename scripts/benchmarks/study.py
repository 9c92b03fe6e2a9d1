"""The study server under a crowd of simulated participants, and when it is killed among them."""

import asyncio
import json
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

from tools import duration, table

from optteach.study.simulated import feed, reply
from optteach.study.store import Store
from optteach.study.tasks import Rules

PATIENCE = 100
"""Seconds after which a crowd gives up."""


class Server(AbstractContextManager["Server"]):
    """`optteach study` in a process of its own, on loopback. It keeps its port when it is started again."""

    def __init__(self, *options: object) -> None:
        self.command = [sys.executable, "-m", "optteach", "study", *map(str, options)]
        self.port = 0
        self.start()

    def start(self) -> None:
        command = [*self.command, "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        said = []
        for line in self.process.stdout:
            if line.startswith("http://"):
                self.url, self.port = line.strip(), urlsplit(line).port
                return
            said.append(line)
        raise RuntimeError(f"the server did not start: {''.join(said)}")

    def kill(self) -> str:
        """End it without warning. Gives what it printed after its address."""
        self.process.kill()
        return self.process.communicate()[0]

    def __exit__(self, *_error: object) -> None:
        if self.process.returncode is None:
            self.kill()


@dataclass
class Crowd:
    """Participants with a connection each. The client is bare, so that its own work hardly adds to the times."""

    server: Server
    rules: Rules
    pause: float
    acknowledged: dict[tuple[str, int], str] = field(default_factory=dict)
    seconds: list[float] = field(default_factory=list)

    async def participant(self, name: str) -> None:
        key, rng, connection = secrets.token_hex(16), Random(name), None

        async def post(path: str, **body: Any) -> dict[str, Any]:
            nonlocal connection
            payload = json.dumps(body)
            head = f"POST /api/{path} HTTP/1.1\r\nHost: localhost\r\nStudy-Key: {key}\r\nContent-Length: {len(payload)}"
            while True:
                try:
                    sent = perf_counter()
                    reader, writer = connection = connection or await asyncio.open_connection("127.0.0.1", port)
                    writer.write(f"{head}\r\n\r\n{payload}".encode())
                    headers = await reader.readuntil(b"\r\n\r\n")
                    content = await reader.readexactly(int(headers.split(b"content-length:")[1].split()[0]))
                    break
                except (ConnectionError, asyncio.IncompleteReadError):  # as the page does: the same request again
                    connection = None
                    await asyncio.sleep(1)
            self.seconds.append(perf_counter() - sent)
            assert headers.startswith(b"HTTP/1.1 200"), content
            return json.loads(content)

        port = self.server.port
        view = await post("join", participant=name)
        while task := view["task"]:
            await asyncio.sleep(rng.uniform(0, 2 * self.pause))
            if view["ended"]:
                await post("begin", step=view["step"])
            step, rectangles = view["step"], reply(self.rules, task, rng)
            if task["problem"]:  # the page asks about each edit
                assert (await post("check", step=step, rectangles=rectangles))["problem"] is None
            view = await post("move", step=step, rectangles=rectangles)
            self.acknowledged[name, step] = self.rules.cls.name(rectangles)
        connection[1].close()


def stored(db: Path) -> dict[tuple[str, int], str]:
    """Every answer in the file, by participant and step."""
    with Store.existing(db) as store:
        return {(run.participant, r.step): r.answer for run in store.runs() for r in store.rounds(run) if r.answer}


def load(folder: Path, participants: int, pause: float, kill_after: int | None = None, **design: int) -> Crowd:
    """Take a crowd through a new study, and check that the file holds the acknowledged moves and no others."""
    db = folder / f"{secrets.token_hex(4)}.sqlite"
    with Store(db, simulated=True, seed=0, **design) as store:
        rules = Rules(store.design)
    with Store(None, simulated=True, **design) as rehearsal:
        feed(rehearsal, 1)  # loads the learner's kernel

    async def main(crowd: Crowd) -> None:
        everyone = asyncio.gather(*(crowd.participant(f"simulated-{i}") for i in range(participants)))
        if kill_after is not None:
            while len(crowd.acknowledged) < kill_after and not everyone.done():
                await asyncio.sleep(0.001)
            assert not everyone.done(), "the study ended before the kill"
            crowd.server.kill()
            await asyncio.sleep(0.2)  # for the answers that were on their way
            assert crowd.acknowledged.items() <= stored(db).items(), "the kill lost a step"
            crowd.server.start()
        await everyone

    with Server("--db", db) as server:
        crowd = Crowd(server, rules, pause)
        asyncio.run(asyncio.wait_for(main(crowd), PATIENCE))
    assert crowd.acknowledged == stored(db), "a step was lost, or stored twice"
    return crowd


def run(data: Path | None, quick: bool) -> Iterator[str]:
    participants = 20 if quick else 200
    yield "## The study server"
    yield ""
    yield (
        f"{participants} simulated σ-learners join the default study in the same instant, each on its own connection "
        "over loopback, from one process on the same machine. They ask about each edit and then submit it, as the page "
        "does. A response is timed from sending to the last byte, and the server syncs each move to disk before it "
        "answers. The page itself allows a move at most every 0.35 s. Each run checks that the file holds every "
        "acknowledged move, and no other."
    )
    rows = []
    with TemporaryDirectory() as folder:
        for pause in (0.0,) if quick else (0.35, 0.0):
            crowd = load(Path(folder), participants, pause)
            cuts = quantiles(crowd.seconds, n=20)
            times = map(duration, (cuts[9], cuts[18], max(crowd.seconds)))
            label = f"{pause} s on average" if pause else "none"
            rows.append((label, f"{len(crowd.seconds):,}", *times, f"{len(crowd.acknowledged):,}"))
        kill_after = 12 * participants
        crowd = load(Path(folder), participants, 0.0, kill_after, teaching=1)
    yield from table(["Pause before a move", "Requests", "Median", "95th percentile", "Slowest", "Moves stored"], rows)
    yield (
        f"In a study with one teaching task, the server was killed with SIGKILL after {kill_after:,} moves. The file "
        "held every acknowledged move. After a restart all participants finished, and it held each of their "
        f"{len(crowd.acknowledged):,} moves once."
    )
