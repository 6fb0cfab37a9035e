"""The one way from held-out rows to an `Estimate`: a figure's error from its sums by unit, and a bound for many looks.

A smooth figure θ errs by about Σᵤ ψᵤ, where ψᵤ sums the influence values of the rows of unit u: an entity, a period or
a single row. Units are independent, so its standard error is √(Σᵤ ψᵤ²), the cluster-robust or sandwich error.

Every interval means the same. Of all the `looks` that one answer takes, the chance that any interval misses is at most
`INTERVAL_MISSES`, by Bonferroni's inequality. In the same way, a search finds anything by luck with `FALSE_ALARM`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtrit

from mamcr_core.evaluation.plan import effective_count
from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.thresholds import FALSE_ALARM, INTERVAL_MISSES

TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Statistic:
    """A figure with the influence of each unit on it. Those of the same rows and units can be compared."""

    value: float
    influence: np.ndarray  # ψᵤ, by the unit's code
    units: float  # how many units of equal weight would tell as much

    @property
    def error(self) -> float:
        """Gives its standard error."""
        return float(np.linalg.norm(self.influence))

    def __sub__(self, other: "Statistic") -> "Statistic":
        return Statistic(self.value - other.value, self.influence - other.influence, min(self.units, other.units))

    def __truediv__(self, other: "Statistic") -> "Statistic":
        """Gives the ratio r = a / b, whose influence by the delta method is (ψa - r ψb) / b."""
        ratio = self.value / (other.value or TINY)
        influence = (self.influence - ratio * other.influence) / (other.value or TINY)
        return Statistic(ratio, influence, min(self.units, other.units))

    def estimate(self, looks: int = 1) -> Estimate:
        """Gives the figure with its interval, as one of so many that are looked at together."""
        reach = shared_bound(self.units, looks) * self.error
        return Estimate(self.value, self.value - reach, self.value + reach)

    def positive_estimate(self, looks: int = 1) -> Estimate:
        """Gives the `estimate` of a figure that cannot be negative, such as a ratio, on the scale of its logarithm."""
        factor = float(np.exp(min(shared_bound(self.units, looks) * self.error / max(self.value, TINY), 100)))
        return Estimate(self.value, self.value / factor, self.value * factor)


def mean_of(values: np.ndarray, weights: np.ndarray, units: np.ndarray, inside: np.ndarray | None = None) -> Statistic:
    """Gives the weighted mean, or the rate, of the rows `inside`, which must not be none. The default is all rows.

    A row's influence is w (y - ȳ) / Σ w.
    """
    rows = slice(None) if inside is None else inside
    shares = weights[rows] / weights[rows].sum()
    mean = float(shares @ values[rows])
    influence = np.bincount(units[rows], shares * (values[rows] - mean), units.max() + 1)
    return Statistic(mean, influence, effective_count(units[rows], shares))


def auc_of(truth: np.ndarray, scores: np.ndarray, weights: np.ndarray, units: np.ndarray) -> Statistic:
    """Gives the area under the ROC curve, for rows of both kinds, with DeLong's influence values.

    A row's placement is the share of the other kind that it is rightly ranked against, where a tie counts as a half.
    The area is the mean placement of either kind, and its influence is the sum of the two means' influences.
    """
    is_case, ranks = truth.astype(bool), np.unique(scores, return_inverse=True)[1]
    cases, controls = (np.bincount(ranks, weights * kind) / (weights @ kind) for kind in (is_case, ~is_case))
    placements = np.where(is_case, (controls.cumsum() - controls / 2)[ranks], (1 - cases.cumsum() + cases / 2)[ranks])
    one, other = (mean_of(placements, weights, units, kind) for kind in (is_case, ~is_case))
    return Statistic(one.value, one.influence + other.influence, min(one.units, other.units))


def design_effect(scores: np.ndarray, units: np.ndarray) -> float:
    """Tells how many times more the columns' sums vary than if the rows of a unit did not err together: 1 or more."""
    by_unit = sum(float((np.bincount(units, column) ** 2).sum()) for column in scores.T)
    return max(1.0, by_unit / (float((scores**2).sum()) + TINY))


def p_value(statistic: Any, freedom: Any, units: float | None = None) -> Any:
    """Gives the chance of so large a sum of k squared z-scores: by χ²(k), or for n units by F(k, k (n - 1))."""
    k = np.maximum(freedom, 1)
    return chdtrc(k, statistic) if units is None else fdtrc(k, k * max(units - 1, 1), statistic / k)


def is_beyond_luck(p_values: Any, looks: int = 1) -> Any:
    """Tells whether a test passes, as one of so many in a search."""
    return p_values * looks < FALSE_ALARM


def shared_bound(units: float, looks: int = 1, misses: float = INTERVAL_MISSES) -> float:
    """Gives the standard errors on each side of every one of so many intervals that are looked at together."""
    return errors_needed(units, misses / 2 / max(looks, 1))


def errors_needed(units: float, chance: float) -> float:
    """Gives the standard errors that luck exceeds, on one side, with this chance.

    It is Student's quantile for n - 1 degrees of freedom, times √((n + 1) / (n - 1)): few units understate an error.
    """
    units = max(units, 3)
    return float(stdtrit(units - 1, 1 - chance) * ((units + 1) / (units - 1)) ** 0.5)
