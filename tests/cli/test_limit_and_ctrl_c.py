"""A command that is stopped prints true bounds and its best witness, and ends with status 3."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import optteach as ot

HARD = "random:3000x500"
GAME = "two-rec:12 --start 0,0-4,9+6,2-11,11 --target 3,3-8,7"
LINES = [
    *(f"teach {HARD} --target h0 --engine {engine}" for engine in ("auto", "search", "cp-sat", "ilp")),
    f"teach {HARD} --target h0 --all",
    f"teach {GAME} --teacher adaptive",
    f"teach {GAME} --teacher adaptive --objective expected",
    f"teach {GAME} --teacher non-adaptive",
    f"dimension {HARD} --measure td,rtd,queries",
    f"gap {HARD} random:3000x500,seed=1 --learner hamming",
]


def results(data):
    """Every result anywhere in a command's JSON."""
    if isinstance(data, dict) and "status" in data:
        return [data]
    return [result for part in (data.values() if isinstance(data, dict) else data) for result in results(part)]


def check(line, data, reasons):
    for result in results(data):
        assert (result["status"], result["value"]) == ("bounded", None) and result["stopped"] in reasons
    if line.startswith(f"teach {HARD}"):
        assert data["lower"] < data["upper"] == len(data["examples"])
        assert ot.is_teaching_set(ot.load(HARD), data["examples"], "h0")


@pytest.mark.parametrize("line", LINES)
def test_a_time_limit(run, answer, line):
    check(line, answer(f"{line} --time-limit 0.1", status=3), ["time limit"])
    printed = run(f"{line} --time-limit 0", status=3).stdout
    assert "time limit" in printed and "(optimal)" not in printed


@pytest.fixture
def ctrl_c():
    """Send the signal once the solve has begun, which is when it takes the handler."""
    before, over = signal.signal(signal.SIGINT, signal.default_int_handler), threading.Event()

    def press():
        while not over.wait(0.1):
            if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
                signal.raise_signal(signal.SIGINT)
                return

    thread = threading.Thread(target=press)
    thread.start()
    yield
    over.set()
    thread.join()
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("line", LINES)
def test_ctrl_c(answer, line):
    check(line, answer(line, status=3), ["interrupted", "cancelled"])


ANNOUNCE = """
import signal, sys, threading, time
from optteach.cli import main

def announce():
    while signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        time.sleep(0.05)
    print("solving", file=sys.stderr, flush=True)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=announce, daemon=True).start()
main()
"""


def test_a_process_that_gets_the_signal_prints_bounds_and_no_traceback():
    command = [sys.executable, "-c", ANNOUNCE, "dimension", HARD, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line == "solving\n")
        process.send_signal(signal.SIGINT)
        printed, notes = process.communicate()
    assert process.returncode == 3 and "Traceback" not in notes
    check("dimension", json.loads(printed), ["interrupted"])


def test_bounds_are_not_certified_and_an_old_file_is_kept(run):
    Path("proof.json").write_text("old")
    assert "proof.json: " in run(f"teach {HARD} --target h0 --time-limit 0 --certificate proof.json", 3).stderr
    assert Path("proof.json").read_text() == "old"
