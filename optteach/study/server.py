"""The web server: the page's files, and six JSON calls on `Study`. No call gives results or another's run."""

import asyncio
import logging
import signal
import socket
import sqlite3
from collections.abc import Awaitable, Callable
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from optteach.families.two_rec import Rectangle
from optteach.model.errors import InputError
from optteach.study.adaptive import Undecided, Worker, choose
from optteach.study.design import TEACHERS
from optteach.study.runs import Json, OutOfTurn, Study, Unfit, UnknownKey
from optteach.study.store import Store

log = logging.getLogger("optteach")

MAX_BODY_BYTES = 4096
CHECKPOINT_SECONDS = 1.0

_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_API_HEADERS = {"Cache-Control": "no-store"}
_PAGE_HEADERS = {
    "Cache-Control": "no-cache",
    # The one form hands a completion code to Mechanical Turk, at the address that Turk puts in the link.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action https:",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_STATUSES: dict[type[InputError], int] = {UnknownKey: 403, OutOfTurn: 409, Unfit: 422}


class GroupCommit:
    """Runs the calls that arrive together in one transaction, and answers none before that is on the disk.

    A crowd then costs one wait for the disk, not one each.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: list[tuple[Callable[[], Json], asyncio.Future[Json | Exception]]] = []
        self._checkpoint_due = False

    async def __call__(self, call: Callable[[], Json]) -> Json:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._commit)
        answer: asyncio.Future[Json | Exception] = loop.create_future()
        self._waiting.append((call, answer))
        if isinstance(result := await answer, Exception):
            raise result
        return result

    def _commit(self) -> None:
        batch, self._waiting = self._waiting, []
        try:
            with self._store.transaction():
                results = [self._attempt(call) for call, _ in batch]
        except sqlite3.Error as error:
            log.error("Cannot write to the database, so participants are kept waiting: %s", error)
            results = [error] * len(batch)
        for (_, answer), result in zip(batch, results, strict=True):
            if not answer.cancelled():
                answer.set_result(result)
        if not self._checkpoint_due:
            self._checkpoint_due = True
            asyncio.get_running_loop().call_later(CHECKPOINT_SECONDS, self._checkpoint)

    def _checkpoint(self) -> None:
        self._checkpoint_due = False
        with suppress(sqlite3.Error):  # the data is safe without it, and the next commit reports the fault
            self._store.checkpoint()

    def _attempt(self, call: Callable[[], Json]) -> Json | Exception:
        """One call's failure undoes that call alone, but a failure of the database undoes the batch."""
        try:
            with self._store.transaction():
                try:
                    return call()
                except Undecided as undecided:  # no failure: the answer that led to it is kept
                    return undecided
        except sqlite3.Error:
            raise
        except Exception as error:
            return error


def application(store: Store, worker: Worker | None = None) -> Starlette:
    """The study as an ASGI application. Without a worker, all wait while the adaptive teacher thinks."""
    study, commit = Study(store, worker.collect if worker else choose), GroupCommit(store)
    if store.design.teaching:  # whatever a teacher loads, no participant waits for it
        for name in TEACHERS:
            study.rules.teaching(0, 0, name)
        if worker:
            worker.warm_up(store.design.grid)

    async def decided(call: Callable[[], Json]) -> Json:
        while True:
            try:
                return await commit(call)
            except Undecided as undecided:
                assert worker
                await worker.prepare(undecided.question)

    def api(name: str, method: str, call: Callable[[str, Json], Json]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                key, body = request.headers.get("Study-Key", ""), await _body(request) if method == "POST" else {}
                return JSONResponse(await decided(lambda: call(key, body)), 200, _API_HEADERS)
            except InputError as error:
                details = {"problem": error.problem._asdict()} if isinstance(error, Unfit) else {}
                return JSONResponse({"error": str(error)} | details, _STATUSES.get(type(error), 400), _API_HEADERS)
            except (sqlite3.Error, BrokenProcessPool):
                return JSONResponse({"error": "send the same request again"}, 503, _API_HEADERS)

        return Route(f"/api/{name}", endpoint, methods=[method])

    def move(key: str, body: Json) -> Json:
        milliseconds = None if body.get("milliseconds") is None else _whole(body, "milliseconds")
        return study.move(key, _whole(body, "step"), _rectangles(body), milliseconds)

    routes = [
        api("move", "POST", move),
        api("check", "POST", lambda key, body: study.check(key, _whole(body, "step"), _rectangles(body))),
        api("begin", "POST", lambda key, body: study.begin(key, _whole(body, "step"))),
        api("run", "GET", lambda key, _: study.view(key)),
        api("join", "POST", lambda key, body: study.join(key, _participant(body))),
        api("study", "GET", lambda *_: study.outline()),
        Route("/", _file(_STATIC / "index.html")),
        *(Route(f"/{path.name}", _file(path)) for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES),
    ]
    return Starlette(routes=routes, max_body_size=MAX_BODY_BYTES)


def listen(host: str, port: int) -> socket.socket:
    """A socket for `serve`. Port 0 takes any that is free."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {getattr(error, 'strerror', error)}") from None
    # Connections inherit this. Without it, each response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(app: Starlette, listener: socket.socket) -> None:
    """Answer requests until Ctrl-C or SIGTERM. There is no access log, since its lines would hold addresses and ids."""
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=60,
        timeout_graceful_shutdown=1,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the caller gets to close the database
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _file(path: Path) -> Callable[[Request], Awaitable[Response]]:
    content = path.read_bytes()

    async def endpoint(_request: Request) -> Response:
        return Response(content, 200, _PAGE_HEADERS, _MEDIA_TYPES[path.suffix])

    return endpoint


async def _body(request: Request) -> Json:
    with suppress(ValueError, RecursionError, ClientDisconnect):
        if isinstance(body := await request.json(), dict):
            return body
    raise InputError("the body must be a JSON object")


def _is_whole(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**53


def _whole(body: Json, field: str) -> int:
    if not _is_whole(body.get(field)):
        raise InputError(f"{field} must be a whole number from 0 up")
    return int(body[field])


def _participant(body: Json) -> str | None:
    participant = body.get("participant")
    if participant is None or isinstance(participant, str):
        return participant
    raise InputError("participant must be a string")


def _rectangles(body: Json) -> list[Rectangle]:
    given = body.get("rectangles")
    if isinstance(given, list) and all(isinstance(r, list) and len(r) == 4 and all(map(_is_whole, r)) for r in given):
        return list(map(Rectangle._make, given))
    raise InputError("rectangles must be a list of [top, left, bottom, right], in whole numbers from 0 up")
