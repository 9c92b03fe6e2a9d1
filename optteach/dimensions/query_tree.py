"""The result of the measure `queries`: a key that identifies any hypothesis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from optteach.dimensions.witnesses import Witnessed
from optteach.model.names import Name
from optteach.model.result import by_text, texts


class Query(NamedTuple):
    """Ask an example's label, and go on by the answer. Leaves have no answers, and name their hypothesis instead."""

    ask: Name | None
    answers: Sequence[tuple[Any, int]]
    """Each label that can come, with the index of the node that follows it."""
    hypothesis: Name | None = None
    words: Sequence[str] = ()
    """Each of those labels as it is shown to people."""
    twins: Sequence[Name] = ()
    """The other names of a leaf's hypothesis."""

    @property
    def branches(self) -> list[tuple[str, int]]:
        """Each answer in words, with the index of the node that follows it."""
        return [(word, child) for word, (_, child) in zip(self.words, self.answers, strict=True)]

    @property
    def conclusion(self) -> str:
        """Every name that a leaf stands for: `fox or wolf`."""
        return " or ".join(texts([self.hypothesis, *self.twins]))


@dataclass(frozen=True, kw_only=True)
class QueryDimension(Witnessed):
    """The fewest questions that identify any hypothesis, with a tree of that depth.

    Examples
    --------
    >>> import optteach as ot
    >>> cls = ot.HypothesisClass({"fox": [1], "wolf": [1], "owl": [0]}, examples=["hairy"])
    >>> print(*ot.dimension(cls, "queries").lines(), sep="\\n")
    Query tree:
      ask hairy
        yes: it is fox or wolf
        no: it is owl
    """

    tree: Sequence[Query] = field(repr=False)
    """The nodes of a tree of depth `upper`, the root first. It is a flat list, since a tree can be very deep.

    It is empty if the search was stopped before its first tree.
    """

    def to_dict(self) -> dict[str, Any]:
        nodes = [
            {"ask": str(node.ask), "answers": by_text(dict(node.answers)), "words": list(node.words)}
            if node.answers
            else {"hypothesis": str(node.hypothesis)} | ({"twins": texts(node.twins)} if node.twins else {})
            for node in self.tree
        ]
        return super().to_dict() | {"tree": nodes}

    def lines(self) -> Iterator[str]:
        if not self.tree:
            return
        yield "Query tree:"
        stack = [("  ", "", 0)]
        while stack:
            indent, answer, index = stack.pop()
            node = self.tree[index]
            yield f"{indent}{answer}" + (f"ask {node.ask}" if node.answers else f"it is {node.conclusion}")
            stack += [(indent + "  ", f"{word}: ", child) for word, child in reversed(node.branches)]
