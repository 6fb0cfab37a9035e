"""Features become model columns: scaled, imputed, one-hot encoded and scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

import numpy as np

from mamcr_core.catalogue import exported as say
from mamcr_core.data.dataset import Feature
from mamcr_core.evaluation.date_parts import DATE_PARTS, DatePart
from mamcr_core.evaluation.preprocessing import CategoryCoding, NumberCoding, Preprocessing
from mamcr_core.memo import Memoising

SINGLE_PRECISION_CELLS = 500_000
Derived = TypeVar("Derived")
# By feature: (tables, levels + 1, scores). The first table is for new rows. A training row's code is shifted to point
# into another, which was learnt without it.
LabelScores = dict[int, np.ndarray]


@dataclass(frozen=True)
class DesignColumn:
    """A model column, and the user's feature that it comes from."""

    feature: int
    label: str
    scale: float = 1.0  # the user's units in one unit of this column
    bends: bool = False  # it only lets a number's effect leave its straight line


class Piece(Protocol):
    """Some of one feature's model columns, and how their cells are worked out."""

    columns: list[DesignColumn]

    def write(self, values: np.ndarray, out: np.ndarray) -> None: ...


def places_among(feature: Feature, levels: Sequence[int]) -> np.ndarray:
    """Maps each of a feature's levels to its place among these, in the order of their codes.

    The others share the next.
    """
    position = np.full(len(feature.levels) + 1, len(levels))  # the last is for a level that the table never had
    position[sorted(levels)] = np.arange(len(levels))
    return position


def level_places(position: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Looks each row's level up in `position`.

    NaN, which stands for a level that the table never had, gets the last.
    """
    return position.take(np.nan_to_num(values, nan=-1).astype(np.intp), 0, mode="wrap")


class Scaled:
    """A number, or a category of two levels. Blanks get the median, and a flag where they are common."""

    def __init__(self, index: int, feature: Feature, coding: NumberCoding, *, capped: bool) -> None:
        limits = coding.limits or (-np.inf, np.inf)
        self.limits = limits if capped or limits[0] == limits[1] else (-np.inf, np.inf)
        self.fill, self.centre, self.scale = coding.fill, coding.centre, coding.scale
        label = f"{feature.name} = {feature.levels[1]}" if len(feature.levels) == 2 else feature.name
        self.columns = [DesignColumn(index, label, self.scale)]
        if coding.flags_blanks:
            self.columns.append(DesignColumn(index, f"{feature.name} is blank"))

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        blank = np.isnan(values)
        out[:, 0] = self._scaled(np.where(blank, self.fill, values))
        if len(self.columns) > 1:
            out[:, 1] = blank

    def _scaled(self, filled: np.ndarray) -> np.ndarray:
        return (filled.clip(*self.limits) - self.centre) / self.scale


class _OneHot:
    def __init__(self, index: int, feature: Feature, coding: CategoryCoding) -> None:
        kept = sorted(coding.levels[: coding.one_hot])
        self.position = places_among(feature, kept)
        self.columns = [DesignColumn(index, f"{feature.name} = {feature.levels[level]}") for level in kept]
        if coding.pools:
            self.columns.append(DesignColumn(index, say.other_values(feature.name)))

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        places = level_places(self.position, values)
        known = np.flatnonzero(places < len(self.columns))
        out[known, places[known]] = 1


class _Scores:
    def __init__(self, index: int, feature: Feature, tables: np.ndarray) -> None:
        self.scores, outputs = np.concatenate(tables), tables.shape[2] // 2
        self.columns = [
            DesignColumn(index, f"{feature.name}: {score}" + (f", class {output + 1}" if outputs > 1 else ""))
            for score in say.LABEL_SCORES
            for output in range(outputs)
        ]

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        out[:] = level_places(self.scores, values)


class Cycle:
    """A one-hot coding of a date's month, weekday or hour."""

    def __init__(self, index: int, feature: Feature, part: DatePart, codes: tuple[int, ...]) -> None:
        self.part, self.codes = part, np.array(codes, int)
        self.columns = [DesignColumn(index, f"{feature.name}: {part.name} = {part.labels[code]}") for code in codes]

    def write(self, values: np.ndarray, out: np.ndarray) -> None:
        out[:] = self.part.codes(values)[:, None] == self.codes


class Encoder(Memoising):
    """Turns rows of feature values into a design matrix. Each feature's columns lie side by side."""

    def __init__(self, preprocessing: Preprocessing, scores: LabelScores | None = None) -> None:
        self.preprocessing, self.features = preprocessing, preprocessing.features
        self.scores = scores or {
            j: np.zeros((1, len(self.features[j].levels) + 1, 2 * preprocessing.outputs)) for j in preprocessing.scored
        }
        self.pieces = [(j, piece) for j in range(len(self.features)) for piece in self._pieces(j)]
        self.columns = tuple(column for _, piece in self.pieces for column in piece.columns)
        self.owner = np.array([column.feature for column in self.columns])
        # Single precision halves the time of the large fits, where sampling error dwarfs its rounding.
        large = preprocessing.rows * len(self.columns) > SINGLE_PRECISION_CELLS
        self.dtype: type[np.floating] = np.float32 if large else np.float64

    def _pieces(self, index: int) -> Sequence[Piece]:
        feature, coding = self.features[index], self.preprocessing.numbers.get(index)
        if coding is None:
            scores = [_Scores(index, feature, self.scores[index])] if index in self.scores else []
            return [_OneHot(index, feature, self.preprocessing.categories[index]), *scores]
        cycles = [Cycle(index, feature, DATE_PARTS[name], codes) for name, codes in coding.parts.items()]
        return [*self._number(index, coding), *cycles]

    def _number(self, index: int, coding: NumberCoding) -> Sequence[Piece]:
        # Far values are pulled in for classes, whose probability is flat out there anyway.
        return [Scaled(index, self.features[index], coding, capped=self.preprocessing.task != "regression")]

    def encode(self, values: np.ndarray) -> np.ndarray:
        """Turns (rows, features) values into the (rows, columns) design matrix."""
        design = np.zeros((len(values), len(self.columns)), self.dtype)
        start = 0
        for feature, piece in self.pieces:
            piece.write(values[:, feature], design[:, start : start + len(piece.columns)])
            start += len(piece.columns)
        return design

    def derived(self, make: Callable[["Encoder"], Derived]) -> Derived:
        """Gives `make(self)`, which is worked out once. A model class keeps a coding of its own this way."""
        return self.memoised(make, make, self)

    @classmethod
    def like(cls, plain: "Encoder") -> Self:
        """Makes an encoder of this class with another's preprocessing and scores."""
        return cls(plain.preprocessing, plain.scores)

    def columns_without(self, features: tuple[int, ...]) -> np.ndarray:
        """Gives the positions of the columns that remain when these features are dropped."""
        allowed = np.ones(len(self.features), bool)
        allowed[list(features)] = False
        return np.flatnonzero(allowed[self.owner])
