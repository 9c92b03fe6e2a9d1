from random import Random

import pytest
from brute.proof import random_preference, random_rows

import optteach as ot


def draw_result(kind, seed, most=9):
    """The solver's answer to a random small question of this kind."""
    rng = Random(f"{kind} {seed}")
    about_sets = kind in ("teaching-set", "td", "td-min", "td-mean", "pbtd-given")
    whole_game = kind.endswith("of the class")
    size, columns = (
        rng.randint(1 if seed % 10 == 9 else 3, min(most, 6) if whole_game else most),
        rng.randint(2, 5 if about_sets else 4),
    )
    cls = ot.HypothesisClass(random_rows(rng, size, columns, about_sets and seed % 3 == 2), missing="unknown")
    learner = rng.choice(["classical", "global", "hamming", "local", "local", "reluctant", "reluctant"])
    preference = random_preference(rng, cls.size, "global" if kind == "pbtd-given" else learner)
    starts = rng.choice([None, rng.choices(cls.names, k=1), rng.choices(cls.names, k=1), rng.choices(cls.names, k=3)])
    instance = ot.Instance(cls, preference, starts, cls.hypotheses[-1], hide_start=rng.random() < 0.4)
    if kind == "teaching-set":
        costs = [rng.choice([0, 1, 1, 2, 3, "0.5", "7/3"]) for _ in range(columns)] if seed % 2 else None
        return ot.teaching_set(instance, costs=costs, engine=["auto", "cp-sat", "ilp"][seed % 7 % 3])
    if kind in ("adaptive", "expected"):
        return ot.adaptive_policy(instance, objective="worst" if kind == "adaptive" else kind)
    if kind == "non-adaptive":
        return ot.nonadaptive_sequence(instance)
    if kind == "widest gap of the class":
        return ot.gap(instance.replace(target=None))
    return ot.gap(instance) if kind == "gap" else ot.dimension(instance, kind.removesuffix(" of the class"))


@pytest.fixture
def draw():
    return draw_result


@pytest.fixture(
    params=[
        *("teaching-set", "td", "td-min", "td-mean", "pbtd-given", "rtd", "pbtd"),
        *("adaptive", "non-adaptive", "expected", "gap"),
        *("adaptive of the class", "non-adaptive of the class", "gap of the class", "widest gap of the class"),
    ]
)
def kind(request):
    return request.param
