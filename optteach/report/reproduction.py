"""The poster's claims beside what is computed, as one HTML report with its data."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from optteach.formats.output import check_writable, whole_file
from optteach.model.budget import Budget, Progress, Stopped, TimeLimit, within
from optteach.model.errors import InputError
from optteach.report import exact, experiments, growth, lattice
from optteach.report.page import Block, Download, Section, Table, render
from optteach.report.plan import FULL, QUICK, Plan
from optteach.teachers.simulation import MAX_LEARNERS, whole

REPORT = "report.html"
TITLE = "The role of adaptivity in machine teaching, recomputed"
SECTIONS: Mapping[str, Callable[[Plan, Budget], Iterator[Block]]] = {
    "Thresholds": exact.thresholds,
    "The teaching dimension of 2-Rec": exact.teaching_dimension,
    "When adaptivity can help": exact.proposition,
    "The exponential gap": exact.exponential_gap,
    "Lattice": lattice.lattice_gap,
    "Simulated learners": experiments.simulated_learners,
    "Distance from the optimum": experiments.distance_from_optimum,
    "Human learners": experiments.human_learners,
}


def reproduce(
    out: str | os.PathLike[str],
    *,
    seed: int = 0,
    learners: int = 50,
    quick: bool = False,
    time_limit: TimeLimit = None,
    progress: Progress | None = None,
) -> list[Section]:
    """Write `report.html` to a folder, and beside it the tables as CSV and the certificate. `quick` uses small sizes.

    Raises `Stopped`, and writes nothing, if the time limit ends first.
    """
    learners = whole("the number of learners", learners, 2, MAX_LEARNERS)
    plan, folder = replace(QUICK if quick else FULL, seed=whole("the seed", seed), learners=learners), Path(out)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {out}: {error.strerror}") from None
    check_writable(folder / REPORT)
    sections: list[Section] = []

    def compute(budget: Budget) -> dict[str, bytes] | Stopped:
        try:
            for title, blocks in SECTIONS.items():
                if progress:
                    progress(len(sections), len(SECTIONS))
                budget.check()
                sections.append(Section(title, list(blocks(plan, budget))))
            return _files(plan, quick, sections, budget)
        except Stopped as reason:  # returned, so that Ctrl-C is raised as an interrupt
            return reason

    files = within(time_limit, compute)
    if isinstance(files, Stopped):
        raise files
    for name, content in files.items():
        with whole_file(folder / name) as draft:
            draft.write_bytes(content)
    return sections


def _files(plan: Plan, quick: bool, sections: list[Section], budget: Budget) -> dict[str, bytes]:
    introduction = [
        "This report sets each claim of the poster Understanding the Role of Adaptivity in Machine Teaching: The Case "
        "of Version Space Learners (Chen, Singla, Mac Aodha, Perona and Yue, NeurIPS 2018) beside what optteach "
        "computes. The verdicts follow from the numbers. The results with people are not reproduced by simulation.",
        growth.METHOD,
        f"Made by optteach {version('optteach')}: optteach reproduce --seed {plan.seed} --learners {plan.learners}"
        + " --quick" * quick,
    ]
    files = {}
    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Download):
            files[block.file] = block.content
        elif isinstance(block, Table) and block.file:
            files[block.file] = block.csv().encode()
    return files | {REPORT: render(TITLE, introduction, sections, budget).encode()}
