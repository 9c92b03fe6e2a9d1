"""Every measure of a whole class, by name. A measure's module is imported when it is first asked for."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from importlib import import_module
from typing import Any, NamedTuple, cast

from optteach.model.budget import Budget, Progress, TimeLimit, within
from optteach.model.engines import check_engine
from optteach.model.errors import unknown_name
from optteach.model.instance import Instance, as_instance
from optteach.model.learners import Classical, Global, Preference
from optteach.model.result import Dimension

_SAME_WORK = {"td-min": "td", "td-mean": "td", "pbtd": "rtd"}
_GAMES = {"adaptive", "non-adaptive", "gap"}


class Measure(NamedTuple):
    """What a measure is, and who computes it."""

    about: str
    solver: str
    """`module:function`, called with the instance, `time_limit` and the options below."""
    options: tuple[str, ...] = ()


_BY_TARGET = ("measure", "engine", "workers", "executor", "progress")
_SETS = "teaching:teaching_dimension", _BY_TARGET
_PLAN = "recursive:recursive_dimension", _BY_TARGET
_GAME = "games:game_dimension", _BY_TARGET

MEASURES: Mapping[str, Measure] = {
    "td": Measure("largest teaching set", *_SETS),
    "td-min": Measure("smallest teaching set", *_SETS),
    "td-mean": Measure("mean size of a teaching set", *_SETS),
    "pbtd-given": Measure("largest teaching set under the given preference", *_SETS),
    "rtd": Measure("recursive teaching dimension", *_PLAN),
    "pbtd": Measure("largest teaching set under the best preference", *_PLAN),
    "vcd": Measure("VC dimension", "shattering:vc_dimension"),
    "nctd": Measure("no-clash teaching dimension", "no_clash:no_clash_dimension"),
    "queries": Measure("depth of the best tree of label queries", "queries:query_dimension"),
    "adaptive": Measure("worst cost of the best adaptive teacher", *_GAME),
    "non-adaptive": Measure("worst cost of the best non-adaptive teacher", *_GAME),
    "gap": Measure("most that adaptivity saves for one start and target", *_GAME),
}


def dimension(
    source: Any,
    measure: str = "td",
    *,
    preference: "Preference | None" = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Dimension:
    """One of `MEASURES` for a class, with its witness.

    `engine` solves the covers and games inside a measure; `vcd`, `nctd` and `queries` have one method each.
    """
    entry = _entry(measure)
    check_engine(engine)
    instance = as_instance(source, preference=preference)
    given = {"measure": measure, "engine": engine, "workers": workers, "executor": executor, "progress": progress}
    module, function = entry.solver.split(":")

    def solve(budget: Budget) -> Dimension:
        solver = getattr(import_module(f"optteach.dimensions.{module}"), function)
        result: Dimension = solver(instance, time_limit=budget, **{key: given[key] for key in entry.options})
        return result

    return within(time_limit, solve)


def applicable(instance: Instance) -> list[str]:
    """The measures that `all` stands for: those that are defined here and say something of their own.

    The games are left out for a classical or global learner, where they repeat the teaching sets.
    """
    cls = instance.cls.listed()
    left_out = set()
    if not isinstance(instance.preference, Global):
        left_out |= {"pbtd-given"}
    if isinstance(instance.preference, Classical | Global) or instance.costs or cls.has_unknown:
        left_out |= _GAMES
    if cls.has_unknown:
        left_out |= {"rtd", "pbtd", "vcd", "nctd", "queries"}
    if cls.codes.max(initial=0) > 1:
        left_out |= {"vcd"}
    return [measure for measure in MEASURES if measure not in left_out]


def side_by_side(
    source: Any, measures: Iterable[str] = ("all",), *, time_limit: TimeLimit = None, **options: Any
) -> dict[str, Dimension]:
    """Several measures under one time limit, with the options of `dimension`. `all` stands for those that apply.

    Each first gets an equal share of the time left, so that a hard one does not starve the rest. One that ends as
    bounds is run again if more time than it had is left over.
    """
    instance = as_instance(source, preference=options.pop("preference", None))
    names = list(dict.fromkeys(m for name in measures for m in (applicable(instance) if name == "all" else [name])))
    for name in names:
        _entry(name)

    jobs: dict[str, list[str]] = {}
    for name in names:
        jobs.setdefault(_SAME_WORK.get(name, name), []).append(name)

    def solve(budget: Budget) -> dict[str, Dimension]:
        results: dict[str, Dimension] = {}

        def run(job: list[str], seconds: float) -> None:
            results[job[0]] = first = dimension(instance, job[0], time_limit=Budget(seconds, budget), **options)
            results.update({name: cast(Any, first).as_measure(name) for name in job[1:]})

        # A measure that may be refused is first given no time, so that no long solve comes before its refusal.
        for name, *_ in list(jobs.values())[1:]:
            if name in _GAMES or name not in applicable(instance):
                dimension(instance, name, time_limit=Budget(0, budget), **options)
        shares = []
        for i, job in enumerate(jobs.values()):
            shares.append(budget.remaining / (len(jobs) - i))
            run(job, shares[-1])
        for job, share in zip(jobs.values(), shares, strict=True):
            if any(results[name].stopped for name in job) and not budget.stopped and budget.remaining > share:
                run(job, budget.remaining)
        return {name: results[name] for name in names}

    return within(time_limit, solve)


def _entry(measure: str) -> Measure:
    if not isinstance(measure, str) or measure not in MEASURES:
        raise unknown_name("measure", measure, MEASURES)
    return MEASURES[measure]
