"""The study as it is deployed: behind nginx with HTTPS, from recruiting sites, and in WebKit. All is on loopback."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, urlencode

import httpx
import pytest
from playwright.sync_api import expect
from study.person import Person

from optteach.study.records import read
from optteach.study.store import Store

# The first location is the manual's. The others stand in for the recruiting sites.
NGINX = """
daemon off; master_process off; pid nginx.pid; events {}
http {
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  access_log off; default_type text/html;
  server {
    listen 127.0.0.1:%d ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location /study/ { proxy_pass %s; access_log off; }
    location /task { return 200 '<iframe src="//127.0.0.1:$server_port/study/?$args" width=700 height=700></iframe>'; }
    location /complete { return 200 'Completed with $arg_cc'; }
    location /mturk/externalSubmit { return 200 'Submitted'; }
  }
}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


@contextmanager
def running(command, port, **options):
    """A program and its children, from when it listens on a port."""

    def listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            eventually(listening)
            yield
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("deployed")


@pytest.fixture(scope="module")
def port():
    return free_port()


@pytest.fixture(scope="module")
def server(harness, folder, port):
    Store(db := folder / "study.sqlite", teaching=0, elicitation=1, seed=1).close()
    with harness.Server("--db", db, "--completion-url", f"https://localhost:{port}/complete?cc=C1PROLIF") as server:
        yield server


@pytest.fixture(scope="module")
def proxy(program, server, folder, port):
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run([program("openssl"), *certificate.split()], cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(NGINX % (port, server.url))
    with running([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port):
        yield f"https://127.0.0.1:{port}/study/"


@pytest.fixture
def site(port):
    """A recruiting site. By its name it is another site than the study's."""
    return f"https://localhost:{port}"


@pytest.fixture
def visit(open_page, proxy, site):
    return lambda link: open_page(link, (proxy, site), ignore_https_errors=True)


def records(folder):
    with Store.existing(folder / "study.sqlite") as store:
        return read(store)


def test_a_participant_from_prolific_goes_through_the_proxy_and_back(visit, proxy, folder):
    person = Person(visit(f"{proxy}?PROLIFIC_PID=5f3a&STUDY_ID=1&SESSION_ID=2")).start()
    person.shape_by_keyboard((3, 2, 5, 3))
    for step in range(3):
        person.at_step(step)
        person.answer()
    person.page.reload()
    expect(person.page.locator("#pause")).to_be_visible()
    person.settle()
    person.page.click("#continue")
    person.at_step(3)
    with Store.existing(folder / "study.sqlite") as store:
        target = store.tasks(store.runs()[-1])[-1].target
    person.shape_by_keyboard(tuple(map(int, target.replace("-", ",").split(","))))
    person.answer()
    expect(person.page.locator("#code")).to_have_text("C1PROLIF")
    person.page.get_by_role("link").press("Enter")
    expect(person.page.locator("body")).to_have_text("Completed with C1PROLIF")
    assert records(folder).runs[-1][1:] == ("5f3a", len(records(folder).runs), True, True, "C1PROLIF", 4)


def test_a_preview_starts_no_run(visit, proxy, site, folder):
    before, query = len(records(folder).runs), "?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=H"
    page = visit(f"{site}/task{query}")
    expect(page.frame_locator("iframe").locator("#preview")).to_be_visible()
    expect(page.frame_locator("iframe").locator("button:visible, a:visible")).to_have_count(0)
    page.goto(proxy + query)
    expect(page.locator("#preview")).to_be_visible()
    page.keyboard.press("Enter")
    assert page.get_attribute("#start", "aria-busy") is None
    assert len(records(folder).runs) == before


def test_a_framed_page_opens_a_tab_and_hands_in_the_code(visit, server, site, folder):
    page = visit(f"{site}/task?" + urlencode({"assignmentId": "A1", "workerId": "W1", "turkSubmitTo": site}))
    frame = page.frame_locator("iframe")
    with page.context.expect_page() as opened:
        frame.get_by_role("link", name="new tab").click()
    expect(frame.locator("#start")).to_be_hidden()
    person = Person(opened.value).start()
    person.skip(server.url)
    expect(person.page.locator("#code")).to_have_text("C1PROLIF")
    frame.get_by_label("completion code").fill("C1PROLIF")
    with page.expect_request(f"{site}/mturk/externalSubmit") as submitted:
        frame.get_by_label("completion code").press("Enter")
    assert parse_qs(submitted.value.post_data) == {"assignmentId": ["A1"], "code": ["C1PROLIF"]}
    expect(frame.locator("body")).to_have_text("Submitted")
    assert [run.finished for run in records(folder).runs if run.participant == "W1"] == [True]


class WebKit:
    """The few WebDriver calls that a run needs."""

    def __init__(self, client):
        self.client, self.session = client, ""
        self.session = "/" + self.call("", capabilities={})["sessionId"]

    def call(self, path, **body):
        response = self.client.post(f"/session{self.session}{path}", json=body)
        assert response.is_success, response.text
        return response.json()["value"]

    def value(self, expression):
        script = f"const $ = (selector) => document.querySelector(selector); return {expression}"
        return self.call("/execute/sync", script=script, args=[])

    def drag(self, *places):
        first, *rest = ({"type": "pointerMove", "x": round(p["x"]), "y": round(p["y"])} for p in places)
        steps = [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}]
        self.call("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def pixel(self, y, x):
        return self.value(f"new DOMPoint({x}, {y}).matrixTransform($('#board').getScreenCTM()).toJSON()")

    def click(self, button):
        eventually(lambda: self.value(f"$('{button}').offsetParent && $('{button}').ariaDisabled != 'true'"))
        time.sleep(0.7)  # or it would be the second half of a double click
        (element,) = self.call("/element", using="css selector", value=button).values()
        self.call(f"/element/{element}/click")

    def press(self, *keys):
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("/actions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def at_step(self, step):
        eventually(lambda: self.value(f"!$('#task').hidden && $('#task').dataset.step == '{step}'"))


@pytest.fixture
def webkit(program, tmp_path):
    port, home = free_port(), {"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    command = [program("xvfb-run"), "-a", program("WebKitWebDriver"), f"--port={port}", "--host=127.0.0.1"]
    with (
        running(command, port, env=os.environ | home),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as client,
    ):
        yield (browser := WebKit(client))
        client.delete(f"/session{browser.session}")


def test_a_whole_run_in_webkit(webkit, server, folder):
    webkit.call("/url", url=f"{server.url}?participant=webkit")
    assert "Chrome" not in webkit.value("navigator.userAgent")
    webkit.click("#start")
    webkit.at_step(0)
    webkit.drag(webkit.pixel(5, 3), webkit.pixel(6, 3))
    webkit.click("#next")
    webkit.at_step(1)
    webkit.click("#delete")
    webkit.click("#next")
    webkit.at_step(2)
    webkit.call("/refresh")
    webkit.at_step(2)
    webkit.press("a", "\ue012")  # a rectangle in the far corner, and one step to the left
    webkit.click("#next")
    webkit.click("#continue")
    webkit.at_step(3)
    with Store.existing(folder / "study.sqlite") as store:
        target = store.tasks(store.runs()[-1])[-1].target
    top, left, bottom, right = map(int, target.replace("-", ",").split(","))
    webkit.press("\ue017")  # Delete
    webkit.drag(webkit.pixel(top + 0.5, left + 0.5), webkit.pixel(bottom + 0.5, right + 0.5))
    webkit.click("#next")
    assert eventually(lambda: webkit.value("$('#code').textContent")) == "C1PROLIF"
    answers = [move.after for move in records(folder).moves if move.participant == "webkit"]
    assert answers == ["2,5-2,5+3,2-5,3", "3,2-5,3", "0,6-0,6+3,2-5,3", target]
