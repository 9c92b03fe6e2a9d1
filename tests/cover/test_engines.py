"""Every engine, and every method inside `search`, against brute force."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from brute.cover import optimal_covers
from pysat.examples.hitman import Hitman

from optteach import Budget, InputError
from optteach.cover import cores, cp_sat, ilp, search, solve, trees
from optteach.cover.elimination import Elimination
from optteach.cover.listing import optimal_covers as list_optimal
from optteach.cover.problem import Bounds, Cover, positions
from optteach.cover.reductions import reduce
from optteach.cover.rows import DONE, FOUND
from optteach.cover.sparse import Sparse
from optteach.cover.symmetry import Case, Symmetries
from optteach.model.engines import ENGINES


def cover_of(rows, examples, costs=None):
    return Cover.from_masks([sum(1 << j for j in row) for row in rows], examples, costs)


def rows_of(flags):
    return [set(np.flatnonzero(row).tolist()) for row in flags if row.any()]


def random_problem(seed):
    rng = random.Random(seed)
    examples, density = rng.randint(1, 11), rng.choice([0.1, 0.25, 0.5])
    rows = [
        {j for j in range(examples) if rng.random() < density} | {rng.randrange(examples), rng.randrange(examples)}
        for _ in range(rng.choice([1, 5, 12, 30, 90]))
    ]
    costs = rng.choice([None, None, [rng.randint(1, 9) for _ in range(examples)], rng.choices(range(4), k=examples)])
    return rows, examples, costs


def symmetric_problem(seed):
    """The rotations of a few rows, within one ring of columns or two."""
    rng = random.Random(seed)
    ring, rings = rng.choice([(7, 1), (9, 1), (11, 1), (12, 1), (4, 2), (5, 2), (6, 2)])
    seeds = [rng.sample(range(ring * rings), rng.randint(2, 4)) for _ in range(rng.randint(1, 3))]
    rows = [{j - j % ring + (j + turn) % ring for j in row} for row in seeds for turn in range(ring)]
    costs = rng.choice(
        [None, None, [2 + j // ring for j in range(ring * rings)], [2 + j % 2 for j in range(ring * rings)]]
    )
    return rows, ring * rings, costs


def spread(rows, examples, costs):
    """The same problem on more than 64 columns, with the others in no row."""
    wide_costs = costs and [costs[j // 19] for j in range(19 * examples)]
    return [{19 * j for j in row} for row in rows], 19 * examples, wide_costs


def exhaust(tree, cover, work):
    """The least weight that a tree finds, in turns of some work."""
    best = cover.total + 1
    while (status := tree.advance(best - 1, work)[0]) != DONE:
        if status == FOUND:
            assert not cover.missed(tree.found()).any()
            assert cover.weight(tree.found()) < best
            best = cover.weight(tree.found())
    return best


def lagrange_tree(cover, _limit):
    return trees.LagrangeTree(Sparse.of(cover))


@pytest.mark.parametrize("engine", ENGINES)
def test_engines_equal_brute_force(engine):
    for seed in range(120):
        problem = random_problem(seed)
        best, covers = optimal_covers(*problem)
        for shape, step in ((problem, 1), (spread(*problem), 19)):
            solution = solve.solve(cover_of(*shape), Budget(), engine)
            assert (solution.lower, solution.upper, solution.stopped) == (best, best, None)
            assert tuple(j // step for j in solution.columns) in covers


@pytest.mark.parametrize(
    "improve", [cp_sat.improve, ilp.improve, lambda bounds, budget: search.Search(bounds).run(budget)]
)
def test_engines_need_no_reductions_or_first_bounds(improve):
    for seed in range(60):
        rows, examples, costs = random_problem(seed)
        cover = cover_of(rows, examples, costs)
        bounds = Bounds(cover, range(examples))
        improve(bounds, Budget())
        assert bounds.lower * cover.unit == bounds.upper * cover.unit == optimal_covers(rows, examples, costs)[0]


@pytest.mark.parametrize("new_tree", [trees.BitsetTree, lagrange_tree])
def test_trees_prune_no_optimum_and_resume(new_tree):
    for seed in range(300):
        problem = random_problem(seed)
        cover = cover_of(*(spread(*problem) if seed % 3 == 0 else problem))
        best = optimal_covers(*problem)[0] / cover.unit
        assert exhaust(new_tree(cover, cover.total), cover, work=1) == best
        tight = new_tree(cover, int(best))
        assert tight.advance(int(best), 10**9)[0] == FOUND
        assert tight.floor <= best


@pytest.mark.parametrize("problem", [random_problem, symmetric_problem])
def test_elimination_equals_brute_force(problem):
    for seed in range(300):
        small, step = problem(seed), 19 if seed % 3 == 0 else 1
        columns = Elimination.plan(cover_of(*(spread(*small) if step > 1 else small))).solve()
        assert tuple(sorted(j // step for j in columns)) in optimal_covers(*small)[1]


def test_a_long_narrow_cover_is_solved_and_a_wide_one_is_not_planned():
    rng = random.Random(0)
    rows = [{i, *rng.sample(range(i + 1, i + 8), 2)} for i in range(150) for _ in range(2)]
    cover = cover_of(rows, 160, [rng.randint(2, 3) for _ in range(160)])
    columns, other = Elimination.plan(cover).solve(), solve.solve(cover, Budget(), "cp-sat")
    assert not cover.missed(columns).any()
    assert cover.weight(columns) == other.lower == solve.solve(cover, Budget()).upper
    assert Elimination.plan(cover_of([{a, b} for a in range(30) for b in range(a)], 30)) is None


@pytest.mark.parametrize("problem", [random_problem, symmetric_problem])
def test_bounds_are_true_between_all_turns(problem, monkeypatch):
    """With tiny turns, a small cover meets the climb from below and the symmetry, which only long searches do."""
    for module, name, value in [(search, "FIRST_TURN", 8), (search, "SLICE", 200), (trees, "TRIAL", 100)]:
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(Elimination, "plan", lambda _: None)  # it would end most of these at once
    for seed in range(60):
        cover = cover_of(*problem(seed))
        best, bounds = optimal_covers(*problem(seed))[0] / cover.unit, Bounds(cover, range(cover.column_count))
        searching = search.Search(bounds)
        while not bounds.closed:
            searching.run(Budget(), work=1)
            assert bounds.lower <= best <= bounds.upper == cover.weight(bounds.columns)
            assert not cover.missed(bounds.columns).any()


def graph_problem(seed):
    """Pairs, which form cliques, and some longer rows."""
    rng = random.Random(seed)
    rows = [set(rng.sample(range(10), rng.choice([2, 2, 2, 3]))) for _ in range(rng.choice([12, 25, 50]))]
    return rows, 10, rng.choice([None, rng.choices(range(9), k=10), rng.choices([1, 10, 11, 500], k=10)])


@pytest.mark.parametrize("attempt", [0, 1])
@pytest.mark.parametrize("problem", [random_problem, symmetric_problem, graph_problem])
def test_cores_give_true_bounds_at_every_step(problem, attempt):
    for seed in range(150):
        cover = cover_of(*problem(seed))
        best, searching = optimal_covers(*problem(seed))[0] / cover.unit, cores._Attempt(cover, attempt)
        while searching.lower < searching.upper:
            next(searching.steps)
            assert searching.lower <= best <= searching.upper
        assert not cover.missed(searching.best).any() and cover.weight(searching.best) == best


def test_cores_resume_and_begin_again(monkeypatch):
    monkeypatch.setattr(cores, "PATIENCE", 1)
    for seed in range(20):
        cover = cover_of(*graph_problem(seed))
        bounds = Bounds(cover, range(10))
        guided = cores.Cores(bounds)
        while not bounds.closed:
            guided.run(Budget(), work=1)
        assert bounds.lower * cover.unit == optimal_covers(*graph_problem(seed))[0]


def test_a_large_sparse_cover_is_proved_and_its_bounds_are_told():
    """The dominating sets of a grid with a quarter of its edges removed. The optimum is checked by RC2."""
    rng, side, told = random.Random(0), 24, []
    near = [{i} for i in range(side * side)]
    for i, step in product(range(side * side), (1, side)):
        if i + step < side * side and (step > 1 or (i + 1) % side) and rng.random() < 0.75:
            near[i].add(i + step), near[i + step].add(i)
    solution = solve.solve(cover_of(near, side * side), Budget(), on_bounds=lambda *bounds: told.append(bounds))
    with Hitman(bootstrap_with=near, htype="sorted", mxs_adapt=True, mxs_exhaust=True, mxs_minz=True) as peer:
        assert told[-1] == (solution.lower, solution.upper) == (len(peer.get()),) * 2
    lowers, uppers = zip(*told, strict=True)
    assert len(told) > 2 and list(lowers) == sorted(lowers) and list(uppers) == sorted(uppers, reverse=True)


def test_cp_sat_gives_true_bounds_when_its_effort_ends():
    unfinished = 0
    for seed in range(4):
        rng = np.random.default_rng(seed)
        flags = rng.random((120, 60)) < 0.12
        cover = cover_of(rows_of(flags), 60, (3 * rng.integers(5, 9, 60) + seed % 2).tolist())
        best = solve.solve(cover, Budget(), "search").upper / cover.unit
        for effort in (0, 0.001, 0.03):
            bounds = Bounds(cover, range(60))
            cp_sat.improve(bounds, Budget(), effort)
            assert bounds.lower <= best <= bounds.upper
            unfinished += 0 < bounds.lower < bounds.upper
    assert unfinished


@pytest.mark.parametrize(
    ("count", "examples", "density"), [(150, 18, 0.5), (300, 16, 0.7), (70, 70, 0.6), (500, 66, 0.8)]
)
def test_last_three_columns_beyond_the_sampled_rows(count, examples, density):
    for seed in range(3 if examples > 64 else 15):
        flags = np.random.default_rng(seed).random((count, examples)) < density
        rows = rows_of(flags)
        cover = cover_of(rows, examples)
        best = optimal_covers(rows, examples)[0] if examples < 64 else exhaust(lagrange_tree(cover, 0), cover, 10**9)
        assert exhaust(trees.BitsetTree(cover, examples), cover, 10**9) == best


@pytest.mark.parametrize("mostly_taken", [False, True])
@pytest.mark.parametrize("new_tree", [trees.BitsetTree, lagrange_tree])
def test_orbital_branching_keeps_an_optimum(new_tree, mostly_taken, monkeypatch):
    monkeypatch.setattr(trees, "TRIAL", 0)
    for seed in range(60):
        problem = symmetric_problem(seed)
        cover = cover_of(*problem)
        tree = trees.OrbitTree(cover, new_tree, mostly_taken)
        assert exhaust(tree, cover, 10**6) * cover.unit == optimal_covers(*problem)[0]


def test_orbits_are_found_and_look_alikes_are_not():
    def ring(first, length):
        return [{first + j, first + (j + 1) % length} for j in range(length)]

    assert Symmetries(Case.of(cover_of(ring(0, 9), 9))).orbit() == list(range(9))
    # Colour refinement cannot tell a hexagon's corners from two triangles'.
    assert Symmetries(Case.of(cover_of(ring(0, 6) + ring(6, 3) + ring(9, 3), 12))).orbit() == list(range(6))


def test_lines_of_a_four_dimensional_space_are_covered_by_symmetry():
    """The points left over hold no line: a cap, of which the largest in AG(4, 3) has 20 points."""
    points = {point: j for j, point in enumerate(product(range(3), repeat=4))}
    lines = {
        frozenset((points[a], points[b], points[tuple(-(x + y) % 3 for x, y in zip(a, b, strict=True))]))
        for a, b in product(points, points)
        if a < b
    }
    solution = solve.solve(cover_of(sorted(map(sorted, lines)), 81), Budget(), "search")
    assert solution.lower == solution.upper == 81 - 20


def test_reductions_keep_the_least_weight():
    for seed in range(300):
        rows, examples, costs = random_problem(seed)
        cover = cover_of(rows, examples, costs)
        chosen, parts = reduce(cover)
        for part in parts:
            own = [set(positions(row).tolist()) for row in part.cover.rows]
            chosen += tuple(
                part.columns[j] for j in optimal_covers(own, part.cover.column_count, part.cover.weights)[1][0]
            )
        assert tuple(sorted(chosen)) in optimal_covers(rows, examples, costs)[1]


def test_reductions_leave_only_the_hard_parts():
    triangle, square = [{0, 1}, {1, 2}, {0, 2}, {0, 1, 2}, {1, 0}], [{3, 4}, {4, 5}, {5, 6}, {6, 3, 7}]
    taken, parts = reduce(cover_of([*square, *triangle, {8}, {8, 0, 3}], 9))
    assert taken == (8,)
    assert [(part.columns, len(part.cover.rows)) for part in parts] == [([0, 1, 2], 3), ([3, 4, 5, 6], 4)]


@pytest.mark.parametrize("shallow", [0, 10**6])
def test_listing_finds_every_optimum_once(shallow, monkeypatch):
    monkeypatch.setattr(search.bitset, "SHALLOW", shallow)
    for seed in range(150):
        rows, examples, costs = random_problem(seed)
        covers = optimal_covers(rows, examples, costs)[1]
        assert list_optimal(cover_of(rows, examples, costs), covers[-1], Budget()) == (covers, None)
        if 0 not in (costs or ()):
            wide = cover_of(*spread(rows, examples, costs))
            least = wide.weight([19 * j for j in covers[0]])
            found = search.covers_within(wide, least.__int__, len(covers[0]), Budget())
            assert sorted(tuple(j // 19 for j in columns) for columns in found) == sorted(covers)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: Fraction(str(rng.random())),
        lambda rng: rng.choice([0, 1, 2, 3, 10**40, 10**40 + 1]),
        lambda rng: 2**70 + rng.randrange(3),
        lambda rng: Fraction(1, rng.randint(1, 10**6)),
    ],
)
def test_auto_is_exact_for_any_costs(draw):
    for seed in range(60):
        rows, examples, _ = random_problem(seed)
        rng = random.Random(seed)
        costs = [draw(rng) for _ in range(examples)]
        best, covers = optimal_covers(rows, examples, costs)
        solution = solve.solve(cover := cover_of(rows, examples, costs), Budget())
        assert solution.lower == solution.upper == best
        assert list_optimal(cover, solution.columns, Budget()) == (covers, None)


@pytest.mark.parametrize("engine", solve.MAX_WEIGHT)
def test_named_engines_are_exact_up_to_their_limit_and_refuse_beyond(engine):
    for seed in range(40):
        rows, examples, _ = symmetric_problem(seed)
        rng = random.Random(seed)
        costs = [solve.MAX_WEIGHT[engine] // examples - rng.randrange(4) for _ in range(examples)]
        solution = solve.solve(cover_of(rows, examples, costs), Budget(), engine)
        assert solution.lower == solution.upper == optimal_covers(rows, examples, costs)[0]
    with pytest.raises(InputError, match="too large or too fine"):
        solve.solve(cover_of([{0, 1}], 2, [solve.MAX_WEIGHT[engine], 1]), Budget(), engine)


def test_auto_hands_bounds_to_cp_sat(monkeypatch):
    """A chain of cliques is beyond both trees, and trivial with clique cuts."""
    monkeypatch.setattr(solve, "FIRST_ROUND", 0.01)
    rows = [{5 * clique + a, 5 * clique + b} for clique in range(30) for a in range(5) for b in range(a)]
    rows += [{5 * clique, 5 * clique + 6} for clique in range(29)]
    rows += [{5 * clique + a, 5 * clique + a + 5} for clique in range(29) for a in (2, 3, 4)]
    solution = solve.solve(cover_of(rows, 150), Budget())
    assert solution.lower == solution.upper == 30 * 4


@pytest.mark.parametrize("engine", ENGINES)
def test_empty_problems(engine):
    assert solve.solve(cover_of([], 3), Budget(), engine) == solve.Solution(0, 0, ())
    assert solve.solve(cover_of([], 0, []), Budget(), engine) == solve.Solution(0, 0, ())
    assert solve.solve(cover_of([{0}, set()], 3), Budget(), engine) == solve.Solution(None, None, None)
    assert solve.solve(cover_of([{0, 1}], 2, [0, 0]), Budget(), engine) == solve.Solution(0, 0, (0,))


@pytest.mark.parametrize("engine", ENGINES)
def test_same_input_gives_same_cover(engine):
    flags = np.random.default_rng(0).random((90, 80)) < 0.08
    cover = cover_of(rows_of(flags), 80)
    assert solve.solve(cover, Budget(), engine) == solve.solve(cover, Budget(), engine)
