"""Compiled loops over trees.

The perturbed rows that reach a node are all pairs of some rows with some background rows, as a split tests the value
of one or the other. So two bit masks carry up to 64 x 64 perturbed rows down a tree at once. The loops avoid branches
that depend on the data, which a processor cannot predict. Inputs are (columns, rows).
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from mamcr_core.jit import helper, njit
from mamcr_core.models.bits import ONE, first_bits, lowest_bit, popcount
from mamcr_core.models.trees.flat import Trees


def _goes_left(value: Any, threshold: Any) -> bool:
    raise TypeError("Only compiled code can call this.")


@overload(_goes_left, inline="always", strict=False)
def _test_for(value: Any, threshold: Any) -> Callable[[Any, Any], bool]:
    if isinstance(threshold, types.Integer):
        return lambda value, threshold: (threshold >> np.uint64(value)) & ONE != 0
    return lambda value, threshold: value <= threshold


@helper(_nrt=True)
def _going_left(trees: Trees, inputs: np.ndarray) -> np.ndarray:
    """Gives for each split node a bit for each row that it sends left."""
    masks = np.empty(len(trees.column), np.uint64)
    for node in range(len(masks)):
        column, threshold, mask = trees.column[node], trees.threshold[node], np.uint64(0)
        for row in range(inputs.shape[1]):
            mask |= np.uint64(_goes_left(inputs[column, row], threshold)) << np.uint64(row)
        masks[node] = mask
    return masks


@njit(nogil=True)
def add_leaves(trees: Trees, inputs: np.ndarray, sums: np.ndarray) -> None:
    """Adds to `sums`, which is (outputs, rows), the leaves that each row reaches."""
    roots, column, threshold, children, values = trees
    n_splits, nodes = np.uint32(len(column)), np.empty(64, np.uint32)
    for start in range(0, inputs.shape[1], 64):
        first, size = np.uint64(start), min(64, inputs.shape[1] - start)
        for root in roots:
            for i in range(size):
                nodes[i] = root
            moving = first_bits(size) * np.uint64(root < n_splits)
            # All rows step down a level together, so that no step waits for the one before.
            while moving:
                waiting = moving
                while waiting:
                    row = np.uint64(lowest_bit(waiting))
                    waiting &= waiting - ONE
                    parent = nodes[row]
                    node = children[
                        parent, np.uint8(not _goes_left(inputs[column[parent], first + row], threshold[parent]))
                    ]
                    nodes[row] = node
                    moving ^= np.uint64(node >= n_splits) << row
            for output in range(len(values)):
                for i in range(size):
                    sums[output, first + np.uint64(i)] += values[output, nodes[i] - n_splits]


@helper(forceinline=True)
def part_pairs(
    nodes: np.ndarray,
    node: int,
    left: int,
    right: int,
    rows_left: np.uint64,
    background_left: np.uint64,
    by_background: np.uint64,
) -> None:
    """Passes a node's two masks on to its children. `by_background` is all ones where it tests the background."""
    rows, background = nodes[node, 0], nodes[node, 1]
    nodes[left, 0], nodes[left, 1] = (
        rows & (rows_left | by_background),
        background & (background_left | ~by_background),
    )
    nodes[right, 0], nodes[right, 1] = (
        rows & (~rows_left | by_background),
        background & ~(background_left & by_background),
    )


@helper(_nrt=True)
def _reach(
    trees: Trees,
    rows_left: np.ndarray,
    background_left: np.ndarray,
    all_rows: np.uint64,
    all_background: np.uint64,
    keeps: np.ndarray,
    visits: np.ndarray,
) -> np.ndarray:
    """Finds the leaves that one coalition reaches. Gives each one's rows, background rows and position, in `visits`."""
    roots, column, _, children, _ = trees
    n_splits = len(column)
    from_background = np.empty(len(keeps), np.uint64)  # as masks, or the compiler would branch on each
    for i in range(len(keeps)):
        from_background[i] = np.uint64(keeps[i]) - ONE
    for root in roots:
        visits[root, 0], visits[root, 1] = all_rows, all_background
    for node in range(n_splits):
        left, right = children[node, 0], children[node, 1]
        part_pairs(visits, node, left, right, rows_left[node], background_left[node], from_background[column[node]])
    leaves, count = visits[n_splits:], np.uint64(0)
    for leaf in range(len(leaves)):
        rows, background = leaves[leaf, 0], leaves[leaf, 1]
        leaves[count, 0], leaves[count, 1], leaves[count, 2] = rows, background, leaf
        count += np.uint64(rows != 0) & np.uint64(background != 0)
    return leaves[:count]


@helper(_nrt=True)
def _room_for_visits(trees: Trees) -> np.ndarray:
    return np.empty((len(trees.column) + trees.values.shape[1], 3), np.uint64)


@njit(nogil=True, fastmath=True)
def sum_over_background(
    trees: Trees, rows: np.ndarray, background: np.ndarray, weights: np.ndarray, keeps: np.ndarray
) -> np.ndarray:
    """Sums the leaves of each perturbed row, weighted over the background, as (outputs, coalitions, rows)."""
    outputs, leaves = trees.values.shape
    rows_left, background_left = _going_left(trees, rows), _going_left(trees, background)
    all_rows, all_background = first_bits(rows.shape[1]), first_bits(background.shape[1])
    visits = _room_for_visits(trees)
    byte_weights = np.zeros((8, 256))  # the weight of the background rows that each byte of a mask stands for
    equal_weights = True
    for place in range(len(weights)):
        equal_weights &= weights[place] == weights[0]
        bit = 1 << (place % 8)
        for lower in range(bit):
            byte_weights[place // 8, bit + lower] = byte_weights[place // 8, lower] + weights[place]

    sums = np.empty((outputs, len(keeps), rows.shape[1]))
    halves = np.empty((2, leaves), np.uint32)  # of the row masks: as wide as a float32, to share its vector lanes
    reaching, amounts = np.empty(leaves), np.empty(leaves, weights.dtype)
    nothing = weights.dtype.type(0)
    for coalition in range(len(keeps)):
        found = _reach(trees, rows_left, background_left, all_rows, all_background, keeps[coalition], visits)
        for i in range(len(found)):
            halves[0, i], halves[1, i] = found[i, 0], found[i, 0] >> np.uint64(32)
            if equal_weights:
                reaching[i] = popcount(found[i, 1]) * weights[0]
            else:
                reaching[i] = 0
                for byte in range(8):
                    reaching[i] += byte_weights[byte, np.uint8(found[i, 1] >> np.uint64(8 * byte))]
        for output in range(outputs):
            for i in range(len(found)):
                amounts[i] = reaching[i] * trees.values[output, found[i, 2]]
            for row in range(rows.shape[1]):
                half, row_bit, total = halves[row // 32], np.uint32(1 << (row % 32)), nothing
                for i in range(len(found)):
                    amount = amounts[i]
                    total += amount if np.uint32(half[i] & row_bit) else nothing
                sums[output, coalition, row] = total
    return sums
