"""Classes from graphs. In a directed graph, paths follow the edges. Weights, loops and parallel edges play no part."""

from typing import TYPE_CHECKING

import numpy as np

from optteach.model.budget import paced
from optteach.model.errors import InputError
from optteach.model.hypotheses import HypothesisClass, check_cells
from optteach.model.names import Name

if TYPE_CHECKING:
    import networkx as nx


def neighbourhoods(graph: "nx.Graph") -> HypothesisClass:
    """The closed neighbourhoods of a graph.

    Parameters
    ----------
    graph : networkx graph

    Returns
    -------
    HypothesisClass
        The nodes are the examples. Hypothesis `v` says 1 to `v` and to each node next to it.

    Examples
    --------
    >>> import networkx as nx
    >>> import optteach as ot
    >>> ot.neighbourhoods(nx.path_graph(4)).row(1).tolist()
    [1, 1, 1, 0]
    """
    position = _positions(graph)
    table = np.eye(len(position), dtype=np.int8)
    for node, neighbours in paced(graph.adjacency()):
        table[position[node], [position[other] for other in neighbours]] = 1
    return HypothesisClass(table, position, position)


def balls(graph: "nx.Graph") -> HypothesisClass:
    """The balls of a graph, for every centre and every radius from 0.

    Parameters
    ----------
    graph : networkx graph

    Returns
    -------
    HypothesisClass
        The nodes are the examples. Hypothesis `(v, r)` says 1 to the nodes within `r` edges of `v`. Radii end where
        the ball stops growing, and equal balls are twins.

    Examples
    --------
    >>> import networkx as nx
    >>> import optteach as ot
    >>> cycle = ot.balls(nx.cycle_graph(6))
    >>> cycle.row((0, 1)).tolist(), ot.dimension(cycle, "nctd").value
    ([1, 1, 0, 0, 0, 1], 2)
    """
    from networkx import single_source_shortest_path_length

    position = _positions(graph)
    names, blocks = [], []
    for centre in paced(position):
        reached = single_source_shortest_path_length(graph, centre)
        distances = np.full(len(position), len(position))
        distances[[position[node] for node in reached]] = list(reached.values())
        radii = np.arange(max(reached.values()) + 1)
        names += [(centre, radius) for radius in radii.tolist()]
        check_cells(len(names), len(position))
        blocks.append(distances <= radii[:, None])
    return HypothesisClass(np.concatenate(blocks).view(np.int8), names, position)


def _positions(graph: "nx.Graph") -> dict[Name, int]:
    if not hasattr(graph, "adjacency"):
        raise InputError(f"this takes a networkx graph, not a {type(graph).__name__}")
    if not len(graph):
        raise InputError("the graph has no vertices")
    check_cells(len(graph), len(graph))
    return {node: i for i, node in enumerate(graph)}
