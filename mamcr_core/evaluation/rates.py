"""Rates in groups of rows, and how sure the ratio of two is."""

import numpy as np
from scipy.special import ndtri

CHANCE = 0.05  # that any of an attribute's intervals misses


def rates(marks: np.ndarray, weights: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Each group's weighted mean; NaN where it has no weight."""
    masses = np.bincount(groups, weights, count)
    return np.bincount(groups, weights * marks, count) / np.where(masses > 0, masses, np.nan)


def effective_rows(marks: np.ndarray, weights: np.ndarray, units: np.ndarray) -> float:
    """How many independent rows would give one group's rate as surely."""
    rate, mass = np.average(marks, weights=weights), weights.sum()
    if not 1e-9 < rate < 1 - 1e-9:
        return float(mass**2 / (np.bincount(units, weights) ** 2).sum())
    variance = (np.bincount(units, weights * (marks - rate)) ** 2).sum() / mass**2
    return float(min(mass**2 / (weights**2).sum(), rate * (1 - rate) / max(variance, 1e-300)))


def ratio_interval(
    rate: float, rows: float, reference: float, reference_rows: float, comparisons: int
) -> tuple[float, float]:
    """From the two rates' Wilson intervals (Donner and Zou's MOVER), so that it holds where either is 0."""
    errors = float(-ndtri(CHANCE / 2 / max(comparisons, 1)))
    (low, high), (under, over) = _wilson(rate, rows, errors), _wilson(reference, reference_rows, errors)
    both, lower_top, upper_top = rate * reference, low * (2 * rate - low), high * (2 * rate - high)
    lower_foot, upper_foot = over * (2 * reference - over), under * (2 * reference - under)
    lowest = lower_top / (both + max(both**2 - lower_top * lower_foot, 0) ** 0.5) if rate else 0.0
    highest = (both + max(both**2 - upper_top * upper_foot, 0) ** 0.5) / upper_foot if upper_foot > 0 else np.inf
    return max(lowest, 0.0), highest


def _wilson(rate: float, rows: float, errors: float) -> tuple[float, float]:
    pull = errors**2 / rows
    reach = (pull * rate * (1 - rate) + pull**2 / 4) ** 0.5
    return max((rate + pull / 2 - reach) / (1 + pull), 0.0), min((rate + pull / 2 + reach) / (1 + pull), 1.0)
