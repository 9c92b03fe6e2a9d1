"""`optteach gap`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

import optteach as ot
from optteach.cli import extras, options, output, wording
from optteach.cli.latex import latex_option, latex_table
from optteach.families.catalogue import is_family
from optteach.model.budget import Budget
from optteach.model.hypotheses import HypothesisClass
from optteach.model.result import Gap
from optteach.rules.source import is_rules

ALIGN = "<>>>>"


@click.command("gap")
@click.argument("specs", metavar="CLASS...", nargs=-1, required=True)
@options.target_option
@options.learner_option
@options.start_option
@options.hide_start_option
@options.only_option
@options.accept_option
@options.engine_option
@options.time_limit_option
@options.one_core_option
@options.json_option
@latex_option
@options.certificate_option
@options.plot_option
@options.table_options
def command(
    specs: Sequence[str],
    reading: Mapping[str, Any],
    target: str | None,
    learner: str | None,
    starts: tuple[str, ...],
    hide_start: bool | None,
    only: str | None,
    accept: tuple[str, ...],
    engine: str,
    budget: Budget,
    as_json: bool,
    latex: bool,
    certificate: Path | None,
    plot: Path | None,
) -> None:
    """The worst case of the best adaptive teacher beside that of the best non-adaptive one, a row for each class.

    With a target, the gap is the difference of the two worst cases, each taken over the starts. With none, it is the
    widest gap for one start and target. If a teacher is infeasible, there is no gap. The classes share the time limit.
    """
    from optteach.game.engines import uses_covers

    if as_json:
        options.refuse("does not go with --json", "latex")
    load = partial(
        options.load_instance,
        target=target,
        learner=learner,
        starts=starts,
        hide_start=hide_start,
        only=only,
        accept=accept,
    )
    files = any(map(_is_table, specs))
    instances = [load(spec, {} if files and not _is_table(spec) else reading) for spec in specs]
    for instance in instances:  # a misfit in the last class is refused before the first is solved
        uses_covers(instance, engine, "non-adaptive")
        if isinstance(instance.cls, HypothesisClass):
            instance.cls.require_known("a teaching game")
    gaps = []
    for i, instance in enumerate(instances):
        share = Budget(budget.remaining / (len(instances) - i), budget)
        with output.progress(str(instance.name)) as progress:
            gaps.append(
                options.solved(budget, partial(ot.gap, instance, engine=engine, time_limit=share, progress=progress))
            )
    if as_json:
        output.say_json([gap.to_dict() | {"meaning": _meaning(gap)} | wording.twins_json(gap.instance) for gap in gaps])
    elif latex:
        output.say(*latex_table(_rows(gaps), ALIGN, _notes(gaps)))
    else:
        output.say(*_lines(gaps))
    extras.write_plot(gaps if len(gaps) > 1 else gaps[0], plot)
    extras.write_certificate(gaps, certificate, budget)
    output.finish(*(part for gap in gaps for part in (gap, gap.adaptive, gap.non_adaptive)))


def _is_table(spec: str) -> bool:
    return not (is_family(spec) or is_rules(spec))


def _lines(gaps: Sequence[Gap]) -> Iterator[str]:
    for gap in gaps:
        if _is_table(str(gap.instance.name)):
            yield from (*wording.describe(gap.instance), "")
    yield from (*output.table(_rows(gaps), ALIGN), "", *_notes(gaps))


def _rows(gaps: Sequence[Gap]) -> list[list[object]]:
    rows: list[list[object]] = [
        ["class", "hypotheses", "adaptive", "non-adaptive", "gap", "learner", "target", "start"]
    ]
    for gap in gaps:
        game = gap.non_adaptive.instance
        values = ["infeasible" if r.lower is None else wording.bounds(r) for r in (gap.adaptive, gap.non_adaptive)]
        values.append(wording.bounds(gap))
        start = "hidden" if _is_hidden(gap) else wording.starts(game)
        rows.append([gap.instance.name, f"{game.cls.size:,}", *values, game.preference.name, game.target, start])
    return rows


def _notes(gaps: Sequence[Gap]) -> Iterator[str]:
    if not any(part.stopped for gap in gaps for part in (gap, gap.adaptive, gap.non_adaptive)):
        yield "Rounds in the worst case, all proved optimal."
    else:
        yield "Rounds in the worst case. A single number is proved optimal; a range is not."
    for gap in gaps:
        yield from (f"{gap.instance.name}: {remark}" for remark in _remarks(gap))


def _is_hidden(gap: Gap) -> bool:
    return gap.instance.hide_start and len(gap.instance.starts) != 1


def _meaning(gap: Gap) -> str:
    if gap.instance.target is not None:
        return "the difference of the two worst cases over the starts"
    return "the widest gap for one target" if _is_hidden(gap) else "the widest gap for one start and target"


def _remarks(gap: Gap) -> Iterator[str]:
    instance = gap.instance
    if stopped := gap.stopped or gap.adaptive.stopped or gap.non_adaptive.stopped:
        yield f"stopped early ({stopped})."
    yield from (f"{heading.lower()} {text}." for heading, text in wording.conditions(instance))
    if _is_hidden(gap):
        given = instance.starts
        yield f"the start is hidden, so one sequence must serve {output.some(given, 4) if given else 'every start'}."
    elif len(gap.non_adaptive.instance.starts) != 1:
        yield "both teachers know the start" + f", and the gap is {_meaning(gap)}" * (gap.lower is not None) + "."
    if gap.status == "infeasible":
        who = "no teacher" if gap.adaptive.status == "infeasible" else "no sequence"
        yield f"{who} is sure to finish with the allowed examples, so there is no gap."
    elif instance.preference.is_global:
        yield f"a {instance.preference.name} learner never gains from adaptivity; try --learner hamming."
    elif instance.target is None:
        yield f"no target was given, so this is {_meaning(gap)}{', so far' * bool(gap.stopped)}."
