"""Verdicts and the figures beside them, on evidence made by hand."""

from dataclasses import replace

import pytest
from support.audits import by_hand, cost, explained, record, two_features

from mamcr_core.errors import InputError
from mamcr_core.findings.verdicts import use_of, verdict_for


@pytest.mark.parametrize(
    ("gap", "reach", "needed"), [(0.08, 0.02, "yes"), (0.06, 0.02, "close"), (0.04, 0.02, "close"), (0.03, 0.02, "no")]
)
def test_need_follows_the_whole_interval(gap, reach, needed):
    assert cost((0,), gap, reach).need(0.05) == needed


def test_guessing_is_no_way_to_do_without_a_feature():
    assert cost((0,), 0.02, 0, beats_baseline=False).need(0.05) == "close"


@pytest.mark.parametrize(
    ("needed", "share", "verdict"),
    [
        ("yes", 1, "essential"),
        ("yes", 0, "essential"),
        ("close", 1, "unclear"),
        ("no", 0.9, "replaceable"),
        (None, 1, "unclear"),
        ("close", 0.89, "contested"),
        ("no", 0.26, "contested"),
        ("close", 0.25, "minor"),
    ],
)
def test_a_verdict_follows_from_need_and_use(needed, share, verdict):
    assert verdict_for(needed, use_of(share)) == verdict


def test_a_close_call_says_how_many_rows_would_settle_it():
    splits = (replace(by_hand().evidence.splits[0], held_out_rows=100),)
    (high, *_) = by_hand(costs=(cost((1,), 0.03, 0.06),), splits=splits).features
    assert (high.needed, high.need.rows_to_settle) == ("close", 900)  # a third of the reach, from 100 rows
    (high, *_) = by_hand(costs=(cost((1,), 0.049, 0.06),), splits=splits).features
    assert (high.needed, high.need.rows_to_settle) == ("close", None)  # no audit holds out 360,000


def test_a_cost_that_lies_at_epsilon_itself_is_not_short_of_rows():
    assert cost((0,), 0.052, 0.03).cost_at(0.05).lacks_rows and not cost((0,), 0.052, 0.004).cost_at(0.05).lacks_rows


@pytest.mark.parametrize(("forests", "share"), [(10, 0.5), (50, 0.5), (2, 0.2 / 1.2)])
def test_classes_count_alike_whatever_their_quotas_unless_one_barely_reaches_the_set(forests, share):
    linear = [record(f"m{i}", 0) for i in range(100)]
    trees = [
        replace(each, name=f"t{i}", recipe=replace(each.recipe, model_class="forest"))
        for i, each in enumerate(linear[:forests])
    ]
    findings = by_hand(models=explained(linear + trees, [(0, 1, 0)] * 100 + [(0.5, 0.5, 0)] * forests), costs=())
    assert findings.about((0,)).use_share == pytest.approx(share)


def test_a_witness_widens_the_range_only_once_it_is_a_member():
    findings = two_features([[[3, 1], [3, 1]]] * 10, split_gaps=(0.08,))
    narrow, wide = findings.features[0], findings.with_lens(epsilon=0.1).features[0]
    assert (narrow.verdict, narrow.lower, narrow.break_even) == ("essential", 0.75, 0.08)
    assert (wide.verdict, wide.lower, wide.sampled_lower) == ("replaceable", 0, 0.75)


def test_a_feature_that_a_member_ignores_is_never_essential():
    findings = two_features([[[3, 1], [3, 1]]] * 20 + [[[0, 1], [0, 1]]], split_gaps=(0.3,))
    assert findings.verdicts["a"] == "unclear"


def test_too_few_members_leave_use_unknown_and_need_as_it_is():
    a, b = two_features([[[3, 1], [3, 1]]] * 9, split_gaps=(0.5,)).features
    assert (a.needed, a.used, a.verdict, b.verdict) == ("yes", None, "essential", "unclear")
    assert (b.use, b.withheld.reason) == (None, "few models")


def test_each_split_has_its_own_verdict():
    finding = two_features([[[3, 1], [3, 1]]] * 12, splits=3, split_gaps=(0.1, 0.1, 0.04)).features[0]
    assert (finding.split_verdicts, finding.supporting_splits) == (("essential", "essential", "replaceable"), 2)


@pytest.mark.parametrize("change", [{"epsilon": 0.2}, {"explainers": ("sage",)}, {"explainers": ()}, {"rbo_p": 1}])
def test_a_view_beyond_what_was_computed_is_refused(change):
    with pytest.raises(InputError):
        two_features([[[1, 3], [3, 1]]]).with_lens(**change)
