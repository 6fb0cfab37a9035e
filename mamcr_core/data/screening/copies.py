"""Rows that are copies of each other, as against rows that agree by chance."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mamcr_core.data.limits import FEWEST_ROWS

BEYOND_CHANCE = 4  # times the pairs that chance predicts
_FEWEST_PAIRS = 5
_LARGEST_SHARE = 0.05  # a row with more equals than this is a common case, and no copy


def find_copies(columns: Sequence[np.ndarray]) -> np.ndarray | None:
    """Gives each row a number that its copies share, or None where chance explains the equal rows.

    Chance is read from the rows that agree in all columns but one, so it allows for columns that go together.
    """
    whole = row_hashes(columns)
    equal_pairs = _pairs(whole)
    if equal_pairs < _FEWEST_PAIRS:
        return None
    all_pairs = len(whole) * (len(whole) - 1) / 2
    for position, values in enumerate(columns):
        own = cell_hashes(values, position)
        alike = _pairs(own) / all_pairs
        if alike < 1 and BEYOND_CHANCE * (_pairs(whole - own) - equal_pairs) * alike / (1 - alike) >= equal_pairs:
            return None
    codes = pd.factorize(whole)[0]
    common = np.bincount(codes)[codes] > max(_LARGEST_SHARE * len(codes), 2)
    units = pd.factorize(np.where(common, -1 - np.arange(len(codes)), codes))[0]
    return units if FEWEST_ROWS <= units.max() + 1 < len(units) else None


def row_hashes(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Hashes each row as the sum of its `cell_hashes`, so that subtracting one leaves that column out."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for position, values in enumerate(columns):
        hashes += cell_hashes(values, position)
    return hashes


def cell_hashes(values: np.ndarray, position: int) -> np.ndarray:
    """Hashes each value together with its column's position."""
    bits = np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
    return pd.util.hash_array(pd.util.hash_array(bits) + np.uint64(position))


def _pairs(hashes: np.ndarray) -> int:
    """Counts the pairs of equal hashes."""
    counts = np.bincount(pd.factorize(hashes)[0])
    return int((counts * (counts - 1)).sum()) // 2
