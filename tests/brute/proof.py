"""The true value of a claim, straight from the definitions. It reads a certificate's JSON, and none of its proofs."""

import json
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import inf
from random import Random

from brute import dimensions, game, panel


def two_rec_sigma(old, new):
    if len(old) == len(new):
        edges = (
            [(e, f) for a, b in zip(old, p, strict=True) for e, f in zip(a, b, strict=True)] for p in (new, new[::-1])
        )
        moved = min(sum(e != f for e, f in pairs) for pairs in edges)
        return moved and moved + 1
    if len(old) == 2:
        (a, b), (c,) = old, new
        hull = min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])
        between = inside(hull) - inside(a) - inside(b)
        rows, columns = {r for r, _ in between}, {c for _, c in between}
        thin = (a[0::2] == b[0::2] and len(columns) == 1) or (a[1::2] == b[1::2] and len(rows) == 1)
        if (c == hull and thin) or (c == a and len(inside(b)) == 1) or (c == b and len(inside(a)) == 1):
            return 1
    return 99


def inside(*boxes):
    return {(r, c) for box in boxes for r in range(box[0], box[2] + 1) for c in range(box[1], box[3] + 1)}


@cache
def family_table(name):
    """A family written out, with its own learner."""
    kind, size = name.split(":")
    if kind == "threshold":
        points = range(1, int(size) + 1)
        return {
            "examples": list(map(str, points)),
            "hypotheses": {str(h): [int(x >= h) for x in points] for h in points},
            "preference": [[abs(g - h) for g in points] for h in points],
        }
    if kind == "lattice":
        nodes = list(product(range(int(size)), repeat=2))
        return {
            "examples": [f"{i},{j}" for i, j in nodes],
            "hypotheses": {f"{i},{j}": [int(x == (i, j)) for x in nodes] for i, j in nodes},
            "preference": [[100 * (abs(a - i) + abs(b - j)) - (i + j) for i, j in nodes] for a, b in nodes],
        }
    rows, columns = (range(int(n)) for n in (size.split("x") * 2)[:2])
    boxes = [box for box in product(rows, columns, rows, columns) if inside(box)]
    members = [(box,) for box in boxes] + [
        (a, b)
        for a, b in combinations(boxes, 2)
        if all(max(abs(p[0] - q[0]), abs(p[1] - q[1])) > 1 for p in inside(a) for q in inside(b))
    ]
    return {
        "examples": [f"{r},{c}" for r, c in product(rows, columns)],
        "hypotheses": {
            "+".join("{},{}-{},{}".format(*box) for box in h): [int(x in inside(*h)) for x in product(rows, columns)]
            for h in members
        },
        "preference": [[two_rec_sigma(h, g) for g in members] for h in members],
    }


class Truth:
    """A certificate's problem, in the terms of the suite's brute forces."""

    def __init__(self, instance):
        if isinstance(instance, str):
            instance = family_table(instance) | ({"allowed": "negative"} if "lattice" in instance else {})
        elif "family" in instance:
            classical = {"preference": None} if instance.get("preference", "classical") == "classical" else {}
            instance = instance | family_table(instance["family"]) | classical
        self.instance, self.examples = instance, instance["examples"]
        self.names, self.rows = list(instance["hypotheses"]), list(instance["hypotheses"].values())
        self.everyone, self.groups = range(len(self.rows)), instance.get("groups", self.names)
        self.cells = [[{*c} if isinstance(c, list) else None if c is None else {c} for c in row] for row in self.rows]
        self.costs = [Fraction(cost) for cost in instance.get("costs", [1] * len(self.examples))]
        given = instance.get("allowed")
        self.allowed = list(map(self.examples.index, given)) if isinstance(given, list) else given
        preference = instance.get("preference")
        self.order = preference if isinstance(preference, list) and isinstance(preference[0], int | float) else None
        if preference == "hamming":
            self.sigma = [[len(self.differ(h, g)) for g in self.everyone] for h in self.everyone]
        else:  # a claim must hold whatever a row that is left out is
            rows = preference if isinstance(preference, list) and not self.order else [self.order] * len(self.rows)
            self.sigma = [row or [0] * len(self.rows) for row in rows]

    def differ(self, a, b):
        return panel.separators(self.cells[a], self.cells[b])

    def may_show(self, target):
        if isinstance(self.allowed, str):
            return [x for x, label in enumerate(self.rows[target]) if label == (self.allowed == "positive")]
        return range(len(self.examples)) if self.allowed is None else sorted(set(self.allowed))

    def accepted(self, target):
        given = self.instance.get("accept", ())
        return {h for h in self.everyone if self.groups[h] == self.groups[target] or self.names[h] in given}

    def game(self, target):
        return game.plain(self.rows, self.sigma, target, self.may_show(target), self.accepted(target))

    def cheapest(self, target, preferred):
        errors, accepted = [self.differ(target, h) for h in self.everyone], self.accepted(target)
        order = self.order if preferred and self.order else [0] * len(self.rows)

        def teaches(chosen):
            alive = [h for h in self.everyone if not errors[h] & chosen]
            best = min(order[h] for h in alive)
            return accepted.issuperset(h for h in alive if order[h] == best)

        sets = filter(teaches, panel.subsets(self.may_show(target)))
        return min((sum(self.costs[x] for x in chosen) for chosen in sets), default=inf)

    def value(self, claim):
        about, index = claim["about"], self.names.index
        starts = self.everyone if claim.get("starts") is None else list(map(index, claim["starts"]))
        if about == "teaching-set":
            return self.cheapest(index(claim["target"]), True)
        if about in ("td", "td-min", "td-mean", "pbtd-given"):
            sizes = [self.cheapest(h, about == "pbtd-given") for h in self.everyone]
            return {"td-mean": sum(sizes) / Fraction(len(sizes)), "td-min": min(sizes)}.get(about, max(sizes))
        if about == "panel":
            allowed, required = set(self.may_show(0)), set(map(self.examples.index, claim["require"]))
            sets = [self.differ(*pair) & allowed for pair in panel.pairs_to_separate(self.groups, claim["target"])]
            return panel.least_panel(sets, claim["times"], required, self.costs, sorted(allowed))
        if about not in ("adaptive", "non-adaptive", "expected", "gap"):
            codes = {0: 0, 1: 1}
            rows = [tuple(codes.setdefault(label, len(codes)) for label in row) for row in self.rows]
            size = {
                "vcd": lambda: dimensions.vcd([tuple(row[x] for x in self.may_show(0)) for row in rows]),
                "queries": lambda: dimensions.queries(rows),
                "nctd": lambda: dimensions.nctd(rows, self.allowed),
                "pbtd-local": lambda: dimensions.pbtd_local(rows, [rows[h] for h in starts], self.allowed),
            }.get(about, lambda: dimensions.rtd(rows, self.allowed))()
            return inf if size is None else size
        targets = self.everyone if claim["target"] is None else [index(claim["target"])]
        return max(game_value(self.game(target), about, starts, claim["hide_start"]) for target in targets)


@cache
def _cost(plain, about, group):
    if about == "non-adaptive":
        return game.non_adaptive(plain, group)
    return max((game.adaptive if about == "adaptive" else game.expected)(plain, h) for h in group)


def game_value(plain, about, starts, hidden):
    """A pair that neither teacher can finish has no gap."""
    groups = [tuple(starts)] if hidden else [(h,) for h in starts]
    if about != "gap":
        return max(_cost(plain, about, group) for group in groups)
    costs = [(_cost(plain, "adaptive", group), _cost(plain, "non-adaptive", group)) for group in groups]
    return max(0 if adaptive == inf else fixed - adaptive for adaptive, fixed in costs)


def holds(claim, truth):
    stated = inf if claim["value"] is None else Fraction(claim["value"])
    return {"upper": truth <= stated, "lower": truth >= stated}.get(claim.get("bound"), truth == stated)


@cache
def _truth(text):
    instance, question = json.loads(text)
    return Truth(instance).value(question)


def is_true(certificate):
    for claim in certificate["claims"]:
        question = {key: claim[key] for key in claim.keys() - {"upper", "lower", "value", "bound"}}
        if not holds(claim, _truth(json.dumps([claim.get("instance", certificate["instance"]), question]))):
            return False
    return True


def random_rows(rng: Random, rows: int, columns: int, unknown: bool = False):
    """Sparse rows make deep games. There may be twins."""
    labels, density = rng.choice([2, 2, 3]), rng.choice([0.25, 0.5])
    return [
        [
            None if unknown and rng.random() < 0.15 else rng.randrange(1, labels) * (rng.random() < density)
            for _ in range(columns)
        ]
        for _ in range(rows)
    ]


def random_preference(rng: Random, size: int, kind: str):
    if kind == "global":
        return [rng.randrange(3) for _ in range(size)]
    if kind == "local":
        return [[rng.randrange(4) for _ in range(size)] for _ in range(size)]
    if kind == "reluctant":  # it stays if it can, and likes the last row least
        return [[0 if i == j else rng.randint(1, 3) + (j == size - 1) for j in range(size)] for i in range(size)]
    return kind
