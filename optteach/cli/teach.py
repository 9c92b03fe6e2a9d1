"""`optteach teach`."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import click

import optteach as ot
from optteach.cli import extras, options, output, wording
from optteach.cli.output import count, some
from optteach.formats.output import whole_file
from optteach.model.budget import Budget
from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass
from optteach.model.result import AdaptiveResult, SequenceResult, TeachingSet
from optteach.model.rivals import global_ranks

POLICY_FORMATS = ("optteach-policy/1", "optteach-policy/2")
"""The second is written only if a node has `otherwise`."""


@click.command("teach")
@options.class_argument
@options.target_option
@options.only_option
@options.accept_option
@options.costs_option
@click.option("--all", "every", is_flag=True, help="List every optimal teaching set.")
@click.option("--teacher", type=click.Choice(["adaptive", "non-adaptive"]), help="Find a policy or a sequence.")
@click.option(
    "--objective", type=click.Choice(["worst", "expected"]), default="worst", help="How the learner breaks ties."
)
@options.learner_option
@options.start_option
@options.hide_start_option
@click.option("--policy", type=options.OutputFile(".json", ".dot"), help="Save the policy as .json or .dot.")
@options.engine_option
@options.time_limit_option
@options.one_core_option
@options.json_option
@options.full_option
@options.certificate_option
@options.plot_option
@options.table_options
def command(
    spec: str,
    reading: Mapping[str, Any],
    target: str | None,
    only: str | None,
    accept: tuple[str, ...],
    costs: str | None,
    every: bool,
    teacher: str | None,
    objective: Literal["worst", "expected"],
    learner: str | None,
    starts: tuple[str, ...],
    hide_start: bool | None,
    policy: Path | None,
    engine: str,
    budget: Budget,
    as_json: bool,
    full: bool,
    certificate: Path | None,
    plot: Path | None,
) -> None:
    """The best way to teach one target.

    Without --teacher it is the best teaching set: under the global preference if there is one, and otherwise for any
    consistent learner. With --teacher it is the best policy or sequence for a learner that moves after each example.
    """
    _refuse_misfits(teacher, objective, learner)
    instance = options.load_instance(
        spec,
        reading,
        target=target,
        learner=learner,
        starts=starts,
        hide_start=hide_start,
        costs=costs,
        only=only,
        accept=accept,
    )
    instance = options.with_target(instance)

    def solve() -> TeachingSet | AdaptiveResult | SequenceResult:
        how: dict[str, Any] = {"engine": engine, "time_limit": budget, "on_bounds": on_bounds}
        if teacher is None:
            return ot.teaching_set(instance, all=every, **how)
        if teacher == "adaptive":
            return ot.adaptive_policy(instance, objective=objective, **how)
        return ot.nonadaptive_sequence(instance, **how)

    with output.bounds_line("Solving; Ctrl-C gives the bounds so far") as on_bounds:
        result = options.solved(budget, solve)
    if as_json:
        output.say_json(result.to_dict() | wording.twins_json(instance))
    else:
        lines = _set_lines(result, full) if isinstance(result, TeachingSet) else _teacher_lines(result, full)
        output.say(*wording.describe(instance, full), "", *lines)
    if policy and isinstance(result, AdaptiveResult):
        _save(result, policy)
    extras.write_plot(result, plot)
    extras.write_certificate([result], certificate, budget)
    output.finish(result, incomplete=isinstance(result, TeachingSet) and bool(result.sets_stopped))


def _refuse_misfits(teacher: str | None, objective: str, learner: str | None) -> None:
    if teacher is None:
        options.refuse("needs --teacher: a teaching set serves every start and tie", "starts", "hide_start")
        if learner == "hamming":
            options.refuse("hamming needs --teacher: a teaching set serves every consistent learner", "learner")
    else:
        options.refuse("is for teaching sets, so it does not go with --teacher", "every", "costs")
    if teacher != "adaptive":
        options.refuse("needs --teacher adaptive", "policy")
        if objective == "expected":
            raise InputError("--objective expected needs --teacher adaptive")


def _set_lines(result: TeachingSet, full: bool) -> Iterator[str]:
    instance = result.instance
    target = wording.with_twins(instance, instance.target)
    limited = " that is allowed" * (instance.allowed is not None)
    if result.lower is None:
        rivals = some(result.rivals, 10**9 if full else 8)
        yield f"{target} cannot be taught: no example{limited} tells it from {rivals}."
        return
    size = f"cost {wording.bounds(result, costs=True)}" if instance.costs else wording.counted(result, "example")
    preference = " under the given preference" * (global_ranks(instance) is not None)
    cls = instance.cls
    if isinstance(cls, HypothesisClass) and cls.groups:
        preference += f", of the group {cls.groups[cls.index(instance.target)]}, against the other groups"
    yield from output.table(wording.conditions(instance))
    kind = "Cheapest" if instance.costs else "Smallest"
    yield f"{kind} teaching set for {target}{preference}: {size} ({wording.verdict(result)})"
    if result.stopped and result.examples:
        yield "The best found:"
    yield from wording.labelled(instance, result.examples or ())
    if result.sets:
        stopped = f" so far ({result.sets_stopped})" if result.sets_stopped else ""
        yield ""
        yield f"{count(len(result.sets), 'optimal set')}{stopped}:"
        yield from (f"  {some(examples, len(examples)) or '(no examples)'}" for examples in result.sets)


def _teacher_lines(result: AdaptiveResult | SequenceResult, full: bool) -> Iterator[str]:
    instance, adaptive = result.instance, isinstance(result, AdaptiveResult)
    several = len(instance.starts) != 1
    seen = "hidden from the teacher" if instance.hide_start and several and not adaptive else "known to the teacher"
    yield from output.table(
        [
            ["Learner:", instance.preference.name],
            ["Target:", wording.with_twins(instance, instance.target)],
            ["Start:", f"{wording.starts(instance)} ({seen})"],
            *wording.conditions(instance),
        ]
    )
    case = "on average" if isinstance(result, AdaptiveResult) and result.objective == "expected" else "at worst"
    rounds = f"{wording.counted(result, 'round')} {case}"
    yield ""
    if result.lower is None:
        origin = "" if result.start is None else f" from {result.start}"
        yield f"No {'adaptive' if adaptive else 'non-adaptive'} teacher can be sure to finish{origin} (infeasible)."
        return
    yield f"Best {'adaptive' if adaptive else 'non-adaptive'} teacher: {rounds} ({wording.verdict(result)})"
    if several and result.start is not None and result.upper != 0:
        yield f"The worst start{' so far' * bool(result.stopped)} is {result.start}."
    if isinstance(result, SequenceResult):
        yield from wording.labelled(instance, result.examples or (), numbered=True)
    elif result.policy and result.policy.nodes:
        nodes = count(len(result.policy.nodes), "node")
        yield f"Policy of {nodes}. A line is what the learner holds, then the move and its [node]:"
        yield from wording.cut((f"  {line}" for line in result.policy.tree()), full)


def _save(result: AdaptiveResult, path: Path) -> None:
    if result.policy is None:
        output.note(f"{path} was not written: no policy {'exists' if result.lower is None else 'was found in time'}")
        return
    if path.suffix.lower() == ".dot":
        text = result.policy.to_dot()
    else:
        data = result.to_dict()
        compact = any("otherwise" in node for node in data["policy"]["nodes"])
        text = json.dumps({"format": POLICY_FORMATS[compact], "class": result.instance.name} | data) + "\n"
    with whole_file(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
    output.note(f"Wrote {path}")
