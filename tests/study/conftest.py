import os
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def program():
    """Finds one of some programs. Without it a test is skipped, but fails in CI."""

    def program(*names):
        folders = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
        path = next(filter(None, (shutil.which(name, path=folders) for name in names)), None)
        stop = pytest.fail if os.environ.get("OPTTEACH_REQUIRE_BROWSER") == "1" else pytest.skip
        return path or stop(f"this test needs {names[0]} on the PATH")

    return program


@pytest.fixture(scope="module")  # Playwright's event loop would be in the way of other modules' own
def browser(program):
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-gpu", "--no-first-run"])


@pytest.fixture
def open_page(browser):
    """Opens a link in a new browser profile. No page may fail, or load anything from outside the given sites."""
    faults, contexts = [], []

    def open_page(link, sites, **device):
        contexts.append(context := browser.new_context(reduced_motion="reduce", **device))
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda request: request.url.startswith(sites) or faults.append(request.url))
        page = context.new_page()
        page.goto(link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="session")
def harness():
    """The benchmark's server process and crowd."""
    folder = Path(__file__).parents[2] / "scripts" / "benchmarks"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return SimpleNamespace(**runpy.run_path(str(folder / "study.py")))


@pytest.fixture
def optteach(tmp_path, monkeypatch):
    """Runs `optteach study ...` in an empty folder."""
    from click.testing import CliRunner

    from optteach.cli import main

    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["study", *map(str, arguments)])
