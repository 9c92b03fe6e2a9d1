"""`panel`: the cheapest examples that tell all rows or groups apart, with no adaptivity."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, combinations, islice, product
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optteach.cover.problem import Cover, Integers, plain, whole_weights
from optteach.model.bits import members, word_count
from optteach.model.budget import Budget, TimeLimit, why_open, within
from optteach.model.engines import check_engine
from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Costs, Instance, as_instance
from optteach.model.names import Name
from optteach.panels.demands import check_exact
from optteach.panels.pairs import Pairs
from optteach.panels.result import Pair, Panel
from optteach.panels.search import MAX_SHORT, PanelSearch


def panel(
    cls: Any,
    groups: Iterable[Name] | Mapping[Any, Any] | None = None,
    target: Name | None = None,
    times: int = 1,
    require: Iterable[Name] = (),
    costs: Costs | None = None,
    *,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    export: str | os.PathLike[str] | None = None,
) -> Panel:
    """The fewest, or with costs the cheapest, examples that separate every two rows of different groups.

    A pair that fewer than `times` examples separate is short: the panel holds all that do, and the result lists it.

    Parameters
    ----------
    cls : table, HypothesisClass or Instance
        An instance brings its groups, its costs and its list of allowed examples. A panel serves any learner and any
        target, so those play no part. Accepted hypotheses, and only positive or negative examples, are refused.
    groups : iterable or mapping, optional
        One for each row, twins included. By default those of the class, or else each row is its own group.
    target : name, optional
        Tell only this group from the rest.
    times : int
        How many of the examples must separate each pair. With 2, any one result may be lost.
    require : collection of examples
        These are in the panel in any case, and count in its cost.
    costs : list or mapping, optional
        One for each example.
    engine : str
        The solver of the cover problems, as for `teaching_set`.
    time_limit : float or Budget, optional
    export : path, optional
        First write the whole problem there, for another solver: as `.lp`, `.mps` or, if `times` is 1, `.wcnf`.

    Returns
    -------
    Panel
        With `examples`, and the `short` pairs. A stopped search gives bounds and the best panel so far.

    Examples
    --------
    >>> import optteach as ot
    >>> rows = [[1, 1, 0], [1, 1, 1], [0, 1, 0], [0, 1, 1], [1, 0, 0]]
    >>> ot.panel(rows).examples
    (0, 1, 2)
    >>> ot.panel(rows, groups=["alba", "alba", "bruna", "bruna", "cana"], target="bruna").examples
    (0,)
    """
    check_engine(engine)
    if not isinstance(times, Integral) or times < 1:
        raise InputError(f"times is {times!r}, not a whole number from 1 up")

    def solve(budget: Budget) -> Panel:
        instance = _instance(as_instance(cls, costs=costs), groups)
        required = instance.mask([require] if isinstance(require, str) or not np.iterable(require) else require)
        for example in instance.examples_in(required & ~instance.allowed_mask()):
            raise InputError(f"the example {example!r} is required, but not allowed")
        table = instance.cls.listed()
        width = len(table.examples)
        prices = Cover(np.empty((0, word_count(width)), np.uint64), width, *whole_weights(instance.costs))
        check_exact(prices, times, engine)
        # No pair has more separators than there are examples, so any larger number asks the same.
        pairs = Pairs(table, _sides(table, target), min(int(times), width + 1), instance.allowed_mask())
        if export is not None:
            from optteach.panels.export import write_panel

            write_panel(export, table, pairs, prices, required)
        names = np.bincount(table.positions)
        if table.groups is None and target is not None:
            names[table.index(target)] = 1
        search = PanelSearch(pairs, names, prices, tuple(members(required)))
        search.run(budget, engine)
        short, short_count = _short_pairs(table, search, target)
        return Panel(
            lower=plain(search.lower * prices.unit),
            upper=plain(search.upper * prices.unit),
            stopped=why_open(budget),
            instance=instance,
            examples=tuple(table.examples[j] for j in search.best),
            target=target,
            times=int(times),
            require=instance.examples_in(required),
            short=short,
            short_count=short_count,
            pairs=tuple((table.hypotheses[a], table.hypotheses[b]) for a, b in search.met.tolist()),
        )

    return within(time_limit, solve)


def _instance(given: Instance, groups: Any) -> Instance:
    """The class in its groups, with no more than what a panel depends on."""
    if isinstance(given.allowed, str):
        raise InputError(f"a panel serves every row, so it cannot keep to {given.allowed} examples")
    if given.given_accept:
        raise InputError("a panel has no accepted hypotheses: put the rows that need no telling apart in one group")
    cls = given.cls.listed() if groups is None else given.cls.listed().grouped(groups)
    return Instance(cls, costs=given.costs, name=given.name, allowed=given.allowed)


def _sides(cls: HypothesisClass, target: Name | None) -> NDArray[np.int32]:
    """A number for each hypothesis. A panel separates every two whose numbers differ."""
    if target is None:
        return cls.group_codes
    if cls.groups is not None and target not in cls.groups:
        raise unknown_name("group", target, dict.fromkeys(cls.groups))
    member = cls.index(target) if cls.groups is None else cls.groups.index(target)
    return np.asarray(cls.group_codes != cls.group_codes[member], np.int32)


def _short_pairs(cls: HypothesisClass, search: PanelSearch, target: Name | None) -> tuple[tuple[Pair, ...], int | None]:
    """The first short pairs of rows, in the table's order, and how many there are."""
    twins, twin_count = _twin_pairs(cls, target)
    others = () if search.short is None else _named(cls, search.short, target)
    short = list(islice(chain(twins, others), MAX_SHORT))
    place = {name: i for i, name in enumerate(cls.names)} if short else {}
    ordered = sorted((place[a], place[b]) if place[a] < place[b] else (place[b], place[a]) for a, b in short)
    count = None if search.short is None else search.short_count + twin_count
    return tuple((cls.names[i], cls.names[j]) for i, j in ordered), count


def _twin_pairs(cls: HypothesisClass, target: Name | None) -> tuple[Iterator[Pair], int]:
    """Without groups each row is its own, so twins are short pairs. Gives them, and how many they are."""
    if cls.groups is not None:
        return iter(()), 0
    if target is not None:
        others = [name for name in _names(cls, cls.index(target)) if name != target]
        return ((target, name) for name in others), len(others)
    pairs = (pair for first, others in cls.twins.items() for pair in combinations((first, *others), 2))
    return pairs, sum(len(others) * (len(others) + 1) // 2 for others in cls.twins.values())


def _named(cls: HypothesisClass, pairs: Integers, target: Name | None) -> Iterator[Pair]:
    """Pairs of hypotheses as pairs of rows. A target that is a row stands for itself, and not for its twins."""
    own = cls.index(target) if cls.groups is None and target is not None else None
    for pair in pairs.tolist():
        first, second = ((target,) if position == own else _names(cls, position) for position in pair)
        yield from product(first, second)


def _names(cls: HypothesisClass, position: int) -> tuple[Name, ...]:
    return cls.hypotheses[position], *cls.twins.get(cls.hypotheses[position], ())
