"""Verdicts and the figures beside them, on evidence made by hand."""

import pytest
from support.audits import two_features

from mamcr_core.errors import InputError
from mamcr_core.findings.verdicts import Cost, verdict_for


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
    assert verdict_for(relying, 100, cost, 0.05)[0] == verdict


def test_a_witness_widens_the_range_only_once_it_is_a_member():
    findings = two_features([[[3, 1], [3, 1]]] * 10, split_gaps=(0.08,))
    narrow, wide = findings.features[0], findings.with_lens(epsilon=0.08).features[0]
    assert (narrow.verdict, narrow.lower, narrow.break_even) == ("essential", 0.75, 0.08)
    assert (wide.verdict, wide.lower, wide.sampled_lower) == ("replaceable", 0, 0.75)


def test_a_feature_that_a_member_ignores_is_never_essential():
    findings = two_features([[[3, 1], [3, 1]]] * 20 + [[[0, 1], [0, 1]]], split_gaps=(0.3,))
    assert findings.verdicts["a"] == "unclear"


def test_too_few_members_override_every_verdict():
    finding = two_features([[[3, 1], [3, 1]]] * 9, split_gaps=(0.5,)).features[0]
    assert finding.verdict == "unclear"
    assert "Too few" in finding.reason


@pytest.mark.parametrize(
    ("gaps", "verdict", "support"), [((0.1, 0.1, 0.04), "essential", 2), ((0.3, 0.01, 0.02), "unclear", 1)]
)
def test_a_verdict_needs_most_splits(gaps, verdict, support):
    finding = two_features([[[3, 1], [3, 1]]] * 12, splits=3, split_gaps=gaps).features[0]
    assert (finding.verdict, finding.supporting_splits) == (verdict, support)


@pytest.mark.parametrize("change", [{"epsilon": 0.2}, {"explainers": ("sage",)}, {"explainers": ()}, {"rbo_p": 1}])
def test_a_view_beyond_what_was_computed_is_refused(change):
    with pytest.raises(InputError):
        two_features([[[1, 3], [3, 1]]]).with_lens(**change)
