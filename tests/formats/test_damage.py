"""Damaged files give a result or a one-line refusal, and oversized ones are refused within a cap on memory and time."""

import contextlib
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path
from random import Random

import numpy as np
import openpyxl
import pytest

import optteach as ot
from optteach.formats.files import with_costs
from optteach.formats.text import MAX_BYTES, MAX_FILE_CELLS, MAX_ROWS
from optteach.model import budget

INSTANCES = Path(__file__).parents[2] / "instances"
PIECES = [
    *(bytes([byte]) for byte in b',;\t "\n\r?-.019xe[]{}:#\x00\xff'),
    b"NaN",
    b"null",
    b"1e999",
    b"9" * 30,
    b"\n\n",
]
OPTIONS = [{}, {}, {"header": True}, {"header": False}, {"transpose": True}, {"threshold": 1}, {"missing": "unknown"}]
OPTIONS += [{"group": 2, "either": True, "unknown": "?"}, {"either": True, "threshold": 5}, {"long": "1,2,3"}]


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for row in ["name", "a", "b"], ["p", 1, 0], ["q", 0, 1]:
        book.active.append(row)
    return saved(book.save)


SAMPLES = {
    "csv": [(INSTANCES / "quadrilaterals.csv").read_bytes(), b"name,a,b\np,x,\nq,,x\n", b"0 1\n1 0\n", b",a\np,1\n"],
    "json": [(INSTANCES / "tiny_gap.json").read_bytes()],
    "orlib": [b"3 3\n5 2 2\n2 1 2\n2 1 3\n1 3\n"],
    "steiner": [b"4 2\n1 2 3\n4 3 2\n"],
    "pace": [(INSTANCES / "fano.hgr").read_bytes()],
    "npy": [saved(lambda file: np.save(file, np.eye(3, dtype=np.int8)))],
    "xlsx": [workbook()],
}
SAMPLES["arff"] = [b"@relation r\n@attribute a {x,y}\n@attribute b real\n@data\nx,1\ny,0\n{0 y}\n"]
SAMPLES["nexus"] = [b"#NEXUS\nbegin data;dimensions ntax=2 nchar=2;format datatype=dna;matrix\na A{CG}\nb ?T\n;end;\n"]
SAMPLES["fasta"] = [b">a\nAC-T\n>b\nRCGT\n"]
SAMPLES["cxt"] = [b"B\n\n2\n1\n\np\nq\na\nX\n.\n"]
SAMPLES["pace"] += [b"p ds 3 2\n1 2\n2 3\n"]
SAMPLES["csv"] += [(INSTANCES / "specimens.csv").read_bytes(), b"a,b\n{01},>4\n[0 2],3-9\n1,+/-\n"]
SAMPLES["csv"] += [b"p 011\nq 110\n", b"[[0, 1],\n [1, 0]]\n", b"| name | a |\n| --- | --- |\n| p | 1 |\n"]


def damaged(data, rng):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        span = rng.choice([0, 1, 1, 3, 20, len(data)])
        data = data[:at] + rng.choice([b"", data[at : at + span] * 2, *rng.sample(PIECES, 3)]) + data[at + span :]
    return data


@contextlib.contextmanager
def result_or_refusal():
    try:
        yield
    except ot.InputError as error:
        assert str(error) and "\n" not in str(error)


@pytest.mark.parametrize("format", SAMPLES)
def test_damaged_files(tmp_path, format):
    rng, path = Random(format), tmp_path / "damaged"
    for _ in range({"csv": 1500, "xlsx": 100}.get(format, 200)):
        path.write_bytes(damaged(rng.choice(SAMPLES[format]), rng))
        with result_or_refusal():
            assert ot.load(path, format=format, **rng.choice(OPTIONS) if format == "csv" else {}).cls.size >= 1


def test_damaged_costs(tmp_path):
    rng, instance = Random(0), ot.load(INSTANCES / "seven_segment.csv")
    for _ in range(500):
        (tmp_path / "costs").write_bytes(damaged((INSTANCES / "seven_segment_costs.csv").read_bytes(), rng))
        with result_or_refusal():
            assert min(with_costs(instance, tmp_path / "costs").costs) >= 0


def test_json_values_of_the_wrong_type(tmp_path):
    good = json.loads(SAMPLES["json"][0])
    values = [
        None,
        True,
        1,
        0.5,
        "a",
        [],
        {},
        [None],
        [[]],
        [{}],
        [[1], 1, 1, 1],
        {"a": {}},
        {"a": [[], 0, 0]},
        ["a"] * 3,
    ]
    for key in [*good, "costs", "missing", "hide_start", "family", "allowed", "accept", "groups", "favourites"]:
        for value in values:
            (tmp_path / "i.json").write_text(json.dumps(good | {key: value}))
            with result_or_refusal():
                assert ot.load(tmp_path / "i.json").cls.size >= 1


def test_reading_is_cut_short_by_the_running_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "SHORT_LOOP", -1)
    for format, samples in SAMPLES.items():
        (tmp_path / "sample").write_bytes(samples[0])
        with budget.on_budget(ot.Budget(0)), pytest.raises(ot.Stopped):
            ot.load(tmp_path / "sample", format=format)
    with budget.on_budget(ot.Budget(0)), pytest.raises(ot.Stopped):
        ot.HypothesisClass(np.eye(3, dtype=int))


def sparse(path):
    with open(path, "wb") as file:
        file.truncate(20 * MAX_BYTES)


def bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * (MAX_BYTES + 1))


OVERSIZED = {
    "bytes.csv": sparse,
    "cells.csv": lambda path: path.write_text(("0," * 999 + "1\n") * (MAX_FILE_CELLS // 1000 + 1)),
    "one_line.txt": lambda path: path.write_text("10  " * (MAX_FILE_CELLS + 1)),
    "rows.csv": lambda path: path.write_text("1\n" * (MAX_ROWS + 1)),
    "matrix.txt": lambda path: path.write_text("[" + "[]" * MAX_ROWS + "]"),
    "bits.txt": lambda path: path.write_text(("01" * 500 + "\n") * (MAX_FILE_CELLS // 1000 + 1)),
    "deep.json": lambda path: path.write_text("[" * 100_000),
    "lists.json": lambda path: path.write_text("[" + "[]," * MAX_ROWS + "[]]"),
    "counts.hgr": lambda path: path.write_text("p hs 1000000 1000000\n1\n"),
    "cells.npy": lambda path: np.lib.format.open_memmap(path, "w+", np.int8, (10_000, 10_000)),
    "sizes.nex": lambda path: path.write_text("#NEXUS\nbegin data; dimensions ntax=100000 nchar=100000;"),
    "counts.gr": lambda path: path.write_text("p ds 1000000 0\n"),
    "packed.xlsx": bomb,
    "powerset:60": None,
    "two-rec:100000": None,
    "monomials:999999999999": None,
    "random:1000000x1000000": None,
}


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize("name", OVERSIZED)
def test_oversized_input_is_refused_within_1_gb_and_5_s(tmp_path, name):
    if OVERSIZED[name]:
        OVERSIZED[name](tmp_path / name)
    capped = 'ulimit -v 1000000 -t 5; OPENBLAS_NUM_THREADS=1 exec "$@"'
    command = ["bash", "-c", capped, "capped", sys.executable, "-m", "optteach", "dimension", name]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (tmp_path / name).unlink(missing_ok=True)
    assert run.returncode == 2 and "past the limit" in run.stderr, run.stderr
