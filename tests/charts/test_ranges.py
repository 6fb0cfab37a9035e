"""Each chart against figures known beforehand; see `by_hand`."""

from dataclasses import astuple, replace

import pytest
from support.audits import ABOUT, by_hand, cost, explained, real, record
from support.figures import ends, named, notes

from mamcr_core.catalogue.figures import NEED_WORDS
from mamcr_core.charts.ranges import cost_chart, group_chart, range_chart
from mamcr_core.findings.evidence import OwnModel


def test_whisker_ends_point_at_the_witnesses():
    chart = range_chart(by_hand())
    assert chart.figure["layout"]["yaxis"]["ticktext"] == ["high", "low", "nil"]
    assert ends(chart)[:4] == [(11, 1, 0), (12, 1, 0.95), (12, 0, 0.05), (11, 0, 1)]


def test_the_bold_range_leaves_out_witnesses_and_non_members():
    chart = range_chart(by_hand())
    (sampled,) = (trace for trace in chart.figure["data"] if trace["type"] == "bar")
    assert (sampled["base"][0], sampled["x"][0]) == (0.6, 0.2)
    (leader,) = chart.said
    assert (leader.subject, leader.extremes) == (("high",), (0, 0.95))
    assert astuple(leader.estimate) == pytest.approx((0.7, 0.6, 0.8))
    assert notes(chart)[1].endswith(f" {NEED_WORDS['no']}") and notes(chart)[5] == "11 of 11"
    assert range_chart(by_hand(0.1)).said[0].estimate.low == pytest.approx(0.3)


def test_provisional_ranges_say_so_and_count_no_use():
    chart = range_chart(by_hand(provisional=True))
    assert "11 of 11" not in notes(chart) and chart.said[-1].reason == "running"


def test_a_long_label_is_cut_from_the_title():
    names = ("low", "x" * 40, "nil")
    about = replace(ABOUT, titles={names[1]: "months as a customer", "low": "amount spent on food in the last year"})
    labels = range_chart(by_hand(features=names, about=about)).figure["layout"]["yaxis"]["ticktext"]
    assert labels == ["months as a customer", "amount spent o…the last year", "nil"]


def test_the_own_model_is_marked_even_beyond_the_ranges():
    own = OwnModel(explained([record("own", 0.01, "own")], [(0, 0.01, 0.99)]), ())
    chart = range_chart(by_hand(0.01, own_model=own))
    assert named(chart, "Your model")["x"] == [0.01, 0, 0.99]
    assert chart.figure["layout"]["xaxis"]["range"][1] > 0.99


def test_each_class_gets_its_own_whisker():
    findings = real("two classes").with_lens(epsilon=0.1)
    points = ends(range_chart(findings, by_class=True))
    classes = [findings.evidence.models.records[model].recipe.model_class for model, _, _ in points]
    assert classes == ["logistic"] * 8 + ["forest"] * 8
    assert all(findings.consensus.theta[model, j] == pytest.approx(x, abs=1e-6) for model, j, x in points)


def test_costs_carry_their_intervals():
    chart = cost_chart(by_hand())
    interval, dot = [trace for trace in chart.figure["data"] if "name" not in trace]
    assert (interval["base"], dot["x"], interval["x"]) == ([0.02], [0.03], [0.02])
    assert chart.said[0] == by_hand().features[0].need
    assert cost_chart(by_hand(costs=())) is None


def test_a_group_is_judged_by_its_own_witness():
    costs = (cost((1,), 0.03), cost((0,), 0.06), cost((0, 1), 0.08))
    chart = group_chart(by_hand(groups=((0, 1),), costs=costs))
    need = chart.said[0]
    assert (need.subject, need.estimate.value, need.needed) == (("high", "low"), 0.08, "yes")
    assert named(chart, "One of its features")["x"] == [0.03, 0.06]
