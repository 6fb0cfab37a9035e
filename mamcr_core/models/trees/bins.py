"""Features as small codes for boosting. A column has at most 64, so that a split is one machine word."""

import numpy as np

from mamcr_core.evaluation.date_parts import DatePart, parts_of
from mamcr_core.evaluation.encoding import MAX_LEVELS, Encoder, common_levels, level_places
from mamcr_core.evaluation.knots import even_knots

MOST_BINS = 63  # and one for blanks
FEWEST_BINS = 24
ROWS_A_BIN = 16


class CodeBins:
    """A column for each feature and each part of a date. Its last code is for blanks, or for rare levels."""

    def __init__(self, encoder: Encoder) -> None:
        most = int(np.clip(len(encoder.training_values) // ROWS_A_BIN, FEWEST_BINS, MOST_BINS))
        columns: list[tuple[int, int, bool, np.ndarray | DatePart]] = []
        for j, (feature, values) in enumerate(zip(encoder.features, encoder.training_values.T, strict=True)):
            if len(feature.levels) > 2:
                kept, position = common_levels(feature, values, MAX_LEVELS)
                columns.append((j, len(kept) + 1, False, position))
                continue
            cuts = _cuts(values, most)
            columns.append((j, len(cuts) + 2, True, cuts))
            columns += [(j, len(part.labels) + 1, True, part) for part in (parts_of(values) if feature.is_date else ())]
        # A reading is the levels' places, a number's cuts, or the part of a date.
        owner, sizes, ordered, self.readings = zip(*columns, strict=True)
        self.owner, self.sizes, self.ordered = np.array(owner), np.array(sizes), np.array(ordered)

    def encode(self, values: np.ndarray) -> np.ndarray:
        codes = np.empty((len(values), len(self.owner)), np.uint8)
        for column, (feature, reading) in enumerate(zip(self.owner, self.readings, strict=True)):
            if isinstance(reading, DatePart):
                codes[:, column] = reading.codes(values[:, feature])
            else:
                coder = _number_codes if self.ordered[column] else level_places
                codes[:, column] = coder(reading, values[:, feature])
        return codes


def _cuts(values: np.ndarray, most_bins: int) -> np.ndarray:
    """Halfway from each knot to the next value that occurs."""
    distinct, knots = np.unique(values[~np.isnan(values)]), even_knots(values, most_bins - 1)[:-1]
    return knots / 2 + distinct[np.searchsorted(distinct, knots) + 1] / 2


def _number_codes(cuts: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values))
