"""Bad input gets one line and status 2, before any solve; users' names stay text."""

import csv
import json
import re
import unicodedata
from pathlib import Path

import pytest

import optteach as ot

ENDLESS = "random:3000x500"
"""No solver ends on this, so a refusal shows that none was started."""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dimensoin warmuth", "nearest: 'dimension'"),
        ("dimension", "Missing argument 'CLASS'"),
        ("dimension treshold:8", "nearest: 'threshold'"),
        ("dimension seven_segmnet.csv", "nearest: 'seven_segment.csv'"),
        ("dimension .", "cannot read the file"),
        ("dimension warmuth --measure rdt", "nearest: .*'rtd'"),
        ("dimension warmuth --measure pbtd-given", "needs a global preference"),
        ("dimension warmuth --learner hamming", "--learner hamming matters only to the measures adaptive"),
        ("dimension warmuth --measure vcd --engine ilp", "--engine ilp does not compute vcd"),
        ("dimension warmuth --measure vcd --sets s.csv", "--sets is for the measures td"),
        ("dimension warmuth --bound upper", "--bound needs --certificate"),
        ("panel warmuth --times 2 --export p.wcnf", "(WCNF|wcnf)"),
        ("dimension warmuth --ignore 1", "--ignore does not apply to the family warmuth"),
        ("dimension warmuth --time-limit -1", "not a number of seconds"),
        ("dimension warmuth --workers 0", "--workers"),
        ("teach seven_segment.csv", "needs a target: pass --target with one of zero, one"),
        ("teach seven_segment.csv --target egiht", "nearest: 'eight'"),
        ("teach seven_segment.csv --target one --costs fano.hgr", "fano.hgr: "),
        ("teach tiny_gap.json --learner haming", "nearest: 'hamming'"),
        ("teach tiny_gap.json --start b", "--start needs --teacher"),
        ("teach tiny_gap.json --policy p.dot", "--policy needs --teacher adaptive"),
        ("teach tiny_gap.json --teacher adaptive --all", "--all is for teaching sets"),
        ("teach tiny_gap.json --teacher adaptive --engine ilp", "engine 'ilp' cannot"),
        ("teach tiny_gap.json --teacher non-adaptive --objective expected", "needs --teacher adaptive"),
        ("teach two-rec:4 --target 0,0-9,9", "0,0-9,9"),
        (f"gap {ENDLESS} tiny_gap.json --engine ilp", "engine 'ilp' cannot"),
        (f"gap {ENDLESS} absent.csv", "absent.csv"),
        (f"gap {ENDLESS} --plot absent/p.png", "cannot write absent/p.png"),
        (f"teach {ENDLESS} --target h0 --certificate absent/p.json", "cannot write absent/p.json"),
        (f"teach {ENDLESS} --target h0 --certificate .", "not a regular file"),
        (f"teach {ENDLESS} --target h0 --teacher adaptive --policy p.txt", r"must end in \.json or \.dot"),
        (f"dimension {ENDLESS} --sets absent/s.csv", "cannot write absent/s.csv"),
        (f"dimension {ENDLESS} --plot p.svg --certificate p.svg", "would overwrite"),
        ("dimension seven_segment.csv --sets ./seven_segment.csv", "would overwrite the input"),
        ("gap warmuth tiny_gap.json --certificate tiny_gap.json", "would overwrite the input"),
        ("export fano.hgr --out m.txt", r"must end in \.lp"),
    ],
)
def test_one_line_and_no_file(run, folder, line, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run(line, status=2)
    assert re.fullmatch(f"Error: .*{message}.*\n", result.stderr) and not result.stdout
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_fault_of_ours_is_not_the_answer_no(run, monkeypatch):
    monkeypatch.setattr(ot, "teaching_set", lambda *_, **__: 1 / 0)
    assert "ZeroDivisionError" in run("teach fano.hgr", status=70).stderr


NAMES = ["=1+1", "\x1b[2Jwiped", 'say "so"\\', "two\nlines", "[bold]<b>&amp;", "\u202eback"]


@pytest.fixture
def odd():
    rows = {name: [int(other == name) for other in NAMES] for name in NAMES} | {"plain": [0] * len(NAMES)}
    game = {"format": "optteach-instance/1", "examples": NAMES, "hypotheses": rows, "target": "plain"}
    Path("odd.json").write_text(json.dumps(game))


@pytest.mark.usefixtures("odd")
@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("teach odd.json --all", 0),
        ("teach odd.json --teacher adaptive --full", 0),
        ("dimension odd.json --measure all --full", 0),
        ("teach odd.json --target wiped", 2),
    ],
)
def test_names_cannot_steer_a_terminal(run, line, status):
    printed = run(line, status, color=True).output
    assert r"\x1b[2Jwiped" in printed and all(map(str.isprintable, printed.split("\n")))
    assert not any(row.startswith("lines") for row in printed.split("\n"))


@pytest.mark.usefixtures("odd")
def test_names_stay_text_in_json_csv_and_dot(run, answer):
    assert answer("teach odd.json")["examples"] == NAMES
    run("dimension odd.json --sets s.csv")
    with open("s.csv", newline="", encoding="utf-8") as file:
        assert list(csv.reader(file))[-1] == ["plain", "optimal", "6", "'=1+1", *NAMES[1:], *["no"] * 6]
    run("teach odd.json --teacher adaptive --policy p.dot")
    _, *statements, _ = Path("p.dot").read_text("utf-8").strip().split("\n")
    assert all(re.fullmatch(r'[\w >-]+ \[(shape=box, )?label="([^"\\]|\\.)*"\];', line) for line in statements)
    assert any("<b>&amp;amp;" in line for line in statements)


def test_an_accent_is_found_however_it_is_encoded(answer):
    Path("t.csv").write_text(unicodedata.normalize("NFD", "name,a\nZoë,1\nAnn,0\n"), "utf-8")
    assert answer("teach t.csv --target Zoë")["examples"] == ["a"]
