"""Each chart against figures known beforehand; see `by_hand`."""

from dataclasses import replace

import numpy as np
import pytest
from charts.audits import ABOUT, by_hand, explained, real, record

from mamcr_core.charts.ranges import cost_chart, group_chart, range_chart
from mamcr_core.findings.evidence import (
    ExplainedModels,
    GroupRates,
    Inclusion,
    Omission,
    OwnModel,
    Protected,
    Rejected,
    SplitRecord,
)
from mamcr_core.questions.agreement.charts import model_path, similarity_heatmap, top_half_heatmap
from mamcr_core.questions.agreement.rank_charts import merged_rank_bars, rank_bars
from mamcr_core.questions.checks.charts import coverage_chart, inclusion_chart
from mamcr_core.questions.comparison.charts import comparison_chart
from mamcr_core.questions.dispersion.charts import dispersion_chart, set_size_chart
from mamcr_core.questions.good_models.charts import score_histogram
from mamcr_core.questions.protected.charts import disparity_chart, proxy_chart
from mamcr_core.questions.stability.charts import split_chart, spread_chart


def named(chart, name):
    (trace,) = [trace for trace in chart.figure["data"] if trace.get("name") == name]
    return trace


def ends(chart):
    """(model, feature): θ"""
    (trace,) = [trace for trace in chart.figure["data"] if "customdata" in trace]
    return [(*point, x) for point, x in zip(trace["customdata"], trace["x"], strict=True)]


def notes(chart):
    return [note["text"] for note in chart.figure["layout"]["annotations"]]


def disagreeing():
    """LOFO always ranks (high, low, nil), and SHAP (nil, low, high)."""
    raw = np.tile([[0.3, 0.7, -0.1], [3, 1, 6]], (12, 1, 1))
    return by_hand(models=ExplainedModels(tuple(record(f"m{i}", 0) for i in range(12)), raw), omissions=())


def test_whisker_ends_point_at_the_witnesses():
    chart = range_chart(by_hand())
    assert chart.figure["layout"]["yaxis"]["ticktext"] == ["high", "low", "nil"]
    assert ends(chart)[:4] == [(11, 1, 0), (12, 1, 0.95), (12, 0, 0.05), (11, 0, 1)]


def test_the_bold_range_leaves_out_witnesses_and_non_members():
    chart = range_chart(by_hand())
    sampled, middle = (trace for trace in chart.figure["data"] if trace["type"] == "bar")
    assert (sampled["base"][0], sampled["x"][0], middle["base"][0], middle["x"][0]) == (0.6, 0.2, 0.65, 0.1)
    assert "high leads with a median of 70%, and runs from 60% to 80%" in chart.sentence
    assert "replaceable" in notes(chart)[1] and "3%" in notes(chart)
    assert "runs from 30% to 80%" in range_chart(by_hand(0.1)).sentence


def test_provisional_ranges_have_no_verdicts():
    chart = range_chart(by_hand(provisional=True))
    assert notes(chart) == [] and "so far" in chart.sentence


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
    assert (trace["x"], trace["error_x"]["array"]) == ([0.03], [0.01])
    assert cost_chart(by_hand(omissions=())) is None


def test_a_group_is_judged_by_its_own_witness():
    omissions = (Omission((1,), "without-1", 0.01, (0.03,)), Omission((0, 1), "sampled-far", 0.01, (0.08,)))
    chart = group_chart(by_hand(groups=((0, 1),), omissions=omissions))
    assert chart.sentence == "Losing high and low together costs 8% of the score; 1 group is essential."
    assert named(chart, "One of its features")["x"] == [0.03, 0.08]


def test_the_histogram_counts_rejected_candidates_and_no_witness():
    chart = score_histogram(by_hand(rejected=(Rejected("logistic", 0, 0.6, 0.25), Rejected("logistic", 0, 0, 1))))
    assert (sum(named(chart, "Good")["y"]), sum(named(chart, "Not good")["y"])) == (11, 3)
    assert [shape["x0"] for shape in chart.figure["layout"]["shapes"]] == [0.8, 0.76, 0.5]
    assert "1 model beyond the scale" in chart.sentence


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("log_loss", -1)])
def test_with_several_splits_good_models_lie_on_the_good_side(metric, sign):
    # By raw score, the good model of the hard split is behind the poor model of the easy one.
    references = (0.6, 0.9)[::sign]
    records = [
        replace(record(name, gap, split=split), score=references[split] * (1 - sign * gap))
        for name, gap, split in (("edge", 0.05, 0), ("poor", 0.051, 1))
    ]
    findings = by_hand(
        about=replace(ABOUT, metric=metric),
        splits=tuple(SplitRecord(75, 25, score, 0.01, 0.75 - sign * 0.3) for score in references),
        models=explained(records, [(0.5, 0.5, 0)] * 2),
        omissions=(),
    )
    chart = score_histogram(findings)
    good, poor = (np.dot(named(chart, name)["x"], named(chart, name)["y"]) for name in ("Good", "Not good"))
    assert sign * good > sign * findings.threshold > sign * poor


def test_rank_bars_show_who_puts_what_first():
    chart = rank_bars(disagreeing())
    labels, first = chart.figure["layout"]["yaxis"]["ticktext"], named(chart, "Rank 1")
    assert [labels[int(row)] for row in first["y"]] == ["high", "nil"] and first["x"] == [1, 1]
    assert chart.sentence == "Most often put first: high by LOFO; nil by SHAP."


def test_rank_bars_split_by_class():
    plain = [record(f"m{i}", 0) for i in range(5)]
    records = [*plain[:3], *(replace(r, recipe=replace(r.recipe, model_class="forest")) for r in plain[3:])]
    models = explained(records, [(0.3, 0.7, 0)] * 3 + [(0.6, 0.4, 0)] * 2)
    findings = by_hand(about=replace(ABOUT, model_classes=("logistic", "forest", "mlp")), models=models, omissions=())
    chart = merged_rank_bars(findings, by_class=True)
    assert chart.sentence == "Most often put first: high by Linear; low by Random forest."
    first = named(chart, "Rank 1")
    assert first["x"] == [1] * 4 and first["y"][:2] == [-0.1875, 1.1875]  # the upper bar of high, the lower of low
    assert notes(chart).count("Linear<br>Random forest") == 3
    assert named(merged_rank_bars(findings), "Rank 1")["x"][:2] == [0.6, 0.4]


def test_heatmaps_show_the_disagreement():
    chart = top_half_heatmap(disagreeing())
    cells = dict(zip(chart.figure["layout"]["yaxis"]["ticktext"], chart.figure["data"][0]["z"], strict=True))
    assert cells == {"high": [1, 0], "low": [1, 1], "nil": [0, 1]}
    # Opposite orders of three overlap by 0, 1/2 and 1: 0.1 * (0.45 + 0.81) + 0.729.
    assert similarity_heatmap(disagreeing()).figure["data"][0]["z"] == [[None, 0.855], [0.855, None]]
    assert similarity_heatmap(disagreeing().with_lens(explainers=("shap",))) is None


def test_a_model_path_runs_from_raw_values_to_theta():
    cells, theta = model_path(disagreeing(), 0).figure["data"]
    assert cells["text"][0] == ["0.7<br><b>70%</b>", "1<br><b>10%</b>"]
    assert theta["x"] == [0.4, 0.3, 0.3]
    assert model_path(disagreeing().with_lens(explainers=("shap",)), 0).figure["data"][0]["text"][0] == [
        "6<br><b>60%</b>"
    ]


def test_coverage_marks_the_misses():
    chart = coverage_chart(by_hand())
    assert named(chart, "Outside")["x"] == [0.9, 0.1]
    assert "66.7% of θ values fall inside; chance alone predicts 83.3%" in chart.sentence


@pytest.mark.parametrize(("metric", "best"), [("accuracy", "(SHAP) 0.800"), ("log_loss", "(LOFO) 0.600")])
def test_inclusion_names_the_best_rival(metric, best):
    scores = {"lofo": (0.4, 0.8), "shap": (0.8, 0.8), "mamcr": (0.6, 0.8)}
    inclusion = Inclusion((1, 3), scores, dict.fromkeys(scores, (1, 0, 2)))
    chart = inclusion_chart(by_hand(about=replace(ABOUT, metric=metric), inclusion=inclusion))
    assert named(chart, "MAMCR")["y"] == [0.6, 0.8]
    assert "0.700" in chart.sentence and best in chart.sentence


def test_epsilon_charts_mark_the_noise_the_break_even_and_epsilon():
    chart = dispersion_chart(by_hand())
    noise, now = chart.figure["layout"]["shapes"]
    assert (noise["x1"], now["x0"], named(chart, "Break-even")["x"]) == (0.02, 0.05, [0.03])
    assert notes(chart)[1:] == ["0% to 95%", "5% to 100%", "0% to 0%"]
    counts = set_size_chart(by_hand()).figure["data"][0]["y"]
    assert (counts[0], counts[20], counts[-1]) == (1, 13, 14)


def test_splits_that_conflict_are_shown():
    records = [record(f"m{i}", 0, split=i % 2) for i in range(12)]
    models = explained(records, [(0.2, 0.8, 0), (0, 1, 0)] * 6)
    findings = by_hand(models=models, omissions=(), splits=by_hand().evidence.splits * 2)
    minor = named(split_chart(findings), "minor")
    assert list(zip(minor["y"], minor["x"], strict=True)) == [(1, 1), (2, 0), (2, 1)]
    assert named(spread_chart(findings), "Split")["x"] == [1, 1, None]
    assert split_chart(by_hand()) is None


def test_protected_charts_compare_models_with_and_without():
    models = tuple(
        GroupRates(may_use, gap, True, (rates,))
        for may_use, gap, rates in [
            (True, 0, (0.6, 0.2)),
            (True, 0, (0.5, 0.3)),
            (True, 0.09, (1, 0)),
            (False, 0, (0.4, 0.3)),
        ]
    )
    findings = by_hand(protected=(Protected(0, ("a", "b"), ("selection rate",), models, 0.8, ((1, 0.75), (2, 0.5))),))
    chart = disparity_chart(findings, "low")
    allowed, dropped = named(chart, "May use the protected columns"), named(chart, "Without them")
    assert (allowed["base"], allowed["x"], dropped["base"], dropped["x"]) == ([20], [20], [10], [0])
    assert notes(proxy_chart(findings, "low"))[1:] == ["0.80", "0.75", "0.50"]
    assert proxy_chart(findings, "high") is None


def test_a_comparison_puts_changed_verdicts_first():
    chart = comparison_chart(by_hand(), by_hand(features=("low", "high", "new")).with_lens(materiality=0.5))
    assert chart.figure["layout"]["yaxis"]["ticktext"] == ["low", "nil", "new", "high"]
    assert chart.sentence == "The verdict changed for 1 of 2 features in common (2 more in one audit only)."
