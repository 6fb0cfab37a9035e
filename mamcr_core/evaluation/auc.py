"""The area under the ROC curve, compiled: an audit by that metric takes tens of thousands."""

from itertools import pairwise

import numpy as np

from mamcr_core.jit import BARE, njit

STEPS = 1e12  # from 0 to 1: equal rows reached by different sums must still tie
PLACE_BITS = 23


def areas(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Gives the AUC for each line of weights, and each run of rows from one start to the next.

    That is the weighted share of (positive, negative) pairs in which the positive row scores higher. A tie counts half.
    A row's score and its place are packed into one whole number, which sorts in half the time of an `argsort`.
    """
    scores, keys = np.ascontiguousarray(scores, float), np.empty(len(scores), np.int64)
    if not _pack(scores, starts, keys):
        _pack(np.unique(scores.round(12), return_inverse=True)[1] / len(scores), starts, keys)
    for start, end in pairwise(starts.tolist()):
        keys[start:end].sort()
    lines = np.ascontiguousarray(weights, float).reshape(-1, len(scores))
    found = np.empty((len(lines), len(starts) - 1))
    _measure(positive, keys, starts, lines, found)
    return found.reshape(*weights.shape[:-1], -1)


@njit(**BARE)
def _pack(scores: np.ndarray, starts: np.ndarray, keys: np.ndarray) -> bool:
    """Writes each row's score and place into its key, and tells whether all scores lay between 0 and 1."""
    fit = True
    for run in range(len(starts) - 1):
        own_scores, own_keys = scores[starts[run] :], keys[starts[run] :]
        for place in range(starts[run + 1] - starts[run]):
            fit &= 0 <= own_scores[place] <= 1
            own_keys[place] = np.int64(own_scores[place] * STEPS + 0.5) << PLACE_BITS | place
    return fit


@njit(**BARE)
def _measure(
    positive: np.ndarray, keys: np.ndarray, starts: np.ndarray, weights: np.ndarray, found: np.ndarray
) -> None:
    """Writes the areas into `found`, in one pass over each run's sorted keys."""
    for line in range(len(weights)):
        for run in range(len(starts) - 1):
            area = positives = negatives = tied_positives = tied_negatives = 0.0
            last = -1
            for key in keys[starts[run] : starts[run + 1]]:
                row, tied = np.uint64(starts[run] + (key & (1 << PLACE_BITS) - 1)), key >> PLACE_BITS == last
                if_positive, last = weights[line, row] * positive[row], key >> PLACE_BITS
                if_negative = weights[line, row] - if_positive
                tied_positives, tied_negatives = tied_positives * tied, tied_negatives * tied
                area += if_positive * (negatives - tied_negatives / 2) + if_negative * tied_positives / 2
                positives, tied_positives = positives + if_positive, tied_positives + if_positive
                negatives, tied_negatives = negatives + if_negative, tied_negatives + if_negative
            found[line, run] = area / (positives * negatives) if positives * negatives > 0 else 0.5
