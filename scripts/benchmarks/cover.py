"""Teaching sets and covers, side by side with general solvers."""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean, mean, median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from cover_peers import PEERS, Peers, Run, timed

import optteach as ot
from optteach.cover.problem import positions
from optteach.cover.teaching import teaching_cover

SHAPES = [(100, 20), (200, 40), (500, 48), (1000, 30), (2000, 48)]
DENSITIES = [0.5, 0.3, 0.15]
MUSHROOM = "agaricus-lepiota.data"
DENSE_ORDER = sorted(PEERS, key=lambda peer: "Hitman" not in peer)
"""The likely winners go first, so that the others are cut off early."""


def run(data: Path | None, quick: bool) -> Iterator[str]:
    yield "## Teaching sets"
    yield ""
    yield (
        "The peers solve the plain model, with a clause for each rival: CP-SAT on two workers with the subsolvers "
        "`max_lp` and `core`, SCIP with no gap, and PySAT's Hitman in four settings. For each problem the fastest of "
        "the six counts. Its time includes building its model from ready lists; ours is the public call, on one core, "
        "from the class to the checked result. Both are warm wall time, the median of as many runs as fit 0.1 s. All "
        "optima must agree. `>` marks a peer that was cut off, whose time counts as the cut-off."
    )
    with Peers() as peers:
        yield from _dense(peers, quick)
        yield from _whole_classes(quick)
        if data:
            expected = json.loads((data / "expected.json").read_text())
            yield from _tables(peers, data / "tables", expected["tables"], quick)
            yield from _sparse(peers, data / "cover", expected["cover"], quick)
    if not quick:
        yield from _first_runs()


def _section(title: str, method: str, *headings: str) -> Iterator[str]:
    yield from ("", f"### {title}", "", method, "", _row(*headings), _row(*["---"] * len(headings)))


def _row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def _number(value: float, at_least: bool = False) -> str:
    return ">" * at_least + (f"{value:,.0f}" if value >= 100 else f"{value:.3g}")


def _random_labels(rows: int, examples: int, density: float = 0.5) -> np.ndarray:
    return np.random.default_rng([rows, examples]).random((rows, examples)) < density


def _best_peer(peers: Peers, instance: ot.Instance, value: object, cap: float, order=PEERS) -> tuple[str, Run]:
    cover = teaching_cover(instance)
    runs = peers.race([positions(row).tolist() for row in cover.rows], list(cover.each_weight()), cap, order)
    for peer, other in runs.items():
        assert other.value is None or other.value * cover.unit == value, f"{peer} finds {other.value}, not {value}"
    return min(runs.items(), key=lambda item: (item[1].value is None, item[1].seconds))


def _first_call(labels: np.ndarray, target: int) -> float:
    def once() -> float:
        cls, start = ot.HypothesisClass(labels), perf_counter()
        ot.teaching_set(cls, target)
        return perf_counter() - start

    return median(once() for _ in range(7))


def _dense(peers: Peers, quick: bool) -> Iterator[str]:
    targets, cap = (1, 1) if quick else (2, 8)
    yield from _section(
        "One target of a random class",
        f"Each label is 1 with the given density. Times are geometric means over {targets} targets, and a peer is cut "
        f"off after {cap} s. The first call on a class also packs its table.",
        *("Class", "Density", "Sizes", "Ours, ms", "First call, ms", "Best peer, ms", "Ratio"),
    )
    ratios: dict[float, list[float]] = {density: [] for density in DENSITIES}
    first_ratios = []
    for rows, examples in SHAPES[: 2 if quick else None]:
        for density in DENSITIES:
            labels = _random_labels(rows, examples, density)
            cls, ours, best = ot.HypothesisClass(labels), [], []
            ot.teaching_set(cls, 0)
            for target in range(targets):
                ours.append(timed(partial(ot.teaching_set, cls, target)))
                instance = ot.Instance(cls, target=target)
                best.append(_best_peer(peers, instance, ours[-1].value.value, cap, DENSE_ORDER)[1])
            own, other = (geometric_mean(each.seconds for each in runs) for runs in (ours, best))
            first = geometric_mean(_first_call(labels, target) for target in range(targets))
            cut = any(each.value is None for each in best)
            ratios[density].append(other / own)
            first_ratios.append(other / first)
            sizes = ", ".join(str(each.value.value) for each in ours)
            times = _number(1e3 * own), _number(1e3 * first), _number(1e3 * other, cut)
            yield _row(f"{rows} × {examples}", density, sizes, *times, _number(other / own, cut))
    overall = geometric_mean(ratio for own in ratios.values() for ratio in own)
    each = ", ".join(f"{_number(geometric_mean(own))}× at density {density}" for density, own in ratios.items())
    yield ""
    yield f"Geometric mean: **{_number(overall)}×** ({each}); {_number(geometric_mean(first_ratios))}× on first calls."


def _whole_classes(quick: bool) -> Iterator[str]:
    yield from _section(
        "Every target of a random class",
        f"`teaching_dimension` with fair-coin labels, on {os.cpu_count()} cores.",
        *("Class", "td", "Seconds"),
    )
    for rows, examples in [(200, 40), (500, 64), (200, 200), (2000, 48), (2000, 64)][: 2 if quick else None]:
        cls = ot.HypothesisClass(_random_labels(rows, examples))
        ot.teaching_set(cls, 0)
        whole = timed(partial(ot.teaching_dimension, cls))
        assert whole.value.status == "optimal"
        yield _row(f"{rows} × {examples}", whole.value.value, _number(whole.seconds))


def _tables(peers: Peers, folder: Path, expected: dict, quick: bool) -> Iterator[str]:
    yield from _section(
        "Real tables",
        "`load`, then `teaching_dimension`. The sizes of all teaching sets are checked against the expected ones.",
        *("Table", "Distinct rows × examples", "td", "Reading, ms", "Solving, ms"),
    )
    classes = {}
    for name, known in expected.items():
        options = dict(zip((flag[2:] for flag in known["options"][::2]), known["options"][1::2], strict=True))
        read = timed(partial(ot.load, folder / name, **options))
        cls = classes[name] = read.value.cls
        td = ot.teaching_dimension(cls)
        assert (td.value, Counter(map(str, td.sizes.values()))) == (known["td"], known["sizes"]), name
        times = (_number(1e3 * each.seconds) for each in (read, timed(partial(ot.teaching_dimension, cls))))
        yield _row(f"`{name}`", f"{cls.size:,} × {len(cls.examples)}", td.value, *times)
    yield from _mushroom(peers, classes[MUSHROOM], 3 if quick else 30)
    if not quick:
        yield from _growth(classes[MUSHROOM].labels.astype(str))


def _mushroom(peers: Peers, cls: ot.HypothesisClass, sample: int) -> Iterator[str]:
    whole = timed(partial(ot.teaching_dimension, cls))
    singly = timed(lambda: {h: ot.teaching_set(cls, h).value for h in cls.hypotheses})
    assert singly.value == whole.value.sizes
    targets = [cls.hypotheses[i] for i in np.random.default_rng(0).choice(cls.size, sample, replace=False)]
    runs = [_best_peer(peers, ot.Instance(cls, target=h), singly.value[h], 10, DENSE_ORDER)[1] for h in targets]
    other = cls.size * mean(each.seconds for each in runs)
    yield ""
    yield (
        f"For all {cls.size:,} targets of the mushroom table the best peer needs {_number(other)} s, estimated from "
        f"{sample} of them. A loop over `teaching_set` takes {_number(singly.seconds)} s "
        f"(**{_number(other / singly.seconds)}×**), and `teaching_dimension` {_number(whole.seconds)} s "
        f"(**{_number(other / whole.seconds)}×**)."
    )


def _growth(cells: np.ndarray) -> Iterator[str]:
    yield from _section(
        "Ten times the mushroom table",
        "Each table is written as CSV, read and solved whole. In the noisy copies a tenth of the cells come from "
        "another row; shuffling each column leaves no structure, so that no example is forced.",
        *("Table", "Distinct rows", "td", "Reading, s", "Solving, s", "Solving, µs for a target"),
    )
    rng, tenfold = np.random.default_rng(0), np.tile(cells, (10, 1))
    shuffled = rng.permuted(tenfold, axis=0)
    for name, table in {
        "The table": cells,
        "Ten copies, named in a new column": np.c_[tenfold, np.repeat(list("abcdefghij"), len(cells))],
        "Ten noisy copies": np.where(rng.random(tenfold.shape) < 0.1, shuffled, tenfold),
        "One shuffled copy": rng.permuted(cells, axis=0),
        "Ten shuffled copies": shuffled,
    }.items():
        with TemporaryDirectory() as folder:
            np.savetxt(path := Path(folder, "table.csv"), table, fmt="%s", delimiter=",")
            read = timed(partial(ot.load, path, header=False, missing="value"))
        cls, whole = read.value.cls, timed(partial(ot.teaching_dimension, read.value))
        times = map(_number, (read.seconds, whole.seconds, 1e6 * whole.seconds / cls.size))
        yield _row(name, f"{cls.size:,}", whole.value.value, *times)


def _sparse(peers: Peers, folder: Path, expected: dict, quick: bool) -> Iterator[str]:
    cap, short_cap = (1, 1) if quick else (60, 10)
    yield from _section(
        "Sparse covers",
        f"Public set-cover benchmarks, checked against their known optima. Every solver gets {cap} s, or {short_cap} s "
        "on the files marked †.",
        *("File", "Rows × columns", "Result", "Ours, ms", "Best peer, ms", "Peer", "Ratio"),
    )
    ratios = []
    for name, known in list(expected.items())[:: 6 if quick else 1]:
        instance, limit = ot.load(folder / name, format=known["format"]), cap if known["recomputed"] else short_cap
        ot.teaching_set(instance, time_limit=0.5)
        ours = timed(partial(ot.teaching_set, instance, time_limit=limit))
        result, optimum = ours.value, known["optimum"]
        assert result.lower <= optimum and (optimum <= result.upper or not known["proved"]), name
        peer, best = _best_peer(peers, instance, optimum, limit)
        cut, unproved, ratio = best.value is None, result.value is None, best.seconds / ours.seconds
        ratios += [] if cut else [ratio]
        yield _row(
            f"`{name}`" + " †" * (not known["recomputed"]),
            f"{instance.cls.size - 1:,} × {len(instance.cls.examples):,}",
            f"{result.lower} to {result.upper}" if unproved else result.value,
            *(_number(1e3 * ours.seconds, unproved), _number(1e3 * best.seconds, cut), "none" if cut else peer),
            "" if cut and unproved else _number(ratio, cut),
        )
    yield ""
    overall, least = _number(geometric_mean(ratios)), _number(min(ratios))
    yield f"Where a peer finishes: geometric mean **{overall}×**, least {least}×."


def _first_runs() -> Iterator[str]:
    yield from _section(
        "First run",
        "A new process solves one target, first with an empty cache of compiled kernels and then with that cache.",
        *("Problem", "First run, s", "Second run, s"),
    )
    for name, (rows, examples, density) in {
        "Up to 64 examples": (200, 40, 0.5),
        "More than 64 examples": (200, 100, 0.5),
        "A sparse cover, which needs every method": (150, 150, 0.03),
    }.items():
        script = (
            f"import numpy, optteach; labels = numpy.random.default_rng(0).random(({rows}, {examples})) < {density}; "
            "labels[0] = 0; assert optteach.teaching_set(labels, 0).value"
        )
        with TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            call = partial(subprocess.run, [sys.executable, "-c", script], env=environment, check=True)
            yield _row(name, _number(timed(call).seconds), _number(timed(call).seconds))
