"""`optteach hunt`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import click

from optteach.cli import options, output
from optteach.cli.output import Exit, count
from optteach.model.budget import Budget

if TYPE_CHECKING:
    from optteach.hunting.hunt import Hunt

NOTE_SECONDS = 5


@click.command("hunt")
@click.argument("condition")
@click.option("--examples", type=int, required=True, metavar="N", help="How many examples the classes have.")
@click.option("--max-hypotheses", type=int, metavar="M", help="Stop after the classes of this size.")
@click.option("--learner", default="classical", metavar="classical|hamming", help="The learner in the games.")
@click.option("--checkpoint", type=options.OutputFile(), help="Keep the position here, and resume from it.")
@click.option("--out", type=options.OutputFile(".json"), help="Save the class found as an instance file.")
@options.time_limit_option
@options.workers_option
@options.scheduler_option
@options.json_option
def command(
    condition: str,
    examples: int,
    max_hypotheses: int | None,
    learner: str,
    checkpoint: Path | None,
    out: Path | None,
    budget: Budget,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Search for a smallest binary class that meets a condition, such as "rtd > vcd".

    A condition compares td, td-min, td-mean, rtd, pbtd, vcd, nctd, queries, adaptive, non-adaptive, gap, hypotheses
    and examples, with arithmetic, `and`, `or` and `not`. Up to 5 examples the search goes through every class.
    """
    from optteach.dimensions.executors import open_executor
    from optteach.formats.files import save
    from optteach.hunting.hunt import hunt

    if scheduler:
        options.refuse("is for a local hunt: a cluster has its own workers", "workers")
    cluster = open_executor(scheduler=scheduler) if scheduler else nullcontext()
    with cluster as executor, closing(_Progress()) as progress:
        result = options.solved(
            budget,
            lambda: hunt(
                condition,
                examples,
                learner=learner,
                max_hypotheses=max_hypotheses,
                checkpoint=checkpoint,
                time_limit=budget,
                workers=workers,
                executor=executor,
                progress=progress,
            ),
        )
    if as_json:
        output.say_json(result.to_dict())
    else:
        output.say(*_lines(result))
    if out and result.instance:
        save(result.instance, out)
    if result.status == "bounded":
        output.note(
            f"Run it again with --checkpoint {checkpoint} to go on."
            if checkpoint
            else "With --checkpoint FILE, a hunt can go on where it stopped."
        )
    raise click.exceptions.Exit({"found": Exit.PROVED, "none": Exit.NO, "bounded": Exit.STOPPED}[result.status])


def _lines(result: "Hunt") -> Iterator[str]:
    examples, classes = count(result.examples, "example"), count(result.examined, "class", "classes")
    if result.instance:
        cls = result.instance.cls.listed()
        yield f"Found: {count(cls.size, 'hypothesis', 'hypotheses')} on {examples}. No class there with fewer will do."
        if result.values:
            yield ", ".join(f"{name} = {value}" for name, value in result.values.items())
        rows = ([name, *row] for name, row in zip(cls.hypotheses, cls.labels.tolist(), strict=True))
        yield from output.table([["", *cls.examples], *rows], "<" + ">" * result.examples, indent=2)
    elif result.status == "none":
        yield f"None: no class on {examples} meets the condition."
        yield f"Examined {classes} up to symmetry ({sum(result.census):,} with the empty one)."
    else:
        largest = count(result.none_up_to, "hypothesis", "hypotheses")
        yield f"Stopped ({result.stopped}): no class on {examples} with up to {largest} meets the condition."
        yield f"Examined {classes} up to symmetry."


class _Progress:
    """A bar for the current size on a terminal, and elsewhere a line now and then."""

    def __init__(self) -> None:
        self._bars, self._size, self._noted = ExitStack(), 0, monotonic()
        self._draw: Callable[[int, int], None] | None = None

    def __call__(self, so_far: "Hunt", share: float) -> None:
        size = len(so_far.census)
        if size != self._size:
            self.close()
            self._size = size
            self._draw = self._bars.enter_context(output.progress(f"Classes of {size} hypotheses, %"))
        if self._draw:
            self._draw(int(100 * share), 100)
        elif monotonic() - self._noted > NOTE_SECONDS:
            self._noted = monotonic()
            output.note(f"Classes of {size} hypotheses: {share:.0%} done; {so_far.examined:,} ruled out in all.")

    def close(self) -> None:
        self._bars.close()
