"""The sections of the reproduction that are about the poster's four teachers."""

from collections.abc import Iterator
from statistics import fmean

from optteach.families.two_rec import two_rec
from optteach.model.budget import Budget
from optteach.plots.figures import plot
from optteach.report.growth import at_most, beside, best_order
from optteach.report.optimality import SOLVERS, distance, pairs
from optteach.report.page import Block, Claim, Download, Image, Table
from optteach.report.plan import Plan, claim
from optteach.teachers.catalogue import POSTER
from optteach.teachers.simulation import records, simulate

CLAIMED = {"classical": "n²", "2r-non-adaptive": "n²", "2r-adaptive": "log n"}
WHY_LOWER = {
    "2r-non-adaptive": "The bound is reached where the spare rectangle fills the grid, as in the gap instances. Most "
    "drawn starts have a small rectangle, or two that can be merged. "
}


def simulated_learners(plan: Plan, budget: Budget) -> Iterator[Block]:
    """The four teachers' cost against the size of the grid."""
    sizes = plan.simulated_grids
    simulations = [
        simulate(two_rec(n), POSTER, learners=plan.learners, seed=plan.seed, time_limit=budget) for n in sizes
    ]
    budget.check()
    means = {name: [simulation.teachers[name].mean or 0 for simulation in simulations] for name in POSTER}
    untaught = {name: sum(plan.learners - len(s.teachers[name].costs) for s in simulations) for name in POSTER}
    yield (
        f"On each grid {plan.learners} simulated learners follow σ and break ties uniformly. Each has a start of two "
        "rectangles and a target of one, drawn uniformly and the same for every teacher. The poster gives its teachers "
        "in outline, so 2r-adaptive and 2r-non-adaptive are our own, and only orders of growth can be compared."
    )
    for name, claimed in CLAIMED.items():
        order = best_order(sizes, means[name])
        why = "" if at_most(claimed, order) else WHY_LOWER.get(name, "")
        yield claim(
            f"The {name} teacher needs O({claimed}) examples.",
            f"The mean goes from {means[name][0]:.1f} at n = {sizes[0]} to {means[name][-1]:.1f} at n = {sizes[-1]}. "
            f"{beside(order, claimed)} {why}Learners left untaught: {untaught[name]}.",
            at_most(order, claimed) and not untaught[name],
        )
    ordered = sum(a < b < min(rest) for *rest, b, a in zip(*means.values(), strict=True))
    yield claim(
        "2r-adaptive is the cheapest, and 2r-non-adaptive beats the classical and random teachers.",
        f"The means stand in that order on {ordered} of {len(sizes)} grids. The random teacher's best fit is "
        f"{best_order(sizes, means['random'])}.",
        ordered == len(sizes) and not any(untaught.values()),
    )
    yield Image(plot(simulations), "Mean cost on logarithmic axes, where n² is a straight line.")
    yield Table(
        ["n", *(f"{name}{part}" for name in POSTER for part in ("", " ±"))],
        [
            (n, *(value for t in simulation.teachers.values() for value in (t.mean, t.summary.margin)))
            for n, simulation in zip(sizes, simulations, strict=True)
        ],
        "Mean examples, and half the width of the 95% interval.",
        "simulation.csv",
        digits=1,
    )
    yield Download("simulation-runs.csv", records(simulations).encode(), "Every run, with its start and target:")
    n = sizes[len(sizes) // 3]
    first = simulate(two_rec(n), list(SOLVERS), learners=1, seed=plan.seed, time_limit=budget)
    budget.check()
    yield Image(plot(first), f"The first learner on {n} × {n}, under the two 2-Rec teachers.")


def distance_from_optimum(plan: Plan, budget: Budget) -> Iterator[Block]:
    """The two 2-Rec teachers' exact worst case over the optimal one."""
    rows = []
    for name in SOLVERS:
        for n, sample in plan.samples.items():
            count, ratios = distance(name, pairs(n, sample, plan.seed), budget)
            grid = f"{n} × {n}, {'all pairs' if sample is None else 'sampled'}"
            rows.append((name, grid, count, len(ratios), ratios.count(1), fmean(ratios), max(ratios)))
    yield (
        "The poster could not say how good its teachers are. Here each is played against every way to break ties, for "
        "starts of two rectangles and targets of one. Its worst case is divided by the proved optimum for a teacher "
        "who sees as much as it does."
    )
    yield Table(
        ["teacher", "grid", "pairs", "always finishes", "optimal", "mean ratio", "worst ratio"],
        rows,
        "Numbers of pairs, and the teacher's worst case over the optimal worst case.",
        "optimality.csv",
        digits=3,
    )


def human_learners(_plan: Plan, _budget: Budget) -> Iterator[Block]:
    """What no computation can check."""
    yield Claim(
        "People keep a hypothesis while it is consistent and prefer small updates; 200 were taught on 8 × 8 grids.",
        "The human results are not reproduced by simulation. Every learner in this report is a program that follows σ "
        "by construction, which says nothing about people. The command optteach study runs the task with people.",
        "not reproduced",
    )
