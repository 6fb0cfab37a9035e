"""Columns from which a numeric target can be worked out, as a total can from its parts or a price from its rate."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mamcr_core.data.columns.parse import FEW_VALUES, Column
from mamcr_core.data.screening.names import name_words
from mamcr_core.data.screening.variance import coarse, share_between

_GLANCE_ROWS = 2000
_FEW_BLANKS, _MOST_GAPPY = 0.05, 5
_LARGEST_LOG = 30  # a target within this may be a logarithm
_RIGHT_ROWS = 0.9  # a formula may be wrong in the others
_EXACT = 1e-3  # of the target's spread
_COARSEST = 0.1  # the error that rounding may leave
_FEWEST_DIGITS = 0.4  # of a column's spread, as a power of ten
_DERIVED = re.compile(r"\b(per|pro|par|por|je|ratio|rate|share|pct|avg|average|change|diff|delta|margin|profit)\b")


@dataclass(frozen=True)
class Formula:
    columns: tuple[str, ...] = ()
    is_total: bool = False  # a plain sum of amounts or counts
    derived: str = ""  # the one of them that seems to have been worked out from the target


def find_formula(columns: Mapping[str, Column], target: Column, rows: np.ndarray) -> Formula:
    """Finds the columns of which the target is a weighted sum, a product or a ratio, if there are any."""
    if target.kind != "number" or target.distinct <= FEW_VALUES:
        return Formula()
    rows = rows[:: len(rows) // _GLANCE_ROWS + 1]
    cells = {name: each.values[rows] for name, each in sorted(columns.items()) if each.kind in ("number", "date")}
    wanted = target.values[rows]
    scales = [
        (wanted, False),
        (wanted, True),
        *([(np.exp(wanted), True)] if np.abs(wanted).max() < _LARGEST_LOG else []),
    ]
    for outcome, in_logs in scales:
        unfit = {name: ~(values > 0) if in_logs else np.isnan(values) for name, values in cells.items()}
        whole = [name for name in cells if unfit[name].mean() <= _FEW_BLANKS]
        gappy = [name for name in cells if _FEW_BLANKS < unfit[name].mean() <= 0.5][:_MOST_GAPPY]
        # Together, the columns with many blanks would leave no row.
        for names in (whole, *([*whole, name] for name in gappy)):
            kept = ~np.any([in_logs & (outcome <= 0), *(unfit[name] for name in names)], 0)
            if names and kept.sum() >= 2 * len(names) + FEW_VALUES and np.ptp(outcome[kept]):
                known = np.column_stack([outcome, *(cells[name] for name in names)])[kept]
                if (found := _formula(known, names, columns, rows[kept], in_logs=in_logs)).columns:
                    return found
    return Formula()


def _formula(
    known: np.ndarray, names: list[str], columns: Mapping[str, Column], rows: np.ndarray, *, in_logs: bool
) -> Formula:
    """Looks for a linear relation among the columns of `known`, or among their logarithms. The target is the first."""
    values = np.log(known) if in_logs else known / np.abs(known).max(0).clip(1e-300)
    spread = values.std(0).clip(1e-300)
    weights, error = _robust_fit((values - values.mean(0)) / spread)
    used = np.flatnonzero(np.abs(weights) > max(_EXACT, 3 * error))
    if not len(used) or error > _COARSEST:
        return Formula()
    terms = tuple(names[j] for j in used)
    if len(terms) == 1:  # a logarithm or a square of the target may be what a sensor measures
        return Formula(terms, derived=terms[0]) if error < 5 * _EXACT and not in_logs else Formula()
    values = values if in_logs else known
    slopes = weights[used] * values[:, 0].std() / values[:, 1 + used].std(0)
    left_over = values[:, 0] - values[:, 1 + used] @ np.sign(slopes)
    off = np.abs(left_over - np.median(left_over))
    # Rounding alone must keep one of them from being exactly what the others give.
    digits, exact = {}, []
    for name, j in zip(("", *terms), (0, *(1 + used)), strict=True):
        step = _last_digit(known[:, j])
        digits[name] = np.log10(known[:, j].std() / step)
        reach = 0.6 * step / (known[:, j] if in_logs else 1) + 1e-6 * values[:, 0].std()
        if digits[name] >= _FEWEST_DIGITS and (off <= reach).mean() >= _RIGHT_ROWS:
            exact.append(name)
    if not exact or np.abs(np.abs(slopes) - 1).max() > 0.05:
        return Formula(terms) if error < _EXACT else Formula()
    amounts = (known[:, 1 + used] >= 0).all() and (slopes > 0).all() and np.median(left_over).round(6) == 0
    is_fine = max(digits[name] for name in exact) >= 1
    if amounts and is_fine and not in_logs:
        return Formula(terms, is_total=True)
    rest = [each.values[rows] for name, each in columns.items() if name not in terms]
    explained = {name: _share_explained(values[:, 1 + j], rest) for name, j in zip(terms, used, strict=True)}
    if not any(share > 0.05 or digits[name] > digits[""] + 0.5 for name, share in explained.items()):
        # The target may as well have been made from them, and they hide no other cause.
        return Formula(terms) if is_fine else Formula()

    def likeliness(name: str) -> tuple[object, ...]:
        is_end = columns[name].kind == "date" and slopes[terms.index(name)] > 0
        hinted = "/" in name or bool(_DERIVED.search(" ".join(name_words(name))))
        return is_end, hinted, name in exact, round(digits[name]), explained[name]

    return Formula(terms, derived=max(terms, key=likeliness))


def _robust_fit(scaled: np.ndarray) -> tuple[np.ndarray, float]:
    """Regresses the first column on the others by trimmed least squares.

    Gives the weights, and the error of most rows.
    """
    design, (low, middle, high) = (
        np.column_stack([scaled[:, 1:], np.ones(len(scaled))]),
        np.quantile(scaled, [0.1, 0.5, 0.9], 0),
    )
    kept = _least((np.abs(scaled - middle) / np.where(high > low, high - low, np.inf)).max(1))
    for _ in range(4):
        weights = np.linalg.lstsq(design[kept], scaled[kept, 0], rcond=1e-8)[0]
        errors = np.abs(design @ weights - scaled[:, 0])
        error = float(errors[kept := _least(errors)].max())
        if error > 5 * _COARSEST:
            break
    # A target that is 0 in nine rows of ten is fitted exactly by nothing at all.
    if not np.ptp(scaled[kept, 0]):
        return weights[:-1], np.inf
    return weights[:-1], error * scaled[:, 0].std() / max(scaled[kept, 0].std(), 1e-9)


def _least(values: np.ndarray) -> np.ndarray:
    """Marks the smallest values, as many as a formula must get right."""
    return values <= np.quantile(values, _RIGHT_ROWS)


def _last_digit(values: np.ndarray) -> float:
    """Finds the largest power of ten of which nearly all values are multiples, down to a millionth of their spread."""
    steps = 10.0 ** (np.ceil(np.log10(values.std())) - np.arange(7))
    multiples = values / steps[:, None]
    fits = (np.abs(multiples - multiples.round()) < 1e-4).mean(1) >= _RIGHT_ROWS
    return float(steps[fits.argmax() if fits.any() else -1])


def _share_explained(values: np.ndarray, others: list[np.ndarray]) -> float:
    """Gives the largest share of these values' variance that one other column explains, less what luck could."""
    shares = (share_between(coarse(each, FEW_VALUES), values) for each in others)
    return max(shares, default=0.0) - 3 * (2 * FEW_VALUES) ** 0.5 / len(values)
