"""An adaptive teacher as a graph."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from optteach.model.errors import unknown_name
from optteach.model.names import Name

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class Node:
    """Show an example, then go on by what the learner holds. None means that it holds the target."""

    show: Name
    next: Mapping[Name, int | None]


@dataclass(frozen=True, repr=False)
class Policy:
    """Nodes that behave alike are shared, so a node may list a reply that some ways to it have ruled out."""

    starts: Mapping[Name, int | None]
    nodes: Sequence[Node]

    def follow(self, *held: Name) -> Node | None:
        """The node after the learner has held these hypotheses, the start first; None at the target."""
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
            "nodes": [{"show": str(n.show), "next": {str(h): i for h, i in n.next.items()}} for n in self.nodes],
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


def _grouped(options: Mapping[Name, int | None]) -> dict[int | None, list[Name]]:
    groups: dict[int | None, list[Name]] = {}
    for hypothesis, index in options.items():
        groups.setdefault(index, []).append(hypothesis)
    return groups


def _some(names: Sequence[Name]) -> str:
    return " | ".join(map(str, names[:3])) + (f" | {len(names) - 3} more" if len(names) > 3 else "")


def _quoted(text: str) -> str:
    """Graphviz reads backslash escapes and HTML entities in a label."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n") + '"'
