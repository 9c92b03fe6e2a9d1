"""An adaptive teacher as a graph."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from optteach.model.display import Displayed
from optteach.model.errors import InputError, unknown_name
from optteach.model.hypotheses import HypothesisClass
from optteach.model.names import Name

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class Node:
    """Show an example, then go on by what the learner holds. None means that teaching has ended."""

    show: Name
    next: Mapping[Name, int | None]


@dataclass(frozen=True)
class Plan(Node):
    """A node that wins from `holds` within `rounds`, after any history that has all of `needs` and none of `avoids`."""

    holds: Name
    rounds: int
    needs: int
    avoids: int


@dataclass(frozen=True, eq=False)
class Unlisted(Mapping[Name, int | None]):
    """The replies at one step of a fixed sequence, where they are too many to list. All but the accepted go onward."""

    cls: HypothesisClass
    accepted: frozenset[Name]
    since: NDArray[np.intp]
    until: NDArray[np.intp]
    """Between these steps, each hypothesis of the class is a reply."""
    step: int
    onward: int

    def listed(self) -> dict[Name, int | None]:
        """The same as a dictionary."""
        return {h: None if h in self.accepted else self.onward for h in self}

    def __getitem__(self, hypothesis: Name) -> int | None:
        try:
            position = self.cls.index(hypothesis)
        except InputError:
            raise KeyError(hypothesis) from None
        if not self.since[position] <= self.step < self.until[position]:
            raise KeyError(hypothesis)
        return None if hypothesis in self.accepted else self.onward

    def __iter__(self) -> Iterator[Name]:
        return map(self.cls.hypotheses.__getitem__, self._positions().tolist())

    def __len__(self) -> int:
        return len(self._positions())

    def _positions(self) -> NDArray[np.intp]:
        return np.flatnonzero((self.since <= self.step) & (self.step < self.until))


@dataclass(frozen=True, repr=False)
class Policy(Displayed):
    """An adaptive teacher. Nodes that behave alike are shared, so one may list a reply that your history has ruled out.

    Attributes
    ----------
    starts : mapping
        For each start, the index of its first node; None if teaching has already ended there.
    nodes : sequence
        Each has the example to `.show`, and `.next`, which maps each reply of the learner to an index or to None.

    Examples
    --------
    >>> import optteach as ot
    >>> print(ot.adaptive_policy(["00", "01", "11"], 0, start=2, preference="hamming").policy)
    2: show 1 [0]
    └─ 0: done
    """

    starts: Mapping[Name, int | None]
    nodes: Sequence[Node]
    unmerged: "Policy | None" = field(default=None, compare=False)
    """The same teacher with the plans that the search made, from which a certificate is written."""

    def follow(self, *held: Name) -> Node | None:
        """The node after the learner has held these hypotheses, the start first; None once teaching has ended."""
        options, node = self.starts, None
        for hypothesis in held:
            if hypothesis not in options:
                raise unknown_name("hypothesis at this point of the policy", hypothesis, options)
            index = options[hypothesis]
            if index is None:
                return None
            node = self.nodes[index]
            options = node.next
        return node

    def to_dict(self) -> dict[str, Any]:
        """The policy as the command's JSON."""
        return {
            "starts": {str(h): index for h, index in self.starts.items()},
            "nodes": [{"show": str(node.show)} | _replies(node.next) for node in self.nodes],
        }

    def to_networkx(self) -> "nx.DiGraph":
        """A graph of "start", the nodes' indices (with `show`) and "target". Each edge has its `hypotheses`."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from((i, {"show": node.show}) for i, node in enumerate(self.nodes))
        for source, goal, held in self._edges():
            graph.add_edge(source, goal, hypotheses=held)
        return graph

    def to_dot(self) -> str:
        """The graph in Graphviz's language."""
        lines = [f"  {i} [shape=box, label={_quoted(f'show {node.show}')}];" for i, node in enumerate(self.nodes)]
        lines += [f"  {a} -> {b} [label={_quoted(_some(held))}];" for a, b, held in self._edges()]
        return "\n".join(["digraph policy {", *lines, "}", ""])

    def tree(self) -> Iterator[str]:
        """The lines of an indented tree. A shared node is written once, and then referred to by its number."""
        written = set()
        stack = [("", "", *branch) for branch in reversed(_grouped(self.starts).items())]
        while stack:
            lead, indent, index, held = stack.pop()
            if index is None:
                yield f"{lead}{_some(held)}: done"
            elif index in written:
                yield f"{lead}{_some(held)}: as [{index}]"
            else:
                written.add(index)
                yield f"{lead}{_some(held)}: show {self.nodes[index].show} [{index}]"
                for i, branch in enumerate(reversed(_grouped(self.nodes[index].next).items())):
                    stack.append((indent + ("├─ " if i else "└─ "), indent + ("│  " if i else "   "), *branch))

    def _edges(self) -> Iterator[tuple[int | str, int | str, list[Name]]]:
        sources: list[tuple[int | str, Mapping[Name, int | None]]] = [("start", self.starts)]
        for source, options in sources + [(i, node.next) for i, node in enumerate(self.nodes)]:
            for index, held in _grouped(options).items():
                yield source, "target" if index is None else index, held

    def __str__(self) -> str:
        return "\n".join(self.tree())

    def __repr__(self) -> str:
        return f"<Policy of {len(self.nodes)} nodes>"


def _replies(options: Mapping[Name, int | None]) -> dict[str, Any]:
    if not isinstance(options, Unlisted):
        return {"next": {str(h): index for h, index in options.items()}}
    ends = sorted(str(h) for h in options.accepted if h in options)
    return {"next": dict.fromkeys(ends)} | ({"otherwise": options.onward} if len(ends) < len(options) else {})


def _grouped(options: Mapping[Name, int | None]) -> dict[int | None, list[Name]]:
    groups: dict[int | None, list[Name]] = {}
    for hypothesis, index in (options.listed() if isinstance(options, Unlisted) else options).items():
        groups.setdefault(index, []).append(hypothesis)
    return groups


def _some(names: Sequence[Name]) -> str:
    return " | ".join(map(str, names[:3])) + (f" | {len(names) - 3} more" if len(names) > 3 else "")


def _quoted(text: str) -> str:
    """Graphviz reads backslash escapes and HTML entities in a label."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n") + '"'
