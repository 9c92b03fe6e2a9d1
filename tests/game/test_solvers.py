"""Each solver and each bound alone, against brute force, from any history and on deep games too."""

from math import inf
from random import Random

import numpy as np
import pytest
from brute import game as brute
from games import COMBINATIONS, games, instance_of

import optteach as ot
from optteach.game import expected, kernels, moves
from optteach.game.beam import Beam
from optteach.game.endgame import Endgame
from optteach.game.expected import forgetful, lower_values
from optteach.game.facts import FactSearch
from optteach.game.kernels import NEVER
from optteach.game.search import Search
from optteach.game.states.graph import StateGraph
from optteach.game.states.sweep import Sweep
from optteach.game.states.worst_case import StateSearch
from optteach.model.bits import mask_of, members

RANKED = [combination for combination in COMBINATIONS if combination[0] in brute.KINDS[:4]]
SOLVERS = [
    (solver, *c)
    for solver, kinds in ((FactSearch, RANKED), (Sweep, RANKED), (StateSearch, COMBINATIONS))
    for c in kinds
]


def histories(rng, game, count):
    """Some examples shown, and some unaccepted hypotheses that fit them."""
    for _ in range(count):
        shown = [x for x in game.examples if rng.random() < 0.2]
        space = game.space_after(shown)
        if game.examples and (others := sorted(space - game.accepted)):
            yield mask_of(shown), space, rng.sample(others, rng.randint(1, min(3, len(others))))


def check(ask, cost, most, rng):
    """The solver loses with one round less than the cost, and wins with the cost."""
    fewer = min(cost - 1, most)
    assert not (lost := ask(fewer)).wins
    assert fewer <= lost.rounds and (lost.rounds < cost)
    if cost <= most:
        rounds = min(most, cost + rng.randint(0, 1))
        assert (won := ask(rounds)).wins
        assert cost <= won.rounds <= rounds


def check_solver(solver_type, game, instance, rng, count):
    solver = solver_type(instance.game, ot.Budget())
    most = len(game.rows[0]) if solver_type is FactSearch else 30
    for shown, space, held in histories(rng, game, count):
        check(lambda r: solver.adaptive(held[0], shown, r), brute.adaptive(game, held[0], space), most, rng)  # noqa: B023
        if solver_type is not Sweep:
            check(lambda r: solver.non_adaptive(held, shown, r), brute.non_adaptive(game, held, space), most, rng)  # noqa: B023


@pytest.mark.parametrize(("solver", "kind", "limit", "accept"), SOLVERS)
def test_a_solver_answers_from_any_history(solver, kind, limit, accept):
    rng = Random(0)
    for game, instance in games(60, 12, kind, limit, accept, most_rows=14):
        check_solver(solver, game, instance, rng, 4)


def deep_games(seed, count, kind, examples):
    rng = Random(seed)
    for i in range(count):
        game = brute.of_kind(brute.deep_game(rng, rng.randint(8, 14), examples), kind, rng)
        game = brute.widened(game, rng, i % 4 == 1, i % 4 == 2)
        yield rng, game, instance_of(game, kind)


@pytest.mark.parametrize("kind", ["local", "sticky"])
@pytest.mark.parametrize(("solver", "examples"), [(FactSearch, 8), (StateSearch, 8), (Sweep, 12)])
def test_a_solver_answers_deep_games_and_survives_pauses(solver, examples, kind, monkeypatch):
    monkeypatch.setattr(kernels, "SLICE", 3)
    for rng, game, instance in deep_games(1, 8, kind, examples):
        check_solver(solver, game, instance, rng, 2)


@pytest.mark.parametrize("kind", ["global", "local", "sticky"])
def test_the_bounds_from_the_last_round_hold(kind):
    tight = 0
    for _, game, instance in deep_games(2, 24, kind, 6):
        start = max(game.everyone - game.accepted)
        cost, budget = brute.adaptive(game, start), ot.Budget()
        by_covers = Endgame(instance.game).lower([start], budget, 100)
        graph, chance = (StateGraph(instance.game, budget, chance) for chance in (False, True))
        by_packing = graph.tables.states["lower"][graph.enter([start], 0)]
        assert by_packing <= cost and (inf if by_covers == NEVER else by_covers) <= cost
        if kind == "global":  # the brute force is quick here
            assert chance.tables.states["lower"][chance.enter([start], 0)] <= brute.expected(game, start, repeats=False)
        tight += 2 < by_covers == cost
    assert tight > 2


@pytest.mark.parametrize("kind", brute.KINDS[2:])
def test_the_beam_finds_only_sequences_that_teach(kind):
    best = 0
    for game, instance in games(61, 20, kind, most_rows=16):
        if starts := sorted(set(instance.starts) - game.accepted):
            found = Beam(Search(instance.game, ot.Budget()), starts).shorter_than(None, 5)
            assert brute.teaches(game, starts, found)
            best += len(found) == brute.non_adaptive(game, starts)
    assert best > 10


@pytest.mark.parametrize(("kind", "limit", "accept"), COMBINATIONS)
def test_no_example_beats_the_values_of_the_expected_search(kind, limit, accept):
    for game, instance in games(62, 6, kind, limit, accept, most_rows=6, most_examples=5):
        forgets, rules = forgetful(instance.game, ot.Budget()), instance.game
        values = lower_values(rules, instance.starts, ot.Budget())

        def worth(h, shown):
            if h in game.accepted:  # noqa: B023
                return 0
            found = values.get((h, 0 if forgets(h) else rules.closure(shown)), 1)  # noqa: B023
            return inf if found is None else found

        assert all(worth(h, 0) == brute.expected(game, h) for h in instance.starts)
        for h, shown in values:
            for x in game.examples:
                replies = game.favourites(h, game.space_after([x, *members(shown)]))
                assert len(replies) * worth(h, shown) <= sum(1 + worth(g, shown | 1 << x) for g in replies)


def test_a_hypothesis_that_forgets_has_the_same_replies_in_every_history():
    forgetting = 0
    for game, instance in games(63, 60, "sticky", most_rows=16):
        forgets = forgetful(instance.game, ot.Budget())
        for h in filter(forgets, game.everyone - game.accepted):
            forgetting += sum(game.rows[h]) > 1
            for shown in range(1 << len(game.examples)):
                if h in (space := game.space_after(list(members(shown)))):
                    for x in game.examples:
                        assert game.favourites(h, game.keep(space, x)) == game.favourites(h, game.space_after([x]))
    assert forgetting > 5


@pytest.mark.parametrize("kind", ["local", "sticky"])
def test_fractions_correct_a_careless_search(kind, monkeypatch):
    """The exact stage alone decides, so it must reach the optimum when every step of the search is cut short."""
    monkeypatch.setattr(expected, "TOLERANCE", 1e-18)
    for game, instance in games(64, 40, kind, most_rows=7):
        result = ot.adaptive_policy(instance, objective="expected")
        assert result.value == max(brute.expected(game, h) for h in instance.starts)


def test_looking_up_the_nearest_rows_equals_sorting_them(monkeypatch):
    rng = np.random.default_rng(0)
    for examples in (3, 6, 9, 70):
        game = ot.Instance(rng.random((60, examples)) < 0.4, "hamming", target=0).game
        looked_up, ranked = moves.NearestMoves(game), moves.RankedMoves(game)
        for _ in range(100):
            h, base = int(rng.integers(game.cls.size)), mask_of(np.flatnonzero(rng.random(examples) < 0.2))
            answers = []
            for form in (looked_up, ranked):
                found = form.ask(h, base, game.everything)
                answers.append(
                    {key: form.masks[3 + 2 * i].tobytes() for i, key in enumerate(form.keys[:found].tolist())}
                )
            assert answers[0] == answers[1]


def test_a_full_graph_gives_bounds(monkeypatch):
    monkeypatch.setattr(StateSearch.__init__, "__defaults__", (100_000,))
    rows = [[int(x == i) for x in range(10)] for i in range(-1, 10)]
    game = brute.plain(rows, lambda h, g, space: (g == 0, (g + len(space)) % 3), 0)
    result = ot.adaptive_policy(instance_of(game, "version space", 1))
    assert result.stopped == "memory limit"
    assert result.lower <= brute.adaptive(game, 1) <= brute.worst_of(game, result.policy, 1) <= result.upper


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("kind", ["local", "sticky"])
def test_no_start_that_could_beat_the_lead_is_cleared(kind, relative):
    cleared = 0
    for game, instance in games(65, 30, kind, accept=True, most_rows=14):
        starts, search = sorted(game.everyone - game.accepted), FactSearch(instance.game, ot.Budget())
        for lead in range(3 if starts else 0):
            for h in set(starts) - set(search.slower_starts(starts, lead, relative)):
                assert brute.non_adaptive(game, [h]) - relative * brute.adaptive(game, h) <= lead
                cleared += 1
    assert cleared > 50


def test_the_sequences_of_the_smallest_covers_teach():
    found = 0
    for _, game, instance in deep_games(3, 24, "local", 7):
        start, endgame = max(game.everyone - game.accepted), Endgame(instance.game)
        endgame.lower([start], ot.Budget(), 100)
        if sequence := endgame.short_sequence([start], inf, ot.Budget(), 100):
            assert brute.teaches(game, [start], sequence)
            found += 1
    assert found > 5
