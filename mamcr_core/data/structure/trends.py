"""How finely a date's trend may bend. A fine one would trace any slow measurement, but only between known dates."""

from collections.abc import Mapping

import numpy as np

from mamcr_core.data.columns.parse import Column
from mamcr_core.data.screening.variance import as_number, glance
from mamcr_core.data.target import Target

PIECES = (1, 2, 4, 8, 16)
TRACED = 0.1  # of a measurement's variance, beyond what a straight line follows
ROWS_A_PIECE = 5


def traced_by(date: Column, others: Mapping[str, Column], target: Target) -> tuple[int, str] | None:
    """Gives the most pieces with which the date's trend traces no other column, and the first column that more would.

    It gives None where the trend may have any number.
    """
    target = target.take(np.flatnonzero(~np.isnan(date.values[target.rows])))
    target = target.take(glance(len(target.rows)))
    target, names = (
        target.take(np.argsort(date.values[target.rows], kind="stable")),
        sorted(name for name, each in others.items() if each.kind == "number"),
    )
    if not names or len(target.rows) < ROWS_A_PIECE * PIECES[2]:
        return None
    days, values = date.values[target.rows], np.column_stack([others[name].values[target.rows] for name in names])
    known = ~np.isnan(values)
    values = np.where(known, values - np.nansum(values, 0) / known.sum(0).clip(1), 0)
    values /= np.abs(values).max(0).clip(1e-300)
    shares = np.array([_followed(days, values, pieces) for pieces in PIECES if pieces * ROWS_A_PIECE <= len(days)])
    beyond = shares - shares[0]
    traced = (beyond > TRACED).any(0)
    if not traced.any() or _only_drift_together(days, values[:, traced], as_number(target)):
        return None
    first = int((beyond > TRACED).any(1).argmax())
    return PIECES[first - 1], names[beyond[first].argmax()]


def _followed(days: np.ndarray, values: np.ndarray, pieces: int) -> np.ndarray:
    """Gives the share of each column's variance that a trend of so many pieces follows, less three standard errors."""
    knots = np.unique(np.quantile(days, np.linspace(0, 1, pieces + 1)))
    tents = np.column_stack([np.interp(days, knots, peak) for peak in np.eye(len(knots))])
    left = ((values - tents @ np.linalg.lstsq(tents, values)[0]) ** 2).sum(0) / (values**2).sum(0).clip(1e-300)
    return 1 - left * (1 + (pieces + 3 * (2 * pieces - 2) ** 0.5) / (len(days) - pieces - 1))


def _only_drift_together(days: np.ndarray, values: np.ndarray, outcome: np.ndarray) -> bool:
    """Tells whether the values' link to the outcome over the whole time is surely missing in their first differences.

    Unrelated slow series often seem linked. Then the date is the better account of the outcome, and must bend freely.
    """
    design = np.column_stack([values, days - days.mean(), np.ones(len(days))])
    expected, steps = np.diff(values @ np.linalg.lstsq(design, outcome)[0][:-2]), np.diff(outcome)
    size = max(float(expected @ expected), 1e-300)
    return bool(expected @ steps / size + 2 * steps.std() / size**0.5 < 0.5)
