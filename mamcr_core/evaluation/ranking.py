"""The area under the ROC curve, compiled: an audit takes tens of thousands of them."""

import numpy as np

from mamcr_core.jit import njit


@njit(nogil=True)
def auc(positive: np.ndarray, scores: np.ndarray, order: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each line of weights. `order` sorts the scores, and a tie counts half."""
    areas = np.empty(len(weights))
    for line in range(len(weights)):
        area = positives = negatives = tied_positives = tied_negatives = 0.0
        last = np.nan
        for row in order:
            if scores[row] != last:
                last, tied_positives, tied_negatives = scores[row], 0.0, 0.0
            if_positive = weights[line, row] * positive[row]
            if_negative = weights[line, row] - if_positive
            area += if_positive * (negatives - tied_negatives / 2) + if_negative * tied_positives / 2
            positives, tied_positives = positives + if_positive, tied_positives + if_positive
            negatives, tied_negatives = negatives + if_negative, tied_negatives + if_negative
        areas[line] = area / (positives * negatives) if positives * negatives > 0 else 0.5
    return areas
