"""What is learnt from a table's features before any model is fitted. All of an audit's models share it.

It never sees the target. It is saved beside the models, so it holds only round numbers, and only labels, steps and bins
that stand for five individuals.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS, Individuals
from mamcr_core.data.dataset import Dataset, Feature, Task
from mamcr_core.data.screening.outliers import fences
from mamcr_core.evaluation.date_parts import parts_of
from mamcr_core.evaluation.knots import round_cuts, round_knots, round_quantiles, roundest
from mamcr_core.evaluation.profiles import Profile, learn_profiles

MOST_ROWS = 200_000
MOST_CELLS = 20_000_000  # rows x model columns x outputs
FEWEST_ROWS_KEPT = 10_000
MAX_LEVELS = 50
ONE_HOT_COLUMNS = 1000  # shared among all categories, since a linear fit is cubic in its columns
CURVE_COLUMNS = 500  # the same, among all numbers
CAP_SPANS = (2.5, 3.5)
MOST_STEPS = 12  # values in a scale of whole numbers
MOST_PIECES = 16
FEWEST_BINS, MOST_BINS = 24, 63  # and one for blanks, so that a split is one machine word
ROWS_A_BIN = 16


@dataclass(frozen=True)
class NumberCoding:
    """How a number, a date or a category of two levels is filled, scaled and cut."""

    fill: float  # for blanks
    centre: float
    scale: float
    limits: tuple[float, float] | None = None  # where a wild value is capped. Equal limits make the column constant
    flags_blanks: bool = False
    steps: tuple[float, ...] = ()  # the values of a short scale
    knots: tuple[float, ...] = ()  # of any other number's curve
    cuts: tuple[float, ...] = ()  # between the bins that trees and rules test
    parts: dict[str, tuple[int, ...]] = field(default_factory=dict)  # of a date, each with the codes that count


@dataclass(frozen=True)
class CategoryCoding:
    """Which of a category's levels the models tell apart."""

    levels: tuple[int, ...]  # those that are told apart, the commonest first
    one_hot: int  # how many of them get a column of their own
    pools: bool  # whether the others share one
    is_scored: bool = False  # whether each label also has scores, which every fold learns


@dataclass(frozen=True)
class Preprocessing:
    """How every feature is coded for the models, and how new rows are read."""

    features: tuple[Feature, ...]  # without their rare labels
    numbers: dict[int, NumberCoding]
    categories: dict[int, CategoryCoding]
    task: Task
    outputs: int
    rows: int  # that a model is trained on
    decimal: str = "."  # with `missing`, how new cells are read
    missing: tuple[str, ...] = ()
    profiles: tuple[Profile, ...] = ()  # by feature, for comparing new rows with the table

    @property
    def headings(self) -> list[str]:
        """Gives the names of the table's columns that the features are read from."""
        return [name for feature in self.features for name in feature.headings]

    @property
    def cuts(self) -> dict[int, tuple[float, ...]]:
        return {j: coding.cuts for j, coding in self.numbers.items()}

    @property
    def scored(self) -> tuple[int, ...]:
        return tuple(j for j, coding in self.categories.items() if coding.is_scored)

    @property
    def constant(self) -> tuple[int, ...]:
        """Gives the features whose values the rule of five hides from every model."""
        return (
            *(j for j, coding in self.numbers.items() if coding.limits == (0.0, 0.0)),
            *(j for j, coding in self.categories.items() if not coding.levels and not coding.is_scored),
        )


def levels_kept(features: tuple[Feature, ...]) -> int:
    """Gives the most levels of a category that get a column of their own. One with more is scored."""
    categories = sum(len(feature.levels) > 2 for feature in features)
    return int(np.clip(ONE_HOT_COLUMNS // max(categories, 1), 4, MAX_LEVELS))


def affordable_rows(dataset: Dataset) -> int:
    """Gives the most rows that an audit uses. More would cost time and memory, and barely move a result."""
    most_levels = levels_kept(dataset.features)
    columns = sum(min(len(f.levels), most_levels) if len(f.levels) > 2 else 1 for f in dataset.features)
    outputs = len(dataset.classes) if dataset.task == "multiclass" else 1
    return int(np.clip(MOST_CELLS // (columns * outputs), FEWEST_ROWS_KEPT, MOST_ROWS))


def learn_preprocessing(dataset: Dataset, training_rows: int | None = None) -> Preprocessing:
    """Learns each feature's coding and profile. Curves and bins are as fine as `training_rows` can bear."""
    features, rows = dataset.features, training_rows or len(dataset.target)
    count = max(sum(not feature.is_category for feature in features), 1)
    pieces = min(round(rows ** (1 / 3)), MOST_PIECES, CURVE_COLUMNS // count, max(rows // count, 2))
    bins, most_levels = int(np.clip(rows // ROWS_A_BIN, FEWEST_BINS, MOST_BINS)), levels_kept(features)
    columns = list(enumerate(zip(features, dataset.values.T, strict=True)))
    shared = Preprocessing(
        tuple(replace(each, levels=tuple(map(each.label, range(len(each.levels))))) for each in features),
        {
            j: _number(each, values, dataset.individuals, pieces, bins)
            for j, (each, values) in columns
            if len(each.levels) <= 2
        },
        {
            j: _category(values, dataset.individuals, most_levels)
            for j, (each, values) in columns
            if len(each.levels) > 2
        },
        dataset.task,
        len(dataset.classes) if dataset.task == "multiclass" else 1,
        rows,
        dataset.decimal,
        dataset.missing,
    )
    return replace(shared, profiles=learn_profiles(dataset, shared.cuts))


def _category(values: np.ndarray, individuals: Individuals, most_levels: int) -> CategoryCoding:
    counts = np.bincount(values.astype(np.intp))
    levels = np.argsort(-counts, kind="stable")
    levels = levels[individuals.enough_in(values)[levels]]
    if is_scored := len(levels) > most_levels:  # a label this common can still act together with other features
        levels = levels[counts[levels] > len(values) / most_levels]
    pools = individuals.enough(~np.isin(values, levels)) or not len(levels)
    return CategoryCoding(tuple(levels.tolist()), len(levels), pools, is_scored)


def _number(feature: Feature, values: np.ndarray, individuals: Individuals, pieces: int, bins: int) -> NumberCoding:
    blank, is_date = np.isnan(values), feature.is_date
    known, owners, flags_blanks = values[~blank], individuals[~blank], individuals.enough(blank)
    distinct, headcounts = owners.tally(known)
    medians = round_quantiles(known, owners, [0.5], is_date=is_date)
    # Where only a few differ from the rest, even the mean would give them away.
    if not len(medians) or not owners.enough(known != distinct[headcounts.argmax()]):
        return NumberCoding(0.0, 0.0, 1.0, (0.0, 0.0), flags_blanks)
    fill, near, far = float(medians[0]), *(np.array(fences(known, spans)) for spans in CAP_SPANS)
    limits = roundest(np.minimum(near, far), np.maximum(near, far)) if np.isfinite(far).all() else None
    filled = np.where(np.isnan(values), fill, values).clip(*((-np.inf, np.inf) if limits is None else limits))
    span = float(np.ptp(filled))
    scale = float(f"{span * (filled / span).std():.3g}")  # squares of tiny units would vanish
    centre = roundest(*(np.array([filled.mean() + side * scale / 1000]) for side in (-1, 1)))
    if feature.trend_pieces:
        pieces = bins = min(pieces, feature.trend_pieces)
    bends = len(distinct) > 2 and pieces >= 2
    is_scale = len(distinct) <= min(MOST_STEPS, 3 * pieces) and not (distinct % 1).any() and not is_date
    even = [step / bins for step in range(1, bins)]
    cuts = (
        round_quantiles(known, owners, even, is_date=is_date)
        if feature.trend_pieces
        else round_cuts(known, owners, bins, is_date=is_date)
    )
    return NumberCoding(
        fill,
        float(centre[0]),
        scale,
        None if limits is None else (float(limits[0]), float(limits[1])),
        flags_blanks,
        steps=tuple(distinct[headcounts >= FEWEST_INDIVIDUALS].tolist()) if bends and is_scale else (),
        knots=tuple(round_knots(known, owners, pieces, is_date=is_date).tolist()) if bends and not is_scale else (),
        cuts=tuple(cuts.tolist()),
        parts={part.name: part.common_codes(known, owners) for part in parts_of(known, owners)} if is_date else {},
    )
