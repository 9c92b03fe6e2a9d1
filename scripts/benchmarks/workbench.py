"""The workbench: `rtd` against a loop over CP-SAT, `nctd` against CaDiCaL, the other measures, and hunts."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from cover_peers import cp_sat
from pysat.card import CardEnc
from pysat.solvers import Cadical195
from tools import command, duration, table, timed

import optteach as ot
from optteach.dimensions.clash_bounds import counting_bound

PEER_SECONDS, CADICAL_SECONDS, LIMIT = 3, 12, 1
MEASURES = ("rtd", "vcd", "queries", "nctd")
GENERATED = ("chen-cheng-tang", "random:100x20", "rectangles:8", "monomials:6", "random:1000x64")
HUNTS = (
    # The condition, the examples, the most hypotheses, the learner, and how the hunt must end.
    ("rtd > vcd", 5, None, "classical", "found"),
    ("gap >= 2", 5, None, "hamming", "found"),
    ("hypotheses < 0", 5, None, "classical", "none"),
    ("td + rtd + vcd > 15", 5, None, "classical", "none"),
    ("nctd > vcd", 5, None, "classical", "none"),
    ("nctd > vcd", 6, 10, "classical", "bounded"),
)
SAT_HUNTS = (
    # The condition, the examples, whether the classes are cyclic, and how the hunt must end.
    ("nctd > vcd", 6, False, "none"),
    ("vcd <= 2 and rtd >= 4", 8, False, "none"),
    ("vcd <= 2 and rtd >= 4", 9, False, "none"),
    ("vcd <= 2 and rtd >= 4", 16, True, "none"),
    ("vcd == 3 and rtd >= 5", 12, True, "found"),
)
SYMMETRIC = (
    # The class, the measure, whether the learner starts at the first hypothesis, and the value.
    ("powerset:6", "pbtd-local", True, 3),
    ("powerset:7", "pbtd-local", True, 3),
    ("powerset:8", "pbtd-local", True, 3),
    ("powerset:8", "pbtd-local", False, 3),
    ("halfspaces:5", "vcd", False, 6),
    ("halfspaces:5", "rtd", False, 6),
    ("halfspaces:5", "td", False, 32),
)
NO_CLASH = (("powerset:6", 3), ("chen-cheng-tang", 3), ("powerset:8", 4), ("random:100x20", 2), ("powerset:10", 5))


def run(data: Path | None, quick: bool) -> Iterator[str]:
    classes = dict(_tables(data)) if data else {}
    classes |= {spec: ot.load(spec).cls for spec in GENERATED}
    if quick:
        classes = {name: cls for name, cls in classes.items() if cls.size <= 100}
    for spec in ("warmuth", "random:20x100", "powerset:10"):  # load the kernels and CP-SAT
        for measure in MEASURES:
            ot.dimension(ot.load(spec), measure, time_limit=1)
    ot.dimension(ot.load("warmuth"), "pbtd-local")
    ot.dimension(ot.load("chen-cheng-tang"), "nctd")
    cp_sat([[0, 1], [1, 2], [0, 2]], [1, 1, 1])
    cap = 1 if quick else PEER_SECONDS

    yield "## Other measures and hunts"
    yield ""
    yield "### `rtd` against a loop over CP-SAT"
    yield ""
    yield (
        "The loop follows the definition: it solves every remaining hypothesis with CP-SAT (two workers, `max_lp` and "
        f"`core`), removes the easiest and repeats. It is cut off after {cap} s. Where it ends, the values are checked "
        "to agree. Both sides start from the class in memory."
    )
    small = (_against_peer(name, cls, cap) for name, cls in classes.items() if cls.size <= 500)
    yield from table(["Class", "Distinct rows × examples", "rtd", "optteach", "CP-SAT loop", "Ratio"], small)

    yield "### `nctd` against CaDiCaL"
    yield ""
    yield (
        "Rows and columns are shuffled. CaDiCaL gets a variable for each hypothesis and example, a sequential counter "
        "for each hypothesis and a clause for each pair. It is told the value, and only has to find a teacher and, "
        f"unless counting shows it, to rule out one with an example less. It is cut off after {CADICAL_SECONDS} s."
    )
    rows = (_against_cadical(spec, value) for spec, value in NO_CLASH[: 1 if quick else None])
    yield from table(["Class", "nctd", "optteach", "CaDiCaL", "Ratio"], rows)

    yield "### Symmetric classes"
    rows = (_symmetric(*question) for question in SYMMETRIC[: 1 if quick else None])
    yield from table(["Class", "Measure", "Value", "Time"], rows)

    yield "### Each measure"
    yield ""
    yield f"The value and its time, or the bounds after {LIMIT} s. `vcd` needs a binary class."
    rows = ([f"`{name}`", *(_cell(cls, measure) for measure in MEASURES)] for name, cls in classes.items())
    yield from table(["Class", *MEASURES], rows)

    yield "### Hunts"
    yield ""
    yield (
        "`optteach hunt` in a process of its own, start-up included. `hypotheses < 0` is the bare census. No class "
        "meets `td + rtd + vcd > 15`, and it takes all three measures of every class to see that."
    )
    command("hunt", "td + rtd + vcd + nctd + gap < 0", "--examples", 3, statuses=(1,))  # compiles
    hunts = (_hunt(*question) for question in HUNTS[: 2 if quick else None])
    yield from table(["Condition", "Examples", "Answer", "Classes ruled out", "Time", "Memory"], hunts)
    yield "By SAT:"
    hunts = (_sat_hunt(*question) for question in SAT_HUNTS[: 2 if quick else None])
    yield from table(["Condition", "Examples", "Answer", "Time", "Memory"], hunts)


def _tables(data: Path) -> Iterator[tuple[str, ot.HypothesisClass]]:
    for name, known in json.loads((data / "expected.json").read_text())["tables"].items():
        flags, values = known["options"][::2], known["options"][1::2]
        yield name, ot.load(data / "tables" / name, **{f[2:]: v for f, v in zip(flags, values, strict=True)}).cls


def _measured(cls: ot.HypothesisClass, measure: str):
    """A result and its median time. Each run gets a new class, so that none inherits a packed table."""
    times: list[float] = []
    while sum(times) < (0.1 if len(times) > 2 else LIMIT):  # one run may meet a collection of garbage
        result, seconds = timed(ot.dimension, ot.HypothesisClass(cls.codes), measure, time_limit=LIMIT)
        times.append(seconds)
    return result, median(times)


def _cell(cls: ot.HypothesisClass, measure: str) -> str:
    if measure == "vcd" and cls.codes.max() > 1:
        return ""
    result, seconds = _measured(cls, measure)
    return f"{result.lower} to {result.upper}" if result.stopped else f"{result.value} ({duration(seconds)})"


def _peer_rtd(codes: np.ndarray, cap: float) -> int | None:
    end, worst = perf_counter() + cap, 0
    while len(codes) > 1:
        sizes = []
        for target, row in enumerate(codes):
            if perf_counter() > end:
                return None
            rivals = np.delete(codes, target, axis=0) != row
            sizes.append(cp_sat([np.flatnonzero(rival).tolist() for rival in rivals], [1] * len(row)))
        worst, codes = max(worst, min(sizes)), codes[np.array(sizes) > min(sizes)]
    return worst


def _against_peer(name: str, cls: ot.HypothesisClass, cap: float) -> list[object]:
    result, ours = _measured(cls, "rtd")
    value, theirs = timed(_peer_rtd, cls.codes, cap)
    assert result.status == "optimal" and value in (None, result.value), name
    over = "over " * (value is None)
    shape, ratio = f"{cls.size} × {len(cls.examples)}", f"{float(f'{theirs / ours:.2g}'):,.0f}×"
    return [f"`{name}`", shape, result.value, duration(ours), over + duration(theirs), over + ratio]


def _cadical(codes: np.ndarray, size: int, end: float) -> bool | None:
    shows = np.arange(codes.size).reshape(codes.shape) + 1
    with Cadical195() as solver:
        top = codes.size
        for row, own in enumerate(shows):
            counter = CardEnc.atmost(own.tolist(), size, top_id=top)
            top = max(top, counter.nv)
            solver.append_formula(counter.clauses)
            for other, differs in enumerate(codes[:row] != codes[row]):
                solver.add_clause(own[differs].tolist() + shows[other, differs].tolist())
        verdict = None
        while verdict is None and perf_counter() < end:
            solver.conf_budget(20_000)
            verdict = solver.solve_limited()
    return verdict


def _against_cadical(spec: str, value: int) -> list[object]:
    rng = np.random.default_rng(0)
    codes = rng.permutation(rng.permutation(ot.load(spec).cls.codes), axis=1)
    result, ours = timed(ot.dimension, codes, "nctd", time_limit=CADICAL_SECONDS)
    sizes = [value] + [value - 1] * (counting_bound(codes, ot.Budget())[0] < value)
    end = perf_counter() + CADICAL_SECONDS
    verdicts, theirs = timed(lambda: [_cadical(codes, size, end) for size in sizes])
    assert result.lower <= value <= result.upper and verdicts[0] is not False and True not in verdicts[1:], spec
    if result.stopped:
        return [f"`{spec}`", f"{result.lower} to {result.upper}", "over " + duration(ours), duration(theirs), ""]
    over = "over " * (None in verdicts)
    return [f"`{spec}`", value, duration(ours), over + duration(theirs), f"{over}{theirs / ours:.3g}×"]


def _symmetric(spec: str, measure: str, from_first: bool, value: int) -> list[object]:
    cls = ot.load(spec).cls
    result, seconds = timed(ot.dimension, cls, measure, start=cls.hypotheses[0] if from_first else None)
    assert result.value == value, spec
    starts = (", one start" if from_first else ", every start") * (measure == "pbtd-local")
    return [f"`{spec}`", f"`{measure}`{starts}", value, duration(seconds)]


def _sat_hunt(condition: str, examples: int, cyclic: bool, status: str) -> list[object]:
    finished = command("hunt", condition, "--examples", examples, *["--cyclic"] * cyclic, "--json", statuses=(0, 1))
    result = json.loads(finished.output)
    assert result["status"] == status, condition
    answer = f"a class of {len(result['instance']['hypotheses'])}" if status == "found" else "none"
    cost = duration(finished.seconds), f"{finished.megabytes:,.0f} MB"
    return [f"`{condition}`", f"{examples}{', cyclic' * cyclic}", answer, *cost]


def _hunt(condition: str, examples: int, largest: int | None, learner: str, status: str) -> list[object]:
    options = ["--examples", examples, "--learner", learner, *(["--max-hypotheses", largest] if largest else [])]
    finished = command("hunt", condition, *options, "--json", statuses=(0, 1, 3))
    result = json.loads(finished.output)
    assert result["status"] == status and (status != "none" or sum(result["census"]) == 1_228_158), condition
    answer = {
        "found": f"a class of {result['none_up_to'] + 1}",
        "none": "none",
        "bounded": f"none with up to {result['none_up_to']} hypotheses",
    }[status]
    question = f"`{condition}`" + ", Hamming learner" * (learner == "hamming")
    cost = duration(finished.seconds), f"{finished.megabytes:,.0f} MB"
    return [question, examples, answer, f"{result['examined']:,}", *cost]
