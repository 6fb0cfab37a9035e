"""The one record of a model and how good it is, and the one rule that reads it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from mamcr_core.evaluation.estimates import errors_needed
from mamcr_core.evaluation.metrics import Metric
from mamcr_core.facts.challengers import Goodness
from mamcr_core.facts.fact import Cost, Needed
from mamcr_core.facts.thresholds import CHANCE_ABOVE, CHANCE_BELOW, GROWTH_TO_COME
from mamcr_core.models.base import Recipe
from mamcr_core.models.description import Description

Origin = Literal["reference", "sampled", "without", "leaning", "alternative", "challenger", "own", "outsider"]
Features = tuple[int, ...]
ROUNDING = 1e-12  # a gap of exactly ε counts, whatever floating point makes of it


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
    held_out_rows: int = 0  # that its gap rests on, each counted once; 0 where that was not recorded
    shortfall: tuple[float, ...] = field(default=(), repr=False)  # in the user's units: see `tallies.shortfall`
    # These are set where the audit names it.
    name: str = ""
    origin: Origin = "without"
    cutoff: float | None = None  # of an alternative or a challenger: where it selects the rule's share
    witness_for: Features = ()
    details: Description = field(default_factory=Description, repr=False)

    @property
    def without(self) -> Features:
        """Gives the features that its recipe may not use."""
        return self.recipe.without

    @property
    def is_sampled(self) -> bool:
        """Tells whether it was trained in the ordinary way, and not built to test an extreme."""
        return self.origin in ("reference", "sampled")

    @property
    def stored(self) -> bytes:
        """Gives the bytes of the model that is handed on. They are empty where none was kept."""
        return self.models[self.recipe.fold] if self.models else b""

    def is_good(self, epsilon: float) -> bool:
        """Tells whether it belongs to the Rashomon set at this ε."""
        return bool(is_member(self.gap, self.beats_baseline, epsilon))

    def need(self, epsilon: float) -> Needed:
        """Applies the one rule: its missing features are needed if low > ε, and not needed if high ≤ ε."""
        if self.low > epsilon + ROUNDING:
            return "yes"
        return "no" if self.high <= epsilon + ROUNDING and self.beats_baseline else "close"

    def goodness(self, epsilon: float, gap_in_folds: float = 0.0) -> Goodness:
        """Tells whether it is good on its rows. A challenger of ours must also be so in the folds that chose it."""
        if self.need(epsilon) == "yes" or (self.origin != "own" and gap_in_folds > epsilon + ROUNDING):
            return "not good"
        return "good" if self.need(epsilon) == "no" else "likely" if self.is_good(epsilon) else "unsure"

    def cost_at(self, epsilon: float) -> Cost:
        """Gives its gap as a fact holds it: with the interval, and the answer on need at this ε."""
        low, high = (self.gap if np.isnan(end) else end for end in (self.low, self.high))  # a pushed model has none
        return Cost(self.gap, low, high, epsilon, self.need(epsilon))


def is_member(gap: np.ndarray | float, beats_baseline: np.ndarray | bool, epsilon: np.ndarray | float) -> np.ndarray:
    """Tells which models belong to the Rashomon set: those that beat guessing with a gap of at most ε (eq. 2)."""
    return np.logical_and(gap <= epsilon + ROUNDING, beats_baseline)


def judged(
    recipe: Recipe, scores: np.ndarray, reference: np.ndarray, metric: Metric, baseline: float, units: float
) -> Fit:
    """Gives the gap of a recipe to the reference, with its standard error and bounds.

    `scores` and `reference` each hold a score, s and s*, followed by its values under the same bootstrap resamples b.
    The gap is a ratio, so its error comes from the delta method. For a score that should be high:

        gap = (s* - s) / |s*|
        error = sd over b of ((s*_b - s_b) - gap · s*_b) / |s*|
        low = gap - errors_needed(CHANCE_BELOW) · error
        high = gap + errors_needed(CHANCE_ABOVE) · error
    """
    gap, size = float(metric.gap(scores[0], reference[0])), max(abs(reference[0]), ROUNDING)
    lost, whole = metric.sign * (reference - scores), np.copysign(1, reference[0]) * reference
    error = float(np.std((lost - gap * whole)[1:], ddof=1) / size)
    low = gap - errors_needed(units, CHANCE_BELOW) * error
    high = gap + errors_needed(units, CHANCE_ABOVE) * error
    return Fit(recipe, float(scores[0]), float(reference[0]), gap, error, low, high, metric.beats(scores[0], baseline))


def named(fits: Iterable[Fit], origin: Origin, prefix: str = "", first: int = 1) -> list[Fit]:
    """Gives fits their origin, and numbered names such as "sampled-3"."""
    return [replace(fit, name=f"{prefix or origin}-{number}", origin=origin) for number, fit in enumerate(fits, first)]


def best_of(fits: Iterable[Fit]) -> Fit:
    """Picks the fit with the smallest gap. One that beats guessing comes before any that does not."""
    return min(fits, key=lambda fit: (not fit.beats_baseline, fit.gap))


def as_cost(fit: Fit, growth: float, parts: Sequence[Fit], most: float) -> Fit:
    """Turns a fit into the cost of the features that it lacks.

    A set costs no less than any of its `parts`, and no more than guessing, whose gap is `most`. Learning a feature uses
    up some of its worth, so a finite table understates its cost. The upper bound allows for that with GROWTH_TO_COME ×
    `growth` for each missing feature, where `growth` is `FitTable.growth`.
    """
    low = max([fit.low, *(part.low for part in parts)])
    gap = max(fit.gap, low)
    high = max([fit.high + GROWTH_TO_COME * growth * len(fit.without), gap, *(part.high for part in parts)])
    beats_baseline = all(each.beats_baseline for each in (fit, *parts))
    return replace(fit, gap=min(gap, most), low=min(low, most), high=min(high, most), beats_baseline=beats_baseline)
