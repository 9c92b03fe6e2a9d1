"""The facts, bounds and tables of the search, one by one."""

import subprocess
import sys
from random import Random

import pytest
from brute import game as brute

import optteach as ot
from optteach.families.two_rec import two_rec
from optteach.game import moves as learners
from optteach.game import search, tables
from optteach.game.landmarks import hitting_set, landmarks
from optteach.game.search import Search
from optteach.jit.masks import from_array
from optteach.model.bits import members


def searches(seed, count, **options):
    rng = Random(seed)
    for _ in range(count):
        game = brute.any_game(rng, most_rows=18)
        instance = ot.Instance(game.rows, [list(row) for row in game.sigma], target=0)
        yield rng, game, Search(instance.game, ot.Budget(), **options)


def space_after(game, shown):
    return frozenset(h for h in game.everyone if not any(game.rows[h][x] for x in members(shown)))


def ask_at_random(rng, game, solver):
    for _ in range(6):
        shown = rng.getrandbits(solver.examples) & rng.getrandbits(solver.examples)
        if others := sorted(space_after(game, shown) - {0}):
            held, space = rng.sample(others, rng.randint(1, len(others))), space_after(game, shown)
            adaptive, fixed, slack = (
                brute.adaptive(game, held[0], space),
                brute.non_adaptive(game, held, space),
                rng.randint(0, 1),
            )
            assert not solver.can_win(held[0], shown, adaptive - 1)
            assert solver.can_win(held[0], shown, adaptive + slack)
            assert not solver.non_adaptive(held, shown, fixed - 1).wins
            assert solver.non_adaptive(held, shown, fixed + slack).wins


def test_every_stored_fact_holds_in_every_history_that_it_claims():
    checked = [0, 0, 0]
    for rng, game, solver in searches(0, 60):
        ask_at_random(rng, game, solver)
        t = solver.tables
        for own in t.hypotheses[1 : t.state["used"][0][tables.HYPOTHESES]]:
            for kind in (tables.SURVIVES, tables.WINS, tables.STUCK):
                facts = t.facts[own["start"][kind] :][: own["size"][kind]]
                for fact, needs, avoids in zip(
                    facts, from_array(facts["needs"]), from_array(facts["avoids"]), strict=True
                ):
                    held = t.hypotheses["key"][t.members[fact["start"] :][: fact["size"]]].tolist() or [int(own["key"])]
                    for shown in range(1 << solver.examples):
                        space = space_after(game, shown)
                        if needs & ~shown or avoids & shown or not space.issuperset(held):
                            continue
                        cost = (
                            brute.non_adaptive(game, held, space)
                            if kind == tables.STUCK
                            else brute.adaptive(game, held[0], space)
                        )
                        assert (cost <= fact["rounds"]) == (kind == tables.WINS)
                        checked[kind] += 1
    assert min(checked) > 100


def test_pauses_and_forgotten_orders_change_no_answer(monkeypatch):
    monkeypatch.setattr(search, "SLICE", 0)
    monkeypatch.setattr(learners, "ORDER_BYTES", 0)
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
    roomy, tight = Search(instance.game, ot.Budget()), Search(instance.game, ot.Budget(), memory=1_400_000)
    for rounds in (7, 8):
        assert (
            tight.non_adaptive([instance.start], 0, rounds).wins == roomy.non_adaptive([instance.start], 0, rounds).wins
        )
    assert tables.FACTS in evictions
    assert sum(table.nbytes for table in tight.tables[1:9]) < 1_400_000


def test_no_sequence_that_misses_a_landmark_teaches():
    found = 0
    for rng, game, solver in searches(3, 200):
        start = rng.randrange(len(game.rows))
        marks = landmarks(solver, [start])
        for mark in marks:
            states = [(frozenset([start]), game.everyone)]
            for state in states:
                after = {brute.step(game, *state, x) for x in game.examples if not mark.examples >> x & 1}
                states += after - set(states)
            assert all(held for held, _ in states)
        assert hitting_set(solver, marks).upper <= brute.non_adaptive(game, [start])
        found += len(marks)
    assert found > 100


def test_cached_kernels_work_in_a_second_process():
    program = "import optteach as ot; g = ot.gap(ot.load('two-rec:4')); print(g.adaptive.value, g.non_adaptive.value)"
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["4", "8"]
