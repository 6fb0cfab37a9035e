import numpy as np
import pandas as pd
import pytest
from support.audits import by_hand, cost, record
from support.planted import mixed
from support.problems import quick_audit

from mamcr_core.questions.reliance.sentences import cautions, good_model, headline


def test_a_possible_leak_is_a_warning():
    x, other, noise = np.random.default_rng(0).normal(size=(3, 400))
    frame = pd.DataFrame({"twin": x + 0.15 * noise, "other": other, "y": x})
    found = cautions(quick_audit(frame, "y", models=10, explainers=["shap"], jobs=1).findings)
    assert "leak" in found[0] and "twin" in found[0]


@pytest.mark.parametrize(
    ("gap", "reach", "said"),
    [
        (0.2, 0.05, "We found no good model without high."),
        (0.06, 0.03, "No single column is surely needed; high may be needed, but there are too few rows to be sure."),
        (0.03, 0.01, "No single column is needed."),
    ],
)
def test_the_headline_names_the_classes_the_needs_and_the_leaders(gap, reach, said):
    costs = (cost((1,), gap, reach), cost((0,), 0), cost((2,), 0))
    quality, needs, use = headline(by_hand(costs=costs))
    assert needs == said
    assert use.startswith("The typical good model relies most on high") and quality.endswith("(linear).")


@pytest.mark.parametrize(("gap", "told"), [(-0.06, True), (-0.04, False)])
def test_a_challenger_is_named_only_where_it_is_over_epsilon_ahead(gap, told):
    assert ("A boosted model does better" in headline(by_hand(challenger=record("", gap)))[0]) == told


def test_skill_is_shown_with_a_familiar_score_and_epsilon_in_words():
    findings = quick_audit(mixed(), models=12, explainers=["shap"]).findings
    assert f"(accuracy {findings.evidence.splits[0].familiar_score:.3f})" in good_model(findings)
    assert "share of the best model's gain over guessing" in good_model(findings)
