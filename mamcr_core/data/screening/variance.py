"""How much of a column's variance lies between groups of rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mamcr_core.data.limits import FEWEST_UNITS
from mamcr_core.data.target import Target

GLANCE_ROWS = 10_000


def share_explained_by(groups: np.ndarray, target: Target) -> float:
    """Gives the share of the target's variance that lies between these groups, which are numbered from 0.

    It is the adjusted R², 1 - (SSW / (n - g)) / (SST / (n - 1)), for n rows in g groups. Classes count as one-hot
    columns.
    """
    if target.task == "regression":
        return share_between(groups, target.values)
    sizes, classes = np.bincount(groups), len(target.classes)
    joint = np.bincount(groups * classes + target.values, minlength=len(sizes) * classes).reshape(-1, classes)
    total = len(groups) - (joint.sum(axis=0) ** 2).sum() / len(groups)
    return _adjusted(len(groups) - ((joint**2).sum(axis=1) / sizes).sum(), total, sizes)


def share_between(groups: np.ndarray, values: np.ndarray) -> float:
    """Gives the adjusted R² of a number on these groups, in the rows that have a value."""
    known = ~np.isnan(values)
    centred, sizes = values[known] - values[known].sum() / max(known.sum(), 1), np.bincount(groups[known])
    total = (centred**2).sum()
    return _adjusted(total - (np.bincount(groups[known], centred) ** 2 / sizes.clip(1)).sum(), total, sizes)


class Roughness(NamedTuple):
    """How far groups in a row differ from their neighbours, beyond what their few rows would give by chance."""

    share: float  # of the values' variance
    errors: float  # standard errors by which that is over 0
    is_most: bool  # of all that lies between the groups


def roughness(groups: np.ndarray, values: np.ndarray) -> Roughness:
    """Measures the steps between the means of neighbouring groups, which are numbered from 0 in their order.

    A step between groups of n₁ and n₂ rows has the variance 2 s² + w (1 / n₁ + 1 / n₂), where w is that within a group.
    """
    sizes, total = np.bincount(groups), max(float(values.var()), 1e-300)
    means, repeats = np.bincount(groups, values) / sizes, len(groups) - len(sizes)
    if repeats < FEWEST_UNITS or len(sizes) < 2:
        return Roughness(0.0, 0.0, False)
    within = max(float(((values - means[groups]) ** 2).sum()) / repeats, 1e-12 * total)
    steps, by_chance = np.diff(means) ** 2, within * (1 / sizes[1:] + 1 / sizes[:-1])
    share = float(np.average(steps - by_chance, weights=1 / by_chance)) / 2 / total
    errors = np.log((steps / by_chance).mean() + 1e-300) / (3 / len(steps) + 2 / repeats) ** 0.5
    return Roughness(share, float(errors), share > (1 - within / total) / 2)


def _adjusted(within: float, total: float, sizes: np.ndarray) -> float:
    rows, groups = sizes.sum(), np.count_nonzero(sizes)
    return float(1 - within / (rows - groups) / (total / (rows - 1))) if total > 0 and groups <= rows / 2 else 0.0


def as_number(target: Target) -> np.ndarray:
    """Gives the target as a number. With classes, that is 1 for the commonest and 0 for the others."""
    return (
        target.values if target.task == "regression" else 1.0 * (target.values == np.bincount(target.values).argmax())
    )


def coarse(values: np.ndarray, bins: int) -> np.ndarray:
    """Groups rows by their value, or by its quantile where there are more than `bins` values.

    Blanks form a group too.
    """
    known = np.sort(values[~np.isnan(values)])
    if np.count_nonzero(np.diff(known)) >= bins:
        edges = known[np.arange(1, bins) * len(known) // bins]
        values = np.where(np.isnan(values), np.nan, np.searchsorted(edges, values, side="right"))
    return group_codes(values)


def group_codes(values: np.ndarray) -> np.ndarray:
    """Numbers values in order of first appearance, so that two labellings of the same groups come out equal."""
    return pd.factorize(np.where(np.isnan(values), np.inf, values))[0]


def glance(rows: int, most: int = GLANCE_ROWS) -> np.ndarray:
    """Gives the positions of all the rows, or of a fixed random draw where there are more than `most`."""
    return np.arange(rows) if rows <= most else np.random.default_rng(0).choice(rows, most, replace=False)
