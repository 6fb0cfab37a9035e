"""Whether the ranges hold for fresh models (fig. 7), and whether the merged order picks useful features (fig. 6)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mamcr_core.consensus.merge import bounds
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.facts.checks import Escape, OrderCheck, RangeCheck
from mamcr_core.facts.fact import Estimate, Fact
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.questions.checks.evidence import FRESH, INCLUSION
from mamcr_core.rashomon.fit import ROUNDING, Fit


@dataclass(frozen=True, eq=False)
class Coverage:
    """The θ of models that took no part in the ranges, and the ranges that they test."""

    models: list[Fit]
    theta: np.ndarray  # (models, features)
    lower: np.ndarray
    upper: np.ndarray
    expected: float | None  # where they were sampled as the others were, the share inside that chance predicts

    @property
    def beyond(self) -> np.ndarray:
        """Gives how far each θ lies outside its range."""
        return np.maximum(self.lower - self.theta, self.theta - self.upper).clip(0)

    @property
    def missed(self) -> np.ndarray:
        return self.beyond > ROUNDING

    @property
    def covered(self) -> float:
        """Gives the share of all θ that lie inside their range."""
        return float(1 - self.missed.mean())


def coverage(findings: Findings) -> Coverage | None:
    """Sets the fresh models that are within ε beside the ranges. None where there is none.

    Outsiders test the whole range. Models that were sampled like the r good ones test only the sampled range, and lie
    inside it with chance (r − 1)/(r + 1).
    """
    fresh, sampled = findings.measured(FRESH), int(findings.sampled.sum())
    if not fresh or not sampled:
        return None
    theta = findings.consensus_of(fresh).theta
    eligible = np.flatnonzero(findings.members_of(fresh) & ~np.isnan(theta).any(1))
    if not len(eligible):
        return None
    models, are_sampled = [fresh.records[place] for place in eligible], fresh.records[0].is_sampled
    lower, upper = bounds(findings.consensus.theta[findings.sampled if are_sampled else findings.members])
    return Coverage(models, theta[eligible], lower, upper, (sampled - 1) / (sampled + 1) if are_sampled else None)


def range_check(findings: Findings, checked: Coverage) -> RangeCheck:
    """States how much of the fresh models' θ is covered, and the furthest miss that chance does not explain."""
    stated = RangeCheck(
        estimate=Estimate.exactly(checked.covered), models=len(checked.models), expected=checked.expected
    )
    if checked.expected is not None or not checked.missed.any():
        return stated
    model, j = np.unravel_index(checked.beyond.argmax(), checked.theta.shape)
    figures = float(checked.theta[model, j]), float(checked.lower[j]), float(checked.upper[j])
    escape = Escape(class_label(checked.models[model].recipe.model_class), *figures)
    return replace(stated, subject=(findings.evidence.features[j],), escape=escape)


def order_check(findings: Findings) -> OrderCheck | None:
    """States the mean score of MAMCR's order and of the best explainer's. It has the curves fitted if need be."""
    evidence, inclusion = findings.evidence, findings.measured(INCLUSION)
    if inclusion is None or "mamcr" not in inclusion.scores:
        return None
    means = {name: float(np.mean(scores)) for name, scores in inclusion.scores.items()}
    rivals = [(EXPLAINERS[name].label, means[name]) for name in findings.explainers if name in means]
    best = max(rivals, key=lambda rival: evidence.metric.sign * rival[1], default=None)
    noise = evidence.noise * abs(evidence.reference_score)
    return OrderCheck(
        estimate=Estimate.exactly(means["mamcr"]),
        label=evidence.metric.label,
        rival=best,
        is_within_noise=best is not None and abs(means["mamcr"] - best[1]) < noise,
    )


def facts(findings: Findings) -> Iterator[Fact]:
    if checked := coverage(findings):
        yield range_check(findings, checked)
    # As in the report, only an audit that was run in full states it. Any other would have to fit the curves now.
    if findings.evidence.about.options.get("full") and (ordered := order_check(findings)):
        yield ordered
