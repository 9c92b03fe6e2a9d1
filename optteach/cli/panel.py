"""`optteach panel`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

import optteach as ot
from optteach.cli import extras, options, output, wording
from optteach.cli.output import count, some
from optteach.formats.instance_json import find_name
from optteach.model.budget import Budget
from optteach.model.labels import UNKNOWN
from optteach.model.names import Name
from optteach.panels.result import Panel

SHORT_LINES = 10


@click.command("panel")
@options.class_argument
@click.option("--target", metavar="GROUP", help="Tell only this group, or this row, from the rest.")
@click.option(
    "--times", type=click.IntRange(1), default=1, metavar="K", help="Separate each pair by at least K examples."
)
@click.option("--require", metavar="X", multiple=True, help="An example that is in the panel; repeat it for several.")
@options.costs_option
@click.option(
    "--export",
    type=options.OutputFile(".lp", ".mps", ".wcnf"),
    help="Also write the problem for another solver, as .lp, .mps or .wcnf.",
)
@options.engine_option
@options.time_limit_option
@options.one_core_option
@options.json_option
@options.full_option
@options.certificate_option
@options.table_options
def command(
    spec: str,
    reading: Mapping[str, Any],
    target: str | None,
    times: int,
    require: tuple[str, ...],
    costs: str | None,
    export: Path | None,
    engine: str,
    budget: Budget,
    as_json: bool,
    full: bool,
    certificate: Path | None,
) -> None:
    """The fewest or cheapest examples that tell all rows apart, or with --group all groups.

    A pair that fewer than K examples separate is short: the panel has all that do, and the pair is listed.
    """
    instance = options.load_instance(spec, reading, costs=costs)
    cls = instance.cls.listed()
    group: Name | None = None
    if target is not None:
        group = find_name("group", target, cls.groups) if cls.groups else options.find_target(cls, target, row=True)
    required = [find_name("example", text, cls.examples) for text in require]

    def solve() -> Panel:
        return ot.panel(instance, None, group, times, required, engine=engine, time_limit=budget, export=export)

    with output.progress("Solving; Ctrl-C gives the bounds so far"):
        result = options.solved(budget, solve)
    if export:
        output.note(f"Wrote {export}")
    if as_json:
        output.say_json(result.to_dict())
    else:
        output.say(*wording.describe(instance, full), "", *_lines(result, full), *_short_lines(result, full))
    if cls.namesakes and not cls.groups:
        output.note(
            f"Rows that share a name, such as {next(iter(cls.namesakes))}, are told apart too; --group joins them."
        )
    extras.write_certificate([result], certificate, budget)
    output.finish(result, incomplete=result.short_count is None)


def _lines(result: Panel, full: bool) -> Iterator[str]:
    instance, cls = result.instance, result.instance.cls.listed()
    everything = "all groups" if cls.groups else "all rows"
    task = f"{everything} apart" if result.target is None else f"{result.target} from the rest"
    often = f", each pair {result.times} times" * (result.times > 1)
    size = f"cost {wording.bounds(result, costs=True)}" if instance.costs else wording.counted(result, "example")
    kind = "Cheapest" if instance.costs else "Smallest"
    yield f"{kind} panel that tells {task}{often}: {size} ({wording.verdict(result)})"
    if result.stopped and result.examples:
        yield "The best found:"
    rows = [
        ["example", "labels" if result.target is None else f"in {result.target}", *["cost"] * bool(instance.costs), ""]
    ]
    for example in result.examples:
        cost = [wording.amount(instance.costs[cls.column(example)])] if instance.costs else []
        rows.append([str(example), _labels(result, example, full), *cost, "required" * (example in result.require)])
    yield from output.table(rows, "<<>" if instance.costs else "", indent=2) if result.examples else ()


def _labels(result: Panel, example: Name, full: bool) -> str:
    """The labels that the target's rows, or all rows, give an example; the commonest first."""
    cls = result.instance.cls.listed()
    codes = cls.codes[:, cls.column(example)].tolist()
    rows: list[int] | range = range(cls.size)
    if result.target is not None:
        rows = [i for i, g in enumerate(cls.groups) if g == result.target] if cls.groups else [cls.index(result.target)]
    holder = {codes[i]: cls.hypotheses[i] for i in rows}
    counts = Counter(codes[i] for i in rows)
    common = [code for code, _ in counts.most_common() if code != UNKNOWN or result.target is not None]
    words = ["(unknown)" if code == UNKNOWN else cls.word(holder[code], example) for code in common]
    return some(words, len(words) if full else 6)


def _short_lines(result: Panel, full: bool) -> Iterator[str]:
    if result.short_count is None:
        yield from ("", "The search stopped before it had looked for short pairs.")
    if not result.short_count:
        return
    cls, pairs = result.instance.cls.listed(), count(result.short_count, "pair")
    yield ""
    if result.times == 1:
        yield f"No example separates {pairs}:"
    else:
        yield f"Fewer than {result.times} examples separate {pairs}; the panel has all that do:"

    def row(name: Name) -> str:
        return f"{name} ({cls.groups[cls.index(name)]})" if cls.groups else str(name)

    def separators(first: Name, second: Name) -> str:
        apart = result.instance.examples_in(cls.disagreement(first, second) & result.instance.allowed_mask())
        return f"only by {some(apart)}" if apart else "by none" * (result.times > 1)

    yield from wording.cut_table(
        ([f"{row(a)} and {row(b)}", separators(a, b)] for a, b in result.short), full, SHORT_LINES
    )
    if full and len(result.short) < result.short_count:
        yield f"  ... and {result.short_count - len(result.short):,} more"
