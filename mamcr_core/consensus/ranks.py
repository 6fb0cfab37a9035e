"""Rankings with ties, their Borda count (eq. 4) and their rank-biased overlap (eq. 5). Features are the last axis."""

import numpy as np

TIE_DECIMALS = 9
CELLS_AT_ONCE = 200_000


def tie_spans(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each value, how many are larger and how many equal it (itself included)."""
    rounded = values.round(TIE_DECIMALS)
    order = np.argsort(-rounded, axis=-1)
    ordered = np.take_along_axis(rounded, order, -1)
    n = values.shape[-1]
    places = np.arange(n)
    opens = np.diff(ordered, axis=-1, prepend=np.inf) != 0
    closes = np.diff(ordered, axis=-1, append=-np.inf) != 0
    first = np.maximum.accumulate(np.where(opens, places, 0), -1)
    last = np.minimum.accumulate(np.where(closes, places, n)[..., ::-1], -1)[..., ::-1]
    place_of = np.argsort(order, axis=-1)
    return np.take_along_axis(first, place_of, -1), np.take_along_axis(last - first + 1, place_of, -1)


def in_top(values: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """(..., features, depths): how much of each feature lies in the top places. Tied features share theirs evenly."""
    larger, tied = tie_spans(values)
    return np.clip((depths - larger[..., None]) / tied[..., None], 0, 1)


def borda(values: np.ndarray) -> np.ndarray:
    """Points of each feature, summed over the voters in the second-last axis. A voter of NaN abstains.

    The first of d features gets d - 1 points and the last none; ties split theirs evenly.
    """
    larger, tied = tie_spans(values)
    points = values.shape[-1] - 1 - larger - (tied - 1) / 2
    return np.where(np.isnan(values), 0, points).sum(-2)


def rbo(first: np.ndarray, second: np.ndarray, *, p: float = 0.9) -> np.ndarray:
    """Extrapolated rank-biased overlap of the orders that two sets of values give; 1 for equal rankings."""
    first, second = np.broadcast_arrays(first, second)
    d = first.shape[-1]
    depths = np.arange(1, d + 1)
    a, b = first.reshape(-1, d), second.reshape(-1, d)
    overlap = np.empty(a.shape)
    step = max(1, CELLS_AT_ONCE // d**2)
    for start in range(0, len(a), step):
        part = slice(start, start + step)
        overlap[part] = np.minimum(in_top(a[part], depths), in_top(b[part], depths)).sum(-2)
    abstains = np.isnan(first).any(-1) | np.isnan(second).any(-1)
    return np.where(abstains, np.nan, rbo_of_overlaps(overlap, p=p).reshape(first.shape[:-1]))


def rbo_of_overlaps(overlap: np.ndarray, *, p: float) -> np.ndarray:
    """Extrapolated RBO from the number of items that two lists share in their top 1, 2, ... places."""
    depths = np.arange(1, overlap.shape[-1] + 1)
    agreement = overlap / depths
    return (1 - p) * agreement @ p ** (depths - 1.0) + agreement[..., -1] * p ** len(depths)
