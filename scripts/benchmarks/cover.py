"""Teaching sets and covers, side by side with general solvers."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import starmap
from pathlib import Path
from statistics import geometric_mean, mean, median
from tempfile import TemporaryDirectory

import numpy as np
from cover_peers import PEERS, Peers, Run, repeated
from tools import duration, python, table, timed

import optteach as ot
from optteach.cover.problem import positions
from optteach.model.rivals import routes
from optteach.sets.teaching import route_cover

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


def _section(title: str, method: str, headings: list[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield from ("", f"### {title}", "", method)
    yield from table(headings, rows)


def _ratio(value: float, at_least: bool = False) -> str:
    return ">" * at_least + (f"{value:,.0f}×" if value >= 100 else f"{value:.3g}×")


def _random_labels(rows: int, examples: int, density: float = 0.5) -> np.ndarray:
    return np.random.default_rng([rows, examples]).random((rows, examples)) < density


def _best_peer(peers: Peers, instance: ot.Instance, value: object, cap: float, order=PEERS) -> tuple[str, Run]:
    cover = route_cover(instance, next(routes(instance)))
    runs = peers.race([positions(row).tolist() for row in cover.rows], list(cover.each_weight()), cap, order)
    for peer, other in runs.items():
        assert other.value is None or other.value * cover.unit == value, f"{peer} finds {other.value}, not {value}"
    return min(runs.items(), key=lambda item: (item[1].value is None, item[1].seconds))


def _first_call(labels: np.ndarray, target: int) -> float:
    return median(timed(ot.teaching_set, ot.HypothesisClass(labels), target)[1] for _ in range(7))


def _dense(peers: Peers, quick: bool) -> Iterator[str]:
    targets, cap = (1, 1) if quick else (2, 10)
    ratios: dict[float, list[float]] = {density: [] for density in DENSITIES}
    first_ratios = []

    def row(rows: int, examples: int, density: float) -> tuple[object, ...]:
        labels = _random_labels(rows, examples, density)
        cls, ours, best = ot.HypothesisClass(labels), [], []
        ot.teaching_set(cls, 0)
        for target in range(targets):
            ours.append(repeated(partial(ot.teaching_set, cls, target)))
            instance = ot.Instance(cls, target=target)
            best.append(_best_peer(peers, instance, ours[-1].value.value, cap, DENSE_ORDER)[1])
        own, other = (geometric_mean(each.seconds for each in runs) for runs in (ours, best))
        first = geometric_mean(_first_call(labels, target) for target in range(targets))
        cut = any(each.value is None for each in best)
        ratios[density].append(other / own)
        first_ratios.append(other / first)
        sizes = ", ".join(str(each.value.value) for each in ours)
        times = duration(own), duration(first), ">" * cut + duration(other)
        return f"{rows} × {examples}", density, sizes, *times, _ratio(other / own, cut)

    yield from _section(
        "One target of a random class",
        f"Each label is 1 with the given density. Times are geometric means over {targets} targets, and a peer is cut "
        f"off after {cap} s. The first call on a class also packs its table. The target is 500×.",
        ["Class", "Density", "Sizes", "Ours", "First call", "Best peer", "Ratio"],
        (row(*shape, density) for shape in SHAPES[: 2 if quick else None] for density in DENSITIES),
    )
    overall = geometric_mean(ratio for own in ratios.values() for ratio in own)
    each = ", ".join(f"{_ratio(geometric_mean(own))} at density {density}" for density, own in ratios.items())
    yield f"Geometric mean: **{_ratio(overall)}** ({each}), and {_ratio(geometric_mean(first_ratios))} on first calls."


def _whole_classes(quick: bool) -> Iterator[str]:
    def row(rows: int, examples: int) -> tuple[object, ...]:
        cls = ot.HypothesisClass(_random_labels(rows, examples))
        ot.teaching_set(cls, 0)
        whole = repeated(partial(ot.teaching_dimension, cls))
        assert whole.value.status == "optimal"
        return f"{rows} × {examples}", whole.value.value, duration(whole.seconds)

    yield from _section(
        "Every target of a random class",
        "`teaching_dimension` with fair-coin labels, on all cores. The target for 2000 × 64 is a minute.",
        ["Class", "td", "Time"],
        starmap(row, [(200, 40), (500, 64), (200, 200), (2000, 48), (2000, 64)][: 2 if quick else None]),
    )


def _tables(peers: Peers, folder: Path, expected: dict, quick: bool) -> Iterator[str]:
    classes = {}

    def row(name: str, known: dict) -> tuple[object, ...]:
        options = dict(zip((flag[2:] for flag in known["options"][::2]), known["options"][1::2], strict=True))
        read = repeated(partial(ot.load, folder / name, **options))
        cls = classes[name] = read.value.cls
        td = ot.teaching_dimension(cls)
        assert (td.value, Counter(map(str, td.sizes.values()))) == (known["td"], known["sizes"]), name
        times = duration(read.seconds), duration(repeated(partial(ot.teaching_dimension, cls)).seconds)
        return f"`{name}`", f"{cls.size:,} × {len(cls.examples)}", td.value, *times

    yield from _section(
        "Real tables",
        "`load`, then `teaching_dimension`. The sizes of all teaching sets are checked against the expected ones.",
        ["Table", "Distinct rows × examples", "td", "Reading", "Solving"],
        starmap(row, expected.items()),
    )
    yield _mushroom(peers, classes[MUSHROOM], 3 if quick else 20)
    if not quick:
        yield from _growth(classes[MUSHROOM].labels.astype(str))


def _mushroom(peers: Peers, cls: ot.HypothesisClass, sample: int) -> str:
    whole = repeated(partial(ot.teaching_dimension, cls))
    singly = repeated(lambda: {h: ot.teaching_set(cls, h).value for h in cls.hypotheses})
    assert singly.value == whole.value.sizes
    targets = [cls.hypotheses[i] for i in np.random.default_rng(0).choice(cls.size, sample, replace=False)]
    runs = [_best_peer(peers, ot.Instance(cls, target=h), singly.value[h], 10, DENSE_ORDER)[1] for h in targets]
    other = cls.size * mean(each.seconds for each in runs)
    return (
        f"For all {cls.size:,} targets of the mushroom table the best peer needs {duration(other)}, estimated from "
        f"{sample} of them. A loop over `teaching_set` takes {duration(singly.seconds)} "
        f"(**{_ratio(other / singly.seconds)}**), and `teaching_dimension` {duration(whole.seconds)} "
        f"(**{_ratio(other / whole.seconds)}**)."
    )


def _growth(cells: np.ndarray) -> Iterator[str]:
    def row(name: str, labels: np.ndarray) -> tuple[object, ...]:
        with TemporaryDirectory() as folder:
            np.savetxt(path := Path(folder, "table.csv"), labels, fmt="%s", delimiter=",")
            read = repeated(partial(ot.load, path, header=False, missing="value"))
        size, whole = read.value.cls.size, repeated(partial(ot.teaching_dimension, read.value))
        return name, f"{size:,}", whole.value.value, *map(duration, (read.seconds, whole.seconds, whole.seconds / size))

    rng, tenfold = np.random.default_rng(0), np.tile(cells, (10, 1))
    shuffled = rng.permuted(tenfold, axis=0)
    tables = {
        "The table": cells,
        "Ten copies, named in a new column": np.c_[tenfold, np.repeat(list("abcdefghij"), len(cells))],
        "Ten noisy copies": np.where(rng.random(tenfold.shape) < 0.1, shuffled, tenfold),
        "One shuffled copy": rng.permuted(cells, axis=0),
        "Ten shuffled copies": shuffled,
    }
    yield from _section(
        "Ten times the mushroom table",
        "Each table is written as CSV, read and solved whole. In the noisy copies a tenth of the cells come from "
        "another row. Shuffling each column leaves no structure, so each target is compared with every row.",
        ["Table", "Distinct rows", "td", "Reading", "Solving", "For a target"],
        starmap(row, tables.items()),
    )


def _sparse(peers: Peers, folder: Path, expected: dict, quick: bool) -> Iterator[str]:
    (cap, short_cap), ratios = (1, 1) if quick else (60, 8), []

    def row(name: str, known: dict) -> tuple[object, ...]:
        instance, limit = ot.load(folder / name, format=known["format"]), cap if known["recomputed"] else short_cap
        ot.teaching_set(instance, time_limit=limit / 4)
        ours = repeated(partial(ot.teaching_set, instance, time_limit=limit))
        result, optimum = ours.value, known["optimum"]
        assert result.lower <= optimum and (optimum <= result.upper or not known["proved"]), name
        peer, best = _best_peer(peers, instance, optimum, limit)
        cut, unproved, ratio = best.value is None, result.value is None, best.seconds / ours.seconds
        if not cut:
            ratios.append(ratio)
        return (
            f"`{name}`" + " †" * (not known["recomputed"]),
            f"{instance.cls.size - 1:,} × {len(instance.cls.examples):,}",
            f"{result.lower} to {result.upper}" if unproved else result.value,
            ">" * unproved + duration(ours.seconds),
            ">" * cut + duration(best.seconds),
            "none" if cut else peer,
            "" if unproved else _ratio(ratio, cut),
        )

    yield from _section(
        "Sparse covers",
        f"Public set-cover benchmarks, checked against their known optima. Every solver gets {cap} s, or {short_cap} s "
        "on the files marked †. The target is 2× in geometric mean, and at least 0.8× on each.",
        ["File", "Rows × columns", "Result", "Ours", "Best peer", "Peer", "Ratio"],
        starmap(row, list(expected.items())[:: 6 if quick else 1]),
    )
    yield f"Where a peer finishes: geometric mean **{_ratio(geometric_mean(ratios))}**, least {_ratio(min(ratios))}."


def _first_runs() -> Iterator[str]:
    def row(name: str, rows: int, examples: int, density: float) -> tuple[object, ...]:
        script = (
            f"import numpy, optteach; labels = numpy.random.default_rng(0).random(({rows}, {examples})) < {density}; "
            "labels[0] = 0; assert optteach.teaching_set(labels, 0).value"
        )
        with TemporaryDirectory() as cache:
            return name, *(duration(python("-c", script, env={"NUMBA_CACHE_DIR": cache}).seconds) for _ in range(2))

    problems = [
        ("Up to 64 examples", 200, 40, 0.5),
        ("More than 64 examples", 200, 100, 0.5),
        ("A sparse cover, which needs both trees", 150, 150, 0.03),
    ]
    yield from _section(
        "First run",
        "A new process solves one target, first with an empty cache of compiled kernels and then with that cache.",
        ["Problem", "First run", "Second run"],
        starmap(row, problems),
    )
