"""Classes that are made from other classes."""

from typing import Any

import numpy as np

from optteach.model.hypotheses import HypothesisClass, check_cells
from optteach.model.instance import as_instance


def product(first: Any, second: Any) -> HypothesisClass:
    """Every row of one class joined to every row of another, on disjoint examples.

    Parameters
    ----------
    first, second : table, HypothesisClass or Instance
        Only the class of an instance is used. Unknown cells, cells of several states and groups are refused.

    Returns
    -------
    HypothesisClass
        Hypothesis `(g, h)` joins `g` to `h`. Example `(0, x)` is `x` of the first class, and `(1, x)` of the second.

    Examples
    --------
    >>> import optteach as ot
    >>> square = ot.product(ot.load("warmuth"), ot.load("warmuth"))
    >>> square.size, ot.dimension(square, "vcd").value, ot.dimension(square, "rtd").value
    (100, 4, 6)
    """
    left, right = (as_instance(source).cls.listed() for source in (first, second))
    for cls in (left, right):
        cls.require_known("a product")
    width = len(left.examples) + len(right.examples)
    check_cells(left.size * right.size, width)
    # numpy would find a common type, in which different labels may become one.
    kind = left.labels.dtype if left.labels.dtype == right.labels.dtype else object
    table = np.empty((left.size, right.size, width), kind)
    table[:, :, : len(left.examples)] = left.labels[:, None]
    table[:, :, len(left.examples) :] = right.labels
    return HypothesisClass(
        table.reshape(left.size * right.size, width),
        [(g, h) for g in left.hypotheses for h in right.hypotheses],
        [(side, x) for side, cls in enumerate((left, right)) for x in cls.examples],
        missing="value",
    )
