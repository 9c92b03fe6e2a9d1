"""The measures `adaptive`, `non-adaptive` and `gap`, which range over every target and start."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from optteach.dimensions.executors import spreading
from optteach.game.engines import uses_covers
from optteach.game.gap import largest, most_rounds, rank
from optteach.model.budget import Budget, Progress
from optteach.model.instance import Instance
from optteach.model.result import GameDimension, Gap


def game_dimension(
    instance: Instance,
    time_limit: Budget,
    measure: str,
    engine: str,
    workers: int | None,
    executor: Executor | None,
    progress: Progress | None,
) -> Gap | GameDimension:
    """The instance's own target plays no part. Its starts are those that the measure ranges over.

    Without an executor the targets share one thread. Most of their games are so quick that the time goes to Python,
    where threads do not help.
    """
    instance = instance.replace(target=None)
    uses_covers(instance, engine, "adaptive" if measure == "adaptive" else "non-adaptive")
    hypotheses = instance.cls.listed().hypotheses
    if executor is None:
        return largest(instance, measure, time_limit, engine, hypotheses, progress)
    parts, done = {}, 0
    with spreading(time_limit, workers, executor) as spread:
        task = partial(_largest_among, instance, measure, spread.budget, engine)
        for batch, part in spread.run(task, np.arange(len(hypotheses)), each=8):
            parts[batch[0]], done = part, done + len(batch)
            if progress:
                progress(done, len(hypotheses))
    results = [parts[first] for first in sorted(parts)] or [task(np.arange(1))]
    best = max(results, key=rank)
    stopped = next((result.stopped for result in results if result.stopped), None)
    if done < len(hypotheses):
        stopped = time_limit.stopped or "cancelled"
    stopped = None if best.lower is None else stopped
    return replace(best, upper=most_rounds(instance) if stopped else best.upper, stopped=stopped, instance=instance)


def _largest_among(
    instance: Instance, measure: str, budget: Budget, engine: str, targets: NDArray[np.int64]
) -> Gap | GameDimension:
    hypotheses = instance.cls.listed().hypotheses
    return largest(instance, measure, budget, engine, [hypotheses[i] for i in targets])
