"""Where to cut a number into pieces.

Models and curves are handed on without the table, so no cut may give anyone away. Each is the roundest number within a
stretch of at least five individuals, with at least five on each side of it, and five between it and the next.
"""

import numpy as np

from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS, Individuals

SLACK = 0.25  # of a piece: how far a knot may move to be round
SECONDS_A_DAY = 86_400


def round_knots(
    values: np.ndarray, individuals: Individuals, pieces: int, *, is_date: bool = False, tail: float = 0.0
) -> np.ndarray:
    """Gives round, rising values with about as many rows between each two.

    `tail` is the share of rows left beyond each end. A value that many rows share, such as 0 among amounts, is a knot
    itself, and counts for one piece at most.
    """
    ordered = np.take(*individuals.ranked(values))
    first, last = _stretches(ordered, pieces, tail)
    return _apart(ordered, roundest(ordered[first], ordered[last], is_date=is_date))


def round_cuts(values: np.ndarray, individuals: Individuals, bins: int, *, is_date: bool = False) -> np.ndarray:
    """Gives the round upper edges of all bins but the last. Where the rows are few, they lie between values."""
    ordered = np.take(*individuals.ranked(values))
    first, last = _stretches(ordered, bins - 1, 0.0)
    low, high = ordered[first], ordered[last + 1]
    margin = high / 100 - low / 100
    cuts = _apart(ordered, roundest(low + margin, high - margin, is_date=is_date))
    return cuts[cuts < ordered[-FEWEST_INDIVIDUALS]][: bins - 1] if len(cuts) else cuts


def round_quantiles(
    values: np.ndarray, individuals: Individuals, shares: list[float], *, is_date: bool = False
) -> np.ndarray:
    """Gives round quantiles, each within a fiftieth of the rows of the real one. Equal ones are given once."""
    every, kept = individuals.ranked(values)
    ordered, ranks, reach = every[kept], (np.array(shares) * (len(every) - 1)).astype(int), len(every) // 50
    first, last = (_among_kept(kept, ranks + side * reach) for side in (-1, 1))
    first, last = _widened(len(ordered), first, last, FEWEST_INDIVIDUALS - 1)
    return _apart(ordered, roundest(ordered[first], ordered[last], is_date=is_date))


def roundest(low: np.ndarray, high: np.ndarray, *, is_date: bool = False) -> np.ndarray:
    """Picks from each closed interval the number with fewest digits, or the start of a year, month, day or hour."""
    middle, found = low / 2 + high / 2, low.astype(float)
    power = np.ceil(np.log10(np.where(high > low, high - low, 1.0)))
    candidates = [_multiple(middle, step, power - 1) for step in (1, 5, 10)]
    if is_date:
        moments = (middle * SECONDS_A_DAY).astype(np.int64).astype("datetime64[s]")
        periods = (moments.astype(f"datetime64[{unit}]") for unit in "smhDMY")
        starts = (start for each in periods for start in ((each.view(np.int64) + 1).view(each.dtype), each))
        candidates += [start.astype("datetime64[s]").astype(np.int64) / SECONDS_A_DAY for start in starts]
    for candidate in candidates:  # the roundest comes last
        found = np.where((low <= candidate) & (candidate <= high), candidate, found)
    return found + 0.0


def _among_kept(kept: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Gives the place of the last kept rank that is not above each of these. A rank below 0 stays."""
    return np.where(ranks < 0, ranks, np.searchsorted(kept, ranks, "right") - 1)


def _multiple(near: np.ndarray, step: int, power: np.ndarray) -> np.ndarray:
    """Rounds to the nearest multiple of step × 10^power.

    Dividing by a whole number gives 0.3 where multiplying gives 0.30000000000000004.
    """
    up, down = 10.0 ** power.clip(0), 10.0 ** (-power).clip(0, 300)
    return np.round(near / up * down / step) * step * up / down


def _stretches(ordered: np.ndarray, pieces: int, tail: float) -> tuple[np.ndarray, np.ndarray]:
    """Gives the first and last rank of the rows around each of some evenly spread places."""
    outer = max(int(tail * len(ordered)), FEWEST_INDIVIDUALS - 1)
    if len(ordered) < 2 * FEWEST_INDIVIDUALS:
        return np.empty(0, int), np.empty(0, int)
    if ordered[outer] == ordered[-1 - outer]:  # all that varies lies in the tails
        outer = FEWEST_INDIVIDUALS - 1
    _, starts, counts = np.unique(ordered[outer:-outer], return_index=True, return_counts=True)
    lowest = highest = np.arange(len(counts))
    if len(counts) > pieces + 1:
        shares = counts.astype(float)
        for _ in range(4):
            shares = np.minimum(shares, shares.sum() / pieces)
        ends = np.cumsum(shares)
        places, piece = np.linspace(shares[0] / 2, ends[-1] - shares[-1] / 2, pieces + 1, retstep=True)
        lowest, highest = (np.searchsorted(ends[:-1], places + side * SLACK * piece) for side in (-1, 1))
    values = ordered[outer + starts]
    first, last = np.searchsorted(ordered, values[lowest]), np.searchsorted(ordered, values[highest], "right") - 1
    return _widened(len(ordered), first, last, outer)


def _widened(rows: int, first: np.ndarray, last: np.ndarray, outer: int) -> tuple[np.ndarray, np.ndarray]:
    """Widens stretches of ranks to hold five rows, and keeps them off the outer rows at each end."""
    if rows < 2 * FEWEST_INDIVIDUALS:
        return np.empty(0, int), np.empty(0, int)
    more, top = (FEWEST_INDIVIDUALS - (last - first)).clip(0) // 2, rows - 1 - outer
    first, last = first - more, last + more
    inward = np.where(more > 0, (outer - first).clip(0) - (last - top).clip(0), 0)
    return (first + inward).clip(outer, top), (last + inward).clip(outer, top)


def _apart(ordered: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Keeps the edges that have at least five rows between the edge before and themselves."""
    edges, kept, passed = np.unique(edges), [], 0
    for edge, rows in zip(edges.tolist(), np.searchsorted(ordered, edges, "right").tolist(), strict=True):
        if rows - passed >= FEWEST_INDIVIDUALS:
            kept.append(edge)
            passed = rows
    return np.array(kept)
