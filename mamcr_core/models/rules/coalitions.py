"""A rule list's mean prediction over background rows, without making up a single row.

Under a coalition, some of a rule's conditions are tested on the row and the others on the background. So the rule
matches a set of rows crossed with a set of background rows, and each set is a few machine words.
"""

import numpy as np

from mamcr_core.jit import njit
from mamcr_core.models.bits import WORD, first_bits, lowest_bit

BYTE_BITS = np.arange(256)[:, None] >> np.arange(8) & 1


def mean_over_background(
    antecedents: np.ndarray,
    outputs: np.ndarray,
    *,
    own: np.ndarray,
    other: np.ndarray,
    keeps_own: np.ndarray,
    n_rows: int,
    background_weights: np.ndarray,
) -> np.ndarray:
    """Gives each row's mean prediction under each coalition, as (blocks, coalitions, rows, outputs).

    `own` and `other` are (blocks, words, conditions): the rows and the background rows that meet each condition.
    `keeps_own` is bool (blocks, coalitions, conditions), and marks the conditions that are tested on the row itself.
    """
    padded = np.pad(background_weights, (0, -len(background_weights) % WORD))
    byte_weights = (padded.reshape(-1, 8, 1, 8) * BYTE_BITS).sum(-1)  # (words, byte, its value)
    means = np.zeros((*keeps_own.shape[:2], WORD * own.shape[1], outputs.shape[1]))
    _accumulate(antecedents, outputs, own, other, keeps_own, byte_weights, n_rows, len(background_weights), means)
    return means[:, :, :n_rows]


@njit()
def _accumulate(
    antecedents: np.ndarray,
    outputs: np.ndarray,
    own: np.ndarray,
    other: np.ndarray,
    keeps_own: np.ndarray,
    byte_weights: np.ndarray,
    n_rows: int,
    n_background: int,
    means: np.ndarray,
) -> None:
    """Adds each rule's output to `means`, weighted by the background rows with which it is a row's first match."""
    one = np.uint64(1)
    undecided = np.empty(WORD, np.uint64)  # for each row, the background rows that no rule has matched yet
    for block, coalition, r, d in np.ndindex(len(own), keeps_own.shape[1], own.shape[1], other.shape[1]):
        open_rows = first_bits(n_rows - WORD * r)
        undecided[:] = first_bits(n_background - WORD * d)
        for rule in range(len(antecedents)):
            rows, background = open_rows, ~np.uint64(0)
            for place in range(antecedents.shape[1]):
                condition = antecedents[rule, place]
                if condition < 0:
                    break
                if keeps_own[block, coalition, condition]:
                    rows &= own[block, r, condition]
                else:
                    background &= other[block, d, condition]
            while rows and background:
                row = lowest_bit(rows)
                rows &= rows - one
                matched = undecided[row] & background
                if matched:
                    undecided[row] ^= matched
                    if not undecided[row]:
                        open_rows ^= one << np.uint64(row)
                    weight = 0.0
                    for byte in range(8):
                        weight += byte_weights[d, byte, matched >> np.uint64(8 * byte) & np.uint64(255)]
                    for output in range(outputs.shape[1]):
                        means[block, coalition, WORD * r + row, output] += weight * outputs[rule, output]
