from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose
from support.audits import ABOUT, by_hand, explained, record, two_features
from support.figures import named, notes

from mamcr_core.findings.evidence import ExplainedModels
from mamcr_core.questions.agreement.answer import explainer_similarity, rank_counts, top_half_shares
from mamcr_core.questions.agreement.charts import (
    merged_rank_bars,
    model_path,
    rank_bars,
    similarity_heatmap,
    top_half_heatmap,
)


def disagreeing():
    """LOFO always ranks (high, low, nil), and SHAP (nil, low, high)."""
    raw = np.tile([[0.3, 0.7, -0.1], [3, 1, 6]], (12, 1, 1))
    return by_hand(models=ExplainedModels(tuple(record(f"m{i}", 0) for i in range(12)), raw), costs=())


def firsts(chart):
    return [(*fact.subject, *fact.voters, fact.estimate.value) for fact in chart.said]


def test_rank_bars_show_who_puts_what_first():
    chart = rank_bars(disagreeing())
    labels, first = chart.figure["layout"]["yaxis"]["ticktext"], named(chart, "Rank 1")
    assert [labels[int(row)] for row in first["y"]] == ["high", "nil"] and first["x"] == [1, 1]
    assert firsts(chart) == [("high", "LOFO", 1), ("nil", "SHAP", 1)]


def test_rank_bars_split_by_class():
    plain = [record(f"m{i}", 0) for i in range(5)]
    records = [*plain[:3], *(replace(r, recipe=replace(r.recipe, model_class="forest")) for r in plain[3:])]
    models = explained(records, [(0.3, 0.7, 0)] * 3 + [(0.6, 0.4, 0)] * 2)
    findings = by_hand(about=replace(ABOUT, model_classes=("logistic", "forest", "mlp")), models=models, costs=())
    chart = merged_rank_bars(findings, by_class=True)
    assert firsts(chart) == [("high", "Linear", 1), ("low", "Random forest", 1)]
    first = named(chart, "Rank 1")
    assert first["x"] == [1] * 4 and first["y"][:2] == [-0.1875, 1.1875]  # the upper bar of high, the lower of low
    assert notes(chart).count("Linear<br>Random forest") == 3
    assert named(merged_rank_bars(findings), "Rank 1")["x"][:2] == [0.6, 0.4]


def test_heatmaps_show_the_disagreement():
    chart = top_half_heatmap(disagreeing())
    cells = dict(zip(chart.figure["layout"]["yaxis"]["ticktext"], chart.figure["data"][0]["z"], strict=True))
    assert cells == {"high": [1, 0], "low": [1, 1], "nil": [0, 1]}
    assert (chart.said[0].subject, chart.said[0].sides) == (("high", "nil"), (("LOFO", 1), ("SHAP", 0)))
    assert_allclose(similarity_heatmap(disagreeing()).said[0].estimate.value, 0.855)
    # Opposite orders of three overlap by 0, 1/2 and 1: 0.1 * (0.45 + 0.81) + 0.729.
    assert similarity_heatmap(disagreeing()).figure["data"][0]["z"] == [[None, 0.855], [0.855, None]]
    assert similarity_heatmap(disagreeing().with_lens(explainers=("shap",))) is None


def test_a_model_path_runs_from_raw_values_to_theta():
    cells, theta = model_path(disagreeing(), 0).figure["data"]
    assert cells["text"][0] == ["0.7<br><b>70%</b>", "1<br><b>10%</b>"]
    assert theta["x"] == [0.4, 0.3, 0.3] and model_path(disagreeing(), 0).said[0].subject == ("high",)
    assert model_path(disagreeing().with_lens(explainers=("shap",)), 0).figure["data"][0]["text"][0] == [
        "6<br><b>60%</b>"
    ]


def test_agreement_between_two_opposed_explainers():
    findings = two_features([[[1, 3], [3, 1]]] * 10)
    assert_allclose(top_half_shares(findings), [[0, 1], [1, 0]])
    assert_allclose(explainer_similarity(findings), [[1, 0.9], [0.9, 1]])
    assert_allclose(rank_counts(np.array([[1.0, 1, 0]]), np.array([1, 3])), [[0.5, 0.5], [0.5, 0.5], [0, 1]])
