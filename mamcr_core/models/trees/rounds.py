"""Compiled loops that predict with boosted trees as they were grown.

The rows at a tree's nodes are words in one short array. Its leaves lie at the end, where their negative numbers point.
"""

from typing import NamedTuple

import numpy as np

from mamcr_core.jit import BARE, helper, njit
from mamcr_core.models.bits import ONE, WORD, first_bits, lowest_bit, popcount
from mamcr_core.models.trees.growing import Grown
from mamcr_core.models.trees.kernels import part_pairs
from mamcr_core.models.trees.lanes import add_where, aligned_zeros, going_left
from mamcr_core.models.vector_exp import IN_ORDER, exp

BLOCK = 8 * WORD  # rows that go down a tree together
EVERY_DONOR, EVERY_ROW = WORD, WORD + 1  # two further lines of a table of scores: by row, and by donor


class Runs(NamedTuple):
    """Runs of made-up rows. Each run takes one feature from its donors, and meets some of the trees."""

    features: np.ndarray
    starts: np.ndarray  # and the last one's end
    rows: np.ndarray
    donors: np.ndarray
    trees: np.ndarray  # bool (runs, outputs, rounds)


def sum_of_trees(grown: Grown, owner: np.ndarray, codes: np.ndarray, runs: Runs) -> np.ndarray:
    """(outputs, made-up rows). `codes` is (rows, columns), and `owner` gives each column's feature."""
    sums, block = np.zeros((len(grown.forks), len(runs.rows) + WORD)), np.zeros((len(owner), BLOCK), np.uint8)
    reaching = np.empty((2 * grown.values.shape[2], BLOCK // WORD), np.uint64)
    _add_trees(grown, owner, codes, runs, sums, block, np.empty(len(owner), bool), reaching)
    return sums[:, :-WORD]


@njit(**BARE)
def _add_trees(
    grown: Grown,
    owner: np.ndarray,
    codes: np.ndarray,
    runs: Runs,
    sums: np.ndarray,
    block: np.ndarray,
    in_block: np.ndarray,
    reaching: np.ndarray,
) -> None:
    outputs, rounds = grown.forks.shape
    for run in range(len(runs.features)):
        for start in range(runs.starts[run], runs.starts[run + 1], BLOCK):
            size = min(BLOCK, runs.starts[run + 1] - start)
            words = (size + WORD - 1) // WORD
            for column in range(len(owner)):
                in_block[column] = False
            for output in range(outputs):
                for turn in range(rounds):
                    if not runs.trees[run, output, turn]:
                        continue
                    forks, children = grown.forks[output, turn], grown.children[output, turn]
                    for word in range(words):
                        reaching[0, word] = reaching[-1, word] = first_bits(size - word * WORD)
                    for fork in range(forks):
                        column, left_bins = grown.column[output, turn, fork], grown.left_bins[output, turn, fork]
                        if not in_block[column]:
                            source = (runs.donors if owner[column] == runs.features[run] else runs.rows)[start:]
                            for i in range(size):
                                block[column, i] = codes[source[i], column]
                            in_block[column] = True
                        on_left, on_right = reaching[children[fork, 0]], reaching[children[fork, 1]]
                        for word in range(words):
                            rows, left = (
                                reaching[fork, word],
                                going_left(block, column * BLOCK + word * WORD, left_bins),
                            )
                            on_left[word], on_right[word] = rows & left, rows & ~left
                    for leaf in range(forks + 1):
                        marks, value = reaching[-1 - leaf], grown.values[output, turn, leaf]
                        for word in range(words):
                            add_where(sums[output], start + word * WORD, marks[word], value)


def mean_probabilities(
    grown: Grown, start: np.ndarray, rows: np.ndarray, donors: np.ndarray, weights: np.ndarray, keeps: np.ndarray
) -> np.ndarray:
    """(outputs, coalitions, rows), of a `Tile`: the probabilities of its made-up rows, weighted and summed over donors.

    From one coalition to the next, only the leaves whose made-up rows change are added again.
    """
    codes = np.zeros((2, len(rows), WORD), np.uint8)
    codes[0, :, : rows.shape[1]], codes[1, :, : donors.shape[1]] = rows, donors
    scores = aligned_zeros((len(start), WORD + 2, WORD), weights.dtype)
    scores[:, EVERY_DONOR] = start[:, None]
    means, odds = (
        np.zeros((len(keeps), len(start), WORD), weights.dtype),
        np.empty((len(start) + 1, WORD), weights.dtype),
    )
    pairs = _Pairs(
        sides=np.empty((*grown.column.shape, 2), np.uint64),
        added=np.zeros((*grown.values.shape, 2), np.uint64),
        reaching=np.empty((2 * grown.values.shape[2], 2), np.uint64),
    )
    _write_means(grown, codes, weights, keeps, pairs, scores, odds, means)
    return means[..., : rows.shape[1]].transpose(1, 0, 2)


class _Pairs(NamedTuple):
    """A word of rows and a word of donors..."""

    sides: np.ndarray  # ...that go left at each fork,
    added: np.ndarray  # that hold each leaf's value in the table of scores,
    reaching: np.ndarray  # and that reach each node of one tree


@helper(forceinline=True)
def _add_to_pairs(scores: np.ndarray, rows: np.uint64, donors: np.uint64, n_donors: int, value: float) -> None:
    if not rows or not donors:
        return
    if not ~rows:
        add_where(scores, EVERY_ROW * WORD, donors, value)
        return
    if 2 * popcount(donors) > n_donors:  # it is quicker to take it away from the others
        add_where(scores, EVERY_DONOR * WORD, rows, value)
        donors, value = donors ^ first_bits(n_donors), -value
    while donors:
        add_where(scores, lowest_bit(donors) * WORD, rows, value)
        donors &= donors - ONE


@helper(forceinline=True)
def _add_tree_again(
    grown: Grown, at: tuple[int, int], keeps: np.ndarray, n_donors: int, pairs: _Pairs, scores: np.ndarray
) -> None:
    columns, children, sides, added, reaching = (
        grown.column[at],
        grown.children[at],
        pairs.sides[at],
        pairs.added[at],
        pairs.reaching,
    )
    reaching[0, 0] = reaching[-1, 0] = ~np.uint64(0)
    reaching[0, 1] = reaching[-1, 1] = first_bits(n_donors)
    for fork in range(grown.forks[at]):
        by_donor = np.uint64(keeps[columns[fork]]) - ONE
        part_pairs(reaching, fork, children[fork, 0], children[fork, 1], sides[fork, 0], sides[fork, 1], by_donor)
    for leaf in range(grown.forks[at] + 1):
        rows, donors = reaching[-1 - leaf, 0], reaching[-1 - leaf, 1]
        if rows != added[leaf, 0] or donors != added[leaf, 1]:
            value = scores.dtype.type(grown.values[at][leaf])
            _add_to_pairs(scores, added[leaf, 0], added[leaf, 1], n_donors, -value)
            _add_to_pairs(scores, rows, donors, n_donors, value)
            added[leaf, 0], added[leaf, 1] = rows, donors


@helper(fastmath=IN_ORDER)
def _add_probabilities(
    scores: np.ndarray, weights: np.ndarray, odds: np.ndarray, total: np.ndarray, means: np.ndarray
) -> None:
    one = scores.dtype.type(1)
    for donor in range(len(weights)):
        weight = weights[donor]
        if len(scores) == 1:
            shared = scores[0, EVERY_ROW, donor]
            for i in range(WORD):
                means[0, i] += weight / (one + exp(-(scores[0, donor, i] + scores[0, EVERY_DONOR, i] + shared)))
            continue
        for i in range(WORD):
            total[i] = 0
        for output in range(len(scores)):
            shared = scores[output, EVERY_ROW, donor]
            for i in range(WORD):
                odds[output, i] = exp(scores[output, donor, i] + scores[output, EVERY_DONOR, i] + shared)
                total[i] += odds[output, i]
        for i in range(WORD):
            total[i] = weight / total[i]
        for output in range(len(scores)):
            for i in range(WORD):
                means[output, i] += odds[output, i] * total[i]


@njit(**BARE)
def _write_means(
    grown: Grown,
    codes: np.ndarray,
    weights: np.ndarray,
    keeps: np.ndarray,
    pairs: _Pairs,
    scores: np.ndarray,
    odds: np.ndarray,
    means: np.ndarray,
) -> None:
    outputs, rounds = grown.forks.shape
    for coalition in range(len(keeps)):
        now, before, changed = keeps[coalition], keeps[coalition - 1], False
        for output in range(outputs):
            for turn in range(rounds):
                stale = coalition == 0
                for fork in range(grown.forks[output, turn]):
                    column = grown.column[output, turn, fork]
                    stale |= now[column] != before[column]
                    for side in range(0 if coalition else 2):
                        left_bins = grown.left_bins[output, turn, fork]
                        pairs.sides[output, turn, fork, side] = going_left(codes[side], column * WORD, left_bins)
                if stale:
                    _add_tree_again(grown, (output, turn), now, len(weights), pairs, scores[output])
                    changed = True
        if changed:
            _add_probabilities(scores, weights, odds, odds[-1], means[coalition])
        for output in range(0 if changed else outputs):
            for i in range(WORD):
                means[coalition, output, i] = means[coalition - 1, output, i]
