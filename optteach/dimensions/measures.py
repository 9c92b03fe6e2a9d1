"""Every measure of a whole class, as one record each. A measure's module is imported when it is first asked for."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from optteach.model.budget import Budget, Progress, TimeLimit, within
from optteach.model.engines import check_engine
from optteach.model.errors import InputError, unknown_name
from optteach.model.instance import Allowed, Instance, Start, as_instance
from optteach.model.learners import Preference
from optteach.model.result import Dimension
from optteach.model.rivals import global_ranks

if TYPE_CHECKING:
    from optteach.dimensions.sat import Formula


def _fully_known(instance: Instance) -> bool:
    return instance.cls.listed().is_plain and not instance.cls.listed().has_unknown


def _binary(instance: Instance) -> bool:
    return _fully_known(instance) and bool(instance.cls.listed().codes.max(initial=0) <= 1)


def _ranked_globally(instance: Instance) -> bool:
    return global_ranks(instance) is not None


def _has_games(instance: Instance) -> bool:
    """The games of a global learner only repeat its teaching sets."""
    return _fully_known(instance) and not instance.preference.is_global and not instance.costs


@dataclass(frozen=True)
class Measure:
    """All that the API, the command and the hunt know about a measure."""

    about: str
    solver: str
    """`module:function`, called with the instance, `time_limit` and the `options`."""
    options: tuple[str, ...] = ()
    in_all: Callable[[Instance], bool] = _fully_known
    """Whether `all` includes it: it is defined here, and says something of its own."""
    allowed: Literal["any", "list", "none"] = "any"
    """Which limits on the examples have a meaning for it."""
    has_sets: bool = False
    """Whether it sums up a teaching set for each target."""
    has_starts: bool = False
    is_game: bool = False
    """Whether it plays against the instance's learner."""
    same_work: str | None = None
    """The measure from whose result `as_measure` gives this one."""
    tiny: tuple[str, int] | None = None
    """Its kernel in `hunting.tiny`, and the column in which that writes it."""
    has_formula: bool = False
    """Whether the solver's module has a `lower_bound_formula`."""


_BY_TARGET = ("measure", "engine", "workers", "executor", "progress")
_SETS = Measure("", "teaching:every_target", _BY_TARGET, in_all=lambda _: True, has_sets=True)
_PLAN = Measure("", "recursive:recursive_dimension", _BY_TARGET, tiny=("recursive", 0))
_GAME = Measure("", "games:game_dimension", _BY_TARGET, in_all=_has_games, has_starts=True, is_game=True)

MEASURES: Mapping[str, Measure] = {
    "td": replace(_SETS, about="largest teaching set", tiny=("teaching", 0)),
    "td-min": replace(_SETS, about="smallest teaching set", same_work="td", tiny=("teaching", 1)),
    "td-mean": replace(_SETS, about="mean size of a teaching set", same_work="td", tiny=("teaching", 2)),
    "pbtd-given": replace(_SETS, about="largest teaching set under the given preference", in_all=_ranked_globally),
    "rtd": replace(_PLAN, about="recursive teaching dimension"),
    "pbtd": replace(_PLAN, about="largest teaching set under the best preference", same_work="rtd"),
    "pbtd-local": Measure(
        "worst cost under the best local preference",
        "local_preference:local_dimension",
        in_all=lambda _: False,
        has_starts=True,
        has_formula=True,
    ),
    "vcd": Measure("VC dimension", "shattering:vc_dimension", in_all=_binary, allowed="list", tiny=("shattering", 0)),
    "nctd": Measure(
        "no-clash teaching dimension",
        "no_clash:no_clash_dimension",
        ("engine",),
        tiny=("no_clash", 0),
        has_formula=True,
    ),
    "queries": Measure(
        "depth of the best tree of label queries", "queries:query_dimension", allowed="none", tiny=("queries", 0)
    ),
    "adaptive": replace(_GAME, about="worst cost of the best adaptive teacher", tiny=("games", 0)),
    "non-adaptive": replace(_GAME, about="worst cost of the best non-adaptive teacher", tiny=("games", 1)),
    "gap": replace(_GAME, about="most that adaptivity saves for one start and target", tiny=("games", 2)),
}


def dimension(
    source: Any,
    measure: str = "td",
    *,
    preference: "Preference | None" = None,
    allowed: Allowed | None = None,
    start: Start | None = None,
    engine: str = "auto",
    time_limit: TimeLimit = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Dimension:
    """A measure of a whole class, with its witness.

    Parameters
    ----------
    source : table, HypothesisClass or Instance
        An instance's own target and start play no part, and accepted hypotheses are refused.
    measure : str
        "td", "td-min", "td-mean", "pbtd-given", "rtd", "pbtd", "pbtd-local", "vcd", "nctd", "queries", "adaptive",
        "non-adaptive" or "gap".
    preference : optional
        The learner, for `pbtd-given` and the games.
    allowed : "positive", "negative" or a collection of examples, optional
        What the teacher may show. `vcd` takes only a collection, and `queries` neither.
    start : name or list of names, optional
        The starts that the games and `pbtd-local` range over; by default all.
    engine : str
        The solver of the covers and games inside a measure.
    time_limit : float or Budget, optional
    workers : int, optional
        How many threads share the targets; by default one for each core.
    executor : concurrent.futures.Executor, optional
        Runs the targets in place of those threads.
    progress : callable, optional
        Is told how many targets are done, and of how many.

    Returns
    -------
    Dimension
        Its witness is in `sets`, `plan`, `preference`, `shattered`, `teacher`, `tree` or `hardest`.

    Examples
    --------
    >>> import optteach as ot
    >>> cube = ot.load("powerset:4")
    >>> ot.dimension(cube, "nctd").value, ot.dimension(cube, "nctd", allowed="positive").value
    (2, 4)
    >>> ot.dimension(cube, "pbtd-local", start="0000").value
    2
    """
    entry = _entry(measure)
    check_engine(engine)
    instance = as_instance(source, preference=preference, allowed=allowed)
    if instance.given_accept:
        raise InputError(f"{measure} ranges over all targets, so accepted hypotheses have no meaning for it")
    if not _takes_allowed(entry, instance):
        limit = f"only {instance.allowed} examples" if isinstance(instance.allowed, str) else "a list of examples"
        raise InputError(f"{measure} has no meaning for a teacher that is allowed {limit}")
    if entry.has_starts:
        instance = instance.replace(target=None, start=start)
    elif start is not None:
        raise InputError(f"a start matters only to {', '.join(named(lambda m: m.has_starts))}, not to {measure}")
    given = {"measure": measure, "engine": engine, "workers": workers, "executor": executor, "progress": progress}

    def solve(budget: Budget) -> Dimension:
        solver = _from_module(entry, entry.solver.partition(":")[2])
        result: Dimension = solver(instance, time_limit=budget, **{key: given[key] for key in entry.options})
        return result

    def unsolved(reason: str) -> Dimension:
        return Dimension(measure=measure, lower=0, upper=None, stopped=reason, instance=instance)

    return within(time_limit, solve, unsolved)


def named(test: Callable[[Measure], object]) -> list[str]:
    """The names of the measures whose record passes a test."""
    return [name for name, entry in MEASURES.items() if test(entry)]


def applicable(instance: Instance) -> list[str]:
    """The measures that `all` stands for."""
    return named(lambda entry: entry.in_all(instance) and _takes_allowed(entry, instance))


def side_by_side(
    source: Any, measures: Iterable[str] = ("all",), *, time_limit: TimeLimit = None, **options: Any
) -> dict[str, Dimension]:
    """Several measures under one time limit, with the options of `dimension`. `all` stands for those that apply.

    Each first gets an equal share of the time left, so that a hard one does not starve the rest. One that ends as
    bounds is run again if more time than it had is left over.
    """
    instance = as_instance(source, preference=options.pop("preference", None), allowed=options.pop("allowed", None))
    names = list(dict.fromkeys(m for name in measures for m in (applicable(instance) if name == "all" else [name])))
    jobs: dict[str, list[str]] = {}
    for name in names:
        jobs.setdefault(_entry(name).same_work or name, []).append(name)
    start = options.pop("start", None)
    shared_start = any(MEASURES[name].has_starts for name in names)

    def measured(name: str, budget: Budget) -> Dimension:
        own = start if MEASURES[name].has_starts or not shared_start else None
        return dimension(instance, name, start=own, time_limit=budget, **options)

    def solve(budget: Budget) -> dict[str, Dimension]:
        results: dict[str, Dimension] = {}

        def run(job: list[str], seconds: float) -> None:
            results[job[0]] = first = measured(job[0], Budget(seconds, budget))
            renamed = getattr(first, "as_measure", lambda name: replace(first, measure=name))
            results.update({name: renamed(name) for name in job[1:]})

        # A measure that may be refused is first given no time, so that no long solve comes before its refusal.
        for name, *_ in list(jobs.values())[1:]:
            if MEASURES[name].is_game or name not in applicable(instance):
                measured(name, Budget(0, budget))
        shares = []
        for i, job in enumerate(jobs.values()):
            shares.append(budget.remaining / (len(jobs) - i))
            run(job, shares[-1])
        for job, share in zip(jobs.values(), shares, strict=True):
            if any(results[name].stopped for name in job) and not budget.stopped and budget.remaining > share:
                run(job, budget.remaining)
        return {name: results[name] for name in names}

    return within(time_limit, solve)


def lower_bound_formula(result: Dimension, budget: Budget) -> "Formula | None":
    """A plain formula that has no solution exactly if the result's lower bound holds; None if the measure has none.

    Raises `Stopped` if the budget ends first, or if the formula is too large.
    """
    entry = MEASURES[result.measure]
    if not entry.has_formula or result.lower == 0:
        return None
    formula: Formula = _from_module(entry, "lower_bound_formula")(result, budget)
    return formula


def _takes_allowed(entry: Measure, instance: Instance) -> bool:
    if instance.allowed is None or entry.allowed == "any":
        return True
    return entry.allowed == "list" and not isinstance(instance.allowed, str)


def _from_module(entry: Measure, name: str) -> Any:
    return getattr(import_module(f"optteach.dimensions.{entry.solver.partition(':')[0]}"), name)


def _entry(measure: str) -> Measure:
    if not isinstance(measure, str) or measure not in MEASURES:
        raise unknown_name("measure", measure, MEASURES)
    return MEASURES[measure]
