"""Compiled loops over trees.

The made-up rows that reach a node are all pairs of some rows with some donors, as a fork tests the row's value or the
donor's but never both. So two bit masks carry up to 64 x 64 made-up rows down a tree at once. The loops avoid branches
that depend on the data, which a processor cannot predict. Inputs are (columns, rows).
"""

import numpy as np
from numba import njit

from mamcr_core.models.trees import Trees

ONE = np.uint64(1)
EVERY_BIT = ~np.uint64(0)
ROWS_AT_ONCE = 256


@njit(cache=True, nogil=True)
def add_leaves(trees: Trees, inputs: np.ndarray, sums: np.ndarray) -> None:
    """Add to `sums`, (outputs, rows), the leaves that each row reaches."""
    roots, column, threshold, children, values = trees
    forks = np.uint32(len(column))
    nodes, moving = np.empty(ROWS_AT_ONCE, np.uint32), np.empty(ROWS_AT_ONCE, np.uint32)
    for start in range(0, inputs.shape[1], ROWS_AT_ONCE):
        size = min(ROWS_AT_ONCE, inputs.shape[1] - start)
        first = np.uint64(start)
        for root in roots:
            for row in range(size):
                nodes[row], moving[row] = root, row
            count = size if root < forks else 0
            # All rows step down a level together, so that no step waits for the one before.
            while count:
                remaining = np.uint64(0)
                for i in range(count):
                    at = moving[i]
                    fork = nodes[at]
                    node = children[fork, np.uint8(inputs[column[fork], first + at] > threshold[fork])]
                    nodes[at], moving[remaining] = node, at
                    remaining += np.uint64(node < forks)
                count = int(np.int64(remaining))
            for output in range(len(values)):
                for row in range(size):
                    sums[output, first + np.uint64(row)] += values[output, nodes[row] - forks]


@njit(cache=True, nogil=True)
def _going_left(trees: Trees, inputs: np.ndarray) -> np.ndarray:
    """For each fork, a bit for each row that it sends left."""
    masks = np.empty(len(trees.column), np.uint64)
    for fork in range(len(masks)):
        column, threshold, mask = trees.column[fork], trees.threshold[fork], np.uint64(0)
        for row in range(inputs.shape[1]):
            mask |= np.uint64(inputs[column, row] <= threshold) << np.uint64(row)
        masks[fork] = mask
    return masks


@njit(cache=True, nogil=True)
def _lowest_bits(count: int) -> np.uint64:
    return EVERY_BIT >> np.uint64(64 - count)


@njit(cache=True, nogil=True)
def _count_bits(mask: np.uint64) -> np.uint64:
    # The compiler knows this sequence, and makes one instruction of it.
    mask -= (mask >> ONE) & np.uint64(0x5555555555555555)
    mask = (mask & np.uint64(0x3333333333333333)) + ((mask >> np.uint64(2)) & np.uint64(0x3333333333333333))
    mask = (mask + (mask >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (mask * np.uint64(0x0101010101010101)) >> np.uint64(56)


@njit(cache=True, nogil=True)
def _reach(
    trees: Trees,
    rows_left: np.ndarray,
    donors_left: np.ndarray,
    all_rows: np.uint64,
    all_donors: np.uint64,
    keeps: np.ndarray,
    visits: np.ndarray,
) -> np.ndarray:
    """(leaves reached, 3): each one's position, rows and donors under one coalition. It is a part of `visits`."""
    roots, column, _, children, _ = trees
    forks = np.uint64(len(column))
    # Forks queue from the start of `visits` and leaves gather after them. A node that nothing reaches is overwritten.
    head, queued, gathered = np.uint64(0), np.uint64(0), forks + ONE
    for root in roots:
        slot = queued if root < forks else gathered
        visits[slot, 0], visits[slot, 1], visits[slot, 2] = root, all_rows, all_donors
        queued += np.uint64(root < forks)
        gathered += np.uint64(root >= forks)
        while head < queued:
            fork, rows, donors = visits[head, 0], visits[head, 1], visits[head, 2]
            head += ONE
            tests_donors = np.uint64(keeps[column[fork]]) - ONE
            row_side, donor_side = rows_left[fork], donors_left[fork]
            for side in range(2):
                child = children[fork, side]
                child_rows, child_donors = rows & (row_side | tests_donors), donors & (donor_side | ~tests_donors)
                is_fork = np.uint64(child < forks)
                slot = gathered + is_fork * (queued - gathered)
                visits[slot, 0], visits[slot, 1], visits[slot, 2] = child, child_rows, child_donors
                reached = np.uint64(child_rows != 0) & np.uint64(child_donors != 0)
                queued += reached & is_fork
                gathered += reached & ~is_fork
                row_side, donor_side = ~row_side, ~donor_side
        head = queued = np.uint64(0)
    return visits[forks + ONE : gathered]


@njit(cache=True, nogil=True)
def _room_for_visits(trees: Trees) -> np.ndarray:
    return np.empty((len(trees.column) + trees.values.shape[1] + 2, 3), np.uint64)


@njit(cache=True, nogil=True, fastmath=True)
def sum_over_donors(
    trees: Trees, rows: np.ndarray, donors: np.ndarray, weights: np.ndarray, keeps: np.ndarray
) -> np.ndarray:
    """(outputs, coalitions, rows): the leaves' sum for each made-up row, weighted and summed over the donors."""
    forks, (outputs, leaves) = np.uint64(len(trees.column)), trees.values.shape
    rows_left, donors_left = _going_left(trees, rows), _going_left(trees, donors)
    all_rows, all_donors = _lowest_bits(rows.shape[1]), _lowest_bits(donors.shape[1])
    visits = _room_for_visits(trees)
    byte_weights = np.zeros((8, 256))  # the weight of the donors that each byte of a mask stands for
    equal_weights = True
    for donor in range(len(weights)):
        equal_weights &= weights[donor] == weights[0]
        bit = 1 << (donor % 8)
        for lower in range(bit):
            byte_weights[donor // 8, bit + lower] = byte_weights[donor // 8, lower] + weights[donor]

    sums = np.empty((outputs, len(keeps), rows.shape[1]))
    halves = np.empty((2, leaves), np.uint32)  # of the row masks: as wide as a float32, to share its vector lanes
    reaching, amounts = np.empty(leaves), np.empty(leaves, weights.dtype)
    nothing = weights.dtype.type(0)
    for coalition in range(len(keeps)):
        found = _reach(trees, rows_left, donors_left, all_rows, all_donors, keeps[coalition], visits)
        for i in range(len(found)):
            halves[0, i], halves[1, i] = found[i, 1], found[i, 1] >> np.uint64(32)
            if equal_weights:
                reaching[i] = np.int64(_count_bits(found[i, 2])) * weights[0]
            else:
                reaching[i] = 0
                for byte in range(8):
                    reaching[i] += byte_weights[byte, np.uint8(found[i, 2] >> np.uint64(8 * byte))]
        for output in range(outputs):
            for i in range(len(found)):
                amounts[i] = reaching[i] * trees.values[output, found[i, 0] - forks]
            for row in range(rows.shape[1]):
                half, row_bit, total = halves[row // 32], np.uint32(1 << (row % 32)), nothing
                for i in range(len(found)):
                    amount = amounts[i]
                    total += amount if np.uint32(half[i] & row_bit) else nothing
                sums[output, coalition, row] = total
    return sums


@njit(cache=True, nogil=True, fastmath=True)
def write_pair_sums(trees: Trees, rows: np.ndarray, donors: np.ndarray, keeps: np.ndarray, sums: np.ndarray) -> None:
    """Write to `sums`, (coalitions, rows, donors), the leaves' sum for each made-up row. The trees have one output."""
    forks, n_rows, n_donors = np.uint64(len(trees.column)), rows.shape[1], donors.shape[1]
    rows_left, donors_left = _going_left(trees, rows), _going_left(trees, donors)
    all_rows, all_donors = _lowest_bits(n_rows), _lowest_bits(n_donors)
    visits = _room_for_visits(trees)
    byte_bits = np.empty((256, 8), sums.dtype)
    for byte in range(256):
        for bit in range(8):
            byte_bits[byte, bit] = (byte >> bit) & 1
    # A leaf adds one line of numbers to each of its rows or, where they are fewer, to each of its donors.
    tables, line = np.empty((2, 64, 64), sums.dtype), np.empty(64, sums.dtype)
    for coalition in range(len(keeps)):
        tables.fill(0)
        found = _reach(trees, rows_left, donors_left, all_rows, all_donors, keeps[coalition], visits)
        for i in range(len(found)):
            value = sums.dtype.type(trees.values[0, found[i, 0] - forks])
            by_donor = np.uint64(_count_bits(found[i, 2]) < _count_bits(found[i, 1]))
            fewer, more = found[i, ONE + by_donor], found[i, np.uint64(2) - by_donor]
            low, high = np.uint32(more), np.uint32(more >> np.uint64(32))
            for k in range(64):
                line[k] = value * ((more >> np.uint64(k)) & ONE != 0)
            while fewer:
                position = _count_bits((fewer - ONE) & ~fewer)
                fewer &= fewer - ONE
                for k in range(64):
                    tables[by_donor, position, k] += line[k]
        for row in range(n_rows):
            for donor in range(n_donors):
                sums[coalition, row, donor] = tables[0, row, donor] + tables[1, donor, row]
