"""`optteach hunt`."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import click

from optteach.cli import options, output
from optteach.cli.output import Exit, count
from optteach.model.budget import Budget
from optteach.model.errors import InputError

if TYPE_CHECKING:
    from optteach.hunting.result import Hunt

NOTE_SECONDS = 5


@click.command("hunt")
@click.argument("condition")
@click.option("--examples", type=int, required=True, metavar="N", help="How many examples the classes have.")
@click.option("--engine", type=click.Choice(["auto", "census", "sat"]), default="auto", help="How to search.")
@click.option("--cyclic", is_flag=True, help="Only classes that rotating the examples leaves unchanged.")
@click.option("--max-hypotheses", type=int, metavar="M", help="Only classes up to this size.")
@click.option("--learner", default="classical", metavar="classical|hamming", help="The learner in the games.")
@click.option("--checkpoint", type=options.OutputFile(), help="Keep the position here, and resume from it.")
@click.option("--cnf", type=options.OutputFile(), help="Write the formula, for another SAT solver or a proof checker.")
@click.option("--out", type=options.OutputFile(".json"), help="Save the class found as an instance file.")
@options.time_limit_option
@options.workers_option
@options.scheduler_option
@options.json_option
def command(
    condition: str,
    examples: int,
    engine: str,
    cyclic: bool,
    max_hypotheses: int | None,
    learner: str,
    checkpoint: Path | None,
    cnf: Path | None,
    out: Path | None,
    budget: Budget,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Search for a smallest binary class that meets a condition, such as "rtd > vcd".

    A condition compares td, td-min, td-mean, rtd, pbtd, vcd, nctd, queries, adaptive, non-adaptive, gap, hypotheses
    and examples, with arithmetic, `and`, `or` and `not`. Up to 5 examples the census goes through every class. SAT
    reaches further, if the condition has vcd and a lower bound on one of rtd, pbtd, nctd, td and td-min.
    """
    from optteach.dimensions.executors import open_executor, open_processes, worker_count
    from optteach.formats.files import save
    from optteach.hunting.hunt import hunt, uses_sat

    if scheduler:
        options.refuse("is for a local hunt: a cluster has its own workers", "workers")
    written = [path.resolve() for path in (checkpoint, cnf, out) if path]
    if len(set(written)) < len(written):
        raise InputError("--checkpoint, --cnf and --out each need a file of their own")
    cluster: AbstractContextManager[Executor | None] = nullcontext()
    if scheduler:
        cluster = open_executor(scheduler=scheduler)
    elif (
        uses_sat(condition, examples, engine, cyclic or bool(cnf), max_hypotheses, checkpoint)
        and worker_count(workers) > 1
    ):
        cluster = open_processes(workers)
    with cluster as executor, closing(_Progress()) as progress:
        result = options.solved(
            budget,
            lambda: hunt(
                condition,
                examples,
                engine=engine,
                cyclic=cyclic,
                cnf=cnf,
                learner=learner,
                max_hypotheses=max_hypotheses,
                checkpoint=checkpoint,
                time_limit=budget,
                workers=workers,
                executor=executor,
                progress=progress,
            ),
        )
    if out and result.instance:
        save(result.instance, out)
    if as_json:
        output.say_json(result.to_dict())
    else:
        output.say(*_lines(result, cyclic, max_hypotheses))
    if result.status == "bounded" and (result.engine == "census" or result.open_cubes):
        output.note(
            f"Run it again with --checkpoint {checkpoint} to go on."
            if checkpoint
            else "With --checkpoint FILE, a hunt can go on where it stopped."
        )
    raise click.exceptions.Exit({"found": Exit.PROVED, "none": Exit.NO, "bounded": Exit.STOPPED}[result.status])


def _lines(result: "Hunt", cyclic: bool, max_hypotheses: int | None) -> Iterator[str]:
    examples, classes = count(result.examples, "example"), count(result.examined, "class", "classes")
    kind = "cyclic class" if cyclic else "class"
    if result.instance:
        cls = result.instance.cls.listed()
        fewer = f"No {kind} there with fewer will do." if result.smallest else "There may be a smaller one."
        yield f"Found: {count(cls.size, 'hypothesis', 'hypotheses')} on {examples}. {fewer}"
        if result.values:
            yield ", ".join(f"{name} = {value}" for name, value in result.values.items())
        rows = ([name, *row] for name, row in zip(cls.hypotheses, cls.labels.tolist(), strict=True))
        yield from output.table([["", *cls.examples], *rows], "<" + ">" * result.examples, indent=2)
    elif result.status == "none":
        yield f"None: no {kind} on {examples} meets the condition."
        if result.engine == "census":
            yield f"Examined {classes} up to symmetry ({sum(result.census):,} with the empty one)."
        yield f"This covers {result.covers}."
    elif result.engine == "sat" and result.open_cubes:
        yield f"Stopped ({result.stopped}): {_cubes(result)}. Nothing is ruled out while any is open."
    elif result.engine == "sat" and result.stopped == "limit on hypotheses":
        yield f"Stopped ({result.stopped}): no {kind} on {examples} with up to {max_hypotheses:,} meets the condition."
    else:
        largest = count(result.none_up_to, "hypothesis", "hypotheses")
        yield f"Stopped ({result.stopped}): no class on {examples} with up to {largest} meets the condition."
        yield f"Examined {classes} up to symmetry."


def _cubes(result: "Hunt") -> str:
    return f"{count(result.settled_cubes, 'cube')} settled, {result.open_cubes:,} open"


class _Progress:
    """A bar for the current size on a terminal, and elsewhere, or for cubes, a line now and then."""

    def __init__(self) -> None:
        self._bars, self._size, self._noted = ExitStack(), 0, monotonic()
        self._draw: Callable[[int, int], None] | None = None

    def __call__(self, so_far: "Hunt", share: float) -> None:
        if so_far.engine == "sat":
            if monotonic() - self._noted > NOTE_SECONDS:
                self._noted = monotonic()
                output.note(f"{_cubes(so_far)}.")
            return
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
