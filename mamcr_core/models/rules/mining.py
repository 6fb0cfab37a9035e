"""Frequent itemsets, which are conjunctions of conditions, found level by level as in Apriori.

A conjunction's support is the number of rows that match it. Adding a condition never raises that (downward closure),
so only the frequent conjunctions of one length are extended to the next.
"""

from math import ceil

import numpy as np

from mamcr_core.errors import InputError
from mamcr_core.jit import njit
from mamcr_core.models.rules.bits import BitTable, narrow, tally

MOST_CELLS = 30_000_000  # of one level's conjunctions and counts: 240 MB


def rows_needed(share: float, rows: int) -> int:
    """Gives the fewest rows that make up the share, and at least one."""
    return max(1, ceil(share * rows - 1e-9))  # in floating point, 0.07 × 100 exceeds 7


def mine(
    table: BitTable, combinable: np.ndarray, *, max_length: int, fewest_rows: int, in_one_group: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Finds the conjunctions with a support of `fewest_rows`: in all, or within one group, as CBA counts by class.

    Gives their conditions (conjunctions, max_length), padded with -1, and their counts of rows (conjunctions, groups).
    The empty conjunction comes first, and the others follow by length.
    """
    conjunctions, counts = [np.full((1, max_length), -1)], [table.sizes[None]]
    for length in range(max_length):
        room = int((len(combinable) - 1 - conjunctions[-1].max(1)).sum())
        if room * (max_length + len(table.sizes)) > MOST_CELLS:
            raise InputError(
                "There are too many rules to mine. Raise min_support, or lower max_length or max_conditions."
            )
        longer, found = _extend(table, combinable, conjunctions[-1], length, room, fewest_rows, in_one_group)
        conjunctions.append(longer)
        counts.append(found)
    return np.concatenate(conjunctions), np.concatenate(counts)


@njit()
def _extend(
    table: BitTable,
    combinable: np.ndarray,
    shorter: np.ndarray,
    length: int,
    room: int,
    fewest_rows: int,
    in_one_group: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Adds one condition to each conjunction of this length, and gives those that stay frequent, with their counts.

    Only later conditions are added, so each set is made once. `room` bounds how many there can be.
    """
    n_groups = len(table.sizes)
    longer, found = np.empty((room, shorter.shape[1]), np.int64), np.empty((room, n_groups), np.int64)
    counts = np.empty((n_groups, len(combinable)), np.int64)
    n = 0
    for conjunction in shorter:
        first = conjunction[length - 1] + 1 if length else 0
        tally(table, narrow(table.words, table.everyone, conjunction), first, counts)
        for condition in range(first, len(combinable)):
            rows, fits = 0, True
            for group in range(n_groups):
                count = found[n, group] = counts[group, condition]
                rows = max(rows, count) if in_one_group else rows + count
            for place in range(len(conjunction)):
                longer[n, place] = conjunction[place]
                fits &= place >= length or combinable[conjunction[place], condition]
            longer[n, length] = condition
            n += fits and rows >= fewest_rows  # otherwise the next one overwrites it
    return longer[:n], found[:n]
