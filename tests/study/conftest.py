import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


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
