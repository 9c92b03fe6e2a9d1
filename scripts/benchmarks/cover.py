"""Teaching sets and covers, side by side with general solvers."""

import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product, starmap
from pathlib import Path
from statistics import geometric_mean, mean, median
from tempfile import TemporaryDirectory

import numpy as np
from cover_peers import CORE_GUIDED, PEERS, Peers, Run, repeated
from tools import duration, table, timed

import optteach as ot
from optteach.model.rivals import routes

SHAPES = [(100, 20), (200, 40), (500, 48), (1000, 30), (2000, 48)]
DENSITIES = [0.5, 0.3, 0.15]
UNFINISHED = ("exact_003.hgr", "exact_033.hgr")
"""No solver here proves these, so they get less time."""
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
        yield from _large_sparse(peers, data, quick)


def _section(title: str, method: str, headings: list[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield from ("", f"### {title}", "", method)
    yield from table(headings, rows)


def _ratio(value: float, at_least: bool = False) -> str:
    return ">" * at_least + (f"{value:,.0f}×" if value >= 100 else f"{value:.3g}×")


def _random_labels(rows: int, examples: int, density: float = 0.5) -> np.ndarray:
    return np.random.default_rng([rows, examples]).random((rows, examples)) < density


def _plain_model(instance: ot.Instance) -> tuple[list[list[int]], list[int]]:
    """The columns of each rival, in the class's order, and their costs, which are whole here."""
    differs = instance.cls.differences(instance.target)[next(routes(instance)).rivals]
    costs = [int(cost) for cost in instance.costs or [1] * differs.shape[1]]
    return [np.flatnonzero(row).tolist() for row in differs], costs


def _best_peer(peers: Peers, instance: ot.Instance, value: object, cap: float, order=PEERS) -> tuple[str, Run]:
    runs = peers.race(*_plain_model(instance), cap, order)
    for peer, other in runs.items():
        assert other.value in (None, value), f"{peer} finds {other.value}, not {value}"
    return min(runs.items(), key=lambda item: (item[1].value is None, item[1].seconds))


def _first_call(labels: np.ndarray, target: int) -> float:
    return median(timed(ot.teaching_set, ot.HypothesisClass(labels), target)[1] for _ in range(7))


def _dense(peers: Peers, quick: bool) -> Iterator[str]:
    targets, cap = (1, 1) if quick else (2, 2)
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
        f"off after {cap} s. The first call on a class also packs its table.",
        ["Class", "Density", "Sizes", "Ours", "First call", "Best peer", "Ratio"],
        (row(*shape, density) for shape in SHAPES[: 2 if quick else None] for density in DENSITIES),
    )
    overall = geometric_mean(ratio for own in ratios.values() for ratio in own)
    each = ", ".join(f"{_ratio(geometric_mean(own))} at density {density}" for density, own in ratios.items())
    yield (
        f"Geometric mean: **{_ratio(geometric_mean(first_ratios))}** on first calls, and {_ratio(overall)} on a class "
        f"that is already packed ({each})."
    )


def _whole_classes(quick: bool) -> Iterator[str]:
    def row(rows: int, examples: int) -> tuple[object, ...]:
        cls = ot.HypothesisClass(_random_labels(rows, examples))
        ot.teaching_dimension(cls, time_limit=0.1)  # loads the kernels
        whole = repeated(partial(ot.teaching_dimension, cls))
        assert whole.value.status == "optimal"
        return f"{rows} × {examples}", whole.value.value, duration(whole.seconds)

    yield from _section(
        "Every target of a random class",
        "`teaching_dimension` with fair-coin labels, on all cores.",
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
    yield _mushroom(peers, classes[MUSHROOM], 3 if quick else 8)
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
        "Three shuffled copies": shuffled[: 3 * len(cells)],
    }
    yield from _section(
        "Ten times the mushroom table",
        "Each table is written as CSV, read and solved whole. In the noisy copies a tenth of the cells come from "
        "another row. Shuffling each column leaves no structure, so each target is compared with every row.",
        ["Table", "Distinct rows", "td", "Reading", "Solving", "For a target"],
        starmap(row, tables.items()),
    )


def _sparse(peers: Peers, folder: Path, expected: dict, quick: bool) -> Iterator[str]:
    (cap, short_cap), ratios = (1, 1) if quick else (3, 2), []

    def row(name: str, known: dict) -> tuple[object, ...]:
        instance, limit = ot.load(folder / name, format=known["format"]), cap if known["recomputed"] else short_cap
        ot.teaching_set(instance, time_limit=limit / 4)
        ours = repeated(partial(ot.teaching_set, instance, time_limit=cap))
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
        f"Public set-cover benchmarks, checked against their known optima. Every solver gets {cap} s, but on the files "
        f"marked † each peer gets {short_cap} s.",
        ["File", "Rows × columns", "Result", "Ours", "Best peer", "Peer", "Ratio"],
        starmap(row, list(expected.items())[:: 6 if quick else 1]),
    )
    yield f"Where a peer finishes: geometric mean **{_ratio(geometric_mean(ratios))}**, least {_ratio(min(ratios))}."


def _grid(side: int) -> ot.Instance:
    """The dominating sets of a square grid that has lost a quarter of its edges."""
    rng, near = random.Random(side), np.eye(side * side, dtype=np.bool_)
    for i, step in product(range(side * side), (1, side)):
        if i + step < side * side and (step > 1 or (i + 1) % side) and rng.random() >= 0.25:
            near[i, i + step] = near[i + step, i] = True
    return ot.Instance(np.r_[np.zeros((1, side * side), np.bool_), near], target=0)


def _large_sparse(peers: Peers, data: Path | None, quick: bool) -> Iterator[str]:
    cap, ratios = 1 if quick else 10, []
    problems = {f"Grid, {side} × {side}": partial(_grid, side) for side in (25, 35, 45, 55)}
    problems |= {f"`{path.name}`": partial(ot.load, path) for path in sorted(data.glob("pace/*.hgr") if data else ())}

    def row(name: str, build: Callable[[], ot.Instance]) -> tuple[object, ...]:
        instance, limit = build(), cap / 5 if name.strip("`") in UNFINISHED else cap
        ours = repeated(partial(ot.teaching_set, instance, time_limit=limit))
        result, problem = ours.value, _plain_model(instance)
        runs = [peers.run(peer, *problem, limit) for peer in CORE_GUIDED]
        finished = [each for each in runs if each.value is not None]
        assert all(result.lower <= each.value <= result.upper for each in finished), name
        ratio = min(each.seconds for each in runs) / ours.seconds
        ratios.extend([ratio] if finished else [])
        return (
            name + " †" * (limit < cap),
            f"{len(problem[0]):,} × {len(problem[1]):,}",
            result.value or f"{result.lower} to {result.upper}",
            ">" * (result.value is None) + duration(ours.seconds),
            *(">" * (each.value is None) + duration(each.seconds) for each in runs),
            _ratio(ratio, not finished) if result.value else "",
        )

    ot.teaching_set(_grid(24))
    yield from _section(
        "Large sparse covers",
        "Dominating sets of grids with a quarter of their edges removed, and public hitting-set instances of PACE "
        "2025. RC2 has `adapt`, `exhaust` and `minz`. CP-SAT has one worker, `optimize_with_core` and no "
        f"linearization. Every solver gets {cap} s, or {cap / 5:g} s on the files marked †. The ratio is to the better "
        "peer.",
        ["Problem", "Rows × columns", "Result", "Ours", *CORE_GUIDED, "Ratio"],
        starmap(row, list(problems.items())[:: 5 if quick else 1]),
    )
    yield f"Where a peer finishes: geometric mean **{_ratio(geometric_mean(ratios))}**, least {_ratio(min(ratios))}."
