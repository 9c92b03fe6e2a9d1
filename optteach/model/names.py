"""Names of hypotheses and examples."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import TypeAlias

Name: TypeAlias = Hashable


def tell_apart(names: Iterable[Name]) -> tuple[Name, ...]:
    """The names, with each repeat renamed to one that is free: `frog`, `frog (2)`."""
    given = tuple(names)
    taken = set(given)
    if len(taken) == len(given):
        return given
    seen: Counter[Name] = Counter()
    distinct = []
    for name in given:
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            name = f"{name} ({seen[name]})"
            taken.add(name)
        distinct.append(name)
    return tuple(distinct)
