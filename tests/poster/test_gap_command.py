import json

import pytest
from click.testing import CliRunner

import optteach as ot
from optteach.cli import main
from optteach.cli.latex import latex_table


def gap(*words, status=0):
    result = CliRunner().invoke(main, ["gap", *map(str, words)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture
def saved(tmp_path):
    def save(instance):
        ot.save(instance, tmp_path / "game.json")
        return tmp_path / "game.json"

    return save


def test_it_says_which_gap_it_means():
    starts = "--start", "0,0-0,0+0,2-2,2", "--start", "1,1-1,1"
    assert "the gap is the difference of the two worst cases over the starts" in gap("two-rec:3", *starts).stdout
    assert "difference" in json.loads(gap("two-rec:3", *starts, "--json").stdout)[0]["meaning"]
    assert "the widest gap for one start and target" in gap("warmuth", "--learner", "hamming").stdout
    assert "widest" in json.loads(gap("warmuth", "--json").stdout)[0]["meaning"]


def test_only_and_accept_change_the_game():
    words = "powerset:3", "--learner", "hamming", "--start", "000", "--target", "110"
    assert json.loads(gap(*words, "--only", "positive", "--json").stdout)[0]["adaptive"]["value"] == 2
    assert json.loads(gap(*words, "--accept", "100", "--json").stdout)[0]["adaptive"]["value"] == 1
    printed = gap(*words, "--only", "negative", status=1).stdout
    assert printed.splitlines()[1].split()[2:5] == ["infeasible", "infeasible", "none"]
    assert "allowed: negative examples only" in printed
    assert "no teacher is sure to finish" in printed


def test_both_teachers_are_reported_if_only_the_sequence_is_infeasible(saved):
    # Each start reaches the target under one example, and falls into the trap under the other.
    rows = {"target": "0000", "a": "0001", "b": "0010", "trap": "0011", "p": "1000", "q": "0100"}
    orders = {"a": ["p", "target"], "b": ["q", "target"]}

    def sigma(current, candidate):
        order = orders.get(current, ["trap"])
        return order.index(candidate) if candidate in order else 9

    path = saved(ot.Instance(rows, sigma, ["a", "b"], "target", hide_start=True, allowed=[0, 1]))
    (answer,) = json.loads(gap(path, "--json", status=1).stdout)
    assert (answer["status"], answer["value"]) == ("infeasible", None)
    assert (answer["adaptive"]["value"], answer["non_adaptive"]["status"]) == (1, "infeasible")
    assert "no sequence is sure to finish" in gap(path, status=1).stdout


def test_latex():
    assert gap("two-rec:3", "--latex").stdout.splitlines() == [
        r"\begin{tabular}{lrrrrlll}",
        r"\hline",
        r"class & hypotheses & adaptive & non-adaptive & gap & learner & target & start \\",
        r"\hline",
        r"two-rec:3 & 106 & 2 & 3 & 1 & two-rec & 0,0-0,0 & 0,0-0,0+0,2-2,2 \\",
        r"\hline",
        r"\end{tabular}",
        "% Rounds in the worst case, all proved optimal.",
    ]
    assert "does not go with --json" in gap("two-rec:3", "--latex", "--json", status=2).stderr


def test_names_stay_text_in_latex():
    lines = latex_table([["a"], [r"[1]\input{x}$_%^^5c--<"]], notes=["one\n\\two"])
    caret = r"\textasciicircum{}"
    assert lines[4] == r"{[}1]\textbackslash{}input\{x\}\$\_\%" + 2 * caret + r"5c-{}-\textless{} \\"
    assert lines[-1] == r"% one\n\two"
