"""Protected attributes: can a good model do without them, what stands in for them, and what differences remain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mamcr_core.findings.view import Finding, Findings
from mamcr_core.questions.protected.evidence import PROTECTION, Protected, Protection
from mamcr_core.text import listing

NOT_FAIRNESS = (
    "A model that does not use a protected attribute, or whose ratio is near 1, is not thereby fair. Other columns "
    "can stand in for it, the target itself may record unequal treatment, and the groups' errors can differ."
)

# "Positive" would be read as the target's positive class, and these count the outcome that groups are compared on.
MEASURE_WORDS = {"false positive rate": "wrongly given", "false negative rate": "wrongly refused"}


@dataclass(frozen=True, eq=False)
class Disparity:
    """One measure across the good models that may use the protected attributes, or across those that cannot."""

    measure: str
    may_use_protected: bool
    differences: np.ndarray  # for each model, its highest group's rate less its lowest's
    typical_rates: dict[str, float]  # each group's median over the models

    @property
    def spread(self) -> tuple[float, ...]:
        """Least, median and greatest difference."""
        return tuple(np.quantile(self.differences, [0, 0.5, 1]).tolist())


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    finding: Finding
    disparities: list[Disparity]  # only those with a good model to measure


def protection(findings: Findings) -> Protection:
    return findings.measured(PROTECTION) or Protection()


def attributes(findings: Findings) -> list[Attribute]:
    names = findings.evidence.features
    return [
        Attribute(
            names[found.feature],
            findings.about((found.feature,)),
            _disparities(found, findings.epsilon),
        )
        for found in sorted(protection(findings).attributes, key=lambda found: names[found.feature])
    ]


def without_all(findings: Findings) -> Finding:
    """The finding for all protected attributes together: its witness uses none of them."""
    features = tuple(found.feature for found in protection(findings).attributes)
    return findings.about(features, listing(sorted(findings.evidence.features[j] for j in features)))


def cost_sentence(findings: Findings, finding: Finding) -> str:
    cost = findings.cost_in_words(finding)
    close = " That is a close call." if finding.needed == "close" else ""
    if finding.cost and finding.cost.is_good(findings.epsilon):
        return f"There is a good model without {finding.name}. Its cost: {cost}.{close}"
    if finding.cost and any(
        set(finding.features) < set(each.without) and each.is_good(findings.epsilon) for each in findings.evidence.costs
    ):
        return f"Doing without only {finding.name} costs {cost}, though a model that lacks more is good.{close}"
    return f"We found no good model without {finding.name}. The lowest cost: {cost}.{close}"


def _disparities(found: Protected, epsilon: float) -> list[Disparity]:
    good = [model for model in found.models if model.fit.is_good(epsilon)]
    results = []
    for position, measure in enumerate(found.measures):
        for may_use in (True, False):
            rates = np.array([m.rates[position] for m in good if bool(m.fit.without) != may_use], float)
            rates = rates.reshape(len(rates), len(found.groups))
            rates = rates[(~np.isnan(rates)).sum(1) > 1]
            if len(rates):
                columns = zip(found.groups, rates.T, strict=True)
                typical = {
                    group: float(np.nanmedian(column)) for group, column in columns if not np.isnan(column).all()
                }
                results.append(
                    Disparity(
                        MEASURE_WORDS.get(measure, measure), may_use, np.nanmax(rates, 1) - np.nanmin(rates, 1), typical
                    )
                )
    return results


def protected(findings: Findings) -> pd.DataFrame:
    """For each attribute and measure, the difference between groups across the good models."""
    comparison = protection(findings).comparison
    outcome = comparison.outcome if comparison and findings.evidence.about.task == "binary" else ""
    rows = [
        (attribute.name, found.measure, found.may_use_protected, len(found.differences), *found.spread, outcome)
        for attribute in attributes(findings)
        for found in attribute.disparities
    ]
    return pd.DataFrame(
        rows, columns=["attribute", "measure", "may_use_protected", "models", "lower", "median", "upper", "selected"]
    )
