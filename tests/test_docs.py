"""The manual's examples run, in order, and print what the manual says."""

import doctest
import inspect
import re
import shlex
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest
from click.testing import CliRunner

import optteach as ot
from optteach import teachers, testing
from optteach.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(r"^```(\w*)[^\n]*\n(.*?)^```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@each_page
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "instances", tmp_path / "instances")
    monkeypatch.chdir(tmp_path)
    module = ModuleType("example")
    monkeypatch.setitem(sys.modules, "example", module)
    text = page.read_text("utf-8")
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        line = text.count("\n", 0, block.start()) + 1
        if language == "python":
            exec(compile("\n" * line + code, str(page), "exec"), vars(module))
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), line)
            test.globs = vars(module)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
        elif language == "console":
            for example in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                check_command(*example.replace("\\\n", "").split("\n", 1))


def check_command(command, shown):
    program, *words = shlex.split(command, comments=True)
    if program == "cat":
        printed = Path(words[0]).read_text("utf-8")
    else:
        assert program in ("optteach", "scripts/run"), f"{command}: use a sh block for other programs"
        result = CliRunner().invoke(main, words, prog_name="optteach", catch_exceptions=False)
        printed = result.stdout + re.sub(r"Compiling .*\n", "", result.stderr)
        assert shown.strip() or result.exit_code == 0, f"{command}:\n{printed}"
    matches = doctest.OutputChecker().check_output(shown, printed, FLAGS)
    assert matches or not shown.strip(), f"{command} printed:\n{printed}"


@each_page
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text("utf-8"))):
        goal = page.parent / path if path else page
        assert goal.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", goal.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], f"{path}#{anchor}"


def test_the_whole_api_is_documented():
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in ot.__all__ if not re.search(rf"`ot\.{name}\b", page)] == []
    assert [name for name in testing.__all__ + teachers.__all__ if f"`{name}`" not in page] == []
    assert [name for name in ot.__all__ if not getattr(ot, name).__doc__] == []


PUBLIC = [(package, name) for package in (ot, testing, teachers) for name in package.__all__]


@pytest.mark.parametrize(("package", "name"), PUBLIC, ids=[name for _, name in PUBLIC])
def test_a_public_name_has_examples_that_run(package, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    thing = getattr(package, name)
    text = thing.__doc__ if isinstance(thing, type) or inspect.isfunction(thing) else ""
    if inspect.isfunction(thing):
        assert all(heading in text for heading in ("Parameters", "Examples")) or not inspect.signature(thing).parameters
    test = doctest.DocTestParser().get_doctest(text, {name: thing}, name, None, 0)
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(test).failed
