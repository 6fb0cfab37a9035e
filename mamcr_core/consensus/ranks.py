"""Rankings with ties, their Borda count (eq. 4) and their rank-biased overlap (eq. 5). Features are the last axis."""

import numpy as np

TIE_DECIMALS = 9
CELLS_AT_ONCE = 200_000


def tie_spans(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Counts for each value how many are larger, and how many equal it, itself included."""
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
    """Gives how much of each feature lies in the top places, as (..., features, depths). Ties share theirs evenly."""
    return _in_top(*tie_spans(values), depths)


def _in_top(larger: np.ndarray, tied: np.ndarray, depths: np.ndarray) -> np.ndarray:
    inside = depths.astype(float) - larger[..., None].astype(float)
    inside /= tied[..., None]
    return inside.clip(0, 1, out=inside)


def borda(values: np.ndarray) -> np.ndarray:
    """Gives each feature's Borda points, summed over the voters in the second-last axis. A voter of NaN abstains.

    The first of d features gets d - 1 points and the last none. Tied features split theirs evenly.
    """
    larger, tied = tie_spans(values)
    points = values.shape[-1] - 1 - larger - (tied - 1) / 2
    return np.where(np.isnan(values), 0, points).sum(-2)


def rbo(first: np.ndarray, second: np.ndarray, *, p: float = 0.9) -> np.ndarray:
    """Gives the extrapolated rank-biased overlap of the orders of two sets of values, which is 1 for equal rankings.

    The overlap at depth k is the sum over the features of the lesser of their two parts in the top k places.
    """
    d = first.shape[-1]
    spans = np.reshape(np.broadcast_arrays(*tie_spans(first), *tie_spans(second)), (4, -1, d))
    # Most features are tied in neither ranking, and join the overlap whole at the later of their two places.
    tied = (spans[1] > 1) | (spans[3] > 1)
    joins = np.maximum(spans[0], spans[2]) + d * np.arange(len(tied))[:, None]
    overlap = np.bincount(joins[~tied], minlength=tied.size).reshape(-1, d).cumsum(1).astype(float)
    # The others join by parts. Features in the same two ties join alike, so each such set is worked out once.
    codes = (np.arange(len(tied))[:, None] * d + spans[0]) * d + spans[2]
    _, example, count = np.unique(codes[tied], return_index=True, return_counts=True)
    lists, parts, depths = np.nonzero(tied)[0][example], spans[:, tied][:, example], np.arange(1, d + 1)
    for start in range(0, len(lists), step := max(1, CELLS_AT_ONCE // d)):
        chunk = slice(start, start + step)
        larger_a, tied_a, larger_b, tied_b = parts[:, chunk]
        shared = np.minimum(_in_top(larger_a, tied_a, depths), _in_top(larger_b, tied_b, depths)) * count[chunk, None]
        owners, firsts = np.unique(lists[chunk], return_index=True)
        overlap[owners] += np.add.reduceat(shared, firsts)
    abstains = np.isnan(first).any(-1) | np.isnan(second).any(-1)
    return np.where(abstains, np.nan, rbo_of_overlaps(overlap, p=p).reshape(abstains.shape))


def rbo_of_overlaps(overlap: np.ndarray, *, p: float) -> np.ndarray:
    """Gives the extrapolated RBO from X_k, the number of items that two lists share in their top k places.

    RBO = (1 - p) Σ_k p^(k - 1) X_k / k  +  p^d X_d / d,  for k from 1 to d
    """
    depths = np.arange(1, overlap.shape[-1] + 1)
    agreement = overlap / depths
    return (1 - p) * agreement @ p ** (depths - 1.0) + agreement[..., -1] * p ** len(depths)
