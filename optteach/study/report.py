"""A study's findings as one page with plots. Each plot names its source, so that the label survives a copy."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.ticker import PercentFormatter

from optteach.formats.output import whole_file
from optteach.plots.charts import draw_counts, draw_histogram, samples
from optteach.plots.style import BLUE, INK, Picture, picture, teacher_colour
from optteach.report.page import Image, Section, Table, render
from optteach.study.analysis import Findings, Share, percent


def write_report(findings: Findings, path: str | os.PathLike[str]) -> None:
    """Write the page, whole or not at all."""
    design = findings.design
    who = "simulated learners" if design.simulated else "people"
    introduction = [
        findings.heading(),
        f"The grid is {design.grid} × {design.grid}. Tasks for each participant: {design.elicitation} of preference "
        f"elicitation, and {design.teaching} of teaching with a cap of {design.cap} examples. The practice is left "
        "out. Brackets and ± give 95% intervals, with participants as the independent units.",
    ]
    sections = [_teachers(findings, who), _preferences(findings, who), _edits(findings, who)]
    page = render(f"Teaching 2-Rec to {who}", introduction, [section for section in sections if section])
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _teachers(findings: Findings, who: str) -> Section | None:
    teachers = findings.teachers
    if not any(teacher.participants or teacher.unfinished for teacher in teachers.values()):
        return None
    success = _shares(f"Tasks that reached the target: {who}", {name: t.success for name, t in teachers.items()})
    costs = samples(
        f"Examples needed: {who}",
        {name: teacher.costs for name, teacher in teachers.items()},
        {name: teacher.participants for name, teacher in teachers.items()},
    )
    return Section(
        "Teachers",
        [
            _table(findings.teacher_table(), f"Teaching tasks of {who}."),
            "“Examples if reached” flatters a teacher that often hits the cap; the next column counts those tasks at "
            "the cap, and so is a lower bound. “Ran out” counts the tasks in which the teacher’s sequence ended early "
            "and unseen cells followed in random order. Unfinished tasks are in no rate or mean.",
            Image(success, "The share of ended tasks that reached the target, for each teacher."),
            Image(costs, "The examples that each participant needed, where the target was reached."),
        ],
    )


def _preferences(findings: Findings, who: str) -> Section | None:
    if not findings.participants:
        return None
    shares = {}
    for kind in ("elicitation", "teaching"):
        moves = findings.moves[kind]
        shares[f"{kind}: stayed when it fitted"] = moves.stays
        shares[f"{kind}: a favourite when it did not"] = moves.favourite_when_forced
    return Section(
        "Agreement with σ",
        [
            f"Moves of {who} that are among σ’s favourites: {findings.moves['all'].favourite}. While a hypothesis "
            "fits, σ’s only favourite is to stay, so the moves from one that does not fit are the harder test.",
            _table(findings.move_table(), f"Moves of {who}."),
            Image(_shares(f"Agreement with σ: {who}", shares), "How often a move is the one that σ predicts."),
        ],
    )


def _edits(findings: Findings, who: str) -> Section | None:
    images = []
    for kind in ("elicitation", "teaching"):
        if (moves := findings.moves[kind]).edits:
            with picture(7.2, 2.8) as figure:
                edges, cells = figure.subplots(1, 2)
                draw_counts(edges, list(moves.edits.items()))
                draw_histogram(cells, Counter(moves.cell_counts).elements())
                edges.set(xlabel="changes")
                cells.set(xlabel="cells whose label changed", ylabel="changes")
                figure.suptitle(f"Sizes of edits in {kind} tasks: {who}", x=0.02, ha="left", size=11)
            images.append(Image(figure, f"Changes in {kind} tasks, by edges moved or rectangles held, and by cells."))
    return Section("Sizes of edits", images) if images else None


def _table(rows: Sequence[Sequence[Any]], caption: str) -> Table:
    return Table(rows[0], rows[1:], caption)


def _shares(title: str, shares: Mapping[str, Share]) -> Picture:
    with picture(7.2, 1.1 + 0.4 * len(shares)) as figure:
        axes = figure.add_subplot()
        for y, (name, share) in enumerate(shares.items()):
            if share.rate is not None and share.interval:
                axes.barh(y, share.rate, 0.66, color=BLUE if ":" in name else teacher_colour(name), alpha=0.75)
                axes.plot(share.interval, [y, y], color=INK, lw=1.5, marker="|", clip_on=False)
                place = (share.interval[1], y)
                axes.annotate(percent(share.rate), place, (6, 0), textcoords="offset points", va="center")
        axes.set_yticks(range(len(shares)), list(shares))
        axes.tick_params(axis="y", length=0)
        axes.set(xlim=(0, 1), ylim=(len(shares) - 0.4, -0.6), xlabel="share and 95% interval")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        figure.suptitle(title, x=0.02, ha="left", size=11)
    return figure
