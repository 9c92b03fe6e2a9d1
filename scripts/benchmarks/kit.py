"""The testing kit: how hard its games are, what a case costs, and how soon a false claim falls."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median
from time import process_time

from hypothesis import HealthCheck, Phase, given, seed, settings
from tools import duration, table

import optteach as ot
from optteach.teachers.reference import greedy, greedy_set
from optteach.testing import Counterexample, assert_within, games, worst_ratio

PHASES = [Phase.generate, Phase.target, Phase.shrink]


def run(data: Path | None, quick: bool) -> Iterator[str]:
    yield "## Testing kit"
    yield ""
    yield from _cases(2 if quick else 20)
    yield from _refutations(1 if quick else 5)
    yield from _ratios(100 if quick else 1000, 1 if quick else 2)


def _property(test, strategy, cases: int, number: int):
    options = settings(
        max_examples=cases, database=None, deadline=None, phases=PHASES, suppress_health_check=list(HealthCheck)
    )
    return seed(number)(options(given(strategy)(test)))


def _cases(runs: int) -> Iterator[str]:
    drawn: list[ot.Instance] = []
    _property(lambda game: None, games(), 1, 0)()  # loads the solvers
    began = process_time()
    for number in range(runs):
        _property(lambda game: drawn.append(game), games(), 100, number)()
    times = {"Hypothesis draws the game": process_time() - began}
    results = {}
    for label, solve in {
        "Optimal adaptive teacher": ot.adaptive_policy,
        "Optimal non-adaptive teacher": ot.nonadaptive_sequence,
        "Optimal expected cost": lambda game: ot.adaptive_policy(game, objective="expected"),
        "Optimal teaching set": ot.teaching_set,
        "Exact evaluation of the myopic teacher": lambda game: ot.evaluate(greedy, game),
    }.items():
        fresh = [game.replace() for game in drawn]
        began = process_time()
        results[label] = [solve(game) for game in fresh]
        times[label] = process_time() - began
    adaptive, fixed, *_ = results.values()
    for result in adaptive + fixed:
        assert ot.evaluate(result).worst == result.value
    yield (
        f"{runs} seeded Hypothesis runs of 100 cases of `games()`, with default arguments and no steering. Every "
        "optimal teacher is replayed with `evaluate` to check its value. Times are CPU time."
    )
    shares = []
    for label, flags in {
        "Adaptive optimum of 3 or more": [a.value >= 3 for a in adaptive],
        "Adaptive optimum of 4 or more": [a.value >= 4 for a in adaptive],
        "With a gap": [f.value > a.value for a, f in zip(adaptive, fixed, strict=True)],
    }.items():
        lowest = min(mean(flags[i : i + 100]) for i in range(0, len(flags), 100))
        shares.append((label, f"{mean(flags):.0%}", f"{lowest:.0%}"))
    yield from table(["Share of games", "All runs", "Lowest run"], shares)
    yield from table(["Step", "Mean time for a case"], [(step, duration(t / len(drawn))) for step, t in times.items()])


def _refutations(runs: int) -> Iterator[str]:
    yield f"False claims, checked with `assert_within(teacher, game, 1)` on up to 2,000 cases; {runs} seeded runs each."
    rows = []
    for claim, teacher, strategy in [
        ("Greedy set cover is optimal", greedy_set, games(learner="classical")),
        ("The myopic teacher is optimal", greedy, games()),
    ]:
        firsts, sizes, seconds = zip(*(_refute(teacher, strategy, number) for number in range(runs)), strict=True)
        rows.append((claim, ", ".join(map(str, firsts)), ", ".join(map(str, sizes)), duration(median(seconds))))
    yield from table(["Claim", "Cases to the first failure", "Hypotheses after shrinking", "Median time in all"], rows)


def _refute(teacher, strategy, number: int) -> tuple[int, int, float]:
    passed: list[bool] = []

    def claim(game: ot.Instance) -> None:
        passed.append(False)
        assert_within(teacher, game, 1)
        passed[-1] = True

    began = process_time()
    try:
        _property(claim, strategy, 2000, number)()
    except Counterexample as found:
        return passed.index(False) + 1, found.instance.cls.size, process_time() - began
    raise AssertionError("a false claim was not refuted")


def _ratios(tries: int, runs: int) -> Iterator[str]:
    yield (
        f"`worst_ratio` on {tries:,} games of up to 12 hypotheses and 7 examples, beside Hypothesis when it is steered "
        f"by the same ratio over `games()`; {runs} seeded runs each. Times are CPU time, and include shrinking."
    )
    rows = []
    for name, teacher, limits in [("Greedy set cover", greedy_set, {"learner": "classical"}), ("Myopic", greedy, {})]:
        for search, arguments in (("`worst_ratio`", limits), ("Hypothesis", {"games": games(**limits)})):
            began = process_time()
            found = [worst_ratio(teacher, tries=tries, seed=number, **arguments) for number in range(runs)]
            ratios = ", ".join(str(one.ratio) for one in found)
            rows.append((name, search, ratios, duration((process_time() - began) / runs)))
    yield from table(["Teacher", "Search", "Largest ratio found", "Mean time"], rows)
