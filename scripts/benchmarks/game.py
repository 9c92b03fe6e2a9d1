"""Games: the gap instances, random 2-Rec pairs, and the Hamming learner on real tables."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median

from game_peer import PlainSearch
from tools import command, duration, table, timed

import optteach as ot

PAIRS = 20
LIMIT = 60


def run(data: Path | None, quick: bool) -> Iterator[str]:
    yield "## Games"
    yield ""
    yield "Each 2-Rec gap instance is proved by `optteach gap`, timed as a whole process, and by `ot.gap` alone."
    sizes = ["4", "8"] if quick else ["8", "1x66", "16", "32"]
    yield from table(
        ["Class", "Hypotheses", "Adaptive", "Non-adaptive", "Command", "Peak memory", "Call"], _gaps(sizes)
    )
    yield (
        f"Random pairs are {PAIRS} uniform draws, with seed 0, of a start of two rectangles and a target of one. "
        f"Each has {LIMIT} s."
    )
    grids = [4] if quick else [5, 6, 8]
    yield from table(["Grid", "Teacher", "Proved", "Median", "Slowest proved", "Left as bounds"], _counts(grids))
    yield from _against_plain_search(grids[0])
    if data:
        yield "The `gap` measure of the Hamming learner ranges over every target and known start, through the command."
        yield from table(["Table", "Hypotheses", "Widest gap", "Command", "Peak memory"], _hamming(data))


def _pairs(side: int) -> list[ot.Instance]:
    grid, rng = ot.load(f"two-rec:{side}"), Random(0)
    return [grid.replace(start=grid.cls.draw(rng, 2), target=grid.cls.draw(rng, 1)) for _ in range(PAIRS)]


def _gaps(sizes: list[str]) -> Iterator[list[object]]:
    for size in sizes:
        instance = ot.load(f"two-rec:{size}")
        rows, cols = instance.cls.rows, instance.cls.cols
        ot.gap(instance.replace(start=instance.cls.name([(0, 0, 0, 0), (0, 2, 0, 5 if cols > 5 else 2)])))  # compiles
        finished = command("gap", instance.name, "--json")
        result, seconds = timed(ot.gap, instance)
        values = [result.adaptive.value, result.non_adaptive.value]
        (printed,) = json.loads(finished.output)
        assert values == [printed["adaptive"]["value"], printed["non_adaptive"]["value"]]
        assert values == [rows.bit_length() + (cols - 2).bit_length() - 1, rows * (cols - 2)]
        memory = f"{finished.megabytes:,.0f} MB"
        yield [
            f"`{instance.name}`",
            f"{instance.cls.size:,}",
            *values,
            duration(finished.seconds),
            memory,
            duration(seconds),
        ]


def _counts(grids: list[int]) -> Iterator[list[object]]:
    for side in grids:
        for name, solve in (("adaptive", ot.adaptive_policy), ("non-adaptive", ot.nonadaptive_sequence)):
            runs = [timed(solve, pair, time_limit=LIMIT) for pair in _pairs(side)]
            proved = [seconds for result, seconds in runs if result.status == "optimal"]
            left = ", ".join(f"{result.lower}–{result.upper}" for result, _ in runs if result.status != "optimal")
            middle = duration(median(seconds for _, seconds in runs))
            yield [f"{side}×{side}", name, f"{len(proved)} of {PAIRS}", middle, duration(max(proved)), left or "none"]


def _against_plain_search(side: int) -> Iterator[str]:
    pairs = _pairs(side)
    peer = PlainSearch(pairs[0].cls)
    ours, our_time = timed(lambda: [ot.adaptive_policy(pair).value for pair in pairs])
    theirs, their_time = timed(lambda: [peer.solve(pair.start, pair.target) for pair in pairs])
    assert ours == theirs
    yield (
        f"On the {side}×{side} pairs, `ot.adaptive_policy` takes {duration(our_time)} in all, policies included. Plain "
        "memoised iterative deepening in Python, with version spaces as integers and the class listed beforehand, "
        f"finds the same values in {duration(their_time)}: **{their_time / our_time:,.0f}×** as long."
    )
    yield ""


def _hamming(data: Path) -> Iterator[list[object]]:
    tables = json.loads((data / "expected.json").read_text())["tables"]
    for name in ("guesswho.csv", "guess_who.csv", "zoo.data", "Testing.csv", "house-votes-84.data"):
        options = [*tables[name]["options"], "--learner", "hamming", "--measure", "gap", "--time-limit", LIMIT]
        finished = command("dimension", data / "tables" / name, *options, "--json", statuses=(0, 3))
        gap = json.loads(finished.output)["gap"]
        teachers = f"{gap['adaptive']['upper']} against {gap['non_adaptive']['upper']}"
        value = f"{gap['value']} ({teachers})" if gap["status"] == "optimal" else f"{gap['lower']}–{gap['upper']}"
        yield [
            f"`{name}`",
            tables[name]["distinct"],
            value,
            duration(finished.seconds),
            f"{finished.megabytes:,.0f} MB",
        ]
