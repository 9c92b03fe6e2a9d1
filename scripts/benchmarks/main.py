"""Run the benchmarks, and write their figures into docs/performance.md.

Each area is a module beside this one, with `run(data, quick)`, which yields lines of Markdown.
"""

import os
import platform
import re
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import click
from tools import ROOT

from optteach.jit import always_compile

AREAS = ("cover", "game", "startup", "panels", "workbench", "theorems", "certificates", "kit", "poster", "study")
PAGE = ROOT / "docs" / "performance.md"
EXCERPTS = {
    "Class | Density": slice(0, None, 2),
    "Class | td": slice(0, None, 2),
    "Table | Distinct rows ×": slice(0, None, 2),
    "Table | Distinct rows | td": slice(0, None, 2),
    "File | Rows × columns | Result": slice(1, None, 3),
    "Problem | Rows × columns": slice(1, None, 2),
    "Game | Size": slice(0, None, 2),
    "Table | Hypotheses | Widest": slice(0, None, 2),
    "Command | Time | Peak": slice(3, None, 2),
    "File | Rows × columns | Time": slice(0, None, 3),
    "Table | Rows × examples": slice(1, None, 2),
    "Class | Distinct rows ×": slice(0, None, 3),
    "Class | rtd": slice(1, None, 3),
    "Condition | Examples | Answer | Classes": slice(0, None, 2),
    "Problem | Value": slice(0, None, 3),
    "Teacher | Grid | Pairs | Values": slice(0, None, 2),
    "Teacher | Grid | Pairs | Always": slice(2, None, 3),
}
"""The rows that the page keeps of each long table, by the table's first headings."""


@click.command()
@click.argument("areas", nargs=-1, type=click.Choice(AREAS))
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The folder of public tables and covers. Without it, their rows are left out.",
)
@click.option("--quick", is_flag=True, help="Small inputs only, to see that everything runs.")
@click.option("--write", is_flag=True, help="Replace the figures of these areas in docs/performance.md.")
def main(areas: tuple[str, ...], data: Path | None, quick: bool, write: bool) -> None:
    """Measure the AREAS, or all. Run nothing else meanwhile."""
    if write and (quick or data is None):
        raise click.UsageError("--write needs --data and a full run, or the page would lose rows")
    always_compile()  # or a call that warms up would leave the next one in Python
    for area in areas or AREAS:
        lines = []
        for line in import_module(area).run(data, quick):
            print(line, flush=True)
            lines.append(line)
        print()
        if write:
            _replace(area, _excerpted("\n".join(lines)))
            _replace("machine", _machine())


def _excerpted(text: str) -> str:
    def kept(table: re.Match[str]) -> str:
        headings, rule, *rows = table[0].splitlines(keepends=True)
        part = next((part for first, part in EXCERPTS.items() if headings.startswith(f"| {first}")), slice(None))
        return "".join([headings, rule, *rows[part]])

    return re.sub(r"(^\|.*\n)+", kept, text + "\n", flags=re.MULTILINE)


def _replace(section: str, text: str) -> None:
    opening, closing = f"<!-- {section} -->", f"<!-- /{section} -->"
    before, rest = PAGE.read_text("utf-8").split(opening)
    text = re.sub(r"\n{3,}", "\n\n", text.strip())
    PAGE.write_text(f"{before}{opening}\n{text}\n{closing}{rest.split(closing)[1]}", "utf-8")


def _machine() -> str:
    cpus = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpus.read_text()) if cpus.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "ortools", "python-sat"))
    return (
        f"Measured on {os.cpu_count()} cores of an {named[1] if named else platform.machine()} with {memory:.0f} GB, "
        f"under {platform.system()} and Python {platform.python_version()}, with {libraries}."
    )


if __name__ == "__main__":
    main()
