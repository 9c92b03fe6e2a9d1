"""Exact active learning: the least depth of a tree of label queries that identifies any hypothesis.

The search asks whether a version space `V` can be resolved with `d` queries. It tries the most even query first, and
that query's largest part first. Three things prune it.

- *Counting.* If no query has more than `b` answers, `e` queries resolve at most `b^e` hypotheses. An adversary who
  gives each query its commonest answer in `V` loses at most the sum of the `i` largest minorities in `i` queries.
  What is left must fit in `b^(d - i)`, for every `i`.
- *Dominance.* A subset is never harder. When a part fails, so does every query that leaves that part whole.
- *Memory.* `V` is all the rows that agree with its last row on the columns where it is constant, so those two name
  it exactly. A table of fixed size keeps the depth at which it failed and the query that last worked.
"""

import numpy as np
from numpy.typing import NDArray

from optteach.dimensions.query_tree import Query, QueryDimension
from optteach.dimensions.witnesses import counted_class
from optteach.jit import inner, integer, kernel
from optteach.model.bits import pack, to_mask, word_count
from optteach.model.budget import Budget
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance

Numbers = NDArray[np.int64]
Codes = NDArray[np.int32]

MEMORY_BYTES = 2**27
WORK_PER_CALL = 20_000_000
SHORTEST = 20_000
"""How many rows `disjoint_bound` tries."""

_ENTER, _CHOOSE, _DESCEND, _SOLVED, _FAILED = range(5)
_BEGIN, _END, _QUERY, _PART, _ROOM, _HINT = range(6)
"""A level of the stack: its slice of the rows, its query, where its next part begins, the largest part that can be
resolved in time, and the query to try first."""
_WORKED, _FAILS_AT = -2, -1
"""An entry of the memory ends, after its key, with a query that worked and a depth that failed."""


def query_dimension(instance: Instance, time_limit: Budget) -> QueryDimension:
    """The measure `queries`, with a tree of that depth."""
    cls = counted_class(instance, "queries")
    search = _Search(cls)
    tree: list[Query] = []
    lower, upper = 0, None
    # With depth to spare the search never backs up, so its first tree is the greedy one.
    if search.resolves(search.deepest, time_limit):
        upper, tree = search.tree()
        lower = disjoint_bound(cls.codes, time_limit)
    while lower != upper and search.resolves(lower, time_limit, glance=True) is False:
        lower += 1
    while upper is not None and lower < upper and (found := search.resolves(upper - 1, time_limit)) is not None:
        if found:
            upper, tree = search.tree()
        else:
            lower = upper
    return QueryDimension(
        measure="queries", lower=lower, upper=upper, stopped=time_limit.stopped, instance=instance, tree=tuple(tree)
    )


def disjoint_bound(codes: Codes, budget: Budget) -> int:
    """An adversary with a fixed answer to each query loses at most one row a query, among rows whose departures from
    those answers are disjoint. The answers tried are the commonest labels, and the first, which suit sparse classes.
    """
    commonest = [np.bincount(column).argmax() for column in codes.T if not budget.stopped]
    most = 1
    for answers in (np.array(commonest, np.int32), 0):
        if budget.stopped:
            break
        departures, taken, count = pack(codes != answers), 0, 0
        for row in np.argsort(np.bitwise_count(departures).sum(axis=1), kind="stable")[:SHORTEST].tolist():
            mask = to_mask(departures[row])
            if not mask & taken:
                taken, count = taken | mask, count + 1
        most = max(most, count)
    return most - 1


class _Search:
    """The kernel's arrays. What it remembers holds for every depth."""

    def __init__(self, cls: HypothesisClass) -> None:
        count, examples = cls.codes.shape
        self.deepest = min(count - 1, examples)
        self._cls, self._codes = cls, cls.codes.T.copy()
        self._order, self._borders = np.arange(count), np.zeros((count + 1, 2), np.int64)
        self._stack = np.zeros((self.deepest + 1, 6), np.int64)
        self._largest = np.zeros((self.deepest + 1, examples), np.int64)
        self._keys = np.zeros((self.deepest + 1, 1 + word_count(examples)), np.int64)
        width = self._keys.shape[1] + 2
        self._memory = np.zeros((max(1, min(count**2 * examples, MEMORY_BYTES // (8 * width))), width), np.int64)
        self._scratch = np.zeros((3, max(count, cls.codes.max(initial=0)) + 1), np.int64)

    def resolves(self, depth: int, budget: Budget, glance: bool = False) -> bool | None:
        """Whether this many queries do; None if the budget ends, or a glance does not show it."""
        self._stack[0, :2] = 0, len(self._order)
        arrays = self._codes, self._order, self._borders, self._stack, self._largest, self._keys, self._memory
        level, step = 0, _ENTER
        while not budget.stopped:
            level, step = _search(*arrays, self._scratch, depth, level, step, WORK_PER_CALL)
            if level < 0:
                return step == _SOLVED
            if glance:
                break
        return None

    def tree(self) -> tuple[int, list[Query]]:
        """The depth and the nodes of the tree just found.

        Its leaves stand in `order`, and the border between two neighbours holds the level and the query that part them.
        """
        cls, borders = self._cls, self._borders.tolist()
        borders[0] = borders[-1] = [-1, 0]
        asked: dict[int, int] = {}
        children: list[list[int]] = []
        first_row: list[int] = []
        path: list[int] = []
        for i, row in enumerate(self._order.tolist()):
            level, column = borders[i]
            del path[level + 1 :]
            if path:
                asked[path[-1]] = column
            for _ in range(level, max(level, borders[i + 1][0]) + 1):
                if path:
                    children[path[-1]].append(len(children))
                path.append(len(children))
                children.append([])
                first_row.append(row)

        def query(node: int) -> Query:
            if node not in asked:
                leaf = cls.hypotheses[first_row[node]]
                return Query(None, (), leaf, twins=cls.twins.get(leaf, ()))
            example, rows = cls.examples[asked[node]], [first_row[child] for child in children[node]]
            labels = [cls.labels.item(row, asked[node]) for row in rows]
            words = tuple(cls.word(cls.hypotheses[row], example) for row in rows)
            return Query(example, tuple(zip(labels, children[node], strict=True)), words=words)

        return 1 + max(level for level, _ in borders), list(map(query, range(len(first_row))))


@kernel
def _search(
    codes: Codes,
    order: Numbers,
    borders: Numbers,
    stack: Numbers,
    largest: Numbers,
    keys: Numbers,
    memory: Numbers,
    scratch: Numbers,
    depth: int,
    level: int,
    step: int,
    work: int,
) -> tuple[int, int]:
    """Go on from a step at a level, for some work. Level -1 is the end.

    `largest[level, x]` is the size of the largest part that query `x` leaves, negated once `x` is ruled out there.
    """
    while level >= 0 and work > 0:
        frame, sizes, key = stack[level], largest[level], keys[level]
        rows = order[frame[_BEGIN] : frame[_END]]
        work -= len(codes) + len(rows)
        if step == _ENTER and len(rows) == 1:
            level, step = level - 1, _SOLVED
        elif step == _ENTER:
            work -= len(rows) * len(codes)
            whole = stack[level - 1, _END] - stack[level - 1, _BEGIN] if level else -1
            answers = _survey(codes, rows, largest[max(level - 1, 0)], whole, sizes, key, scratch[0])
            entry = memory[_slot(key, len(memory))]
            known = _holds(entry, key)
            if (known and entry[_FAILS_AT] >= depth - level) or _too_many(
                sizes, len(rows), answers, depth - level, scratch[0]
            ):
                level, step = level - 1, _FAILED
            else:
                frame[_ROOM] = min(len(rows) - 1, _capacity(answers, depth - level - 1))
                frame[_HINT] = entry[_WORKED] if known else -1
                step = _CHOOSE
        elif step == _FAILED:
            for x in range(len(sizes)):
                if abs(largest[level + 1, x]) == stack[level + 1, _END] - stack[level + 1, _BEGIN]:
                    sizes[x] = -abs(sizes[x])
            step = _CHOOSE
        elif step == _CHOOSE:
            best = _next_query(sizes, frame[_ROOM], frame[_HINT])
            if best < 0:
                _remember(memory, key, _FAILS_AT, depth - level)
                level, step = level - 1, _FAILED
            else:
                _sort_into_parts(codes[best], rows, scratch)
                frame[_QUERY], frame[_PART] = best, frame[_BEGIN]
                step = _DESCEND
        elif frame[_PART] == frame[_END]:
            _remember(memory, key, _WORKED, frame[_QUERY])
            level, step = level - 1, _SOLVED
        else:
            labels, begin = codes[frame[_QUERY]], frame[_PART]
            if begin > frame[_BEGIN]:
                borders[begin, 0], borders[begin, 1] = level, frame[_QUERY]
            while frame[_PART] < frame[_END] and labels[order[frame[_PART]]] == labels[order[begin]]:
                frame[_PART] += 1
            level, step = level + 1, _ENTER
            stack[level, _BEGIN], stack[level, _END] = begin, frame[_PART]
    return level, step


@inner
def _survey(
    codes: Codes, rows: Numbers, above: Numbers, whole: int, sizes: Numbers, key: Numbers, counts: Numbers
) -> int:
    """Fill in the rows' largest parts and their key, and give the most answers that a query has.

    `above` are the largest parts of their `whole` parent, whose constant columns need no look. `counts` stays zero.
    """
    for w in range(len(key)):
        key[w] = 0
    for row in rows:
        key[0] = max(key[0], row + 1)
    most = 1
    for x in range(len(codes)):
        size = len(rows)
        if abs(above[x]) != whole:
            size = answers = 0
            for row in rows:
                counts[codes[x, row]] += 1
            for row in rows:
                size, answers = max(size, counts[codes[x, row]]), answers + (counts[codes[x, row]] > 0)
                counts[codes[x, row]] = 0
            most = max(most, answers)
        sizes[x] = size
        key[1 + (x >> 6)] |= (size == len(rows)) << (x & 63)
    return most


@inner
def _capacity(answers: int, depth: int) -> int:
    """`answers ** depth`, or some number above any count of rows."""
    capacity = 1
    while depth > 0 and capacity < 1 << 30:
        capacity, depth = capacity * answers, depth - 1
    return capacity


@inner
def _too_many(sizes: Numbers, count: int, answers: int, depth: int, tally: Numbers) -> bool:
    """The counting bound. `tally` stays zero."""
    for size in sizes:
        tally[size] += 1
    left, size = count, 1
    while 1 < left <= _capacity(answers, depth):
        while size < count and tally[size] == 0:
            size += 1
        tally[size] -= 1
        left, depth = left - (count - size), depth - 1
    for size in range(count + 1):
        tally[size] = 0
    return left > 1


@inner
def _next_query(sizes: Numbers, room: int, hint: int) -> int:
    if hint >= 0 and 0 < sizes[hint] <= room:
        return hint
    best = -1
    for x in range(len(sizes)):
        if 0 < sizes[x] <= room:
            best, room = x, sizes[x] - 1
    return best


@inner
def _sort_into_parts(labels: Codes, rows: Numbers, scratch: Numbers) -> None:
    """Bring rows with the same label together, the commonest label first."""
    counts, places, copy = scratch[0], scratch[1], scratch[2]
    commonest = labels[rows[0]]
    for i in range(len(rows)):
        copy[i], label = rows[i], labels[rows[i]]
        counts[label] += 1
        if counts[label] > counts[commonest]:
            commonest = label
    places[commonest], free, counts[commonest] = 0, counts[commonest], 0
    for row in copy[: len(rows)]:
        label = labels[row]
        if counts[label]:
            places[label], free, counts[label] = free, free + counts[label], 0
        rows[places[label]] = row
        places[label] += 1


@inner
def _slot(key: Numbers, slots: int) -> int:
    mixed = 0
    for word in key:
        mixed = integer((mixed ^ word) * 0x2545F4914F6CDD1D)
        mixed ^= mixed >> 29
    return mixed % slots


@inner
def _holds(entry: Numbers, key: Numbers) -> bool:
    same = 0
    while same < len(key) and entry[same] == key[same]:
        same += 1
    return same == len(key)


@inner
def _remember(memory: Numbers, key: Numbers, field: int, value: int) -> None:
    """Write to the key's entry, which evicts any other in its slot."""
    entry = memory[_slot(key, len(memory))]
    if not _holds(entry, key):
        for w in range(len(key)):
            entry[w] = key[w]
        entry[_WORKED], entry[_FAILS_AT] = -1, 0
    entry[field] = value
