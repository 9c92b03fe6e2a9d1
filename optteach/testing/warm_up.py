"""Loads the solvers before a property test starts.

Hypothesis gives each case a deadline, and calls a test flaky whose first case passes it and whose replay does not. The
kernels are loaded or compiled at some point in a process, and that must not happen inside a case. With no deadline, as
in Hypothesis's own profile for CI, small cases are spared the compiling.
"""

from functools import cache

from hypothesis import settings

from optteach.game.adaptive import adaptive_policy
from optteach.game.nonadaptive import nonadaptive_sequence
from optteach.jit import always_compile
from optteach.model.instance import Instance
from optteach.model.teachers import Memoryless
from optteach.sets.teaching import teaching_set
from optteach.teachers.evaluation import evaluate


def warm_up() -> None:
    """Make the solvers ready, if cases have a deadline."""
    if settings().deadline is not None:
        _ask_everything()


@cache
def _ask_everything() -> None:
    """Ask each question that an assertion can ask, on a game that no first bound settles."""
    always_compile()
    rows = [[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 0], [0, 0, 1], [0, 1, 1]]
    sigma = [[(i * j + j) % 3 for j in range(1, 7)] for i in range(6)]
    game = Instance(rows, sigma, target=0)
    teaching_set(game)
    teaching_set(game, allowed=[0, 1])
    adaptive_policy(game, preference=lambda current, candidate, space: sigma[current][candidate] * len(space) % 3)
    adaptive_policy(game)
    adaptive_policy(game, objective="expected")
    nonadaptive_sequence(game)
    evaluate(Memoryless(lambda *_: 0), game)
