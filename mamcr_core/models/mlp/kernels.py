"""The compiled loop over a network's perturbed rows."""

import numpy as np

from mamcr_core.jit import njit


@njit(nogil=True, fastmath=True)
def pair_scores(own: np.ndarray, lent: np.ndarray, weights: np.ndarray, biases: np.ndarray) -> np.ndarray:
    """(outputs, coalitions, rows, background rows): the last layer's sums.

    A hidden unit's input is the row's part, in `own`, plus the background row's, in `lent`. Both are (coalitions,
    units, rows). `weights` is (units, outputs). The number of units is a multiple of 4.
    """
    coalitions, units, rows = own.shape
    background, zero = lent.shape[2], own.dtype.type(0)
    scores = np.empty((len(biases), coalitions, rows, background), own.dtype)
    for output in range(len(biases)):
        scores[output].fill(biases[output])
        for c in range(coalitions):
            # Four units a pass, so that the scores are read and written a quarter as often.
            for u in range(0, units, 4):
                w0, w1, w2, w3 = weights[u : u + 4, output]
                b0, b1, b2, b3 = lent[c, u], lent[c, u + 1], lent[c, u + 2], lent[c, u + 3]
                for row in range(rows):
                    a0, a1, a2, a3 = own[c, u, row], own[c, u + 1, row], own[c, u + 2, row], own[c, u + 3, row]
                    for d in range(background):
                        scores[output, c, row, d] += (
                            w0 * max(a0 + b0[d], zero)
                            + w1 * max(a1 + b1[d], zero)
                            + w2 * max(a2 + b2[d], zero)
                            + w3 * max(a3 + b3[d], zero)
                        )
    return scores
