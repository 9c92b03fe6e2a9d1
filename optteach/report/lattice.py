"""The section of the reproduction on Lattice, the paper's second class."""

import json
from collections.abc import Iterator
from random import Random

from optteach.certificates.certificate import certify
from optteach.families.lattice import lattice
from optteach.game.gap import gap
from optteach.model.budget import Budget
from optteach.plots.charts import Point, curves
from optteach.plots.figures import plot
from optteach.report.page import Block, Download, Image, Table
from optteach.report.plan import Plan, claim, optimum
from optteach.teachers.catalogue import teacher
from optteach.teachers.evaluation import evaluate
from optteach.teachers.simulation import simulate

WALKS = "lattice-adaptive", "lattice-non-adaptive"


def lattice_gap(plan: Plan, budget: Budget) -> Iterator[Block]:
    """Both optima on small lattices, and the two teachers that walk the learner on larger ones."""
    games = {n: lattice(n) for n in plan.walked_lattices}
    gaps = {n: gap(games[n], time_limit=budget) for n in plan.solved_lattices}
    optima = {n: (optimum(found.adaptive), optimum(found.non_adaptive)) for n, found in gaps.items()}
    walked = {
        name: [evaluate(teacher(name, game, Random(0)), game, time_limit=budget).worst for game in games.values()]
        for name in WALKS
    }
    budget.check()
    certificate = certify([gaps[n] for n in plan.certified_lattices], time_limit=budget)
    yield (
        "Lattice is not on the poster, and its definition is ours, after the paper. Hypotheses and examples are the "
        "nodes of an n × n grid, and each example rules out one node. The learner moves to a nearest node that is "
        "left, down or to the right if it can. It starts at 1,1, and the target is as near to the opposite corner."
    )
    last = plan.solved_lattices[-1]
    gains = sum(sequence > policy for policy, sequence in optima.values())
    yield claim(
        "Adaptivity also saves examples on Lattice.",
        f"It does on {gains} of these {len(optima)} grids. On {last} × {last} the optimal teachers need "
        f"{optima[last][0]} and {optima[last][1]}. The saving is modest here: a sequence can steer the learner with "
        "two examples for each step.",
        gains == len(optima),
    )
    yield Table(
        ["grid", "optimal adaptive", "optimal non-adaptive", *WALKS],
        [(f"{n} × {n}", *optima.get(n, (None, None)), *own) for n, *own in zip(games, *walked.values(), strict=True)],
        "Examples in the worst case: the proved optima, and what the two teachers that walk the learner need.",
        "lattice.csv",
    )
    yield Download(
        "lattice-certificate.json",
        json.dumps(certificate, separators=(",", ":")).encode(),
        f"The checker accepted a proof of the optima up to n = {plan.certified_lattices[-1]}. Run optteach verify on",
    )
    series = {name: list(map(Point, games, costs)) for name, costs in reversed(walked.items())}
    yield Image(curves("Lattice", "n", "examples in the worst case", series), "The two teachers that walk the learner.")
    first = simulate(games[last], WALKS, learners=1, seed=plan.seed, time_limit=budget)
    budget.check()
    yield Image(plot(first), f"One simulated learner on {last} × {last}, under the same two teachers.")
