"""A study's findings as one page with plots. Each plot names its source, so that the label survives a copy."""

import os
from collections.abc import Sequence
from typing import Any

from optteach.formats.output import whole_file
from optteach.report.page import Block, Image, Section, Table, render
from optteach.study import charts
from optteach.study.analysis import Findings

KINDS = "elicitation", "teaching"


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
    blocks: list[Block] = [
        _table(findings.teacher_table(), f"Teaching tasks of {who}."),
        "“Examples if reached” flatters a teacher that often hits the cap; the next column counts those tasks at the "
        "cap, and so is a lower bound. “Ran out” counts the tasks in which the teacher’s sequence ended early and "
        "unseen cells followed in random order. A task is unfinished if it was begun and left. It is in no success "
        "rate or mean of examples, but its moves count in the sections below.",
    ]
    if success := {name: teacher.success for name, teacher in teachers.items() if teacher.success.count}:
        picture = charts.shares("Tasks that reached the target", who, success)
        blocks.append(Image(picture, "The share of ended tasks that reached the target, for each teacher with any."))
    if costs := {name: teacher for name, teacher in teachers.items() if teacher.costs}:
        picture = charts.costs("Examples needed", who, costs, findings.design.cap)
        caption = "The examples that each participant needed, where the target was reached."
        blocks.append(Image(picture, f"{caption} An interval is cut off at 1 and at the cap."))
    return Section("Teachers", blocks)


def _preferences(findings: Findings, who: str) -> Section | None:
    if not findings.participants:
        return None
    shares = {}
    for kind in KINDS:
        shares[f"{kind}: stayed when it fitted"] = findings.moves[kind].stays
        shares[f"{kind}: a favourite otherwise"] = findings.moves[kind].favourite_when_forced
    picture = charts.shares("Agreement with σ", who, {name: share for name, share in shares.items() if share.count})
    return Section(
        "Agreement with σ",
        [
            f"Moves of {who} that are among σ’s favourites: {findings.moves['all'].favourite}. While a hypothesis "
            "fits, σ’s only favourite is to stay, so the moves from one that does not fit are the harder test.",
            _table(findings.move_table(), f"Moves of {who}."),
            Image(picture, "How often a move is the one that σ predicts."),
        ],
    )


def _edits(findings: Findings, who: str) -> Section | None:
    images = [
        Image(
            charts.edits(f"Sizes of edits in {kind} tasks", who, findings.moves[kind]),
            f"Changes in {kind} tasks, by edges moved or rectangles held, and by cells.",
        )
        for kind in KINDS
        if findings.moves[kind].edits
    ]
    return Section("Sizes of edits", images) if images else None


def _table(rows: Sequence[Sequence[Any]], caption: str) -> Table:
    return Table(rows[0], rows[1:], caption)
