"""The points at which each feature's effect is read. They come from the whole table, so every model shares them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS
from mamcr_core.data.dataset import BLANK, Dataset
from mamcr_core.data.screening.identifiers import are_years
from mamcr_core.evaluation.date_parts import DATE_PARTS, parts_of
from mamcr_core.evaluation.knots import round_knots
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.facts.condition import Condition
from mamcr_core.text import amount

FEWEST_PIECES, ROWS_A_PIECE = 12, 100
SHORT_SCALE = 32  # values, each of which gets a point. It is also the most pieces
TAIL = 0.005  # of a number's rows, left beyond each end
SPREAD_BINS = 24


@dataclass(frozen=True)
class Axis:
    """The points of one curve. A date has one axis for its trend, and one for each part that comes round."""

    feature: int
    kind: Literal["number", "category", "trend", "cycle"]
    values: tuple[float, ...]  # numbers, days since 1970, or the codes of levels
    labels: tuple[str, ...]  # one for each value, and one more if blanks have a point of their own
    shares: tuple[float, ...]  # of the rows, for each label
    spread: tuple[float, ...] = ()  # the same in even bins from the first value to the last, where there are many
    part: str = ""  # of a date
    ranked: int = 0  # how many of a category's labels have an order
    observed: tuple[tuple[float | None, ...], ...] = ()  # by output shown and label: the outcome, less its mean
    companions: tuple[int, ...] = ()  # the near-copies that move with it
    is_tied: bool = False  # it and one of them are a number and its function
    side: Condition | None = None  # the only rows that it is read on
    borrowed: tuple[int, ...] = ()  # the points whose rows are just those of another column's label

    @property
    def has_blank(self) -> bool:
        return len(self.labels) > len(self.values)

    @property
    def in_order(self) -> int:
        """Counts its points, from the first, that lie on a scale."""
        return len(self.values) if self.kind in ("number", "trend") else self.ranked

    @property
    def middle(self) -> int:
        """Gives the point at which the median row lies."""
        shares = np.cumsum(self.shares[: len(self.values)])
        return int(np.searchsorted(shares, shares[-1] / 2))

    @property
    def moves_alone(self) -> bool:
        """Tells whether it moves one whole feature, in all the rows."""
        return self.kind in ("number", "category") and not self.companions and not self.side

    def points_of(self, column: np.ndarray) -> np.ndarray:
        """Gives each row's nearest point, or the number of labels where it has none."""
        values, none = np.array(self.values), len(self.labels)
        if self.kind in ("number", "trend"):
            return np.where(np.isnan(column), len(values), np.searchsorted(values[1:] / 2 + values[:-1] / 2, column))
        codes = DATE_PARTS[self.part].codes(column) if self.part else column
        places = np.full(int(max(values.max(), codes.max())) + 1, none)
        places[values.astype(int)] = range(len(values))
        return places[codes.astype(int)]


def effect_axes(dataset: Dataset, groups: Sequence[tuple[int, ...]], ties: np.ndarray) -> tuple[Axis, ...]:
    """Lays out every feature's axes. A feature of one of the `groups` gets a second, along which all of them move.

    A column that only goes with its group through a label that it borrows moves alone.
    """
    axes, group_of, borrowed = [], {j: group for group in groups for j in group}, _borrowed_labels(dataset)
    for j, feature in enumerate(dataset.features):
        own = axes_of(dataset, j)
        if own and j in borrowed:
            own = [replace(own[0], borrowed=tuple(k for k, code in enumerate(own[0].values) if code in borrowed[j]))]
        elif own and j in group_of and not feature.is_date:
            others = tuple(k for k in group_of[j] if k != j)
            own.append(replace(own[0], companions=others, is_tied=bool(ties[j].any())))
        axes += own
    return tuple(axes)


def _borrowed_labels(dataset: Dataset) -> dict[int, list[int]]:
    """Finds, by feature, the codes of labels such as "No internet service" that mark the rows of another's label.

    The rows belong to the column with the shortest name for them. A column keeps two labels of its own, or all.
    """
    names_of_rows: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
    tags = np.random.default_rng(0).integers(2**31, size=len(dataset.target))  # their sum tells sets of rows apart
    for j, feature in enumerate(dataset.features):
        if feature.is_category:
            codes, size = dataset.values[:, j].astype(int), len(feature.levels)
            counts, sums = np.bincount(codes, minlength=size), np.bincount(codes, tags, size)
            for code in feature.common:
                names_of_rows.setdefault((counts[code], sums[code]), []).append((len(feature.levels[code]), j, code))
    borrowed: dict[int, list[int]] = {}
    for _, j, code in (each for names in names_of_rows.values() for each in sorted(names)[1:]):
        borrowed.setdefault(j, []).append(code)
    return {j: codes for j, codes in borrowed.items() if len(dataset.features[j].common) - len(codes) > 1}


def axes_of(dataset: Dataset, j: int) -> list[Axis]:
    """Gives a feature's own axes that have two points or more: one, and for a date one more for each part."""
    feature, column = dataset.features[j], dataset.values[:, j]
    own = [_levels(dataset, j) if feature.is_category else _numbers(dataset, j)]
    for part in parts_of(column, dataset.individuals) if feature.is_date else ():
        codes = part.common_codes(column, dataset.individuals)
        labels = tuple(part.labels[k] for k in codes)
        own.append(Axis(j, "cycle", tuple(map(float, codes)), labels, (), part=part.name))
    return [with_rows(axis, dataset) for axis in own if len(axis.labels) > 1]


def with_rows(axis: Axis, dataset: Dataset) -> Axis:
    """Adds each point's share of the rows, on the axis's side if it has one, and its outcome where that may be told."""
    rows = dataset.rows_where(axis.side) if axis.side else slice(None)
    column, count = dataset.values[rows, axis.feature], len(axis.labels)
    points, weights = axis.points_of(column), dataset.row_weights[rows] / dataset.row_weights[rows].sum()
    shares = masses = np.bincount(points, weights, count + 1)[:count]
    spread = np.empty(0)
    if axis.kind in ("number", "trend"):
        # Each row is shared between the knots on either side of it.
        known, knots = ~np.isnan(column), np.array(axis.values)
        place = np.interp(column[known], knots, np.arange(len(knots)))
        below, beyond = place.astype(int), weights[known] * (place % 1)
        both = np.bincount(below, weights[known] - beyond, count + 1) + np.bincount(below + 1, beyond, count + 1)
        shares = np.append(both[: len(knots)], masses[len(knots) :])
        if beyond.any():
            ends = knots[0], knots[-1]
            spread = np.histogram(column[known].clip(*ends), SPREAD_BINS, ends, weights=weights[known])[0]
    outcomes = as_outputs(dataset.target[rows], dataset.task, len(dataset.classes))[:, dataset.outputs_shown]
    enough = dataset.individuals[rows].enough_in(points, count)[:count].tolist()
    means = (
        np.bincount(points, weights * each, count)[:count] / masses.clip(1e-300)
        for each in (outcomes - weights @ outcomes).T
    )
    observed = tuple(
        tuple(float(f"{mean:.3g}") if shown else None for mean, shown in zip(each, enough, strict=True))
        for each in means
    )
    return replace(axis, shares=tuple(shares.tolist()), spread=tuple(spread.round(4).tolist()), observed=observed)


def _numbers(dataset: Dataset, j: int) -> Axis:
    """Gives a number's axis. Its ends lie a few rows in, so that no wild cell sets the scale."""
    column, is_date = dataset.values[:, j], dataset.features[j].is_date
    individuals, is_blank = dataset.individuals, np.isnan(column)
    known = column[~is_blank]
    distinct, headcounts = individuals[~is_blank].tally(known)
    knots = distinct[headcounts >= FEWEST_INDIVIDUALS]
    if (
        is_date
        or not 1 < len(knots) <= SHORT_SCALE
        or np.isin(known, knots, invert=True).mean() > 0.02
        or len(distinct) > 2 * len(knots)
    ):
        pieces = int(np.clip(len(column) // ROWS_A_PIECE, FEWEST_PIECES, SHORT_SCALE))
        knots = round_knots(column, individuals, pieces, is_date=is_date, tail=TAIL)
    blanks = [BLANK] if len(knots) and individuals.enough(is_blank) else []
    labels = _point_labels(knots, is_date=is_date)
    return Axis(j, "trend" if is_date else "number", tuple(knots.tolist()), (*labels, *blanks), ())


def _point_labels(knots: np.ndarray, *, is_date: bool) -> list[str]:
    """Writes the knots with as few digits as tell them apart."""
    if is_date:
        moments = np.round(knots * 86_400).astype("datetime64[s]")
        by_day = len(knots) and (np.ptp(knots) > 30 or not (knots % 1).any())
        return [text.replace("T", " ") for text in np.datetime_as_string(moments, "D" if by_day else "m").tolist()]
    digits = next((n for n in range(4, 15) if len({amount(knot, n) for knot in knots}) == len(knots)), 15)
    return [amount(knot, digits).replace(",", "" if are_years(knots) else ",") for knot in knots]


def _levels(dataset: Dataset, j: int) -> Axis:
    """Gives a category's axis, with a point for each label that enough individuals have."""
    feature = dataset.features[j]
    codes = np.flatnonzero(dataset.individuals.enough_in(dataset.values[:, j])).tolist()
    ranked = sum(code < feature.ranked for code in codes)
    labels = tuple(feature.levels[code] for code in codes)
    return Axis(j, "category", tuple(map(float, codes)), labels, (), ranked=ranked * (ranked > 2))
