"""An index that all targets of a large table share, so that none is compared with every row.

In real tables most of a teaching set is forced: some rival differs from the target in that example alone. Only the few
rivals that agree with the target on all forced examples are then left to cover. Both kinds are found in a binary tree
over the sorted rows, whose nodes know the columns in which all their rows agree. A node is skipped if those columns
alone put its rows too far from the target.

The tree is a heap in a flat array. A node is the number of its first row, its constant columns, and that row's planes.
"""

import numpy as np
from numpy.typing import NDArray

from optteach.cover.problem import Integers, Words
from optteach.cover.rows import ALL, EMPTY, U, width_of
from optteach.jit import inner, integer, lowest_bit, popcount
from optteach.sets.planes import Planes, is_compared


def build_index(codes: NDArray[np.int32], planes: Words, known: Words) -> Words:
    """The tree for a table, given as codes and as the planes and known cells that were packed from them."""
    size = len(codes)
    words, leaves = planes.shape[1] // size, 1 << (size - 1).bit_length()
    order = np.argsort(_leading_bits(codes), kind="stable")
    nodes = np.full((2 * leaves, 1 + (1 + len(planes)) * words), ALL)
    first, constant, values = nodes[:, 0], nodes[:, 1 : 1 + words], nodes[:, 1 + words :]
    first[leaves : leaves + size] = order
    values[leaves : leaves + size] = np.hstack([plane.reshape(size, words)[order] for plane in planes])
    if len(known):
        constant[leaves : leaves + size] = known.reshape(size, words)[order]
    while leaves > 1:
        left, right = slice(leaves, 2 * leaves, 2), slice(leaves + 1, 2 * leaves, 2)
        differ = np.bitwise_or.reduce((values[left] ^ values[right]).reshape(leaves // 2, -1, words), axis=1)
        nodes[leaves // 2 : leaves] = nodes[left]
        constant[leaves // 2 : leaves] &= np.where(first[right, None] == ALL, ALL, constant[right] & ~differ)
        leaves //= 2
    return nodes.ravel()


def _leading_bits(codes: NDArray[np.int32]) -> Integers:
    """As many of each row's codes as fit one number. The order makes the index quick, and any order is correct."""
    keys, free = np.zeros(len(codes), np.int64), 62
    for column in codes.T[:128]:
        bits = int(column.max() - column.min()).bit_length()
        if bits <= free:
            keys, free = keys << bits | column - column.min(), free - bits
    return keys


@inner
def near_rivals(
    table: Planes, target: int, visible: Words, forced: Words, out: Words, wide: int | None
) -> tuple[int, int]:
    """Rows for a rival behind each forced column, and for all rivals that agree on those columns.

    They have the same covers as all rivals' rows. Returns their number, or -1 if no column is forced, and the work.
    """
    width, planes, index = width_of(wide), table.codes, table.tree
    stride = 1 + (1 + len(planes)) * width
    leaves, count, work = len(index) // stride // 2, 0, 0
    for w in range(width):
        forced[w] = EMPTY
    for gathering in range(2):
        node = 1
        while True:
            at, distance, hit = node * stride, 0, EMPTY
            work += 2 * stride
            for w in range(width):
                differs = EMPTY
                for p in range(len(planes)):
                    differs |= index[U(at + 1 + (1 + p) * width + w)] ^ planes[p, U(target * width + w)]
                differs &= index[U(at + 1 + w)] & visible[w]
                out[U(count * width + w)] = differs
                distance += popcount(differs)
                hit |= differs & forced[w]
            if not hit and (gathering or distance <= 1) and index[U(at)] != ALL:
                if node < leaves:
                    node *= 2
                    continue
                row = integer(index[U(at)])
                if (gathering or distance) and is_compared(table, row, target):
                    for w in range(0 if gathering else width):
                        forced[w] |= out[U(count * width + w)]
                    count += 1
            node = (node + 1) >> lowest_bit(U(node + 1))  # the next node that is not below this one
            if node == 1:
                break
        if count == 0:
            return -1, work
    return count, work
