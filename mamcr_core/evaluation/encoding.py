"""Features become model columns: scaled, imputed and one-hot encoded, as learnt from training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from mamcr_core.data.dataset import Feature
from mamcr_core.data.screening.outliers import fences
from mamcr_core.evaluation.date_parts import DatePart, parts_of
from mamcr_core.memo import Remembers

MIN_LEVEL_ROWS = 5
MAX_LEVELS = 50
CAP_SPANS = 3
ONE_HOT_COLUMNS = 1000  # shared among all categories, since a linear fit is cubic in its columns
SINGLE_PRECISION_CELLS = 500_000
Derived = TypeVar("Derived")


@dataclass(frozen=True)
class DesignColumn:
    """A model column, and the user's feature that it comes from."""

    feature: int
    label: str
    scale: float = 1.0  # the user's units in one unit of this column
    bends: bool = False  # it only lets a number's effect leave its straight line


class Piece(Protocol):
    """Some of one feature's columns."""

    columns: list[DesignColumn]

    def write(self, values: np.ndarray, out: np.ndarray) -> None: ...


def common_levels(feature: Feature, values: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The levels that are told apart, and each level's place among them. The rarer ones share the place after."""
    counts = np.bincount(values.astype(np.intp), minlength=len(feature.levels))
    commonest = np.argsort(-counts, kind="stable")[:most]
    kept = np.sort(commonest[counts[commonest] >= MIN_LEVEL_ROWS])
    position = np.full(len(counts) + 1, len(kept))  # the last is for a level that the table never had
    position[kept] = np.arange(len(kept))
    return kept, position


def level_places(position: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A level that the table never had is NaN."""
    return position[np.nan_to_num(values, nan=-1).astype(np.intp)]


def levels_kept(features: tuple[Feature, ...]) -> int:
    """How many levels of a category get a column of their own. The rarer ones share one."""
    categories = sum(len(feature.levels) > 2 for feature in features)
    return int(np.clip(ONE_HOT_COLUMNS // max(categories, 1), 4, MAX_LEVELS))


class Scaled:
    """A number, or a category of two levels. Blanks get the median and a flag."""

    def __init__(self, index: int, feature: Feature, values: np.ndarray, capped: bool) -> None:
        known = values[~np.isnan(values)]
        self.limits = fences(known, CAP_SPANS) if capped else (-np.inf, np.inf)
        self.fill = float(np.median(known)) if len(known) else 0.0
        filled = np.where(np.isnan(values), self.fill, values).clip(*self.limits)
        self.centre = float(filled.mean())
        span = float(np.ptp(filled))
        self.scale = span * float((filled / span).std()) if span else 1.0  # squares of tiny units would vanish
        label = f"{feature.name} = {feature.label(1)}" if len(feature.levels) == 2 else feature.name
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
        kept, self.position = common_levels(feature, values, most_levels)
        self.columns = [DesignColumn(index, f"{feature.name} = {feature.levels[level]}") for level in kept]
        if len(kept) < len(feature.levels):
            self.columns.append(DesignColumn(index, f"{feature.name} is a rare value"))

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        places = level_places(self.position, values)
        known = np.flatnonzero(places < len(self.columns))
        out[known, places[known]] = 1


class Cycle:
    def __init__(self, index: int, feature: Feature, part: DatePart) -> None:
        self.part = part
        self.columns = [DesignColumn(index, f"{feature.name}: {part.name} = {label}") for label in part.labels]

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        out[:] = self.part.codes(values)[:, None] == np.arange(len(self.columns))


class Encoder(Remembers):
    """Turns rows of feature values into a design matrix. Each feature's columns lie side by side."""

    def __init__(self, features: tuple[Feature, ...], training_values: np.ndarray, *, capped: bool = False) -> None:
        """`capped` pulls far values in. That suits classes, whose probability is flat out there anyway."""
        self.features, self.training_values, self.capped = features, training_values, capped
        most_levels = levels_kept(features)
        self.pieces: list[tuple[int, Piece]] = []
        for j, (feature, values) in enumerate(zip(features, training_values.T, strict=True)):
            pieces = [_OneHot(j, feature, values, most_levels)] if len(feature.levels) > 2 else self._number(j, values)
            cycles = [Cycle(j, feature, part) for part in parts_of(values)] if feature.is_date else []
            self.pieces += [(j, piece) for piece in (*pieces, *cycles)]
        self.columns = tuple(column for _, piece in self.pieces for column in piece.columns)
        self.owner = np.array([column.feature for column in self.columns])
        # Single precision halves the time of the large fits, where sampling error dwarfs its rounding.
        large = len(training_values) * len(self.columns) > SINGLE_PRECISION_CELLS
        self.dtype: type[np.floating] = np.float32 if large else np.float64

    def _number(self, index: int, values: np.ndarray) -> Sequence[Piece]:
        return [Scaled(index, self.features[index], values, self.capped)]

    def encode(self, values: np.ndarray) -> np.ndarray:
        design = np.zeros((len(values), len(self.columns)), self.dtype)
        start = 0
        for feature, piece in self.pieces:
            piece.write(values[:, feature], design[:, start : start + len(piece.columns)])
            start += len(piece.columns)
        return design

    def derived(self, learn: Callable[["Encoder"], Derived]) -> Derived:
        """What a model class learns once from the same training rows, such as a coding of its own."""
        return self.once(learn, learn, self)

    def columns_without(self, features: tuple[int, ...]) -> np.ndarray:
        """Positions of the columns that remain when these features are dropped."""
        allowed = np.ones(len(self.features), bool)
        allowed[list(features)] = False
        return np.flatnonzero(allowed[self.owner])
