"""Set-cover benchmarks as classes: each element to cover is a rival of an all-zero target, each set an example."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from optteach.formats.text import check_words
from optteach.model.budget import paced
from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass, check_cells
from optteach.model.instance import Instance, exact_cost

TARGET = "target"
MAX_SETS = 2_000_000


def orlib(text: str) -> Instance:
    """OR-Library: the numbers of elements and of sets, the costs, then for each element a count and that many sets."""
    stream = ((line, word) for line, words in _lines(text) for word in words)

    def take(what: str) -> tuple[int, str]:
        try:
            return next(stream)
        except StopIteration:
            raise InputError(f"the file ends before {what}") from None

    elements, sets = _whole(*take("the number of elements")), _whole(*take("the number of sets"))
    _check_size(elements, sets)
    costs = [take(f"cost {j + 1} of {sets}") for j in range(sets)]
    members = []
    for i in paced(range(elements)):
        place = f"the end of element {i + 1} of {elements}"
        line, count = take(place)
        if not _whole(line, count):
            raise InputError(f"line {line}: element {i + 1} is in no set, so there is no cover")
        members.append([_set(*take(place), sets) for _ in range(int(count))])
    for line, _ in stream:
        raise InputError(f"line {line} goes on after the {elements} elements that the first line counts")
    return _from_members(members, sets).replace(costs=[exact_cost(c, f"the cost on line {line}") for line, c in costs])


def steiner(text: str) -> Instance:
    """Steiner triples: the numbers of points and of triples, then a line for each triple."""
    lines = _lines(text)
    line, words = next(lines, (1, []))
    if len(words) != 2:
        raise InputError(f"line {line} must hold two numbers: how many points and how many triples")
    points, triples = _whole(line, words[0]), _whole(line, words[1])
    _check_size(triples, points)
    return _from_members(_members(lines, points, triples, width=3), points)


def pace(text: str) -> Instance:
    """PACE's hitting set, `p hs VERTICES EDGES`, or dominating set, `p ds VERTICES EDGES`; then a line for each edge.

    Lines that begin with `c` are comments. To dominate a vertex is to hit the set of it and its neighbours.
    """
    lines = ((line, words) for line, words in _lines(text) if not words[0].startswith("c"))
    line, words = next(lines, (1, []))
    if len(words) != 4 or words[:2] not in (["p", "hs"], ["p", "ds"]):
        raise InputError(f"line {line} must read 'p hs VERTICES EDGES' or 'p ds VERTICES EDGES'")
    vertices, edges = _whole(line, words[2]), _whole(line, words[3])
    _check_size(edges if words[1] == "hs" else vertices, vertices)
    if words[1] == "hs":
        return _from_members(_members(lines, vertices, edges), vertices)
    around = [[vertex] for vertex in range(vertices)]
    for one, other in _members(lines, vertices, edges, width=2):
        around[one].append(other)
        around[other].append(one)
    return _from_members(around, vertices)


READERS: Mapping[str, Callable[[str], Instance]] = {"orlib": orlib, "steiner": steiner, "pace": pace}


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that has any."""
    check_words(text)
    return ((number, words) for number, line in enumerate(paced(text.splitlines()), 1) if (words := line.split()))


def _whole(line: int, word: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", word):
        raise InputError(f"line {line} has {word[:40]!r} where a whole number should be")
    return int(word)


def _set(line: int, word: str, sets: int) -> int:
    number = _whole(line, word)
    if not 1 <= number <= sets:
        raise InputError(f"line {line} names {number}, but the first line counts from 1 to {sets}")
    return number - 1


def _check_size(elements: int, sets: int) -> None:
    check_cells(elements + 1, sets)
    if sets > MAX_SETS:
        raise InputError(f"{sets:,} sets are past the limit of {MAX_SETS:,}")


def _members(lines: Iterator[tuple[int, list[str]]], sets: int, elements: int, width: int = 0) -> list[list[int]]:
    members: list[list[int]] = []
    for line, words in lines:
        if len(members) == elements:
            raise InputError(f"line {line} goes on after the {elements} lines that the first line counts")
        if width and len(words) != width:
            raise InputError(f"line {line} has {len(words)} numbers, not {width}")
        members.append([_set(line, word, sets) for word in words])
    if len(members) < elements:
        raise InputError(f"the first line counts {elements} lines to cover, but {len(members)} follow")
    return members


def _from_members(members: Sequence[Sequence[int]], sets: int) -> Instance:
    table = np.zeros((len(members) + 1, sets), np.int8)
    for row, columns in zip(table[1:], paced(members), strict=True):
        row[columns] = 1
    rivals = (f"e{i + 1}" for i in range(len(members)))
    return Instance(HypothesisClass(table, [TARGET, *rivals], map(str, range(1, sets + 1))), target=TARGET)
