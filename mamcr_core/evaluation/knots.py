"""Where to cut a number into pieces."""

import numpy as np


def even_knots(values: np.ndarray, pieces: int) -> np.ndarray:
    """Rising values from the least to the greatest, with about as many rows between each two.

    A value that many rows share, such as 0 among amounts, counts for one piece at most.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) <= pieces + 1:
        return distinct
    shares = counts.astype(float)
    for _ in range(4):
        shares = np.minimum(shares, shares.sum() / pieces)
    middles = np.cumsum(shares) - shares / 2
    places = np.interp(np.linspace(middles[0], middles[-1], pieces + 1), middles, np.arange(len(distinct)))
    return distinct[np.unique(places.round().astype(int))]
