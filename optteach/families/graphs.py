"""Classes from graphs."""

from typing import TYPE_CHECKING

import numpy as np

from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass, check_cells

if TYPE_CHECKING:
    import networkx as nx


def neighbourhoods(graph: "nx.Graph") -> HypothesisClass:
    """The closed neighbourhoods of a networkx graph: hypothesis `v` says 1 to `v` and to each vertex next to it.

    In a directed graph those are its successors. Weights, loops and parallel edges make no difference.
    """
    if not hasattr(graph, "adjacency"):
        raise InputError(f"this takes a networkx graph, not a {type(graph).__name__}")
    position = {vertex: i for i, vertex in enumerate(graph)}
    if not position:
        raise InputError("the graph has no vertices")
    check_cells(len(position), len(position))
    table = np.eye(len(position), dtype=np.int8)
    for vertex, neighbours in graph.adjacency():
        table[position[vertex], [position[other] for other in neighbours]] = 1
    return HypothesisClass(table, position, position)
