"""The sections of the reproduction that rest on exact optima."""

import json
from collections.abc import Iterator, Mapping
from random import Random

from optteach.certificates.certificate import certify
from optteach.dimensions.measures import dimension
from optteach.families.two_rec import TwoRec, two_rec
from optteach.formats.files import load
from optteach.game.gap import gap
from optteach.model.budget import Budget
from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.plots.charts import Point, curves
from optteach.plots.figures import plot
from optteach.report.growth import at_most, beside, best_order
from optteach.report.page import Block, Claim, Download, Image, Table
from optteach.report.plan import Plan, claim, optimum
from optteach.sets.teaching import teaching_set
from optteach.teachers.catalogue import teacher
from optteach.teachers.evaluation import evaluate
from optteach.teachers.passive import passive_learning
from optteach.theorems.proving import prove
from optteach.theorems.solver import can_prove

CLASS_SHAPE = 12, 6
"""Hypotheses and examples of the random classes on which the proposition is tried."""
MOST_CLASSES = 2000
"""Few random local learners gain. Until one does the trial could not have failed, so it goes on, up to this many."""


def thresholds(plan: Plan, budget: Budget) -> Iterator[Block]:
    """Passive and active learning, and both teachers."""
    sizes, passive, active, hidden, known = plan.thresholds, [], [], [], []
    for n in sizes:
        instance = load(f"threshold:{n}")
        passive.append(passive_learning(instance, learners=plan.learners, seed=plan.seed, time_limit=budget).summary)
        active.append(optimum(dimension(instance, "queries", time_limit=budget)))
        hidden.append(gap(instance, hide_start=True, time_limit=budget))
        known.append(optimum(gap(instance, hide_start=False, time_limit=budget).non_adaptive))
    budget.check()
    means = [summary.mean or 0 for summary in passive]
    sequences, policies = [optimum(g.non_adaptive) for g in hidden], [optimum(g.adaptive) for g in hidden]
    span = f"from n = {sizes[0]} to {sizes[-1]:,}"
    yield (
        "The class has the thresholds 1 to n, and the target is the middle one. The poster leaves the learner's rule "
        "open; ours moves to the nearest consistent threshold, from a start that the non-adaptive teacher is not told."
    )
    yield claim(
        "Passive learning of a threshold takes Θ(n) examples.",
        f"The mean goes from {means[0]:,.1f} to {means[-1]:,.1f} {span}. The best fit is {best_order(sizes, means)}.",
        best_order(sizes, means) == "n",
    )
    yield claim(
        "Active learning of a threshold takes Θ(log n) queries.",
        f"The best tree's depth goes from {active[0]} to {active[-1]} {span}. "
        f"The best fit is {best_order(sizes, active)}.",
        best_order(sizes, active) == "log n",
    )
    yield claim(
        "Non-adaptive teaching of a threshold takes 2 examples.",
        f"The optimum is {_values(sequences)} {span}, with the start hidden. "
        f"From a known start it is {_values(known)}.",
        set(sequences) == {2},
    )
    yield claim(
        "Adaptive teaching of a threshold takes 1 example.",
        f"The optimum is {_values(policies)} {span}.",
        set(policies) == {1},
    )
    yield Table(
        ["n", "passive, mean", "95% from", "95% to", "active", "non-adaptive", "adaptive", "non-adaptive, start known"],
        [
            (n, summary.mean, *(summary.interval or (None, None)), *rest)
            for n, summary, *rest in zip(sizes, passive, active, sequences, policies, known, strict=True)
        ],
        f"Examples needed. Passive learning is simulated with {plan.learners} learners; the rest are exact optima.",
        "thresholds.csv",
        digits=1,
    )
    series = {
        "passive learning": [Point(n, s.mean, s.interval) for n, s in zip(sizes, passive, strict=True)],
        "active learning": list(map(Point, sizes, active)),
        "non-adaptive": list(map(Point, sizes, sequences)),
        "adaptive": list(map(Point, sizes, policies)),
    }
    yield Image(curves("Thresholds", "n", "examples", series, log=True), "The same numbers, on logarithmic axes.")


def teaching_dimension(plan: Plan, budget: Budget) -> Iterator[Block]:
    """The classical teaching dimension of 2-Rec against the number of cells."""
    sizes, rows, lower = sorted({*plan.listed_grids, *plan.simulated_grids}), [], []
    for n in sizes:
        grid = TwoRec(n, n)
        corner = optimum(teaching_set(grid, "0,0-0,0", time_limit=budget))
        exact = optimum(dimension(grid.listed(), "td", time_limit=budget)) if n in plan.listed_grids else None
        lower.append(exact or corner)
        rows.append((n, grid.size, exact, corner, n * n))
    yield (
        "A classical learner may pick any consistent hypothesis. On small grids every target is solved. On larger ones "
        "the teaching set of one target, the corner cell, bounds the dimension from below, and the n² cells from above."
    )
    yield claim(
        "The teaching dimension of 2-Rec is O(n²).",
        f"It is at least {min(size / n**2 for n, size in zip(sizes, lower, strict=True)):.2f} n² and at most n² from "
        f"n = {sizes[0]} to {sizes[-1]}. {beside(best_order(sizes, lower), 'n²')}",
        at_most(best_order(sizes, lower), "n²"),
    )
    headings = ["n", "hypotheses", "teaching dimension", "teaching set of the corner cell", "n²"]
    yield Table(headings, rows, "Exact optima.", "teaching-dimension.csv")


def proposition(plan: Plan, budget: Budget) -> Iterator[Block]:
    """Both games on random classes, for three kinds of preference."""
    rng, rows = Random(f"{plan.seed}/proposition"), []
    hypotheses, examples = CLASS_SHAPE
    gaps: dict[str, list[int]] = {"classical": [], "global": [], "local": []}
    covers = dict.fromkeys(gaps, 0)
    while (count := len(gaps["local"])) < (plan.random_classes if any(gaps["local"]) else MOST_CLASSES):
        cls = HypothesisClass(
            [[w >> j & 1 for j in range(examples)] for w in rng.sample(range(2**examples), hypotheses)]
        )
        local = [[rng.randrange(4) for _ in range(hypotheses)] for _ in range(hypotheses)]
        for kind, order in (("classical", [0] * hypotheses), ("global", local[0]), ("local", None)):
            # Given as a matrix, every preference is searched as a game. The solvers would else assume the proposition.
            found = gap(Instance(cls, local if order is None else [order] * hypotheses, 0, 1), time_limit=budget)
            gaps[kind].append(optimum(found))
            if order is not None:
                cover = optimum(teaching_set(cls, 1, preference=order, time_limit=budget))
                covers[kind] += optimum(found.adaptive) == optimum(found.non_adaptive) == max(1, cover)
    gains = {kind: sum(map(bool, values)) for kind, values in gaps.items()}
    for kind, values in gaps.items():
        rows.append((kind, len(values), gains[kind], max(values), None if kind == "local" else covers[kind]))
    yield (
        f"Both games are solved by search, with no use of the proposition, on {count} random classes of {hypotheses} "
        f"hypotheses and {examples} examples. Each class is tried with a constant σ, a random global one and a random "
        "local one. Classes are drawn until some local learner gains."
    )
    refuted = gains["classical"] or gains["global"]
    yield Claim(
        "Only a learner whose preference depends on its current hypothesis can gain from adaptivity.",
        f"Adaptivity saved an example in {gains['classical']} games with a classical learner, {gains['global']} with a "
        f"global one and {gains['local']} with a local one, of {count} each."
        + " As no learner gained at all, these games do not test the claim."
        * (not any(gains.values())),
        "did not hold" if refuted else "held" if gains["local"] else "not reproduced",
    )
    yield claim(
        "For a classical or global learner, optimal teaching is a set cover.",
        f"Both teachers' cost was the size of the smallest cover (1 if that is empty) in "
        f"{covers['classical'] + covers['global']} of {2 * count} games.",
        covers["classical"] == covers["global"] == count,
    )
    headings = ["preference", "games", "with a gap", "widest gap", "equal to the cover"]
    yield Table(headings, rows, "Worst-case optima, for one start and target in each class.", "proposition.csv")


def exponential_gap(plan: Plan, budget: Budget) -> Iterator[Block]:
    """The gap instances, with a certificate, and the poster's two teachers on them."""
    shapes = [*((n, n) for n in plan.gap_grids), *((1, n) for n in plan.gap_rows)]
    gaps = [gap(two_rec(*shape), time_limit=budget) for shape in shapes]
    optima = [(optimum(found.adaptive), optimum(found.non_adaptive)) for found in gaps]
    reached = [
        tuple(
            evaluate(teacher(name, found.instance, Random(0)), found.instance, time_limit=budget).worst
            for name in ("2r-adaptive", "2r-non-adaptive")
        )
        for found in gaps
    ]
    certificate = certify(gaps, time_limit=budget)
    squares = len(plan.gap_grids)
    n, (adaptive, non_adaptive) = plan.gap_grids[-1], optima[squares - 1]
    exponential = sum(sequence >= 2 ** (policy - 1) for policy, sequence in optima)
    yield (
        "The target is the corner cell. The learner starts with that cell and a second rectangle over all rows from "
        "column 2 on. An adaptive teacher halves that rectangle; a non-adaptive one must show every cell of it."
    )
    yield claim(
        "The optimal non-adaptive teacher can need exponentially more examples than the optimal adaptive one.",
        f"On {n} × {n} they need {non_adaptive} and {adaptive}. Where the adaptive teacher needs k, the other needs at "
        f"least 2^(k − 1) on {exponential} of these {len(gaps)} grids.",
        exponential == len(gaps) and adaptive > optima[0][0],
    )
    yield _theorem(dict(zip(shapes, optima, strict=True)), budget)
    yield Table(
        ["grid", "hypotheses", "optimal adaptive", "optimal non-adaptive", "2r-adaptive", "2r-non-adaptive"],
        [
            (f"{rows} × {cols}", found.instance.cls.size, *best, *own)
            for (rows, cols), found, best, own in zip(shapes, gaps, optima, reached, strict=True)
        ],
        "Examples in the worst case: the proved optima, and what the poster's two teachers need.",
        "gap.csv",
    )
    yield Download(
        "gap-certificate.json",
        json.dumps(certificate, separators=(",", ":")).encode(),
        "The checker accepted a proof of both bounds of every optimum in this table. Run optteach verify on",
    )
    yield Image(plot(gaps[:squares]), "The optimal costs on square grids.")
    yield Image(plot(gaps[1].adaptive), f"The optimal adaptive teacher on {shapes[1][0]} × {shapes[1][1]}.")


def _theorem(optima: Mapping[tuple[int, int], tuple[int, int]], budget: Budget) -> Claim:
    """The gap for all grids, which no number of solved ones proves, and whether its formulas give their optima."""
    statement = "The gap grows exponentially on all grids, not only on these."
    if not can_prove():
        return Claim(statement, "The proof needs Z3: pip install 'optteach[prove]'.", "not reproduced")
    theorem = prove("two-rec", time_limit=budget)
    budget.check()
    policy, sequence = theorem.exact("adaptive"), theorem.exact("non-adaptive")
    if theorem.status == "unknown":
        return Claim(statement, f"The proof was not completed ({theorem.stopped}).", "not reproduced")
    if theorem.status == "refuted" or not (policy and sequence):
        return claim(statement, "The proof fails; optteach prove two-rec says where.", False)
    agree = sum((policy.at(R=r, C=c), sequence.at(R=r, C=c)) == best for (r, c), best in optima.items())
    return claim(
        statement,
        f"On R × C cells, {theorem.scope}, the optima are exactly {policy.formula} and {sequence.formula}. This is "
        "proved by machine, as optteach prove two-rec does, for our reading of the 2-Rec preference. The formulas give "
        f"the solvers' optima on {agree} of these {len(optima)} grids.",
        agree == len(optima),
    )


def _values(numbers: list[int]) -> str:
    return " or ".join(map(str, sorted(set(numbers))))
