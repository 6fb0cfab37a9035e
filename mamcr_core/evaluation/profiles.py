"""How often each kind of odd cell occurs in each column of a table, so that other rows can be compared with it.

A profile holds shares and round numbers, so it is saved with an audit that has no rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mamcr_core.data.anonymity import Individuals
from mamcr_core.data.dataset import BLANK, Dataset, Feature
from mamcr_core.data.screening.variance import glance
from mamcr_core.evaluation.knots import round_quantiles
from mamcr_core.facts.new_rows import CellKind
from mamcr_core.facts.thresholds import (
    FACTOR_OF_A_WILD_SIZE,
    FACTOR_OF_ANOTHER_SIZE,
    RARE_KIND_OF_CELL,
    ROWS_NEAR_THEIR_PARTNER,
    USUAL_SIZE_QUANTILES,
)

ROWS_CORRELATED = 2000

Cuts = Mapping[int, Sequence[float]]  # by feature: the edges of its bins


@dataclass(frozen=True)
class Profile:
    """What is usual in one feature of the table."""

    shares: dict[str, float] = field(default_factory=dict)  # of the rows, by `CellKind`. Other kinds pass
    sizes: tuple[float, float] | None = None  # between which nearly all its numbers lie, 0 and signs apart
    middle: tuple[float, float] = (0.0, 1.0)  # the quartiles of its ranks
    partner: int | None = None  # the number whose ranks are most correlated with its own
    is_reversed: bool = False  # one rises where the other falls
    reach: float = 1.0  # how far apart their ranks usually lie at most


class ReadCells(NamedTuple):
    """One feature as it was read from some rows."""

    values: np.ndarray  # NaN where a cell is blank or unread, or its label is unknown
    blank: np.ndarray
    unknown: np.ndarray  # a number for each text that is no number, date or known label, and -1 for other cells


def odd_cells(
    j: int, feature: Feature, profile: Profile, read: Mapping[int, ReadCells], cuts: Cuts
) -> dict[CellKind, np.ndarray]:
    """Marks the cells of each kind in one feature. No unit changes a 0, so sizes are marked among the other numbers."""
    values, blank, unknown = read[j]
    if feature.is_category:
        commonest = np.bincount(unknown[unknown >= 0], minlength=1).argmax()
        return {CellKind.BLANK: blank, CellKind.NEW_LABELS: unknown >= 0, CellKind.NEW_LABEL: unknown == commonest}
    marks = {CellKind.BLANK: blank, CellKind.UNREAD: unknown >= 0}
    if profile.sizes:
        is_amount = np.abs(values) > 0
        amounts, size, (small, large) = values[is_amount], np.abs(values[is_amount]), profile.sizes
        marks |= {
            CellKind.ZERO: values == 0,
            CellKind.NEGATIVE: amounts < 0,
            CellKind.FRACTION: amounts != np.rint(amounts),
        }
        marks |= {
            CellKind.SMALL: size < small,
            CellKind.LARGE: size > large,
            CellKind.WILD: size > FACTOR_OF_A_WILD_SIZE * large,
        }
        if profile.partner in read:
            marks[CellKind.AT_ODDS] = _apart(j, profile, read, cuts) > profile.reach
    return marks


def ranks(values: np.ndarray, cuts: Sequence[float]) -> np.ndarray:
    """Gives each number's bin on a scale from 0 to 1, and NaN for a blank."""
    return np.where(np.isnan(values), np.nan, np.searchsorted(cuts, values) / max(len(cuts), 1))


def learn_profiles(dataset: Dataset, cuts: Cuts) -> tuple[Profile, ...]:
    """Gives each feature's profile. Later rows lie beyond the table in time, so a date or a time gets no sizes."""
    features, times = dataset.features, {time.name for time in dataset.times}
    read = {j: _cells(feature, dataset.values[:, j]) for j, feature in enumerate(features)}
    numbers = [
        j
        for j, feature in enumerate(features)
        if cuts.get(j) and not (feature.is_category or feature.is_date or feature.name in times)
    ]
    profiles = [Profile()] * len(features)
    for j, partner, is_reversed in _partners(dataset, numbers, cuts):
        low, high = np.nanquantile(ranks(read[j].values, cuts[j]), [0.25, 0.75]).round(4).tolist()
        profiles[j] = Profile({}, _usual_sizes(read[j].values, dataset.individuals), (low, high), partner, is_reversed)
        if partner is not None:
            reach = np.quantile(np.nan_to_num(_apart(j, profiles[j], read, cuts)), ROWS_NEAR_THEIR_PARTNER)
            profiles[j] = replace(profiles[j], reach=round(float(reach), 4))
    return tuple(
        replace(profile, shares=_shares(feature, read[j].values, odd_cells(j, feature, profile, read, cuts)))
        for j, (feature, profile) in enumerate(zip(features, profiles, strict=True))
    )


def _usual_sizes(values: np.ndarray, individuals: Individuals) -> tuple[float, float] | None:
    """Gives the round limits within which nearly all the sizes lie, or None if too few individuals show them."""
    sizes = np.where(values == 0, np.nan, np.abs(values))
    ends = round_quantiles(sizes, individuals, USUAL_SIZE_QUANTILES)
    if len(ends) > 1 or (len(ends) and np.nanmin(sizes) == np.nanmax(sizes)):
        return float(ends[0] / FACTOR_OF_ANOTHER_SIZE), float(ends[-1] * FACTOR_OF_ANOTHER_SIZE)
    return None


def _shares(feature: Feature, values: np.ndarray, marks: Mapping[CellKind, np.ndarray]) -> dict[str, float]:
    """Gives the table's share of each kind of odd cell that would tell something of new rows.

    Any other sample has a few cells of some kinds, so the table counts as having one. A flag has no tails.
    """
    shares = {kind: float(each.mean()) for kind, each in marks.items()}
    if feature.dummies:
        shares[CellKind.BLANK] = feature.gappy
    elif not feature.is_category:
        shares[CellKind.UNREAD] = feature.unread
    tails = (CellKind.SMALL, CellKind.LARGE) if pd.Series(values).nunique() > 2 else ()
    for kind in shares.keys() & {CellKind.BLANK, CellKind.ZERO, CellKind.AT_ODDS, *tails}:
        shares[kind] = max(shares[kind], 1 / len(marks[kind]))
    usual = [
        kind
        for kind in (CellKind.ZERO, CellKind.NEGATIVE, CellKind.FRACTION)
        if shares.get(kind, 0) >= RARE_KIND_OF_CELL
    ]
    return {kind.value: float(f"{share:.2g}") for kind, share in shares.items() if kind not in usual}


def _cells(feature: Feature, values: np.ndarray) -> ReadCells:
    """Describes the table's own cells as if they were new. A rare label is as unknown to the models as a new one."""
    if not feature.is_category:
        return ReadCells(values, np.isnan(values), np.broadcast_to(-1, len(values)))
    blank = values == (feature.levels.index(BLANK) if BLANK in feature.levels else -1)
    return ReadCells(values, blank, np.where(np.isin(values, feature.rare) & ~blank, values, -1).astype(np.int32))


def _partners(dataset: Dataset, numbers: list[int], cuts: Cuts) -> list[tuple[int, int | None, bool]]:
    """Gives each number with its partner, and whether their correlation is negative."""
    if len(numbers) < 2:
        return [(j, None, False) for j in numbers]
    rows = glance(len(dataset.target), ROWS_CORRELATED)
    centred = np.nan_to_num([ranks(dataset.values[rows, j], cuts[j]) for j in numbers], nan=0.5)
    centred -= centred.mean(1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-12)
    correlations = (centred @ centred.T - np.eye(len(numbers))).round(9)
    best = np.abs(correlations).argmax(1).tolist()
    return [(j, numbers[k], bool(row[k] < 0)) for j, k, row in zip(numbers, best, correlations, strict=True)]


def _apart(j: int, profile: Profile, read: Mapping[int, ReadCells], cuts: Cuts) -> np.ndarray:
    """Gives the distance in each row between a feature's rank and its partner's."""
    assert profile.partner is not None
    own, other = (ranks(read[k].values, cuts[k]) for k in (j, profile.partner))
    return np.abs(own - (1 - other if profile.is_reversed else other)).round(4)
