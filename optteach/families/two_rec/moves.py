"""The 2-Rec learner, compiled. It builds the rectangles that fit what was shown, nearest first, and lists no class.

A rectangle is coded in 30 bits as its two corner cells, plus one. A key is the smaller rectangle's code, with the
other's (or 0) above it. The mask table holds the target's cells, and then the cells before each row and each column.
"""

from typing import Any, TypeAlias

from optteach.jit import ZERO, inner
from optteach.jit.masks import Mask, count, empty, get, put

Box: TypeAlias = tuple[int, int, int, int]
Grid: TypeAlias = tuple[int, int, Any]
Out: TypeAlias = tuple[Any, Any, int]

CELL_BITS = 15
RECTANGLE_BITS = 2 * CELL_BITS
ANY_COST = -1
OTHER_SUBCLASS = 10


@inner
def _cells(grid: Grid, top: int, left: int, bottom: int, right: int) -> Mask:
    rows, _, table = grid
    band = get(table, bottom + 2) & ~get(table, top + 1)
    return band & get(table, rows + right + 3) & ~get(table, rows + left + 2)


@inner
def _code(cols: int, top: int, left: int, bottom: int, right: int) -> int:
    return ((top * cols + left) << CELL_BITS | (bottom * cols + right)) + 1


@inner
def _box(cols: int, code: int) -> Box:
    corner, opposite = (code - 1) >> CELL_BITS, (code - 1) & ((1 << CELL_BITS) - 1)
    return corner // cols, corner % cols, opposite // cols, opposite % cols


@inner
def _edits(a: Box, b: Box) -> int:
    return (a[0] != b[0]) + (a[1] != b[1]) + (a[2] != b[2]) + (a[3] != b[3])


@inner
def _choices(low: int, high: int, edge: int, spare: int) -> range:
    """Where an edge may lie. With no edit to spare it stays."""
    return range(low, high + 1) if spare else range(max(low, edge), min(high, edge) + 1)


@inner
def _bounds(grid: Grid, cells: Mask) -> Box:
    """The bounding box of some cells. That of none is inside out, and so constrains no edge."""
    rows, cols, table = grid
    if not cells:
        return rows - 1, cols - 1, 0, 0
    top, left, bottom, right = 0, 0, rows - 1, cols - 1
    while not cells & get(table, top + 2):
        top += 1
    while not cells & ~get(table, bottom + 1):
        bottom -= 1
    while not cells & get(table, rows + left + 3):
        left += 1
    while not cells & ~get(table, rows + right + 2):
        right -= 1
    return top, left, bottom, right


@inner
def _offer(out: Out, found: int, key: int, errors: Mask, wanted: Mask) -> int:
    """List a hypothesis if it survives a wanted example. With none wanted, all are listed."""
    masks, keys, room = out
    if wanted and not wanted & ~errors:
        return found
    if found < room:
        keys[found] = key
        put(masks, 2 * found + 2, errors)
        put(masks, 2 * found + 3, wanted & ~errors)
    return found + 1


@inner
def _differences(grid: Grid, cells: Mask) -> Mask:
    target = get(grid[2], 0)
    return (cells | target) & ~(cells & target)


@inner
def _complete(
    grid: Grid, origins: tuple[Box, Box], cost: int, partner: int, shown: Mask, wanted: Mask, out: Out, found: int
) -> int:
    """Offer every consistent hypothesis of `partner` (0: none) and a rectangle `cost` edits from the second origin."""
    rows, cols, table = grid
    other, origin = origins
    inside, outside, taken = shown & get(table, 0), shown & ~get(table, 0), empty(shown)
    mate = other
    if partner:
        mate = t, l, b, r = _box(cols, partner)  # noqa: E741
        taken = _cells(grid, t, l, b, r)
        inside &= ~taken
        outside |= _cells(grid, max(t - 1, 0), max(l - 1, 0), min(b + 1, rows - 1), min(r + 1, cols - 1))
    need = _bounds(grid, inside)
    if inside and _cells(grid, need[0], need[1], need[2], need[3]) & outside:
        return found
    spare = 4 if cost == ANY_COST else cost
    for top in _choices(0, need[0], origin[0], spare):
        spare_bottom = spare - (top != origin[0])
        for bottom in _choices(max(top, need[2]), rows - 1, origin[2], spare_bottom):
            spare_left = spare_bottom - (bottom != origin[2])
            if cost != ANY_COST and spare_left > 2:
                continue
            for left in _choices(0, need[1], origin[1], spare_left):
                spare_right = spare_left - (left != origin[1])
                for right in _choices(max(left, need[3]), cols - 1, origin[3], spare_right):
                    cells = _cells(grid, top, left, bottom, right)
                    if cells & outside:
                        break
                    if cost != ANY_COST and spare_right != (right != origin[3]):
                        continue
                    key = _code(cols, top, left, bottom, right)
                    if partner:
                        # A pair is met both ways round, and counts in the cheaper one.
                        box = (top, left, bottom, right)
                        straight = _edits(mate, other) + _edits(box, origin)
                        crossed = _edits(mate, origin) + _edits(box, other)
                        if crossed < straight or (crossed == straight and key < partner):
                            continue
                        key = min(key, partner) | max(key, partner) << RECTANGLE_BITS
                    found = _offer(out, found, key, _differences(grid, cells | taken), wanted)
    return found


@inner
def _pairs(grid: Grid, origins: tuple[Box, Box], cost: int, shown: Mask, wanted: Mask, out: Out, found: int) -> int:
    """Offer every consistent pair of rectangles that is `cost` edits from the origins."""
    rows, cols, table = grid
    origin, outside = origins[0], shown & ~get(table, 0)
    spare = 4 if cost == ANY_COST else cost
    for top in _choices(0, rows - 1, origin[0], spare):
        spare_bottom = spare - (top != origin[0])
        for bottom in _choices(top, rows - 1, origin[2], spare_bottom):
            spare_left = spare_bottom - (bottom != origin[2])
            for left in _choices(0, cols - 1, origin[1], spare_left):
                spare_right = spare_left - (left != origin[1])
                for right in _choices(left, cols - 1, origin[3], spare_right):
                    if _cells(grid, top, left, bottom, right) & outside:
                        break
                    rest = cost if cost == ANY_COST else spare_right - (right != origin[3])
                    if rest <= 4 and found <= out[2]:
                        partner = _code(cols, top, left, bottom, right)
                        found = _complete(grid, origins, rest, partner, shown, wanted, out, found)
    return found


@inner
def _shortcuts(grid: Grid, a: Box, b: Box, shown: Mask, wanted: Mask, out: Out, found: int) -> int:
    """Offer what is left when a one-cell rectangle is deleted, and two aligned rectangles merged over a thin gap."""
    side_by_side = a[0] == b[0] and a[2] == b[2] and b[1] == a[3] + 2
    stacked = a[1] == b[1] and a[3] == b[3] and b[0] == a[2] + 2
    for allowed, box in (
        (b[0] == b[2] and b[1] == b[3], a),
        (a[0] == a[2] and a[1] == a[3], b),
        (side_by_side or stacked, (a[0], a[1], b[2], b[3])),
    ):
        errors = _differences(grid, _cells(grid, box[0], box[1], box[2], box[3]))
        if allowed and not errors & shown:
            found = _offer(out, found, _code(grid[1], box[0], box[1], box[2], box[3]), errors, wanted)
    return found


def moves(numbers: Any, table: Any, key: int, masks: Any, keys: Any, room: int) -> int:
    """The favourites, tier by tier until every wanted example has some. With none wanted, the whole version space."""
    grid, out = (numbers[0], numbers[1], table), (masks, keys, room)
    shown, wanted = get(masks, 0), get(masks, 1)
    two = key >> RECTANGLE_BITS != 0
    a = _box(grid[1], key & ((1 << RECTANGLE_BITS) - 1))
    b = _box(grid[1], key >> RECTANGLE_BITS) if two else a
    found = ZERO
    for tier in range(OTHER_SUBCLASS + 1):
        if count(wanted) == 1:
            shown |= wanted
        before = found
        cost = ANY_COST if tier == OTHER_SUBCLASS else max(tier - 1, 0)
        if tier == 1:
            if two:
                found = _shortcuts(grid, a, b, shown, wanted, out, found)
        elif two != (tier == OTHER_SUBCLASS):
            found = _pairs(grid, (a, b), cost, shown, wanted, out, found)
        elif cost <= 4:
            found = _complete(grid, (a, b), cost, ZERO, shown, wanted, out, found)
        if found > room:
            break
        if wanted:
            for i in range(before, found):
                wanted &= get(masks, 2 * i + 2)
            if not wanted:
                break
    return found
