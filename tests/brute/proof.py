"""The true value of a claim, straight from the definitions. It reads a certificate's JSON, and none of its proofs."""

from fractions import Fraction
from functools import cache
from itertools import combinations, count, product
from math import inf
from random import Random


def subsets(items):
    return (chosen for k in range(len(items) + 1) for chosen in combinations(items, k))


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
    def __init__(self, instance):
        if isinstance(instance, str):
            instance = family_table(instance)
        elif "family" in instance:
            classical = {"preference": None} if instance.get("preference", "classical") == "classical" else {}
            instance = instance | family_table(instance["family"]) | classical
        self.rows, self.columns = instance["hypotheses"], range(len(instance["examples"]))
        self.names, self.preference = list(self.rows), instance.get("preference")
        self.costs = [Fraction(cost) for cost in instance.get("costs", [1] * len(self.columns))]
        self.is_global = isinstance(self.preference, list) and all(isinstance(v, int | float) for v in self.preference)
        self.favourites, self.wins, self.differ = cache(self._favourites), cache(self._wins), cache(self._differ)

    def _differ(self, a, b):
        pairs = enumerate(zip(self.rows[a], self.rows[b], strict=True))
        return frozenset(x for x, pair in pairs if None not in pair and pair[0] != pair[1])

    def sigma(self, h, g):
        if self.preference in (None, "classical"):
            return 0
        if self.preference == "hamming":
            return len(self.differ(h, g))
        row = self.preference if self.is_global else self.preference[self.names.index(h)]
        return 0 if row is None else row[self.names.index(g)]  # a claim must hold whatever a row left out is

    def cheapest(self, target, rivals):
        rows = [self.differ(target, h) for h in rivals if h != target]
        teaching = (chosen for chosen in subsets(self.columns) if all(row.intersection(chosen) for row in rows))
        return min((sum(self.costs[x] for x in chosen) for chosen in teaching), default=inf)

    def preferred(self, target):
        return [h for h in self.names if not self.is_global or self.sigma(h, h) <= self.sigma(h, target)]

    def rtd(self):
        left, worst = self.names, 0
        while left:
            sizes = {h: self.cheapest(h, left) for h in left}
            worst = max(worst, min(sizes.values()))
            left = [h for h in left if sizes[h] > min(sizes.values())]
        return worst

    def _favourites(self, target, h, shown):
        alive = [g for g in self.names if not self.differ(target, g) & shown]
        best = min(self.sigma(h, g) for g in alive)
        return [g for g in alive if self.sigma(h, g) == best]

    def _wins(self, target, held, shown, rounds, adaptive):
        held -= {target}
        if not held or not rounds:
            return not held
        for x in self.columns:
            after = frozenset(g for h in held for g in self.favourites(target, h, shown | {x}))
            cases = [frozenset([g]) for g in after] if adaptive else [after]
            if all(self.wins(target, case, shown | {x}, rounds - 1, adaptive) for case in cases):
                return True
        return False

    def worst(self, target, starts, adaptive):
        groups = [[h] for h in starts] if adaptive else [starts]
        return next(
            k for k in count() if all(self.wins(target, frozenset(g), frozenset(), k, adaptive) for g in groups)
        )

    def expected(self, target, starts):
        """By value iteration in floats, so only nearly."""
        states = list(product(set(self.names) - {target}, map(frozenset, subsets(self.columns))))
        values = {state: 0.0 for state in states if not self.differ(target, state[0]) & state[1]}
        while True:
            before = dict(values)
            for h, shown in reversed(values):
                options = [(self.favourites(target, h, shown | {x}), shown | {x}) for x in self.columns]
                values[h, shown] = 1 + min(sum(values.get((g, e), 0) for g in gs) / len(gs) for gs, e in options)
            if all(values[state] - before[state] < 1e-12 for state in values):
                return max(values.get((h, frozenset()), 0) for h in starts)

    def value(self, claim):
        about = claim["about"]
        if about == "teaching-set":
            return self.cheapest(claim["target"], self.preferred(claim["target"]))
        if about in ("rtd", "pbtd"):
            return self.rtd()
        if about in ("td", "td-min", "td-mean", "pbtd-given"):
            sizes = [self.cheapest(h, self.preferred(h) if about == "pbtd-given" else self.names) for h in self.names]
            return (
                sum(sizes) / Fraction(len(sizes)) if about == "td-mean" else (min if about == "td-min" else max)(sizes)
            )
        starts = self.names if claim["starts"] is None else claim["starts"]
        groups = [starts] if claim["hide_start"] or about == "expected" else [[h] for h in starts]
        cost = {
            "adaptive": lambda target, group: self.worst(target, group, True),
            "non-adaptive": lambda target, group: self.worst(target, group, False),
            "gap": lambda target, group: self.worst(target, group, False) - self.worst(target, group, True),
            "expected": self.expected,
        }[about]
        targets = self.names if claim["target"] is None else [claim["target"]]
        return max(cost(target, group) for target in targets for group in groups)


def is_true(certificate):
    for claim in certificate["claims"]:
        truth = Truth(claim.get("instance", certificate["instance"])).value(claim)
        stated = inf if claim["value"] is None else Fraction(claim["value"])
        if truth != stated and not (claim["about"] == "expected" and abs(truth - stated) < 1e-9):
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
