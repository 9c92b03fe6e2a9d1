"""Panels of the public tables, side by side with CP-SAT on all pairs."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter

import numpy as np
from cover_peers import Run, repeated
from ortools.sat.python import cp_model
from tools import command, duration, table

import optteach as ot
from optteach.model.bits import pack

APPLE = "field/AppleGenotypes.csv"
MUSHROOM = "tables/agaricus-lepiota.data"
TABLES = {
    "Guess Who?": ("tables/guesswho.csv", {}),
    "Guess Who?, other attributes": ("tables/guess_who.csv", {}),
    "Zoo": ("tables/zoo.data", {"names": 1, "ignore": 18}),
    "Zoo, by class": ("tables/zoo.data", {"names": 1, "group": 18}),
    "Dinosaurs": ("field/Longrich2010.nex", {}),
    "Diseases": ("tables/Testing.csv", {}),
    "Lymphography, by class": ("field/lymph.arff", {"group": "class"}),
    "Votes, by party": ("tables/house-votes-84.data", {"group": 1, "missing": "value"}),
    "Soybean, by class": ("field/soybean.arff", {"group": "class", "missing": "unknown"}),
    "Animals with Attributes": ("tables/predicate-matrix-binary.txt", {}),
    "Birds": ("tables/class_attribute_labels_continuous.txt", {"threshold": 50}),
    "Apples": (APPLE, {"transpose": True, "unknown": ["-1", "T/C", "C/G"]}),
    "Mushrooms, by class": (MUSHROOM, {"group": 1, "missing": "value"}),
}
SETTINGS = [
    {"num_workers": 2, "num_full_subsolvers": 2, "subsolvers": ["max_lp", "core"]},
    {"num_workers": 1, "linearization_level": 2, "cp_model_presolve": False, "symmetry_level": 0},
]
CAP = 8.0


def run(data: Path | None, quick: bool) -> Iterator[str]:
    yield from ("## Panels", "")
    yield (
        "The peer builds the separating set of every pair with numpy, drops repeats, and gives CP-SAT a clause for "
        "each of the rest. The faster of two settings counts: two workers with the subsolvers `max_lp` and `core`, or "
        "one with the full linear relaxation and no presolve. Both times are warm wall time from the loaded table to "
        f"the proved optimum, and the optima must agree. `>` marks a peer that was cut off after {CAP:.0f} s, which "
        "then counts as its time."
    )
    if data is None:
        yield from _compared({"`random:40x30`": ot.load("random:40x30").cls})
        return
    chosen = list(TABLES.items())[: 4 if quick else None]
    yield from _compared({name: ot.load(data / path, **options).cls for name, (path, options) in chosen})
    yield "As whole commands, with the kernels in the cache:"
    yield from table(["Command", "Time", "Memory"], _commands(data))


def _compared(classes: dict[str, ot.HypothesisClass]) -> Iterator[str]:
    ratios: list[float] = []

    def row(name: str, cls: ot.HypothesisClass) -> list[object]:
        ot.panel(cls)
        ours, peer = repeated(lambda: ot.panel(cls).value), Run(CAP, None)
        for settings in SETTINGS:
            other = repeated(lambda: _all_pairs(cls, settings, peer.seconds))  # noqa: B023
            peer = other if other.value is not None and other.seconds < peer.seconds else peer
        assert peer.value in (None, ours.value), f"CP-SAT finds {peer.value} on {name}, not {ours.value}"
        ratios.append(peer.seconds / ours.seconds)
        cut, shape = ">" * (peer.value is None), f"{len(cls.names):,} × {len(cls.examples):,}"
        return [
            name,
            shape,
            ours.value,
            duration(ours.seconds),
            cut + duration(peer.seconds),
            f"{cut}{ratios[-1]:,.0f}×",
        ]

    headings = ["Table", "Rows × examples", "Panel", "optteach", "CP-SAT", "Ratio"]
    yield from table(headings, (row(*item) for item in classes.items()))
    yield from (f"The geometric mean of the ratios is {geometric_mean(ratios):,.0f}×.", "")


def _all_pairs(cls: ot.HypothesisClass, settings: dict[str, object], cap: float) -> int | None:
    deadline, sets = perf_counter() + cap, []
    for i in range(cls.size):
        others = i + np.flatnonzero(cls.group_codes[i:] != cls.group_codes[i])
        sets.append(pack(cls.separates(i, others)))
    rows = np.concatenate(sets)
    rows = np.unique(rows)[:, None] if rows.shape[1] == 1 else np.unique(rows, axis=0)
    model = cp_model.CpModel()
    chosen = [model.new_bool_var("") for _ in cls.examples]
    for words in rows[rows.any(axis=1)]:
        if perf_counter() > deadline:
            return None
        columns = np.unpackbits(words.view(np.uint8), bitorder="little").nonzero()[0]
        model.proto.constraints.add().bool_or.literals.extend(columns.tolist())
    model.minimize(sum(chosen))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = max(0.0, deadline - perf_counter())
    for name, value in settings.items():
        solver.parameters.subsolvers.extend(value) if name == "subsolvers" else setattr(solver.parameters, name, value)
    return round(solver.objective_value) if solver.solve(model) == cp_model.OPTIMAL else None


def _commands(data: Path) -> Iterator[list[str]]:
    apple = ["--transpose", "--unknown=-1", "--unknown=T/C", "--unknown=C/G"]
    for path, options in [(APPLE, apple), (APPLE, [*apple, "--times=2"]), (MUSHROOM, ["--group=1", "--missing=value"])]:
        command("panel", data / path, *options)
        finished = command("panel", data / path, *options)
        line = " ".join(["panel", Path(path).name, *options])
        yield [f"`{line}`", duration(finished.seconds), f"{finished.megabytes:,.0f} MB"]
