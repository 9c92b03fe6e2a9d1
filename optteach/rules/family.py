"""The class that a user subclasses to write a family as rules."""

from optteach.model.instance import Instance
from optteach.rules.description import Description
from optteach.rules.listing import Listing
from optteach.rules.methods import Methods


class Rules(Methods):
    """A teaching problem of every size, in plain Python on integers. Subclass it.

    Set `sizes`, and write `hypotheses`, `examples`, `label`, `sigma`, `start` and `target`. The other methods are
    optional. `instance` then gives the problem at one size, and `optteach.prove` proves its `claims` for all.

    A rule may use `+`, `-`, `abs`, comparisons, `if`, `and`, `or`, `not`, `min`, `max`, `sum`, `all`, `any`, `sorted`,
    `in`, tuples, lists, loops of fixed length and functions of your own. `*` needs a constant or a condition on one
    side, `//` and `%` need a positive constant, and `&`, `|` and `^` join conditions. Any other operation is refused by
    name. A rule must answer for all integers, even those that are no hypothesis or example.

    Attributes
    ----------
    sizes : mapping
        The name and the least value of each size. A rule reads the size `N` as `self.N`.

    Examples
    --------
    >>> import optteach as ot
    >>> class Thresholds(ot.Rules):
    ...     sizes = {"N": 2}
    ...     def hypotheses(self): return 1, self.N
    ...     def examples(self): return 1, self.N
    ...     def label(self, h, x): return x >= h
    ...     def sigma(self, current, candidate): return abs(candidate - current)
    ...     def start(self): return 1
    ...     def target(self): return self.N
    >>> Thresholds.instance(N=8).favourites(1, shown=[4])
    [5]
    """

    @classmethod
    def instance(cls, *values: int, **named: int) -> Instance:
        """The problem at one size, as an ordinary instance. This needs no SMT solver.

        Parameters
        ----------
        *values, **named : int
            Each size, in the order of `sizes` or by name.

        Returns
        -------
        Instance
            With the listed class, the learner, the start and the target.
        """
        described = Description(cls)
        return Listing(described, described.chosen_sizes(values, named)).instance
