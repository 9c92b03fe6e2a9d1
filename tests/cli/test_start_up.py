"""What a command imports and compiles, and that its manual is whole."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

import optteach as ot
from optteach.cli import main
from optteach.cli.program import COMMANDS
from optteach.families.catalogue import FAMILIES

PACKAGE = Path(ot.__file__).parent
DOCS = Path(__file__).parents[2] / "docs"
HEAVY = {"numba", "ortools", "matplotlib", "networkx", "openpyxl", "distributed", "pandas"}

IMPORTS = """
import sys
from optteach.cli import main
for line in sys.argv[1:]:
    main(line.split(), standalone_mode=False)
print(*{module.partition(".")[0] for module in sys.modules})
"""


def imported(*lines):
    run = subprocess.run([sys.executable, "-c", IMPORTS, *lines], capture_output=True, text=True, check=True)
    return set(run.stdout.splitlines()[-1].split())


def test_help_imports_no_solver():
    assert not imported("--help", "--version") & {*HEAVY, "numpy", "rich"}
    assert not imported(*(f"{name} --help" for name in COMMANDS)) & HEAVY


def test_a_small_problem_imports_no_compiler():
    assert not imported("dimension seven_segment.csv", "teach fano.hgr", "gap tiny_gap.json") & HEAVY


def test_a_first_run_says_that_it_compiles_and_needs_no_folder_to_write_in(folder):
    """A file stands where each cache folder would be, since permissions do not bind the superuser."""
    shutil.copytree(PACKAGE, folder / "optteach", ignore=shutil.ignore_patterns("__pycache__"))
    for module in folder.rglob("__init__.py"):
        (module.parent / "__pycache__").touch()
    blocked = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(folder / "fano.hgr"))
    script = "from optteach import cli, jit; jit.always_compile(); cli.main()"
    command = [sys.executable, "-c", script, "dimension", "warmuth", "--measure", "vcd"]
    run = subprocess.run(command, env=os.environ | blocked, capture_output=True, text=True, check=True)
    assert run.stderr.count("Compiling") == 1 and re.search(r"vcd +2 +optimal", run.stdout)


def test_output_survives_a_terminal_that_knows_only_ascii():
    Path("t.csv").write_text("name,größe\nZoë,1\nAnn,0\n", "utf-8")
    command = [sys.executable, "-m", "optteach", "dimension", "t.csv"]
    run = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True)
    assert rb"Zo\xeb" in run.stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_in_the_manual_and_every_option_has_help(name):
    assert re.search(rf"(optteach |## |`){name}\b", (DOCS / "commands.md").read_text("utf-8"))
    command = main.get_command(click.Context(main), name)
    for each in command, *getattr(command, "commands", {}).values():
        assert [option.name for option in each.params if isinstance(option, click.Option) and not option.help] == []


def test_every_family_is_in_the_help_and_the_manual(run):
    for text in run("--help").stdout, (DOCS / "formats.md").read_text("utf-8"):
        assert [name for name in FAMILIES if name not in text] == []
