"""Features as small codes for boosting. A column has at most 64, so that a split is one machine word."""

import numpy as np

from mamcr_core.evaluation.date_parts import DATE_PARTS, DatePart
from mamcr_core.evaluation.encoding import Encoder, level_places, places_among
from mamcr_core.models.base import Term

SCORE_CUTS = 31  # of each sort. Saved models are laid out by it
NO_SCORES = np.empty((0, 0, 0))


class CodeBins:
    """Codes a column for each feature, part of a date and label score. Its last code is for blanks or other levels."""

    def __init__(self, encoder: Encoder) -> None:
        columns: list[tuple[int, int, bool, np.ndarray | DatePart]] = []
        for j, feature in enumerate(encoder.features):
            if category := encoder.preprocessing.categories.get(j):
                columns.append((j, len(category.levels) + 1, False, places_among(feature, category.levels)))
                columns += [(j, 2 * SCORE_CUTS + 2, True, _bins(each)) for each in encoder.scores.get(j, NO_SCORES).T]
                continue
            number = encoder.preprocessing.numbers[j]
            columns.append((j, len(number.cuts) + 2, True, np.array(number.cuts)))
            columns += [(j, len(DATE_PARTS[name].labels) + 1, True, DATE_PARTS[name]) for name in number.parts]
        # A reading is each level's code, a number's cuts, or the part of a date.
        owner, sizes, ordered, self.readings = zip(*columns, strict=True)
        self.owner, self.sizes, self.ordered = np.array(owner), np.array(sizes), np.array(ordered)
        self.by_level = np.isin(self.owner, list(encoder.preprocessing.categories))
        self.terms = [
            Term(j, reading.name if isinstance(reading, DatePart) else "")
            for j, reading in zip(owner, self.readings, strict=True)
        ]
        self.with_blanks = {j for j, number in encoder.preprocessing.numbers.items() if number.flags_blanks}

    def encode(self, values: np.ndarray) -> np.ndarray:
        """Turns (rows, features) of values into (rows, columns) of codes."""
        codes = np.empty((len(values), len(self.owner)), np.uint8)
        for column, (feature, reading) in enumerate(zip(self.owner, self.readings, strict=True)):
            if isinstance(reading, DatePart):
                codes[:, column] = reading.codes(values[:, feature])
            else:
                coder = level_places if self.by_level[column] else _number_codes
                codes[:, column] = coder(reading, values[:, feature])
        return codes


def _bins(scores: np.ndarray) -> np.ndarray:
    """Bins scores of (levels, tables). Even cuts set the few outstanding labels apart, and quantiles the rest."""
    shares, known = np.linspace(0, 1, SCORE_CUTS + 2)[1:-1], scores[:, 0].astype(float)
    cuts = np.sort([*np.quantile(known, shares), *(known.min() + shares * np.ptp(known))])
    return np.searchsorted(cuts, scores.T.ravel())


def _number_codes(cuts: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values))
