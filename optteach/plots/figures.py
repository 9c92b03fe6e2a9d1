"""The picture that fits each kind of result."""

import os
from collections.abc import Mapping
from random import Random
from typing import Any

from optteach.dimensions.query_tree import QueryDimension
from optteach.model.budget import Budget
from optteach.model.errors import InputError
from optteach.model.instance import Instance
from optteach.model.lessons import begin
from optteach.model.policy import Policy
from optteach.model.result import AdaptiveResult, Result, SequenceResult, TeachingSet
from optteach.model.rivals import routes
from optteach.plots import charts, comparisons, grids, keys, trees
from optteach.plots.charts import bounds_text
from optteach.plots.grids import Story
from optteach.plots.style import Picture, examples_text, label, picture
from optteach.teachers.evaluation import Evaluation, evaluate
from optteach.teachers.simulation import Run, Simulation, teach

MAX_BARS = 40
MAX_REPLAYED_MOVES = 100_000


def plot(result: Any, path: str | os.PathLike[str] | None = None, *, across: str | None = None) -> Picture:
    """Draw a result, or several side by side.

    Parameters
    ----------
    result
        A solver's result, a policy, an evaluation, a simulation or one of its runs, or an instance on a grid. Several
        results or simulations go in a list, or in a mapping from sizes or names. Those of one family in several sizes
        give curves; a mapping may hold a list for each size.
    path : path, optional
        A .png, .svg or .pdf file to write.
    across : str, optional
        What the size is, for the axis of the curves.

    Returns
    -------
    matplotlib.figure.Figure
        It shows in a notebook, and opens no window.

    Examples
    --------
    >>> import optteach as ot
    >>> figure = ot.plot({n: ot.gap(ot.load(f"two-rec:1x{n}")) for n in (4, 5, 6)}, across="columns")
    >>> figure.axes[0].get_xlabel()
    'columns'
    """
    figure = _figure(result, across)
    if path is not None:
        figure.save(path)
    return figure


def _figure(result: Any, across: str | None) -> Picture:
    match result:
        case TeachingSet(examples=None) | SequenceResult(examples=None) | AdaptiveResult(policy=None):
            return charts.message(f"No teacher to draw. Cost: {bounds_text(result)}")
        case TeachingSet():
            return _teaching_set(result)
        case SequenceResult():
            return _sequence(result)
        case AdaptiveResult(policy=Policy() as policy):
            measure = "at worst" if result.objective == "worst" else "on average"
            return trees.tree(f"Adaptive teacher: {_cost(result)} {measure}", policy, result.instance)
        case Policy():
            return trees.tree("Adaptive teacher", result)
        case Evaluation():
            title = f"The learner's worst path: {label(result.reason or examples_text(result.worst), 64)}"
            return grids.runs([Story(title, result.instance, result.start, result.path)])
        case Run():
            return grids.runs([_story("A simulated learner", result)])
        case QueryDimension():
            return keys.key(result)
        case Instance(target=target) if target is not None and grids.has_grid(result):
            start = result.starts[0] if len(result.starts) == 1 else None
            return grids.one_grid(label(result.name or "The instance", 48), result, start, (), side=2.6)
    keyed = _keyed(result)
    if keyed and all(isinstance(one, Result) for _, one in keyed):
        return comparisons.results(keyed, across)
    if keyed and all(isinstance(one, Simulation) for _, one in keyed):
        if len(keyed) == 1 and keyed[0][1].learners == 1:
            return grids.runs([_story(name, trial.runs[0]) for name, trial in keyed[0][1].teachers.items()])
        return comparisons.simulations(keyed, across)
    raise InputError(f"plot takes a solver's result, a policy, an evaluation or a simulation, not {result!r:.80}")


def _keyed(given: Any, key: Any = None) -> list[tuple[Any, Any]]:
    """All that lists and mappings hold, each with its outermost key."""
    if isinstance(given, Mapping):
        return [pair for own, part in given.items() for pair in _keyed(part, own if key is None else key)]
    if isinstance(given, list | tuple):
        return [pair for part in given for pair in _keyed(part, key)]
    return [(key, given)]


def _cost(result: Result) -> str:
    return examples_text(bounds_text(result) if result.value is None else result.value)


def _teaching_set(result: TeachingSet) -> Picture:
    instance, examples = result.instance, result.examples or ()
    target = instance.require_target()
    cost = _cost(result) if instance.costs is None else f"cost {bounds_text(result)}"
    title = f"Teaching set of {label(target)}: {cost}"
    if grids.has_grid(instance):
        return grids.one_grid(title, instance, None, examples, side=4.6)
    cls, shown = instance.cls.listed(), instance.mask(examples)
    differs = cls.differences(target)
    survivors = ~differs[:, list(map(cls.column, examples))].any(axis=1)
    followed = (
        route for route in routes(instance) if not shown & ~route.usable and not (survivors & route.rivals).any()
    )
    rivals = next(followed).rivals.copy()
    rows = [("at first", int(rivals.sum()))]
    for example in examples:
        rivals &= ~differs[:, cls.column(example)]
        rows.append((f"{label(example)} = {label(cls.word(target, example), 12)}", int(rivals.sum())))
    if len(rows) > MAX_BARS:
        rows[MAX_BARS - 1 :] = [(f"{len(rows) - MAX_BARS + 1:,} more examples", rows[-1][1])]
    with picture(6.8, 1.2 + 0.3 * len(rows)) as figure:
        axes = figure.add_subplot(xlabel="rivals left after each example")
        charts.draw_counts(axes, rows)
        figure.suptitle(title, x=0.02, ha="left", size=11)
    return figure


def _sequence(result: SequenceResult) -> Picture:
    instance = result.instance if result.start is None else result.instance.replace(start=result.start)
    title = f"Non-adaptive teacher: {_cost(result)}"
    worst = evaluate(result, instance, max_moves=MAX_REPLAYED_MOVES)
    if worst.status == "teaches":
        return grids.runs([Story(f"{title}, on the learner's worst path", instance, worst.start, worst.path)])
    run = teach(begin(result, instance, worst.start), Random(0), Budget())
    return grids.runs([Story(f"{title}, with a simulated learner", instance, run.start, run.path)])


def _story(name: str, run: Run) -> Story:
    ending = {"taught": "taught with", "ran-out": "the teacher ran out after", "step-cap": "not taught after"}
    return Story(
        f"{label(name)}: {ending[run.outcome]} {examples_text(len(run.path))}", run.instance, run.start, run.path
    )
