"""Simulated participants, for trying a design and its report before any person takes part."""

import secrets
from random import Random

from optteach.families.two_rec import Rectangle
from optteach.model.bits import mask_of
from optteach.model.budget import Progress
from optteach.model.errors import InputError
from optteach.study.runs import MAX_RUNS, Json, Study
from optteach.study.store import Store
from optteach.study.tasks import Rules


def reply(rules: Rules, task: Json, rng: Random, noise: float = 0.0) -> tuple[Rectangle, ...]:
    """The σ-learner's answer to a round, from what a browser is sent. With probability `noise`, any that fits."""
    cls = rules.cls
    current, noisy = cls.name(task["rectangles"]), rng.random() < noise
    if not noisy and not task["problem"]:
        return cls.rectangles(current)
    labels = {(row, col): inside for row, col, inside in task["cells"]}
    # Any hypothesis that fits gives the same version space as the target, which is one rectangle around all green.
    green = [place for place, inside in labels.items() if inside]
    rows, cols = zip(*green or [next(place for place in rules.places.values() if place not in labels)], strict=True)
    stand_in = cls.name([(min(rows), min(cols), max(rows), max(cols))])
    shown = mask_of(row * cls.cols + col for row, col in labels)
    if noisy:
        return cls.rectangles(cls.sample(stand_in, shown, rng))
    return cls.rectangles(rng.choice(rules.instance(current, stand_in).game.favourites(current, shown)))


def feed(store: Store, participants: int, progress: Progress | None = None) -> None:
    """Take simulated participants through the whole study, by the calls that a browser makes."""
    noise = store.design.noise
    if not store.design.simulated or noise is None:
        raise InputError("simulated participants can join only a simulated study whose noise is recorded")
    if store.run_count() + participants > MAX_RUNS:
        raise InputError(f"a study holds at most {MAX_RUNS:,} runs")
    study = Study(store)
    for done in range(participants):
        with store.transaction():
            number, key = store.run_count() + 1, secrets.token_hex(16)
            rng = store.design.rng("learner", number)
            view = study.join(key, f"simulated-{number}")
            while view["task"]:
                view = study.move(key, view["step"], reply(study.rules, view["task"], rng, noise))
        if progress:
            progress(done + 1, participants)
