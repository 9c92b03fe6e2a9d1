"""A policy as a tree, from left to right.

A policy can have thousands of paths, so the tree grows by whole paths, the longest first, until the page is full.
A grey note stands for the replies that are left out.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from matplotlib.axes import Axes

from optteach.model.instance import Instance
from optteach.model.names import Name
from optteach.model.policy import Policy
from optteach.plots.grids import LEGEND_INCHES, Board, canvas, has_grid
from optteach.plots.style import BLUE, FAINT, GREEN, GREY, INK, Picture, label, picture

MAX_DEPTH = 14
MAX_PATHS = 24
MAX_PATHS_OF_GRIDS = 9


@dataclass
class _Branch:
    """The learner holds `held` after `shown`, and the policy is at `node` (None: done)."""

    held: Name | None
    node: int | None
    shown: tuple[Name, ...]
    waiting: list["_Branch"] = field(default_factory=list)
    children: list["_Branch"] = field(default_factory=list)
    row: float = 0

    def walk(self) -> Iterator["_Branch"]:
        for child in self.children:
            yield child
            yield from child.walk()


def tree(title: str, policy: Policy, instance: Instance | None = None) -> Picture:
    """The policy's tree. With its instance, replies that the examples have ruled out are dropped."""
    board = Board(instance, 0.8, 1.8) if instance and has_grid(instance) else None
    root = _Grower(policy, instance).grow(MAX_PATHS_OF_GRIDS if board else MAX_PATHS)
    rows = _place(root, 0)
    branches = list(root.walk())
    longest = max(len(line) for branch in branches for line in _lines(policy, branch))
    width, height = (max(board.width, 0.6), board.height) if board else (0.08 * max(longest, 14) + 0.15, 0.36)
    across, down = width + 0.5, height + (0.4 if board else 0.26)
    depth = max(len(branch.shown) for branch in branches)
    size = max((depth + 1) * across, LEGEND_INCHES if board else 0.085 * len(title) + 0.4)
    with picture(size, rows * down + (1.1 if board else 0.75)) as figure:
        axes = canvas(figure)
        axes.text(0.2, 0.3, title, size=11)
        if root.waiting:
            axes.text(0.2, 0.47, f"{len(root.waiting):,} more starts are not drawn", size=8, color=GREY)
        for branch in branches:
            x, y = 0.2 + len(branch.shown) * across, 0.7 + branch.row * down
            if board:
                board.draw(axes, x, y, branch.held, branch.shown)
                axes.text(x, y - 0.05, _lines(policy, branch)[1], size=8, color=_colour(branch))
            else:
                _box(axes, x, y, width, height, policy, branch)
            fork = x + (width + across) / 2
            for child in branch.children:
                levels = [y + height / 2] * 2 + [y + height / 2 + (child.row - branch.row) * down] * 2
                axes.plot([x + width + 0.04, fork, fork, x + across - 0.04], levels, color=GREY, lw=0.8)
            if branch.waiting:
                axes.text(x, y + height + 0.12, f"+{len(branch.waiting):,} not drawn", size=8, color=GREY)
        if board:
            board.add_key(figure)
    return figure


class _Grower:
    def __init__(self, policy: Policy, instance: Instance | None) -> None:
        self.policy, self.instance = policy, instance
        # Rounds from each node, up to the depth that is drawn. This also ends for a policy with a cycle.
        self.rounds: dict[int | None, int] = dict.fromkeys([None, *range(len(policy.nodes))], 0)
        successors = [set(node.next.values()) for node in policy.nodes]
        for _ in range(MAX_DEPTH):
            self.rounds |= {i: 1 + max(map(self.rounds.__getitem__, to), default=0) for i, to in enumerate(successors)}

    def grow(self, paths: int) -> _Branch:
        root = _Branch(None, None, (), self._replies(self.policy.starts, ()))
        queue = deque([root])
        while queue and paths:
            branch = queue.popleft()
            paths -= bool(branch.waiting)
            while branch.waiting:
                child = branch.waiting.pop()
                branch.children.append(child)
                if branch.waiting:
                    queue.append(branch)
                branch = child
                if child.node is not None:
                    node = self.policy.nodes[child.node]
                    child.waiting = self._replies(node.next, (*child.shown, node.show))
                if len(child.shown) == MAX_DEPTH:
                    break
        return root

    def _replies(self, options: Mapping[Name, int | None], shown: tuple[Name, ...]) -> list[_Branch]:
        """The longest last."""
        held = list(options)
        if self.instance:
            mask = self.instance.mask(shown)
            held = [h for h in held if not self.instance.game.errors(h) & mask]
        held.sort(key=lambda h: -self.rounds[options[h]])
        return [_Branch(h, options[h], shown) for h in reversed(held)]


def _place(branch: _Branch, row: int) -> int:
    """Put a branch level with its first child, from this row down. Returns the next free row."""
    branch.row = row
    for child in branch.children:
        row = _place(child, row)
    return row if branch.children else row + 1


def _lines(policy: Policy, branch: _Branch) -> tuple[str, str]:
    action = "done" if branch.node is None else f"show {label(policy.nodes[branch.node].show, 22)}"
    return label(branch.held, 26), action


def _colour(branch: _Branch) -> str:
    return GREEN if branch.node is None else INK


def _box(axes: Axes, x: float, y: float, width: float, height: float, policy: Policy, branch: _Branch) -> None:
    held, action = _lines(policy, branch)
    done = branch.node is None
    axes.fill([x, x + width, x + width, x], [y, y, y + height, y + height], fill=False, ec=GREEN if done else FAINT)
    axes.text(x + 0.06, y + 0.15, held, size=8.5, weight="bold")
    axes.text(x + 0.06, y + 0.3, action, size=8.5, color=GREEN if done else BLUE)
