"""Policies as users get them: with nodes that behave alike merged, or along one sequence."""

from collections.abc import Mapping, Sequence

import numpy as np

from optteach.model.hypotheses import HypothesisClass
from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.policy import Node, Policy, Unlisted
from optteach.model.rivals import global_ranks
from optteach.sets.greedy import greedy_order

MAX_LISTED_REPLIES = 1_000_000


def last_resort(instance: Instance) -> Sequence[Name] | None:
    """A set that teaches any learner from every start, if one can be had at once."""
    game = instance.game
    if not isinstance(instance.cls, HypothesisClass):
        return instance.cls.examples if game.allowed == game.everything else None
    examples = greedy_order(instance.replace(preference=None))
    return examples if game.accepted_flags[game.consistent(instance.mask(examples))].all() else None


def blind_nodes(instance: Instance, examples: Sequence[Name], first: int = 0) -> list[Node]:
    """Nodes, numbered from `first`, that show a teaching set of a listed class whatever the learner does."""
    cls, steps = instance.cls.listed(), len(examples)
    wrong = cls.differences(instance.game.target).take(list(map(cls.column, examples)), axis=1)
    # A hypothesis can be a reply until it is ruled out; for a global learner, only once all better ones are.
    until = np.where(wrong.any(axis=1), wrong.argmax(axis=1), steps) if steps else np.zeros(cls.size, np.intp)
    since, ranks = np.zeros(cls.size, np.intp), global_ranks(instance)
    if ranks is not None:
        gone = np.zeros(ranks.max() + 2, np.intp)
        np.maximum.at(gone, ranks + 1, until)
        since = np.maximum.accumulate(gone)[ranks]
    replies = (Unlisted(cls, instance.game.accepted, since, until, i, first + i + 1) for i in range(steps))
    listed = np.maximum(0, until - since).sum() <= MAX_LISTED_REPLIES
    return [Node(x, own.listed() if listed else own) for x, own in zip(examples, replies, strict=True)]


def shared_policy(starts: Mapping[Name, int | None], nodes: Sequence[Node]) -> Policy:
    """The policy on the nodes that can be reached, numbered from the starts, with those that behave alike merged."""
    order = list(dict.fromkeys(i for i in starts.values() if i is not None))
    seen = {None, *order}
    for i in order:
        for j in nodes[i].next.values():
            if j not in seen and j is not None:
                seen.add(j)
                order.append(j)
    # Moore's refinement: nodes stay in one group while their replies lead to the same groups.
    shapes: dict[object, int] = {}
    group: dict[int | None, int | None] = {None: None}
    group |= {i: shapes.setdefault((nodes[i].show, *nodes[i].next), len(shapes)) for i in order}
    groups = 0
    while groups < len(shapes) < len(order):
        groups, shapes, old = len(shapes), {}, group.copy()
        group |= {i: shapes.setdefault((old[i], *map(old.get, nodes[i].next.values())), len(shapes)) for i in order}
    merged = {group[i]: nodes[i] for i in order}
    return Policy(
        {h: group[i] for h, i in starts.items()},
        tuple(Node(node.show, {g: group[j] for g, j in node.next.items()}) for node in merged.values()),
    )
