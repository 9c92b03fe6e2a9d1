"""The picture that fits each kind of result."""

import os
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

import numpy as np

from optteach.families.two_rec import TwoRec
from optteach.model.budget import Budget
from optteach.model.errors import InputError
from optteach.model.instance import Instance
from optteach.model.learners import Global
from optteach.model.lessons import begin
from optteach.model.policy import Policy
from optteach.model.result import AdaptiveResult, Dimension, Gap, Result, SequenceResult, TeachingSet
from optteach.plots import charts, grids, trees
from optteach.plots.charts import Point, bounds_point, bounds_text
from optteach.plots.grids import Story
from optteach.plots.style import BLUE, Picture, examples_text, label, picture, teacher_colour
from optteach.teachers.evaluation import Evaluation, evaluate
from optteach.teachers.simulation import Run, Simulation, teach

MAX_BARS = 40
MAX_REPLAYED_MOVES = 100_000


def plot(result: Any, path: str | os.PathLike[str] | None = None) -> Picture:
    """Draw a result as a matplotlib figure, which shows in a notebook, and write it if given a .png, .svg or .pdf path.

    It takes a teaching set, a sequence, a policy, an evaluation or a simulated run; or one or several gaps, measures or
    simulations.
    """
    figure = _figure(result)
    if path is not None:
        figure.save(path)
    return figure


def _figure(result: Any) -> Picture:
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
    several = list(result.values() if isinstance(result, Mapping) else result) if _is_group(result) else [result]
    for kind, draw in ((Gap, _gaps), (Dimension, _measures), (Simulation, _simulations)):
        if several and all(isinstance(one, kind) for one in several):
            return draw(several)
    raise InputError(f"plot takes a solver's result, a policy, an evaluation or a simulation, not {result!r:.80}")


def _is_group(result: Any) -> bool:
    return isinstance(result, Mapping | list | tuple)


def _cost(result: Result) -> str:
    return examples_text(bounds_text(result) if result.value is None else result.value)


def _teaching_set(result: TeachingSet) -> Picture:
    instance, examples = result.instance, result.examples or ()
    target = instance.require_target()
    cost = _cost(result) if instance.costs is None else f"cost {bounds_text(result)}"
    title = f"Teaching set of {label(target)}: {cost}"
    if isinstance(instance.cls, TwoRec):
        return grids.example_set(title, instance, examples)
    cls, learner = instance.cls.listed(), instance.preference
    differs, own = cls.differences(target), cls.index(target)
    rivals = learner.order <= learner.order[own] if isinstance(learner, Global) else np.ones(cls.size, np.bool_)
    rivals[own] = False
    rows = [("at first", int(rivals.sum()))]
    for example in examples:
        rivals &= ~differs[:, cls.column(example)]
        rows.append((f"{label(example)} = {label(cls.label(target, example), 12)}", int(rivals.sum())))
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


def _sizes(instances: Sequence[Instance]) -> tuple[str, list[int]] | None:
    """What grows from one instance to the next, if they are 2-Rec grids or thresholds of different sizes."""
    shapes = [(i.cls.rows, i.cls.cols) for i in instances if isinstance(i.cls, TwoRec)]
    if len(shapes) == len(instances) and all(rows == cols for rows, cols in shapes):
        axis, sizes = "n, for a grid of n × n cells", [rows for rows, _ in shapes]
    elif len(shapes) == len(instances) or all((i.name or "").startswith("threshold:") for i in instances):
        axis, sizes = "examples in the class", [len(i.cls.examples) for i in instances]
    else:
        return None
    return (axis, sizes) if len(set(sizes)) == len(sizes) > 1 else None


def _class_name(instance: Instance, position: int) -> str:
    return label(os.path.basename(instance.name) if instance.name else f"class {position + 1}", 28)


def _gaps(gaps: Sequence[Gap]) -> Picture:
    title, unit = "What adaptivity saves: the optimal teachers", "examples in the worst case"
    results: dict[str, list[Result]] = {
        "non-adaptive": [gap.non_adaptive for gap in gaps],
        "adaptive": [gap.adaptive for gap in gaps],
    }
    if growth := _sizes([gap.instance for gap in gaps]):
        axis, sizes = growth
        series = {name: sorted(map(bounds_point, sizes, costs)) for name, costs in results.items()}
        return charts.curves(title, axis, unit, series)
    rows = [
        (f"{_class_name(gap.instance, i)}, {name}", costs[i], teacher_colour(name))
        for i, gap in enumerate(gaps)
        for name, costs in results.items()
    ]
    with picture(6.8, 1.2 + 0.32 * len(rows)) as figure:
        charts.draw_bounds(figure.add_subplot(xlabel=unit), rows)
        figure.suptitle(title, x=0.02, ha="left", size=11)
    return figure


def _measures(measures: Sequence[Dimension]) -> Picture:
    known = next((m for m in measures if getattr(m, "sizes", None) and m.status != "bounded"), None)
    sizes = [float(size) for size in getattr(known, "sizes", {}).values() if size is not None]
    heights = [0.5 + 0.32 * len(measures), *([2.0] if sizes else [])]
    with picture(6.8, sum(heights) + 0.7) as figure:
        panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        charts.draw_bounds(panels[0], [(measure.measure, measure, BLUE) for measure in measures])
        if known and sizes:
            charts.draw_histogram(panels[1], sizes)
            unit = "size" if known.instance.costs is None else "cost"
            under = " under the given preference" * (known.measure == "pbtd-given")
            panels[1].set(xlabel=f"{unit} of the best teaching set{under}", ylabel="hypotheses")
        name = measures[0].instance.name
        figure.suptitle(f"Measures of {label(name or 'the class', 60)}", x=0.02, ha="left", size=11)
    return figure


def _simulations(simulations: Sequence[Simulation]) -> Picture:
    first = simulations[0]
    noise = f", noise {first.noise:g}" if first.noise else ""
    if len(simulations) == 1 and first.learners == 1:
        return grids.runs([_story(name, trial.runs[0]) for name, trial in first.teachers.items()])
    if growth := _sizes([simulation.instance for simulation in simulations]):
        axis, sizes = growth
        series: dict[str, list[Point]] = {}
        for name in dict.fromkeys(name for simulation in simulations for name in simulation.teachers):
            trials = [
                (size, s.teachers[name]) for size, s in zip(sizes, simulations, strict=True) if name in s.teachers
            ]
            lost = sum(len(trial.runs) - trial.summary.count for _, trial in trials)
            points = sorted(Point(size, trial.mean, trial.summary.interval) for size, trial in trials)
            series[label(name, 24) + (f" ({lost} not taught)" if lost else "")] = points
        return charts.curves(f"Simulated learners{noise}", axis, "examples (mean and 95% interval)", series, log=True)
    named = {
        (f"{_class_name(simulation.instance, i)}, " if len(simulations) > 1 else "") + name: trial
        for i, simulation in enumerate(simulations)
        for name, trial in simulation.teachers.items()
    }
    place = f" on {label(first.instance.name, 40)}" if first.instance.name and len(simulations) == 1 else ""
    costs = {name: trial.costs for name, trial in named.items()}
    return charts.samples(f"Simulated learners{place}{noise}", costs, {name: len(t.runs) for name, t in named.items()})
