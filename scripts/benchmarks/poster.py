"""The poster's teachers: what they cost, how far that is from the optimum, and how long the commands take."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from tools import command, duration, table

from optteach.teachers.catalogue import POSTER


def run(data: Path | None, quick: bool) -> Iterator[str]:
    yield "## Simulation and the poster"
    yield ""
    yield (
        "`optteach simulate` with 50 simulated learners and seed 0, as a whole process, with its kernels compiled. "
        "The columns hold the mean examples, and how many learners were taught if not all."
    )
    cases = [["two-rec:8"]] if quick else [["two-rec:8"], ["two-rec:16"], ["two-rec:16", "--noise", "0.1"]]
    yield from table(["Command", *POSTER, "Time"], map(_simulation, cases))
    yield from _reproduction(quick)


def _simulation(words: list[str]) -> list[str]:
    command("simulate", *words, "--learners", 1)
    finished = command("simulate", *words, "--json")
    trials = json.loads(finished.output)["teachers"].values()
    means = [f"{trial['mean']:.1f}" + f" ({trial['taught']} taught)" * (trial["taught"] < 50) for trial in trials]
    return [f"`simulate {' '.join(words)}`", *means, duration(finished.seconds)]


def _reproduction(quick: bool) -> Iterator[str]:
    words = ["reproduce", *["--quick"] * quick]
    with TemporaryDirectory() as folder:
        finished = command(*words, "--out", folder, "--json")
        _, *rows = csv.reader(Path(folder, "optimality.csv").read_text("utf-8").splitlines())
    verdicts = [claim["verdict"] for claim in json.loads(finished.output)["claims"]]
    yield (
        f"`optteach {' '.join(words)}` took {duration(finished.seconds)} and {finished.megabytes:.0f} MB. "
        f"{verdicts.count('held')} claims held and {verdicts.count('did not hold')} did not. It also plays the two "
        "2-Rec teachers against every way to break ties, from starts in H² to targets in H¹. A ratio is the teacher's "
        "worst case over the proved optimum for a teacher who sees as much."
    )
    assert all(count == finishes for _, _, count, finishes, *_ in rows)
    yield from table(
        ["Teacher", "Grid", "Pairs", "Always finishes", "Optimal", "Mean ratio", "Worst ratio"],
        ([*row, f"{float(mean):.3f}", f"{float(worst):.2f}"] for *row, mean, worst in rows),
    )
