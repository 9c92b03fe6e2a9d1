"""Games: classes that users construct, Lattice, 2-Rec, expected costs, and the Hamming learner on real tables."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import geometric_mean, median

import game_kinds as kinds
from game_peer import arrays, plain_sat, plain_table
from tools import command, duration, table, timed

import optteach as ot

PAIRS = 20
LIMIT = 60
SAT_LIMIT = 10


def run(data: Path | None, quick: bool) -> Iterator[str]:
    yield "## Games"
    yield ""
    games = dict(list(_games(data).items())[:: 8 if quick else 1])
    _warm_up()
    yield from _against_the_table(games)
    yield from _against_sat(quick)
    yield "Each row below is one call."
    yield from table(["Game", "Teacher", "Rounds", "Time"], _single(quick))
    yield "Each 2-Rec gap instance is proved by `optteach gap`, timed as a whole process, and by `ot.gap` alone."
    sizes = ["4", "8"] if quick else ["8", "1x66", "16", "32"]
    yield from table(
        ["Class", "Hypotheses", "Adaptive", "Non-adaptive", "Command", "Peak memory", "Call"], _gaps(sizes)
    )
    yield (
        f"Each row below has {PAIRS} random pairs of a start and a target, with seed 0 and {LIMIT} s for each. "
        "On 2-Rec the start has two rectangles and the target one."
    )
    grids = [4] if quick else [5, 6, 8]
    yield from table(["Class", "Teacher", "Proved", "Median", "Slowest proved", "Left as bounds"], _counts(grids))
    if data:
        yield "The `gap` measure of the Hamming learner ranges over every target and known start, through the command."
        yield from table(["Table", "Hypotheses", "Widest gap", "Command", "Peak memory"], _hamming(data))


def _games(data: Path | None) -> dict[str, ot.Instance]:
    deep = {
        "no ties": kinds.deep(1000, 0.9),
        "no ties, target always last": kinds.deep(1000, 1),
        "ten levels": kinds.deep(10, 0.9),
        "three levels": kinds.deep(3, 0.8),
        "sticky": kinds.deep(5, 0.9, sticky=True),
    }
    games = {f"Deep, {name}, seed {seed}": make(seed - 82, seed) for name, make in deep.items() for seed in (100, 102)}
    lattice = ot.load("lattice:5")
    games |= {
        "Singletons in a circle": kinds.circle(20),
        "Dense rows, sticky": kinds.dense_sticky(20, 0),
        "The shop": kinds.shop(18),
        "`lattice:5`, 21 of its examples": lattice.replace(allowed=[x for x in lattice.cls.examples[3:] if x != "3,3"]),
        "Hamming, `monomials:4`": kinds.hamming(ot.load("monomials:4").cls),
        "Hamming, `intervals:20`": kinds.hamming(ot.load("intervals:20").cls),
    }
    if data:
        votes = ot.load(data / "tables" / "house-votes-84.data", ignore=1, missing="value")
        games["Hamming, `house-votes-84.data`"] = kinds.hamming(votes.cls)
    return games


def _warm_up() -> None:
    game = kinds.deep(3, 0.9)(17, 0)
    plain_table(*arrays(game))
    ot.gap(game)
    ot.nonadaptive_sequence(ot.load("lattice:4"), engine="cp-sat")
    for spec in ("two-rec:4", "two-rec:16x9"):
        ot.adaptive_policy(ot.load(spec), objective="expected")
    ot.adaptive_policy(kinds.powerset(12))
    ot.gap(ot.load("random:5x132"), preference="hamming")


def _against_the_table(games: dict[str, ot.Instance]) -> Iterator[str]:
    ratios = []

    def rows() -> Iterator[list[object]]:
        for name, game in games.items():
            ours, our_time = timed(ot.adaptive_policy, game)
            theirs, their_time = timed(plain_table, *arrays(game))
            assert ours.value == theirs
            ratios.extend([their_time / our_time] * (their_time > 0.1))
            size = f"{game.cls.size}×{game.game.allowed.bit_count()}"
            yield [name, size, theirs, duration(our_time), duration(their_time), f"{their_time / our_time:,.1f}×"]

    yield (
        "`ot.adaptive_policy`, which also builds the policy, runs beside a numba table over (examples shown, "
        "hypothesis). In a deep game the target is all zeros, each other row has one to three ones, σ is random, and "
        "most hypotheses like the target last."
    )
    yield from table(["Game", "Size", "Rounds", "optteach", "Table", "Ratio"], rows())
    yield (
        f"Where the table takes over 0.1 s, optteach is **{geometric_mean(ratios):,.0f}×** as fast in geometric "
        f"mean, and {min(ratios):,.1f}× at the least."
    )
    yield ""


def _against_sat(quick: bool) -> Iterator[str]:
    games = {
        "`lattice:5`": ot.load("lattice:5"),
        "`lattice:6`": ot.load("lattice:6"),
        "Deep, no ties": kinds.deep(1000, 0.9)(16, 100),
        "Deep, three levels": kinds.deep(3, 0.8)(16, 100),
        "Deep, sticky": kinds.deep(5, 0.9, sticky=True)(16, 100),
        "The shop, 10 hours": kinds.shop(10),
        "Hamming, `powerset:6`": kinds.powerset(6),
        "Hamming, `monomials:4`": kinds.hamming(ot.load("monomials:4").cls),
    }

    def rows() -> Iterator[list[object]]:
        for name, game in list(games.items())[: 1 if quick else None]:
            ours, our_time = timed(ot.nonadaptive_sequence, game)
            model, model_time = timed(ot.nonadaptive_sequence, game, engine="cp-sat", time_limit=SAT_LIMIT)
            theirs, their_time = timed(plain_sat, *arrays(game), SAT_LIMIT)
            assert {model.value, theirs} <= {ours.value, None}
            times = (
                duration(t) if value else "not done" for value, t in ((model.value, model_time), (theirs, their_time))
            )
            yield [name, ours.value, duration(our_time), *times]

    yield f"`ot.nonadaptive_sequence` runs beside its second opinion and a plain CaDiCaL model, with {SAT_LIMIT} s."
    yield from table(["Game", "Rounds", "optteach", "`--engine cp-sat`", "Plain SAT"], rows())


def _single(quick: bool) -> Iterator[list[object]]:
    teachers = {
        "adaptive": ot.adaptive_policy,
        "non-adaptive": ot.nonadaptive_sequence,
        "expected": lambda game, **limit: ot.adaptive_policy(game, objective="expected", **limit),
    }
    rows = [(f"`lattice:{n}`", ot.load(f"lattice:{n}"), t) for n in (6, 7, 8) for t in ("adaptive", "non-adaptive")]
    rows += [("30 singletons in a circle", kinds.circle(30), "adaptive")]
    rows += [("Hamming, `powerset:16`, from ones to zeros", kinds.powerset(16), "adaptive")]
    rows += [(f"`two-rec:{n}`", ot.load(f"two-rec:{n}"), "expected") for n in (8, 16)]
    for name, game, teacher in rows[: 2 if quick else None]:
        result, seconds = timed(teachers[teacher], game, time_limit=LIMIT)
        yield [name, teacher, result.value or f"{result.lower}–{result.upper}", duration(seconds)]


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
            yield [f"`two-rec:{side}`", name, *_count([timed(solve, pair, time_limit=LIMIT) for pair in _pairs(side)])]
    cls, rng = ot.load("monomials:5").cls, Random(0)
    pairs = [ot.Instance(cls, "hamming", *rng.sample(cls.hypotheses, 2)) for _ in range(PAIRS)]
    runs = [timed(ot.adaptive_policy, pair, objective="expected", time_limit=LIMIT) for pair in pairs]
    yield ["`monomials:5`, Hamming", "expected", *_count(runs)]


def _count(runs: list[tuple[ot.Result, float]]) -> list[str]:
    proved = [seconds for result, seconds in runs if result.status == "optimal"]
    left = ", ".join(f"{result.lower}–{result.upper}" for result, _ in runs if result.status != "optimal")
    middle = duration(median(seconds for _, seconds in runs))
    return [f"{len(proved)} of {PAIRS}", middle, duration(max(proved)), left or "none"]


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
