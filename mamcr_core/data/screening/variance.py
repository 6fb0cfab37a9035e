"""How much of a column's variance lies between groups of rows."""

import numpy as np
import pandas as pd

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
