"""LIME's view of a feature: a few bins, and a way to draw a value from each."""

import numpy as np

from mamcr_core.data.dataset import Feature

QUARTILES = (25, 50, 75)
FEW_VALUES = 4


class Bins:
    """A number's quartiles, or one bin a value for a category or a number with few values. Blanks have the last bin."""

    def __init__(self, feature: Feature, training: np.ndarray) -> None:
        known = training[~np.isnan(training)]
        distinct = np.arange(len(feature.levels), dtype=float) if feature.is_category else np.unique(known)
        by_value = feature.is_category or len(distinct) <= FEW_VALUES
        if by_value:
            self.edges = (distinct[:-1] + distinct[1:]) / 2
        else:
            self.edges = np.unique(np.percentile(known, QUARTILES))
        crowded_at_top = not by_value and self.edges[0] == distinct[-1]
        if crowded_at_top:  # one bin would hold every row, and hide the feature
            self.edges = distinct[-2:-1]
        # The lime package refuses blanks, and draws 0 from a first bin of no width.
        self.suits_package = (
            not (by_value or crowded_at_top) and len(known) == len(training) and self.edges[0] > distinct[0]
        )

        self.blank = len(self.edges) + 1
        codes = self.of(training)
        counts = np.bincount(codes, minlength=self.blank + 1)
        self.shares = counts / counts.sum()
        self._means = np.bincount(codes, training, len(counts)) / np.maximum(counts, 1)
        squares = np.bincount(codes, (training - self._means[codes]) ** 2, len(counts))
        self._deviations = np.sqrt(squares / np.maximum(counts, 1))
        if by_value:
            self._means[: len(distinct)], self._deviations[:] = distinct, 0
        self._limits = np.concatenate([distinct[:1], self.edges, distinct[-1:]])

    def of(self, values: np.ndarray) -> np.ndarray:
        """Gives the bin of each value."""
        return np.where(np.isnan(values), self.blank, np.searchsorted(self.edges, values))

    def draw(self, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draws a value inside each of these bins, from a normal distribution that is cut off at the bin's edges."""
        from scipy.special import ndtr, ndtri

        values, varies = self._means[codes], self._deviations[codes] > 0
        codes = codes[varies]
        mean, deviation = self._means[codes], self._deviations[codes]
        lowest, highest = self._limits[codes], self._limits[codes + 1]
        start, end = ndtr((lowest - mean) / deviation), ndtr((highest - mean) / deviation)
        drawn = mean + deviation * ndtri(start + (end - start) * rng.random(len(codes)))
        values[varies] = drawn.clip(lowest, highest)
        return values
