"""The page in real Chromium, against a real server."""

import csv
import os
import re
import shutil
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from optteach.study.store import Store

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
PRACTICE_START = [(2, 5, 2, 5), (3, 2, 4, 3)]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        stop = pytest.fail if os.environ.get("OPTTEACH_REQUIRE_BROWSER") == "1" else pytest.skip
        stop("the browser tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-gpu", "--no-first-run"])


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return tmp_path_factory.mktemp("study") / "study.sqlite"


@pytest.fixture(scope="module")
def server(browser, harness, db):
    with harness.Server("--db", db, "--elicitation", 2, "--teaching", 2, "--cap", 2, "--seed", 1) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Opens a link in a new browser profile. No page may fail, or load anything from elsewhere."""
    faults, contexts = [], []

    def visit(participant, url=server.url, **device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.goto(url + (f"?participant={participant}" if participant else ""))
        return Person(page)

    yield visit
    for context in contexts:
        context.close()
    assert not faults


class Person:
    """Reads the page as a screen reader does, and works it as a hand does."""

    def __init__(self, page):
        self.page, self.status = page, page.locator("#status")

    def start(self):
        self.page.click("#start")
        self.at_step(0)
        return self

    def at_step(self, step):
        expect(self.page.locator("#task")).to_have_attribute("data-step", str(step), timeout=30_000)
        expect(self.page.locator("#task")).to_be_visible()

    def settle(self):
        self.page.wait_for_timeout(400)  # the page ignores a press that comes at once

    def rectangles(self):
        labels = self.page.locator(".guess:visible").evaluate_all("all => all.map(guess => guess.ariaLabel)")
        spans = [[re.findall(r"\d+", part) for part in label.split(",")] for label in labels]
        return sorted(tuple(int(n) - 1 for n in (r[0], c[0], r[-1], c[-1])) for r, c in spans)

    def pixel(self, y, x):
        script = "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()"
        point = self.page.locator("#board").evaluate(script, [x, y])
        return {"x": point["x"], "y": point["y"]}

    def drag(self, start, end):
        self.page.mouse.move(**self.pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(**self.pixel(*end), steps=2)
        self.page.mouse.up()

    def swipe(self, start, end):
        """A quick one, by its own timestamps, which the browser would take for a fling."""
        session, now = self.page.context.new_cdp_session(self.page), time.time()
        middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        events = ("touchStart", [start]), ("touchMove", [middle]), ("touchMove", [end]), ("touchEnd", [])
        for number, (kind, places) in enumerate(events):
            event = {"type": kind, "touchPoints": [self.pixel(*p) for p in places], "timestamp": now + number / 100}
            session.send("Input.dispatchTouchEvent", event)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def shape_by_dragging(self, goal):
        if len(self.rectangles()) == 2:
            self.page.click("#merge")
        ((top, left, bottom, right),) = self.rectangles()
        corner = min(top, goal[0]), min(left, goal[1])
        self.drag((top, left), corner)
        self.drag((bottom + 1, right + 1), (goal[2] + 1, goal[3] + 1))
        self.drag(corner, goal[:2])

    def shape_by_keyboard(self, goal):
        if len(self.rectangles()) == 2:
            self.press("Delete")
        ((top, left, bottom, right),) = self.rectangles()
        self.press(*["Shift+ArrowUp"] * (bottom - top), *["Shift+ArrowLeft"] * (right - left))
        self.press(*["ArrowUp"] * (top - goal[0]), *["ArrowDown"] * (goal[0] - top))
        self.press(*["ArrowLeft"] * (left - goal[1]), *["ArrowRight"] * (goal[1] - left))
        self.press(*["Shift+ArrowDown"] * (goal[2] - goal[0]), *["Shift+ArrowRight"] * (goal[3] - goal[1]))


def open_round(db, participant):
    with Store.existing(db) as store:
        round = store.latest(next(run for run in reversed(store.runs()) if run.participant == participant))
        return store.task(round), round


def near_miss(target, shown):
    """A rectangle that fits the cells shown and is not the target."""
    spans = [(low, high) for low in range(8) for high in range(low, 8)]
    cells = [tuple(map(int, cell.split(","))) for cell in shown.split()]

    def labels(box):
        return [box[0] <= row <= box[2] and box[1] <= col <= box[3] for row, col in cells]

    boxes = ((top, left, bottom, right) for top, bottom in spans for left, right in spans)
    return next(box for box in boxes if box != target and labels(box) == labels(target))


@pytest.mark.parametrize("way", ["dragging", "keyboard"])
def test_both_tasks_are_completed_and_exported(visit, db, optteach, way):
    person = visit(way)

    def go_on(button):
        person.settle()
        person.press("Enter") if way == "keyboard" else person.page.click(button)

    expect(person.page.locator("#start")).to_be_visible()
    go_on("#start")
    # Three rounds of practice, two puzzles, a game that is won on its second clue, and one that hits the cap.
    given = []
    for step in range(9):
        if step in (3, 5, 7):
            expect(person.page.locator("#pause")).to_be_visible()
            assert (person.page.inner_text("#pause h1") == "You found it") == (step == 7)
            go_on("#continue")
        person.at_step(step)
        task, round = open_round(db, way)
        target = tuple(map(int, re.findall(r"\d+", task.target)))
        goal = target if step in (0, 1, 2, 3, 6) else near_miss(target, round.shown)
        getattr(person, f"shape_by_{way}")(goal)
        assert person.rectangles() == [goal]
        expect(person.status).to_contain_text("fits every clue")
        given.append("{},{}-{},{}".format(*goal))
        go_on("#next")
    expect(person.page.locator("#results b")).to_have_text(["Found with 2 clues", "Not found in 2 clues"])

    def exported(rows):
        lines = optteach("export", "--db", db, "--rows", rows).stdout.splitlines()
        return [row for row in csv.DictReader(lines) if row["participant"] == way]

    moves, tasks, (run,) = exported("moves"), exported("tasks"), exported("runs")
    assert [move["after"] for move in moves] == given
    assert [move["kind"] for move in moves] == ["practice"] * 3 + ["elicitation"] * 2 + ["teaching"] * 4
    assert all(move["source"] == "human" and int(move["milliseconds"]) >= 350 for move in moves)
    assert [task["outcome"] for task in tasks] == ["done", "done", "done", "target", "cap"]
    assert [task["teacher"] for task in tasks[3:]] == person.page.locator("#results code").all_inner_texts()
    assert run["code"] == person.page.inner_text("#code")


def test_each_edit_is_judged_on_the_spot(visit):
    person = visit("editor").start()
    expect(person.status).to_have_text("The green circle in row 6, column 4 must be inside.")
    expect(person.page.locator(".violated")).to_have_count(1)
    person.settle()
    person.press("Enter")
    person.drag((7.5, 0.5), (7.5, 1.5))
    expect(person.status).to_contain_text("Two rectangles is the most")
    person.drag((2.5, 5.5), (2.5, 4.5))
    expect(person.status).to_contain_text("The rectangles touch")
    person.page.click("#merge")
    assert person.rectangles() == [(2, 2, 4, 4)]
    person.page.click("#delete")
    expect(person.status).to_contain_text("You need a rectangle")
    person.drag((6.5, 4.5), (5.5, 3.5))
    assert person.rectangles() == [(5, 3, 6, 4)]
    expect(person.status).to_contain_text("fits every clue")
    person.drag((5.5, 3.5), (20, 3.5))
    person.press("a", "ArrowRight", "Shift+Tab", "Shift+ArrowRight")
    assert person.rectangles() == [(0, 1, 0, 1), (6, 3, 7, 5)]
    person.press(*"u" * 8)
    assert person.rectangles() == PRACTICE_START
    person.at_step(0)


def test_touch_on_a_phone(visit):
    person = visit("phone", **PHONE).start()
    assert person.page.evaluate("document.documentElement.scrollWidth") <= 360
    for part in "#board", "#status", "#merge", "#next":
        expect(person.page.locator(part)).to_be_in_viewport(ratio=1)
    person.swipe((5, 3), (6, 3))
    person.swipe((2.5, 5.5), (0.5, 6.5))
    assert person.rectangles() == [(0, 6, 0, 6), (3, 2, 5, 3)]
    person.settle()
    person.page.tap("#next")
    person.at_step(1)


def test_a_double_click_counts_once_and_only_this_browser_resumes(visit, db):
    person = visit("twice").start()
    person.shape_by_dragging((3, 2, 5, 3))  # this fits the next round too
    person.settle()
    expect(person.status).to_contain_text("fits every clue")
    person.page.locator("#next").evaluate(
        """next => new Promise(done => {
            new MutationObserver(() => done(next.click())).observe(document.querySelector("#title"), {childList: true});
            next.click();
            next.click();
        })"""
    )
    person.page.reload()
    person.at_step(1)
    assert open_round(db, "twice")[1].step == 1
    tab = Person(person.page.context.new_page())
    tab.page.goto(person.page.url)
    tab.at_step(1)
    assert tab.rectangles() == [(3, 2, 5, 3)]
    assert visit("twice").start().rectangles() == PRACTICE_START


def test_a_move_waits_out_a_restart(visit, server):
    person = visit("patient").start()
    person.drag((5, 3), (6, 3))
    expect(person.status).to_contain_text("fits every clue")
    person.settle()
    server.kill()
    person.press("Enter")
    expect(person.page.locator("#offline")).to_be_visible()
    server.start()
    person.at_step(1)
    expect(person.page.locator("#offline")).to_be_hidden()
    assert person.rectangles() == [(2, 5, 2, 5), (3, 2, 5, 3)]


def test_a_mail_address_in_the_link_is_refused(visit):
    person = visit("someone@example.org")
    person.page.click("#start")
    expect(person.page.locator("#welcome-problem")).to_contain_text("check the link")
