"""The measures of a class, straight from their definitions. A class is a list of distinct tuples."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, count, permutations, product
from math import factorial, inf, prod


def subsets(width, size):
    return combinations(range(width), size)


def differ(a, b, examples):
    return any(a[x] != b[x] for x in examples)


def may_show(row, allowed):
    if isinstance(allowed, str):
        return [x for x, label in enumerate(row) if label == (allowed == "positive")]
    return range(len(row)) if allowed is None else allowed


def teaching_size(target, rows, allowed=None):
    rivals, own = [row for row in rows if row != target], may_show(target, allowed)
    sets = (s for k in range(len(own) + 1) for s in combinations(own, k))
    return next((len(s) for s in sets if all(differ(target, r, s) for r in rivals)), inf)


def rtd(rows, allowed=None):
    worst = 0
    while rows:
        sizes = [teaching_size(row, rows, allowed) for row in rows]
        worst = max(worst, min(sizes))
        rows = [row for row, size in zip(rows, sizes, strict=True) if size > min(sizes)]
    return worst


def pbtd(rows, allowed=None):
    """The best of all orders. Ties only add rivals, so strict orders suffice."""
    size = cache(lambda target, rivals: teaching_size(target, rivals, allowed))
    return min(max(size(h, frozenset(order[:i])) for i, h in enumerate(order)) for order in permutations(rows))


def reached(rows, orders, start, rounds, allowed=None):
    """The rows that some examples of their own lead to, if from each row the learner follows its order."""
    found = {start}
    for target in rows:
        for sequence in product(may_show(target, allowed), repeat=rounds):
            held = start
            for i in range(rounds):
                held = next(row for row in orders[held] if not differ(row, target, sequence[: i + 1]))
            found |= {held} & {target}
    return found


def pbtd_local(rows, starts, allowed=None):
    """Every strict sticky order for every row."""
    each = [[(row, *rest) for rest in permutations(r for r in rows if r != row)] for row in rows]
    for rounds in range(len(rows[0]) + 1):
        for chosen in product(*each):
            orders = dict(zip(rows, chosen, strict=True))
            if all(len(reached(rows, orders, start, rounds, allowed)) == len(rows) for start in starts):
                return rounds
    return inf


def symmetries(rows, keeps_labels=False):
    """Every permutation of the rows of a binary class that permuting the examples and flipping labels brings about."""
    width, place = len(rows[0]), {row: i for i, row in enumerate(rows)}
    images = (
        tuple(place.get(tuple(row[x] ^ flip for x, flip in zip(order, flips, strict=True))) for row in rows)
        for order in permutations(range(width))
        for flips in product((0,) if keeps_labels else (0, 1), repeat=width)
    )
    return {image for image in images if None not in image}


def vcd(rows):
    width = len(rows[0])
    return max(
        k for k in range(width + 1) for s in subsets(width, k) if len({tuple(r[x] for x in s) for r in rows}) == 2**k
    )


def nctd(rows, allowed=None):
    def extends(teacher, k):
        if len(teacher) == len(rows):
            return True
        row = rows[len(teacher)]
        return any(
            all(differ(row, other, own + theirs) for other, theirs in zip(rows, teacher, strict=False))
            and extends([*teacher, own], k)
            for own in combinations(may_show(row, allowed), min(k, len(may_show(row, allowed))))
        )

    return next((k for k in range(len(rows[0]) + 1) if extends([], k)), inf)


def queries(rows):
    @cache
    def depth(alive):
        if len(alive) == 1:
            return 0
        splits = [{frozenset(r for r in alive if r[x] == row[x]) for row in alive} for x in range(len(min(rows)))]
        return 1 + min(max(map(depth, parts)) for parts in splits if len(parts) > 1)

    return depth(frozenset(rows))


def games(rows, hamming):
    """The measures adaptive, non-adaptive and gap. Any example may be shown at any time."""
    examples = range(len(rows[0]))

    @cache
    def moves(target, held, shown):
        sigma = {r: hamming * sum(r[x] != held[x] for x in examples) for r in rows if not differ(r, target, shown)}
        return [r for r in sigma if sigma[r] == min(sigma.values())]

    @cache
    def wins(target, held, shown, rounds):
        return held == target or (
            rounds > 0
            and any(
                all(wins(target, r, shown | {x}, rounds - 1) for r in moves(target, held, shown | {x}))
                for x in examples
            )
        )

    def works(target, start, sequence):
        held = {start} - {target}
        for i in range(len(sequence)):
            held = {r for h in held for r in moves(target, h, frozenset(sequence[: i + 1]))} - {target}
        return not held

    costs = [
        (
            next(k for k in count() if wins(target, start, frozenset(), k)),
            next(k for k in count() for sequence in product(examples, repeat=k) if works(target, start, sequence)),
        )
        for target, start in product(rows, rows)
    ]
    return max(a for a, _ in costs), max(n for _, n in costs), max(n - a for a, n in costs)


def canonical(numbers, width):
    """The least relabelling of a class whose rows are numbers."""
    return min(
        tuple(sorted(sum(((row ^ flips) >> x & 1) << i for i, x in enumerate(order)) for row in numbers))
        for order in permutations(range(width))
        for flips in numbers
    )


def burnside(width, largest):
    """How many classes of each size there are up to relabelling: the mean number that a relabelling leaves as they are.

    A relabelling moves the examples in cycles, and flips an odd or an even number of labels along each. Those with the
    same cycles are conjugate, so one stands for all. A class is left as it is if it consists of whole orbits of rows.
    """

    def kinds(left, least):
        if left == 0:
            yield ()
        for cycle in product(range(1, left + 1), (0, 1)):
            if cycle >= least:
                yield from ((cycle, *rest) for rest in kinds(left - cycle[0], cycle))

    def moved(row, cycles):
        image = ()
        for length, flip in cycles:
            image, row = (*image, *row[1:length], row[0] ^ flip), row[length:]
        return image

    counts = [0] * (largest + 1)
    for cycles in kinds(width, (1, 0)):
        share = Fraction(1, prod((2 * length) ** n * factorial(n) for (length, _), n in Counter(cycles).items()))
        unseen, fixed = set(product((0, 1), repeat=width)), [1] + [0] * largest
        while unseen:
            row, orbit = unseen.pop(), 1
            while (row := moved(row, cycles)) in unseen:
                unseen.remove(row)
                orbit += 1
            fixed = [ways + (fixed[size - orbit] if size >= orbit else 0) for size, ways in enumerate(fixed)]
        counts = [total + share * ways for total, ways in zip(counts, fixed, strict=True)]
    return tuple(counts)


def random_rows(rng, most_rows, most_examples, labels=2):
    """A seeded class, from sparse to even."""
    width, weights = rng.randint(1, most_examples), [rng.choice([1, 1, 3])] + [1] * (labels - 1)
    return list(dict.fromkeys(tuple(rng.choices(range(labels), weights, k=width)) for _ in range(most_rows)))[
        : rng.randint(1, most_rows)
    ]


def symmetric_rows(rng, width, seeds):
    """A binary class that a random permutation of the examples, with random flips, maps to itself."""
    order, flips = rng.sample(range(width), width), rng.choices((0, rng.randint(0, 1)), k=width)
    rows = {}
    for _ in range(seeds):
        row = tuple(rng.choices((0, 1), k=width))
        while row not in rows:
            rows[row] = None
            row = tuple(row[x] ^ flip for x, flip in zip(order, flips, strict=True))
    return rng.sample(sorted(rows), len(rows))


def check_witness(rows, result):
    """Assert that a result's witnesses show its bounds. Hypotheses and examples are named by their positions."""
    allowed = result.instance.allowed
    sets = getattr(result, "plan", None) or getattr(result, "teacher", None) or getattr(result, "sets", {})
    assert all(set(s or ()) <= set(may_show(rows[h], allowed)) for h, s in sets.items())
    if result.measure == "td":
        assert all(s is None or all(differ(rows[h], r, s) for r in rows if r != rows[h]) for h, s in sets.items())
    elif result.measure == "pbtd-local":
        assert all(
            ranks[h] == 0 and sorted(ranks) == list(range(len(rows))) for h, ranks in enumerate(result.preference)
        )
        orders = {
            rows[h]: [row for _, row in sorted(zip(ranks, rows, strict=True))]
            for h, ranks in enumerate(result.preference)
        }
        for start in result.instance.possible_starts:
            assert len(reached(rows, orders, rows[start], result.upper, allowed)) == len(rows)
    elif result.measure == "rtd":
        plan = list(result.plan.items())
        assert sorted(result.plan) == list(range(len(rows))) and max(len(s) for _, s in plan) == result.upper
        assert all(differ(rows[h], rows[g], s) for (h, s), (g, _) in combinations(plan, 2))
        if len(rows) < 100:
            core = [rows[h] for h in result.core]
            assert min(teaching_size(row, core, allowed) for row in core) >= result.lower
    elif result.measure == "nctd":
        assert len(result.teacher) == len(rows) and max(map(len, result.teacher.values())) == result.upper
        assert all(differ(rows[h], rows[g], s + t) for (h, s), (g, t) in combinations(result.teacher.items(), 2))
    elif result.measure == "vcd":
        assert len({tuple(row[x] for x in result.shattered) for row in rows}) == 2**result.lower
        assert len(result.shattered) == result.lower
    else:
        depths = []
        for h, row in enumerate(rows):
            node, depth = result.tree[0], 0
            while node.answers:
                node, depth = result.tree[dict(node.answers)[row[node.ask]]], depth + 1
            assert node.hypothesis == h
            depths.append(depth)
        assert max(depths) == result.upper
