"""`optteach dimension`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

import click

from optteach.cli import extras, options, output, wording
from optteach.cli.latex import latex_option, latex_table
from optteach.cli.output import count, some
from optteach.dimensions.executors import open_executor
from optteach.dimensions.measures import MEASURES, Measure, applicable, named, side_by_side
from optteach.dimensions.witnesses import Witnessed
from optteach.formats.csv_output import write_csv
from optteach.model.budget import Budget
from optteach.model.errors import unknown_name
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult, Dimension, GameDimension, Gap, SequenceResult

if TYPE_CHECKING:
    from optteach.dimensions.teaching import TeachingDimension

SETS = named(lambda measure: measure.has_sets)
BAR_WIDTH = 40
HARDEST = 5


@click.command("dimension")
@options.class_argument
@click.option(
    "--measure",
    "measures",
    metavar="NAME,...",
    multiple=True,
    default=["td"],
    help=f"Any of {', '.join(MEASURES)}, or all; td by default.",
)
@options.learner_option
@options.only_option
@options.start_option
@options.hide_start_option
@options.engine_option
@options.time_limit_option
@options.workers_option
@options.scheduler_option
@options.json_option
@latex_option
@options.full_option
@click.option("--sets", type=options.OutputFile(".csv"), help="Save every target's teaching set as .csv.")
@options.certificate_option
@options.plot_option
@options.table_options
def command(
    spec: str,
    reading: Mapping[str, Any],
    measures: Sequence[str],
    learner: str | None,
    only: str | None,
    starts: Sequence[str],
    hide_start: bool | None,
    engine: str,
    budget: Budget,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
    latex: bool,
    full: bool,
    sets: Path | None,
    certificate: Path | None,
    plot: Path | None,
) -> None:
    """Measures of a whole class, over all its targets."""
    asked = [name.strip() for names in measures for name in names.strip(", ").split(",")]
    for name in asked:
        if name != "all" and name not in MEASURES:
            raise unknown_name("measure", name, [*MEASURES, "all"])
    instance = options.load_instance(spec, reading, learner=learner, starts=starts, hide_start=hide_start, only=only)
    names = list(dict.fromkeys(m for name in asked for m in (applicable(instance) if name == "all" else [name])))
    _refuse_misfits(names, learner, engine, scheduler)
    if as_json:
        options.refuse("and --json are two ways to print; choose one", "latex")
    cluster = open_executor(scheduler=scheduler) if scheduler else nullcontext()
    with cluster as executor, output.progress("Solving") as progress:
        start = instance.start if starts else None
        how = {"engine": engine, "workers": workers, "executor": executor, "progress": progress}
        results = options.solved(budget, lambda: side_by_side(instance, names, start=start, time_limit=budget, **how))
    taught = [result for result in results.values() if _has_sizes(result)]
    if sets and taught:
        write_csv(sets, _set_rows(taught[0]))
        output.note(f"Wrote {sets}")
    if as_json:
        twins = wording.twins_json(instance)
        output.say_json({name: result.to_dict() | (twins if name in SETS else {}) for name, result in results.items()})
    elif latex:
        rows = [["measure", "value", "status"], *(row[:3] for row in _summary(results))]
        output.say(*latex_table(rows, "<>", [next(wording.describe(instance)), *_conditions(results)]))
    else:
        output.say(*wording.describe(instance, full), "", *_lines(results, full, witnesses="all" not in asked or full))
    extras.write_plot(list(results.values()) if len(results) > 1 else results[names[0]], plot)
    extras.write_certificate(list(results.values()), certificate, budget)
    output.finish(*results.values(), incomplete=any(result.unproved for result in taught))


def _refuse_misfits(names: Sequence[str], learner: str | None, engine: str, scheduler: str | None) -> None:
    def refuse_unless(suits: Callable[[Measure], object], reason: str, option: str) -> None:
        if not any(suits(MEASURES[name]) for name in names):
            options.refuse(f"{reason} the measures {', '.join(named(suits))}", option)

    if learner == "hamming":
        refuse_unless(lambda measure: measure.is_game, "hamming matters only to", "learner")
    refuse_unless(lambda measure: measure.is_game, "matters only to", "hide_start")
    refuse_unless(lambda measure: measure.has_starts, "matters only to", "starts")
    refuse_unless(lambda measure: measure.has_sets, "is for", "sets")
    refuse_unless(lambda measure: "executor" in measure.options, "is for", "scheduler")
    if engine not in ("auto", "search") and not any("engine" in MEASURES[name].options for name in names):
        options.refuse(f"{engine} does not compute {', '.join(names)}; each has one method", "engine")
    if scheduler:
        options.refuse("is for this machine: a cluster has its own workers", "workers")


def _summary(results: Mapping[str, Dimension]) -> list[list[str]]:
    return [[name, wording.bounds(r), wording.verdict(r), MEASURES[name].about] for name, r in results.items()]


def _lines(results: Mapping[str, Dimension], full: bool, witnesses: bool) -> Iterator[str]:
    yield from output.table(_summary(results))
    # td, td-min and td-mean sum up the same sizes, so one of them is drawn.
    drawn = {MEASURES[name].same_work or name: name for name in reversed(list(results))}.values()
    for name, result in results.items():
        details: list[str] = []
        if _has_sizes(result):
            details = list(_size_lines(result, full)) if name in drawn and (witnesses or name == "td") else []
        elif isinstance(result, Witnessed) and witnesses:
            details = wording.cut(result.lines(), full)
        elif isinstance(result, GameDimension) and witnesses:
            details = [f"Hardest for the {name} teacher: {_pair(result.hardest)}"]
        elif isinstance(result, Gap) and witnesses:
            costs = f"{wording.bounds(result.adaptive)} against {wording.bounds(result.non_adaptive)}"
            details = [f"Widest gap: {costs}, for {_pair(result.non_adaptive)}"]
        if details:
            yield from ("", *details)
    if conditions := list(_conditions(results)):
        yield from ("", *conditions)


def _conditions(results: Mapping[str, Dimension]) -> Iterator[str]:
    """What the values depend on, besides the class."""
    yield from map(" ".join, wording.conditions(next(iter(results.values())).instance))
    for instance in [result.instance for name, result in results.items() if MEASURES[name].is_game][:1]:
        yield f"The learner is {instance.preference.name}; its start is {'hidden' if instance.hide_start else 'known'}."
    for instance in [result.instance for name, result in results.items() if MEASURES[name].has_starts][:1]:
        if instance.starts:
            yield f"The learner starts at {some(instance.starts)}."


def _pair(teacher: AdaptiveResult | SequenceResult) -> str:
    return f"target {teacher.instance.target} from " + ("any start" if teacher.start is None else f"{teacher.start}")


def _has_sizes(result: Dimension) -> TypeGuard["TeachingDimension"]:
    """A measure that was stopped before its class was listed has only bounds."""
    return hasattr(result, "sizes")


def _size_lines(result: "TeachingDimension", full: bool) -> Iterator[str]:
    """A histogram of the sizes, the hardest targets, and those that are open or cannot be taught."""
    sizes = Counter(size for size in result.sizes.values() if size is not None)
    if sizes:
        scale = min(1.0, BAR_WIDTH / max(sizes.values()))
        bars = [[size, f"{n:,}", "#" * max(1, round(n * scale))] for size, n in sorted(sizes.items())]
        yield f"Teaching sets{' under the given preference' * (result.measure == 'pbtd-given')} by size:"
        yield from wording.cut(output.table([["size", "targets", ""], *bars], ">>", indent=2), full)
        largest = max(sizes)
        hardest = [name for name, size in result.sizes.items() if size == largest]
        shown = [[name, _lesson(result, name, full)] for name in hardest[: None if full else HARDEST]]
        among = f" ({len(shown)} of {len(hardest):,})" if len(shown) < len(hardest) else ""
        yield ""
        yield f"Hardest {'proved ' * bool(result.unproved)}targets{among}, each with a smallest set:"
        yield from output.table(shown, indent=2)
    if result.unproved:
        yield from [""] * bool(sizes)
        yield f"Not proved ({result.sizes_stopped}), {count(len(result.unproved), 'target')}:"
        spans = ([h, f"at least {low}" if up is None else f"{low} to {up}"] for h, (low, up) in result.unproved.items())
        yield from wording.cut_table(spans, full, HARDEST)
    if result.unteachable:
        yield from [""] * bool(sizes or result.unproved)
        yield f"Cannot be taught, {count(len(result.unteachable), 'target')}:"
        none = "no example" if result.instance.allowed is None else "no allowed example"
        blocked = (
            [name, f"{none} tells it from {some(rivals[:5]) or 'a rival'}{' and others' * (len(rivals) > 5)}"]
            for name, rivals in result.unteachable.items()
        )
        yield from wording.cut_table(blocked, full, 2 * HARDEST)


def _lesson(result: "TeachingDimension", target: Name, full: bool) -> str:
    """A target's set on one line, with its labels."""
    examples = result.sets[target] or ()
    pairs = [f"{example}={result.instance.cls.word(target, example)}" for example in examples]
    return some(pairs, len(pairs) if full else 12) or "(no examples)"


def _set_rows(result: "TeachingDimension") -> Iterator[list[object]]:
    """A row for each name, twins included: the status, and the size, the examples and the labels of the best set."""
    cls = result.instance.cls.listed()
    width = max(len(examples or ()) for examples in result.sets.values())
    numbered = [f"{part} {k + 1}" for part in ("example", "label") for k in range(width)]
    yield ["target", "status", "size", *numbered, *["group"] * (cls.groups is not None)]
    for name in cls.names:
        own = cls.resolve(name)
        status = "infeasible" if own in result.unteachable else "bounded" if own in result.unproved else "optimal"
        examples = result.sets[own] or ()
        size = None if result.sets[own] is None else len(examples)
        labels, blanks = [cls.word(own, example) for example in examples], [None] * (width - len(examples))
        group = [] if cls.groups is None else [cls.groups[cls.index(own)]]
        yield [name, status, size, *examples, *blanks, *labels, *blanks, *group]
