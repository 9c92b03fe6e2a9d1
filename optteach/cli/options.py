"""The options that commands share, and the instance that they describe."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.core import ParameterSource

from optteach.cli.output import some
from optteach.formats.output import check_writable
from optteach.model.budget import Budget, Interrupted, on_budget
from optteach.model.engines import ENGINES
from optteach.model.errors import InputError

if TYPE_CHECKING:
    from optteach.model.hypotheses import HypothesisSpace
    from optteach.model.instance import Instance
    from optteach.model.names import Name

T = TypeVar("T")


class OutputFile(click.ParamType):  # type: ignore[type-arg]
    """A path that is checked before the solve: it can be written and, if suffixes are given, has one of them."""

    name = "file"

    def __init__(self, *suffixes: str) -> None:
        self.suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if self.suffixes and Path(value).suffix.lower() not in self.suffixes:
            self.fail(f"{value} must end in {' or '.join(self.suffixes)}", param, ctx)
        check_writable(value)
        return Path(value)


class_argument = click.argument("spec", metavar="CLASS")
target_option = click.option("--target", metavar="H", help="The hypothesis to teach.")
learner_option = click.option(
    "--learner", metavar="classical|hamming", help="Replace the learner of the family or file."
)
start_option = click.option(
    "--start", "starts", metavar="H", multiple=True, help="Where the learner starts; repeat it for several."
)
hide_start_option = click.option(
    "--hide-start/--known-start", default=None, help="Whether one sequence must serve every start."
)
only_option = click.option(
    "--only", type=click.Choice(["positive", "negative"]), help="Show only examples that the target labels 1, or 0."
)
accept_option = click.option(
    "--accept", metavar="H", multiple=True, help="Teaching also ends at this hypothesis; repeat it for several."
)
costs_option = click.option("--costs", metavar="FILE", help="A cost for each example: lines of `example,cost`.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
engine_option = click.option("--engine", type=click.Choice(ENGINES), default="auto", help="The solver.")
time_limit_option = click.option(
    "--time-limit",
    "budget",
    type=float,
    metavar="SECONDS",
    callback=lambda context, _option, seconds: _start_budget(context, seconds),
    help="Stop then, and give the bounds so far.",
)
workers_option = click.option(
    "--workers", type=click.IntRange(1, 1024), metavar="N", help="How many cores to use; all by default."
)
one_core_option = click.option(
    "--workers", type=click.IntRange(1, 1024), metavar="N", expose_value=False, help="At most N cores; this takes one."
)
full_option = click.option("--full", is_flag=True, help="Print long lists and trees in full.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run the tasks on this Dask cluster.")
plot_option = click.option(
    "--plot", type=OutputFile(".png", ".svg", ".pdf"), help="Draw the result as .png, .svg or .pdf."
)

_TABLE_OPTIONS = {
    "format": click.option(
        "--format", metavar="NAME", help="csv, xlsx, npy, arff, nexus, fasta, cxt, json, orlib, steiner or pace."
    ),
    "encoding": click.option("--encoding", metavar="NAME", help="The encoding of a text file; UTF-8 by default."),
    "separator": click.option("--separator", metavar="CHAR", help="One character, `tab` or `space`."),
    "sheet": click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    "hidden": click.option("--hidden", type=click.Choice(["read", "skip"]), help="Its hidden rows and columns."),
    "header": click.option("--header/--no-header", default=None, help="Whether the first row names the examples."),
    "names": click.option("--names", metavar="COLUMN", help="The column that names the hypotheses."),
    "group": click.option(
        "--group", metavar="COLUMN", help="The column that gives each row's group, such as its species."
    ),
    "ignore": click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave columns out: 3, age or 2-5,9."),
    "keep": click.option("--keep", metavar="COLUMN", multiple=True, help="Use columns (or `all`) just as they are."),
    "transpose": click.option("--transpose", is_flag=True, help="The file has a column for each hypothesis."),
    "long": click.option("--long", metavar="ROW,COLUMN[,VALUE]", help="The file has a line for each cell."),
    "threshold": click.option("--threshold", metavar="T", help="A number is yes from T up."),
    "missing": click.option(
        "--missing", type=click.Choice(["value", "unknown"]), help="Whether `?` is a label, or separates nothing."
    ),
    "unknown": click.option(
        "--unknown", metavar="TEXT", multiple=True, help="Such cells separate nothing; repeat it for several."
    ),
    "either": click.option("--either", is_flag=True, help="Cells such as red/brown, {01} and 4-6 hold several states."),
}


def certificate_option(command: Callable[..., T]) -> Callable[..., T]:
    """Add `--certificate`, and `--bound`, which `extras.write_certificate` reads from the context."""
    click.option(
        "--bound",
        type=click.Choice(["upper", "lower"]),
        expose_value=False,
        callback=lambda context, _option, bound: context.meta.update(bound=bound),
        help="Certify this bound alone, also after a stop. The proof has a time limit of its own.",
    )(command)
    return click.option("--certificate", type=OutputFile(), help="Write a proof that `verify` checks.")(command)


def _start_budget(context: click.Context, seconds: float | None) -> Budget:
    """The command's budget. It is the running one from here on, so that it covers the reading too."""
    context.meta["seconds"] = seconds
    return context.with_resource(on_budget(Budget(seconds)))


def table_options(command: Callable[..., T]) -> Callable[..., T]:
    """Add the options for reading a file. The command gets them together, as `reading`."""

    @functools.wraps(command)
    def gathered(**arguments: Any) -> T:
        reading = {key: arguments.pop(key) for key in _TABLE_OPTIONS}
        return command(reading=reading, **arguments)

    for option in reversed(_TABLE_OPTIONS.values()):
        option(gathered)
    return gathered


def load_instance(
    spec: str,
    reading: Mapping[str, Any],
    *,
    target: str | None = None,
    learner: str | None = None,
    starts: Sequence[str] = (),
    hide_start: bool | None = None,
    costs: str | None = None,
    only: str | None = None,
    accept: Sequence[str] = (),
) -> "Instance":
    """The file or family, with the options that were given in place of its own learner, starts, target and costs."""
    from optteach.formats.files import load, with_costs
    from optteach.formats.instance_json import find_hypothesis
    from optteach.model.instance import as_instance

    _protect(spec, costs)
    instance = load(spec, **reading)
    if costs is not None:
        instance = with_costs(instance, costs, reading.get("encoding"))
    return as_instance(
        instance,
        preference=learner,
        target=None if target is None else find_target(instance.cls, target),
        start=[find_hypothesis(instance.cls, start) for start in starts] or None,
        hide_start=hide_start,
        allowed=only,
        accept=[find_hypothesis(instance.cls, name) for name in accept] or None,
    )


def find_target(cls: "HypothesisSpace", text: str, row: bool = False) -> "Name":
    """The hypothesis that `--target` names; with `row`, under that very name. A name on several rows is refused."""
    from optteach.formats.instance_json import find_hypothesis, find_name
    from optteach.model.hypotheses import HypothesisClass

    if not isinstance(cls, HypothesisClass):
        return find_hypothesis(cls, text)
    firsts = {f"{name} (1)": name for name in cls.namesakes}
    if text in firsts and text not in cls.names:
        return firsts[text]
    if cls.groups and text in cls.groups and text not in cls.names:
        raise InputError(f"{text!r} is a group: name one of its rows, or tell it from the rest with `optteach panel`")
    name = find_name("hypothesis", text, cls.names)
    if len(set(map(cls.index, rows := cls.namesakes.get(name, ())))) > 1:
        raise InputError(
            f"the name {text!r} is on {len(rows)} rows that differ: pass their column to `optteach panel` as --group, "
            f"or choose one, from '{name} (1)' to {rows[-1]!r}"
        )
    return name if row else cls.resolve(name)


def with_target(instance: "Instance") -> "Instance":
    """The instance, for a command that needs a target. A class of one hypothesis has it as its target."""
    if instance.target is None and instance.cls.size > 1:
        raise InputError(f"this needs a target: pass --target with one of {some(instance.cls.listed().names)}")
    return instance.replace(target=instance.require_target())


def _protect(*inputs: str | None) -> None:
    """Refuse to write over an input file, or to write two outputs to one."""
    context = click.get_current_context()
    if context.meta.get("bound") and not context.params.get("certificate"):
        raise InputError("--bound needs --certificate")
    taken = {os.path.realpath(path): "the input" for path in inputs if path}
    for parameter in context.command.params:
        if isinstance(parameter.type, OutputFile) and (path := context.params.get(parameter.name or "")):
            owner = taken.setdefault(os.path.realpath(path), parameter.opts[0])
            if owner != parameter.opts[0]:
                raise InputError(f"{parameter.opts[0]} {path} would overwrite {owner}")


def refuse(reason: str, *parameters: str) -> None:
    """Refuse any of these parameters of the running command that the user gave: "--all REASON"."""
    context = click.get_current_context()
    for parameter in context.command.params:
        name = parameter.name or ""
        if name in parameters and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise InputError(f"{'/'.join(parameter.opts + parameter.secondary_opts)} {reason}")


def solved(budget: Budget, solve: Callable[[], T]) -> T:
    """The result of a public call. After Ctrl-C it is the partial one, and the rest of the command's budget is gone."""
    try:
        return solve()
    except Interrupted as interrupt:
        budget.cancel()
        result: T = interrupt.result
        return result
