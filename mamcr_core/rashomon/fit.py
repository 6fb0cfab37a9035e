"""The one record of a model and how good it is, and the one rule that reads it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from mamcr_core.evaluation.metrics import Metric
from mamcr_core.facts.fact import Cost, Needed
from mamcr_core.models.base import Recipe
from mamcr_core.models.description import Description

Origin = Literal["reference", "sampled", "without", "leaning", "alternative", "own", "outsider"]
Features = tuple[int, ...]
ROUNDING = 1e-12  # a gap of exactly ε counts, whatever floating point makes of it
CHANCE_BELOW, CHANCE_ABOVE = 0.05, 0.01  # that a bound misses. A search needs only one lucky fit to pass the upper
# With unlimited rows a cost would grow by 1 to 2.4 times its last doubling's growth, as errors fall with n or its root.
GROWTH_TO_COME = 1.25


@dataclass(frozen=True)
class Fit:
    """A recipe, judged against the reference on rows that it never saw."""

    recipe: Recipe  # in the split and fold of the model that is handed on
    score: float
    reference_score: float  # from which the gap is measured
    gap: float
    error: float  # its standard error
    low: float
    high: float
    beats_baseline: bool
    split_scores: dict[int, float] = field(default_factory=dict)  # on the held-out rows of each that it was fitted in
    training_rows: int = 0
    models: tuple[bytes, ...] = field(default=(), repr=False)  # for each fold of its split; empty where none is kept
    converged: bool = True
    # These are set where the audit names it.
    name: str = ""
    origin: Origin = "without"
    cutoff: float | None = None  # of an alternative: where it selects the rule's share
    witness_for: Features = ()
    details: Description = field(default_factory=Description, repr=False)

    @property
    def without(self) -> Features:
        return self.recipe.without

    @property
    def is_sampled(self) -> bool:
        return self.origin in ("reference", "sampled")

    @property
    def stored(self) -> bytes:
        """The model that is handed on, or nothing."""
        return self.models[self.recipe.fold] if self.models else b""

    def is_good(self, epsilon: float) -> bool:
        return bool(is_member(self.gap, self.beats_baseline, epsilon))

    def need(self, epsilon: float) -> Needed:
        """Whether the features that it lacks are needed, where it is their cost."""
        if self.low > epsilon + ROUNDING:
            return "yes"
        return "no" if self.high <= epsilon + ROUNDING and self.beats_baseline else "close"

    def cost_at(self, epsilon: float) -> Cost:
        """Gives its gap as a fact holds it: with the interval, and the answer on need at this ε."""
        return Cost(self.gap, self.low, self.high, epsilon, self.need(epsilon))


def is_member(gap: np.ndarray | float, beats_baseline: np.ndarray | bool, epsilon: np.ndarray | float) -> np.ndarray:
    """Eq. 2: who belongs to the Rashomon set."""
    return np.logical_and(gap <= epsilon + ROUNDING, beats_baseline)


def errors_needed(units: float, chance: float) -> float:
    """How many resampled standard errors luck exceeds with this chance. Few units make those errors too small."""
    units = max(units, 3)
    return float(stdtrit(units - 1, 1 - chance) * ((units + 1) / (units - 1)) ** 0.5)


def judged(
    recipe: Recipe, scores: np.ndarray, reference: np.ndarray, metric: Metric, baseline: float, units: float
) -> Fit:
    """Both are a score and then its resamples, which are paired."""
    gap, size = float(metric.gap(scores[0], reference[0])), max(abs(reference[0]), ROUNDING)
    lost, whole = metric.sign * (reference - scores), np.copysign(1, reference[0]) * reference
    error = float(np.std((lost - gap * whole)[1:], ddof=1) / size)
    low = gap - errors_needed(units, CHANCE_BELOW) * error
    high = gap + errors_needed(units, CHANCE_ABOVE) * error
    return Fit(recipe, float(scores[0]), float(reference[0]), gap, error, low, high, metric.beats(scores[0], baseline))


def named(fits: Iterable[Fit], origin: Origin, prefix: str = "", first: int = 1) -> list[Fit]:
    return [replace(fit, name=f"{prefix or origin}-{number}", origin=origin) for number, fit in enumerate(fits, first)]


def best_of(fits: Iterable[Fit]) -> Fit:
    return min(fits, key=lambda fit: (not fit.beats_baseline, fit.gap))


def as_cost(fit: Fit, growth: float, parts: Sequence[Fit], most: float) -> Fit:
    """What a fit says of the features that it lacks. It is held to the costs of their parts, and to that of guessing.

    Learning a feature uses up some of its worth, so a table understates it. `growth` is a feature's even share of what
    the reference gained from the second half of its rows.
    """
    low = max([fit.low, *(part.low for part in parts)])
    gap = max(fit.gap, low)
    high = max([fit.high + GROWTH_TO_COME * growth * len(fit.without), gap, *(part.high for part in parts)])
    beats_baseline = all(each.beats_baseline for each in (fit, *parts))
    return replace(fit, gap=min(gap, most), low=min(low, most), high=min(high, most), beats_baseline=beats_baseline)
