"""Rates in groups of rows, and the interval of the ratio of two."""

import numpy as np

from mamcr_core.evaluation.estimates import mean_of, shared_bound
from mamcr_core.evaluation.plan import effective_count


def rates(marks: np.ndarray, weights: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Gives the weighted mean of the marks in each of so many groups, or NaN where a group has no weight."""
    masses = np.bincount(groups, weights, count)
    return np.bincount(groups, weights * marks, count) / np.where(masses > 0, masses, np.nan)


def effective_rows(marks: np.ndarray, weights: np.ndarray, units: np.ndarray) -> float:
    """Gives the number of independent rows that would measure one group's rate p as surely: p (1 - p) / error².

    It is at most what the rows' weights allow. A rate of 0 or 1 shows no error, so there each unit counts once.
    """
    rate = mean_of(marks, weights, units)
    if not 1e-9 < rate.value < 1 - 1e-9:
        return rate.units
    most = effective_count(np.arange(len(weights)), weights)
    return min(most, rate.value * (1 - rate.value) / max(rate.error**2, 1e-300))


def ratio_interval(
    rate: float, rows: float, reference: float, reference_rows: float, comparisons: int
) -> tuple[float, float]:
    """Gives the interval of rate / reference, as one of so many comparisons. It holds even where a rate is 0.

    This is Donner and Zou's MOVER. With Wilson's intervals (l, u) for the rate p and (l', u') for the reference q,
    the ends are the roots r of (p - r q)² = (p - l)² + r² (u' - q)², and of the same with u and l'.
    """
    errors = shared_bound(rows + reference_rows, comparisons)
    (low, high), (under, over) = _wilson(rate, rows, errors), _wilson(reference, reference_rows, errors)
    both, lower_top, upper_top = rate * reference, low * (2 * rate - low), high * (2 * rate - high)
    lower_foot, upper_foot = over * (2 * reference - over), under * (2 * reference - under)
    lowest = lower_top / (both + max(both**2 - lower_top * lower_foot, 0) ** 0.5) if rate else 0.0
    highest = (both + max(both**2 - upper_top * upper_foot, 0) ** 0.5) / upper_foot if upper_foot > 0 else np.inf
    return max(lowest, 0.0), highest


def _wilson(rate: float, rows: float, errors: float) -> tuple[float, float]:
    """Gives Wilson's score interval, (p + k / 2 ± √(k p (1 - p) + k² / 4)) / (1 + k), where k = errors² / rows."""
    pull = errors**2 / rows
    reach = (pull * rate * (1 - rate) + pull**2 / 4) ** 0.5
    return max((rate + pull / 2 - reach) / (1 + pull), 0.0), min((rate + pull / 2 + reach) / (1 + pull), 1.0)
