"""Rules for vcd, queries, nctd and pbtd-local. A set of hypotheses is a mask of rows."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import combinations, count
from math import comb
from typing import Any

from optteach.checker.formulas import local_formula, no_clash_formula, refute
from optteach.checker.problems import Listed
from optteach.checker.reading import Rejected, TooLarge, Value, members, need, subset, union, whole

MAX_SEARCH = 3_000_000


def _counter(problem: Listed) -> Callable[[], None]:
    """Counts the steps of a search that the checker makes itself."""
    steps = count()

    def step() -> None:
        problem.tick()
        need(next(steps) < MAX_SEARCH, f"the search has more than {MAX_SEARCH:,} steps", TooLarge)

    return step


def _splits(problem: Listed) -> dict[int, list[int]]:
    """For each allowed example, the rows with each of its two labels."""
    need(not isinstance(problem.limit, str), "it has no meaning with positive or negative examples alone")
    splits = {x: problem.parts(x) for x in members(problem.allowed(problem.names[0]))}
    need(all(len(parts) <= 2 for parts in splits.values()), "it needs a binary class")
    return {x: parts for x, parts in splits.items() if len(parts) == 2}


def vcd_at_least(problem: Listed, claim: Any, value: Value) -> None:
    """A set on which the class has every labelling."""
    chosen = list(members(problem.mask(claim["lower"])))
    need(set(chosen) <= _splits(problem).keys(), "an example is constant, or not allowed")
    labellings = {tuple(row[x] for x in chosen) for row in problem.rows.values()}
    need(len(chosen) >= value and len(labellings) == 2 ** len(chosen), "the set is not shattered, or too small")


def vcd_at_most(problem: Listed, claim: Any, value: Value) -> None:
    """Try every larger set. Its subsets are shattered too, and have each labelling often enough for the rest."""
    step = _counter(problem)

    def shatters(cells: list[int], splits: list[list[int]], more: int) -> bool:
        """Whether `more` of these examples cut every cell in all ways."""
        enough, useful = 2 ** (more - 1), []
        for parts in splits:
            step()
            if all((cell & part).bit_count() >= enough for cell in cells for part in parts):
                useful.append(parts)
        if more == 1:
            return bool(useful)
        return any(
            shatters(sorted((c & part for c in cells for part in parts), key=int.bit_count), useful[i + 1 :], more - 1)
            for i, parts in enumerate(useful[: max(0, len(useful) - more + 1)])
        )

    splits = list(_splits(problem).values())
    need(value >= len(splits) or not shatters([problem.everyone], splits, int(value) + 1), "a larger set is shattered")


def queries_at_most(problem: Listed, claim: Any, value: Value) -> None:
    """A tree. A node has a branch for each label that can still come, in the order in which the table has them."""
    need(problem.limit is None, "it has no meaning with allowed examples")
    cases = [(0 if claim["upper"] else None, problem.everyone, 0)]
    for node, alive, depth in cases:
        problem.tick()
        need(depth <= value and (node is not None or alive.bit_count() == 1), "the tree leaves two hypotheses")
        if node is not None:
            data = claim["upper"][whole(node)]
            parts = [alive & part for part in problem.parts(problem.column[data["ask"]]) if alive & part]
            need(len(parts) > 1, "a query has only one answer")
            cases += [(child, part, depth + 1) for child, part in zip(data["next"], parts, strict=True)]


def queries_at_least(problem: Listed, claim: Any, value: Value) -> None:
    """Try every shallower tree. With b answers to a query, d queries identify at most b ** d hypotheses."""
    need(problem.limit is None, "it has no meaning with allowed examples")
    step, queries = _counter(problem), [problem.parts(x) for x in range(len(problem.examples))]

    @cache
    def resolves(alive: int, depth: int) -> bool:
        if (size := alive.bit_count()) == 1 or not depth:
            return size == 1
        options = []
        for parts in queries:
            step()
            options.append(sorted((alive & part for part in parts if alive & part), key=int.bit_count, reverse=True))
        options = sorted((parts for parts in options if len(parts) > 1), key=lambda parts: parts[0].bit_count())
        answers, left = max(map(len, options)), size
        for asked, parts in enumerate(options[:depth], 1):
            left -= size - parts[0].bit_count()  # the commonest answers to so many queries lose no more than this
            if left > answers ** (depth - asked):
                return False
        return any(all(resolves(part, depth - 1) for part in parts) for parts in options)

    need(not value or not resolves(problem.everyone, _below(problem, value)), "a shallower tree exists")


def nctd_at_most(problem: Listed, claim: Any, value: Value) -> None:
    """A set for each hypothesis, such that no two fit each other's."""
    sets = {h: problem.mask(claim["upper"][h]) for h in problem.names}
    for h, own in sets.items():
        problem.tick()
        need(own.bit_count() <= value and subset(own, problem.allowed(h)), "a set is too large, or not allowed")
        for g in problem.consistent(h, own):
            if g != h and all(problem.rows[g][x] == problem.rows[h][x] for x in members(sets[g])):
                raise Rejected(f"{h!r} and {g!r} clash")


def nctd_at_least(problem: Listed, claim: Any, value: Value) -> None:
    """The members of a subclass cannot do with k examples each."""
    if not value:
        return
    proof, k = claim["lower"], _below(problem, value)
    core = list(dict.fromkeys(proof["core"]))
    rows = [problem.rows[h] for h in core]
    match proof["by"]:
        case "edges":  # of rows that differ on one example alone, all but one need it
            others = (len({row[:x] + row[x + 1 :] for row in rows}) for x in range(len(problem.examples)))
            need(sum(len(rows) - distinct for distinct in others) > k * len(rows), "there are too few edges")
        case "samples":  # fill each set up to k examples: two equal labelled sets would clash
            varied = [n for column in zip(*rows, strict=True) if (n := len(set(column))) > 1]
            samples = [1] + [0] * min(k, len(varied))
            for labels in varied:
                samples = [same + labels * fewer for same, fewer in zip(samples, [0, *samples], strict=False)]
            need(samples[-1] < len(rows), "there are enough labelled sets")
        case "weights":
            _need_overweight(problem, core, k, proof["cells"])
        case "refutation":
            refute(no_clash_formula(problem, core, k), proof["clauses"])
        case _:
            raise Rejected("no such rule")


def _need_overweight(problem: Listed, core: list[str], k: int, cells: list[Any]) -> None:
    """A hypothesis claims each cell that it fits and that holds its set. Two that claim one cell would clash."""
    step, claimed = _counter(problem), 0
    cells = [(h, problem.mask(examples), whole(weight)) for h, examples, weight in cells]
    for h in core:
        allowed, weights = problem.allowed(h), Counter[tuple[int, ...]]()
        size = min(k, allowed.bit_count())  # a smaller set claims no less
        for owner, examples, weight in cells:
            for own in () if problem.errors(owner, h) & examples else combinations(members(examples & allowed), size):
                step()
                weights[own] += weight
        claimed += min(weights.values()) if len(weights) == comb(allowed.bit_count(), size) else 0
    need(claimed > sum(weight for _, _, weight in cells), "the hypotheses claim no more weight than there is")


def local_at_most(problem: Listed, claim: Any, value: Value) -> None:
    """A strict order from each hypothesis. Follow every sequence of labelled examples, and meet every target."""
    matrix, size, step = claim["upper"], len(problem.names), _counter(problem)
    sticky = all(len(set(row)) == len(row) == size and row[i] == min(row) for i, row in enumerate(matrix))
    need(sticky and len(matrix) == size, "each hypothesis needs a strict order, with itself first")
    allowed = list(map(problem.allowed, problem.names))
    # A labelled example is allowed for all the rows that agree with it, or for none.
    lessons = [
        p for x in range(len(problem.examples)) for p in problem.parts(x) if allowed[p.bit_length() - 1] >> x & 1
    ]

    def moved(h: int, alive: int) -> tuple[int, int]:
        step()
        return h if alive >> h & 1 else min(members(alive), key=matrix[h].__getitem__), alive

    for start in _local_starts(problem, claim):
        newest = {(problem.names.index(start), problem.everyone)}
        reached = 1 << problem.names.index(start)
        for _ in range(min(int(value), len(problem.examples))):
            newest = {moved(h, alive & p) for h, alive in newest for p in lessons if 0 != alive & p != alive}
            if (reached := reached | union(1 << h for h, _ in newest)) == problem.everyone:
                break
        need(reached == problem.everyone, f"some target is not reached from {start!r}")


def local_at_least(problem: Listed, claim: Any, value: Value) -> None:
    """No sticky preference does with k rounds. Breaking its ties by a fixed order makes it strict, and no worse."""
    starts, k = _local_starts(problem, claim), _below(problem, value)
    varied = [n for x in range(len(problem.examples)) if (n := len(problem.holders(x))) > 1]
    other_labels = max(varied, default=1) - 1

    @cache
    def reach(m: int, k: int) -> int:
        """The most other hypotheses that k rounds reach with m examples: j that agree, then one that does not."""
        histories = [comb(m, j) * (m - j) * other_labels for j in range(min(k, m))]
        total = sum(ways * (1 + reach(m - j - 1, k - j - 1)) for j, ways in enumerate(histories))
        # The learner's first choice differs on some a examples, and all histories that it fits end there.
        alike = (a * sum(comb(m - a, j) for j in range(k)) for a in range(1, m + 1))
        return total - (min(alike) - 1) if histories else 0

    match value and claim["lower"]["by"]:
        case 0:
            pass
        case "counting":
            need(1 + reach(len(varied), k) < len(problem.names), "there are enough histories")
        case "refutation":
            refute(local_formula(problem, starts, k), claim["lower"]["clauses"])
        case _:
            raise Rejected("no such rule")


def _local_starts(problem: Listed, claim: Any) -> list[str]:
    starts: list[str] = problem.names if claim["starts"] is None else claim["starts"]
    need(starts and set(starts) <= problem.rows.keys(), "it needs starts in the class")
    return starts


def _below(problem: Listed, bound: Value) -> int:
    """The largest size that a lower bound rules out. No set, tree or sticky learner gains by a repeated example."""
    return int(min(bound - 1, len(problem.examples)))
