"""Certificates: their size, and the time to make and to check them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from tools import command, duration, table, timed

import optteach as ot

TABLES = {
    "guess_who.csv": ({}, 4),
    "guesswho.csv": ({}, 4),
    "Testing.csv": ({}, 3),
    "zoo.data": ({"names": 1, "ignore": 18}, 6),
    "predicate-matrix-binary.txt": ({}, 3),
    "house-votes-84.data": ({"ignore": 1, "missing": "value"}, 11),
    "class_attribute_labels_continuous.txt": ({"threshold": 50}, 5),
    "agaricus-lepiota.data": ({"ignore": 1, "missing": "value"}, 9),
}
MEASURES = [("nctd", "powerset:7", 4), ("nctd", "chen-cheng-tang", 3), ("vcd", "halfspaces:4", 5)]
COVERS = {"data.27": ("steiner", 18), "scp41.txt": ("orlib", 429), "scpe1.txt": ("orlib", 5)}


def run(data: Path | None, quick: bool) -> Iterator[str]:
    yield "## Certificates"
    yield ""
    yield (
        "Each problem is solved, certified to a file and verified from that file, in one warm process. Making includes "
        "one run of the checker, since `certify` writes nothing that it has not checked. Values on public data are "
        "compared with the known ones."
    )
    with TemporaryDirectory() as folder:
        path = Path(folder) / "proof.json"
        ot.certify([ot.gap(ot.load("two-rec:4")), ot.teaching_set(ot.load("random:60x30"), "h0")])  # loads the solvers
        rows = (_row(path, *problem) for problem in _problems(data, quick))
        yield from table(["Problem", "Value", "Solve", "Make", "Check", "Size"], rows)
        yield "Seeded random pairs of a start with two rectangles and a target with one: the median, and the largest."
        grids = [("adaptive", 5, 20), ("non-adaptive", 5, 20), ("adaptive", 6, 8)]
        rows = (_pairs(path, teacher, size, 2 if quick else pairs) for teacher, size, pairs in grids)
        yield from table(["Teacher", "Grid", "Pairs", "Values", "Make", "Check", "Size"], rows)
        command("gap", "two-rec:8", "--certificate", path)
        checked = command("verify", path)
        assert "takes 6 rounds" in checked.output and "takes 48 rounds" in checked.output
        yield f"`optteach verify` on the 8×8 gap takes {duration(checked.seconds)} as a whole process."


def _problems(data: Path | None, quick: bool):
    for size, rounds in [(8, "6 and 48")] + [(16, "8 and 224")] * (not quick):
        yield f"`gap two-rec:{size}`", partial(ot.gap, ot.load(f"two-rec:{size}")), rounds
    yield "`gap threshold:1024`", partial(ot.gap, ot.load("threshold:1024")), "1 and 2"
    yield "`gap lattice:6`", partial(ot.gap, ot.load("lattice:6")), "9 and 12"
    expected = partial(ot.adaptive_policy, ot.load("two-rec:8"), objective="expected")
    yield "expected cost, `two-rec:8`", expected, "458/105"
    for size in ["200x40"] + ["2000x64"] * (not quick):
        yield f"one target, `random:{size}`", partial(ot.teaching_set, ot.load(f"random:{size}"), "h0"), None
    for measure, name, value in MEASURES[: 1 if quick else None]:
        yield f"`{measure}` of `{name}`", partial(ot.dimension, ot.load(name), measure), value
    for name, (options, td) in TABLES.items() if data else ():
        yield f"`td` of `{name}`", partial(ot.teaching_dimension, ot.load(data / "tables" / name, **options)), td
    for name, (layout, optimum) in COVERS.items() if data else ():
        yield f"`{name}`", partial(ot.teaching_set, ot.load(data / "cover" / name, format=layout)), optimum


def _row(path: Path, name: str, solve, known) -> list[str]:
    result, seconds = timed(solve)
    values, make, check, size = _measure(path, result)
    assert known is None or values == str(known), (name, values)
    return [name, values, *map(duration, (seconds, make, check)), _kilobytes(size)]


def _pairs(path: Path, teacher: str, size: int, pairs: int) -> list[object]:
    instance, rng = ot.load(f"two-rec:{size}"), Random(size)
    solve = ot.adaptive_policy if teacher == "adaptive" else ot.nonadaptive_sequence
    results = [solve(instance, instance.cls.draw(rng, 1), start=instance.cls.draw(rng, 2)) for _ in range(pairs)]
    _, *columns = zip(*(_measure(path, result) for result in results), strict=True)
    spelt = zip(columns, (duration, duration, _kilobytes), strict=True)
    values = f"{min(r.value for r in results)} to {max(r.value for r in results)}"
    return [teacher, f"{size}×{size}", pairs, values, *(f"{f(median(c))}, {f(max(c))}" for c, f in spelt)]


def _measure(path: Path, result: ot.Result) -> tuple[str, float, float, int]:
    certificate, make = timed(ot.certify, result, path)
    _, check = timed(ot.verify, path)
    return " and ".join(str(claim["value"]) for claim in certificate["claims"]), make, check, path.stat().st_size


def _kilobytes(size: float) -> str:
    return f"{size / 1000:,.0f} kB"
