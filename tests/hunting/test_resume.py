import shutil
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest

import optteach as ot
from optteach.hunting import checkpoint
from optteach.hunting.judges import ConditionJudge


def cancelling(budget, batches):
    """A progress callback that ends the budget after some batches."""
    seen = []

    def progress(_result, _share):
        seen.append(None)
        if len(seen) > batches:
            budget.cancel()

    return progress


@pytest.mark.parametrize(("condition", "examples"), [("rtd > vcd", 5), ("vcd == 3", 6), ("td > 4", 4)])
def test_a_hunt_that_is_stopped_again_and_again_ends_the_same(tmp_path, monkeypatch, condition, examples):
    monkeypatch.setattr(ConditionJudge, "batch_size", 10**examples // 1000)
    whole, runs = ot.hunt(condition, examples), []
    while not runs or runs[-1].status == "bounded":
        budget = ot.Budget()
        progress = cancelling(budget, 23)
        runs.append(ot.hunt(condition, examples, checkpoint=tmp_path / "hunt", time_limit=budget, progress=progress))
    assert len(runs) > 1 and runs[-1].to_dict() == whole.to_dict()
    assert ot.hunt(condition, examples, checkpoint=tmp_path / "hunt").to_dict() == whole.to_dict()


def test_a_hunt_that_loses_its_executor_keeps_its_place(tmp_path):
    class Breaking(ThreadPoolExecutor):
        def submit(self, task, walk, size, *arguments):
            if size == 11:
                raise BrokenExecutor
            return super().submit(task, walk, size, *arguments)

    with Breaking() as executor:
        lost = ot.hunt("rtd > vcd", 4, executor=executor, checkpoint=tmp_path / "hunt")
    assert (lost.status, lost.stopped, lost.none_up_to) == ("bounded", "the workers were lost", 10)
    assert ot.hunt("rtd > vcd", 4, checkpoint=tmp_path / "hunt") == ot.hunt("rtd > vcd", 4)


def test_a_killed_command_resumes(tmp_path):
    path, question = tmp_path / "hunt", {"condition": "rtd > 5", "examples": 6, "learner": "classical"}
    command = [sys.executable, "-m", "optteach", "hunt", "rtd > 5", "--examples", "6", "--engine", "census"]
    with subprocess.Popen([*command, "--workers", "1", "--checkpoint", path]) as process:
        while len(checkpoint.load_position(path, question).census) < 8 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    saved = checkpoint.load_position(path, question)
    size, seen = len(saved.census), []
    resumed = ot.hunt(
        "rtd > 5", 6, max_hypotheses=size, checkpoint=path, progress=lambda so_far, _: seen.append(so_far)
    )
    assert size >= 8 and seen[0].examined == sum(saved.census[1:]) + saved.examined
    assert resumed.census == ot.hunt("hypotheses < 0", 6, max_hypotheses=size).census


def test_another_hunts_checkpoint_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "hunt"
    ot.hunt("rtd > vcd", 3, checkpoint=path)
    with pytest.raises(ot.InputError, match="another hunt \\(condition 'rtd > vcd'\\)"):
        ot.hunt("rtd < vcd", 3, checkpoint=path)
    with pytest.raises(ot.InputError, match="another hunt \\(examples 3\\)"):
        ot.hunt("rtd > vcd", 4, checkpoint=path)
    monkeypatch.setattr(checkpoint, "FORMAT", "optteach-hunt/2")
    with pytest.raises(ot.InputError, match="has the format 'optteach-hunt/1'"):
        ot.hunt("rtd > vcd", 3, checkpoint=path)


def test_other_files_are_refused_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("my notes")
    with pytest.raises(ot.InputError, match="not a hunt's checkpoint"):
        ot.hunt("rtd > vcd", 3, checkpoint=path)
    assert path.read_text() == "my notes"
    for unwritable in (tmp_path, tmp_path / "missing" / "hunt"):
        with pytest.raises(ot.InputError, match="cannot write"):
            ot.hunt("rtd > vcd", 7, checkpoint=unwritable)


def test_a_damaged_checkpoint_is_refused_or_harmless(tmp_path):
    path, rng = tmp_path / "hunt", Random(0)
    ot.hunt("rtd > vcd", 4, max_hypotheses=13, checkpoint=path)
    intact, refused = path.read_bytes(), 0
    for _ in range(300):
        place = rng.randrange(1, len(intact))
        path.write_bytes(intact[:place] + rng.choice([b"", rng.randbytes(1) + intact[place + 1 :]]))
        try:
            assert sum(ot.hunt("rtd > vcd", 4, checkpoint=path).census) == 402
        except ot.InputError:
            refused += 1
    assert refused > 150


def test_a_checkpoint_of_release_0_1_goes_on_as_a_census(tmp_path):
    path = shutil.copy(Path(__file__).with_name("release_0_1.hunt"), tmp_path)
    seen, budget = [], ot.Budget()

    def progress(so_far, _share):
        seen.append(so_far)
        if so_far.none_up_to == 8:
            budget.cancel()

    resumed = ot.hunt("rtd > vcd", 6, checkpoint=path, time_limit=budget, progress=progress)
    assert (resumed.engine, seen[0].none_up_to) == ("census", 6) and seen[0].examined > sum(seen[0].census[1:])
    assert resumed.census == ot.hunt("hypotheses < 0", 6, max_hypotheses=8).census
