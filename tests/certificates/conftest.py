from random import Random

import pytest
from brute.proof import random_preference, random_rows

import optteach as ot

SETS = ("teaching-set", "td", "td-min", "td-mean", "pbtd-given", "panel")
MEASURES = ("rtd", "pbtd", "nctd", "pbtd-local", "vcd", "queries")
GAMES = ("adaptive", "non-adaptive", "expected", "gap")
WHOLE = ("adaptive of the class", "non-adaptive of the class", "gap of the class", "widest gap of the class")


def draw_instance(kind, seed, most, rng):
    """Odd seeds take the wider model, as far as the question has a meaning there."""
    wide, about_sets = seed % 2, kind in SETS
    most = min(
        most, 3 + (seed % 8 < 2) if kind == "pbtd-local" else 6 if kind in (*WHOLE, "expected", "nctd") else most
    )
    size, columns = rng.randint(1 if seed % 10 == 9 else 3, most), rng.randint(2, 5 if about_sets else 4)
    rows = random_rows(rng, size, columns, about_sets and seed % 3 == 2)
    some = [x for x in range(columns) if rng.random() < 0.8]
    limits = {"queries": [None], "vcd": [some], "panel": [some]}.get(kind, [None, some, some, "positive", "negative"])
    allowed = rng.choice(limits) if wide else None
    if isinstance(allowed, str) or kind == "vcd":
        rows = [[cell and 1 for cell in row] for row in rows]
    elif about_sets and wide:
        rows = [
            [ot.Either(cell, 2) if cell is not None and rng.random() < 0.15 else cell for cell in row] for row in rows
        ]
    groups = rng.choices("abc", k=size) if about_sets and wide and rng.random() < 0.5 else None
    cls = ot.HypothesisClass(rows, missing="unknown", groups=groups)
    learner = rng.choice(["classical", "global", "hamming", "local", "local", "reluctant", "reluctant"])
    preference = random_preference(rng, cls.size, "global" if kind == "pbtd-given" else learner)
    starts = rng.choice([None, rng.choices(cls.names, k=1), rng.choices(cls.names, k=1), rng.choices(cls.names, k=3)])
    accept = (
        rng.choices(cls.names, k=rng.randrange(3)) if wide and kind in ("teaching-set", *GAMES, WHOLE[-1]) else None
    )
    hidden = rng.random() < 0.4
    return ot.Instance(cls, preference, starts, cls.hypotheses[-1], hide_start=hidden, allowed=allowed, accept=accept)


def draw_result(kind, seed, most=9, **options):
    """The solver's answer to a random small question of this kind."""
    rng = Random(f"{kind} {seed}")
    instance = draw_instance(kind, seed, most, rng)
    cls = instance.cls
    costs = [rng.choice([0, 1, 1, 2, 3, "0.5", "7/3"]) for _ in cls.examples] if seed % 4 > 1 else None
    if kind == "teaching-set":
        return ot.teaching_set(instance, costs=costs, engine=["auto", "cp-sat", "ilp"][seed % 7 % 3], **options)
    if kind == "panel":
        target = rng.choice([None, rng.choice(cls.groups or cls.hypotheses)])
        require = [x for x in (cls.examples if instance.allowed is None else instance.allowed) if rng.random() < 0.15]
        instance = ot.Instance(cls, allowed=instance.allowed)
        return ot.panel(instance, target=target, times=rng.choice([1, 2, 3]), require=require, costs=costs, **options)
    if kind in ("adaptive", "expected"):
        return ot.adaptive_policy(instance, objective="worst" if kind == "adaptive" else kind, **options)
    if kind == "non-adaptive":
        return ot.nonadaptive_sequence(instance, **options)
    if kind in ("gap", "widest gap of the class"):
        return ot.gap(instance if kind == "gap" else instance.replace(target=None), **options)
    return ot.dimension(instance, kind.removesuffix(" of the class"), **options)


@pytest.fixture
def draw():
    return draw_result


@pytest.fixture(params=[*SETS, *MEASURES, *GAMES, *WHOLE])
def kind(request):
    return request.param
