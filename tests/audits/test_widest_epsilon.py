"""What the search finds at one ε does not depend on how much wider the audit reaches. Only the random sample does."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from support.problems import quick_audit


@cache
def reaching(widest):
    """The columns cost about 56%, 36%, 8%, 1.5% and nothing."""
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(3000, 5)).round(3), columns=list("abcde"))
    frame = x.assign(y=x @ np.array([1, 0.8, 0.38, 0.17, 0]) + 0.7 * rng.normal(size=3000))
    return quick_audit(frame, max_epsilon=widest, epsilon=0.01, models=4, cache=False)


def searched_ranges(widest, epsilon):
    findings = reaching(widest).at(epsilon).findings
    theta = findings.consensus.theta[
        findings.members & (findings.evidence.models.column("origin", object) != "sampled")
    ]
    return np.array([theta.min(0), theta.max(0)])


@pytest.mark.parametrize("epsilon", [0.005, 0.02, 0.05, 0.1, 0.2])
def test_the_ends_are_the_same_under_any_widest_epsilon(epsilon):
    widest, *narrower = (each for each in (0.5, 0.2, 0.1, 0.05, 0.02) if each >= epsilon)
    for each in narrower:
        assert searched_ranges(each, epsilon) == pytest.approx(searched_ranges(widest, epsilon), abs=1e-3)


@pytest.mark.parametrize("widest", [0.1, 0.5])
@pytest.mark.parametrize("epsilon", [0.005, 0.05, 0.2])
def test_the_lower_end_is_searched_for_wherever_a_feature_costs_more_than_epsilon(widest, epsilon):
    findings = reaching(widest).at(min(epsilon, widest)).findings
    lowered = {
        fit.witness_for for fit in findings.evidence.models.records if getattr(fit.recipe.leaning, "way", "") == "least"
    }
    assert {cost.without for cost in findings.evidence.costs if cost.gap > findings.epsilon} <= lowered
