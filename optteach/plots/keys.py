"""A tree of queries, drawn as an identification key."""

from typing import TYPE_CHECKING

from optteach.plots import charts
from optteach.plots.style import BLUE, GREEN, GREY, Picture, label, picture

if TYPE_CHECKING:
    from optteach.dimensions.query_tree import QueryDimension

MAX_LEAVES = 80
MAX_DEPTH = 16
ROW_INCHES, LETTER_INCHES = 0.27, 0.075


def key(result: "QueryDimension") -> Picture:
    """A tree of queries from left to right, with the answers on its branches. A large one is drawn to some depth."""
    tree = result.tree
    if not tree:
        return charts.message(f"No tree to draw. Queries: {charts.bounds_text(result)}")
    levels, ends = [[0]], 1
    while below := [child for node in levels[-1] for _, child in tree[node].answers]:
        ends += len(below) - sum(bool(tree[node].answers) for node in levels[-1])
        if ends > MAX_LEAVES or len(levels) > MAX_DEPTH:
            break
        levels.append(below)
    depth = {node: level for level, nodes in enumerate(levels) for node in nodes}
    branches = {node: tree[node].branches if depth[node] < len(levels) - 1 else [] for node in depth}
    texts = {node: _text(result, node, cut=not branches[node]) for node in depth}
    # Nodes are numbered depth first, so the ends of the drawn tree come in the order of the page.
    rows = {node: float(row) for row, node in enumerate(sorted(node for node in depth if not branches[node]))}
    height = len(rows)
    for node in sorted(depth.keys() - rows.keys(), reverse=True):
        rows[node] = (rows[branches[node][0][1]] + rows[branches[node][-1][1]]) / 2
    lefts, forks = [0.0], []
    for nodes in levels[:-1]:
        forks.append(lefts[-1] + LETTER_INCHES * max(len(texts[node]) for node in nodes if branches[node]) + 0.2)
        longest = max(len(label(word, 20)) for node in nodes for word, _ in branches[node])
        lefts.append(forks[-1] + LETTER_INCHES * longest + 0.25)
    title = f"Queries that identify any hypothesis: {charts.bounds_text(result)}"
    width = max(0.1 * len(title), *(lefts[depth[node]] + LETTER_INCHES * len(texts[node]) + 0.3 for node in depth))
    with picture(width + 0.3, ROW_INCHES * height + 0.9) as figure:
        axes = figure.add_subplot(xlim=(0, width), ylim=(height - 0.4, -0.8))
        axes.set_axis_off()
        figure.suptitle(title, x=0.02, ha="left", size=11)
        for node, level in depth.items():
            colour = BLUE if branches[node] else GREY if tree[node].answers else GREEN
            ground = {"facecolor": "white", "edgecolor": "none", "pad": 2}
            axes.text(lefts[level], rows[node], texts[node], size=8.5, va="center", color=colour, bbox=ground)
            for word, child in branches[node]:
                xs = [lefts[level] + 0.05, forks[level], forks[level], lefts[level + 1] - 0.06]
                axes.plot(xs, [rows[node], rows[node], rows[child], rows[child]], color=GREY, lw=0.8)
                axes.text(forks[level] + 0.06, rows[child] - 0.08, label(word, 20), size=7.5, va="bottom")
    return figure


def _text(result: "QueryDimension", node: int, cut: bool) -> str:
    query = result.tree[node]
    return f"{label(query.ask)}?" + " (not drawn)" * cut if query.answers else label(query.conclusion, 70)
