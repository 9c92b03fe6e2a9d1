"""Loads the solvers before a property test starts.

Hypothesis gives each case a deadline, and calls a test flaky whose first case passes it and whose replay does not. The
first solve in a process imports numba and loads or compiles kernels, so it must not happen inside a case.
"""

from functools import cache

from optteach.game.adaptive import adaptive_policy
from optteach.game.nonadaptive import nonadaptive_sequence
from optteach.model.instance import Instance
from optteach.sets.teaching import teaching_set
from optteach.teachers.evaluation import evaluate
from optteach.model.teachers import Memoryless


@cache
def warm_up() -> None:
    """Ask each question that an assertion can ask, on a game that no first bound settles."""
    rows = [[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 0], [0, 0, 1], [0, 1, 1]]
    sigma = [[(i * j + j) % 3 for j in range(1, 7)] for i in range(6)]
    game = Instance(rows, sigma, target=0)
    teaching_set(game)
    adaptive_policy(game)
    adaptive_policy(game, objective="expected")
    nonadaptive_sequence(game)
    evaluate(Memoryless(lambda *_: 0), game)
