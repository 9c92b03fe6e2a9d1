"""The page in real Chromium, against a real server."""

import csv
import json
import re
import signal

import pytest
from playwright.sync_api import expect
from study.person import PRACTICE_START, Person

from optteach.study.analysis import analyse
from optteach.study.records import read
from optteach.study.store import Store

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return tmp_path_factory.mktemp("study") / "study.sqlite"


@pytest.fixture(scope="module")
def server(browser, harness, db):
    with harness.Server("--db", db, "--elicitation", 2, "--teaching", 2, "--cap", 2, "--seed", 1) as server:
        yield server


@pytest.fixture
def visit(open_page, server):
    def visit(participant, url=server.url, **device):
        return Person(open_page(url + (f"?participant={participant}" if participant else ""), (url,), **device))

    return visit


def stored(db, participant, rows):
    with Store.existing(db) as store:
        return [row for row in getattr(read(store), rows) if row.participant == participant]


def after_a_game(view):
    return view["ended"] and view["ended"]["kind"] == "teaching"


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
    person.press("a", "ArrowRight", "Space", "Shift+ArrowRight")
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


@pytest.mark.parametrize("device", [{}, PHONE], ids=["mouse", "finger"])
def test_the_second_press_on_continue_edits_nothing(visit, server, device):
    person = visit(f"double-{len(device)}", **device).start()
    page, tools = person.page, [person.centre(tool) for tool in ("#delete", "#merge")]
    view = person.skip(server.url, after_a_game)
    # Wherever the layout puts Continue, the worst place for it is over the tools and the board.
    page.locator("#continue").evaluate("button => button.style.cssText = 'position: fixed; inset: 0'")
    person.settle()
    press = page.touchscreen.tap if device else page.mouse.click
    page.evaluate("() => { const now = performance.now(); performance.now = () => now }")  # however slow the machine
    x, y = tools[bool(device)]
    press(x, y)
    person.at_step(view["step"])
    for drift in 0, 8:
        press(x + drift, y + drift)
    start = sorted(map(tuple, view["task"]["rectangles"]))
    assert person.rectangles() == start
    expect(page.locator(".guess.chosen")).to_be_focused()
    page.evaluate("() => { const later = performance.now() + 1000; performance.now = () => later }")
    press(x, y)
    expect(page.locator(".guess:visible")).to_have_count(1)


def test_a_slow_double_click_on_next_answers_one_round(visit, db):
    person = visit("slow").start()
    person.shape_by_dragging((3, 2, 5, 3))
    person.answer()
    person.at_step(1)
    person.settle()
    person.page.mouse.down(click_count=2)
    person.page.mouse.up(click_count=2)
    assert person.page.get_attribute("#next", "aria-busy") is None
    assert len(stored(db, "slow", "moves")) == 1


def test_start_in_a_second_tab_joins_the_same_run(visit, server, db):
    person = visit("tabs")
    waiting, refused, guest = (Person(person.page.context.new_page()) for _ in range(3))
    for tab, query in (waiting, "?participant=tabs"), (refused, "?participant=a@example.org"), (guest, ""):
        tab.page.goto(server.url + query)
        expect(tab.page.locator("#start")).to_be_visible()
    person.start().skip(server.url)
    code = person.page.inner_text("#code")
    refused.page.click("#start")
    expect(refused.page.locator("#welcome-problem")).to_be_visible()
    guest.start()
    waiting.page.click("#start")
    expect(waiting.page.locator("#code")).to_have_text(code)
    guest.page.goto(waiting.page.url)
    expect(guest.page.locator("#code")).to_have_text(code)
    assert [(run.counted, run.finished) for run in stored(db, "tabs", "runs")] == [(True, True)]


def test_a_key_kept_by_the_first_release_resumes_until_the_next_person_starts(visit, server):
    person = visit("earlier").start()
    person.skip(server.url, lambda view: view["step"] == 1)
    kept = json.dumps(json.loads(person.page.evaluate("localStorage['optteach-study:/']"))[0])
    person.page.evaluate("kept => { sessionStorage.clear(); localStorage['optteach-study:/'] = kept }", kept)
    person.page.reload()
    person.at_step(1)
    person.page.goto(server.url + "?participant=later")
    person.start().page.goto(server.url + "?participant=earlier")
    expect(person.page.locator("#start")).to_be_visible()


@pytest.mark.parametrize(("width", "height", "type_size"), [(320, 454, None), (360, 640, "28px")])
def test_no_button_covers_another_or_moves_under_a_finger(visit, width, height, type_size):
    person = visit("small", **PHONE | {"viewport": {"width": width, "height": height}}).start()
    page = person.page
    if type_size:
        page.evaluate("size => document.documentElement.style.fontSize = size", type_size)
    else:
        expect(page.locator("#next")).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for tool in "#add", "#delete", "#merge", "#undo":
        page.locator(tool).evaluate("tool => tool.scrollIntoView({block: 'end'})")
        assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).id", person.centre(tool)) == tool[1:]
    page.wait_for_timeout(600)
    place = person.centre("#delete")
    page.touchscreen.tap(*place)
    expect(page.locator(".guess:visible")).to_have_count(1)
    page.touchscreen.tap(*place)
    expect(person.status).to_contain_text("You need a rectangle")
    assert person.centre("#delete") == place
    person.at_step(0)


def test_a_finger_finds_the_help_and_an_edge(visit):
    person = visit("finger", **PHONE).start()
    expect(person.page.locator("#help")).to_be_in_viewport(ratio=1)
    cell = person.pixel(1, 0)["y"] - person.pixel(0, 0)["y"]
    for pixels in -13, 31:
        person.swipe((5 + pixels / cell, 3), (6 + pixels / cell, 3))
        assert person.rectangles() == [(2, 5, 2, 5), (3, 2, 5, 3)]
        person.press("u")


def test_a_free_cell_gives_a_passing_hint_that_names_no_edit(visit):
    person = visit("hint").start()
    person.drag((5, 3), (6, 3))
    expect(person.status).to_contain_text("fits every clue")
    person.page.mouse.click(**person.pixel(7.5, 7.5))
    assert person.status.evaluate("line => [line.textContent, line.className]") == [
        "Two rectangles is the most.",
        "status hint",
    ]
    expect(person.status).to_contain_text("fits every clue")


def test_a_paused_server_leaves_no_stale_verdict_and_no_silent_board(visit, server):
    person = visit("paused").start()
    person.drag((5, 3), (6, 3))
    expect(person.status).to_contain_text("fits every clue")
    person.settle()
    server.process.send_signal(signal.SIGSTOP)
    try:
        person.drag((6, 3), (5, 3))
        expect(person.status).to_have_text("Checking…")
        person.press("Enter")
        expect(person.status).to_contain_text("sending your answer")
        expect(person.page.locator("#board")).to_have_css("opacity", "0.55")
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(person.status).to_contain_text("must be inside")
    person.drag((5, 3), (6, 3))
    person.answer()
    person.at_step(1)


def test_a_game_is_unfinished_only_once_it_is_shown(visit, server, db):
    def unfinished():
        with Store.existing(db) as store:
            return sum(teacher.unfinished for teacher in analyse(read(store)).teachers.values())

    person, before = visit("leaver").start(), unfinished()
    view = person.skip(server.url, after_a_game)
    expect(person.page.locator("#pause")).to_be_visible()
    assert (stored(db, "leaver", "tasks")[-1].outcome, unfinished()) == ("not-begun", before)
    person.settle()
    person.page.click("#continue")
    person.at_step(view["step"])
    assert (stored(db, "leaver", "tasks")[-1].outcome, unfinished()) == ("unfinished", before + 1)
    person.page.reload()
    person.at_step(view["step"])


def test_the_practice_speaks_of_the_board_as_it_is(visit):
    person = visit("practice").start()
    prompt = person.page.locator("#prompt")
    expect(prompt).to_contain_text("covers the green circle")
    person.press("Delete", "Delete")
    expect(prompt).to_contain_text("Your guess is one rectangle")
    person.drag((5.5, 3.5), (5.5, 3.5))
    expect(prompt).to_have_text("That fits. Press Next.")
    person.answer()
    expect(prompt).to_contain_text("This clue fits already")  # the blue cross, which the start would have covered
    person.shape_by_keyboard((2, 3, 5, 5))
    expect(prompt).to_have_text("Drag the rectangle or its edge off the blue cross.")
    person.shape_by_keyboard((5, 3, 5, 3))
    person.answer()
    person.at_step(2)
    expect(prompt).to_contain_text("covers the green circle")  # the clue that the start would have fitted


def test_tabbing_to_delete_keeps_the_choice(visit):
    person = visit("tabber").start()
    for keys, left in ((), PRACTICE_START[:1]), (("Space",), PRACTICE_START[1:]):
        person.page.mouse.click(**person.pixel(4, 3))
        person.press(*keys, "Tab", "Tab")
        expect(person.page.locator("#delete")).to_be_focused()
        person.press("Enter")
        assert person.rectangles() == left
        person.press("u")


def test_the_smallest_demo_survives_a_delete_explains_itself_and_stores_nothing(visit, harness, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with harness.Server("--demo", "--grid", 4) as demo:
        person = visit(None, demo.url).start()
        view = person.skip(demo.url, lambda view: view["ended"])
        person.settle()
        person.page.click("#continue")
        person.at_step(view["step"])
        person.press("Delete")
        person.settle()
        with person.page.expect_response("**/api/move") as answered:
            person.press("Enter")
        assert not answered.value.json().get("ended")
        results = person.skip(demo.url)["results"]
        watched = next(result["examples"] for result in results if result["teacher"] == "2r-adaptive")
        told = f"watched your guesses, you found the shape with {watched} clues"
        expect(person.page.locator("#debrief")).to_contain_text(told)
        expect(person.page.locator("#completion")).to_be_hidden()
    assert not list(tmp_path.iterdir())
