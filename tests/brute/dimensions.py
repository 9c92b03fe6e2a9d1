"""The measures of a class, straight from their definitions. A class is a list of distinct tuples."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, count, permutations, product
from math import factorial, prod


def subsets(width, size):
    return combinations(range(width), size)


def differ(a, b, examples):
    return any(a[x] != b[x] for x in examples)


def teaching_size(target, rows):
    rivals = [row for row in rows if row != target]
    return next(k for k in count() for s in subsets(len(target), k) if all(differ(target, r, s) for r in rivals))


def rtd(rows):
    worst = 0
    while rows:
        sizes = [teaching_size(row, rows) for row in rows]
        worst = max(worst, min(sizes))
        rows = [row for row, size in zip(rows, sizes, strict=True) if size > min(sizes)]
    return worst


def pbtd(rows):
    """The best of all orders. Ties only add rivals, so strict orders suffice."""
    size = cache(teaching_size)
    return min(max(size(h, frozenset(order[:i])) for i, h in enumerate(order)) for order in permutations(rows))


def vcd(rows):
    width = len(rows[0])
    return max(
        k for k in range(width + 1) for s in subsets(width, k) if len({tuple(r[x] for x in s) for r in rows}) == 2**k
    )


def nctd(rows):
    def extends(teacher, options):
        if len(teacher) == len(rows):
            return True
        row = rows[len(teacher)]
        return any(
            all(differ(row, other, own + theirs) for other, theirs in zip(rows, teacher, strict=False))
            and extends([*teacher, own], options)
            for own in options
        )

    return next(k for k in count() if extends([], list(subsets(len(rows[0]), k))))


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


def check_witness(rows, result):
    """Assert that a result's witnesses show its bounds. Hypotheses and examples are named by their positions."""
    if result.measure == "rtd":
        plan = list(result.plan.items())
        assert sorted(result.plan) == list(range(len(rows))) and max(len(s) for _, s in plan) == result.upper
        assert all(differ(rows[h], rows[g], s) for (h, s), (g, _) in combinations(plan, 2))
        if len(rows) < 100:
            core = [rows[h] for h in result.core]
            assert min(teaching_size(row, core) for row in core) >= result.lower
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
