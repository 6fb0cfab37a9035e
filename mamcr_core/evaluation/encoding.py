"""Features become model columns: scaled, imputed and one-hot encoded, as learnt from training rows."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.data.dataset import Feature
from mamcr_core.data.screening.outliers import fences

MIN_LEVEL_ROWS = 5
MAX_LEVELS = 50
CAP_SPANS = 3
ONE_HOT_COLUMNS = 1000  # shared among all categories, since a linear fit is cubic in its columns
SINGLE_PRECISION_CELLS = 500_000


@dataclass(frozen=True)
class DesignColumn:
    """A model column, and the user's feature that it comes from."""

    feature: int
    label: str
    scale: float = 1.0  # the user's units in one unit of this column


def levels_kept(features: tuple[Feature, ...]) -> int:
    """How many levels of a category get a column of their own. The rarer ones share one."""
    categories = sum(len(feature.levels) > 2 for feature in features)
    return int(np.clip(ONE_HOT_COLUMNS // max(categories, 1), 4, MAX_LEVELS))


class _Scaled:
    """A number, or a category of two levels. Blanks get the median and a flag."""

    def __init__(self, index: int, feature: Feature, values: np.ndarray, capped: bool) -> None:
        known = values[~np.isnan(values)]
        self.limits = fences(known, CAP_SPANS) if capped else (-np.inf, np.inf)
        self.fill = float(np.median(known)) if len(known) else 0.0
        filled = np.where(np.isnan(values), self.fill, values).clip(*self.limits)
        self.centre = float(filled.mean())
        span = float(np.ptp(filled))
        self.scale = span * float((filled / span).std()) if span else 1.0  # squares of tiny units would vanish
        label = f"{feature.name} = {feature.levels[-1]}" if feature.is_category else feature.name
        self.columns = [DesignColumn(index, label, self.scale)]
        if len(known) < len(values):
            self.columns.append(DesignColumn(index, f"{feature.name} is blank"))

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        blank = np.isnan(values)
        out[:, 0] = (np.where(blank, self.fill, values).clip(*self.limits) - self.centre) / self.scale
        if len(self.columns) > 1:
            out[:, 1] = blank


class _OneHot:
    def __init__(self, index: int, feature: Feature, values: np.ndarray, most_levels: int) -> None:
        counts = np.bincount(values.astype(np.intp), minlength=len(feature.levels))
        commonest = np.argsort(-counts, kind="stable")[:most_levels]
        kept = np.sort(commonest[counts[commonest] >= MIN_LEVEL_ROWS])
        self.position = np.full(len(counts), len(kept))
        self.position[kept] = np.arange(len(kept))
        self.columns = [DesignColumn(index, f"{feature.name} = {feature.levels[level]}") for level in kept]
        if len(kept) < len(counts):
            self.columns.append(DesignColumn(index, f"{feature.name} is a rare value"))

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        out[np.arange(len(values)), self.position[values.astype(np.intp)]] = 1


class Encoder:
    """Turns rows of feature values into a design matrix. Each feature's columns lie side by side."""

    def __init__(self, features: tuple[Feature, ...], training_values: np.ndarray, *, capped: bool = False) -> None:
        """`capped` pulls far values in. That suits classes, whose probability is flat out there anyway."""
        most_levels = levels_kept(features)
        self.features = features
        self._parts = [
            _OneHot(j, feature, values, most_levels) if len(feature.levels) > 2 else _Scaled(j, feature, values, capped)
            for j, (feature, values) in enumerate(zip(features, training_values.T, strict=True))
        ]
        self.columns = tuple(column for part in self._parts for column in part.columns)
        self.owner = np.array([column.feature for column in self.columns])
        # Single precision halves the time of the large fits, where sampling error dwarfs its rounding.
        large = len(training_values) * len(self.columns) > SINGLE_PRECISION_CELLS
        self.dtype: type[np.floating] = np.float32 if large else np.float64

    def encode(self, values: np.ndarray) -> np.ndarray:
        design = np.zeros((len(values), len(self.columns)), self.dtype)
        start = 0
        for part, column in zip(self._parts, values.T, strict=True):
            part.write(column, design[:, start : start + len(part.columns)])
            start += len(part.columns)
        return design

    def columns_without(self, features: tuple[int, ...]) -> np.ndarray:
        """Positions of the columns that remain when these features are dropped."""
        allowed = np.ones(len(self.features), bool)
        allowed[list(features)] = False
        return np.flatnonzero(allowed[self.owner])
