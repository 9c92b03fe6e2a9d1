"""Start-up, first runs, reading files, and every command on a small and a large input."""

import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import openpyxl
from tools import ROOT, Finished, command, duration, python, table

import optteach as ot

SMALL = ["dimension seven_segment.csv", "teach seven_segment.csv --target eight", "gap two-rec:4"]
FIRST = [
    "dimension seven_segment.csv",
    "teach seven_segment.csv --target eight --costs seven_segment_costs.csv",
    "dimension seven_segment.csv --measure all",
    "gap tiny_gap.json",
    "gap two-rec:3",
    "gap two-rec:4",
    "hunt 'td > vcd' --examples 3",
    "teach random:1000x56 --target h0",
    "gap two-rec:8",
]
COMMANDS = [
    ("teach fano.hgr", "teach random:1000x56 --target h0"),
    ("teach fano.hgr --all", "teach random:300x80 --target h0 --all"),
    ("teach tiny_gap.json --teacher adaptive", "teach two-rec:12 --teacher adaptive"),
    ("teach tiny_gap.json --teacher non-adaptive", "teach two-rec:12 --teacher non-adaptive"),
    (
        "teach tiny_gap.json --teacher adaptive --objective expected",
        "teach two-rec:12 --teacher adaptive --objective expected",
    ),
    ("panel seven_segment.csv", "panel random:200x30"),
    ("dimension warmuth", "dimension random:1000x36"),
    ("dimension warmuth --measure all", "dimension rectangles:5x5 --measure td,rtd,vcd,queries"),
    ("gap threshold:64", "gap intervals:12 --learner hamming"),
    ("gap tiny_gap.json --certificate small.json", "gap two-rec:10 --certificate large.json"),
    ("verify small.json", "verify large.json"),
    ("export fano.hgr --out small.lp", "export random:20000x100 --target h0 --out large.lp"),
    ("simulate two-rec:4 --learners 5", "simulate two-rec:8"),
    ("hunt 'td > vcd' --examples 3", "hunt 'rtd > vcd' --examples 5"),
    ("study feed --db small.sqlite --participants 2", "study feed --db large.sqlite"),
    ("study report --db small.sqlite", "study report --db large.sqlite"),
]
"""`reproduce` and the study's server are timed in their own areas."""

IMPORTS = """
import sys
from optteach.cli import main
main(["--help"], standalone_mode=False)
print([name for name in ("numba", "numpy", "ortools", "matplotlib") if name in sys.modules])
"""
WITH_NOTES = "import sys; from optteach.cli import main; sys.stderr = sys.stdout; main()"
READ = """
import sys, time
from optteach import load
began = time.perf_counter()
cls = load(sys.argv[1], threshold=sys.argv[2] or None).cls
print(time.perf_counter() - began, len(cls.names), len(cls.examples))
"""


def run(data: Path | None, quick: bool) -> Iterator[str]:
    with TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(ROOT / "instances", folder, dirs_exist_ok=True)
        yield "## Start-up and commands"
        yield ""
        yield "Each row is a whole process. A warm small problem is the best of five runs."
        yield from table(["Command", "Time", "Against importing numba", "Peak memory"], _warm(1 if quick else 5))
        yield "A first run has an empty cache of kernels. It compiles them only if the problem proves large."
        headings = ["First run", "Compiles", "Time", "Against importing numba", "Peak memory"]
        yield from table(headings, _cold(FIRST[: 1 if quick else None]))
        yield "Every command runs on a small and a large input, with its kernels compiled beforehand."
        yield from table(["Command", "Time", "Peak memory"], _commands(quick))
        yield "Reading alone, through `ot.load`. The cells are random."
        yield from table(["File", "Rows × columns", "Time", "For a cell", "Peak memory"], _reading(20 if quick else 1))


def _figures(finished: Finished) -> list[str]:
    return [duration(finished.seconds), f"{finished.megabytes:.0f} MB"]


def _warm(repeats: int) -> Iterator[list[str]]:
    assert python("-c", IMPORTS).output.endswith("[]\n")
    programs = {'python -c "import numba"': ["-c", "import numba"]}
    programs |= {f"optteach {line}": ["-m", "optteach", *line.split()] for line in ["--help", *SMALL]}
    rounds = [[python(*words) for words in programs.values()] for _ in range(1 + repeats)]
    best = [min(runs) for runs in zip(*rounds[1:], strict=True)]
    for label, finished in zip(programs, best, strict=True):
        time, memory = _figures(finished)
        remark = ", which imports no solver, numba, numpy or matplotlib" * label.endswith("--help")
        yield [f"`{label}`{remark}", time, f"{finished.seconds / best[0].seconds:.2f}×", memory]


def _cold(lines: list[str]) -> Iterator[list[str]]:
    importing = min(python("-c", "import numba").seconds for _ in range(3))
    for line in lines:
        finished = python("-c", WITH_NOTES, *shlex.split(line), env={"NUMBA_CACHE_DIR": mkdtemp(dir=".")})
        time, memory = _figures(finished)
        compiles = "yes" if "Compiling" in finished.output else "no"
        yield [f"`{line}`", compiles, time, f"{finished.seconds / importing:.2f}×", memory]


def _commands(quick: bool) -> Iterator[list[str]]:
    for lines in COMMANDS:
        for line in lines[: 1 if quick else 2]:
            finished = python("-c", WITH_NOTES, *shlex.split(line))
            if "Compiling" in finished.output:
                finished = command(*shlex.split(line))
            yield [f"`{line}`", *_figures(finished)]


def _write_text(path: str, cells: np.ndarray) -> None:
    Path(path).write_text("\n".join(map(",".join, cells.astype(str).tolist())))


def _write_workbook(path: str, cells: np.ndarray) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in cells.tolist():
        sheet.append(row)
    book.save(path)


def _reading(shrink: int) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)

    def bits(rows: int, columns: int) -> np.ndarray:
        return rng.integers(0, 2, (rows // shrink, columns), np.int8)

    percentages = np.round(100 * rng.random((1000 // shrink, 500)), 6)
    files: list[tuple[str, str, Callable[..., None], np.ndarray]] = [
        ("CSV of 0 and 1", "short.csv", _write_text, bits(10_000, 25)),
        ("The same, ten times as long", "long.csv", _write_text, bits(100_000, 25)),
        ("The same, wide", "wide.csv", _write_text, bits(100, 25_000)),
        ("CSV of measurements, with a threshold", "measured.csv", _write_text, percentages),
        ("`.npy`", "array.npy", np.save, bits(100_000, 25)),
        ("Instance JSON", "instance.json", lambda path, cells: ot.save(cells, path), bits(100_000, 25)),
        ("`.xlsx`", "book.xlsx", _write_workbook, bits(4000, 25)),
    ]
    for label, path, write, cells in files:
        write(path, cells)
        finished = python("-c", READ, path, "50" * (cells is percentages))
        seconds, *shape = map(float, finished.output.split())
        assert tuple(shape) == cells.shape
        size = "{:,} × {:,}".format(*cells.shape)
        yield [label, size, duration(seconds), duration(seconds / cells.size), _figures(finished)[1]]
