"""A participant in a browser."""

import re
import time
from random import Random

import httpx
from playwright.sync_api import expect

from optteach.study.design import Design
from optteach.study.simulated import reply
from optteach.study.tasks import Rules

PRACTICE_START = [(2, 5, 2, 5), (3, 2, 4, 3)]

expect.set_options(timeout=30_000)


class Person:
    """Reads the page as a screen reader does, and works it as a hand does."""

    def __init__(self, page):
        self.page, self.status = page, page.locator("#status")

    def start(self):
        self.page.click("#start")
        self.at_step(0)
        return self

    def at_step(self, step):
        expect(self.page.locator("#task")).to_have_attribute("data-step", str(step))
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

    def centre(self, selector):
        box = self.page.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def answer(self):
        """Hand in the guess on the board, and wait for what follows."""
        expect(self.status).to_contain_text("fits every clue")
        self.settle()
        with self.page.expect_response("**/api/move"):
            self.page.click("#next")

    def skip(self, url, until=lambda view: False):
        """Play on as the σ-learner, by the page's own calls, and show where that leads."""
        key = self.page.evaluate("import('./keys.js').then(keys => keys.key)")
        with httpx.Client(base_url=url, headers={"Study-Key": key}, trust_env=False, timeout=60) as client:
            view, rules = client.get("api/run").json(), Rules(Design(grid=client.get("api/study").json()["grid"]))
            while view["task"] and not until(view):
                answer = reply(rules, view["task"], Random(0))
                view = client.post("api/move", json={"step": view["step"], "rectangles": answer}).json()
        self.page.reload()
        expect(self.page.locator("section:visible")).to_have_count(1)
        return view
