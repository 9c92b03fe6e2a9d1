"""`optteach dimension`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from optteach.cli import extras, options, output, wording
from optteach.cli.output import count, some
from optteach.dimensions.executors import open_executor
from optteach.dimensions.measures import MEASURES, applicable, side_by_side
from optteach.dimensions.witnesses import Witnessed
from optteach.formats.csv_output import write_csv
from optteach.model.budget import Budget
from optteach.model.errors import unknown_name
from optteach.model.names import Name
from optteach.model.result import AdaptiveResult, Dimension, GameDimension, Gap, SequenceResult

if TYPE_CHECKING:
    from optteach.dimensions.teaching import TeachingDimension

SETS = ("td", "td-min", "td-mean", "pbtd-given")
GAMES = ("adaptive", "non-adaptive", "gap")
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
@options.hide_start_option
@options.engine_option
@options.time_limit_option
@options.workers_option
@options.scheduler_option
@options.json_option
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
    hide_start: bool | None,
    engine: str,
    budget: Budget,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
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
    instance = options.load_instance(spec, reading, learner=learner, hide_start=hide_start)
    names = list(dict.fromkeys(m for name in asked for m in (applicable(instance) if name == "all" else [name])))
    _refuse_misfits(names, learner, engine, scheduler)
    certified = _certified(asked, names) if certificate else []
    cluster = open_executor(scheduler=scheduler) if scheduler else nullcontext()
    with cluster as executor, output.progress("Solving") as progress:
        how = {"engine": engine, "workers": workers, "executor": executor, "progress": progress}
        results = options.solved(budget, lambda: side_by_side(instance, names, time_limit=budget, **how))
    if as_json:
        twins = wording.twins_json(instance)
        output.say_json({name: result.to_dict() | (twins if name in SETS else {}) for name, result in results.items()})
    else:
        output.say(*wording.describe(instance, full), "", *_lines(results, full, witnesses="all" not in asked or full))
    taught = [result for name, result in results.items() if name in SETS]
    if sets:
        write_csv(sets, _set_rows(taught[0]))
        output.note(f"Wrote {sets}")
    extras.write_plot(list(results.values()) if len(results) > 1 else results[names[0]], plot)
    extras.write_certificate([results[name] for name in certified], certificate, budget)
    output.finish(*results.values(), incomplete=any(_targets(result).unproved for result in taught))


def _refuse_misfits(names: Sequence[str], learner: str | None, engine: str, scheduler: str | None) -> None:
    if learner == "hamming" and not set(names) & set(GAMES):
        options.refuse(f"hamming matters only to the measures {', '.join(GAMES)}", "learner")
    if not set(names) & set(GAMES):
        options.refuse(f"matters only to the measures {', '.join(GAMES)}", "hide_start")
    if not set(names) & set(SETS):
        options.refuse(f"is for the measures {', '.join(SETS)}", "sets")
    spread = [name for name, measure in MEASURES.items() if "executor" in measure.options]
    if not set(names) & set(spread):
        options.refuse(f"is for the measures {', '.join(spread)}", "scheduler")
    if engine != "auto" and not any("engine" in MEASURES[name].options for name in names):
        own = {"cp-sat" if name == "nctd" else "search" for name in names}
        if own != {engine}:
            options.refuse(f"{engine} does not compute {', '.join(names)}; each has one method", "engine")
    if scheduler:
        options.refuse("is for this machine: a cluster has its own workers", "workers")


def _certified(asked: Sequence[str], names: Sequence[str]) -> list[str]:
    """The measures to certify. One that was asked for by name and has no certificate is refused."""
    from optteach.certificates.certificate import CERTIFIABLE, require_certifiable

    require_certifiable(name for name in asked if name != "all")
    if left_out := [name for name in names if name not in CERTIFIABLE]:
        output.note(f"The certificate leaves out {', '.join(left_out)}, for which the checker has no rules.")
    return [name for name in names if name in CERTIFIABLE]


def _lines(results: Mapping[str, Dimension], full: bool, witnesses: bool) -> Iterator[str]:
    rows = [[name, wording.bounds(r), wording.verdict(r), MEASURES[name].about] for name, r in results.items()]
    yield from output.table(rows)
    # td, td-min and td-mean sum up the same sizes, so one of them is drawn.
    drawn = [next((name for name in results if name in SETS[:3]), None), "pbtd-given"]
    for name, result in results.items():
        details: list[str] = []
        if name in drawn and (witnesses or name == "td"):
            details = list(_size_lines(result, full))
        elif isinstance(result, Witnessed) and witnesses:
            details = wording.cut(result.lines(), full)
        elif isinstance(result, GameDimension) and witnesses:
            details = [f"Hardest for the {name} teacher: {_pair(result.hardest)}"]
        elif isinstance(result, Gap) and witnesses:
            costs = f"{wording.bounds(result.adaptive)} against {wording.bounds(result.non_adaptive)}"
            details = [f"Widest gap: {costs}, for {_pair(result.non_adaptive)}"]
        if details:
            yield from ("", *details)
    games = [result for name, result in results.items() if name in GAMES]
    if games:
        instance = games[0].instance
        yield ""
        yield f"The learner is {instance.preference.name}; its start is {'hidden' if instance.hide_start else 'known'}."


def _pair(teacher: AdaptiveResult | SequenceResult) -> str:
    return f"target {teacher.instance.target} from " + ("any start" if teacher.start is None else f"{teacher.start}")


def _targets(result: Dimension) -> "TeachingDimension":
    from optteach.dimensions.teaching import TeachingDimension

    assert isinstance(result, TeachingDimension)
    return result


def _size_lines(summary: Dimension, full: bool) -> Iterator[str]:
    """A histogram of the sizes, the hardest targets, and those that are open or cannot be taught."""
    result = _targets(summary)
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
        blocked = (
            [name, f"no example tells it from {some(rivals[:5]) or 'a rival'}{' and others' * (len(rivals) > 5)}"]
            for name, rivals in result.unteachable.items()
        )
        yield from wording.cut_table(blocked, full, 2 * HARDEST)


def _lesson(result: "TeachingDimension", target: Name, full: bool) -> str:
    """A target's set on one line, with its labels."""
    examples = result.sets[target] or ()
    labels = wording.label_words(result.instance.cls, target, examples)
    pairs = [f"{example}={label}" for example, label in zip(examples, labels, strict=True)]
    return some(pairs, len(pairs) if full else 12) or "(no examples)"


def _set_rows(summary: Dimension) -> Iterator[list[object]]:
    """A row for each name, twins included: the status, the size of the best set found, and its examples."""
    result = _targets(summary)
    cls = result.instance.cls.listed()
    width = max(len(examples or ()) for examples in result.sets.values())
    yield ["target", "status", "size", *(f"example {k + 1}" for k in range(width))]
    for name in cls.names:
        own = cls.resolve(name)
        status = "infeasible" if own in result.unteachable else "bounded" if own in result.unproved else "optimal"
        examples = result.sets[own] or ()
        size = None if result.sets[own] is None else len(examples)
        yield [name, status, size, *examples, *[None] * (width - len(examples))]
