"""The testing kit: how hard its games are, what a case costs, and how soon a false claim falls."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median
from time import process_time

from hypothesis import HealthCheck, Phase, given, seed, settings

import optteach as ot
from optteach.teachers.reference import greedy, greedy_set
from optteach.testing import Counterexample, assert_within, games

PHASES = [Phase.generate, Phase.target, Phase.shrink]


def run(data: Path | None, quick: bool) -> Iterator[str]:
    yield "## Testing kit"
    yield ""
    yield from _cases(2 if quick else 20)
    yield ""
    yield from _refutations(1 if quick else 3)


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
        "Optimal teaching set": ot.teaching_set,
        "Exact evaluation of the myopic teacher": lambda game: ot.evaluate(greedy, game),
    }.items():
        fresh = [game.replace() for game in drawn]
        began = process_time()
        results[label] = [solve(game) for game in fresh]
        times[label] = process_time() - began
    adaptive, fixed, _, _ = results.values()
    for result in adaptive + fixed:
        assert ot.evaluate(result).worst == result.value
    yield (
        f"{runs} seeded Hypothesis runs of 100 cases of `games()`, with default arguments and no steering. Every "
        "optimal teacher is replayed with `evaluate` to check its value. Times are CPU time."
    )
    yield ""
    yield "| Share of games | All runs | Lowest run |"
    yield "| --- | --- | --- |"
    for label, flags in {
        "Adaptive optimum of 3 or more": [a.value >= 3 for a in adaptive],
        "Adaptive optimum of 4 or more": [a.value >= 4 for a in adaptive],
        "With a gap": [f.value > a.value for a, f in zip(adaptive, fixed, strict=True)],
    }.items():
        lowest = min(mean(flags[i : i + 100]) for i in range(0, len(flags), 100))
        yield f"| {label} | {mean(flags):.0%} | {lowest:.0%} |"
    yield ""
    yield "| Step | Mean ms for a case |"
    yield "| --- | --- |"
    for label, seconds in times.items():
        yield f"| {label} | {1000 * seconds / len(drawn):.2f} |"


def _refutations(runs: int) -> Iterator[str]:
    yield f"False claims, checked with `assert_within(teacher, game, 1)` on up to 2,000 cases; {runs} seeded runs each."
    yield ""
    yield "| Claim | Cases until the first failure | Hypotheses after shrinking | Median seconds, with shrinking |"
    yield "| --- | --- | --- | --- |"
    for claim, teacher, strategy in [
        ("Greedy set cover is optimal", greedy_set, games(learner="classical")),
        ("The myopic teacher is optimal", greedy, games()),
    ]:
        firsts, sizes, seconds = zip(*(_refute(teacher, strategy, number) for number in range(runs)), strict=True)
        yield f"| {claim} | {', '.join(map(str, firsts))} | {', '.join(map(str, sizes))} | {median(seconds):.1f} |"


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
