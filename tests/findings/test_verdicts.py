"""Verdicts and the figures beside them, on evidence made by hand."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from problems import LINEAR

from mamcr_core.errors import InputError
from mamcr_core.findings.evidence import About, Evidence, ExplainedModels, ModelRecord, Omission, SplitRecord
from mamcr_core.findings.verdicts import Cost, judge
from mamcr_core.findings.view import Findings, Lens
from mamcr_core.questions.agreement.answer import explainer_similarity, rank_counts, top_half_shares
from mamcr_core.questions.checks.answer import coverage
from mamcr_core.questions.stability.answer import changes_without_an_explainer, spread_sources

ABOUT = About(
    "t", "", 100, 100, "y", "binary", ("0", "1"), "accuracy", ("logistic",), 0.1, 0, "native", None, "", {}, (), {}
)


def explained(raw, splits=1, gap=0.0):
    records = [
        ModelRecord(f"m{i}", "sampled", replace(LINEAR, split=i % splits), 0.8, gap, True) for i in range(len(raw))
    ]
    return ExplainedModels(tuple(records), np.array(raw, float))


def findings_of(raw, splits=1, split_gaps=None, fresh=None):
    """Features a and b; explainers dalex and shap. `split_gaps` adds a witness without a."""
    models, omissions = explained(raw, splits), ()
    if split_gaps:
        witness = ModelRecord("w", "without", LINEAR.dropping(0), 0.7, float(np.mean(split_gaps)), True, (0,))
        models = ExplainedModels((*models.records, witness), np.concatenate([models.raw, [[[0, 1], [0, 1]]]]))
        omissions = (Omission((0,), "w", 0.01, split_gaps),)
    records = (SplitRecord(75, 25, 0.8, 0.02, 0.5),) * splits
    fresh = explained(fresh or np.empty((0, 2, 2)))
    evidence = Evidence(ABOUT, ("a", "b"), ("dalex", "shap"), records, True, models, fresh, omissions=omissions)
    return Findings(evidence, Lens())


@pytest.mark.parametrize(
    ("relying", "cost", "verdict"),
    [
        (100, Cost(0.08, 0.02), "essential"),
        (0, Cost(0.08, 0.02), "essential"),
        (100, Cost(0.06, 0.02), "unclear"),
        (90, Cost(0.05, 0.02), "replaceable"),
        (100, Cost(0.02, 0.0, beats_baseline=False), "unclear"),
        (100, None, "unclear"),
        (89, Cost(0.06, 0.02), "contested"),
        (6, Cost(0.0, 0.0), "contested"),
        (5, Cost(0.0, 0.0), "minor"),
    ],
)
def test_the_first_rule_that_applies_wins(relying, cost, verdict):
    assert judge(relying, 100, cost, 0.05)[0] == verdict


def test_a_witness_widens_the_range_only_once_it_is_a_member():
    findings = findings_of([[[3, 1], [3, 1]]] * 10, split_gaps=(0.08,))
    narrow, wide = findings.features[0], findings.with_lens(epsilon=0.08).features[0]
    assert (narrow.verdict, narrow.lower, narrow.break_even) == ("essential", 0.75, 0.08)
    assert (wide.verdict, wide.lower, wide.sampled_lower) == ("replaceable", 0, 0.75)


def test_a_feature_that_a_member_ignores_is_never_essential():
    findings = findings_of([[[3, 1], [3, 1]]] * 20 + [[[0, 1], [0, 1]]], split_gaps=(0.3,))
    assert findings.verdicts["a"] == "unclear"


def test_too_few_members_override_every_verdict():
    finding = findings_of([[[3, 1], [3, 1]]] * 9, split_gaps=(0.5,)).features[0]
    assert finding.verdict == "unclear"
    assert "Too few" in finding.reason


@pytest.mark.parametrize(
    ("gaps", "verdict", "support"), [((0.1, 0.1, 0.04), "essential", 2), ((0.3, 0.01, 0.02), "unclear", 1)]
)
def test_a_verdict_needs_most_splits(gaps, verdict, support):
    finding = findings_of([[[3, 1], [3, 1]]] * 12, splits=3, split_gaps=gaps).features[0]
    assert (finding.verdict, finding.supporting_splits) == (verdict, support)


def test_spread_is_put_down_to_its_source():
    low, high = [[1, 3], [1, 3]], [[3, 1], [3, 1]]
    assert_allclose(spread_sources(findings_of([low, high] * 6, splits=2))[0], [0, 0, 1])
    assert_allclose(spread_sources(findings_of([low, low, high, high] * 3, splits=2))[0], [1, 0, 0])
    assert_allclose(spread_sources(findings_of([[[1, 3], [3, 1]]] * 12))[0], [0, 1, np.nan])


def test_a_verdict_that_rests_on_one_explainer_is_named():
    findings = findings_of([[[0, 1], [1, 1]]] * 10, split_gaps=(0.0,))
    assert changes_without_an_explainer(findings) == {"a": {"shap": "minor"}, "b": {}}


def test_agreement_between_two_opposed_explainers():
    findings = findings_of([[[1, 3], [3, 1]]] * 10)
    assert_allclose(top_half_shares(findings), [[0, 1], [1, 0]])
    assert_allclose(explainer_similarity(findings), [[1, 0.9], [0.9, 1]])
    assert_allclose(rank_counts(np.array([[1.0, 1, 0]]), np.array([1, 3])), [[0.5, 0.5], [0.5, 0.5], [0, 1]])


def test_coverage_marks_the_fresh_members_outside_the_sampled_range():
    checked = coverage(findings_of([[[1, 3]] * 2, [[3, 1]] * 2] * 5, fresh=[[[1, 1]] * 2, [[9, 1]] * 2]))
    assert checked.missed.tolist() == [[False, False], [True, True]]
    assert (checked.covered, checked.expected) == (0.5, 9 / 11)


@pytest.mark.parametrize("change", [{"epsilon": 0.2}, {"explainers": ("sage",)}, {"explainers": ()}, {"rbo_p": 1}])
def test_a_view_beyond_what_was_computed_is_refused(change):
    with pytest.raises(InputError):
        findings_of([[[1, 3], [3, 1]]]).with_lens(**change)
