"""Each chart against figures known beforehand; see `by_hand`."""

import pytest
from support.audits import by_hand, cost, explained, real, record
from support.figures import ends, named, notes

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
    assert "high leads with a median of 70%, and runs from 60% to 80%" in chart.sentence
    assert notes(chart)[1].endswith(" not needed") and notes(chart)[5] == "100% of models"
    assert "runs from 30% to 80%" in range_chart(by_hand(0.1)).sentence


def test_provisional_ranges_have_no_verdicts():
    chart = range_chart(by_hand(provisional=True))
    assert "<b>Used by</b>" not in notes(chart) and "so far" in chart.sentence


def test_the_own_model_is_marked_even_beyond_the_ranges():
    own = OwnModel(explained([record("own", 0.01, "own")], [(0, 0.01, 0.99)]), 0.01, ())
    chart = range_chart(by_hand(0.01, own_model=own))
    assert named(chart, "Your model")["x"] == [0.01, 0, 0.99]
    assert chart.figure["layout"]["xaxis"]["range"][1] > 0.99


def test_each_class_gets_its_own_whisker():
    findings = real("two classes").with_lens(epsilon=0.1)
    points = ends(range_chart(findings, by_class=True))
    classes = [findings.evidence.models.records[model].recipe.model_class for model, _, _ in points]
    assert classes == ["logistic"] * 8 + ["forest"] * 8
    assert all(findings.consensus.theta[model, j] == pytest.approx(x, abs=1e-6) for model, j, x in points)


def test_costs_carry_their_errors():
    chart = cost_chart(by_hand())
    (trace,) = [trace for trace in chart.figure["data"] if "error_x" in trace]
    assert (trace["x"], trace["error_x"]["array"], trace["error_x"]["arrayminus"]) == ([0.03], [0.01], [0.01])
    assert cost_chart(by_hand(costs=())) is None


def test_a_group_is_judged_by_its_own_witness():
    costs = (cost((1,), 0.03), cost((0,), 0.06), cost((0, 1), 0.08))
    chart = group_chart(by_hand(groups=((0, 1),), costs=costs))
    assert chart.sentence == "Losing high and low together costs 8% of the best model's accuracy; 1 group is needed."
    assert named(chart, "One of its features")["x"] == [0.03, 0.06]
