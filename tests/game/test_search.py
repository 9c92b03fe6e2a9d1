"""The facts, bounds and tables of the search, one by one."""

import subprocess
import sys
from functools import cache, reduce
from itertools import combinations, product
from math import inf
from random import Random

import pytest
from brute import game as brute
from games import instance_of

import optteach as ot
from optteach.families.two_rec import two_rec
from optteach.game import kernels, moves, tables
from optteach.game.facts import FactSearch
from optteach.game.landmarks import hitting_set, landmarks
from optteach.game.search import Search
from optteach.jit.masks import from_array
from optteach.model.bits import mask_of, members

adaptive = cache(brute.adaptive)


def searches(seed, count, solver=FactSearch):
    rng = Random(seed)
    for i in range(count):
        kind = rng.choice(["local", "sticky"])
        game = brute.widened(brute.of_kind(brute.any_game(rng, most_rows=18), kind, rng), rng, i % 4 == 0, i % 3 == 0)
        if game.examples:
            yield rng, game, solver(instance_of(game).game, ot.Budget())


def ask_at_random(rng, game, solver):
    for _ in range(6):
        shown = [x for x in game.examples if rng.random() < 0.25]
        if others := sorted((space := game.space_after(shown)) - game.accepted):
            held, most = rng.sample(others, rng.randint(1, len(others))), len(game.rows[0])
            for ask, asked, cost in (
                (solver.adaptive, held[0], brute.adaptive(game, held[0], space)),
                (solver.non_adaptive, held, brute.non_adaptive(game, held, space)),
            ):
                for rounds in (min(cost - 1, most), min(cost + rng.randint(0, 1), most)):
                    assert ask(asked, mask_of(shown), rounds).wins == (cost <= rounds)


def quickest_by(game, h, space, endings):
    """The fewest rounds if the first example that contradicts `h` must be one of the endings."""
    agreeing, costs = [x for x in game.examples if not game.rows[h][x]], [inf]
    for size in range(len(agreeing) + 1):
        for before, x in product(combinations(agreeing, size), set(endings) & set(game.examples)):
            left = reduce(game.keep, (*before, x), space)
            costs.append(size + 1 + max(adaptive(game, g, left) for g in game.favourites(h, left)))
    return min(costs)


def test_every_stored_fact_holds_in_every_history_that_it_claims():
    checked = [0, 0, 0, 0]
    for rng, game, solver in searches(0, 150):
        ask_at_random(rng, game, solver)
        t = solver.tables
        for own in t.hypotheses[1 : t.control["used"][0][tables.HYPOTHESES]]:
            for kind in (kernels.SURVIVES, kernels.WINS, tables.STUCK):
                facts = t.facts[own["start"][kind] :][: own["size"][kind]]
                for fact, needs, avoids in zip(
                    facts, from_array(facts["needs"]), from_array(facts["avoids"]), strict=True
                ):
                    held = t.hypotheses["key"][t.members[fact["start"] :][: fact["size"]]].tolist() or [int(own["key"])]
                    for shown in range(1 << len(game.rows[0])):
                        space = game.space_after(list(members(shown)))
                        if (
                            shown & ~solver.game.allowed
                            or needs & ~shown
                            or avoids & shown
                            or not space.issuperset(held)
                        ):
                            continue
                        errors = solver.game.errors(held[0])
                        if kind == tables.STUCK:
                            cost = brute.non_adaptive(game, held, space)
                        elif avoids & errors:
                            cost = quickest_by(game, held[0], space, list(members(errors & ~avoids)))
                            checked[3] += 1
                        else:
                            cost = adaptive(game, held[0], space)
                        assert (cost <= fact["rounds"]) == (kind == kernels.WINS)
                        checked[kind] += 1
    assert min(checked) > 30


def test_pauses_and_forgotten_orders_change_no_answer(monkeypatch):
    monkeypatch.setattr(kernels, "SLICE", 1)
    monkeypatch.setattr(moves, "ORDER_BYTES", 0)
    for rng, game, solver in searches(1, 60):
        ask_at_random(rng, game, solver)


@pytest.mark.parametrize("table", [tables.HYPOTHESES, tables.BLOCKS, tables.FACTS])
def test_an_eviction_changes_no_answer(table):
    for rng, game, solver in searches(2, 40):
        ask_at_random(rng, game, solver)
        solver.tables, evicted = tables.make_room(solver.tables, table, memory=0)
        assert evicted
        ask_at_random(rng, game, solver)


def test_full_tables_evict_and_stay_within_their_memory(monkeypatch):
    evictions, evict = [], tables._evict
    monkeypatch.setattr(tables, "_evict", lambda t, full: (evictions.append(full), evict(t, full)))
    instance = two_rec(5).replace(start="0,0-0,4+2,1-3,4", target="3,3-4,3")
    roomy, tight = FactSearch(instance.game, ot.Budget()), FactSearch(instance.game, ot.Budget(), memory=1_400_000)
    for rounds in (7, 8):
        assert (
            tight.non_adaptive([instance.start], 0, rounds).wins == roomy.non_adaptive([instance.start], 0, rounds).wins
        )
    assert tables.FACTS in evictions
    assert sum(table.nbytes for table in tight.tables[1:9]) < 1_400_000


def test_no_sequence_that_misses_a_landmark_teaches():
    found = 0
    for rng, game, solver in searches(3, 200, Search):
        start = rng.randrange(len(game.rows))
        marks = landmarks(solver, [start])
        for mark in marks:
            states = [(frozenset([start]), game.everyone)]
            for state in states:
                after = {brute.step(game, *state, x) for x in game.examples if not mark.examples >> x & 1}
                states += after - set(states)
            assert all(held for held, _ in states)
        least = hitting_set(solver, marks).upper
        assert (inf if least is None else least) <= brute.non_adaptive(game, [start])
        found += len(marks)
    assert found > 100


def test_cached_kernels_work_in_a_second_process():
    program = "import optteach as ot; g = ot.gap(ot.load('two-rec:4')); print(g.adaptive.value, g.non_adaptive.value)"
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["4", "8"]
