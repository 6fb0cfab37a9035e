"""Compiled loops that predict with boosted trees as they were grown.

The rows at a tree's nodes are words in one short array. Its leaves lie at the end, where their negative numbers point.
"""

from typing import NamedTuple

import numpy as np

from mamcr_core.jit import BARE, helper, njit
from mamcr_core.models.bits import ONE, WORD, first_bits, lowest_bit, popcount
from mamcr_core.models.trees.growing import Ensemble
from mamcr_core.models.trees.kernels import part_pairs
from mamcr_core.models.trees.lanes import add_where, aligned_zeros, going_left
from mamcr_core.models.vector_exp import IN_ORDER, exp

BLOCK = 8 * WORD  # rows that go down a tree together
EVERY_BACKGROUND, EVERY_ROW = WORD, WORD + 1  # two further lines of a table of scores: by row, and by background row


class Runs(NamedTuple):
    """Runs of perturbed rows. Each run takes one feature from its background rows, and meets some of the trees."""

    features: np.ndarray
    starts: np.ndarray  # and the last one's end
    rows: np.ndarray
    background_rows: np.ndarray
    trees: np.ndarray  # bool (runs, outputs, rounds)


def sum_of_trees(ensemble: Ensemble, owner: np.ndarray, codes: np.ndarray, runs: Runs) -> np.ndarray:
    """Sums the trees for (outputs, perturbed rows). `codes` is (rows, columns), and `owner` each column's feature."""
    sums, block = np.zeros((len(ensemble.n_splits), len(runs.rows) + WORD)), np.zeros((len(owner), BLOCK), np.uint8)
    reaching = np.empty((2 * ensemble.values.shape[2], BLOCK // WORD), np.uint64)
    _add_trees(ensemble, owner, codes, runs, sums, block, np.empty(len(owner), bool), reaching)
    return sums[:, :-WORD]


@njit(**BARE)
def _add_trees(
    ensemble: Ensemble,
    owner: np.ndarray,
    codes: np.ndarray,
    runs: Runs,
    sums: np.ndarray,
    block: np.ndarray,
    in_block: np.ndarray,
    reaching: np.ndarray,
) -> None:
    """Sends blocks of perturbed rows down the trees, and adds the leaves that they reach to `sums`."""
    outputs, rounds = ensemble.n_splits.shape
    for run in range(len(runs.features)):
        for start in range(runs.starts[run], runs.starts[run + 1], BLOCK):
            size = min(BLOCK, runs.starts[run + 1] - start)
            words = (size + WORD - 1) // WORD
            for column in range(len(owner)):
                in_block[column] = False
            for output in range(outputs):
                for iteration in range(rounds):
                    if not runs.trees[run, output, iteration]:
                        continue
                    n_splits, children = ensemble.n_splits[output, iteration], ensemble.children[output, iteration]
                    for word in range(words):
                        reaching[0, word] = reaching[-1, word] = first_bits(size - word * WORD)
                    for node in range(n_splits):
                        column = ensemble.column[output, iteration, node]
                        left_bins = ensemble.left_bins[output, iteration, node]
                        if not in_block[column]:
                            is_swapped = owner[column] == runs.features[run]
                            source = (runs.background_rows if is_swapped else runs.rows)[start:]
                            for i in range(size):
                                block[column, i] = codes[source[i], column]
                            in_block[column] = True
                        on_left, on_right = reaching[children[node, 0]], reaching[children[node, 1]]
                        for word in range(words):
                            rows = reaching[node, word]
                            left = going_left(block, column * BLOCK + word * WORD, left_bins)
                            on_left[word], on_right[word] = rows & left, rows & ~left
                    for leaf in range(n_splits + 1):
                        marks, value = reaching[-1 - leaf], ensemble.values[output, iteration, leaf]
                        for word in range(words):
                            add_where(sums[output], start + word * WORD, marks[word], value)


def mean_probabilities(
    ensemble: Ensemble,
    start: np.ndarray,
    rows: np.ndarray,
    background_rows: np.ndarray,
    weights: np.ndarray,
    keeps: np.ndarray,
) -> np.ndarray:
    """Gives a `Tile`'s probabilities, weighted over its background, as (outputs, coalitions, rows).

    From one coalition to the next, only the leaves whose perturbed rows change are added again.
    """
    codes = np.zeros((2, len(rows), WORD), np.uint8)
    codes[0, :, : rows.shape[1]], codes[1, :, : background_rows.shape[1]] = rows, background_rows
    scores = aligned_zeros((len(start), WORD + 2, WORD), weights.dtype)
    scores[:, EVERY_BACKGROUND] = start[:, None]
    means, odds = (
        np.zeros((len(keeps), len(start), WORD), weights.dtype),
        np.empty((len(start) + 1, WORD), weights.dtype),
    )
    pairs = _Pairs(
        sides=np.empty((*ensemble.column.shape, 2), np.uint64),
        added=np.zeros((*ensemble.values.shape, 2), np.uint64),
        reaching=np.empty((2 * ensemble.values.shape[2], 2), np.uint64),
    )
    _write_means(ensemble, codes, weights, keeps, pairs, scores, odds, means)
    return means[..., : rows.shape[1]].transpose(1, 0, 2)


class _Pairs(NamedTuple):
    """Sets of perturbed rows, each as a word of rows and a word of background rows."""

    sides: np.ndarray  # those that go left at each split node
    added: np.ndarray  # those that hold each leaf's value in the table of scores
    reaching: np.ndarray  # those that reach each node of one tree


@helper(forceinline=True)
def _add_to_pairs(
    scores: np.ndarray, rows: np.uint64, background_rows: np.uint64, n_background: int, value: float
) -> None:
    """Adds a value to the score of every pair of these rows and background rows."""
    if not rows or not background_rows:
        return
    if not ~rows:
        add_where(scores, EVERY_ROW * WORD, background_rows, value)
        return
    if 2 * popcount(background_rows) > n_background:  # it is quicker to take it away from the others
        add_where(scores, EVERY_BACKGROUND * WORD, rows, value)
        background_rows, value = background_rows ^ first_bits(n_background), -value
    while background_rows:
        add_where(scores, lowest_bit(background_rows) * WORD, rows, value)
        background_rows &= background_rows - ONE


@helper(forceinline=True)
def _add_tree_again(
    ensemble: Ensemble, at: tuple[int, int], keeps: np.ndarray, n_background: int, pairs: _Pairs, scores: np.ndarray
) -> None:
    """Walks one tree under a new coalition, and moves each leaf's value to the pairs that now reach it."""
    columns, children, sides, added, reaching = (
        ensemble.column[at],
        ensemble.children[at],
        pairs.sides[at],
        pairs.added[at],
        pairs.reaching,
    )
    reaching[0, 0] = reaching[-1, 0] = ~np.uint64(0)
    reaching[0, 1] = reaching[-1, 1] = first_bits(n_background)
    for node in range(ensemble.n_splits[at]):
        by_background = np.uint64(keeps[columns[node]]) - ONE
        part_pairs(reaching, node, children[node, 0], children[node, 1], sides[node, 0], sides[node, 1], by_background)
    for leaf in range(ensemble.n_splits[at] + 1):
        rows, background_rows = reaching[-1 - leaf, 0], reaching[-1 - leaf, 1]
        if rows != added[leaf, 0] or background_rows != added[leaf, 1]:
            value = scores.dtype.type(ensemble.values[at][leaf])
            _add_to_pairs(scores, added[leaf, 0], added[leaf, 1], n_background, -value)
            _add_to_pairs(scores, rows, background_rows, n_background, value)
            added[leaf, 0], added[leaf, 1] = rows, background_rows


@helper(fastmath=IN_ORDER)
def _add_probabilities(
    scores: np.ndarray, weights: np.ndarray, odds: np.ndarray, total: np.ndarray, means: np.ndarray
) -> None:
    """Turns the table of scores into probabilities, and adds their weighted sum over the background to `means`."""
    one = scores.dtype.type(1)
    for background_row in range(len(weights)):
        weight = weights[background_row]
        if len(scores) == 1:
            shared = scores[0, EVERY_ROW, background_row]
            for i in range(WORD):
                means[0, i] += weight / (
                    one + exp(-(scores[0, background_row, i] + scores[0, EVERY_BACKGROUND, i] + shared))
                )
            continue
        for i in range(WORD):
            total[i] = 0
        for output in range(len(scores)):
            shared = scores[output, EVERY_ROW, background_row]
            for i in range(WORD):
                odds[output, i] = exp(scores[output, background_row, i] + scores[output, EVERY_BACKGROUND, i] + shared)
                total[i] += odds[output, i]
        for i in range(WORD):
            total[i] = weight / total[i]
        for output in range(len(scores)):
            for i in range(WORD):
                means[output, i] += odds[output, i] * total[i]


@njit(**BARE)
def _write_means(
    ensemble: Ensemble,
    codes: np.ndarray,
    weights: np.ndarray,
    keeps: np.ndarray,
    pairs: _Pairs,
    scores: np.ndarray,
    odds: np.ndarray,
    means: np.ndarray,
) -> None:
    outputs, rounds = ensemble.n_splits.shape
    for coalition in range(len(keeps)):
        now, before, changed = keeps[coalition], keeps[coalition - 1], False
        for output in range(outputs):
            for iteration in range(rounds):
                stale = coalition == 0
                for node in range(ensemble.n_splits[output, iteration]):
                    column = ensemble.column[output, iteration, node]
                    stale |= now[column] != before[column]
                    for side in range(0 if coalition else 2):
                        left_bins = ensemble.left_bins[output, iteration, node]
                        pairs.sides[output, iteration, node, side] = going_left(codes[side], column * WORD, left_bins)
                if stale:
                    _add_tree_again(ensemble, (output, iteration), now, len(weights), pairs, scores[output])
                    changed = True
        if changed:
            _add_probabilities(scores, weights, odds, odds[-1], means[coalition])
        for output in range(0 if changed else outputs):
            for i in range(WORD):
                means[coalition, output, i] = means[coalition - 1, output, i]
