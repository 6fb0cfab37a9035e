"""How sure a gap is. Scores come as `Problem.scores` gives them: the score, and then its resamples."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from mamcr_core.evaluation.metrics import Metric

ERROR_A_SIDE = 0.05
WIDEST_BOUND = 1.0  # a gap of all of the score; further would say nothing more


class GapInterval(NamedTuple):
    gap: float
    error: float  # standard error
    low: float
    high: float


def errors_needed(units: int, chance: float) -> float:
    """How many resampled standard errors luck exceeds with this chance. Few units make those errors too small."""
    units = max(units, 3)
    return float(stdtrit(units - 1, 1 - chance) * ((units + 1) / (units - 1)) ** 0.5)


def gap_interval(
    metric: Metric, scores: np.ndarray, reference: np.ndarray, units: int, chance: float = ERROR_A_SIDE
) -> GapInterval:
    """Fieller's interval, since a gap is a ratio and the reference's score is uncertain too."""
    lost, whole = metric.sign * (reference - scores), np.copysign(1, reference[0]) * reference
    gap, spread = float(metric.gap(scores[0], reference[0])), np.cov(lost[1:], whole[1:])
    variance = spread[0, 0] - 2 * gap * spread[0, 1] + gap**2 * spread[1, 1]
    error = float(max(variance, 0) ** 0.5 / max(whole[0], 1e-12))
    observed = np.array([lost[0], whole[0]])
    (c, b), (_, a) = np.outer(observed, observed) - errors_needed(units, chance) ** 2 * spread
    lowest, highest = min(gap, -WIDEST_BOUND), max(gap, WIDEST_BOUND)
    if a <= 0:  # the reference's score could itself be 0
        return GapInterval(gap, error, lowest, highest)
    root = max(b * b - a * c, 0) ** 0.5
    return GapInterval(
        gap, error, float(np.clip((b - root) / a, lowest, gap)), float(np.clip((b + root) / a, gap, highest))
    )
