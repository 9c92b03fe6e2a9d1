"""`optteach simulate`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from optteach.cli import options
from optteach.cli.extras import write_plot
from optteach.cli.output import Exit, count, note, progress, say, say_json, table
from optteach.cli.wording import bounds, conditions
from optteach.formats.output import whole_file
from optteach.model.budget import Budget
from optteach.model.errors import InputError

if TYPE_CHECKING:
    from optteach.model.result import Result
    from optteach.teachers.passive import Passive
    from optteach.teachers.simulation import Simulation, Trial
    from optteach.teachers.statistics import Summary


@click.command("simulate")
@click.argument("specs", metavar="CLASS...", nargs=-1, required=True)
@click.option("--teacher", "chosen", metavar="NAME", multiple=True, help="A teacher to run; repeat it for several.")
@click.option("--learners", type=int, metavar="N", default=50, show_default=True, help="How many learners.")
@click.option("--seed", type=int, metavar="N", default=0, show_default=True, help="The same seed gives the same runs.")
@click.option(
    "--noise", type=float, metavar="P", default=0.0, help="How often a learner takes any consistent hypothesis."
)
@click.option("--max-steps", type=int, metavar="N", help="The step cap; twice the number of examples by default.")
@click.option("--baselines", is_flag=True, help="Add passive and active learning, for a class that can be listed.")
@options.target_option
@options.start_option
@options.hide_start_option
@options.learner_option
@options.only_option
@options.accept_option
@options.time_limit_option
@options.json_option
@click.option("--csv", type=options.OutputFile(), help="Write a line for each run.")
@options.plot_option
@options.table_options
def command(
    specs: Sequence[str],
    reading: Mapping[str, Any],
    chosen: Sequence[str],
    baselines: bool,
    target: str | None,
    starts: Sequence[str],
    hide_start: bool | None,
    learner: str | None,
    only: str | None,
    accept: Sequence[str],
    budget: Budget,
    as_json: bool,
    csv: Path | None,
    plot: Path | None,
    **settings: Any,
) -> None:
    """Run teachers against simulated learners that break ties at random.

    \b
    Teachers: random and classical; greedy-cover and greedy; optimal-non-adaptive,
    optimal-adaptive and optimal-expected; your own, as FILE.py:FUNCTION; or a family's:
    2r-non-adaptive and 2r-adaptive, lattice-non-adaptive and lattice-adaptive.
    The default is the first two, with the family's or else the greedy ones.

    On two-rec each learner gets a start with two rectangles and a target with one, unless --start or --target is
    given. --plot draws the runs of a single learner, the costs of several, or cost against size for several classes.
    """
    from optteach.teachers.simulation import records, simulate

    teachers = {name: _teacher(name) for name in chosen} or None
    problems = []
    for spec in specs:
        loaded = options.load_instance(spec, reading, learner=learner, hide_start=hide_start, only=only, accept=accept)
        given = {"target": _find(loaded, target), "start": [_find(loaded, start) for start in starts] or None}
        if baselines:
            loaded.cls.listed()
        problems.append((loaded, given))
    simulations, answers, stopped = [], [], False
    for spec, (instance, given) in zip(specs, problems, strict=True):
        with progress(spec) as report:
            run = partial(simulate, instance, teachers, **given, **settings, time_limit=budget, progress=report)
            simulation = options.solved(budget, run)
        learning = _learning(simulation, budget) if baselines else None
        stopped |= any(part.stopped for part in (simulation, *(learning or ())))
        simulations.append(simulation)
        extra = {"passive": learning[0].to_dict(), "active": learning[1].to_dict()} if learning else {}
        answers.append(simulation.to_dict() | extra)
        if not as_json:
            say(*[""] * (len(simulations) > 1), *_lines(spec, simulation, learning))
    if as_json:
        say_json(answers if len(answers) > 1 else answers[0])
    if csv:
        with whole_file(csv) as draft:
            draft.write_text(records(simulations), encoding="utf-8", newline="")
        note(f"Wrote {csv}")
    write_plot(simulations, plot)
    raise click.exceptions.Exit(Exit.STOPPED if stopped else Exit.PROVED)


def _find(instance: Any, hypothesis: str | None) -> Any:
    from optteach.formats.instance_json import find_hypothesis

    return None if hypothesis is None else find_hypothesis(instance.cls, hypothesis)


def _teacher(name: str) -> Any:
    """A teacher's name as it is, or the user's own teacher from `FILE.py:FUNCTION`."""
    from runpy import run_path

    from optteach.model.errors import unknown_name

    file, _, function = name.rpartition(":")
    if not file.endswith(".py"):
        return name
    if not Path(file).is_file():
        raise InputError(f"there is no file {file}")
    defined = run_path(file)
    if function not in defined:
        raise unknown_name(f"teacher in {file}", function, (key for key in defined if not key.startswith("_")))
    return defined[function]


def _learning(simulation: "Simulation", budget: Budget) -> "tuple[Passive, Result]":
    """These learners have no teacher, so no example is barred. The tree of queries serves every target."""
    from optteach.dimensions.measures import dimension
    from optteach.teachers.passive import passive_learning

    instance, learners = simulation.instance, max(simulation.learners, 1)
    passive = partial(passive_learning, instance, instance.target, learners=learners, seed=simulation.seed)
    return (
        options.solved(budget, partial(passive, time_limit=budget)),
        options.solved(
            budget, partial(dimension, instance.replace(allowed=None, accept=None), "queries", time_limit=budget)
        ),
    )


def _lines(spec: str, simulation: "Simulation", learning: "tuple[Passive, Result] | None") -> Iterator[str]:
    instance, noise = simulation.instance, f", noise {simulation.noise:g}" if simulation.noise else ""
    learners = count(simulation.learners, f"simulated {instance.preference.name} learner")
    yield f"{spec}: {learners}, seed {simulation.seed}{noise}"
    start = str(instance.start) if len(instance.starts) == 1 else "drawn for each learner"
    target = "drawn for each learner" if instance.target is None else instance.target
    yield f"Start: {start}{', hidden' * instance.hide_start}. Target: {target}."
    yield from (f"{heading} {text}." for heading, text in conditions(instance))
    yield ""
    rows: list[Sequence[object]] = [("teacher", "mean", "95% interval", "worst", "taught", "")]
    for name, trial in simulation.teachers.items():
        ends = (trial.count("ran-out"), "ran out"), (trial.count("step-cap"), f"hit the cap of {simulation.max_steps}")
        faults = ", ".join(f"{number} {how}" for number, how in ends if number)
        rows.append((name, *_cells(trial.summary), f"{trial.summary.count}/{len(trial.runs)}", faults))
    if learning:
        passive, active = learning
        left, limited = (
            "only accepted ones are" if instance.accept else "one hypothesis is",
            instance.allowed is not None,
        )
        rows.append(
            ("passive learning", *_cells(passive.summary), "", f"until {left} left" + ", from all examples" * limited)
        )
        rows.append(("active learning", "", "", bounds(active), "", "the best tree of queries, over all targets"))
    yield from table(rows, "<>>>>")
    if instance.allowed is not None and any(_had_none(trial) for trial in simulation.teachers.values()):
        yield ""
        yield "Where the allowed examples leave no teaching set, or no sure win, a solved teacher shows nothing."
    if any(trial.summary.count < len(trial.runs) for trial in simulation.teachers.values()):
        yield ""
        yield "A mean counts only the learners who were taught, so it flatters a teacher that left some untaught."
    if reason := next((part.stopped for part in (simulation, *(learning or ())) if part.stopped), None):
        yield ""
        yield f"Stopped early: {reason}."


def _had_none(trial: "Trial") -> bool:
    return any(run.outcome == "ran-out" and not run.path for run in trial.runs)


def _cells(summary: "Summary") -> tuple[object, ...]:
    if summary.mean is None:
        return "-", "-", "-"
    return (
        f"{summary.mean:.1f}",
        "{:.1f} to {:.1f}".format(*summary.interval) if summary.interval else "-",
        summary.worst,
    )
