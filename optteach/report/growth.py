"""Which order of growth fits some costs. Finitely many sizes can support an asymptotic claim, and never prove it."""

from collections.abc import Callable, Mapping, Sequence
from math import log
from statistics import pvariance

ORDERS: Mapping[str, Callable[[int], float]] = {
    "1": lambda n: 1,
    "log n": log,
    "n": lambda n: n,
    "n²": lambda n: n**2,
    "n³": lambda n: n**3,
}
"""Slowest first."""

METHOD = (
    f"An order of growth is judged by fit: of {', '.join(ORDERS)}, the best is the f for which log(cost / f(n)) varies "
    "least over the sizes. Finitely many sizes can support an asymptotic claim, and never prove it."
)


def best_order(sizes: Sequence[int], costs: Sequence[float]) -> str:
    """The order that is nearest to a constant multiple of the costs. Sizes start at 2, and costs are positive."""

    def misfit(order: str) -> float:
        return pvariance(log(cost / ORDERS[order](n)) for n, cost in zip(sizes, costs, strict=True))

    return min(ORDERS, key=misfit)


def at_most(order: str, claimed: str) -> bool:
    """Whether one order grows no faster than another."""
    return list(ORDERS).index(order) <= list(ORDERS).index(claimed)


def beside(order: str, claimed: str) -> str:
    """The best fit in words, with the reason why a slower one agrees with the claim."""
    if order == claimed or not at_most(order, claimed):
        return f"The best fit is {order}."
    return f"The best fit is {order}, which is within the claim, since O({claimed}) bounds growth from above only."
