"""`--certificate` and `optteach verify`, and what each of them loads."""

import ast
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

import optteach as ot
import optteach.checker
from optteach.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def loaded(*arguments):
    """The modules that a command loads in a new process."""
    code = "import sys; from optteach.cli import main; main(standalone_mode=False); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


@pytest.fixture
def proof(tmp_path):
    ot.certify([ot.gap(ot.load("two-rec:3")), ot.dimension(ot.load("warmuth"), "td")], tmp_path / "proof.json")
    return tmp_path / "proof.json"


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("teach warmuth --target 11000", ["'11000' has size 3"]),
        ("teach two-rec:1x6 --teacher adaptive", ["takes 3 rounds in the worst case"]),
        ("teach two-rec:1x6 --teacher adaptive --objective expected", ["takes 7/3 rounds on average"]),
        ("teach threshold:16 --teacher non-adaptive", ["start hidden, the best non-adaptive teacher takes 2 rounds"]),
        ("gap two-rec:3 threshold:8", ["takes 2 rounds", "takes 3 rounds", "takes 1 round ", "takes 2 rounds"]),
        ("dimension warmuth --measure td,rtd", ["size 3 (td)", "(rtd) is 3"]),
    ],
)
def test_a_command_writes_what_verify_accepts(command, says, tmp_path):
    assert run(*command.split(), "--certificate", tmp_path / "proof.json").exit_code == 0
    checked = run("verify", tmp_path / "proof.json")
    assert checked.exit_code == 0
    for line, words in zip(checked.stdout.splitlines(), says, strict=True):
        assert line.startswith("Verified: In ")
        assert words in line


def test_verdicts_and_exit_statuses(proof):
    assert json.loads(run("verify", proof, "--json").stdout) == {
        "status": "verified",
        "statements": list(ot.verify(proof).statements),
    }
    stopped = run("verify", proof, "--json", "--time-limit", 0)
    assert (stopped.exit_code, json.loads(stopped.stdout)) == (3, {"status": "stopped", "stopped": "time limit"})
    proof.write_text(proof.read_text().replace('"value":2', '"value":1', 1))
    rejected = run("verify", proof)
    assert rejected.exit_code == 1
    assert rejected.stdout == "Rejected: claim 1: upper bound: for '0,0-0,0': the teacher needs 2\n"
    assert json.loads(run("verify", proof, "--json").stdout)["status"] == "rejected"
    absent = run("verify", proof.parent / "absent.json")
    assert absent.exit_code == 2
    assert "cannot read" in absent.stderr


def test_a_stopped_command_leaves_no_file(tmp_path):
    stopped = run("gap", "two-rec:8", "--time-limit", 0, "--certificate", tmp_path / "proof.json")
    assert stopped.exit_code == 3
    assert "no certificate was made" in stopped.stderr
    assert not list(tmp_path.iterdir())


def test_the_checker_loads_no_engine(proof):
    modules = loaded("verify", proof)
    assert not modules & {"numba", "numpy", "ortools", "networkx"}
    packages = {module.split(".")[1] for module in modules if module.startswith("optteach.")}
    assert packages == {"cli", "formats", "model", "checker"}


def test_the_checker_imports_little_and_runs_nothing():
    own = ("optteach.checker.", "optteach.model.budget", "optteach.model.errors", "optteach.model.names")
    for file in Path(optteach.checker.__file__).parent.glob("*.py"):
        for part in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(part, ast.Import | ast.ImportFrom):
                for name in [part.module] if isinstance(part, ast.ImportFrom) else [a.name for a in part.names]:
                    assert name.startswith(own) or name.split(".")[0] in sys.stdlib_module_names - {"pickle"}, file
            assert getattr(part, "id", None) not in ("eval", "exec", "getattr", "__import__"), file
            assert not isinstance(getattr(part, "value", None), float), file


def test_asking_for_no_certificate_loads_none_of_this():
    assert not [
        m for m in loaded("dimension", "warmuth") if m.startswith(("optteach.certificates", "optteach.checker"))
    ]


def test_of_compares_with_the_readers_file(tmp_path):
    table, proof = tmp_path / "birds.csv", tmp_path / "proof.json"
    table.write_text("name,swims,colour\nduck,yes,brown\nswan,yes,white\nwren,no,brown\n")
    assert run("teach", table, "--target", "duck", "--certificate", proof).exit_code == 0
    assert run("verify", proof, "--of", table).exit_code == 0
    assert run("verify", proof, "--learner", "hamming").exit_code == 2
    table.write_text(table.read_text().replace("no,brown", "no,white"))
    for other in (table, "warmuth"):
        rejected = run("verify", proof, "--of", other)
        assert (rejected.exit_code, "about another class" in rejected.stdout) == (1, True)


def test_a_stopped_command_certifies_one_bound(tmp_path):
    arguments = ["teach", "random:200x40", "--target", "h0", "--time-limit", "0", "--bound", "upper", "--certificate"]
    assert run(*arguments, tmp_path / "proof.json").exit_code in (0, 3)
    assert "has size at most" in run("verify", tmp_path / "proof.json").stdout


def test_the_checker_as_one_file(proof, tmp_path):
    source = run("checker").stdout_bytes
    (tmp_path / "checker.py").write_bytes(source)
    defined = Counter(
        getattr(name, "id", None) or name.name
        for part in ast.parse(source).body
        for target in getattr(part, "targets", [part])
        for name in getattr(target, "elts", [target])
        if isinstance(name, ast.Name | ast.FunctionDef | ast.ClassDef)
    )
    assert max(defined.values()) == 1, "two modules define one name"
    assert b"from optteach" not in source

    def alone(*arguments):  # with no installed package, and from elsewhere
        command = [sys.executable, "-I", "-S", "checker.py", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    every, forged = tmp_path / "every.json", tmp_path / "forged.json"
    warmuth, lattice = ot.load("warmuth"), ot.load("lattice:4")
    results = [ot.dimension(warmuth, measure) for measure in ("rtd", "vcd", "nctd", "queries", "pbtd-local")]
    ot.certify([*results, ot.panel(warmuth), ot.gap(lattice), ot.adaptive_policy(lattice, objective="expected")], every)
    forged.write_text(proof.read_text().replace('"value":2', '"value":1', 1))
    for arguments in ([proof], [every], [every, "--json"], [forged], [proof, "--time-limit", 0, "--json"], ["absent"]):
        ours, theirs = run("verify", *arguments), alone(*arguments)
        assert (theirs.returncode, theirs.stdout) == (ours.exit_code, ours.stdout)
