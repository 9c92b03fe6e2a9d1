"""Output that cannot be written loses no file, and is never reported as an answer."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import optteach as ot

GAP = "gap tiny_gap.json --certificate proof.json"


def command(line, **options):
    return subprocess.run([sys.executable, "-m", "optteach", *line.split()], text=True, **options)


@pytest.fixture
def broken_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_a_broken_pipe_loses_no_file_and_is_no_answer(broken_pipe):
    assert command(GAP, stdout=broken_pipe, stderr=broken_pipe).returncode == 141
    assert ot.verify("proof.json").statements
    for line in "verify proof.json", "--help":
        ended = command(line, stdout=broken_pipe, stderr=subprocess.PIPE)
        assert (ended.returncode, ended.stderr) == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("closed", [False, True])
def test_full_or_closed_output_gets_one_line(closed):
    with open("/dev/full", "w") as full:
        ended = command(GAP, stdout=full, stderr=subprocess.PIPE, preexec_fn=(lambda: os.close(1)) if closed else None)
    assert ended.returncode == 2 and Path("proof.json").exists()
    assert ended.stderr.splitlines()[-1].startswith("Error: cannot write standard output")


def test_notes_that_cannot_be_written_change_nothing():
    ended = command(GAP, stdout=subprocess.PIPE, preexec_fn=lambda: os.close(2))
    assert ended.returncode == 0 and "optimal" in ended.stdout and ot.verify("proof.json").statements
