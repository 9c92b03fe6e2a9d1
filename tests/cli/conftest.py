import json
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from optteach.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test runs in a folder of its own, which holds the samples."""
    shutil.copytree(Path(__file__).parents[2] / "instances", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run():
    """Run a command line, and require its exit status."""

    def invoke(line, status=0, **options):
        result = CliRunner().invoke(main, shlex.split(line), prog_name="optteach", **options)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def answer(run):
    """A command line's JSON."""
    return lambda line, status=0: json.loads(run(f"{line} --json", status).stdout)
