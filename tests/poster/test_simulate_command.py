import csv
import json
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from optteach.cli import main


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def simulate(words, status=0):
    result = CliRunner().invoke(main, ["simulate", *words.split()], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_json_has_fifty_costs_for_each_of_the_four_teachers():
    teachers = json.loads(simulate("two-rec:4 --json").stdout)["teachers"]
    assert list(teachers) == ["random", "classical", "2r-non-adaptive", "2r-adaptive"]
    for trial in teachers.values():
        assert len(trial["costs"]) == 50
        assert trial["interval"][0] < trial["mean"] == sum(trial["costs"]) / 50 < trial["interval"][1]
        assert trial["worst"] == max(trial["costs"])


def test_runs_that_fail_are_reported():
    printed = simulate("two-rec:6 --noise 1 --max-steps 12 --teacher random --teacher 2r-non-adaptive").stdout
    assert "hit the cap of 12" in printed
    assert "ran out" in printed
    assert "only the learners who were taught" in printed


def test_baselines():
    answer = json.loads(simulate("threshold:16 --baselines --json").stdout)
    assert (answer["active"]["value"], len(answer["passive"]["costs"])) == (4, 50)
    assert "passive learning" in simulate("threshold:16 --baselines").stdout
    assert "None" not in simulate("threshold:16 --baselines --time-limit 0", 3).stdout


def test_several_classes_give_a_list_and_one_picture():
    answers = json.loads(simulate("two-rec:3 two-rec:4 --learners 3 --json --plot costs.svg").stdout)
    assert [answer["class"] for answer in answers] == ["two-rec:3", "two-rec:4"]
    assert "a grid of n × n cells" in Path("costs.svg").read_text("utf-8")


def test_csv_is_safe_in_a_spreadsheet():
    hypotheses = {"=1+1": [0, 0], "@SUM(A1)": [0, 1]}
    instance = {"format": "optteach-instance/1", "examples": ["a", "b"], "hypotheses": hypotheses, "target": "=1+1"}
    Path("+.json").write_text(json.dumps(instance))
    simulate("+.json --teacher classical --learners 1 --csv runs.csv")
    assert list(csv.reader(Path("runs.csv").read_text("utf-8").splitlines())) == [
        ["class", "teacher", "learner", "start", "target", "outcome", "steps"],
        ["'+.json", "classical", "0", "'@SUM(A1)", "'=1+1", "taught", "1"],
    ]


def test_a_teacher_from_a_file():
    Path("mine.py").write_text("def first(instance, current, shown):\n    return instance.errors(current)[0]\n")
    assert (
        json.loads(simulate("warmuth --teacher mine.py:first --json").stdout)["teachers"]["mine.py:first"]["taught"]
        == 50
    )
    assert "first" in simulate("warmuth --teacher mine.py:frist", 2).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("warmuth --teacher 2r-adaptive", "two-rec family only"),
        ("warmuth --teacher none.py:f", "no file none.py"),
        ("warmuth --noise 2", "not a probability"),
        ("warmuth --plot costs.gif", "must end in"),
        ("warmuth --csv nowhere/runs.csv", "cannot write"),
        ("two-rec:4 --target 0,0-9,9", "no rectangle on a 4 x 4 grid"),
        ("two-rec:16 --baselines", "limit"),
    ],
)
def test_bad_input_gets_one_line(words, message):
    result = simulate(words, 2)
    assert result.stdout == ""
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    "words", ["two-rec:8 --learners 1000000", "two-rec:7 --teacher optimal-expected", "two-rec:6 --teacher greedy"]
)
def test_the_time_limit_stops_it(words):
    assert json.loads(simulate(f"{words} --time-limit 0.3 --json", 3).stdout)["stopped"] == "time limit"


def test_ctrl_c_gives_the_runs_so_far():
    Path("mine.py").write_text(
        "import itertools, signal\n"
        "calls = itertools.count()\n"
        "def first(instance, current, shown):\n"
        "    if next(calls) == 3:\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "    return instance.errors(current)[0]\n"
    )
    first, second = json.loads(simulate("powerset:1 powerset:2 --teacher mine.py:first --json", 3).stdout)
    assert (first["stopped"], first["learners"], second["learners"]) == ("interrupted", 4, 0)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_only_and_accept():
    words = "singletons:3 --target empty --only positive --accept 1 --learners 5"
    answer = json.loads(simulate(f"{words} --json").stdout)
    assert (answer["allowed"], answer["accept"]) == ("positive", ["1"])
    assert {trial["ran_out"] for trial in answer["teachers"].values()} == {5}
    printed = simulate(f"{words} --baselines").stdout
    assert "Allowed: positive examples only.\nAccepted: 1." in printed
    assert "a solved teacher shows nothing" in printed
