"""Edits of a small game: random ones to search with, and an orderly list of those that simplify it."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from optteach.testing.sketches import MOODS, UNSTABLE, Limits, Role, Sketch

LEVELS = 4
"""The values of σ. Few levels make many ties, and ties give the adversary its choices."""


def first_sketch(limits: Limits, rng: Random) -> Sketch:
    """A random game whose rows differ from the target's in few places, so that many examples are needed."""
    width = rng.randint((limits.fewest_examples + limits.max_examples + 1) // 2, limits.max_examples)
    size = min(rng.randint(limits.fewest_hypotheses, limits.max_hypotheses), limits.labels**width)
    target = [rng.randrange(limits.labels) for _ in range(width)]
    found, row = {tuple(target): None}, target
    while len(found) < size:
        row = list(target if rng.random() < 0.5 else row)
        row[rng.randrange(width)] = rng.randrange(limits.labels)
        found[tuple(row)] = None
    roles = np.zeros(size, np.int64)
    roles[:2] = Role.TARGET, Role.START
    sigma = np.array([rng.choices(range(LEVELS), k=size) for _ in range(size)])
    moods = np.array([rng.getrandbits(MOODS) for _ in range(size)])
    return Sketch(
        rng.choice(tuple(limits.learner)), np.array(list(found)), sigma, roles, moods, np.zeros(width, np.int64)
    )


def edited(sketch: Sketch, limits: Limits, rng: Random) -> Sketch:
    """A game within the limits that is one to three random edits away."""
    while True:
        changed = sketch
        for _ in range(rng.choice((1, 1, 2, 3))):
            changed = _edit(changed, limits, rng)
        if _fits(changed, limits):
            return changed


def simpler(sketch: Sketch, limits: Limits) -> Iterator[Sketch]:
    """The games within the limits that have one part less, or one number that is lower. The deletions come first."""
    return (one for one in _simplifications(sketch) if _fits(one, limits))


def _simplifications(sketch: Sketch) -> Iterator[Sketch]:
    size, width = sketch.rows.shape
    for i in range(size):
        yield _with_rows(sketch, [k for k in range(size) if k != i])
    for j in range(width):
        yield _merged(_with_columns(sketch, [k for k in range(width) if k != j]))
    for i in np.flatnonzero(sketch.roles == Role.ACCEPTED).tolist():
        yield _set(sketch, "roles", i, Role.OTHER)
    for j in np.flatnonzero(sketch.forbidden).tolist():
        yield _set(sketch, "forbidden", j, 0)
    for i in np.flatnonzero(sketch.moods).tolist() if sketch.kind in UNSTABLE else ():
        yield _set(sketch, "moods", i, 0)
    for i in np.flatnonzero(sketch.sigma.any(axis=1)).tolist() if _has_matrix(sketch) else ():
        yield _set(sketch, "sigma", i, 0)
        yield from (_set(sketch, "sigma", (i, k), sketch.sigma[i, k] - 1) for k in np.flatnonzero(sketch.sigma[i]))


def _edit(sketch: Sketch, limits: Limits, rng: Random) -> Sketch:
    size, width = sketch.rows.shape
    i, k, j = rng.randrange(size), rng.randrange(size), rng.randrange(width)
    other_label = (sketch.rows[i, j] + rng.randrange(1, limits.labels)) % limits.labels
    target = int(sketch.roles.argmax())
    weights = {
        "label": 6,
        "taste": 6 * _has_matrix(sketch),
        "add hypothesis": 2,
        "drop hypothesis": size > 2,
        "add example": 1,
        "drop example": width > 1,
        "swap examples": 1,
        "swap roles": 1,
        "mood": 2 * (sketch.kind in UNSTABLE),
        "forbid": limits.allowed == "some",
        "accept": limits.max_accepted > 0 and sketch.roles[i] <= Role.ACCEPTED,
    }
    match rng.choices(list(weights), list(map(int, weights.values())))[0]:
        case "label":
            return _set(sketch, "rows", (i, j), other_label)
        case "taste":
            return _set(sketch, "sigma", (target if sketch.kind == "global" else i, k), rng.randrange(LEVELS))
        case "add hypothesis":  # a copy that errs in one other place
            grown = _set(_with_rows(sketch, [*range(size), i]), "roles", size, Role.OTHER)
            labels = sketch.rows[rng.choice((i, target))].copy()
            labels[j] = (labels[j] + rng.randrange(1, limits.labels)) % limits.labels
            return _set(grown, "rows", size, labels)
        case "drop hypothesis":
            return _with_rows(sketch, [h for h in range(size) if h != i])
        case "add example":  # on which one hypothesis errs
            column = [sketch.rows[i, j] if h != i else other_label for h in range(size)]
            return _set(_with_columns(sketch, [*range(width), j]), "rows", (slice(None), width), column)
        case "drop example":
            return _with_columns(sketch, [x for x in range(width) if x != j])
        case "swap examples":  # teachers break ties by the order
            return _with_columns(sketch, [j, *(x for x in range(width) if x != j)])
        case "swap roles":
            return _set(sketch, "roles", [i, k], sketch.roles[[k, i]])
        case "mood":
            return _set(sketch, "moods", i, sketch.moods[i] ^ 1 << rng.randrange(MOODS))
        case "forbid":
            return _set(sketch, "forbidden", j, 1 - sketch.forbidden[j])
    return _set(sketch, "roles", i, Role.ACCEPTED - sketch.roles[i])


def _has_matrix(sketch: Sketch) -> bool:
    return sketch.kind not in ("classical", "hamming")


def _set(sketch: Sketch, part: str, place: Any, value: Any) -> Sketch:
    array = getattr(sketch, part).copy()
    array[place] = value
    return replace(sketch, **{part: array})


def _with_rows(sketch: Sketch, kept: list[int]) -> Sketch:
    sigma = sketch.sigma[np.ix_(kept, kept)]
    return replace(sketch, rows=sketch.rows[kept], sigma=sigma, roles=sketch.roles[kept], moods=sketch.moods[kept])


def _with_columns(sketch: Sketch, kept: list[int]) -> Sketch:
    return replace(sketch, rows=sketch.rows[:, kept], forbidden=sketch.forbidden[kept])


def _merged(sketch: Sketch) -> Sketch:
    """Of equal rows, the one with the highest role stays."""
    owners = {sketch.rows[i].tobytes(): int(i) for i in sketch.roles.argsort(kind="stable")}
    return _with_rows(sketch, sorted(owners.values()))


def _fits(sketch: Sketch, limits: Limits) -> bool:
    (size, width), roles = sketch.rows.shape, sketch.roles.tolist()
    return bool(
        limits.fewest_hypotheses <= size <= limits.max_hypotheses
        and limits.min_examples <= width <= limits.max_examples
        and len({row.tobytes() for row in sketch.rows}) == size
        and roles.count(Role.TARGET) == roles.count(Role.START) == 1
        and roles.count(Role.ACCEPTED) <= limits.max_accepted
    )
