"""The points at which each feature's effect is read. They come from the whole table, so every model shares them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mamcr_core.data.dataset import BLANK, Dataset
from mamcr_core.data.limits import FEWEST_NAMED_ROWS
from mamcr_core.evaluation.date_parts import parts_of
from mamcr_core.evaluation.knots import round_knots

PIECES = 12
MOST_LEVELS = 12
MOST_CLASSES = 10
TAIL = 0.005  # of a number's rows, left beyond each end
SPREAD_BINS = 24
LIKENESS_ROWS = 5000


@dataclass(frozen=True)
class Axis:
    """Of one small chart. A date has one for its trend and one for each part that comes round."""

    feature: int
    kind: Literal["number", "category", "trend", "cycle"]
    values: tuple[float, ...]  # numbers, days since 1970, or the codes of levels
    labels: tuple[str, ...]  # one for each value, and one more if blanks have a point of their own
    shares: tuple[float, ...]  # of the rows, for each label
    spread: tuple[float, ...] = ()  # the same in even bins from the first value to the last, where there are many
    part: str = ""  # of a date

    @property
    def has_blank(self) -> bool:
        return len(self.labels) > len(self.values)


def effect_axes(dataset: Dataset) -> tuple[Axis, ...]:
    axes = []
    for j, feature in enumerate(dataset.features):
        column = dataset.values[:, j]
        axes.append(_levels(dataset, j) if feature.is_category else _numbers(dataset, j))
        for part in parts_of(column) if feature.is_date else ():
            codes = part.codes(column)
            seen = list(part.common_codes(column))
            labels, shares = tuple(part.labels[code] for code in seen), _shares(dataset, codes)[seen]
            axes.append(Axis(j, "cycle", tuple(map(float, seen)), labels, tuple(shares.tolist()), part=part.name))
    return tuple(axis for axis in axes if len(axis.labels) > 1)


def outputs_shown(dataset: Dataset) -> tuple[int, ...]:
    """Among several classes, the commonest."""
    if dataset.task != "multiclass":
        return (0,)
    return tuple(sorted(np.argsort(-np.bincount(dataset.target), kind="stable")[:MOST_CLASSES].tolist()))


def _shares(dataset: Dataset, codes: np.ndarray) -> np.ndarray:
    return np.bincount(codes, dataset.row_weights) / dataset.row_weights.sum()


def _numbers(dataset: Dataset, j: int) -> Axis:
    """The ends lie a few rows in, so that no wild cell sets the scale."""
    column, weights = dataset.values[:, j], dataset.row_weights / dataset.row_weights.sum()
    blank, is_date = np.isnan(column), dataset.features[j].is_date
    knots = round_knots(column, PIECES, is_date=is_date, tail=TAIL)
    if not len(knots):
        return Axis(j, "number", (), (), ())
    known = column[~blank].clip(knots[0], knots[-1])
    # Each row is shared between the knots on either side of it.
    place = np.interp(known, knots, np.arange(len(knots)))
    below, beyond = place.astype(int), weights[~blank] * (place % 1)
    shares = np.bincount(below, weights[~blank] - beyond, len(knots) + 1) + np.bincount(
        below + 1, beyond, len(knots) + 1
    )
    shares[-1] = weights[blank].sum()
    blanks = [BLANK] * int(blank.sum() >= FEWEST_NAMED_ROWS)
    labels = (*(_date_label(knot, np.ptp(knots)) if is_date else _number_label(knot, knots) for knot in knots), *blanks)
    spread = np.histogram(known, SPREAD_BINS, weights=weights[~blank])[0] if (place % 1).any() else np.empty(0)
    points, bins = tuple(shares[: len(labels)].tolist()), tuple(spread.round(4).tolist())
    return Axis(j, "trend" if is_date else "number", tuple(knots.tolist()), labels, points, bins)


def _number_label(value: float, knots: np.ndarray) -> str:
    """With as few digits as tell the knots apart."""
    digits = next((n for n in range(4, 15) if len({f"{knot:.{n}g}" for knot in knots}) == len(knots)), 15)
    return f"{value:.0f}" if 1000 <= abs(value) < 1e15 and np.ptp(knots) > 100 else f"{value + 0.0:.{digits}g}"


def _date_label(days: float, span: float) -> str:
    moment = np.datetime64(round(days * 86_400), "s")
    return np.datetime_as_string(moment, "D" if span > 30 else "m").replace("T", " ")


def _mid_ranks(column: np.ndarray) -> np.ndarray:
    _, place, counts = np.unique(column, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[place] / len(column) - 0.5


def _levels(dataset: Dataset, j: int) -> Axis:
    """Like levels lie side by side, so that a step from one to the next makes up few impossible rows."""
    feature, codes = dataset.features[j], dataset.values[:, j].astype(int)
    counts = np.bincount(codes)
    common = [code for code in np.argsort(-counts, kind="stable")[:MOST_LEVELS] if counts[code] >= FEWEST_NAMED_ROWS]
    if len(common) > 2:
        every = -(-len(codes) // LIKENESS_ROWS)
        others = np.column_stack([_mid_ranks(column) for column in dataset.values[::every].T])
        others[:, j] = 0
        means = np.array([others[codes[::every] == code].sum(0) / (counts[code] / every) for code in common])
        along = np.linalg.svd(means - means.mean(0), full_matrices=False)[0][:, 0]
        common = [common[i] for i in np.argsort((along * np.copysign(1, along[0])).round(6), kind="stable")]
    else:
        common.sort()
    labels, shares = tuple(feature.levels[code] for code in common), _shares(dataset, codes)[common]
    return Axis(j, "category", tuple(map(float, common)), labels, tuple(shares.tolist()))
